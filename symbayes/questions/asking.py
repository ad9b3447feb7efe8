"""Which derivation answers each kind of quantity."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeAlias

from sympy import Basic, Expr, Piecewise, Pow, S, Tuple

from symbayes.algebra.build import looks_negative, substitute
from symbayes.algebra.contents import atoms, holds, outermost, symbols_of
from symbayes.algebra.parts import Part, settled
from symbayes.algebra.quantities import AT_A_POINT, Quantity
from symbayes.algebra.statistics import index_of, vector_of
from symbayes.display.step import Chain, Line, say
from symbayes.display.tree import Filled
from symbayes.distributions.distribution import Distribution
from symbayes.errors import InputError, Undefined
from symbayes.models.hypotheses import bayes_factor
from symbayes.questions.bayes import fisher
from symbayes.questions.bayes.averages import as_weighted_average
from symbayes.questions.bayes.conjugate import conjugate
from symbayes.questions.bayes.estimates import estimate
from symbayes.questions.bayes.joint import data_for
from symbayes.questions.bayes.likelihood import Likelihood
from symbayes.questions.integration.eliminate import gathered
from symbayes.questions.laws.chance import as_a_divisor, possible
from symbayes.questions.laws.extremes import for_every_member
from symbayes.questions.laws.probability import probability
from symbayes.questions.reality import require_real
from symbayes.questions.staging import opening, staged
from symbayes.questions.summaries import functions, information, intervals, moments
from symbayes.questions.summaries.constants import constant
from symbayes.questions.summaries.dependence import independent
from symbayes.questions.summaries.expectation import expectation
from symbayes.questions.summaries.extrema import mode
from symbayes.questions.summaries.quantiles import quantile
from symbayes.questions.valued import at_each_value, unvalued
from symbayes.questions.whole import distribution_of, is_parameter
from symbayes.questions.working.naming import spelled_out
from symbayes.questions.working.scene import Working

Answer: TypeAlias = Basic | Distribution

# Each takes the quantity's operands, and then the scene.
_OF_VARIABLES: dict[str, Callable[..., Answer]] = {
    "E": expectation,
    "Var": moments.variance,
    "SD": moments.deviation,
    "Cov": moments.covariance,
    "Corr": moments.correlation,
    "skewness": partial(moments.shape, "skewness"),
    "kurtosis": partial(moments.shape, "kurtosis"),
    "mgf": moments.generating_function,
    "entropy": information.entropy,
    "KL": information.divergence,
    "mode": mode,
    "median": lambda x, scene: quantile(x, S.Half, scene),
    "quantile": quantile,
    "pdf": partial(functions.density, "pdf"),
    "logpdf": partial(functions.density, "logpdf"),
    "cdf": partial(functions.cumulative, "cdf"),
    "sf": partial(functions.cumulative, "sf"),
    "P": probability,
    "odds": moments.odds,
    "independent": lambda *arguments: independent(arguments[:-1], arguments[-1]),
    "interval": intervals.equal_tailed,
    "hdi": intervals.highest_density,
}
_OF_THE_LIKELIHOOD: dict[str, Callable[[Likelihood], Answer]] = {
    "likelihood": Likelihood.function,
    "loglikelihood": Likelihood.logarithm,
    "score": Likelihood.score,
    "sufficient": Likelihood.sufficient,
    "mle": estimate,
    "fisher": fisher.information,
    "jeffreys": fisher.jeffreys,
    "conjugate": conjugate,
}


def resolve(question: Expr, work: Working) -> Answer:
    """The answer, perhaps still in abbreviations."""
    if isinstance(question, Quantity):
        inner = [q for part in (*question.operands, *question.given) for q in outermost(Quantity, part)]
        values = {q: spelled_out(resolve(q, work), work) for q in inner}
        plain = substitute(question, values)
        if unvalued(plain, work):
            return work.first(lambda: _one(plain, work), lambda: at_each_value(plain, work, _one))
        return _one(plain, work)
    if loose := [
        q for q in outermost(Quantity, question) if q.kind in ("likelihood", "loglikelihood", "jeffreys")
    ]:
        raise InputError(
            f"{loose[0]} is known only up to a constant, so ask for it alone. Its logarithm is loglikelihood."
        )
    asked = outermost(Quantity, question)
    values = {q: resolve(q, work) for q in asked}
    if any(not isinstance(value, Expr) for value in values.values()):
        raise InputError(
            "A distribution or an interval cannot be part of a formula. Use pdf(X, x) for a density."
        )
    values |= data_for([substitute(question, values)], work)
    scene = replace(opening(work), stated=work.facts)
    for q in asked:
        if isinstance(values[q], Piecewise) and any(
            p.base == q and looks_negative(p.exp) for p in atoms(question, Pow)
        ):
            values[q] = as_a_divisor(values[q], f"{q} is not zero", scene)
    formula = substitute(question, values)
    if holds(formula, S.NaN, S.ComplexInfinity):
        raise Undefined(f"{question} has no value: it divides by zero, or takes one infinity from another.")
    # A density's value at one point is immaterial, so no such point needs a case of its own.
    has_a_density = any(q.kind == "pdf" for q in asked)
    result = gathered([Part(formula)], scene) if has_a_density else settled(formula, scene.facts)
    if work.steps:
        work.say("Therefore")
    work.chain(question, Line(Filled(question, tuple(values.items())), say("substitute")), Line(result))
    return result


def _one(question: Quantity, work: Working) -> Answer:
    kind, operands = question.kind, question.operands
    require_real(question, opening(work))
    if kind in _OF_THE_LIKELIHOOD:
        return _OF_THE_LIKELIHOOD[kind](Likelihood.of(operands, opening(work)))
    if kind in ("normalizer", "value"):
        return constant(kind, operands[0], opening(work))
    if kind == "BF":
        return _bayes_factor(question, work)
    if kind == "p":
        return distribution_of(question, work)
    if kind not in _OF_VARIABLES:
        raise InputError(f"{kind} is a question about events. State their probabilities first.")
    subjects = operands[:1] if kind in AT_A_POINT else operands
    vectors = {vector_of(x) for d, _ in work.model.factors for x in d.variables if index_of(x)}
    if kind != "entropy" and (whole := sorted(vectors & {s.name for s in symbols_of(Tuple(*subjects))})):
        raise InputError(f"{whole[0]} has several values. Ask about one of them, such as {whole[0]}[1].")
    if kind in ("P", "cdf", "sf") and not question.given and any(plate for _, plate in work.model.factors):
        event = operands[0] if kind == "P" else functions.tail(kind, *operands)
        if (found := for_every_member(event, opening(work))) is not None:
            return found
    # The density of an unknown is read off its posterior, which needs no abbreviations for that.
    plain = kind in ("pdf", "logpdf") and is_parameter(operands[0], question, work)
    scene = staged(question, subjects, work, used=not plain)
    work.facts = scene.stated
    if scene.event is not S.true and not scene.random(*subjects):
        # A constant does not depend on the condition, which must still be able to happen.
        possible(probability(scene.event, scene.without_event()), scene)
    result = _OF_VARIABLES[kind](*operands, scene)
    if kind == "E" and question.given:
        work.afterword = as_weighted_average(question, result, scene)
    return result


def _bayes_factor(question: Quantity, work: Working) -> Answer:
    definition = bayes_factor(question, work.model)
    result = resolve(definition, work)
    last = work.steps.pop()
    assert isinstance(last, Chain)
    work.chain(question, Line(definition, say("Bayes' rule")), *last.lines)
    return result
