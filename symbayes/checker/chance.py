"""Small random joint distributions, for the variables and events that a document leaves unspecified."""

from __future__ import annotations

import math
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum
from functools import lru_cache
from itertools import product
from random import Random
from typing import Any

import sympy
from sympy import Basic, Symbol
from sympy.core.relational import Relational

from symbayes.algebra.contents import holds, symbols_of
from symbayes.algebra.quantities import Quantity
from symbayes.algebra.statistics import Statistic, vector_of
from symbayes.checker.parts import atoms, is_decimal, is_density, ordered
from symbayes.notation.vocabulary import GREEK
from symbayes.numeric.verdict import Unreliable

MOST_VARIABLES = 7
MOMENTS = ("E", "Var", "SD", "Cov", "Corr")
_OF_CHANCE = (*MOMENTS, "P", "odds", "pdf", "cdf", "mgf", "H()", "h()", "entropy")

Outcome = tuple[float, dict[str, Any]]


class Dependence(Enum):
    """What may be assumed of the variables, with the words that say so."""

    ANY = ""
    INDEPENDENT = "independent"
    ALIKE = "independent and identically distributed"
    BINARY = "binary"


def is_of_chance(part: Basic) -> bool:
    return isinstance(part, Quantity) and (part.kind in _OF_CHANCE or is_density(part))


def events_in(condition: Basic) -> Iterator[Symbol]:
    if condition.is_Symbol:
        yield condition
    elif isinstance(condition, sympy.And | sympy.Or | sympy.Not):
        for part in condition.args:
            yield from events_in(part)


def is_about_events(expr: Basic) -> bool:
    """Whether it is a probability of named events, with no variables in it."""
    is_probability = isinstance(expr, Quantity) and expr.kind in ("P", "odds") and not holds(expr, Relational)
    return is_probability and all(any(events_in(part)) for part in (*expr.operands, *expr.given))


def _looks_random(name: str) -> bool:
    return (name[0].isupper() and name not in GREEK) or "hat" in name or name.startswith("epsilon")


def _outside(expr: Basic) -> Iterator[Symbol]:
    """The symbols that stand within no expectation or probability."""
    if expr.is_Symbol:
        yield expr
    elif not is_of_chance(expr):
        yield from (s for argument in expr.args for s in _outside(argument) if s in symbols_of(expr))


@lru_cache(maxsize=256)
def chance_in(*exprs: Basic) -> Mapping[str, bool]:
    """The random names, and whether each is an event. Capitals are, and whatever is averaged alone."""
    asked = [q for expr in exprs for q in atoms(expr, Quantity) if is_of_chance(q)]
    fixed = {s.name for q in asked for t in atoms(q, Statistic) for s in (t.index, *symbols_of(t.size))}
    if all(q.kind in MOMENTS for q in asked):
        # A letter that has been taken out of an expectation is a constant, capital or not.
        given = {vector_of(s) for q in asked for part in q.given for s in symbols_of(part)}
        fixed |= {vector_of(s) for expr in exprs for s in _outside(expr)} - given
    found: dict[str, bool] = {}
    for q in asked:
        subjects = q.operands[:1] if q.kind in ("pdf", "cdf", "mgf") else q.operands
        for part in (*subjects, *q.given):
            if q.kind in ("P", "odds") and (events := list(events_in(part))):
                found |= {vector_of(event).replace("-", "+"): True for event in events}
            letters = [vector_of(s) for s in ordered(part) if not is_decimal(s) and s.name not in fixed]
            likely = [n for n in letters if _looks_random(n)] or [n for n in letters if n in ("x", "y", "z")]
            is_alone = len(set(letters)) == 1 or part.is_Relational
            for name in likely or letters[: is_alone and letters[:1] != ["c"]]:
                found.setdefault(name, False)
    return {n: found[n] for n in sorted(found) if n.upper() == n or n.upper() not in found}


@dataclass
class Chance:
    """A joint distribution, as weighted outcomes. The first outcome is the point itself."""

    outcomes: list[Outcome]
    memory: dict[Any, float] = field(default_factory=dict)

    @staticmethod
    def of(
        random: Mapping[str, bool], point: Mapping[str, Any], dependence: Dependence, rng: Random
    ) -> Chance:
        places = [
            (name, k)
            for name in random
            for k in (range(len(point[name])) if isinstance(point.get(name), list) else (None,))
        ]
        if len(places) > MOST_VARIABLES:
            raise Unreliable("there are too many random variables to try")
        margins: dict[Any, list[tuple[float, Any]]] = {}
        for name, k in places:
            start = point.get(name.lower(), point.get(name, 1.0))
            start = start[k or 0] if isinstance(start, list) else start
            values = [float(start), *(rng.uniform(0.3, 3) for _ in range(1 + (len(places) < 4)))]
            values = [1.0, 0.0] if dependence is Dependence.BINARY else values
            weights = [rng.uniform(1, 4) for _ in values]
            margin = list(zip(weights, (True, False) if random[name] else values, strict=False))
            is_copy = dependence is Dependence.ALIKE and margins and not random[name]
            margins[name, k] = next(iter(margins.values())) if is_copy else margin
        outcomes = []
        for choice in product(*margins.values()):
            drawn: dict[str, Any] = {}
            for (name, k), (_, value) in zip(places, choice, strict=True):
                drawn[name] = value if k is None else [*drawn.get(name, ()), value]
            drawn |= {name.replace("+", "-"): not drawn[name] for name in random if name.endswith("+")}
            is_free = dependence is Dependence.ANY
            outcomes.append((rng.uniform(0.2, 2) ** 2 if is_free else math.prod(w for w, _ in choice), drawn))
        return Chance(outcomes)

    def pair(self, varied: Container[str]) -> tuple[dict[str, Any], dict[str, Any]]:
        """The first outcome, and one that differs from it in just these variables."""
        first, last = self.outcomes[0][1], self.outcomes[-1][1]
        return first, {name: (last if name in varied else first)[name] for name in first}
