"""Quick rational algebra on SymPy expressions."""

from __future__ import annotations

from functools import lru_cache
from math import gcd, lcm

from sympy import Add, Expr, Mul, Rational, S, Symbol

from symbayes.algebra.build import base_and_exponent, power, product, quotient, ratio, sum_of
from symbayes.algebra.contents import holds
from symbayes.algebra.ring import Poly, Ring, expand, is_expanded, is_linear, rational

__all__ = ["cancel", "expand", "factors", "is_zero", "linear_parts", "polynomial"]

HIGHEST_FACTORED_DEGREE = 120


def cancel(expr: Expr) -> Expr:
    """One expanded polynomial over another, in lowest terms."""
    if is_expanded(expr):
        return expr
    ring = Ring(expr)
    return _quotient(ring, *ring.fraction(expr))


def is_zero(expr: Expr) -> bool:
    """Whether it cancels as a rational function. `tidy.is_zero` also knows the facts, and gamma functions."""
    return expand(expr) is S.Zero


def _quotient(ring: Ring, top: Poly, bottom: Poly) -> Expr:
    return ring.expr(top, over=bottom) if len(bottom) == 1 else quotient(ring.expr(top), ring.expr(bottom))


def irreducibles(poly: Poly) -> tuple[Rational, list[tuple[Poly, int]]]:
    """The content, and the primitive factors with their multiplicities."""
    if poly.is_one():
        return S.One, []
    content, found = (
        poly.factor() if poly.total_degree() <= HIGHEST_FACTORED_DEGREE else poly.factor_squarefree()
    )
    return rational(content), [(factor, int(times)) for factor, times in found]


@lru_cache(maxsize=4096)
def factors(expr: Expr) -> tuple[Rational, tuple[tuple[Expr, int], ...]]:
    """A number, and the irreducible factors with their whole powers, negative below the bar."""
    if expr.is_Add and is_linear(expr) and not holds(expr, S.Exp1):
        numbers = [term.as_coeff_Mul(rational=True)[0] for term in expr.args]
        side = 1 if numbers[expr.args[0].is_Rational].p > 0 else -1
        content = ratio(side * gcd(*(n.p for n in numbers)), lcm(*(n.q for n in numbers)))
        return content, ((quotient(expr, content), 1),)
    if not expr.is_Add and is_expanded(expr) and not holds(expr, S.Exp1):
        number, rest = expr.as_coeff_Mul(rational=True)
        powers = map(base_and_exponent, () if rest is S.One else Mul.make_args(rest))
        return number, tuple((base, exponent.p) for base, exponent in powers)
    ring = Ring(expr)
    top, bottom = ring.fraction(expr)
    if ring.has_whole_power_of_a_root(top):
        return factors(quotient(ring.expr(top), ring.expr(bottom)))
    (above, upper), (below, lower) = irreducibles(top), irreducibles(bottom)
    found = [(ring.expr(f), k) for f, k in upper] + [(ring.expr(f), -k) for f, k in lower]
    return quotient(above, below), tuple(found)


@lru_cache(maxsize=4096)
def _linear_parts(expr: Expr, variables: tuple[Symbol, ...]) -> dict[Expr, Expr]:
    if len(variables) == 1 and is_expanded(expr):
        return _already_collected(expr, *variables)
    ring = Ring(expr)
    places = [i for i, pair in enumerate(ring.generators) if any(holds(e, *variables) for e in pair)]
    top, bottom = ring.fraction(expr)
    below = ring.coefficients(bottom, places)
    constant = ring.one * 0
    for coefficient in below.values():
        constant = constant.gcd(coefficient)
    varying = bottom / constant
    constant, varying = constant * varying.leading_coefficient(), varying / varying.leading_coefficient()
    divisor = power(ring.expr(varying), S.NegativeOne)
    parts: dict[Expr, Expr] = {}
    for degrees, coefficient in ring.coefficients(top, places).items():
        common = coefficient.gcd(constant)
        function = product(*ring.monomial(degrees), divisor)
        parts[function] = sum_of(
            parts.get(function, S.Zero), _quotient(ring, coefficient / common, constant / common)
        )
    return parts


def _already_collected(expr: Expr, x: Symbol) -> dict[Expr, Expr]:
    """The parts of an expanded sum. High powers come first."""
    parts: dict[int, list[Expr]] = {}
    for term in () if expr is S.Zero else Add.make_args(expr):
        degree, others = 0, []
        for factor in Mul.make_args(term):
            base, exponent = base_and_exponent(factor)
            if base.is_Symbol and base == x:
                degree += exponent.p
            else:
                others.append(factor)
        parts.setdefault(degree, []).append(product(*others))
    return {power(x, ratio(degree)): sum_of(*parts[degree]) for degree in sorted(parts, reverse=True)}


def linear_parts(expr: Expr, *variables: Symbol) -> dict[Expr, Expr]:
    """Write expr as a sum of coefficient × function of the variables. The constant term has the key 1."""
    return dict(_linear_parts(expr, variables))


def polynomial(expr: Expr, x: Symbol) -> list[Expr] | None:
    """The coefficients of 1, x, x², ... in that order, if expr is a polynomial in x."""
    found = {0: S.Zero}
    for function, coefficient in _linear_parts(expr, (x,)).items():
        base, degree = base_and_exponent(function)
        if function is S.One:
            found[0] = coefficient
        elif base == x and degree.is_Integer and degree.p > 0:
            found[degree.p] = coefficient
        else:
            return None
    return [found.get(degree, S.Zero) for degree in range(max(found) + 1)]
