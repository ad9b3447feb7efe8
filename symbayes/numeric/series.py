"""Sums of weight × multiplier over a range of whole numbers, outwards from the largest weight.

Nothing is extrapolated. A tail that is still not negligible after some hundreds of terms is replaced by the
integral of the same formula, with Gregory's end corrections.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from itertools import pairwise

from symbayes.numeric.arithmetic import NOTHING, Number
from symbayes.numeric.quadrature import FAILED, Effort, Estimate, Hunch, Terms, integral, pooled

SHORT = 60
"""A range up to this long is summed term by term."""
_GREGORY = ((1, 2), (-1, 12), (1, 24), (-19, 720), (3, 160), (-863, 60480), (275, 24192), (-33953, 3628800))
_GREGORY_ORDER = len(_GREGORY)

Term = Callable[[int], Sequence[Number]]


def series(effort: Effort, terms: Terms, first: Number, last: Number) -> Estimate:
    """`first` and `last` are ints, or infinite."""
    number = effort.arithmetic.number

    def term(k: int) -> Sequence[Number]:
        return terms(number(k), 0)

    if last - first <= SHORT * (10 if effort.thorough else 1):
        effort.spend(last - first + 1)
        return pooled(effort.arithmetic, [term(k) for k in range(first, last + 1)])
    peak = find_largest(term, first, last)
    if peak is None:
        return FAILED
    parts = [*_side(effort, terms, peak, last, 1), *_side(effort, terms, peak, first, -1)[1:]]
    return pooled(effort.arithmetic, parts)


def find_largest(term: Term, first: Number, last: Number) -> int | None:
    """A local maximum of the weight, by doubling and then bisecting on whether it rises."""
    k = min(max(0, first), last)
    side = 1 if k < last and (k == first or term(k + 1)[0] > term(k)[0]) else -1
    start, room = k, last - k if side > 0 else k - first

    def rises(distance: int) -> bool:
        if distance >= room:
            return False
        return term(start + side * (distance + 1))[0] > term(start + side * distance)[0]

    low, high = -1, 0
    while rises(high):
        low, high = high, 2 * high + 1
        if high > 2**52:
            return None
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if rises(middle) else (low, middle)
    return start + side * high


def _side(effort: Effort, terms: Terms, peak: int, end: Number, side: int) -> list[Sequence[Number]]:
    """The terms from the peak towards one end, the last of them perhaps standing for a long tail."""
    arithmetic = effort.arithmetic
    ln = arithmetic.functions["ln"]
    depth = ln(effort.negligible) - 5
    longest, patience = (1000, 100) if effort.thorough else (200, 3)
    room = abs(end - peak)
    found: list[Sequence[Number]] = []
    top = top_part = NOTHING
    quiet, k = 0, peak
    for _ in range(room + 1 if room < 2 * longest else longest):
        found.append(part := terms(arithmetic.number(k), 0))
        k += side
        log = part[0]
        log_part = log + ln(part[2])
        top, top_part = max(top, log), max(top_part, log_part)
        small = log < NOTHING or (log < top + depth and log_part < top_part + depth)
        quiet = quiet + 1 if small else 0
        if quiet == patience:
            break
    effort.spend(len(found))
    if quiet < patience and len(found) <= room:
        found.append(_tail(effort, terms, k, end, side))
    return found


def _tail(effort: Effort, terms: Terms, start: int, end: Number, side: int) -> Estimate:
    """Σ f(k) = ∫ f + f/2 - Δf/12 + Δ²f/24 - ..., the differences being taken inwards from each finite end."""
    arithmetic = effort.arithmetic
    number, exp = arithmetic.number, arithmetic.functions["exp"]
    lower, upper = sorted((number(start), number(end)))
    body = integral(effort, terms, lower, upper, Hunch(smooth=False))
    sums, error = [1, body.mean, body.size], 0
    for edge, inwards in ((start, side), (end, -side)):
        if abs(edge) == math.inf:
            continue
        parts = [terms(number(edge + inwards * j), 0) for j in range(_GREGORY_ORDER)]
        for column in range(3):
            values = [exp(p[0] - body.log) * (p[column] if column else 1) for p in parts]
            for numerator, denominator in _GREGORY:
                correction = values[0] * numerator / denominator
                sums[column] += correction
                values = [b - a for a, b in pairwise(values)]
            error += abs(correction) / (body.size or 1 if column else 1)
    mass, total, bulk = sums
    log = body.log + arithmetic.functions["log"](mass)
    return Estimate(log, total / mass, bulk / mass, body.doubt + error)
