"""Cut a formula into chains of sides. Each side is parsed alone, so that one fault costs one step."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from symbayes.checker.document import Formula
from symbayes.checker.macros import Text
from symbayes.checker.marks import SPACE, Mark, marks, without_layout
from symbayes.checker.respelling import respelled
from symbayes.notation.vocabulary import RELATIONS

STEPS = ("=", "∝", "≈")

_OPERATOR = rf"{SPACE}*(?:[-+−*×·/]|\\(?:times|cdot)\b)"
_STARTS_WITH_OPERATOR = re.compile(rf"[\s&]*{_OPERATOR}")
# A minus at the very start of a row may be a sign.
_SURELY_GOES_ON = re.compile(rf"\s*(?:&[\s&]*{_OPERATOR}|{SPACE}*(?:\+|\\times|\\cdot))")
_STARTS_WITH_STEP = re.compile(rf"[\s&]*{SPACE}*(?:=|\\approx|\\propto)")
_ENDS_IN_OPERATOR = re.compile(rf"(?:[-+*/_^]|\\times|\\cdot){SPACE}*$")
_DANGLING = re.compile(rf"(?:^|(?<!\^)[-+*]|\\times|\\cdot){SPACE}*$")
_DIFFERENTIAL = re.compile(rf"{SPACE}*(?:\\mathrm\{{d\}}|d)\s*\\?[a-z]+{SPACE}*(?:=|$)")
_LISTED_VALUE = re.compile(rf"{SPACE}*(?:[-.\d]+|\\[lc]?dots|…){SPACE}*[^,]{{0,20}}")
_TWO_CELLS = re.compile(r"[\w})\]]\s*&+\s*(?:[\w(]|\\d?frac)")
_NEGATIVE_END = re.compile(rf"{SPACE}*-\s*(?:[\d.]+|\\?[A-Za-z]+)\s*(?:<|≤|\\le|\\lt)")
_A_CASE = re.compile(r"(?i)\\\w+\s*\{[\s,;(]*(?:for|if|when|otherwise|else(?:where)?)\b")
_ENDS_IN_DOTS = re.compile(rf"(?:dots|\.\.\.|…){SPACE}*$")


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
    or further rows make it one of several equations. It is `resumed` where its first side may not be whole:
    after prose, or across the cells of a table. It `ends_in_a_case` if its last row says where that holds.
    """

    formula: Formula
    sides: list[Side] = field(default_factory=list)
    aside: bool = False
    solving: bool = False
    resumed: bool = False
    ends_in_a_case: bool = False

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


class _Cutter:
    """`main` is the chain that a next row may carry on. At first it is that of the formula before, whose
    first few sides are `settled`. `is_a_case` is said of the row at hand.
    """

    def __init__(self, formula: Formula, previous: Chain | None) -> None:
        self.formula, self.previous = formula, previous
        self.source = without_layout(formula.text.characters, formula.latex)
        self.text = Text(self.source, formula.text.lines)
        self.found: list[Chain] = []
        self.main, self.is_a_case = previous, False
        self.settled = len(previous.sides) - 1 if previous else 0

    def cut(self) -> list[Chain]:
        start, within = 0, list[Mark]()
        for mark in (
            *marks(self.source, self.formula.latex),
            Mark("row", len(self.source), len(self.source)),
        ):
            if mark.kind == "row":
                self._row(start, mark.start, within)
                start, within = mark.end, []
            else:
                within.append(mark)
        are_several = sum(not chain.aside and len(chain.sides) == 2 for chain in self.found) > 1
        for chain in self.found:
            chain.solving |= are_several
            _respell(chain)
        if self.previous:
            _respell(self.previous, self.settled)
        return self.found

    def _row(self, start: int, stop: int, row: list[Mark]) -> None:
        """Statements end at separators. The first in a row may carry on the chain above."""
        signs: list[Mark] = []
        is_first, is_aside, is_implied = True, False, False
        self.is_a_case = any(mark.kind == "remark" and _A_CASE.match(self.source, mark.start) for mark in row)
        for k, mark in enumerate((*row, Mark("end", stop, stop))):
            is_arrow = mark.kind == "implies" or (mark.kind == "->" and bool(signs) and signs[-1].kind == "=")
            if mark.kind in (*RELATIONS, "~", "?") and not is_arrow:
                signs.append(mark)
                continue
            since = self.source[signs[-1].end if signs else start : mark.start]
            tail = since.rstrip()[-200:]
            has_operand = bool(respelled(tail)) and not _ENDS_IN_OPERATOR.search(tail[-40:])
            goes_on = is_first and self.main and _STARTS_WITH_OPERATOR.match(since)
            is_complete = has_operand and bool(signs or goes_on or is_aside)
            if not self._separates(mark, row[k + 1] if k + 1 < len(row) else None, stop, is_complete):
                continue
            chain = self._statement(start, mark.start, signs, is_first and not is_aside, is_aside)
            if chain and (is_implied or is_arrow):
                chain.solving = True
            self._within_remark(mark)
            is_first = is_first and not chain and mark.kind != "remark"
            is_implied = is_arrow or (is_implied and not chain)
            is_aside = not is_implied and (is_aside or (chain is not None and mark.kind != ":"))
            start, signs = mark.end, []

    def _within_remark(self, remark: Mark) -> None:
        """The formulas in \\text{with $j = k - 1$}."""
        for inline in re.compile(r"\$([^$]+)\$").finditer(self.source, remark.start, remark.end):
            inner = Formula(self.text[slice(*inline.span(1))], False, True, "", "", self.formula.section)
            for chain in _Cutter(inner, None).cut():
                chain.aside, chain.formula = True, self.formula
                self.found.append(chain)

    def _separates(self, mark: Mark, following: Mark | None, stop: int, is_complete: bool) -> bool:
        """Whether a statement ends here. It `is_complete` if it could."""
        if mark.kind in ("end", "implies", "remark", "->"):
            return True
        if mark.kind == ":":
            return not is_complete
        if not is_complete or mark.kind == "words":
            return False
        rest = self.source[mark.end : min(stop, mark.end + 200)]
        if mark.kind == "gap" and _NEGATIVE_END.match(rest):
            return True
        if mark.kind != ",":
            goes_on = _STARTS_WITH_OPERATOR.match(rest) or _STARTS_WITH_STEP.match(rest)
            return not goes_on and not (mark.kind == "gap" and _DIFFERENTIAL.match(rest))
        # The commas of 78,100 and of k = 0, 1, ..., n separate nothing.
        before = self.source[max(mark.start - 20, 0) : mark.start]
        if _ENDS_IN_DOTS.search(before) or (before[-1:].isdigit() and re.match(r"(?:\\!)?\d{3}(?!\d)", rest)):
            return False
        starts_statement = following is not None and following.kind in RELATIONS and not rest[:1].isdigit()
        return starts_statement or not _LISTED_VALUE.fullmatch(
            rest[: following.start - mark.end] if following else rest
        )

    def _statement(
        self, start: int, stop: int, signs: list[Mark], is_first: bool, is_aside: bool
    ) -> Chain | None:
        tilde = next((k for k, sign in enumerate(signs) if sign.kind == "~"), 0)
        if tilde and re.search(r"\||\\mid|\\vert", self.source[start : signs[0].start]):
            # The = of θ | Y = y ~ ... belongs to the subject.
            signs = signs[tilde:]
        edges = [start, *(edge for sign in signs for edge in (sign.start, sign.end)), stop]
        left, *rights = (self.text[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True))
        has_left = bool(respelled(left.characters))
        if not has_left and not any(self.formula.display or respelled(right.characters) for right in rights):
            return None
        if is_first and self.main and (not has_left or self._goes_on(self.main, left.characters, signs)):
            chain = self._carried_on(self.main, left if has_left else None, signs)
        else:
            line = _line(left) or self.text.lines[min(start, stop - 1)]
            chain = Chain(self.formula, [Side(left.characters, line)], is_aside)
            chain.resumed = bool(_TWO_CELLS.search(left.characters)) and r"\begin" not in left.characters
            self.found.append(chain)
        for k, (sign, right) in enumerate(zip(signs, rights, strict=True)):
            line = _line(right) or self.text.lines[sign.start]
            chain.sides.append(Side(right.characters, line, sign.kind, sign.cited, not k and not has_left))
        if not is_aside:
            self.main, chain.ends_in_a_case = chain, self.is_a_case
        return chain

    def _is_adjacent(self, chain: Chain) -> bool:
        return chain is not self.previous or not re.search(r"\w", self.formula.before)

    def _goes_on(self, chain: Chain, typed: str, signs: list[Mark]) -> bool:
        """Whether this text is the rest of the chain's last side."""
        if not self._is_adjacent(chain):
            return False
        if _DANGLING.search(chain.sides[-1].text.rstrip()[-40:]) or _SURELY_GOES_ON.match(typed):
            return True
        is_own_row = chain is not self.previous and not signs
        return is_own_row and bool(re.match(_OPERATOR, typed) or typed.lstrip()[0] == "&")

    def _carried_on(self, chain: Chain, rest: Text | None, signs: list[Mark]) -> Chain:
        """The chain, with the rest of its last side. After prose, or in another cell or case, it resumes."""
        if rest:
            last = chain.sides[-1]
            line = last.line if respelled(last.text) else _line(rest)
            chain.sides[-1] = last._replace(text=f"{last.text} {rest.characters}", line=line)
        is_apart = self.formula.cell != chain.formula.cell or (self.is_a_case and chain.ends_in_a_case)
        if signs and (is_apart or not self._is_adjacent(chain)):
            chain = Chain(self.formula, [chain.sides[-1]._replace(sign="")], resumed=True)
            self.found.append(chain)
        return chain


def _respell(chain: Chain, first: int = 0) -> None:
    chain.sides[first:] = [side._replace(text=respelled(side.text)) for side in chain.sides[first:]]


def _line(text: Text) -> int:
    """The line of the first character that shows."""
    start = len(text.characters) - len(text.characters.lstrip(" \t\n&"))
    return text.lines[start] if start < len(text.lines) else 0
