"""Moves on the range of a sum."""

from __future__ import annotations

import sympy
from sympy import Expr, S

from symbayes.algebra.build import NOT_FINITE, difference, negative, signed, sum_of
from symbayes.algebra.conditions import Support, nonnegative
from symbayes.algebra.contents import holds, symbols_of
from symbayes.algebra.gammas import restored
from symbayes.algebra.rational import expand, is_zero
from symbayes.algebra.terms import Term, multiplied
from symbayes.calculus.kernel import Kernel
from symbayes.calculus.move import Move, whether
from symbayes.calculus.series.ratio import ratio_of
from symbayes.calculus.special import is_endless
from symbayes.calculus.summands import FEW_TERMS
from symbayes.display.step import say
from symbayes.display.tree import Filled, Plus, Shown, dotted, equation

SHORT_SUM = 25
LONGEST_SUM = 1000
MOST_SYMBOLIC_TERMS = 120
MOST_TERMS_SHOWN = 5


def _terms(kernel: Kernel, first: Expr, count: int) -> list[Expr] | None:
    terms = [kernel.at(kernel.term.expr, first + i) for i in range(count)]
    finite = not any(holds(term, *NOT_FINITE) for term in terms)
    return terms if finite else None


def _added(kernel: Kernel, most: int) -> Move | None:
    if is_endless(kernel.upper):
        return None
    count = sum_of(kernel.upper, negative(kernel.lower), S.One)
    terms = _terms(kernel, kernel.lower, count.p) if count.is_Integer and count.p <= most else None
    if terms is None:
        return None
    if len(terms) > MOST_TERMS_SHOWN:
        return Move(say(f"add the {count} terms"), sum_of(*terms))
    shown = Plus(tuple(_written_out(kernel, kernel.lower + i) for i in range(count))) if terms else S.Zero
    reason = say("write out the terms" if count > 1 else "a single term")
    return Move(reason, sum_of(*terms), shown=shown, finish=say("simplify"))


def _written_out(kernel: Kernel, k: Expr) -> Shown:
    """One term: value times probability where there is a polynomial factor, or else the formula filled in."""
    polynomial, others = kernel.factored
    point = ((kernel.variable, k),)
    if polynomial == 1:
        return Filled(kernel.term.expr, point)
    weight = kernel.term.without(*kernel.powers.keys() - others.keys())
    return dotted(Filled(polynomial, point), kernel.at(weight.expr, k))


def few_terms(kernel: Kernel) -> Move | None:
    return _added(kernel, FEW_TERMS)


def short_sum(kernel: Kernel) -> Move | None:
    return _added(kernel, SHORT_SUM)


def long_sum(kernel: Kernel) -> Move | None:
    return _added(
        kernel, LONGEST_SUM if symbols_of(kernel.term.expr) == {kernel.variable} else MOST_SYMBOLIC_TERMS
    )


def plain_ends(kernel: Kernel) -> Move | None:
    """An end such as min(n, K) is either of its arguments, if the terms vanish beyond each of them."""
    lower, upper, _ = kernel.support
    if lower.func is not sympy.Max and upper.func is not sympy.Min:
        return None
    ratio = ratio_of(kernel)
    ends = []
    for end, extreme, side in ((lower, sympy.Max, 1), (upper, sympy.Min, -1)):
        best, *others = sorted(end.args if end.func is extreme else (end,), key=sympy.count_ops)
        if not (ratio and all(map(ratio.starts_at if side == 1 else ratio.stops_at, (best, *others)))):
            for other in others:
                best = best if whether(kernel, nonnegative(side * (best - other))) else other
        ends.append(best)
    return Move(say("any further terms are zero"), parts=(kernel.over(*ends).part(kernel.term),))


def reindexed(kernel: Kernel, origin: Expr, side: int = 1) -> Move:
    """j = k - origin, or origin - k."""
    k, j = kernel.variable, kernel.fresh("k", "j", "i", "m")
    ends = (
        side * end if is_endless(end) else expand(signed(side, difference(end, origin)))
        for end in kernel.support[:2]
    )
    new = kernel.moved(j, Support(*list(ends)[::side])._replace(discrete=True))
    old = sum_of(origin, signed(side, j))
    exponents = {base: expand(kernel.at(e, old)) for base, e in kernel.term.powers.items()}
    term = multiplied(
        Term.of(kernel.at(base, old), new.inside) ** e
        if holds(base, k)
        else Term(S.One, {base: e}, new.inside)
        for base, e in exponents.items()
    )
    if len(kernel.powers) > 1:
        constant, varying = term.in_gammas().split(j)
        if sum(holds(base, j) for base in varying.powers) < len(kernel.powers):
            term = restored(constant) * restored(varying)
    return Move(
        say("put {}", equation(j, signed(side, difference(k, origin)))),
        parts=(new.part(term),),
        plural="shift each index",
    )


def shift_index(kernel: Kernel) -> Move | None:
    """Count from the index at which a factorial starts."""
    ratio, lower = ratio_of(kernel), kernel.lower
    if ratio is None or not ratio.gammas or is_endless(lower):
        return None
    starts = ratio.starts
    if ratio.starts_at(lower):
        origin = lower
    elif len(starts) == 1 and kernel.facts.is_integer(starts[0]):
        origin = starts[0]
    else:
        return None
    return None if origin == 0 else reindexed(kernel, origin)


def reverse(kernel: Kernel) -> Move | None:
    """Count down from the top, where the terms run out at the bottom."""
    lower, upper, _ = kernel.support
    if is_endless(upper):
        return None
    ratio = ratio_of(kernel)
    if is_endless(lower):
        return reindexed(kernel, S.Zero, -1)
    return reindexed(kernel, upper, -1) if ratio and ratio.starts_at(lower) else None


def two_halves(kernel: Kernel) -> Move | None:
    if not (is_endless(kernel.lower) and is_endless(kernel.upper)):
        return None
    halves = (kernel.over(kernel.lower, S.NegativeOne), kernel.over(S.Zero, kernel.upper))
    return Move(say("split the range at {}", S.Zero), parts=tuple(h.part(kernel.term.expr) for h in halves))


def missing_terms(kernel: Kernel) -> Move | None:
    """A series that lacks its first few terms is the whole series less those terms."""
    ratio, lower = ratio_of(kernel), kernel.lower
    if ratio is None or not ratio.gammas or not ratio.starts_at(S.Zero) or not ratio.runs_out(kernel):
        return None
    if not lower.is_Integer or not 0 < lower <= SHORT_SUM // 2 or ratio.starts_at(lower):
        return None
    terms = _terms(kernel, S.Zero, lower.p)
    if terms is None:
        return None
    whole = kernel.over(S.Zero, kernel.upper).part(kernel.term.expr)
    return Move(say("add and subtract the missing terms"), -sum_of(*terms), (whole,))


def vanishing_start(kernel: Kernel) -> Move | None:
    """Drop a first term that is zero because of a factor such as k^s."""
    bases = (b for b, e in kernel.essential.items() if b in kernel.linear and kernel.facts.positive(e))
    if not any(kernel.vanishes(base, kernel.lower) for base in bases) or not _terms(kernel, kernel.lower, 1):
        return None
    part = kernel.over(kernel.lower + 1, kernel.upper).part(kernel.term)
    return Move(say("the {} term is zero", equation(kernel.variable, kernel.lower)), parts=(part,))


def zero_terms(kernel: Kernel) -> Move | None:
    """Drop the terms that a factorial makes zero, before it starts or after it stops."""
    ratio, facts = ratio_of(kernel), kernel.facts
    if ratio is None or not ratio.gammas or is_endless(kernel.lower):
        return None

    def moved_in(end: Expr, side: int, natural: list[Expr]) -> Expr:
        inwards = (
            facts.positive if any(is_zero(difference(point, end)) for point in natural) else facts.nonnegative
        )
        gaps = {point: signed(side, difference(point, end)) for point in natural}
        return next((point for point, gap in gaps.items() if facts.is_integer(gap) and inwards(gap)), end)

    lower = moved_in(kernel.lower, 1, ratio.starts)
    upper = kernel.upper if is_endless(kernel.upper) else moved_in(kernel.upper, -1, ratio.stops)
    if (lower, upper) == kernel.support[:2]:
        return None
    if not is_endless(upper) and not whether(kernel, nonnegative(upper - lower)):
        return Move(say("every term is zero"))
    return Move(say("the other terms are zero"), parts=(kernel.over(lower, upper).part(kernel.term),))


def locate_zeros(kernel: Kernel) -> None:
    """Make no move, but take cases on whether the terms start late or stop early, if the facts do not say.

    A formula built on the first or last term would otherwise hold that term as 0 × ∞.
    """
    ratio, (lower, upper, _) = ratio_of(kernel), kernel.support
    if ratio and ratio.gammas and not is_endless(lower):
        gaps = [lower - start for start in ratio.starts]
        gaps += [stop - upper for stop in ratio.stops if not is_endless(upper) and not ratio.stops_at(upper)]
        for gap in filter(kernel.facts.is_integer, gaps):
            whether(kernel, nonnegative(gap))
