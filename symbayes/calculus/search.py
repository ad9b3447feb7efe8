"""Find a way through the rules: depth first, in their order, turning back where one leads nowhere."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from sympy import Expr, S

from symbayes.algebra.conditions import Condition
from symbayes.algebra.tidy import tidy
from symbayes.calculus.kernel import Kernel, Part
from symbayes.calculus.move import Depends, Lemma, Move, Rule
from symbayes.calculus.rules import rules_for
from symbayes.calculus.working import Solved, chain_of

DEEPEST = 10
MOST_DEAD_ENDS = 24


@dataclass
class Search:
    """`stuck` is the first kernel at which a chain of one-for-one moves ran out, to show for a failure."""

    dead_ends: int = 0
    stuck: Part | None = None
    failed: set[tuple[object, ...]] = field(default_factory=set)

    def solve(self, part: Part, *, whole: Part | None = None) -> Solved | None:
        """`whole` is this part with every constant so far, if it still equals the original problem."""
        constant, kernel = part
        key = (kernel.term.expr, kernel.variable, kernel.support) if self.failed else None
        if len(kernel.trail) < DEEPEST and key not in self.failed:
            for rule in rules_for(kernel):
                if self.dead_ends > MOST_DEAD_ENDS:
                    break
                found = rule(kernel)
                if found and (solved := self._follow(part, rule, found, whole)):
                    return solved
        self.dead_ends += 1
        self.failed.add((kernel.term.expr, kernel.variable, kernel.support))
        self.stuck = self.stuck or whole
        return None

    def _follow(self, part: Part, rule: Rule, found: Move | Lemma, whole: Part | None) -> Solved | None:
        constant, kernel = part
        trail = (*kernel.trail, rule.__name__)
        earlier: list[Solved] = []
        move = self._with_lemma(kernel, found, trail, earlier) if isinstance(found, Lemma) else found
        if move is None:
            return None
        needs = _open(kernel, move.needs)
        poles = _open(kernel, tuple(Condition(pole, "!=") for pole in move.unless))
        if needs is None or poles is None:
            return None
        children = []
        for factor, child in move.parts:
            if factor.coefficient is S.Zero:
                continue
            child = replace(child.given(*needs), trail=trail)
            alone = whole and len(move.parts) == 1 and move.value is S.Zero and not earlier
            solved = self.solve(
                Part(factor, child), whole=Part(whole.constant * factor, child) if whole and alone else None
            )
            if solved is None:
                return None
            children.append(solved)
        below = (*earlier, *children)
        needs += tuple(need for solved in below for need in solved.needs)
        poles += tuple(pole for solved in below for pole in solved.poles)
        dummies = {solved.part.kernel.variable for solved in below} | {kernel.variable}
        if any(condition.expr.has(*dummies) for condition in (*needs, *poles)):
            needs, poles = _open(kernel, needs, dummies), _open(kernel, poles, dummies)
            if needs is None or poles is None:
                return None
        return Solved(part, move, tuple(children), needs, poles)

    def _with_lemma(
        self, outer: Kernel, lemma: Lemma, trail: tuple[str, ...], earlier: list[Solved]
    ) -> Move | None:
        factor, kernel = lemma.part
        try:
            solved = self.solve(Part(factor, replace(kernel, trail=trail)))
        except Depends as fork:
            if all(s != outer.variable and s.name in outer.names for s in fork.condition.expr.free_symbols):
                raise
            return None
        if solved is None:
            return None
        earlier.append(solved)
        value = tidy(solved.value, kernel.facts.given(*solved.needs))
        move = lemma.then(value)
        if move is None:
            return None
        preamble, chain = chain_of(solved, value)
        return replace(move, preamble=(*preamble, lemma.opening, chain, *move.preamble))


def _open(
    kernel: Kernel, conditions: tuple[Condition, ...], dummies: set[Expr] | None = None
) -> tuple[Condition, ...] | None:
    """The conditions that the facts leave open. None if one fails, or rests on a dummy variable."""
    undecided = []
    for condition in map(kernel.settled, conditions):
        verdict = kernel.facts.decide(condition)
        if verdict is False or (verdict is None and dummies and condition.expr.has(*dummies)):
            return None
        if verdict is None:
            undecided.append(condition)
    return tuple(undecided)
