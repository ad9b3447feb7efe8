"""A question answered: derived, concluded, and checked."""

from __future__ import annotations

from dataclasses import replace

import sympy
from sympy import Basic, Expr, Symbol, Tuple

from symbayes.algebra.build import substitute
from symbayes.algebra.conditions import Condition
from symbayes.algebra.contents import atoms, holds, outermost, symbols_of
from symbayes.algebra.facts import Facts
from symbayes.algebra.parts import fewest
from symbayes.algebra.quantities import Quantity, point_of, quantity
from symbayes.algebra.roots import Root
from symbayes.algebra.solve import isolate
from symbayes.algebra.statistics import Statistic, vector_of
from symbayes.algebra.tidy import size
from symbayes.crosscheck.check import check as cross_check
from symbayes.crosscheck.trial import SUSPECT
from symbayes.display.step import Voice
from symbayes.distributions.family import fresh
from symbayes.errors import NoClosedForm, Refuted, Undefined
from symbayes.models.data import known_values
from symbayes.models.model import Model
from symbayes.numeric.evaluate import evaluate
from symbayes.numeric.verdict import Status, Unreliable, Verdict
from symbayes.questions.asking import Answer, resolve
from symbayes.questions.bayes.weights import Unnormalised
from symbayes.questions.derivation import NOT_ASKED, Derivation
from symbayes.questions.edges import Edges
from symbayes.questions.summaries.intervals import Implicit
from symbayes.questions.whole import for_one_member
from symbayes.questions.working.conclusion import conclude
from symbayes.questions.working.naming import spelled_out, with_values
from symbayes.questions.working.scene import Working
from symbayes.questions.working.statements import density_display

BY_QUADRATURE = Verdict(
    Status.UNCHECKED, "it was found by quadrature, so there is nothing to compare it with"
)
_OF_A_PARAMETER = ("likelihood", "loglikelihood", "score", "mle", "conjugate", "jeffreys")


def answer(model: Model, question: Expr, *, check: bool = True, fallback: bool = True) -> Derivation:
    """Derive the answer. One that the cross-check refutes is never returned.

    Without `fallback`, neither SymPy's integrator nor quadrature is waited for where the rules fail.
    """
    asked = atoms(question, Quantity)
    if (
        asked
        and _is_of_events(model, question)
        and all(q.kind in ("P", "odds", "independent") for q in asked)
    ):
        return _withheld_if_refuted(_about_events(model, question, check))
    model, question = _point_apart(_summarised(model, question), for_one_member(question, model))
    work, found = _derived(model, question, fallback)
    if isinstance(found, NoClosedForm):
        if not fallback:
            raise found
        return _withheld_if_refuted(_without_a_closed_form(question, found, work))
    result, needs = _in_full(found, question, work)
    # Only the question about a density's constant leaves it unknown.
    seeks = any(q.kind == "value" for q in asked)
    edges = _examined(model, question if seeks else substitute(question, work.constants), result, needs)
    work.soft.update(c for c in edges.gaps if model.facts.decide(c))
    conclude(question, found, result, edges.needs, work)
    for place, value in edges.special.items():
        work.say("The formula has no value at {}. That case, worked by itself, gives {}.", place, value)
    verdict = edges.check.verdict if check else NOT_ASKED
    return _withheld_if_refuted(_derivation(question, edges.result, edges.needs, work, verdict, edges.gaps))


def _is_of_events(model: Model, question: Expr) -> bool:
    if not (model.factors and model.events):
        return not model.factors
    random = (*model.definitions, *(x for law, _ in model.factors for x in law.variables))
    return {*map(vector_of, random)}.isdisjoint(map(vector_of, symbols_of(question)))


def _summarised(model: Model, question: Expr) -> Model:
    """Given only a statistic of the data, the rest of them is not seen."""
    given = [g for g in question.given if isinstance(g, Statistic)] if isinstance(question, Quantity) else []
    if not (given and model.data):
        return model
    values = known_values(sympy.Tuple(*given), model)
    random = {vector_of(x) for law, _ in model.factors for x in law.variables}
    samples = random & {vector_of(x) for g in values for x in symbols_of(g)}
    rest = (*question.operands, *(g for g in question.given if g not in values))
    if not samples.isdisjoint(vector_of(x) for part in rest for x in symbols_of(part)):
        return model
    data = {name: column for name, column in model.data.items() if name not in samples}
    return replace(model, data=data, observed={**model.observed, **values})


def _in_full(found: Answer, question: Expr, work: Working) -> tuple[Answer, tuple[Condition, ...]]:
    """The answer and its conditions, without abbreviations."""
    result = spelled_out(found, work)
    if isinstance(result, Basic):
        numbers: dict[Basic, Basic] = {}
        for root in sorted((r for r in atoms(result, Root) if not symbols_of(r)), key=size):
            numbers[root] = sympy.Float(evaluate(substitute(root, numbers), {}, 20), 20)
        result = substitute(result, numbers)
        if holds(result, sympy.zoo, sympy.I):
            raise NoClosedForm(f"The formula that was found for {question} has no real value in places.")
    if not work.needs:
        return result, ()
    # What was learned of the parameters on the way was not stated, so it excuses no need.
    stated = work.model.facts.conditions
    known = (c for c in work.facts.conditions if c in stated or not work.is_of_parameters(c.expr))
    facts = Facts(tuple(known), work.facts.integers)
    needs = fewest((c.substituted({**work.names, **work.constants}) for c in work.needs), facts)
    if len(needs) > 1 and not facts.given(*needs).consistent():
        raise Undefined(f"{question} would need {' and '.join(str(c.relational()) for c in needs)} at once.")
    return result, tuple(_about_the_point(need, point_of(question), work.facts) for need in needs)


def _examined(model: Model, question: Expr, result: Answer, needs: tuple[Condition, ...]) -> Edges:
    def apart(model: Model, question: Expr) -> tuple[Answer, tuple[Condition, ...]]:
        work, found = _derived(model, question, fallback=False)
        if isinstance(found, NoClosedForm):
            raise found
        edges = _examined(model, question, *_in_full(found, question, work))
        return edges.result, edges.needs

    edges = Edges(model, question, result, needs)
    edges.examine(apart)
    return edges


def _about_the_point(need: Condition, t: Expr | None, facts: Facts) -> Condition:
    """(1 - p)e^t < 1 as t < -log(1 - p), where t is the question's point."""
    if t is None or not t.is_Symbol or not holds(need.expr, t):
        return need
    turned = need.relation == "!="
    found = isolate(need.negated() if turned else need, t, facts)
    if found is None or len(found) != 1 or len(found[0]) != 1:
        return need
    return found[0][0].negated() if turned else found[0][0]


def _withheld_if_refuted(derivation: Derivation) -> Derivation:
    if derivation.verdict.reason == SUSPECT:
        raise Refuted(
            f"The derived {derivation.question} is withheld: {SUSPECT}. Please report this problem."
        )
    if (point := derivation.counterexample) is None:
        return derivation
    at = point.where or "these numbers"
    raise Refuted(
        f"The cross-check contradicts the derived {derivation.question}, so it is withheld. At {at} it gives "
        f"{point.claimed:.10g}, and the definition {point.expected:.10g}. Please report this problem."
    )


def _point_apart(model: Model, question: Expr) -> tuple[Model, Expr]:
    """In cdf(x, x) the second x is only a point, so the variable becomes X."""
    if point_of(question) is None:
        return model, question
    x, point = question.operands
    if not x.is_Symbol or not holds(point, x):
        return model, question
    capital = fresh(
        x.name.capitalize(), [*model.order, *(s for f in model.factors for s in f.distribution.letters), x]
    )
    names: dict[Basic, Basic] = {x: capital}
    renamed = replace(
        model,
        factors=tuple(f._replace(distribution=with_values(f.distribution, names)) for f in model.factors),
        definitions={names.get(y, y): substitute(g, names) for y, g in model.definitions.items()},
        observed={y: value for y, value in model.observed.items() if y != x},
    )
    return renamed, quantity(
        question.kind, capital, point, given=(substitute(g, names) for g in question.given)
    )


def _derived(model: Model, question: Expr, fallback: bool) -> tuple[Working, Answer | NoClosedForm]:
    """By our own rules if they suffice, and only then with SymPy's integrator."""
    work, found = _attempt(model, question)
    if isinstance(found, NoClosedForm):
        if fallback and work.stuck and work.patient:
            again = _attempt(model, question, fallback=True)
            return (work, found) if isinstance(again[1], NoClosedForm) else again
    elif work.names and False in (work.facts.decide(c.substituted(work.names)) for c in work.needs):
        # A condition that looked open in the abbreviations is in fact broken.
        return _attempt(model, question, abbreviate=False)
    return work, found


def _attempt(
    model: Model, question: Expr, *, fallback: bool = False, abbreviate: bool = True
) -> tuple[Working, Answer | NoClosedForm]:
    stated = {*model.definitions, *(s for d, _ in model.factors for s in (*d.variables, *d.letters))}
    stated.update(*map(symbols_of, model.definitions.values()))
    taken = {name for s in (*stated, *model.order, *symbols_of(question)) for name in (s.name, vector_of(s))}
    work = Working(model, taken, fallback=fallback, abbreviate=abbreviate, facts=model.facts)
    if isinstance(question, Quantity) and question.kind in ("pdf", "logpdf"):
        # The point of pdf(X, x) serves as the letter for a value of X.
        x, point = question.operands
        if x.is_Symbol and point not in stated and point == Symbol(x.name.lower()):
            work.letters[x] = point
    try:
        return work, resolve(question, work)
    except NoClosedForm as failure:
        return work, failure


def _derivation(
    question: Expr,
    result: Answer,
    needs: tuple[Condition, ...],
    work: Working,
    verdict: Verdict,
    gaps: tuple[Condition, ...] = (),
) -> Derivation:
    """The `gaps` are left out of the facts, so that a numeric function takes its limit there."""
    assumed = [need for need in needs if need not in gaps]
    model, facts = work.model, work.facts.given(*assumed)
    voice = Voice(
        facts & work.shown_facts,
        _kernel_letters(question, work),
        (*model.order, *work.names),
        model.spellings,
    )
    soft = facts.soft.difference(assumed) | work.soft.intersection(assumed)
    facts = replace(facts, soft=soft).without(*work.names, *work.constants)
    facts = facts.given(*_ties(model, question))
    return Derivation(model, question, result, needs, facts, tuple(work.steps), voice, verdict, work.by_rules)


def _ties(model: Model, question: Expr) -> list[Condition]:
    """That the components of a given vector add up to their total."""
    given = {g for q in outermost(Quantity, question) for g in q.given}
    tied = (pair for distribution, _ in model.factors for pair in distribution.tied)
    return [Condition(last - rest, "=") for last, rest in tied if Symbol(vector_of(last)) in given]


def _kernel_letters(question: Expr, work: Working) -> tuple[Symbol, ...]:
    """The symbols that the printer sets after the constant."""
    asked = outermost(Quantity, question)
    if parameters := [q.operands[0] for q in asked if q.kind in _OF_A_PARAMETER]:
        return tuple(parameters)
    given = {vector_of(g) for q in asked for g in q.given if g.is_Symbol}
    points = [q.operands[1] for q in asked if q.kind in ("pdf", "logpdf") and q.operands[1].is_Symbol]
    random = [x for d, _ in work.model.factors for x in d.variables if vector_of(x) not in given]
    return tuple(dict.fromkeys((*work.letters.values(), *work.shown_letters, *points, *random)))


def _without_a_closed_form(question: Expr, failure: NoClosedForm, work: Working) -> Derivation:
    """A posterior's kernel is an answer, and so is a number that was bound to need quadrature."""
    from symbayes.crosscheck.value import value

    if isinstance(failure, Unnormalised):
        kernel = failure.kernel
        given = question.given if isinstance(question, Quantity) else ()
        wanted = question == quantity("p", *kernel.variables, given=given)
        work.say("No closed form was found for its normalizing constant, so the posterior is known as")
        work.write(density_display(kernel, work, given, boxed=wanted))
        if wanted:
            return _derivation(question, kernel, (), work, cross_check(work.model, question, kernel))
    try:
        number = value(work.model, question)
    except Unreliable:
        raise failure from None
    if not isinstance(failure, Unnormalised | Implicit):
        raise NoClosedForm(
            f"{failure} By quadrature, {question} is {_to_twelve_digits(number)}.", number
        ) from None
    result = _to_twelve_digits(number)
    work.say("The rest is by quadrature.")
    conclude(question, result, result, (), work)
    return _derivation(question, result, (), work, BY_QUADRATURE)


def _to_twelve_digits(number: float | tuple[float, float]) -> Basic:
    return Tuple(*map(_to_twelve_digits, number)) if isinstance(number, tuple) else sympy.Float(number, 12)


def _about_events(model: Model, question: Expr, check: bool) -> Derivation:
    from symbayes.events.answer import solve  # Most commands have no events, and start sooner without it.

    solved = solve(model, question, check=check)
    facts = solved.facts.given(*solved.needs)
    voice = Voice(facts, (), model.order, model.spellings)
    return Derivation(
        model, question, solved.result, solved.needs, facts, solved.steps, voice, solved.verdict
    )
