"""Integrals of weight × multiplier over an interval on which both are smooth.

The interval is mapped onto the line, the rule is centred on the peak of the log weight and scaled to its
width, and the trapezoidal rule is applied after a sinh stretch. So tails and end-point singularities fall
off doubly exponentially, and each halving of the step about squares the error.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate
from typing import Any, NamedTuple

from symbayes.numeric.arithmetic import FAILURES, LOG_ZERO, NOTHING, Arithmetic, Number
from symbayes.numeric.solving import grid
from symbayes.numeric.verdict import Unreliable

STRETCH = 3
"""The rule's nodes are about evenly spaced for this many widths either side of the peak."""


class Estimate(NamedTuple):
    """exp(log) is the total weight; `mean` and `size` are weighted means of the multiplier and its modulus.

    `doubt` is the relative change at the last refinement, and so a generous bound on the error. One node's
    contribution has the same four parts.
    """

    log: Number
    mean: Number = 1
    size: Number = 1
    doubt: Number = 0


EMPTY = Estimate(LOG_ZERO, 0, 0, 0)
FAILED = Estimate(math.nan, math.nan, math.nan, math.inf)

Terms = Callable[[Number, Number], Sequence[Number]]
"""The four parts of an estimate at x = anchor + offset."""


class OutOfWork(Unreliable):
    """The limit on work was reached."""


@dataclass
class Budget:
    """Work still allowed, in evaluations of a small integrand in floats. Time would not be reproducible."""

    left: float = 1_600_000

    def spend(self, amount: float) -> None:
        self.left -= amount
        if self.left < 0:
            raise OutOfWork("the numerical evaluation needs more work than is allowed")


@dataclass
class Effort:
    """How hard to try. `tolerance` is the doubt to aim for; a `thorough` rule looks further for more mass.

    It also keeps the inner `integrals` met so far, the `largest_log`, which is a measure of the rounding,
    the greatest doubt that it has trusted, and whether a fitted formula has stood in for an integral.
    """

    arithmetic: Arithmetic
    tolerance: Number
    thorough: bool = False
    budget: Budget = field(default_factory=Budget)
    integrals: dict[Any, Any] = field(default_factory=dict)
    largest_log: Number = 0
    trusted_doubt: Number = 0
    has_fitted: bool = False

    @property
    def negligible(self) -> Number:
        """The share of a total at which a tail is cut off."""
        return max(self.tolerance * 1e-6, self.arithmetic.eps)

    def trusts(self, doubt: Number) -> bool:
        """Nested integrals add up their doubts, so a little more than the tolerance passes."""
        if trusted := doubt <= 10 * self.tolerance:
            self.trusted_doubt = max(self.trusted_doubt, doubt)
        return trusted

    def spend(self, evaluations: float) -> None:
        self.budget.spend(evaluations if self.arithmetic.is_float else 60 * evaluations)


def pooled(arithmetic: Arithmetic, parts: Sequence[Sequence[Number]]) -> Estimate:
    """The estimate of a sum."""
    parts = [p for p in parts if not p[0] < NOTHING]
    if len(parts) < 2:
        return Estimate(*parts[0]) if parts else EMPTY
    top, exp = max(p[0] for p in parts), arithmetic.functions["exp"]
    mass = total = bulk = mass_doubt = bulk_doubt = 0
    for log, mean, size, doubt in parts:
        if weight := exp(log - top):
            mass += weight
            total += weight * mean
            bulk += weight * size
            mass_doubt += weight * doubt
            bulk_doubt += weight * size * doubt
    if not mass + bulk < math.inf:
        return FAILED
    doubt = max(mass_doubt / mass, bulk_doubt / bulk if bulk else 0)
    return Estimate(top + arithmetic.math.log(mass), total / mass, bulk / mass, doubt)


def on_the_line(arithmetic: Arithmetic, terms: Terms, lower: Number, upper: Number) -> Callable[..., Any]:
    """The integrand after a change of variable onto the whole line: logistic, exponential, or none."""
    exp, log1p = arithmetic.math.exp, arithmetic.math.log1p
    bounded = lower > -math.inf and upper < math.inf
    unbounded = lower == -math.inf and upper == math.inf
    width = upper - lower
    log_width = arithmetic.math.log(width) if bounded else 0
    end, direction = (lower, 1) if lower > -math.inf else (upper, -1)
    reach = 700 if arithmetic.is_float else 1e15

    def mapped(t: Number) -> Sequence[Number]:
        try:
            if unbounded:
                return terms(0, t)
            if not -reach < t < reach:
                return FAILED
            if bounded:
                e = exp(-abs(t))
                gap = width * e / (1 + e)
                log, mean, size, doubt = terms(lower, gap) if t < 0 else terms(upper, -gap)
                return log + log_width - abs(t) - 2 * log1p(e), mean, size, doubt
            log, mean, size, doubt = terms(end, direction * exp(t))
        except FAILURES:
            return FAILED
        return log + t, mean, size, doubt

    return mapped


def find_peak(
    f: Callable[[Number], Sequence[Number]], t: Number, w: Number, eps: Number
) -> tuple[Number, ...] | None:
    """A local maximum of the log weight, its width and height, and the evaluations used; or None."""

    def height(t: Number) -> Number:
        log = f(t)[0]
        return log if NOTHING < log < -NOTHING else -math.inf

    top, used = height(t), 1
    if top == -math.inf:
        probes = [t * 0 + side * 3**k / 2 for k in range(5) for side in (1, -1)]
        top, t = max((height(p), p) for p in probes)
        if top == -math.inf:
            return None
    while used < 400:
        left, right = height(t - w), height(t + w)
        used += 2
        bend = 2 * top - left - right
        if 0.2 < bend < 4 and abs(right - left) < 2 * bend:
            return t + w * (right - left) / (2 * bend), w / bend**0.5, top, used
        if top >= max(left, right) and bend < 1e3 * eps * abs(top) and eps * abs(top) > 1e-4:
            return t, w, top, used
        if 0.2 < bend < math.inf:
            vertex = t + w * (right - left) / (2 * bend)
            there = height(vertex)
            used += 1
            if there >= max(top, left, right):
                w = w / min(bend**0.5, 30) if top >= max(left, right) else max(w, abs(vertex - t))
                t, top = vertex, there
                continue
        if max(left, right) > top:
            t, top, w = (t + w, right, 2 * w) if right > left else (t - w, left, 2 * w)
        else:
            w = w / 3 if bend > 1 else w * 2.3
    return None


def valleys(effort: Effort, terms: Terms, lower: Number, upper: Number) -> list[Number]:
    """The dips between peaks of the weight that a coarse grid shows. A centred rule sees only one peak."""
    places = grid(effort.arithmetic, lower, upper)[14 : -14 : 1 if effort.thorough else 3]
    effort.spend(len(places))
    try:
        heights = [terms(x, 0)[0] for x in places]
    except FAILURES:
        return []
    climbs = accumulate(heights, max), [*accumulate(heights[::-1], max)][::-1]
    depths = [min(left, right) - height for left, right, height in zip(*climbs, heights, strict=True)]
    dips = range(1, len(places) - 1)
    return [places[k] for k in dips if depths[k] > 3 and heights[k - 1] >= heights[k] < heights[k + 1]]


@dataclass
class Hunch:
    """What the last integral of a kind showed: where its peak was, and whether a polynomial rule sufficed."""

    centre: Number = 0
    width: Number = 1
    smooth: bool = True


def integral(effort: Effort, terms: Terms, lower: Number, upper: Number, hunch: Hunch) -> Estimate:
    arithmetic = effort.arithmetic
    if hunch.smooth and upper - lower < math.inf and not effort.thorough:
        if (estimate := _polynomial(effort, terms, lower, upper)) is not None:
            return estimate
        hunch.smooth = False
    f = on_the_line(arithmetic, terms, lower, upper)
    peak = find_peak(f, arithmetic.number(hunch.centre), hunch.width, arithmetic.eps)
    if peak is None:
        effort.spend(12)
        return EMPTY if f(arithmetic.number(0))[0] < NOTHING else FAILED
    centre, width, top, used = peak
    effort.spend(used)
    if arithmetic.eps * abs(top) > 1e-4:
        return Estimate(*f(centre))._replace(doubt=1)
    rule = _Trapezoid(arithmetic, f, centre + 0.137 * width, width, top)
    estimate = rule.refined(effort)
    if estimate.doubt <= effort.tolerance:
        hunch.centre, hunch.width = centre, width
    return estimate


@lru_cache(maxsize=32)
def _fejer(arithmetic: Arithmetic, n: int) -> tuple[list[Number], list[Number]]:
    """The n - 1 nodes and weights of Fejér's second rule on (0, 1). The nodes of n/2 come first."""
    sin, pi = arithmetic.math.sin, +arithmetic.context.pi
    angles = [k * pi / n for k in sorted(range(1, n), key=lambda k: -math.gcd(k, n))]
    weights = [2 * sin(a) / n * sum(sin(j * a) / j for j in range(1, n, 2)) for a in angles]
    return [sin(a / 2) ** 2 for a in angles], weights


def _polynomial(effort: Effort, terms: Terms, lower: Number, upper: Number) -> Estimate | None:
    """An integrand that is close to a polynomial needs far fewer nodes. None if this one is not."""
    arithmetic, width = effort.arithmetic, upper - lower
    exp, previous = arithmetic.math.exp, None
    parts: list[Sequence[Number]] = []
    for n in (8, 16, 32):
        places, weights = _fejer(arithmetic, n)
        effort.spend(n / 2)
        try:
            parts += [terms(lower, width * t) for t in places[len(parts) :]]
        except FAILURES:
            return None
        logs, _, _, each_doubt = zip(*parts, strict=True)
        top, doubts = max(logs), max(each_doubt)
        if not NOTHING < top < -NOTHING:
            return None
        mass = total = bulk = 0
        for w, (log, mean, size, _) in zip(weights, parts, strict=True):
            weight = w * exp(log - top) if not log < NOTHING else 0
            mass, total, bulk = mass + weight, total + weight * mean, bulk + weight * size
        estimate = Estimate(top + arithmetic.math.log(mass * width), total / mass, bulk / mass, doubts)
        if previous is not None:
            change = abs(estimate.log - previous.log) + abs(estimate.mean - previous.mean) / (
                estimate.size or 1
            )
            if change <= effort.tolerance / 1000 and doubts <= effort.tolerance:
                return Estimate(*estimate[:3], max(change, doubts))
            if not change < 1e-4:
                return None
        previous = estimate
    return None


class _Trapezoid:
    """Running sums over the nodes t = centre + width × STRETCH × sinh(u / STRETCH)."""

    def __init__(self, arithmetic: Arithmetic, f: Any, centre: Number, width: Number, top: Number) -> None:
        self.arithmetic, self.f, self.centre, self.width, self.top = arithmetic, f, centre, width, top
        self.stretch = arithmetic.number(STRETCH)
        self.sums: tuple[Number, ...] = (0, 0, 0, 0, 0)

    def add(self, us: Sequence[Number]) -> Number | None:
        """Add the nodes that have a value. Returns the last one's share of the sums, if it has a value."""
        f, centre, scale, top = self.f, self.centre, self.width * STRETCH / 2, self.top
        exp, inf = self.arithmetic.math.exp, math.inf
        mass, total, bulk, mass_doubt, bulk_doubt = self.sums
        stretch = self.stretch
        weight = part = None
        for u in us:
            e = exp(u / stretch)
            log, mean, size, doubt = f(centre + scale * (e - 1 / e))
            log -= top
            if log < -700:
                weight = part = 0
            elif log < 300 and size < inf:
                weight = exp(log) * (e + 1 / e)
                part = weight * size
                mass += weight
                total += weight * mean
                bulk += part
                if doubt:
                    mass_doubt += weight * doubt
                    bulk_doubt += part * doubt
            else:
                weight = None
                if 300 <= log < -NOTHING:
                    mass_doubt = inf
        self.sums = mass, total, bulk, mass_doubt, bulk_doubt
        if weight is None or not mass:
            return None
        return max(weight / mass, part / bulk if bulk else 0)

    def extent(self, effort: Effort, side: int) -> tuple[int, Number]:
        """Walk outwards in whole steps: how far the mass goes, and the share at which it was cut off."""
        negligible, patience = effort.negligible, 8 if effort.thorough else 1
        last, tail = 0, 1
        for k in range(1, 700):
            share = self.add((side * k,))
            if share is None:
                return last + 1, tail
            if share > negligible:
                last, tail = k, share
            elif k >= last + patience:
                return last + 1, 0
            else:
                tail = 0
        return last, 1

    def refined(self, effort: Effort) -> Estimate:
        self.add((0,))
        (left, left_tail), (right, right_tail) = self.extent(effort, -1), self.extent(effort, 1)
        effort.spend(left + right)
        tail = left_tail + right_tail
        enough = max(effort.tolerance, 4 * self.arithmetic.eps * abs(self.top), tail)
        for level in range(1, 10 if effort.thorough else 7):
            before, steps = self.sums, 2**level
            nodes = [k / steps for k in range(1 - left * steps, right * steps, 2)]
            effort.spend(len(nodes))
            self.add(nodes)
            mass, total, bulk, mass_doubt, bulk_doubt = self.sums
            if not 0 < mass + bulk + mass_doubt < math.inf:
                return FAILED
            change = max(abs(1 - 2 * before[0] / mass), abs(total - 2 * before[1]) / bulk if bulk else 0)
            inherited = max(mass_doubt / mass, bulk_doubt / bulk if bulk else 0)
            if change <= max(enough, inherited / 100):
                break
        log = self.top + self.arithmetic.math.log(mass * self.width / (2 * steps))
        return Estimate(log, total / mass, bulk / mass, max(change, tail, inherited))
