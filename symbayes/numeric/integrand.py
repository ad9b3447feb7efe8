"""Integrals and sums over several variables, taken one variable at a time.

An integrand is a product of parts. Taking out a variable gathers the parts that hold it into one inner
integral, a function of the other variables. Independent variables thus never nest, and equal inner
integrals are computed once. The limits are among the guards: each interval between their zeros is tested
and integrated on its own.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, combinations, pairwise
from typing import Any, NamedTuple

from symbayes.numeric import nodes
from symbayes.numeric.arithmetic import LOG_ZERO, NOTHING, Arithmetic, Number
from symbayes.numeric.fitting import Fit, distances
from symbayes.numeric.nodes import Node, Value, Variable, holds, variables_of
from symbayes.numeric.program import Program
from symbayes.numeric.quadrature import EMPTY, Effort, Estimate, Hunch, OutOfWork, integral, pooled, valleys
from symbayes.numeric.series import series
from symbayes.numeric.solving import derivative, edges_of, poles_of, scan, solve

DEEPEST = 3
"""The most integrals that may nest."""
MOST_CUTS = 200
FAR = 1e4
"""Measured from an end further out than this, points near zero would lose digits, so zero is an end too."""


class TooDeep(OutOfWork):
    """More integrals nest than can be evaluated."""


class Integrand(NamedTuple):
    """[guard] × exp(log) × multiplier × the inner integrals, each of which evaluates to an `Estimate`.

    `edges` are expressions at whose zeros the inner integrals may not be smooth.
    """

    guard: Value = True
    log: Value = 0
    multiplier: Value = 1
    inner: tuple[Value, ...] = ()
    edges: tuple[Value, ...] = ()

    def __mul__(self, other: Integrand) -> Integrand:  # type: ignore[override]
        return product((self, other))

    def substitute(self, values: Mapping[Any, Value]) -> Integrand:
        put = partial(nodes.substitute, values=values)
        if (guard := put(self.guard)) is False:
            return Integrand(False)
        inner, edges = tuple(map(put, self.inner)), tuple(map(put, self.edges))
        return Integrand(guard, put(self.log), put(self.multiplier), inner, edges)

    def parts(self) -> tuple[Value, ...]:
        """The parts that cannot be separated further."""
        logs = self.log.args if nodes.is_a(self.log, "+") else (self.log,)
        return *nodes.conjuncts(self.guard), *logs, *nodes.factors_of(self.multiplier), *self.inner


def product(integrands: Sequence[Integrand]) -> Integrand:
    guards, logs, multipliers, inner, edges = zip(*integrands, strict=True)
    guard, log = nodes.connect("and", guards), nodes.add(*logs)
    return Integrand(guard, log, nodes.multiply(*multipliers), tuple(chain(*inner)), tuple(chain(*edges)))


def total(effort: Effort, integrand: Integrand) -> Estimate:
    """The integral over all the variables."""
    done = eliminate(effort, integrand, variables_of(*integrand.parts()))
    if not done.guard or done.log < NOTHING:
        return EMPTY
    log, mean, doubt = done.log, done.multiplier, 0
    size = abs(mean)
    effort.largest_log = max(effort.largest_log, abs(log))
    for part in done.inner:
        log, mean, size, doubt = log + part.log, mean * part.mean, size * part.size, doubt + part.doubt
    return Estimate(log, mean, size, doubt)


def eliminate(effort: Effort, integrand: Integrand, variables: Sequence[Variable]) -> Integrand:
    """Integrate these out: the least entangled first, integrals before sums, children before parents.

    Where they nest as deep as they may, formulas are fitted to the inner ones.
    """
    left = list(variables)
    if effort.thorough and len(left) == 1 and (unwound := _unwound(effort.arithmetic, integrand, left[0])):
        return eliminate(Effort(effort.arithmetic, effort.tolerance, budget=effort.budget), *unwound)
    try:
        return _in_turn(effort, integrand, list(left), fitting=False)
    except TooDeep:
        return _in_turn(effort, integrand, left, fitting=True)


def _in_turn(effort: Effort, integrand: Integrand, left: list[Variable], fitting: bool) -> Integrand:
    while left and integrand.guard is not False:
        x = left[0]
        if len(left) > 1:
            holders: dict[Variable, list[Node]] = defaultdict(list)
            for part in integrand.parts():
                for y in part.variables if isinstance(part, Node) else ():
                    holders[y].append(part)
            effort.budget.spend(len(left))
            x = min(left, key=lambda y: _cost(holders[y], y, fitting))
        left.remove(x)
        integrand = _take_out(effort, integrand, x, DEEPEST if fitting else DEEPEST - 1)
        integrand = fitted(effort, integrand) if fitting else integrand
    return integrand


def fitted(effort: Effort, integrand: Integrand) -> Integrand:
    """With a formula for the last inner integral, if that has one argument and a formula fits throughout."""
    *others, last = integrand.inner
    if len(held := variables_of(last)) != 1 or held[0].whole:
        return integrand
    (x,) = held
    own = [edge for edge in integrand.edges if variables_of(edge) == held]
    roots = [solve(effort.arithmetic, edge, x) for edge in own]
    if None in roots:
        return integrand
    cuts = [root for found in roots for root in found or ()]
    formula = formula_for(effort, lambda at: nodes.substitute(last, {x: at}), x, cuts, ends_of(integrand, x))
    edges = tuple(edge for edge in integrand.edges if edge not in own)
    return integrand._replace(inner=tuple(others), edges=edges) * formula if formula else integrand


def formula_for(
    effort: Effort,
    function: Callable[[Number], Estimate],
    x: Variable,
    cuts: Sequence[Number],
    ends: tuple[Number, Number] = (-math.inf, math.inf),
) -> Integrand | None:
    """A function that is smooth between the cuts, fitted on each interval where it is not zero."""
    guard, log, multiplier = False, LOG_ZERO, 1
    for lower, upper in intervals(cuts, *ends, 1e3 * effort.arithmetic.eps):
        if function(effort.arithmetic.number(inside(lower, upper))).log < NOTHING:
            continue
        if (formulas := Fit(effort, function, x, lower, upper).in_the_bulk()) is None:
            return None
        here = nodes.connect("and", [nodes.compared(gap, ">") for gap in distances(x, lower, upper)])
        pairs = zip(formulas, (log, multiplier), strict=True)
        log, multiplier = formulas if guard is False else (nodes.choose(here, *pair) for pair in pairs)
        guard = nodes.connect("or", (guard, here))
    effort.has_fitted = True
    return Integrand(guard, log, multiplier)


def ends_of(integrand: Integrand, x: Variable) -> tuple[Number, Number]:
    """The bounds that the guard sets on x alone."""
    lower, upper = -math.inf, math.inf
    for guard in nodes.conjuncts(integrand.guard):
        if nodes.is_a(guard, ">", ">="):
            constant, terms = nodes.terms_of(guard.args[0])
            (slope, node), *others = terms
            if node is x and not others:
                end = -constant / slope
                lower, upper = (max(lower, end), upper) if slope > 0 else (lower, min(upper, end))
    return lower, upper


def _unwound(
    arithmetic: Arithmetic, integrand: Integrand, x: Variable
) -> tuple[Integrand, list[Variable]] | None:
    """With x = u + k × period, a tail that oscillates becomes a series in k whose terms do not."""
    waves = {
        n for part in integrand.parts() for n in nodes.walk(part) if n.name in ("sin", "cos") and holds(n, x)
    }
    speeds = [derivative(arithmetic, wave.args[0], x) for wave in waves]
    if x.whole or not waves or any(isinstance(speed, Node) for speed in speeds):
        return None
    slowest = min(map(abs, speeds))
    if not slowest or any(arithmetic.nearest_whole(speed / slowest) % 1 for speed in speeds):
        return None
    u, k, period = Variable("phase"), Variable("turn", whole=True), 2 * arithmetic.context.pi / slowest
    values = {wave: nodes.substitute(wave, {x: u}) for wave in waves} | {
        x: nodes.combine(((1, u), (period, k)))
    }
    turn = nodes.connect(
        "and", [nodes.compared(nodes.combine(((side, u), (0.5, period))), ">") for side in (1, -1)]
    )
    return integrand.substitute(values) * Integrand(turn), [u, k]


def _cost(holders: Sequence[Node], x: Variable, fitting: bool) -> tuple[int, ...]:
    """A formula is likelier to fit once a location has gone than once a scale has."""
    is_bounded = fitting and any(part.name in (">", ">=") and part.variables == {x} for part in holders)
    depth = max((part.data.depth for part in holders if part.name == "inner"), default=0)
    return len({y for part in holders for y in part.variables}), depth, x.whole, is_bounded, -x.data


def log_of(effort: Effort, integrand: Integrand) -> Value:
    """The log of a positive integrand as one node. It is nan where an inner integral is in doubt."""
    inner = (_trusted(effort, part, log=True) for part in integrand.inner)
    log = nodes.add(integrand.log, nodes.call(effort.arithmetic, "ln", integrand.multiplier), *inner)
    return nodes.choose(integrand.guard, log, LOG_ZERO)


def value_of(effort: Effort, integrand: Integrand) -> Value:
    """An integrand as one node. It is nan where an inner integral is in doubt."""
    inner = (_trusted(effort, part, log=False) for part in integrand.inner)
    value = nodes.multiply(nodes.call(effort.arithmetic, "exp", integrand.log), integrand.multiplier, *inner)
    return nodes.choose(integrand.guard, value, 0)


def _trusted(effort: Effort, part: Value, log: bool) -> Value:
    if isinstance(part, Node):
        return nodes.apply("trusted", part.data.log if log else part.data.value, *part.args)
    return _log(effort, part) if log else _value(effort, part)


def _log(effort: Effort, part: Estimate) -> Number:
    log = part.log + effort.arithmetic.functions["ln"](part.mean)
    return max(log, LOG_ZERO) if effort.trusts(part.doubt) else math.nan


def _value(effort: Effort, part: Estimate) -> Number:
    return effort.arithmetic.functions["exp"](part.log) * part.mean if effort.trusts(part.doubt) else math.nan


def _take_out(effort: Effort, integrand: Integrand, x: Variable, deepest: int) -> Integrand:
    arithmetic = effort.arithmetic
    effort.budget.spend(80 + 10 * len(integrand.edges))
    constant, terms = nodes.terms_of(integrand.log)
    log_terms: tuple[list[Any], list[Any]] = [(1, constant)], []
    for term in terms:
        log_terms[x in term[1].variables].append(term)
    other_guards, guards = nodes.partition(nodes.conjuncts(integrand.guard), x)
    other_factors, factors = nodes.partition(nodes.factors_of(integrand.multiplier), x)
    other_inner, inner = nodes.partition(integrand.inner, x)
    other_edges, edges = nodes.partition(integrand.edges, x)
    log, multiplier = nodes.combine(log_terms[1]), nodes.multiply(*factors)

    # In "x > c or y > c", the integral over y jumps at an edge that does not hold y.
    beside, own = nodes.partition((e for part in (*guards, log, multiplier) for e in edges_of(part)), x)
    other_edges, edges = (
        [*dict.fromkeys((*other_edges, *(e for e in beside if isinstance(e, Node))))],
        edges + own,
    )
    solutions = {edge: solve(arithmetic, edge, x) for edge in dict.fromkeys(edges)}
    roots = list(dict.fromkeys(root for found in solutions.values() for root in found or ()))
    unsolved = [edge for edge, found in solutions.items() if found is None]
    other_edges += _turns(arithmetic, x, solutions)
    poles = [] if x.whole else [p for part in (log, multiplier) for p in poles_of(part)]
    cuts = dict.fromkeys([*roots, *(r for p in dict.fromkeys(poles) for r in solve(arithmetic, p, x) or ())])

    # A guard with no formula for its zeros is tested at every node, so that a missed zero shows as doubt.
    loose = [g for g in guards if any(e in unsolved for e in edges_of(g))] if unsolved else []
    log = nodes.choose(nodes.connect("and", loose), log, LOG_ZERO)
    firm = nodes.connect("and", [g for g in guards if g not in loose])
    program = Program(arithmetic, x)
    bind = program.binder(
        _source(program, Integrand(firm, log, multiplier, tuple(inner), tuple(unsolved)), cuts)
    )
    depth = max((part.data.depth for part in inner), default=0) + (not x.whole)
    if depth > deepest:
        raise TooDeep(f"the definition nests more than {deepest} integrals")
    function = effort.integrals.setdefault((bind, x.whole), _Inner(effort, bind, x.whole, depth))
    return Integrand(
        nodes.connect("and", other_guards),
        nodes.combine(log_terms[0]),
        nodes.multiply(*other_factors),
        (*other_inner, nodes.apply("inner", function, *program.arguments)),
        (*other_edges, *projected(arithmetic, x, roots, unsolved)),
    )


def _turns(arithmetic: Arithmetic, x: Variable, roots: Mapping[Node, list[Value] | None]) -> Iterator[Node]:
    """x g(y) changes sign at x = 0 whatever y is, but in a direction that turns where g does."""
    for edge in (edge for edge in roots if len(edge.variables) > 1):
        for root in (root for root in roots[edge] or () if not isinstance(root, Node)):
            if isinstance(slope := nodes.substitute(derivative(arithmetic, edge, x), {x: root}), Node):
                yield from (slope, *poles_of(slope))


def _source(program: Program, integrand: Integrand, cuts: Iterable[Value]) -> str:
    split = not program.x.whole
    lines = [" def terms(anchor, offset):", "  x = anchor + offset"]
    log, mean, size, doubt = program.text(integrand.log, split), "1", "1", "0"
    if integrand.multiplier != 1:
        mean, size = "g", "abs(g)"
        lines.append(f"  g = {program.text(integrand.multiplier, split)}")
    for k, part in enumerate(integrand.inner):
        lines.append(f"  r{k} = {program.text(part, split)}")
        log, mean, size, doubt = (
            f"{log} + r{k}[0]",
            f"{mean}*r{k}[1]",
            f"{size}*r{k}[2]",
            f"{doubt} + r{k}[3]",
        )
    lines.append(f"  return {log}, {mean}, {size}, {doubt}")
    roots = ", ".join(map(program.parameter, cuts))
    edges = ", ".join(f"lambda x: {program.text(edge)}" for edge in integrand.edges)
    lines.append(f" return terms, lambda x: {program.text(integrand.guard)}, [{roots}], [{edges}]")
    return "\n".join(lines)


def projected(
    arithmetic: Arithmetic, x: Variable, roots: list[Value], unsolved: list[Node]
) -> Iterator[Node]:
    """Where the integral over x may not be smooth: where two of its cuts meet, or one appears or runs off."""
    if not any(isinstance(root, Node) for root in roots) and not unsolved:
        return
    if len(roots) > MOST_CUTS:
        raise OutOfWork("the region of integration has too many pieces")
    found = [nodes.subtract(a, b) for a, b in combinations(roots, 2)]
    found += [e for root in roots for e in (*edges_of(root), *poles_of(root))]
    for edge in unsolved:
        turns = solve(arithmetic, derivative(arithmetic, edge, x), x) or []
        found += [nodes.substitute(edge, {x: root}) for root in (*roots, *turns)]
    yield from dict.fromkeys(edge for edge in found if isinstance(edge, Node))


def intervals(
    cuts: Iterable[Number], lower: Number, upper: Number, eps: Number
) -> list[tuple[Number, Number]]:
    """The intervals into which the cuts divide this one. Cuts that differ only by rounding count once."""
    ends = [lower]
    for cut in sorted(c for c in cuts if lower < c < upper):
        if cut - ends[-1] > 8 * eps * abs(cut):
            ends.append(cut)
    return list(pairwise([*ends, upper]))


def inside(lower: Number, upper: Number) -> Number:
    """A point of the interval."""
    if lower == -math.inf:
        return 0.437 if upper == math.inf else upper - 0.437 * (1 + abs(upper))
    return lower + 0.437 * (1 + abs(lower) if upper == math.inf else upper - lower)


def whole_ranges(cuts: Iterable[Number]) -> Iterator[tuple[Number, Number]]:
    """Ranges of ints that cover them all. The nearest to each cut is a range of its own."""
    marks = sorted({math.floor(cut + 0.5) for cut in cuts if abs(cut) < math.inf})
    yield from ((mark, mark) for mark in marks)
    yield from ((a + 1, b - 1) for a, b in pairwise([-math.inf, *marks, math.inf]) if b - a > 1)


class _Inner:
    """An integral or sum over one variable, as a function of what was hoisted out of it."""

    def __init__(self, effort: Effort, bind: Callable[..., Any], whole: bool, depth: int) -> None:
        self.effort, self.bind, self.whole, self.depth = effort, bind, whole, depth
        self.known: dict[tuple[Value, ...], Estimate] = {}
        self.hunches: dict[tuple[int, int], Hunch] = defaultdict(Hunch)
        self.has_valleys = False

    def __call__(self, *arguments: Value) -> Estimate:
        if arguments not in self.known:
            self.effort.spend(10 + len(arguments))
            before = self.effort.budget.left
            terms, allowed, cuts, edges = self.bind(*arguments)
            arithmetic = self.effort.arithmetic
            for lower, upper in self._intervals(cuts, allowed) if edges else ():
                self.effort.spend(100 * len(edges))
                cuts += [zero for edge in edges for zero in scan(arithmetic, edge, lower, upper)]
            parts = (self._sums if self.whole else self._integrals)(terms, allowed, cuts)
            self.known[arguments] = pooled(arithmetic, parts)
            if self.depth == 1:
                self.effort.budget.spend((before - self.effort.budget.left) * (len(arguments) // 24))
        return self.known[arguments]

    def log(self, *arguments: Value) -> Number:
        return _log(self.effort, self(*arguments))

    def value(self, *arguments: Value) -> Number:
        return _value(self.effort, self(*arguments))

    def _intervals(self, cuts: list[Number], allowed: Callable[..., bool]) -> list[tuple[Number, Number]]:
        number = self.effort.arithmetic.number
        if any(FAR < abs(cut) < math.inf for cut in cuts):
            cuts = [*cuts, 0]
        found = intervals(map(number, cuts), -math.inf, math.inf, self.effort.arithmetic.eps)
        return [(a, b) for a, b in found if allowed(number(inside(a, b)))]

    def _integrals(self, terms: Any, allowed: Callable[..., bool], cuts: list[Number]) -> list[Estimate]:
        found = self._intervals(cuts, allowed)
        looks = self.effort.thorough or self.has_valleys or (self.depth == 1 and not self.known)
        if looks and (dips := [dip for ends in found for dip in valleys(self.effort, terms, *ends)]):
            self.has_valleys, found = True, self._intervals([*cuts, *dips], allowed)
        return [
            integral(self.effort, terms, *ends, self.hunches[k, len(found)]) for k, ends in enumerate(found)
        ]

    def _sums(self, terms: Any, allowed: Callable[..., bool], cuts: list[Number]) -> list[Estimate]:
        number = self.effort.arithmetic.number
        ranges = [(a, b) for a, b in whole_ranges(cuts) if allowed(number(min(max(0, a), b)))]
        return [series(self.effort, terms, first, last) for first, last in ranges]
