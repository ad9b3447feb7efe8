"""Shifts, scalings and reflections of the variable."""

from __future__ import annotations

import sympy
from sympy import Add, Expr, Mul, S, exp, log

from symbayes.algebra import rational
from symbayes.algebra.build import (
    base_and_exponent,
    difference,
    exponential,
    looks_negative,
    negative,
    product,
    quotient,
    reciprocal,
    square,
    substitute,
    sum_of,
)
from symbayes.algebra.conditions import POSITIVE_REALS, Condition, positive
from symbayes.algebra.contents import holds, is_number
from symbayes.algebra.rational import is_zero
from symbayes.algebra.terms import Term
from symbayes.algebra.tidy import tidy
from symbayes.calculus.change import Change
from symbayes.calculus.existence import convergence
from symbayes.calculus.kernel import Kernel, Linear
from symbayes.calculus.masters.identity import raised
from symbayes.calculus.move import Move, whether
from symbayes.calculus.shapes import anchors, inners
from symbayes.calculus.special import is_endless
from symbayes.display.step import Line, say
from symbayes.display.tree import Applied, Minus, Over, Shown, plus, times


def _below(expr: Expr) -> list[Expr]:
    """The factors that put a fraction bar in it."""
    factors = (factor for term in Add.make_args(expr) for factor in Mul.make_args(term))
    return [f for f in factors if (f.q > 1 if f.is_Rational else looks_negative(base_and_exponent(f)[1]))]


def _scaled(f: Expr, origin: Expr, unit: Expr) -> Shown:
    """(f - origin)/unit, without a fraction below the bar."""
    if origin == 0 or unit in (1, -1):
        return quotient(difference(f, origin), unit)
    return times(reciprocal(unit), Minus(f, origin)) if _below(unit) else Over(Minus(f, origin), unit)


def _shift(kernel: Kernel, origin: Expr, unit: Expr = S.One, direction: int = 1) -> Move | None:
    """x = origin + unit × u, where unit has the sign of `direction`."""
    if origin == 0 and unit == 1:
        return None
    x, u = kernel.variable, kernel.fresh("u", "v", "w")
    lower, upper = (
        direction * end if is_endless(end) else quotient(difference(end, origin), unit)
        for end in kernel.support[:2]
    )
    return Change(
        u, _scaled(x, origin, unit), sum_of(origin, product(unit, u)), direction, (lower, upper)
    ).applied(kernel)


def standardise(kernel: Kernel) -> Move | None:
    """-af² + bf + c = -(f - m)²/(2σ²) + constant, and then u = (f - m)/σ, where f is x or log x."""
    x, parts = kernel.variable, kernel.exponent
    f = next((key for key in parts if key == x or (key.func is log and key.args[0] == x)), None)
    if f is None or square(f) not in parts or parts.keys() - {S.One, f, square(f)}:
        return None
    a, b = negative(parts[square(f)]), parts[f]
    ends = [end if f == x else S.NegativeInfinity if end == 0 else log(end) for end in kernel.support[:2]]
    needs = (positive(a),) if any(is_endless(end) for end in ends) else ()
    if (kernel.facts.nonnegative(negative(a)) and needs) or not (
        f == x or kernel.facts.nonnegative(kernel.lower)
    ):
        return None
    kernel = kernel.given(*needs)
    facts, u = kernel.facts, kernel.fresh("u", "v", "w")
    centre = tidy(quotient(b, product(S(2), a)), facts)
    height = tidy(sum_of(parts.get(S.One, S.Zero), product(S.Half, b, centre)), facts)
    precision = Term.of(product(S(2), a), facts)
    scaled = facts.positive(a) and not any(base.is_Add for base in precision.powers)
    unit = (precision**-S.Half).expr if scaled else S.One
    width, squared = (Term(S(2)) / precision).expr, raised(Minus(f, centre), S(2))
    completed_square = times(
        S.NegativeOne,
        Over(squared, width)
        if scaled and all(map(is_number, _below(width)))
        else times(reciprocal(width), squared),
    )
    completed = Applied(exp, (completed_square if height == 0 else plus(completed_square, height),))
    line = Line(kernel.shown(times(Term(S.One, kernel.powers), completed)), say("complete the square"))
    written = kernel.term.powers.get(S.Exp1, S.Zero).is_Mul and height == 0
    lower, upper = (end if is_endless(end) else quotient(difference(end, centre), unit) for end in ends)
    image = sum_of(centre, product(unit, u))
    change = Change(
        u,
        _scaled(f, centre, unit),
        image if f == x else exponential(image),
        1,
        (lower, upper),
        direct={f: image},
        exponent=difference(height, product(S.Half if scaled else a, square(u))),
    )
    return change.applied(kernel, before=() if written else (line,), needs=needs)


def centre_quadratic(kernel: Kernel) -> Move | None:
    """u = x - m, where m is the vertex of a quadratic factor."""
    quadratics = [c for base, c in kernel.polynomials.items() if len(c) == 3 and base in kernel.essential]
    if len(quadratics) != 1:
        return None
    _, b, a = quadratics[0]
    return _shift(kernel, rational.cancel(-b / (2 * a)))


def _side(kernel: Kernel, line: Linear) -> int | None:
    """1 if the support lies above the line's root, -1 if below."""
    for side, end in ((1, kernel.lower), (-1, kernel.upper)):
        if not is_endless(end) and kernel.facts.nonnegative(side * (end - line.root)):
            return side
    return None


def shift_to_anchor(kernel: Kernel) -> Move | None:
    """u = ±(x - m), where x - m stands inside a power, a logarithm or another function."""
    lines = [line for anchor in anchors(kernel) if (line := kernel.line(anchor))]
    if not lines or any(line.intercept == 0 for line in lines):
        return None
    side = _side(kernel, lines[0]) or 1
    return _shift(kernel, lines[0].root, S(side), side)


def shift_to_root(kernel: Kernel) -> Move | None:
    """Put a root at 0, and one beyond the other end at 1. Roots at the ends, or next to them, come first."""
    x = kernel.variable
    strangers = any(base.func is log and base.args[0] not in kernel.powers for base in kernel.powers)
    if kernel.exponent.keys() - {x, S.One} or (kernel.lower == 0 and strangers):
        return None
    nearest: dict[int, Expr] = {}
    for line in (line for base, line in kernel.linear.items() if base in kernel.essential):
        if side := _side(kernel, line):
            at_end = is_zero(line.root - (kernel.lower if side == 1 else kernel.upper))
            if at_end or side not in nearest or kernel.facts.positive(side * (line.root - nearest[side])):
                nearest[side] = line.root
    if len(nearest) == 1 and len(kernel.essential) > 1 and kernel.support == POSITIVE_REALS:
        return None  # It would move the end away from 0, and leave one root astray all the same.
    if len(nearest) == 2:
        return _shift(kernel, nearest[1], tidy(nearest[-1] - nearest[1], kernel.facts))
    return next((_shift(kernel, root, S(side), side) for side, root in nearest.items()), None)


def shift_to_start(kernel: Kernel) -> Move | None:
    """Take a tail of 1/(1 - z e^(-x)) to the positive half-line."""
    lower, upper, _ = kernel.support
    if is_endless(lower) == is_endless(upper) or not any(holds(base, exp) for base in kernel.essential):
        return None
    return _shift(kernel, upper, S.NegativeOne, -1) if is_endless(lower) else _shift(kernel, lower)


def centre_range(kernel: Kernel) -> Move | None:
    """Put the middle of a range of angles at 0."""
    lower, upper, _ = kernel.support
    periodic = any(holds(f, sympy.sin, sympy.cos) for f in (*kernel.essential, *kernel.exponent))
    if is_endless(lower) or is_endless(upper) or not periodic:
        return None
    return _shift(kernel, rational.expand((lower + upper) / 2))


def reflection(kernel: Kernel) -> Move | None:
    """u = -x, on the negative half-line."""
    if is_endless(kernel.upper) or not kernel.facts.nonnegative(-kernel.upper):
        return None
    return _shift(kernel, S.Zero, S.NegativeOne, -1)


def _may_be_mirrored(kernel: Kernel) -> bool:
    """A quick test that spares most kernels the full one."""
    if kernel.variable in kernel.exponent and not any(holds(base, exp) for base in kernel.powers):
        return False
    lopsided = [c for c in kernel.polynomials.values() if set(c[::2]) != {0} and set(c[1::2]) != {0}]
    return len(lopsided) % 2 == 0 and sum(key.func is exp for key in kernel.exponent) % 2 == 0


def symmetry(kernel: Kernel) -> Move | None:
    """About 0, an even function gives twice its half. An odd one gives 0, if that half converges."""
    x, (lower, upper, _) = kernel.variable, kernel.support
    is_finite = not (is_endless(lower) or is_endless(upper))
    if not (is_zero(sum_of(lower, upper)) if is_finite else lower == negative(upper)):
        return None
    if not _may_be_mirrored(kernel):
        return None
    body = kernel.term.expr
    even = {
        f: f
        for f in kernel.applying(sympy.Abs)
        if is_zero(sum_of(f.args[0], kernel.at(f.args[0], negative(x))))
    }
    ratio = Term.of(substitute(body, {**even, x: -x}), kernel.inside) / Term.of(body, kernel.inside)
    parity = rational.cancel(ratio.expr) if ratio.powers else ratio.coefficient
    if parity not in (1, -1):
        return None
    half = kernel.over(S.Zero, upper)
    if parity == 1 and not kernel.polynomials and any(holds(base, exp) for base in kernel.essential):
        return None  # The whole line becomes a complete beta integral, and its half would not.
    if parity == 1:
        return Move(say("the integrand is even"), parts=(half.part(product(S(2), body)),))
    needs = convergence(half.part(body).kernel)
    return None if needs is None else Move(say("an odd function integrates to zero"), needs=needs)


def split_at_zero(kernel: Kernel) -> Move | None:
    """Powers of x² are monotone only on each side of 0."""
    x, (lower, upper, _) = kernel.variable, kernel.support
    if kernel.facts.nonnegative(lower) or not (found := inners(kernel)):
        return None
    if not all(i.function.is_Pow and i.function.base == x for i in found):
        return None
    for end, side in ((lower, -1), (upper, 1)):
        if not is_endless(end) and not whether(kernel, Condition(side * end, ">")):
            return None
    halves = (kernel.over(lower, S.Zero), kernel.over(S.Zero, upper))
    return Move(say("split the range at {}", S.Zero), parts=tuple(h.part(kernel.term.expr) for h in halves))
