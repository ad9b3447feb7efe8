"""A function compared with mpmath, which evaluates the original expression and shares none of our code."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from random import Random
from typing import Any

import sympy
from sympy import Basic, Symbol

from symbayes.algebra.conditions import Condition
from symbayes.algebra.facts import Facts
from symbayes.algebra.roots import Root
from symbayes.algebra.statistics import Statistic, index_of, vector_of
from symbayes.errors import InputError
from symbayes.export.cases import conjuncts
from symbayes.numeric.evaluate import evaluate
from symbayes.numeric.points import points
from symbayes.numeric.verdict import Comparison, Status, Unreliable, Verdict

TOLERANCE = 1e-12
LEAST_NORMAL = 2.0**-1022
_BY_ITERATION = (Root, sympy.Integral, sympy.Sum)
_BY_SERIES = (sympy.lowergamma, sympy.uppergamma, sympy.betainc, sympy.betainc_regularized, sympy.hyper)
Point = Mapping[str, Any]
Routes = Callable[[Point], Sequence[Sequence[float]]]
"""For each part of a result, its values at a point by each route."""


def ordinary(expr: Basic, facts: Facts, routes: Routes, tolerance: float = TOLERANCE) -> Verdict:
    """At one point in each of the first few cases of the expression; or at two, if that is cheap."""
    return _compared(expr, _drawn(expr, facts, 1 if expr.has(*_BY_ITERATION) else 2), routes, tolerance)


def thorough(expr: Basic, facts: Facts, routes: Routes) -> Verdict:
    tame = list(_drawn(expr, facts, 8))
    return _compared(expr, (*tame, *_extreme(expr, tame, 12 if expr.has(Root) else 60)), routes, TOLERANCE)


def decades(expr: Basic) -> int:
    """The powers of ten that extreme values may span. They make series and roots slow in mpmath."""
    return 4 if expr.has(*_BY_ITERATION) else 6 if expr.has(*_BY_SERIES) else 12


def lookup(point: Point, symbol: Symbol) -> float:
    """The value of `a`, `p[2]` or `y[j]` at a point."""
    if symbol.name in point:
        return point[symbol.name]
    index = index_of(symbol)
    return point[vector_of(symbol)][int(point.get(index, index)) - 1]


def _regions(expr: Basic, facts: Facts) -> list[Facts]:
    """The facts, narrowed to each case whose value is not a bare number."""
    regions = []
    for value, condition in (
        pair.args for cases in sympy.ordered(expr.atoms(sympy.Piecewise)) for pair in cases.args
    ):
        if value.free_symbols:
            parts = [
                c for c in conjuncts([condition]) if c.is_Relational and c.free_symbols <= expr.free_symbols
            ]
            counts = [c for c in parts if isinstance(c, sympy.Eq) and c.has(sympy.floor)]
            region = facts.given(*(Condition.of(c) for c in parts if c not in counts))
            regions.append(region.whole(*(side for c in counts for side in c.args if side.is_Symbol)))
    return list(dict.fromkeys(regions))[:4] or [facts]


def _drawn(expr: Basic, facts: Facts, count: int) -> Iterator[Point]:
    regions = _regions(expr, facts)
    for region in regions:
        try:
            for point in islice(
                points(region, expr), max(1, count // len(regions)) if expr.free_symbols else 1
            ):
                yield {
                    n: list(map(float, v)) if isinstance(v, Sequence) else float(v) for n, v in point.items()
                }
        except Unreliable:
            continue


def _extreme(expr: Basic, tame: Sequence[Point], count: int) -> Iterator[Point]:
    """Tame points with some of their values made huge, tiny or close to 1, together or apart."""
    rng = Random(0)
    reach = decades(expr)
    sizes = {s.name for statistic in expr.atoms(Statistic) for s in statistic.size.free_symbols}
    for _ in range(count if tame and expr.free_symbols else 0):
        point, shared = dict(rng.choice(tame)), 10 ** rng.uniform(-reach, reach)
        for name, value in point.items():
            if isinstance(value, float) and name not in sizes:
                own = 10 ** rng.uniform(-reach, reach)
                new = rng.choice(
                    (value, value, value * shared, value * shared, value * own, 1 - min(own, 1 / own))
                )
                point[name] = float(round(new)) if value.is_integer() else new
        yield point


def _compared(expr: Basic, drawn: Iterable[Point], routes: Routes, tolerance: float) -> Verdict:
    parts = expr.args if isinstance(expr, sympy.Tuple) else (expr,)
    found = []
    for point in drawn:
        try:
            claimed = routes(point)
            expected = [float(evaluate(part, point, 16)) for part in parts]
        except (InputError, Unreliable):
            continue
        for want, values in zip(expected, claimed, strict=True):
            for got in values if want == want else ():
                error = 0.0 if got == want else abs(got - want) / max(abs(want), LEAST_NORMAL)
                error = error if error == error else float("inf")
                found.append(Comparison(point, want, got, error, error <= tolerance))
    if not found:
        return Verdict(Status.UNCHECKED, "mpmath gave no value to compare with")
    status = Status.CONFIRMED if all(c.agrees for c in found) else Status.REFUTED
    worst = max(c.error for c in found)
    return Verdict(
        status, f"the worst of {len(found)} relative errors against mpmath is {worst:.1e}", tuple(found)
    )
