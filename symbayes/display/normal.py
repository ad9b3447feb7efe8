"""The error function rewritten as the standard normal distribution function."""

from __future__ import annotations

import sympy
from sympy import Basic, Expr, Mul, S

from symbayes.algebra.build import call, negative, product, quotient, signed, square_root, sum_of
from symbayes.algebra.contents import holds
from symbayes.display.arrange import Arranger, is_negative

_ROOT_TWO = square_root(S(2))


class Phi(Expr):
    """Φ(z) = (1 + erf(z/√2))/2."""

    is_commutative = True


class Probit(Expr):
    """The inverse of Φ."""

    is_commutative = True


def with_phi(expr: Basic, arranger: Arranger) -> Basic:
    """The same value, with erf, erfc and erfinv written by Φ. The halves cancel as the sum is rebuilt."""
    if not holds(expr, sympy.erf, sympy.erfc, sympy.erfinv):
        return expr
    arguments = [with_phi(argument, arranger) for argument in expr.args]
    if isinstance(expr, sympy.erfinv):
        return quotient(Probit((arguments[0] + 1) / 2), _ROOT_TWO)
    if isinstance(expr, sympy.erf | sympy.erfc):
        z = _standardised(arguments[0])
        sign = _direction(z, arranger)
        if isinstance(expr, sympy.erf):
            return sign * (2 * Phi(signed(sign, z)) - 1)
        return 2 * Phi(negative(z)) if sign < 0 else 2 - 2 * Phi(z)
    return call(expr.func, *arguments)


def _standardised(u: Expr) -> Expr:
    """√2 u, with the factor carried into a sum that holds its own √2."""
    factors = Mul.make_args(u)
    for total in factors:
        if total.is_Add and all(_ROOT_TWO in Mul.make_args(term) for term in total.args):
            scaled = sum_of(*(product(term, _ROOT_TWO) for term in total.args))
            return product(scaled, *(factor for factor in factors if factor is not total))
    return product(u, _ROOT_TWO)


def _direction(z: Expr, arranger: Arranger) -> int:
    sign = 1
    for factor in Mul.make_args(z):
        if factor.is_Add:
            sign *= arranger.centred(factor) or arranger.latest_sign(factor)
        elif factor is S.NegativeInfinity or is_negative(factor):
            sign = -sign
    return sign
