"""A question answered: derived, concluded, and checked."""

from __future__ import annotations

from dataclasses import replace

import sympy
from sympy import Basic, Expr, Tuple

from symbayes.algebra.build import substitute
from symbayes.algebra.conditions import Condition
from symbayes.algebra.parts import fewest
from symbayes.algebra.quantities import Quantity
from symbayes.algebra.roots import Root
from symbayes.algebra.statistics import vector_of
from symbayes.algebra.tidy import size
from symbayes.crosscheck.check import check as cross_check
from symbayes.display.step import Chain, Display, Line, Step, Voice, say
from symbayes.display.tree import Rounded
from symbayes.distributions.describe import describe
from symbayes.distributions.distribution import Distribution
from symbayes.errors import NoClosedForm, Refuted
from symbayes.models.model import Model
from symbayes.numeric.evaluate import evaluate
from symbayes.numeric.verdict import Status, Unreliable, Verdict
from symbayes.questions.asking import Answer, resolve
from symbayes.questions.derivation import NOT_ASKED, Derivation
from symbayes.questions.intervals import Implicit
from symbayes.questions.naming import spelled_out
from symbayes.questions.scene import Working
from symbayes.questions.statements import density_display, listed
from symbayes.questions.weights import Unnormalised

LONGEST_SPELLED_OUT = 40


def answer(model: Model, question: Expr, *, check: bool = True) -> Derivation:
    """Derive the answer. One that the cross-check refutes is never returned."""
    if _is_about_events(model, question):
        return _about_events(model, question)
    try:
        work, found = _derived(model, question)
    except NoClosedForm as failure:
        return _without_a_closed_form(model, question, failure)
    result, needs = spelled_out(found, work), _needs(work)
    if isinstance(result, Basic):
        result = _evaluated_roots(result)
    _conclude(question, found, result, needs, work)
    verdict = cross_check(model, question, result, needs) if check else NOT_ASKED
    if verdict.status is Status.REFUTED:
        raise Refuted(
            f"The cross-check contradicts the derived {question}, so it is withheld. {_where(verdict)}"
        )
    return _derivation(question, result, needs, work, verdict)


def _working(model: Model, question: Expr, **options: bool) -> Working:
    symbols = {*model.order, *question.free_symbols, *model.definitions}
    for distribution, _ in model.factors:
        symbols |= {*distribution.variables, *distribution.letters}
    taken = {name for s in symbols for name in (s.name, vector_of(s))}
    # The point of pdf(X, x) is the letter that a value of X would get in any case.
    work = Working(model, taken, facts=model.facts, **options)
    if (
        isinstance(question, Quantity)
        and question.kind in ("pdf", "logpdf")
        and question.operands[0].is_Symbol
    ):
        subject, point = question.operands
        if (
            point.is_Symbol
            and subject != point
            and not any(point in (*d.letters, *d.variables) for d, _ in model.factors)
            and point.name == subject.name.lower()
        ):
            work.letters[subject] = point
    return work


def _derived(model: Model, question: Expr) -> tuple[Working, Answer]:
    """By our own rules if they suffice, and only then with SymPy's integrator."""
    work = _working(model, question)
    try:
        found = resolve(question, work)
        if work.names and False in (work.facts.decide(c.substituted(work.names)) for c in work.needs):
            # A condition that looked open in the abbreviations is in fact broken.
            work = _working(model, question, abbreviate=False)
            found = resolve(question, work)
    except Implicit as failure:
        failure.work = work
        raise
    except NoClosedForm as failure:
        failure.work = work
        if not work.stuck or not work.patient:
            raise
        work = _working(model, question, fallback=True)
        try:
            found = resolve(question, work)
        except NoClosedForm:
            raise failure from None
    return work, found


def _needs(work: Working) -> tuple[Condition, ...]:
    values = {**work.names, **work.constants}
    return fewest((c.substituted(values) for c in work.needs), work.facts) if work.needs else ()


def _evaluated_roots(result: Basic) -> Basic:
    """A root of an equation in numbers alone is given as a number."""
    roots = [root for root in result.atoms(Root) if not root.free_symbols]
    return substitute(result, {root: sympy.Float(evaluate(root, {}, 20), 20) for root in roots})


def _is_boxed(step: Step) -> bool:
    return (
        step.boxed
        if isinstance(step, Display)
        else isinstance(step, Chain) and any(line.boxed for line in step.lines)
    )


def _conclude(
    question: Expr, found: Answer, result: Answer, needs: tuple[Condition, ...], work: Working
) -> None:
    """Box the answer once, round it if it is a number, and give its conditions."""
    if not any(map(_is_boxed, work.steps)):
        if isinstance(result, Distribution):
            _box_distribution(question, found, result, work)
        else:
            _box_value(question, found, result, work)
    if needs:
        work.say("This holds for {}.", listed(needs))
    last = work.steps[-1]
    first, *rest = work.afterword or (None,)
    if isinstance(first, Chain):
        work.chain(first.left, *first.lines) if isinstance(last, Chain) else work.write(say("Also"), first)
        work.write(*rest)


def _box_distribution(question: Quantity, found: Distribution, result: Distribution, work: Working) -> None:
    shown = result if sum(size(value) for _, value in result.arguments) <= LONGEST_SPELLED_OUT else found
    if shown.name is None or shown.name == "Table":
        display = density_display(found, work, question.given, boxed=True)
    else:
        display = Display(
            (describe(shown, question.operands[0], question.given, conditions=False)[0],), boxed=True
        )
    for i, step in enumerate(work.steps):
        if isinstance(step, Display) and step.statements == display.statements:
            work.steps[i] = replace(step, boxed=True)
            return
    work.write(say("So"), display)


def _box_value(question: Expr, found: Basic, result: Basic, work: Working) -> None:
    last = work.steps[-1] if work.steps else None
    if isinstance(result, Tuple):
        numeric = all(end.is_number for end in result)
        ends = (
            Tuple(
                *(
                    sympy.Float(evaluate(end, {}), 15) if end.is_finite and not end.is_Rational else end
                    for end in result
                )
            )
            if numeric
            else result
        )
        work.write(
            say("So"),
            Chain(
                question,
                (
                    Line(
                        ends,
                        relation="=" if ends == result and not ends.has(sympy.Float) else "≈",
                        boxed=True,
                    ),
                ),
            ),
        )
        return
    shown = result if size(result) <= LONGEST_SPELLED_OUT else found
    if isinstance(last, Chain) and last.lines and _agrees(last.lines[-1].right, found):
        left = last.left
        if shown != found:
            work.chain(left, Line(shown, say("substitute")))
        work.steps[-1] = Chain(
            left, (*work.steps[-1].lines[:-1], replace(work.steps[-1].lines[-1], boxed=True))
        )
    elif (
        len(work.steps) > 1
        and isinstance(work.steps[-2], Display)
        and work.steps[-2].statements[0].expr[0] == question
    ):
        work.steps[-2] = replace(work.steps[-2], boxed=True)
        return
    else:
        left = question
        approximate = result.is_Float
        work.write(
            say("So"),
            Chain(
                left,
                (
                    Line(
                        Rounded(result) if approximate else shown,
                        relation="≈" if approximate else "=",
                        boxed=True,
                    ),
                ),
            ),
        )
    if result.is_number and result.is_finite is not False and not result.is_Integer and not result.is_Float:
        work.chain(
            left,
            Line(
                Rounded(sympy.Float(evaluate(result, {}, 35), 35) if not result.is_Rational else result),
                relation="≈",
            ),
        )


def _agrees(shown: object, found: Basic) -> bool:
    return shown == found or (isinstance(found, sympy.Piecewise) and shown == found.args[0].expr and False)


def _where(verdict: Verdict) -> str:
    point = verdict.counterexample
    if point is None:
        return ""
    at = ", ".join(f"{name} = {value}" for name, value in point.point.items())
    return (
        f"At {at or 'these numbers'} it gives {point.claimed:.10g}, and the definition {point.expected:.10g}."
    )


def _derivation(
    question: Expr, result: Answer, needs: tuple[Condition, ...], work: Working, verdict: Verdict
) -> Derivation:
    model = work.model
    facts = replace(
        work.facts.given(*needs), soft=work.facts.soft | frozenset(c for c in needs if c in work.soft)
    )
    names = {vector_of(g) for q in question.atoms(Quantity) for g in q.given if g.is_Symbol}
    random = [x for d, _ in model.factors for x in d.variables if vector_of(x) not in names]
    points = [
        q.operands[1]
        for q in question.atoms(Quantity)
        if q.kind in ("pdf", "logpdf") and q.operands[1].is_Symbol
    ]
    unknown = [
        q.operands[0]
        for q in question.atoms(Quantity)
        if q.kind in ("likelihood", "loglikelihood", "score", "mle", "conjugate", "jeffreys")
    ]
    variables = tuple(dict.fromkeys(unknown or (*work.letters.values(), *points, *random)))
    voice = Voice(facts & work.shown_facts, variables, (*model.order, *work.names), model.spellings)
    return Derivation(model, question, result, needs, facts, tuple(work.steps), voice, verdict, work.by_rules)


def _without_a_closed_form(model: Model, question: Expr, failure: NoClosedForm) -> Derivation:
    """A posterior's kernel is an answer, and so is a number that was bound to need quadrature."""
    from symbayes.crosscheck.value import value

    work: Working = failure.work
    if isinstance(failure, Unnormalised):
        work.say(
            "Its normalizing constant has no closed form that the rules reach, so the posterior is known as"
        )
        wanted = (
            isinstance(question, Quantity)
            and question.kind == "p"
            and question.operands == failure.kernel.variables
        )
        work.write(
            density_display(
                failure.kernel, work, question.given if isinstance(question, Quantity) else (), boxed=wanted
            )
        )
        if wanted:
            return _derivation(
                question, failure.kernel, (), work, cross_check(model, question, failure.kernel, ())
            )
    try:
        number = value(model, question)
    except Unreliable:
        raise failure from None
    if not isinstance(failure, Unnormalised | Implicit):
        raise NoClosedForm(f"{failure} Numerically, {question} is {number}.", number) from None
    result = Tuple(*map(sympy.Float, number)) if isinstance(number, tuple) else sympy.Float(number)
    work.say("What follows was found by quadrature.")
    _box_value(question, result, result, work)
    return _derivation(
        question,
        result,
        (),
        work,
        Verdict(Status.UNCHECKED, "found by quadrature, with no closed form to compare"),
    )


def _is_about_events(model: Model, question: Expr) -> bool:
    asked = question.atoms(Quantity)
    return bool(asked) and not model.factors and all(q.kind in ("P", "odds", "independent") for q in asked)


def _about_events(model: Model, question: Expr) -> Derivation:
    from symbayes.events.answer import solve

    solved = solve(model, question)
    if solved.verdict.status is Status.REFUTED:
        raise Refuted(
            f"The cross-check contradicts the derived {question}, so it is withheld. {_where(solved.verdict)}"
        )
    facts = model.facts.given(*solved.needs)
    voice = Voice(facts, (), model.order, model.spellings)
    return Derivation(
        model, question, solved.result, tuple(solved.needs), facts, tuple(solved.steps), voice, solved.verdict
    )
