"""Sums of many independent terms, which would otherwise nest deeply or multiply out at length."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import cache

from symbayes.crosscheck.sites import Part, Site, can_merge, merged
from symbayes.numeric import nodes
from symbayes.numeric.arithmetic import LOG_ZERO, NOTHING, Number
from symbayes.numeric.integrand import Integrand, whole_ranges
from symbayes.numeric.nodes import Node, Value, Variable, compared, subtract
from symbayes.numeric.program import function_of
from symbayes.numeric.series import series
from symbayes.numeric.solving import edges_of, solve
from symbayes.numeric.translate import Translator

FEWEST = 4
"""Fewer terms than this are simply nested."""


def pooled_counts(
    translate: Translator, sites: Sequence[Site], exprs: Sequence[Value]
) -> tuple[dict[Node, Value], Site] | None:
    """Where like counts enter only by their total: values that put it in their place, and its site."""
    sums = [
        node for expr in exprs for node in nodes.walk(expr) if node.name == "+" and len(node.args) >= FEWEST
    ]
    counts = [x for x in sums[0].args if isinstance(x, Variable) and x.whole] if sums else []
    own = [site for site in sites if counts and not site.variables.isdisjoint(counts)]
    if (
        len(own) != len(counts)
        or len(own) < FEWEST
        or any(len(s.variables) > 1 or s.weighs or not can_merge(s) for s in own)
    ):
        return None
    total = Variable("total", whole=True)
    logs = {nodes.substitute(_log_mass(translate, site), dict.fromkeys(site.own, total)) for site in own}
    shares: dict[Node, Value] = dict.fromkeys(counts, 0)
    if len(logs) > 1 or not _only_by_total(counts, sums, exprs):
        return None
    log, lower, upper = _convolved(translate, logs.pop(), total, len(counts))
    bounds = [subtract(total, lower)] * (lower > -math.inf) + [subtract(upper, total)] * (upper < math.inf)
    mass = Integrand(
        nodes.connect("and", [compared(b, ">=") for b in bounds]), nodes.apply("convolved", log, total)
    )
    return shares | {counts[0]: total}, Site([Part(mass, {})], {total}, False)


def _only_by_total(counts: Sequence[Variable], sums: Sequence[Node], exprs: Sequence[Value]) -> bool:
    rests = {}
    for node in sums:
        weights = {term: c for c, term in nodes.terms_of(node)[1]}
        if len({weights.pop(x, 0) for x in counts}) == 1:
            rests[node] = nodes.add(Variable("rest"), *weights)
    return set(counts).isdisjoint(nodes.variables_of(*(nodes.substitute(expr, rests) for expr in exprs)))


def _log_mass(translate: Translator, site: Site) -> Value:
    density = (site.parts[0] if len(site.parts) == 1 else merged(translate, site.parts)).integrand
    return nodes.choose(density.guard, density.log, LOG_ZERO)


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
