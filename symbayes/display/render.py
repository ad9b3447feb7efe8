"""The working as text, LaTeX or Markdown."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Literal, TypeAlias

from symbayes.display.blocks import chain_rows, display_rows
from symbayes.display.boxes import Box
from symbayes.display.glyphs import portable
from symbayes.display.latex import latex
from symbayes.display.layout import Layout
from symbayes.display.step import Chain, Display, Prose, Step, Table, Voice
from symbayes.display.style import Style
from symbayes.display.tables import Parts, grids, laid, spare_room
from symbayes.display.text import text
from symbayes.display.tree import Shown
from symbayes.display.writers import LatexWriter, MarkdownWriter, TextWriter
from symbayes.errors import InputError

Format: TypeAlias = Literal["text", "latex", "markdown"]
Writer: TypeAlias = LatexWriter | TextWriter
_WRITERS: dict[str, Writer] = {"text": TextWriter(), "latex": LatexWriter(), "markdown": MarkdownWriter()}


def render(
    steps: Iterable[Step], voice: Voice, format: str, *, brief: bool = False, style: Style | None = None
) -> str:
    """The steps in order, each said once, with each special function defined after its first use."""
    sentences = list(_unrepeated(_sentences(list(steps))))
    document = _Document(_writer(format), voice, style or Style(), brief)
    blocks = [step for sentence in sentences for step in sentence if isinstance(step, Chain | Display)]
    answer = max(reversed(blocks), key=_is_answer, default=None)
    for sentence in sentences:
        for step in sentence:
            if isinstance(step, Prose):
                document.say(*laid(step, document.layout))
            elif isinstance(step, Table):
                document.table(step)
            else:
                document.block(step, ends=step is sentence[-1], is_answer=step is answer)
        document.define()
    return document.finished()


class _Document:
    """The parts written so far, and the paragraph that is still open."""

    def __init__(self, writer: Writer, voice: Voice, style: Style, brief: bool) -> None:
        self.writer, self.style, self.brief = writer, style, brief
        self.layout = Layout(voice, style, flat=not writer.page.typeset)
        self.parts: list[str] = []
        self.paragraphs: list[Parts] = []
        self.open: Parts = []
        self.defined = 0

    def say(self, *parts: str | Box) -> None:
        self.open += (" ", *parts) if self.open else parts

    def define(self) -> None:
        new = list(self.layout.met.values())[self.defined :]
        for i, (sign, meaning) in enumerate(new, 1):
            opening = "Here " if i == 1 else "and " if i == len(new) else ""
            self.say(opening, sign, f" is {meaning}{'.' if i == len(new) else ','}")
        self.defined += len(new)

    def block(self, step: Chain | Display, ends: bool, is_answer: bool) -> None:
        self._close_paragraph()
        style, page = self.style, self.writer.page
        tag = rf" \label{{{style.label}}}" if is_answer and style.label else "" if style.numbered else None
        if tag is not None:
            page = page._replace(room=page.room - self.writer.number_width)
        if isinstance(step, Chain):
            rows = chain_rows(step, self.layout, page, self.brief, "." if ends else ",")
        else:
            rows = display_rows(step, self.layout, page)
        self.parts.append(self.writer.block(rows, tag))

    def table(self, table: Table) -> None:
        self._close_paragraph()
        for grid in grids(table, self.layout, self.writer.page):
            header, *body = ([self._written(cell) for cell in cells] for cells in grid)
            if type(self.writer) is LatexWriter and (room := spare_room(grid, self.writer.page)):
                body = [[*cells, self.writer.wrapped(last, room)] for *cells, last in body]
            total = body.pop() if table.total else []
            most = self.writer.most_rows
            for start in range(0, len(body) or 1, most):
                ends = start + most >= len(body)
                self.parts.append(
                    self.writer.table(header, body[start : start + most], total if ends else [])
                )

    def finished(self) -> str:
        self._close_paragraph()
        return self.writer.document(self.parts, self.paragraphs)

    def _close_paragraph(self) -> None:
        if self.open:
            self.parts.append(self.writer.paragraph(self._written(self.open)))
            self.paragraphs.append(self.open)
            self.open = []

    def _written(self, parts: Parts) -> str:
        return "".join(self.writer.words(p) if isinstance(p, str) else self.writer.formula(p) for p in parts)


def formula(shown: Shown, voice: Voice, format: str, *, style: Style | None = None) -> str:
    """One formula on one line: bare in text and LaTeX, and between dollar signs in Markdown."""
    writer = _writer(format)
    box = Layout(voice, style or Style(), flat=not writer.page.typeset)(shown)
    if format == "markdown":
        return writer.formula(box)
    return portable(latex(box)) if writer.page.typeset else text(box)


def standalone(body: str) -> str:
    """A whole document round LaTeX from `render`."""
    packages = "".join(f"\\usepackage{{{name}}}\n" for name in ("amsmath", "amssymb", "booktabs"))
    opening = f"\\documentclass{{article}}\n{packages}\\allowdisplaybreaks\n\\begin{{document}}\n"
    return f"{opening}{body}\n\\end{{document}}\n"


def _writer(format: str) -> Writer:
    if format not in _WRITERS:
        raise InputError(f'The format is "text", "latex" or "markdown", not {format!r}.')
    return _WRITERS[format]


def _sentences(steps: Sequence[Step]) -> Iterator[tuple[Step, ...]]:
    """The steps in runs that end with a full stop. A chain runs on into words that start in lower case."""
    start = 0
    for i, step in enumerate(steps, 1):
        following = steps[i] if i < len(steps) else None
        if isinstance(step, Prose):
            ends = step.template.rstrip().endswith((".", "?", "!"))
        elif isinstance(step, Display) and step.end == ".":
            ends = True
        else:
            ends = not (isinstance(following, Prose) and following.template[:1].islower())
        if ends or following is None:
            yield tuple(steps[start:i])
            start = i


def _unrepeated(sentences: Iterable[tuple[Step, ...]]) -> Iterator[tuple[Step, ...]]:
    """Leave out a sentence that says nothing new. Joining words go with the display that they lead to."""
    said: list[object] = []
    for sentence in sentences:
        content = [s for s in sentence if not isinstance(s, Prose) or s.formulas or "." in s.template]
        if not content or any(_gist(step) not in said for step in content):
            said += (_gist(step) for step in content)
            displays = [step for step in content if isinstance(step, Display)]
            said += [replace(display, boxed=False, end=end) for display in displays for end in (".", ",", "")]
            said += [_gist(chain, box=False) for chain in content if isinstance(chain, Chain)]
            yield sentence


def _gist(step: Step, box: bool = True) -> object:
    """Two chains say the same if they lead from one start to one end in as many lines."""
    if not isinstance(step, Chain) or not step.lines:
        return step
    return step.left, len(step.lines), step.lines[-1].right, box and _is_answer(step)


def _is_answer(step: Chain | Display) -> bool:
    return step.boxed if isinstance(step, Display) else any(line.boxed for line in step.lines)
