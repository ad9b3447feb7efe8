"""Answer a question about events: exactly, with the textbook's steps where they reach, and checked."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from sympy import Basic, Expr, Interval, Pow, S, default_sort_key

from symbayes.algebra.build import substitute
from symbayes.algebra.conditions import Condition
from symbayes.algebra.facts import Facts
from symbayes.algebra.quantities import Quantity
from symbayes.algebra.tidy import size, tidy
from symbayes.display.render import formula
from symbayes.display.step import Chain, Display, Line, Prose, Step, Table, Voice, say
from symbayes.display.tree import Equation, Filled, Minus, Over, Plus, Rounded, equation
from symbayes.errors import InputError, NoClosedForm, Undefined
from symbayes.events import gaps
from symbayes.events.atoms import members
from symbayes.events.check import check as cross_check
from symbayes.events.joint import Conflict
from symbayes.events.logic import SURE
from symbayes.events.problem import Blend, Chance, Problem, complements, read
from symbayes.events.rules import Textbook
from symbayes.events.settle import Impossible, Settled, settle
from symbayes.events.tables import tabulated
from symbayes.events.working import MOST_WRITTEN, Wording, listed, result_lines, written
from symbayes.models.model import Model
from symbayes.numeric.verdict import Status, Verdict

LONGEST_TIDIED = 60
MOST_ATOMS_SHOWN = 16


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
    tables: Mapping[str, Table] = field(default_factory=dict)


def solve(model: Model, question: Expr, *, check: bool = True) -> Answer:
    """The question is any expression in P(...) and odds(...). Conflicting facts raise `Undefined`."""
    if stray := [q.kind for q in question.atoms(Quantity) if q.kind not in ("P", "odds")]:
        raise InputError(f"Events have a probability or odds, not a {stray[0]}. Ask P(A | B) or odds(A)")
    lesson = _Lesson(model)
    plain = substitute(question, lesson.wording.opposites)
    try:
        result = lesson.answer(plain, question)
    except Conflict as conflict:
        raise Undefined(lesson.blame(conflict)) from None
    needs, known = tuple(dict.fromkeys(lesson.needs)), lesson.known
    verdict = Verdict(Status.UNCHECKED, "the check was not asked for")
    if check:
        verdict = cross_check(lesson.checked, plain, result, known.given(*needs))
    return Answer(result, needs, (*lesson.wording.introduced(), *lesson.steps), verdict, known, lesson.tables)


def _shortened(value: Expr, known: Facts) -> Expr:
    """A rule's own form, ps + (1 - p)(1 - c), is kept unless tidying makes it plainly shorter."""
    if (
        value.is_Rational
        or size(value) > LONGEST_TIDIED
        or any(p.exp.is_Integer and abs(p.exp) > 4 for p in value.atoms(Pow))
    ):
        return value
    neat = tidy(value, known)
    return neat if value.is_number or 4 * size(neat) <= 3 * size(value) else value


class _Lesson:
    """Gathers the steps, conditions and tables of one question."""

    def __init__(self, model: Model) -> None:
        self.problem = self.checked = read(model.events, model.facts)
        self.known = self.problem.known
        self.voice = Voice(self.known, order=model.order, spellings=model.spellings)
        taken = {symbol.name for statement in model.events for symbol in statement.free_symbols}
        self.wording = Wording(complements(model.events), taken)
        self.steps: list[Step] = []
        self.needs: list[Condition] = []
        self.tables: dict[str, Table] = {}

    def answer(self, question: Expr, as_typed: Expr) -> Expr | Interval:
        asked = (
            [question]
            if isinstance(question, Quantity)
            else sorted(question.atoms(Quantity), key=default_sort_key)
        )
        found = {q: self._settled(Blend(((Chance.of(q).event, S.One),), Chance.of(q).given)) for q in asked}
        if any(settled.low != settled.high for settled in found.values()):
            return self._open(question, as_typed, found)
        alone = isinstance(question, Quantity)
        values = {q: self._exactly(q, settled, boxed=alone) for q, settled in found.items()}
        if alone:
            return values[question]
        forced = {
            letter: value for settled in found.values() for letter, value in settled.forced if value.is_number
        }
        result = substitute(question, values | forced)
        if result.has(S.NaN, S.ComplexInfinity):
            raise Undefined(f"{self._text(as_typed)} is undefined, since it divides by a probability of 0")
        result = _shortened(result, self.known)
        filled = Line(Filled(question, tuple(values.items())), say("substitute"))
        self.steps += [say("Together,"), Chain(as_typed, (filled, *result_lines(result)))]
        return result

    def blame(self, conflict: Conflict) -> str:
        sources = gaps.culprits(self.problem)
        if not sources and conflict.fact and conflict.fact.source is not S.true:
            return f"{self._text(conflict.fact.source)} contradicts the other facts. Correct one of them"
        texts = [self._text(source) for source in sources]
        if len(texts) == 1:
            return f"{texts[0]} cannot hold: no probabilities between 0 and 1 allow it"
        together = f"{', '.join(texts[:-1])} and {texts[-1]}" if texts else "The facts"
        names = {symbol.name for source in sources for symbol in source.free_symbols}
        cases = any(not sources or event.names & names for p in self.problem.partitions for event in p)
        since = ", since the cases of a partition are disjoint and add up to 1" if cases else ""
        return f"{together} cannot {'both' if len(texts) == 2 else 'all'} hold{since}. Correct one of them"

    def _text(self, shown: Basic) -> str:
        names = {opposite: name for name, opposite in self.wording.opposites.items()}
        return formula(substitute(shown, names), self.voice, "text")

    def _settled(self, blend: Blend) -> Settled:
        try:
            settled = settle(self.problem, blend)
        except Impossible:
            given = self._text(self.wording.in_full(blend.given))
            raise Undefined(
                f"Nothing can be conditioned on {given}: the facts give it probability 0"
            ) from None
        ours = [letter for letter, _ in settled.problem.stand_ins]
        if any(e.has(*ours) for e in (settled.low, settled.high, *(need.expr for need in settled.needs))):
            left = [c for letter, c in settled.problem.stand_ins if letter not in dict(settled.forced)]
            names = " and ".join(self._text(chance.quantity) for chance in left)
            raise NoClosedForm(
                f"The facts leave this open: it depends on {names}. Give that a value or a letter"
            )
        self.needs += settled.needs
        self.known = settled.problem.known
        for letter, chance in settled.problem.stand_ins:
            self.steps.append(say("Write {} for {}.", letter, self.wording.chance(chance)))
        for letter, value in settled.forced:
            if value.is_number or letter in ours:
                self.steps.append(say("The facts can all hold only if {}.", equation(letter, value)))
        self.checked = self.problem.filled(_chained(settled))
        return settled

    def _exactly(self, asked: Quantity, settled: Settled, *, boxed: bool) -> Expr:
        chance, odds = Chance.of(asked), asked.kind == "odds"
        related = any(need.relation == "=" for need in settled.needs) and not settled.problem.stand_ins
        problem = self.problem if related else settled.problem
        textbook = Textbook(problem, lambda value: _shortened(value, problem.known))
        proof = textbook.prove(chance)
        ours = [letter for letter, _ in problem.stand_ins]
        after: list[Step] = []
        if (
            proof
            and not proof.value.has(*ours)
            and not (settled.low.is_Rational and proof.value != settled.low)
        ):
            self.steps += [*self._from_odds(problem), *written(proof, self.wording, boxed=boxed and not odds)]
            value = proof.value
            if boxed and proof.move and proof.move.rule == "Bayes' rule":
                self.tables, after = tabulated(chance, textbook, self.wording)
        else:
            value = (
                tidy(settled.low, problem.known) if size(settled.low) < 10 * LONGEST_TIDIED else settled.low
            )
            self._by_atoms(chance, settled, value, boxed=boxed and not odds)
        if odds:
            p, probability = self.wording.chance(chance), value
            value = S.Infinity if value == 1 else _shortened(value / (1 - value), problem.known)
            lines = [Line(Over(p, Minus(S.One, p)), say("definition"))]
            lines += [Line(Over(probability, Minus(S.One, probability)), say("substitute"))] * (
                probability != 1
            )
            lines += result_lines(value) if boxed else [Line(value)]
            self.steps += [say("The odds are"), Chain(self.wording.chance(chance, "odds"), tuple(lines))]
        self.steps += after
        return value

    def _from_odds(self, problem: Problem) -> list[Step]:
        stated = [
            f for f in problem.facts if f.chance and any(q.kind == "odds" for q in f.source.atoms(Quantity))
        ]
        rows = tuple(
            equation(self.wording.chance(f.chance), f.value) for f in stated[:MOST_WRITTEN] if f.chance
        )
        return [say("As probabilities, the stated odds are"), Display(rows)] if rows else []

    def _by_atoms(self, chance: Chance, settled: Settled, value: Expr, *, boxed: bool) -> None:
        """Where no short chain of rules was found."""
        joint, atoms = settled.joint, settled.joint.space.atoms
        cases = [atoms.event(atom) for atom in members(atoms.everything)][: MOST_ATOMS_SHOWN + 1]
        self.steps.append(
            say("Each fact is an equation in the probabilities of the ways the events can turn out.")
        )
        shares = [joint.fixed(Blend(((case, S.One),))) for case in cases]
        lines: list[Line] = []
        reason: Prose | None = say("eliminate the unknowns")
        if (
            len(cases) <= MOST_ATOMS_SHOWN
            and None not in shares
            and not joint.space.folded
            and not joint.residuals
        ):
            table = {case: tidy(share, self.known) for case, share in zip(cases, shares, strict=True)}
            rows = tuple((self.wording.event(case), share) for case, share in table.items())
            self.steps += [say("Solving them gives:"), Table(("Case", "Probability"), rows, ("Total", S.One))]
            top, bottom = (
                Plus(tuple(share for case, share in table.items() if atoms.mask(case & event)))
                for event in (chance.event & chance.given, chance.given)
            )
            lines, reason = (
                [Line(top if chance.given == SURE else Over(top, bottom), say("add the cases"))],
                None,
            )
        last = result_lines(value, reason) if boxed else (Line(value, reason),)
        self.steps += [say("Therefore"), Chain(self.wording.chance(chance), (*lines, *last))]

    def _open(self, question: Expr, as_typed: Expr, found: Mapping[Quantity, Settled]) -> Expr | Interval:
        """Bounds, and what is missing. A blend of open probabilities may still be settled."""
        odds = isinstance(question, Quantity) and question.kind == "odds"
        blend = Blend.of(Chance.of(question).quantity if odds else question)
        if blend is None:
            loose = next(q for q, settled in found.items() if settled.low != settled.high)
            raise NoClosedForm(
                f"The facts leave {self._text(loose)} open. Ask for it alone to see its bounds"
            )
        settled = found.get(question) or self._settled(blend)
        low, high = (
            S.Infinity if odds and p == 1 else p / (1 - p) if odds else p for p in (settled.low, settled.high)
        )
        low, high = (tidy(end, self.known) for end in (low, high))
        if low == high:
            self.steps += [
                say("The unknown probabilities cancel, leaving"),
                Chain(as_typed, result_lines(low)),
            ]
            return low
        self.steps.append(say("The facts do not determine {}.", as_typed))
        self._advise(settled, blend)
        bounds = [Equation((low, as_typed, high), "≤")]
        self.steps += [
            say("Over all the distributions that the facts allow,"),
            Display(tuple(bounds), boxed=True),
        ]
        if any(end.is_number and not (end is S.Infinity or (end * 10**4).is_Integer) for end in (low, high)):
            self.steps.append(
                say("That is from about {} to {}.", *(Rounded(e) if e.is_number else e for e in (low, high)))
            )
        return Interval(low, high)

    def _advise(self, settled: Settled, blend: Blend) -> None:
        problem = settled.problem
        wanted = gaps.missing(problem, blend, settled.joint)
        if wanted:
            self.steps.append(
                say("Giving {} would settle it.", listed([self.wording.chance(c) for c in wanted]))
            )
        if guess := gaps.unstated_independence(problem, blend):
            text = f"independent({', '.join(map(str, guess.source.operands))}"
            text += f" | {', '.join(map(str, guess.source.given))})" if guess.source.given else ")"
            self.steps.append(say("Independence is never assumed; if it holds, state {}.", text))
        (event, coefficient), *others = blend.terms
        if len(wanted) == 1 and not others and coefficient == 1 and wanted[0] != (event, blend.given):
            lettered, letter = problem.naming(wanted[0])
            textbook = Textbook(lettered, lambda value: value)
            if proof := textbook.prove(Chance(event, blend.given)):
                self.steps.append(say("Write {} for {}.", letter, self.wording.chance(wanted[0])))
                self.steps += written(proof, self.wording, boxed=False)


def _chained(settled: Settled) -> dict[Basic, Basic]:
    """The forced letters' values, each free of the others."""
    values: dict[Basic, Basic] = {}
    for letter, value in reversed(settled.forced):
        values[letter] = substitute(value, values)
    return values
