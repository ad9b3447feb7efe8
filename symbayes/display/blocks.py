"""Chains and displays, fitted to the page as rows of left side, right side and reason."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import NamedTuple

from sympy import Basic, Rational

from symbayes.algebra.conditions import Condition
from symbayes.display import boxes, statements
from symbayes.display.boxes import NOTHING, QUAD, Accent, Atom, Box, Joint, Row, Stack, joined, relation, row
from symbayes.display.breaking import Measure, broken
from symbayes.display.glyphs import words
from symbayes.display.latex import latex
from symbayes.display.layout import Layout
from symbayes.display.nodes import honest
from symbayes.display.step import Chain, Display, Line, Prose
from symbayes.display.tree import Equation, Rounded, Shown
from symbayes.display.widths import width

_WORD_SPACE = Joint(r"\text{ }", " ", 3.33, opening=NOTHING)
_SPACING = re.compile(r"\\cdot|\\,| ")
_NARROWEST_COLUMN = 48
_UNDER = Atom(r"\quad\; ", "   ", 13.4)  # as wide as a relation
_CLEAR = Atom(r"\,", "", 1.67)
_GAP = Atom(r" \qquad ", "    ", 20)


class Page(NamedTuple):
    """`gutter` is the least space before the reasons. A typeset page is measured in points."""

    room: float
    gutter: float
    measure: Measure
    typeset: bool


class Printed(NamedTuple):
    """A row of a block. `sign` is the relation that the rows align at."""

    left: Box
    sign: Box
    right: Box
    reason: Box | None = None
    answer: bool = False


class _Entry(NamedTuple):
    line: Line
    box: Box
    reason: Box | None
    wording: str


def chain_rows(chain: Chain, layout: Layout, page: Page, brief: bool, end: str) -> list[Printed]:
    """The left side stands beside the first relation, unless a row of its own saves the reasons' column."""
    left, measure = layout(chain.left), page.measure
    entries = _entries(chain, left, layout, brief)
    if not entries:
        return [Printed(NOTHING, NOTHING, _punctuated(left, end))]
    stops = [*[""] * (len(entries) - 1), end]
    sizes = [measure(_framed([entry.box], entry.line.boxed)[0]) for entry in entries]
    widest = max(sizes) + measure(_UNDER)
    margin, indent = measure(left), measure(QUAD)
    beside = page.room - widest - page.gutter
    reasons = _column(entries, stops, layout, page, beside - margin)
    rows: list[Printed] = []
    if (reasons is None or margin + widest > page.room) and margin > page.room / 8:
        lowered = _column(entries, stops, layout, page, beside - indent)
        if (lowered and not reasons) or margin > page.room / 4:
            rows = [Printed(NOTHING, NOTHING, x) for x in _lines(chain.left, left, layout, page, page.room)]
            left, margin, reasons = NOTHING, indent, lowered
    lead = QUAD if rows else NOTHING
    room = page.room - margin - measure(_UNDER)
    for n, (entry, stop) in enumerate(zip(entries, stops, strict=True)):
        line, lines, free = entry.line, [entry.box], room - measure(_stop(stop))
        if sizes[n] > free:
            frame = measure(_framed([NOTHING, NOTHING], line.boxed)[0])
            lines = _lines(line.right, entry.box, layout, page, free - frame)
        lines = _framed(lines, line.boxed)
        last = len(lines) - 1
        if line.reason is None:
            lines[-1] = _punctuated(lines[-1], stop)
        elif reasons is None:
            lines[-1:] = _with_aside(lines[-1], line.reason, stop, layout, page, room)
        for i, box in enumerate(lines):
            sign = row(lead, _UNDER if i else relation(line.relation))
            reason = reasons[n] if reasons and i == last else None
            rows.append(Printed(left, sign, box, reason, line.boxed and i == last))
            left = NOTHING
    return rows


def _column(
    entries: list[_Entry], stops: list[str], layout: Layout, page: Page, room: float
) -> list[Box | None] | None:
    """The reasons, on two lines where they must be, or None if a column so wide cannot hold them.

    A terminal always has room for the column, since there a long formula may run on over it.
    """
    room = room if page.typeset else page.room * 0.6
    column: list[Box | None] = []
    for (line, _, reason, _), stop in zip(entries, stops, strict=True):
        if reason is not None and page.measure(reason := row(reason, _stop(stop))) > room:
            if not page.typeset or room < _NARROWEST_COLUMN:
                return None
            assert line.reason is not None
            reason = _in_two(row(*phrase(line.reason, layout, True).items, _stop(stop)), page.measure)
            if page.measure(reason) > room:
                return None
        column.append(reason)
    return column


def _in_two(reason: Row, measure: Measure) -> Box:
    """The words on two lines that are as even as may be."""
    items = reason.items
    halves = [
        Stack(((row(*items[:i]), NOTHING), (row(*items[i + 1 :]), NOTHING)), cases=False)
        for i, item in enumerate(items)
        if item is _WORD_SPACE
    ]
    return min(halves, key=measure) if halves else reason


def _with_aside(line: Box, reason: Prose, stop: str, layout: Layout, page: Page, room: float) -> list[Box]:
    """A line with its reason in brackets after it, or beneath it."""
    aside = row(words("("), *phrase(reason, layout, True).items, words(")"), _stop(stop))
    if page.measure(beside := row(line, _GAP, aside)) <= room:
        return [beside]
    return [line, *broken(row(_GAP, *aside.items), room, page.measure)]


def _entries(chain: Chain, left: Box, layout: Layout, brief: bool) -> list[_Entry]:
    """The lines that are printed. One that is skipped hands its ∝ or ≈ to the next."""
    entries: list[_Entry] = []
    carried = "="
    for line in chain.lines:
        sign = honest(layout, line.relation, line.right)
        sign = "∝" if "∝" in (sign, carried) else "≈" if "≈" in (sign, carried) else "="
        last = line is chain.lines[-1]
        if brief and line.detail and not line.boxed and not last:
            carried = sign
            continue
        box, carried = layout(line.right), "="
        wording = _SPACING.sub("", latex(box))  # lines that differ only in dots and spaces read alike
        if entries and wording == entries[-1].wording:
            kept = entries[-1].line
            entries[-1] = entries[-1]._replace(line=replace(kept, boxed=kept.boxed or line.boxed))
        elif entries and _runs_on(line, entries[-1]) and _is_short(entries[-1], line, layout):
            continue
        elif entries and _runs_on(line, entries[-1]) and _is_cut_short(entries[-1]):
            entries[-1] = entries[-1]._replace(
                line=replace(entries[-1].line, right=line.right, relation="≈"), box=box
            )
        elif entries and _runs_on(line, entries[-1]):
            kept, above, reason, _ = entries[-1]
            both = replace(kept, right=Equation((kept.right, line.right), sign))
            entries[-1] = _Entry(both, row(above, relation(sign), box, level=boxes.RELATION), reason, wording)
        elif entries or box != left or last:
            reason = phrase(line.reason, layout) if line.reason else None
            entries.append(_Entry(replace(line, relation=sign), box, reason, wording))  # type: ignore[arg-type]
    return entries


def _runs_on(line: Line, above: _Entry) -> bool:
    """A bare number continues the line above: 18/67 ≈ 0.2687."""
    number = isinstance(line.right, Rounded | Rational)
    return number and line.reason is None and (above.line.boxed or not line.boxed) and width(above.box) < 120


def _is_short(above: _Entry, line: Line, layout: Layout) -> bool:
    """11.712 needs no ≈ 11.71."""
    figures = above.wording.replace(".", "").lstrip("-0")
    return isinstance(line.right, Rounded) and figures.isdigit() and len(figures) <= layout.style.digits + 2


def _is_cut_short(above: _Entry) -> bool:
    """0.01084386671... gives way to ≈ 0.01084."""
    return isinstance(above.line.right, Rational) and boxes.MORE_DIGITS.tex in above.wording


def phrase(prose: Prose, layout: Layout, breakable: bool = False) -> Row:
    """Words and formulas as one box."""
    items: list[Box] = []
    for part in prose.parts():
        if isinstance(part, str) and breakable:
            items += [_WORD_SPACE if x == " " else words(x) for x in re.findall(" |[^ ]+", part)]
        else:
            items.append(layout.inline(part))
    return row(*items)


def display_rows(display: Display, layout: Layout, page: Page) -> list[Printed]:
    """All on one row if it fits; else a row for each statement, and one for the conditions."""
    measure, stop = page.measure, _stop(display.end)
    parts = [layout(statement) for statement in display.statements]
    conditions = [_conditions(display, layout.inline)] if display.conditions else []
    together = joined(
        [*_framed([joined(parts, boxes.FAR_COMMA)], display.boxed), *conditions], boxes.FAR_COMMA
    )
    if measure(whole := _punctuated(together, display.end)) <= page.room:
        return [Printed(NOTHING, NOTHING, whole, answer=display.boxed)]
    room, comma = page.room - measure(row(stop, QUAD)), _stop(",")
    if len(parts) > 1 and not (display.boxed or conditions) and (aligned := _aligned(parts, stop, page)):
        return aligned
    lines: list[Box] = []
    for statement, box in zip(display.statements, parts, strict=True):
        lines[-1:] = [*(row(line, comma) for line in lines[-1:]), *_lines(statement, box, layout, page, room)]
    lines = _framed(lines, display.boxed)
    answer = len(lines) - 1 if display.boxed else None
    for box in conditions:
        lines[-1:] = [row(lines[-1], comma), *broken(row(_GAP, box), room, measure)]
    lines[-1] = _punctuated(lines[-1], display.end)
    return [Printed(NOTHING, NOTHING, line, answer=i == answer) for i, line in enumerate(lines)]


def _aligned(equations: list[Box], stop: Box, page: Page) -> list[Printed] | None:
    """Equations one above another, with their first relations in line."""
    rows = []
    for box in equations:
        if not (isinstance(box, Row) and box.level == boxes.RELATION and box.items[1] == relation("=")):
            return None
        left, sign, *right = box.items
        rows.append(Printed(left, sign, row(*right, stop if box is equations[-1] else _stop(","))))
    needed = sum(max(map(page.measure, column)) for column in zip(*(r[:3] for r in rows), strict=True))
    return rows if needed <= page.room else None


def _conditions(display: Display, layout: Layout) -> Box:
    given = [c.relational() if isinstance(c, Condition) else c for c in display.conditions]
    comparisons = [c for c in given if isinstance(c, Basic) and c.is_Relational]
    parts = [layout(c) for c in given if c not in comparisons]
    if comparisons:
        parts.append(statements.conjunction(layout, comparisons, boxes.LIST_COMMA))
    return joined(parts, boxes.LIST_COMMA)


def _lines(shown: Shown, box: Box, layout: Layout, page: Page, room: float) -> list[Box]:
    """A formula's lines. Its fractions and exponents are given less and less room until it can be broken."""
    lines = broken(box, room, page.measure)
    points = room if page.typeset else 4 * room
    for share in (0.88, 0.7, 0.5, 0.3):
        if max(map(page.measure, lines)) <= room:
            break
        lines = broken(layout.but(room=points * share)(shown), room, page.measure)
    return lines


def _framed(lines: list[Box], boxed: bool) -> list[Box]:
    if not boxed:
        return lines
    return [
        Accent("boxed", lines[0] if len(lines) == 1 else Stack(tuple((x, NOTHING) for x in lines), False))
    ]


def _punctuated(box: Box, mark: str) -> Box:
    """After cases, the mark follows the last condition."""
    if isinstance(box, Row) and isinstance(box.items[-1], Stack):
        return row(*box.items[:-1], _punctuated(box.items[-1], mark))
    if isinstance(box, Stack):
        *rows, (value, condition) = box.rows
        return box._replace(rows=(*rows, (value, row(condition, _stop(mark)))))
    framed = mark and isinstance(box, Accent) and box.name == "boxed"
    return row(box, _CLEAR if framed else NOTHING, _stop(mark))


def _stop(mark: str) -> Atom:
    return Atom(mark, mark, 2.78 * len(mark))
