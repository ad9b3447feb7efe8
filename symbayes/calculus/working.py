"""A solved integral, and its lines: each shows the whole of it after one more move."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import sympy
from sympy import Add, Expr, S

from symbayes.algebra.conditions import Condition
from symbayes.algebra.terms import Term
from symbayes.calculus.kernel import Part
from symbayes.calculus.move import Move
from symbayes.display.step import Chain, Line, Prose, Step, say
from symbayes.display.tree import Across, Plus, Shown, Times

# A line with more integrals than this is unreadable, so they are done "term by term" in one line.
MOST_TERMS = 3


@dataclass(frozen=True, eq=False)
class Solved:
    """A part, the move that was made on it, and how each of the move's parts was solved."""

    part: Part
    move: Move
    children: tuple[Solved, ...]
    needs: tuple[Condition, ...]
    poles: tuple[Condition, ...]

    @cached_property
    def value(self) -> Expr:
        return self.part.constant.expr * Add(self.move.value, *(child.value for child in self.children))

    def moves(self) -> list[Move]:
        return [self.move, *(move for child in self.children for move in child.moves())]


class _Entry(NamedTuple):
    """One term of a line: a constant times what is `shown`, which is an integral if it is still `open`."""

    constant: Term
    shown: Shown
    open: Solved | None = None


def _entry(constant: Term, solved: Solved) -> _Entry:
    return _Entry(constant * solved.part.constant, solved.part.kernel.shown(), solved)


def _total(entries: list[_Entry]) -> Shown:
    terms = tuple(
        Times((entry.constant, entry.shown), apart=not isinstance(entry.shown, Across)) for entry in entries
    )
    return terms[0] if len(terms) == 1 else Plus(terms) if terms else S.Zero


def _advanced(entry: _Entry) -> list[_Entry]:
    assert entry.open
    move = entry.open.move
    shown = move.value if move.shown is None else move.shown
    done = [] if shown is S.Zero else [_Entry(entry.constant, shown)]
    return done + [_entry(entry.constant, child) for child in entry.open.children]


def _one_reason(reasons: list[Prose | None]) -> Prose | None:
    """The reason that the terms share, without whatever is particular to one of them."""
    first = reasons[0]
    if first is None or all(reason == first for reason in reasons):
        return first
    words = first.template.partition(",")[0]
    return say("likewise for each term" if "{}" in words else words)


def lines_of(solved: Solved, value: Expr) -> tuple[tuple[Step, ...], tuple[Line, ...]]:
    """The preamble, and the lines that lead from the part's integral to its tidy value."""
    entries = [_entry(Term(), solved)]
    lines = []
    if not solved.move.before and entries[0].constant.expr is not S.One:
        lines.append(Line(_total(entries), say("take out the constant"), detail=True))
    while waiting := [entry.open for entry in entries if entry.open]:
        # Rearrangements go first, so that the terms reach their master identities together.
        first = next((s for s in waiting if s.children), waiting[0]).move
        chosen = [s for s in waiting if s.move.reason.template == first.reason.template]
        if all(len(s.move.before) == len(first.before) for s in chosen):
            for i in range(len(first.before)):
                written = [
                    e._replace(shown=e.open.move.before[i].right) if e.open in chosen else e for e in entries
                ]
                reason = _one_reason([s.move.before[i].reason for s in chosen])
                lines.append(Line(_total(written), reason, detail=first.before[i].detail))
        entries = [new for e in entries for new in (_advanced(e) if e.open in chosen else [e])]
        if sum(entry.open is not None for entry in entries) > MOST_TERMS:
            masters = [move for move in solved.moves() if not move.parts and move.value is not S.Zero]
            name = masters[0].reason.template.partition(",")[0] if masters else "{}"
            lines.append(Line(value, say("term by term" if "{}" in name else f"{name}, term by term")))
            break
        lines.append(Line(_total(entries), _one_reason([s.move.reason for s in chosen])))
    else:
        lines.append(Line(value, _closing_reason(solved, value)))
    preamble: list[Step] = []
    stated: list[tuple[Step, ...]] = []
    for move in solved.moves():
        if move.preamble not in stated:
            stated.append(move.preamble)
            preamble += move.preamble
    return tuple(preamble), tuple(lines)


def _closing_reason(solved: Solved, value: Expr) -> Prose:
    finishes = [move.finish for move in solved.moves() if move.finish]
    if len(finishes) == 1 and not value.has(sympy.gamma, sympy.beta):
        return finishes[0]
    return say("simplify")


def chain_of(solved: Solved, value: Expr) -> tuple[tuple[Step, ...], Chain]:
    preamble, lines = lines_of(solved, value)
    return preamble, Chain(solved.part.shown(), lines)
