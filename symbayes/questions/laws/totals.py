"""Moments of sums over a sample. The members are independent, so their joint cumulants add."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations

import sympy
from sympy import Basic, Expr, Mul, S

from symbayes.algebra.build import base_and_exponent, substitute, sum_of
from symbayes.algebra.contents import atoms, holds
from symbayes.algebra.facts import Facts
from symbayes.algebra.statistics import Mean, Prod, Statistic, Total
from symbayes.algebra.tidy import tidy
from symbayes.errors import NoClosedForm
from symbayes.models.model import Plate
from symbayes.models.samples import running, total

HIGHEST_ORDER = 8

Totals = tuple[Total, ...]


def is_polynomial_in(statistics: Sequence[Statistic], expr: Basic) -> bool:
    """Whether these statistics are all sums or products, and the expression is a polynomial in them."""
    letters = {statistic: sympy.Dummy() for statistic in statistics}
    plain = all(isinstance(statistic, Total | Mean | Prod) for statistic in statistics)
    return plain and bool(substitute(expr, letters).is_polynomial(*letters.values()))


def as_a_product(expr: Expr) -> Prod | None:
    """The expression as one product over a sample, as e^(tΣy) is ∏e^(ty)."""
    if len(statistics := atoms(expr, Statistic)) != 1:
        return None
    (statistic,), (base, exponent) = statistics, base_and_exponent(expr)
    if holds(statistic.summand, Statistic):
        return None
    if base == statistic and isinstance(base, Prod):
        return Prod(base.summand**exponent, base.index, base.size)
    if isinstance(statistic, Total) and not (
        holds(base, statistic) or holds(exponent / statistic, statistic)
    ):
        return Prod(base ** (exponent / statistic * statistic.summand), statistic.index, statistic.size)
    return None


def as_totals(product: Expr) -> Totals | None:
    """The factors of a product of sums, each as often as it occurs."""
    powers = [factor.as_base_exp() for factor in Mul.make_args(product) if factor != 1]
    if not all(isinstance(base, Total) and times.is_Integer and times > 0 for base, times in powers):
        return None
    return tuple(base for base, times in powers for _ in range(times))


@dataclass(frozen=True)
class Cumulants:
    """`mean` gives the expectation of a function of one member."""

    mean: Callable[[Expr], Expr]
    facts: Facts
    known: dict[tuple[str, Totals], Expr] = field(default_factory=dict)

    def of(self, function: Expr) -> Expr | None:
        """The mean of a product of sums, or of a product over the sample."""
        if (totals := as_totals(function)) is not None:
            return self.moment(totals)
        if (product := as_a_product(function)) is None or (each := self.mean(product.summand)).is_infinite:
            return None
        plate = Plate(product.index, product.size)
        return Prod(each, *plate) if running(each, plate) else each**plate.size

    def moment(self, totals: Totals) -> Expr:
        """E[∏ totals] = Σ κ(block) E[∏ rest], over the blocks that hold the first."""
        if len(totals) > HIGHEST_ORDER:
            raise NoClosedForm(f"Moments of sums are derived up to order {HIGHEST_ORDER}.")
        if totals and ("moment", totals) not in self.known:
            terms = (self._added(block) * self.moment(rest) for block, rest in _splits(totals))
            self.known["moment", totals] = sum_of(*terms)
        return self.known.get(("moment", totals), S.One)

    def _added(self, totals: Totals) -> Expr:
        """The joint cumulant of the sums. Sums over different samples have none."""
        each = self._of_a_member(totals)
        plates = {Plate(t.index, t.size) for t in totals}
        if each != 0 and len(plates) > 1:
            raise NoClosedForm("These sums run over different ranges of one sample.")
        return total(each, plates.pop(), (), self.facts)

    def _of_a_member(self, totals: Totals) -> Expr:
        """The same relation, for one member, solved for the cumulant of them all."""
        if ("cumulant", totals) not in self.known:
            splits = [(block, rest) for block, rest in _splits(totals) if rest]
            lower = sum_of(*(self._of_a_member(block) * self._product(rest) for block, rest in splits))
            self.known["cumulant", totals] = tidy(self._product(totals) - lower, self.facts)
        return self.known["cumulant", totals]

    def _product(self, totals: Totals) -> Expr:
        value = self.mean(Mul(*(t.summand for t in totals)))
        if value.is_infinite:
            raise NoClosedForm("A member of the sample has an infinite moment.")
        return value


def _splits(totals: Totals) -> Iterator[tuple[Totals, Totals]]:
    """Every block that holds the first, with the rest."""
    places = range(1, len(totals))
    for chosen in (chosen for size in range(len(totals)) for chosen in combinations(places, size)):
        yield tuple(totals[i] for i in (0, *chosen)), tuple(totals[i] for i in places if i not in chosen)
