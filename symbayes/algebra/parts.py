"""Functions defined by cases: a sum of values, each of which counts only where its conditions hold."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product as pairs
from typing import Any, NamedTuple

import sympy
from sympy import Add, Basic, Expr, S, Symbol

from symbayes.algebra.build import (
    NOT_FINITE,
    call,
    cases,
    difference,
    looks_negative,
    negative,
    quotient,
    ratio,
    substitute,
    sum_of,
)
from symbayes.algebra.conditions import Condition, Relation, Support, conjunction, nonnegative, positive
from symbayes.algebra.contents import atoms, holds, symbols_of
from symbayes.algebra.facts import Facts
from symbayes.algebra.rational import expand, is_zero
from symbayes.algebra.ring import is_linear
from symbayes.algebra.solve import (
    KINKS,
    Case,
    branches,
    contest,
    end_of,
    is_lower_end,
    isolate_all,
    require_few,
    wholeness,
)
from symbayes.algebra.terms import Term
from symbayes.algebra.tidy import extreme, tidy
from symbayes.errors import NoClosedForm

FLAT_IN_PLACES = (*KINKS, sympy.floor, sympy.ceiling)


class Part(NamedTuple):
    value: Expr
    conditions: Case = ()

    def substituted(self, values: Mapping[Basic, Basic]) -> Part:
        return Part(substitute(self.value, values), tuple(c.substituted(values) for c in self.conditions))

    def expressions(self) -> tuple[Expr, ...]:
        return (self.value, *(condition.expr for condition in self.conditions))


class Slice(NamedTuple):
    """A value on a stretch of one variable, under conditions that do not hold that variable."""

    value: Expr
    support: Support
    conditions: Case = ()


def undecided(conditions: Iterable[Condition], facts: Facts) -> Case | None:
    """The conditions that the facts and the earlier ones leave open, or None if one of them fails."""
    left: list[Condition] = []
    for condition in conditions:
        known = facts.given(*left).decide(condition)
        if known is False:
            return None
        if known is None:
            left.append(condition)
    return tuple(left)


def fewest(conditions: Iterable[Condition], facts: Facts) -> Case:
    """The same conditions in plain form, without those that the rest imply."""
    left = list(dict.fromkeys(plain(c, facts) for c in conditions))
    if len(left) > 1:
        left = [_sharpened(c, left) for c in left]
    for condition in list(left):
        others = [c for c in left if c != condition]
        if facts.given(*others).decide(condition):
            left = others
    return tuple(left)


def _sharpened(condition: Condition, others: list[Condition]) -> Condition:
    """Beside a != 0, a >= 0 is a > 0."""
    expr, relation = condition
    apart = (c.expr for c in others if c.relation == "!=")
    return positive(expr) if relation == ">=" and any(expr in (u, negative(u)) for u in apart) else condition


def plain(condition: Condition, facts: Facts) -> Condition:
    """Without its factors of known sign: (a - 2)/2 > 0 is a - 2 > 0, and ⌊x⌋ - n >= 0 is x - n >= 0."""
    expr, relation = condition
    term = Term.of(expr, facts)
    kept = term.without(*(b for b in term.powers if b is S.Exp1 or facts.positive(b)))
    if term.coefficient:
        expr = expand(quotient(kept.regrouped().expr, abs(term.coefficient)))
    floors = [f for f in atoms(expr, sympy.floor) if f in Add.make_args(expr) or -f in Add.make_args(expr)]
    if len(floors) == 1 and relation in (">", ">=") and facts.is_integer(expr):
        (f,) = floors
        expr -= int(relation == ">")
        if f in Add.make_args(expr):
            return nonnegative(sum_of(expr, negative(f), f.args[0]))
        return positive(sum_of(expr, f, negative(f.args[0]), S.One))
    return Condition(expr, relation)


def opened(
    part: Part, variables: Iterable[Symbol], facts: Facts, kinds: tuple[type, ...] = KINKS
) -> list[Part]:
    """The part as smooth ones, split wherever its value has a kink in the variables."""
    variables = tuple(variables)
    arms = branches(part.value, *variables, kinds=kinds)
    if arms is None:
        return [part] if part.value != 0 else []
    found = []
    for value, case in arms:
        if (left := undecided(case, facts.given(*part.conditions))) is not None:
            found += opened(Part(value, part.conditions + left), variables, facts, kinds)
    return found


def slices(part: Part, x: Symbol, support: Support, facts: Facts, *, split: bool = True) -> list[Slice]:
    """The stretches of x on which the part counts.

    Where several ends compete, each winner gets a slice of its own; or without `split`, the end is a `Max`.
    """
    if support.discrete and support.lower == support.upper:
        left = undecided((c.substituted({x: support.lower}) for c in part.conditions), facts)
        return [] if left is None else [Slice(part.value, support, left)]
    if not part.conditions:
        return [Slice(part.value, support)]
    # Inside the support, x < y < 1 would seem to settle the condition x < 1, on which it in fact depends.
    others = undecided((c for c in part.conditions if not holds(c.expr, x)), facts)
    if others is None:
        return []
    bounds = tuple(c for c in part.conditions if holds(c.expr, x))
    found = isolate_all(bounds, x, facts.given(*others).within(x, support))
    if found is None:
        raise NoClosedForm(f"No rule solves {conjunction(part.conditions)} for {x}.")
    return [
        Slice(part.value, stretch, conditions)
        for case in found
        for stretch, conditions in _stretches(others + case, x, support, facts, split)
    ]


def _stretches(
    case: Case, x: Symbol, support: Support, facts: Facts, split: bool
) -> Iterator[tuple[Support, Case]]:
    others = tuple(c for c in case if not holds(c.expr, x))
    bounds = [c for c in case if holds(c.expr, x)]
    facts = facts.given(*others)
    if equation := next((c for c in bounds if c.relation == "="), None):
        if support.discrete:
            point = end_of(equation, x)
            rest = (c.substituted({x: point}) for c in (*bounds, *support.conditions(x)))
            if (left := undecided((*rest, *wholeness(point, facts)), facts)) is not None:
                yield Support(point, point, discrete=True), others + left
        return
    if not bounds:
        yield support, others
        return
    ends = [(is_lower_end(c, x), _end(c, x, support, facts)) for c in bounds]
    lowers = _winners(sympy.Max, support.lower, [e for is_lower, e in ends if is_lower], facts, split)
    uppers = _winners(sympy.Min, support.upper, [e for is_lower, e in ends if not is_lower], facts, split)
    for (low, first), (high, second) in pairs(lowers, uppers):
        stretch = Support(low, high, support.discrete)
        if (left := undecided((*first, *second, *_occupied(stretch)), facts)) is not None:
            yield stretch, others + left


def _occupied(stretch: Support) -> Case:
    """That each of the upper ends lies above each of the lower."""
    uppers = stretch.upper.args if isinstance(stretch.upper, sympy.Min) else (stretch.upper,)
    above = stretch._replace(upper=S.Infinity)
    return tuple(c for upper in uppers if upper is not S.Infinity for c in above.conditions(upper))


def _end(bound: Condition, x: Symbol, support: Support, facts: Facts) -> Expr:
    """For a count, k > e starts at ⌊e⌋ + 1 and k >= e at ⌈e⌉."""
    end = end_of(bound, x)
    if not support.discrete:
        return end
    side, strict = (1 if is_lower_end(bound, x) else -1), bound.relation == ">"
    if not facts.is_integer(end):
        end = call(sympy.floor if (side == 1) == strict else sympy.ceiling, end)
    return sum_of(end, ratio(side * strict))


def _winners(which: Any, own: Expr, cuts: list[Expr], facts: Facts, split: bool) -> list[tuple[Expr, Case]]:
    """The `Max` or `Min` of a support's own end and the cuts. An own end that is one stays whole."""
    end = extreme(which, [own, *cuts], facts)
    if not (split and isinstance(end, which)):
        return [(end, ())]
    inherited = [e for e in end.args if isinstance(own, which) and e in own.args]
    rivals = [e for e in end.args if e not in inherited]
    if inherited:
        rivals.insert(0, call(which, *inherited) if len(inherited) > 1 else inherited[0])
    return list(contest(which, rivals))


def cells(parts: list[Part], facts: Facts, *, continuous: bool = False) -> list[Part]:
    """The sum as parts that do not overlap, and that cover everything.

    A `continuous` function needs no cell for a boundary alone, so its cells are closed and share their ends.
    A boundary that has a part of its own stays out of its neighbours.
    """
    require_few(parts)
    if not continuous:
        return [Part(value, fewest(path, facts)) for value, path in _cells(parts, facts, None)]
    apart = _borders(part.conditions for part in parts)
    found = _cells([Part(v, _relaxed(case, ">", apart)) for v, case in parts], facts, apart)
    return [Part(value, _relaxed(fewest(path, facts), ">=", apart)) for value, path in found]


def overlaps(
    regions: Sequence[Case], facts: Facts, *, continuous: bool = False
) -> list[tuple[Case, list[int]]]:
    """The cells into which the regions cut each other, each with the regions that it lies in."""
    if len(regions) == 1:
        return [(regions[0], [0])]
    marks = [Symbol(f"?{i}") for i in range(len(regions))]
    found = cells(list(map(Part, marks, regions)), facts, continuous=continuous)
    apart = _borders(regions) if continuous else None
    return [
        (_relaxed(case, ">", apart), [i for i, mark in enumerate(marks) if holds(total, mark)])
        for total, case in found
        if total != 0
    ]


def _borders(regions: Iterable[Case]) -> set[Expr]:
    """What some region sets equal or unequal to zero, with either sign."""
    found = (c.expr for region in regions for c in region if ">" not in c.relation)
    return {u for expr in found for u in (expr, negative(expr))}


def _relaxed(case: Case, relation: Relation, apart: set[Expr] | None) -> Case:
    """With or without its boundaries, except those kept `apart`; None keeps all.

    That of |x| - x >= 0 is more than a point, so it is left alone.
    """
    if apart is None:
        return case
    return tuple(
        Condition(c.expr, relation)
        if ">" in c.relation and c.expr not in apart and not holds(c.expr, *FLAT_IN_PLACES)
        else c
        for c in case
    )


def _cells(parts: list[Part], facts: Facts, apart: set[Expr] | None) -> list[Part]:
    alive = [Part(p.value, left) for p in parts if (left := undecided(p.conditions, facts)) is not None]
    condition = next((c for part in alive for c in part.conditions), None)
    if condition is None:
        return [Part(tidy(sum_of(*(part.value for part in alive)), facts))]
    (other,) = _relaxed((condition.negated(),), ">", apart)
    if facts.decide(other) is False:
        return _cells(alive, facts.given(condition), apart)
    sides = sorted((condition, other), key=lambda c: not looks_negative(c.expr))
    there = {condition: alive, other: [part for part in alive if condition not in part.conditions]}
    found = [_cells(there[side], facts.given(side), apart) for side in sides]
    if found[0] == found[1]:
        return found[0]
    for side, own, beside in zip(sides, found, found[::-1], strict=True):
        if len(own) == len(beside) == 1 and _is_no_exception(side, own[0].value, beside[0].value, facts):
            return beside
    return [Part(v, (side, *path)) for side, below in zip(sides, found, strict=True) for v, path in below]


def _is_no_exception(side: Condition, value: Expr, formula: Expr, facts: Facts) -> bool:
    """Whether the side holds just one count, at which the formula of the other side has the same value."""
    if side.relation == "!=" or not facts.is_integer(side.expr):
        return False
    gap = difference(side.expr, S.One) if side.relation == ">" else side.expr
    x = next((term for term in (*Add.make_args(gap), *Add.make_args(negative(gap))) if term.is_Symbol), None)
    if x is None or not is_linear(gap) or not facts.given(side).nonnegative(negative(gap)):
        return False
    there = [substitute(f, {x: end_of(nonnegative(gap), x)}) for f in (value, formula)]
    return not any(holds(f, *NOT_FINITE, sympy.Piecewise) for f in there) and is_zero(difference(*there))


def by_cases(disjoint: list[Part]) -> Expr:
    """Cells as one expression. Those with the value zero become the last resort."""
    kept = [(part.value, conjunction(part.conditions)) for part in disjoint if part.value != 0]
    return (
        cases(*kept, (S.Zero, S.true))
        if len(kept) < len(disjoint)
        else cases(*kept[:-1], (kept[-1][0], S.true))
    )


def settled(expr: Expr, facts: Facts) -> Expr:
    """Tidy, with all case distinctions gathered into one."""
    if not holds(expr, sympy.Piecewise) or isinstance(expr, sympy.Piecewise):
        return tidy(expr, facts)
    parts = opened(Part(expr), symbols_of(expr), facts, (sympy.Piecewise,))
    return by_cases(cells(parts, facts))
