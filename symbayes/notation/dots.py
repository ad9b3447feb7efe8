"""What dots stand for in a list or a sum: a range, a sample, or more terms of the same pattern."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from symbayes.notation.syntax import Node, tree

MOST_LISTED = 20
UNREAD = (
    f"Dots are not read here. They stand for up to {MOST_LISTED} terms of one pattern. "
    r"Write min(y) > 0, sum(y), \sum_{k=0}^\infty or the like."
)


class _Pattern(NamedTuple):
    """Terms that differ only in a subscript. The `first` of them stand before the dots."""

    first: list[int]
    last: Node
    end: Node

    @property
    def step(self) -> int:
        return self.first[1] - self.first[0] if len(self.first) > 1 else 1

    def at(self, place: Node) -> Node:
        return _moved(self.last, repr(self.end), place)

    def terms(self) -> list[Node] | None:
        if not self.end.text.isdigit() or not 0 < (end := int(self.end.text)) - self.first[-1] < 10**6:
            return None
        places = range(self.first[0], end + 1, self.step)
        if places[-1] != end or len(places) > MOST_LISTED:
            return None
        return [self.at(self.end.become("number", str(place))) for place in places]


def in_a_sum(terms: list[Node]) -> list[Node]:
    """X_1^2 + ... + X_n^2 is a sum over the sample, and X_4 + ... + X_7 four terms."""
    place = next((k for k, term in enumerate(terms[:-1]) if term.kind == "dots"), 0)
    if not place or not (pattern := _pattern(terms[:place], terms[place + 1])):
        return terms
    start, index = place - len(pattern.first), terms[place].become("name", "i")
    # In X_1 - X_2 + ... - X_10, one term before the dots does not show the pattern.
    if len(pattern.first) == 1 and start and _share_a_sample(terms[start - 1], pattern.last):
        return terms
    if (pattern.first[0], pattern.step) == (1, 1) and all(part.text != "i" for part in pattern.last.walk()):
        ends = index.become("number", "1"), pattern.end
        found = [tree("sum", pattern.at(index), index, *ends, over=terms[start : place + 2])]
    elif not (found := pattern.terms() or []):
        return terms
    return [*terms[:start], *found, *in_a_sum(terms[place + 2 :])]


def in_a_list(items: list[Node]) -> list[Node]:
    """`i = 1, 2, ..., n` is a range, `y_1, ..., y_n` a sample, and `y_1 > 0, ..., y_3 > 0` three events."""
    folded: list[Node] = []
    waiting = items[::-1]
    while waiting:
        item = waiting.pop()
        if item.kind != "dots" or not folded:
            folded.append(item)
        elif _are_members(folded[-1], waiting[-1] if waiting else item):
            _list_members(folded, item, waiting.pop() if waiting else item)
        else:
            ended = bool(waiting) and waiting[-1].kind not in ("relation", "dots")
            _run_up_to(folded, waiting.pop() if ended else item.become("infinity"))
    return folded


def _are_members(before: Node, after: Node) -> bool:
    if before.kind == "relation":
        return after.kind == "relation" or (after.kind == "dots" and bool(_subscripts(before)))
    return before.kind == after.kind and _share_a_sample(before, after)


def _share_a_sample(*nodes: Node) -> bool:
    samples = ({repr(part.children[0]) for part in node.walk() if part.kind == "index"} for node in nodes)
    return bool(set.intersection(*samples))


def _list_members(folded: list[Node], dots: Node, last: Node) -> None:
    pattern = _pattern(folded, last)
    if last.kind == "index" and (not pattern or pattern.step == 1):
        start = -len(pattern.first) if pattern else -1
        folded[start:] = [tree("sample", folded[start], last)]
    elif pattern and (terms := pattern.terms()):
        folded[-len(pattern.first) :] = terms
    else:
        folded += [dots] if last is dots else [dots, last]


def _run_up_to(folded: list[Node], last: Node) -> None:
    start = len(folded) - 1
    if folded[start].kind == "index":
        folded[start] = tree("sample", folded[start], last)
        return
    while start and folded[start].kind != "relation":
        start -= 1
    first, *others = folded[start:]
    if first.kind == "relation":
        values = tree("range", first.children[-1], *others, last)
        folded[start:] = [tree("relation", *first.children[:-1], values, text=first.text)]
    else:
        folded[start:] = [tree("range", first, *others, last)]


def _pattern(before: Sequence[Node], last: Node) -> _Pattern | None:
    """Read back from the dots while the terms are like the last, and their subscripts fall evenly."""
    pairs = enumerate(zip(_subscripts(before[-1]), _subscripts(last), strict=False))
    varied = next((k for k, (early, late) in pairs if repr(early) != repr(late)), None)
    if varied is None:
        return None
    pattern = _Pattern([], last, _subscripts(last)[varied])
    for term in reversed(before):
        place = next(iter(_subscripts(term)[varied:]), None)
        if place is None or not place.text.isdigit() or _shape(pattern.at(place)) != _shape(term):
            break
        gap = pattern.first[0] - int(place.text) if pattern.first else 1
        if gap < 1 or (len(pattern.first) > 1 and gap != pattern.step):
            break
        pattern.first.insert(0, int(place.text))
    return pattern if pattern.first else None


def _subscripts(node: Node) -> list[Node]:
    return [part.children[1] for part in node.walk() if part.kind == "index"]


def _shape(node: Node) -> list[tuple[str, str]]:
    """The same for X_1, X_{1} and X[1]."""
    return [(part.kind, "" if part.kind == "index" else part.text) for part in node.walk()]


def _moved(node: Node, old: str, new: Node) -> Node:
    if node.kind == "index" and len(node.children) == 2 and repr(node.children[1]) == old:
        return node._replace(children=(node.children[0], new))
    return node._replace(children=tuple(_moved(child, old, new) for child in node.children))
