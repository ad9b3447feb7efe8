"""Boxes as one line of Unicode text."""

from __future__ import annotations

import re
import unicodedata

from symbayes.display.boxes import ATOM, Accent, Atom, Box, Fence, Fraction, Joint, Row, Script, Stack

_RAISED = dict(zip("0123456789−+′ᶜ*", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺′ᶜ*", strict=True))
_LOWERED = dict(zip("0123456789", "₀₁₂₃₄₅₆₇₈₉", strict=True))
_NARROW = re.compile("[\0-\u02ff\u0370-\u03ff\u2000-\u20cf\u2200-\u22ff]*")
_ACCENTS = {"bar": "\u0304", "hat": "\u0302", "tilde": "\u0303"}


def text(box: Box, tight: bool = False) -> str:
    """Scripts are `tight`: x^(a−1). The box comes from a flat layout, so it holds no fraction bar."""
    match box:
        case Atom():
            return box.text
        case Joint():
            return f" {box.text} " if box.padding and not tight else box.text
        case Row():
            return "".join([text(item, tight) for item in box.items])
        case Fraction():
            return f"C({text(box.above, tight)}, {text(box.below, tight)})"
        case Script():
            base = text(box.base, tight)
            if box.limits or base == "∫" or (isinstance(box.base, Fence) and box.below):
                return base + _script("_", box.below, {}, "{}") + _script("^", box.above, {}, "{}")
            return base + _script("_", box.below, _LOWERED, "{}") + _script("^", box.above, _RAISED, "()")
        case Fence():
            return box.pair[0] + text(box.body, tight) + box.pair[1]
        case Accent():
            return _accented(box, text(box.body, tight))
        case Stack():
            return "{" + "; ".join(f"{text(value)} {text(when)}" for value, when in box.rows) + "}"


def stacked(box: Box) -> list[str]:
    """The same, but with outermost cases on a line each, under a brace."""
    match box:
        case Row() if any(isinstance(item, Row | Stack | Accent) for item in box.items):
            lines = [""]
            for item in box.items:
                first, *rest = stacked(item)
                lines[-1:] = [lines[-1] + first, *(" " * columns(lines[-1]) + line for line in rest)]
            return lines
        case Accent(name="boxed"):
            return stacked(box.body)
        case Stack(cases=False):
            return [line for value, _ in box.rows for line in stacked(value)]
        case Stack() if len(box.rows) > 1:
            cells = [(text(value), text(when)) for value, when in box.rows]
            edge = max(columns(value) for value, _ in cells) + 2
            between = len(cells) - 2
            brace = "⎧" + "".join("⎨" if i == between // 2 else "⎪" for i in range(between)) + "⎩"
            return [
                f"{part} {value}{' ' * (edge - columns(value))}{when}".rstrip()
                for part, (value, when) in zip(brace, cells, strict=True)
            ]
    return [text(box)]


def _script(mark: str, box: Box | None, small: dict[str, str], pair: str) -> str:
    if box is None:
        return ""
    written = text(box, True)
    if all(character in small for character in written) and not {"+", "−"} & set(written[1:]):
        return "".join(small[character] for character in written)
    bare = isinstance(box, Atom) and box.level == ATOM and " " not in written
    return mark + (written if bare else pair[0] + written + pair[1])


def _accented(box: Accent, body: str) -> str:
    if box.name == "sqrt":
        return f"√{body}" if isinstance(box.body, Atom | Fence) else f"√({body})"
    if box.name in _ACCENTS and len(body) == 1:
        return unicodedata.normalize("NFC", body + _ACCENTS[box.name])
    return body if box.name == "boxed" else f"{'mean' if box.name == 'overline' else box.name}({body})"


def columns(line: str) -> int:
    """The width on a terminal, where an accent takes no column and an East Asian character two."""
    if _NARROW.fullmatch(line):
        return len(line)
    return sum(
        0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in line
    )
