"""The value of a side at a point, with arbitrary functions for those that are not defined."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from functools import lru_cache
from random import Random
from typing import Any

import sympy
from sympy import Basic, Expr, S, Symbol

from symbayes.algebra.contents import holds, symbols_of
from symbayes.algebra.quantities import Quantity
from symbayes.algebra.statistics import Statistic, index_of, vector_of
from symbayes.checker.chance import Chance, is_of_chance
from symbayes.checker.parts import is_density, ordered
from symbayes.numeric import nodes
from symbayes.numeric.arithmetic import precise
from symbayes.numeric.nodes import Node, Value
from symbayes.numeric.quadrature import Effort
from symbayes.numeric.tally import mapped
from symbayes.numeric.translate import Translator
from symbayes.numeric.verdict import Unreliable
from symbayes.remembered import remembered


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
            if not self.chance or not is_of_chance(expr):
                return self._any(expr)
            if expr.kind == "mgf" and not expr.given:
                return self._generating(*expr.operands)
            return self._by_chance(expr, self.chance)
        if isinstance(expr, sympy.Subs):
            point = {x.name: self(at) for x, at in zip(expr.variables, expr.point, strict=True)}
            return self.given(point)(expr.expr)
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
        if isinstance(expr, sympy.Sum) and self.chance and any(map(self._variable, ordered(limits[-1])[1:])):
            raise Unreliable("a random number of terms is not tried")
        return super()._across(expr, limits if ends else [*limits[:-1], (x, S.One / 5, S.One * 4 / 5)])

    def _limit(self, body: Expr, x: Symbol, point: Expr, side: Symbol) -> Value:
        """The value at the point, or else the one on which two very near points agree."""
        at = self(point)
        if isinstance(at, Node) or any(isinstance(self.values.get(s.name), Node) for s in symbols_of(body)):
            return self.given({x.name: at})(body)
        if abs(at) < math.inf and abs(value := self.given({x.name: at})(body)) < math.inf:
            return value
        if holds(body, sympy.Integral, sympy.Sum, sympy.Product, Statistic, Quantity):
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
                shape.append("|" if part is None else part.name)
            elif isinstance(part, Expr) and (asked.kind.endswith("()") or part.is_Symbol):
                arguments.append(self(part))
            else:
                pieces = list(sympy.preorder_traversal(part))
                shape += [str(float(piece)) if piece.is_Number else type(piece).__name__ for piece in pieces]
                scalars = (p for p in pieces if p.is_Symbol and vector_of(p) in self.values)
                arguments += [self(p) for p in scalars if not index_of(p) or index_of(p) in self.values]
        height, bumps = _arbitrary(" ".join(shape), len(arguments))
        squares = (
            (weight, nodes.power(self.arithmetic, nodes.add(argument, shift), 2))
            for argument, (weight, shift) in zip(arguments, bumps, strict=True)
        )
        return nodes.multiply(height, nodes.power(self.arithmetic, nodes.combine([(1, 1), *squares]), -3))

    def _variable(self, symbol: Basic) -> str | None:
        """The random variable whose value this letter stands for."""
        if not self.chance or not symbol.is_Symbol:
            return None
        name, random = vector_of(symbol), self.chance.outcomes[0][1]
        return name if name in random else name.upper() if name.upper() in random else None

    @remembered
    def _outcomes(self) -> list[tuple[float, World]]:
        return (
            [(weight, self.given(outcome)) for weight, outcome in self.chance.outcomes] if self.chance else []
        )

    def _generating(self, x: Expr, t: Expr) -> Value:
        """E[e^(tX)], which unlike other expectations may be differentiated in t."""
        total = sum(weight for weight, _ in self._outcomes)
        values = ((weight / total, each(x)) for weight, each in self._outcomes)
        return nodes.combine((p, self.call("exp", nodes.multiply(self(t), value))) for p, value in values)

    def _by_chance(self, asked: Quantity, chance: Chance) -> float:
        letters = (s for s in ordered(asked) if not self._variable(s) or s.name.islower() or asked.given)
        key = asked, *(repr(self.values.get(vector_of(s))) for s in letters)
        key += tuple(self.values.get(index_of(s)) for s in ordered(asked))
        if key not in chance.memory:
            self.effort.spend(10 * len(chance.outcomes))
            kept, is_event = self._outcomes, asked.kind in ("P", "odds")
            for condition in asked.given:
                kept = [(weight, each) for weight, each in kept if self._meets(each, condition, is_event)]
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
        first = [_number(each(asked.operands[0])) for _, each in worlds]
        last = (
            [_number(each(asked.operands[1])) for _, each in worlds]
            if asked.kind in ("Cov", "Corr")
            else first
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


@lru_cache(maxsize=512)
def _arbitrary(shape: str, count: int) -> tuple[float, list[tuple[float, float]]]:
    """The h, and each w and s, of h / (1 + Σ w (x + s)²)³."""
    rng = Random(shape)
    return rng.uniform(0.5, 0.95), [(rng.uniform(0.01, 0.05), rng.uniform(0.2, 1)) for _ in range(count)]


def _number(value: Value) -> float:
    if isinstance(value, Node):
        raise Unreliable("an unspecified distribution cannot be integrated")
    return float(value)
