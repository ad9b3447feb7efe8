"""The density, the distribution function and its inverse, at a point."""

from __future__ import annotations

from dataclasses import replace

import sympy
from sympy import Expr, S, Symbol

from symbayes.algebra.build import call, cases, substitute
from symbayes.algebra.conditions import REALS, Condition, Support, conjunction, nonnegative, positive
from symbayes.algebra.facts import Facts
from symbayes.algebra.logs import log_of
from symbayes.algebra.parts import Part, cells, opened, slices, undecided
from symbayes.algebra.roots import Root, WholeRoot
from symbayes.algebra.solve import Case, solutions
from symbayes.algebra.tidy import is_zero, tidy
from symbayes.display.step import Display, Line, say
from symbayes.display.tree import Equation, Filled, Within
from symbayes.distributions.distribution import Distribution
from symbayes.errors import InputError, NoClosedForm
from symbayes.numeric.evaluate import evaluate
from symbayes.questions.eliminate import point_by_point
from symbayes.questions.law import alone, law
from symbayes.questions.probability import probability
from symbayes.questions.scene import Scene


def density(kind: str, target: Expr, point: Expr, scene: Scene) -> Expr:
    """The density or mass at the point, or its logarithm. At an end of the support a density is its limit."""
    distribution, work, facts = law(target, scene), scene.work, scene.facts
    x, parts = distribution.variable, []
    for f, (support,) in distribution.pieces:
        single = support.discrete and support.lower == support.upper
        region = (
            [Condition(point - support.lower, "=")] if single else [*support.conditions(point, closed=True)]
        )
        if support.discrete and not single and not facts.is_integer(point):
            region.append(Condition(point - call(sympy.floor, point), "="))
        if (left := _open(region, point, facts)) is not None:
            parts.append((f, support, tuple(left)))
    values = [Part(substitute(f, {x: point}), left) for f, _, left in parts]
    left = scene.label(kind, target, point)
    if distribution.name == "Mixture" or len({s for _, s, _ in parts}) < len(parts):
        values = [
            v for v in cells(values, facts, continuous=not distribution.support.discrete) if v.value != 0
        ]
    if point.is_number:
        if len(parts) == 1 and kind == "pdf":
            work.chain(left, Line(Filled(parts[0][0], ((x, point),)), say("substitute")))
        values = [Part(tidy(value, facts), where) for value, where in values[:1]]
    if kind == "logpdf":
        inside = facts.within(point, distribution.support) if point.is_Symbol else facts
        values = [
            Part(log_of(value, inside.given(*(positive(c.expr) for c in where if ">" in c.relation))), where)
            for value, where in values
        ]
    outside = S.Zero if kind == "pdf" else S.NegativeInfinity
    result = cases(*((value, conjunction(where)) for value, where in values), (outside, S.true))
    if len(values) == 1 and values[0].conditions and point.is_Symbol:
        work.shown_facts = work.shown_facts.within(point, distribution.support)
        work.say("So")
        work.write(
            Display((Equation((left, values[0].value)),), (Within(point, distribution.support),), end=",")
        )
        work.say("and {} elsewhere.", outside)
    else:
        work.conclude(left, result)
    return result


def _open(region: list[Condition], point: Expr, facts: Facts) -> Case | None:
    """What is left to ask of the point. Of a letter that nothing constrains, that is all of it."""
    free = point.is_Symbol and not any(c.expr.has(point) for c in facts.conditions)
    return tuple(region) if free else undecided(region, facts)


def cumulative(kind: str, target: Expr, point: Expr, scene: Scene) -> Expr:
    return probability(call(sympy.Le if kind == "cdf" else sympy.Gt, target, point), scene)


def quantile(target: Expr, level: Expr, scene: Scene) -> Expr:
    """The least x with F(x) >= level."""
    inside = (positive(level), positive(1 - level))
    if level.is_number and False in map(scene.facts.decide, inside) and level not in (0, 1):
        raise InputError(
            f"A quantile's level lies between 0 and 1, and {level} does not. For {level}%, write it with the sign."
        )
    x, there = alone(target, scene)
    support = there.factors[0].distribution.support
    if level in (0, 1):
        return support.upper if level else support.lower
    there.need(*inside)
    scene.work.soft.update(inside)
    if level == S.Half and (middle := centre(there.factors[0].distribution, there)) is not None:
        scene.work.say(
            "The density is symmetric about {}, so half of the probability lies on each side.", middle
        )
        return middle
    if "level point" not in scene.work.known:
        scene.work.known["level point"] = scene.work.fresh("t", "s", "r")
    t = scene.work.known["level point"]
    whole = (
        support.discrete
        and there.facts.is_integer(support.lower)
        and len(there.factors[0].distribution.pieces) == 1
    )
    ends = (
        Support(support.lower, support.upper - int(whole), whole)
        if whole or not support.discrete
        else Support(-S.Infinity, S.Infinity)
    )
    narrowed = replace(there, stated=there.stated.within(t, ends))
    cdf = probability(call(sympy.Le, x, t), narrowed)
    if support.discrete and not whole:
        return _stepped(there.factors[0].distribution, level, there)
    found = _inverse(cdf, t, level, support, narrowed)
    if found is not None:
        scene.work.say(
            "Solve {} for {}.",
            Equation((there.label("P", call(sympy.Le, x, t)), level), "≥" if whole else "="),
            t,
        )
        return tidy(call(sympy.ceiling, found), there.facts) if whole else found
    scene.work.say("No formula inverts this, so the answer is the {} at which it reaches {}.", t, level)
    root = (WholeRoot if whole else Root)(cdf - level, t, support.lower, support.upper)
    return S(int(evaluate(root, {}))) if whole and not root.free_symbols else root


def _stepped(distribution: Distribution, level: Expr, scene: Scene) -> Expr:
    """The quantile of a table: add up its masses in order."""
    points = [(support.lower, mass) for mass, (support,) in point_by_point(distribution)]
    if not all(value.is_number for value, _ in points) or any(
        s.lower != s.upper for _, (s,) in point_by_point(distribution)
    ):
        raise NoClosedForm("No closed form was found for this quantile.")
    reached, branches = S.Zero, []
    for value, mass in sorted(points, key=lambda point: point[0]):
        reached += mass
        branches.append((value, nonnegative(reached - level).relational()))
    return tidy(cases(*branches[:-1], (branches[-1][0], S.true)), scene.facts)


def _inverse(cdf: Expr, t: Symbol, level: Expr, support: Support, scene: Scene) -> Expr | None:
    """Solve cdf = level on each branch, which is then right for the levels that the branch reaches."""
    facts = Facts(scene.facts.without(t).conditions, scene.facts.integers - {t})
    facts = facts.within(t, Support(support.lower - int(support.discrete), support.upper))
    found = []
    for value, where in opened(Part(cdf), [t], facts):
        if not value.has(t):
            continue
        roots = solutions(value - level, t, facts.given(*where))
        if roots is None:
            return None
        for root, conditions in roots:
            reached = _levels(value, t, where, level, facts)
            if (left := undecided(conditions, facts.given(*reached))) is not None and not any(
                c.relation == "=" for c in left
            ):
                found.append((tidy(root, facts.given(*reached)), reached))
    if not found or len({reached for _, reached in found}) < len(found):
        return None
    branches = [
        (root, conjunction(left))
        for root, reached in found
        if (left := undecided(reached, facts)) is not None
    ]
    return cases(*branches[:-1], (branches[-1][0], S.true))


def _levels(
    cdf: Expr, t: Symbol, where: tuple[Condition, ...], level: Expr, facts: Facts
) -> tuple[Condition, ...]:
    """A branch on lower < t < upper gives the levels from cdf(lower) to cdf(upper)."""
    (stretch,) = slices(Part(cdf, where), t, REALS, facts.without(t), split=False)
    ends = [end if end.is_infinite else tidy(substitute(cdf, {t: end}), facts) for end in stretch.support[:2]]
    return Support(*ends).conditions(level, closed=True)


def centre(distribution: Distribution, scene: Scene) -> Expr | None:
    """The point about which a continuous density in one piece is symmetric, if there is one."""
    x, (lower, upper, discrete) = distribution.variable, distribution.support
    if discrete or len(distribution.pieces) > 1 or bool(lower.is_infinite) != bool(upper.is_infinite):
        return None
    candidates = (
        [argument.value for argument in distribution.arguments[:2]] + [S.Zero]
        if lower.is_infinite
        else [(lower + upper) / 2]
    )
    inside = scene.facts.within(x, distribution.support)
    formula = distribution.formula
    return next(
        (
            c
            for c in candidates
            if isinstance(c, Expr) and is_zero(substitute(formula, {x: 2 * c - x}) / formula - 1, inside)
        ),
        None,
    )
