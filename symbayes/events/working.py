"""A proof by the textbook's rules, written out as steps."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain, count

import sympy
from sympy import Basic, Expr, Not, S, Symbol

from symbayes.algebra.build import substitute
from symbayes.algebra.quantities import Quantity, quantity
from symbayes.display.step import Chain, Display, Line, Prose, Step, say
from symbayes.display.tree import Applied, Over, Plus, Rounded, Shown, Times, equation, expression
from symbayes.events.logic import IMPOSSIBLE, SURE, Event, formula_of, natural
from symbayes.events.problem import Chance
from symbayes.events.rules import Proof

MOST_WRITTEN = 6


@dataclass
class Wording:
    """Events as their author writes them. A long one gets a letter, which is `introduced` once."""

    opposites: Mapping[Basic, Basic]
    taken: set[str]
    letters: dict[Event, Symbol] = field(default_factory=dict)
    complemented: dict[str, None] = field(default_factory=dict)

    def in_full(self, event: Event) -> Basic:
        return substitute(formula_of(event), {opposite: name for name, opposite in self.opposites.items()})

    def event(self, event: Event) -> Basic:
        if len(event.names) > MOST_WRITTEN:
            if ~event in self.letters:
                return Not(self.letters[~event])
            choices = chain("EFG", (f"E{i}" for i in count(1)))
            fresh = next(n for n in choices if n not in self.taken and Symbol(n) not in self.letters.values())
            return self.letters.setdefault(event, Symbol(fresh))
        shown = self.in_full(event)
        self.complemented |= dict.fromkeys(sorted((n.args[0].name for n in shown.atoms(Not)), key=natural))
        return shown

    def chance(self, chance: Chance, kind: str = "P") -> Quantity:
        given = [self.event(chance.given)] if chance.given != SURE else []
        return quantity(kind, self.event(chance.event), given=given)

    def introduced(self) -> list[Step]:
        steps: list[Step] = []
        if self.complemented:
            name = Symbol(next(iter(self.complemented)))
            more = ", and so on" if len(self.complemented) > 1 else ""
            steps.append(say(f"Write {{}} for the complement of {{}}{more}.", Not(name), name))
        for event, letter in self.letters.items():
            steps += [say("Write"), Display((equation(letter, self.in_full(event)),))]
        return steps


def listed(items: list[Shown]) -> Prose:
    return Prose(" and ".join(filter(None, (", ".join(["{}"] * (len(items) - 1)), "{}"))), tuple(items))


def result_lines(value: Expr, reason: Prose | None = None) -> tuple[Line, ...]:
    """The boxed answer, and beside an exact number its rounding."""
    rounded = (Line(Rounded(value), None, "≈", boxed=True),) * (value.is_number and not value.is_Integer)
    return Line(value, reason, boxed=True), *(rounded if value is not S.Infinity else ())


def written(proof: Proof, wording: Wording, *, boxed: bool) -> list[Step]:
    """Complements of stated values first, then each probability before those that use it."""
    derived = [p for p in {p.chance: p for p in _in_order(proof)}.values() if p.move and p is not proof]
    small = [p for p in derived if p.move and p.move.rule == "complement rule" and not p.parts[0].move]
    steps: list[Step] = []
    if small:
        rows = tuple(equation(wording.chance(p.chance), *_sides(p, wording)) for p in small[:MOST_WRITTEN])
        more = [say("and likewise for the others.")] if len(small) > MOST_WRITTEN else []
        steps += [say("By the complement rule,"), Display(rows, end="," if more else "."), *more]
    rest = [p for p in derived if p not in small]
    for i, each in enumerate(rest):
        alike = sum(other.move.rule == each.move.rule for other in rest[:i] if other.move and each.move)
        if alike < MOST_WRITTEN:
            steps += [_opening(each, wording), _chain(each, wording, boxed=False)]
        elif alike == MOST_WRITTEN:
            steps.append(say("The other cases follow in the same way."))
    opening = say("Therefore" if steps else "From what is stated,")
    return [*steps, opening, _chain(proof, wording, boxed=boxed)]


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


def _chain(proof: Proof, wording: Wording, *, boxed: bool) -> Chain:
    lines: list[Line] = []
    reason: Prose | None = say("as stated")
    if proof.move is not None:
        reason = say(proof.move.rule)
        if proof.move.rule == "independence" and proof.parts[0].chance.given != SURE != proof.chance.given:
            reason = say("independence given {}", wording.event(proof.parts[0].chance.given))
        if len(proof.parts) <= 2 * MOST_WRITTEN:
            general, filled, _ = _sides(proof, wording)
            lines = [Line(general, reason), Line(filled, say("substitute"))]
            lines += [Line(products, say("multiply"), detail=True) for products in _multiplied(filled)]
            reason = None if proof.value.is_number else say("simplify")
        elif proof.move.rule == "independence" and (powers := _powers(proof)):
            lines, reason = [Line(powers, reason)], None
    last = result_lines(proof.value, reason) if boxed else (Line(proof.value, reason),)
    return Chain(wording.chance(proof.chance), (*lines, *last))


def _multiplied(filled: Shown) -> list[Shown]:
    """0.018 + 0.049 for 0.90 × 0.02 + 0.05 × 0.98, where all are numbers."""
    if not expression(filled).is_Rational:
        return []
    if isinstance(filled, Plus) and all(isinstance(term, Times) for term in filled.terms):
        return [Plus(tuple(term.expr for term in filled.terms))]
    if isinstance(filled, Over) and isinstance(filled.numerator, Times):
        return [replace(filled, numerator=filled.numerator.expr)]
    return []


def _powers(proof: Proof) -> Shown | None:
    """0.95^200 for a long product of a few different values."""
    times = Counter(part.value for part in proof.parts)
    powers = tuple(Applied(sympy.Pow, (value, S(n))) for value, n in times.items())
    return Times(powers) if len(powers) <= MOST_WRITTEN else None
