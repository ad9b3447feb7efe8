"""Powers times an exponential: the gamma integral and its relatives."""

from __future__ import annotations

import sympy
from sympy import Expr, Mul, S, exp, gamma, pi, sqrt

from symbayes.algebra.build import call, difference, negative, one_minus, power, product, successor
from symbayes.algebra.conditions import POSITIVE_REALS, positive
from symbayes.algebra.terms import gamma_of
from symbayes.calculus.derivative import derivative
from symbayes.calculus.kernel import Kernel
from symbayes.calculus.masters.elementary import between_ends, wave_of
from symbayes.calculus.masters.identity import big_gamma, gamma_reduced, one_less, raised, we_use
from symbayes.calculus.move import Move
from symbayes.calculus.special import (
    LARGEST_SHAPE,
    bessel_k,
    hypergeometric,
    is_endless,
    is_whole,
    lies_above,
    lower_gamma,
    pfq,
    upper_gamma,
)
from symbayes.display.step import Line, say
from symbayes.display.tree import Applied, Over, Shown, equation, times


def _over_power(top: Shown, rate: Expr, shape: Expr) -> Shown:
    return top if rate is S.One else Over(top, raised(rate, shape))


def gamma_integral(kernel: Kernel) -> Move | None:
    """∫₀^∞ x^(s-1) e^(-rx) dx = Γ(s) / r^s, for s > 0 and r > 0."""
    x = kernel.variable
    if kernel.support != POSITIVE_REALS or not kernel.powers or not kernel.has_shape({x}, {x}):
        return None
    shape, rate = successor(kernel.power_of(x)), negative(kernel.exponent[x])
    c = kernel.fresh("c", "s", "z")
    r = rate if rate.is_Symbol or rate is S.One else kernel.fresh("r", "d", "w")
    identity = we_use(
        "the gamma integral",
        kernel.shown(times(one_less(x, c), Applied(exp, (product(S.NegativeOne, r, x),)))),
        _over_power(big_gamma(c), r, c),
        positives=(c,) if r is rate else (c, r),
    )
    collected = times(one_less(x, shape), kernel.term.without(x))
    return Move(
        say("gamma integral, {}", equation(c, shape)),
        product(gamma_of(shape), power(rate, negative(shape))),
        needs=(positive(shape), positive(rate)),
        shown=_over_power(big_gamma(shape), rate, shape),
        before=(Line(kernel.shown(collected), say("collect powers of {}", x), detail=True),),
        preamble=identity,
        finish=gamma_reduced(shape),
    )


def incomplete_gamma(kernel: Kernel) -> Move | None:
    """∫ x^(s-1) e^(-rx) dx from 0 to t is γ(s, rt)/r^s, and from t to ∞ is Γ(s, rt)/r^s."""
    x, (lower, upper, _), facts = kernel.variable, kernel.support, kernel.facts
    if not kernel.has_shape({x}, {x}) or not facts.nonnegative(lower) or kernel.support == POSITIVE_REALS:
        return None
    s, r = successor(kernel.power_of(x)), -kernel.exponent[x]
    if is_whole(difference(s, S.One)) and s <= LARGEST_SHAPE:
        return None
    from_zero = (positive(s),) if lower is S.Zero else ()
    if is_endless(upper) or facts.positive(r):
        far = S.Infinity if is_endless(upper) else product(r, upper)
        near = product(r, lower)
        if from_zero:
            value = lower_gamma(s, far)
        elif not is_endless(far) and lies_above(s, far):
            value = difference(lower_gamma(s, far), lower_gamma(s, near))
        else:
            value = difference(upper_gamma(s, near), upper_gamma(s, far))
        return Move(
            say("incomplete gamma integral"), product(value, power(r, -s)), needs=(*from_zero, positive(r))
        )
    if is_whole(-s) and -s <= LARGEST_SHAPE and not from_zero:
        antiderivative = sympy.Ei(-r * x, evaluate=False)
        for j in range(1, 1 - s):
            antiderivative = -(exp(-r * x) / x**j + r * antiderivative) / j
        return between_ends(kernel, antiderivative, "exponential integral", unless=(r,))
    if from_zero or facts.positive(s) or (s.is_Rational and not s.is_Integer):
        ends = ((upper, 1),) if from_zero else ((upper, 1), (lower, -1))
        value = sum(side * t**s / s * pfq([s], [s + 1], -r * t) for t, side in ends)
        return Move(say("Kummer's integral"), value, needs=from_zero)
    return None


def gamma_with_wave(kernel: Kernel) -> Move | None:
    """∫₀^∞ x^(s-1) e^(-rx) cos(ωx + φ) dx = Γ(s) cos(s atan(ω/r) + φ) / (r² + ω²)^(s/2)."""
    x, found = kernel.variable, wave_of(kernel, kernel.powers)
    if not found or kernel.support != POSITIVE_REALS or not kernel.has_shape({x, found[0]}, {x}):
        return None
    wave, (phase, omega) = found
    s, r = successor(kernel.power_of(x)), -kernel.exponent[x]
    turn, pure_sine = sympy.atan(omega / r), wave.func is sympy.sin and phase == 0
    value = turn if s == 0 else gamma_of(s) * wave.func(s * turn + phase) * power(r**2 + omega**2, -s / 2)
    return Move(
        say("gamma integral with a complex rate"),
        value,
        needs=(positive(s + 1 if pure_sine else s), positive(r)),
        unless=(s,) if pure_sine and s != 0 else (),
    )


def kummer_integral(kernel: Kernel) -> Move | None:
    """∫₀¹ x^(a-1) (1-x)^(b-1) e^(cx) dx = B(a, b) 1F1(a; a + b; c), for a, b > 0."""
    x = kernel.variable
    if kernel.support[:2] != (0, 1) or not kernel.has_shape({x, one_minus(x)}, {x}):
        return None
    a, b = successor(kernel.power_of(x)), successor(kernel.power_of(one_minus(x)))
    value = call(sympy.beta, a, b) * hypergeometric([a], [a + b], kernel.exponent[x], kernel.facts)
    c, d, z = kernel.fresh("c", "r", "v"), kernel.fresh("d", "s", "w"), kernel.fresh("z", "g")
    identity = we_use(
        "Kummer's integral",
        kernel.shown(times(one_less(x, c), one_less(one_minus(x), d), Applied(exp, (z * x,)))),
        times(Applied(sympy.beta, (c, d)), pfq([c], [c + d], z)),
        positives=(c, d),
    )
    return Move(say("Kummer's integral"), value, needs=(positive(a), positive(b)), preamble=identity)


def tricomi_integral(kernel: Kernel) -> Move | None:
    """∫₀^∞ x^(a-1) (1 + x)^p e^(-zx) dx = Γ(a) U(a, a + p + 1, z), for a, z > 0.

    U is an incomplete gamma function for p = -1, Bessel functions for a whole p - a, and else a 2F0.
    """
    x = kernel.variable
    bases = [base for base in kernel.linear if base != x and base in kernel.essential]
    if kernel.support != POSITIVE_REALS or len(bases) != 1 or x not in kernel.essential:
        return None
    if not kernel.has_shape({x, *bases}, {x}):
        return None
    (beta, alpha), p = kernel.linear[bases[0]], kernel.powers[bases[0]]
    a, rate = successor(kernel.powers[x]), -kernel.exponent[x]
    z = rate * beta / alpha
    if p == -1:
        u = exp(z) * upper_gamma(1 - a, z)
    elif (
        (gap := p - a + 1).is_Integer
        and abs(gap) <= LARGEST_SHAPE
        and (gap >= 0 or kernel.facts.positive(p + 1))
    ):
        # A spare factor x is -d/dz, and a spare 1 + x is 1 - d/dz.
        least = a + min(gap, 0)
        u = Mul(exp(x / 2), x ** (S.Half - least), bessel_k(least - S.Half, x / 2), 1 / sqrt(pi))
        for _ in range(abs(gap)):
            u = (u if gap > 0 else 0) - derivative(u, x)
        u = kernel.at(u, z) * gamma_of(least) / gamma_of(a)
    else:
        u = power(z, -a) * pfq([a, -p], [], -1 / z)
    value = power(beta, p) * power(beta / alpha, a) * call(gamma, a) * u
    return Move(say("Tricomi's integral"), value, needs=tuple(map(positive, (a, rate, alpha, beta))))
