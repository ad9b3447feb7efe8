"""Every joint distribution that the facts allow, and the range of a probability over them.

A fact such as P(A | B) = c is linear in the atoms' probabilities: P(A ∩ B) - c P(B) = 0. Independence is not,
but it becomes so once one of its factors is known. What never does is left `pending`.
"""

from __future__ import annotations

import copy
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import sympy
from sympy import Expr, Mul, S

from symbayes.algebra.conditions import Condition, nonnegative, positive
from symbayes.algebra.tidy import extreme, is_zero, size, tidy
from symbayes.errors import NoClosedForm
from symbayes.events.atoms import Space, independent_chance
from symbayes.events.field import Field, Number
from symbayes.events.linear import CONSTANT, Form, Tableau, add_multiple
from symbayes.events.logic import SURE, Event, all_of
from symbayes.events.problem import Blend, Chance, Fact, Problem
from symbayes.events.projection import project

MOST_MULTIPLIED_OUT = 4
LONGEST_BOUNDS = 100
_ASKED = -2
_SCALE = -3


class Conflict(Exception):
    """No joint distribution satisfies the facts. This one, if any, was the last straw."""

    def __init__(self, fact: Fact | None = None) -> None:
        self.fact = fact


class Product(NamedTuple):
    """The probability that all these events occur in the cell is the product of theirs."""

    events: tuple[Event, ...]
    cell: Event


class Joint:
    """With letters, the solution holds where no `pivots` and all `residuals` are zero. `presumed` is then
    what the letters must satisfy for the facts to be consistent, and the `doubtful` divisors may be zero.
    """

    def __init__(self, problem: Problem, asked: Sequence[Blend]) -> None:
        for fact in problem.facts:
            if fact.chance and fact.value.is_number and not (fact.value.is_real and 0 <= fact.value <= 1):
                raise Conflict(fact)
        self.space = Space(problem, [event for blend in asked for event in blend.events])
        facts = [fact for fact in problem.facts if fact not in self.space.spent]
        self._prepare([*asked, *(fact.blend for fact in facts)], [fact.value for fact in facts])
        self.known = problem.known.given(*map(positive, self.numbers.veils))
        self.tableau = Tableau(self.numbers)
        self.doubtful: list[Expr] = []
        self.pivots: list[Expr] = []
        self.residuals: list[Expr] = []
        self.presumed: list[Condition] = []
        self.possible = {self.space.atoms.mask(g) for f in problem.facts if self._is_core(g := f.blend.given)}
        self.pending: list[Product] = []
        try:
            self._solve(problem, facts)
        except Conflict:
            # That was for letters in general. The facts may yet hold where a divisor vanishes.
            ends = [u * (1 - u) for u, _ in problem.stand_ins if any(fact.value.has(u) for fact in facts)]
            if (exceptional := Mul(*self.pivots, *ends)).is_number:
                raise
            self.residuals.append(exceptional)
        if self.doubtful and not self.residuals and any(self.is_impossible(blend.given) for blend in asked):
            self.residuals.append(Mul(*self.doubtful))

    def _solve(self, problem: Problem, facts: Sequence[Fact]) -> None:
        self._equate(add_multiple(self.form(SURE), -self.numbers.one, {CONSTANT: self.numbers.one}))
        for fact in sorted(facts, key=lambda fact: fact.blend.given != SURE):
            top, bottom = self._quotient(fact.blend)
            self._equate(add_multiple(top, -self.numbers.of(fact.value), bottom), fact)
        self.pending = [
            Product(events, cell)
            for independence in problem.independences
            for core in [[event for event in independence.events if self._is_core(event)]]
            for cell in independence.cells
            for length in range(2, len(core) + 1)
            for events in combinations(core, length)
        ]
        self._linearise(thorough=self.numbers.numeric)
        if not self.residuals:
            self._require_feasible()
            for fact in {fact.blend.given: fact for fact in problem.facts}.values():
                if self.is_impossible(fact.blend.given):
                    raise Conflict(fact)

    def form(self, event: Event) -> Form:
        if self._is_core(event) or event not in self._coefficients:
            return dict.fromkeys(self.space.coefficients(event, independent_chance), self.numbers.one)
        return {atom: self.numbers.of(value) for atom, value in self._coefficients[event].items()}

    def fixed(self, blend: Blend) -> Expr | None:
        """The value, where the equations alone settle it."""
        number = self._ratio(*self._quotient(blend))
        return None if number is None else self.numbers.expr(number)

    def value(self, blend: Blend) -> Expr | None:
        """The value, if there is only one."""
        low, high = self.range(blend) if self.numbers.numeric else (self.fixed(blend),) * 2
        return low if low == high else None

    def is_impossible(self, event: Event) -> bool:
        form = self.tableau.reduced(self.form(event))
        if self.numbers.numeric:
            return not (form.get(CONSTANT) or self.tableau.greatest(form, {CONSTANT: self.numbers.one}))
        values = map(self.numbers.veiled, form.values())
        return all(value.is_number and is_zero(value, self.known) for value in values)

    def range(self, blend: Blend) -> tuple[Expr, Expr]:
        """The least and greatest values, but for what is pending. The condition must not be impossible."""
        if (value := self.fixed(blend)) is not None:
            return value, value
        top, bottom = self._quotient(blend)
        if not self.numbers.numeric:
            return self._lettered_range(top, bottom)
        self.is_impossible(blend.given)
        low = -self.tableau.greatest(add_multiple({}, -self.numbers.one, top), bottom)
        return self.numbers.expr(low), self.numbers.expr(self.tableau.greatest(top, bottom))

    def supposing(self, chance: Chance, value: Expr) -> Joint:
        """With one more equation, whether or not any distribution then satisfies them all."""
        other = copy.copy(self)
        other.tableau, other.pivots, other.residuals, other.doubtful = self.tableau.copy(), [], [], []
        other._equate(other._zero(chance.event, chance.given, self.numbers.of(value)))
        other._linearise(thorough=False)
        return other

    def _prepare(self, blends: Sequence[Blend], values: Sequence[Expr]) -> None:
        events = dict.fromkeys(
            event for blend in blends for event in blend.events if not self._is_core(event)
        )
        self._coefficients = {event: self.space.coefficients(event, independent_chance) for event in events}
        found = [(len(e.names), value) for e, table in self._coefficients.items() for value in table.values()]
        self.numbers = Field(
            [*values, *(c for blend in blends for _, c in blend.terms), *(value for _, value in found)],
            hidden=(value for names, value in found if names > MOST_MULTIPLIED_OUT),
        )

    def _is_core(self, event: Event) -> bool:
        return event.names.isdisjoint(self.space.folded)

    def _quotient(self, blend: Blend) -> tuple[Form, Form]:
        top: Form = {}
        for event, coefficient in blend.terms:
            add_multiple(top, self.numbers.of(coefficient), self.form(event & blend.given))
        return top, {CONSTANT: self.numbers.one} if blend.given == SURE else self.form(blend.given)

    def _zero(self, event: Event, given: Event, value: Number) -> Form:
        return add_multiple(self.form(event & given), -value, self.form(given))

    def _ratio(self, top: Form, bottom: Form) -> Number | None:
        top, bottom = self.tableau.reduced(top), self.tableau.reduced(bottom)
        if not bottom:
            return None
        first = min(bottom)
        value = top.get(first, self.numbers.zero) / bottom[first]
        if add_multiple(top, -value, bottom):
            return None
        # A condition's own probability is taken not to be zero, but one of its several coefficients may be.
        if not self.numbers.numeric and first != max(bottom) and not any(map(self._sign, bottom.values())):
            self.doubtful.append(self.numbers.expr(bottom[first]))
        return value

    def _sign(self, number: Number) -> int | None:
        value = self.numbers.veiled(number)
        return 0 if value.is_number and is_zero(value, self.known) else self.known.sign(value)

    def _equate(self, zero: Form, fact: Fact | None = None) -> None:
        """Divide by a number if possible, or else by something known not to be zero."""
        zero = self.tableau.reduced(zero)
        unknowns = sorted(zero.keys() - {CONSTANT}, reverse=True)
        pivot = next((u for u in unknowns if self.numbers.is_rational(zero[u])), None)
        if pivot is None:
            signs = {u: self._sign(coefficient) for u, coefficient in zero.items()}
            zero = {u: coefficient for u, coefficient in zero.items() if signs[u] != 0}
            pivot = min((u for u in unknowns if u in zero), key=lambda u: signs[u] is None, default=None)
            if pivot is not None:
                self.pivots.append(self.numbers.expr(zero[pivot]))
                self.doubtful += self.pivots[-1:] if signs[pivot] is None else []
        if pivot is not None:
            self.tableau.solve(zero, pivot)
        elif zero and not is_zero(residual := self.numbers.expr(zero[CONSTANT]), self.known):
            if residual.is_number:
                raise Conflict(fact)
            self.residuals.append(residual)

    def _linearise(self, *, thorough: bool) -> None:
        """Being `thorough` also finds the factors that only the atoms' signs settle."""
        while True:
            before = self.pending
            self.pending = [product for product in before if not self._impose(product, thorough=False)]
            if len(self.pending) == len(before) and thorough:
                self.pending = [p for p in before if len(p.events) > 2 or not self._impose(p, thorough=True)]
            if len(self.pending) == len(before):
                return

    def _impose(self, product: Product, *, thorough: bool) -> bool:
        """A is independent of B if its chance is the same given B as not: so is any one of those known?"""
        cell = product.cell
        if thorough:
            self._require_feasible()
            if self.is_impossible(cell):
                return True
        for i, event in enumerate(product.events):
            rest = all_of(product.events[:i] + product.events[i + 1 :])
            for given in (cell, rest & cell, ~rest & cell):
                if given is not cell and self.space.atoms.mask(given) not in self.possible:
                    continue
                value = self._ratio(self.form(event & given), self.form(given))
                if value is None and thorough and not self.is_impossible(given):
                    only = self.value(Chance(event, given).blend)
                    value = None if only is None else self.numbers.of(only)
                if value is not None:
                    self._equate(self._zero(event, cell, value))
                    self._equate(self._zero(event, rest & cell, value))
                    return True
        return not self.tableau.reduced(self.form(cell))

    def _require_feasible(self) -> None:
        if self.numbers.numeric:
            if not self.tableau.make_feasible():
                raise Conflict
            return
        for form in project(self._signs_of_atoms(), CONSTANT, self._sign) or ():
            condition = nonnegative(self.numbers.expr(form[CONSTANT]))
            if (holds := self._sign(form[CONSTANT]) == 0 or self.known.decide(condition)) is False:
                raise Conflict
            self.presumed += [] if holds else [condition]

    def _signs_of_atoms(self) -> list[Form]:
        """The forms that must not be negative."""
        free = sorted({u for row in self.tableau.rows.values() for u in row} - {CONSTANT})
        return [*filter(None, self.tableau.rows.values()), *({u: self.numbers.one} for u in free)]

    def _lettered_range(self, top: Form, bottom: Form) -> tuple[Expr, Expr]:
        """Rescale the atoms so that the bottom is 1, which makes the ratio linear, and project onto it."""
        one = self.numbers.one

        def scaled(form: Form) -> Form:
            return {_SCALE if u == CONSTANT else u: c for u, c in self.tableau.reduced(form).items()}

        rescaled = Tableau(self.numbers)
        for zero in ({**scaled(bottom), CONSTANT: -one}, {**scaled(top), _ASKED: -one}):
            zero = rescaled.reduced(zero)
            pivot = next(
                (u for u in sorted(zero) if u not in (CONSTANT, _ASKED) and self._sign(zero[u])), None
            )
            if pivot is None:
                raise _unbounded()
            rescaled.solve(zero, pivot)
        forms = [rescaled.reduced(scaled(form)) for form in (*self._signs_of_atoms(), {CONSTANT: one})]
        if (rows := project(forms, _ASKED, self._sign)) is None:
            raise _unbounded()
        ends: dict[int | None, list[Expr]] = {1: [], 0: [], -1: [], None: []}
        for row in (row for row in rows if _ASKED in row):
            side = ends[self._sign(row[_ASKED])]
            end = self.numbers.expr(-row[CONSTANT] / row[_ASKED]) if CONSTANT in row else S.Zero
            side += [end] * (end not in side)
        if ends[None] or sum(map(size, ends[1] + ends[-1])) > LONGEST_BOUNDS:
            raise _unbounded()
        known = self.known.given(*self.presumed)
        low, high = ([tidy(end, self.known) for end in ends[side]] for side in (1, -1))
        return extreme(sympy.Max, low, known), extreme(sympy.Min, high, known)


def _unbounded() -> NoClosedForm:
    return NoClosedForm("The facts leave this open. Give the letters values, and its bounds can be found")
