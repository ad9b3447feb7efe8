"""Equations and inequalities in one unknown, by undoing one function at a time."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product

import sympy
from sympy import Basic, Expr, S, Symbol
from sympy.core.relational import Relational

from symbayes.algebra.build import call, substitute
from symbayes.algebra.conditions import Condition, Relation, nonnegative, positive
from symbayes.algebra.facts import Facts
from symbayes.algebra.rational import linear_parts
from symbayes.algebra.ring import base_and_exponent
from symbayes.algebra.roots import Root
from symbayes.algebra.statistics import Statistic
from symbayes.algebra.terms import Term
from symbayes.algebra.tidy import tidy

Case = tuple[Condition, ...]
"""Conditions that hold together. A list of cases is their union, and no two of them overlap."""

KINKS = (sympy.Abs, sympy.Max, sympy.Min, sympy.Piecewise, sympy.sign)

# Increasing functions: the inverse, and the open range.
_INVERSES = {
    sympy.log: (sympy.exp, None, None),
    sympy.erf: (sympy.erfinv, -1, 1),
    sympy.atan: (sympy.tan, -S.Pi / 2, S.Pi / 2),
    sympy.asin: (sympy.sin, -S.Pi / 2, S.Pi / 2),
    sympy.tanh: (sympy.atanh, -1, 1),
    sympy.sinh: (sympy.asinh, None, None),
    sympy.asinh: (sympy.sinh, None, None),
    sympy.atanh: (sympy.tanh, None, None),
}
# Functions that increase on part of the line: the ends of that part, the direction, the inverse.
_PARTIAL_INVERSES = {
    sympy.sin: (-S.Pi / 2, S.Pi / 2, 1, sympy.asin),
    sympy.cos: (S.Zero, S.Pi, -1, sympy.acos),
    sympy.tan: (-S.Pi / 2, S.Pi / 2, 1, sympy.atan),
}


class _Unsolved(Exception):
    pass


def isolate(condition: Condition, x: Symbol, facts: Facts) -> list[Case] | None:
    """The condition as cases in which every mention of x reads x - e or e - x, with e free of x."""
    return isolate_all((condition,), x, facts)


def isolate_all(case: Case, x: Symbol, facts: Facts) -> list[Case] | None:
    """`isolate`, for conditions that hold together."""
    try:
        return _all(case, x, facts)
    except _Unsolved:
        return None


def solutions(expr: Expr, x: Symbol, facts: Facts) -> list[tuple[Expr, Case]] | None:
    """The real x at which expr is zero, each with the conditions under which it is such a root."""
    found = isolate(Condition(expr, "="), x, facts)
    if found is None:
        return None
    roots = []
    for case in found:
        # A case with no equation for x is a coincidence of the parameters, or has measure zero.
        equation = next((c for c in case if c.relation == "=" and c.expr.has(x)), None)
        if equation is not None:
            root = end_of(equation, x)
            rest = [Condition(substitute(c.expr, {x: root}), c.relation) for c in case if c is not equation]
            roots.append((root, tuple(rest)))
    return roots


def invert(expr: Expr, x: Symbol, y: Expr, facts: Facts) -> Expr | None:
    """The x at which expr equals y, where there is only one."""
    roots = solutions(expr - y, x, facts)
    return tidy(roots[0][0], facts) if roots and len(roots) == 1 else None


def end_of(isolated: Condition, x: Symbol) -> Expr:
    """The e of x - e or e - x."""
    rest = substitute(isolated.expr, {x: S.Zero})
    return -rest if is_lower_end(isolated, x) else rest


def is_lower_end(isolated: Condition, x: Symbol) -> bool:
    return x in sympy.Add.make_args(isolated.expr)


def cases_of(event: Basic) -> list[Case]:
    """A Boolean combination of comparisons, as disjoint cases."""
    if event is S.true or event is S.false:
        return [()] if event is S.true else []
    if isinstance(event, Relational):
        return [(Condition.of(event),)]
    if isinstance(event, sympy.And):
        return [sum(choice, ()) for choice in product(*map(cases_of, event.args))]
    if isinstance(event, sympy.Not):
        return complement(cases_of(event.args[0]))
    found: list[Case] = []
    for part in event.args:
        found += [new + outside for new in cases_of(part) for outside in complement(found)]
    return found


def complement(cases: list[Case]) -> list[Case]:
    outside = [[(*case[:i], c.negated()) for i, c in enumerate(case)] for case in cases]
    return [sum(choice, ()) for choice in product(*outside)]


def branches(
    expr: Expr, *variables: Symbol, kinds: tuple[type, ...] = KINKS
) -> list[tuple[Expr, Case]] | None:
    """Open one |·|, max, min or case distinction that holds the variables; None if there is none."""
    sealed = expr.atoms(Statistic, Root, sympy.Integral, sympy.Sum)
    kinks = [f for f in expr.atoms(*kinds) if f.has(*variables) and not any(s.has(f) for s in sealed)]
    if not kinks:
        return None
    kink = min(kinks, key=lambda f: (len(f.atoms(*kinds)), sympy.default_sort_key(f)))
    return [(substitute(expr, {kink: value}), case) for value, case in _arms(kink)]


def _arms(kink: Expr) -> Iterator[tuple[Expr, Case]]:
    if isinstance(kink, sympy.Piecewise):
        earlier: list[Case] = []
        for value, event in (pair.args for pair in kink.args):
            fresh = [case + outside for case in cases_of(event) for outside in complement(earlier)]
            yield from ((value, case) for case in fresh)
            earlier += cases_of(event)
    elif isinstance(kink, sympy.Abs):
        yield from ((kink.args[0], (nonnegative(kink.args[0]),)), (-kink.args[0], (positive(-kink.args[0]),)))
    elif isinstance(kink, sympy.sign):
        yield from ((S(s), (positive(s * kink.args[0]),)) for s in (1, -1))
        yield S.Zero, (Condition(kink.args[0], "="),)
    else:
        yield from contest(kink.func, kink.args)


def contest(which: type, rivals: Sequence[Expr]) -> Iterator[tuple[Expr, Case]]:
    """Each rival, with the case in which it is the `Max` or the `Min`. A tie goes to the first."""
    side = 1 if which is sympy.Max else -1
    for i, winner in enumerate(rivals):
        margins = [(j, side * (winner - other)) for j, other in enumerate(rivals) if j != i]
        yield winner, tuple(Condition(margin, ">" if j < i else ">=") for j, margin in margins)


def _all(case: Case, x: Symbol, facts: Facts) -> list[Case]:
    """Isolate each condition in turn, knowing those before it."""
    found: list[Case] = [()]
    for condition in case:
        found = [done + more for done in found for more in _isolate(condition, x, facts.given(*done))]
    return found


def _any(cases: list[Case], x: Symbol, facts: Facts) -> list[Case]:
    return [found for case in cases for found in _all(case, x, facts)]


def _isolate(condition: Condition, x: Symbol, facts: Facts) -> list[Case]:
    expr, relation = condition
    if (known := facts.decide(condition)) is not None:
        return [()] if known else []
    if not expr.has(x):
        return [(condition,)]
    if relation == "!=":
        return _any([(positive(expr),), (positive(-expr),)], x, facts)
    if arms := branches(expr, x):
        return _any([(*case, Condition(value, relation)) for value, case in arms], x, facts)
    parts = linear_parts(expr, x)
    constant = parts.pop(S.One, S.Zero)
    if not parts:
        return _isolate(Condition(constant, relation), x, facts)
    if len(parts) == 1 and (constant != 0 or x in parts or not next(iter(parts)).is_Mul):
        ((function, slope),) = parts.items()
        if function == x or not _is_compound(function, x):
            return _linear(function, slope, constant, relation, x, facts)
    return _by_factors(condition, x, facts)


def _is_compound(function: Expr, x: Symbol) -> bool:
    base, exponent = base_and_exponent(function)
    return function.is_Mul or (exponent.is_Integer and exponent.p < 0) or (base.has(x) and exponent.has(x))


def _linear(f: Expr, slope: Expr, constant: Expr, relation: Relation, x: Symbol, facts: Facts) -> list[Case]:
    """slope × f + constant against zero."""
    found = _all((Condition(slope, "="), Condition(constant, relation)), x, facts)
    for side in (1, -1):
        for case in _isolate(positive(side * slope), x, facts):
            there = facts.given(*case)
            found += [
                case + more for more in _undo(f, tidy(-constant / slope, there), side, relation, x, there)
            ]
    return found


def _undo(f: Expr, value: Expr, side: int, relation: Relation, x: Symbol, facts: Facts) -> list[Case]:
    """side × (f - value) against zero."""
    if f == x:
        condition = Condition(side * (x - value), relation)
        return [(condition,)] if (known := facts.decide(condition)) is None else [()] * known
    if isinstance(f, sympy.erfc):
        return _undo(sympy.erf(f.args[0], evaluate=False), 1 - value, -side, relation, x, facts)
    inner, undone, direction, low, high = _inverse(f, value, x, facts)
    reached = [positive(s * (value - end)) for s, end in ((1, low), (-1, high)) if end is not None]
    directions = [(s, positive(s * direction)) for s in (1, -1)]
    found = [(*reached, way, Condition(side * s * (inner - undone), relation)) for s, way in directions]
    beyond = low if side == 1 else high
    if relation != "=" and beyond is not None:
        found.append((Condition(side * (beyond - value), ">="),))
    if f.is_Pow and f.base.has(x) and low is not None:
        # A power of x, unlike an exponential, can reach the end of its range.
        if side == 1 and relation == ">":
            found[-1:] = [(positive(-value),), (Condition(value, "="), Condition(f.base, "!="))]
        elif relation == "=" or (side == -1 and relation == ">="):
            found.append((Condition(value, "="), positive(f.exp), Condition(f.base, "=")))
    return _any(found, x, facts)


def _inverse(
    f: Expr, value: Expr, x: Symbol, facts: Facts
) -> tuple[Expr, Expr, Expr, Expr | None, Expr | None]:
    """f = value where inner = undone. The sign of direction is that of f's slope; its range comes last."""
    base, exponent = base_and_exponent(f)
    if exponent.has(x):
        scale = sympy.log(base)
        return exponent, sympy.log(value) / scale, scale, S.Zero, None
    if exponent != 1:
        if exponent.is_Integer and not facts.nonnegative(base):
            if exponent.p % 2:
                return (
                    base,
                    call(sympy.sign, value) * call(sympy.Abs, value) ** (1 / exponent),
                    S.One,
                    None,
                    None,
                )
            base = call(sympy.Abs, base)
        return base, value ** (1 / exponent), exponent, S.Zero, None
    if f.func in _INVERSES:
        inverse, low, high = _INVERSES[f.func]
        return f.args[0], inverse(value), S.One, low, high
    if f.func in _PARTIAL_INVERSES:
        start, end, direction, inverse = _PARTIAL_INVERSES[f.func]
        if facts.nonnegative(f.args[0] - start) and facts.nonnegative(end - f.args[0]):
            low, high = (None, None) if f.func is sympy.tan else (S.NegativeOne, S.One)
            return f.args[0], inverse(value), S(direction), low, high
    raise _Unsolved


def _by_factors(condition: Condition, x: Symbol, facts: Facts) -> list[Case]:
    """A product is zero where a factor is, and positive where evenly many factors are negative."""
    expr, relation = condition
    constant, kernel = Term.of(expr, facts).split(x)
    open_factors = {b: e for b, e in kernel.powers.items() if b is not S.Exp1 and not facts.positive(b)}
    if len(open_factors) == 1 and len(kernel.powers) == 1 and S.One in open_factors.values():
        (base,) = open_factors
        if linear_parts(base, x).keys() == linear_parts(expr, x).keys():
            return _quadratic(condition, x, facts)
    found: list[Case] = []
    if relation != ">":
        zeros = [b for b, e in open_factors.items() if facts.positive(e)]
        found += [(Condition(b, "="), *(Condition(c, "!=") for c in zeros[:i])) for i, b in enumerate(zeros)]
    if relation != "=":
        choices = [(1, -1) if e.is_Integer else (1,) for e in open_factors.values()]
        for sides in product(*choices):
            sign = sympy.prod(s**e for s, e in zip(sides, open_factors.values(), strict=True) if s < 0)
            signed = (positive(s * b) for s, b in zip(sides, open_factors, strict=True))
            found.append((positive(sign * constant.expr), *signed))
    return _any(found, x, facts)


def _quadratic(condition: Condition, x: Symbol, facts: Facts) -> list[Case]:
    """a f² + b f + c, by completing the square."""
    parts = linear_parts(condition.expr, x)
    c = parts.pop(S.One, S.Zero)
    for f, square in product(parts, repeat=2):
        if len(parts) == 2 and Term.of(f * f / square, facts).expr == 1:
            a, b = parts[square], parts[f]
            if facts.sign(a) in (1, -1):
                completed = sympy.Pow(f + b / (2 * a), 2)
                return _linear(completed, a, c - b * b / (4 * a), condition.relation, x, facts)
    raise _Unsolved
