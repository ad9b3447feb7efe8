"""Questions that are expectations, or are made of a few of them."""

from __future__ import annotations

import math
from collections.abc import Sequence

from symbayes.crosscheck.law import Law, Reading, combined, ratio, reading
from symbayes.numeric import nodes
from symbayes.numeric.arithmetic import NOTHING
from symbayes.numeric.integrand import Integrand, total
from symbayes.numeric.nodes import Value, compared, multiply, substitute, subtract
from symbayes.numeric.quadrature import Estimate
from symbayes.numeric.verdict import Unreliable


def expected(kind: str, law: Law, operands: Sequence[Value]) -> Reading:
    x = operands[0]
    match kind:
        case "E":
            return law.expectation(x)
        case "mgf":
            return law.expectation(law.translate.call("exp", multiply(*operands)))
        case "P":
            return law.probability(x)
        case "cdf":
            return law.probability(compared(subtract(operands[1], x), ">="))
        case "sf":
            return law.probability(compared(subtract(x, operands[1]), ">"))
        case "odds":
            power = law.arithmetic.functions["power"]
            return combined(
                lambda p, q: p * power(q, -1), law.probability(x), law.probability(nodes.negate(x))
            )
    return _central(kind, law, operands)


def _central(kind: str, law: Law, operands: Sequence[Value]) -> Reading:
    """The mean is found first and subtracted inside the integral, where nothing cancels."""
    means, power = list(map(law.expectation, operands)), law.arithmetic.functions["power"]
    centred = [subtract(operand, mean.value) for operand, mean in zip(operands, means, strict=True)]
    x, y = centred[0], centred[-1]

    def moment(expr: Value, order: int = 1) -> Reading:
        found = law.expectation(nodes.power(law.arithmetic, expr, order))
        # A constant seems to vary by the rounding in its mean.
        size = max(found.size, (1e7 * law.arithmetic.eps * means[0].size) ** 2)
        return Reading(found.value, size, max(found.doubt, *(mean.doubt for mean in means)))

    match kind:
        case "Var":
            return moment(x, 2)
        case "SD":
            return combined(lambda v: power(v, 0.5), moment(x, 2))
        case "skewness":
            return combined(lambda m, v: m * power(v, -1.5), moment(x, 3), moment(x, 2))
        case "kurtosis":
            return combined(lambda m, v: m * power(v, -2) - 3, moment(x, 4), moment(x, 2))
        case "Cov":
            return moment(multiply(x, y))
        case "Corr":
            return combined(
                lambda c, v, w: c * power(v * w, -0.5), moment(multiply(x, y)), moment(x, 2), moment(y, 2)
            )
    raise Unreliable(f"{kind} has no numerical definition")


def divergence(law: Law, exprs: Sequence[Value], others: Sequence[Value] = ()) -> Reading:
    """E[log p - log q] under p, q being the density of the others; without them, the entropy E[-log p]."""
    site = law.sites[0]
    is_plain = len(law.sites) == 1 and not others and not law.conditioned and len(exprs) == len(site.own)
    if is_plain and site.of_shares is not None:
        return law.expectation(multiply(-1, site.of_shares))
    at = law.axes(exprs)
    log, edges = law.log_density(exprs, at)
    surprise = multiply(-1, log)
    if others:
        other, kinks = law.log_density(others, at)
        surprise, edges = subtract(log, other), (*edges, *kinks)
    if len(at) == 1 and not at[0].whole:
        estimate = total(law.effort, Integrand(log=log, multiplier=surprise, edges=edges))
        found = ratio(law.arithmetic, estimate, Estimate(0))
    else:
        values = dict(zip(at, exprs, strict=True))
        found = law.expectation(
            substitute(surprise, values), tuple(substitute(edge, values) for edge in edges)
        )
    return reading(math.inf) if found.value > -NOTHING else found
