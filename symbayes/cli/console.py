"""Output that can be read anywhere: UTF-8 in files and pipes, and ASCII on a console that lacks our signs."""

from __future__ import annotations

import io
import re
import unicodedata
from typing import TextIO

_SIGNS = str.maketrans(
    dict.fromkeys("−–—─", "-")
    | dict.fromkeys("·×", "*")
    | dict.fromkeys("⎧⎨⎩⎪", "{")
    | dict.fromkeys("‘’′", "'")
    | dict.fromkeys("“”", '"')
    | {"≤": "<=", "≥": ">=", "≠": "!=", "≈": "~=", "∼": "~", "±": "+-", "→": "->", "⇒": "=>", "⇔": "<=>"}
    | {"…": "...", "═": "=", "‖": "||", "½": "(1/2)", "⌊": "floor(", "⌋": ")", "⌈": "ceil(", "⌉": ")"}
    | {"\N{COMBINING MACRON}": "bar", "\N{COMBINING CIRCUMFLEX ACCENT}": "hat", "ȳ": "ybar", "ū": "ubar"}
)
_WORDS = {
    "∝": "propto",
    "∫": "int",
    "∑": "sum",
    "∏": "prod",
    "√": "sqrt",
    "∞": "oo",
    "∂": "d",
    "∈": "in",
    "∩": "and",
    "∪": "or",
    "ℓ": "ell",
    "λ": "lambda",
    "Λ": "Lambda",
}
_SCRIPTS = {"^": "[⁰¹²³⁴-⁹⁺⁻ⁿᵏˣᶜ]+", "_": "[₀-₉]+"}
_SPELT = re.compile(rf"[{''.join(_WORDS)}Α-Ωα-ωϑϕϵ]")


def prepared(stream: TextIO) -> TextIO:
    if not isinstance(stream, io.TextIOWrapper):
        return stream
    if stream.isatty() and not (encoding := stream.encoding).lower().startswith("utf"):
        return _Narrow(stream.detach(), encoding, "backslashreplace", line_buffering=True)
    stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    return stream


class _Narrow(io.TextIOWrapper):
    def write(self, text: str) -> int:
        super().write(spelt_out(text))
        return len(text)


def spelt_out(text: str) -> str:
    """As one would type it.

    >>> spelt_out("p(λ | y) ∝ λ^(nȳ) e^(−nλ) ≤ σ₀²/√π")
    'p(lambda | y) propto lambda^(nybar) e^(-n lambda) <= sigma_0^2/sqrt pi'
    """
    for mark, run in _SCRIPTS.items():
        text = re.sub(run, lambda found, mark=mark: mark + _lowered(found[0]), text)  # type: ignore[misc]
    return unicodedata.normalize("NFKC", _SPELT.sub(_word, text).translate(_SIGNS))


def _lowered(script: str) -> str:
    plain = unicodedata.normalize("NFKC", script)
    return plain if plain.isdigit() or len(plain) == 1 else f"({plain})"


def _word(sign: re.Match[str]) -> str:
    """Set apart from the letters beside it, so that nλ stays a product."""
    name = unicodedata.name(unicodedata.normalize("NFKC", sign[0])).split()[-1]
    word = _WORDS.get(sign[0]) or (name.title() if sign[0].isupper() else name.lower())
    before, after = sign.string[: sign.start()][-1:], sign.string[sign.end() : sign.end() + 1]
    return " " * (before.isalnum() and not _SPELT.match(before)) + word + " " * after.isalnum()
