"""Bounds in terms of letters, by Fourier-Motzkin elimination."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence

from symbayes.events.field import Number
from symbayes.events.linear import CONSTANT, Form, add_multiple

MOST_ROWS = 200


def project(forms: Sequence[Form], kept: int, sign: Callable[[Number], int | None]) -> list[Form] | None:
    """What it takes of one unknown and the letters for all the forms to be zero or more.

    A row that combines more than k + 1 of the originals after k eliminations is redundant (Chernikov's rule).
    None where a coefficient's sign is not known, or there are too many rows.
    """
    rows = [(form, frozenset([i])) for i, form in enumerate(forms)]
    eliminated = 0
    while counts := Counter(u for form, _ in rows for u in form if u not in (kept, CONSTANT)):
        unknown = min(counts, key=lambda u: (counts[u], u))
        sides: dict[int | None, list[tuple[Form, frozenset[int]]]] = {1: [], 0: [], -1: [], None: []}
        for row in rows:
            sides[sign(row[0][unknown]) if unknown in row[0] else 0].append(row)
        if sides[None] or len(sides[1]) * len(sides[-1]) > MOST_ROWS:
            return None
        eliminated += 1
        rows = [({u: c for u, c in form.items() if u != unknown}, origin) for form, origin in sides[0]]
        rows += [
            (add_multiple(dict(low), -low[unknown] / high[unknown], high), first | second)
            for low, first in sides[1]
            for high, second in sides[-1]
            if len(first | second) <= eliminated + 1
        ]
    return [form for form, _ in rows if form]
