"""What the facts say of one probability: its value, its bounds, or that they cannot all hold."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

from sympy import Basic, Expr, Mul, S, Symbol, sqrt

from symbayes.algebra.build import substitute
from symbayes.algebra.conditions import Condition
from symbayes.algebra.facts import Facts
from symbayes.algebra.rational import expand, factors, polynomial
from symbayes.algebra.signs import ZERO
from symbayes.algebra.tidy import tidy
from symbayes.errors import NoClosedForm
from symbayes.events.joint import Conflict, Joint
from symbayes.events.logic import SURE
from symbayes.events.problem import Blend, Chance, Problem

MOST_TRIES = 200
_TANGLED = "The facts tie the unknowns by equations with no simple solution. State more of the probabilities."
CERTAINTY = Chance(SURE).blend


class Impossible(Exception):
    """The question's condition has probability zero."""


class Forced(NamedTuple):
    """The facts hold only where `zero` is, which leaves a letter these values."""

    letter: Symbol
    zero: Expr
    values: tuple[Expr, ...]


@dataclass(frozen=True)
class Settled:
    """`problem` has the letters that the facts leave no choice in, which are `forced`, filled in."""

    low: Expr
    high: Expr
    problem: Problem
    joint: Joint
    needs: tuple[Condition, ...] = ()
    forced: tuple[Forced, ...] = ()

    @property
    def values(self) -> dict[Basic, Basic]:
        """Each letter that has one value, free of the others."""
        values: dict[Basic, Basic] = {}
        for letter, _, (value, *others) in reversed(self.forced):
            values |= {} if others else {letter: substitute(value, values)}
        return values


def settle(problem: Problem, blend: Blend) -> Settled:
    """Raises `Conflict` or `Impossible`. Facts with no bearing on the question need only be consistent."""
    main, *others = _unrelated(problem, frozenset().union(*(event.names for event in blend.events)))
    joint, *apart = [Joint(main, [blend]), *(Joint(other, [CERTAINTY]) for other in others)]
    for each in (joint, *apart):
        if each.residuals:
            return _solved(problem, blend, each)
    for other, each in zip(others, apart, strict=True):
        if each.pending and each.numbers.numeric and not _attained(other, CERTAINTY, S.One, S.One):
            return _through_a_letter(problem, other, blend, each, (S.Zero, S.One))
    if joint.is_impossible(blend.given):
        raise Impossible
    if joint.pending and not joint.numbers.numeric and joint.fixed(blend) is None:
        raise NoClosedForm("The facts may leave this open. State the probability of each independent event")
    low, high = joint.range(blend)
    if joint.pending and joint.numbers.numeric and not _attained(main, blend, low, high):
        return _through_a_letter(problem, main, blend, joint, (low, high))
    needs = tuple(
        dict.fromkeys(need for divisor in joint.doubtful for need in nonzero(divisor, problem.known))
    )
    known = problem.known.given(*(condition for each in (joint, *apart) for condition in each.presumed))
    return Settled(low, high, replace(problem, known=known), joint, needs)


def nonzero(expr: Expr, known: Facts) -> list[Condition]:
    """What it takes for the expression not to be zero."""
    if not known.signs(expr) & ZERO:
        return []
    return [Condition(factor, "!=") for factor in _factors_above(expr) if known.signs(factor) & ZERO]


def _factors_above(expr: Expr) -> list[Expr]:
    return [factor for factor, times in factors(expr)[1] if times > 0 and not factor.is_number]


def _unrelated(problem: Problem, asked: frozenset[str]) -> list[Problem]:
    """The problem in parts that share no event, the question's first."""
    members = [frozenset().union(*(event.names for event in partition)) for partition in problem.partitions]
    groups: dict[str, set[str]] = {}
    for names in (asked | {""}, *members, *(s.names for s in problem.statements)):
        joined = sorted({id(groups[n]): groups[n] for n in names if n in groups}.values(), key=len) or [set()]
        moved = set(names).union(*joined[:-1])
        joined[-1] |= moved
        groups.update(dict.fromkeys(moved, joined[-1]))
    distinct = sorted({id(group): group for group in groups.values()}.values(), key=min)
    return [
        replace(
            problem,
            facts=tuple(fact for fact in problem.facts if fact.names <= group),
            partitions=tuple(
                p for p, names in zip(problem.partitions, members, strict=True) if names <= group
            ),
            independences=tuple(i for i in problem.independences if i.names <= group),
        )
        for group in distinct
    ]


def _solved(problem: Problem, blend: Blend, joint: Joint) -> Settled:
    """The facts hold only where the residual is zero, or a pivot, of which the elimination says nothing.

    A user's letter is put at 0 or 1 only if it has nowhere else to go.
    """
    ours = {letter for letter, _ in problem.stand_ins}
    zeros = dict.fromkeys(factor for e in (joint.residuals[0], *joint.pivots) for factor in _factors_above(e))
    inside = [zero for zero in zeros if zero.free_symbols <= ours or problem.known.signs(zero) & ZERO]
    outcomes = list(_branches(problem, blend, inside))
    if not any(outcomes):
        outcomes += _branches(
            problem, blend, [z for z in zeros if z not in inside and len(z.free_symbols) == 1]
        )
    found = list(filter(None, outcomes))
    if not found:
        raise Impossible if outcomes else Conflict
    first, ways = found[0], [each.forced[0] for each in found]
    if len(found) == 1:
        return first
    letter, values = ways[0].letter, tuple(way.values[0] for way in ways)
    ends = list(dict.fromkeys(tidy(e, problem.known) for each in found for e in (each.low, each.high)))
    if all(way.zero.free_symbols == {letter} for way in ways) and all(end.is_number for end in ends):
        forced = Forced(letter, expand(Mul(*dict.fromkeys(way.zero for way in ways))), tuple(sorted(values)))
        return Settled(min(ends), max(ends), problem, joint, forced=(forced,))
    choices = " or ".join(f"{way.letter} = {way.values[0]}" for way in ways)
    if ours:
        raise NoClosedForm("The facts can hold in several ways. State more of the probabilities.")
    raise NoClosedForm(f"The facts hold only if {choices}. Write in the one that is meant.")


def _branches(problem: Problem, blend: Blend, zeros: Sequence[Expr]) -> Iterator[Settled | None]:
    """The outcome for each solution that the facts allow; None where it makes the condition impossible."""
    for zero in zeros:
        letter, values, needs = _solutions(zero, problem)
        for value in values:
            try:
                settled = settle(_filled(problem, letter, value), blend)
            except Impossible:
                yield None
            except Conflict:
                continue
            else:
                forced = (Forced(letter, zero, (value,)), *settled.forced)
                yield replace(settled, needs=(*needs, *settled.needs), forced=forced)


def _solutions(zero: Expr, problem: Problem) -> tuple[Symbol, list[Expr], list[Condition]]:
    """Solve for one letter. An equation between the user's letters, a + b + c = 1, is a condition."""
    ours = [letter for letter, _ in problem.stand_ins]
    for letter in sorted(zero.free_symbols, key=lambda s: (s in ours, s.name), reverse=True):
        match polynomial(zero, letter):
            case [b, a]:
                tie = [Condition(zero, "=")] if len(zero.free_symbols) > 1 and letter not in ours else []
                return letter, [tidy(-b / a, problem.known)], nonzero(a, problem.known) + tie
            case [c, b, a] if len(zero.free_symbols) == 1:
                gap = b * b - 4 * a * c
                return letter, [(-b + side * sqrt(gap)) / (2 * a) for side in (-1, 1) if gap >= 0], []
    raise NoClosedForm(_TANGLED)


def _filled(problem: Problem, letter: Symbol, value: Expr) -> Problem:
    filled = problem.filled({letter: value})
    if any(fact.value.has(S.NaN, S.ComplexInfinity) for fact in filled.facts):
        raise NoClosedForm(_TANGLED)
    decided = [condition for condition in filled.known.conditions if condition.expr.is_number]
    if letter in problem.known.integers and value.is_number and not value.is_Integer:
        raise Conflict
    if any(Facts().decide(condition) is False for condition in decided):
        raise Conflict
    kept = tuple(condition for condition in filled.known.conditions if condition not in decided)
    return replace(filled, known=replace(filled.known, conditions=kept))


def _attained(problem: Problem, blend: Blend, low: Expr, high: Expr) -> bool:
    """Whether bounds that ignore the pending independence are reached by distributions that have it."""
    missing = {low, high}
    for ends in islice(_examples(problem, blend, exact=low == high), MOST_TRIES):
        missing.difference_update(ends)
        if not missing:
            return True
    return False


def _examples(problem: Problem, blend: Blend, *, exact: bool) -> Iterator[Sequence[Basic]]:
    """Ranges of the question as each pending factor is held at an end of its own range, or in the middle."""
    try:
        joint = Joint(problem, [blend])
    except Conflict:
        yield ()
        return
    if not joint.pending or joint.is_impossible(blend.given):
        yield () if joint.is_impossible(blend.given) else joint.range(blend)
        return
    events, cell = joint.pending[0]
    for event in events:
        low, high = joint.range(Chance(event, cell).blend)
        for value in ((low + high) / 2, high, low)[:: 1 if exact else -1]:
            yield from _examples(problem.stating(Chance(event, cell), value), blend, exact=exact)


def _through_a_letter(
    problem: Problem, part: Problem, blend: Blend, joint: Joint, outer: tuple[Expr, Expr]
) -> Settled:
    """With a letter for one factor independence is linear, and the facts may give an equation for it."""
    events, cell = joint.pending[0]
    chance = Chance(events[0], cell)
    possible = cell == SURE or joint.space.atoms.mask(cell) in joint.possible
    if possible and Joint(part.naming(chance)[0], [CERTAINTY]).residuals:
        return settle(problem.naming(chance)[0], blend)
    raise NoClosedForm(
        f"The facts put this between {outer[0]} and {outer[1]}, but its exact bounds could not be found. "
        "State the probability of each independent event"
    )
