"""Where the variable sits inside a kernel, which is what suggests a substitution."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from math import lcm
from typing import NamedTuple

from sympy import Expr, Mul, S, ceiling, cos, exp, floor, log, pi, sin

from symbayes.algebra import rational
from symbayes.algebra.build import base_and_exponent, product, quotient
from symbayes.algebra.contents import holds
from symbayes.algebra.terms import Term
from symbayes.calculus.kernel import Kernel
from symbayes.calculus.special import is_endless

MOST_REGROUPED = 5
MOST_ZEROS = 64


class Inner(NamedTuple):
    """A function of the variable that is a term of a sum or of an exponent.

    `scale` × `function` is the whole term in an exponent, and the term over the constant one in a sum.
    """

    function: Expr
    scale: Expr
    in_exponent: bool


def regrouped(kernel: Kernel) -> Kernel:
    """With factors multiplied back together where that gives two terms: 1 - x³, or e^(2x) - 1."""
    sums = [base for base in kernel.essential if base.is_Add][:MOST_REGROUPED]
    for count in range(len(sums), 1, -1):
        for bases in combinations(sums, count):
            exponents = [kernel.powers[base] for base in bases]
            if not all((e - exponents[0]).is_Integer for e in exponents):
                continue
            if len(kernel.parts_of(whole := rational.expand(product(*bases)))) == 2:
                least = min(exponents, key=lambda e: e - exponents[0])
                merged = Term(S.One, {whole: least, **dict.fromkeys(bases, -least)})
                return replace(kernel, term=kernel.term * merged)
    return kernel


def inners(kernel: Kernel, *, everywhere: bool = False) -> list[Inner]:
    """The innermost terms, the exponent's first. Sums that can be multiplied out need `everywhere`."""
    found = list(_of_parts(kernel, kernel.exponent, in_exponent=True))
    for base in kernel.powers:
        if base != kernel.variable and (everywhere or base in kernel.essential or not _is_aside(base)):
            found += _of(kernel, base)
    return found


def _is_aside(base: Expr) -> bool:
    return bool(base.is_Add or (base.func is log and not base.args[0].is_Add))


def _of(kernel: Kernel, expr: Expr) -> Iterator[Inner]:
    x = kernel.variable
    if expr.is_Add or expr.is_Mul or expr == x or (expr.is_Pow and expr.base == x):
        yield from _of_parts(kernel, kernel.parts_of(expr), in_exponent=False)
    elif (expr.func is log and expr.args[0] == x) or (expr.func is exp and kernel.line(expr.args[0])):
        yield Inner(expr, S.One, False)
    else:
        for argument in expr.args:
            if holds(argument, x):
                yield from _of(kernel, argument)


def _of_parts(kernel: Kernel, parts: dict[Expr, Expr], *, in_exponent: bool) -> Iterator[Inner]:
    x = kernel.variable
    unit = S.One if in_exponent else parts.get(S.One, S.One)
    for key, coefficient in parts.items():
        for factor in Mul.make_args(key):
            base, exponent = base_and_exponent(factor)
            if base == x or (base is S.Exp1 and kernel.line(exponent)):
                yield Inner(factor, quotient(coefficient, unit), in_exponent)
            elif factor != 1:
                yield from _of(kernel, factor)


def anchors(kernel: Kernel) -> list[Expr]:
    """The linear functions, such as x - m, that stand inside a power or a function that is itself inside."""
    x = kernel.variable
    outer = [*kernel.exponent, *(base for base in kernel.essential if base not in kernel.polynomials)]
    found = []
    while outer:
        expr = outer.pop(0)
        for argument in expr.args:
            if holds(argument, x):
                nested = not (expr.is_Add or expr.is_Mul or expr.func is exp)
                if nested and kernel.line(argument):
                    found.append(argument)
                else:
                    outer.append(argument)
    return found


def common_measure(rates: list[Expr]) -> Expr | None:
    """The greatest multiple of the first of which all are whole multiples."""
    ratios = [rational.cancel(quotient(rate, rates[0])) for rate in rates]
    if not all(ratio.is_Rational for ratio in ratios):
        return None
    return quotient(rates[0], S(lcm(*(ratio.q for ratio in ratios))))


def wave_zeros(kernel: Kernel, wave: Expr) -> list[Expr] | None:
    """The zeros of a sine or cosine inside the support, if the angles at its ends are known."""
    line = kernel.line(wave.args[0]) if wave.func in (sin, cos) else None
    if line is None or is_endless(kernel.lower) or is_endless(kernel.upper):
        return None
    offset = pi / 2 if wave.func is cos else 0
    turns = [(line.at(end) - offset) / pi for end in kernel.support[:2]]
    if not all(turn.is_number for turn in turns) or abs(turns[1] - turns[0]) > MOST_ZEROS:
        return None
    between = range(floor(min(turns)) + 1, ceiling(max(turns)))
    return [(j * pi + offset - line.intercept) / line.slope for j in between]
