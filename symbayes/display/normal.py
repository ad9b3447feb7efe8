"""The error function rewritten as the standard normal distribution function."""

from __future__ import annotations

import sympy
from sympy import Basic, Expr, Mul, S, sqrt

from symbayes.algebra.build import call
from symbayes.display.arrange import Arranger, is_negative

_ERROR_FUNCTIONS = frozenset((sympy.erf, sympy.erfc, sympy.erfinv))


class Phi(Expr):
    """Φ(z) = (1 + erf(z/√2))/2."""

    is_commutative = True


class Probit(Expr):
    """The inverse of Φ."""

    is_commutative = True


def with_phi(expr: Basic, arranger: Arranger) -> Basic:
    """The same value, with erf, erfc and erfinv written by Φ. The halves cancel as the sum is rebuilt."""
    if not _holds_erf(expr):
        return expr
    arguments = [with_phi(argument, arranger) for argument in expr.args]
    if isinstance(expr, sympy.erfinv):
        return Probit((arguments[0] + 1) / 2) / sqrt(2)
    if isinstance(expr, sympy.erf | sympy.erfc):
        z = _standardised(arguments[0])
        sign = _direction(z, arranger)
        if isinstance(expr, sympy.erf):
            return sign * (2 * Phi(sign * z) - 1)
        return 2 * Phi(-z) if sign < 0 else 2 - 2 * Phi(z)
    return call(expr.func, *arguments)


def _holds_erf(expr: Basic) -> bool:
    parts = [expr]
    for part in parts:
        parts += part.args
    return not _ERROR_FUNCTIONS.isdisjoint(map(type, parts))


def _standardised(u: Expr) -> Expr:
    """√2 u, with the factor carried into a sum that holds its own √2."""
    factors = Mul.make_args(u)
    for total in factors:
        if total.is_Add and all(sqrt(2) in Mul.make_args(term) for term in total.args):
            scaled = total.func(*(term * sqrt(2) for term in total.args))
            return Mul(scaled, *(factor for factor in factors if factor is not total))
    return u * sqrt(2)


def _direction(z: Expr, arranger: Arranger) -> int:
    sign = 1
    for factor in Mul.make_args(z):
        if factor.is_Add:
            sign *= arranger.centred(factor) or arranger.latest_sign(factor)
        elif factor is S.NegativeInfinity or is_negative(factor):
            sign = -sign
    return sign
