"""Integrals with an elementary antiderivative, by the fundamental theorem of calculus."""

from __future__ import annotations

from collections.abc import Mapping

from sympy import Expr, S, cos, log, sin

from symbayes.algebra.build import (
    call,
    difference,
    negative,
    power,
    product,
    quotient,
    ratio,
    signed,
    square,
    successor,
    sum_of,
)
from symbayes.algebra.conditions import POSITIVE_REALS, Condition, positive
from symbayes.algebra.rational import cancel
from symbayes.calculus.kernel import Kernel, Linear
from symbayes.calculus.move import Move
from symbayes.calculus.special import is_endless, is_whole
from symbayes.display.step import Line, say
from symbayes.display.tree import Between


def between_ends(
    kernel: Kernel,
    antiderivative: Expr,
    reason: str,
    *,
    limits: Mapping[Expr, Expr] | None = None,
    needs: tuple[Condition, ...] = (),
    unless: tuple[Expr, ...] = (),
) -> Move:
    """F(upper) - F(lower). `limits` gives F at the ends where it is only a limit."""
    limits = limits or {}
    lower, upper = (
        limits[end] if end in limits else kernel.at(antiderivative, end) for end in kernel.support[:2]
    )
    brackets = Line(Between(antiderivative, kernel.variable, kernel.support), say(reason))
    return Move(
        say("insert the limits"),
        difference(upper, lower),
        needs=needs,
        unless=unless,
        before=(brackets,),
        detail=True,
    )


def infinite_ends(kernel: Kernel) -> dict[Expr, int]:
    """Each infinite end, with its sign."""
    return {end: side for end, side in ((kernel.lower, -1), (kernel.upper, 1)) if is_endless(end)}


def power_rule(kernel: Kernel) -> Move | None:
    """∫ (β + αx)^p dx = (β + αx)^(p+1) / (α(p + 1)), or a logarithm for p = -1."""
    if len(kernel.powers) != 1 or not kernel.linear or kernel.exponent:
        return None
    ((base, line),) = kernel.linear.items()
    p = kernel.powers[base]
    sign = 1 if is_whole(p) else kernel.inside.sign(base)
    if not sign:
        return None
    zeros = [end for end in kernel.support[:2] if kernel.vanishes(base, end)]
    far, raised = infinite_ends(kernel), successor(p)
    needs = (*(positive(raised) for _ in zeros), *(positive(negative(raised)) for _ in far))
    antiderivative = call(log, signed(sign, base)) if p == -1 else quotient(power(base, raised), raised)
    return between_ends(
        kernel,
        quotient(antiderivative, line.slope),
        "antiderivative",
        limits=dict.fromkeys((*zeros, *far), S.Zero),
        needs=needs,
        unless=(line.slope,) if needs or p == -1 else (line.slope, raised),
    )


def polynomial(kernel: Kernel) -> Move | None:
    """A polynomial on a finite interval, term by term."""
    factor, others = kernel.factored
    if others or kernel.exponent or infinite_ends(kernel):
        return None
    coefficients = kernel.coefficients(factor) or []
    terms = (product(c, ratio(1, j), power(kernel.variable, ratio(j))) for j, c in enumerate(coefficients, 1))
    return between_ends(kernel, sum_of(*terms), "antiderivative")


def wave_of(kernel: Kernel, powers: Mapping[Expr, Expr]) -> tuple[Expr, Linear] | None:
    """The one sine or cosine of a linear function among the powers, and that function."""
    waves = [base for base in powers if base.func in (sin, cos)]
    if len(waves) != 1 or powers[waves[0]] != 1:
        return None
    angle = kernel.line(waves[0].args[0])
    return (waves[0], angle) if angle else None


def damped_wave(kernel: Kernel) -> Move | None:
    """∫ P(x) e^(rx) cos(ωx + φ) dx = e^(rx) [A(x) cos(ωx + φ) + B(x) sin(ωx + φ)], with polynomials A, B.

    Either factor may be absent. Differentiating gives A' + rA + ωB and B' + rB - ωA, which fixes the
    coefficients from the highest down: it is integration by parts, repeated.
    """
    x = kernel.variable
    factor, others = kernel.factored
    found = wave_of(kernel, others)
    if len(others) != bool(found) or kernel.exponent.keys() - {x, S.One} or not (found or kernel.exponent):
        return None
    if not found and factor != 1 and kernel.support == POSITIVE_REALS:
        return None
    r, omega = kernel.exponent.get(x, S.Zero), found[1].slope if found else S.Zero
    angle = found[0].args[0] if found else S.Zero
    size = sum_of(square(r), square(omega))
    coefficients = kernel.coefficients(factor) or []
    a = b = S.Zero
    terms = []
    for j, c in reversed(list(enumerate(coefficients))):
        with_cos, with_sin = (S.Zero, c) if found and found[0].func is sin else (c, S.Zero)
        with_cos, with_sin = (sum_of(u, product(ratio(-j - 1), v)) for u, v in ((with_cos, a), (with_sin, b)))
        a = cancel(quotient(difference(product(r, with_cos), product(omega, with_sin)), size))
        b = cancel(quotient(sum_of(product(omega, with_cos), product(r, with_sin)), size))
        terms.append(product(power(x, ratio(j)), a * cos(angle) + b * sin(angle) if found else a))
    far = infinite_ends(kernel)
    return between_ends(
        kernel,
        product(kernel.term.without(*kernel.powers).expr, sum_of(*terms)),
        "antiderivative" if factor == 1 and not (found and r != 0) else "integrate by parts",
        limits=dict.fromkeys(far, S.Zero),
        needs=tuple(positive(signed(-side, r)) for side in far.values()),
        unless=() if far else (size,),
    )
