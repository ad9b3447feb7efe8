"""The user's names as letters: lam is λ, mu0 is μ₀, y[i] has a subscript, and a word stays a word."""

from __future__ import annotations

import re
from functools import lru_cache

from symbayes.display.boxes import NEGATIVE, POWER, PRIME, Accent, Atom, Box, Script, joined
from symbayes.display.glyphs import digits, letter, words

_SHORT = {"lam": "lambda", "lamda": "lambda", "lmbda": "lambda", "eps": "varepsilon", "sig": "sigma"}
_SPREADS = ("s", "S", "sigma", "σ", "sig", "tau", "τ")
_MARKS = {
    "+": Atom("+", "+", 7.78),
    "-": NEGATIVE,
    "−": NEGATIVE,
    "*": Atom("*", "*", 5),
    "'": PRIME,
}
_NAME = r"([^\W\d_]+?)(?:_?(bar|hat|tilde))?(\d*)((?:_[^\W_]+(?:[-+][^\W_]+)*)*)(?:\[([^\]]+)\])?([-+−*']?)"


@lru_cache(maxsize=1024)
def name_box(name: str, others: frozenset[str] = frozenset()) -> Box:
    """`others` are the problem's names. Beside `s` or `s1`, `s2` is a second s; alone it is s²."""
    parts = re.fullmatch(_NAME, name)
    if parts is None:
        return digits(name) if name.isascii() and name.isdigit() else words(name)
    stem, accent, number, suffixes, index, mark = parts.groups()
    base: Box | None = letter(stem if _SHORT.get(stem) in others else _SHORT.get(stem, stem))
    if base is None or not number.isascii():
        base = words(name[: parts.end(4)])
        accent = number = suffixes = ""
    elif number and f"{stem}_{number}" in others:
        return words(name)
    if accent:
        base = Accent(accent, base)
    above: Box | None = _MARKS.get(mark)
    if number == "2" and stem in _SPREADS and not mark and others.isdisjoint((stem, stem + "1", stem + "3")):
        above, number = digits("2"), ""
    below = [_subscript(part) for part in (number, *suffixes.split("_"), *(index or "").split(",")) if part]
    script = joined(below, Atom(",", ",", 2.78)) if below else None
    if above:
        return Script(base, script, above, level=POWER)
    return Script(base, script) if script else base


def _subscript(part: str) -> Box:
    """A letter, a number, a word, or index arithmetic such as n+1."""
    pieces = [piece.strip() for piece in re.split(r"([-+])", part)]
    boxes = [
        _MARKS.get(piece)
        or letter(piece)
        or (digits if piece.isascii() and piece.isdigit() else words)(piece)
        for piece in pieces
    ]
    return joined(boxes, Atom("", "", 0))
