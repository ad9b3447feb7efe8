"""Quick rational algebra on SymPy expressions."""

from __future__ import annotations

from functools import lru_cache

from sympy import Expr, Rational, S, Symbol

from symbayes.algebra.build import power, product, quotient
from symbayes.algebra.ring import Poly, Ring, expand, rational

__all__ = ["cancel", "expand", "factors", "linear_parts", "polynomial"]

HIGHEST_FACTORED_DEGREE = 120


def cancel(expr: Expr) -> Expr:
    """One expanded polynomial over another, in lowest terms."""
    ring = Ring(expr)
    return _quotient(ring, *ring.fraction(expr))


def _quotient(ring: Ring, top: Poly, bottom: Poly) -> Expr:
    return ring.expr(top, over=bottom) if len(bottom) == 1 else quotient(ring.expr(top), ring.expr(bottom))


def irreducibles(poly: Poly) -> tuple[Rational, list[tuple[Poly, int]]]:
    """The content, and the primitive factors with their multiplicities."""
    content, found = (
        poly.factor() if poly.total_degree() <= HIGHEST_FACTORED_DEGREE else poly.factor_squarefree()
    )
    return rational(content), [(factor, int(times)) for factor, times in found]


@lru_cache(maxsize=4096)
def factors(expr: Expr) -> tuple[Rational, tuple[tuple[Expr, int], ...]]:
    """A number, and the irreducible factors with their whole powers, negative below the bar."""
    ring = Ring(expr)
    top, bottom = ring.fraction(expr)
    if ring.has_whole_power_of_a_root(top):
        return factors(quotient(ring.expr(top), ring.expr(bottom)))
    (above, upper), (below, lower) = irreducibles(top), irreducibles(bottom)
    found = [(ring.expr(f), k) for f, k in upper] + [(ring.expr(f), -k) for f, k in lower]
    return above / below, tuple(found)


@lru_cache(maxsize=4096)
def _linear_parts(expr: Expr, variables: tuple[Symbol, ...]) -> dict[Expr, Expr]:
    ring = Ring(expr)
    places = [i for i, pair in enumerate(ring.generators) if any(e.has(*variables) for e in pair)]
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
        parts[function] = parts.get(function, S.Zero) + _quotient(
            ring, coefficient / common, constant / common
        )
    return parts


def linear_parts(expr: Expr, *variables: Symbol) -> dict[Expr, Expr]:
    """Write expr as a sum of coefficient × function of the variables. The constant term has the key 1."""
    return dict(_linear_parts(expr, variables))


def polynomial(expr: Expr, x: Symbol) -> list[Expr] | None:
    """The coefficients of 1, x, x², ... in that order, if expr is a polynomial in x."""
    found = {0: S.Zero}
    for function, coefficient in _linear_parts(expr, (x,)).items():
        base, degree = function.as_base_exp()
        if function is S.One:
            found[0] = coefficient
        elif base == x and degree.is_Integer and degree.p > 0:
            found[degree.p] = coefficient
        else:
            return None
    return [found.get(degree, S.Zero) for degree in range(max(found) + 1)]
