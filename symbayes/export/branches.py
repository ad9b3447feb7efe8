"""The cases of a Piecewise expression, and the forms in which each can be computed in floating point."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import islice
from typing import Any, Literal, NamedTuple

import sympy
from sympy import Basic, Expr, S, Symbol

from symbayes.algebra.roots import Root
from symbayes.algebra.statistics import Statistic
from symbayes.export import emit
from symbayes.export.bounds import Value
from symbayes.export.exact import constant
from symbayes.export.forms import replaced
from symbayes.export.large import CENTRE, centred, gathered
from symbayes.export.logspace import in_log_space
from symbayes.export.program import NoFloatForm, Program

MOST_BRANCHES = 200
Form = Literal["plain", "gathered", "log1pmx", "log1pmx_series"]
"""Plain log space, Stirling's form, or the centred form with either way to compute log1pmx."""
CENTRED: tuple[Form, ...] = ("log1pmx", "log1pmx_series")


def split(expr: Expr) -> list[tuple[Basic, Expr]]:
    """(condition, value) pairs with no Piecewise left in the values. The first whose condition holds applies."""

    def cases(e: Expr, given: tuple[Basic, ...]) -> Iterator[tuple[Basic, Expr]]:
        while (choice := _outermost(e)) is not None:
            condition = choice.args[0].cond
            yield from cases(replaced(e, {condition: S.true}), (*given, condition))
            e = replaced(e, {condition: S.false})
        yield sympy.And(*given, evaluate=False) if len(given) > 1 else given[0] if given else S.true, e

    found = list(islice(cases(expr, ()), MOST_BRANCHES + 1))
    return found if len(found) <= MOST_BRANCHES else [(S.true, expr)]


def _outermost(expr: Basic) -> sympy.Piecewise | None:
    if isinstance(expr, Statistic | Root | sympy.Integral | sympy.Sum):
        return None
    return expr if isinstance(expr, sympy.Piecewise) else next(filter(None, map(_outermost, expr.args)), None)


def conjuncts(conditions: Iterable[Basic]) -> Iterator[Basic]:
    for condition in conditions:
        yield from conjuncts(condition.args) if isinstance(condition, sympy.And) else (condition,)


def nonnegative(conditions: Iterable[Basic]) -> frozenset[Symbol]:
    """The symbols that are stated to be at least zero, or at least such a symbol."""
    pairs = [(c.lts, c.gts) for c in conjuncts(conditions) if c.is_Relational and c.rel_op[0] in "<>"]
    found: set[Symbol] = set()
    for _ in pairs:
        found |= {high for low, high in pairs if low in found or (low.is_Rational and low >= 0)}
    return frozenset(symbol for symbol in found if symbol.is_Symbol)


class Compiled(NamedTuple):
    program: Program
    result: Value


class Branch:
    """One case, whose programs are compiled when they are first needed."""

    def __init__(
        self, condition: Basic, expr: Expr, inputs: tuple[Symbol, ...], domain: Sequence[Basic]
    ) -> None:
        self.condition, self.expr, self.inputs = condition, expr, inputs
        self._nonnegative = nonnegative((*domain, condition))
        self.compiled = cache(self._compiled)
        self.kernel = cache(self._kernel)

    def _compiled(self, form: Form, varying: frozenset[Symbol]) -> Compiled | None:
        """None where the form is no different from the plain one, or cannot be run in floats."""
        plain = in_log_space(self.expr, varying)
        if form in CENTRED:
            expr = centred(plain, *varying, form) if len(varying) == 1 else plain
            expr = (
                expr
                if form == "log1pmx" or expr != centred(plain, min(varying, key=str), "log1pmx")
                else plain
            )
        else:
            expr = gathered(in_log_space(self.expr, set(self.inputs))) if form == "gathered" else plain
        if form != "plain" and expr == plain:
            return None
        program = Program(
            (*self.inputs, CENTRE) if form in CENTRED else self.inputs, varying, self._nonnegative
        )
        try:
            return Compiled(program, program.value(expr))
        except NoFloatForm:
            return None

    def _kernel(self, form: Form, varying: frozenset[Symbol], kind: type | None) -> Callable[..., Any] | None:
        """The function for floats, for arrays of a kind, or for blocks (None)."""
        if (compiled := self.compiled(form, varying)) is None:
            return None
        if kind is None:
            return emit.for_blocks(*compiled)
        return emit.for_floats(*compiled) if kind is float else emit.for_arrays(*compiled, kind)

    def for_floats(self) -> Callable[..., float | None]:
        """The value for Python floats, or None where no form is certain of it."""
        everything, point = frozenset(self.inputs), frozenset(self.inputs[:1])
        names = [symbol.name for symbol in (*self.inputs, CENTRE)]

        @lru_cache(maxsize=512)
        def about(form: Form, centre: float, *others: float) -> tuple[float, ...]:
            values = dict(zip(names, (centre, *others, centre), strict=True))
            compiled = self.compiled(form, point)
            return centre, *(constant(c, values)[0] for c in (compiled.program.constants if compiled else ()))

        def otherwise(x: float, *others: float) -> float | None:
            stirling = self.kernel("gathered", everything, float)
            if stirling and (found := stirling(x, *others)) is not None:
                return found
            for form, splitter in _CENTRINGS:
                # The centre is x rounded, so that it serves many calls and the value depends on x alone.
                centre = x * splitter - (x * splitter - x)
                kernel = self.kernel(form, point, float)
                if kernel and (found := kernel(x, *others, *about(form, centre, *others))) is not None:
                    return found
            return None

        if self.expr in (S.Infinity, S.NegativeInfinity) or not self.inputs:
            number = float(self.expr) if self.expr.is_Atom else None
            return lambda *_: number
        plain = self.compiled("plain", everything)
        return emit.for_floats(*plain, otherwise) if plain else otherwise


_CENTRINGS: tuple[tuple[Form, float], ...] = (
    ("log1pmx", 2.0**46 + 1),
    ("log1pmx_series", 2.0**46 + 1),
    ("log1pmx_series", 2.0**38 + 1),
)
