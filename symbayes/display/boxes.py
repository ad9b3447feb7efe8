"""The layout tree: a formula with every choice of order, bar and bracket made, and no notation yet.

Each box has a `level`, which says how tightly it binds, and so where it needs brackets.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

# OPEN is whatever would swallow a factor written after it: log x, or a summation.
RELATION, SUM, OPEN, QUOTIENT, PRODUCT, POWER, ATOM = range(7)


class Atom(NamedTuple):
    """A glyph or a word in both notations, with its width in points. `kind` decides the space round it."""

    tex: str
    text: str
    width: float
    kind: str = "mark"  # or "letter", "number", "word", "operator"
    level: int = ATOM


class Joint(NamedTuple):
    """A sign or space at which a line may break. `padding` is the room round it, which scripts leave out.

    At a break, `closing` ends the line and `opening` starts the next; by default the joint itself does.
    """

    tex: str
    text: str
    width: float
    padding: float = 0.0
    closing: Atom | None = None
    opening: Box | None = None
    level: int = ATOM


class Row(NamedTuple):
    items: tuple[Box, ...]
    level: int = ATOM


class Fraction(NamedTuple):
    """One box above another. Without a `bar` it is a binomial coefficient."""

    above: Box
    below: Box
    bar: bool = True
    level: int = POWER


class Script(NamedTuple):
    """`limits` are set under and over the base in a display, as a summation's are."""

    base: Box
    below: Box | None = None
    above: Box | None = None
    limits: bool = False
    level: int = ATOM


class Fence(NamedTuple):
    """`pair` is the two brackets, such as "()"."""

    body: Box
    pair: str = "()"
    level: int = ATOM


class Accent(NamedTuple):
    """A mark round or over the body, by its LaTeX name: sqrt, bar, overline, hat, tilde, boxed."""

    name: str
    body: Box
    level: int = ATOM


class Stack(NamedTuple):
    """Rows of a formula and its condition. They are `cases`, or else the lines of one broken formula."""

    rows: tuple[tuple[Box, Box], ...]
    cases: bool = True
    level: int = OPEN


Box: TypeAlias = Atom | Joint | Row | Fraction | Script | Fence | Accent | Stack

NOTHING = Atom("", "", 0)
THIN = Atom(r"\,", " ", 1.67)
SPACE = Atom(" ", " ", 1.67)
QUAD = Atom(r"\quad ", "  ", 10)
NEGATIVE = Atom("-", "−", 7.78)
INFINITY = Atom(r"\infty", "∞", 10, "letter")
DOTS = Atom(r"\dots", "…", 13.4)
MORE_DIGITS = Atom(r"\ldots", "…", 13.4)
ONE = Atom("1", "1", 5, "number")
PRIME = Atom(r"\prime", "′", 2.8)
INVERSE = Row((NEGATIVE, ONE))
SMALL_HALF = Atom(r"\frac{1}{2}", "½", 7.4, "number", POWER)
HALF = Atom("1/2", "1/2", 15, "number", QUOTIENT)

PLUS = Joint("+", "+", 7.78, 4.45)
MINUS = Joint("-", "−", 7.78, 4.45)
TIMES = Joint(r"\times", "×", 7.78, 4.45)
DOT = Joint(r"\cdot", "·", 2.78, 4.45, opening=TIMES)
SLASH = Joint("/", "/", 5)
_COMMA = Atom(",", ",", 2.78)
COMMA = Joint(", ", ", ", 4.45, closing=_COMMA, opening=NOTHING)
WIDE_COMMA = Joint(r",\, ", ", ", 6.12, closing=_COMMA, opening=NOTHING)
LIST_COMMA = Joint(r",\ ", ", ", 7.78, closing=_COMMA, opening=NOTHING)
FAR_COMMA = Joint(r", \qquad ", ",    ", 24.45, closing=_COMMA, opening=NOTHING)
GIVEN = Joint(r"\mid", "|", 2.78, 5.56)
_TOUCHING = Joint("", "", 0, opening=TIMES)
_NEXT = Joint(" ", " ", 0, opening=TIMES)
_AFTER_FIGURE = Joint(" ", "", 0, opening=TIMES)
_BEFORE_OPERATOR = Joint(" ", " ", 1.67, opening=TIMES)
_SPACED = Joint(r"\,", " ", 1.67, opening=TIMES)

_RELATIONS = {"=": "=", "<": "<", ">": ">", "≤": r"\le", "≥": r"\ge", "≠": r"\ne", "∝": r"\propto"}
_RELATIONS |= {"≈": r"\approx", "~": r"\sim", "∈": r"\in", "→": r"\to", "⇒": r"\Rightarrow", "⇔": r"\iff"}
_TYPED = {"<=": "≤", ">=": "≥", "!=": "≠", "==": "=", "->": "→", "in": "∈"}


def relation(sign: str) -> Joint:
    sign = _TYPED.get(sign, sign)
    return Joint(_RELATIONS[sign], sign, {"→": 10, "⇒": 10, "⇔": 24.2}.get(sign, 7.78), 5.56)


def row(*items: Box, level: int = ATOM) -> Row:
    return Row(items, level)


def joined(boxes: Iterable[Box], joint: Box, level: int = RELATION) -> Box:
    items = [item for box in boxes for item in (joint, box)][1:]
    return items[0] if len(items) == 1 else Row(tuple(items), level)


def bound(box: Box, level: int) -> Box:
    """The box, in brackets if it binds more loosely than `level`."""
    return box if box.level >= level else Fence(box)


def negated(box: Box) -> Box:
    return row(NEGATIVE, bound(box, OPEN), level=SUM)


def added(terms: Sequence[tuple[bool, Box]]) -> Box:
    """The sum of (is negative, magnitude) pairs."""
    items: list[Box] = []
    for negative, box in terms:
        items += (MINUS if negative else PLUS, bound(box, OPEN))
    return Row((NEGATIVE, *items[1:]) if terms[0][0] else tuple(items[1:]), SUM)


def listed(boxes: Sequence[Box]) -> Box:
    return joined(boxes, WIDE_COMMA if any(box.level == SUM for box in boxes) else COMMA)


def called(name: Box, *arguments: Box, pair: str = "()", level: int = ATOM) -> Box:
    return row(name, Fence(listed(arguments), pair), level=level)


def raised(base: Box, exponent: Box) -> Box:
    if isinstance(base, Script) and base.above is None:
        return Script(base.base, base.below, exponent, level=POWER)
    return Script(bound(base, ATOM), None, exponent, level=POWER)


def slashed(above: Box, below: Box) -> Box:
    return row(bound(above, PRODUCT), SLASH, bound(below, POWER), level=QUOTIENT)


def multiplied(factors: Sequence[Box], apart: bool = False) -> Box:
    """The factors side by side, with a sign between two only where they would otherwise be misread."""
    if len(factors) < 2:
        return factors[0] if factors else ONE
    boxes = [*(bound(box, QUOTIENT) for box in factors[:-1]), bound(factors[-1], OPEN)]
    items = [boxes[0]]
    for box in boxes[1:]:
        items += (_between(items[-1], box, apart), box)
    return Row(tuple(items), min(PRODUCT, *(box.level for box in boxes)))


def _between(left: Box, right: Box, apart: bool) -> Joint:
    end, start = edge(left, -1), edge(right, 0)
    if _is_numeral(start):
        dotted = apart or right.level == QUOTIENT or isinstance(start, Fraction)
        return DOT if dotted and not _is_numeral(edge(left, 0)) else TIMES
    if apart or left.level == QUOTIENT or (right.level == QUOTIENT and not isinstance(end, Fraction)):
        return DOT
    if isinstance(start, Script) and start.above and _unraised(start) == _unraised(end):
        return DOT  # x · x^(a-1)
    if isinstance(start, Fraction) and start.bar:
        binomial = isinstance(end, Fraction) and not end.bar
        radical = isinstance(end, Accent) and end.name == "sqrt"
        return _NEXT if binomial else _SPACED if radical else DOT
    if right.level == OPEN or _is_operator(right):
        return _BEFORE_OPERATOR
    if isinstance(end, Fraction):
        return _SPACED if end.bar and not is_tall(start) else _NEXT
    if _is_figure(end) and not _is_word(start):
        return _TOUCHING
    if _is_word(end) or _is_word(start) or _is_call(right) or _is_call(left):
        return _SPACED
    if end.level == POWER and not isinstance(end, Script):
        return _SPACED
    symbolic_power = isinstance(start, Script) and start.above is not None and not _is_figure(start.above)
    if symbolic_power or isinstance(start, Fraction):
        return _NEXT
    if isinstance(end, Script):
        return _AFTER_FIGURE if all(s is None or _is_figure(s) for s in (end.below, end.above)) else _NEXT
    return _TOUCHING


def _unraised(box: Box) -> Script:
    return Script(box.base, box.below) if isinstance(box, Script) else Script(box)


def edge(box: Box, side: int) -> Box:
    """The first (0) or last (-1) part of a box."""
    while isinstance(box, Row) and box.level != POWER:
        box = box.items[side]
    return box


def _is_numeral(box: Box) -> bool:
    match box:
        case Script(base=inner) | Row(items=(inner, *_)):
            return _is_numeral(inner)
        case Fraction(bar=True):
            return (
                _is_numeral(box.above)
                and _is_numeral(box.below)
                and box.above.level == box.below.level == ATOM
            )
    return isinstance(box, Atom) and box.kind == "number"


def _is_figure(box: Box) -> bool:
    return isinstance(box, Atom) and box.text.isdigit()


def _is_word(box: Box) -> bool:
    return _is_word(box.base) if isinstance(box, Script) else isinstance(box, Atom) and box.kind == "word"


def _is_operator(box: Box) -> bool:
    """Whether the box opens with a name such as exp, before which TeX puts a space of its own."""
    name = box.items[0] if isinstance(box, Row) else box
    return isinstance(name, Atom) and name.kind == "operator"


def _is_call(box: Box) -> bool:
    return isinstance(box, Row) and box.level >= POWER


def is_tall(box: Box) -> bool:
    """Whether brackets round the box must grow."""
    match box:
        case Atom():
            return box.text in ("∑", "∏", "∫")
        case Row():
            return any(map(is_tall, box.items))
        case Script(base=inner) | Fence(body=inner) | Accent(body=inner):
            return is_tall(inner)
    return not isinstance(box, Joint)
