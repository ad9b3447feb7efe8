"""Split an integrand into cases that are each smooth, with conditions of the form g = value solved."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any, NamedTuple

from symbayes.numeric import nodes
from symbayes.numeric.arithmetic import Arithmetic
from symbayes.numeric.integrand import Integrand, ends_of
from symbayes.numeric.nodes import Node, Value, Variable, compared, is_a, subtract, variables_of
from symbayes.numeric.program import function_of
from symbayes.numeric.solving import ORDERS, derivative, ranking, scan, solve
from symbayes.numeric.verdict import Unreliable


class Pin(NamedTuple):
    """The factor δ(expr - value) where the expression is `continuous`, and otherwise [expr = value]."""

    expr: Value
    value: Value
    continuous: bool

    def substitute(self, values: Mapping[Any, Value]) -> Pin:
        return self._replace(expr=nodes.substitute(self.expr, values))


def is_continuous(arithmetic: Arithmetic, expr: Value) -> bool:
    return any(not x.whole and derivative(arithmetic, expr, x) != 0 for x in variables_of(expr))


def pin(arithmetic: Arithmetic, expr: Value, value: Value) -> Pin:
    return Pin(expr, value, is_continuous(arithmetic, expr))


def cases(arithmetic: Arithmetic, integrand: Integrand, pins: Sequence[Pin]) -> Iterator[Integrand]:
    """Integrands whose integrals add up to that of this one times the pins.

    An order statistic is split by which variable it is, which leaves the others independent.
    """
    if integrand.guard is False:
        return
    if (fork := _fork(integrand, pins)) is not None:
        for guard, value in _prongs(fork):
            chosen = {fork: value}
            branch = integrand.substitute(chosen) * Integrand(guard)
            yield from cases(arithmetic, branch, [pin.substitute(chosen) for pin in pins])
    elif not pins:
        yield integrand
    elif not pins[0].continuous:
        meets = Integrand(compared(subtract(pins[0].expr, pins[0].value), "="))
        yield from cases(arithmetic, integrand * meets, pins[1:])
    else:
        for x, root in _roots(arithmetic, integrand, pins[0]):
            # δ(g(x) - v) is the sum over the roots of δ(x - root) / |g'(x)|.
            stretch = nodes.call(arithmetic, "ln", derivative(arithmetic, pins[0].expr, x))
            is_real = [node.args[0] for node in nodes.walk(root) if node.name == "if"]
            is_real.append(
                compared(nodes.call(arithmetic, "Abs", root), ">=") if is_real or _may_fail(root) else True
            )
            solved = (integrand * Integrand(log=nodes.multiply(-1, stretch))).substitute({x: root})
            rest = [pin.substitute({x: root}) for pin in pins[1:]]
            yield from cases(arithmetic, solved * Integrand(nodes.connect("and", is_real)), rest)


def _may_fail(root: Value) -> bool:
    return any(node.name in ("power", "log") for node in nodes.walk(root))


def _fork(integrand: Integrand, pins: Sequence[Pin]) -> Node | None:
    for pin in pins:
        names = (*ORDERS, "if") if pin.continuous else ORDERS
        if (found := next((node for node in nodes.walk(pin.expr) if node.name in names), None)) is not None:
            return found
    entangled = (part for part in integrand.parts() if isinstance(part, Node) and len(part.variables) > 1)
    extremes = (node for part in entangled for node in nodes.walk(part) if node.name in ORDERS)
    return next((node for node in extremes if len(node.variables) > 1), None)


def _prongs(fork: Node) -> list[tuple[Value, Value]]:
    if fork.name == "if":
        condition, then, otherwise = fork.args
        return [(condition, then), (nodes.negate(condition), otherwise)]
    members, rank = ranking(fork)
    if math.comb(len(members) - 1, int(rank) - 1) > 500:
        raise Unreliable("the order statistic has too many cases")
    prongs = []
    for k, chosen in enumerate(members):
        # Of equal values, the earlier counts as the lesser.
        under = {
            j: compared(subtract(chosen, m), ">=" if j < k else ">") for j, m in enumerate(members) if j != k
        }
        for below in combinations(under, int(rank) - 1):
            guards = (test if j in below else nodes.negate(test) for j, test in under.items())
            prongs.append((nodes.connect("and", guards), chosen))
    return prongs


def _roots(arithmetic: Arithmetic, integrand: Integrand, pin: Pin) -> list[tuple[Variable, Value]]:
    """A variable to solve the pin for, the one that stands most simply in it, with each of its solutions."""
    free = [x for x in variables_of(pin.expr) if not x.whole and derivative(arithmetic, pin.expr, x) != 0]

    def is_curved(x: Variable) -> bool:
        return nodes.holds(derivative(arithmetic, pin.expr, x), x)

    solved = [
        (x, roots) for x in reversed(free) if (roots := solve(arithmetic, pin.expr, x, pin.value)) is not None
    ]
    if solved:
        x, roots = min(solved, key=lambda pair: (is_curved(pair[0]), len(pair[1])))
        return [(x, root) for root in roots if root == root]
    gap = subtract(pin.expr, pin.value)
    if len(variables_of(gap)) > 1:
        raise Unreliable("the defined variable cannot be solved for any of the variables in it")
    return [
        (x, root)
        for x in free
        for root in scan(arithmetic, function_of(arithmetic, gap, x), *ends_of(integrand, x))
    ]


def monomials(arithmetic: Arithmetic, value: Value) -> Value:
    """Sums and their small whole powers multiplied out, so that independent variables come apart."""
    if is_a(value, "+"):
        return nodes.combine(
            zip(value.data, (1, *(monomials(arithmetic, a) for a in value.args)), strict=True)
        )
    if is_a(value, "*"):
        factors = value.args
    elif is_a(value, "power") and value.args[1] in (2, 3, 4) and len(value.variables) > 1:
        factors = value.args[:1] * int(value.args[1])
    else:
        return value
    result: Value = 1
    for factor in factors:
        pairs = [(a, b) for a in _terms(result) for b in _terms(monomials(arithmetic, factor))]
        if len(pairs) > 20_000:
            raise Unreliable("the expression has too many terms to multiply out")
        result = nodes.combine((c * d, nodes.multiply(*sorted(f + g, key=_rank))) for (c, f), (d, g) in pairs)
    return result


def _terms(value: Value) -> list[tuple[Value, tuple[Value, ...]]]:
    constant, terms = nodes.terms_of(value)
    return [(constant, ()), *((c, nodes.factors_of(node)) for c, node in terms)]


def _rank(factor: Node) -> int:
    return min(x.data for x in factor.variables)
