"""The joint density of some variables given others, and the integrals that define every question."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import product as combinations
from typing import Any, NamedTuple

from symbayes.crosscheck.cases import Pin, cases, is_continuous, monomials, pin
from symbayes.crosscheck.pools import FEWEST, moment_of_sum, pool
from symbayes.crosscheck.sites import Site, can_merge, log_sum, merged
from symbayes.numeric import nodes
from symbayes.numeric.arithmetic import NOTHING, Arithmetic, Number, precise
from symbayes.numeric.integrand import Integrand, eliminate, log_of, product, total
from symbayes.numeric.nodes import Value, Variable, compared, subtract, variables_of
from symbayes.numeric.quadrature import Estimate, pooled
from symbayes.numeric.solving import is_small_whole
from symbayes.numeric.translate import Translator
from symbayes.numeric.verdict import Impossible, Unreliable

HIGH_POWER = 20
MOST_COMBINATIONS = 100
"""With more ways than this to choose a piece of each density, each density is taken as a whole."""


class NoProbability(Impossible):
    """The question divides by zero."""


class Reading(NamedTuple):
    """A value whose error is within about doubt × size. The size is the larger where parts cancel."""

    value: Number
    size: Number
    doubt: Number = 0


def reading(value: Number, doubt: Number = 0) -> Reading:
    return Reading(value, abs(value), doubt)


def combined(function: Callable[..., Number], *parts: Reading) -> Reading:
    """A function of readings. Its size is found by nudging each of them."""
    values = [part.value for part in parts]
    value = function(*values)
    nudged = (function(*values[:k], p.value + p.size * 1e-7, *values[k + 1 :]) for k, p in enumerate(parts))
    size = max(abs(value), sum(abs(other - value) * 1e7 for other in nudged if abs(other) < math.inf))
    return Reading(value, size, max((part.doubt for part in parts), default=0))


def exponential(arithmetic: Arithmetic, log: Number) -> Number:
    """exp(log), as an mpf where a float cannot hold it."""
    if arithmetic.is_float and 600 < abs(log) < -NOTHING:
        arithmetic = precise(30)
    return arithmetic.functions["exp"](log)


def ratio(arithmetic: Arithmetic, top: Estimate, bottom: Estimate) -> Reading:
    if bottom.log < NOTHING:
        raise NoProbability("what is given has no probability")
    scale = exponential(arithmetic, top.log - bottom.log)
    return Reading(scale * top.mean, scale * top.size, top.doubt + bottom.doubt)


class Law:
    """The sites' product, restricted to an `event` and to `pins`. `totals` keeps normalising constants."""

    def __init__(
        self,
        translate: Translator,
        sites: Sequence[Site],
        totals: dict[Any, Estimate],
        event: Value = True,
        pins: Sequence[Pin] = (),
    ) -> None:
        self.translate, self.effort, self.arithmetic = translate, translate.effort, translate.arithmetic
        self.sites, self.totals, self.event, self.pins = sites, totals, event, tuple(pins)
        self.owner = {x: site for site in sites for x in site.own}
        self.conditioned = variables_of(event, *(pin.expr for pin in pins))
        self.order = {site: k for k, site in enumerate(sites)}
        seeds = [*(site for site in sites if site.weighs), *(self.owner[x] for x in self.conditioned)]
        self._weighing = self._ancestry(seeds)

    def axes(self, exprs: Sequence[Value]) -> list[Variable]:
        """A new variable for the values of each expression."""
        return [Variable("x", not is_continuous(self.arithmetic, expr)) for expr in exprs]

    def _pins(self, exprs: Sequence[Value], values: Sequence[Value]) -> list[Pin]:
        if len(exprs) != len(values):
            raise Unreliable("the answer does not have one variable for each that is asked about")
        return [pin(self.arithmetic, *pair) for pair in zip(exprs, values, strict=True)]

    def probability(self, event: Value) -> Reading:
        return self._relative(
            Integrand(nodes.connect("and", map(nodes.of_every_argument, nodes.conjuncts(event))))
        )

    def density(self, exprs: Sequence[Value], values: Sequence[Value]) -> Reading:
        return self._relative(Integrand(), self._pins(exprs, values))

    def expectation(self, expr: Value, edges: tuple[Value, ...] = ()) -> Reading:
        if (found := self._power_of_independent(expr)) is not None:
            return found
        if len(variables_of(expr)) > 1:
            constant, terms = nodes.terms_of(monomials(self.arithmetic, expr))
            parts = [(constant, reading(1)), *((c, self._mean(node, edges)) for c, node in terms)]
            value, size = sum(c * p.value for c, p in parts), sum(abs(c) * p.size for c, p in parts)
            return Reading(value, size, max(part.doubt for _, part in parts))
        return self._mean(expr, edges)

    def log_density(self, exprs: Sequence[Value], at: Sequence[Variable]) -> tuple[Value, tuple[Value, ...]]:
        """The log density as a node in the variables `at`, and its edges."""
        sites, weighing = self._relevant(variables_of(*exprs))
        log, edges = self.log_marginal(sites, self._pins(exprs, at), at)
        constant = self._normaliser(weighing)
        if not self.effort.trusts(constant.doubt):
            raise Unreliable("the normalising integral does not converge numerically")
        return subtract(log, constant.log), edges

    def log_marginal(
        self, sites: Sequence[Site], pins: Sequence[Pin], free: Sequence[Variable]
    ) -> tuple[Value, tuple[Value, ...]]:
        """The log of the sites' product, integrated over all but the free variables, and its edges."""
        found = [
            eliminate(self.effort, case, [x for x in variables_of(*case.parts()) if x not in free])
            for case in self._cases(sites, Integrand(), pins)
        ]
        edges = tuple(edge for integrand in found for edge in integrand.edges)
        return log_sum(self.translate, [log_of(self.effort, integrand) for integrand in found]), edges

    def total(self, sites: Sequence[Site], extra: Integrand, pins: Sequence[Pin] = ()) -> Estimate:
        return pooled(self.arithmetic, [total(self.effort, case) for case in self._cases(sites, extra, pins)])

    def _power_of_independent(self, expr: Value) -> Reading | None:
        """The mean of a small whole power of a sum whose terms have no site in common."""
        if not (nodes.is_a(expr, "power") and is_small_whole(expr.args[1]) and len(expr.variables) >= FEWEST):
            return None
        constant, terms = nodes.terms_of(expr.args[0])
        summands = [nodes.multiply(*term) for term in terms]
        used = [site for summand in summands for site in self._relevant(variables_of(summand))[0]]
        if len(summands) < FEWEST or len(set(used)) < len(used):
            return None
        orders, share = range(int(expr.args[1]) + 1), constant / len(summands)
        powers = ([nodes.power(self.arithmetic, nodes.add(s, share), k) for k in orders] for s in summands)
        moments = [[self.expectation(power) for power in row] for row in powers]
        value, size = (moment_of_sum([[m[part] for m in row] for row in moments]) for part in (0, 1))
        return Reading(value, size, max(m.doubt for row in moments for m in row))

    def weighing(self) -> list[Site]:
        """The sites in the normalising constant: what is given, the kernels, and their ancestors."""
        return sorted(self._weighing, key=self.order.__getitem__)

    def _mean(self, expr: Value, edges: tuple[Value, ...]) -> Reading:
        if not isinstance(expr, nodes.Node):
            return reading(expr)
        logs, rest = zip(*map(self._size_apart, nodes.factors_of(expr)), strict=True)
        if any(isinstance(log, nodes.Node) for log in logs):
            return self._relative(
                Integrand(log=nodes.add(*logs), multiplier=nodes.multiply(*rest), edges=edges)
            )
        sites, _ = self._relevant(variables_of(expr))
        found = self.total(sites, Integrand(multiplier=expr, edges=edges))
        return ratio(self.arithmetic, found, Estimate(found.log))

    def _size_apart(self, factor: Value) -> tuple[Value, Value]:
        """A log and a factor. An exponential or a high power moves the peak, and would overflow."""
        if nodes.is_a(factor, "exp"):
            return factor.args[0], 1
        base, k = factor.args if nodes.is_a(factor, "power") else (0, 0)
        is_geometric = isinstance(k, nodes.Node) and not isinstance(base, nodes.Node) and base != 0
        if is_geometric or (not isinstance(k, nodes.Node) and k > HIGH_POWER):
            size, sign = (self.translate.call(name, base) for name in ("ln", "sign"))
            return nodes.multiply(k, size), nodes.power(self.arithmetic, sign, k) if sign != 1 else 1
        return 0, factor

    def _relative(self, extra: Integrand, pins: Sequence[Pin] = ()) -> Reading:
        sites, weighing = self._relevant(variables_of(*extra.parts(), *(pin.expr for pin in pins)))
        return ratio(self.arithmetic, self.total(sites, extra, pins), self._normaliser(weighing))

    def _normaliser(self, sites: Sequence[Site]) -> Estimate:
        key = (*sites, self.event, self.pins)
        if key not in self.totals:
            self.totals[key] = self.total(sites, Integrand())
        return self.totals[key]

    def _relevant(self, asked: Sequence[Variable]) -> tuple[list[Site], list[Site]]:
        """The sites that bear on these variables, and those of them that make up the normalising constant.

        Sites that nothing depends on integrate to 1, and those with no link to the variables cancel.
        """
        candidates = self._weighing | self._ancestry(self.owner[x] for x in asked)
        self.effort.budget.spend(len(candidates) / 4)
        reached, linked = {*asked, *self.conditioned}, set()
        while fresh := [s for s in candidates if s not in linked and not reached.isdisjoint(s.variables)]:
            linked.update(fresh)
            reached.update(*(site.variables for site in fresh))
        sites = sorted(linked, key=self.order.__getitem__)
        return sites, [site for site in sites if site in self._weighing]

    def _ancestry(self, sites: Iterable[Site]) -> set[Site]:
        found, waiting = set(), list(sites)
        while waiting:
            if (site := waiting.pop()) not in found:
                found.add(site)
                waiting += (self.owner[x] for x in site.variables if x in self.owner)
        return found

    def _cases(self, sites: Sequence[Site], extra: Integrand, pins: Sequence[Pin]) -> Iterator[Integrand]:
        extra, pins = extra if self.event is True else extra * Integrand(self.event), [*self.pins, *pins]
        if pooled_as := pool(self.translate, sites, [*extra.parts(), *(pin.expr for pin in pins)]):
            shares, members, replacement = pooled_as
            sites = [*(site for site in sites if site.own.isdisjoint(members)), replacement]
            extra, pins = extra.substitute(shares), [pin.substitute(shares) for pin in pins]
        choices = [site.parts for site in sites]
        if math.prod(map(len, choices)) > max([MOST_COMBINATIONS, *map(len, choices)]):
            choices = [[merged(self.translate, s.parts)] if can_merge(s) else s.parts for s in sites]
        common = product([*(parts[0].integrand for parts in choices if len(parts) == 1), extra])
        direct = {pin.expr: pin.value for pin in reversed(pins) if isinstance(pin.expr, Variable)}
        rest = [pin for pin in pins if direct.get(pin.expr) is not pin.value]
        for chosen in combinations(*choices):
            self.effort.spend(10 * len(chosen))
            factors = [
                common,
                *(part.integrand for part, c in zip(chosen, choices, strict=True) if len(c) > 1),
            ]
            values = dict(direct)
            for x, point in (pair for part in chosen for pair in part.points.items()):
                values.setdefault(x, nodes.substitute(point, values))
            counted = (x for x in direct if x.whole and not any(x in part.points for part in chosen))
            factors += (Integrand(self._is_whole(direct[x])) for x in counted)
            integrand = product(factors) if len(factors) > 1 else common
            solved = integrand.substitute(values) if values else integrand
            yield from cases(self.arithmetic, solved, [pin.substitute(values) for pin in rest])

    def _is_whole(self, value: Value) -> Value:
        if isinstance(value, Variable) and value.whole:
            return True
        return compared(subtract(value, self.translate.call("floor", value)), "=")
