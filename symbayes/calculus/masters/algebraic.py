"""Rational functions, and square roots of β + αx²."""

from __future__ import annotations

from dataclasses import replace

from sympy import Expr, S, acos, asin, asinh, atan, log, pi, sin, sqrt

from symbayes.algebra.build import call, power, product, quotient, signed, successor, sum_of, unevaluated
from symbayes.algebra.conditions import POSITIVE_REALS, REALS, positive
from symbayes.algebra.contents import symbols_of
from symbayes.algebra.terms import Term, gamma_of
from symbayes.calculus.fractions import Fraction, partial_fractions
from symbayes.calculus.kernel import Kernel
from symbayes.calculus.masters.elementary import between_ends, infinite_ends
from symbayes.calculus.move import Move
from symbayes.calculus.shapes import regrouped
from symbayes.calculus.special import LARGEST_BETA_SHAPE, is_whole
from symbayes.display.step import Line, say
from symbayes.display.tree import Plus


def rational_function(kernel: Kernel) -> Move | None:
    """By partial fractions, whose antiderivatives are logarithms, arctangents and rational functions.

    At an infinite end, where the degree is -2 or less, the multiples of log|x| cancel.
    """
    x, far = kernel.variable, infinite_ends(kernel)
    if kernel.exponent or not kernel.essential or kernel.powers.keys() != kernel.polynomials.keys():
        return None
    if not all(e.is_Integer for e in kernel.powers.values()):
        return None
    if far and sum((len(c) - 1) * kernel.powers[base] for base, c in kernel.polynomials.items()) > -2:
        return None
    signs = {base: kernel.inside.sign(base) for base in kernel.essential}
    if any(
        not sign or any(kernel.vanishes(base, end) for end in kernel.support[:2])
        for base, sign in signs.items()
    ):
        return None
    found = partial_fractions(kernel)
    if found is None:
        return None
    terms = [c * x ** (j + 1) / (j + 1) for j, c in enumerate(found.quotient)]
    limits = dict.fromkeys(far, S.Zero)
    for fraction in found.fractions:
        integrated = _antiderivative(kernel, fraction, signs[fraction.base] or 1)
        if integrated is None:
            return None
        terms.append(integrated[0])
        for end, side in far.items():
            limits[end] += integrated[1][side]
    move = between_ends(kernel, sum_of(*terms), "antiderivative", limits=limits, unless=found.unless)
    if len(apart := found.terms(x)) == 1:
        return move
    before = (Line(kernel.shown(Plus(apart)), say("partial fractions")), *move.before)
    return replace(move, before=before)


def _antiderivative(kernel: Kernel, fraction: Fraction, sign: int) -> tuple[Expr, dict[int, Expr]] | None:
    """Also its limits at ±∞, with log|x| left out."""
    x, base, m = kernel.variable, fraction.base, fraction.power
    *lower_terms, leading = kernel.polynomials[base]
    linear = len(lower_terms) == 1
    # The part of the numerator that is a multiple of the base's derivative.
    multiple = quotient(fraction.numerator[-1], leading if linear else 2 * leading)
    total = product(
        multiple, call(log, signed(sign, base)) if m == 1 else quotient(power(base, S(1 - m)), S(1 - m))
    )
    limits = {
        side: product(multiple, call(log, signed(sign * (side if linear else 1), leading)))
        if m == 1
        else S.Zero
        for side in (1, -1)
    }
    if linear:
        return total, limits
    c, b = lower_terms
    gap, slope = 4 * leading * c - b**2, 2 * leading * x + b
    if not kernel.facts.positive(gap):
        return None
    weight = fraction.numerator[0] - multiple * b
    for j in range(m - 1, 0, -1):
        total += weight * slope / (j * gap * base**j)
        weight *= 2 * leading * (2 * j - 1) / (j * gap)
    root = kernel.root(gap)
    angle, weight = (
        unevaluated(atan, Term.of(quotient(slope, root), kernel.facts).expr),
        quotient(weight, root),
    )
    ends = {side: sum_of(limit, product(weight, pi, S(side * sign))) for side, limit in limits.items()}
    return sum_of(total, product(S(2), weight, angle)), ends


def radical(kernel: Kernel) -> Move | None:
    """x^n Q^p for Q = β + αx² with β > 0, where p is half of an odd number or n is 1.

    d(x^(n-1) Q^(p+1)) lowers n by two, and d(x Q^(p+1)) moves p by one, down to an inverse sine.
    """
    x, n, far = kernel.variable, kernel.power_of(kernel.variable), infinite_ends(kernel)
    if kernel.exponent or not is_whole(n) or n > LARGEST_BETA_SHAPE or not kernel.essential:
        return None
    kernel = regrouped(kernel)
    bases = [base for base in kernel.powers if base != x]
    coefficients = kernel.polynomials.get(bases[0], []) if len(bases) == 1 else []
    if len(coefficients) != 3 or coefficients[1] != 0 or not kernel.inside.positive(bases[0]):
        return None
    (beta, _, alpha), q, p = coefficients, bases[0], kernel.powers[bases[0]]
    zeros = [end for end in kernel.support[:2] if kernel.vanishes(q, end)]
    needs = (*(positive(p + 1) for _ in zeros), *(positive(-2 * p - n - 1) for _ in far))
    if n == 1 and p != -1 and len(far) < 2:
        antiderivative, limits = q ** (p + 1) / (2 * alpha * (p + 1)), dict.fromkeys((*zeros, *far), S.Zero)
        unless = (alpha,) if needs else (alpha, p + 1)
        return between_ends(
            kernel, antiderivative, "antiderivative", limits=limits, needs=needs, unless=unless
        )
    sign = kernel.facts.sign(alpha)
    if not (
        p.is_Rational and p.q == 2 and abs(p) < LARGEST_BETA_SHAPE and sign and kernel.facts.positive(beta)
    ):
        return None

    def reduced(n: Expr, p: Expr) -> Expr:
        if n == 1:
            return q ** (p + 1) / (2 * alpha * (p + 1))
        if n > 1:
            return (reduced(n - 2, p + 1) - beta * reduced(n - 2, p)) / alpha
        if p > 0:
            return (x * q**p + 2 * p * beta * reduced(n, p - 1)) / (2 * p + 1)
        if p < -1:
            return ((2 * p + 3) * reduced(n, p + 1) - x * q ** (p + 1)) / (2 * beta * (p + 1))
        angle = (asinh if sign == 1 else asin)(kernel.root(sign * alpha / beta) * x)
        return angle / kernel.root(sign * alpha)

    if n > 3 or len(far) + len(zeros) == 2 or (far and n > 0):
        return None
    antiderivative = reduced(n, p)
    # Towards ±∞ only x/√Q survives, and the recurrence multiplies it by a constant.
    weight = S.One / beta
    for j in range(1, int(-p - S.Half) if far else 0):
        weight *= 2 * j / (beta * (2 * j + 1))
    limits = {end: side * weight / sqrt(alpha) for end, side in far.items()}
    return between_ends(kernel, antiderivative, "antiderivative", limits=limits, needs=needs)


def rational_mellin(kernel: Kernel) -> Move | None:
    """∫₀^∞ x^(s-1) R(x) dx for a rational R, by partial fractions, each continued analytically in s.

    1/(x + r)^m gives r^(s-m) B(s, m - s), and
    1/(x² + 2rx cos θ + r²) gives π r^(s-2) sin((1-s)θ)/(sin θ sin πs).
    """
    x, s = kernel.variable, successor(kernel.power_of(kernel.variable))
    others = {base: e for base, e in kernel.powers.items() if base != x}
    if (
        kernel.support != POSITIVE_REALS
        or kernel.exponent
        or s.is_Integer
        or others.keys() - kernel.polynomials.keys()
    ):
        return None
    below = [kernel.polynomials[base] for base in others if base in kernel.essential]
    if not all(e.is_Integer for e in others.values()) or not (
        len(below) > 1 or any(len(c) == 3 and c[1] != 0 for c in below)
    ):
        return None
    found = partial_fractions(kernel)
    if found is None or not all(kernel.facts.positive(c[0]) and kernel.facts.positive(c[-1]) for c in below):
        return None
    terms = []
    for numerator, base, m in found.fractions:
        match kernel.polynomials[base]:
            case [b, a]:
                terms.append(
                    numerator[0] * b**-m * power(b / a, s) * gamma_of(s) * gamma_of(m - s) / gamma_of(S(m))
                )
            case [c, b, a] if m == 1 and kernel.facts.positive(gap := 4 * a * c - b**2):
                theta = acos(b / (2 * sqrt(a * c)))
                for weight, t in zip(numerator, (s, s + 1), strict=True):
                    terms.append(
                        weight
                        * 2
                        * pi
                        * power(c / a, (t - 1) / 2)
                        * sin((1 - t) * theta)
                        / (sqrt(gap) * sin(pi * t))
                    )
            case _:
                return None
    decay = -sum((len(kernel.polynomials[base]) - 1) * e for base, e in others.items())
    # Where s is a number but for a small symbol, the caller takes the limit at such a pole.
    poles = () if symbols_of(s) <= kernel.small else tuple(s - j for j in range(1, decay))
    needs = (positive(s), positive(decay - s))
    return Move(
        say("partial fractions, then beta integrals"),
        sum_of(*terms),
        needs=needs,
        unless=(*found.unless, *poles),
    )


def cauchy_logarithm(kernel: Kernel) -> Move | None:
    """∫ log((x - m)² + r²) / ((x - c)² + s²) dx over the line is (π/s) log((c - m)² + (r + s)²).

    This is Poisson's formula for the half-plane, where log|z - m + ir| is harmonic.
    """
    exponents = {e: base for base, e in kernel.powers.items()}
    if kernel.support != REALS or kernel.exponent or len(kernel.powers) != 2 or exponents.keys() != {1, -1}:
        return None
    if exponents[1].func is not log:
        return None
    shapes = []
    for quadratic in (exponents[1].args[0], exponents[-1]):
        match kernel.coefficients(quadratic):
            case [c, b, a] if kernel.facts.positive(a) and kernel.facts.positive(4 * a * c - b**2):
                shapes.append((a, -b / (2 * a), kernel.root(4 * a * c - b**2) / (2 * a)))
            case _:
                return None
    (inner, m, r), (outer, c, s) = shapes
    return Move(say("Poisson's integral"), pi / (outer * s) * log(inner * ((c - m) ** 2 + (r + s) ** 2)))
