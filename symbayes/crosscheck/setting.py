"""The points at which a question is tried: parameters, and values for whatever is given."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import accumulate
from random import Random
from typing import Any

from sympy import Basic, Eq, Symbol

from symbayes.algebra.conditions import Condition, positive
from symbayes.algebra.contents import atoms, outermost, symbols_of
from symbayes.algebra.quantities import Quantity
from symbayes.algebra.statistics import Mean, Prod, Statistic, Total, index_of, vector_of
from symbayes.crosscheck import likelihood
from symbayes.crosscheck.outline import Outline, Statement, is_event
from symbayes.crosscheck.sites import is_discrete, regions
from symbayes.models.model import Model
from symbayes.numeric import nodes
from symbayes.numeric.arithmetic import NOTHING
from symbayes.numeric.nodes import Value
from symbayes.numeric.points import LONGEST_DRAWN, Frame, Names, Space
from symbayes.numeric.tally import MANY_ROWS, Tally, distinct
from symbayes.numeric.verdict import Point


class Setting:
    """Random variables are drawn too, inside their supports, as far as a value is needed for them.

    `answer` holds the names that the answer uses. `asks_density` says that `p(...)` is a distribution.
    """

    def __init__(
        self,
        model: Model,
        question: Basic,
        answer: Names,
        needs: Sequence[Condition],
        asks_density: bool = False,
    ) -> None:
        outline = self.outline = Outline(model)
        asked = list(_quantities(question))
        self.valued = outline.stems(x for q in asked for x in q.given if not is_event(x))
        self.valued |= outline.stems(map(Symbol, answer.stems())) | outline.stems(c.expr for c in needs)
        stems = outline.stems([question]) | self.valued
        for q in asked:
            if q.kind in likelihood.KINDS:
                below, data = likelihood.data_of(outline, q.operands[0])
                between = {name for statement in below for name in statement.own}
                self.valued |= data | {n for s in below for n in s.uses - between} | outline.stems(q.operands)
            elif q.kind == "p" and not asks_density:
                self.valued |= outline.stems(q.operands)
            elif q.kind in ("normalizer", "value"):
                holders = [s for s in outline.statements if vector_of(q.operands[0]) in s.own | s.uses]
                self.valued |= holders[0].uses if holders else set()
                stems |= holders[0].own if holders else set()
        self.statements = outline.ancestry(stems | self.valued)
        self.names = self._names(question, answer, stems)
        self.used = self.names.stems()
        self.data = _tallied(model, self.names, {n for s in self.statements if s.plate for n in s.own})
        levels = [q.operands[1] for q in asked if q.kind in ("quantile", "interval", "hdi")]
        bounds = [positive(side) for level in levels if symbols_of(level) for side in (level, 1 - level)]
        equations = [e for q in asked for x in q.given for e in atoms(x, Eq)]
        self.space = self._space([*needs, *bounds], stems, equations)
        operands = (x for q in asked if q.kind not in likelihood.KINDS for x in q.operands)
        defining = (expr for expr in outline.defining(stems).values())
        found = (statistic for expr in (*operands, *defining) for statistic in atoms(expr, Statistic))
        self.statistics = {Total if isinstance(s, Mean | Prod) else type(s) for s in found}
        self._ready: set[Frame] = set()

    def _names(self, question: Basic, answer: Names, stems: set[str]) -> Names:
        """Parameters first and parents before children, so that each is drawn before what it bounds."""
        names, random = Names(), self.outline.random
        for statement in self.statements:
            names.scalars |= {n: None for n in statement.names.scalars if n.partition("[")[0] not in random}
        for statement in self.statements:
            names.scalars |= dict.fromkeys(
                x.name for x in statement.distribution.variables if x.name in statement.names.scalars
            )
            names.merge(statement.names)
        for expr in (*self.outline.defining(stems).values(), question):
            names.read(expr)
        names.merge(answer)
        bare = {name.partition("[")[0] for name in names.scalars if "[" in name} & random
        names.scalars = {name: None for name in names.scalars if name not in bare}
        return names

    def _space(self, conditions: Sequence[Condition], stems: set[str], given: Sequence[Eq]) -> Space:
        model, names = self.outline.model, self.names
        derived, summaries, whole = {}, {}, []
        observed = {k: v for k, v in model.observed.items() if self.outline.stems([k]) <= names.stems()}
        for key, value in observed.items():
            names.read(key).read(value)
            if isinstance(key, Symbol):
                derived[key] = value
            elif isinstance(value, Symbol) and value not in derived:
                derived[value] = key
            else:
                summaries[key] = value
        for distribution in (statement.distribution for statement in self.statements):
            derived |= {x: value for x, value in distribution.tied if x not in derived}
            spread = distribution.simplex or any(
                s.lower != s.upper for p in distribution.pieces for s in p.supports
            )
            whole += [
                x for k, x in enumerate(distribution.variables) if spread and is_discrete(distribution, k)
            ]
        whole += [e.rhs for e in given if e.lhs in whole and e.rhs.is_Symbol]
        derived |= {x: v for x, v in self.outline.defining(stems & self.valued).items() if x not in derived}
        return Space(model.facts.given(*conditions).whole(*whole), names, self.data, derived, summaries)

    def frame(self, size: int) -> Frame:
        frame = self.space.frame(size)
        if frame not in self._ready:
            self._ready.add(frame)
            valued, rng = set(self.valued), Random(size)
            for statement in reversed(self.statements):
                if statement.own & valued and (statement.bounded_by or not statement.own <= self.data.keys()):
                    valued |= statement.bounded_by
                    frame.conditions += self._supports(statement, frame, rng)
        return frame

    def _supports(self, statement: Statement, frame: Frame, rng: Random) -> Iterator[Value]:
        distribution, closed = statement.distribution, bool(statement.own & self.outline.observed)
        for _, row in statement.rows(frame.translate.given(self._extremes(statement))):
            found = [region for region in regions(distribution, row, closed) if region is not False]
            yield True if not found else rng.choice(found) if len(found) > 4 else nodes.connect("or", found)
            if self._may_vanish(statement):
                log = row.log(distribution.formula)
                yield nodes.compared(nodes.subtract(log, NOTHING), ">")
            if simplex := distribution.simplex:
                shares = nodes.add(*row.values[vector_of(distribution.variable)])
                yield nodes.compared(nodes.subtract(shares, row(simplex.support.upper)), "=")

    def _may_vanish(self, statement: Statement) -> bool:
        """Whether a given count could make its mass zero within its support, as z = 0 does to Poisson(zλ)."""
        parents = (s for s in self.statements if s.own & statement.uses & self.valued)
        is_one_count = len(statement.distribution.pieces) == 1 and is_discrete(statement.distribution, 0)
        return is_one_count and any(is_discrete(parent.distribution, 0) for parent in parents)

    def _extremes(self, statement: Statement) -> dict[str, Tally]:
        """Of a long column of data, only the least and the greatest value bound anything else."""
        columns = {name: self.data[name] for name in statement.names.lengths if name in self.data}
        long = {name: column for name, column in columns.items() if len(distinct(column)) > MANY_ROWS}
        return {
            name: Tally([float(min(distinct(c))), float(max(distinct(c)))], [1, len(c)])
            for name, c in long.items()
        }

    @staticmethod
    def is_long(frame: Frame) -> bool:
        return any(
            isinstance(value, Sequence) and len(value) > LONGEST_DRAWN for value in frame.values.values()
        )

    def shown(self, point: Point) -> dict[str, Any]:
        """Without the values that were drawn for variables that are integrated over."""
        hidden = self.outline.random.union(map(vector_of, self.outline.definitions)) - self.valued
        return {name: value for name, value in point.items() if name.partition("[")[0] not in hidden}


def _quantities(expr: Basic) -> Iterator[Quantity]:
    """Each before those inside it."""
    for asked in outermost(Quantity, expr):
        yield asked
        yield from (inner for part in (*asked.operands, *asked.given) for inner in _quantities(part))


def _tallied(model: Model, names: Names, samples: set[str]) -> dict[str, Any]:
    """The data in use. Long columns are tallied, those of one length together, unless order matters."""
    columns = {name: column for name, column in model.data.items() if name in names.stems()}
    picked = names.indices or any(
        index_of(Symbol(name)) and name.partition("[")[0] in samples | columns.keys()
        for name in names.scalars
    )
    data: dict[str, Any] = {}
    for length in {len(column) for column in columns.values()}:
        table = {name: column for name, column in columns.items() if len(column) == length}
        if length <= LONGEST_DRAWN or picked:
            data |= {name: list(map(_decimal, column)) for name, column in table.items()}
            continue
        first_rows = set(zip(*(column[: 40 * MANY_ROWS] for column in table.values()), strict=True))
        if len(first_rows) > 20 * MANY_ROWS:
            data |= {name: Tally(column, range(1, length + 1)) for name, column in table.items()}
            continue
        rows = Counter(zip(*table.values(), strict=True))
        ends = list(accumulate(rows.values()))
        for name, values in zip(table, zip(*rows, strict=True), strict=True):
            data[name] = Tally(list(map(_decimal, values)) if len(values) <= MANY_ROWS else values, ends)
    return data


def _decimal(value: float | Fraction) -> float | Fraction:
    return Fraction(repr(value)) if type(value) is float else value
