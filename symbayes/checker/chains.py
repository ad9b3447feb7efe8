"""Cut a formula into chains of sides. Each side is parsed alone, so that one fault costs one step."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from symbayes.checker.document import Formula
from symbayes.checker.macros import Text, closing_braces
from symbayes.notation.vocabulary import RELATIONS, SIGNS, TEXT_FONTS

STEPS = ("=", "∝", "≈")
EITHER_SIGN = "plus or minus"
"""The letter that stands for the sign in a ± b."""

_LAYOUT = r"(?:equation|align|aligned|alignat|alignedat|gather|gathered|split|multline|multlined|eqnarray)\*?"
_UNSEEN = re.compile(
    rf"\\(?:begin|end)\s*\{{{_LAYOUT}\}}(?:\{{\d\}}|\[[tb]\])?|^\{{(?:\d|[rclRCL]+)\}}|\(\\#[^()]*\)|\{{#[^{{}}]*\}}"
    r"|\\(?:label|tag\*?|hspace\*?|vspace\*?|color|textcolor)\s*\{(?:[^{}]|\{[^{}]*\})*\}"
    r"|(?<=\\\\)\*?\s*\[[-\d. ]+[a-z]{2}\]"
    r"|\\(?:nonumber|notag|qedhere|displaybreak|qed|square|blacksquare|Box|checkmark|hfill|displaystyle)\b|\u200b|\{\}"
)
_MARK = re.compile(
    r"\\(?:begin|end)\s*\{\w+\*?\}|\\(?:left|right)\s*\.|\\[A-Za-z]+|\\.|[<>=!:~]=|=:|=>|->|\S|\n", re.DOTALL
)
_OTHER_RELATIONS = re.compile(
    r"\\(?:ll|gg|subset|subseteq|supset|supseteq|notin|mapsto|leftarrow|gets|xrightarrow|rightsquigarrow|asymp"
    r"|lesssim|gtrsim|not|longrightarrow|leadsto|nsim)$|=:"
)
_ARROWS = (r"\therefore", r"\Leftarrow", r"\Longleftarrow", r"\leftrightarrow", "∴", "⟺")
_CONNECTIVE = re.compile(
    r"(?i)[\s~]*(?:$|[(\[,.;]|(?:for|if|iff|where|when|and|or|with|since|by|so|as|because|then|thus|hence|otherwise"
    r"|i\.e|using|from|given|which|is|gives|let|such|s\.t|we|on|in|at)\b)"
)
_SPACE = r"(?:\s|~|\\[ ,;:!]|\\q?quad\b|\\\n)"
_OPERATOR = rf"{_SPACE}*(?:[-+−*×·/]|\\(?:times|cdot)\b)"


class Side(NamedTuple):
    """One side as typed, and the sign before it. A `cited` sign carries a reference, as in (3) over =."""

    text: str
    line: int
    sign: str = ""
    cited: bool = False
    starts_row: bool = False


@dataclass(eq=False)
class Chain:
    """Sides joined by relations.

    An `aside` stands beside the working: a range, a remark in the margin. A chain is `solving` where arrows
    or further rows make it one of several equations. It is `resumed` where prose interrupts it.
    """

    formula: Formula
    sides: list[Side] = field(default_factory=list)
    aside: bool = False
    solving: bool = False
    resumed: bool = False

    @property
    def text(self) -> str:
        return " ".join(f"{side.sign} {side.text}" for side in self.sides).strip()

    @property
    def typed(self) -> str:
        """The text as the parser takes it."""
        return self.text.replace(" in ", r" \in ") if self.formula.latex else self.text

    @property
    def section(self) -> int:
        return self.formula.section

    @property
    def is_proportion(self) -> bool:
        return any(side.sign == "∝" for side in self.sides)


class _Mark(NamedTuple):
    """`kind` is a relation, `row`, `&`, `,`, `gap`, `words`, `remark` or `implies`."""

    kind: str
    start: int
    end: int
    cited: bool = False


def chains(formulas: Sequence[Formula]) -> list[Chain]:
    """A formula that starts with a sign or an operator carries on from the one before."""
    found: list[Chain] = []
    last: Chain | None = None
    for formula in formulas:
        near = last is not None and last.formula.section == formula.section and len(formula.before) < 200
        cutter = _Cutter(formula, last if near else None)
        found += cutter.cut()
        last = cutter.main if formula.display or cutter.main is not cutter.previous or not near else last
    return [chain for chain in found if len(chain.sides) > 1]


def _blanked(text: str, spans: Sequence[tuple[int, int]]) -> str:
    characters = list(text)
    for start, end in spans:
        characters[start:end] = " " * (end - start)
    return "".join(characters)


def _without_layout(text: str) -> str:
    """Labels and the like become spaces, as do boxes round relations and arrays that only align."""
    text = _UNSEEN.sub(lambda found: " " * len(found[0]), text)
    closers, spans = closing_braces(text), []
    for box in re.finditer(r"\\(?:boxed|fbox)\s*\{|^\s*\{", text):
        if (end := closers.get(box.end() - 1)) and re.search(
            r"=|\\sim|\\approx|\\propto", text[box.end() : end]
        ):
            spans += [box.span(), (end, end + 1)]
    if array := re.match(r"(?s)\s*(\\begin\{array\}\s*\{[^{}]*\}).*(\\end\{array\})[\s.,]*$", text):
        spans += [array.span(1), array.span(2)]
    return _blanked(text, spans) if spans else text


def _marks(text: str, latex: bool) -> Iterator[_Mark]:
    """The relations and separators that stand outside all brackets."""
    closers = closing_braces(text)
    depth = environments = at = 0
    while token := _MARK.search(text, at):
        typed, start, at = token[0], token.start(), token.end()
        kind, cited = SIGNS.get(typed, ""), False
        if typed.startswith((r"\begin", r"\end")):
            environments = max(environments + (1 if typed[1] == "b" else -1), 0)
        elif typed in TEXT_FONTS or typed in (r"\intertext", r"\mathrm"):
            opener = len(text) - len(text[at:].lstrip()) if text[at : at + 1] != "{" else at
            inside, at = text[opener + 1 : closers.get(opener, opener)], closers.get(opener, at - 1) + 1
            if not depth and not environments and typed != r"\operatorname":
                is_remark = (
                    typed == r"\intertext" or "$" in inside or (inside.strip() and _CONNECTIVE.match(inside))
                )
                yield _Mark("remark" if is_remark else "words", start, at)
        elif environments:
            continue
        elif kind == "row" or (typed == "\n" and not latex) or typed == r"\newline":
            # Brackets may stay open over a row that goes on with an operator, but not over a new step.
            if not depth or re.match(
                rf"(?:{_SPACE}|&)*(?:=|\\approx|\\propto)|[^&\\]*&\s*=", text[at : at + 80]
            ):
                depth = 0
                yield _Mark("row", start, at)
        elif kind in ("(", "[", "{") or (typed.startswith(r"\left") and typed.endswith(".")):
            depth += bool(kind)
        elif kind in (")", "]", "}") or (typed.startswith(r"\right") and typed.endswith(".")):
            depth = max(
                depth - bool(kind or re.search(r"\\end\{\w+\}\s*$", text[max(start - 40, 0) : start])), 0
            )
        elif not depth:
            if typed in (r"\overset", r"\stackrel", r"\underset") and at in closers:
                note, below = text[at + 1 : closers[at]], closers[at] + 1
                sign = re.compile(r"\s*\{?\s*(\\[A-Za-z]+|[^\s{}])\s*(\})?").match(text, below)
                if sign and SIGNS.get(sign[1]) in (*RELATIONS, "~", "implies"):
                    kind, cited, at = SIGNS[sign[1]], True, sign.end()
                    kind = (
                        "=!" if kind == "=" and re.search(r"^[!?d]$|set|def|\\Delta|\{[dD]\}", note) else kind
                    )
            if (
                typed == "~"
                and latex
                and not re.match(r" ~ \\?[A-Za-z{}]+\(", text[max(start - 1, 0) :][:40])
            ):
                continue
            if kind in (*RELATIONS, "~", "implies", "&", "gap") or typed in (",", ";", ":", r"\forall"):
                yield _Mark({";": ",", r"\forall": "gap"}.get(typed, kind), start, at, cited)
            elif typed in _ARROWS or _OTHER_RELATIONS.match(typed):
                yield _Mark("implies" if typed in _ARROWS else "?", start, at)


class _Cutter:
    def __init__(self, formula: Formula, previous: Chain | None) -> None:
        self.formula, self.previous = formula, previous
        self.text = Text(_without_layout(formula.text.characters), formula.text.lines)
        self.found: list[Chain] = []
        self.main = previous
        self.rows_with_own_left = 0

    def cut(self) -> list[Chain]:
        source = self.text.characters
        if not self.formula.latex:
            source = re.sub(
                r"(?m)(?<=[^\s=∝≈~,]) {3,}[^\s=∝≈~].*$|^ {8,}\(.*\)[.,]?$", lambda m: " " * len(m[0]), source
            )
            self.text = Text(source, self.text.lines)
        start, marks = 0, []
        for mark in (*_marks(source, self.formula.latex), _Mark("row", len(source), len(source))):
            if mark.kind != "row":
                marks.append(mark)
                continue
            self._row(start, mark.start, marks)
            start, marks = mark.end, []
        several = sum(not chain.aside and len(chain.sides) == 2 for chain in self.found) > 1
        for chain in self.found:
            chain.solving |= several
            chain.sides[:] = [side._replace(text=_tidy(side.text)) for side in chain.sides]
        return self.found

    def _row(self, start: int, stop: int, marks: list[_Mark]) -> None:
        """Statements end at separators. The first in a row may carry on the chain above."""
        source = self.text.characters
        signs: list[_Mark] = []
        aside = implied = False
        first = True
        for k, mark in enumerate((*marks, _Mark("end", stop, stop))):
            if mark.kind in (*RELATIONS, "~", "?") and not (
                mark.kind == "->" and signs and signs[-1].kind == "="
            ):
                signs.append(mark)
                continue
            since = source[signs[-1].end if signs else start : mark.start]
            has_operand = bool(_tidy(since)) and not re.search(
                rf"(?:[-+*/_^]|\\times|\\cdot){_SPACE}*$", since[-40:]
            )
            goes_on = (
                first and self.main is not None and not signs and bool(re.match(rf"[\s&]*{_OPERATOR}", since))
            )
            following = marks[k + 1 : k + 40]
            if not self._separates(mark, following, stop, has_operand and bool(signs or goes_on or aside)):
                continue
            chain = self._statement(start, mark.start, signs, first and not aside, aside)
            if chain and (implied or mark.kind in ("implies", "->")):
                chain.solving = True
            for inline in re.finditer(r"\$([^$]+)\$", source[mark.start : mark.end]):
                inner = self.text[mark.start + inline.start(1) : mark.start + inline.end(1)]
                for remark in _Cutter(self._like(inner), None).cut():
                    remark.aside, remark.formula = True, self.formula
                    self.found.append(remark)
            first = first and not chain and mark.kind != "remark"
            implied = mark.kind in ("implies", "->") or (implied and not chain)
            aside = not implied and (aside or (chain is not None and mark.kind != ":"))
            start, signs = mark.end, []

    def _like(self, text: Text) -> Formula:
        return Formula(text, False, True, "", "", self.formula.section)

    def _separates(self, mark: _Mark, following: list[_Mark], stop: int, complete: bool) -> bool:
        source = self.text.characters
        rest = source[mark.end : min(stop, mark.end + 200)]
        if mark.kind in ("end", "implies", "remark", "->"):
            return True
        if mark.kind == ":":
            return not complete
        if not complete or mark.kind == "words":
            return False
        if re.match(rf"[\s&]*(?:{_OPERATOR}|{_SPACE}*(?:=|\\approx|\\propto))", rest) and mark.kind != ",":
            return False
        if mark.kind == "gap":
            return not re.match(rf"{_SPACE}*(?:\\mathrm\{{d\}}|d)\s*\\?[a-z]+{_SPACE}*(?:=|$)", rest)
        if mark.kind == ",":
            item = rest[: following[0].start - mark.end] if following else rest
            listed = re.fullmatch(rf"{_SPACE}*(?:[-.\d]+|\\[lc]?dots|…){_SPACE}*[^,]{{0,20}}", item)
            is_last = re.search(rf"(?:dots|\.\.\.|…){_SPACE}*$", source[max(mark.start - 20, 0) : mark.start])
            starts_statement = bool(following) and following[0].kind in RELATIONS and not rest[:1].isdigit()
            return not is_last and (not listed or starts_statement)
        return True

    def _statement(self, start: int, stop: int, signs: list[_Mark], first: bool, aside: bool) -> Chain | None:
        tilde = next((k for k, sign in enumerate(signs) if sign.kind == "~"), 0)
        if tilde and re.search(r"\||\\mid|\\vert", self.text.characters[start : signs[0].start]):
            signs = signs[tilde:]
        edges = [start, *(edge for sign in signs for edge in (sign.start, sign.end)), stop]
        left, *rights = (self.text[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True))
        typed, chain = left.characters, self.main
        if not _tidy(typed) and not any(_tidy(right.characters) or self.formula.display for right in rights):
            return None
        is_own = chain is not None and chain is not self.previous
        adjacent = is_own or not re.search(r"\w", self.formula.before)
        dangling = chain is not None and re.search(
            rf"(?:^|(?<!\^)[-+*]|\\times|\\cdot){_SPACE}*$", chain.sides[-1].text[-40:]
        )
        starts_with_operator = rf"\s*(?:&[\s&]*{_OPERATOR}|{_SPACE}*(?:\+|\\times|\\cdot))"
        goes_on: object = dangling or re.match(starts_with_operator, typed)
        goes_on = goes_on or (
            is_own and not signs and (re.match(_OPERATOR, typed) or typed.lstrip()[0] == "&")
        )
        if first and chain and (not _tidy(typed) or (goes_on and adjacent)):
            if _tidy(typed):
                last = chain.sides[-1]
                line = last.line if _tidy(last.text) else _line(left)
                chain.sides[-1] = last._replace(text=f"{last.text} {typed}", line=line)
            if not is_own and signs:
                sides = chain.sides if not adjacent else []
                chain.sides[:] = [side._replace(text=_tidy(side.text)) for side in chain.sides]
                if not adjacent or self.formula.cell != chain.formula.cell:
                    chain = Chain(self.formula, [(sides or chain.sides)[-1]._replace(sign="")], resumed=True)
                    self.found.append(chain)
        else:
            chain = Chain(
                self.formula, [Side(typed, _line(left) or self.text.lines[min(start, stop - 1)])], aside
            )
            self.found.append(chain)
        for k, (sign, right) in enumerate(zip(signs, rights, strict=True)):
            line = _line(right) or self.text.lines[sign.start]
            starts_row = not k and not _tidy(typed)
            chain.sides.append(Side(right.characters, line, sign.kind, sign.cited, starts_row))
        if chain is self.previous:
            chain.sides[:] = [side._replace(text=_tidy(side.text)) for side in chain.sides]
        if not aside:
            self.main = chain
        return chain


def _line(text: Text) -> int:
    """The line of the first character that shows."""
    start = len(text.characters) - len(text.characters.lstrip(" \t\n&"))
    return text.lines[start] if start < len(text.lines) else 0


def _tidy(side: str) -> str:
    """Without alignment, closing punctuation, and the separators in 10,000."""
    if r"\begin" not in side:
        side = re.sub(r"\\\\|(?<!\\)&|\\q?quad\b", " ", side)
    side = " ".join(re.sub(r"(?<!\\)\\\n", " ", side).split()) + " "
    while (
        shorter := re.sub(r"(?:\\[ ,;:!]|\\q?quad|(?<!\.)(?<!right)\.|[,;~]|\\\\)\s*$", "", side[-12:])
    ) != side[-12:]:
        side = (side[:-12] + shorter).rstrip() + " " * shorter.endswith("\\ ")
    side = re.sub(
        r"\\left\s*\.((?:(?!\\left\s*\.).)*?)\\right\s*(?:\||\\r?vert)(?=\s*[_^])",
        r"\\left[\1\\right]",
        side[:10_000],
    )
    side = re.sub(r"(?<![.\d])(?<!right)\.(?=\s*(?:\\\\|\\end|&))|\\\\(?=\s*\\end)", "", side)
    side = re.sub(r"\\langle\b", r"\\mathrm{E}[", side) if "," not in side.replace("\\,", "") else side
    side = re.sub(r"\\rangle(?:_\{[^{}]*\})?", "]", side) if r"\langle" not in side else side
    side = re.sub(r"(?<![A-Za-z\\_^])E(?= ?[XYZ](?![a-z]))", r"\\mathbb{E}", side)
    side = re.sub(r"\\pm\b|±", rf"+ \\text{{{EITHER_SIGN}}} ", side)
    side = re.sub(r"^(?:\\[ ,;:!]|[\s~])+", "", side)
    return re.sub(r"(?<![\d.,_^])([1-9]\d{0,2})((?:,(?:\\!)?\d{3})+)(?![\d])", _thousands, side).strip()


def _thousands(number: re.Match[str]) -> str:
    """Directly inside brackets, as in Bin(10,100), the comma may part two arguments."""
    before, after = number.string[: number.start()][-1:], number.string[number.end() :][:1]
    is_pair = before in ("(", "[") and after in (")", "]") and not number[2].startswith(",0")
    return number[0] if is_pair else number[1] + re.sub(r"\D", "", number[2])
