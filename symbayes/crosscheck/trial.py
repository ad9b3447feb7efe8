"""Hold an answer against the definition at one point, with more care each time that they fail to agree."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from sympy import Basic, S

from symbayes.algebra.contents import holds
from symbayes.algebra.quantities import Quantity
from symbayes.crosscheck.claims import Claim, Density, Formula
from symbayes.crosscheck.definitions import Definitions
from symbayes.crosscheck.law import Reading, combined
from symbayes.crosscheck.setting import Setting
from symbayes.numeric.arithmetic import Number, floats, precise
from symbayes.numeric.equivalence import relative_error
from symbayes.numeric.evaluate import approximate, evaluate
from symbayes.numeric.quadrature import Budget, Effort, OutOfWork
from symbayes.numeric.verdict import Comparison, Impossible, Point, Unreliable

TOLERANCE = 1e-9
"""The relative difference within which an answer agrees with its definition."""
ROUGH = 1e-4
"""The tolerance of a retry that need only bear out what a converged rule has found in floats."""


SUSPECT = "in floats the answer differs from the definition, but a retry with more digits is too much work"
TOO_LARGE = "the numbers are beyond the range of floats"


class NoConvergence(Unreliable):
    """The definition could not be evaluated at one point."""


class Place(NamedTuple):
    """A point, and for a distribution the values `at` which its density is taken."""

    point: Point
    at: tuple[Number, ...] = ()


def efforts(budget: Budget) -> Iterator[Effort]:
    """Agreement to nine digits is itself evidence that a quick rule has converged; disagreement is not."""
    yield Effort(floats(), 1e-6, budget=budget)
    yield Effort(floats(), 1e-11, thorough=True, budget=budget)
    yield Effort(precise(30), ROUGH, budget=budget)
    yield Effort(precise(30), 1e-9, budget=budget)
    yield Effort(precise(120), 1e-12, budget=budget)


class Trial:
    """With a `reference` place, the sides need only agree up to the factor (or term) found there."""

    def __init__(self, setting: Setting, question: Basic, claim: Claim) -> None:
        self.setting, self.question, self.claim = setting, question, claim
        self.additive = isinstance(question, Quantity) and question.kind == "loglikelihood"
        # Rounding in a log likelihood grows with the number of observations.
        self.tolerance = max([TOLERANCE, *(1e-14 * len(column) for column in setting.data.values())])
        self._efforts = efforts(Budget())
        self._rungs: list[Definitions] = []

    def rungs(self) -> Iterator[Definitions]:
        yield from list(self._rungs)
        for effort in self._efforts:
            setting = self.setting
            self._rungs.append(Definitions(setting.outline, setting.data, effort, self.claim.names.stems()))
            yield self._rungs[-1]

    def compare(self, place: Place, reference: Place | None = None) -> list[Comparison]:
        """One comparison for each number in the answer. Raises `Unreliable` if they cannot be trusted."""
        claimed, is_rough = self._claimed(approximate, place, reference), True
        if not all(abs(value) < math.inf for value in claimed):
            claimed, is_rough = self._claimed(evaluate, place, reference), False
        suspect = False
        earlier: list[Number] = []
        for definitions in self.rungs():
            effort = definitions.effort
            if effort.tolerance == ROUGH and not suspect:
                continue
            try:
                found = self._expected(definitions, place, reference, claimed)
            except OutOfWork:
                if suspect:
                    raise OutOfWork(SUSPECT) from None
                raise
            if len(found) != len(claimed):
                raise Unreliable("the answer does not have the shape that the question calls for")
            if not all(r.value == r.value and effort.trusts(r.doubt) for r in found):
                if effort.thorough and any(abs(value) == math.inf for value in claimed):
                    raise Unreliable("the definition does not converge, but no computation can prove that")
                if self._denies(claimed):
                    raise Impossible("neither the answer nor the definition has a value")
                continue
            if is_rough and not all(map(self._agrees, found, claimed)):
                claimed, is_rough = self._claimed(evaluate, place, reference), False
            if any(value != value and r.value for r, value in zip(found, claimed, strict=True)):
                raise Unreliable("the answer has no real value at a point where it should hold")
            pairs = list(zip(found, claimed, strict=True))
            if all(self._agrees(*pair) for pair in pairs) or (
                not effort.arithmetic.is_float
                and any(self._differs(*pair, effort.trusted_doubt) for pair in pairs)
            ):
                point = {**self.setting.shown(place.point), **self.claim.named(*place)}
                return [self._comparison(point, *pair) for pair in pairs]
            # A formula used far from where it was fitted loses digits, and then two rules disagree.
            is_steady = bool(earlier) and all(map(self._agrees, found, earlier))
            suspect = suspect or (effort.thorough and (is_steady or not effort.has_fitted))
            earlier = [r.value for r in found]
        raise NoConvergence("the integral or sum in the definition does not converge numerically")

    def _denies(self, claimed: Sequence[Number]) -> bool:
        """Whether the answer has a case that says there is no value, and this is it."""
        says_so = isinstance(self.claim, Formula) and any(holds(e, S.NaN) for e in self.claim.exprs)
        return says_so and all(value != value for value in claimed)

    def _expected(
        self, definitions: Definitions, place: Place, reference: Place | None, hints: Sequence[Number]
    ) -> list[Reading]:
        def at(place: Place) -> list[Reading]:
            if isinstance(self.claim, Density):
                return [definitions.density(self.question, *place)]
            number = definitions.arithmetic.number
            return definitions.evaluate(self.question, place.point, [number(h) for h in hints if h == h])

        if reference is None:
            return at(place)
        return [combined(self._relative, *at(place), *at(reference))]

    def is_at_an_end(self, place: Place) -> bool:
        return isinstance(self.claim, Density) and self.claim.is_at_an_end(self._letters(place))

    def _letters(self, place: Place) -> dict[str, Any]:
        """The values of all that the answer holds."""
        stems = self.claim.names.stems()
        data = {name: column for name, column in self.setting.data.items() if name in stems}
        return {**data, **place.point, **self.claim.named(*place)}

    def _claimed(self, method: Callable[..., Number], place: Place, reference: Place | None) -> list[Number]:
        def at(place: Place) -> list[Number]:
            return self.claim.values(method, self._letters(place))

        return at(place) if reference is None else [self._relative(*at(place), *at(reference))]

    def _relative(self, value: Number, reference: Number) -> Number:
        if self.additive:
            return value - reference
        if isinstance(value, float) and value and not 1e-150 < abs(value) + abs(reference) < 1e150:
            value = precise(30).number(value)
        return value / reference if reference else math.inf if value else math.nan

    def _agrees(self, expected: Reading, claimed: Number) -> bool:
        if claimed == 0 and abs(expected.value) < math.inf:
            # No precision that `evaluate` reaches can tell 1 - erf(40) from zero.
            return (
                abs(expected.value) <= self.tolerance * expected.size or abs(expected.value) ** 0.25 < 1e-110
            )
        return relative_error(expected.value, claimed) <= self.tolerance

    def _differs(self, expected: Reading, claimed: Number, doubt: Number) -> bool:
        margin = max(30 * doubt, 1e-20) * expected.size if expected.size < math.inf else 0
        return not self._agrees(expected, claimed) and not abs(expected.value - claimed) <= margin

    def _comparison(self, point: Point, expected: Reading, claimed: Number) -> Comparison:
        agrees = self._agrees(expected, claimed)
        # A log density so far below zero magnifies the rounding in its argument past any tolerance.
        is_a_log = isinstance(self.question, Quantity) and self.question.kind == "logpdf"
        if is_a_log and not agrees and float(expected.value) == float(claimed) == -math.inf:
            raise Unreliable(TOO_LARGE)
        error = relative_error(expected.value, claimed)
        if agrees and error > self.tolerance:
            error = float(abs(expected.value) / expected.size) * (expected.size > abs(expected.value))
        return Comparison(point, float(expected.value), float(claimed), error, agrees)
