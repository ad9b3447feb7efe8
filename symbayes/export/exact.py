"""Values that are right to a stated number of bits, and limits where the formula itself has no value."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Set
from contextlib import suppress
from fractions import Fraction
from typing import Any

from flint import arb
from sympy import Expr, Rational, Symbol, Tuple

from symbayes.export.balls import Data, Point, compiled, precision, sharp
from symbayes.export.forms import name_of, op, replaced
from symbayes.export.operations import Singular

DOUBLE, FROM_DATA = 60, 42
"""The bits that a result must have, and those that will do where statistics may be estimates."""
FIRST = 128
"""The precision that is tried first for a double."""
Values = Mapping[str, Any]
"""Floats, integers or fractions, by name."""
Move = dict[str, int]
"""The direction, 1 or -1, in which each of some arguments leaves its value."""
_STEP = Symbol("#step")
_VANISHING, _VAST, _BOUNDLESS = arb((1, -1100)), arb((1, 1100)), arb((1, 2**64))


def value(expr: Expr, values: Values, data: Data, bits: int = DOUBLE) -> arb:
    """The value, or for a double a ball that rounds to 0 or ±inf. Raises `Singular` where there is none."""
    zero = _VANISHING if bits == DOUBLE else arb((1, -20 * bits))

    def is_enough(found: arb) -> bool:
        if _is_sharp(found, FROM_DATA if bits == DOUBLE and data.vectors else bits):
            return True
        return abs(found) < zero or (bits == DOUBLE and abs(found) > _VAST)

    found = sharp(expr, lambda: Point(values, data), is_enough, bits - DOUBLE + FIRST)
    return arb(0) if found.contains(0) else found


def rounded_at_once(expr: Expr, values: Values, data: Data) -> float | None:
    """The value as a double or ±inf, if the first precision settles it."""
    with precision(FIRST), suppress(Singular):
        found = compiled(expr)(Point(values, data))
        if _is_sharp(found, DOUBLE) or abs(found) < _VANISHING or abs(found) > _VAST:
            return float(found) + 0.0
    return None


def constants(exprs: Tuple, values: Values, data: Data, long: bool = True) -> list[tuple[float, float]]:
    """Each value as the sum of two doubles, or as nan where a double does not hold it in full.

    The error is under a tenth of a rounding, of a `long` double or else of a double.
    """
    bits = 68 if long else 57
    with precision(FIRST):
        try:
            balls = compiled(exprs)(Point(values, data))
        except Singular:
            balls = [arb.nan()] * len(exprs)
        pairs = []
        for place, found in enumerate(balls):
            if not _is_sharp(found, bits):
                try:
                    found = value(exprs[place], values, data, bits)
                except Singular:
                    found = arb.nan()
            high = float(found)
            held = 1e-290 < abs(high) < math.inf or found.is_zero()
            pairs.append((high, float(found - high)) if held else (math.nan, math.nan))
        return pairs


def constant(expr: Expr) -> tuple[float, float]:
    """The same for one number."""
    return constants(Tuple(expr), {}, Data({}))[0]


def moved(values: Values, move: Move, steps: int) -> Values:
    """The point that is 2^-steps from `values` in this direction. Infinite values become 2^steps in size."""
    near = Fraction(1, 2**steps)
    far = {name: (1 if v > 0 else -1) * 2**steps for name, v in values.items() if v in (math.inf, -math.inf)}
    return {**values, **{name: Fraction(values[name]) + way * near for name, way in move.items()}, **far}


def stride(values: Values, bits: int) -> int:
    """A number of halvings after which a step is negligible beside every argument."""
    exponents = (abs(math.frexp(v)[1]) for v in values.values() if abs(v) < 1e308)
    return 240 + bits + max(exponents, default=0)


def limit(expr: Expr, values: Values, move: Move, data: Data, bits: int) -> arb:
    """The limit along a move. Raises `Singular` where it does not show itself."""
    try:
        return _far_limit(expr, values, move, data, bits)
    except Singular:
        return _near_limit(expr, values, move, data, bits)


def _far_limit(expr: Expr, values: Values, move: Move, data: Data, bits: int) -> arb:
    """From steps such as 2^(-2^300), at which even the slowest power has run its course.

    Balls hold such numbers with ease, as long as nothing cancels them: so 1 - x is worked out beforehand.
    """
    shift = {Symbol(name): Rational(values[name]) + way * _STEP for name, way in move.items()}
    shift |= {Symbol(name): (1 if v > 0 else -1) / _STEP for name, v in values.items() if abs(v) == math.inf}
    opened = expr.replace(lambda e: name_of(e) == "log1p", lambda e: op("log", 1 + e.args[0]))
    shifted = replaced(opened, shift)

    def is_enough(found: arb) -> bool:
        return _is_sharp(found, bits + 80) or abs(found) < 1 / _BOUNDLESS

    def sample(depth: int) -> arb:
        at = {**values, _STEP.name: arb((1, -(2**depth)))}
        return sharp(shifted, lambda: Point(at, data), is_enough, 3 * depth + bits, attempts=1)

    depth = stride(values, 0) - 140
    return _trend(sample(2 * depth), sample(3 * depth), sample(4 * depth), bits)


def _near_limit(expr: Expr, values: Values, move: Move, data: Data, bits: int) -> arb:
    """From steps such as 2^-300, and precision enough for whatever cancels, as in (exp(t) - 1)/t."""
    step = stride(values, bits)

    def is_enough(found: arb) -> bool:
        return _is_sharp(found, bits + 140) or found.rad() < arb((1, -5 * step)) or abs(found) > _BOUNDLESS

    def sample(j: int) -> arb:
        point = moved(values, move, j * step)
        return sharp(expr, lambda: Point(point, data), is_enough, j * step + bits + 200, attempts=3)

    return _trend(sample(2), sample(3), sample(4), bits)


def _trend(first: arb, second: arb, last: arb, bits: int) -> arb:
    """Where three values are heading. A logarithm leaves equal gaps, and anything faster growing ones."""
    with precision(bits + 200):
        gap, negligible = last - second, arb((1, -bits - 10))
        if last.contains(0) or abs(last) * 2**60 < abs(second) * 2**30 < abs(first):
            return arb(0)
        if abs(gap) < negligible * abs(last):
            return last
        if abs(last) > _BOUNDLESS or gap / (second - first) > 1 - negligible:
            return arb.pos_inf() if (last if gap.contains(0) else gap) > 0 else arb.neg_inf()
    raise Singular


def _is_sharp(found: arb, bits: int) -> bool:
    return found.is_finite() and found.rel_accuracy_bits() >= bits


def nearby(
    expr: Expr, values: Values, whole: Set[str], is_allowed: Callable[[Values], bool], data: Data, bits: int
) -> arb:
    """The limit at a singular point, from the sides that are allowed. They must agree. Raises `Singular`.

    Arguments on a boundary move first, each alone and then together; whole numbers move last.
    """
    step = stride(values, bits)
    finite = [name for name, v in values.items() if abs(v) < math.inf]
    ways = {n: [way for way in (1, -1) if is_allowed(moved(values, {n: way}, step))] for n in finite}
    edges = {name: ways[name][0] for name in finite if len(ways[name]) == 1 and name not in whole}

    def approaches() -> Iterator[list[Move]]:
        if len(finite) < len(values):
            yield [{}]
        yield from ([{name: way}] for name, way in edges.items())
        if len(edges) > 1:
            yield [edges]
        for name in sorted((name for name in finite if name not in edges), key=whole.__contains__):
            yield [{**edges, name: way} for way in ways[name]]

    def limits(moves: list[Move]) -> Iterator[arb]:
        for move in moves:
            with suppress(Singular):
                yield limit(expr, values, move, data, bits)

    found = next(filter(None, (list(limits(moves)) for moves in approaches())), [])
    if len(set(map(float, found))) != 1:
        raise Singular
    return found[0]
