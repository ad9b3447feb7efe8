"""What a side holds: its parts, its letters and its decimals.

A decimal is a symbol named by its digits, so that its rounding can be allowed for. A function that the
notation does not know is a `Quantity` whose kind ends in `()`.

The views of a step share most of their subexpressions, and each is asked the same questions many times,
so the answers are cached. Parts come in the order of the tree, and so never depend on the hash seed.
"""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache
from typing import Any

import sympy
from sympy import Basic, Rational, Symbol

from symbayes.algebra.build import substitute
from symbayes.algebra.contents import holds, symbols_of
from symbayes.algebra.quantities import Quantity
from symbayes.algebra.statistics import Statistic, element, index_of, vector_of

_cached = lru_cache(maxsize=4096)


@_cached
def parts(expr: Basic) -> Mapping[Basic, None]:
    """The expression and each distinct one within it, outermost first."""
    found = {expr: None}
    for argument in expr.args:
        found |= parts(argument)
    return found


@_cached
def size(expr: Basic) -> int:
    return 1 + sum(map(size, expr.args))


@_cached
def atoms(expr: Basic, *classes: type) -> tuple[Any, ...]:
    return tuple(part for part in parts(expr) if isinstance(part, classes)) if holds(expr, *classes) else ()


def ordered(expr: Basic) -> tuple[Symbol, ...]:
    """Its symbols, bound or free."""
    return atoms(expr, Symbol)


@_cached
def bound_names(expr: Basic) -> frozenset[Symbol]:
    """The variables of its integrals, sums, limits and derivatives."""
    across = atoms(expr, sympy.Integral, sympy.Sum, sympy.Product, sympy.Derivative, sympy.Subs)
    found = {x for part in across for x in part.variables}
    return frozenset(found | {part.args[1] for part in atoms(expr, sympy.Limit, Statistic)})


@_cached
def names(*exprs: Basic) -> frozenset[str]:
    """The letters on which some expressions depend, less the indices and sizes of their samples."""
    symbols = [s for expr in exprs for s in symbols_of(expr) if not is_decimal(s)]
    statistics = (statistic for expr in exprs for statistic in atoms(expr, Statistic))
    unseen = {s.name for statistic in statistics for part in statistic.args[1:3] for s in symbols_of(part)}
    return frozenset(map(vector_of, symbols)) - unseen - set(map(index_of, symbols))


def is_decimal(expr: Basic) -> bool:
    return (
        expr.is_Symbol and expr.name[0] in "0123456789." and not expr.name.isdigit() and " " not in expr.name
    )


@_cached
def decimals(*exprs: Basic) -> tuple[Symbol, ...]:
    return tuple(dict.fromkeys(s for expr in exprs for s in ordered(expr) if is_decimal(s)))


def exactly(expr: Basic) -> Basic:
    """With numbers for its decimals."""
    numbers = {d: Rational(*Fraction(d.name).as_integer_ratio()) for d in decimals(expr)}
    return substitute(expr, numbers) if numbers else expr


def renamed(expr: Basic, new: Mapping[str, Basic]) -> Basic:
    """A sample is renamed with its elements."""
    symbols = (s for s in ordered(expr) if vector_of(s) in new)
    values = {
        s: element(str(new[vector_of(s)]), index_of(s)) if index_of(s) else new[s.name] for s in symbols
    }
    return substitute(expr, values) if values else expr


def is_open(expr: Basic) -> bool:
    """Whether it is an integral, or a sum, that has no limits."""
    return isinstance(expr, sympy.Integral) and len(expr.limits) == len(expr.limits[0]) == 1


def function_name(expr: Basic) -> str | None:
    """The f of an unknown f(x)."""
    return expr.kind[:-2] if isinstance(expr, Quantity) and expr.kind.endswith("()") else None


def is_density(expr: Basic) -> bool:
    return function_name(expr) in ("p", "f", "pi", "xi")


def is_of_a_point(expr: Basic) -> bool:
    """Whether it is a density or a probability, a formula for which may state a distribution."""
    return is_density(expr) or (isinstance(expr, Quantity) and expr.kind in ("pdf", "P"))
