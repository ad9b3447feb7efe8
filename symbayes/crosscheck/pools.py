"""Sums and extremes of many independent terms, which would otherwise nest or multiply out at length."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import cache

from symbayes.crosscheck.sites import Part, Site, can_merge, merged
from symbayes.numeric import nodes
from symbayes.numeric.arithmetic import LOG_ZERO, NOTHING, Number
from symbayes.numeric.integrand import Integrand, eliminate, log_of, whole_ranges
from symbayes.numeric.nodes import Node, Value, Variable, compared, subtract
from symbayes.numeric.program import function_of
from symbayes.numeric.series import series
from symbayes.numeric.solving import edges_of, solve
from symbayes.numeric.translate import Translator

FEWEST = 4
"""Fewer terms than this are simply nested."""


Pool = tuple[dict[Node, Value], set[Variable], Site]
"""What to substitute, the variables that then vanish, and the site of the one that takes their place."""


def pool(translate: Translator, sites: Sequence[Site], exprs: Sequence[Value]) -> Pool | None:
    """Where variables with one distribution enter only by their total, their maximum or their minimum."""
    found = [
        n
        for expr in exprs
        for n in nodes.walk(expr)
        if n.name in ("+", "Max", "Min") and len(n.args) >= FEWEST
    ]
    if not found:
        return None
    is_sum = found[0].name == "+"
    members = [x for x in found[0].args if isinstance(x, Variable) and x.whole == is_sum]
    own = [site for site in sites if not site.variables.isdisjoint(members)]
    if not FEWEST <= len(own) == len(members) or any(
        len(s.variables) > 1 or s.weighs or not can_merge(s) for s in own
    ):
        return None
    x = Variable("pool", whole=is_sum)
    first, *others = (_as_one(translate, site).substitute(dict.fromkeys(site.own, x)) for site in own)
    if any(other != first for other in others):
        return None
    if is_sum:
        values: dict[Node, Value] = {**dict.fromkeys(members, 0), members[0]: x}
        density = _total(translate, first, x, len(members)) if _only_by_total(members, found, exprs) else None
    else:
        values = {found[0]: x}
        left = nodes.variables_of(*(nodes.substitute(expr, values) for expr in exprs))
        is_alone = len(members) == len(found[0].args) and set(members).isdisjoint(left)
        density = _extreme(translate, first, x, found[0]) if is_alone else None
    return None if density is None else (values, set(members), Site([Part(density, {})], {x}, False))


def _extreme(translate: Translator, single: Integrand, x: Variable, extreme: Node) -> Integrand:
    """Any of the n may be the greatest, with each of the others below it."""
    other, n = Variable("other"), len(extreme.args)
    lead = subtract(x, other) if extreme.name == "Max" else subtract(other, x)
    beaten = eliminate(
        translate.effort, single.substitute({x: other}) * Integrand(compared(lead, ">")), [other]
    )
    log = nodes.combine(((1, translate.call("ln", n)), (n - 1, log_of(translate.effort, beaten))))
    return single * Integrand(log=log, edges=beaten.edges)


def _total(translate: Translator, single: Integrand, x: Variable, n: int) -> Integrand:
    log, lower, upper = _convolved(translate, nodes.choose(single.guard, single.log, LOG_ZERO), x, n)
    bounds = [subtract(x, lower)] * (lower > -math.inf) + [subtract(upper, x)] * (upper < math.inf)
    return Integrand(
        nodes.connect("and", [compared(b, ">=") for b in bounds]), nodes.apply("convolved", log, x)
    )


def _only_by_total(counts: Sequence[Variable], sums: Sequence[Node], exprs: Sequence[Value]) -> bool:
    rests = {}
    for node in (node for node in sums if node.name == "+"):
        weights = {term: c for c, term in nodes.terms_of(node)[1]}
        if len({weights.pop(x, 0) for x in counts}) == 1:
            rests[node] = nodes.add(Variable("rest"), *weights)
    return set(counts).isdisjoint(nodes.variables_of(*(nodes.substitute(expr, rests) for expr in exprs)))


def _as_one(translate: Translator, site: Site) -> Integrand:
    return (site.parts[0] if len(site.parts) == 1 else merged(translate, site.parts)).integrand


def _convolved(
    translate: Translator, log: Value, x: Variable, n: int
) -> tuple[Callable[[Number], Number], Number, Number]:
    """The log mass of the sum of n copies, by halving n, and the ends of its support."""
    effort, arithmetic = translate.effort, translate.arithmetic
    single = function_of(arithmetic, log, x)
    cuts = [root for edge in edges_of(log) for root in solve(arithmetic, edge, x) or ()]
    ranges = [(a, b) for a, b in whole_ranges(cuts) if single(arithmetic.number(min(max(0, a), b))) > NOTHING]
    lower, upper = min(a for a, _ in ranges), max(b for _, b in ranges)

    @cache
    def mass(m: int, total: Number) -> Number:
        if m == 1:
            return single(total)
        a, b, k = m // 2, m - m // 2, int(total)
        first, last = max(a * lower, k - b * upper), min(a * upper, k - b * lower)
        found = series(effort, lambda j, _: (mass(a, j) + mass(b, total - j), 1, 1, 0), first, last)
        return found.log if found.doubt <= effort.tolerance else math.nan

    return (lambda total: mass(n, total)), n * lower, n * upper


def moment_of_sum(moments: Sequence[Sequence[Number]]) -> Number:
    """E[(X₁ + X₂ + ...)ᵏ] for independent terms, from the moments 0..k of each."""
    running = list(moments[0])
    for other in moments[1:]:
        running = [
            sum(math.comb(k, j) * running[j] * other[k - j] for j in range(k + 1)) for k in range(len(other))
        ]
    return running[-1]
