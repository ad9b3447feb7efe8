"""Differentiation without SymPy's assumption queries."""

from __future__ import annotations

import sympy
from sympy import Expr, S, Symbol, exp, gamma, log, polygamma

from symbayes.algebra.build import call, difference, power, product, sum_of, unevaluated
from symbayes.algebra.contents import holds


def derivative(expr: Expr, x: Symbol) -> Expr:
    """d expr/dx. Where no formula is known, the result holds a `Derivative`."""
    if expr == x:
        return S.One
    if not holds(expr, x):
        return S.Zero
    arguments = expr.args
    slopes = [(i, derivative(a, x)) for i, a in enumerate(arguments) if holds(a, x)]
    if expr.is_Add:
        return sum_of(*(slope for _, slope in slopes))
    if expr.is_Mul:
        return sum_of(*(product(*arguments[:i], slope, *arguments[i + 1 :]) for i, slope in slopes))
    partials = [_partial(expr, i) for i, _ in slopes]
    if any(partial is None for partial in partials):
        return sympy.Derivative(expr, x)
    return sum_of(*(product(partial, slope) for partial, (_, slope) in zip(partials, slopes, strict=True)))


def digamma(z: Expr, order: Expr = S.Zero) -> Expr:
    return call(polygamma, order, z) if z.is_number else unevaluated(polygamma, order, z)


_IN_LAST_ARGUMENT = (
    *(sympy.sin, sympy.cos, sympy.tan, sympy.asin, sympy.acos, sympy.atan, sympy.asinh, sympy.atanh),
    *(sympy.sinh, sympy.cosh, sympy.tanh, sympy.erf, sympy.erfc, sympy.erfi, sympy.Ei),
    *(sympy.lowergamma, sympy.uppergamma, sympy.expint, sympy.betainc, sympy.betainc_regularized),
    *(sympy.besseli, sympy.besselk, sympy.besselj, sympy.polylog),
)


def _partial(expr: Expr, position: int) -> Expr | None:
    """The derivative of a function in one of its arguments."""
    arguments = expr.args
    z = arguments[position]
    if expr.is_Pow:
        return (
            product(expr, call(log, expr.base))
            if position
            else product(expr.exp, power(z, sum_of(expr.exp, S.NegativeOne)))
        )
    if expr.func is exp:
        return expr
    if expr.func is log:
        return power(z, S.NegativeOne)
    if expr.func is gamma:
        return product(expr, digamma(z))
    if expr.func is sympy.beta:
        return product(expr, difference(digamma(z), digamma(sum_of(*arguments))))
    if position < len(arguments) - 1:
        return None
    if expr.func is polygamma:
        return digamma(z, arguments[0] + 1)
    return expr.fdiff(position + 1) if expr.func in _IN_LAST_ARGUMENT else None
