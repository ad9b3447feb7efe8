"""A posterior mean, read as a weighted average of the prior mean and an estimate from the data."""

from __future__ import annotations

from sympy import Expr, S, Symbol

from symbayes.algebra.build import one_minus, product, quotient, substitute
from symbayes.algebra.contents import atoms, holds, symbols_of
from symbayes.algebra.quantities import Quantity
from symbayes.algebra.rational import polynomial
from symbayes.algebra.statistics import Mean, Total, vector_of
from symbayes.algebra.tidy import tidy
from symbayes.display.step import Chain, Line, Step, say
from symbayes.display.tree import dotted, plus
from symbayes.distributions.distribution import Distribution
from symbayes.errors import NoClosedForm, Undefined
from symbayes.models.model import Factor, Model
from symbayes.questions.summaries.expectation import INFINITIES, expectation
from symbayes.questions.working.scene import Scene, Working

_DATUM = Symbol("?datum")


def as_weighted_average(question: Quantity, mean: Expr, scene: Scene) -> tuple[Step, ...]:
    """The steps that say so, where the mean is linear in one statistic and both weights are positive."""
    model, facts = scene.work.model, scene.facts
    prior = _named_prior(question.operands[0], model)
    line = _in_the_data(substitute(mean, scene.work.names), question) if prior else None
    if prior is None or line is None or (before := _mean(prior, scene)) is None:
        return ()
    intercept, slope, datum = line
    weight = tidy(one_minus(slope) if before == 0 else quotient(intercept, before), facts)
    rest = one_minus(weight)
    if not (facts.positive(weight) and facts.positive(rest)) or (before == 0) != (intercept == 0):
        return ()
    estimate = tidy(quotient(product(slope, datum), rest), facts)
    if symbols_of(estimate) & prior.letters:
        return ()
    average = plus(dotted(weight, before), dotted(tidy(rest, facts), estimate))
    source = say(
        "the sample mean {}" if isinstance(estimate, Mean) else "the estimate {} from the data", estimate
    )
    count = _as_observations(weight, prior, scene)
    worth = "" if count is None else say(", in which the prior counts as {} observations", count)
    return (
        Chain(question, (Line(average, say("separate prior from data")),)),
        say("It is a weighted average of the prior mean {} and {}{}.", before, source, worth),
    )


def _named_prior(theta: Expr, model: Model) -> Distribution | None:
    return next((d for d, _ in model.factors if d.variables == (theta,) and d.name and not d.parts), None)


def _in_the_data(mean: Expr, question: Quantity) -> tuple[Expr, Expr, Expr] | None:
    """The intercept, slope and datum, where the mean is linear in one observation or statistic."""
    names = {g.name for g in question.given if g.is_Symbol}
    statistics = [s for s in atoms(mean, Mean, Total) if not names.isdisjoint(map(vector_of, symbols_of(s)))]
    data = statistics or [x for x in question.given if x.is_Symbol and holds(mean, x)]
    line = polynomial(substitute(mean, {data[0]: _DATUM}), _DATUM) if len(data) == 1 else None
    return (line[0], line[1], data[0]) if line and len(line) == 2 else None


def _mean(prior: Distribution, scene: Scene) -> Expr | None:
    """The prior mean, if it always exists. Its working is not shown."""
    model = scene.work.model
    aside = Scene(Working(model, set(scene.work.taken)), model.factors, model.facts)
    try:
        mean = expectation(prior.variable, aside)
    except (NoClosedForm, Undefined):
        return None
    return None if mean in INFINITIES or aside.work.needs else mean


def _as_observations(weight: Expr, prior: Distribution, scene: Scene) -> Expr | None:
    """The k for which the prior's weight is k/(k + n), with n the sample's size or the number of trials."""
    data = [f for f in scene.work.model.factors if prior.variable in f.distribution.letters]
    size = _size(data[0]) if len(data) == 1 else S.One
    count = tidy(quotient(product(size, weight), one_minus(weight)), scene.facts)
    return count if size.is_Symbol and not holds(count, size) else None


def _size(factor: Factor) -> Expr:
    return factor.plate.size if factor.plate else factor.distribution.support.upper
