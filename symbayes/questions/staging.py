"""From a model and a question to the scene in which the question is answered."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from sympy import Basic, S, Symbol, Tuple

from symbayes.algebra.build import all_of, substitute
from symbayes.algebra.contents import symbols_of
from symbayes.algebra.quantities import Quantity, quantity
from symbayes.algebra.statistics import Statistic, index_of, vector_of
from symbayes.display.step import listed
from symbayes.errors import NoClosedForm
from symbayes.models.model import Factor
from symbayes.questions.bayes.ancestry import is_given
from symbayes.questions.bayes.givens import (
    require_members_apart,
    require_sufficient,
    samples_behind,
    sorted_givens,
    with_members,
)
from symbayes.questions.bayes.joint import data_for
from symbayes.questions.bayes.posterior import conditioned
from symbayes.questions.bayes.predictive import compounded, is_smooth
from symbayes.questions.bayes.shares import broken_off, next_outcome
from symbayes.questions.integration.normalising import proper
from symbayes.questions.laws.marginals import given_an_equation
from symbayes.questions.laws.pooling import with_statistics
from symbayes.questions.working.naming import with_values
from symbayes.questions.working.scene import Scene, Working
from symbayes.questions.working.statements import define, introduce

_MOMENTS = ("E", "Var", "SD", "Cov", "Corr", "skewness", "kurtosis")


def opening(work: Working) -> Scene:
    model = work.model
    tied = {x: value for factor in model.factors for x, value in factor.distribution.tied}
    definitions = {name: substitute(value, tied) for name, value in model.definitions.items()}
    return Scene(work, model.factors, model.facts, definitions={**definitions, **tied})


def variables_in(exprs: Sequence[Basic], scene: Scene) -> list[Symbol]:
    """The model's variables that these name, whether whole, by element or through a definition."""
    names = {vector_of(s) for expr in exprs for s in symbols_of(scene.written_out(expr))}
    return [x for x in scene.variables if vector_of(x) in names]


def staged(
    question: Quantity, subjects: Sequence[Basic], work: Working, *, final: bool = False, used: bool = True
) -> Scene:
    """The scene given what the question gives, reduced to what it asks about."""

    def directly() -> Scene:
        return conditional(question, subjects, work, final=final, used=used)

    has_statistics = any(isinstance(item, Statistic) for item in question.given)
    ways = (lambda: _by_sufficiency(question, subjects, work), directly) if has_statistics else (directly,)
    return _marginal(question, subjects, work.first(*ways))


def _by_sufficiency(question: Quantity, subjects: Sequence[Basic], work: Working) -> Scene:
    """To be given a sufficient statistic is as good as to be given the whole sample."""
    given = samples_behind(question.given, work.model)
    if any(is_given(x, given) for x in variables_in(subjects, opening(work))):
        raise NoClosedForm("The question is about the sample itself.")
    scene = conditional(quantity(question.kind, *question.operands, given=given), subjects, work)
    require_sufficient(question.given, scene)
    work.say("Nothing else about the data enters, so the same holds given only {}.", listed(question.given))
    return replace(scene, given=question.given)


def conditional(
    question: Quantity, subjects: Sequence[Basic], work: Working, *, final: bool = False, used: bool = True
) -> Scene:
    """Introduce what the subjects depend on, and condition on what the question gives.

    A `final` posterior is the answer itself. One that is `used` further gets short names for its parameters.
    """
    scene = opening(work)
    given, events = sorted_givens(question.given, scene)
    asked = [*subjects, *events]
    scene = replace(scene, given=question.given, event=all_of(*events))
    if any(index_of(x).isdigit() for x in given):
        require_members_apart(given, asked, scene)
        scene = with_members([*asked, *given], scene)
    wanted = variables_in(asked, scene)
    scene = scene.about(*wanted, *variables_in(given, scene))
    introduce(scene, densities=not given and len(scene.factors) <= 2 and _is_flat(opening(work)))
    define(sorted(symbols_of(Tuple(*asked)), key=lambda s: s.name), work)
    work.hidden = {vector_of(x) for x in scene.variables if not is_given(x, given)}
    stated = scene.factors
    if given:
        scene = conditioned(scene, given, wanted, final=final and not events, used=used or bool(events))
    scene = _filled_in(scene, stated, asked)
    scene = with_statistics(asked, scene, moments=question.kind in _MOMENTS and not events)
    scene = with_members(asked, scene)
    scene = replace(scene, factors=tuple(_with_data(factor, work) for factor in scene.factors))
    scene = given_an_equation(scene)
    return scene if question.kind == "p" and len(subjects) > 1 else broken_off(asked, scene)


def _is_flat(scene: Scene) -> bool:
    """Whether there is no sample and no parent, so that the working starts from the densities themselves."""
    return not any(factor.plate or scene.parents(factor) for factor in scene.factors)


def _filled_in(scene: Scene, stated: Sequence[Factor], asked: Sequence[Basic]) -> Scene:
    """Put the data into the definitions and into the factors that are still as `stated`. Normalise those."""
    work = scene.work
    for i, factor in enumerate(scene.factors):
        if factor in stated and (filled := proper(_with_data(factor, work), scene)) is not factor:
            scene = replace(scene, factors=(*scene.factors[:i], filled, *scene.factors[i + 1 :]))
    definitions = {name: substitute(g, data_for([g], work)) for name, g in scene.definitions.items()}
    return replace(scene, definitions={**definitions, **data_for(asked, work)})


def _marginal(question: Quantity, subjects: Sequence[Basic], scene: Scene) -> Scene:
    """Integrate out the parents of variables whose whole distribution the question needs.

    Moments are better found in stages, and so is a prior probability with only one parent to average over.
    """
    is_asked_for = question.kind == "p" and all(x.is_Symbol and x not in scene.definitions for x in subjects)
    variables = (
        [x for x in scene.variables if is_given(x, subjects)] if is_asked_for else scene.random(*subjects)
    )
    there = scene.about(*variables)
    if scene.event is not S.true or not (is_asked_for or len(variables) == 1):
        return scene
    if len(variables) == 1 and (outcome := next_outcome(variables[0], there)):
        return outcome
    is_one_step = question.kind in ("P", "cdf", "sf") and len(there.variables) == 2 and not question.given
    if question.kind in (*_MOMENTS, "mgf") or is_one_step or not is_smooth(variables, there):
        return scene
    return scene.work.first(lambda: compounded(variables, there, final=is_asked_for), lambda: scene)


def _with_data(factor: Factor, work: Working) -> Factor:
    pieces = factor.distribution.pieces
    held = (e for density, supports in pieces for e in (density, *(end for s in supports for end in s[:2])))
    values = data_for(held, work)
    return factor._replace(distribution=with_values(factor.distribution, values)) if values else factor
