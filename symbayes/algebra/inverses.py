"""The stretches on which an elementary function is monotone, and its inverse on each."""

from __future__ import annotations

from typing import NamedTuple

import sympy
from sympy import Expr, S, Symbol

from symbayes.algebra.build import (
    base_and_exponent,
    call,
    negative,
    one_minus,
    power,
    product,
    quotient,
    reciprocal,
)
from symbayes.algebra.conditions import Condition, nonnegative, positive
from symbayes.algebra.contents import holds
from symbayes.algebra.facts import Facts
from symbayes.algebra.terms import Term

MOST_HALF_TURNS = 6


class Inverse(NamedTuple):
    """On the stretch `where`, f equals a value when `inner` equals `undone`.

    There f rises with `inner` if `direction` is positive. Its range may have ends, `low` and `high`.
    """

    inner: Expr
    undone: Expr
    direction: Expr = S.One
    low: Expr | None = None
    high: Expr | None = None
    where: tuple[Condition, ...] = ()


# Each function's inverse, its direction, and its range.
_MONOTONE = {
    sympy.log: (sympy.exp, 1, None, None),
    sympy.erf: (sympy.erfinv, 1, S.NegativeOne, S.One),
    sympy.atan: (sympy.tan, 1, -S.Pi / 2, S.Pi / 2),
    sympy.asin: (sympy.sin, 1, -S.Pi / 2, S.Pi / 2),
    sympy.acos: (sympy.cos, -1, S.Zero, S.Pi),
    sympy.tanh: (sympy.atanh, 1, S.NegativeOne, S.One),
    sympy.sinh: (sympy.asinh, 1, None, None),
    sympy.asinh: (sympy.sinh, 1, None, None),
    sympy.atanh: (sympy.tanh, 1, None, None),
    sympy.acosh: (sympy.cosh, 1, S.Zero, None),
}


def inverses(f: Expr, value: Expr, x: Symbol, facts: Facts) -> list[Inverse] | None:
    """Undo the outermost function of f, at this value."""
    base, exponent = base_and_exponent(f)
    if holds(exponent, x):
        if facts.nonnegative(negative(base)):
            return None
        rate = call(sympy.log, base)
        return [Inverse(exponent, quotient(call(sympy.log, value), rate), rate, low=S.Zero)]
    if exponent != 1:
        return [_of_a_power(base, exponent, value, facts)]
    if f.func in _MONOTONE:
        inverse, direction, low, high = _MONOTONE[f.func]
        return [Inverse(f.args[0], call(inverse, value), S(direction), low, high)]
    if isinstance(f, sympy.erfc):
        return [Inverse(f.args[0], call(sympy.erfinv, one_minus(value)), S.NegativeOne, S.Zero, S(2))]
    if isinstance(f, sympy.cosh):
        return [Inverse(call(sympy.Abs, f.args[0]), sympy.acosh(value), low=S.One)]
    if isinstance(f, sympy.sin | sympy.cos | sympy.tan):
        return _of_a_periodic_function(f, value, facts)
    return None


def _of_a_power(base: Expr, exponent: Expr, value: Expr, facts: Facts) -> Inverse:
    order = reciprocal(exponent)
    splits = (value.is_Mul or value.is_Pow) and facts.positive(value)
    root = (Term.of(value, facts) ** order).expr if splits else power(value, order)
    if not exponent.is_Integer or facts.nonnegative(base):
        return Inverse(base, root, exponent, low=S.Zero)
    if exponent.p % 2:
        return Inverse(base, product(call(sympy.sign, value), power(call(sympy.Abs, value), order)))
    return Inverse(call(sympy.Abs, base), root, exponent, low=S.Zero)


def _of_a_periodic_function(f: Expr, value: Expr, facts: Facts) -> list[Inverse] | None:
    """One inverse for each half turn that the angle can reach."""
    (angle,), origin = f.args, S.Zero if isinstance(f, sympy.cos) else -S.Pi / 2
    turns = range(-MOST_HALF_TURNS, MOST_HALF_TURNS + 1)
    first = next((k for k in reversed(turns) if facts.nonnegative(angle - origin - k * S.Pi)), None)
    last = next((k for k in turns if facts.nonnegative(origin + k * S.Pi - angle)), None)
    if first is None or last is None:
        return None
    found = []
    for k in range(first, last):
        start = origin + k * S.Pi
        where = (nonnegative(angle - start), positive(start + S.Pi - angle))
        found.append(_on_a_half_turn(f, value, k)._replace(where=where))
    return found


def _on_a_half_turn(f: Expr, value: Expr, k: int) -> Inverse:
    (angle,), parity = f.args, S(-1 if k % 2 else 1)
    if isinstance(f, sympy.tan):
        return Inverse(angle, k * S.Pi + sympy.atan(value))
    if isinstance(f, sympy.sin):
        return Inverse(angle, k * S.Pi + parity * sympy.asin(value), parity, S.NegativeOne, S.One)
    return Inverse(angle, (k + k % 2) * S.Pi + parity * sympy.acos(value), -parity, S.NegativeOne, S.One)
