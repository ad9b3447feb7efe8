"""A result as a short Python or R function in log space, to paste into other code."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import sympy
from sympy import Basic, Symbol

from symbayes.algebra.facts import Facts
from symbayes.algebra.statistics import Statistic
from symbayes.errors import InputError, Refuted
from symbayes.export import verify
from symbayes.export.arguments import Signature, identifier
from symbayes.export.cases import split
from symbayes.export.domain import domain_of
from symbayes.export.forms import inputs_of, normal
from symbayes.export.formula import listed
from symbayes.export.languages import LANGUAGES, PYTHON, Function, Language
from symbayes.export.logspace import in_log_space
from symbayes.export.printer import Printer

WIDTH = 100
TOLERANCE = 1e-8
"""Plain log space loses a digit for each digit of a shape or a count, so less is asked of it."""


def source(expr: Basic, facts: Facts, names: Sequence[str | Symbol], language: str, name: str = "f") -> str:
    """The text of a function with the arguments of `NumericFunction`, in "python" or "r".

    The Python text is run and compared with mpmath. The R text spells the same formula.
    """
    if language not in LANGUAGES:
        raise InputError(f"The language must be {' or '.join(LANGUAGES)}, not {language!r}.")
    signature = Signature(expr, names)
    text = _written(expr, facts, signature, LANGUAGES[language], name)
    scope: dict[str, Any] = {}
    exec(_written(expr, facts, signature, PYTHON, "checked"), scope)

    def routes(point: Mapping[str, Any]) -> list[list[float]]:
        found = scope["checked"](*(_argument(point, name) for name in signature.names))
        columns = found if isinstance(expr, sympy.Tuple) else [found]
        at = [int(point[index]) - 1 for index in signature.indices if index in point]
        return [[float(np.ravel(column)[at[0] if at and np.ndim(column) else 0])] for column in columns]

    if wrong := verify.ordinary(expr, facts, routes, TOLERANCE).counterexample:
        raise Refuted(
            f"In plain floating point this formula gives {wrong.claimed} for {wrong.expected}, at "
            f"{listed(wrong.point)}. Use .numeric() in Python, which keeps its digits."
        )
    return text


def _argument(point: Mapping[str, Any], name: str) -> Any:
    """A value by name. A point holds `p[1]`, `p[3]` singly where p is not a whole vector."""
    if name in point:
        return point[name]
    places = {int(key[len(name) + 1 : -1]): v for key, v in point.items() if key.startswith(f"{name}[")}
    return [places.get(i + 1, np.nan) for i in range(max(places))]


def _written(expr: Basic, facts: Facts, signature: Signature, language: Language, name: str) -> str:
    spellings: dict[str, str] = {}
    for own in (*signature.names, *sorted(signature.sizes)):
        spellings[own] = _free(signature.keywords[own], language, spellings.values())
    printer = Printer(language, spellings, facts.closed())
    arguments = [spellings[own] for own in signature.names]
    lengths = {size.name: vector for vector, size in reversed(signature.vectors.items()) if size.is_Symbol}
    domain = domain_of(facts, signature.inputs, signature.vectors)
    requirements = [*domain.of_inputs, *(r for group in domain.of_data.values() for r in group)]
    stated = (r for r in requirements if not (r.whole and str(r.condition.lhs) in signature.sizes))
    needs = {printer.doprint(r.condition): None for r in stated}
    # Within a statistic, an array of parameters would be paired with the data.
    inside = {s for statistic in expr.atoms(Statistic) for s in inputs_of(statistic.summand)}
    single = [s.name for s in signature.inputs if s in inside and s.name in signature.names]
    needs |= {language.is_single.format(spellings[own]): None for own in single}
    values = []
    for part in expr.args if isinstance(expr, sympy.Tuple) else (expr,):
        cases = split(normal(part, facts))
        varying = part.free_symbols | set(signature.inputs)
        values.append(
            [(printer.doprint(c), printer.doprint(in_log_space(value, varying))) for c, value in cases]
        )
    function = Function(
        _free(identifier(name), language, ()),
        arguments,
        {spellings[size]: spellings[vector] for size, vector in lengths.items()},
        list(needs),
        values,
        [spellings[own] for own in signature.names if own not in signature.vectors],
    )
    text = "\n".join(_wrapped(line, language) for line in language.lines(function))
    preamble = [code for mark, code in language.preamble.items() if re.search(mark, text)]
    return "\n".join((*preamble, *([""] * language.gap if preamble else ()), text))


def _wrapped(line: str, language: Language) -> str:
    """Broken after commas and operators. The languages put what may be long inside brackets."""
    code = line.lstrip()
    indent = line.removesuffix(code)
    if code.startswith("raise"):
        return line
    unbreakable = re.sub(r"(?<![-+,&|])(?<! and) ", "\0", code)
    unbreakable = re.sub(r"\([^()]{,40}\)", lambda short: short[0].replace(" ", "\0"), unbreakable)
    further = indent + language.indent
    rows = textwrap.wrap(
        unbreakable,
        WIDTH,
        initial_indent=indent,
        subsequent_indent=further,
        break_long_words=False,
        break_on_hyphens=False,
    )
    return "\n".join(rows).replace("\0", " ")


def _free(spelling: str, language: Language, taken: Any) -> str:
    spelling = f"v{spelling}" if spelling.startswith("_") else spelling
    while spelling in language.reserved or spelling in taken:
        spelling += "_"
    return spelling
