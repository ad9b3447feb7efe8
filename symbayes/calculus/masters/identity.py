"""Stating an identity before it is used."""

from __future__ import annotations

import sympy
from sympy import Expr, Pow, S

from symbayes.algebra.build import product, unevaluated
from symbayes.algebra.conditions import positive
from symbayes.algebra.terms import gamma_of, rising
from symbayes.display.step import Display, Prose, Step, say
from symbayes.display.tree import Applied, Equation, Minus, Shown, equation


def we_use(
    name: str, *sides: Shown, positives: tuple[Expr, ...] = (), small: Expr | None = None
) -> tuple[Step, ...]:
    """The identity, for `positives` above 0 and a `small` number between -1 and 1."""
    conditions = [positive(expr).relational() for expr in positives]
    if small is not None:
        conditions.append(unevaluated(sympy.Lt, unevaluated(sympy.Abs, small), S.One))
    return say(f"We use {name},"), Display((Equation(sides),), tuple(conditions))


def raised(base: Shown, exponent: Shown) -> Shown:
    return base if exponent is S.One else Applied(Pow, (base, exponent))


def one_less(base: Shown, shape: Expr) -> Shown:
    """base^(shape - 1), with the subtraction left undone."""
    return Applied(Pow, (base, Minus(shape, S.One)))


def big_gamma(argument: Shown) -> Shown:
    return Applied(sympy.gamma, (argument,))


def gamma_reduced(shape: Expr) -> Prose | None:
    """The fact by which Γ(shape) is simplified: Γ(a + 2) = a(a + 1)Γ(a), or Γ(3/2) = √π/2."""
    steps, rest = shape.as_coeff_Add()
    if shape.is_Rational:
        short = shape.q <= 2 and 0 < shape.p < 12 * shape.q
        return say("{}", equation(big_gamma(shape), gamma_of(shape))) if short else None
    if not (steps.is_Integer and 0 < abs(steps.p) <= 2):
        return None
    low, high = (rest, shape) if steps.p > 0 else (shape, rest)
    return say("{}", equation(big_gamma(high), product(rising(low, abs(steps.p)), gamma_of(low))))
