"""What is stated about events, read from a model."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

from sympy import Basic, Eq, Expr, Not, S, Symbol, default_sort_key

from symbayes.algebra.build import substitute
from symbayes.algebra.conditions import Condition
from symbayes.algebra.facts import Facts
from symbayes.algebra.quantities import Quantity, quantity
from symbayes.algebra.rational import linear_parts
from symbayes.distributions.constraints import Constraints
from symbayes.errors import InputError, Undefined
from symbayes.events.logic import SURE, Event, all_of, event_of, formula_of

MOST_CELLS = 4096


class Chance(NamedTuple):
    """P(event | given)."""

    event: Event
    given: Event = SURE

    @staticmethod
    def of(asked: Quantity) -> Chance:
        return Chance(all_of(map(event_of, asked.operands)), all_of(map(event_of, asked.given)))

    @property
    def blend(self) -> Blend:
        return Blend(((self.event, S.One),), self.given)

    @property
    def quantity(self) -> Quantity:
        return quantity("P", formula_of(self.event), given=[formula_of(self.given)] * (self.given != SURE))


class Blend(NamedTuple):
    """A sum of coefficient × P(event | given). A constant is a multiple of the sure event."""

    terms: tuple[tuple[Event, Expr], ...]
    given: Event = SURE

    @staticmethod
    def of(expr: Expr) -> Blend | None:
        """The expression as a blend, if it is linear in probabilities that have one condition."""
        asked = (
            sorted(expr.atoms(Quantity), key=default_sort_key) if not isinstance(expr, Quantity) else [expr]
        )
        chances = {Symbol(f"?{i}"): Chance.of(q) for i, q in enumerate(asked)}
        conditions = {chance.given for chance in chances.values()}
        if len(conditions) != 1 or any(q.kind != "P" for q in asked):
            return None
        parts = linear_parts(substitute(expr, dict(zip(asked, chances, strict=True))), *chances)
        parts = parts or {S.One: S.Zero}
        if not parts.keys() <= {S.One, *chances}:
            return None
        return Blend(tuple((SURE if f == 1 else chances[f].event, c) for f, c in parts.items()), *conditions)

    @property
    def chance(self) -> Chance | None:
        """The one probability that this is."""
        (event, coefficient), *others = self.terms
        return None if others or coefficient != 1 else Chance(event, self.given)

    @property
    def events(self) -> list[Event]:
        return [self.given, *(event & self.given for event, _ in self.terms)]


class Fact(NamedTuple):
    """The blend equals the value. Its condition is taken to be possible."""

    blend: Blend
    value: Expr
    source: Basic

    @staticmethod
    def that(chance: Chance, value: Expr, source: Basic = S.true) -> Fact:
        return Fact(chance.blend, value, source)

    @property
    def chance(self) -> Chance | None:
        return self.blend.chance

    @property
    def names(self) -> frozenset[str]:
        return self.blend.given.names.union(*(event.names for event, _ in self.blend.terms))


class Independence(NamedTuple):
    """The events are mutually independent given each of the cells."""

    events: tuple[Event, ...]
    cells: tuple[Event, ...]
    source: Basic

    @property
    def names(self) -> frozenset[str]:
        return frozenset().union(*(event.names for event in (*self.events, *self.cells)))


@dataclass(frozen=True)
class Problem:
    """`known` is what holds of the letters. `stand_ins` are letters of our own, each for a probability."""

    facts: tuple[Fact, ...]
    partitions: tuple[tuple[Event, ...], ...]
    independences: tuple[Independence, ...]
    known: Facts
    stand_ins: tuple[tuple[Symbol, Chance], ...] = ()

    @property
    def statements(self) -> tuple[Fact | Independence, ...]:
        return (*self.facts, *self.independences)

    def stating(self, chance: Chance, value: Expr) -> Problem:
        return replace(self, facts=(*self.facts, Fact.that(chance, value)))

    def naming(self, chance: Chance) -> tuple[Problem, Symbol]:
        """With a new letter for this probability."""
        taken = {s.name for fact in self.facts for s in fact.value.free_symbols}.union(
            *(f.names for f in self.facts)
        )
        taken |= {s.name for condition in self.known.conditions for s in condition.expr.free_symbols}
        choices = (*"uvw", *(f"u{i}" for i in range(1, len(taken) + 2)))
        letter = Symbol(next(name for name in choices if name not in taken))
        known = between_0_and_1([letter], self.known)
        return replace(
            self.stating(chance, letter), known=known, stand_ins=(*self.stand_ins, (letter, chance))
        ), letter

    def filled(self, values: Mapping[Basic, Basic]) -> Problem:
        """With these values for some of the letters."""
        facts = tuple(
            fact._replace(
                blend=Blend(tuple((e, substitute(c, values)) for e, c in fact.blend.terms), fact.blend.given),
                value=substitute(fact.value, values),
            )
            for fact in self.facts
        )
        moved = (c for c in self.known.closed().conditions if c.expr.has(*values))
        conditions = (Condition(substitute(e, values), relation) for e, relation in moved)
        kept = tuple(c for c in self.known.conditions if not c.expr.has(*values))
        known = Facts(kept, self.known.integers, self.known.soft.intersection(kept)).given(*conditions)
        return replace(self, facts=facts, known=known)


def between_0_and_1(values: Iterable[Expr], known: Facts) -> Facts:
    """A probability given by letters is taken to be neither 0 nor 1, though a number may be."""
    constraints = Constraints(known)
    for value in dict.fromkeys(value for value in values if not value.is_number):
        if not (constraints.positive(value, soft=True) and constraints.positive(1 - value, soft=True)):
            raise Undefined(f"{value} cannot be a probability: by the assumptions it is not between 0 and 1")
    return known & constraints.facts


def complements(statements: Sequence[Basic]) -> dict[Basic, Basic]:
    """The second name of each partition in two, such as T-, as the complement of the first."""
    found: dict[Basic, Basic] = {}
    taken: set[Basic] = set()
    for s in statements:
        names = set(s.operands) if isinstance(s, Quantity) and s.kind == "partition" else set()
        if len(names) == 2 == len(s.operands) and all(n.is_Symbol for n in names) and taken.isdisjoint(names):
            found[s.operands[1]] = Not(s.operands[0])
            taken |= names
    return found


def read(statements: Sequence[Basic], known: Facts) -> Problem:
    opposites = complements(statements)
    statements = [_without(opposites, s) for s in statements]
    structure = [s for s in statements if isinstance(s, Quantity)]
    partitions = tuple(
        dict.fromkeys(tuple(map(event_of, s.operands)) for s in structure if s.kind == "partition")
    )
    partitions = tuple(p for p in partitions if len(p) != 2 or p[0] != ~p[1])
    independences: dict[frozenset[Event], Independence] = {}
    for s in structure:
        if s.kind == "independent":
            new = Independence(tuple(map(event_of, s.operands)), _cells(s.given, partitions), s)
            if len(new.events) < 2:
                raise InputError("Independence is of two or more events, as in independent(A, B)")
            old = independences.setdefault(frozenset(new.events), new)
            independences[frozenset(new.events)] = old._replace(
                cells=tuple(dict.fromkeys(old.cells + new.cells))
            )
    facts = {s: _fact(s) for s in statements if not isinstance(s, Quantity)}
    problem = Problem(tuple(filter(None, facts.values())), partitions, tuple(independences.values()), known)
    for statement in (s for s, fact in facts.items() if fact is None):
        problem = _through_letters(problem, statement)
    values = [fact.value for fact in problem.facts if fact.chance]
    return replace(problem, known=between_0_and_1(values, problem.known))


def _without(opposites: Mapping[Basic, Basic], statement: Basic) -> Basic:
    """Independence given either of two names is given both."""
    if isinstance(statement, Quantity):
        given = (opposites[g].args[0] if g in opposites else g for g in statement.given)
        statement = quantity(statement.kind, *statement.operands, given=given)
    return substitute(statement, opposites)


def _cells(given: Sequence[Basic], partitions: Sequence[tuple[Event, ...]]) -> tuple[Event, ...]:
    """A name stands for itself and for its complement, unless it is one case of three or more."""
    choices: dict[object, list[Event]] = {}
    for event in map(event_of, given):
        partition = next((p for p in partitions if len(p) > 2 and event in p), None)
        both = event.kind == "is" and partition is None
        choices.setdefault(partition or event, []).extend([event, ~event] if both else [event])
    if len(choices) > MOST_CELLS.bit_length():
        raise InputError(f"Independence may be given at most {MOST_CELLS.bit_length()} events")
    return tuple(all_of(cell) for cell in product(*choices.values()))


def _fact(statement: Basic) -> Fact | None:
    if not isinstance(statement, Eq) or not statement.has(Quantity):
        raise InputError(f"{statement} is not a fact about events. Write one such as P(A | B) = 0.3")
    if stray := [q for q in statement.atoms(Quantity) if q.kind not in ("P", "odds")]:
        raise InputError(f"A fact about events is about P or odds, not about {stray[0].kind}")
    left, right = _sides(statement)
    if isinstance(left, Quantity) and not right.has(Quantity):
        return Fact.that(Chance.of(left), _probability(left, right), statement)
    blend = Blend.of(left - right)
    return blend and Fact(blend, S.Zero, statement)


def _sides(statement: Eq) -> tuple[Expr, Expr]:
    return statement.args if isinstance(statement.lhs, Quantity) else statement.args[::-1]


def _probability(asked: Quantity, value: Expr) -> Expr:
    """Odds of a to b are a probability of a/(a + b)."""
    if asked.kind == "P":
        return value
    if value is S.Infinity:
        return S.One
    above, below = value.as_numer_denom()
    return above / (above + below) if above + below != 0 else value


def _through_letters(problem: Problem, statement: Basic) -> Problem:
    """P(T | D) = 3 P(T | not D) as two facts: the one is 3u and the other u."""
    left, right = _sides(statement)
    if not isinstance(left, Quantity):
        raise InputError(
            "Put one probability alone on the left of this fact, as in P(T | D) = 3*P(T | not D)"
        )
    values: dict[Basic, Basic] = {}
    for asked in sorted(right.atoms(Quantity), key=default_sort_key):
        chance = Chance.of(asked)
        value = next((fact.value for fact in problem.facts if fact.chance == chance), None)
        if value is None:
            problem, value = problem.naming(chance)
        values[asked] = value if asked.kind == "P" else value / (1 - value)
    fact = Fact.that(Chance.of(left), _probability(left, substitute(right, values)), statement)
    return replace(problem, facts=(*problem.facts, fact))
