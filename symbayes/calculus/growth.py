"""How a function behaves near an end of its range: the leading term, and so its limit.

Every end is looked at as t → ∞, with x = ±t or x = end ± 1/t. The leading term is
c · exp(fast) · t^p · (log t)^q, where `fast` outgrows log t.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import sympy
from sympy import Expr, Mul, S, Symbol, exp, log, pi, sqrt

from symbayes.algebra import rational
from symbayes.algebra.build import (
    NOT_FINITE,
    call,
    difference,
    exponential,
    power,
    product,
    quotient,
    reciprocal,
    signed,
    substitute,
    sum_of,
)
from symbayes.algebra.conditions import Condition, positive
from symbayes.algebra.contents import holds
from symbayes.algebra.facts import Facts
from symbayes.algebra.signs import ZERO
from symbayes.algebra.terms import Term, gamma_of, open_gammas
from symbayes.algebra.tidy import size
from symbayes.calculus.derivative import derivative
from symbayes.calculus.special import at_their_ends, is_endless, written_out

T = Symbol("t→∞")
MOST_CANCELLATIONS = 6
LARGEST_EXPANDED = 400

_JUMPING = (sympy.floor, sympy.ceiling, sympy.sign, sympy.Piecewise)


class _Unknown(Exception):
    """The facts do not say which term leads, or the function is not one whose behaviour is known."""


@dataclass(frozen=True)
class Growth:
    """A leading term. One that `oscillates` has a further bounded factor of unknown sign.

    If it is a `bound_only`, that factor may even tend to zero.
    """

    coefficient: Expr
    fast: Expr = S.Zero
    power: Expr = S.Zero
    logs: Expr = S.Zero
    oscillates: bool = False
    bound_only: bool = False

    def __mul__(self, other: Growth) -> Growth:
        return Growth(
            product(self.coefficient, other.coefficient),
            sum_of(self.fast, other.fast),
            sum_of(self.power, other.power),
            sum_of(self.logs, other.logs),
            self.oscillates or other.oscillates,
            self.bound_only or other.bound_only,
        )

    def __pow__(self, exponent: Expr | int) -> Growth:
        e = S(exponent)
        fast, degree, logs = (product(order, e) for order in (self.fast, self.power, self.logs))
        return Growth(power(self.coefficient, e), fast, degree, logs, self.oscillates, self.bound_only)

    @property
    def scale(self) -> Expr:
        return product(exponential(self.fast), power(T, self.power), power(call(log, T), self.logs))


_LOGARITHM = Growth(S.One, logs=S.One)


@dataclass(frozen=True)
class Approach:
    """x tends to `end` from above (`side` is 1) or from below (-1)."""

    x: Symbol
    end: Expr
    side: int
    facts: Facts

    @property
    def path(self) -> Expr:
        return (
            signed(-self.side, T)
            if is_endless(self.end)
            else sum_of(self.end, signed(self.side, reciprocal(T)))
        )

    def leading(self, expr: Expr) -> Growth | None:
        try:
            return _Expansion(self.facts).leading(substitute(expr, {self.x: self.path}))
        except _Unknown:
            return None

    def orders(self, growth: Growth) -> tuple[Expr, ...] | None:
        """Numbers whose first nonzero one is positive if the term grows, and negative if it dies away."""
        try:
            return _Expansion(self.facts).orders(growth)
        except _Unknown:
            return None

    def limit(self, expr: Expr) -> tuple[Expr, tuple[Condition, ...]] | None:
        """The limit, with the condition on which it is zero if that is open. It may be infinite."""
        growth = self.leading(expr)
        orders = growth and self.orders(growth)
        if growth is None or orders is None:
            return None
        if not orders:
            return None if growth.oscillates else (growth.coefficient, ())
        if not self.facts.positive(orders[0]):
            return S.Zero, (positive(-orders[0]),)
        sign = None if growth.oscillates else self.facts.sign(growth.coefficient)
        return (sign * S.Infinity, ()) if sign else None


@dataclass(frozen=True)
class _Expansion:
    facts: Facts
    cancellations: int = 0

    def orders(self, growth: Growth) -> tuple[Expr, ...]:
        fast = self._collected(growth.fast)
        orders = (
            S.Zero if fast == 0 else self._beyond_logarithm(fast).coefficient,
            growth.power,
            growth.logs,
        )
        return tuple(order for order in orders if not rational.is_zero(order))

    def direction(self, growth: Growth) -> int:
        """1 if the term grows without bound, -1 if it dies away, 0 if it is constant."""
        orders = self.orders(growth)
        sign = self.facts.sign(orders[0]) if orders else 0
        if sign is None:
            raise _Unknown
        return sign

    def leading(self, expr: Expr) -> Growth:
        if not holds(expr, T):
            return Growth(expr)
        if expr == T:
            return Growth(S.One, power=S.One)
        if expr.is_Mul:
            return math.prod(map(self.leading, expr.args), start=Growth(S.One))
        if expr.is_Add:
            return self._of_sum(expr)
        if expr.func is exp:
            return self._of_exponential(expr.args[0])
        if expr.is_Pow:
            return self._of_power(expr.base, expr.exp)
        opened = _opened(expr)
        return self._of_function(expr) if opened is expr else self.leading(opened)

    def _collected(self, expr: Expr) -> Expr:
        parts = rational.linear_parts(expr, T)
        return sum_of(*(product(c, key) for key, c in parts.items() if not rational.is_zero(c)))

    def _beyond_logarithm(self, expr: Expr) -> Growth:
        growth = self.leading(expr)
        if growth.oscillates or self.direction(growth * _LOGARITHM**-1) <= 0:
            raise _Unknown
        return growth

    def _of_power(self, base: Expr, exponent: Expr) -> Growth:
        if holds(exponent, T):
            if not holds(base, T) and self.facts.positive(-base):
                return replace(self._of_power(-base, exponent), oscillates=True)
            if not holds(base, T) and not self.facts.positive(base):
                raise _Unknown
            return self._of_exponential(product(exponent, call(log, base)))
        growth = self.leading(base)
        if growth.oscillates and not self.facts.positive(exponent):
            raise _Unknown
        return growth**exponent

    def _of_exponential(self, argument: Expr) -> Growth:
        whole = Growth(S.One)
        for key, coefficient in rational.linear_parts(argument, T).items():
            if key.func is log and self.leading(key.args[0]).fast == 0:
                whole *= self.leading(key.args[0]) ** coefficient
                continue
            growth = self.leading(key)
            direction = self.direction(growth)
            if direction > 0:
                self._beyond_logarithm(key)
                whole *= Growth(S.One, fast=product(coefficient, key))
            elif direction == 0:
                if growth.oscillates:
                    raise _Unknown
                whole *= Growth(exponential(product(coefficient, growth.coefficient)))
        return whole

    def _of_sum(self, expr: Expr) -> Growth:
        constant = sum_of(*(term for term in expr.args if not holds(term, T)))
        terms = [self.leading(term) for term in expr.args if holds(term, T)]
        if not rational.is_zero(constant):
            terms.append(Growth(constant))
        leaders = terms[:1]
        for term in terms[1:]:
            direction = self.direction(term * replace(leaders[0], coefficient=S.One) ** -1)
            leaders = [term] if direction > 0 else [*leaders, term] if direction == 0 else leaders
        first = leaders[0]
        if any(self._collected(difference(leader.fast, first.fast)) != 0 for leader in leaders):
            raise _Unknown
        if any(leader.oscillates for leader in leaders):
            return replace(first, coefficient=S.One, oscillates=True, bound_only=True)
        coefficient = sum_of(*(leader.coefficient for leader in leaders))
        if rational.is_zero(coefficient):
            scale = replace(first, coefficient=S.One)
            return scale * self._vanishing(sum_of(*(quotient(term, scale.scale) for term in expr.args)))
        if len(leaders) < len(terms) and self.facts.signs(coefficient) & ZERO:
            raise _Unknown
        return replace(first, coefficient=coefficient)

    def _vanishing(self, expr: Expr) -> Growth:
        """A function that tends to zero is minus the integral of its derivative out to infinity."""
        if self.cancellations == MOST_CANCELLATIONS or size(expr) > LARGEST_EXPANDED:
            raise _Unknown
        slope = derivative(expr, T)
        if holds(slope, sympy.Derivative):
            raise _Unknown
        factored = Term.of(slope, self.facts.given(positive(T)))
        if factored.coefficient == 0:
            raise _Unknown
        growth = replace(self, cancellations=self.cancellations + 1).leading(factored.expr)
        if self._collected(growth.fast) != 0:
            return growth * self.leading(derivative(growth.fast, T)) ** -1
        if rational.is_zero(growth.power + 1):
            raise _Unknown
        return growth * Growth(1 / (growth.power + 1), power=S.One)

    def _of_function(self, expr: Expr) -> Growth:
        *parameters, z = expr.args
        if not isinstance(expr, sympy.Function) or any(holds(p, T) for p in parameters):
            raise _Unknown
        inner = self.leading(z)
        if inner.oscillates:
            raise _Unknown
        direction = self.direction(inner)
        if expr.func is log and direction:
            if self._collected(inner.fast) != 0:
                return self.leading(inner.fast)
            if rational.is_zero(inner.power):
                raise _Unknown
            return Growth(inner.power, logs=S.One)
        if direction > 0:
            if expr.func in (sympy.sin, sympy.cos):
                return Growth(S.One, oscillates=True)
            sign = self.facts.sign(inner.coefficient)
            if sign is None and expr.func in (sympy.erf, sympy.erfc, sympy.atan):
                return Growth(S.One, oscillates=True, bound_only=True)
            return self.leading(_far_out(expr, sign))
        if direction < 0 and (near := _near_zero(expr, self.facts)) is not None:
            return self.leading(near)
        point = S.Zero if direction else rational.cancel(inner.coefficient)
        if expr.func is sympy.betainc and point == 1 and not self.facts.positive(b := parameters[1]):
            if not self.facts.positive(-b):
                raise _Unknown
            return self.leading(-((1 - z) ** b) / b)
        value = at_their_ends(call(expr.func, *parameters, point))
        if holds(value, *NOT_FINITE) or expr.func in _JUMPING:
            raise _Unknown
        return self._vanishing(expr) if value == 0 else Growth(value)


def _opened(expr: Expr) -> Expr:
    """A function in terms of those that have rules of their own."""
    return (
        open_gammas(expr) if expr.func in (sympy.factorial, sympy.binomial, sympy.beta) else written_out(expr)
    )


def _far_out(expr: Expr, sign: int | None) -> Expr:
    """An equivalent of a function whose last argument tends to sign · ∞."""
    match expr.func, expr.args, sign:
        case sympy.Abs, (z,), 1 | -1:
            return sign * z
        case sympy.erf, _, 1 | -1:
            return S(sign)
        case sympy.atan, _, 1 | -1:
            return sign * pi / 2
        case sympy.asinh, (z,), 1 | -1:
            return sign * log(sign * z)
        case sympy.erfc, (z,), 1 | -1:
            return exp(-(z**2)) / (sqrt(pi) * z) if sign == 1 else S(2)
        case sympy.lowergamma, (s, _), 1:
            return gamma_of(s)
        case sympy.uppergamma, (s, z), 1:
            return power(z, s - 1) * exp(-z)
        case sympy.expint, (_, z), 1:
            return exp(-z) / z
        case sympy.besselk, (_, z), 1:
            return sqrt(pi / 2) * exp(-z) / sqrt(z)
        case sympy.besseli, (_, z), 1:
            return exp(z) / (sqrt(2 * pi) * sqrt(z))
        case sympy.gamma, (z,), 1 if len(line := rational.polynomial(z, T) or []) == 2:
            offset, slope = line  # Stirling's formula
            exponent = slope * T * log(T) + slope * (log(slope) - 1) * T
            return Mul(sqrt(2 * pi), power(slope * T, offset - S.Half), exp(exponent, evaluate=False))
    raise _Unknown


def _near_zero(expr: Expr, facts: Facts) -> Expr | None:
    """An equivalent of a function that is not smooth where its last argument is zero."""
    match expr.func, expr.args:
        case sympy.gamma, (z,):
            return 1 / z
        case sympy.lowergamma, (s, z):
            return power(z, s) / s
        case sympy.besseli, (order, z):
            return power(z / 2, order) / gamma_of(order + 1)
        case (sympy.uppergamma, (S.Zero, z)) | (sympy.expint, (S.One, z)) | (sympy.besselk, (S.Zero, z)):
            return -log(z)
        case sympy.uppergamma, (s, _) if facts.positive(s):
            return gamma_of(s)
        case sympy.uppergamma, (s, z) if facts.positive(-s):
            return -power(z, s) / s
        case sympy.besselk, (order, z) if facts.positive(order):
            return gamma_of(order) / 2 * power(z / 2, -order)
        case ((sympy.uppergamma | sympy.expint | sympy.besselk | sympy.Abs | sympy.polygamma), _):
            raise _Unknown
    return None
