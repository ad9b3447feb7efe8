"""Where the definition itself changes form, whether or not the answer has a branch there.

The edges of the supports and of the question are written in all the symbols, and the variables that are
integrated over are projected out. What is left depends on parameters and data alone.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from sympy import Basic

from symbayes.algebra.contents import holds, outermost
from symbayes.algebra.quantities import Quantity
from symbayes.crosscheck import likelihood
from symbayes.crosscheck.outline import is_event
from symbayes.crosscheck.setting import Setting
from symbayes.crosscheck.sites import regions
from symbayes.numeric import nodes
from symbayes.numeric.arithmetic import floats
from symbayes.numeric.integrand import projected
from symbayes.numeric.nodes import Node, Value, Variable, compared
from symbayes.numeric.points import Frame
from symbayes.numeric.solving import edges_of, solve
from symbayes.numeric.translate import Translator

MOST_EDGES = 40
"""A definition with more edges than this is not analysed."""


def regimes(
    setting: Setting, frame: Frame, question: Basic, subject: tuple[Basic, Variable] | None
) -> Iterator[Value]:
    """Either side of each edge. Edges that differ only in which observation they hold go together."""
    asked = [
        q for q in outermost(Quantity, question) if q.kind not in (*likelihood.KINDS, "normalizer", "value")
    ]
    parts = [x for q in asked for x in (*q.operands, *q.given)]
    if not asked or any(holds(x, Quantity) for x in parts) or setting.is_long(frame):
        return
    is_bounded = any(statement.bounded_by for statement in setting.statements)
    if not (subject or is_bounded or setting.outline.definitions) and all(x.is_Symbol for x in parts):
        return
    view = frame.translate.given({})
    shown = frame.variables_in(setting.shown(view.values))
    hidden = [x for x in frame.variables_in(view.values) if x not in shown]
    for symbol, expr in setting.outline.defining(setting.used).items():
        view.define(symbol, expr)
    edges = [e for q in asked for e in _of_question(view, q)]
    if subject and _has_value(view, subject[0]):
        edges.append(nodes.subtract(view(subject[0]), subject[1]))
        edges += edges_of(edges[-1], ())
    for statement in setting.statements if edges or is_bounded else ():
        if len(statement.distribution.pieces) <= MOST_EDGES:
            found = (
                region for _, row in statement.rows(view) for region in regions(statement.distribution, row)
            )
            edges += (edge for region in found for edge in edges_of(region, ()))
    groups: dict[str, list[Node]] = {}
    settled = {edge for condition in frame.conditions for edge in edges_of(condition, ())}
    for edge in _without(hidden, edges):
        names = [x.name for x in edge.variables]
        is_open = edge not in settled and nodes.multiply(-1, edge) not in settled
        # An edge at 1e-16 is one at zero that rounding moved, as it does sin(π).
        place = abs(nodes.terms_of(edge)[0])
        is_plain = (not place or 1e-14 < place < 1e12) and not any(
            n.name == "floor" for n in nodes.walk(edge)
        )
        if is_open and is_plain and len(set(names)) == len(names):
            groups.setdefault(repr(edge), []).append(edge)
    for group in groups.values():
        for side in (1, -1):
            yield nodes.connect("and", [compared(nodes.multiply(side, edge), ">") for edge in group])


def _has_value(view: Translator, expr: Basic) -> bool:
    """Whether this is one number rather than a whole vector."""
    return not expr.is_Symbol or not isinstance(
        view.values.get(expr.name, 0 if "[" in expr.name else ()), Sequence
    )


def _of_question(view: Translator, quantity: Quantity) -> Iterator[Value]:
    for expr in (*quantity.operands, *filter(is_event, quantity.given)):
        if _has_value(view, expr):
            yield from edges_of(view(expr), ())


def _without(hidden: Sequence[Variable], edges: list[Value]) -> list[Node]:
    for x in reversed(hidden):
        edges = [edge for edge in dict.fromkeys(edges) if isinstance(edge, Node)]
        if len(edges) > MOST_EDGES:
            return []
        solutions = {edge: solve(floats(), edge, x) for edge in edges if x in edge.variables}
        roots = list(dict.fromkeys(root for found in solutions.values() for root in found or ()))
        unsolved = [edge for edge, found in solutions.items() if found is None]
        edges = [*(e for e in edges if e not in solutions), *projected(floats(), x, roots, unsolved)]
    return [edge for edge in dict.fromkeys(edges) if isinstance(edge, Node)][:MOST_EDGES]
