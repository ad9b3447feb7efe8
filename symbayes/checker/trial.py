"""Compare two sides at a few points of the kind that their author had in mind."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from enum import Enum, auto
from fractions import Fraction
from random import Random
from typing import Any, NamedTuple

import sympy
from sympy import Basic, Expr, S, Symbol

from symbayes.algebra.conditions import Condition, nonnegative, positive
from symbayes.algebra.facts import Facts
from symbayes.algebra.quantities import Quantity
from symbayes.algebra.rational import polynomial
from symbayes.algebra.statistics import Statistic, index_of, vector_of
from symbayes.checker.rounding import Agreement, Rounding
from symbayes.checker.sides import FAILURES, bound_names, decimals, exactly, is_decimal
from symbayes.checker.worlds import Chance, Dependence, World, chance_in, ordered
from symbayes.errors import Error
from symbayes.numeric.arithmetic import Number, floats, precise
from symbayes.numeric.evaluate import converted
from symbayes.numeric.points import Names, Space
from symbayes.numeric.quadrature import Budget, Effort, OutOfWork
from symbayes.numeric.walk import Style

WORK = 40_000
"""The most evaluations of an integrand that one side may take at one point."""

_STYLES = (
    Style.EASY,
    Style.MIXED,
    Style.MIXED,
    Style.NEAR,
    Style.MIXED,
    Style.MIXED,
    Style.EASY,
    Style.MIXED,
)
_SIZES = (3, 4, 5, 6, 4, 7, 5, 3)
_NUMERICAL = (sympy.Integral, sympy.Sum, sympy.Product, sympy.Limit)
_BRANCHING = (sympy.Piecewise, sympy.Abs, sympy.Max, sympy.Min, sympy.floor, sympy.ceiling, sympy.sign)

Point = dict[str, Any]


class Result(Enum):
    HOLDS = auto()
    NEARLY = auto()
    SOMETIMES = auto()
    FAILS = auto()
    UNKNOWN = auto()


class Sample(NamedTuple):
    """A point, a second one where only proportionality is claimed, and perhaps a joint distribution."""

    point: Point
    moved: Point | None = None
    chance: Chance | None = None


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
        self.size = sum(1 for side in (self.left, self.right) for _ in sympy.preorder_traversal(side))
        self.is_numerical = self.left.has(*_NUMERICAL) or self.right.has(*_NUMERICAL)
        self.digits = {d.name: not self.left.has(d) for d in decimals(self.left, self.right)}
        self.is_closed = all(map(is_decimal, self.left.free_symbols | self.right.free_symbols))

    def run(self, patience: int = 3) -> Result:
        """`patience` is the number of disagreements, with no agreement, at which to give up."""
        both = sympy.Tuple(self.left, self.right)
        roots = (
            p for p in both.atoms(sympy.Pow) if p.base.is_Pow and not p.exp.is_Integer and p.base.base.is_Add
        )
        branches = both.has(*_BRANCHING) or any(roots)
        enough = 1 if self.is_closed else 5 if branches else 2 if self.is_numerical else 3
        good = bad = zeros = exhausted = 0
        try:
            self.budget.spend(1000 + 10 * self.size)
            for sample in self._samples(_STYLES[:1] if self.is_closed else _STYLES):
                try:
                    values = self.at(sample)
                except OutOfWork:
                    if (exhausted := exhausted + 1) > 1 or self.is_closed:
                        raise
                    continue
                if values is None:
                    continue
                zeros += (is_zero := values.left == values.right == 0 and not self.is_closed)
                self.seen += [values] * (not is_zero)
                good, bad = good + bool(values.agreement and not is_zero), bad + (not values.agreement)
                if (not bad and max(good, zeros - 1) >= enough and self._has_varied()) or (
                    not good and bad >= min(patience, enough + 1)
                ):
                    break
        except FAILURES as failure:
            self.obstacle = str(failure) if isinstance(failure, Error) else self.obstacle
            return Result.UNKNOWN
        if not bad and (good >= min(enough, 2) or (zeros > 2 and not branches)):
            return Result.NEARLY if any(v.agreement is Agreement.NEAR for v in self.seen) else Result.HOLDS
        if bad >= min(enough, patience, 2) and (not good or (not branches and bad > good + 1)):
            return Result.FAILS
        return Result.SOMETIMES if good and bad else Result.UNKNOWN

    def _has_varied(self) -> bool:
        """Small whole numbers repeat, and a letter that has had one value has not been tried."""
        points = [values.sample.point for values in self.seen]
        return (
            self.is_closed
            or not points
            or all(
                any(point[s.name] != points[0][s.name] for point in points)
                for s in self.left.free_symbols | self.right.free_symbols
                if s.name in points[0] and s.name not in "ij"
            )
        )

    def counterexample(self) -> Values | None:
        """As plain a one as can be found, which still stands at higher precision."""
        try:
            self.budget = Budget()
            plain = (self.at(sample) for sample in self._samples((Style.PLAIN,) * 3, (2, 2, 3)))
            for values in (next((v for v in plain if v and not v.agreement), None), *self.seen):
                if values and not values.agreement:
                    again = self.at(values.sample, careful=True)
                    # Rounding noise, as in an integral that cancels, changes with the precision.
                    floated = self._compared(values.sample, careful=False) or values
                    is_steady = again and (
                        not self.is_numerical or math.isclose(again.left, floated.left, rel_tol=1e-3)
                    )
                    return again if again and is_steady and not again.agreement else None
        except FAILURES:
            return None
        return None

    def depends_on(self, letters: Set[str]) -> bool:
        """Whether the left side truly changes with these letters, which may only seem to matter."""
        still = Trial(self.left, S.One, self.facts, tuple(sorted(letters)), dependence=self.dependence)
        return still.run(patience=1) is not Result.HOLDS

    def is_mended_by(self, left: Expr, right: Expr) -> bool:
        """Whether these sides agree at the points already tried."""
        other = Trial(
            left, right, self.facts, self.varied, self.shifted, self.dependence, self.rounding, self.budget
        )
        try:
            found = (other.at(values.sample) for values in self.seen[:3])
            return bool(self.seen) and all(v and v.agreement > Agreement.NEAR and v.left for v in found)
        except FAILURES:
            return False

    def at(self, sample: Sample, *, careful: bool = False) -> Values | None:
        """None where a side has no value. Floats are tried first, and a mismatch in them is not believed."""
        values = None if careful and not sample.chance else self._compared(sample, careful=False)
        doubtful = careful or values is None or values.left == 0
        if values and not values.agreement:
            # A gap may be lost digits only where it is small, or where one side all but vanishes.
            doubtful |= (
                not 1e-4
                < abs(values.left - values.right) / max(abs(values.left), abs(values.right))
                < 1 - 1e-6
                and values.left * values.right >= 0
            )
        if doubtful and not sample.chance and (careful or not self.is_numerical):
            return self._compared(sample, careful=True)
        return values

    def _compared(self, sample: Sample, *, careful: bool) -> Values | None:
        left, right = self._sides(sample, careful)
        if left != left or right != right or (not careful and math.inf in (abs(left), abs(right))):
            return None
        if math.inf in (abs(left), abs(right)):
            return Values(sample, float(left), float(right), Agreement.EXACT) if left == right else None
        size = max(abs(left), abs(right))
        # What cancels to zero leaves only noise, and the values at these points are near 1.
        noise = 1e-9 if (self.is_numerical or sample.chance) and not self.is_closed else 1e-25 * careful
        vanishes = (
            size < noise and (0 in (left, right) or bool(sample.chance)) and not (self.is_closed and careful)
        )
        if vanishes or (self.is_numerical and self.right == 0 and size < 1e-12):
            return Values(sample, 0, 0, Agreement.EXACT)
        if (
            self.is_numerical
            and size < 1e-15
            and (self.left.has(sympy.sin, sympy.cos) or self.right.has(sympy.sin, sympy.cos))
        ):
            return None
        if abs(left - right) <= size * (1e-6 if self.is_numerical else 1e-10):
            return Values(sample, float(left), float(right), Agreement.EXACT)
        if not 1e-300 < size < 1e300:
            return (
                Values(sample, float(left / size), float(right / size), Agreement.NONE) if careful else None
            )

        def gap(name: str, shift: float) -> float:
            moved, other = self._sides(sample, careful, {name: Fraction(name) + Fraction(shift)})
            return float(moved - other)

        digits = dict(list(self.digits.items())[:40])
        return Values(
            sample, float(left), float(right), self.rounding.agreement(float(left), float(right), digits, gap)
        )

    def _sides(
        self, sample: Sample, careful: bool, nudged: Mapping[str, Fraction] | None = None
    ) -> list[Number]:
        arithmetic = precise(30 if self.is_numerical else 60) if careful else floats()
        digits = {name: Fraction(name) for name in self.digits} | dict(nudged or {})
        found = []
        for point in (sample.point, *([sample.moved] if sample.moved else ())):
            values = converted(arithmetic, {**point, **digits})
            values |= sample.chance.outcomes[0][1] if sample.chance and point is sample.point else {}
            values |= self._moved_outcome(sample.chance) if sample.chance and point is sample.moved else {}
            for side in (self.left, self.right):
                # A careful evaluation is made once only, and is not charged.
                allowed = 40 * WORK if careful else min(WORK, self.budget.left)
                effort = Effort(arithmetic, 1e-8, careful, Budget(allowed))
                try:
                    found.append(World(effort, values, sample.chance)(side) + 0)
                finally:
                    self.budget.left -= (allowed - effort.budget.left) * (not careful) + 2 * self.size
        if len(found) == 2:
            return found
        pairs = zip(found[:2], found[2:], strict=True)
        return [b - a if self.shifted else b / a if a else math.nan for a, b in pairs]

    def _moved_outcome(self, chance: Chance) -> Point:
        first, last = chance.outcomes[0][1], chance.outcomes[-1][1]
        return {name: (last if name in self.varied else first)[name] for name in first}

    def _samples(self, styles: Sequence[Style], sizes: Sequence[int] = _SIZES) -> Iterator[Sample]:
        if self.is_closed:
            yield Sample({})
            return
        rng, sides = Random(0), (self.left, self.right)
        random = chance_in(sides) if self.dependence else {}
        for space in _spaces(sides, self.facts):
            drawn = False
            for style, size in zip(styles, (3, 2) * 4 if random else sizes, strict=False):
                frame = space.frame(size)
                if (values := frame.draw(rng, style, attempts=5)) is None:
                    if drawn:
                        continue
                    break
                drawn = True
                point, moved = _apart(frame.point(values), space.names), None
                if self.varied:
                    moving = frame.variables_in({n: v for n, v in frame.values.items() if n in self.varied})
                    if not moving or (other := frame.moved(rng, values, moving)) is None:
                        continue
                    moved = _apart(frame.point(other), space.names)
                yield Sample(
                    point, moved, Chance.of(random, point, self.dependence, rng) if self.dependence else None
                )
            if drawn:
                return


def _apart(point: Point, names: Names) -> Point:
    """Different loose indices pick different elements."""
    return point | {index: 2 - k % 2 for k, index in enumerate(names.indices)}


def _spaces(sides: Sequence[Expr], stated: Facts) -> Iterator[Space]:
    """Letters are positive, and so are the arguments of logs and roots, unless that cannot be so."""
    symbols = [s for side in sides for s in ordered(side) if s in side.free_symbols and not is_decimal(s)]
    indices = {index_of(s) for s in symbols}
    symbols = list(dict.fromkeys(s for s in symbols if s.name not in indices))
    present = {vector_of(s) for s in symbols}
    own = [c for c in stated.conditions if {vector_of(s) for s in c.expr.free_symbols} - indices <= present]
    whole = {s for s in (*stated.integers, Symbol("n")) if vector_of(s) in present}
    guessed: list[Condition] = []
    for side in sides:
        bound = set(bound_names(side)) - side.free_symbols
        guessed += [c for c in _domain(side) if c.expr.free_symbols and not c.expr.free_symbols & bound]
        for across in side.atoms(sympy.Sum, sympy.Product):
            whole |= {
                s for _, *ends in across.limits for end in ends for s in end.free_symbols if s in symbols
            }
    vectors = {vector_of(s) for s in symbols if index_of(s)}
    above_zero = [positive(s) for s in symbols if index_of(s) or s.name not in vectors]
    for conditions in ((*own, *guessed, *above_zero), (*own, *guessed), (*guessed, *above_zero), above_zero):
        names = Names().read(sides[0]).read(sides[1])
        names.scalars = {n: None for n in names.scalars if not is_decimal(Symbol(n)) and n not in "+-"}
        yield Space(Facts(tuple(dict.fromkeys(conditions)), frozenset(whole)), names)


def _domain(expr: Basic) -> Iterator[Condition]:
    """What the author must have assumed: 1 - p > 0 in (1 - p)^y, k ≤ n in a binomial coefficient."""
    if isinstance(expr, Quantity):
        return
    inside = None
    if expr.is_Pow and not expr.exp.is_Integer:
        inside = expr.base
    elif isinstance(expr, sympy.log | sympy.gamma | sympy.factorial):
        inside = expr.args[0]
    elif isinstance(expr, sympy.binomial):
        inside = expr.args[0] - expr.args[1]
    elif isinstance(expr, sympy.Sum | sympy.Integral) and len(expr.limits[0]) == 3:
        span = expr.limits[0][2] - expr.limits[0][1]
        inside = None if span.has(S.Infinity, S.NegativeInfinity) else span
    elif expr.is_Add and len(expr.args) == 2 and expr.args[0] == 1 and (-expr.args[1]).is_Symbol:
        inside = expr
    for factor in sympy.Mul.make_args(inside) if inside is not None else ():
        base = factor.base if factor.is_Pow and factor.exp == -1 else factor
        if base.is_Add and not base.has(Quantity, *_NUMERICAL, sympy.Subs, sympy.Derivative, *_BRANCHING):
            is_summed = any(index_of(s) for s in base.free_symbols) and base.has(Statistic)
            yield (nonnegative if is_summed else positive)(exactly(base))
    if isinstance(expr, sympy.Integral | sympy.Limit):
        x, *_, end = expr.limits[0] if isinstance(expr, sympy.Integral) else expr.args[1:3]
        exponents = [f.args[0] for f in sympy.Mul.make_args(expr.args[0]) if isinstance(f, sympy.exp)]
        line = end is S.Infinity and exponents and polynomial(sympy.Add(*exponents), x)
        if line and len(line) == 2 and not line[1].has(Quantity):
            yield positive(exactly(-line[1]))
    for argument in expr.args:
        yield from _domain(argument)
