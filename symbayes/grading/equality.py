"""Whether an answer equals the key. Most of a class gives the same few answers, so outcomes are kept."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import sympy
from sympy import Basic, Expr, Symbol, Tuple
from sympy.core.relational import Relational

from symbayes.algebra.build import substitute
from symbayes.algebra.conditions import Condition, nonnegative, positive
from symbayes.algebra.facts import Facts
from symbayes.algebra.parts import undecided
from symbayes.algebra.solve import branches
from symbayes.checker.parts import exactly
from symbayes.checker.rounding import Agreement, Rounding
from symbayes.checker.trial import Result, Trial
from symbayes.numeric.points import points
from symbayes.numeric.verdict import Unreliable

MOST_REGIONS = 40


class Pair(NamedTuple):
    """The claim that two expressions agree where the facts hold; with `varied`, up to a constant."""

    key: Expr
    claimed: Expr
    facts: Facts
    varied: tuple[str, ...] = ()
    shifted: bool = False
    rounding: Rounding = Rounding()

    def tried(self) -> tuple[Trial, Result]:
        trial = Trial(self.key, self.claimed, self.facts, self.varied, self.shifted, rounding=self.rounding)
        return trial, trial.run(patience=4)

    def holds(self) -> bool:
        """Exactly, or as nearly as rounding explains."""
        return outcome(self).result in (Result.HOLDS, Result.NEARLY)


class Outcome(NamedTuple):
    """`rounded` is a value of the claim that agrees with the key only up to rounding."""

    result: Result
    pair: Pair
    rounded: float | None = None


@lru_cache(maxsize=1024)
def outcome(pair: Pair) -> Outcome:
    """It fails only if a counterexample stands at higher precision."""
    trial, result = pair.tried()
    if result is Result.FAILS and not trial.counterexample():
        result = Result.UNKNOWN
    rounded = (values.right for values in trial.seen if values.agreement is not Agreement.EXACT)
    return Outcome(result, pair, next(rounded, None))


@lru_cache(maxsize=1024)
def by_regions(pair: Pair, x: Symbol, idle: Sequence[Expr]) -> Outcome:
    """The worst outcome over the cases in x of both sides, since a few points might all fall in one.

    Cases in which the key has an `idle` value are left out.
    """
    sides = Tuple(pair.key, pair.claimed)
    sides = substitute(sides, {bound: exactly(bound) for bound in sides.atoms(Relational)})
    if len(found := list(islice(regions(sides, x, pair.facts), MOST_REGIONS))) == MOST_REGIONS:
        return Outcome(Result.UNKNOWN, pair)
    outcomes = [
        outcome(
            pair._replace(
                key=key, claimed=claimed, facts=facts, varied=pair.varied * (0 not in (key, claimed))
            )
        )
        for (key, claimed), facts in found
        if key != claimed and key not in idle and (len(found) == 1 or _has_a_point(facts))
    ]
    worst_first = (Result.FAILS, Result.SOMETIMES, Result.UNKNOWN, Result.NEARLY, Result.HOLDS)
    return min(
        outcomes,
        key=lambda each: (worst_first.index(each.result), each.rounded is None),
        default=Outcome(Result.HOLDS, pair),
    )


def _has_a_point(facts: Facts) -> bool:
    try:
        return next(points(facts)) is not None
    except Unreliable:
        return False


def regions(expr: Basic, x: Symbol, facts: Facts) -> Iterator[tuple[Basic, Facts]]:
    """The expression in each of its cases in x, with what holds there. Lone points matter only to counts."""
    is_count = x in facts.integers
    expr = substitute(expr, {sympy.floor(x, evaluate=False): x}) if is_count else expr
    if (arms := branches(expr, x, kinds=(sympy.Piecewise,))) is None:
        yield expr, facts
    for value, case in arms or ():
        if is_count or not any(c.relation == "=" and c.expr.has(x) for c in case):
            inner = undecided((_interior(c, x, facts) for c in case), facts)
            yield from () if inner is None else regions(value, x, facts.given(*inner))


def _interior(condition: Condition, x: Symbol, facts: Facts) -> Condition:
    if condition.relation == ">" and facts.is_integer(condition.expr):
        return nonnegative(condition.expr - 1)
    is_end = condition.relation == ">=" and condition.expr.has(x) and x not in facts.integers
    return positive(condition.expr) if is_end else condition
