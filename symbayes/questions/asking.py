"""Which derivation answers each kind of quantity."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from sympy import Basic, Expr, Mul, S, Symbol, Tuple

from symbayes.algebra.build import substitute
from symbayes.algebra.parts import Part, settled
from symbayes.algebra.quantities import Quantity
from symbayes.algebra.statistics import index_of, vector_of
from symbayes.algebra.tidy import tidy
from symbayes.calculus.integrate import Divergent
from symbayes.display.step import Line, say
from symbayes.display.tree import Equation, Filled, Over
from symbayes.distributions.distribution import Distribution, Piece
from symbayes.errors import InputError, NoClosedForm
from symbayes.questions import functions, information, intervals, moments
from symbayes.questions.averages import as_weighted_average
from symbayes.questions.eliminate import gathered
from symbayes.questions.expectation import expectation
from symbayes.questions.extrema import mode
from symbayes.questions.joint import Sheet, data_for, given_facts, label, likelihood, multiplied, sheets
from symbayes.questions.law import law
from symbayes.questions.likelihood import Likelihood
from symbayes.questions.normalising import mass, proper, shown_normalised, unknown_constant
from symbayes.questions.posterior import Update, linked, reached
from symbayes.questions.probability import probability
from symbayes.questions.scene import Scene, Working
from symbayes.questions.staging import opening, staged, variables_in
from symbayes.questions.statements import density_display, introduce

Answer = Basic | Distribution

# Each takes the quantity's operands, and then the scene.
_OF_VARIABLES: dict[str, Callable[..., Answer]] = {
    "E": expectation,
    "Var": moments.variance,
    "SD": moments.deviation,
    "Cov": moments.covariance,
    "Corr": moments.correlation,
    "skewness": lambda x, scene: moments.shape("skewness", x, scene),
    "kurtosis": lambda x, scene: moments.shape("kurtosis", x, scene),
    "mgf": moments.generating_function,
    "entropy": information.entropy,
    "KL": information.divergence,
    "mode": mode,
    "median": lambda x, scene: functions.quantile(x, S.Half, scene),
    "quantile": functions.quantile,
    "pdf": lambda x, at, scene: functions.density("pdf", x, at, scene),
    "logpdf": lambda x, at, scene: functions.density("logpdf", x, at, scene),
    "cdf": lambda x, at, scene: functions.cumulative("cdf", x, at, scene),
    "sf": lambda x, at, scene: functions.cumulative("sf", x, at, scene),
    "P": probability,
    "odds": lambda event, scene: moments.odds(event, scene),
    "interval": intervals.equal_tailed,
    "hdi": intervals.highest_density,
}
_OF_THE_LIKELIHOOD: dict[str, Callable[[Likelihood], Answer]] = {
    "likelihood": Likelihood.function,
    "loglikelihood": Likelihood.logarithm,
    "score": Likelihood.score,
    "sufficient": Likelihood.sufficient,
    "mle": Likelihood.estimate,
    "fisher": Likelihood.information,
    "jeffreys": Likelihood.jeffreys,
    "conjugate": Likelihood.conjugate,
}
AT_A_POINT = ("pdf", "logpdf", "cdf", "sf", "quantile", "mgf", "interval", "hdi")


def resolve(question: Expr, work: Working) -> Answer:
    """The answer, perhaps still in abbreviations."""
    if isinstance(question, Quantity):
        inner = [q for operand in question.operands for q in outermost(operand)]
        values = {q: resolve(q, work) for q in inner}
        return _one(substitute(question, values), work)
    values = {q: resolve(q, work) for q in outermost(question)}
    if any(isinstance(value, Distribution | Tuple) for value in values.values()):
        raise InputError(
            "A distribution or an interval cannot be part of a formula. Use pdf(X, x) for a density."
        )
    values |= data_for([substitute(question, values)], work)
    result = settled(substitute(question, values), work.facts.given(*work.needs))
    work.say("Therefore") if work.steps else None
    work.chain(question, Line(Filled(question, tuple(values.items())), say("substitute")), Line(result))
    return result


def outermost(expr: Basic) -> list[Quantity]:
    if isinstance(expr, Quantity):
        return [expr]
    return list(dict.fromkeys(q for arg in expr.args for q in outermost(arg)))


def _one(question: Quantity, work: Working) -> Answer:
    kind, operands = question.kind, question.operands
    if kind in _OF_THE_LIKELIHOOD:
        if len(operands) > 1:
            raise NoClosedForm(
                f"Ask for {kind} of one parameter at a time; the others are then taken as known."
            )
        return _OF_THE_LIKELIHOOD[kind](Likelihood.of(operands[0], opening(work)))
    if kind in ("normalizer", "value"):
        return _constant(kind, operands[0], opening(work))
    if kind == "p":
        return _distribution(question, work)
    if kind not in _OF_VARIABLES:
        raise InputError(f"{kind} is a question about events. State their probabilities first.")
    subjects = operands[:1] if kind in AT_A_POINT else operands
    # The density of an unknown is read off its posterior, which needs no abbreviations for that.
    plain = kind in ("pdf", "logpdf") and _is_parameter(operands[0], question, work)
    scene = staged(question, subjects, work, used=not plain)
    work.facts = scene.stated
    if kind in AT_A_POINT and operands[1] in scene.variables:
        # In cdf(x, x) the second x is only a point.
        point = work.fresh("t", "u")
        work.constants[point] = operands[1]
        operands = (operands[0], point)
    result = _OF_VARIABLES[kind](*operands, scene)
    if kind == "E" and question.given:
        work.afterword = as_weighted_average(question, result, scene)
    return result


def _is_parameter(x: Basic, question: Quantity, work: Working) -> bool:
    scene = opening(work)
    return x in scene.about(*variables_in(question.given, scene)).variables


def _constant(kind: str, subject: Symbol, scene: Scene) -> Expr:
    work = scene.work
    if kind == "value":
        factor = next(
            (f for f in scene.factors if unknown_constant(f.distribution, scene.facts, subject)), None
        )
        if factor is None:
            raise InputError(
                f"{subject} is not an overall factor of a stated density, as c is in p(x) = c*x^2, 0 < x < 1."
            )
    else:
        factor = next(
            f
            for f in scene.factors
            if subject in f.distribution.variables
            or vector_of(subject) in map(vector_of, f.distribution.variables)
        )
    distribution = factor.distribution
    introduce(replace(scene, factors=(factor,)), densities=True)
    facts = scene.with_supports(scene.about(*scene.parents(factor)).factors)
    inner, name = replace(scene, factors=()), work.fresh("Z")
    work.say("Call its total {}.", name)
    try:
        total = mass(distribution, inner, facts, name)
    except Divergent as reason:
        if kind == "value" or not reason.sign:
            raise
        work.say("{}.", str(reason).removesuffix("."))
        work.conclude(name, reason.sign * S.Infinity, boxed=True)
        return reason.sign * S.Infinity
    facts = facts.given(*work.needs)
    if kind == "value":
        work.say("A density needs {}, so", Equation((name, S.One)))
        work.chain(subject, Line(tidy(subject / total, facts), boxed=True))
        return tidy(subject / total, facts)
    work.conclude(name, total, boxed=True)
    work.say("The normalizing constant is {}.", Equation((Over(S.One, name), tidy(1 / total, facts))))
    shown_normalised(distribution, total, scene, facts)
    return total


def _distribution(question: Quantity, work: Working) -> Answer:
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
        and all(_is_parameter(f.distribution.variable, question, work) for f in plates)
    )
    if (plates and not hidden) or observed:
        return _evidence(question, work)
    if hidden:
        operands = tuple(f.distribution.variable for f in plates)
    numbered = any(index_of(x).isdigit() for x in operands if x.is_Symbol)
    parameters = all(
        x.is_Symbol and _is_parameter(v, question, work) for x in operands for v in variables_in([x], start)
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
