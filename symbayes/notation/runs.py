"""Whether a run of letters is one name or a product of several."""

from __future__ import annotations

from collections.abc import Iterator, Sequence, Set

from symbayes.notation.syntax import Node
from symbayes.notation.vocabulary import FUNCTIONS, GREEK, KEYWORDS

LONGEST_PRODUCT = 12


def resolve(tokens: Sequence[Node], latex: bool, names: Set[str]) -> list[Node]:
    """Turn each run into names.

    In LaTeX letters multiply, unless they spell a known word. In plain text a run is one name, unless it is
    not among the `names` and splits into them in just one way.
    """
    resolved: list[Node] = []
    integrating = False
    for place, token in enumerate(tokens):
        integrating = integrating or token.kind == "integral"
        if token.kind != "run":
            resolved.append(token)
            continue
        run = token.text
        before = tokens[place - 1].kind if place else ""
        after = tokens[place + 1].kind if place + 1 < len(tokens) else ""
        if len(run) == 1 or run in names or run in FUNCTIONS or run in KEYWORDS or before == "~":
            parts = [run]
        elif latex:
            is_family = after == "(" and run[0].isupper() and len(run) > 2 and run[1].islower()
            parts = [run] if is_family or (run in GREEK and len(run) > 2) else list(run)
        elif run in GREEK or before == "_":
            parts = [run]
        elif integrating and run[0] == "d" and (len(run) == 2 or run[1:] in GREEK or run[1:] in names):
            parts = ["d", run[1:]]
        else:
            parts = only_split(run, names) or [run]
        start = token.start
        for part in parts:
            end = token.end if len(parts) == 1 else start + len(part)
            resolved.append(Node("name", part, (), token.source, start, end))
            start = end
    return resolved


def only_split(run: str, names: Set[str]) -> list[str] | None:
    """The one way to write the run as two or more of the names, if there is exactly one."""
    if len(run) > LONGEST_PRODUCT:
        return None
    ways = [way for way in _splits(run, names) if len(way) > 1]
    return ways[0] if len(ways) == 1 else None


def _splits(run: str, names: Set[str]) -> Iterator[list[str]]:
    if not run:
        yield []
    for cut in range(1, len(run) + 1):
        if run[:cut] in names:
            yield from ([run[:cut], *rest] for rest in _splits(run[cut:], names))
