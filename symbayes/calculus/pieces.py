"""Split the range wherever |·|, max, min, sign or a case distinction changes its formula."""

from __future__ import annotations

import sympy
from sympy import Expr

from symbayes.algebra.build import call, negative
from symbayes.algebra.conditions import Condition, positive
from symbayes.algebra.contents import holds
from symbayes.algebra.rational import is_zero
from symbayes.algebra.solve import branches, end_of, is_lower_end, isolate
from symbayes.algebra.tidy import tidy
from symbayes.calculus.kernel import Kernel
from symbayes.calculus.move import Depends, Move, whether
from symbayes.calculus.shapes import wave_zeros
from symbayes.calculus.special import is_endless, is_whole
from symbayes.display.step import say


def pieces(kernel: Kernel) -> Move | None:
    body, doubt = _resolved(kernel, kernel.term.expr)
    if body != kernel.term.expr:
        return Move(say("the formula on this range"), parts=(kernel.part(body),))
    if doubt is None:
        return None
    if not holds(doubt.expr, kernel.variable):
        raise Depends(doubt)
    (lower, upper, discrete), cut = kernel.support, _cut(kernel, doubt)
    last = cut - 1 if discrete else cut
    gaps = [gap for gap, end in ((cut - lower, lower), (upper - last, upper)) if not is_endless(end)]
    if not all(_has_room(kernel, gap) for gap in gaps):
        return None
    sides = (kernel.over(lower, last), kernel.over(cut, upper))
    return Move(say("split the range at {}", cut), parts=tuple(s.part(_resolved(s, body)[0]) for s in sides))


def _has_room(kernel: Kernel, gap: Expr) -> bool:
    """An integral over a range that may just shrink to nothing needs no case of its own."""
    shrinks = not kernel.support.discrete and kernel.facts.nonnegative(gap) and not is_zero(gap)
    return shrinks or whether(kernel, positive(gap))


def _cut(kernel: Kernel, doubt: Condition) -> Expr:
    """Where the condition changes; in a sum, the first value after the change."""
    x, facts = kernel.variable, kernel.facts
    point = tidy(end_of(doubt, x), facts)
    if not kernel.support.discrete:
        return point
    if doubt.relation == "=":
        included = not kernel.inside.nonnegative(x - point)
    else:
        included = is_lower_end(doubt, x) == (doubt.relation == ">=")
    return tidy(call(sympy.ceiling, point) if included else call(sympy.floor, point) + 1, facts)


def _resolved(kernel: Kernel, body: Expr) -> tuple[Expr, Condition | None]:
    """The body without the kinks that lie outside the range, and a condition on which the next one turns."""
    x = kernel.variable
    while arms := branches(body, x):
        doubts: list[Condition] = []
        for value, case in arms:
            verdicts = [_on_the_range(kernel, condition) for condition in case]
            if all(verdict is True for verdict in verdicts):
                body = value
                break
            if not any(verdict is False for verdict in verdicts):
                doubts += [verdict for verdict in verdicts if isinstance(verdict, Condition)]
        else:
            return body, next(iter(doubts), None)
    return body, None


def _on_the_range(kernel: Kernel, condition: Condition) -> bool | Condition | None:
    """Whether the condition holds all over the range, or else a simple open condition that bears on it."""
    x = kernel.variable
    if not kernel.support.discrete and holds(condition.expr, x):
        if condition.relation in ("=", "!="):
            return condition.relation == "!="
        if kernel.inside.nonnegative(condition.expr) or kernel.inside.nonnegative(-condition.expr):
            return kernel.inside.nonnegative(condition.expr)
        if (verdict := _sign_of_wave(kernel, condition.expr)) is not None:
            return verdict
    found = isolate(condition, x, kernel.inside)
    if found is None:
        return None
    cases = [case for case in found if kernel.support.discrete or not _is_a_point(case, x)]
    return False if not cases else True if () in cases else cases[0][0]


def _is_a_point(case: tuple[Condition, ...], x: Expr) -> bool:
    return any(condition.relation == "=" and holds(condition.expr, x) for condition in case)


def locate_poles(kernel: Kernel) -> None:
    """Make no move, but take cases on where a pole lies if the facts do not say: below, above or inside."""
    ends = [(side, end) for side, end in ((1, kernel.lower), (-1, kernel.upper)) if not is_endless(end)]
    for base, line in kernel.linear.items():
        if (
            is_whole(negative(kernel.powers[base]))
            and kernel.facts.sign(line.slope)
            and not kernel.inside.sign(base)
        ):
            for side, end in ends:
                if whether(kernel, positive(side * (end - line.root))):
                    break


def _sign_of_wave(kernel: Kernel, expr: Expr) -> bool | Condition | None:
    """Whether a multiple of a sine or cosine is positive all over the range, or else where it turns."""
    zeros = wave_zeros(kernel, expr.as_coeff_Mul()[1])
    if zeros is None:
        return None
    if zeros:
        return positive(kernel.variable - zeros[len(zeros) // 2])
    return kernel.facts.positive(kernel.at(expr, (kernel.lower + kernel.upper) / 2))
