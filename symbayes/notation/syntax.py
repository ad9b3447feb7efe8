"""The syntax tree, and errors that point into the text."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from typing import NamedTuple

from symbayes.errors import InputError, Undefined

LONGEST_TEXT = 1_000_000
DEEPEST_NESTING = 40
_SHOWN_EACH_SIDE = 45


class NotationError(InputError):
    """`problem` lies at `source[start:end]`; the message shows the place with carets."""

    def __init__(self, problem: str, source: str, start: int, end: int) -> None:
        super().__init__(problem, source, start, end)
        self.problem, self.source, self.start, self.end = problem, source, start, end

    def __str__(self) -> str:
        first = max(self.start - _SHOWN_EACH_SIDE, 0)
        end = min(self.end, self.start + _SHOWN_EACH_SIDE)
        last = end + _SHOWN_EACH_SIDE
        lead, trail = "... " * (first > 0), " ..." * (last < len(self.source))
        line = "".join(c if c.isprintable() else " " for c in self.source[first:last])
        carets = " " * (len(lead) + self.start - first) + "^" * max(end - self.start, 1)
        return f"{self.problem}\n    {lead}{line}{trail}\n    {carets}"


class Impossible(InputError, Undefined):
    """The statements read well, but cannot all be true: an observation outside the support, say."""


class Contradiction(NotationError, Impossible):
    """Something impossible, with its place in the text."""


class Node(NamedTuple):
    """A token, or a tree of them, which stands at `source[start:end]`.

    | kind | text | children |
    | --- | --- | --- |
    | `number`, `name` | its digits; its letters, Greek spelled out | |
    | `infinity`, `dots`, `otherwise`, `absent` | | |
    | `index` | `[`, `_` if typed plainly, or `_{` | base, subscripts |
    | `accent` | `bar`, `hat`, `tilde`, `prime`, `star`, `inverse`, `+`, `-` | base |
    | `call` | its bracket, if any | head, then the arguments or one `given` |
    | `group` | both brackets | items |
    | `add`, `multiply`, `and`, `or` | | operands |
    | `negate`, `reciprocal`, `factorial`, `percent`, `abs`, `floor`, `ceiling`, `not` | | operand |
    | `power`, `root`, `binomial`, `ratio` | | two operands |
    | `relation` | the signs between the sides, with spaces between them | sides |
    | `range` | | the first values, then the last |
    | `sample` | | first and last of `y_1, ..., y_n` |
    | `list`, `pieces`, `implies` | | what commas, semicolons or arrows separate |
    | `given` | | a list, and the list after the bar |
    | `~` | | both sides |
    | `laws` | | several `~` in a row |
    | `sum`, `product`, `integral`, `evaluated` | | body, variable, lower, upper; any but the body `absent` |
    | `limit` | | body, variable, point |
    | `derivative` | | body, a variable for each differentiation |
    | `cases` | | a list for each row: the value, then its conditions |
    """

    kind: str
    text: str
    children: tuple[Node, ...]
    source: str
    start: int
    end: int

    def __repr__(self) -> str:
        if not self.children:
            return self.text or self.kind
        return f"({' '.join(filter(None, (self.kind, self.text, *map(repr, self.children))))})"

    @property
    def typed(self) -> str:
        return self.source[self.start : self.end]

    def error(self, problem: str) -> NotationError:
        return NotationError(problem, self.source, self.start, self.end)

    def contradiction(self, problem: str) -> Contradiction:
        return Contradiction(problem, self.source, self.start, self.end)

    def become(self, kind: str, text: str = "") -> Node:
        """A leaf in the same place."""
        return Node(kind, text, (), self.source, self.start, self.end)

    def walk(self) -> Iterator[Node]:
        """This node and all below it, in the order of their children."""
        waiting = [self]
        while waiting:
            node = waiting.pop()
            yield node
            waiting.extend(reversed(node.children))

    def items(self, kind: str = "list") -> tuple[Node, ...]:
        """The children of a node of this kind; any other node stands alone."""
        return self.children if self.kind == kind else (self,)

    def bare(self) -> Node:
        """Without the brackets that only group it."""
        return self.children[0].bare() if self.kind == "group" and len(self.children) == 1 else self


def tree(kind: str, *children: Node, text: str = "", over: Iterable[Node] = ()) -> Node:
    """A node that spans its children and the tokens in `over`."""
    parts = (*children, *over)
    return Node(kind, text, children, parts[0].source, min(p.start for p in parts), max(p.end for p in parts))


def suggestion(word: str, known: Iterable[str]) -> str:
    """A question that offers the nearest of the known words, or nothing if none is near."""
    by_case = {name.lower(): name for name in known}
    near = get_close_matches(word.lower(), by_case, n=1, cutoff=0.7)
    return f" Did you mean {by_case[near[0]]}?" if near else ""


@contextmanager
def blaming(node: Node) -> Iterator[None]:
    """Give a place in the text to the input errors that have none."""
    try:
        yield
    except NotationError:
        raise
    except InputError as error:
        raise node.error(f"{str(error).rstrip('.')}.") from None
