"""What a chain shows of its own letters before it is read: which are functions, and which are samples."""

from __future__ import annotations

import re
from collections.abc import Iterator, Set

from sympy import Expr, Integer, Symbol

from symbayes.notation.names import written
from symbayes.notation.runs import resolve
from symbayes.notation.syntax import Node, NotationError
from symbayes.notation.tokens import tokenize
from symbayes.notation.vocabulary import FUNCTIONS, words

_ALWAYS_FUNCTIONS = words("f g h F G ell")
_FUNCTION_LETTERS = _ALWAYS_FUNCTIONS | words("H I J K L M Q R S T U l phi Lambda")
_MATRICES = re.compile(
    r"\^\s*\{?\s*(?:\\\w+\s*\{?\s*)?(?:T(?![A-Za-z]{3})|\\(?:top|intercal|dagger)\b)|\\\||\\[lr]?Vert|\\(?:det|otimes|nabla)\b"
    r"|\bI_\{?[a-z]\b(?!\}?\s*[(\\])|matrix\}|\{(?:tr|Tr|diag|vec|rank)\}|[A-Z]\}?\s*(?:'|\^\{?\\prime\}?)\s*(?:[A-Zy]|\\math|\\bold)"
)
_UP_TO_T = re.compile(r"\\(?:sum|prod|int)(?:\\limits)? ?_(?:\{[^{}]*\}|\w) ?\^ ?\{?T")


def has_matrices(text: str) -> bool:
    return bool(_MATRICES.search(_UP_TO_T.sub("", text)))


def bare_names(text: str, latex: bool) -> Set[str]:
    """The names that stand somewhere without a bracket after them, and so are not functions."""
    try:
        typed = tokenize(text, latex)
    except NotationError:
        return set()
    short = (t.text for t in typed if t.kind == "run" and len(t.text) < 3 and t.text not in FUNCTIONS)
    letters = set() if latex else {c for run in short for c in run if c.isalpha()}
    tokens = [token for token in resolve(typed, latex, letters) if token.kind != "}"]
    kinds = ["", *(token.kind for token in tokens), ""]
    found = set()
    for k, token in enumerate(tokens):
        if token.kind != "name" or kinds[k] == "_":
            continue
        after = [kind for kind in kinds[k + 2 : k + 6] if kind != "{" or kinds[k + 2] != "_"]
        may_be_called = token.text in FUNCTIONS or token.text in _FUNCTION_LETTERS
        is_called = after[0] in ("(", "[", "'") or (may_be_called and after[0] in ("_", "^", "{"))
        if not is_called and not (after[0] == "_" and after[2:3] == ["("]):
            found.add(token.text)
    return found - {"d"}


def function_names(bare: Set[str], defined: Set[str]) -> Set[str]:
    """The usual letters and those that were defined as functions. A p is too often a probability."""
    return _ALWAYS_FUNCTIONS | ((_FUNCTION_LETTERS | defined) - bare - {"p"})


def sample_names(side: Node) -> Iterator[str]:
    """The y of y_i."""
    return filter(None, (written(e.children[0]) for e in _elements(side) if e.children[1].text in ("i", "j")))


def sample_sizes(side: Node) -> dict[str, Expr]:
    """From y_1, ..., y_n and y_1 + ... + y_n, and with the last word, from the limits of sums."""
    listed: list[tuple[Node, Node]] = []
    summed: list[tuple[Node, Node]] = []
    for part in side.walk():
        if part.kind in ("add", "multiply") and len(part.children) > 2 and part.children[-2].kind == "dots":
            listed += [
                (e, e.children[1]) for e in _elements(part.children[-1]) if e.children[1].kind == "name"
            ]
        elif part.kind == "sample" and part.children[1].kind == "index":
            listed.append((part.children[1], part.children[1].children[1]))
        elif part.kind in ("sum", "product") and part.children[3].kind in ("name", "index", "number"):
            body, index, _, last = part.children
            summed += [(e, last) for e in _elements(body) if e.children[1].text == index.text]
    return {
        name: Integer(last.text) if last.text.isdigit() else Symbol(written(last) or "n")
        for element, last in (*listed, *summed)
        if (name := written(element.children[0]))
    }


def _elements(node: Node) -> Iterator[Node]:
    return (part for part in node.walk() if part.kind == "index" and len(part.children) == 2)


def variable_of_integration(side: Node) -> str | None:
    variables = (part.children[1] for part in side.walk() if part.kind == "integral")
    return next((x.text for x in variables if x.kind == "name"), None)
