"""Whether TeX can justify a paragraph. Formulas are long words, and may leave it no good place to break."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from symbayes.display.boxes import Box, Fence, Joint, Row
from symbayes.display.glyphs import upright_width
from symbayes.display.widths import TEXT, width

LINE, INDENT, SPACE = 345, 15, 3.33
# What a space may give or take at TeX's usual tolerance. The spaces in formulas give a little more.
_SHRINK, _STRETCH = 1.1, 3.0


def is_awkward(parts: Iterable[str | Box]) -> bool:
    """Whether every choice of breaks leaves some line too full or too loose, with an indent or without."""
    ends, position = [], 0.0
    for size in _widths(parts):
        if size is None:
            ends.append(position)
        position += SPACE if size is None else size
    return position > LINE - INDENT and not all(_can_break(ends, position, start) for start in (0, -INDENT))


def _can_break(ends: list[float], total: float, first: float) -> bool:
    starts = {-1: first}
    for i, end in enumerate(ends):
        if any(
            -_SHRINK * (i - j - 1) <= LINE - (end - at) <= _STRETCH * (i - j - 1) for j, at in starts.items()
        ):
            starts[i] = end + SPACE
    return total - max(starts.values()) <= LINE


def _widths(parts: Iterable[str | Box]) -> Iterator[float | None]:
    """The width of each unbreakable piece, and None at each place to break."""
    for part in parts:
        if isinstance(part, str):
            for i, word in enumerate(part.split(" ")):
                yield from (None, upright_width(word)) if i else (upright_width(word),)
        elif isinstance(part, Row):
            yield from _widths(part.items)
        elif isinstance(part, Fence):
            yield from (3.89, *_widths((part.body,)), 3.89)
        elif isinstance(part, Joint) and part.padding:
            yield from (width(part, TEXT) - SPACE, None)
        else:
            yield width(part, TEXT)
