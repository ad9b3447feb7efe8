"""Find the blocks of a document, and put new text into them without touching anything else."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from symbayes.errors import Error, InputError


class Dialect(NamedTuple):
    """How a comment opens and closes, and the formats of generated text and of figures."""

    opening: str
    closing: str
    format: str
    picture: str


DIALECTS = {
    ".tex": Dialect("%", "", "latex", "pdf"),
    ".md": Dialect("<!--", "-->", "markdown", "svg"),
    ".qmd": Dialect("<!--", "-->", "markdown", "png"),
    ".rmd": Dialect("<!--", "-->", "markdown", "png"),
}
_VERBATIM = r"\s*\\begin\{((?:[vV]erbatim|lstlisting|minted|comment)\*?)\}"


class Line(NamedTuple):
    number: int
    text: str


class Block(NamedTuple):
    """The generated text stands at `start:end`. It takes the indent and the line end of the first marker."""

    lines: tuple[Line, ...]
    start: int
    end: int
    indent: str
    newline: str


@contextmanager
def at_line(number: int) -> Iterator[None]:
    """Give a line to an error that has none yet."""
    try:
        yield
    except Error as error:
        vars(error).setdefault("line", number)
        raise


def find_blocks(text: str, dialect: Dialect) -> list[Block]:
    """Markers in fenced code or verbatim text are only text, and `symbayes: ignore` is for the checker."""
    comment = rf"\ufeff?([^\S\r\n]*){dialect.opening}+\s*"
    is_marker = re.compile(rf"{comment}(?:/symbayes\b|symbayes\s*:(?!\s*ignore\b))", re.IGNORECASE).match
    blocks: list[Block] = []
    block, quoted = None, ""
    for number, line in enumerate(re.finditer(r"([^\r\n]*)(\r\n|\r|\n|$)", text), 1):
        words, marker = line[1], is_marker(line[1])
        if block and not marker and re.match(rf"{comment}/?\s*symbayes", words, re.IGNORECASE):
            with at_line(number):
                raise InputError("Inside a block, a marker reads `symbayes: ...` or `/symbayes`.")
        if quoted or not (marker or block):
            quoted = _quoted(words, quoted, dialect)
        elif marker:
            said, closes = words[marker.end() :].strip(), not marker[0].endswith(":")
            with at_line(number):
                if dialect.closing and not (said.endswith("-->") and said.count("-->") == 1):
                    raise InputError("A marker is one comment on a line of its own, which ends with -->.")
                if closes and block is None:
                    raise InputError("This closes a block, but none is open.")
            if block is None:
                block = Block((), line.start(), 0, marker[1], line[2])
            if closes:
                blocks.append(block._replace(end=line.start()))
                block = None
            elif block.start == line.start():
                own = Line(number, said.removesuffix(dialect.closing).strip())
                block = block._replace(lines=(*block.lines, own), start=line.end())
            else:
                break
    if block:
        with at_line(block.lines[0].number):
            closer = f"{dialect.opening} /symbayes {dialect.closing}".strip()
            raise InputError(
                f"This block is not closed. Put its markers on consecutive lines, then `{closer}`."
            )
    return blocks


def _quoted(line: str, until: str, dialect: Dialect) -> str:
    """The pattern of the line that will end the code in which the next line stands, if it stands in any."""
    if until:
        return "" if re.match(until, line) else until
    if dialect.format == "latex":
        begun = re.match(_VERBATIM, line)
        end = rf"\end{{{begun[1]}}}" if begun else ""
        return "" if end in line else f".*{re.escape(end)}"
    fence = re.match(r"\ufeff?\s*(?:(?:[-*+]|\d+[.)])\s+)?(`{3,}(?=[^`]*$)|~{3,})", line)
    return rf"\s*{fence[1]}+\s*$" if fence else ""


def laid_out(body: str, block: Block, dialect: Dialect) -> str:
    """Markdown needs an empty line between a comment and the text."""
    lines = body.split("\n") if body else []
    lines = ["", *lines, ""] if lines and dialect.closing else lines
    return "".join(block.indent * bool(line) + line + block.newline for line in lines)


def filled(text: str, blocks: Sequence[Block], bodies: Sequence[str]) -> str:
    parts, position = list[str](), 0
    for block, body in zip(blocks, bodies, strict=True):
        parts += (text[position : block.start], body)
        position = block.end
    return "".join((*parts, text[position:]))
