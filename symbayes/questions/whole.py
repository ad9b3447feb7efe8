"""p(...): a whole distribution, or the evidence of observed variables."""

from __future__ import annotations

from dataclasses import replace

from sympy import Basic, Expr, Mul, S, Symbol

from symbayes.algebra.parts import Part
from symbayes.algebra.quantities import Quantity
from symbayes.algebra.statistics import index_of, vector_of
from symbayes.algebra.tidy import tidy
from symbayes.distributions.distribution import Distribution, Piece
from symbayes.errors import NoClosedForm
from symbayes.questions.eliminate import gathered
from symbayes.questions.joint import Sheet, given_facts, label, likelihood, multiplied, sheets
from symbayes.questions.law import law
from symbayes.questions.normalising import proper
from symbayes.questions.posterior import Update, linked, reached
from symbayes.questions.scene import Scene, Working
from symbayes.questions.staging import opening, staged, variables_in
from symbayes.questions.statements import density_display, introduce


def is_parameter(x: Basic, question: Quantity, work: Working) -> bool:
    scene = opening(work)
    return x in scene.about(*variables_in(question.given, scene)).variables


def distribution_of(question: Quantity, work: Working) -> Expr | Distribution:
    start, operands = opening(work), question.operands
    variables = variables_in(operands, start)
    plates = [
        f
        for f in start.factors
        if f.plate and any(Symbol(vector_of(x)) in operands for x in f.distribution.variables)
    ]
    observed = [
        x for x in variables if x in work.model.observed and not set(operands) & set(start.definitions)
    ]
    hidden = (
        plates
        and question.given
        and all(is_parameter(f.distribution.variable, question, work) for f in plates)
    )
    if (plates and not hidden) or observed:
        return _evidence(question, work)
    if hidden:
        operands = tuple(f.distribution.variable for f in plates)
    numbered = any(index_of(x).isdigit() for x in operands if x.is_Symbol)
    parameters = all(
        x.is_Symbol and is_parameter(v, question, work) for x in operands for v in variables_in([x], start)
    ) and not set(operands) & set(start.definitions)
    scene = staged(
        question,
        operands,
        work,
        final=parameters and not numbered and start.event is S.true,
        used=not parameters or len(operands) > 1,
    )
    work.facts = scene.stated
    if len(operands) == 1 and not (
        operands[0].is_Symbol
        and len(variables) > 1
        and operands[0] not in scene.definitions
        and not index_of(operands[0])
    ):
        return law(operands[0], scene)
    return _joint_law(variables, scene)


def _joint_law(variables: list[Symbol], scene: Scene) -> Distribution:
    """The product of the distributions of variables that depend on nothing else."""
    scene = scene.about(*variables)
    if set(scene.variables) != set(variables) or scene.event is not S.true:
        raise NoClosedForm(
            "A joint distribution is derived only for variables together with all their parents."
        )
    if len(scene.factors) == 1:
        return scene.factors[0].distribution
    order = scene.variables
    pieces = [
        Piece(sheet.value, tuple(sheet.supports[x] for x in order))
        for sheet in multiplied(
            [
                Sheet(density, (), dict(zip(f.distribution.variables, supports, strict=True)))
                for density, supports in f.distribution.pieces
            ]
            for f in scene.factors
        )
    ]
    joint = Distribution(order, tuple(pieces), scene.facts)
    scene.work.say("The joint density is the product of these:")
    scene.work.write(density_display(joint, scene.work, scene.given, boxed=True))
    return joint


def _evidence(question: Quantity, work: Working) -> Expr:
    """The density of observed variables, with every unknown integrated out."""
    start = opening(work)
    subjects = variables_in(question.operands, start)
    scene = staged(question, subjects, work) if question.given else start.about(*subjects)
    if not question.given:
        introduce(scene, densities=False)
    work.hidden -= {vector_of(x) for x in subjects}
    work.observed |= {x: work.model.observed[x] for x in subjects if x in work.model.observed}
    data = [f for f in scene.factors if set(f.distribution.variables) & set(subjects)]
    unknowns = reached(
        scene, [x for f in data for x in (*f.distribution.variables, *scene.parents(f))], subjects
    )
    scene = replace(scene, stated=given_facts(data, unknowns, scene))
    work.facts = scene.stated
    groups = linked(scene, unknowns, subjects)
    shares = []
    for group in groups:
        update = Update(scene, subjects, group, [], exact=True)
        own = [
            Symbol(vector_of(x)) for f in update.factors for x in f.distribution.variables if x in subjects
        ]
        shares.append(update.evidence(scene.label("p", *dict.fromkeys(own)) if len(groups) > 1 else question))
    for factor in data:
        if not set(unknowns) & {*scene.parents(factor), *factor.distribution.variables}:
            member = sheets(proper(factor, scene), ())
            found = likelihood(member, factor.plate, label(factor, scene), (), scene, scene.facts, exact=True)
            shares.append(gathered([Part(*sheet[:2]) for sheet in found], scene))
    return shares[0] if len(shares) == 1 and groups else tidy(Mul(*shares), scene.facts)
