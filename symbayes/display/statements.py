"""Questions, events and conditions: E[X], P(A ∩ Bᶜ | C), 0 < x < 1, and cases."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import sympy
from sympy import Basic, S
from sympy.core.relational import Relational

from symbayes.algebra.build import difference
from symbayes.algebra.conditions import Support
from symbayes.algebra.contents import holds
from symbayes.algebra.quantities import Quantity
from symbayes.display import boxes
from symbayes.display.boxes import (
    COMMA,
    DOTS,
    GIVEN,
    POWER,
    RELATION,
    SUM,
    Accent,
    Atom,
    Box,
    Fence,
    Joint,
    Script,
    bound,
    called,
    joined,
    relation,
    row,
)
from symbayes.display.glyphs import known, operator, words

if TYPE_CHECKING:
    from symbayes.display.layout import Layout

_CAP, _CUP = Joint(r"\cap", "∩", 6.67, 4.45), Joint(r"\cup", "∪", 6.67, 4.45)
_OR, _AND = (Joint(*words(word)[:3]) for word in (" or ", " and "))
_MOMENTS = ("E", "Var", "SD", "Cov", "Corr")
_OF_A_POINT = {"pdf": "f", "logpdf": "f", "cdf": "F", "sf": "S", "quantile": "F", "mgf": "M"}
_LETTERS = {"P": "P", "p": "p", "likelihood": "L", "loglikelihood": "ell", "fisher": "I", "entropy": "H"}
_LETTERS |= {"conjugate": "p", "skewness": "Skew", "kurtosis": "ExKurt"}


def statement(page: Layout, expr: Basic) -> Box | None:
    match expr:
        case Quantity():
            return _quantity(page, expr)
        case Relational():
            return _comparison(page, expr)
        case sympy.KroneckerDelta():
            sides = sorted(expr.args, key=lambda side: side.is_number)
            return _indicator(page, joined(map(page.part, sides), relation("=")))
        case sympy.Piecewise(args=[first, last]) if page.in_question and last.args == (S.Zero, S.true):
            factors = [] if first.expr is S.One else [page.part(first.expr)]
            return boxes.multiplied([*factors, _indicator(page, page.part(first.cond))])
        case sympy.And():
            return conjunction(page, expr.args, COMMA)
        case sympy.Or():
            parts = sorted(expr.args, key=page.arranger.ranks)
            if not holds(expr, Relational):
                return joined([bound(page.part(part), POWER) for part in parts], _CUP, SUM)
            return joined([_clause(page, part) for part in parts], _OR)
        case sympy.Not():
            if holds(expr, Relational):
                return row(words("not "), Fence(page.part(expr.args[0])), level=RELATION)
            event = page.part(expr.args[0])
            phrase = isinstance(event, Atom) and " " in event.text
            return boxes.raised(Fence(event) if phrase else event, Atom("c", "ᶜ", 4.33))
        case sympy.Piecewise():
            return boxes.Stack(tuple((page.part(value), _case(page, when)) for value, when in expr.args))
        case sympy.Contains():
            return row(page.part(expr.args[0]), relation("∈"), page.part(expr.args[1]), level=RELATION)
    return None


def _comparison(page: Layout, comparison: Relational) -> Box:
    """A bound names its subject first: x < m, not m > x. A question keeps the order that it was asked in."""
    (left, right), sign = comparison.args, comparison.rel_op
    if sign[0] in "<>" and not page.in_question and page.arranger.is_subject(right, left):
        left, right, sign = right, left, sign.translate(str.maketrans("<>", "><"))
    return row(page.part(left), relation(sign), page.part(right), level=RELATION)


def _indicator(page: Layout, condition: Box) -> Box:
    sign = Atom(r"\mathbf{1}", "𝟏", 5.75, "word")
    page.met.setdefault("indicator", (called(sign, known("A"), pair="{}"), "the indicator, which is 1 or 0"))
    return called(sign, condition, pair="{}")


def _clause(page: Layout, part: Basic) -> Box:
    """One side of an "or", or of an "and", in brackets where it holds the other word."""
    if isinstance(part, sympy.And):
        box = conjunction(page, part.args, _AND)
        return Fence(box) if isinstance(box, boxes.Row) and _AND in box.items else box
    return Fence(page.part(part)) if isinstance(part, sympy.Or) else page.part(part)


def _case(page: Layout, condition: Basic) -> Box:
    return words("otherwise") if condition is S.true else row(words("if "), page.inline.part(condition))


def conjunction(page: Layout, parts: Sequence[Basic], joint: Joint) -> Box:
    """Events are intersected. Two bounds on one thing become a < x < b."""
    if not any(holds(part, Relational) for part in parts):
        events = sorted(parts, key=page.arranger.ranks)
        return joined([bound(page.part(event), POWER) for event in events], _CAP, SUM)
    pending, clauses = list(parts), []
    while pending:
        part = pending.pop(0)
        for other in pending:
            if chain := _bounds(page, part, other) or _bounds(page, other, part):
                pending.remove(other)
                clauses.append(chain)
                break
        else:
            clauses.append(_clause(page, part) if len(parts) > 1 else page.part(part))
    return joined(clauses, joint)


def _bounds(page: Layout, low: Basic, high: Basic) -> Box | None:
    if not all(isinstance(part, Relational) and part.rel_op[0] in "<>" for part in (low, high)):
        return None
    if low.gts != high.lts or not page.arranger.ranks(low.gts):
        return None
    first, second = (relation(part.rel_op.replace(">", "<")) for part in (low, high))
    return row(page.part(low.lts), first, page.part(low.gts), second, page.part(high.gts), level=RELATION)


def within(page: Layout, x: Box, support: Support) -> Box:
    """x > 0, 0 < x < 1, or k = 0, 1, ..., n."""
    lower, upper, discrete = support
    unbounded = (lower is S.NegativeInfinity, upper is S.Infinity)
    if not discrete:
        if unbounded == (False, True):
            return row(x, relation(">"), page.part(lower), level=RELATION)
        sides = (
            [x, page.part(upper)] if unbounded == (True, False) else [page.part(lower), x, page.part(upper)]
        )
        return joined(sides, relation("<"))
    if unbounded[0]:
        values = (
            [DOTS, *map(page.part, (-S.One, S.Zero, S.One)), DOTS]
            if unbounded[1]
            else [DOTS, page.part(upper)]
        )
    elif unbounded[1]:
        values = [*(page.part(lower + i) for i in range(3 if lower.is_Number else 2)), DOTS]
    elif (span := difference(upper, lower)).is_Integer and 0 <= span < 4:
        values = [page.part(lower + i) for i in range(span + 1)]
    else:
        values = [*(page.part(lower + i) for i in range(2 if lower.is_Number else 1)), DOTS, page.part(upper)]
    return row(x, relation("="), joined(values, COMMA), level=RELATION)


def conditioned(subject: Box, given: Sequence[Box]) -> Box:
    return row(subject, GIVEN, joined(given, COMMA), level=RELATION) if given else subject


def _quantity(page: Layout, quantity: Quantity) -> Box:
    kind = quantity.kind
    operands = [page.question.part(operand) for operand in quantity.operands]
    given = [page.question.part(condition) for condition in quantity.given]
    if kind in _OF_A_POINT:
        return _at_a_point(page, quantity, operands, given)
    match kind, operands:
        case "normalizer", _:
            return known("Z")
        case "value", [constant]:
            return constant
        case "mle", [parameter]:
            if isinstance(parameter, Script):
                return parameter._replace(base=Accent("hat", parameter.base))
            return Accent("hat", parameter)
        case "KL", [first, second]:
            return called(
                known("KL"), row(conditioned(first, given), Joint(r"\,\Vert\,", " ‖ ", 8.4), second)
            )
        case (("interval" | "hdi"), [subject, level]):
            return called(
                Script(known("CI" if kind == "interval" else "HDI"), level), conditioned(subject, given)
            )
    inside = conditioned(joined(operands, COMMA), given)
    if kind in _MOMENTS:
        name = (
            Atom(r"\mathbb{E}", "E", 6.67, "word")
            if (kind, page.style.expectation) == ("E", "mathbb")
            else None
        )
        return called(
            name or operator(kind),
            inside,
            pair="[]" if page.style.brackets == "square" else "()",
            level=POWER,
        )
    signs = {
        "score": Script(known("ell"), None, boxes.PRIME),
        "jeffreys": Script(known("p"), known("J")),
    }
    return called(signs.get(kind) or known(_LETTERS.get(kind, kind)), inside)


def _at_a_point(page: Layout, quantity: Quantity, operands: Sequence[Box], given: Sequence[Box]) -> Box:
    """F_X(x) and its kin. A mass is P(X = x)."""
    kind, (subject, point) = quantity.kind, operands
    if kind in ("pdf", "logpdf") and page.voice.facts.is_integer(quantity.operands[0]) and subject != point:
        box = called(known("P"), conditioned(row(subject, relation("="), point), given))
    else:
        inverse = boxes.INVERSE if kind == "quantile" else None
        box = called(Script(known(_OF_A_POINT[kind]), subject, inverse), conditioned(point, given))
    return row(known("log"), boxes.SPACE, box, level=boxes.OPEN) if kind == "logpdf" else box
