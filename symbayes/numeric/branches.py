"""Conditions whose points, between them, visit both sides of every branch of an expression."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from random import Random

import sympy
from sympy import Basic

from symbayes.algebra.roots import Root
from symbayes.algebra.statistics import Statistic
from symbayes.numeric import nodes
from symbayes.numeric.arithmetic import floats
from symbayes.numeric.integrand import intervals
from symbayes.numeric.nodes import Node, Value, Variable, compared, connect, negate, substitute
from symbayes.numeric.points import Frame
from symbayes.numeric.solving import attains, edges_of, solve
from symbayes.numeric.translate import Translator
from symbayes.numeric.walk import Assignment, Style

MOST_BRANCHES = 48
"""Of more branches than this, an evenly spread selection is visited."""


def branches(translate: Translator, expr: Basic, path: Value = True) -> Iterator[Value]:
    """`path` is the condition on which the expression is reached."""
    if isinstance(expr, Statistic | Root | sympy.Integral | sympy.Sum | sympy.Product) or path is False:
        return
    if isinstance(expr, sympy.Piecewise):
        for value, test in (pair.args for pair in expr.args):
            condition = translate(test)
            yield from (connect("and", (path, side)) for side in sides(condition))
            yield from branches(translate, value, connect("and", (path, condition)))
            path = connect("and", (path, negate(condition)))
        return
    if isinstance(expr, sympy.Abs | sympy.sign | sympy.Max | sympy.Min):
        node = translate(expr)
        if nodes.is_a(node, "Max", "Min"):
            yield from (connect("and", (path, attains(node, k))) for k in range(len(node.args)))
        elif isinstance(node, Node):
            leads = (nodes.multiply(side, node.args[0]) for side in (1, -1))
            yield from (connect("and", (path, compared(lead, ">"))) for lead in leads)
    for argument in expr.args:
        yield from branches(translate, argument, path)


def sides(condition: Value) -> Iterator[Value]:
    """The condition, a count at each of its limits, and each way in which one part alone decides it."""
    yield condition
    parts = [part for part in nodes.conjuncts(condition) if isinstance(part, Node)]
    counted = {x for part in parts if part.name == "=" for x in part.variables}
    for part in parts:
        if part.name == ">=" and all(x.whole or x in counted for x in part.variables):
            yield connect("and", (condition, compared(part.args[0], "=")))
    if nodes.is_a(condition, "and", "or"):
        for k, part in enumerate(condition.args):
            others = condition.args[:k] + condition.args[k + 1 :]
            undecided = others if condition.name == "and" else tuple(map(negate, others))
            yield from (connect("and", (*undecided, side)) for side in sides(part))
    else:
        yield negate(condition)


def between(conditions: Sequence[Value], x: Variable, values: Assignment) -> list[Value]:
    """That x lies between neighbouring edges of the conditions, which finds out one slightly misplaced."""
    others = {y: value for y, value in values.items() if y is not x}
    edges = dict.fromkeys(edge for condition in conditions for edge in edges_of(condition, ()))
    roots = (
        root for e in edges if x in e.variables for root in solve(floats(), substitute(e, others), x) or ()
    )
    spans = intervals(roots, -math.inf, math.inf, 1e-10)[1:-1]
    return [
        connect("and", (compared(nodes.subtract(x, a), ">"), compared(nodes.subtract(b, x), ">")))
        for a, b in spans
    ]


def visits(
    frame: Frame, rng: Random, targets: Sequence[Value], seen: list[Assignment], attempts: int = 12
) -> Iterator[Assignment]:
    """A point just inside each target that no point has yet met, as like the first of `seen` as may be.

    Each point found is added to `seen`.
    """
    targets = [target for target in dict.fromkeys(targets) if isinstance(target, Node)]
    for target in spread(targets):
        if any(substitute(target, values) for values in seen):
            continue
        if (values := frame.draw(rng, Style.NEAR, [_off_the_edge(target)], seen[0], attempts)) is not None:
            seen.append(values)
            yield values


def spread(items: Sequence[Value]) -> Sequence[Value]:
    return items[:: 1 + len(items) // MOST_BRANCHES]


def _off_the_edge(target: Node) -> Value:
    """Where a real x >= 0 can only mean x = 0, the branches meet and either value will do."""
    parts = nodes.conjuncts(target)
    if any(part.name == "=" for part in parts):
        return target
    real = (p.name == ">=" and not all(x.whole for x in p.variables) for p in parts)
    return connect("and", [compared(p.args[0], ">") if r else p for p, r in zip(parts, real, strict=True)])
