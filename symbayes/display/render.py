"""The working as text, LaTeX or Markdown."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Literal, TypeAlias

from symbayes.display.blocks import chain_rows, display_rows, phrase
from symbayes.display.boxes import Box
from symbayes.display.latex import latex
from symbayes.display.layout import Layout
from symbayes.display.paragraphs import is_awkward
from symbayes.display.step import Chain, Display, Prose, Step, Table, Voice, say
from symbayes.display.style import Style
from symbayes.display.text import text
from symbayes.display.tree import Shown
from symbayes.display.writers import LatexWriter, MarkdownWriter, TextWriter
from symbayes.errors import InputError

Format: TypeAlias = Literal["text", "latex", "markdown"]
Writer: TypeAlias = LatexWriter | TextWriter
_WRITERS: dict[str, Writer] = {"text": TextWriter(), "latex": LatexWriter(), "markdown": MarkdownWriter()}
_NUMBER_WIDTH = 30


def render(
    steps: Iterable[Step], voice: Voice, format: str, *, brief: bool = False, style: Style | None = None
) -> str:
    """The steps in order, each said once, with each special function defined after its first use."""
    writer, style = _writer(format), style or Style()
    layout = Layout(voice, style, flat=not writer.page.typeset)
    sentences = list(_unrepeated(_sentences(list(steps))))
    blocks = [step for sentence in sentences for step in sentence if isinstance(step, Chain | Display)]
    labelled = max(reversed(blocks), key=_is_answer, default=None) if style.label else None
    parts: list[str] = []
    running: list[str | Box] = []
    defined, awkward = 0, False

    def close_paragraph() -> None:
        nonlocal awkward
        if running:
            parts.append(writer.paragraph(_written(running[1:], writer)))
            awkward = awkward or (format == "latex" and is_awkward(running[1:]))
            running.clear()

    for sentence in sentences:
        for step in sentence:
            if isinstance(step, Prose):
                running.extend((" ", *_laid(step, layout)))
                continue
            close_paragraph()
            if isinstance(step, Table):
                parts += _tables(step, layout, writer)
                continue
            tag = rf" \label{{{style.label}}}" if step is labelled else "" if style.numbered else None
            page = writer.page
            if tag is not None and format == "latex":
                page = page._replace(room=page.room - _NUMBER_WIDTH)
            if isinstance(step, Chain):
                rows = chain_rows(step, layout, page, brief, "." if step is sentence[-1] else ",")
            else:
                rows = display_rows(step, layout, page)
            parts.append(writer.block(rows, tag))
        for i, (sign, meaning) in enumerate(new := list(layout.met.values())[defined:], 1):
            running.extend((" ", "Here " if i == 1 else "and " if i == len(new) else "", sign))
            running.append(f" is {meaning}{'.' if i == len(new) else ','}")
        defined = len(layout.met)
    close_paragraph()
    if awkward:
        parts = [r"\begin{sloppypar}", *parts, r"\end{sloppypar}"]
    return writer.finished(writer.separator.join(parts))


def formula(shown: Shown, voice: Voice, format: str, *, style: Style | None = None) -> str:
    """One formula on one line: bare in text and LaTeX, and between dollar signs in Markdown."""
    writer = _writer(format)
    box = Layout(voice, style or Style(), flat=not writer.page.typeset)(shown)
    if format == "markdown":
        return writer.formula(box)
    return writer.finished(latex(box) if writer.page.typeset else text(box))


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
    said: list[Step] = []
    for sentence in sentences:
        content = [s for s in sentence if not isinstance(s, Prose) or s.formulas or "." in s.template]
        if not content or any(step not in said for step in content):
            said += content
            displays = [step for step in content if isinstance(step, Display)]
            said += [replace(display, boxed=False, end=end) for display in displays for end in (".", ",", "")]
            yield sentence


def _is_answer(step: Chain | Display) -> bool:
    return step.boxed if isinstance(step, Display) else any(line.boxed for line in step.lines)


def _laid(prose: Prose, layout: Layout) -> list[str | Box]:
    return [part if isinstance(part, str) else layout.inline(part) for part in prose.parts()]


def _written(parts: Iterable[str | Box], writer: Writer) -> str:
    return "".join(writer.words(part) if isinstance(part, str) else writer.formula(part) for part in parts)


def _tables(table: Table, layout: Layout, writer: Writer) -> Iterator[str]:
    """The table, or if it is too wide its columns in groups, each beside the first column."""
    page, rows = writer.page, (table.header, table.total, *table.rows)
    sizes = [
        max(page.measure(phrase(_as_prose(cell), layout)) for cell in column) + page.gutter + 2 * page.typeset
        for column in zip(*filter(None, rows), strict=True)
    ]
    groups = [[0]]
    for i in range(1, len(sizes)):
        if len(groups[-1]) > 1 and sum(sizes[j] for j in groups[-1]) + sizes[i] > page.room:
            groups.append([0])
        groups[-1].append(i)
    for group in groups:
        header, total, *body = (
            [_written(_laid(_as_prose(cells[i]), layout), writer) for i in group if cells] for cells in rows
        )
        yield writer.table(header, body, total)


def _as_prose(cell: Shown) -> Prose:
    return cell if isinstance(cell, Prose) else say("{}", cell)
