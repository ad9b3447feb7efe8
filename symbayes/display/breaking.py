"""Breaking a formula that is wider than its room: at the outermost relation, sum or product that will do."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeAlias

from symbayes.display.boxes import (
    NOTHING,
    PLUS,
    QUAD,
    Atom,
    Box,
    Fence,
    Joint,
    Row,
    Script,
    Stack,
    is_tall,
    row,
)
from symbayes.display.latex import brackets

Measure: TypeAlias = Callable[[Box], float]


def broken(box: Box, room: float, measure: Measure) -> list[Box]:
    """The lines of the box. Each after the first is indented, and opens with the sign that it broke at."""
    if measure(box) <= room:
        return [box]
    indent = measure(QUAD) + measure(PLUS)
    chunks: list[list[Box]] = [[]]
    for piece in _pieces(box, room - indent, measure):
        if isinstance(piece, Joint):
            chunks.append([])
        chunks[-1].append(piece)
    lines = [chunks[0]]
    for joint, *rest in chunks[1:]:
        assert isinstance(joint, Joint)
        if measure(row(*lines[-1], joint, *rest, joint.closing or NOTHING)) <= room:
            lines[-1] += (joint, *rest)
        else:
            lines[-1].append(joint.closing or NOTHING)
            lines.append([QUAD, *_opening(joint), *rest])
    return [row(*line) for line in lines]


def _opening(joint: Joint) -> list[Box]:
    sign = joint.opening or joint
    # The empty group keeps TeX from taking a leading + or − for a sign.
    return [Atom("{}", "", 0), sign] if isinstance(sign, Joint) and sign.padding else [sign]


def _pieces(box: Box, room: float, measure: Measure) -> list[Box]:
    """The box as a run of joints and of parts that fit. A part is opened up only if it does not."""
    if isinstance(box, Joint) or measure(box) <= room:
        return [box]
    match box:
        case Row():
            pieces: list[Box] = []
            for i, item in enumerate(box.items):
                pieces += _pieces(item, room - _attached(box, i, room, measure), measure)
            return pieces
        case Fence():
            size = ("\\biggl", "\\biggr", 7.5) if is_tall(box.body) else ("\\bigl", "\\bigr", 5.9)
            left, right = (
                Atom(f"{command}{tex} ", text, size[2])
                for command, tex, text in zip(size[:2], brackets(box.pair), box.pair, strict=True)
            )
            return [left, *_pieces(box.body, room - measure(row(left, right)), measure), right]
        case Script():
            scripts = measure(box._replace(base=NOTHING))
            *head, last = _pieces(box.base, room - scripts, measure)
            return [*head, box._replace(base=last)]
        case Stack():
            return [_narrowed(box, room, measure)]
    return [box]


def _attached(box: Row, place: int, room: float, measure: Measure) -> float:
    """The width of the small neighbours that no joint parts from an item, such as exp before its bracket."""
    total = 0.0
    for side in (box.items[:place][::-1], box.items[place + 1 :]):
        for item in side:
            if isinstance(item, Joint):
                break
            total += size if (size := measure(item)) < room / 2 else 0
    return total


def _narrowed(cases: Stack, room: float, measure: Measure) -> Stack:
    """Cases whose values are broken, each with its condition on a row of its own."""
    inside = room - measure(Stack(((NOTHING, NOTHING),)))
    rows: list[tuple[Box, Box]] = []
    for value, condition in cases.rows:
        beside = row(value, QUAD, condition)
        lines = (
            [beside]
            if measure(beside) <= inside
            else [*broken(value, inside, measure), *broken(row(QUAD, QUAD, condition), inside, measure)]
        )
        rows += [(line, NOTHING) for line in lines]
    return Stack(tuple(rows))
