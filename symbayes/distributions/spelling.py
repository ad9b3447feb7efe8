"""One way to write a family's arguments, and the choice of it from what was typed."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, get_args

from sympy import Add, Expr, Mul, S, Symbol

from symbayes.algebra.conditions import Condition, Support
from symbayes.distributions.domains import Domain
from symbayes.distributions.formula import Formula
from symbayes.errors import InputError
from symbayes.remembered import remembered

# Other words for a keyword, and the keywords that each may stand for.
SYNONYMS = {
    "alpha": ("a", "shape"),
    "beta": ("b",),
    "df": ("nu",),
    "k": ("nu", "shape"),
    "lam": ("rate", "shape"),
    "lambda": ("rate", "shape"),
    "loc": ("mean",),
    "location": ("loc", "mean"),
    "mu": ("mean", "loc"),
    "meanlog": ("mu",),
    "sdlog": ("sd",),
    "prec": ("precision",),
    "prob": ("p",),
    "scale": ("sd",),
    "sigma": ("sd", "scale"),
    "size": ("n", "r"),
    "std": ("sd",),
    "variance": ("var",),
}


class Parameter(NamedTuple):
    keyword: str
    domain: Domain
    default: Any = None


@dataclass(frozen=True)
class Spelling:
    """The density, support and constraints, as functions of these parameters in their order.

    `says` names the arguments in a sentence, with `{keyword}` for each. `counts` tells apart the readings
    of a waiting time, which have the same parameters.
    """

    parameters: tuple[Parameter, ...]
    density: Callable[..., Any]
    support: Callable[..., Support]
    requires: Callable[..., Iterable[Condition]]
    says: str
    counts: str | None = None

    @remembered
    def keywords(self) -> tuple[str, ...]:
        return tuple(parameter.keyword for parameter in self.parameters)

    def bind(self, arguments: Sequence[object], keywords: Mapping[str, object]) -> list[object] | None:
        """The value of each parameter, if the call fits."""
        values = dict(zip(self.keywords, arguments, strict=False))
        if len(values) < len(arguments):
            return None
        for word, value in keywords.items():
            meanings = (word,) if word in self.keywords else SYNONYMS.get(word, ())
            keyword = next((k for k in meanings if k in self.keywords), None)
            if keyword is None or keyword in values:
                return None
            values[keyword] = value
        if any(p.keyword not in values and p.default is None for p in self.parameters):
            return None
        return [values.get(p.keyword, p.default) for p in self.parameters]

    def usage(self, name: str) -> str:
        words = [f"{keyword}=..." for keyword in self.keywords]
        return f"{name}({', '.join([*words, f'counts={self.counts}'] if self.counts else words)})"


def parameters_of(function: Callable[..., Any]) -> tuple[Parameter, ...]:
    """The parameters that are annotated with a domain."""
    annotations = inspect.get_annotations(function, eval_str=True)
    names = function.__code__.co_varnames[: function.__code__.co_argcount]
    defaults = dict(zip(reversed(names), reversed(function.__defaults__ or ()), strict=False))
    return tuple(
        Parameter(name, domain, Formula.of(defaults[name]).expr if name in defaults else None)
        for name in names
        for domain in get_args(annotations.get(name))
        if isinstance(domain, Domain)
    )


def spread_keyword(name: str, arguments: Sequence[Expr]) -> str:
    """Whether a normal's last positional argument is its variance or its sd, where its form shows which."""
    spread = arguments[-1]
    terms = [Mul.make_args(term) for term in Add.make_args(spread)]
    if spread is S.One or all(any(f.is_Pow and f.exp == 2 for f in factors) for factors in terms):
        return "var"
    above = [f for f in terms[0] if not (f.is_Pow and f.exp == -S.Half)]
    if len(terms) == len(above) == 1 and names_an_sd(above[0]):
        return "sd"
    start = "".join(f"{argument}, " for argument in arguments[:-1])
    offers = [f"{name}({start}{keyword}={spread})" for keyword in ("var", "sd", "precision")]
    raise InputError(
        f"{spread} could be a variance, a standard deviation or a precision. "
        f"Write {offers[0]}, {offers[1]} or {offers[2]}"
    )


def names_an_sd(expr: Expr) -> bool:
    """sigma, s, sd, and sigma_0 or s[j]; but sigma2 may be a square."""
    pattern = r"(sigma|σ|sd|s)(_[^\W2]|\[\w+\])?|(sigma|σ|sd)[01]"
    return isinstance(expr, Symbol) and re.fullmatch(pattern, expr.name) is not None
