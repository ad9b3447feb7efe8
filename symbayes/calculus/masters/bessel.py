"""Integrals that give Bessel functions, and integrals round the circle."""

from __future__ import annotations

import sympy
from sympy import Expr, S, cos, erfc, exp, log, pi, sin, sqrt

from symbayes.algebra.build import (
    call,
    negative,
    power,
    product,
    quotient,
    reciprocal,
    square_root,
    substitute,
    successor,
    sum_of,
    unevaluated,
)
from symbayes.algebra.conditions import POSITIVE_REALS, REALS, positive
from symbayes.algebra.rational import is_zero
from symbayes.algebra.terms import Term, gamma_of
from symbayes.calculus.derivative import derivative
from symbayes.calculus.kernel import Kernel
from symbayes.calculus.masters.elementary import wave_of
from symbayes.calculus.masters.identity import one_less, raised, we_use
from symbayes.calculus.move import Move
from symbayes.calculus.special import LARGEST_BETA_SHAPE, bessel_k, is_endless, is_whole, upper_gamma
from symbayes.display.step import say
from symbayes.display.tree import Applied, Over, equation, times


def _is_half_odd(p: Expr) -> bool:
    return bool(p.is_Rational and p.q == 2 and abs(p) < LARGEST_BETA_SHAPE)


def bessel_k_integral(kernel: Kernel) -> Move | None:
    """∫₀^∞ x^(p-1) e^(-ax - b/x) dx = 2 (b/a)^(p/2) K_p(2√(ab)), for a, b > 0.

    A factor log x is the derivative in p, which is known where p is half of an odd number.
    """
    x = kernel.variable
    if kernel.support != POSITIVE_REALS or x not in kernel.exponent or len(kernel.exponent) != 2:
        return None
    logarithm, inverse = unevaluated(log, x), reciprocal(x)
    p, logs = successor(kernel.power_of(x)), kernel.power_of(logarithm)
    if not kernel.has_shape({x, logarithm}, {x, inverse}) or not (
        logs == 0 or (logs == 1 and _is_half_odd(p))
    ):
        return None
    a, b = -kernel.exponent[x], -kernel.exponent[inverse]
    needs = (positive(a), positive(b))
    kernel = kernel.given(*needs)
    z = product(S(2), kernel.root(product(a, b)))
    scale = product(S(2), (Term.of(quotient(b, a), kernel.facts) ** product(S.Half, p)).expr)
    if logs:
        value = scale * (log(b / a) / 2 * bessel_k(p, z) + _slope_in_order(p, z))
        return Move(say("Bessel integral, differentiated in its order"), value, needs=needs)
    c, r, s = kernel.fresh("c", "v", "w"), kernel.fresh("r", "g"), kernel.fresh("s", "h")
    identity = we_use(
        "the integral for the modified Bessel function",
        kernel.shown(times(one_less(x, c), Applied(exp, (negative(sum_of(product(r, x), quotient(s, x))),)))),
        times(
            S(2),
            raised(Over(s, r), product(S.Half, c)),
            call(sympy.besselk, c, product(S(2), square_root(product(r, s)))),
        ),
        positives=(r, s),
    )
    shown = times(scale, unevaluated(sympy.besselk, p, z))
    finish = say("Bessel functions of half-odd order") if _is_half_odd(p) else None
    reason = say("Bessel integral, {}", equation(c, p))
    return Move(
        reason, product(scale, bessel_k(p, z)), needs=needs, shown=shown, preamble=identity, finish=finish
    )


def _slope_in_order(p: Expr, z: Expr) -> Expr:
    """∂K_p(z)/∂p, from its value at p = 1/2 and the derivative of K_p = K_(p-2) + 2(p-1)/z K_(p-1)."""
    if p < 0:
        return -_slope_in_order(-p, z)
    if p == S.Half:
        return sqrt(pi / 2) / sqrt(z) * exp(z) * upper_gamma(S.Zero, 2 * z)
    return _slope_in_order(p - 2, z) + 2 / z * (bessel_k(p - 1, z) + (p - 1) * _slope_in_order(p - 1, z))


def partial_bessel(kernel: Kernel) -> Move | None:
    """The same integrand from 0 to t, or from t to ∞, where p is half of an odd number.

    For p = ±1/2 it is a pair of erfc terms, and d(x^p e^(-ax - b/x)) relates p - 1, p and p + 1.
    """
    x, (lower, upper, _) = kernel.variable, kernel.support
    p = successor(kernel.power_of(x))
    if (
        not _is_half_odd(p)
        or not kernel.has_shape({x}, {x, reciprocal(x)})
        or not kernel.facts.nonnegative(lower)
    ):
        return None
    if kernel.support == POSITIVE_REALS:
        return None
    a, b = -kernel.exponent[x], -kernel.exponent[1 / x]
    side = 1 if is_endless(upper) else -1

    def area(p: Expr, t: Expr) -> Expr:
        """From t out to ∞ (side 1), or in to 0 (side -1)."""
        if abs(p) == S.Half:
            near = exp(-2 * sqrt(a * b)) * erfc(side * (sqrt(a * t) - sqrt(b / t)), evaluate=False)
            far = exp(2 * sqrt(a * b)) * erfc(sqrt(a * t) + sqrt(b / t), evaluate=False)
            return sqrt(pi) / (2 * sqrt(a if p > 0 else b)) * (near + 2 * p * side * far)
        q = p - 1 if p > 0 else p + 1
        known = q * area(q, t) + side * t**q * exp(-a * t - b / t)
        return (known + b * area(q - 1, t)) / a if p > 0 else (a * area(q + 1, t) - known) / b

    value = area(p, lower) if side == 1 else area(p, upper) - (0 if lower is S.Zero else area(p, lower))
    return Move(say("incomplete Bessel integral"), value, needs=(positive(a), positive(b)))


def basset_integral(kernel: Kernel) -> Move | None:
    """∫₀^∞ cos(ωx) (x² + c²)^(-ν-1/2) dx = √π (ω/2c)^ν K_ν(cω)/Γ(ν + 1/2)."""
    found = wave_of(kernel, kernel.powers)
    if not found or len(kernel.powers) != 2 or len(kernel.polynomials) != 1 or kernel.exponent:
        return None
    wave, (phase, omega) = found
    ((base, coefficients),) = kernel.polynomials.items()
    even = phase == 0 and wave.func is cos and kernel.support == POSITIVE_REALS
    if len(coefficients) != 3 or coefficients[1] != 0 or not (even or kernel.support == REALS):
        return None
    beta, _, alpha = coefficients
    order, c, size = -kernel.powers[base] - S.Half, sqrt(beta / alpha), call(sympy.Abs, omega)
    half = sqrt(pi) * power(size / (2 * c), order) * bessel_k(order, c * size) / gamma_of(order + S.Half)
    value = (1 if even else 2 * wave.func(phase)) * power(alpha, kernel.powers[base]) * half
    return Move(
        say("Basset's integral"), value, needs=tuple(map(positive, (order, alpha, beta))), unless=(omega,)
    )


def round_the_circle(kernel: Kernel) -> Move | None:
    """With θ = ωx + φ running over one period, and a whole n,

    ∫ e^(κ cos θ) cos nθ dθ = 2π I_n(κ), and
    ∫ cos nθ / (a + b cos θ) dθ = 2π ρ^n / √(a² - b²) with ρ = -b/(a + √(a² - b²)).
    Higher powers of the denominator are derivatives in a. Half a period from θ = 0 gives half of each.
    """
    if not kernel.applying(sin, cos) or is_endless(kernel.lower) or is_endless(kernel.upper):
        return None
    x, length = kernel.variable, kernel.upper - kernel.lower
    found = wave_of(kernel, kernel.powers)
    others = {base: e for base, e in kernel.powers.items() if not found or base != found[0]}
    if len(others) + bool(kernel.exponent) != 1 or not all(is_whole(-e) for e in others.values()):
        return None
    parts = dict(kernel.exponent or kernel.parts_of(next(iter(others))))
    a = parts.pop(S.One, S.Zero)
    swings = {f.func: weight for f, weight in parts.items() if f.func in (sin, cos)}
    arguments = {f.args for f in parts}
    angle = kernel.line(arguments.pop()[0]) if len(swings) == len(parts) and len(arguments) == 1 else None
    if angle is None:
        return None
    # A cos θ + B sin θ is b cos(θ - peak).
    if len(swings) == 2:
        b = sqrt(swings[cos] ** 2 + swings[sin] ** 2)
        peak = 2 * sympy.atan(swings[sin] / (b + swings[cos]))
    else:
        b, peak = next(iter(swings.values())), pi / 2 if sin in swings else S.Zero
    start = angle.intercept - peak
    wave, (phase, omega) = found or (cos(x), (S.Zero, S.Zero))
    n = omega / angle.slope
    offset = phase - n * start
    if not n.is_Integer and not (kernel.exponent and kernel.facts.is_integer(n)):
        return None
    turns = sympy.Abs(sympy.expand(length * angle.slope / (2 * pi)))
    from_peak = ((start + angle.slope * kernel.lower) / pi).is_Integer and is_zero(wave.func(offset + pi / 2))
    if not (turns.is_Integer or (from_peak and (2 * turns).is_Integer)):
        return None
    weight = length * wave.func(offset)
    if len(swings) == 2 and n.is_Integer:
        turned = sympy.expand_trig(wave.func(phase - n * angle.intercept + n * x))
        weight = length * substitute(turned, {cos(x): swings[cos] / b, sin(x): swings[sin] / b})
    if kernel.exponent:
        value = exp(a) * sympy.besseli(abs(n) if n.is_Integer else n, b, evaluate=False)
        return Move(say("Bessel's integral"), weight * value)
    root = sqrt(x**2 - b**2)
    mean = (-b / (x + root)) ** abs(n) / root
    for j in range(1, -next(iter(others.values()))):
        mean = -derivative(mean, x) / j
    return Move(
        say("Poisson's integral"), weight * substitute(mean, {x: a}), needs=(positive(a - b), positive(a + b))
    )
