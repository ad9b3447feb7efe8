"""Answer a question about events: exactly, with the textbook's steps where they reach, and checked."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations, product

from sympy import Basic, Expr, Interval, Mul, S, default_sort_key

from symbayes.algebra.build import substitute
from symbayes.algebra.conditions import Condition
from symbayes.algebra.facts import Facts
from symbayes.algebra.quantities import Quantity
from symbayes.algebra.tidy import is_zero, tidy
from symbayes.display.step import Chain, Line, Step, Table, Voice, say
from symbayes.display.tree import Filled
from symbayes.errors import InputError, NoClosedForm, Undefined
from symbayes.events.check import check as cross_check
from symbayes.events.gaps import culprits
from symbayes.events.joint import Conflict
from symbayes.events.lessons import Lesson, bounded, exact, shortened
from symbayes.events.logic import all_of
from symbayes.events.problem import Blend, Chance, Problem, complements, read
from symbayes.events.settle import Impossible, Settled, settle
from symbayes.events.wording import Wording
from symbayes.events.working import result_lines
from symbayes.models.model import Model
from symbayes.numeric.verdict import Status, Verdict

MOST_COMPARED = 4


@dataclass(frozen=True)
class Answer:
    """`result` is exact, or the `Interval` that the facts leave open.

    `facts` say what is taken for granted of the letters, such as 0 < p < 1; `needs` go beyond that. `tables`
    may hold "bayes", "frequencies" and "rates", the two-by-two table of a test.
    """

    result: Expr | Interval
    needs: tuple[Condition, ...]
    steps: tuple[Step, ...]
    verdict: Verdict
    facts: Facts
    tables: Mapping[str, Table]


def solve(model: Model, question: Expr, *, check: bool = True) -> Answer:
    """The question is any expression in P(...) and odds(...), or one independent(...).

    Conflicting facts raise `Undefined`.
    """
    if isinstance(question, Quantity) and question.kind == "independent":
        return _whether_independent(model, question, check)
    if any(asked.kind not in ("P", "odds") for asked in question.atoms(Quantity)):
        raise InputError("Of events, ask for a probability or for odds, as in P(A | B) or odds(A).")
    problem = read(model.events, model.facts)
    taken = {symbol.name for statement in (*model.events, question) for symbol in statement.free_symbols}
    wording = Wording(
        complements(model.events), taken, Voice(problem.known, (), model.order, model.spellings)
    )
    plain = substitute(question, wording.opposites)
    lesson, found = _taught(problem, plain, wording)
    needs = tuple(dict.fromkeys(need for settled in found for need in settled.needs))
    known = found[0].problem.known if found else problem.known
    verdict = Verdict(Status.UNCHECKED, "the check was not asked for")
    if check:
        forced = found[0].values if found else {}
        answer = substitute(lesson.result, forced)
        verdict = cross_check(problem.filled(forced), substitute(plain, forced), answer, known.given(*needs))
    return Answer(lesson.result, needs, (*wording.introduced(), *lesson.steps), verdict, known, lesson.tables)


def _whether_independent(model: Model, question: Quantity, check: bool) -> Answer:
    """True if the probability of each intersection is the product of its events', and otherwise false."""
    if question in model.events:
        stated = Verdict(Status.UNCHECKED, "it is one of the statements")
        return Answer(S.true, (), (say("That is stated."),), stated, model.facts, {})
    (independence,) = read([question, *filter(_is_partition, model.events)], model.facts).independences
    if not 2 <= len(question.operands) <= MOST_COMPARED:
        raise InputError(f"Ask about the independence of 2 to {MOST_COMPARED} events at a time.")
    answers: list[Answer] = []
    sizes = range(2, len(independence.events) + 1)
    for cell, events in product(
        independence.cells, [e for n in sizes for e in combinations(independence.events, n)]
    ):
        gap = Chance(all_of(events), cell).quantity - Mul(*(Chance(event, cell).quantity for event in events))
        answers.append(answer := solve(model, gap, check=check))
        if not is_zero(answer.result, answer.facts):
            break
    sign = answer.facts.sign(tidy(answer.result, answer.facts))
    if sign is None:
        raise NoClosedForm(f"That depends on the letters: independence needs {answer.result} = 0.")
    shown = [answer] if sign else answers
    ending = (
        "This is not zero, so the events are not" if sign else "There is no difference, so the events are"
    )
    steps = (*(step for each in shown for step in each.steps), say(f"{ending} independent."))
    verdict = next((a.verdict for a in shown if a.verdict.status is not Status.CONFIRMED), answer.verdict)
    needs = tuple(dict.fromkeys(need for each in shown for need in each.needs))
    return Answer(S.false if sign else S.true, needs, steps, verdict, answer.facts, {})


def _is_partition(statement: Basic) -> bool:
    return isinstance(statement, Quantity) and statement.kind == "partition"


def _taught(problem: Problem, question: Expr, wording: Wording) -> tuple[Lesson, list[Settled]]:
    if isinstance(question, Quantity):
        settled = _settled(problem, Chance.of(question).blend, wording)
        if settled.low == settled.high:
            return exact(problem, question, settled, wording, boxed=True), [settled]
        return bounded(question, Chance.of(question).blend, settled, wording), [settled]
    parts = sorted(question.atoms(Quantity), key=default_sort_key)
    found = {part: _settled(problem, Chance.of(part).blend, wording) for part in parts}
    if loose := [part for part, settled in found.items() if settled.low != settled.high]:
        if (blend := Blend.of(question)) is None:
            raise NoClosedForm(
                f"The facts leave {wording.text(loose[0])} open. Ask for it alone, to see why."
            )
        settled = _settled(problem, blend, wording)
        return bounded(question, blend, settled, wording), [settled]
    lessons = {part: exact(problem, part, settled, wording, boxed=False) for part, settled in found.items()}
    values: dict[Basic, Basic] = {part: lesson.result for part, lesson in lessons.items()}
    values |= {letter: v for settled in found.values() for letter, v in settled.values.items() if v.is_number}
    result = substitute(question, values)
    if result.has(S.NaN, S.ComplexInfinity):
        raise Undefined(f"{wording.text(question)} is undefined, since it divides by zero.")
    result = shortened(result, problem.known)
    shown = tuple((wording.renamed(part), value) for part, value in values.items())
    lines = (Line(Filled(wording.renamed(question), shown), say("substitute")), *result_lines(result))
    steps = [step for lesson in lessons.values() for step in lesson.steps]
    steps += [say("Together," if steps else "From what is stated,"), Chain(wording.renamed(question), lines)]
    return Lesson(result, steps, {}), list(found.values())


def _settled(problem: Problem, blend: Blend, wording: Wording) -> Settled:
    try:
        settled = settle(problem, blend)
    except Conflict as conflict:
        raise Undefined(_blame(problem, conflict, wording)) from None
    except Impossible:
        given = wording.text(wording.in_full(blend.given))
        raise Undefined(f"Nothing can be conditioned on {given}: the facts give it probability 0.") from None
    ends = (settled.low, settled.high, *(need.expr for need in settled.needs))
    if loose := [chance for letter, chance in settled.problem.stand_ins if any(e.has(letter) for e in ends)]:
        names = " and ".join(wording.text(chance.quantity) for chance in loose)
        raise NoClosedForm(
            f"The facts leave this open: it depends on {names}. Give that a value or a letter."
        )
    return settled


def _blame(problem: Problem, conflict: Conflict, wording: Wording) -> str:
    sources = culprits(problem)
    if not sources and conflict.fact and conflict.fact.source is not S.true:
        return f"{wording.text(conflict.fact.source)} contradicts the other facts. Correct one of them."
    texts = [wording.text(source) for source in sources]
    if len(texts) == 1:
        return f"{texts[0]} cannot hold: no probabilities between 0 and 1 allow it."
    together = f"{', '.join(texts[:-1])} and {texts[-1]}" if texts else "The facts"
    names = {symbol.name for source in sources for symbol in source.free_symbols}
    cases = any(not sources or event.names & names for partition in problem.partitions for event in partition)
    since = ", since the cases of a partition are disjoint and add up to 1" if cases else ""
    return f"{together} cannot {'both' if len(texts) == 2 else 'all'} hold{since}. Correct one of them."
