"""Values for variables that satisfy conditions, chosen one at a time between the bounds that are left."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from enum import Enum, auto
from fractions import Fraction
from itertools import product
from random import Random
from typing import NamedTuple

from symbayes.numeric import nodes
from symbayes.numeric.arithmetic import floats
from symbayes.numeric.integrand import inside, intervals
from symbayes.numeric.nodes import Node, Value, Variable, holds, is_a, substitute
from symbayes.numeric.solving import edges_of, solve

ATTEMPTS = 30
Assignment = dict[Variable, float]


class Style(Enum):
    """Where in the room that is left a value is put."""

    EASY = auto()
    """More than 1 clear of a lone bound, where integrals converge quickly."""
    MIXED = auto()
    """On either side of 1."""
    WIDE = auto()
    """Anywhere from a thirtieth to thirty."""
    NEAR = auto()
    """Close to a bound."""
    PLAIN = auto()
    """Small whole numbers and halves, which people can check in their heads."""


class _Bound(NamedTuple):
    value: Value
    strict: bool


def exact(x: float) -> int | Fraction | float:
    """The simple fraction that a float stands for, if there is one."""
    if not math.isfinite(x):
        return x
    if x % 1 == 0:
        return int(x)
    if round(x, 2) == x:
        return Fraction(round(x * 100), 100)
    simple = Fraction(x).limit_denominator(10**6)
    return simple if abs(simple - x) <= 1e-15 * abs(x) else x


class Walk:
    """Each condition bounds the last of its variables.

    Linear bounds are also carried back to earlier variables (Fourier-Motzkin), so that p + q < 1 keeps p
    below 1.
    """

    def __init__(self, variables: Sequence[Variable], conditions: Iterable[Value]) -> None:
        self.variables = variables
        self.possible = True
        self.whole = {x for x in variables if x.whole}
        self.rank = {x: k for k, x in enumerate(variables)}
        self.lower: dict[Variable, list[_Bound]] = {x: [] for x in variables}
        self.upper: dict[Variable, list[_Bound]] = {x: [] for x in variables}
        self.tests: dict[Variable, list[Node]] = {x: [] for x in variables}
        for condition in dict.fromkeys(conditions):
            self._file(condition)
        for x in reversed(variables):
            if len(self.lower[x]) * len(self.upper[x]) <= 24:
                for low, high in product(self.lower[x], self.upper[x]):
                    room = nodes.subtract(high.value, low.value)
                    self._file(nodes.compared(room, ">" if low.strict or high.strict else ">="))

    def _file(self, condition: Value) -> None:
        if not isinstance(condition, Node):
            self.possible &= bool(condition)
            return
        if condition.name == "and":
            for part in condition.args:
                self._file(part)
            return
        x = max(condition.variables, key=self.rank.__getitem__)
        if condition.name == "=" and _is_fraction_of(condition.args[0], x):
            self.whole.add(x)
            return
        if (each := nodes.of_every_argument(condition)) is not condition:
            self._file(each)
            return
        moving = [t for t in nodes.terms_of(condition.args[0])[1] if holds(t[1], x)]
        if condition.name not in (">", ">=", "=") or len(moving) > 1 or not moving or moving[0][1] is not x:
            self.tests[x].append(condition)
            return
        slope = moving[0][0]
        bound = _Bound(nodes.combine(((-1 / slope, condition.args[0]), (1, x))), condition.name == ">")
        for side, applies in ((self.lower[x], slope > 0), (self.upper[x], slope < 0)):
            if (applies or condition.name == "=") and bound not in side:
                side.append(bound)

    def draw(
        self,
        rng: Random,
        style: Style,
        keep: Mapping[Variable, float] | None = None,
        attempts: int = ATTEMPTS,
    ) -> Assignment | None:
        """Values in `keep` stay if they can. After a dead end, those to blame are drawn more widely."""
        blamed: set[Variable] = set()
        for _ in range(attempts if self.possible else 0):
            values: Assignment = {}
            used: Counter[float] = Counter()
            for x in self.variables:
                kept = None if x in blamed else (keep or {}).get(x)
                value = self._choose(x, values, used, rng, Style.WIDE if x in blamed else style, kept)
                if value is None:
                    bounds = (b.value for b in (*self.lower[x], *self.upper[x]))
                    culprits = [y for y in nodes.variables_of(*bounds, *self.tests[x]) if y is not x]
                    if not culprits and x in blamed:
                        return None
                    blamed.update((x, *culprits))
                    break
                values[x] = value
                used[value] += 1
            else:
                return values
        return None

    def _choose(
        self,
        x: Variable,
        values: Assignment,
        used: Counter[float],
        rng: Random,
        style: Style,
        kept: float | None,
    ) -> float | None:
        lows = [(substitute(b.value, values), b.strict) for b in self.lower[x]]
        highs = [(substitute(b.value, values), b.strict) for b in self.upper[x]]
        tests = [substitute(test, values) for test in self.tests[x]]

        def allowed(v: float) -> bool:
            return (
                not (x in self.whole and v % 1)
                and all(v > end if strict else v >= end for end, strict in lows)
                and all(v < end if strict else v <= end for end, strict in highs)
                and all(substitute(test, {x: v}) for test in tests)
            )

        if kept is not None and allowed(kept):
            return kept
        lower = max((end for end, _ in lows), default=-math.inf)
        upper = min((end for end, _ in highs), default=math.inf)
        if not lower < upper:
            return lower if abs(lower) < math.inf and allowed(lower) else None
        edges = (edge for test in tests for edge in edges_of(test, steps=()))
        cuts = [root for edge in edges for root in solve(floats(), edge, x) or ()]
        spans = intervals(cuts, lower, upper, floats().eps)
        rng.shuffle(spans)
        for whole in (True,) if x in self.whole else (False, True):
            for span in spans:
                for value in self.candidates(x, values, span, whole, rng, style, used):
                    if allowed(value):
                        return value
        return next((float(v) for v in (*cuts, lower, upper) if abs(v) < math.inf and allowed(v)), None)

    def candidates(
        self,
        x: Variable,
        values: Assignment,
        span: tuple[float, float],
        whole: bool,
        rng: Random,
        style: Style,
        used: Counter[float],
    ) -> Iterable[float]:
        """Values for x within the span, given the `values` before it. The first that is allowed is taken."""
        return sorted((_whole if whole else _real)(*span, rng, style), key=used.__getitem__)


def _is_fraction_of(node: Node, x: Variable) -> bool:
    """Whether the node is x - floor(x), up to its sign."""
    return is_a(node, "+") and set(node.args) == {x, nodes.call(floats(), "floor", x)} and not sum(node.data)


def _offset(rng: Random, style: Style) -> float:
    match style:
        case Style.MIXED if rng.random() < 0.5:
            return rng.uniform(0.6, 0.95)
        case Style.WIDE:
            return 30 ** rng.uniform(-1, 1)
        case Style.NEAR:
            return rng.uniform(0.05, 0.2)
        case Style.PLAIN:
            return rng.choice((1, 2, 2, 3))
    return rng.uniform(1.2, 3.2)


def _real(lower: float, upper: float, rng: Random, style: Style) -> list[float]:
    """Candidates with few decimals, which are not whole numbers or halves unless they are to be plain."""
    width = upper - lower
    places = max(2, 2 - math.floor(math.log10(width * 2))) if width < math.inf else 2
    found = []
    for _ in range(3):
        side = rng.choice((1, -1))
        if width < math.inf:
            reach = {Style.NEAR: (0.02, 0.08), Style.WIDE: (0.02, 0.5)}.get(style, (0.2, 0.48))
            share = rng.choice((0.25, 0.5)) if style is Style.PLAIN else rng.uniform(*reach)
            value = lower + share * width if side > 0 else upper - share * width
        elif lower > -math.inf:
            value = lower + _offset(rng, style)
        elif upper < math.inf:
            value = upper - _offset(rng, style)
        elif style is Style.PLAIN:
            value = side * _offset(rng, style)
        else:
            value = side * _offset(rng, style) * 0.6 + 0.3
        value = round(value, places)
        found.append(value if value * 2 % 1 or style is Style.PLAIN else round(value + 10**-places, places))
    return [*found, inside(lower, upper)]


def _whole(lower: float, upper: float, rng: Random, style: Style) -> list[float]:
    """Candidates in order of preference: clear of the ends, or next to them if they are to be near."""
    if lower == -math.inf:
        if upper < math.inf:
            return [-v for v in _whole(-upper, math.inf, rng, style)]
        lower = -4 if style is Style.WIDE else -2
    first, last = math.ceil(lower), math.floor(upper) if upper < math.inf else math.inf
    steps = {Style.NEAR: range(3), Style.PLAIN: range(1, 4), Style.WIDE: range(14)}.get(style, range(2, 8))
    if last - first > 16 and last < math.inf and style in (Style.EASY, Style.MIXED):
        first += int((last - first) * rng.uniform(0.2, 0.6))
    found = [first + k for k in steps if first + k < last]
    if style is not Style.NEAR:
        rng.shuffle(found)
    ends = [first + 1, *rng.sample((first, last), 2)]
    return [float(v) for v in (*found, *ends) if first <= v <= last and v < math.inf]
