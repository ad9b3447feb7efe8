"""Polynomials written short, by collecting their terms in the best order."""

from __future__ import annotations

from functools import lru_cache

from sympy import Expr, S

from symbayes.algebra.build import negative, power, product, ratio, sum_of
from symbayes.algebra.contents import symbols_of
from symbayes.algebra.facts import Facts
from symbayes.algebra.ring import Poly, Ring, is_linear

MOST_TERMS_TO_REGROUP = 60


def cancelling_part(top: Expr, bottom: Expr) -> Expr | None:
    """The terms of top that hold some one generator, if together they share a factor with bottom."""
    if bottom is S.One:
        return None
    ring = Ring(top, bottom)
    above, below = ring.fraction(top)[0], ring.fraction(bottom)[0]
    parts = (above - above.subs({place: 0}) for place, degree in enumerate(above.degrees()) if degree > 0)
    shared = [(-part.gcd(below).total_degree(), len(part), i, part) for i, part in enumerate(parts)]
    degree, *_, part = min(shared, key=lambda entry: entry[:3])
    return ring.expr(part) if degree else None


@lru_cache(maxsize=1024)
def compact(total: Expr, facts: Facts) -> Expr:
    """An irreducible polynomial, collected in whichever order is shortest: b(k + n) + kn(y - m)²."""
    if not 3 <= len(total.args) <= MOST_TERMS_TO_REGROUP or len(symbols_of(total)) < 2 or is_linear(total):
        return total
    ring = Ring(total)
    top, bottom = ring.fraction(total)
    if top.total_degree() < 2 or not bottom.is_one():
        return total
    cost, plan = _Collector(ring).best(top)
    return _planned(plan, ring, facts) if cost < 0.9 * _Collector.cost(top) else total


class _Collector:
    """Searches the ways to split a polynomial into the terms that hold one generator, and the rest.

    A plan is a polynomial left expanded, a pair of plans to be added, or a list of (plan, power) to be
    multiplied.
    """

    def __init__(self, ring: Ring) -> None:
        self.ring = ring
        self.seen: dict[str, tuple[int, object]] = {}

    @staticmethod
    def cost(poly: Poly) -> int:
        marks = (sum((d > 0) + (d > 1) for d in m) + (abs(c) != 1) or 1 for m, c in poly.terms())
        return sum(marks) + len(poly) - 1

    def best(self, poly: Poly) -> tuple[int, object]:
        key = poly.str()
        if key not in self.seen:
            self.seen[key] = self.cost(poly), poly
            if len(poly) > 2 and len(self.seen) < 200:
                self.seen[key] = min((self.seen[key], *self._options(poly)), key=lambda option: option[0])
        return self.seen[key]

    def _options(self, poly: Poly) -> list[tuple[int, object]]:
        content, found = poly.factor()
        if len(found) > 1 or found[0][1] > 1:
            plans = [(self.best(f), times) for f, times in found]
            cost = sum(cost + (times > 1) for (cost, _), times in plans)
            return [(cost, [(self.ring.one * content, 1), *((plan, times) for (_, plan), times in plans)])]
        options: list[tuple[int, object]] = []
        for place, degree in enumerate(poly.degrees()):
            if degree > 0 and not (rest := poly.subs({place: 0})).is_zero():
                (first, left), (second, right) = self.best(poly - rest), self.best(rest)
                options.append((first + second + 1, (left, right)))
        return options


def _planned(plan: object, ring: Ring, facts: Facts) -> Expr:
    if isinstance(plan, tuple):
        return sum_of(*(_planned(part, ring, facts) for part in plan))
    if isinstance(plan, list):
        parts = [(_planned(part, ring, facts), int(times)) for part, times in plan]
        flips = [f.is_Add and facts.sign(f) == -1 for f, _ in parts]
        sign = (-1) ** sum(times for (_, times), flip in zip(parts, flips, strict=True) if flip)
        turned = (
            power(negative(f) if flip else f, ratio(n)) for (f, n), flip in zip(parts, flips, strict=True)
        )
        return product(ratio(sign), *turned)
    return ring.expr(plan)
