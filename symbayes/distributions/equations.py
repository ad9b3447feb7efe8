"""The few equations that say which member of a family a kernel is."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import sympy
from sympy import Expr, Pow, S, Symbol

from symbayes.algebra.build import NOT_FINITE, difference, product, substitute, sum_of
from symbayes.algebra.contents import atoms, holds
from symbayes.algebra.facts import Facts
from symbayes.algebra.rational import cancel, expand, polynomial
from symbayes.algebra.tidy import is_zero
from symbayes.distributions.formula import Formula

Equation = tuple[Expr, Expr]


class Solution(NamedTuple):
    """The value of each unknown. It holds where the `positives`, whose roots or logs were taken, are so."""

    values: dict[Symbol, Expr]
    positives: list[Expr]


def solve(equations: Sequence[Equation], unknowns: Sequence[Symbol], facts: Facts) -> Solution | None:
    """Eliminate one unknown at a time, from the simplest equation that gives it. All the rest must hold."""
    solution = Solution({}, [])
    waiting = list(equations)
    while waiting:
        held = [[u for u in unknowns if holds(left, u) or holds(right, u)] for left, right in waiting]
        for position in sorted(range(len(waiting)), key=lambda i: len(held[i])):
            left, right = waiting[position]
            if not held[position]:
                if not equal(left, right, facts):
                    return None
                break
            found = next(((u, v) for u in held[position] if (v := _isolated(left, right, u))), None)
            if found is not None:
                unknown, (value, *positives) = found
                known = {unknown: value}
                solution.values.update({u: substitute(v, known) for u, v in solution.values.items()} | known)
                solution.positives[:] = [substitute(e, known) for e in (*solution.positives, *positives)]
                waiting = [
                    e if i == position else (substitute(e[0], known), substitute(e[1], known))
                    for i, e in enumerate(waiting)
                ]
                break
        else:
            return None
        del waiting[position]
    return solution if len(solution.values) == len(unknowns) else None


def equal(left: Expr, right: Expr, facts: Facts) -> bool:
    """Rational functions of letters are compared by multiplying out, which asks for no signs."""
    if left == right or (left.is_Number and right.is_Number):
        return left == right
    gap = difference(left, right)
    if holds(gap, *NOT_FINITE):
        return False
    plain = not holds(gap, sympy.Function, sympy.Max, sympy.Min) and all(
        p.exp.is_Integer for p in atoms(gap, Pow)
    )
    return expand(gap) == 0 if plain else is_zero(gap, facts)


def _isolated(left: Expr, right: Expr, u: Symbol) -> list[Expr] | None:
    """The value of u, then whatever had to be positive, by undoing one operation at a time."""
    if holds(right, u):
        left, right = left - right, S.Zero
    positives: list[Expr] = []
    while left != u:
        holding = [part for part in left.args if holds(part, u)]
        if len(holding) != 1:
            value = _linear_fractional(left - right, u)
            return None if value is None else [value, *positives]
        others = [part for part in left.args if part is not holding[0]]
        if left.is_Add:
            right = difference(right, sum_of(*others))
        elif left.is_Mul:
            right = (Formula.of(right) / product(*others)).expr
        elif isinstance(left, sympy.exp):
            positives.append(right)
            right = sympy.log(right)
        elif isinstance(left, sympy.log):
            right = sympy.exp(right)
        elif left.is_Pow and left.base is holding[0] and right != 0:
            positives += [right] * (left.exp != -1)
            right = (Formula.of(right) ** (1 / left.exp)).expr
        else:
            return None
        left = holding[0]
    return [right, *positives]


def _linear_fractional(expr: Expr, u: Symbol) -> Expr | None:
    """The root of (a + bu)/(c + du), as for p in p/(1 - p) = odds."""
    top, _ = sympy.fraction(cancel(expr))
    coefficients = polynomial(top, u)
    return -coefficients[0] / coefficients[1] if coefficients and len(coefficients) == 2 else None
