"""The steps that lead to a settled probability, or to the bounds of an open one."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from sympy import Expr, Interval, Pow, Rational, S

from symbayes.algebra.build import substitute
from symbayes.algebra.facts import Facts
from symbayes.algebra.quantities import Quantity
from symbayes.algebra.tidy import is_zero, size, tidy
from symbayes.display.step import Chain, Display, Line, Step, Table, listed, say
from symbayes.display.tree import Equation, Minus, Over, Plus, Rounded, Shown, dotted, equation, expression
from symbayes.events import gaps
from symbayes.events.atoms import members
from symbayes.events.logic import SURE
from symbayes.events.problem import Blend, Chance, Problem
from symbayes.events.rules import Move, Proof, Textbook
from symbayes.events.settle import Settled, nonzero
from symbayes.events.tables import tabulated
from symbayes.events.wording import MOST_WRITTEN, Wording
from symbayes.events.working import result_lines, written

LONGEST_TIDIED = 60
HIGHEST_TIDIED_POWER = 4
MOST_ATOMS_SHOWN = 16


class Lesson(NamedTuple):
    result: Expr | Interval
    steps: list[Step]
    tables: dict[str, Table]


def shortened(value: Expr, known: Facts) -> Expr:
    """A rule's own form, ps + (1 - p)(1 - c), is kept unless it stacks fractions or tidies much shorter."""
    steep = any(p.exp.is_Integer and abs(p.exp) > HIGHEST_TIDIED_POWER for p in value.atoms(Pow))
    if value.is_Rational or steep or size(value) > LONGEST_TIDIED:
        return value
    neat = tidy(value, known)
    below = [p.base for p in value.atoms(Pow) if p.exp == -1]
    stacked = any(not number.is_Integer for base in below for number in base.atoms(Rational))
    return neat if value.is_number or stacked or 4 * size(neat) <= 3 * size(value) else value


def exact(stated: Problem, asked: Quantity, settled: Settled, wording: Wording, *, boxed: bool) -> Lesson:
    """The textbook's working if there is one. Letters tied by an equation are kept as they were stated."""
    chance, odds = Chance.of(asked), asked.kind == "odds"
    tied = any(need.relation == "=" for need in settled.needs) and not settled.problem.stand_ins
    problem = stated if tied else settled.problem
    known = settled.problem.known.given(*settled.needs)

    def may_divide(divisor: Expr, parts: Sequence[Proof]) -> bool:
        """The question takes its own condition to be possible."""
        if divisor.is_Rational or (parts[-1].chance == Chance(chance.given) and parts[-1].value == divisor):
            return True
        divisor = substitute(divisor, settled.values)
        return not is_zero(divisor, known) and not nonzero(divisor, known)

    textbook = Textbook(problem, lambda value: shortened(value, problem.known), may_divide)
    proof = textbook.prove(chance)
    steps = _preliminaries(settled, wording)
    if proof is None or not _agrees(proof.value, settled):
        value = tidy(settled.low, problem.known) if size(settled.low) < 10 * LONGEST_TIDIED else settled.low
        steps += _by_atoms(chance, settled, value, wording, boxed=boxed and not odds)
        proof = Proof(chance, value)
    elif not odds and (boxed or proof.move):
        steps += written(proof, wording, boxed=boxed)
    if odds:
        answer = _odds(proof, textbook)
        return Lesson(answer.value, steps + written(answer, wording, boxed=boxed, kind="odds"), {})
    if not (boxed and proof.move and proof.move.rule == "Bayes' rule"):
        return Lesson(proof.value, steps, {})
    tables, presented = tabulated(chance, textbook, wording)
    return Lesson(proof.value, steps + presented, tables)


def _agrees(value: Expr, settled: Settled) -> bool:
    ours = [letter for letter, _ in settled.problem.stand_ins]
    return not value.has(*ours) and (value == settled.low or not settled.low.is_Rational)


def _odds(proof: Proof, textbook: Textbook) -> Proof:
    """Posterior odds are prior odds times the likelihood ratio."""

    def updated(prior: Shown, other: Shown, likelihood: Shown, otherwise: Shown) -> Shown:
        return dotted(Over(prior, other), Over(likelihood, otherwise))

    def defined(p: Shown) -> Shown:
        return Over(p, Minus(S.One, p))

    if proof.value == 1:
        return Proof(proof.chance, S.Infinity, Move("a certain event", (), lambda _: S.Infinity), (proof,))
    event, given = proof.chance
    move, parts = Move("definition of odds", (), defined), [proof]
    if proof.move and proof.move.rule == "Bayes' rule":
        wanted = (Chance(event), Chance(~event), Chance(given, event), Chance(given, ~event))
        if len(found := list(filter(None, map(textbook.prove, wanted)))) == len(wanted):
            move, parts = Move("Bayes' rule for odds", (), updated), found
    value = expression(move.formula(*(part.value for part in parts)))
    return Proof(proof.chance, textbook.simplify(value), move, tuple(parts))


def _preliminaries(settled: Settled, wording: Wording) -> list[Step]:
    problem = settled.problem
    steps: list[Step] = [say("Write {} for {}.", u, wording.chance(c)) for u, c in problem.stand_ins]
    for letter, zero, values in settled.forced:
        roots = [equation(letter, value) for value in values]
        if all(value.is_number for value in values) or letter in dict(problem.stand_ins):
            curved = zero.has(Pow) and len(zero.free_symbols) == 1
            first = say("{}, and so ", equation(zero, S.Zero)) if curved else ""
            steps.append(say("The facts can all hold only if {}{}.", first, listed(roots, "or")))
    odds = [f for f in problem.facts if any(q.kind == "odds" for q in f.source.atoms(Quantity))]
    if rows := tuple(equation(wording.chance(f.chance), f.value) for f in odds[:MOST_WRITTEN] if f.chance):
        steps += [say("As probabilities, the stated odds are"), Display(rows)]
    return steps


def _by_atoms(chance: Chance, settled: Settled, value: Expr, wording: Wording, *, boxed: bool) -> list[Step]:
    """Where no short chain of rules was found. The joint distribution is shown if it is small and settled."""
    joint, atoms = settled.joint, settled.joint.space.atoms
    steps: list[Step] = [say("Each fact is an equation in the probabilities of the possible cases.")]
    cases = [atoms.event(atom) for atom in islice(members(atoms.everything), MOST_ATOMS_SHOWN + 1)]
    whole = len(cases) <= MOST_ATOMS_SHOWN and not (joint.space.folded or joint.residuals or joint.pending)
    shares = {case: joint.value(Chance(case).blend) for case in cases} if whole else {}
    if not shares or None in shares.values():
        lines = result_lines(value, say("eliminate the unknowns"), boxed=boxed)
    else:
        table = {case: tidy(share, settled.problem.known) for case, share in shares.items()}
        rows = tuple((wording.event(case), share) for case, share in table.items())
        steps += [say("Solving them gives:"), Table(("Case", "Probability"), rows, ("Total", S.One))]
        top, bottom = (
            Plus(tuple(share for case, share in table.items() if atoms.mask(case & event)))
            for event in (chance.event & chance.given, chance.given)
        )
        added = Line(top if chance.given == SURE else Over(top, bottom), say("add the cases"))
        lines = (added, *result_lines(value, boxed=boxed))
    return [*steps, say("Therefore"), Chain(wording.chance(chance), lines)]


def bounded(question: Expr, blend: Blend, settled: Settled, wording: Wording) -> Lesson:
    """Bounds, and what is missing. A blend of open probabilities may still be settled."""
    ends = [settled.low, settled.high]
    if isinstance(question, Quantity) and question.kind == "odds":
        ends = [S.Infinity if p == 1 else p / (1 - p) for p in ends]
    low, high = (tidy(end, settled.problem.known) for end in ends)
    asked, steps = wording.renamed(question), _preliminaries(settled, wording)
    if low == high:
        return Lesson(low, [*steps, say("The unknowns cancel, leaving"), Chain(asked, result_lines(low))], {})
    steps.append(say("The facts do not determine {}.", asked))
    if not settled.joint.residuals:
        steps += _advice(blend, settled, wording)
    bounds = Display((Equation((low, asked, high), "≤"),), boxed=True)
    steps += [say("Over all the distributions that the facts allow,"), bounds]
    if all(end.is_finite and end.is_number for end in (low, high)) and not all(
        (end * 10**4).is_Integer for end in (low, high)
    ):
        steps.append(say("That is, roughly, from {} to {}.", Rounded(low), Rounded(high)))
    return Lesson(Interval(low, high), steps, {})


def _advice(blend: Blend, settled: Settled, wording: Wording) -> list[Step]:
    """What would settle the question, and how it depends on the one probability that is missing."""
    problem = settled.problem
    steps: list[Step] = []
    if causes := gaps.unstated_partition(problem):
        statement = f"partition({', '.join(causes)})"
        return [say("That events exclude each other is never assumed; if these do, state {}.", statement)]
    if wanted := gaps.missing(problem, blend, settled.joint):
        steps.append(say("Giving {} would settle it.", listed([wording.chance(c) for c in wanted])))
    if guess := gaps.unstated_independence(problem, blend):
        sides = (", ".join(map(str, side)) for side in (guess.operands, guess.given) if side)
        statement = f"independent({' | '.join(sides)})"
        steps.append(say("Independence is never assumed; if it holds, state {}.", statement))
    if len(wanted) != 1 or blend.chance is None:
        return steps
    lettered, letter = problem.naming(wanted[0])
    proof = Textbook(lettered).prove(blend.chance)
    if proof is None or proof.move is None:
        return steps
    naming = say("Write {} for {}.", letter, wording.chance(wanted[0]))
    return [*steps, naming, *written(proof, wording, boxed=False)]
