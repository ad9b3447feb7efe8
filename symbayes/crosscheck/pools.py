"""Sums and ranks of many independent terms, which would otherwise nest or multiply out at length."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import pairwise

from symbayes.crosscheck.sites import Part, Site, can_merge, merged
from symbayes.numeric import nodes
from symbayes.numeric.arithmetic import LOG_ZERO, NOTHING, Number
from symbayes.numeric.integrand import Integrand, eliminate, log_of, product, whole_ranges
from symbayes.numeric.nodes import Node, Value, Variable, compared, subtract
from symbayes.numeric.program import function_of
from symbayes.numeric.series import series
from symbayes.numeric.solving import ORDERS, edges_of, ranking, solve
from symbayes.numeric.translate import Translator

FEWEST = 4
"""Fewer terms than this are simply nested."""


Pool = tuple[dict[Node, Value], set[Variable], Site]
"""What to substitute, the variables that then vanish, and the site of the one that takes their place."""


def pool(translate: Translator, sites: Sequence[Site], exprs: Sequence[Value]) -> Pool | None:
    """Where variables with one distribution enter only by their total, or only by their order statistics."""
    met = dict.fromkeys(n for expr in exprs for n in nodes.walk(expr) if n.name == "+" or n.name in ORDERS)
    orders = [node for node in met if node.name != "+" and len(node.variables) > 2]
    sums = [node for node in met if node.name == "+" and len(node.args) >= FEWEST]
    if not orders and not sums:
        return None
    members = [x for x in (orders or sums)[0].args if isinstance(x, Variable) and x.whole == (not orders)]
    own = [site for site in sites if not site.variables.isdisjoint(members)]
    if not 2 < len(own) == len(members) or any(
        len(s.variables) > 1 or s.weighs or not can_merge(s) for s in own
    ):
        return None
    x = Variable("pool", whole=not orders)
    first, *others = (_as_one(translate, site).substitute(dict.fromkeys(site.own, x)) for site in own)
    if any(other != first for other in others):
        return None
    if not orders:
        if not _only_by_total(members, sums, exprs):
            return None
        site = Site([Part(_total(translate, first, x, len(members)), {})], {x}, False)
        return {**dict.fromkeys(members, 0), members[0]: x}, set(members), site
    ranks = {node: int(ranking(node)[1]) for node in orders if list(ranking(node)[0]) == members}
    places = {rank: Variable("order") for rank in sorted(set(ranks.values()))}
    values: dict[Node, Value] = {node: places[rank] for node, rank in ranks.items()}
    if not set(members).isdisjoint(nodes.variables_of(*(nodes.substitute(expr, values) for expr in exprs))):
        return None
    density = _ordered(translate, first, x, places, len(members))
    return values, set(members), Site([Part(density, {})], set(places.values()), False)


def _ordered(
    translate: Translator, single: Integrand, x: Variable, places: dict[int, Variable], n: int
) -> Integrand:
    """The joint density of these ranks: one value at each place, and the rest shared among the gaps."""
    effort, log_gamma = translate.effort, partial(translate.call, "loggamma")
    factors = [Integrand(log=log_gamma(n + 1)), *(single.substitute({x: place}) for place in places.values())]
    for (low, below), (high, above) in pairwise([(0, -math.inf), *places.items(), (n + 1, math.inf)]):
        ends = [subtract(x, below)] * (low > 0) + [subtract(above, x)] * (high <= n)
        if len(ends) == 2:
            factors.append(Integrand(compared(subtract(above, below), ">")))
        if high - low > 1:
            gap = eliminate(
                effort, single * Integrand(nodes.connect("and", [compared(e, ">") for e in ends])), [x]
            )
            log = nodes.combine(((high - low - 1, log_of(effort, gap)), (-1, log_gamma(high - low))))
            factors.append(Integrand(log=log, edges=gap.edges))
    return product(factors)


def _total(translate: Translator, single: Integrand, x: Variable, n: int) -> Integrand:
    log, lower, upper = _convolved(translate, nodes.choose(single.guard, single.log, LOG_ZERO), x, n)
    bounds = [subtract(x, lower)] * (lower > -math.inf) + [subtract(upper, x)] * (upper < math.inf)
    return Integrand(
        nodes.connect("and", [compared(b, ">=") for b in bounds]), nodes.apply("convolved", log, x)
    )


def _only_by_total(counts: Sequence[Variable], sums: Sequence[Node], exprs: Sequence[Value]) -> bool:
    rests = {}
    for node in sums:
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
