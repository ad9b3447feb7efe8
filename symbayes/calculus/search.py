"""Find a way through the rules: depth first, in their order, turning back where one leads nowhere."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field, replace

from sympy import S, Symbol

from symbayes.algebra.build import NOT_FINITE
from symbayes.algebra.conditions import Condition
from symbayes.algebra.contents import holds, symbols_of
from symbayes.algebra.tidy import size, tidy
from symbayes.calculus.existence import divergence
from symbayes.calculus.kernel import Kernel, Part
from symbayes.calculus.move import Depends, Lemma, Move, Rule
from symbayes.calculus.rules import rules_for
from symbayes.calculus.working import Solved, chain_of

DEEPEST = 10
# The dead ends allowed in all. A move may spend half of what its parent may, so no one idea takes them all.
PATIENCE = 24
LEAST_PATIENCE = 4
LARGEST_LEMMA = 150

Trail = tuple[Rule, ...]


@dataclass
class Search:
    """`stuck` holds the forms of the whole problem at which the rules ran out."""

    problem: Part
    dead_ends: int = 0
    stuck: list[Part] = field(default_factory=list)

    def simplest_form(self) -> Part:
        return min((*self.stuck, self.problem), key=lambda part: size(part.kernel.shown().expr))

    def solve(self, part: Part, trail: Trail = (), whole: Part | None = None) -> Solved | None:
        """`trail` led here. `whole` is the part with every constant so far, if it equals the problem."""
        limit = min(PATIENCE, self.dead_ends + max(LEAST_PATIENCE, PATIENCE >> len(trail)))
        for rule in rules_for(part.kernel, trail) if len(trail) < DEEPEST else ():
            if self.dead_ends >= limit:
                break
            found = rule(part.kernel)
            if found and (solved := self._follow(part, found, (*trail, rule), whole)):
                return solved
        # Most searches never turn back. One that does may be chasing a value that does not exist.
        for form in (self.problem, *([whole] if whole and trail else [])) if not self.dead_ends else ():
            if reason := divergence(form):
                raise reason
        self.dead_ends += 1
        self.stuck += [whole] if whole else []
        return None

    def _follow(self, part: Part, found: Move | Lemma, trail: Trail, whole: Part | None) -> Solved | None:
        kernel = part.kernel
        move, earlier = self._after_lemma(kernel, found, trail) if isinstance(found, Lemma) else (found, ())
        if move is None or holds(move.value, *NOT_FINITE):
            return None
        needs = _open(kernel, move.needs)
        poles = _open(kernel, tuple(Condition(pole, "!=") for pole in move.unless))
        if needs is None or poles is None:
            return None
        whole = whole if len(move.parts) == 1 and move.value is S.Zero and not needs else None
        children = []
        for factor, child in move.parts:
            if factor.coefficient is not S.Zero:
                child = child.given(*needs)
                solved = self.solve(
                    Part(factor, child), trail, whole and Part(whole.constant * factor, child)
                )
                if solved is None:
                    return None
                children.append(solved)
        below = (*earlier, *children)
        needs += tuple(need for solved in below for need in solved.needs)
        poles += tuple(pole for solved in below for pole in solved.poles)
        if earlier and _mentions(
            (*needs, *poles), {kernel.variable, *(s.part.kernel.variable for s in below)}
        ):
            return None
        return Solved(part, trail[-1], move, tuple(children), needs, poles)

    def _after_lemma(
        self, outer: Kernel, lemma: Lemma, trail: Trail
    ) -> tuple[Move | None, tuple[Solved, ...]]:
        kernel = lemma.part.kernel
        try:
            solved = self.solve(lemma.part, trail)
        except Depends as fork:
            if any(
                s == outer.variable or s.name in kernel.names - outer.names
                for s in symbols_of(fork.condition.expr)
            ):
                return None, ()
            raise
        if solved is None or size(solved.value) > LARGEST_LEMMA:
            return None, ()
        value = tidy(solved.value, kernel.facts.given(*solved.needs)) if lemma.tidied else solved.value
        move = lemma.then(value)
        if move is None:
            return None, ()
        preamble, chain = chain_of(solved, value)
        return replace(move, preamble=(*preamble, lemma.opening, chain, *move.preamble)), (solved,)


def _mentions(conditions: tuple[Condition, ...], dummies: Collection[Symbol]) -> bool:
    return any(holds(condition.expr, *dummies) for condition in conditions)


def _open(kernel: Kernel, conditions: tuple[Condition, ...]) -> tuple[Condition, ...] | None:
    """The conditions that the facts leave open, or None if one fails."""
    verdicts = {c: kernel.facts.decide(c) for c in map(kernel.settled, conditions)}
    return None if False in verdicts.values() else tuple(c for c, verdict in verdicts.items() if not verdict)
