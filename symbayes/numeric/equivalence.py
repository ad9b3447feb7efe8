"""Compare two expressions at points where the facts hold."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from random import Random

from sympy import Basic, Symbol

from symbayes.algebra.facts import Facts
from symbayes.algebra.statistics import vector_of
from symbayes.numeric.arithmetic import Number
from symbayes.numeric.branches import between, branches, visits
from symbayes.numeric.evaluate import approximate, evaluate
from symbayes.numeric.points import Frame, Names, Space
from symbayes.numeric.verdict import Comparison, Point, Status, Unreliable, Verdict, confirmed
from symbayes.numeric.walk import Assignment, Style

TOLERANCE = 1e-11
_TAME = (Style.EASY, Style.MIXED, Style.MIXED)
_WIDE_DRAWS = {"=": 5, "<": 60, "<=": 60, ">": 60, ">=": 60}


def compare(
    lhs: Basic, rhs: Basic, facts: Facts, relation: str = "=", proportional_in: Iterable[Symbol] = ()
) -> Verdict:
    """Whether lhs = rhs (or <, <=, >, >=) at every point tried, on both sides of every branch.

    With `proportional_in`, whether their ratio is free of those symbols. A point at which either side has no
    real value counts for nothing. A refutation comes with as plain a counterexample as could be found.
    """
    varied = [name for symbol in proportional_in for name in (symbol.name, vector_of(symbol))]
    trial = _Trial(lhs, rhs, relation, varied)
    found: list[Comparison] = []
    try:
        space = Space(facts, Names().read(lhs).read(rhs))
        for frame, values in _draws(space, trial, _WIDE_DRAWS[relation]):
            found += trial.at(frame, values)
            if found and not found[-1].agrees:
                return Verdict(Status.REFUTED, "the two sides differ", (trial.plainer(space) or found[-1],))
    except Unreliable as reason:
        return Verdict(Status.UNCHECKED, str(reason), tuple(found))
    if len(found) < (2 if space.names.stems() else 1):
        return Verdict(Status.UNCHECKED, "too few points were found at which both sides have a value")
    return confirmed(found)


def _draws(space: Space, trial: _Trial, wide: int) -> Iterator[tuple[Frame, Assignment]]:
    rng = trial.rng
    styles = (*_TAME, *[Style.WIDE] * wide) if space.names.stems() else _TAME[:1]
    seen: dict[Frame, list[Assignment]] = {}
    for k, style in enumerate(styles):
        frame = space.frame((3, 4, 2, 5, 1)[k % 5])
        if (values := frame.draw(rng, style)) is not None:
            seen.setdefault(frame, []).append(values)
            yield frame, values
    for frame, drawn in list(seen.items())[:1]:
        targets = [target for side in (trial.lhs, trial.rhs) for target in branches(frame.translate, side)]
        targets += [span for x in frame.variables for span in between(targets, x, drawn[0])]
        yield from ((frame, values) for values in visits(frame, rng, targets, drawn))


def relative_error(a: Number, b: Number) -> float:
    if a == b:
        return 0.0
    size = max(abs(a), abs(b)) if a == a and b == b else math.inf
    return float(abs(a - b) / size) if size < math.inf else math.inf


class _Trial:
    def __init__(self, lhs: Basic, rhs: Basic, relation: str, varied: Sequence[str]) -> None:
        self.lhs, self.rhs, self.relation, self.varied = lhs, rhs, relation, varied
        self.rng = Random(0)

    def at(self, frame: Frame, values: Assignment) -> list[Comparison]:
        """The comparison at this point, if both sides have a value there."""
        points = [frame.point(values)]
        if self.varied:
            moving = frame.variables_in({n: v for n, v in frame.values.items() if n in self.varied})
            if (other := frame.moved(self.rng, values, moving)) is None:
                return []
            points.append(frame.point(other))
        for method in (approximate, evaluate):
            left, right = self._sides(method, points)
            error = relative_error(left, right)
            clear = method is evaluate or 1e-290 < abs(left) + abs(right) < math.inf
            if left != left or right != right or not clear:
                continue
            agrees = self._holds(left, right, error, 1e-6 if method is approximate else TOLERANCE)
            if agrees or method is evaluate:
                return [Comparison(points[0], float(left), float(right), error, agrees)]
        return []

    def _sides(self, method: Number, points: Sequence[Point]) -> tuple[Number, Number]:
        """Where they need only be proportional, the right side is scaled to match at the second point."""
        left, right = method(self.lhs, points[0]), method(self.rhs, points[0])
        if len(points) == 1:
            return left, right
        other_left, other_right = method(self.lhs, points[1]), method(self.rhs, points[1])
        if not other_left or not other_right:
            return (math.nan, math.nan) if other_left == other_right else (other_left, other_right)
        return left, right * other_left / other_right

    def _holds(self, left: Number, right: Number, error: float, margin: float) -> bool:
        if error <= TOLERANCE:
            return self.relation not in ("<", ">") or (margin == TOLERANCE and left != right)
        return self.relation != "=" and error > margin and (left < right) == (self.relation[0] == "<")

    def plainer(self, space: Space) -> Comparison | None:
        for size in (2, 2, 2, 2, 3, 3, 3, 3):
            frame = space.frame(size)
            values = frame.draw(self.rng, Style.PLAIN)
            for comparison in self.at(frame, values) if values is not None else ():
                if not comparison.agrees and 1e-3 < comparison.error < math.inf:
                    return comparison
        return None
