"""The arithmetic in which a family writes its density.

SymPy spends milliseconds asking what kind of number each new power is, and would work out 2^3000001 in full.
A `Formula` only keeps a table of bases and exponents, which is also what recognition reads.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cmp_to_key
from typing import Any, TypeAlias

import sympy
from sympy import Add, Basic, Expr, Mul, Pow, S, sympify

from symbayes.algebra.build import call, power

Operand: TypeAlias = Any  # a Formula, a SymPy expression or an int


@dataclass(frozen=True)
class Formula:
    """The product of base ** exponent over a table. SymPy's own functions accept one too."""

    powers: Mapping[Expr, Expr]

    @staticmethod
    def of(operand: Operand) -> Formula:
        if isinstance(operand, Formula):
            return operand
        powers: dict[Expr, Expr] = {}
        for factor in Mul.make_args(sympify(operand, strict=True)):
            raised = factor.is_Pow or isinstance(factor, sympy.exp)
            _include(powers, *((factor.base, factor.exp) if raised else (factor, S.One)))
        return Formula(powers)

    @property
    def expr(self) -> Expr:
        numbers = {b: e for b, e in self.powers.items() if b.is_Rational and e.is_Rational}
        coefficient, roots = Mul(*(power(b, e) for b, e in numbers.items())).as_coeff_Mul()
        factors = [_raised(b, e) for b, e in self.powers.items() if b not in numbers]
        factors = [f for factor in (*factors, roots) for f in Mul.make_args(factor) if f is not S.One]
        if coefficient is S.Zero or (len(factors) == 1 and factors[0].is_Add):
            return Mul(coefficient, *factors)
        factors.sort(key=cmp_to_key(Basic.compare))
        return Mul._from_args(factors if coefficient is S.One else [coefficient, *factors], True)

    def _sympy_(self) -> Expr:
        return self.expr

    def __mul__(self, other: Operand) -> Formula:
        powers = dict(self.powers)
        for base, exponent in Formula.of(other).powers.items():
            _include(powers, base, exponent)
        return Formula(powers)

    def __pow__(self, other: Operand) -> Formula:
        """What a density raises to a power that is not whole is positive, but its factors need not be."""
        exponent = Formula.of(other).expr
        bound = {b: e for b, e in self.powers.items() if not (exponent.is_Rational and _is_constant(b))}
        if exponent.is_Integer or list(bound.values()) in ([], [S.One], [S.NegativeOne]):
            bound = {}
        powers: dict[Expr, Expr] = {}
        for base, own in self.powers.items():
            if base not in bound:
                _include(powers, base, own * exponent)
        _include(powers, Formula(bound).expr, exponent)
        return Formula(powers)

    def __add__(self, other: Operand) -> Formula:
        return Formula.of(Add(self.expr, Formula.of(other).expr))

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


def _is_constant(base: Expr) -> bool:
    return base is S.Pi or (base.is_Rational and base.p > 0)


def _include(powers: dict[Expr, Expr], base: Expr, exponent: Expr) -> None:
    if base in powers:
        exponent = powers.pop(base) + exponent
    if base is not S.One and exponent is not S.Zero:
        powers[base] = exponent


def _raised(base: Expr, exponent: Expr) -> Expr:
    if exponent is S.One:
        return base
    return sympy.exp(exponent, evaluate=False) if base is S.Exp1 else Pow(base, exponent, evaluate=False)


def exp(argument: Operand) -> Formula:
    return Formula({}) * Formula({S.Exp1: Formula.of(argument).expr})


def sqrt(argument: Operand) -> Formula:
    return Formula.of(argument) ** S.Half


def _lifted(function: Any) -> Callable[..., Formula]:
    def apply(*operands: Operand) -> Formula:
        arguments = [Formula.of(operand).expr for operand in operands]
        if all(argument.is_number for argument in arguments):
            return Formula.of(call(function, *arguments))
        return Formula.of(function(*arguments, evaluate=False))

    return apply


absolute = _lifted(sympy.Abs)
beta = _lifted(sympy.beta)
binomial = _lifted(sympy.binomial)
factorial = _lifted(sympy.factorial)
gamma = _lifted(sympy.gamma)
log = _lifted(sympy.log)
pi = Formula({S.Pi: S.One})
ZERO = Formula({S.Zero: S.One})
ONE = Formula({})
