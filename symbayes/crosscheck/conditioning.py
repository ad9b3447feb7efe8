"""From what stands after the bar to a `Law`: variables are held fixed, and the rest become events."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence, Set
from typing import Any

import sympy
from sympy import Basic, Symbol

from symbayes.algebra.contents import outermost
from symbayes.algebra.quantities import Quantity
from symbayes.algebra.statistics import index_of, vector_of
from symbayes.crosscheck.cases import Pin, pin
from symbayes.crosscheck.law import Law
from symbayes.crosscheck.outline import Outline, Statement, is_event
from symbayes.crosscheck.sites import Site, components, release, sites
from symbayes.numeric import nodes
from symbayes.numeric.nodes import Node, Value
from symbayes.numeric.tally import distinct
from symbayes.numeric.translate import Translator

Nested = Callable[[Quantity, Translator, Translator], Value]
"""The value of a quantity inside another, from the point and from the view in which variables are free."""


class Laws:
    """Points that agree on what the model uses share its sites and its normalising constants."""

    def __init__(self, outline: Outline, nested: Nested) -> None:
        self.outline, self.nested = outline, nested
        self.grounded: dict[Any, tuple[dict[str, Any], list[Site]]] = {}
        self.totals: dict[Any, Any] = {}

    def law(self, about: Sequence[Basic], given: Sequence[Basic], translate: Translator) -> Law:
        """The law of the variables in `about`. Its translator has variables in place of their values."""
        outline = self.outline
        fixed, freed = (
            frozenset(_name(x, translate) for x in xs if outline.is_variable(x)) for xs in (given, about)
        )
        stems = outline.stems((*about, *given))
        freed = frozenset(name for name in freed if fixed.isdisjoint((name, name.partition("[")[0])))
        variables, found = self._ground(outline.ancestry(stems), translate, fixed, freed)
        view = translate.given(variables)
        for symbol, expr in outline.defining(stems).items():
            view.define(symbol, expr)
        view.known = {
            q: self.nested(q, translate, view) for x in (*about, *given) for q in outermost(Quantity, x)
        }
        events = [part for x in given if is_event(x) for part in sympy.And.make_args(x)]
        event = nodes.connect("and", [view(e) for e in events if not isinstance(e, sympy.Eq)])
        pins = [
            pin(view.arithmetic, nodes.subtract(*map(view, e.args)), 0)
            for e in events
            if isinstance(e, sympy.Eq)
        ]
        for x in given:
            if not is_event(x) and not outline.is_variable(x):
                pins += self._pins(x, translate, view)
        return Law(view, found, self.totals, event, pins)

    def operands(self, law: Law, operands: Sequence[Basic]) -> list[Value]:
        """With each vector replaced by its components, the tied one apart."""
        view = law.translate
        found: list[Value] = []
        for x in operands:
            own = [s for s in self.outline.statements if isinstance(x, Symbol) and x.name in s.own]
            vectors = [s for s in own if index_of(s.distribution.variable)]
            for statement in vectors:
                found += view.values[x.name] if statement.plate else components(statement.distribution, view)
            if not vectors:
                found.append(view(x))
        return found

    def _pins(self, x: Basic, translate: Translator, view: Translator) -> Iterator[Pin]:
        """A given statistic or defined variable is pinned to the value that it has at the point."""
        expr = view(x)
        if isinstance(expr, list):
            yield from (pin(view.arithmetic, *pair) for pair in zip(expr, translate(x), strict=True))
        elif isinstance(expr, Node):
            yield pin(view.arithmetic, expr, translate(self.outline.model.observed.get(x, x)))

    def _ground(
        self, statements: Sequence[Statement], translate: Translator, fixed: Set[str], freed: Set[str]
    ) -> tuple[dict[str, Any], list[Site]]:
        """The values that were replaced by variables, and the sites."""
        values, data = translate.values, self.outline.model.data
        names = (name for s in statements for name in (*s.names.scalars, *s.names.lengths))
        used = (values[name] for name in names if name in values and name not in data)
        key = (
            fixed,
            freed,
            *map(id, statements),
            *(tuple(distinct(v)) if isinstance(v, Sequence) else v for v in used),
        )
        if key not in self.grounded:
            view = translate.given({})
            found: list[Site] = []
            for statement in statements:
                release(statement, view, fixed, freed)
                found += sites(statement, view, not statement.uses.isdisjoint(self.outline.random))
            self.grounded[key] = (
                {name: v for name, v in view.values.items() if v is not values.get(name)},
                found,
            )
        return self.grounded[key]


def _name(x: Symbol, translate: Translator) -> str:
    """`y[2]` for `y[j]` where j is 2."""
    index = index_of(x)
    return f"{vector_of(x)}[{int(translate.values[index])}]" if index in translate.values else x.name
