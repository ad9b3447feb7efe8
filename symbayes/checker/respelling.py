"""A side as it was cut from a formula, in a spelling that the parser takes."""

from __future__ import annotations

import re
from functools import lru_cache

EITHER_SIGN = "plus or minus"
EITHER_SIGN_AS_READ = rf"+ \text{{{EITHER_SIGN}}}"
"""The letter that stands for the sign in a ± b."""

_ALIGNMENT = re.compile(r"\\\\|(?<!\\)&|\\q?quad\b")
_CLOSING_PUNCTUATION = re.compile(r"(?:\\[ ,;:!]|\\q?quad|(?<!\.)(?<!right)\.|[,;~]|\\\\)\s*$")
_THOUSANDS = re.compile(r"(?<![\d.,_^])([1-9]\d{0,2})((?:,(?:\\!)?\d{3})+)(?![\d])")
_HABITS = [
    (re.compile(habit), meaning)
    for habit, meaning in {
        # An evaluation bar is a bracket.
        r"\\left\s*\.((?:(?!\\left\s*\.).)*?)\\right\s*(?:\||\\r?vert)(?=\s*[_^])": r"\\left[\1\\right]",
        # A δ that would cancel is a ∂.
        r"(frac ?\{ ?)\\delta\b([^{}+-]*\} ?\{ ?)\\delta(?= ?\\?[a-z]+ ?\})": r"\1\\partial\2\\partial",
        r"\\exp(?= ?\^ ?\{ ?-(?!1 ?\}))": "e",
        # A raised decimal point, also as it is copied from a PDF.
        r"(?<![\w.])0[·:](?=\d\d)": "0.",
        # An x between numbers.
        r"^([^x\\]*(?<![\w^])[\d.]+) x (?=[\d.])": r"\1 * ",
        # Full stops and a last line break within cases.
        r"(?<![.\d])(?<!right)\.(?=\s*(?:\\\\|\\end|&))|\\\\(?=\s*\\end)": "",
        # Dots after a decimal only say that it goes on.
        r"(?<=\d\.\d)(\d*)(?:…|\.\.\.|\\l?dots\b)": r"\1",
        r"(?<![A-Za-z\\_^])E(?= ?[XYZ](?![a-z]))": r"\\mathbb{E}",
        r"\\pm\b|±": rf"+ \\text{{{EITHER_SIGN}}} ",
        r"^(?:\\[ ,;:!]|[\s~])+": "",
    }.items()
]


@lru_cache(maxsize=256)
def respelled(side: str) -> str:
    """Without alignment, closing punctuation, and the separators in 10,000."""
    side = side if r"\begin" in side else _ALIGNMENT.sub(" ", side)
    side = " ".join(re.sub(r"(?<!\\)\\\n", " ", side).split()) + " "
    while (shorter := _CLOSING_PUNCTUATION.sub("", side[-12:])) != side[-12:]:
        side = (side[:-12] + shorter).rstrip() + " " * shorter.endswith("\\ ")
    side = side[:10_000]
    for habit, meaning in _HABITS:
        side = habit.sub(meaning, side)
    return _THOUSANDS.sub(_joined, _with_expectations(side)).strip()


def _with_expectations(side: str) -> str:
    """⟨X⟩ is E[X], but ⟨x, y⟩ is not."""
    if r"\langle" not in side or "," in side.replace("\\,", ""):
        return side
    return re.sub(r"\\rangle(?:_\{[^{}]*\})?", "]", re.sub(r"\\langle\b", r"\\mathrm{E}[", side))


def _joined(number: re.Match[str]) -> str:
    """Directly inside brackets, as in Bin(10,100), the comma may part two arguments."""
    before, after = number.string[: number.start()][-1:], number.string[number.end() :][:1]
    is_pair = before in ("(", "[") and after in (")", "]") and not number[2].startswith(",0")
    return number[0] if is_pair else number[1] + re.sub(r"\D", "", number[2])
