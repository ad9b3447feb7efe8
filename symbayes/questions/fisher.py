"""Fisher information, and Jeffreys' prior."""

from __future__ import annotations

from dataclasses import replace

import sympy
from sympy import Add, Expr, S, Symbol

from symbayes.algebra.build import substitute
from symbayes.algebra.logs import log_of
from symbayes.algebra.quantities import quantity
from symbayes.algebra.rational import linear_parts
from symbayes.algebra.statistics import vector_of
from symbayes.algebra.terms import Term
from symbayes.algebra.tidy import tidy
from symbayes.display.step import Line, say
from symbayes.display.tree import Applied, Derivative, Shown, times
from symbayes.errors import NoClosedForm, Undefined
from symbayes.models.model import Factor
from symbayes.models.samples import total
from symbayes.questions.expectation import expectation
from symbayes.questions.joint import data_for
from symbayes.questions.likelihood import Likelihood
from symbayes.questions.scene import Scene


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
    result = Add(*shares)
    result = tidy(substitute(result, data_for([result], work)), scene.facts)
    is_one = len(scene.factors) == 1 and not scene.factors[0].plate
    work.say("So" if is_one else "The information of independent observations adds, so")
    work.chain(likelihood.name("fisher"), Line(result))
    return result


def _in_one_observation(theta: Symbol, factor: Factor, scene: Scene) -> Expr:
    distribution, work = factor.distribution, scene.work
    variables = distribution.variables
    if any(end.has(theta) for _, supports in distribution.pieces for s in supports for end in s[:2]):
        raise Undefined(
            f"The support of {variables[0]} moves with {theta}, so there is no Fisher information."
        )
    if len({supports for _, supports in distribution.pieces}) != 1:
        raise NoClosedForm("No closed form was found for the information in a density of several pieces.")
    one = replace(scene, factors=(Factor(distribution),))
    inside = one.with_supports(one.factors)
    logarithm = Add(
        *(term for term in Add.make_args(log_of(distribution.formula, inside)) if term.has(theta))
    )
    name = sympy.log(quantity("p", *variables, given=[theta]), evaluate=False)
    kinks = [f for f in logarithm.atoms(sympy.Abs) if f.has(theta)]
    raw = _squared_slope(logarithm, kinks, theta) if kinks else -logarithm.diff(theta, 2)
    curvature = Add(*(tidy(c, inside) * f for f, c in linear_parts(raw, *variables).items()))

    def shown(body: Shown) -> Shown:
        if kinks:
            return Applied(sympy.Pow, (Derivative(body, theta), S(2)))
        return times(S.NegativeOne, Derivative(body, theta, 2))

    work.say("The information in one observation is the expectation of")
    work.chain(
        shown(name), Line(shown(logarithm), say("take logarithms")), Line(curvature, say("differentiate"))
    )
    if not curvature.has(*variables):
        work.say("This is not random.")
    return tidy(expectation(curvature, one), scene.facts)


def _squared_slope(logarithm: Expr, kinks: list[Expr], theta: Symbol) -> Expr:
    """At a kink there is no curvature, so the score is squared. That of |u| has the sign of u, whose square is 1."""
    sign = Symbol("?sign")
    square = substitute(logarithm, {kinks[0]: sign * kinks[0].args[0]}).diff(theta) ** 2
    parts = linear_parts(square, sign)
    if len(kinks) > 1 or sign in parts:
        raise NoClosedForm(
            f"No closed form was found for the information, since the density has a kink in {theta}."
        )
    return Add(*parts.values())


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
