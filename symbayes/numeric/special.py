"""Incomplete gamma and beta functions that hold up at large shapes, where mpmath's own fail.

Each is a series or continued fraction on the side where it converges quickly,
and the complement on the other. `context` is an mpmath context, for floats or for any precision.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count, islice
from typing import Any

from mpmath.libmp import NoConvergence

MOST_TERMS = 200_000


def _continued_fraction(context: Any, first: Any, parts: Iterator[tuple[Any, Any]]) -> Any:
    """first + a₁/(b₁ + a₂/(b₂ + ...)), by Lentz's method."""
    tiny = context.eps**3
    value = c = first or tiny
    d = 0
    for a, b in islice(parts, MOST_TERMS):
        d = 1 / (b + a * d or tiny)
        c = b + a / c or tiny
        value *= c * d
        if abs(c * d - 1) <= 2 * context.eps:
            return value
    raise NoConvergence


def lower_gamma(context: Any, a: Any, x: Any) -> Any:
    if x > a + 1 > 1:
        return context.gamma(a) - upper_gamma(context, a, x)
    if x <= 0 or a <= 0:
        return context.gammainc(a, 0, x)
    total = term = 1 / a
    for k in range(1, MOST_TERMS):
        term *= x / (a + k)
        total += term
        if term <= context.eps * total:
            return total * context.exp(a * context.log(x) - x)
    raise NoConvergence


def upper_gamma(context: Any, a: Any, x: Any) -> Any:
    if x == context.inf:
        return context.zero
    if x > max(a, 0) + 1:
        parts = ((k * (a - k), x + 2 * k + 1 - a) for k in count(1))
        return context.exp(a * context.log(x) - x) / _continued_fraction(context, x + 1 - a, parts)
    if a < 0.01 or x < 0:
        return context.gammainc(a, x)
    return context.gamma(a) - lower_gamma(context, a, x)


def lower_beta(context: Any, a: Any, b: Any, x: Any) -> Any:
    """∫₀ˣ t^(a-1) (1-t)^(b-1) dt."""
    if x == 0:
        return context.zero
    if a <= 0 or b <= 0 or not 0 < x <= 1:
        return context.betainc(a, b, 0, x)
    if x > (a + 1) / (a + b + 2):
        return context.beta(a, b) - (_beta_fraction(context, b, a, 1 - x) if x < 1 else 0)
    return _beta_fraction(context, a, b, x)


def _beta_fraction(context: Any, a: Any, b: Any, x: Any) -> Any:
    def parts() -> Iterator[tuple[Any, int]]:
        for m in count():
            yield -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1)), 1
            yield (m + 1) * (b - m - 1) * x / ((a + 2 * m + 1) * (a + 2 * m + 2)), 1

    return x**a * (1 - x) ** b / a / _continued_fraction(context, context.one, parts())
