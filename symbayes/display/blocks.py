"""Chains and displays, fitted to the page as rows of left side, right side and reason."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from sympy import Basic, Rational

from symbayes.algebra.conditions import Condition
from symbayes.display import boxes, statements
from symbayes.display.boxes import NOTHING, QUAD, Accent, Atom, Box, Joint, Stack, joined, relation, row
from symbayes.display.breaking import Measure, broken
from symbayes.display.glyphs import words
from symbayes.display.layout import Layout
from symbayes.display.nodes import honest
from symbayes.display.step import Chain, Display, Line, Prose
from symbayes.display.tree import Equation, Rounded, Shown
from symbayes.display.widths import width

_WORD_SPACE = Joint(r"\text{ }", " ", 3.33, opening=NOTHING)
_GAP = Atom(r" \qquad ", "    ", 20)


class Page(NamedTuple):
    """`gutter` is the least space before the reasons. Only a typeset page has fractions and frames."""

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


def chain_rows(chain: Chain, layout: Layout, page: Page, brief: bool, end: str) -> list[Printed]:
    """Reasons keep a column of their own if they can. If not, they follow their lines or go beneath them."""
    left = layout(chain.left)
    entries = _entries(chain, left, layout, brief)
    if not entries:
        return [Printed(NOTHING, NOTHING, row(left, _stop(end)))]
    measure = page.measure
    formulas = [row(relation(e.line.relation), _framed([e.box], e.line.boxed, page)[0]) for e in entries]
    widest = max(map(measure, formulas)) + measure(_stop(end))
    reasons = max((measure(e.reason) + page.gutter for e in entries if e.reason), default=0)
    rows, margin = [], measure(left)
    if margin > page.room / 5 and margin + widest + reasons > page.room:
        rows = [Printed(NOTHING, NOTHING, line) for line in _lines(chain.left, left, layout, page, page.room)]
        left, margin = NOTHING, 0
    in_column = margin + widest + reasons <= page.room
    room = page.room - margin - measure(relation("="))
    for entry in entries:
        line, stop = entry.line, _stop(end if entry is entries[-1] else "")
        frame = measure(_framed([NOTHING], line.boxed, page)[0]) + measure(stop) + 2 * page.typeset
        lines = _framed(_lines(line.right, entry.box, layout, page, room - frame), line.boxed, page)
        answer_rows, reason = len(lines) if line.boxed else 0, None
        if entry.reason is None:
            lines[-1] = row(lines[-1], stop)
        elif in_column:
            reason = row(entry.reason, stop)
        else:
            aside = row(words("("), entry.reason, words(")"), stop)
            if measure(beside := row(lines[-1], _GAP, aside)) <= room:
                lines[-1] = beside
            else:
                assert line.reason is not None
                spaced = row(_GAP, words("("), phrase(line.reason, layout, True), words(")"), stop)
                lines += (
                    [row(_GAP, aside)] if measure(row(_GAP, aside)) <= room else broken(spaced, room, measure)
                )
        for i, box in enumerate(lines):
            sign = NOTHING if i else relation(line.relation)
            rows.append(Printed(left, sign, box, reason, i == answer_rows - 1))
            left = NOTHING
    return rows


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
        if entries and box == entries[-1].box:
            kept = entries[-1].line
            entries[-1] = entries[-1]._replace(line=replace(kept, boxed=kept.boxed or line.boxed))
        elif entries and _runs_on(line, entries[-1]):
            kept, above, reason = entries[-1]
            both = replace(kept, right=Equation((kept.right, line.right), sign))
            entries[-1] = _Entry(both, row(above, relation(sign), box, level=boxes.RELATION), reason)
        elif entries or box != left or last:
            reason = phrase(line.reason, layout) if line.reason else None
            entries.append(_Entry(replace(line, relation=sign), box, reason))  # type: ignore[arg-type]
    return entries


def _runs_on(line: Line, above: _Entry) -> bool:
    """A bare number continues the line above: 18/67 ≈ 0.2687."""
    number = isinstance(line.right, Rounded | Rational)
    return number and line.reason is None and (above.line.boxed or not line.boxed) and width(above.box) < 120


def phrase(prose: Prose, layout: Layout, breakable: bool = False) -> Box:
    """Words and formulas as one box."""
    items: list[Box] = []
    for part in prose.parts():
        if isinstance(part, str) and breakable:
            items.append(joined(map(words, part.split(" ")), _WORD_SPACE))
        else:
            items.append(layout.inline(part))
    return row(*items)


def display_rows(display: Display, layout: Layout, page: Page) -> list[Printed]:
    """All on one row if it fits; else a row for each statement, and one for the conditions."""
    measure, stop = page.measure, _stop(display.end)
    parts = [layout(statement) for statement in display.statements]
    conditions = [_conditions(display, layout.inline)] if display.conditions else []
    together = joined(
        [*_framed([joined(parts, boxes.FAR_COMMA)], display.boxed, page), *conditions], boxes.FAR_COMMA
    )
    if measure(whole := row(together, stop)) <= page.room:
        return [Printed(NOTHING, NOTHING, whole, answer=display.boxed)]
    room, comma = page.room - measure(row(stop, QUAD)), _stop(",")
    if len(parts) > 1 and not (display.boxed or conditions) and (aligned := _aligned(parts, stop, page)):
        return aligned
    lines: list[Box] = []
    for statement, box in zip(display.statements, parts, strict=True):
        lines[-1:] = [*(row(line, comma) for line in lines[-1:]), *_lines(statement, box, layout, page, room)]
    lines = _framed(lines, display.boxed, page)
    answer = len(lines) - 1 if display.boxed else None
    for box in conditions:
        lines[-1:] = [row(lines[-1], comma), *broken(row(_GAP, box), room, measure)]
    lines[-1] = row(lines[-1], stop)
    return [Printed(NOTHING, NOTHING, line, answer=i == answer) for i, line in enumerate(lines)]


def _aligned(equations: list[Box], stop: Box, page: Page) -> list[Printed] | None:
    """Equations one above another, with their first relations in line."""
    rows = []
    for box in equations:
        if not (isinstance(box, boxes.Row) and box.level == boxes.RELATION and box.items[1] == relation("=")):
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


def _framed(lines: list[Box], boxed: bool, page: Page) -> list[Box]:
    if not boxed:
        return lines
    if not page.typeset:
        return [Accent("boxed", line) for line in lines]
    return [
        Accent("boxed", lines[0] if len(lines) == 1 else Stack(tuple((x, NOTHING) for x in lines), False))
    ]


def _stop(mark: str) -> Atom:
    return Atom(mark, mark, 2.78 * len(mark))
