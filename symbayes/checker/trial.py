"""Compare two sides at a few points of the kind that their author had in mind."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from fractions import Fraction
from itertools import chain, islice
from typing import NamedTuple

import sympy
from sympy import Expr, S

from symbayes.algebra.contents import holds, symbols_of
from symbayes.algebra.facts import Facts
from symbayes.checker.chance import Chance, Dependence
from symbayes.checker.parts import atoms, decimals, is_decimal, size
from symbayes.checker.rounding import Agreement, Rounding
from symbayes.checker.samples import BRANCHING, NUMERICAL, PLAIN, VARIOUS, Plan, Point, Sample, samples
from symbayes.checker.sides import FAILURES
from symbayes.checker.worlds import World
from symbayes.errors import Error
from symbayes.numeric.arithmetic import Number, floats, precise
from symbayes.numeric.evaluate import converted
from symbayes.numeric.quadrature import Budget, Effort, OutOfWork

WORK = 40_000
"""The most evaluations of an integrand that one side may take at one point."""
FIRST_POINTS = 5
"""If none of this many gives both sides a value, no more are tried."""


class Result(Enum):
    HOLDS = auto()
    NEARLY = auto()
    SOMETIMES = auto()
    FAILS = auto()
    UNKNOWN = auto()


class Values(NamedTuple):
    """Where only proportionality is claimed, each is the ratio of a side's values at the two points."""

    sample: Sample
    left: float
    right: float
    agreement: Agreement


@dataclass
class Trial:
    """Whether left = right; or, with `varied`, whether their ratio (`shifted`, difference) is free of them.

    With a `dependence`, expectations and probabilities are taken in a small random joint distribution.
    """

    left: Expr
    right: Expr
    facts: Facts = field(default_factory=Facts)
    varied: Sequence[str] = ()
    shifted: bool = False
    dependence: Dependence | None = None
    rounding: Rounding = field(default_factory=Rounding)
    budget: Budget = field(default_factory=Budget)
    seen: list[Values] = field(default_factory=list)
    obstacle: str = "no point was found at which both sides have a value"

    def __post_init__(self) -> None:
        self.symbols = symbols_of(self.left) | symbols_of(self.right)
        self.size = size(self.left) + size(self.right)
        self.is_numerical = self._has(*NUMERICAL)
        self.digits = {d.name: not holds(self.left, d) for d in decimals(self.left, self.right)}
        self.is_closed = all(map(is_decimal, self.symbols))

    def _has(self, *wanted: type) -> bool:
        return holds(self.left, *wanted) or holds(self.right, *wanted)

    def _branches(self) -> bool:
        """Whether a side has cases, be they only those of √((a - b)²)."""
        roots = (
            p.base for side in (self.left, self.right) for p in atoms(side, sympy.Pow) if not p.exp.is_Integer
        )
        return self._has(*BRANCHING) or any(inside.is_Pow and inside.base.is_Add for inside in roots)

    def run(self, patience: int = 3) -> Result:
        """`patience` is the number of disagreements, with no agreement, at which to give up."""
        branches = self._branches()
        enough = 1 if self.is_closed else 5 if branches else 2 if self.is_numerical else 3
        good = bad = zeros = 0
        try:
            self.budget.spend(1000 + 10 * self.size)
            for values in self._evaluated():
                if values.left == values.right == 0 and not self.is_closed:
                    zeros += 1
                else:
                    self.seen.append(values)
                    good, bad = (good + 1, bad) if values.agreement else (good, bad + 1)
                if not bad and max(good, zeros - 1) >= enough and self._has_varied():
                    break
                if not good and bad >= min(patience, enough + 1):
                    break
        except FAILURES as failure:
            self.obstacle = str(failure) if isinstance(failure, Error) else self.obstacle
            return Result.UNKNOWN
        if not bad and (good >= min(enough, 2) or (zeros > 2 and not branches)):
            return Result.NEARLY if any(v.agreement is Agreement.NEAR for v in self.seen) else Result.HOLDS
        if bad >= min(enough, patience, 2) and (not good or (not branches and bad > good + 1)):
            return Result.FAILS
        return Result.SOMETIMES if good and bad else Result.UNKNOWN

    def _evaluated(self) -> Iterator[Values]:
        """One point may be too much work, and the first few may have no value."""
        exhausted = found = 0
        for tried, sample in enumerate(self._samples(VARIOUS)):
            if tried == FIRST_POINTS and not found:
                return
            try:
                if values := self.at(sample):
                    found += 1
                    yield values
            except OutOfWork:
                if (exhausted := exhausted + 1) > 1 or self.is_closed:
                    raise

    def _has_varied(self) -> bool:
        """Small whole numbers repeat, and a letter that has had one value has not been tried."""
        if not self.seen:
            return True
        first, *others = (values.sample.point for values in self.seen)
        letters = ({s.name for s in self.symbols} & first.keys()) - {"i", "j"}
        return all(any(point[name] != first[name] for point in others) for name in letters)

    def counterexample(self) -> Values | None:
        """As plain a one as can be found, which still stands at higher precision."""
        try:
            self.budget = Budget()
            tried = chain(map(self.at, self._samples(PLAIN)), self.seen)
            if (values := next((v for v in tried if v and not v.agreement), None)) is None:
                return None
            again = self.at(values.sample, careful=True)
            floated = self._compared(values.sample, careful=False) or values
        except FAILURES:
            return None
        if not again or again.agreement:
            return None
        # Rounding noise, as in an integral that cancels, changes with the precision.
        return (
            again if not self.is_numerical or math.isclose(again.left, floated.left, rel_tol=1e-3) else None
        )

    def depends_on(self, letters: Set[str]) -> bool:
        """Whether the left side truly changes with these letters, which may only seem to matter."""
        still = Trial(self.left, S.One, self.facts, tuple(sorted(letters)), dependence=self.dependence)
        return still.run(patience=1) is not Result.HOLDS

    def is_mended_by(self, left: Expr, right: Expr) -> bool:
        """Whether these sides agree at the points already tried."""
        try:
            if not self.seen or not self._is_near(self.seen[0], left, right):
                return False
            other = replace(self, left=left, right=right, seen=[])
            found = (other.at(values.sample) for values in self.seen[:3])
            return all(v and v.agreement > Agreement.NEAR and v.left for v in found)
        except FAILURES:
            return False

    def _is_near(self, values: Values, left: Expr, right: Expr) -> bool:
        """A first look, in floats and at only the sides that have changed. Rounding may hide a wide gap."""
        if self.digits or self.rounding.result or decimals(left, right):
            return True
        a = values.left if left is self.left else self._side(left, values.sample)
        b = values.right if right is self.right else self._side(right, values.sample)
        return not abs(a - b) > 1e-3 * abs(a) or not 1e-200 < abs(a) < 1e200

    def at(self, sample: Sample, *, careful: bool = False) -> Values | None:
        """None where a side has no value. Floats are tried first, and a mismatch in them is not believed."""
        if sample.chance or careful:
            return self._compared(sample, careful=not sample.chance)
        values = self._compared(sample, careful=False)
        if self.is_numerical or (values and not _may_be_noise(values)):
            return values
        return self._compared(sample, careful=True)

    def _compared(self, sample: Sample, *, careful: bool) -> Values | None:
        left, right = (self._side(side, sample, careful) for side in (self.left, self.right))
        largest = max(abs(left), abs(right))
        if left != left or right != right or (largest == math.inf and not (careful and left == right)):
            return None
        if self._vanishes(sample, left, right, careful):
            return Values(sample, 0, 0, Agreement.EXACT)
        if self.is_numerical and largest < 1e-15 and self._has(sympy.sin, sympy.cos):
            return None
        if left == right or abs(left - right) <= largest * (1e-6 if self.is_numerical else 1e-10):
            return Values(sample, float(left), float(right), Agreement.EXACT)
        if self.is_closed and self.right == 0 and largest < 1e-3:
            # A zero has no digits to say how nearly it is meant.
            return Values(sample, float(left), 0, Agreement.NEAR)
        if not 1e-300 < largest < 1e300:
            return (
                Values(sample, float(left / largest), float(right / largest), Agreement.NONE)
                if careful
                else None
            )

        def gap(name: str, shift: float) -> float:
            nudged = {name: Fraction(name) + Fraction(shift)}
            moved, other = (self._side(side, sample, careful, nudged) for side in (self.left, self.right))
            return float(moved - other)

        left, right, digits = float(left), float(right), dict(islice(self.digits.items(), 40))
        return Values(sample, left, right, self.rounding.agreement(left, right, digits, gap))

    def _vanishes(self, sample: Sample, left: Number, right: Number, careful: bool) -> bool:
        """What cancels to zero leaves only noise, and the values at these points are near 1."""
        largest = max(abs(left), abs(right))
        if self.is_numerical and self.right == 0 and largest < 1e-12:
            return True
        if self.is_closed:
            return False
        noise = 1e-9 if self.is_numerical or sample.chance else 1e-25 * careful
        return largest < noise and (0 in (left, right) or bool(sample.chance))

    def _side(self, side: Expr, sample: Sample, careful: bool = False, nudged: Point | None = None) -> Number:
        """Its value; or with a second point, the factor or the amount by which it changes."""
        digits = {d.name: Fraction(d.name) for d in decimals(side)} | (nudged or {})
        outcome, moved_outcome = sample.chance.pair(self.varied) if sample.chance else ({}, {})
        first = self._value(side, sample.point | digits, outcome, sample.chance, careful)
        if not sample.moved:
            return first
        second = self._value(side, sample.moved | digits, moved_outcome, sample.chance, careful)
        return second - first if self.shifted else second / first if first else math.nan

    def _value(
        self, side: Expr, point: Point, outcome: Point, chance: Chance | None, careful: bool
    ) -> Number:
        # An integral within an integral would take seconds in long numbers, and gets only the thorough rule.
        is_long = careful and not any(_is_nested(part) for part in atoms(side, sympy.Integral))
        arithmetic = precise(30 if self.is_numerical else 60) if is_long else floats()
        # A careful evaluation is made once only, and is not charged.
        allowed = 40 * WORK if careful else min(WORK, self.budget.left)
        effort = Effort(arithmetic, 1e-8, careful, Budget(allowed))
        try:
            return World(effort, converted(arithmetic, point) | outcome, chance)(side) + 0
        finally:
            self.budget.left -= (allowed - effort.budget.left) * (not careful) + 2 * self.size

    def _samples(self, plan: Plan) -> Iterator[Sample]:
        if self.is_closed:
            return iter([Sample({})])
        return samples((self.left, self.right), self.facts, tuple(self.varied), self.dependence, plan)


def _is_nested(integral: sympy.Integral) -> bool:
    return len(integral.limits) > 1 or holds(integral.function, sympy.Integral)


def _may_be_noise(values: Values) -> bool:
    """A gap may be lost digits only where it is small, or where one side all but vanishes."""
    _, left, right, agreement = values
    if left == 0 or agreement:
        return left == 0
    return left * right >= 0 and not 1e-4 < abs(left - right) / max(abs(left), abs(right)) < 1 - 1e-6
