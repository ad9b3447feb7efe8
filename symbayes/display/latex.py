"""Boxes as LaTeX that needs amsmath and nothing else."""

from __future__ import annotations

import re
from collections.abc import Iterable

from symbayes.display.boxes import Accent, Atom, Box, Fence, Fraction, Joint, Row, Script, Stack, is_tall

BRACKETS = {
    "{": r"\lbrace",
    "}": r"\rbrace",
    "⌊": r"\lfloor",
    "⌋": r"\rfloor",
    "⌈": r"\lceil",
    "⌉": r"\rceil",
}
_ENDS_IN_TEXT = re.compile(r"\\text\{[^{}]*\}$")
_GROWING = re.compile(r"\\(?:left|right)(?![a-z])")
_ENDS_IN_COMMAND = re.compile(r"\\[A-Za-z]+$")


def brackets(pair: str) -> tuple[str, str]:
    if pair == "||":
        return r"\lvert", r"\rvert"
    return BRACKETS.get(pair[0], pair[0]), BRACKETS.get(pair[1], pair[1])


def latex(box: Box, tight: bool = False) -> str:
    """Inside brackets, fractions and scripts the source is `tight`: a+b, as people type it."""
    match box:
        case Atom():
            return box.tex
        case Joint():
            return f" {box.tex} " if box.padding and not (tight and box.tex in "+-") else box.tex
        case Row():
            return _run_on([latex(item, tight) for item in box.items])
        case Fraction():
            name = "frac" if box.bar else "binom"
            return f"\\{name}{{{latex(box.above, True)}}}{{{latex(box.below, True)}}}"
        case Script():
            above = _script("^", box.above)
            if r"\prime" in above and not above.replace(r"\prime", "").strip("^{}"):
                above = "'" * above.count(r"\prime")
            return latex(box.base, tight) + _script("_", box.below) + above
        case Fence():
            opening, closing = brackets(box.pair)
            if is_tall(box.body):
                return _run_on([rf"\left{opening}", latex(box.body), rf"\right{closing}"])
            return _run_on([opening, latex(box.body, True), closing])
        case Accent():
            return f"\\{box.name}{{{latex(box.body, box.name != 'boxed')}}}"
        case Stack(cases=True):
            tall = any(is_tall(value) for value, _ in box.rows)
            size, gap = (r"\displaystyle ", r" \\[2ex] ") if tall else ("", r" \\ ")
            rows = gap.join(f"{size}{latex(value)} & {latex(when)}" for value, when in box.rows)
            return rf"\begin{{cases}} {rows} \end{{cases}}"
        case Stack():
            rows = r" \\ ".join(f"&{latex(line)}" for line, _ in box.rows)
            return rf"\begin{{aligned}} {rows} \end{{aligned}}"


def inline(box: Box) -> str:
    """For a sentence, where brackets do not grow, so that TeX can break the line inside them."""
    return _GROWING.sub("", latex(box))


def _script(mark: str, box: Box | None) -> str:
    if box is None:
        return ""
    tex = latex(box, True).replace(" = ", "=")
    bare = len(tex) == 1 or (isinstance(box, Atom) and box.kind == "letter")
    return mark + (tex if bare else f"{{{tex}}}")


def _run_on(parts: Iterable[str]) -> str:
    """Join, with a space only where a letter would run into a command's name. Runs of text merge."""
    result = ""
    for part in parts:
        if part.startswith(r"\text{") and _ENDS_IN_TEXT.search(result):
            result, part = result[:-1], part.removeprefix(r"\text{")
        elif part[:1].isalpha() and result[-1:].isalpha() and _ENDS_IN_COMMAND.search(result[-12:]):
            result += " "
        result += part
    return result
