"""Paragraphs, blocks and tables in each of the three formats."""

from __future__ import annotations

import re
import sys
import textwrap
from collections.abc import Sequence

from symbayes.display.blocks import Page, Printed
from symbayes.display.boxes import NOTHING, Accent, Box, Row
from symbayes.display.glyphs import escaped, portable
from symbayes.display.latex import inline, latex
from symbayes.display.paragraphs import is_awkward
from symbayes.display.tables import Parts
from symbayes.display.text import columns, stacked, text
from symbayes.display.widths import width

Cells = Sequence[Sequence[str]]
_UNBROKEN = "\u00a0"


class LatexWriter:
    """For the default article class, whose lines are 345 pt wide."""

    page = Page(room=343, gutter=10, measure=width, typeset=True)
    number_width = 30
    most_rows = 42  # A tabular cannot run over a page.

    def words(self, wording: str) -> str:
        return escaped(wording)

    def formula(self, box: Box) -> str:
        return f"${inline(box)}$"

    def paragraph(self, line: str) -> str:
        return line

    def block(self, rows: Sequence[Printed], tag: str | None) -> str:
        """`tag` is None for no number, and otherwise what follows the numbered row: its label, or nothing."""
        if len(rows) == 1 and rows[0].reason is None:
            line = _line(rows[0], "")
            return rf"\[ {line} \]" if tag is None else f"\\begin{{equation}}\n{line}{tag}\n\\end{{equation}}"
        lines = [_line(printed, "&") for printed in rows]
        if tag is not None:
            numbered = max(range(len(rows)), key=lambda i: (rows[i].answer, i))
            lines = [line + (tag if i == numbered else r" \notag") for i, line in enumerate(lines)]
        name = "align*" if tag is None else "align"
        return f"\\begin{{{name}}}\n" + " \\\\\n".join(lines) + f"\n\\end{{{name}}}"

    def wrapped(self, cell: str, room: float) -> str:
        """A cell that may run over several lines."""
        return rf"\parbox[t]{{{room:.0f}pt}}{{\raggedleft {cell}\strut}}"

    def table(self, header: Sequence[str], rows: Cells, total: Sequence[str]) -> str:
        def line(cells: Sequence[str]) -> str:
            return " & ".join(f"{{{c}}}" if c.startswith(("[", "*")) else c for c in cells) + r" \\"

        opening = rf"\begin{{tabular}}{{{'r' if _are_numbered(rows) else 'l'}{'r' * (len(header) - 1)}}}"
        lines = [r"\begin{center}", opening, r"\toprule", line(header), r"\midrule", *map(line, rows)]
        lines += [r"\midrule", line(total)] if total else []
        return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", r"\end{center}"])

    def document(self, parts: Sequence[str], paragraphs: Sequence[Parts]) -> str:
        """Where a paragraph might stick out into the margin, TeX is allowed looser lines."""
        if any(map(is_awkward, paragraphs)):
            parts = [r"\begin{sloppypar}", *parts, r"\end{sloppypar}"]
        return portable("\n".join(parts))


class MarkdownWriter(LatexWriter):
    """Mathematics between dollar signs, which KaTeX, MathJax and pandoc all read."""

    page = LatexWriter.page._replace(room=440)  # a web page's column is wider
    number_width = 0
    most_rows = sys.maxsize

    def words(self, wording: str) -> str:
        return re.sub(r"[\\`*_\[\]<>|$#&~]", r"\\\g<0>", " ".join(wording.split("\n")))

    def formula(self, box: Box) -> str:
        # GitHub reads a backslash before punctuation as Markdown's own escape, even between dollar signs.
        return "$" + inline(box).replace(r"\,", " ") + "$"

    def block(self, rows: Sequence[Printed], tag: str | None) -> str:
        if len(rows) == 1 and rows[0].reason is None:
            return f"$$\n{_line(rows[0], '')}\n$$"
        lines = " \\\\\n".join(_line(printed, "&") for printed in rows)
        return f"$$\n\\begin{{aligned}}\n{lines}\n\\end{{aligned}}\n$$"

    def table(self, header: Sequence[str], rows: Cells, total: Sequence[str]) -> str:
        rule = ["--:" if _are_numbered(rows) else ":--", *["--:"] * (len(header) - 1)]
        return "\n".join(f"| {' | '.join(cells)} |" for cells in (header, rule, *rows, total) if cells)

    def document(self, parts: Sequence[str], paragraphs: Sequence[Parts]) -> str:
        return "\n\n".join(parts)


def _are_numbered(rows: Cells) -> bool:
    """Whether the first column holds numbers, which are set to the right."""
    return all(re.fullmatch(r"[-−$.0-9]+", cells[0]) for cells in rows)


def _line(printed: Printed, mark: str) -> str:
    left = latex(printed.left)
    line = f"{left or ' '} {mark}{latex(printed.sign).lstrip()}{latex(printed.right)}"
    if printed.reason:
        line += f" && {latex(printed.reason)}"
    line = re.sub(r"(?<=\S)  +", " ", line)
    return line.rstrip() if mark else line.strip()


def _columns(box: Box) -> float:
    return max(map(columns, stacked(box)))


class TextWriter:
    """For a terminal of 100 columns. The answer is underlined twice."""

    page = Page(room=96, gutter=4, measure=_columns, typeset=False)
    number_width = 0
    most_rows = sys.maxsize

    def words(self, wording: str) -> str:
        return wording

    def formula(self, box: Box) -> str:
        line = text(box)
        return line.replace(" ", _UNBROKEN) if len(line) < 40 else line

    def paragraph(self, line: str) -> str:
        return textwrap.fill(line, 100, break_long_words=False, break_on_hyphens=False)

    def block(self, rows: Sequence[Printed], tag: str | None) -> str:
        """The reasons form a column. One whose formula runs over that column drops to the next line."""
        margin = max(columns(text(printed.left)) for printed in rows)
        formulas = [_formula_lines(printed, margin) for printed in rows]
        reasons = [text(printed.reason or NOTHING) for printed in rows]
        sizes = [max(map(columns, formula)) for formula in formulas]
        limit = int(self.page.room) - max(map(columns, reasons))
        edge = max((size for size in sizes if size <= limit), default=limit) + 4
        for formula, reason, size in zip(formulas, reasons, sizes, strict=True):
            if size + columns(reason) <= self.page.room:
                formula[0] += " " * (max(edge, size + 4) - columns(formula[0])) + reason
            elif reason:
                formula.append(" " * edge + reason)
        return "\n".join(line.rstrip() for formula in formulas for line in formula)

    def table(self, header: Sequence[str], rows: Cells, total: Sequence[str]) -> str:
        sizes = [max(map(columns, column)) for column in zip(header, *rows, total or header, strict=True)]

        numbered = _are_numbered(rows)

        def line(cells: Sequence[str]) -> str:
            gaps = [" " * (size - columns(cell)) for cell, size in zip(cells, sizes, strict=True)]
            padded = [
                gaps[0] + cells[0] if numbered else cells[0] + gaps[0],
                *(gap + cell for gap, cell in zip(gaps[1:], cells[1:], strict=True)),
            ]
            return ("    " + "   ".join(padded)).rstrip()

        rule = "    " + "─" * (sum(sizes) + 3 * (len(sizes) - 1))
        return "\n".join([line(header), rule, *map(line, rows), *([rule, line(total)] if total else [])])

    def document(self, parts: Sequence[str], paragraphs: Sequence[Parts]) -> str:
        return "\n\n".join(parts).replace(_UNBROKEN, " ")


def _formula_lines(printed: Printed, margin: int) -> list[str]:
    left = text(printed.left)
    start = " " * (4 + margin - columns(left)) + left + text(printed.sign)
    first, *rest = stacked(printed.right)
    if printed.answer:
        rest.append("═" * int(_columns(_answer(printed.right))))
    return [start + first, *(" " * columns(start) + line for line in rest)]


def _answer(box: Box) -> Box:
    """The framed part of a row, which opens it."""
    while isinstance(box, Row):
        box = box.items[0]
    assert isinstance(box, Accent)
    return box
