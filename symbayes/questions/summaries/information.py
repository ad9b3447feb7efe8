"""Entropy and the Kullback-Leibler divergence."""

from __future__ import annotations

from dataclasses import replace

import sympy
from sympy import Add, Expr, S

from symbayes.algebra.build import (
    apart,
    cases,
    difference,
    negative,
    product,
    quotient,
    substitute,
    sum_of,
    unevaluated,
)
from symbayes.algebra.conditions import Condition, conjunction, nonnegative
from symbayes.algebra.contents import holds
from symbayes.algebra.logs import log_as_written
from symbayes.algebra.parts import settled
from symbayes.algebra.quantities import quantity
from symbayes.algebra.rational import linear_parts
from symbayes.algebra.statistics import vector_of
from symbayes.algebra.tidy import tidy
from symbayes.display.step import Line, say
from symbayes.display.tree import Equation, Plus, dotted, times
from symbayes.distributions.distribution import Distribution
from symbayes.errors import InputError, NoClosedForm
from symbayes.questions.integration.eliminate import point_by_point
from symbayes.questions.laws.assembly import renamed
from symbayes.questions.laws.law import alone, law
from symbayes.questions.summaries.expectation import INFINITIES, expectation
from symbayes.questions.working.scene import Scene


def _log_density(distribution: Distribution, scene: Scene) -> Expr:
    """log p(x), piece by piece."""
    densities: dict[tuple, list[Expr]] = {}
    for density, supports in point_by_point(distribution):
        densities.setdefault(supports, []).append(density)
    if distribution.name == "Mixture" and len(densities) > 1:
        raise NoClosedForm("The components of this mixture overlap only in part.")
    if len(densities) > 1 and any(holds(density, sympy.Piecewise) for density, _ in distribution.pieces):
        raise NoClosedForm("Where the density is positive depends on its parameters. State their signs.")
    branches = []
    for supports, group in densities.items():
        inside = scene.facts
        region: list[Condition] = []
        for x, support in zip(distribution.variables, supports, strict=True):
            inside = inside.within(x, support)
            region += support.conditions(x, closed=True)
        if supports[0].discrete and not inside.positive(sum_of(*group)):
            raise NoClosedForm(
                "The mass may be 0 at some of these values, where it has no logarithm. Give numbers."
            )
        branches.append((log_as_written(sum_of(*group), inside), conjunction(region)))
    return cases(*branches[:-1], (branches[-1][0], S.true))


def _expected(left: Expr, logarithm: Expr, named: Expr, scene: Scene) -> Expr:
    """left = E[named], where `named` is this logarithm of a density or of a ratio."""
    work = scene.work
    parts = {logarithm: S.One} if holds(logarithm, sympy.Piecewise) else _by_function(logarithm, scene)
    work.say("By definition, {}, where", Equation((left, scene.label("E", named))))
    work.chain(named, Line(Plus(tuple(times(c, f) for f, c in parts.items())), say("take logarithms")))

    def all_at_once() -> Expr:
        result = expectation(sum_of(*(product(c, f) for f, c in parts.items())), scene)
        work.conclude(left, result)
        return result

    return work.first(lambda: _term_by_term(left, parts, scene), all_at_once)


def _by_function(logarithm: Expr, scene: Scene) -> dict[Expr, Expr]:
    """The coefficient of each function of the variable, the constant first. (x - μ)² stays whole."""
    x = scene.variables
    found: dict[Expr, Expr] = {S.One: S.Zero}
    for term in Add.make_args(logarithm):
        coefficient, function = apart(term, x)
        whole = function.is_Pow and function.base.is_Add
        for f, c in ({function: S.One} if whole else linear_parts(function, *x)).items():
            found[f] = sum_of(found.get(f, S.Zero), product(coefficient, c))
    return {f: short for f, c in found.items() if (short := tidy(c, scene.facts)) != 0} or {S.One: S.Zero}


def _term_by_term(left: Expr, parts: dict[Expr, Expr], scene: Scene) -> Expr:
    values = {f: expectation(f, scene) for f in parts}
    if any(value in INFINITIES for value in values.values()):
        raise NoClosedForm("The terms have no finite expectations of their own.")
    result = settled(sum_of(*(product(c, values[f]) for f, c in parts.items())), scene.facts)
    expected = (times(c, S.One if f == 1 else scene.label("E", f)) for f, c in parts.items())
    scene.work.say("Therefore")
    scene.work.chain(
        left,
        Line(Plus(tuple(expected)), say("linearity")),
        Line(Plus(tuple(dotted(c, values[f]) for f, c in parts.items())), say("substitute"), detail=True),
        Line(result, say("simplify")),
    )
    return result


def entropy(target: Expr, scene: Scene) -> Expr:
    left = scene.label("entropy", target)
    vector = [
        f for f in scene.factors if f.distribution.tied and vector_of(f.distribution.variable) == str(target)
    ]
    x, there = (
        (target, replace(scene, factors=tuple(vector)))
        if vector and not scene.parents(vector[0])
        else alone(target, scene)
    )
    distribution = there.factors[0].distribution
    pieces = point_by_point(distribution)
    if not all(s.discrete and s.lower == s.upper for _, supports in pieces for s in supports):
        named = negative(unevaluated(sympy.log, quantity("p", x, given=scene.given)))
        return _expected(left, negative(_log_density(distribution, there)), named, there)
    masses: dict[Expr, Expr] = {}
    for mass, (support,) in pieces:
        masses[support.lower] = masses.get(support.lower, S.Zero) + substitute(mass, {x: support.lower})
    terms = [
        times(S.NegativeOne, m, sympy.log(m, evaluate=False)) for m in masses.values() if m not in (0, 1)
    ]
    result = tidy(sum_of(*(term.expr for term in terms)), scene.facts)
    scene.work.say("Then")
    scene.work.chain(left, *([Line(Plus(tuple(terms)), say("definition"))] if terms else []), Line(result))
    return result


def divergence(first: Expr, second: Expr, scene: Scene) -> Expr:
    left = scene.label("KL", first, second)
    x, there = alone(first, scene)
    p, q = there.factors[0].distribution, renamed(law(second, scene), x)
    if p.support.discrete != q.support.discrete:
        raise InputError("KL compares two discrete distributions, or two continuous ones.")
    covered = [
        nonnegative(side * (own - other))
        for side, own, other in zip((1, -1), p.support[:2], q.support[:2], strict=True)
        if other is not -side * S.Infinity
    ]
    points = {s.lower for _, (s,) in q.pieces} if all(s.lower == s.upper for _, (s,) in q.pieces) else None
    missed = points is not None and not {s.lower for _, (s,) in point_by_point(p)} <= points
    if missed or any(c.expr is S.NegativeInfinity or there.facts.decide(c) is False for c in covered):
        scene.work.say("{} takes values at which {} has no probability.", first, second)
        scene.work.conclude(left, S.Infinity)
        return S.Infinity
    there.need(*covered)
    named = unevaluated(sympy.log, quotient(quantity("pdf", first, x), quantity("pdf", second, x)))
    return _expected(left, difference(_log_density(p, there), _log_density(q, there)), named, there)
