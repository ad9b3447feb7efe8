"""A place in the tokens, with what can be seen by looking ahead."""

from __future__ import annotations

from bisect import bisect_left

from symbayes.notation.syntax import Node
from symbayes.notation.vocabulary import CLOSERS, RELATIONS, words

STARTS_FACTOR = words(
    "number name infinity ( [ { ⌊ ⌈ frac binom root accent decoration sum product integral limit begin dots"
)
_SEPARATORS = RELATIONS | words(", ; given and or not")
_CLOSING = frozenset(CLOSERS.values())


class Cursor:
    def __init__(self, tokens: list[Node], source: str) -> None:
        finish = tokens[-1].end if tokens else 0
        self.tokens = [*tokens, *[Node("finish", "", (), source, finish, finish + 1)] * 3]
        self.at = 0
        self.closer: dict[int, int] = {}
        self._bars: dict[int, list[int]] = {}
        self._separated: set[int] = set()
        self._bars_beside: dict[int, list[int]] = {}
        self._pair_brackets()

    def _pair_brackets(self) -> None:
        """Note of each bracket where it closes, and the bars and separators directly inside it."""
        opened = [-1]
        for place, token in enumerate(self.tokens):
            if token.kind in CLOSERS:
                opened.append(place)
            elif token.kind in _CLOSING:
                if len(opened) == 1:
                    raise token.error(f"This {token.typed} closes no bracket. Remove it, or add its opening.")
                self.closer[opened.pop()] = place
            elif token.kind == "|":
                self._bars_beside[place] = self._bars.setdefault(opened[-1], [])
                self._bars_beside[place].append(place)
            elif token.kind in _SEPARATORS:
                self._separated.add(opened[-1])
        for place in reversed(opened[1:]):
            token = self.tokens[place]
            # LaTeX leaves a brace open before an array of cases.
            if not (token.kind == "{" and self.tokens[place + 1].kind == "begin"):
                closer = r"\end{cases}" if token.kind == "begin" else CLOSERS[token.kind]
                raise token.error(f"This {token.typed} is never closed. Add a {closer}.")

    @property
    def next(self) -> Node:
        return self.tokens[self.at]

    @property
    def last(self) -> Node:
        return self.tokens[self.at - 1]

    def peek(self, ahead: int = 1) -> Node:
        return self.tokens[self.at + ahead]

    def take(self) -> Node:
        self.at += 1
        return self.tokens[self.at - 1]

    def accept(self, *kinds: str) -> Node | None:
        return self.take() if self.tokens[self.at].kind in kinds else None

    def spaced(self, ahead: int = 0) -> bool:
        return self.peek(ahead).start > self.peek(ahead - 1).end

    def take_digit(self) -> Node:
        """The first digit of the next number, which is all that TeX takes as an argument."""
        number = self.next
        if len(number.text) == 1 or not number.text[:2].isdigit():
            return self.take()
        self.tokens[self.at] = number._replace(text=number.text[1:], start=number.start + 1)
        return number._replace(text=number.text[0], end=number.start + 1)

    def bracket_is_separated(self) -> bool:
        """Whether the next bracket holds several arguments, a condition or an event."""
        return self.at in self._separated or len(self._bars.get(self.at, ())) % 2 == 1

    def bracket_is_lone(self) -> bool:
        """Whether the next bracket holds one symbol or number, with its accents and scripts."""
        at = self.at + 1
        while self.tokens[at].kind == "accent":
            at += 1
        if self.tokens[at].kind not in ("name", "number", "{"):
            return False
        at = self.closer.get(at, at) + 1
        while self.tokens[at].kind in ("_", "^", "["):
            at += self.tokens[at].kind != "["
            at = self.closer.get(at, at) + 1
        return at == self.closer[self.at]

    def bar_opens(self, ahead: int = 0) -> bool:
        """Whether a bar after an operand opens an absolute value, as in 2|x|, and is not that of P(A | B)."""
        place = self.at + ahead
        bars = self._bars_beside[place]
        position = bisect_left(bars, place)
        left = len(bars) - position
        if left < 2 or self.tokens[place + 1].kind in ("_", "^"):
            return False
        partner = bars[position + 1] - self.at
        return left % 2 == 0 or (
            partner > ahead + 1 and not self.spaced(ahead + 1) and not self.spaced(partner)
        )
