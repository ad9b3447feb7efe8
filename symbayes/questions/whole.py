"""p(...): a whole distribution, or the evidence of observed variables."""

from __future__ import annotations

from sympy import Basic, Expr, S, Symbol

from symbayes.algebra.quantities import Quantity, quantity
from symbayes.algebra.statistics import index_of, vector_of
from symbayes.distributions.distribution import Distribution, Piece
from symbayes.errors import NoClosedForm
from symbayes.models.model import Model
from symbayes.questions.bayes.ancestry import informed
from symbayes.questions.bayes.evidence import evidence
from symbayes.questions.bayes.joint import Sheet, multiplied
from symbayes.questions.laws.joints import joint_law
from symbayes.questions.laws.law import law
from symbayes.questions.staging import conditional, opening, staged, variables_in
from symbayes.questions.working.scene import Scene, Working
from symbayes.questions.working.statements import density_display, introduce


def is_parameter(x: Basic, question: Quantity, work: Working) -> bool:
    """Whether x is a variable that something after the bar depends on."""
    ancestors = informed(question.given, work)
    return x.is_Symbol and x not in work.model.definitions and vector_of(x) in map(vector_of, ancestors)


def for_one_member(question: Expr, model: Model) -> Expr:
    """Of parameters on a plate, one member stands for all: p(θ | y) is taken as p(θ[j] | y)."""
    if not (isinstance(question, Quantity) and question.kind == "p" and question.given):
        return question
    parents = {letter for d, _ in model.factors for letter in d.letters}
    members = {
        Symbol(vector_of(x)): x for d, plate in model.factors if plate for x in d.variables if x in parents
    }
    return quantity("p", *(members.get(x, x) for x in question.operands), given=question.given)


def distribution_of(question: Quantity, work: Working) -> Expr | Distribution:
    """A formula for data or for a whole sample, and otherwise a `Distribution`."""
    start, operands = opening(work), question.operands
    parameters = all(is_parameter(x, question, work) for x in operands)
    samples = {Symbol(vector_of(x)) for d, plate in start.factors if plate for x in d.variables}
    is_observed = any(x in work.model.observed for x in variables_in(operands, start))
    members = (x for x in question.given if x.is_Symbol and index_of(x))
    if samples.intersection(operands, (Symbol(vector_of(x)) for x in members)):
        raise NoClosedForm("No rule gives a whole sample given some of its members.")
    if not samples.isdisjoint(operands) or (is_observed and start.definitions.keys().isdisjoint(operands)):
        return _evidence(question, work)
    is_whole = parameters and not any(index_of(x).isdigit() for x in operands)
    scene = staged(question, operands, work, final=is_whole, used=not parameters or len(operands) > 1)
    work.facts = scene.stated
    vectors = [x for x in scene.variables if index_of(x) and Symbol(vector_of(x)) in operands]
    if len(operands) == 1 and not vectors:
        return law(operands[0], scene)
    if not all(x.is_Symbol and x not in work.model.definitions for x in operands):
        return joint_law(operands, scene)
    return _joint_law([x for x in scene.variables if x in operands or x in vectors], scene)


def _joint_law(variables: list[Symbol], scene: Scene) -> Distribution:
    """The product of the distributions of variables that depend on nothing else."""
    scene = scene.about(*variables)
    if set(scene.variables) != set(variables) or scene.event is not S.true:
        raise NoClosedForm("No closed form was found for this joint distribution.")
    if len(scene.factors) == 1:
        return scene.factors[0].distribution
    each = (
        [Sheet(density, (), dict(zip(d.variables, supports, strict=True))) for density, supports in d.pieces]
        for d, _ in scene.factors
    )
    pieces = tuple(Piece(s.value, tuple(s.supports[x] for x in variables)) for s in multiplied(each))
    joint = Distribution(tuple(variables), pieces, scene.facts)
    scene.work.say("The joint density is the product of these:")
    scene.work.write(density_display(joint, scene.work, scene.given, boxed=True))
    return joint


def _evidence(question: Quantity, work: Working) -> Expr:
    start = opening(work)
    subjects = variables_in(question.operands, start)
    if question.given:
        if any(x in subjects for x in variables_in([g for g in question.given if not g.is_Symbol], start)):
            raise NoClosedForm("No rule gives the probability of data under a condition on those data.")
        scene = conditional(question, subjects, work)
    else:
        scene = start.about(*subjects)
        introduce(scene)
    work.hidden -= {vector_of(x) for x in subjects}
    work.observed |= {x: work.model.observed[x] for x in subjects if x in work.model.observed}
    result, scene = evidence(subjects, question, scene)
    work.facts = scene.stated
    return result
