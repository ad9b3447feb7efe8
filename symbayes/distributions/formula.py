"""The arithmetic in which a family writes its density.

A `Formula` puts operators on the builders of `algebra.build`. It keeps a product as a table of bases and
exponents, which is what recognition reads, so that √(2πv) or 2(1 - x) stays as it was written.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeAlias

import sympy
from sympy import Basic, Expr, Pow, Rational, S

from symbayes.algebra.build import base_and_exponent, call, power, product, ratio, sum_of, unevaluated

Operand: TypeAlias = Any  # a Formula, a SymPy expression or a number


@dataclass(frozen=True)
class Formula:
    """The product of base ** exponent over a table. SymPy's own functions accept one too."""

    powers: Mapping[Expr, Expr]

    @staticmethod
    def of(operand: Operand) -> Formula:
        if isinstance(operand, Formula):
            return operand
        whole = _expression(operand)
        powers: dict[Expr, Expr] = {}
        for factor in whole.args if whole.is_Mul else (whole,):
            _include(powers, *base_and_exponent(factor))
        return Formula(powers)

    @property
    def expr(self) -> Expr:
        return product(*(_raised(base, exponent) for base, exponent in self.powers.items()))

    def _sympy_(self) -> Expr:
        return self.expr

    def __mul__(self, other: Operand) -> Formula:
        powers = dict(self.powers)
        for base, exponent in Formula.of(other).powers.items():
            _include(powers, base, exponent)
        return Formula(powers)

    def __pow__(self, other: Operand) -> Formula:
        """What a density raises to a power that is not whole is positive, but its factors need not be."""
        exponent = _expression(other)
        bound = {b: e for b, e in self.powers.items() if not (exponent.is_Rational and _is_constant(b))}
        if exponent.is_Integer or list(bound.values()) in ([], [S.One], [S.NegativeOne]):
            bound = {}
        powers: dict[Expr, Expr] = {}
        for base, own in self.powers.items():
            if base not in bound:
                _include(powers, base, product(own, exponent))
        if bound:
            _include(powers, Formula(bound).expr, exponent)
        return Formula(powers)

    def __add__(self, other: Operand) -> Formula:
        return Formula.of(sum_of(self.expr, _expression(other)))

    def __neg__(self) -> Formula:
        return self * -1

    def __sub__(self, other: Operand) -> Formula:
        return self + -Formula.of(other)

    def __truediv__(self, other: Operand) -> Formula:
        return self * Formula.of(other) ** -1

    def __rsub__(self, other: Operand) -> Formula:
        return -self + other

    def __rtruediv__(self, other: Operand) -> Formula:
        return Formula.of(other) / self

    def __rpow__(self, other: Operand) -> Formula:
        return Formula.of(other) ** self

    __radd__ = __add__
    __rmul__ = __mul__


def _expression(operand: Operand) -> Expr:
    """A float stands for the decimal that it was typed as."""
    if isinstance(operand, Formula):
        return operand.expr
    if isinstance(operand, Basic):
        return operand
    return ratio(operand) if isinstance(operand, int) else Rational(Fraction(str(operand)))


def _is_constant(base: Expr) -> bool:
    return base is S.Pi or (base.is_Rational and base.p > 0)


def _include(powers: dict[Expr, Expr], base: Expr, exponent: Expr) -> None:
    if base in powers:
        exponent = sum_of(powers.pop(base), exponent)
    if exponent.is_Integer and (base.is_Mul or base.is_Pow):
        for inner, own in Formula.of(base).powers.items():
            _include(powers, inner, product(own, exponent))
    elif base is not S.One and exponent is not S.Zero:
        powers[base] = exponent


def _raised(base: Expr, exponent: Expr) -> Expr:
    """A product under a root, as in √(2πv), is left as it was written."""
    return (
        unevaluated(Pow, base, exponent) if base.is_Mul and exponent is not S.One else power(base, exponent)
    )


def exp(argument: Operand) -> Formula:
    return Formula({}) * Formula({S.Exp1: _expression(argument)})


def sqrt(argument: Operand) -> Formula:
    return Formula.of(argument) ** S.Half


def _lifted(function: Any) -> Callable[..., Formula]:
    return lambda *operands: Formula.of(call(function, *map(_expression, operands)))


absolute = _lifted(sympy.Abs)
beta = _lifted(sympy.beta)
binomial = _lifted(sympy.binomial)
factorial = _lifted(sympy.factorial)
gamma = _lifted(sympy.gamma)
log = _lifted(sympy.log)
pi = Formula({S.Pi: S.One})
ZERO = Formula({S.Zero: S.One})
ONE = Formula({})
