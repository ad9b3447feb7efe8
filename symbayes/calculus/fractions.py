"""Partial fractions over linear and quadratic factors whose coefficients may be symbolic."""

from __future__ import annotations

from itertools import combinations
from typing import NamedTuple

from sympy import Expr, S, Symbol

from symbayes.algebra import rational
from symbayes.algebra.build import difference, negative, power, product, quotient, sum_of
from symbayes.calculus.kernel import Kernel

MOST_FRACTIONS = 12


class Fraction(NamedTuple):
    """numerator / base^power. The numerator's coefficients start from the constant."""

    numerator: list[Expr]
    base: Expr
    power: int


class Decomposition(NamedTuple):
    """A polynomial and fractions. It fails where something in `unless` is zero, as two poles then meet."""

    quotient: list[Expr]
    fractions: list[Fraction]
    unless: tuple[Expr, ...]

    def terms(self, x: Symbol) -> tuple[Expr, ...]:
        terms = (
            _in(x, self.quotient),
            *(product(_in(x, top), power(base, S(-m))) for top, base, m in self.fractions),
        )
        return tuple(term for term in terms if term != 0)


def _in(x: Symbol, coefficients: list[Expr]) -> Expr:
    return sum_of(*(product(c, power(x, S(j))) for j, c in enumerate(coefficients)))


def _divided(top: list[Expr], divisor: list[Expr]) -> tuple[list[Expr], list[Expr]]:
    """The quotient and the remainder."""
    degree = len(divisor) - 1
    rest, whole = [*top, *[S.Zero] * (degree - len(top))], list[Expr]()
    while len(rest) > degree:
        whole.insert(0, lead := rational.cancel(quotient(rest.pop(), divisor[-1])))
        for j in range(1, degree + 1):
            rest[-j] -= lead * divisor[-1 - j]
    return whole, [rational.cancel(c) for c in rest]


def _conjugate(remainder: list[Expr], base: list[Expr]) -> tuple[list[Expr], Expr]:
    """A polynomial whose product with the remainder is a constant modulo the base, and that constant."""
    if len(base) == 2:
        return [S.One], remainder[0]
    (r, s), (c, b, a) = remainder, base
    shifted = difference(r, quotient(product(s, b), a))
    return [shifted, negative(s)], sum_of(product(r, shifted), quotient(product(s, s, c), a))


def partial_fractions(kernel: Kernel) -> Decomposition | None:
    """Of the factors of the kernel that are whole powers, of either sign, of polynomials."""
    x = kernel.variable
    whole = {base: e for base in kernel.polynomials if (e := kernel.powers[base]).is_Integer}
    below = {base: -e.p for base, e in whole.items() if e < 0}
    if sum(below.values()) > MOST_FRACTIONS or any(len(kernel.polynomials[base]) > 3 for base in below):
        return None
    top = kernel.coefficients(product(*(power(base, e) for base, e in whole.items() if e.p > 0)))
    if top is None or len(top) > 4 * MOST_FRACTIONS:
        return None
    unless = [kernel.polynomials[base][-1] for base in below]
    for first, second in combinations([kernel.polynomials[base] for base in below], 2):
        unless.append(_conjugate(_divided(first, second)[1], second)[1])
    fractions = []
    for base, highest in list(below.items()):
        del below[base]
        divisor, rest = kernel.polynomials[base], product(*(power(b, S(m)) for b, m in below.items()))
        conjugate, norm = _conjugate(_divided(kernel.coefficients(rest) or [], divisor)[1], divisor)
        for m in range(highest, 0, -1):
            # top/(base^m rest) = numerator/base^m + new top/(base^(m-1) rest)
            scaled = quotient(product(_in(x, top), _in(x, conjugate)), norm)
            numerator = _divided(kernel.coefficients(scaled) or [], divisor)[1]
            top = _divided(kernel.coefficients(_in(x, top) - _in(x, numerator) * rest) or [], divisor)[0]
            if any(c != 0 for c in numerator):
                fractions.append(Fraction(numerator, base, m))
    return Decomposition(top, fractions, tuple(unless))
