"""Linear equations in unknowns that are not negative: elimination, and the simplex method."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from symbayes.errors import NoClosedForm
from symbayes.events.field import Field, Number

Form = dict[int, Number]
"""A coefficient for each unknown, none of them zero. The constant term is under `CONSTANT`."""

CONSTANT = -1
MOST_WORK = 5_000_000


def add_multiple(form: Form, multiple: Number, other: Mapping[int, Number]) -> Form:
    """Add to the form in place."""
    for unknown, coefficient in other.items():
        total = form[unknown] + multiple * coefficient if unknown in form else multiple * coefficient
        if total:
            form[unknown] = total
        else:
            form.pop(unknown, None)
    return form


@dataclass
class Tableau:
    """Each unknown that the equations have been solved for, as a form in the free ones."""

    numbers: Field
    rows: dict[int, Form] = field(default_factory=dict)
    work: int = 0

    def copy(self) -> Tableau:
        return Tableau(self.numbers, {unknown: dict(row) for unknown, row in self.rows.items()})

    def reduced(self, form: Mapping[int, Number]) -> Form:
        """The same form in the free unknowns."""
        free: Form = {}
        for unknown, coefficient in form.items():
            add_multiple(free, coefficient, self.rows.get(unknown, {unknown: self.numbers.one}))
        return free

    def solve(self, zero: Form, unknown: int, *also: Form) -> None:
        """Solve a reduced equation for this unknown, and put that into the rows and the `also` forms."""
        pivot = -zero[unknown]
        solved = {other: coefficient / pivot for other, coefficient in zero.items() if other != unknown}
        for row in (*self.rows.values(), *also):
            if unknown in row:
                add_multiple(row, row.pop(unknown), solved)
                self.work += len(solved)
        self.rows[unknown] = solved
        if self.work > MOST_WORK:
            raise NoClosedForm(
                "These facts leave too many unknowns to go through. State more of the probabilities"
            )

    def make_feasible(self) -> bool:
        """Move to a corner at which no unknown is negative, if there is one. The least index never cycles."""
        while negative := [unknown for unknown, row in self.rows.items() if row.get(CONSTANT, 0) < 0]:
            leaving = min(negative)
            raising = [unknown for unknown, coefficient in self.rows[leaving].items() if coefficient > 0]
            if not raising:
                return False
            self._exchange(leaving, min(raising))
        return True

    def greatest(self, top: Form, bottom: Form) -> Number:
        """The largest value of top/bottom, from a feasible corner at which the bottom is positive."""
        top, bottom = self.reduced(top), self.reduced(bottom)
        stalled = False
        while True:
            value = top.get(CONSTANT, self.numbers.zero) / bottom[CONSTANT]
            slopes = add_multiple(dict(top), -value, bottom)
            rising = [unknown for unknown, slope in slopes.items() if slope > 0]
            if not rising:
                return value
            entering = min(rising) if stalled else max(rising, key=slopes.__getitem__)
            falling = ((u, row) for u, row in self.rows.items() if entering in row and row[entering] < 0)
            step, leaving = min((row.get(CONSTANT, 0) / -row[entering], u) for u, row in falling)
            stalled = not step
            self.work += len(slopes)
            self._exchange(leaving, entering, top, bottom)

    def _exchange(self, leaving: int, entering: int, *also: Form) -> None:
        self.solve({**self.rows.pop(leaving), leaving: -self.numbers.one}, entering, *also)
