"""Parse a problem's items together, and tell its statements from its questions and claims."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from symbayes.errors import InputError
from symbayes.notation.cumulative import stated_cdf
from symbayes.notation.names import folded, squared, written
from symbayes.notation.parser import Parser
from symbayes.notation.quantities import quantities
from symbayes.notation.reading import Reading
from symbayes.notation.statements import Statement, asks, statements
from symbayes.notation.syntax import Node
from symbayes.notation.tokens import is_latex, tokenize

_FULL_CONDITIONALS = re.compile(r"(?i)\s*(full[ _-]conditionals|gibbs)\s*")
_CHECK = re.compile(r"(?i)\s*check(:\s*|\s+)(?![\s=~<>|])")


class Items(NamedTuple):
    """`asked` holds questions, claims, and a leaf of kind `gibbs` for the full conditionals."""

    statements: list[Statement]
    asked: list[Node]
    trees: list[Node]


def parse_items(texts: Sequence[str]) -> Items:
    for text in texts:
        if not isinstance(text, str):
            raise InputError(f'Each item is a text such as "X ~ Poisson(lam)", not {type(text).__name__}.')
    checks = [_CHECK.match(text) for text in texts]
    texts = [text[check.end() :] if check else text for text, check in zip(texts, checks, strict=True)]
    tokens = [[] if _FULL_CONDITIONALS.fullmatch(text) else tokenize(text, is_latex(text)) for text in texts]
    reading = Reading(quantities=quantities(tokens), strict=True)
    trees = [
        Node("gibbs", "", (), text, 0, len(text))
        if _FULL_CONDITIONALS.fullmatch(text)
        else Parser(text, own, is_latex(text), reading).whole()
        for text, own in zip(texts, tokens, strict=True)
    ]
    items = Items([], [], trees)
    for place, (node, check) in enumerate(zip(trees, checks, strict=True), 1):
        is_last = place == len(trees)
        if check and not is_assertion(node):
            raise node.error("After check comes a claim, such as Var[X] = a/b^2.")
        if check or (is_last and _is_claim(node, items)):
            items.asked.append(node)
        elif is_assertion(node) or (_is_structure(node) and (items.asked or not is_last)):
            cdf = stated_cdf(node)
            items.statements.extend([cdf] if cdf else statements(node))
        else:
            items.asked.extend(node.items())
    return items


def is_assertion(node: Node) -> bool:
    """Whether the item says something, and does not ask it."""
    parts = (part for piece in node.items("pieces") for item in piece.items() for part in item.items("and"))
    return node.kind in ("~", "laws") or any(part.kind == "relation" for part in parts)


def _is_structure(node: Node) -> bool:
    return node.kind == "call" and node.children[0].text in ("partition", "independent")


def _is_claim(node: Node, earlier: Items) -> bool:
    """The last item is a claim if it says something of what the statements have already settled."""
    if not is_assertion(node):
        return False
    first = statements(node)[0]
    variables = {_key(subject) for statement in earlier.statements for subject in statement.subjects}
    if first.kind != "fact":
        equations = (s.body.children for s in earlier.statements if s.kind == "fact" and s.body.text == "=")
        defined = {_key(left) for left, right in equations if any(n.kind == "name" for n in right.walk())}
        means = {f"{name}bar" for name in variables}
        return any(key is None or key in variables | defined | means for key in map(_key, first.subjects))
    if asks(first.body):
        return True
    about_variables = any(_key(part) in variables - {None} for part in node.walk())
    is_identity = first.body.text in ("=", "≈") and _key(first.body.children[0]) is None
    return is_identity and not about_variables and not earlier.asked


def _key(node: Node) -> str | None:
    node = squared(node) or node
    is_element = node.kind == "index" and (node.text == "[" or node.children[1].text in ("i", "j"))
    name = written(node.children[0] if is_element else node)
    return name and folded(name)
