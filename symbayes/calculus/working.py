"""A solved integral, and its lines: each shows the whole of it after one more move."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, pairwise
from typing import Any, NamedTuple

import sympy
from sympy import Add, Expr, S

from symbayes.algebra.build import product, sum_of
from symbayes.algebra.conditions import Condition
from symbayes.algebra.contents import holds
from symbayes.algebra.terms import Term
from symbayes.algebra.tidy import size
from symbayes.calculus.kernel import Part
from symbayes.calculus.move import Move, Rule
from symbayes.display.step import Chain, Line, Prose, Step, say
from symbayes.display.tree import Across, Node, Plus, Shown, Times
from symbayes.remembered import remembered

# A line with more integrals than this is unreadable, so they are done "term by term" in one line.
MOST_TERMS = 3


@dataclass(frozen=True, eq=False)
class Solved:
    """A part, the move that was made on it, and how each of the move's parts was solved."""

    part: Part
    rule: Rule
    move: Move
    children: tuple[Solved, ...]
    needs: tuple[Condition, ...]
    poles: tuple[Condition, ...]

    @remembered
    def value(self) -> Expr:
        return product(
            self.part.constant.expr, sum_of(self.move.value, *(child.value for child in self.children))
        )

    def terms(self) -> list[Expr]:
        """The value, as a sum."""
        own = [] if self.move.value is S.Zero else Add.make_args(self.move.value)
        below = (term for child in self.children for term in child.terms())
        return [product(self.part.constant.expr, term) for term in (*own, *below)]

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


def _one_reason(reasons: list[Prose | None], plural: str | None = None) -> Prose | None:
    """One reason for several terms, without whatever is particular to one of them."""
    if all(reason == reasons[0] for reason in reasons):
        return reasons[0]
    openings = (reason.template.partition(",")[0] for reason in reasons if reason)
    return say(plural or next((words for words in openings if "{}" not in words), "likewise for each term"))


def _rewritten(entries: list[_Entry], chosen: list[Solved]) -> Iterator[Line]:
    """The lines that lead up to a move which the chosen terms make together."""
    for forms in zip(*(solved.move.before for solved in chosen), strict=True):
        new = {solved: form.right for solved, form in zip(chosen, forms, strict=True)}
        written = [
            entry._replace(shown=new.get(entry.open, entry.shown)) if entry.open else entry
            for entry in entries
        ]
        yield Line(_total(written), _one_reason([form.reason for form in forms]), detail=forms[0].detail)


def _lines(solved: Solved, value: Expr) -> Iterator[Line]:
    entries = [_entry(Term(), solved)]
    if not solved.move.before and entries[0].constant.expr not in (1, -1):
        yield Line(_total(entries), say("take out the constant"), detail=True)
    while waiting := [entry.open for entry in entries if entry.open]:
        if len(waiting) > MOST_TERMS:
            words = next(move for move in waiting[0].moves() if not move.parts).reason.template.partition(
                ","
            )[0]
            yield Line(
                value, say("term by term" if "{}" in words or len(words) > 24 else f"{words}, term by term")
            )
            return
        # The terms with furthest to go move first, so that they reach their master identities together.
        first = max(waiting, key=lambda s: len(s.moves()))
        chosen = [s for s in waiting if s.rule is first.rule and len(s.move.before) == len(first.move.before)]
        yield from _rewritten(entries, chosen)
        entries = [
            new for entry in entries for new in (_advanced(entry) if entry.open in chosen else [entry])
        ]
        reason = _one_reason([s.move.reason for s in chosen], max(s.move.plural or "" for s in chosen))
        finished = (not first.move.finish or holds(value, sympy.gamma, sympy.beta)) and size(value) >= size(
            first.move.value
        )
        if len(entries) < 2 and not first.children and finished and solved.value == value:
            yield Line(value, reason)
            return
        if sum(entry.open is not None for entry in entries) <= MOST_TERMS:
            yield Line(_total(entries), reason, detail=first.move.detail)
    yield Line(value, _closing_reason(solved, value))


def lines_of(solved: Solved, value: Expr) -> tuple[tuple[Step, ...], tuple[Line, ...]]:
    """The preamble, and the lines that lead from the part's integral to its tidy value."""
    lines = list(_lines(solved, value))
    # Where two lines running would collect the same powers, the second is enough.
    kept = [line for line, after in pairwise(lines) if line.reason != after.reason] + lines[-1:]
    preambles: list[tuple[Step, ...]] = []
    for move in solved.moves():
        if move.preamble not in preambles:
            preambles.append(move.preamble)
    return tuple(chain.from_iterable(preambles)), tuple(kept)


def _closing_reason(solved: Solved, value: Expr) -> Prose:
    finishes = [move.finish for move in solved.moves() if move.finish]
    if len(finishes) == 1 and not holds(value, sympy.gamma, sympy.beta):
        return finishes[0]
    return say("simplify")


def chain_of(solved: Solved, value: Expr) -> tuple[tuple[Step, ...], Chain]:
    """The same as a chain of its own, whose left side already has its powers collected."""
    if not solved.children and solved.move.shown is not None:
        solved = replace(solved, move=replace(solved.move, before=()))
    preamble, lines = lines_of(solved, value)
    return preamble, _comparable(Chain(solved.part.shown(), lines))


def _comparable(shown: Any) -> Any:
    """With expressions in place of terms, so that the same working, met twice, is seen to be the same."""
    if isinstance(shown, Term):
        return shown.expr
    if isinstance(shown, Node | Chain | Line):
        return type(shown)(*(_comparable(part) for part in vars(shown).values()))
    return tuple(map(_comparable, shown)) if type(shown) is tuple else shown
