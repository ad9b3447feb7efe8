"""Where an increasing function reaches zero: in ball arithmetic, and for arrays of doubles."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from flint import arb, ctx

FARTHEST = 4096
"""A root beyond 2 to this power is returned as that number, and one within its reciprocal of zero as zero."""
MARGIN = 6000
"""The error of a root in doubles, in units of rounding."""


def _scale(size: arb) -> int:
    """About log₂ of a positive number, or the end of the range that is searched."""
    if size.is_zero() or not size.is_finite():
        return -FARTHEST if size.is_zero() else FARTHEST
    mantissa, exponent = size.man_exp()
    return int(exponent) + mantissa.bit_length() - 1


def _between(low: arb, high: arb) -> arb:
    """A point that halves the range of magnitudes, working outwards from 1, and after that the interval."""
    if low < 0:
        return arb(0) if high > 0 else -_between(-high, -low)
    bottom, top = _scale(low), _scale(high)
    if top - bottom < 2:
        return ((low + high) / 2).mid()
    middle = (bottom + top) // 2
    exponent = (
        0 if bottom < 0 < top else min(middle, 2 * bottom + 1) if bottom >= 0 else max(middle, 2 * top - 1)
    )
    return arb((1, exponent))


def reachable(end: arb) -> arb:
    return end if end.is_finite() else end.sgn() * arb((1, FARTHEST))


def _beyond(low: arb, high: arb) -> arb | None:
    """What stands for a root that the bracket shows to be out of range."""
    far, near = arb((1, FARTHEST - 1)), arb((1, 1 - FARTHEST))
    if low >= far or high <= -far:
        return low if low > 0 else high
    return arb(0) if -near <= low and high <= near else None


def crossing(height: Callable[[arb], arb], lower: arb, upper: arb) -> arb:
    """A ball round the root, by bisection and then the Illinois variant of false position."""
    low, high = lower.mid(), upper.mid()
    below, above, last = arb.nan(), arb.nan(), 0
    wanted = arb((1, -int(0.55 * ctx.prec)))
    widths = [arb.pos_inf()] * 3
    while (far := _beyond(low, high)) is None:
        width = high - low
        if width.is_finite() and width < wanted * abs(low):
            return low.union(high)
        x = (low - below * width / (above - below)).mid()
        if not (low < x < high and width < abs(low) and 2 * width < widths[-3]):
            x = _between(low, high)
        widths.append(width)
        value = height(x)
        if value.is_zero():
            return x
        if value > 0:
            high, above, below, last = x, value.mid(), below / 2 if last > 0 else below, 1
        elif value < 0:
            low, below, above, last = x, value.mid(), above / 2 if last < 0 else above, -1
        else:
            margin = wanted * abs(x) if x else arb((1, -ctx.prec * 3 // 4))
            left, right = (x - margin).mid(), (x + margin).mid()
            return left.union(right) if height(left) < 0 < height(right) else arb.nan()
    return far


def least_whole(height: Callable[[arb], arb], lower: arb, upper: arb) -> arb:
    """The least whole number between the ends at which the function is not negative."""
    low, high = lower.mid() - 1, upper.mid()
    while (far := _beyond(low, high)) is None:
        if high.is_finite() and low.is_finite() and high - low < 1.5:
            return high
        if low.is_finite() and high.is_finite() and high - low < abs(high) * arb((1, 8 - ctx.prec)):
            return low.union(high)
        k = _between(low, high).floor()
        k = k if k > low else low + 1
        value = height(k)
        if not (value < 0 or value >= 0):
            return arb.nan()
        low, high = (k, high) if value < 0 else (low, k)
    return far


def bisected(sides: Callable[..., tuple[Any, Any]], whole: bool, lower: Any, upper: Any, *inputs: Any) -> Any:
    """Roots for arrays, or nan where the signs either side of one are not certain.

    `sides(x, *inputs)` marks where the function is certainly negative, and where certainly positive. The
    doubles are halved in their own order, as 64-bit integers, so 64 steps reach any root.
    """

    def ordered(bits: np.ndarray) -> np.ndarray:
        return np.where(bits < 0, np.iinfo(np.int64).min - bits, bits)

    shape = np.broadcast_shapes(*map(np.shape, inputs))
    low, high = (
        ordered(np.full(shape, end, float).clip(-1e100, 1e100).view(np.int64)) for end in (lower, upper)
    )
    is_positive = (lower >= 0) | sides(np.full(shape, 1e-30), *inputs)[0]
    for _ in range(64):
        if whole and np.all(np.floor(ordered(high).view(float)) - np.floor(ordered(low).view(float)) < 1.5):
            break
        middle = (low >> 1) + (high >> 1) + (low & high & 1)
        x = ordered(middle).view(float)
        below, above = sides(np.floor(x) if whole else x, *inputs)
        # An undecided sign is underflow if x is next to nothing, and otherwise the root, or overflow.
        rightwards = np.where(below | above, below, is_positive & (abs(x) < 1e-30))
        low, high = np.where(rightwards, middle, low), np.where(rightwards, high, middle)
    x = ordered(high).view(float)
    if whole:
        x = np.floor(x)
        x = np.where((x - 1 >= lower) & sides(x - 1, *inputs)[1], x - 1, x)
        return np.where((sides(x - 1, *inputs)[0] | (x == lower)) & sides(x, *inputs)[1], x, np.nan)
    margin = abs(x) * MARGIN * 2.0**-53
    return np.where(sides(x - margin, *inputs)[0] & sides(x + margin, *inputs)[1], x, np.nan)
