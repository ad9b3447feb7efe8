"""Fisher information, and Jeffreys' prior."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import sympy
from sympy import Add, Expr, S, Symbol

from symbayes.algebra.build import apart, substitute, sum_of
from symbayes.algebra.contents import atoms, holds
from symbayes.algebra.logs import log_of
from symbayes.algebra.quantities import quantity
from symbayes.algebra.rational import linear_parts
from symbayes.algebra.statistics import vector_of
from symbayes.algebra.terms import Term
from symbayes.algebra.tidy import tidy
from symbayes.calculus.derivative import derivative
from symbayes.display.step import Display, Line, say
from symbayes.display.tree import Applied, Derivative, Equation, Plus, Shown, dotted, times
from symbayes.errors import NoClosedForm, Undefined
from symbayes.models.model import Factor
from symbayes.models.samples import total
from symbayes.questions.bayes.joint import data_for
from symbayes.questions.bayes.likelihood import Likelihood
from symbayes.questions.summaries.expectation import INFINITIES, expectation
from symbayes.questions.working.scene import Scene


def information(likelihood: Likelihood) -> Expr:
    """Σ -E[∂² log p/∂θ²] over the observations."""
    theta, scene = likelihood.theta, likelihood.scene
    work = scene.work
    if theta in scene.facts.integers:
        raise Undefined(f"{theta} is a whole number, so there is no Fisher information about it.")
    shares = []
    for factor in scene.factors:
        each = _in_one_observation(theta, factor, scene)
        shares.append(total(each, factor.plate, [theta], scene.facts) if factor.plate else each)
    # The information is an average over the data, so of their values only the covariates matter.
    work.hidden |= {vector_of(x) for x in scene.variables}
    result = sum_of(*shares)
    result = tidy(substitute(result, data_for([result], work)), scene.facts)
    is_one = len(scene.factors) == 1 and not scene.factors[0].plate
    work.say("So" if is_one else "The information of independent observations adds, so")
    work.chain(likelihood.name("fisher"), Line(result))
    return result


def _in_one_observation(theta: Symbol, factor: Factor, scene: Scene) -> Expr:
    distribution, work = factor.distribution, scene.work
    variables = distribution.variables
    if any(holds(end, theta) for _, supports in distribution.pieces for s in supports for end in s[:2]):
        raise Undefined(
            f"The support of {variables[0]} moves with {theta}, so there is no Fisher information."
        )
    if len({supports for _, supports in distribution.pieces}) != 1:
        raise NoClosedForm("No closed form was found for the information in a density of several pieces.")
    one = replace(scene, factors=(Factor(distribution),))
    inside = one.with_supports(one.factors)
    logarithm = sum_of(
        *(term for term in Add.make_args(log_of(distribution.formula, inside)) if holds(term, theta))
    )
    name = sympy.log(quantity("p", *variables, given=[theta]), evaluate=False)
    kinks = [f for f in atoms(logarithm, sympy.Abs) if holds(f, theta)]
    raw = (
        _squared_slope(logarithm, kinks, theta) if kinks else -derivative(derivative(logarithm, theta), theta)
    )
    if holds(raw, sympy.Derivative):
        raise NoClosedForm(f"No formula was found for the derivative of the log density in {theta}.")
    weights = {f: tidy(c, inside) for f, c in _by_function(raw, variables).items()}
    curvature = sum_of(*(c * f for f, c in weights.items()))

    def shown(body: Shown) -> Shown:
        if kinks:
            return Applied(sympy.Pow, (Derivative(body, theta), S(2)))
        return times(S.NegativeOne, Derivative(body, theta, 2))

    work.say("The information in one observation is the expectation of")
    logged = Line(shown(logarithm), say("take logarithms"))
    work.chain(shown(name), logged, Line(curvature, say("differentiate")))
    return _averaged(weights, one)


def _by_function(expr: Expr, variables: Sequence[Symbol]) -> dict[Expr, Expr]:
    """Each function of the data with its coefficient. Polynomials are split up, except a plain square."""
    squares: dict[Expr, Expr] = defaultdict(lambda: S.Zero)
    others = []
    for term in Add.make_args(expr):
        coefficient, function = apart(term, variables)
        if function.is_Pow and function.exp == 2:
            squares[function] += coefficient
        else:
            others.append(term)
    found = linear_parts(sum_of(*others), *variables)
    if len(found) > 2 and any(
        holds(p.base, *variables) and p.exp.is_negative for f in found for p in atoms(f, sympy.Pow)
    ):
        # The terms of a rational function may have no means of their own.
        return {expr: S.One}
    return {f: squares[f] + found.get(f, S.Zero) for f in [*found, *squares]}


def _averaged(weights: dict[Expr, Expr], one: Scene) -> Expr:
    means = {f: expectation(f, one) for f in weights}
    if any(mean in INFINITIES for mean in means.values()):
        raise NoClosedForm("The terms of the curvature have no finite means.")
    result = tidy(sum_of(*(c * means[f] for f, c in weights.items())), one.facts)
    if list(weights) == [S.One]:
        one.work.say("This does not depend on the observation.")
    elif list(weights.values()) != [S.One]:
        filled = Plus(tuple(dotted(c, means[f]) for f, c in weights.items()))
        one.work.write(say("So one observation gives"), Display((Equation((filled, result)),)))
    return result


def _squared_slope(logarithm: Expr, kinks: list[Expr], theta: Symbol) -> Expr:
    """At a kink there is no curvature, so the score is squared. The slope of |u| is a sign, with square 1."""
    sign = Symbol("?sign")
    square = substitute(logarithm, {kinks[0]: sign * kinks[0].args[0]}).diff(theta) ** 2
    parts = linear_parts(square, sign)
    if len(kinks) > 1 or sign in parts:
        raise NoClosedForm(
            f"No closed form was found for the information, since the density has a kink in {theta}."
        )
    return sum_of(*parts.values())


def jeffreys(likelihood: Likelihood) -> Expr:
    """The square root of the information, up to a constant factor."""
    theta, scene = likelihood.theta, likelihood.scene
    amount = information(likelihood)
    if amount == 0:
        raise Undefined(f"The data hold no information about {theta}, so there is no Jeffreys prior.")
    root = (Term.of(amount, scene.facts) ** S.Half).split(theta)[1].expr
    scene.work.say("Jeffreys' prior is")
    scene.work.chain(
        likelihood.name("jeffreys"),
        Line(sympy.sqrt(likelihood.name("fisher")), say("definition"), "∝"),
        Line(root, say("drop factors free of {}", theta), "∝"),
    )
    return root
