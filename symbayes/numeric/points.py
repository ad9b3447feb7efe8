"""Seeded points at which some `Facts` hold, with small samples where statistics call for them.

Data are drawn and their statistics computed, so that the statistics are always possible together.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field
from itertools import accumulate, count, cycle, islice
from random import Random
from typing import Any

import sympy
from sympy import Basic, Expr, Symbol

from symbayes.algebra.conditions import nonnegative
from symbayes.algebra.facts import Facts
from symbayes.algebra.roots import Root
from symbayes.algebra.statistics import Statistic, index_of, vector_of
from symbayes.numeric import nodes
from symbayes.numeric.arithmetic import floats
from symbayes.numeric.nodes import Node, Value, Variable, substitute
from symbayes.numeric.quadrature import Effort
from symbayes.numeric.summaries import matching
from symbayes.numeric.tally import Tally, distinct, mapped
from symbayes.numeric.translate import Translator
from symbayes.numeric.verdict import Point, Unreliable
from symbayes.numeric.walk import ATTEMPTS, Assignment, Style, Walk, exact

LONGEST_DRAWN = 12
"""A longer sample is made of repeats of a few values."""


@dataclass
class Names:
    """The free symbols of some expressions, in the order met.

    `lengths` gives each vector's size, where known. `indices` are those that no statistic or sum binds.
    """

    scalars: dict[str, None] = field(default_factory=dict)
    lengths: dict[str, Expr | None] = field(default_factory=dict)
    indices: dict[str, None] = field(default_factory=dict)

    def read(self, expr: Basic, bound: Mapping[str, Expr | None] | None = None) -> Names:
        bound = bound or {}
        if expr.is_Symbol or isinstance(expr, sympy.Indexed):
            self._note(Symbol(str(expr)) if expr.args else expr, bound)
            return self
        if isinstance(expr, Statistic):
            bound = {**bound, expr.index.name: expr.size}
        elif isinstance(expr, Root):
            bound = {**bound, expr.args[1].name: None}
        elif isinstance(expr, sympy.Sum | sympy.Product | sympy.Integral):
            bound = {**bound, **{limit[0].name: limit[-1] for limit in expr.limits}}
        for argument in expr.args:
            if not argument.is_Number:
                self.read(argument, bound)
        return self

    def _note(self, symbol: Symbol, bound: Mapping[str, Expr | None]) -> None:
        index = index_of(symbol)
        if not index or index.isdigit():
            if symbol.name not in bound:
                self.scalars[symbol.name] = None
            return
        if self.lengths.get(vector_of(symbol)) is None:
            self.lengths[vector_of(symbol)] = bound.get(index)
        if index not in bound:
            self.indices[index] = None

    def merge(self, other: Names) -> None:
        """Take in the other's symbols, but not its indices."""
        self.scalars |= other.scalars
        self.lengths |= {v: size for v, size in other.lengths.items() if self.lengths.get(v) is None}

    def stems(self) -> set[str]:
        """Every name, a vector's without its index."""
        return {name.partition("[")[0] for name in (*self.scalars, *self.lengths)}


class Space:
    """The symbols of a problem and the conditions on them, before the sizes of its samples are chosen.

    `data` are columns that are given. `derived` names take their values from expressions in the others, and
    `summaries` are statistics that the data drawn must have.
    """

    def __init__(
        self,
        facts: Facts,
        names: Names,
        data: Mapping[str, Sequence[float]] | None = None,
        derived: Mapping[Symbol, Expr] | None = None,
        summaries: Mapping[Expr, Expr] | None = None,
    ) -> None:
        self.names, self.data, self.derived, self.summaries = (
            names,
            data or {},
            derived or {},
            summaries or {},
        )
        self.whole = {s.name if index_of(s).isdigit() else vector_of(s) for s in facts.integers}
        self.counts = {c for c in facts.soft if facts.is_integer(c.expr)}
        self.conditions = [(condition, Names().read(condition.expr)) for condition in facts.conditions]
        for _, held in self.conditions:
            names.merge(held)
        lengths = Names()
        for size in names.lengths.values():
            lengths.read(sympy.S.One if size is None else size)
        self.sizes = [name for name in lengths.scalars if Symbol(name) not in self.derived]
        self._frames: dict[tuple[float, ...], Frame] = {}

    def frame(self, size: int) -> Frame:
        """With samples of this size, or as near as the facts allow. Every second one is one longer."""
        key = self._sizes_near(size) if self.sizes else ()
        if key not in self._frames:
            self._frames[key] = Frame(self, dict(zip(self.sizes, key, strict=True)))
        return self._frames[key]

    def _sizes_near(self, size: int) -> tuple[float, ...]:
        variables = {name: Variable(name, whole=True) for name in self.sizes}
        translate = Translator(Effort(floats(), 1e-6), variables)
        conditions = [nodes.compared(x, ">") for x in variables.values()]
        for condition, held in self.conditions:
            if not held.lengths and held.scalars.keys() <= variables.keys():
                conditions.append(translate.condition(condition))
        wanted = {x: float(size + k % 2) for k, x in enumerate(variables.values())}
        walk = Walk(list(variables.values()), conditions)
        if (chosen := walk.draw(Random(size), Style.NEAR, wanted)) is None:
            raise Unreliable("no size of sample was found that satisfies the assumptions")
        if size > 2 and any(chosen[x] > wanted[x] for x in wanted):
            # At the least size for which a moment exists, its integral converges slowly.
            chosen = walk.draw(Random(size), Style.NEAR, {x: n + 2 for x, n in chosen.items()}) or chosen
        return tuple(chosen.values())


class Frame:
    """A space with its sizes chosen, so that each symbol and each element of a sample is one variable."""

    def __init__(self, space: Space, sizes: Mapping[str, float]) -> None:
        self.space = space
        self.variables: list[Variable] = []
        self.values: dict[str, Any] = {**sizes, **space.data}
        self.translate = Translator(Effort(floats(), 1e-6), self.values)
        self._declare()
        self.conditions = [self.translate.condition(c, held.indices) for c, held in space.conditions]
        self._walk: Walk | None = None

    def _declare(self) -> None:
        space, values = self.space, self.values
        names, derived = space.names, {symbol.name for symbol in space.derived}
        sizes = {v: size for v, size in names.lengths.items() if v not in values}
        for name in names.scalars:
            stem = name.partition("[")[0]
            if name not in derived and name not in names.indices and stem not in values and stem not in sizes:
                values[name] = self.variable(name, name in space.whole or stem in space.whole)
        for vector, size in sizes.items():
            named = [int(n[len(vector) + 1 : -1]) for n in names.scalars if n.startswith(f"{vector}[")]
            length = max([3, *named]) if size is None else self.translate.count(size)
            counts = _repeats(length) if length > LONGEST_DRAWN and not named else [1] * length
            self.translate.effort.spend(100 * len(counts))
            column = [self.variable(vector, vector in space.whole) for _ in counts]
            values[vector] = column if len(column) == length else Tally(column, list(accumulate(counts)))
        shortest = min((len(values[vector]) for vector in names.lengths), default=1)
        values |= {index: float(min(2, shortest)) for index in names.indices if index not in values}
        for symbol, expr in space.derived.items():
            self.translate.define(symbol, expr)
        self.variables = self.variables_in(values)

    def closed(self, also: Value) -> Frame:
        """With a further condition, and with zero allowed for a count such as a binomial's n."""
        frame = copy(self)
        frame.conditions, frame._walk = [*self.conditions, also], None
        for k, (condition, held) in enumerate(self.space.conditions):
            if condition in self.space.counts:
                frame.conditions[k] = self.translate.condition(nonnegative(condition.expr), held.indices)
        return frame

    @staticmethod
    def variables_in(values: Mapping[str, Any]) -> list[Variable]:
        columns = (distinct(v) if isinstance(v, Sequence) else (v,) for v in values.values())
        return nodes.variables_of(
            *(
                entry
                for column in columns
                if len(column) <= LONGEST_DRAWN or any(isinstance(x, Node) for x in column[:LONGEST_DRAWN])
                for entry in column
            )
        )

    def variable(self, name: str, whole: bool = False) -> Variable:
        """A new variable, to be drawn after all the others."""
        self.variables.append(Variable(name, whole))
        return self.variables[-1]

    def draw(
        self,
        rng: Random,
        style: Style,
        also: Sequence[Value] = (),
        keep: Assignment | None = None,
        attempts: int = ATTEMPTS,
    ) -> Assignment | None:
        """Values that satisfy the conditions, and these `also`; as many as may be are those of `keep`."""
        if self.space.summaries:
            return self._draw_matching(rng, style, also, keep)
        if also:
            return Walk(self.variables, [*self.conditions, *also]).draw(rng, style, keep, attempts)
        self._walk = self._walk or Walk(self.variables, self.conditions)
        return self._walk.draw(rng, style, keep)

    def moved(
        self,
        rng: Random,
        values: Assignment,
        moving: Sequence[Variable],
        also: Sequence[Value] = (),
        style: Style = Style.EASY,
    ) -> Assignment | None:
        """The same values, but with fresh ones for the variables `moving`."""
        fixed = {x: value for x, value in values.items() if x not in moving}
        changed = [nodes.compared(nodes.subtract(x, values[x]), "!=") for x in moving[:1]]
        conditions = [substitute(condition, fixed) for condition in (*self.conditions, *also, *changed)]
        fresh = Walk(moving, conditions).draw(rng, style)
        return None if fresh is None else fixed | fresh

    def _draw_matching(
        self, rng: Random, style: Style, also: Sequence[Value], keep: Assignment | None
    ) -> Assignment | None:
        gaps = (nodes.subtract(*map(self.translate, pair)) for pair in self.space.summaries.items())
        equations = [gap for gap in gaps if isinstance(gap, Node)]
        data = nodes.variables_of(*equations)
        conjuncts = nodes.conjuncts(nodes.connect("and", self.conditions))
        limits = [c for c in conjuncts if isinstance(c, Node) and c.variables <= set(data)]
        found = {x: keep[x] for x in data} if keep else Walk(data, limits).draw(rng, Style.EASY)
        if found is not None and not keep:
            found = matching(equations, limits, found)
        if found is None:
            return None
        rest = [x for x in self.variables if x not in found]
        others = Walk(rest, [substitute(c, found) for c in (*self.conditions, *also)]).draw(rng, style, keep)
        return None if others is None else found | others

    def point(self, assignment: Assignment) -> dict[str, Any]:
        """Everything but the given data, in exact numbers."""

        def number(value: Value) -> Any:
            return exact(float(substitute(value, assignment)))

        return {name: mapped(number, v) for name, v in self.values.items() if name not in self.space.data}


def _repeats(length: int) -> list[int]:
    """Counts that add up to the length, largest first, of which some add up to any smaller number."""
    counts = []
    while length > 1:
        counts.append(length // 2)
        length -= length // 2
    return [*counts, 1]


def points(facts: Facts, *exprs: Basic, seed: int = 0) -> Iterator[Point]:
    """An endless run of points for the symbols of the facts and the expressions; the first are the tamest."""
    names = Names()
    for expr in exprs:
        names.read(expr)
    space, rng = Space(facts, names), Random(seed)
    styles = cycle((Style.MIXED, Style.WIDE))
    for k in count():
        frames = (space.frame(size) for size in islice(count(3 + k % 3), 3))
        style = next(styles) if k else Style.EASY
        drawn = (f.point(values) for f in frames if (values := f.draw(rng, style)) is not None)
        if (point := next(drawn, None)) is None:
            raise Unreliable("no point was found that satisfies the assumptions")
        yield point
