"""Inputs that satisfy a problem's constraints, everyday or extreme.

Every choice is a `randrange` of which 0 is the plainest outcome, so Hypothesis can shrink it.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from random import Random
from typing import Any, NamedTuple

from sympy import Basic, Symbol, ceiling, floor

from symbayes.algebra.facts import Facts
from symbayes.crosscheck.setting import Setting
from symbayes.distributions.distribution import Distribution
from symbayes.errors import InputError
from symbayes.models.model import Model
from symbayes.numeric.arithmetic import floats
from symbayes.numeric.nodes import Value, Variable, substitute
from symbayes.numeric.points import Frame, Names
from symbayes.numeric.quadrature import find_peak, on_the_line
from symbayes.numeric.series import find_largest
from symbayes.numeric.walk import Assignment, Style, Walk

Inputs = dict[str, Any]
"""Values by name: an int for a whole number, a float otherwise, and a list for a sample or a vector."""

MOST_WHOLE = 10**5
_PLAIN = (1.0, 2.0, 3.0, 0.5, 4.0, 1.5, 5.0, 0.25, 10.0, 0.1)
_SIZES = (1, 2, 3, 4, 5, 8)
_LONG = (60, 1000)
_WIDTHS = (0.0, 0.5, -0.5, 1.0, -1.0, 1.6, -1.6, 2.5, -2.5)


class Reach(NamedTuple):
    """Everyday sizes lie within a factor `everyday` of `centre`, and any extreme ones within `extreme`.

    `plain` sizes are small whole numbers and simple fractions.
    """

    everyday: float = 30.0
    extreme: float | None = None
    plain: bool = False
    centre: float = 1.0

    def is_extreme(self, rng: Random) -> bool:
        return self.extreme is not None and rng.randrange(3) == 2

    def size(self, rng: Random) -> float:
        """A plain number one time in six; else log-uniform, within a factor of 4 or of `everyday`."""
        kind, k = (0, rng.randrange(len(_PLAIN))) if self.plain else (rng.randrange(6), rng.randrange(1000))
        if self.extreme and self.is_extreme(rng):
            return float(f"{self.extreme ** (k / 500 - 1):.1e}")
        if kind == 0:
            plain = _PLAIN[k if self.plain else int(len(_PLAIN) * (k / 1000) ** 2)]
            return min(max(plain, 1 / self.everyday), self.everyday)
        factor = self.everyday if kind > 2 else min(self.everyday, 4)
        return float(f"{self.centre * factor ** (k / 500 - 1):.2e}")


class Case(NamedTuple):
    """`inside` is False where the question's point lies off the support."""

    inputs: Inputs
    inside: bool = True


class Placed(NamedTuple):
    """A name whose values follow a distribution's bulk, and perhaps go `outside` its support."""

    name: str
    distribution: Distribution
    outside: bool = False


class Draws:
    """The inputs of a question, and of the expressions `used` in its answer."""

    def __init__(
        self,
        model: Model,
        question: Basic,
        used: Iterable[Basic],
        facts: Facts,
        reach: Reach,
        placed: Placed | None = None,
    ) -> None:
        names = Names()
        for expr in used:
            names.read(expr)
        facts = facts.closed() if reach.extreme else facts
        self.setting = Setting(replace(model, facts=facts), question, names, (), asks_density=True)
        self.reach = reach
        self._walk = cache(lambda size, reach: _Walk(self.setting.frame(size), reach, placed))

    def draw(
        self, rng: Random, keep: Inputs | None = None, size: int | None = None, plain: bool = False
    ) -> Case | None:
        """None at a dead end. The numbers in `keep` stay if they can, and `size` is that of the samples."""
        sizes = _LONG if self.reach.is_extreme(rng) and rng.randrange(3) == 2 else _SIZES
        walk = self._walk(size or sizes[rng.randrange(len(sizes))], self.reach._replace(plain=plain))
        frame = walk.frame
        kept = {x: float(v) for name, value in (keep or {}).items() for x, v in _paired(frame, name, value)}
        values = (frame if frame.space.summaries else walk).draw(rng, Style.MIXED, keep=kept)
        if values is None:
            return None
        inputs: Inputs = {}
        for name, value in sorted(self.setting.shown(frame.values).items(), key=_by_index):
            stem, _, index = name.partition("[")
            numbers = [self._number(stem, substitute(v, values)) for v in _listed(value)]
            if index or isinstance(value, Sequence):
                inputs[stem] = inputs.get(stem, []) + numbers
            else:
                inputs[stem] = numbers[0]
        return Case(inputs, walk.is_inside(values))

    def size_of(self, inputs: Inputs) -> int | None:
        return next((inputs[name] for name in self.setting.space.sizes), None)

    def sweep(self, count: int, seed: int) -> Iterator[Case]:
        """Different cases, of which there may be fewer than `count`."""
        rng, seen = Random(seed), set[str]()
        for _ in range(2 * count):
            if len(seen) < count and (case := self.draw(rng)) and repr(case) not in seen:
                seen.add(repr(case))
                yield case
        if not seen:
            raise InputError("No values were found that satisfy the statements.")

    def _number(self, name: str, value: float) -> int | float:
        space = self.setting.space
        counts = name in space.sizes or name in {whole.partition("[")[0] for whole in space.whole}
        return int(value) if counts and value % 1 == 0 else float(value)


def _listed(value: Any) -> Sequence[Any]:
    return value if isinstance(value, Sequence) else [value]


def _by_index(entry: tuple[str, Any]) -> int:
    return int(entry[0].partition("[")[2].removesuffix("]") or 0)


def _paired(frame: Frame, name: str, value: Any) -> Iterator[tuple[Variable, float]]:
    elements = [frame.values.get(f"{name}[{k + 1}]") for k in range(len(_listed(value)))]
    pairs = zip(_listed(frame.values.get(name, elements)), _listed(value), strict=False)
    return ((x, v) for x, v in pairs if isinstance(x, Variable))


class _Piece(NamedTuple):
    log_density: Value
    lower: Value
    upper: Value
    discrete: bool


class _Walk(Walk):
    """The placed variable is drawn last, when its distribution is known."""

    def __init__(self, frame: Frame, reach: Reach, placed: Placed | None) -> None:
        self.frame, self.reach, self.pieces = frame, reach, []
        self.point: Any = placed and frame.values.get(placed.name)
        self.outside = placed is not None and placed.outside
        if placed and isinstance(self.point, Variable):
            translate = frame.translate.given({placed.distribution.variable.name: self.point})
            self.pieces = [
                _Piece(translate.log(density), translate(lower), translate(upper), discrete)
                for density, ((lower, upper, discrete),) in placed.distribution.pieces
            ]
        super().__init__(sorted(frame.variables, key=lambda x: x is self.point), frame.conditions)

    def is_inside(self, values: Mapping[Variable, float]) -> bool:
        return not self.pieces or any(
            lower <= values[self.point] <= upper if piece.discrete else lower < values[self.point] < upper
            for piece in self.pieces
            for lower, upper in [(substitute(piece.lower, values), substitute(piece.upper, values))]
        )

    def candidates(
        self,
        x: Variable,
        values: Assignment,
        span: tuple[float, float],
        whole: bool,
        rng: Random,
        style: Style,
        used: Counter[float],
    ) -> Iterator[float]:
        """After a dead end, which makes the style wide, the plainest choice may be the one to blame."""
        if x is self.point and self.pieces:
            yield from self._placed(values, rng)
        if style is not Style.WIDE or rng.randrange(3):
            yield self._between(*span, whole, rng)
        yield from super().candidates(x, values, span, whole, rng, Style.EASY, used)

    def _between(self, lower: float, upper: float, whole: bool, rng: Random) -> float:
        size, flipped = self.reach.size(rng), rng.randrange(3) == 2
        if lower == -math.inf and upper == math.inf:
            size = 0.0 if rng.randrange(12) == 11 else size
            return (-1 if flipped else 1) * (min(round(size), MOST_WHOLE) if whole else size) + 0.0
        if lower == -math.inf or (flipped and upper < math.inf):
            return 0.0 - self._above(-upper, -lower, size, whole, rng)
        return self._above(lower, upper, size, whole, rng)

    def _above(self, lower: float, upper: float, size: float, whole: bool, rng: Random) -> float:
        if self.reach.is_extreme(rng) and rng.randrange(3) == 2:
            return float(lower)
        if whole:
            first, steps = math.ceil(lower), min(math.ceil(size * rng.randrange(1, 3)), MOST_WHOLE)
            return float(first + (steps if size > 0.1 else 0) % max(upper - first + 1, 1))
        gap = size if upper == math.inf else (upper - lower) * size / (1 + size)
        return _tidy(lower, gap, 3 + max(0, round(math.log10(size))) * (upper < math.inf))

    def _placed(self, values: Assignment, rng: Random) -> Iterator[float]:
        """Some widths from the peak, on the scale that maps the support onto the line; or just outside."""
        piece = self.pieces[rng.randrange(len(self.pieces))]
        log_density, lower, upper = (substitute(part, values) for part in piece[:3])
        ends = [(end, side) for end, side in ((lower, -1), (upper, 1)) if abs(end) < math.inf]
        where = rng.randrange(8)
        if ends and where > 5:
            end, side = ends[rng.randrange(len(ends))]
            gap = self.reach.size(rng)
            if self.outside and (where == 7 or not (piece.discrete or self.reach.extreme)):
                yield end + side * math.ceil(min(gap, 30)) if piece.discrete else _tidy(end, side * gap)
            elif piece.discrete or self.reach.extreme:
                yield end
        widths = _WIDTHS[rng.randrange(len(_WIDTHS))] + rng.randrange(50) / 100
        widths *= 2 ** (rng.randrange(10, 60) / 10) if self.reach.is_extreme(rng) else 1

        def height(x: float) -> float:
            return substitute(log_density, {self.point: float(x)})

        if lower == upper:
            yield lower
        elif piece.discrete:
            yield from _among_counts(height, lower, upper, widths)
        else:
            yield from self._on_an_interval(height, lower, upper, widths)

    def _on_an_interval(
        self, height: Callable[[float], float], lower: float, upper: float, widths: float
    ) -> Iterator[float]:
        line = on_the_line(floats(), lambda end, gap: (height(end + gap), (end, gap), 0, 0), lower, upper)
        if peak := find_peak(line, 0.0, 1.0, floats().eps):
            found = line(peak[0] + widths * peak[1])[1]
            if isinstance(found, tuple) and (self.reach.extreme or 1e-6 < abs(found[1]) < 1e6):
                digits = (1 if self.reach.plain else 3) + max(0, round(-math.log10(peak[1])))
                if lower < (x := _tidy(found[0], found[1], digits)) < upper:
                    yield x


def _among_counts(
    height: Callable[[float], float], lower: float, upper: float, widths: float
) -> Iterator[float]:
    """The greatest mass is about 0.4 over the standard deviation."""
    peak = find_largest(lambda k: (height(k),), lower, upper)
    if peak is not None and -20 < height(peak) < 1:
        step = round(widths * max(1, 0.5 * math.exp(-height(peak))))
        k = peak + step if lower <= peak + step <= upper else peak - step
        if abs(k) <= MOST_WHOLE:
            yield float(min(max(k, lower), upper))


def _tidy(end: float, gap: float, digits: int = 3) -> float:
    """end + gap, with no more decimals than the gap needs."""
    return round(end + gap, digits - 1 - math.floor(math.log10(abs(gap) or 1)))


def drawn_whole(exprs: Iterable[Basic]) -> set[Symbol]:
    """The k of floor(k) is a count, for which code need not take fractions."""
    steps = (part for expr in exprs for part in expr.atoms(floor, ceiling))
    return {step.args[0] for step in steps if step.args[0].is_Symbol}
