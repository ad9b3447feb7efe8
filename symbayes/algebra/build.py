"""Build expressions without SymPy's slow or explosive automatic evaluation."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import sympy
from sympy import Add, Basic, Expr, Mul, Pow, S, Tuple
from sympy.core.relational import Relational
from sympy.functions.elementary.piecewise import ExprCondPair

LARGEST_FACTORIAL = 1000
LARGEST_POWER_BITS = 20_000

_FACTORIAL_LIKE = (sympy.gamma, sympy.factorial, sympy.binomial, sympy.loggamma, sympy.polygamma)
# At whole numbers SymPy expands the first two into long sums that cancel.
_NEVER_EVALUATED = (sympy.lowergamma, sympy.uppergamma, sympy.beta, sympy.expint)
_EVALUATED_ON_NUMBERS = (*_FACTORIAL_LIKE, sympy.Abs, sympy.Max, sympy.Min, sympy.floor, sympy.ceiling)


class Held(Expr):
    """A rational number that is kept from taking part in exact arithmetic, as in Γ(3000001) or 0.3^1000000.

    `sympy.N` sees through it, and `doit` releases it.
    """

    is_commutative = True
    is_extended_real = True
    is_finite = True

    def doit(self, **hints: Any) -> Expr:
        return self.args[0]

    def _eval_evalf(self, prec: int) -> Expr:
        return self.args[0]._eval_evalf(prec)

    def _sympystr(self, printer: Any) -> str:
        return printer.parenthesize(self.args[0], 1000, strict=True)

    _latex = _sympystr


def power(base: Expr, exponent: Expr) -> Expr:
    if base is S.One or exponent is S.Zero:
        return S.One
    if (base.is_Symbol or base.is_Add) and not exponent.is_Number and not exponent.has(sympy.log):
        return Pow(base, exponent, evaluate=False)
    if base.is_Rational and exponent.is_Rational and abs(base) not in (0, 1):
        bits = max(base.p.bit_length(), base.q.bit_length())
        if bits * abs(exponent.p) > LARGEST_POWER_BITS * exponent.q or exponent.q > 12:
            return Pow(base, Held(exponent), evaluate=False)
    return Pow(base, exponent)


def exponential(exponent: Expr) -> Expr:
    return sympy.exp(exponent, evaluate=exponent.is_number or exponent.has(sympy.log))


def call(function: Any, *arguments: Basic) -> Basic:
    """`function(*arguments)`, evaluated only where that is quick and leaves it readable."""
    if function is Pow:
        return power(*arguments)
    if function is sympy.exp:
        return exponential(*arguments)
    if function is Add or function is Mul:
        return function(*arguments)
    if function is sympy.And or function is sympy.Or:
        return function(*arguments, evaluate=any(a is S.true or a is S.false for a in arguments))
    numbers = all(a.is_number for a in arguments)
    if function in _FACTORIAL_LIKE and numbers:
        return function(*(Held(a) if a.is_Rational and abs(a) > LARGEST_FACTORIAL else a for a in arguments))
    if function in _NEVER_EVALUATED or (function in _EVALUATED_ON_NUMBERS and not numbers):
        return function(*arguments, evaluate=False)
    if issubclass(function, Relational):
        return function(*arguments, evaluate=numbers)
    if function is ExprCondPair:
        return Tuple.__new__(ExprCondPair, *arguments)
    if function is sympy.Piecewise:
        return cases(*(pair.args for pair in arguments))
    return function(*arguments)


def cases(*branches: tuple[Expr, Basic]) -> Expr:
    """A `Piecewise` of (value, condition) pairs, with the conditions as they are given."""
    kept = []
    for value, condition in branches:
        if condition is not S.false:
            kept.append(Tuple.__new__(ExprCondPair, value, condition))
        if condition is S.true:
            break
    if not kept:
        return S.NaN
    return kept[0].expr if kept[0].cond is S.true else Basic.__new__(sympy.Piecewise, *kept)


def substitute(expr: Basic, values: Mapping[Basic, Basic]) -> Basic:
    """Replace whole subexpressions, all at once. Use this in place of `subs` and `xreplace`."""
    if expr in values:
        return values[expr]
    if not expr.args or isinstance(expr, Held):
        return expr
    arguments = [substitute(a, values) for a in expr.args]
    if all(new is old for new, old in zip(arguments, expr.args, strict=True)):
        return expr
    return call(expr.func, *arguments)
