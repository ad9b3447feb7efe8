"""The statements that stand at some point of a document, and those of them that a block needs."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from symbayes.notation.calls import OF_A_PARAMETER
from symbayes.notation.items import parse_items
from symbayes.notation.names import folded, square_name, squared, written
from symbayes.notation.roles import listed
from symbayes.notation.runs import only_split
from symbayes.notation.statements import Statement, asks, is_range
from symbayes.notation.syntax import Node
from symbayes.notation.vocabulary import GREEK
from symbayes.notes.blocks import Line

_IDLE = "0"  # A last item that asks nothing, so that no statement is taken for a claim.


class Said(NamedTuple):
    """One statement. `role` is law, formula, value, data, summary, event or assumption.

    `about` are the names that it settles, or restricts. Of statements in one role about the same names, only
    those with the same `topic` are rivals.
    """

    line: Line
    role: str
    about: frozenset[str]
    mentions: frozenset[str]
    topic: str = ""


def read_line(line: Line) -> tuple[list[Said], list[Node]]:
    """What the line states, and what it asks."""
    items = parse_items([line.text, _IDLE])
    equations = all(s.kind == "fact" and s.body.text == "=" and not s.plate for s in items.statements)
    apart = equations and len(items.statements) > 1 and "$" not in line.text
    said = [_said(s, line._replace(text=s.body.typed) if apart else line) for s in items.statements]
    return said, items.asked[:-1]


def updated(standing: Sequence[Said], new: Sequence[Said]) -> list[Said]:
    """A block's statements replace earlier ones, but never each other."""
    laws = [said for said in (*standing, *new) if said.role == "law"]
    random = {name for said in laws for name in said.about}
    observed = {name for said in standing if said.role == "law" for name in said.about}
    kept = [old for old in standing if not any(_replaces(said, old, random, observed) for said in new)]
    return [*kept, *new]


def _replaces(new: Said, old: Said, random: set[str], observed: set[str]) -> bool:
    if new.about.isdisjoint(old.about):
        return False
    if {new.role, old.role} & {"event", "assumption"}:
        return (new.role, new.topic) == (old.role, old.topic)
    if old.role == "law":
        return new.role == "law" or (new.role == "formula" and bool(new.mentions & random - new.about))
    if new.role == "law":
        stays = ("data", "summary") if new.topic == "sample" else ("value",) * bool(old.about & observed)
        return old.role not in stays
    return not (new.role == old.role == "summary") or new.topic == old.topic


def needed(standing: Sequence[Said], own: Sequence[Said], asked: Sequence[Node]) -> list[Line]:
    """The block's own statements, and those about whatever they or its questions mention, and so on."""
    settled = {name for said in standing for name in said.about}
    known = settled.union(*(said.mentions for said in standing), {"lam"})

    def meant(names: Iterable[str]) -> set[str]:
        """`np` may be n times p."""
        split = (() if name in settled else only_split(name, known - {name}) or () for name in names)
        return {*names, *(folded(part) for parts in split for part in parts)}

    wanted = meant({name for node in asked for name in _names(node)}.union(*(s.mentions for s in own)))
    heads = {part.children[0].text if part.children else part.kind for node in asked for part in node.walk()}
    # A likelihood comes from the variables that depend on its parameter.
    parameters = frozenset(wanted if heads & {*OF_A_PARAMETER, "L", "ell", "value"} else ())
    chosen = {said for said in standing if said in own or "gibbs" in heads}
    while (
        more := {
            said
            for said in standing
            if said.about & wanted
            or (said.role == "law" and parameters and meant(said.mentions) & parameters)
        }
        - chosen
    ):
        chosen |= more
        wanted = wanted.union(*(meant(said.mentions) for said in more))
    return list(dict.fromkeys(said.line for said in standing if said in chosen))


def _said(statement: Statement, line: Line) -> Said:
    role, about, topic = _classified(statement)
    return Said(line, role, frozenset(about), frozenset(_names(statement.node)), topic)


def _classified(statement: Statement) -> tuple[str, Iterable[str], str]:
    body = statement.body
    if statement.kind != "fact":
        about = {name for subject in statement.subjects for name in _names(_without_index(subject))}
        capitals = {name.upper() for name in about if len(name) == 1 and statement.kind != "law"}
        is_sample = statement.plate or any(subject.text == "[" for subject in statement.subjects)
        return "law", about | capitals, "sample" * bool(is_sample)
    if asks(body):
        return "event", (name for n in body.walk() if n.kind == "call" for name in _names(n)), _topic(body)
    if body.kind == "relation" and body.text in ("=", ":=") and body.children[1].bare().kind != "range":
        left, right = body.children
        about, name = set(_names(_without_index(left))), written(squared(left) or left) or ""
        if statement.plate or (name and not name.endswith("bar")):
            return "data" if listed(right) else "formula" if any(_names(right)) else "value", about, ""
        if name or (
            left.kind == "call" and left.children[0].text in ("sum", "mean") and written(left.children[1])
        ):
            return "summary", about, "total"
        if left.kind in ("call", "index", "sum", "product"):
            return "summary", about, repr(left)
    about = set(_names(body.children[0] if body.text == "in" or is_range(body) else body))
    return "assumption", about, " ".join(sorted(about))


def _without_index(node: Node) -> Node:
    is_element = node.kind == "index" and (node.text == "[" or node.children[1].text in ("i", "j"))
    return node.children[0] if is_element else node


def _topic(fact: Node) -> str:
    """P(A | B), P(not A | B) and odds(A | B) are one topic, and so are any two partitions."""
    left = fact.children[0] if fact.children else fact
    if fact.text != "=" or left.kind != "call" or len(left.children) != 2:
        return repr(left if fact.text == "=" or left.text == "partition" else fact)
    event, *given = left.children[1].items("given")
    event = event.items()[0].bare()
    is_plain = event.kind in ("not", "accent", "power") and written(event.children[0])
    return repr((event.children[0] if is_plain else event, given))


def _names(node: Node) -> Iterator[str]:
    """The names that a tree may mean: σ² is sigma2 as well as sigma, ybar is about y, and T- about T+."""
    if root := squared(node):
        yield from map(square_name, _names(root))
    if (name := written(node)) and _without_index(node) is node:
        yield from filter(None, (name := folded(name), name.removesuffix("bar").rstrip("+-'")))
        return
    head = node.children[0].text if node.kind == "call" else ""
    is_applied = head in ("P", "Pr", "E", "V", "N") or (
        len(head) > 1 and head not in GREEK and node.text != "["
    )
    for child in node.children[is_applied:]:
        yield from _names(child)
