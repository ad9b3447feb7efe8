"""The stated densities at one point, with plates unrolled: one site for each variable or observation."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Set
from typing import NamedTuple

from sympy import Symbol

from symbayes.algebra.conditions import UNIT_INTERVAL
from symbayes.algebra.contents import holds
from symbayes.algebra.statistics import element, index_of, vector_of
from symbayes.crosscheck.columns import Table
from symbayes.crosscheck.outline import Statement
from symbayes.distributions.distribution import Distribution
from symbayes.numeric import nodes
from symbayes.numeric.arithmetic import LOG_ZERO
from symbayes.numeric.integrand import Integrand, eliminate, log_of
from symbayes.numeric.nodes import Node, Value, Variable
from symbayes.numeric.tally import MANY_ROWS, Tally, distinct
from symbayes.numeric.translate import Translator


class Part(NamedTuple):
    """One piece of a density. `points` are the variables that it puts at a single value."""

    integrand: Integrand
    points: Mapping[Variable, Value]


class Site:
    """`own` are its variables that are not fixed. A site that `weighs` would not integrate to 1 over them.

    Where they are the fractions of a broken stick, `of_shares` is the log density of the shares themselves.
    """

    def __init__(
        self, parts: list[Part], own: Set[Variable], weighs: bool, of_shares: Value | None = None
    ) -> None:
        self.parts, self.own, self.weighs, self.of_shares = parts, own, weighs, of_shares
        self.variables = own | set(nodes.variables_of(*(p for part in parts for p in part.integrand.parts())))


def components(distribution: Distribution, translate: Translator) -> list[Value]:
    """The values of the distribution's variables. The last share of a vector is tied, and so left out."""
    if distribution.simplex:
        return list(translate.values[vector_of(distribution.variable)])[:-1]
    return [translate(x) for x in distribution.variables]


def regions(distribution: Distribution, translate: Translator, closed: bool = False) -> Iterator[Value]:
    """For each piece, that the variables lie in it. Where two meet, the point belongs to the later one."""
    if simplex := distribution.simplex:
        shares = distinct(translate.values[vector_of(distribution.variable)])
        yield nodes.connect("and", [translate.within(x, simplex.support) for x in shares])
    starts = {piece.supports[0].lower for piece in distribution.pieces}
    for piece in distribution.pieces:
        pairs = zip(components(distribution, translate), piece.supports, strict=True)
        ends = (closed, closed and piece.supports[0].upper not in starts)
        yield nodes.connect("and", [translate.within(x, support, ends) for x, support in pairs])


def is_discrete(distribution: Distribution, position: int) -> bool:
    if distribution.simplex:
        return distribution.simplex.support.discrete
    return distribution.pieces[0].supports[position].discrete


def release(statement: Statement, translate: Translator, fixed: Set[str], freed: Set[str]) -> None:
    """Put variables in place of the statement's values, except those that are `fixed` and not `freed`."""
    distribution = statement.distribution
    across = statement.plate or distribution.simplex

    def value(name: str, whole: bool) -> Value:
        held = name not in freed and (name in fixed or name.partition("[")[0] in fixed)
        return translate(Symbol(name)) if held else Variable(name, whole)

    for position, x in enumerate(distribution.variables):
        stem, whole = vector_of(x), is_discrete(distribution, position)
        if not across or index_of(x) != across.index.name:
            translate.assign(x.name, value(x.name, whole))
        elif stem not in fixed or any(name.startswith(f"{stem}[") for name in freed):
            length = translate.count(across.size)
            translate.effort.spend(100 * length)
            translate.assign(stem, [value(f"{stem}[{k + 1}]", whole) for k in range(length)])
    is_vector = (distribution.simplex or distribution.tied) and not statement.plate
    if is_vector and all(
        isinstance(x, Variable) and not x.whole for x in components(distribution, translate)
    ):
        _break_stick(distribution, translate)
    else:
        tie(distribution, translate)


def _break_stick(distribution: Distribution, translate: Translator) -> None:
    """Write shares of 1 as u₁, (1 - u₁)u₂, ..., so that their integrals, each from 0 to 1, need not nest."""
    shares, rest = [], 1
    for u in components(distribution, translate):
        shares.append(nodes.multiply(rest, u))
        rest = nodes.multiply(rest, nodes.subtract(1, u))
    if distribution.simplex:
        translate.assign(vector_of(distribution.variable), [*shares, rest])
    for last, formula in distribution.tied:
        for x, share in zip((*distribution.variables, last), (*shares, rest), strict=True):
            translate.assign(x.name, share)
        translate.known = {**translate.known, formula: rest}


def tie(distribution: Distribution, translate: Translator) -> None:
    """Work out the components that the others determine."""
    if distribution.simplex:
        shares = components(distribution, translate)
        last = nodes.subtract(translate(distribution.simplex.support.upper), nodes.add(*shares))
        translate.assign(vector_of(distribution.variable), [*shares, last])
    for x, expr in distribution.tied:
        translate.define(x, expr)


def sites(statement: Statement, translate: Translator, has_parents: bool) -> Iterator[Site]:
    """A kernel with parents is divided by its own integral. Any other density of one's own is weighed."""
    distribution = statement.distribution
    normalise = has_parents and not distribution.normalised
    unsure = not has_parents and not (distribution.normalised and distribution.name)
    if (whole := _long_plate(statement, translate, normalise)) is not None:
        yield Site([Part(whole, {})], set(), True)
        return
    for times, row in statement.rows(translate):
        row.effort.spend(30 * len(distribution.pieces))
        values = components(distribution, row)
        own = set(nodes.variables_of(*values))
        parts, of_shares = _parts(distribution, row), None
        if any(isinstance(x, Node) and x not in own for x in values):
            of_shares = parts[0].integrand.log
            parts = [_on_the_cube(row, values, of_shares)]
        if not own and len(parts) > 1:
            parts = [merged(row, parts)]
        constant = log_total(distribution, row) if normalise else 0
        if normalise or times > 1:
            parts = [
                Part(f._replace(log=nodes.combine(((times, f.log), (-times, constant)))), points)
                for f, points in parts
            ]
        yield Site(parts, own, unsure or len(own) < len(values), of_shares)


def _on_the_cube(translate: Translator, shares: list[Value], log: Value) -> Part:
    """The density of the fractions of a broken stick. The Jacobian is the product of the lengths left."""
    fractions = nodes.variables_of(*shares)
    guard = nodes.connect("and", [translate.within(u, UNIT_INTERVAL) for u in fractions])
    lefts = (translate.call("ln", nodes.subtract(1, u)) for u in reversed(fractions))
    return Part(Integrand(guard, nodes.combine([(1, log), *enumerate(lefts)])), {})


def _long_plate(statement: Statement, translate: Translator, normalise: bool) -> Integrand | None:
    """The whole plate at once, where it is observed and has too many distinct rows to go through."""
    distribution, plate = statement.distribution, statement.plate
    columns = {name: translate.values[name] for name in statement.names.lengths}
    if not plate or not all(isinstance(c, Tally) and len(c.values) > MANY_ROWS for c in columns.values()):
        return None
    if len(distribution.pieces) != 1 or holds(distribution.pieces[0].density, plate.index):
        return None
    entries = {
        name: Variable(name, name in statement.own and is_discrete(distribution, 0)) for name in columns
    }
    row = translate.given({element(name, plate.index).name: x for name, x in entries.items()})
    ((density, _),) = _parts(distribution, row)
    constant = Integrand(log=nodes.multiply(-1, log_total(distribution, row)) if normalise else 0)
    return Table(translate.arithmetic, {x: columns[name] for name, x in entries.items()}).product(
        density * constant
    )


def _parts(distribution: Distribution, translate: Translator) -> list[Part]:
    guards = regions(distribution, translate, closed=True)
    if distribution.simplex:
        return [Part(Integrand(next(guards), translate.log(distribution.simplex.density)), {})]
    parts = []
    for (density, supports), guard in zip(distribution.pieces, guards, strict=True):
        pairs = zip(components(distribution, translate), supports, strict=True)
        points = {
            x: translate(s.lower)
            for x, s in pairs
            if s.discrete and s.lower == s.upper and isinstance(x, Variable)
        }
        parts.append(Part(Integrand(guard, translate.log(density) if guard else 0), points))
    return parts


def can_merge(site: Site) -> bool:
    """Whether its single values are all whole, so that a sum over the integers meets them."""
    return all(not isinstance(v, Node) and v % 1 == 0 for part in site.parts for v in part.points.values())


def merged(translate: Translator, parts: list[Part]) -> Part:
    """The sum of the pieces as one."""
    guards = [part.integrand.guard for part in parts]
    logs = [nodes.choose(f.guard, f.log, LOG_ZERO) for f, _ in parts if f.guard]
    return Part(Integrand(nodes.connect("or", guards), log_sum(translate, logs)), {})


def log_sum(translate: Translator, logs: list[Value]) -> Value:
    return translate.call("log_sum", *logs) if len(logs) > 1 else logs[0] if logs else LOG_ZERO


def log_total(distribution: Distribution, translate: Translator) -> Value:
    """The log of the integral of the density as stated, or nan if that does not converge."""
    variables = [Variable(x.name, is_discrete(distribution, k)) for k, x in enumerate(distribution.variables)]
    view = translate.given({x.name: v for x, v in zip(distribution.variables, variables, strict=True)})
    effort, logs = translate.effort, []
    for integrand, points in _parts(distribution, view):
        rest = [x for x in variables if x not in points]
        logs.append(log_of(effort, eliminate(effort, integrand.substitute(points), rest)))
    return math.nan if any(log != log for log in logs) else log_sum(translate, logs)
