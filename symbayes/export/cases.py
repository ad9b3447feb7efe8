"""An expression as a list of cases, none of which holds a Piecewise."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice

import sympy
from sympy import Basic, Expr, S

from symbayes.algebra.build import all_of
from symbayes.export.forms import OPAQUE, replaced

MOST_CASES = 200


def split(expr: Expr) -> list[tuple[Basic, Expr]]:
    """(condition, value) pairs with no Piecewise in the values. The first whose condition holds applies."""

    def cases(e: Expr, given: tuple[Basic, ...]) -> Iterator[tuple[Basic, Expr]]:
        while (choice := _outermost(e)) is not None:
            condition = choice.args[0].cond
            yield from cases(replaced(e, {condition: S.true}), (*given, condition))
            e = replaced(e, {condition: S.false})
        yield all_of(*given), e

    found = list(islice(cases(expr, ()), MOST_CASES + 1))
    return (
        [case for case in found if case[0] is not S.false] if len(found) <= MOST_CASES else [(S.true, expr)]
    )


def _outermost(expr: Basic) -> sympy.Piecewise | None:
    if isinstance(expr, OPAQUE):
        return expr if isinstance(expr, sympy.Piecewise) else None
    return next(filter(None, map(_outermost, expr.args)), None)


def conjuncts(conditions: Iterable[Basic]) -> Iterator[Basic]:
    for condition in conditions:
        yield from conjuncts(condition.args) if isinstance(condition, sympy.And) else (condition,)
