"""Prove that a polynomial is positive, given that others are.

Linear problems are settled by Fourier-Motzkin elimination. The rest go through the positive chart: write a
bounded variable as lower + u, or as (lower + upper·u)/(1 + u), with u > 0, and read the coefficients.
"""

from __future__ import annotations

from dataclasses import dataclass
from itertools import product
from typing import Any

from symbayes.algebra.ring import Poly, Ring
from symbayes.remembered import remembered

UNKNOWN, NONNEGATIVE, POSITIVE = 0, 1, 2
MOST_ROWS = 300
MOST_CHART_STEPS = 400
HIGHEST_CHARTED_DEGREE = 250


Row = tuple[dict[Any, Any], bool]
"""The coefficient of each monomial, and whether their sum is strictly above zero. The key of 1 is empty."""


@dataclass(eq=False)
class Bound:
    """poly > 0 where strict, and otherwise poly >= 0."""

    poly: Poly
    strict: bool

    @remembered
    def row(self) -> Row:
        return {degrees if any(degrees) else (): c for degrees, c in self.poly.terms()}, self.strict


def contradictory(rows: list[Row]) -> bool:
    """Whether the rows exclude each other, even with every monomial taken as a variable of its own."""
    while len(rows) <= MOST_ROWS:
        open_rows = []
        for row, strict in rows:
            if any(row):
                open_rows.append((row, strict))
            elif (value := sum(row.values())) < 0 or (strict and value == 0):
                return True
        if not open_rows:
            return False
        rows = _eliminate(open_rows)
    return False


def _eliminate(rows: list[Row]) -> list[Row]:
    """A variable that is bounded on one side only can satisfy all its rows, so those just go."""
    sides: dict[Any, tuple[list[Row], list[Row]]] = {}
    for entry in rows:
        for monomial, c in entry[0].items():
            if monomial:
                sides.setdefault(monomial, ([], []))[c < 0].append(entry)
    if free := {monomial for monomial, (lows, highs) in sides.items() if not (lows and highs)}:
        return [entry for entry in rows if free.isdisjoint(entry[0])]
    x = min(sides, key=lambda m: len(sides[m][0]) * len(sides[m][1]))
    kept = [entry for entry in rows if x not in entry[0]]
    for (low, low_strict), (high, high_strict) in product(*sides[x]):
        times = low[x] / high[x]
        summed = {m: c for m in {**low, **high} if (c := low.get(m, 0) - times * high.get(m, 0))}
        kept.append((summed, low_strict or high_strict))
    return kept


class Prover:
    """One attempt, with a budget of work."""

    def __init__(self, ring: Ring) -> None:
        self.ring = ring
        self.budget = MOST_CHART_STEPS

    def prove(self, poly: Poly, bounds: list[Bound]) -> int:
        """POSITIVE, NONNEGATIVE or UNKNOWN: the most that is shown of poly."""
        if poly.is_constant():
            value = poly.leading_coefficient()
            return POSITIVE if value > 0 else NONNEGATIVE if value == 0 else UNKNOWN
        shown = UNKNOWN
        rows, (opposite, _) = [bound.row for bound in bounds], Bound(-poly, True).row
        if contradictory([*rows, (opposite, True)]):
            shown = POSITIVE if contradictory([*rows, (opposite, False)]) else NONNEGATIVE
        if shown == POSITIVE or poly.total_degree() == 1:
            return shown
        return max(shown, self._by_chart(poly, bounds))

    def _by_chart(self, poly: Poly, bounds: list[Bound]) -> int:
        self.budget -= 1
        if self.budget < 0 or poly.total_degree() > HIGHEST_CHARTED_DEGREE:
            return UNKNOWN
        place = max(i for i, degree in enumerate(poly.degrees()) if degree)
        x = self.ring.context.gen(place)
        lowers, uppers, rest = _ends(place, x, bounds)
        rest += [Bound(hi.poly - lo.poly, lo.strict or hi.strict) for lo, hi in product(lowers, uppers)]
        rest = [b for b in rest if not b.poly.is_constant()]
        powers = self._powers(poly, place)
        degree = len(powers) - 1
        charts = [(lo.poly + hi.poly * x, 1 + x, lo.strict, hi.strict) for lo, hi in product(lowers, uppers)]
        charts = charts or [
            *((lo.poly + x, self.ring.one, lo.strict, True) for lo in lowers),
            *((hi.poly - x, self.ring.one, hi.strict, True) for hi in uppers),
        ]
        best = UNKNOWN
        for top, bottom, open_start, open_end in charts:
            mapped = sum(c * top**k * bottom ** (degree - k) for k, c in enumerate(powers))
            shown = self._each(self._powers(mapped, place, degree), rest)
            if shown:
                strict = POSITIVE in shown and (open_start or shown[0] == POSITIVE)
                best = max(best, POSITIVE if strict and (open_end or shown[-1] == POSITIVE) else NONNEGATIVE)
            if best == POSITIVE:
                return best
        return max(best, self._for_every_value(powers, rest))

    def _for_every_value(self, powers: list[Poly], rest: list[Bound]) -> int:
        """Even powers with nonnegative coefficients, or a quadratic without two real roots."""
        if all(c.is_zero() for c in powers[1::2]):
            return (self._each(powers[::2], rest) or [UNKNOWN])[0]
        if len(powers) == 3 and self.prove(powers[2], rest) == POSITIVE:
            return self.prove(4 * powers[0] * powers[2] - powers[1] ** 2, rest)
        return UNKNOWN

    def _each(self, polys: list[Poly], bounds: list[Bound]) -> list[int]:
        shown = []
        for poly in polys:
            shown.append(self.prove(poly, bounds))
            if not shown[-1]:
                return []
        return shown

    def _powers(self, poly: Poly, place: int, degree: int = 0) -> list[Poly]:
        found = {m[place]: c for m, c in self.ring.coefficients(poly, [place]).items()}
        return [found.get(k, self.ring.one * 0) for k in range(max((degree, *found)) + 1)]


def _ends(place: int, x: Poly, bounds: list[Bound]) -> tuple[list[Bound], list[Bound], list[Bound]]:
    """The lower ends of x, its upper ends, and the bounds that do not hold x."""
    lowers: list[Bound] = []
    uppers: list[Bound] = []
    rest = []
    for bound in bounds:
        slope = bound.poly.derivative(place)
        if slope.is_zero():
            rest.append(bound)
        elif slope.is_constant():
            end = Bound(x - bound.poly / slope, bound.strict)
            (lowers if slope.leading_coefficient() > 0 else uppers).append(end)
    return lowers, uppers, rest
