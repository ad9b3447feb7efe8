"""How wide TeX sets a box, in points, at 10 pt. The estimate errs on the wide side."""

from __future__ import annotations

from symbayes.display.boxes import Accent, Atom, Box, Fence, Fraction, Joint, Row, Script, Stack, is_tall

DISPLAY, TEXT, SCRIPT, SMALLEST = range(4)
_SCALES = (1.0, 1.0, 0.82, 0.72)
_IN_TEXT = {"∑": 10.56, "∏": 9.45, "∫": 6.67}
_BRACKETS = {"(": 3.89, ")": 3.89, "[": 2.78, "]": 2.78, "|": 2.78}


def width(box: Box, size: int = DISPLAY) -> float:
    match box:
        case Atom():
            return (_IN_TEXT.get(box.text, box.width) if size else box.width) * _SCALES[size]
        case Joint():
            return box.width + box.padding if size < SCRIPT else box.width * _SCALES[size]
        case Row():
            total = 0.0
            for item in box.items:
                total += item.width if not size and type(item) is Atom else width(item, size)
            return total
        case Fraction():
            inner = min(size + 1, SMALLEST)
            return max(width(box.above, inner), width(box.below, inner)) + (2.4 if box.bar else 14.8)
        case Script():
            inner = SCRIPT if size < SCRIPT else SMALLEST
            scripts = max((width(s, inner) for s in (box.below, box.above) if s), default=0)
            base = width(box.base, size)
            return max(base, scripts) + 1.67 if box.limits and size == DISPLAY else base + scripts + 0.5
        case Fence():
            if is_tall(box.body):
                return width(box.body, size) + 17.5
            return width(box.body, size) + sum(_BRACKETS.get(b, 5) for b in box.pair) * _SCALES[size]
        case Accent():
            extra = {"sqrt": 10 if is_tall(box.body) or size < SCRIPT else 7, "boxed": 6.8}.get(box.name, 0)
            return width(box.body, size) + extra
        case Stack():
            columns = sum(max(width(cell) for cell in column) for column in zip(*box.rows, strict=True))
            return columns + (23.5 if box.cases else 2)
