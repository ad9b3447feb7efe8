"""Integrals of exp(-ax² + bx)."""

from __future__ import annotations

import math

import sympy
from sympy import Expr, S, erf, erfc, exp, pi, sqrt

from symbayes.algebra.build import (
    difference,
    exponential,
    negative,
    power,
    product,
    quotient,
    ratio,
    signed,
    square,
    square_root,
    successor,
    sum_of,
    unevaluated,
)
from symbayes.algebra.conditions import POSITIVE_REALS, REALS, positive
from symbayes.algebra.terms import gamma_of
from symbayes.calculus.derivative import derivative
from symbayes.calculus.kernel import Kernel
from symbayes.calculus.masters.elementary import between_ends, infinite_ends, wave_of
from symbayes.calculus.masters.identity import raised, we_use
from symbayes.calculus.move import Move
from symbayes.calculus.special import is_whole, lies_above, pfq
from symbayes.display.step import say
from symbayes.display.tree import Applied, Over, equation, times

HIGHEST_REDUCED_POWER = 12
FAR_OUT = S(3)


def gaussian_integral(kernel: Kernel) -> Move | None:
    """∫ x^n e^(-ax²) dx over the line is √(π/a) (n-1)!!/(2a)^(n/2) for an even n, and 0 for an odd one."""
    x = kernel.variable
    n = kernel.power_of(x)
    if kernel.support != REALS or not is_whole(n) or not kernel.has_shape({x}, {square(x)}):
        return None
    a = negative(kernel.exponent[square(x)])
    if n.p % 2:
        return Move(
            say("an odd function integrates to zero"),
            needs=(positive(a),),
            plural="Gaussian integrals; odd powers vanish",
        )
    scale = a if a.is_Rational else kernel.fresh("c", "r", "v")
    bell = Applied(exp, (product(S.NegativeOne, scale, square(x)),))
    positives = () if a.is_Rational else (scale,)
    odds = S(math.prod(range(1, n.p, 2)))
    value = product(odds, power(product(S(2), a), S(-n.p // 2)), kernel.root(quotient(pi, a)))
    if n == 0:
        identity = we_use(
            "the Gaussian integral", kernel.shown(bell), square_root(quotient(pi, scale)), positives=positives
        )
        return Move(say("Gaussian integral"), value, needs=(positive(a),), preamble=identity)
    m = kernel.fresh("m", "j", "k")
    factorials = Over(
        Applied(sympy.factorial, (2 * m,)),
        times(raised(product(ratio(4), scale), m), Applied(sympy.factorial, (m,))),
    )
    identity = we_use(
        "the even moments of the Gaussian integral",
        kernel.shown(times(raised(x, 2 * m), bell)),
        times(factorials, square_root(quotient(pi, scale))),
        positives=positives,
    )
    return Move(
        say("Gaussian integral, {}", equation(m, n / 2)), value, needs=(positive(a),), preamble=identity
    )


def partial_gaussian(kernel: Kernel) -> Move | None:
    """∫ x^n e^(-ax²) dx = -x^(n-1) e^(-ax²)/(2a) + (n-1)/(2a) ∫ x^(n-2) e^(-ax²) dx, down to an erf."""
    x = kernel.variable
    n = kernel.power_of(x)
    if not is_whole(n) or n > HIGHEST_REDUCED_POWER or not kernel.has_shape({x}, {square(x)}):
        return None
    if kernel.support == POSITIVE_REALS and n > 1:
        return None
    a, far = negative(kernel.exponent[square(x)]), infinite_ends(kernel)
    weight, boundary = S.One, S.Zero
    for j in range(n.p - 1, -1, -2):
        weight = quotient(weight, product(S(2), a))
        boundary, weight = difference(boundary, product(weight, power(x, S(j)))), product(weight, S(j))
    # Each antiderivative of the bell is chosen to vanish at an infinite end, so that a tail cancels nothing.
    if weight is S.Zero:
        bell = S.Zero
    elif far or kernel.facts.positive(a):
        z = product(kernel.root(a), x)
        side = next(iter(far.values())) if far else _tail(kernel, z)
        area = signed(-side, unevaluated(erfc, signed(side, z))) if side else unevaluated(erf, z)
        bell = product(S.Half, kernel.root(quotient(pi, a)), area)
    elif kernel.facts.positive(-a):
        bell = sqrt(-pi / a) / 2 * sympy.erfi(sqrt(-a) * x, evaluate=False)
    else:
        bell = x * pfq([S.Half], [3 * S.Half], -a * x**2)
    reason = "antiderivative" if kernel.power_of(x) < 2 else "integrate by parts"
    if not kernel.powers and kernel.support in (POSITIVE_REALS, (-S.Infinity, S.Zero, False)):
        return Move(say("half the Gaussian integral"), kernel.root(quotient(pi, a)) / 2, needs=(positive(a),))
    return between_ends(
        kernel,
        sum_of(product(boundary, exponential(product(negative(a), square(x)))), product(weight, bell)),
        reason,
        limits=dict.fromkeys(far, S.Zero),
        needs=(positive(a),) if far else (),
        unless=(a,) if kernel.powers and not far else (),
    )


def _tail(kernel: Kernel, z: Expr) -> int:
    """1 or -1 if the range lies far out on that side, and otherwise 0."""
    ends = ((1, kernel.lower), (-1, kernel.upper))
    return next((side for side, end in ends if lies_above(signed(side, kernel.at(z, end)), FAR_OUT)), 0)


def gaussian_with_erf(kernel: Kernel) -> Move | None:
    """∫ e^(-ax²) erf(αx + β) dx over the line is √(π/a) erf(β √(a/(a + α²))), and likewise for erfc."""
    x = kernel.variable
    if (
        kernel.support != REALS
        or list(kernel.powers.values()) != [1]
        or kernel.exponent.keys() != {square(x)}
    ):
        return None
    (base,) = kernel.powers
    line = kernel.line(base.args[0]) if base.func in (erf, erfc) else None
    if line is None:
        return None
    a = negative(kernel.exponent[square(x)])
    value = kernel.root(quotient(pi, a)) * base.func(line.intercept * sqrt(a) / sqrt(a + line.slope**2))
    return Move(say("Gaussian average of an error function"), value, needs=(positive(a),))


def gaussian_with_wave(kernel: Kernel) -> Move | None:
    """∫ e^(-ax²) cos(ωx + φ) dx over the line is √(π/a) e^(-ω²/4a) cos φ. A factor x is a derivative in ω."""
    x, found = kernel.variable, wave_of(kernel, kernel.powers)
    n = kernel.power_of(x)
    if not found or not is_whole(n) or not kernel.has_shape({x, found[0]}, {square(x)}):
        return None
    wave, (phase, omega) = found
    even = phase == 0 and (n % 2 == 0) == (wave.func is sympy.cos)
    if kernel.support != REALS and not (even and kernel.support == POSITIVE_REALS):
        return None
    a = negative(kernel.exponent[square(x)])
    transform: Expr = exp(-(x**2) / (4 * a))
    for _ in range(n):
        transform = derivative(transform, x)
    value = kernel.root(quotient(pi, a)) * kernel.at(transform, omega) * wave.func(phase - n * pi / 2)
    share = S.One if kernel.support == REALS else S.Half
    return Move(say("Fourier transform of a Gaussian"), share * value, needs=(positive(a),))


def parabolic_cylinder(kernel: Kernel) -> Move | None:
    """∫₀^∞ x^(s-1) e^(-ax² + bx) dx, by the even and odd terms of the series for e^(bx)."""
    x = kernel.variable
    if (
        kernel.support != POSITIVE_REALS
        or x not in kernel.essential
        or not kernel.has_shape({x}, {x, square(x)})
    ):
        return None
    s, a, b = successor(kernel.powers[x]), negative(kernel.exponent[square(x)]), kernel.exponent[x]
    z = b**2 / (4 * a)
    even = gamma_of(s / 2) * pfq([s / 2], [S.Half], z)
    odd = b / sqrt(a) * gamma_of((s + 1) / 2) * pfq([(s + 1) / 2], [3 * S.Half], z)
    value = (even + odd) / (2 * power(a, s / 2))
    return Move(say("parabolic cylinder integral"), value, needs=(positive(s), positive(a)))
