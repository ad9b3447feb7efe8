"""Build expressions without SymPy's slow or explosive automatic evaluation."""

from __future__ import annotations

import math
from collections.abc import Mapping
from functools import cmp_to_key
from typing import Any

import sympy
from sympy import Add, Basic, Expr, Mul, Pow, S, Tuple
from sympy.core.relational import Relational
from sympy.functions.elementary.piecewise import ExprCondPair

# Products of exact numbers must stay below the 4,300 digits that Python will print.
LARGEST_FACTORIAL = 400
LARGEST_POWER_BITS = 2500

_FACTORIAL_LIKE = (sympy.gamma, sympy.factorial, sympy.binomial, sympy.loggamma, sympy.polygamma)
# At whole numbers SymPy expands the first two into long sums that cancel.
_NEVER_EVALUATED = (sympy.lowergamma, sympy.uppergamma, sympy.beta, sympy.expint)
_EVALUATED_ON_NUMBERS = (
    *_FACTORIAL_LIKE,
    sympy.Abs,
    sympy.Max,
    sympy.Min,
    sympy.floor,
    sympy.ceiling,
    sympy.log,
)
# SymPy turns erfc(-z) into 2 - erfc(z), which cancels, and spends 50 ms on each polylogarithm.
_EVALUATED_AT_THE_ENDS = (sympy.erfc, sympy.polylog, sympy.besseli, sympy.besselk, sympy.Ei, sympy.lerchphi)
# No power of these simplifies.
_INERT = (*_FACTORIAL_LIKE, *_NEVER_EVALUATED, sympy.log)
_CANONICAL_ORDER = cmp_to_key(Basic.compare)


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


def base_and_exponent(expr: Expr) -> tuple[Expr, Expr]:
    if expr.func is sympy.exp:
        return S.Exp1, expr.args[0]
    if expr.is_Pow:
        return expr.base, expr.exp.args[0] if isinstance(expr.exp, Held) else expr.exp
    return expr, S.One


def power(base: Expr, exponent: Expr) -> Expr:
    """The same as `Pow`, which asks SymPy's assumptions about both even where nothing can simplify."""
    if base is S.One or exponent is S.Zero:
        return S.One
    if exponent is S.One:
        return base
    if base is S.Exp1:
        return exponential(exponent)
    if base.is_Rational and exponent.is_Rational:
        bits = max(base.p.bit_length(), base.q.bit_length())
        huge = bits * abs(exponent.p) > LARGEST_POWER_BITS * exponent.q or exponent.q > 12
        return (
            Pow(base, Held(exponent), evaluate=False) if huge and abs(base) not in (0, 1) else base**exponent
        )
    if exponent.is_Integer and base.is_Mul:
        return product(*(power(factor, exponent) for factor in base.args))
    if exponent.is_Integer and (base.is_Pow or isinstance(base, sympy.exp)):
        inner, times = base_and_exponent(base)
        return power(inner, product(times, exponent))
    plain = exponent.is_Rational or not (exponent.is_number or exponent.has(sympy.log))
    return Pow(base, exponent, evaluate=not (plain and _is_inert(base)))


def _is_inert(base: Expr) -> bool:
    """Whether SymPy would leave every power of it alone."""
    if base.is_Mul:
        return not any(factor.is_number for factor in base.args)
    if base.is_Integer:
        return base.p > 1
    return base.is_Symbol or isinstance(base, _INERT) or (base.is_Add and not base.is_number)


def product(*factors: Expr) -> Expr:
    """`Mul`, as quickly, and with the exponents of equal bases added."""
    numbers: list[Expr] = []
    groups: dict[Expr, list[Expr]] = {}
    for factor in (f for whole in factors for f in (whole.args if whole.is_Mul else (whole,))):
        base = base_and_exponent(factor)[0]
        if factor.is_Rational or (base.is_Rational and factor.exp.is_Rational):
            numbers.append(factor)
        elif factor.is_Number or factor is S.ComplexInfinity or factor is S.ImaginaryUnit:
            return Mul(*factors)
        else:
            groups.setdefault(base, []).append(factor)
    others = [
        group[0] if len(group) == 1 else power(base, Add(*(base_and_exponent(f)[1] for f in group)))
        for base, group in groups.items()
    ]
    if any(len(group) > 1 for group in groups.values()):
        return product(*numbers, *others)
    exact = all(n.is_Rational for n in numbers)
    number, roots = (math.prod(numbers, start=S.One) if exact else Mul(*numbers)).as_coeff_Mul()
    others += [] if roots is S.One else Mul.make_args(roots)
    if number is S.Zero:
        endless = any(f.has(S.ComplexInfinity, S.Infinity, S.NegativeInfinity, S.NaN) for f in others)
        return S.NaN if endless else number
    if len(others) == 1 and others[0].is_Add and number is not S.One:
        return Add(*(product(number, term) for term in others[0].args))
    others.sort(key=_CANONICAL_ORDER)
    return Mul._from_args(others if number is S.One else [number, *others], is_commutative=True)


def negative(expr: Expr) -> Expr:
    return product(S.NegativeOne, expr)


def quotient(top: Expr, bottom: Expr) -> Expr:
    return product(top, power(bottom, S.NegativeOne))


def exponential(exponent: Expr) -> Expr:
    return sympy.exp(exponent, evaluate=exponent.is_number or exponent.has(sympy.log))


def call(function: Any, *arguments: Basic) -> Basic:
    """`function(*arguments)`, evaluated only where that is quick and leaves it readable."""
    if function is Pow:
        return power(*arguments)
    if function is sympy.exp:
        return exponential(*arguments)
    if function is Add or function is Mul:
        return Add(*arguments) if function is Add else product(*arguments)
    if function is sympy.And or function is sympy.Or:
        return function(*arguments, evaluate=any(a is S.true or a is S.false for a in arguments))
    if function in _EVALUATED_AT_THE_ENDS:
        return function(*arguments, evaluate=arguments[-1] in (S.Zero, S.Infinity, S.NegativeInfinity))
    numbers = all(a.is_number for a in arguments)
    if function in _FACTORIAL_LIKE and numbers:
        held = [Held(a) if a.is_Rational and abs(a) > LARGEST_FACTORIAL else a for a in arguments]
        few = function is sympy.binomial and arguments[1].is_Integer and arguments[1] <= 50
        return function(*arguments) if few else function(*held, evaluate=not any(a.has(Held) for a in held))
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


def outermost(kind: type, expr: Basic) -> list[Any]:
    """The parts of this kind that are not inside another, each once and in order."""
    if isinstance(expr, kind):
        return [expr]
    return list(dict.fromkeys(part for arg in expr.args for part in outermost(kind, arg)))
