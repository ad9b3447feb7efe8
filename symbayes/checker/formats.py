"""Each format as plain TeX: its code and comments hidden, and every line where it was."""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterator

from markdown_it import MarkdownIt
from pylatexenc.latexwalker import LatexWalker

from symbayes.errors import InputError

FORMATS = ("tex", "md", "qmd", "rmd", "ipynb", "txt")
SUFFIXES = {"latex": "tex", "ltx": "tex", "sty": "tex", "rnw": "tex", "markdown": "md", "text": "txt"}
CODE = "@"
"""Stands for inline code, whose value is unknown."""

_VERBATIM = re.compile(
    r"(?i)verbatim\*?|lstlisting|minted|comment|alltt|tikzpicture|Sinput|Soutput|filecontents"
)
_TEX_MARKS = re.compile(
    r"(?m)\\[\\%]|%|\\begin\s*\{|\\verb\*?[^A-Za-z\s]|\\iffalse\b|^<<.*>>=|\\end\{document\}"
)
_PROSE_BLOCK = re.compile(
    r"\{+\s*(block2?|theorem|lemma|corollary|proposition|definition|example|exercise|proof|solution|remark"
    r"|=latex|=tex)\b"
)
_SPANS = re.compile(r"<!--.*?(?:-->|\Z)|(?<![`\\])(`+)(?!`)(?:[^`\n]|\n(?!\s*\n)){1,500}?\1(?!`)", re.DOTALL)


def visible(text: str, format: str) -> str:
    return _visible_tex(text) if format == "tex" else _visible_markdown(text, indented_code=format != "txt")


def cells(text: str) -> Iterator[tuple[int, str]]:
    """A notebook's Markdown cells, numbered from 1 among all its cells."""
    import nbformat  # It is slow to load, and only notebooks need it.

    try:
        with warnings.catch_warnings(action="ignore"):
            notebook = nbformat.convert(nbformat.reader.reads(text), 4)
        found = [(cell["cell_type"], cell["source"]) for cell in notebook["cells"]]
    except (ValueError, LookupError, AttributeError, TypeError, RecursionError, nbformat.ValidationError):
        raise InputError("This is not a Jupyter notebook. Save it again from Jupyter.") from None
    return ((n, str(source)) for n, (kind, source) in enumerate(found, 1) if kind == "markdown")


def _blank(text: str) -> str:
    return re.sub(r"[^\n]", " ", text)


def _visible_tex(text: str) -> str:
    walker = LatexWalker(text + "\n")
    parts, copied, at = [], 0, 0
    while mark := _TEX_MARKS.search(text, at):
        at, closer = mark.end(), None
        token = walker.get_token(mark.start())
        if token.tok == "comment":
            closer = "\n"
        elif token.tok == "begin_environment" and _VERBATIM.fullmatch(token.arg):
            closer = rf"\end{{{token.arg}}}"
        elif token.tok == "end_environment":
            closer = "\0"
        elif token.arg in ("verb", "iffalse", "<"):
            closer = {"verb": mark[0][-1], "iffalse": r"\fi", "<": "\n@"}[token.arg]
        if closer:
            end = text.find(closer, at)
            at = len(text) if end < 0 else end + len(closer)
            hidden = _blank(text[mark.start() : at])
            # A line that holds only a comment does not end a paragraph.
            parts += [text[copied : mark.start()], hidden.replace(" ", "\u200b", 1)]
            copied = at
    return "".join([*parts, text[copied:]])


def _visible_markdown(text: str, *, indented_code: bool) -> str:
    lines = text.split("\n")
    blocks = MarkdownIt("commonmark").disable(["inline", "html_block", "reference"])
    for block in blocks.parse(text):
        if block.map is None:
            continue
        first, last = block.map
        if block.type == "blockquote_open":
            lines[first:last] = [re.sub(r"^[ >]*>", " ", line) for line in lines[first:last]]
        elif block.type == "fence" and (
            block.info.strip() in ("math", "{math}") or _PROSE_BLOCK.match(block.info)
        ):
            lines[first] = lines[last - 1] = "$$" if "math" in block.info else ""
            lines[first] = lines[first] or f"::: {block.info}".replace("{", "")
        elif block.type == "fence" or (
            block.type == "code_block"
            and indented_code
            and not re.search(r"\\|\$\$|\$.*=.*\$", block.content)
        ):
            lines[first:last] = [""] * (last - first)
    return _SPANS.sub(lambda span: CODE * bool(span[1]) + _blank(span[0]), "\n".join(lines))
