"""Sets of signs, and those that follow from the form of an expression."""

from __future__ import annotations

from functools import lru_cache, reduce

import sympy
from sympy import Expr, S

from symbayes.algebra.build import Held, base_and_exponent, difference, negative, successor
from symbayes.algebra.conditions import Condition
from symbayes.algebra.contents import is_number
from symbayes.algebra.statistics import (
    Prod,
    Statistic,
)

MOST_DIGITS = 400
POSITIVE, ZERO, NEGATIVE = 1, 2, 4
ANY = POSITIVE | ZERO | NEGATIVE
DECIDED = (POSITIVE, ZERO, NEGATIVE)
ALLOWED = {">": POSITIVE, ">=": POSITIVE | ZERO, "=": ZERO, "!=": POSITIVE | NEGATIVE}

ODD_AND_INCREASING = (
    sympy.erf,
    sympy.erfi,
    sympy.erfinv,
    sympy.atan,
    sympy.sinh,
    sympy.tanh,
    sympy.sign,
    sympy.asin,
    sympy.asinh,
    sympy.atanh,
    Held,
)
_POSITIVE_ON_POSITIVES = (sympy.gamma, sympy.beta, sympy.lowergamma, sympy.besseli, sympy.polylog)


def flipped(signs: int) -> int:
    return signs & ZERO | (NEGATIVE if signs & POSITIVE else 0) | (POSITIVE if signs & NEGATIVE else 0)


def of_product(a: int, b: int) -> int:
    return (b if a & POSITIVE else 0) | (flipped(b) if a & NEGATIVE else 0) | (a & ZERO)


def _sum(a: int, b: int) -> int:
    both = a | b
    return ANY if both & POSITIVE and both & NEGATIVE else both & ~ZERO | (a & b & ZERO)


def _magnitude(signs: int) -> int:
    return signs & ZERO | (POSITIVE if signs & ~ZERO else 0)


class Form:
    """The signs that are stated, or that follow from them by the form of an expression alone."""

    def __init__(self, conditions: tuple[Condition, ...]) -> None:
        self.stated: dict[Expr, int] = {}
        for expr, relation in conditions:
            self.stated[expr] = self.stated.get(expr, ANY) & ALLOWED[relation]
        self.found: dict[Expr, int] = {}
        self.quick = self

    def signs(self, expr: Expr) -> int:
        if expr.is_Rational:
            return POSITIVE if expr.p > 0 else NEGATIVE if expr.p else ZERO
        if expr not in self.found:
            self.found[expr] = self._find(expr)
        return self.found[expr]

    def _find(self, expr: Expr) -> int:
        signs = self.stated.get(expr, ANY)
        return signs if signs in DECIDED else signs & self._by_form(expr)

    def _by_form(self, expr: Expr) -> int:
        if expr.is_Mul:
            return reduce(of_product, map(self.signs, expr.args))
        if expr.is_Pow or type(expr) is sympy.exp:
            return self._of_power(*base_and_exponent(expr))
        if is_number(expr):
            return _of_number(expr)
        if expr.is_Add:
            return reduce(_sum, map(self.quick.signs, expr.args)) & flipped(
                self.stated.get(negative(expr), ANY)
            )
        return self._of_function(expr) if expr.args else ANY

    def _of_power(self, base: Expr, exponent: Expr) -> int:
        even = exponent.is_Integer and not exponent.p % 2
        signs = POSITIVE if base is S.Exp1 else (self.quick if even else self).signs(base)
        if exponent.is_Rational:
            signs = signs & ~ZERO or ANY if exponent.p < 0 else signs
            return signs if exponent.is_Integer and exponent.p % 2 else _magnitude(signs)
        return ANY if signs & NEGATIVE else signs | POSITIVE

    def _of_function(self, expr: Expr) -> int:
        first = expr.args[0]
        if isinstance(expr, Prod):
            return ANY if self.signs(first) & NEGATIVE else self.signs(first)
        if isinstance(expr, (Statistic, *ODD_AND_INCREASING)):
            signs = self.signs(first)
            return ANY if signs == POSITIVE | NEGATIVE else signs
        if isinstance(expr, sympy.Abs):
            return _magnitude(self.signs(first))
        if isinstance(expr, sympy.KroneckerDelta):
            return POSITIVE | ZERO
        if isinstance(expr, sympy.log):
            return self.signs(difference(first, S.One))
        if isinstance(expr, sympy.Piecewise):
            return reduce(int.__or__, (self.signs(pair.expr) for pair in expr.args))
        if isinstance(expr, sympy.betainc):
            return self.signs(expr.args[3] - expr.args[2])
        if (
            isinstance(expr, sympy.polygamma)
            and first.is_Integer
            and first
            and self.signs(expr.args[1]) == POSITIVE
        ):
            return POSITIVE if first % 2 else NEGATIVE
        return POSITIVE if all(self.signs(e) == POSITIVE for e in _positive_if(expr)) else ANY


@lru_cache(maxsize=1024)
def _of_number(number: Expr) -> int:
    """Its sign, if no more than `MOST_DIGITS` cancel."""
    if number.is_NumberSymbol:
        return POSITIVE
    try:
        value = number.evalf(15, maxn=MOST_DIGITS)
    except (ZeroDivisionError, TypeError):  # mpmath's answer at a pole, and SymPy's to such a term of a sum
        return ANY
    exact = value.is_Number and value is not S.NaN and getattr(value, "_prec", 2) > 1
    return (POSITIVE if value > 0 else NEGATIVE if value < 0 else ANY) if exact else ANY


def _positive_if(f: Expr) -> tuple[Expr, ...]:
    """Expressions whose being positive makes the function so."""
    if isinstance(f, _POSITIVE_ON_POSITIVES):
        return f.args[1:] if isinstance(f, sympy.polylog) else f.args
    if isinstance(f, sympy.factorial):
        return (successor(f.args[0]),)
    if isinstance(f, sympy.binomial):
        return tuple(successor(count) for count in (*f.args, difference(*f.args)))
    if isinstance(f, sympy.uppergamma | sympy.besselk | sympy.expint):
        return f.args[1:]
    if isinstance(f, sympy.zeta):
        return (f.args[0] - 1, *f.args[1:])
    return () if isinstance(f, sympy.erfc | sympy.cosh) else (S.Zero,)
