"""Exact arithmetic on the stated probabilities: fractions, or rational functions of the letters."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, TypeAlias

import flint
from sympy import Expr, Rational, Symbol

from symbayes.algebra.build import substitute
from symbayes.algebra.ring import Poly, Ring, rational

Number: TypeAlias = Any  # a flint.fmpq, or a Quotient


@dataclass(frozen=True, eq=False)
class Quotient:
    """One polynomial over another, in lowest terms."""

    top: Poly
    bottom: Poly

    def __bool__(self) -> bool:
        return not self.top.is_zero()

    def __add__(self, other: Quotient) -> Quotient:
        return _lowest(self.top * other.bottom + other.top * self.bottom, self.bottom * other.bottom)

    def __neg__(self) -> Quotient:
        return Quotient(-self.top, self.bottom)

    def __sub__(self, other: Quotient) -> Quotient:
        return self + -other

    def __mul__(self, other: Quotient) -> Quotient:
        return _lowest(self.top * other.top, self.bottom * other.bottom)

    def __truediv__(self, other: Quotient) -> Quotient:
        return _lowest(self.top * other.bottom, self.bottom * other.top)


def _lowest(top: Poly, bottom: Poly) -> Quotient:
    common = top.gcd(bottom) * bottom.leading_coefficient()
    return Quotient(top / common, bottom / common)


class Field:
    """The numbers that some values generate. Those to be `hidden` are never multiplied out."""

    def __init__(self, values: Iterable[Expr], hidden: Iterable[Expr] = ()) -> None:
        closed = dict.fromkeys(value for value in hidden if not value.is_Rational)
        self._hidden = {value: Symbol(f"?{i}") for i, value in enumerate(closed)}
        self.veils = {letter: value for value, letter in self._hidden.items()}
        lettered = [self._hidden.get(v, v) for v in dict.fromkeys((*values, *closed)) if not v.is_Rational]
        self._ring = Ring(*lettered) if lettered else None
        self.numeric = self._ring is None
        self.zero, self.one = self.of(Rational(0)), self.of(Rational(1))

    def of(self, value: Expr) -> Number:
        if self._ring is None:
            return flint.fmpq(value.p, value.q)
        return _lowest(*self._ring.fraction(self._hidden.get(value, value)))

    def veiled(self, number: Number) -> Expr:
        """With one of the `veils` in place of each hidden value."""
        if self._ring is None:
            return rational(number)
        return self._ring.expr(number.top) / self._ring.expr(number.bottom)

    def expr(self, number: Number) -> Expr:
        return substitute(self.veiled(number), self.veils)

    def is_rational(self, number: Number) -> bool:
        return self._ring is None or (number.top.is_constant() and number.bottom.is_constant())
