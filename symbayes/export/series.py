"""Sums in ball arithmetic, of which only the terms that matter are added.

A hypergeometric series that ends is a finite sum, such as the tail of a count. Its terms rise and fall only a
few times, so most of a long one is negligible, and the rest is smooth.
"""

from __future__ import annotations

import heapq
import math
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

from flint import acb, arb, ctx, fmpq, fmpq_poly

from symbayes.errors import InputError

SHORT, LONG = 256, 2**20
"""Up to so many terms are simply added, and so many can be if need be."""
LEVELS = 6
"""A long stretch is sampled at 2 to this power steps."""
MOST_STRETCHES = 50_000


def real(value: acb) -> arb:
    return value.real if value.imag.contains(0) else arb.nan()


def are_tame(*balls: arb) -> bool:
    """Whether these can be written as fractions. The search for a limit passes numbers such as 2^(2^300)."""
    return all(u.is_finite() and abs(u.mid().man_exp()[1]) < 2**16 for u in balls)


class Series(NamedTuple):
    """The terms t₀ = 1 and t_(j+1) = t_j·z·Π(upper + j)/Π(lower + j), for j under `length`."""

    upper: Sequence[arb]
    lower: Sequence[arb]
    z: arb
    length: int

    def added(self, start: int, stop: int, term: arb) -> tuple[arb, arb]:
        """The sum from `start`, whose term is given, to before `stop`; and the term at `stop`."""
        total = arb(0)
        for j in range(start, stop):
            total += term
            above, below = term * self.z, 1
            for u in self.upper:
                above *= u + j
            for v in self.lower:
                below *= v + j
            term = above / below
        return total, term

    def term(self, j: int) -> arb:
        """For a series of positive terms in which no factor changes its sign."""

        def log_rising(u: arb) -> arb:
            return (u + j).lgamma() - u.lgamma() if u > 0 else (1 - u).lgamma() - (1 - u - j).lgamma()

        logs = sum(map(log_rising, self.upper)) - sum(map(log_rising, self.lower))
        return (logs + j * abs(self.z).log()).exp()

    @property
    def is_positive(self) -> bool:
        factors = (*self.upper, *self.lower)
        steady = all(u > 0 or u + (self.length - 2) < 0 for u in factors)
        return steady and self.z * (-1) ** sum(u < 0 for u in factors) > 0

    def turns(self) -> list[int]:
        """The places between which the terms are monotone: where the ratio of two crosses 1."""

        def exact(u: arb) -> fmpq:
            mantissa, exponent = u.mid().man_exp()
            return mantissa * fmpq(2) ** exponent

        above, below = (math.prod(fmpq_poly([exact(u), 1]) for u in side) for side in self[:2])
        roots = fmpq_poly(exact(self.z) * above - below).complex_roots()
        places = (int(root.real.mid().ceil().unique_fmpz()) for root, _ in roots)
        return sorted({0, self.length - 1, *(j for j in places if 0 < j < self.length)})

    def steps_to(self, tail: Series) -> int | None:
        """How many terms must be dropped to leave a multiple of `tail`, if that can be done."""
        steps = self.length - tail.length
        if steps < 0 or len(self.upper) != len(tail.upper) or len(self.lower) != len(tail.lower):
            return None
        pairs = zip((*self.upper, *self.lower), (*tail.upper, *tail.lower), strict=True)
        return steps if self.z.overlaps(tail.z) and all((u + steps).overlaps(v) for u, v in pairs) else None


Known = dict[int, tuple[Series, arb]]
"""The latest finite series with its sum, for each precision."""


def hypergeometric(upper: Sequence[arb], lower: Sequence[arb], z: arb, known: Known) -> arb:
    """pFq(upper; lower; z)."""
    upper, lower = list(upper), list(lower)
    if ends := [u for u in upper if u <= 0 and u.is_integer()]:
        if not are_tame(*upper, *lower, z):
            return arb.nan()
        # The j! is one more factor below, unless it cancels.
        if 1 in upper:
            upper.remove(1)
        else:
            lower.append(arb(1))
        series = Series(upper, lower, z, 1 - int(max(ends).unique_fmpz()))
        total = _from_neighbour(series, *known[ctx.prec]) if ctx.prec in known else None
        known[ctx.prec] = series, _summed(series) if total is None else total
        return known[ctx.prec][1]
    match upper, lower:
        case [a, b], [c]:
            return real(acb(z).hypgeom_2f1(a, b, c))
        case [a, b], [] if not z.is_zero():
            # The series diverges, and stands for Tricomi's function.
            return real(acb(-1 / z) ** a * acb(-1 / z).hypgeom_u(a, 1 + a - b))
        case _ if z == 1 and len(upper) == len(lower) + 1 and are_tame(*upper, *lower):
            return _at_one(upper, [*lower, arb(1)])
    return real(acb(z).hypgeom(upper, lower))


def _at_one(upper: Sequence[arb], lower: Sequence[arb]) -> arb:
    """FLINT has no bound here. The terms come to fall as j^-(1 + s), so from j on they add up to t_j·j/s."""
    s = sum(lower) - sum(upper) - 1
    if not (s > 0 and all(u > 0 for u in (*upper, *lower))):
        return arb.nan()
    for length in (2**power for power in range(12, 65, 4)):
        series = Series(upper, lower, arb(1), length)
        rest = series.term(length) * length / s
        error = rest * 4 * (1 + 1 / s) * sum((1 + u) ** 2 for u in (*upper, *lower)) / length
        if error < 2.0**-66 * (1 + rest):
            break
    return _summed(series) + rest + arb(0, error.abs_upper())


def _from_neighbour(series: Series, other: Series, known: arb) -> arb | None:
    """The tails at neighbouring counts differ by a few terms. None if they do not, or if digits are lost."""
    if abs(series.length - other.length) > min(series.length, 8 * SHORT):
        return None
    if (steps := series.steps_to(other)) is not None:
        head, weight = series.added(0, steps, arb(1))
        total = head + weight * known
    elif (steps := other.steps_to(series)) is not None:
        head, weight = other.added(0, steps, arb(1))
        total = (known - head) / weight
    else:
        return None
    return total if total.is_finite() and total.rel_accuracy_bits() > 0.55 * ctx.prec else None


def _summed(series: Series) -> arb:
    """Extrapolation gives the digits of a double. For more, every term that counts is added."""
    is_long = series.length > LONG
    if series.length <= SHORT or not series.is_positive:
        return arb.nan() if is_long else series.added(0, series.length, arb(1))[0]
    if series.length > 2**64 or (is_long and ctx.prec > 600):
        return arb.nan()
    terms = {j: series.term(j) for j in series.turns()}
    negligible = max(term.mid() for term in terms.values()) * arb(2) ** -int(0.65 * ctx.prec)

    def term(j: int) -> arb:
        if j not in terms:
            terms[j] = series.term(j)
        return terms[j]

    def stretch(start: int, stop: int) -> arb:
        """The sum from `start` to before `stop`, over which the terms are monotone."""
        length = stop - start
        low, high = sorted((term(start), term(stop)), key=arb.mid)
        if not length * high > negligible:
            return arb(0, (length * high).abs_upper())
        if length <= SHORT:
            return series.added(start, stop, term(start))[0]
        half = 1 << (length - 1).bit_length() - 1
        if length == 2 * half >= 16 * SHORT and high < 8 * low and (is_long or ctx.prec <= 128):
            total, error = _extrapolated([term(j) for j in range(start, stop + 1, length >> LEVELS)], length)
            if not error > 2.0**-70 * total + 4 * total.rad():
                return total + arb(0, error.abs_upper())
        return stretch(start, start + half) + stretch(start + half, stop)

    return sum((stretch(*ends) for ends in pairwise(sorted(terms))), term(series.length - 1))


def _extrapolated(terms: Sequence[arb], length: int) -> tuple[arb, arb]:
    """The sum of `length` terms from evenly spaced ones, and an estimate of its error.

    By Euler and Maclaurin the trapezoidal sum with step h is nearly a polynomial in h². Romberg's rule takes
    that to h = 0; here Neville's takes it to h = 1.
    """
    ends = (terms[0] + terms[-1]) / 2
    steps = [length >> level for level in range(LEVELS + 1)]
    sums = [h * (sum(terms[:: 2**LEVELS >> level]) - ends) for level, h in enumerate(steps)]
    while len(sums) > 1:
        before, gap = sums[-1], len(steps) - len(sums) + 1
        sums = [
            fine + (fine - coarse) * (near**2 - 1) / (far**2 - near**2)
            for coarse, fine, far, near in zip(sums, sums[1:], steps, steps[gap:], strict=False)
        ]
    return sums[0] + (terms[0] - terms[-1]) / 2, abs(sums[0].mid() - before.mid())


def finite_sum(term: Callable[[arb], arb], enclosure: Callable[[arb], arb], start: int, stop: int) -> arb:
    """Any terms from `start` to before `stop`. `enclosure` holds all those within a ball.

    The stretch that may weigh most is halved or added up, until the others together are negligible.
    """

    def stretch(start: int, stop: int) -> tuple[arb, int, int]:
        weight = (stop - start) * enclosure(arb(start).union(arb(stop - 1))).abs_upper()
        return -weight.upper() if weight.is_finite() else arb.neg_inf(), start, stop

    total, left = arb(0), [(arb.neg_inf(), start, stop)]
    for _ in range(MOST_STRETCHES if stop - start < 2**53 else 0):
        if not left:
            return total
        if (rest := -left[0][0] * len(left)) < abs(total) * arb(2) ** -int(0.8 * ctx.prec):
            return total + arb(0, rest.upper())
        _, start, stop = heapq.heappop(left)
        if stop - start <= 16:
            total += sum(term(arb(j)) for j in range(start, stop))
        else:
            heapq.heappush(left, stretch(start, middle := (start + stop) // 2))
            heapq.heappush(left, stretch(middle, stop))
    raise InputError("At these values the sum has too many terms to add. Try an approximation of the model.")
