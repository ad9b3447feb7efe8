"""A proof by the textbook's rules, written out as steps."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import sympy
from sympy import Expr, S

from symbayes.display.step import Chain, Display, Line, Prose, Step, say
from symbayes.display.tree import Applied, Over, Plus, Rounded, Shown, Times, equation, expression
from symbayes.events.logic import IMPOSSIBLE, SURE
from symbayes.events.rules import Proof
from symbayes.events.wording import MOST_WRITTEN, Wording


def result_lines(value: Expr, reason: Prose | None = None, *, boxed: bool = True) -> tuple[Line, ...]:
    """The last line, and beside an exact number that is the answer its rounding."""
    if boxed and value.is_number and value.is_finite and not value.is_Integer:
        return Line(value, reason, boxed=True), Line(Rounded(value), None, "≈", boxed=True)
    return (Line(value, reason, boxed=boxed),)


def written(proof: Proof, wording: Wording, *, boxed: bool, kind: str = "P") -> list[Step]:
    """Complements of stated values first, then each probability before those that use it."""
    earlier = {p.chance: p for part in proof.parts for p in _in_order(part)}
    derived = [(p.move.rule, p) for p in earlier.values() if p.move]
    small = [p for rule, p in derived if rule == "complement rule" and not p.parts[0].move]
    steps: list[Step] = []
    if small:
        rows = tuple(equation(wording.chance(p.chance), *_sides(p, wording)) for p in small[:MOST_WRITTEN])
        more = [say("and likewise for the others.")] if len(small) > MOST_WRITTEN else []
        steps += [say("By the complement rule,"), Display(rows, end="," if more else "."), *more]
    done, uses = {p.chance for p in small}, Counter[str]()
    for rule, each in derived:
        if each.chance not in done:
            uses[rule] += 1
            if uses[rule] <= MOST_WRITTEN:
                steps += [_opening(each, wording), _chain(each, wording, "P", boxed=False)]
            elif uses[rule] == MOST_WRITTEN + 1:
                steps.append(say("The other cases follow in the same way."))
    opening = "The odds are" if kind == "odds" else "Therefore" if steps else "From what is stated,"
    return [*steps, say(opening), _chain(proof, wording, kind, boxed=boxed)]


def _in_order(proof: Proof) -> Iterator[Proof]:
    for part in proof.parts:
        yield from _in_order(part)
    yield proof


def _opening(proof: Proof, wording: Wording) -> Prose:
    event, given = proof.chance
    if given == SURE:
        return say("The probability of {} is", wording.event(event))
    return say("Given {},", wording.event(given))


def _sides(proof: Proof, wording: Wording) -> list[Shown]:
    """The rule in probabilities, then in values, then worked out."""
    assert proof.move is not None
    formula = proof.move.formula
    general = formula(*(_part(part, wording) for part in proof.parts))
    return [general, formula(*(part.value for part in proof.parts)), proof.value]


def _part(proof: Proof, wording: Wording) -> Shown:
    return proof.value if proof.chance.event in (SURE, IMPOSSIBLE) else wording.chance(proof.chance)


def _chain(proof: Proof, wording: Wording, kind: str, *, boxed: bool) -> Chain:
    move, value, lines = proof.move, proof.value, []
    reason: Prose | None = say(move.rule if move else "as stated")
    if move and move.rule == "independence" and proof.parts[0].chance.given != SURE != proof.chance.given:
        reason = say("independence given {}", wording.event(proof.parts[0].chance.given))
    if move and len(proof.parts) <= 2 * MOST_WRITTEN:
        general, filled, _ = _sides(proof, wording)
        lines = [Line(general, reason), Line(filled, say("substitute")), *_multiplied(filled)]
        if expression(filled) == value and not any(part.value.is_number for part in proof.parts):
            lines[-1] = replace(lines[-1], boxed=boxed)
            return Chain(wording.chance(proof.chance, kind), tuple(lines))
        reason = None if value.is_number else say("simplify")
    elif move and move.rule == "independence" and (powers := _powers(proof)):
        lines, reason = [Line(powers, reason)], None
    return Chain(wording.chance(proof.chance, kind), (*lines, *result_lines(value, reason, boxed=boxed)))


def _multiplied(filled: Shown) -> list[Line]:
    """0.018 + 0.049 for 0.90 × 0.02 + 0.05 × 0.98, where all are numbers."""
    if not expression(filled).is_Rational:
        return []
    if isinstance(filled, Plus) and all(isinstance(term, Times) for term in filled.terms):
        return [Line(Plus(tuple(term.expr for term in filled.terms)), say("multiply and add"), detail=True)]
    if isinstance(filled, Over) and isinstance(filled.numerator, Times):
        return [Line(replace(filled, numerator=filled.numerator.expr), say("multiply"), detail=True)]
    return []


def _powers(proof: Proof) -> Shown | None:
    """0.95^200 for a long product of a few different values."""
    times = Counter(part.value for part in proof.parts)
    powers = tuple(Applied(sympy.Pow, (value, S(n))) for value, n in times.items())
    return Times(powers) if len(powers) <= MOST_WRITTEN else None
