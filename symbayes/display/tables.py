"""Tables that fit the page, with their decimals in line."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TypeAlias

from sympy import Rational

from symbayes.display.blocks import Page
from symbayes.display.boxes import Atom, Box
from symbayes.display.glyphs import words
from symbayes.display.layout import Layout
from symbayes.display.step import Prose, Table, say
from symbayes.display.tree import Rounded, Shown

Parts: TypeAlias = list[str | Box]
MOST_UNFOLDED = 24


def laid(prose: Prose, layout: Layout) -> Parts:
    """Words as they are, and formulas laid out to stand among them."""
    return [part if isinstance(part, str) else layout.inline(part) for part in prose.parts()]


def grids(table: Table, layout: Layout, page: Page) -> Iterator[list[tuple[Parts, ...]]]:
    """The rows from header to total. A wide table comes as several, each with the first column."""
    rows = (table.header, *table.rows, *([table.total] if table.total else []))
    first, *others = zip(*rows, strict=True)
    group = [_column(first, layout)]
    for cells in others:
        cells = (cells[0], *_to_places(cells[1:], layout.style.digits))
        column = _column(cells, _padding(cells[1:], layout))
        if len(group) > 1 and sum(_width(c, page) for c in (*group, column)) > page.room:
            yield list(zip(*group, strict=True))
            del group[1:]
        group.append(column)
    yield list(zip(*(_folded(group, page) if len(others) == 1 and not table.total else group), strict=True))


def spare_room(grid: list[tuple[Parts, ...]], page: Page) -> float | None:
    """What the other columns leave for the last, if that is too little for it."""
    *others, last = (_width(list(column), page) for column in zip(*grid, strict=True))
    return page.room - sum(others) - 2 * page.gutter if sum(others) + last > page.room else None


def _folded(pair: list[list[Parts]], page: Page) -> list[list[Parts]]:
    """Two long columns in up to three parts, side by side."""
    size = len(pair[0]) - 1
    parts = min(3, int(page.room // sum(_width(column, page) for column in pair)))
    if size <= MOST_UNFOLDED or parts < 2:
        return pair
    depth = -(-size // parts)
    padded = [[*column, *[[]] * depth] for column in pair]
    return [[column[0], *column[1 + k * depth :][:depth]] for k in range(parts) for column in padded]


def _column(cells: Sequence[Shown], layout: Layout) -> list[Parts]:
    return [laid(say("{}", cell), layout) for cell in cells]


def _width(column: list[Parts], page: Page) -> float:
    sizes = (sum(page.measure(words(p) if isinstance(p, str) else p) for p in cell) for cell in column)
    return max(sizes) + page.gutter + 2 * page.typeset


def _to_places(cells: Sequence[Shown], digits: int) -> Sequence[Shown]:
    """Rounded numbers to the places of the column's largest. One that would pass for 0 or 1 keeps its own."""
    numbers = {
        c: c.value if isinstance(c, Rounded) else c for c in cells if isinstance(c, Rounded | Rational)
    }
    if not any(isinstance(cell, Rounded) and cell.places is None for cell in cells):
        return cells
    sizes = {cell: abs(float(number)) for cell, number in numbers.items()}
    if not 0.1 <= (largest := max(sizes.values())) < 10**digits:
        return cells
    places = digits - (len(str(int(largest))) if largest > 1 else 0)
    own = {
        c
        for c, size in sizes.items()
        if numbers[c] and (size < 10**-places or 0 < 1 - numbers[c] < 10**-places)
    }
    return [Rounded(numbers[c], places) if c in numbers and c not in own else c for c in cells]


def _padding(cells: Sequence[Shown], layout: Layout) -> Layout:
    """A layout that gives the column's exact decimals as many places as its longest: 0.90, 0.05, 1.00."""
    boxes = {cell: layout.inline(cell) for cell in cells if not isinstance(cell, str | Prose)}
    numerals = {
        cell: box.text.partition(".")
        for cell, box in boxes.items()
        if isinstance(box, Atom) and box.kind == "number"
    }
    places = max((len(decimals) for _, _, decimals in numerals.values()), default=0)
    if not places:
        return layout
    padded = {
        cell: f"{whole}.{decimals.ljust(places, '0')}"
        for cell, (whole, _, decimals) in numerals.items()
        if isinstance(cell, Rational)
    }
    return layout.but(voice=replace(layout.voice, spellings={**layout.voice.spellings, **padded}))
