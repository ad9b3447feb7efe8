"""The atoms of a problem: the ways in which its named events can turn out.

A test whose chance in each cell is stated, and which is independent of its fellows there, needs no atoms.
It is folded into their coefficients, so 200 repeated tests cost no more atoms than none.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, reduce
from math import prod
from operator import and_, or_

from sympy import Expr, Mul, S

from symbayes.errors import NoClosedForm
from symbayes.events.logic import Event, all_of, are_apart, named, natural
from symbayes.events.problem import Fact, Independence, Problem

MOST_ATOMS = 4096


class Atoms:
    """An event is a set of atoms, held as the bits of an integer."""

    def __init__(self, names: Iterable[str], partitions: Sequence[tuple[Event, ...]]) -> None:
        free = set(names).union(*(event.names for partition in partitions for event in partition))
        self.axes: list[tuple[Event, ...]] = []
        others = []
        for partition in partitions:
            own = {event.name for event in partition if event.kind == "is"}
            if len(own) == len(partition) and own <= free:
                self.axes.append(partition)
                free -= own
            else:
                others.append(partition)
        self.axes += [(named(name), ~named(name)) for name in sorted(free, key=natural)]
        size = prod(map(len, self.axes))
        if size > MOST_ATOMS:
            raise NoClosedForm(
                f"These events can turn out in more than {MOST_ATOMS} ways, too many to go through. If they "
                "are independent, say so, as in independent(T1, T2 | D), and give each one's probabilities"
            )
        self.everything = (1 << size) - 1
        self._masks: dict[str, int] = {}
        period = size
        for axis in self.axes:
            repeats, period = self.everything // ((1 << period) - 1), period // len(axis)
            for i, event in enumerate(axis):
                self._masks.setdefault(event.name, repeats * ((1 << period) - 1) << i * period)
        for partition in others:
            once = twice = 0
            for mask in map(self.mask, partition):
                once, twice = once | mask, twice | once & mask
            self.everything &= once & ~twice

    def mask(self, event: Event) -> int:
        if event.name:
            return self.everything & (
                self._masks[event.name] if event.kind == "is" else ~self._masks[event.name]
            )
        masks = map(self.mask, event.parts)
        return reduce(and_, masks, self.everything) if event.kind == "all" else reduce(or_, masks, 0)

    def event(self, atom: int) -> Event:
        return all_of(event for axis in self.axes for event in axis if self.mask(event) >> atom & 1)

    def cases(self, names: Iterable[str], within: int) -> list[tuple[int, dict[str, bool]]]:
        """The atoms within a set, grouped by which of these names hold."""
        groups: list[tuple[int, dict[str, bool]]] = [(within, {})]
        for name in sorted(names):
            sides = ((self._masks[name], True), (~self._masks[name], False))
            groups = [
                (m & side, {**truth, name: so}) for m, truth in groups for side, so in sides if m & side
            ]
        return groups


def members(mask: int) -> Iterator[int]:
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


class Space:
    """The atoms of the unfolded events. `folded` gives each other event's chance in each of its cells."""

    def __init__(self, problem: Problem, asked: Sequence[Event], *, fold: bool = True) -> None:
        self.folded: dict[str, dict[Event, Expr]] = {}
        self.spent: set[Fact] = set()
        mentioned = [*(event.names for event in asked), *(fact.names for fact in problem.facts)]
        for independence in problem.independences if fold else ():
            self._fold(independence, problem, mentioned)
        names = frozenset().union(*mentioned, *(i.names for i in problem.independences))
        self.atoms = Atoms(names - self.folded.keys(), problem.partitions)

    def coefficients(
        self, event: Event, chance: Callable[[Event, Mapping[str, Expr]], Expr]
    ) -> dict[int, Expr]:
        """P(event | atom) where it is not zero, by a rule for the `chance` of independent events."""
        tests = [name for name in event.names if name in self.folded]
        if not tests:
            return dict.fromkeys(members(self.atoms.mask(event)), S.One)
        found = {}
        for cell in self.folded[tests[0]]:
            chances = {name: self.folded[name][cell] for name in tests}
            for mask, truth in self.atoms.cases(event.names.difference(tests), self.atoms.mask(cell)):
                if (value := chance(event.given(truth), chances)) != 0:
                    found.update(dict.fromkeys(members(mask), value))
        return found

    def _fold(
        self, independence: Independence, problem: Problem, mentioned: Sequence[frozenset[str]]
    ) -> None:
        causes = frozenset().union(*(cell.names for cell in independence.cells))
        cases = Atoms(causes, [p for p in problem.partitions if any(e.names & causes for e in p)])
        cells = {cases.mask(cell): cell for cell in independence.cells if cases.mask(cell)}
        if sum(cells) != cases.everything or any(mask.bit_count() > 1 for mask in cells):
            return
        causes = frozenset(event.name for axis in cases.axes for event in axis)
        tests = {event.name for event in independence.events if event.name} - causes
        if not are_apart(independence.events):
            return
        elsewhere = [i.names for i in problem.independences if i is not independence]
        elsewhere += [event.names for partition in problem.partitions for event in partition]
        family = tests | causes
        tests = tests.difference(*elsewhere, *(names for names in mentioned if not names <= family))
        stated: dict[str, dict[Event, Fact]] = {name: {} for name in tests}
        for fact in problem.facts:
            chance = fact.chance
            about_a_test = chance and chance.event.name in tests and chance.given.names <= causes
            if chance and about_a_test and cases.mask(chance.given) in cells:
                stated[chance.event.name].setdefault(cells[cases.mask(chance.given)], fact)
        for name, facts in stated.items():
            if len(facts) == len(cells):
                self.folded[name] = {
                    c: f.value if f.blend.terms[0][0].kind == "is" else 1 - f.value for c, f in facts.items()
                }
                self.spent.update(facts.values())


def independent_chance(event: Event, chances: Mapping[str, Expr]) -> Expr:
    """The probability of a formula in independent events."""

    @cache
    def chance(event: Event) -> Expr:
        if event.name:
            return chances[event.name] if event.kind == "is" else 1 - chances[event.name]
        if not are_apart(event.parts):
            name = min(event.names, key=natural)
            sides = (chance(event.given({name: so})) for so in (True, False))
            return chances[name] * next(sides) + (1 - chances[name]) * next(sides)
        return Mul(*map(chance, event.parts)) if event.kind == "all" else 1 - chance(~event)

    return chance(event)
