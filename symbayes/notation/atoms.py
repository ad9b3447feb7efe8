"""The parser's rules for what starts a factor: brackets, bars, fractions, cases and big operators."""

from __future__ import annotations

from typing import TYPE_CHECKING

from symbayes.notation import shapes
from symbayes.notation.cursor import STARTS_FACTOR
from symbayes.notation.syntax import Node, tree
from symbayes.notation.vocabulary import CLOSERS, SUM, TERM

if TYPE_CHECKING:
    from symbayes.notation.parser import Parser

_BIG = ("sum", "product", "integral", "limit")


def atom(parser: Parser) -> Node:
    kind = parser.next.kind
    if kind in ("number", "name", "infinity", "dots"):
        return parser.take()
    if kind in ("+", "-") and parser.peek().kind != "finish" and parser.at:
        return parser.take().become("name", kind)
    if kind == "begin" or (kind == "{" and parser.at not in parser.closer):
        return _cases(parser)
    if kind in CLOSERS:
        return shapes.enclosed(group(parser))
    if kind == "|":
        return _absolute(parser)
    if kind in _BIG:
        return _big_operator(parser)
    if kind not in STARTS_FACTOR:
        raise parser.unexpected()
    command = parser.take()
    if kind == "root":
        degree = group(parser) if parser.next.kind == "[" else command.become("number", "2")
        return tree(
            "root", _argument(parser) if parser.latex else parser.factor(), degree, over=[parser.last]
        )
    first = _argument(parser)
    if kind == "accent":
        return tree("accent", first, text=command.text, over=[command, parser.last])
    if kind == "decoration":
        if "brace" in command.typed and parser.accept("_", "^"):
            parser.at = parser.closer.get(parser.at, parser.at - (parser.next.kind == "finish")) + 1
        return first if first.kind in ("~", "relation") else tree("group", first, text="{}", over=[command])
    second = _argument(parser)
    if kind == "binom":
        return tree("binomial", first, second, over=[command, parser.last])
    node = shapes.fraction(first, second, parser.reading.quantities)._replace(start=command.start)
    if node.kind == "derivative" and node.children[0].kind == "absent":
        body = parser.expression(SUM) if parser.choice("sum", "term") == "long" else parser.term()
        return tree("derivative", body, *node.children[1:], over=[command])
    return node._replace(end=parser.last.end)


def _argument(parser: Parser) -> Node:
    return parser.take_digit() if parser.next.kind == "number" else parser.script()


def group(parser: Parser) -> Node:
    opener = parser.take()
    outer = parser.in_bars, parser.in_integral, parser.summed
    parser.in_bars, parser.in_integral, parser.summed = False, False, None
    if parser.next.kind == CLOSERS[opener.kind]:
        raise tree("group", opener, parser.next).error("These brackets are empty.")
    inside = parser.conditional("given", "|", ";")
    if parser.next.kind == "~" and opener.kind == "{":
        inside = parser.laws(inside)
    if infix := parser.accept("choose", "over"):
        below = parser.expression()
        is_choice = infix.kind == "choose"
        inside = tree("binomial", inside, below) if is_choice else shapes.fraction(inside, below, set())
    parser.in_bars, parser.in_integral, parser.summed = outer
    if parser.next.kind not in CLOSERS.values():
        raise parser.unexpected()
    closer, items = parser.take(), inside.items()
    brackets = opener.kind + closer.kind
    if closer.kind != CLOSERS[opener.kind] and not (brackets in ("(]", "[)") and len(items) == 2):
        raise closer.error(f"This closes a {opener.typed}, so it should be {CLOSERS[opener.kind]}.")
    return tree("group", *items, text=brackets, over=[opener, closer])


def _absolute(parser: Parser) -> Node:
    opener, outer = parser.take(), parser.in_bars
    parser.in_bars = True
    inside = parser.expression(SUM)
    parser.in_bars = outer
    if not parser.accept("|"):
        raise opener.error("This | opens an absolute value that is never closed.")
    return tree("abs", inside, over=[opener, parser.last])


def _cases(parser: Parser) -> Node:
    opener = parser.take()
    parser.accept("begin")
    rows = []
    while not parser.accept("end"):
        rows.append(tree("list", *parser.listing(",", "&")))
        if not parser.accept("row") and parser.next.kind != "end":
            raise parser.unexpected()
    if not rows:
        raise opener.error("These cases are empty.")
    return tree("cases", *rows, over=[opener, parser.last])


def _big_operator(parser: Parser) -> Node:
    operator = parser.take()
    lower, upper = parser.limits()
    outer = parser.in_integral, parser.summed
    if operator.kind == "integral":
        parser.in_integral, parser.summed = True, None
        body = operator.become("number", "1") if parser.ends_body(0) else parser.expression(SUM)
        variable = operator.become("absent")
        if parser.next.kind == "*" and parser.ends_body(1):
            parser.take()
        if parser.ends_body(0):
            parser.take()
            variable = parser.factor()
        parser.in_integral, parser.summed = outer
        return tree("integral", *shapes.differential(body, variable), lower, upper, over=[operator])
    index = lower.children[0] if lower.kind == "relation" else lower
    parser.summed = None if operator.kind == "limit" else index.text
    reach = parser.choice("sum", "term")
    body = parser.expression(SUM if reach == "long" else TERM)
    parser.in_integral, parser.summed = outer
    return shapes.iterated(operator, body, lower, upper, only_indexed=reach == "indexed")
