"""Events as their author writes them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import chain, count

from sympy import Basic, Not, Symbol

from symbayes.algebra.build import substitute
from symbayes.algebra.quantities import Quantity, quantity
from symbayes.display.render import formula
from symbayes.display.step import Display, Step, Voice, say
from symbayes.display.tree import equation
from symbayes.events.logic import SURE, Event, formula_of, natural
from symbayes.events.problem import Chance

MOST_WRITTEN = 6


@dataclass
class Wording:
    """`opposites` are names such as T- that stand for a complement. A long event gets a new letter."""

    opposites: Mapping[Basic, Basic]
    taken: set[str]
    voice: Voice
    letters: dict[Event, Symbol] = field(default_factory=dict)
    complemented: set[str] = field(default_factory=set)

    def renamed(self, expr: Basic) -> Basic:
        return substitute(expr, {opposite: name for name, opposite in self.opposites.items()})

    def text(self, expr: Basic) -> str:
        return formula(self.renamed(expr), self.voice, "text")

    def in_full(self, event: Event) -> Basic:
        return self.renamed(formula_of(event))

    def event(self, event: Event) -> Basic:
        if len(event.names) <= MOST_WRITTEN:
            shown = self.in_full(event)
            self.complemented |= {complement.args[0].name for complement in shown.atoms(Not)}
            return shown
        if ~event in self.letters:
            return Not(self.letters[~event])
        choices = map(Symbol, chain("EFG", (f"E{i}" for i in count(1))))
        free = (s for s in choices if s.name not in self.taken and s not in self.letters.values())
        return self.letters.setdefault(event, next(free))

    def chance(self, chance: Chance, kind: str = "P") -> Quantity:
        given = [self.event(chance.given)] if chance.given != SURE else []
        return quantity(kind, self.event(chance.event), given=given)

    def introduced(self) -> list[Step]:
        """The sentences that explain the notation used so far."""
        steps: list[Step] = []
        if self.complemented:
            name = Symbol(min(sorted(self.complemented), key=natural))
            more = ", and so on" if len(self.complemented) > 1 else ""
            steps.append(say(f"Write {{}} for the complement of {{}}{more}.", Not(name), name))
        for event, letter in self.letters.items():
            if run := _run(event):
                how = "every one" if event.kind == "all" else "at least one"
                words = f"Write {{}} for the event that {how} of {{}}, {{}}, ..., {{}} occurs."
                steps.append(say(words, letter, *run))
            else:
                steps += [say("Write"), Display((equation(letter, self.in_full(event)),))]
        return steps


def _run(event: Event) -> tuple[Symbol, ...]:
    """The first, second and last of parts that are numbered in a row, as T1, T2, ..., T20 are."""
    names = sorted(event.names, key=natural)
    stem, first = natural(names[0])[0]
    in_a_row = names == [f"{stem}{first + i}" for i in range(len(names))]
    plain = in_a_row and all(part.kind == "is" for part in event.parts)
    return tuple(map(Symbol, (*names[:2], names[-1]))) if plain else ()
