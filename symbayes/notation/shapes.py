"""Give parsed parts their shape: a fraction may be a derivative, and A ⊥ B is a call."""

from __future__ import annotations

from collections.abc import Sequence, Set

from symbayes.notation.dots import in_a_sum
from symbayes.notation.syntax import Node, tree

_OPERATIONS = {"or": "or", "and": "and", "+": "add", "-": "add", "..": "range", ":": "ratio"}


def joined(kind: str, parts: Sequence[Node]) -> Node:
    return parts[0] if len(parts) == 1 else tree(kind, *parts)


def stem(node: Node) -> str | None:
    """The letters of a name, under its subscripts and accents."""
    while node.kind in ("index", "accent") and node.text != "[":
        node = node.children[0]
    return node.text if node.kind == "name" else None


def operation(signs: list[str], operands: list[Node]) -> Node:
    kind = _OPERATIONS.get(signs[0], "relation")
    if kind in ("range", "ratio") and len(operands) > 2:
        raise operands[2].error("A range or a ratio has two ends, as in 1..n or 1:2.")
    if kind == "relation":
        return tree(kind, *map(_tight_range, operands), text=" ".join(signs))
    return joined(kind, in_a_sum(operands) if kind == "add" else operands)


def _tight_range(node: Node) -> Node:
    """1...n, with no commas."""
    if node.kind == "multiply" and len(node.children) == 3 and node.children[1].kind == "dots":
        return tree("range", *node.children[::2])
    return node


def independence(node: Node) -> Node:
    """A ⊥ B | C as independent(A, B | C)."""
    relation, *others = node.children[0].children if node.kind == "given" else (node,)
    if relation.kind != "relation" or relation.text != "⊥" or others:
        return node
    events = tree("list", *relation.children)
    arguments = (tree("given", events, node.children[1]),) if node.kind == "given" else events.children
    return tree("call", node.become("name", "independent"), *arguments, text="(")


def enclosed(group: Node) -> Node:
    """Braces round one thing leave no trace, and ⌊x⌋ and ⌈x⌉ are functions."""
    only = group.children[0] if len(group.children) == 1 else None
    if only and group.text in ("⌊⌋", "⌈⌉"):
        return group._replace(kind="floor" if group.text == "⌊⌋" else "ceiling", text="")
    if only and group.text == "{}" and only.kind != "ratio":
        return only
    return group


def fraction(above: Node, below: Node, quantities: Set[str]) -> Node:
    """A quotient, or a derivative in Leibniz's notation, whose body is `absent` when it is still to come."""
    head, *body = above.items("multiply")
    sign, order = head.children if head.kind == "power" else (head, head.become("number", "1"))
    factors = below.items("multiply")
    is_sign = sign.kind == "name" and (sign.text == "∂" or (sign.text == "d" and "d" not in quantities))
    paired = len(factors) % 2 == 0 and all(f.text == sign.text for f in factors[::2])
    if not (is_sign and paired and order.text in ("1", "2", "3", "4")):
        return tree("group", tree("multiply", above, tree("reciprocal", below)), text="{}")
    variables = list(factors[1::2])
    if len(variables) == 1 and order.text != "1" and variables[0].kind == "power":
        variables = [variables[0].children[0]] * int(order.text)
    return tree("derivative", joined("multiply", body) if body else head.become("absent"), *variables)


def differential(body: Node, variable: Node) -> tuple[Node, Node]:
    """The integrand and its variable, which may stand on top of a fraction: ∫ dx/x."""
    *others, last = body.items("multiply")
    others, quotient = (
        (others, last.bare().items("multiply")) if last.kind == "group" else ([], [*others, last])
    )
    above = quotient[0].items("multiply")
    if variable.kind == "absent" and len(quotient) == 2 and len(above) > 1 and above[-2].text == "d":
        return tree("multiply", *others, *above[:-2], quotient[1]), above[-1]
    return body, variable


def bounded(kind: str, body: Node, lower: Node, upper: Node, last: Node) -> Node:
    """A node with limits, where the lower one may name the variable: x = 0."""
    variable = lower.become("absent")
    if lower.kind == "relation" and lower.text == "=":
        variable, lower = lower.children
        upper = upper.children[1] if upper.kind == "relation" and upper.text == "=" else upper
    return tree(kind, body, variable, lower, upper, over=[last])


def iterated(operator: Node, body: Node, lower: Node, upper: Node, *, only_indexed: bool) -> Node:
    """A sum, product or limit. With `only_indexed`, trailing factors without the index stay outside."""
    if operator.kind == "limit":
        if lower.text != "->":
            raise operator.error(r"A limit needs its point, as in \lim_{n \to \infty}.")
        return tree("limit", body, *lower.children, over=[operator])
    if lower.kind == "name":
        index, lower = lower, lower.become("absent")
    elif lower.text == ">=":
        (index, lower), upper = lower.children, lower.become("infinity")
    else:
        _, index, lower, upper = bounded(operator.kind, body, lower, upper, operator).children
    inside, outside = list(body.items("multiply")), list[Node]()
    while only_indexed and len(inside) > 1 and not mentions(inside[-1], index.text or "i"):
        outside.insert(0, inside.pop())
    node = tree(operator.kind, joined("multiply", inside), index, lower, upper, over=[operator])
    return joined("multiply", [node, *outside])


def mentions(node: Node, name: str) -> bool:
    """Outside any inner sum or product over the same index."""
    if node.kind in ("sum", "product") and node.children[1].text in (name, ""):
        return False
    return (node.kind == "name" and node.text == name) or any(mentions(c, name) for c in node.children)
