"""The log likelihood of very many distinct observations.

The log density of one row is multiplied out into terms (function of the variables) × (function of the row),
and each function of the row is summed over the data once, in floats.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Iterable, Mapping, Sequence
from functools import partial, reduce
from itertools import repeat

from symbayes.numeric import nodes
from symbayes.numeric.arithmetic import Arithmetic, floats
from symbayes.numeric.integrand import Integrand
from symbayes.numeric.nodes import Node, Value, Variable, is_a, multiply, substitute
from symbayes.numeric.tally import Tally

Terms = list[tuple[Value, Value]]


class Table:
    """Columns of one length, each under the variable that stands for its entry in one row."""

    def __init__(self, arithmetic: Arithmetic, columns: Mapping[Variable, Tally]) -> None:
        self.arithmetic, self.columns = arithmetic, columns
        self.some = next(iter(columns.values()))

    def product(self, row: Integrand) -> Integrand | None:
        """The product of a density over the rows, or None where variables and data do not come apart."""
        terms, guards = self._separate(row.log), [self._everywhere(g) for g in nodes.conjuncts(row.guard)]
        if terms is None or any(guard is None for guard in guards):
            return None
        sums = {part: self._sum(part) for part in dict.fromkeys(part for _, part in terms)}
        return Integrand(nodes.connect("and", guards), nodes.combine((sums[part], f) for f, part in terms))

    def _held(self, value: Value) -> list[Variable]:
        return [x for x in nodes.variables_of(value) if x in self.columns]

    def _everywhere(self, guard: Value) -> Value | None:
        """A bound holds throughout if it holds at the extremes. Fixed bounds were tested on reading."""
        held = self._held(guard)
        if not held or len(held) == len(guard.variables):
            return True if held else guard
        if len(held) > 1 or not is_a(guard, ">", ">="):
            return None
        ends = (self.arithmetic.number(extreme(self.columns[held[0]].values)) for extreme in (min, max))
        return nodes.connect("and", [substitute(guard, {held[0]: end}) for end in ends])

    def _separate(self, value: Value) -> Terms | None:
        held = self._held(value)
        if not held or len(held) == len(value.variables):
            return [(1, value) if held else (value, 1)]
        if value.name == "+":
            return self._separate_sum(value)
        is_square = value.name == "power" and value.args[1] == 2
        if not is_square and value.name != "*":
            return None
        product: Terms = [(1, 1)]
        for factor in value.args[:1] * 2 if is_square else value.args:
            if (terms := self._separate(factor)) is None:
                return None
            product = [(multiply(f, g), multiply(r, s)) for f, r in product for g, s in terms]
        return product

    def _separate_sum(self, value: Node) -> Terms | None:
        """What depends on the row alone is measured from the first row, lest its square cancel."""
        constant, terms = nodes.terms_of(value)
        outer = [constant]
        inner: list[Value] = []
        mixed: Terms = []
        for c, node in terms:
            if (found := self._separate(node)) is None:
                return None
            if len(found) == 1 and not all(isinstance(part, Node) for part in found[0]):
                (inner if self._held(node) else outer).append(multiply(c, node))
            else:
                mixed += ((multiply(c, f), r) for f, r in found)
        row = nodes.add(*inner)
        first = substitute(row, {x: column[0] for x, column in self.columns.items()})
        first = self.arithmetic.number(float(first))
        return [(nodes.add(*outer, first), 1), (1, nodes.subtract(row, first)), *mixed]

    def _sum(self, part: Value) -> Value:
        if not isinstance(part, Node):
            return part * len(self.some)
        entries = self._entries(part)
        if len(self.some.values) < len(self.some):
            entries = map(operator.mul, entries, self.some.counts)
        return self.arithmetic.number(math.fsum(entries))

    def _entries(self, value: Value) -> Iterable[float]:
        """Whole columns go through each operation at once, which is far quicker than row by row."""
        if isinstance(value, Variable):
            return self.columns[value].values
        if not isinstance(value, Node):
            return repeat(float(value))
        if value.name == "*" and value.args[0] == value.args[-1] and len(value.args) == 2:
            return map(pow, self._entries(value.args[0]), repeat(2))
        args: Sequence[Iterable[float]] = [self._entries(a) for a in value.args]
        if value.name == "+":
            scaled = (
                a if c == 1 else map(float(c).__mul__, map(float, a))
                for c, a in zip(value.data[1:], args, strict=True)
            )
            shift = [repeat(float(value.data[0]))] if value.data[0] else []
            return reduce(partial(map, operator.add), [*scaled, *shift])
        if value.name == "*":
            return reduce(partial(map, operator.mul), args)
        if value.name == "if":
            return map(nodes.choose, *args)
        return map(floats().functions.get(value.name, value.data), *args)
