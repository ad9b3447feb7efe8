"""Questions whose answer is a place: quantiles, maxima and intervals.

A `hint` is the answer under test. It shortens a search, and settles ties, but is accepted only if it meets
the definition.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from fractions import Fraction

from symbayes.crosscheck.cases import is_continuous
from symbayes.crosscheck.law import Law, Reading, reading
from symbayes.numeric import nodes
from symbayes.numeric.arithmetic import NOTHING, Arithmetic, Number
from symbayes.numeric.integrand import inside, intervals, whole_ranges
from symbayes.numeric.nodes import Value, Variable, compared, subtract
from symbayes.numeric.program import function_of
from symbayes.numeric.series import SHORT, find_largest
from symbayes.numeric.solving import derivative, edges_of, find_zero, grid, solve, zero_of_increasing
from symbayes.numeric.verdict import Unreliable


def quantile(law: Law, expr: Value, level: Number, hint: Number = None, slack: Number = 0) -> Reading:
    """The least x with P(expr <= x) >= level; with `slack`, any x at which that is within it of the level."""
    arithmetic, doubts = law.arithmetic, [0]
    if not 0 < level < 1:
        raise Unreliable("a quantile is checked only at a level strictly between 0 and 1")
    continuous, noise = is_continuous(arithmetic, expr), 100 * max(law.effort.negligible, 10 * arithmetic.eps)

    def excess(x: Number) -> Number:
        """Relative to the smaller tail, which is the one that is integrated."""
        below = compared(subtract(x, expr), ">=")
        tail = law.probability(below if level <= 0.5 else nodes.negate(below))
        doubts.append(tail.doubt * min(1, tail.value / min(level, 1 - level)))
        lead = tail.value / level - 1 if level <= 0.5 else 1 - tail.value / (1 - level)
        lead = arithmetic.number(lead)
        return 0 if abs(lead) <= max(slack, noise * continuous) else lead + noise * (not continuous)

    if hint is not None and abs(hint) < math.inf:
        start, step = arithmetic.number(hint), 3e-10 * (abs(hint) or 1)
        lead = excess(start)
        if abs(lead) <= 1e-10 if continuous else excess(start - step) < 0 <= lead:
            return reading(start, max(doubts))
        step = step if abs(lead) < 1e-6 else (abs(hint) or 1) / 8
    else:
        start, step = arithmetic.number(0.437), 1
    found = zero_of_increasing(arithmetic, excess, start, step=step, absolute=0 if continuous else 1e-12)
    if 0 < abs(found) < 1e-9 and excess(0 * found) == 0:
        found *= 0
    if not continuous and abs(found) < math.inf:
        found = arithmetic.number(Fraction(float(found)).limit_denominator(10**5))
    return Reading(found, abs(found), max(doubts[-2:]))


def _cuts(arithmetic: Arithmetic, log: Value, edges: Sequence[Value], x: Variable) -> list[Number]:
    roots = (root for edge in {*edges, *edges_of(log)} for root in solve(arithmetic, edge, x) or ())
    return sorted({arithmetic.number(root) for root in roots if abs(root) < math.inf})


def _summits(
    arithmetic: Arithmetic, log: Value, edges: Sequence[Value], x: Variable
) -> list[tuple[Number, Number]]:
    """(height, place) of all that might be the maximum, highest first: the cuts, and peaks between them."""
    f = function_of(arithmetic, log, x)
    cuts = _cuts(arithmetic, log, edges, x)
    found = [(f(cut), cut) for cut in cuts]
    if x.whole:
        for first, last in whole_ranges(cuts):
            if last - first > SHORT:
                first = last = find_largest(lambda k: (f(arithmetic.number(k)),), first, last)
            if first is None:
                raise Unreliable("the function rises without end")
            found += ((f(place), place) for place in map(arithmetic.number, range(first, last + 1)))
    else:
        slope = function_of(arithmetic, derivative(arithmetic, log, x), x)
        for lower, upper in intervals(cuts, -math.inf, math.inf, arithmetic.eps):
            if not f(arithmetic.number(inside(lower, upper))) < NOTHING:
                found += _peaks(arithmetic, f, slope, lower, upper)
    return sorted((pair for pair in found if pair[0] > NOTHING), reverse=True)


def _peaks(
    arithmetic: Arithmetic,
    f: Callable[..., Number],
    slope: Callable[..., Number],
    lower: Number,
    upper: Number,
) -> list[tuple[Number, Number]]:
    """An end counts with the height next to it, since the interval may be open."""
    profile = [(height, x) for x in grid(arithmetic, lower, upper) if (height := f(x)) > NOTHING]
    found = [(profile[0][0], lower), (profile[-1][0], upper)] if profile else []
    for (left, a), (height, _), (right, b) in zip(profile, profile[1:], profile[2:], strict=False):
        if left <= height >= right and height > min(left, right) + 1e-9 and slope(a) > 0 > slope(b):
            place = find_zero(slope, a, b, 2 * arithmetic.eps, arithmetic.eps * (b - a) * 1e-3)
            found.append((f(place), place))
    return found


def maximum(arithmetic: Arithmetic, log: Value, edges: Sequence[Value], x: Variable, hint: Number) -> Reading:
    """Where the node is greatest."""
    summits = _summits(arithmetic, log, edges, x)
    if not summits or abs(summits[0][1]) == math.inf:
        raise Unreliable("no maximum was found")
    height, place = summits[0]
    if hint is not None and abs(hint - place) > 1e-3 * max(abs(place), 1e-3) and not (x.whole and hint % 1):
        f = function_of(arithmetic, log, x)
        if f(arithmetic.number(hint)) >= height - 100 * arithmetic.eps * (1 + abs(height)):
            return reading(hint)
    return Reading(place, max(abs(place), 1e-3), 1e-11 if arithmetic.is_float else 0)


def mode(law: Law, exprs: Sequence[Value], hints: Sequence[Number]) -> list[Reading]:
    """Of several variables, each is maximised with the others at the values claimed."""
    if len(exprs) > max(1, len(hints)):
        raise Unreliable("a joint mode can be checked, but not searched for")
    at = law.axes(exprs)
    log, edges = law.log_density(exprs, at)
    found = []
    for x, hint in zip(at, hints or [None], strict=False):
        others = {y: value for y, value in zip(at, hints, strict=False) if y is not x}
        kinks = [nodes.substitute(edge, others) for edge in edges]
        found.append(maximum(law.arithmetic, nodes.substitute(log, others), kinks, x, hint))
    return found


def highest_density(law: Law, expr: Value, level: Number) -> list[Reading]:
    """The interval on which the density exceeds some height, with the height chosen to give it this mass."""
    arithmetic, x = law.arithmetic, Variable("x")
    if not is_continuous(arithmetic, expr):
        raise Unreliable("a highest-density interval is found only for a continuous variable")
    log, edges = law.log_density([expr], [x])
    f, cuts, summits = (
        function_of(arithmetic, log, x),
        _cuts(arithmetic, log, edges, x),
        _summits(arithmetic, log, edges, x),
    )
    if not summits:
        raise Unreliable("no peak of the density was found")
    middle = quantile(law, expr, arithmetic.number(0.5), slack=0.2).value
    top, doubts = summits[0][1], [0]

    step = max(abs(top - middle), 1e-6 * abs(top)) or 1
    least = 100 * arithmetic.eps * step

    def end(side: int, height: Number) -> Number:
        def shortfall(distance: Number) -> Number:
            return height - f(top + side * distance)

        if shortfall(least) >= 0:
            return top
        place = top + side * zero_of_increasing(arithmetic, shortfall, step, least, step=step)
        return next((cut for cut in cuts if abs(cut - place) <= least), place)

    def ends(height: Number) -> list[Number]:
        return [end(-1, height), end(1, height)]

    def surplus(depth: Number) -> Number:
        lower, upper = ends(f(middle) - depth)
        between = [compared(subtract(expr, lower), ">"), compared(subtract(upper, expr), ">")]
        mass = law.probability(nodes.connect("and", between))
        doubts.append(mass.doubt)
        return 0 if abs(mass.value - level) < 200 * arithmetic.eps else mass.value - level

    depth = zero_of_increasing(arithmetic, surplus, arithmetic.number(1), absolute=arithmetic.eps)
    lower, upper = ends(f(middle) - depth)
    outside = (height for height, place in summits if not lower <= place <= upper)
    dips = (f(lower + (upper - lower) * k / 32) for k in range(1, 32))
    if (
        max(outside, default=NOTHING) > f(middle) - depth
        or min(dips) < f(middle) - depth
        or abs(surplus(depth)) > 1e-9
    ):
        raise Unreliable("the region of highest density is not one interval")
    return [Reading(end, max(abs(end), upper - lower), doubts[-1]) for end in (lower, upper)]
