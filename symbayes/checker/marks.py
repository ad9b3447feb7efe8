"""The relations and separators of a formula that stand outside all brackets."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from symbayes.checker.macros import closing_braces
from symbayes.notation.vocabulary import RELATIONS, SIGNS, TEXT_FONTS

WIDE_SPACE = "\N{EM SPACE}"
"""Stands for a run of small spaces, which parts statements as \\quad does."""
SPACE = r"(?:\s|~|\\[ ,;:!]|\\q?quad\b|\\\n)"

_LAYOUT = r"(?:equation|align|aligned|alignat|alignedat|gather|gathered|split|multline|multlined|eqnarray)\*?"
_UNSEEN = re.compile(
    r"(?<=&&)\s*\\begin\{aligned\}\s*&\\text[\s\S]{0,500}?\\end\{aligned\}"
    rf"|\\(?:begin|end)\s*\{{{_LAYOUT}\}}(?:\{{\d\}}|\[[tb]\])?|^\{{(?:\d|[rclRCL]+)\}}|\(\\#[^()]*\)|\{{#[^{{}}]*\}}"
    r"|\\(?:label|tag\*?|hspace\*?|vspace\*?|color|textcolor)\s*\{(?:[^{}]|\{[^{}]*\})*\}"
    r"|(?<=\\\\)\*?\s*\[[-\d. ]+[a-z]{2}\]"
    r"|\\(?:nonumber|notag|qedhere|displaybreak|qed|square|blacksquare|Box|checkmark|hfill|displaystyle)\b|\u200b|\{\}"
)
_WIDE_SPACE = re.compile(
    r"(?:(?:~|(?<!\\)\\[ ;:,]|\\space\b) *){3,}|\\hspace\*?\s*\{\s*(?!0?\.[0-2]|[0-5] ?(?:pt|mm)|-)[^{}]*\}"
)
_PLAIN_REMARK = re.compile(r"(?m)(?<=[^\s=∝≈~,]) {3,}[^\s=∝≈~].*$|^ {8,}\(.*\)[.,]?$")
_TOKEN = re.compile(
    r"\\(?:begin|end)\s*\{\w+\*?\}|\\(?:left|right)\s*\.|\\[A-Za-z]+|\\.|[<>=!:~]=|=:|=>|->|[^\w ]", re.DOTALL
)
_OTHER_RELATIONS = re.compile(
    r"\\(?:ll|gg|subset|subseteq|supset|supseteq|notin|mapsto|leftarrow|gets|xrightarrow|rightsquigarrow|asymp"
    r"|lesssim|gtrsim|not|longrightarrow|leadsto|nsim)$|=:"
)
_ARROWS = (r"\therefore", r"\Leftarrow", r"\Longleftarrow", r"\leftrightarrow", "∴", "⟺")
_SEPARATORS = {
    ",": ",",
    ";": ",",
    ":": ":",
    r"\forall": "gap",
    WIDE_SPACE: "gap",
    **dict.fromkeys(_ARROWS, "implies"),
}
_CONNECTIVE = re.compile(
    r"(?i)[\s~]*+(?:$|[(\[,.;]|(?:for|if|iff|where|when|and|or|with|since|by|so|as|because|then|thus|hence|otherwise"
    r"|i\.e|using|from|given|which|is|gives|let|such|s\.t|we|on|in|at|the|put|but|while|whereas)\b"
    r"|[^(]*\)|.*\b(?:is|are)\b|.*,\s*$)"
)
_NEW_STEP = re.compile(rf"(?:{SPACE}|&)*(?:=|\\approx|\\propto)|[^&\\]*&\s*=")
_UNDER_A_NOTE = re.compile(r"\s*\{?\s*(\\[A-Za-z]+|[^\s{}])\s*(\})?")
_DEMANDED = re.compile(r"^[!?d]$|set|def|\\Delta|\{[dD]\}")


class Mark(NamedTuple):
    """`kind` is a relation, `row`, `&`, `,`, `:`, `gap`, `implies`, `words` or `remark`.

    A relation that the notation lacks is `?`. A `cited` one carries a note.
    """

    kind: str
    start: int
    end: int
    cited: bool = False


def without_layout(text: str, latex: bool) -> str:
    """Labels and the like become spaces, as do boxes round relations and arrays that only align."""
    text = _UNSEEN.sub(_spaces, _WIDE_SPACE.sub(_gap, text) if latex else text)
    closers, spans = closing_braces(text), []
    for box in re.finditer(r"\\(?:boxed|fbox)\s*\{|^\s*\{", text):
        end = closers.get(box.end() - 1)
        if end and re.search(r"=|\\sim|\\approx|\\propto", text[box.end() : end]):
            spans += [box.span(), (end, end + 1)]
    if array := re.match(r"(?s)\s*(\\begin\{array\}\s*\{[^{}]*\}).*(\\end\{array\})[\s.,]*$", text):
        spans += [array.span(1), array.span(2)]
    characters = list(text)
    for start, end in spans:
        characters[start:end] = " " * (end - start)
    return "".join(characters) if latex else _PLAIN_REMARK.sub(_spaces, "".join(characters))


def _spaces(found: re.Match[str]) -> str:
    return " " * len(found[0])


def _gap(found: re.Match[str]) -> str:
    return WIDE_SPACE.ljust(len(found[0]))


def marks(text: str, latex: bool) -> Iterator[Mark]:
    closers = closing_braces(text)
    depth = environments = at = 0
    while token := _TOKEN.search(text, at):
        typed, at = token[0], token.end()
        kind = SIGNS.get(typed, "")
        if typed.startswith((r"\begin", r"\end")):
            environments = max(environments + (1 if typed[1] == "b" else -1), 0)
        elif typed in TEXT_FONTS or typed in (r"\intertext", r"\mathrm"):
            words = _words(token, closers)
            at = words.end
            if not depth and not environments and typed != r"\operatorname":
                yield words
        elif environments:
            continue
        elif kind == "row" or (typed == "\n" and not latex) or typed == r"\newline":
            # Brackets may stay open over a row that goes on with an operator, but not over a new step.
            if not depth or _NEW_STEP.match(text[at : at + 80]):
                depth = 0
                yield Mark("row", token.start(), at)
        elif kind in ("(", "[", "{"):
            depth += 1
        elif kind in (")", "]", "}") or _closes_cases(token):
            depth = max(depth - 1, 0)
        elif not depth and (mark := _noted_sign(token, closers) or _sign(token, latex)):
            at = mark.end
            yield mark


def _closes_cases(token: re.Match[str]) -> bool:
    r"""The invisible bracket of \left\{ \begin{array} ... \end{array} \right."""
    is_invisible = token[0].startswith(r"\right") and token[0].endswith(".")
    return is_invisible and bool(
        re.search(r"\\end\{\w+\}\s*$", token.string[max(token.start() - 40, 0) : token.start()])
    )


def _words(font: re.Match[str], closers: dict[int, int]) -> Mark:
    """A remark starts as a sentence goes on, or holds a formula. Other words may be a name."""
    text, at = font.string, font.end()
    opener = at if text[at : at + 1] == "{" else len(text) - len(text[at:].lstrip())
    inside = text[opener + 1 : closers.get(opener, opener)]
    is_remark = font[0] == r"\intertext" or "$" in inside or (inside.strip() and _CONNECTIVE.match(inside))
    return Mark("remark" if is_remark else "words", font.start(), closers.get(opener, at - 1) + 1)


def _noted_sign(command: re.Match[str], closers: dict[int, int]) -> Mark | None:
    """A relation under a note, which may say that it is demanded or defined."""
    text, at = command.string, command.end()
    if command[0] not in (r"\overset", r"\stackrel", r"\underset") or at not in closers:
        return None
    sign = _UNDER_A_NOTE.match(text, closers[at] + 1)
    if not sign or (kind := SIGNS.get(sign[1], "")) not in (*RELATIONS, "~", "implies"):
        return None
    is_demanded = kind == "=" and _DEMANDED.search(text[at + 1 : closers[at]])
    return Mark("=!" if is_demanded else kind, command.start(), sign.end(), cited=True)


def _sign(token: re.Match[str], latex: bool) -> Mark | None:
    """In LaTeX a tilde is a space, unless a family follows it."""
    typed, (start, end) = token[0], token.span()
    if (
        typed == "~"
        and latex
        and not re.match(r" ~ \\?[A-Za-z{}]+\(", token.string[max(start - 1, 0) : start + 39])
    ):
        return None
    if SIGNS.get(typed) in (*RELATIONS, "~", "implies", "&", "gap"):
        return Mark(SIGNS[typed], start, end)
    if typed in _SEPARATORS:
        return Mark(_SEPARATORS[typed], start, end)
    return Mark("?", start, end) if _OTHER_RELATIONS.match(typed) else None
