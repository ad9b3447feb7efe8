"""What an expression holds. SymPy walks the whole tree for each such question, and these remember it."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

from sympy import Basic, Symbol
from sympy.core.function import Application

_NOTHING: frozenset[Any] = frozenset()


@lru_cache(maxsize=8192)
def _contents(expr: Basic) -> frozenset[Any]:
    """Every subexpression, and every class to which one of them belongs."""
    return _NOTHING.union((expr,), _classes(expr.func), *map(_contents, expr.args))


@lru_cache(maxsize=512)
def _classes(kind: Any) -> frozenset[type]:
    return frozenset(base for base in kind.__mro__ if issubclass(base, Basic) and base is not Basic)


def holds(expr: Basic, *things: Basic | type) -> bool:
    """Whether one of these expressions, or an instance of one of these classes, is a whole subexpression."""
    return not _contents(expr).isdisjoint(things)


def atoms(expr: Basic, *kinds: type) -> frozenset[Any]:
    """The subexpressions of these classes."""
    found = _contents(expr)
    if found.isdisjoint(kinds):
        return _NOTHING
    return frozenset([part for part in found if isinstance(part, kinds)])


@lru_cache(maxsize=8192)
def symbols_of(expr: Basic) -> frozenset[Symbol]:
    """The free symbols."""
    if not isinstance(expr, Application) and type(expr).free_symbols is not Basic.free_symbols:
        return frozenset(expr.free_symbols)
    return _NOTHING.union(*map(symbols_of, expr.args))


def is_number(expr: Basic) -> bool:
    return not symbols_of(expr) and expr.is_number


def outermost(kind: type, expr: Basic) -> list[Any]:
    """The parts of this kind that are not inside another, each once and in order."""
    if isinstance(expr, kind):
        return [expr]
    return list(dict.fromkeys(part for arg in expr.args for part in outermost(kind, arg)))
