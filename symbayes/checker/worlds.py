"""Values for what a document leaves unspecified: arbitrary functions, and small random distributions."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from itertools import product
from random import Random
from typing import Any

import sympy
from sympy import Basic, Expr, S, Symbol

from symbayes.algebra.build import substitute
from symbayes.algebra.quantities import Quantity
from symbayes.algebra.statistics import Statistic, index_of, vector_of
from symbayes.checker.sides import is_decimal, is_density
from symbayes.notation.vocabulary import GREEK
from symbayes.numeric import nodes
from symbayes.numeric.arithmetic import precise
from symbayes.numeric.nodes import Node, Value
from symbayes.numeric.quadrature import Effort
from symbayes.numeric.tally import mapped
from symbayes.numeric.translate import Translator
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
    CENTRED = "independent with mean zero"
    DISJOINT = "disjoint"
    BINARY = "binary"


def is_of_chance(part: Basic) -> bool:
    return isinstance(part, Quantity) and (part.kind in _OF_CHANCE or is_density(part))


def ordered(expr: Basic) -> list[Symbol]:
    return list(dict.fromkeys(part for part in sympy.preorder_traversal(expr) if part.is_Symbol))


def events_in(condition: Basic) -> Iterator[Symbol]:
    if condition.is_Symbol:
        yield condition
    elif isinstance(condition, sympy.And | sympy.Or | sympy.Not):
        for part in condition.args:
            yield from events_in(part)


def _looks_random(name: str) -> bool:
    return (name[0].isupper() and name not in GREEK) or "hat" in name or name.startswith("epsilon")


def chance_in(exprs: Sequence[Basic]) -> dict[str, bool]:
    """The random names, and whether each is an event. Capitals are, and whatever is averaged alone."""
    asked = sorted((q for expr in exprs for q in expr.atoms(Quantity) if is_of_chance(q)), key=str)
    sizes = {s.name for q in asked for t in q.atoms(Statistic) for s in (t.index, *t.size.free_symbols)}
    # A letter that has been taken out of an expectation is a constant, capital or not.
    outside = {
        vector_of(s)
        for expr in exprs
        for s in substitute(expr, {q: Symbol(str(k)) for k, q in enumerate(asked)}).free_symbols
    }
    outside -= {vector_of(s) for q in asked for part in q.given for s in part.free_symbols}
    sizes |= outside if all(q.kind in MOMENTS for q in asked) else set()
    found: dict[str, bool] = {}
    for q in asked:
        subjects = q.operands[:1] if q.kind in ("pdf", "cdf", "mgf") else q.operands
        for part in (*subjects, *q.given):
            if q.kind in ("P", "odds") and (events := list(events_in(part))):
                found |= {vector_of(event).replace("-", "+"): True for event in events}
            letters = [vector_of(s) for s in ordered(part) if not is_decimal(s) and s.name not in sizes]
            likely = [n for n in letters if _looks_random(n)] or [n for n in letters if n in ("x", "y", "z")]
            is_alone = len(set(letters)) == 1 or part.is_Relational
            for name in likely or letters[: is_alone and letters[:1] != ["c"]]:
                found.setdefault(name, False)
    return {name: event for name, event in found.items() if name.upper() == name or name.upper() not in found}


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
            if dependence is Dependence.CENTRED:
                mean = sum(w * v for w, v in zip(weights, values, strict=True)) / sum(weights)
                values = [value - mean for value in values]
            margin = list(zip(weights, (True, False) if random[name] else values, strict=False))
            is_copy = dependence is Dependence.ALIKE and margins and not random[name]
            margins[name, k] = next(iter(margins.values())) if is_copy else margin
        outcomes = []
        for choice in product(*margins.values()):
            drawn: dict[str, Any] = {}
            for (name, k), (_, value) in zip(places, choice, strict=True):
                drawn[name] = value if k is None else [*drawn.get(name, ()), value]
            drawn |= {name.replace("+", "-"): not drawn[name] for name in random if name.endswith("+")}
            weight = math.prod(w for w, _ in choice)
            if dependence in (Dependence.ANY, Dependence.DISJOINT):
                weight = rng.uniform(0.2, 2) ** 2
            if dependence is not Dependence.DISJOINT or sum(value is True for _, value in choice) < 2:
                outcomes.append((weight, drawn))
        return Chance(outcomes)


class World(Translator):
    """Evaluates limits and unknown functions too, and with a `chance`, expectations and probabilities."""

    def __init__(self, effort: Effort, values: dict[str, Any], chance: Chance | None = None) -> None:
        super().__init__(effort, values)
        self.chance = chance

    def given(self, values: Mapping[str, Any]) -> World:
        return World(self.effort, {**self.values, **values}, self.chance)

    def _symbol(self, name: str) -> Value:
        value = super()._symbol(name)
        if isinstance(value, list):
            raise Unreliable(f"{name} stands both for a sample and for a number")
        return value

    def _other(self, expr: Basic) -> Value:
        if isinstance(expr, Quantity):
            self.effort.spend(5)
            if self.chance and expr.kind == "mgf" and not expr.given:
                t, weights = self(expr.operands[1]), sum(weight for weight, _ in self.chance.outcomes)
                rates = (
                    (w / weights, self.given(outcome)(expr.operands[0]))
                    for w, outcome in self.chance.outcomes
                )
                return nodes.combine((w, self.call("exp", nodes.multiply(t, x))) for w, x in rates)
            return (
                self._by_chance(expr, self.chance) if self.chance and is_of_chance(expr) else self._any(expr)
            )
        if isinstance(expr, sympy.Subs):
            return self.given({x.name: self(at) for x, at in zip(expr.variables, expr.point, strict=True)})(
                expr.expr
            )
        if isinstance(expr, sympy.Limit):
            return self._limit(*expr.args)
        return super()._other(expr)

    def _across(self, expr: Expr, limits: Any) -> Value:
        """Over a whole range: the values of a random variable, or else any fixed interval."""
        if not limits or isinstance(expr, sympy.Product):
            return super()._across(expr, limits)
        x, *ends = limits[-1]
        if self.chance and (not ends or ends[1] is S.Infinity) and (name := self._variable(x)):
            values = dict.fromkeys(outcome[name] for _, outcome in self.chance.outcomes)
            return nodes.add(*(self.given({x.name: value})._across(expr, limits[:-1]) for value in values))
        return super()._across(expr, limits if ends else [*limits[:-1], (x, S.One / 5, S.One * 4 / 5)])

    def _limit(self, body: Expr, x: Symbol, point: Expr, side: Symbol) -> Value:
        """The value at the point, or else the one on which two very near points agree."""
        at = self(point)
        if isinstance(at, Node) or any(isinstance(self.values.get(s.name), Node) for s in body.free_symbols):
            return self.given({x.name: at})(body)
        if abs(at) < math.inf and abs(value := self.given({x.name: at})(body)) < math.inf:
            return value
        if body.has(sympy.Integral, sympy.Sum, sympy.Product, Statistic, Quantity):
            raise Unreliable("this limit cannot be taken numerically")
        fine = precise(300)
        world = World(Effort(fine, 1e-20), {name: mapped(fine.number, v) for name, v in self.values.items()})
        steps = (fine.number(10) ** power * (1 if side.name == "+" else -1) for power in (-50, -100))
        near = (world(point) + h if abs(at) < math.inf else math.copysign(1, at) / abs(h) for h in steps)
        first, second = (world.given({x.name: place})(body) for place in near)
        if abs(second) < 1e-9 and abs(second) <= abs(first) / 100:
            return 0
        return self.arithmetic.number(second) if abs(first - second) <= 1e-9 * abs(second) else math.nan

    def _any(self, asked: Quantity) -> Value:
        """Some smooth, positive function of the arguments, the same wherever the same shape occurs."""
        arguments: list[Value] = []
        shape = [asked.kind]
        for part in (*asked.operands, None, *asked.given):
            if part is None or (part.is_Symbol and isinstance(self.values.get(part.name), list)):
                shape.append(str(part))
            elif isinstance(part, Expr) and (asked.kind.endswith("()") or part.is_Symbol):
                arguments.append(self(part))
            else:
                pieces = list(sympy.preorder_traversal(part))
                shape += [str(piece) if piece.is_Number else type(piece).__name__ for piece in pieces]
                scalars = (p for p in pieces if p.is_Symbol and vector_of(p) in self.values)
                arguments += [self(p) for p in scalars if not index_of(p) or index_of(p) in self.values]
        rng = Random(" ".join(shape))
        squares = (nodes.power(self.arithmetic, nodes.add(a, rng.uniform(0.2, 1)), 2) for a in arguments)
        spread = nodes.combine([(1, 1), *((rng.uniform(0.01, 0.05), square) for square in squares)])
        return nodes.multiply(rng.uniform(0.5, 0.95), nodes.power(self.arithmetic, spread, -3))

    def _variable(self, symbol: Basic) -> str | None:
        """The random variable whose value this letter stands for."""
        random = self.chance.outcomes[0][1] if self.chance else {}
        name = vector_of(symbol) if symbol.is_Symbol else ""
        return next((n for n in (name, name.upper()) if n in random), None)

    def _by_chance(self, asked: Quantity, chance: Chance) -> float:
        letters = (s for s in ordered(asked) if not self._variable(s) or s.name.islower() or asked.given)
        key = asked, *(repr(self.values.get(vector_of(s))) for s in letters)
        key += tuple(self.values.get(index_of(s)) for s in ordered(asked))
        if key not in chance.memory:
            self.effort.spend(10 * len(chance.outcomes))
            worlds = [(weight, self.given(outcome)) for weight, outcome in chance.outcomes]
            is_event = asked.kind in ("P", "odds")
            kept = [
                (w, each) for w, each in worlds if all(self._meets(each, g, is_event) for g in asked.given)
            ]
            chance.memory[key] = self._averaged(asked, kept) if kept else math.nan
        return chance.memory[key]

    def _meets(self, other: World, condition: Basic, is_event: bool) -> bool:
        """Whether the condition holds there, or a variable has there the value that it has here."""
        if not isinstance(condition, Expr) or (is_event and isinstance(other(condition), bool)):
            return _number(other(condition)) > 0
        if (name := self._variable(condition)) and not index_of(condition):
            return other.values[name] == self.values.get(condition.name)
        return other(condition) == self(condition)

    def _averaged(self, asked: Quantity, worlds: list[tuple[float, World]]) -> float:
        total = sum(weight for weight, _ in worlds)

        def mean(values: Iterable[Any]) -> float:
            return sum(weight * value for (weight, _), value in zip(worlds, values, strict=True)) / total

        def covariance(first: list[float], second: list[float]) -> float:
            a, b = mean(first), mean(second)
            return mean((u - a) * (v - b) for u, v in zip(first, second, strict=True))

        if is_density(asked):
            return mean(all(self._meets(each, x, False) for x in asked.operands) for _, each in worlds)
        first, last = (
            [_number(each(x)) for _, each in worlds] for x in (asked.operands[0], asked.operands[-1])
        )
        match asked.kind:
            case "E" | "P":
                return mean(first)
            case "H()" | "h()" | "entropy":
                return -mean(math.log(mean(x == y for y in first)) for x in first)
            case "odds":
                return mean(first) / (1 - mean(first))
            case "Var" | "Cov":
                return covariance(first, last)
            case "SD":
                return math.sqrt(covariance(first, first))
            case "Corr":
                return covariance(first, last) / math.sqrt(covariance(first, first) * covariance(last, last))
        at = _number(self(asked.operands[1]))
        return mean(x == at if asked.kind == "pdf" else x <= at for x in first)


def _number(value: Value) -> float:
    if isinstance(value, Node):
        raise Unreliable("an unspecified distribution cannot be integrated")
    return float(value)
