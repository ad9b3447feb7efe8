"""The places at which a formula has no value, in a result that users substitute numbers into."""

from __future__ import annotations

from collections.abc import Iterator

import sympy
from sympy import Basic, Expr, Mul, Symbol
from sympy.core.relational import Relational

from symbayes.algebra.build import call, cases, difference, looks_negative, negative, one_minus, substitute
from symbayes.algebra.conditions import Condition
from symbayes.algebra.contents import atoms, holds
from symbayes.algebra.facts import Facts
from symbayes.algebra.parts import undecided
from symbayes.algebra.roots import Root
from symbayes.algebra.signs import ZERO
from symbayes.algebra.solve import cases_of
from symbayes.algebra.statistics import Statistic

_SEALED = (Statistic, Root, sympy.Sum, sympy.Integral)


def poles(expr: Basic, facts: Facts) -> list[Expr]:
    """The algebraic factors that the facts allow to be zero, and at whose zeros the formula has no value."""
    return list(dict.fromkeys(_poles(expr, facts)))


def is_a_pole(point: Expr, formula: Expr, x: Symbol, facts: Facts) -> bool:
    return any(substitute(u, {x: point}) == 0 for u in poles(formula, facts))


def _poles(expr: Basic, facts: Facts) -> Iterator[Expr]:
    if not expr.args or isinstance(expr, _SEALED):
        return
    if isinstance(expr, sympy.Piecewise):
        pairs = [pair.args for pair in expr.args]
        for i, (value, _) in enumerate(pairs):
            tests = [test for _, test in pairs[: i + 1]]
            yield from (u for u in poles(value, facts) if _is_reached(tests, Condition(u, "="), facts))
        return
    found = (factor for argument in _critical(expr, facts) for factor in vanishing_factors(argument))
    plain = (u for u in found if not u.is_number and not holds(u, sympy.Function, Statistic))
    yield from (u for u in plain if facts.signs(u) & ZERO)
    for argument in expr.args:
        yield from _poles(argument, facts)


def _critical(expr: Basic, facts: Facts) -> tuple[Expr, ...]:
    """What must not be zero for the outermost operation to have a value."""
    match expr.func, expr.args:
        case sympy.Pow, (base, exponent) if facts.nonnegative(negative(exponent)):
            return (base,)
        case sympy.log | sympy.besselk | sympy.expint | sympy.Ei | sympy.polygamma, (*_, z):
            return (z,)
        case sympy.uppergamma, (s, z) if not facts.positive(s):
            return (z,)
        case sympy.betainc, (_, b, _, z) if not facts.positive(b):
            return (one_minus(z),)
        case sympy.betainc_regularized, (a, b, _, _):
            return a, b
    return ()


def vanishing_factors(expr: Expr) -> Iterator[Expr]:
    """The factors that make it zero, without their powers and signs."""
    if expr.is_Add and any(p.exp.is_Integer and p.exp.p < 0 for p in atoms(expr, sympy.Pow)):
        expr = expr.as_numer_denom()[0]
    for factor in Mul.make_args(expr):
        if isinstance(factor, sympy.Abs) or (factor.is_Pow and not looks_negative(factor.exp)):
            yield from vanishing_factors(factor.args[0])
        elif isinstance(factor, sympy.log):
            yield from vanishing_factors(difference(factor.args[0], sympy.S.One))
        elif not factor.is_Pow:
            yield negative(factor) if looks_negative(factor) else factor


def _is_reached(tests: list[Basic], pole: Condition, facts: Facts) -> bool:
    """Whether the last test can hold at the pole, and none before it is sure to."""
    *earlier, last = map(cases_of, tests)
    there = facts.given(pole)
    if any(all(map(there.decide, case)) for test in earlier for case in test):
        return False
    return any(
        undecided(case, there) is not None and undecided((*case, pole), facts) is not None for case in last
    )


def open_where_singular(result: Basic, facts: Facts) -> Basic:
    """x >= 0 becomes x > 0 where the formula holds log x or e^(-1/x), so that the next branch serves at 0."""
    if not isinstance(result, sympy.Piecewise):
        return result
    branches = []
    for value, test in (pair.args for pair in result.args):
        closed = [c for c in atoms(test, Relational) if c.rel_op in (">=", "<=")]
        singular = poles(value, facts) if closed else []
        ends = [
            c
            for c in closed
            if singular and any(u in singular for u in vanishing_factors(Condition.of(c).expr))
        ]
        branches.append((value, substitute(test, {c: call(c.strict.func, *c.args) for c in ends})))
    return cases(*branches)
