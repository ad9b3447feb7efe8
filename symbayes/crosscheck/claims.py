"""The answer under test: its value at a point, and the places at which it must be tried."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from sympy import Basic, Piecewise, Tuple

from symbayes.algebra.statistics import vector_of
from symbayes.crosscheck.outline import statement_of
from symbayes.crosscheck.sites import is_discrete, regions, tie
from symbayes.distributions.distribution import Distribution
from symbayes.numeric.arithmetic import Number, floats
from symbayes.numeric.branches import branches, sides
from symbayes.numeric.evaluate import approximate, converted
from symbayes.numeric.nodes import Value, Variable
from symbayes.numeric.points import Frame, Names
from symbayes.numeric.quadrature import Effort
from symbayes.numeric.translate import Translator
from symbayes.numeric.verdict import Point
from symbayes.numeric.walk import exact

Method = Callable[[Basic, Point], Number]


class Formula:
    """An expression, or a tuple of them."""

    def __init__(self, answer: Basic) -> None:
        self.exprs = answer.args if isinstance(answer, Tuple) else (answer,)
        self.names = Names().read(answer)

    def probes(self, frame: Frame) -> list[Variable]:
        return []

    def regions(self, frame: Frame, probes: Sequence[Variable]) -> list[Value]:
        """The conditions of the branches that are more than a bare number."""
        pairs = (pair.args for e in self.exprs if isinstance(e, Piecewise) for pair in e.args)
        return [frame.translate(condition) for value, condition in pairs if not value.is_Number]

    def branches(self, frame: Frame, probes: Sequence[Variable]) -> Iterator[Value]:
        return (target for expr in self.exprs for target in branches(frame.translate, expr))

    def named(self, point: Point, at: Sequence[Number]) -> Point:
        return {}

    def values(self, method: Method, point: Point) -> list[Number]:
        return [method(expr, point) for expr in self.exprs]


class Density:
    """A distribution. Its variables take the values of `probes`, which are drawn after everything else."""

    def __init__(self, answer: Distribution) -> None:
        self.answer = answer
        statement = statement_of(answer, None)
        own = {x.name for x in (*answer.variables, *(x for x, _ in answer.tied))}
        self.names = statement.names
        self.names.scalars = {name: None for name in self.names.scalars if name not in own}
        if answer.simplex:
            del self.names.lengths[vector_of(answer.variable)]
        else:
            self.names.lengths = {
                v: size
                for v, size in self.names.lengths.items()
                if size is not None or v not in statement.own
            }

    def probes(self, frame: Frame) -> list[Variable]:
        answer = self.answer
        if simplex := answer.simplex:
            return [
                frame.variable("x", simplex.support.discrete)
                for _ in range(frame.translate.count(simplex.size) - 1)
            ]
        single = [
            any(p.supports[k].lower == p.supports[k].upper for p in answer.pieces)
            for k in range(len(answer.variables))
        ]
        return [
            frame.variable(x.name, is_discrete(answer, k) and not single[k])
            for k, x in enumerate(answer.variables)
        ]

    def _view(self, translate: Translator, at: Sequence[Value]) -> Translator:
        view = translate.given({})
        if self.answer.simplex:
            view.assign(vector_of(self.answer.variable), [*at, 0])
        else:
            view.values |= {x.name: value for x, value in zip(self.answer.variables, at, strict=True)}
        tie(self.answer, view)
        return view

    def regions(self, frame: Frame, probes: Sequence[Variable]) -> list[Value]:
        return list(regions(self.answer, self._view(frame.translate, probes)))

    def branches(self, frame: Frame, probes: Sequence[Variable]) -> Iterator[Value]:
        view = self._view(frame.translate, probes)
        for region, density in zip(self.regions(frame, probes), self._densities(), strict=True):
            yield from sides(region)
            yield from branches(view, density, region)
        ends = (end for piece in self.answer.pieces for support in piece.supports for end in support[:2])
        yield from (target for end in ends for target in branches(view, end))

    def named(self, point: Point, at: Sequence[Number]) -> dict[str, Any]:
        if simplex := self.answer.simplex:
            whole = exact(approximate(simplex.support.upper, point))
            return {vector_of(self.answer.variable): [*at, whole - sum(at)]}
        return {x.name: value for x, value in zip(self.answer.variables, at, strict=True)}

    def _densities(self) -> list[Basic]:
        return [piece.density for piece in (*self.answer.pieces, self.answer.simplex) if piece]

    def _inside(self, point: Point, *, closed: bool) -> list[Value]:
        """For each piece, whether the point lies in it."""
        translate = Translator(Effort(floats(), 1e-6), converted(floats(), point))
        return list(regions(self.answer, translate, closed=closed))

    def is_at_an_end(self, point: Point) -> bool:
        """Where a piece begins or ends, a density may take either side's value."""
        return self._inside(point, closed=True) != self._inside(point, closed=False)

    def values(self, method: Method, point: Point) -> list[Number]:
        inside = self._inside(point, closed=True)
        return [sum(method(f, point) for f, holds in zip(self._densities(), inside, strict=True) if holds)]


Claim = Formula | Density
