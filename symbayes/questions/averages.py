"""A posterior mean, read as a weighted average of the prior mean and an estimate from the data."""

from __future__ import annotations

from sympy import Expr, Symbol

from symbayes.algebra.build import substitute
from symbayes.algebra.quantities import Quantity
from symbayes.algebra.rational import polynomial
from symbayes.algebra.statistics import Mean, Total, vector_of
from symbayes.algebra.tidy import tidy
from symbayes.display.step import Chain, Line, Step, say
from symbayes.display.tree import dotted, plus
from symbayes.errors import Error
from symbayes.questions.expectation import expectation
from symbayes.questions.scene import Scene, Working

_DATUM = Symbol("?datum")


def as_weighted_average(question: Quantity, mean: Expr, scene: Scene) -> tuple[Step, ...]:
    """The steps that say so, where the mean is linear in one statistic and the weights lie between 0 and 1."""
    model, (theta,) = scene.work.model, question.operands
    prior = next((f for f in model.factors if f.distribution.variables == (theta,)), None)
    mean = substitute(mean, scene.work.names)
    names = {g.name for g in question.given if g.is_Symbol}
    data = [s for s in mean.atoms(Mean, Total) if any(vector_of(x) in names for x in s.free_symbols)]
    data = data or [x for x in question.given if x.is_Symbol and mean.has(x)]
    if prior is None or prior.distribution.name is None or prior.distribution.parts or len(data) != 1:
        return ()
    coefficients = polynomial(substitute(mean, {data[0]: _DATUM}), _DATUM)
    if (
        coefficients is None
        or len(coefficients) != 2
        or prior.distribution.letters & {x for f in model.factors for x in f.distribution.variables}
    ):
        return ()
    aside = Scene(Working(model, set(scene.work.taken)), (prior,), model.facts)
    try:
        before = expectation(theta, aside)
    except Error:
        return ()
    facts = scene.facts
    if before == 0 or not before.is_finite is not False or aside.work.needs:
        return ()
    weight = tidy(coefficients[0] / before, facts)
    if not (facts.positive(weight) and facts.positive(1 - weight)):
        return ()
    estimate = tidy(coefficients[1] * data[0] / (1 - weight), facts)
    if estimate.free_symbols & prior.distribution.letters:
        return ()
    average = plus(dotted(weight, before), dotted(tidy(1 - weight, facts), estimate))
    return (
        Chain(question, (Line(average, say("separate prior from data")),)),
        say(
            "It is a weighted average of the prior mean {} and the estimate {} from the data.",
            before,
            estimate,
        ),
    )
