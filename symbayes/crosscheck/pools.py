"""Sums and ranks of many independent terms, which would otherwise nest or multiply out at length."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial, reduce
from itertools import pairwise

from symbayes.crosscheck.cases import Pin, cases
from symbayes.crosscheck.sites import Part, Site, can_merge, merged
from symbayes.numeric import nodes
from symbayes.numeric.arithmetic import LOG_ZERO, NOTHING, Number
from symbayes.numeric.fitting import distances
from symbayes.numeric.integrand import (
    Integrand,
    eliminate,
    fitted,
    formula_for,
    log_of,
    product,
    whole_ranges,
)
from symbayes.numeric.nodes import Node, Value, Variable, compared, subtract
from symbayes.numeric.program import function_of
from symbayes.numeric.quadrature import Estimate
from symbayes.numeric.series import series
from symbayes.numeric.solving import ORDERS, derivative, edges_of, poles_of, ranking, solve
from symbayes.numeric.translate import Translator
from symbayes.numeric.verdict import Unreliable

FEWEST = 4
"""Fewer terms than this are simply nested."""


Pool = tuple[dict[Node, Value], set[Variable], Site]
"""What to substitute, the variables that then vanish, and the site of the one that takes their place."""


def pool(translate: Translator, sites: Sequence[Site], exprs: Sequence[Value]) -> Pool | None:
    """Where independent variables enter only by a sum, or like ones only by their order statistics."""
    met = dict.fromkeys(n for expr in exprs for n in nodes.walk(expr) if n.name == "+" or n.name in ORDERS)
    if orders := [node for node in met if node.name != "+" and len(node.variables) > 2]:
        return _by_ranks(translate, sites, orders, exprs)
    sums = [node for node in met if node.name == "+" and _is_long(node)]
    return _by_a_sum(translate, sites, sums, exprs) if sums else None


def _is_long(total: Node) -> bool:
    """Sums of counts nest more cheaply than integrals."""
    return len(total.args) >= FEWEST - all(not x.whole for x in total.variables)


def _alone(translate: Translator, sites: Sequence[Site], x: Variable, place: Variable) -> Integrand | None:
    """The density of x at a place, if x is independent of everything else."""
    own = [site for site in sites if x in site.variables]
    if len(own) != 1 or len(own[0].variables) > 1 or own[0].weighs or not can_merge(own[0]):
        return None
    return _as_one(translate, own[0].parts).substitute({x: place})


def _by_ranks(
    translate: Translator, sites: Sequence[Site], orders: Sequence[Node], exprs: Sequence[Value]
) -> Pool | None:
    members, x = [x for x in orders[0].args if isinstance(x, Variable) and not x.whole], Variable("pool")
    densities = {_alone(translate, sites, member, x) for member in members}
    if len(members) < 3 or len(densities) > 1 or (single := densities.pop()) is None:
        return None
    ranks = {node: int(ranking(node)[1]) for node in orders if list(ranking(node)[0]) == members}
    places = {rank: Variable("order") for rank in sorted(set(ranks.values()))}
    values: dict[Node, Value] = {node: places[rank] for node, rank in ranks.items()}
    if not set(members).isdisjoint(nodes.variables_of(*(nodes.substitute(expr, values) for expr in exprs))):
        return None
    density = _ordered(translate, single, x, places, len(members))
    return values, set(members), Site([Part(density, {})], set(places.values()), False)


def _by_a_sum(
    translate: Translator, sites: Sequence[Site], sums: Sequence[Node], exprs: Sequence[Value]
) -> Pool | None:
    """Like counts are added up exactly. Continuous terms may differ; each is a function of one variable."""
    random = {x for site in sites for x in site.own}
    terms = {t: c for c, t in nodes.terms_of(sums[0])[1] if len(t.variables) == 1 and t.variables <= random}
    members = nodes.variables_of(*terms)
    if len(members) < max(3, len(terms)) or len({x.whole for x in members}) > 1:
        return None
    x = Variable("pool", members[0].whole)
    densities = {t: f for t in terms if (f := _alone(translate, sites, nodes.variables_of(t)[0], x))}
    if len(densities) < len(terms) or not _only_by_total(terms, sums, exprs):
        return None
    first = next(iter(terms))
    summands = Counter(
        (nodes.multiply(c / terms[first], nodes.substitute(t, dict.fromkeys(t.variables, x))), densities[t])
        for t, c in terms.items()
    )
    if not x.whole:
        density = _of_continuous_terms(translate, summands, x)
    elif list(summands) == [(x, densities[first])]:
        density = _total(translate, densities[first], x, len(members))
    else:
        return None
    return {**dict.fromkeys(terms, 0), first: x}, set(members), Site([Part(density, {})], {x}, False)


def _of_continuous_terms(
    translate: Translator, summands: Mapping[tuple[Value, Integrand], int], x: Variable
) -> Integrand:
    """The density of the sum at x, from each function of x with its density and how often it occurs."""
    effort, u = translate.effort, Variable("term")

    def convolved(f: Integrand, g: Integrand) -> Integrand:
        both = f.substitute({x: u}) * g.substitute({x: subtract(x, u)})
        return fitted(effort, eliminate(effort, both, [u]))

    def repeated(f: Integrand, n: int) -> Integrand:
        if n == 1:
            return f
        half = repeated(f, n // 2)
        return convolved(convolved(half, half), f) if n % 2 else convolved(half, half)

    terms = (repeated(_of_a_term(translate, term, f, x), n) for (term, f), n in summands.items())
    return reduce(convolved, terms)


def _of_a_term(translate: Translator, term: Value, density: Integrand, x: Variable) -> Integrand:
    """The density at x of a function of x. It changes form where the function turns or meets an edge."""
    effort, arithmetic, u = translate.effort, translate.arithmetic, Variable("term")
    pin = Pin(nodes.substitute(term, {x: u}), x, continuous=True)
    found = [Part(case, {}) for case in cases(arithmetic, density.substitute({x: u}), [pin])]
    if any(u in nodes.variables_of(*part.integrand.parts()) for part in found):
        raise Unreliable("a term of the sum has both atoms and a density")
    exact, slope = _as_one(translate, found), derivative(arithmetic, term, x)
    edges = (slope, *poles_of(term), *(e for part in (term, *density.parts()) for e in edges_of(part)))
    roots = [solve(arithmetic, edge, x) for edge in edges]
    if not isinstance(slope, Node) or None in roots:
        return exact
    places = (-math.inf, math.inf, *(root for some in roots for root in some or ()))
    cuts = [nodes.substitute(term, {x: arithmetic.number(place)}) for place in places]
    log = function_of(arithmetic, log_of(effort, exact), x)
    return formula_for(effort, lambda at: Estimate(log(at)), x, cuts) or exact


def _as_one(translate: Translator, parts: list[Part]) -> Integrand:
    return (parts[0] if len(parts) == 1 else merged(translate, parts)).integrand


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
    bounds = distances(x, lower, upper)
    return Integrand(
        nodes.connect("and", [compared(b, ">=") for b in bounds]), nodes.apply("convolved", log, x)
    )


def _only_by_total(terms: Mapping[Node, Number], sums: Sequence[Node], exprs: Sequence[Value]) -> bool:
    """Whether the terms occur only in these sums, and always in the same proportions."""
    rests = {}
    for node in sums:
        weights = {term: c for c, term in nodes.terms_of(node)[1]}
        ratios = [weights.pop(term, 0) / c for term, c in terms.items()]
        if all(math.isclose(ratio, ratios[0], rel_tol=1e-14) for ratio in ratios):
            rests[node] = nodes.add(Variable("rest"), *weights)
    left = nodes.variables_of(*(nodes.substitute(expr, rests) for expr in exprs))
    return set(nodes.variables_of(*terms)).isdisjoint(left)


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
