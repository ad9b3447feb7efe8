"""The name that a tree spells, and which spellings are one symbol."""

from __future__ import annotations

import re
from functools import lru_cache

from symbayes.notation.syntax import Node

_MARKS = {"prime": "'", "star": "*"}

_NEEDLESS_UNDERSCORE = re.compile(r"(?<![0-9])_(?=[0-9]+$|(?:bar|hat|tilde)$)")
_LAMBDA = re.compile(r"^lam(?:da)?(?=$|[0-9_'*]|bar|hat|tilde)")


def written(node: Node) -> str | None:
    """`mu0` for \\mu_0, `mu_0` for mu_0, `thetahat` for \\hat\\theta; None if the tree is no name."""
    if node.kind == "name":
        return node.text
    if node.kind == "group" and node.text == "{}" and len(node.children) == 1:
        return written(node.children[0])
    if node.kind not in ("index", "accent") or node.text == "[":
        return None
    base = written(node.children[0])
    if base is None:
        return None
    if node.kind == "accent":
        return base + _MARKS.get(node.text, node.text)
    below = "_".join(map(_glued, node.children[1:]))
    tight = node.text == "_{" and below.isdigit() and not base[-1].isdigit()
    return base + below if tight else f"{base}_{below}"


def _glued(node: Node) -> str:
    if node.kind == "multiply" and all(child.kind in ("name", "number") for child in node.children):
        return "".join(child.text for child in node.children)
    return written(node) or node.text * (node.kind == "number") or re.sub(r"[\s\\{}\[\]]", "", node.typed)


@lru_cache(maxsize=512)
def folded(name: str) -> str:
    """What all the spellings of one symbol share: `lambda0` for lam_0, λ₀ and \\lambda_0."""
    if len(name) < 3:
        return name
    name = _NEEDLESS_UNDERSCORE.sub("", name)
    return _LAMBDA.sub("lambda", name)


def unbarred(name: str) -> str:
    """The sample whose mean this may be: `y` for ybar, y_bar and ybar_n."""
    return name.replace("_n", "").removesuffix("bar").removesuffix("_")


def squared(node: Node) -> Node | None:
    """The σ of σ²."""
    node = node.bare()
    return node.children[0] if node.kind == "power" and node.children[1].text == "2" else None


def square_name(name: str) -> str:
    """The name of a variable that is written as a square: `sigma2` for σ², and `sigma2_1` for σ₁²."""
    stem, below = re.findall(r"(.[^0-9_]*)_?(.*)", name)[0]
    return f"{stem}2_{below}" if below else f"{stem}2"
