"""The textbook's rules, and a search for the shortest working that uses only them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from sympy import Expr, S

from symbayes.display.tree import Minus, Over, Plus, Shown, Times, expression
from symbayes.events.logic import IMPOSSIBLE, SURE, Event, all_of, any_of, are_apart, named, natural, ordered
from symbayes.events.problem import Chance, Problem

DEEPEST = 6
MOST_TRIES = 1500
MOST_SPLIT = 4


class Move(NamedTuple):
    """A rule's `formula` gives a probability from these `parts`. A `direct` one takes only stated parts."""

    rule: str
    parts: Iterable[Chance]
    formula: Callable[..., Shown]
    direct: bool = False


class Proof(NamedTuple):
    chance: Chance
    value: Expr
    move: Move | None = None
    parts: tuple[Proof, ...] = ()


def _same(part: Shown) -> Shown:
    return part


def _rest(*parts: Shown) -> Shown:
    return Minus(S.One, parts[0] if len(parts) == 1 else Plus(parts))


def _sum(*parts: Shown) -> Shown:
    return Plus(parts)


def _product(*parts: Shown) -> Shown:
    return Times(parts)


def _total(*parts: Shown) -> Shown:
    return Plus(tuple(Times(pair) for pair in zip(parts[::2], parts[1::2], strict=True)))


def _less(part: Shown) -> Shown:
    return Times((S.NegativeOne, part))


def _overlapping(first: Shown, second: Shown, both: Shown) -> Shown:
    return Plus((first, second, _less(both)))


def _three_overlapping(*parts: Shown) -> Shown:
    return Plus((*parts[:3], *map(_less, parts[3:6]), parts[6]))


class Textbook:
    """`simplify` is applied to each value that a rule gives. A rule is used only if it `may_divide`."""

    def __init__(
        self,
        problem: Problem,
        simplify: Callable[[Expr], Expr] = _same,
        may_divide: Callable[[Expr, Sequence[Proof]], bool] = lambda divisor, parts: True,
    ) -> None:
        self.problem, self.simplify, self.may_divide = problem, simplify, may_divide
        self.partition = {e.name: p for p in problem.partitions for e in p if all(e.kind == "is" for e in p)}
        stated = [(fact.chance, fact.value) for fact in problem.facts if fact.chance]
        self.proofs = {chance: Proof(chance, value) for chance, value in reversed(stated)}
        self.depths = dict.fromkeys(self.proofs, 0)
        self.failed: dict[Chance, int] = {}
        self.tries = MOST_TRIES + 10 * len(stated)
        self.compounds = list(dict.fromkeys(c.event for c, _ in stated if not c.event.name))
        conditions = [
            *(c.given for c, _ in stated),
            *(cell for i in problem.independences for cell in i.cells),
        ]
        causes = sorted(
            {name for event in (*conditions, *self.compounds) for name in event.names}, key=natural
        )
        self.splits = list({id(s) if len(s) > 2 else s: s for s in map(self.cases, causes)}.values())

    def cases(self, name: str) -> tuple[Event, ...]:
        """The partition that the name belongs to, or it and its complement."""
        return self.partition.get(name, (named(name), ~named(name)))

    def prove(self, chance: Chance) -> Proof | None:
        return next(filter(None, (self._within(chance, depth) for depth in range(DEEPEST + 1))), None)

    def _within(self, chance: Chance, depth: int) -> Proof | None:
        if chance in self.proofs:
            return self.proofs[chance] if self.depths[chance] <= depth else None
        if chance.event in (SURE, IMPOSSIBLE):
            return Proof(chance, S.One if chance.event == SURE else S.Zero)
        if self.failed.get(chance, 0) >= depth or self.tries < 0:
            return None
        if depth > 1 and (shorter := self._within(chance, depth - 1)):
            return shorter
        self.tries -= 1
        self.failed[chance] = depth
        for move in self._moves(*chance):
            parts = []
            for part in move.parts:
                if (proof := self._within(part, 0 if move.direct else depth - 1)) is None:
                    break
                parts.append(proof)
            else:
                filled = move.formula(*(part.value for part in parts))
                divisor = expression(filled.denominator) if isinstance(filled, Over) else S.One
                if divisor != 0 and self.may_divide(divisor, parts):
                    value = expression(filled)
                    self.proofs[chance] = Proof(chance, self.simplify(value), move, tuple(parts))
                    self.depths[chance] = depth
                    return self.proofs[chance]
        return None

    def _under(self, event: Event, given: Event) -> Event:
        """What is left of the event once the names in the condition are known."""
        truth = {part.name: part.kind == "is" for part in given.conjuncts if part.name}
        chosen = {id(self.partition[name]) for name, so in truth.items() if so and name in self.partition}
        ruled_out = {name: False for name in event.names if id(self.partition.get(name)) in chosen}
        return event.given(ruled_out | truth)

    def _both(self, first: Event, second: Event) -> Event:
        """Their intersection, without the parts that the others imply."""
        parts = (first & second).conjuncts
        names = all_of(part for part in parts if part.name)
        cases = [part for part in parts if part.kind == "is" and part.name in self.partition]
        if len({id(self.partition[case.name]) for case in cases}) < len(cases):
            return IMPOSSIBLE
        others = (self._under(p, all_of(cases) if p.name else names) for p in parts if p not in cases)
        return all_of((*cases, *others))

    def _moves(self, event: Event, given: Event) -> Iterator[Move]:
        if (left := self._under(event, given)) != event:
            yield Move("use the condition", [Chance(left, given)], _same)
            return
        if (plain := self._both(event, SURE)) != event:
            yield Move("simplify the event", [Chance(plain, given)], _same)
            return
        yield Move("complement rule", [Chance(~event, given)], _rest, direct=True)
        if event.kind == "is" and event.name in self.partition:
            others = (Chance(e, given) for e in self.partition[event.name] if e != event)
            yield Move("the cases add up to 1", others, _rest, direct=True)
        yield from self._by_independence(event, given)
        yield from self._by_parts(event, given)
        if given != SURE and event.names.isdisjoint(given.names):
            parts = [Chance(given, event), Chance(event), Chance(given)]
            yield Move(
                "Bayes' rule", parts, lambda likelihood, prior, total: Over(Times((likelihood, prior)), total)
            )
        yield from self._by_cases(event, given)
        if given != SURE:
            yield Move("conditional probability", [Chance(self._both(event, given)), Chance(given)], Over)
        yield Move("complement rule", [Chance(~event, given)], _rest)
        yield from self._backwards(event, given)

    def _by_independence(self, event: Event, given: Event) -> Iterator[Move]:
        for independence in self.problem.independences:
            names = frozenset().union(*(each.names for each in independence.events))
            if not (event.names <= names and all(each.name for each in independence.events)):
                continue
            fellows = [part for part in given.conjuncts if part.names <= names - event.names]
            if (cell := all_of(given.conjuncts.difference(fellows))) not in independence.cells:
                continue
            if fellows:
                yield Move("independence", [Chance(event, cell)], _same)
            elif event.kind == "all" and are_apart(event.parts):
                yield Move("independence", [Chance(part, cell) for part in ordered(event.parts)], _product)

    def _by_parts(self, event: Event, given: Event) -> Iterator[Move]:
        parts = ordered(event.parts)
        each, plain = [Chance(part, given) for part in parts], all(part.name for part in parts)
        if event.kind == "any" and all(self._both(a, b) == IMPOSSIBLE for a, b in combinations(parts, 2)):
            yield Move("disjoint events add", each, _sum)
        elif event.kind == "any" and len(parts) < MOST_SPLIT:
            overlaps = [Chance(self._both(a, b), given) for a, b in combinations(parts, 2)]
            if len(parts) == 2:
                yield Move("addition rule", each + overlaps, _overlapping)
            else:
                terms = [*each, *overlaps, Chance(all_of(parts), given)]
                yield Move("inclusion and exclusion", terms, _three_overlapping, direct=plain)
        elif event.kind == "all":
            for part in parts if len(parts) <= MOST_SPLIT else ():
                rest = all_of(event.parts - {part})
                for first, then in dict.fromkeys(((part, rest), (rest, part))):
                    yield Move("product rule", [Chance(then, first & given), Chance(first, given)], _product)
                yield Move("take away the overlap", [Chance(rest, given), Chance(rest & ~part, given)], Minus)
            if len(parts) == 2 and plain:
                yield Move("addition rule", [*each, Chance(any_of(parts), given)], _overlapping)

    def _by_cases(self, event: Event, given: Event) -> Iterator[Move]:
        for cases in self.splits:
            if (event.name and (event in cases or ~event in cases)) or not given.names.isdisjoint(
                c.name for c in cases
            ):
                continue
            weighted = (c for case in cases for c in (Chance(event, case & given), Chance(case, given)))
            yield Move("total probability", weighted, _total)
            yield Move("add over the cases", (Chance(self._both(event, case), given) for case in cases), _sum)

    def _backwards(self, event: Event, given: Event) -> Iterator[Move]:
        """Rules solved for one of their parts."""
        if not event.name or given != SURE:
            return
        for other in self._met(event):
            likelihoods = [Chance(other), Chance(other, ~event), Chance(other, event)]
            yield Move(
                "total probability, solved",
                likelihoods,
                lambda t, no, yes: Over(Minus(t, no), Minus(yes, no)),
            )
            both = Chance(event & other)
            yield Move(
                "addition rule, solved", [Chance(any_of((event, other))), both, Chance(other)], _overlapping
            )
            yield Move("product rule, solved", [both, Chance(other, event)], Over)
            if any(
                {event.name, other.name} <= i.names and SURE in i.cells for i in self.problem.independences
            ):
                yield from (Move("independence", [Chance(event, side)], _same) for side in (other, ~other))

    def _met(self, event: Event) -> Sequence[Event]:
        """The first few events that share a fact with this one."""
        names = {name for fact in self.problem.facts if event.name in fact.names for name in fact.names}
        return [named(name) for name in sorted(names - {event.name}, key=natural)[:MOST_SPLIT]]
