"""A document's formulas, each with its lines and the prose around it."""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from symbayes.checker import formats
from symbayes.checker.macros import Macros, Text
from symbayes.errors import InputError
from symbayes.files import read_document
from symbayes.notation.vocabulary import FUNCTIONS, GREEK, KEYWORDS

MOST_INPUTS = 500
InProse = Callable[[str, int, int], Iterable[slice]]
"""Finds formulas that have no delimiters, in the text between two places."""

_Span = tuple[slice, slice, bool]
"""A formula with its delimiters and without, and whether it is displayed."""
_ENVIRONMENTS = (
    "equation|align|aligned|alignat|flalign|gather|multline|eqnarray|IEEEeqnarray|displaymath|dmath"
)
_OPENER = re.compile(rf"\\begin\s*\{{((?:{_ENVIRONMENTS}|math|split)\*?)\}}|\\[\\$]|\\[(\[]|\$\$?")
_INLINE = re.compile(r"(?:[^$\\\n]|\\.|\n(?![ \t]*\n)){1,2000}+(?=\$)", re.DOTALL)
_NESTED = re.compile(r"[^\\{]*\\\(")
"""Dollars that were put round prose, whose formulas have delimiters of their own."""
_INPUT = re.compile(r"\\(input|include|subfile|usepackage)\s*\{([^{}\n]{1,200})\}")
_IGNORE = re.compile(r"(?i)(%|<!--)\s*symbayes:?\s*ignore")
_BUILT = re.compile(r"\s*(?:%|<!--)\s*/?symbayes\b")
_TITLES = "example|exercise|problem|question|theorem|lemma|proposition|definition|corollary|task"
_PART = r"[ *]*(?:part\b|\(?[a-z]\)|[a-z][.:]?[ *]*$|[a-z]\.|solution|answer|proof|step\b)"
_BREAK = re.compile(
    rf"(?im)^[ \t]*#{{1,6}}[ \t](?!{_PART})|\\(?:chapter|(?:sub)*section)\*?\s*[{{\[](?!{_PART})"
    rf"|\\begin\s*\{{\w*(?:{_TITLES}|thm|exer|prob|defn)\w*\*?\}}|\\(?:{_TITLES})\b"
    rf"|^(?:[ \t*_>•]|\\noindent|\\textbf\{{|\\paragraph\{{|\{{\\bf)*(?:{_TITLES})\b"
    r"|^[ \t]?\**\d+[.)]\**[ \t]|<h[1-4]\b"
    rf"|^:::+ *\{{? *(?:#(?:exm|exr|thm|lem|prp|def|cor)-|\.?(?:{_TITLES}))"
)
_WORD = re.compile(
    r"(?<![\w\\])[A-Za-z][a-z]{2,}(?![\w(\[])|\b(?:is|so|we|of|to|by|be|it|as|at)\b", re.IGNORECASE
)
_FULL_STOP = re.compile(r"[.?!][*$]*\s+(?=[A-Z#*\\])|\n\s*[-*•] ")
_PLAIN_RELATION = re.compile(r"[=∝≈~]|^\s*[+−×·/] ")


@dataclass(frozen=True)
class Formula:
    """A stretch of mathematics, its macros expanded.

    before, after: the prose up to its neighbours.
    sentence: the sentence in which it stands, other formulas and all.
    section: counts the headings, exercises and examples so far, at each of which earlier facts go stale.
    ignored: the lines that a comment excuses.
    """

    text: Text
    display: bool
    latex: bool
    before: str
    after: str
    section: int
    sentence: str = ""
    file: str | None = None
    cell: int | None = None
    ignored: frozenset[int] = frozenset()


def formulas(source: str | Path, format: str | None = None, in_prose: InProse | None = None) -> list[Formula]:
    """Of a text, or of a file and the files that it inputs. A file's suffix gives its format."""
    path = source if isinstance(source, Path) else None
    named = (format or (path.suffix if path else "md")).lower().lstrip(".")
    named = formats.SUFFIXES.get(named, named)
    if format and named not in formats.FORMATS:
        raise InputError(f"There is no format {format!r}. The formats are {', '.join(formats.FORMATS)}.")
    text = read_document(source) if isinstance(source, Path) else source
    finder = _Finder(named if named in formats.FORMATS else "txt", path, in_prose)
    if named != "ipynb":
        return list(finder.read(text, path))
    try:
        cells = formats.cells(text.removeprefix("\ufeff"))
    except InputError as error:
        raise InputError(f"{path}: {error}" if path else str(error)) from None
    return [formula for cell, markdown in cells for formula in finder.read(markdown, path, cell)]


class _Comments:
    """Those addressed to symbayes. What `symbayes build` writes between two is a section of its own."""

    def __init__(self, text: str) -> None:
        rows = {n: row for n, row in enumerate(text.split("\n"), 1) if "symbayes" in row.lower()}
        self.marked = {n for n, row in rows.items() if _IGNORE.search(row)}
        self.under = {n + 1 for n in self.marked if _IGNORE.match(rows[n].strip())}
        self.fences = [n for n, row in rows.items() if _BUILT.match(row) and n not in self.marked]

    def ignored(self, lines: list[int]) -> frozenset[int]:
        """Of a formula's lines."""
        return frozenset(lines if lines[0] in self.under else (self.marked | self.under).intersection(lines))

    def fences_passed(self, line: int) -> int:
        """Since the last line that was asked about."""
        passed = bisect_right(self.fences, line)
        del self.fences[:passed]
        return passed


class _Finder:
    def __init__(self, format: str, root: Path | None, in_prose: InProse | None) -> None:
        self.format, self.root, self.in_prose = format, root, in_prose
        self.macros = Macros()
        self.section = 0
        self.visited = {root.resolve()} if root else set()

    def read(self, raw: str, path: Path | None, cell: int | None = None, depth: int = 0) -> Iterator[Formula]:
        raw = unicodedata.normalize("NFC", re.sub(r"\r\n?", "\n", raw.removeprefix("\ufeff")))
        comments = _Comments(raw)
        text = Text.of(formats.visible(raw, "tex" if depth else self.format))
        start = 0
        for command in (*_INPUT.finditer(text.characters), None):
            included = command and depth < 20 and self._included(command[2], command[1] == "usepackage")
            if command and not included:
                continue
            part = self.macros.expanded(text[start : command.start() if command else None])
            spans = self._spans(part.characters)
            edges = [0, *(edge for span in spans for edge in (span[0].start, span[0].stop)), None]
            prose = [part.characters[a:b] for a, b in list(pairwise(edges))[::2]]
            for (whole, inner, display), before, after in zip(spans, prose, prose[1:], strict=False):
                self.section += bool(_BREAK.search(f".{before}" if whole.start > len(before) else before))
                lines = part.lines[whole]
                self.section += comments.fences_passed(lines[0])
                file, latex = str(path) if path else None, whole != inner
                around = before, after, self.section, _sentence(part.characters, whole)
                yield Formula(part[inner], display, latex, *around, file, cell, comments.ignored(lines))
            self.section += bool(_BREAK.search(prose[-1]))
            if command and included:
                start = command.end()
                yield from self.read(read_document(included), included, depth=depth + 1)

    def _included(self, name: str, is_package: bool) -> Path | None:
        """The file, if it lies within the document's own folder and has not been read."""
        if self.root is None or len(self.visited) > MOST_INPUTS or "\0" in name:
            return None
        suffix = ".sty" if is_package else "" if name.endswith(".tex") else ".tex"
        path = self.root.parent / (name.strip() + suffix)
        real = path.resolve()
        if real in self.visited or not real.is_relative_to(self.root.parent.resolve()) or not real.is_file():
            return None
        self.visited.add(real)
        return path

    def _spans(self, text: str) -> list[_Span]:
        spans = list(_delimited(text, money=self.format != "tex"))
        if self.format == "txt":
            spans = _filled(spans, text, _undelimited, display=True)
        return _filled(spans, text, self.in_prose, display=False) if self.in_prose else spans


def _filled(spans: list[_Span], text: str, find: InProse, *, display: bool) -> list[_Span]:
    gaps = zip((0, *(s[0].stop for s in spans)), (*(s[0].start for s in spans), len(text)), strict=True)
    found = [(span, span, display) for start, stop in gaps for span in find(text, start, stop)]
    return sorted((*spans, *found), key=lambda span: span[0].start)


def _sentence(text: str, formula: slice) -> str:
    before = _FULL_STOP.split(text[max(formula.start - 300, 0) : formula.start].rstrip())[-1]
    has_ended = re.search(r"\.\s*(?:\\end\{[\w*]+\}|\$|\\[\])]|\s)*$", text[formula][-40:])
    after = "" if has_ended else _FULL_STOP.split(text[formula.stop : formula.stop + 200])[0]
    return f"{in_this_section(before)} … {_BREAK.split(f'.{after}')[0][1:]}"


def in_this_section(before: str) -> str:
    """What follows the last heading in the text before a formula."""
    return _BREAK.split(f".{before}")[-1].removeprefix(".")


def _delimited(text: str, *, money: bool) -> Iterator[_Span]:
    at, unclosed = 0, set()
    while opener := _OPENER.search(text, at):
        at, mark = opener.end(), opener[0]
        closer = rf"\end{{{opener[1]}}}" if opener[1] else {r"\(": r"\)", r"\[": r"\]"}.get(mark, mark)
        if mark in (r"\\", r"\$") or closer in unclosed:
            continue
        if mark == "$":
            inside = _INLINE.match(text, at)
            is_price = money and inside and re.match(r"[0-9][^\\=]*$", inside[0])
            if not inside or (
                is_price and (inside[0][-1].isspace() or text[inside.end() + 1 :][:1].isdigit())
            ):
                continue
            end = inside.end()
        elif (end := text.find(closer, at)) < 0:
            unclosed.add(closer)
            continue
        elif not opener[1] and _runs_into_prose(text[at:end]):
            continue
        if mark[0] == "$" and _NESTED.match(text, at, end):
            for whole, inner, display in _delimited(text[at:end], money=money):
                yield _moved(whole, at), _moved(inner, at), display
        else:
            yield slice(opener.start(), end + len(closer)), slice(at, end), mark not in ("$", r"\(")
        at = end + len(closer)


def _moved(span: slice, by: int) -> slice:
    return slice(span.start + by, span.stop + by)


def _runs_into_prose(inside: str) -> bool:
    """After a lost delimiter, the next pair would enclose paragraphs."""
    return bool(re.search(r"\n[ \t]*\n[ \t]*(?:#|\**[A-Za-z]+,? [a-z]{2,} [a-z]{2,})", inside))


def _undelimited(text: str, start: int, stop: int) -> Iterator[slice]:
    """In plain text, runs of lines that hold a relation and no words, and `X ~ Family(...)` within prose."""
    run: slice | None = None
    for line in re.compile(r"(?m)^[ \t]*(?:[-*•] +|\(?\w{1,3}\) +|\d{1,2}\. +)?(.*)$").finditer(
        text, start, stop
    ):
        is_whole = line.end() == len(text) or text[line.end()] == "\n"
        body = re.split(r"(?<=[^\s=∝≈~,]) {3,}(?![\s=∝≈~])", line[1])[0]
        words = {word.lower() for word in _WORD.findall(body)} - FUNCTIONS - GREEK - KEYWORDS - {"for", "and"}
        is_remark = run is not None and re.fullmatch(r"\s{8,}\(.*\)[.,]?", line[0])
        if is_whole and (is_remark or (not words and _PLAIN_RELATION.search(body))):
            run = slice(run.start if run else line.start(1), line.end())
            continue
        if run:
            yield run
        run = None
        for law in re.finditer(r"(?:\w+ ?\| ?)?\b\w+ ~ \w+\((?:[^()]|\([^()]*\)){1,200}\)", line[1][:1000]):
            yield slice(line.start(1) + law.start(), line.start(1) + law.end())
    if run:
        yield run
