"""Where a small letter stands for the variable that is written with its capital."""

from __future__ import annotations

from collections.abc import Iterator, Sequence, Set

from symbayes.algebra.quantities import AT_A_POINT
from symbayes.notation.calls import OF_A_PARAMETER
from symbayes.notation.items import Items
from symbayes.notation.names import folded, written
from symbayes.notation.scope import Scope
from symbayes.notation.statements import Statement
from symbayes.notation.syntax import Node
from symbayes.notation.vocabulary import GREEK, QUESTIONS


def name_values(items: Items, scope: Scope) -> list[Statement]:
    """Where the variable is Y, a y that can only be its value names it, and so does every other y."""
    subjects = [subject for statement in items.statements for subject in statement.subjects]
    variables = {(x.children[0] if x.kind == "index" else x).text for x in subjects}
    parts = [part for node in items.trees for part in node.walk()]
    others = {part.text for part in parts if part.kind == "name"} - variables
    twins = {_other_case(name): name for name in variables if _other_case(name) in others}
    for item in (x for x in _as_values(items, parts) if x.text in twins) if twins else ():
        value, variable = item.text, twins[item.text]
        comparisons = (_names(part) for part in parts if part.kind == "relation")
        if any({value, variable} <= names and not names & {"p", "f", "P"} for names in comparisons):
            raise item.error(f"The variable is {variable}. After the bar, write {variable} = {value}.")
        scope.names[value] = variable
    samples = [x.children[0].text for x in subjects if x.kind == "index" and x.children[0].text.isupper()]
    typed = {folded(name) for name in map(written, parts) if name} if samples else set()
    for sample in samples:
        small = sample.lower()
        if f"{sample}bar" not in typed and (small in scope.names or not _has_members(small, parts)):
            scope.names[f"{small}bar"] = f"{sample}bar"
    valued = {name.text for name in _valued(items)}
    statements = [_with_given_values(statement, variables | valued) for statement in items.statements]
    for value in twins.keys() - scope.names.keys():
        _refuse_lost_link(value, twins[value], statements, items.asked)
    return statements


def _other_case(name: str) -> str:
    if name in GREEK:
        return name[0].swapcase() + name[1:]
    return name.swapcase() if len(name) == 1 else ""


def _refuse_lost_link(value: str, variable: str, laws: Sequence[Statement], asked: Sequence[Node]) -> None:
    """With P ~ Beta(2, 2) and X ~ Bin(9, p), whoever asks for E[P | X] means one letter by both."""
    sides = [part.children for node in asked for part in node.walk() if part.kind == "given"]
    given = {name for before, after in sides if variable in _names(before) for name in _names(after)}
    using = [law for law in laws if law.kind == "law" and value in _names(law.body)]
    for law in using if all(variable not in _names(law.node) for law in using) else ():
        if any(given & _names(subject) for subject in law.subjects):
            place = next(part for part in law.body.walk() if part.text == value)
            raise place.error(f"If this is the variable, write {variable}. If not, use another letter.")


def _as_values(items: Items, parts: Sequence[Node]) -> Iterator[Node]:
    """What stands after a bar, or only in a claimed answer, or is given a value for a likelihood."""
    calls = [(QUESTIONS.get(p.children[0].text), p.children[1]) for p in parts if p.kind == "call"]
    points = [a.children[1].children[-1] for kind, a in calls if kind in AT_A_POINT and a.kind == "given"]
    for item in (item for part in parts if part.kind == "given" for item in part.children[1].children):
        if item not in points:
            yield item.children[0].children[0] if item.kind == "sample" else item
    if any(kind in OF_A_PARAMETER for kind, _ in calls):
        modelled = {name for s in items.statements if s.kind != "fact" for name in _names(s.node)}
        yield from (name for name in _valued(items) if name.text not in modelled)
    for claim in (node for node in items.asked if node.kind in ("relation", "~")):
        earlier = _names(claim.children[0]).union(*(_names(s.node) for s in items.statements))
        yield from (part for part in claim.children[-1].walk() if part.text not in earlier)


def _with_given_values(law: Statement, taken: Set[str]) -> Statement:
    """In Y | X ~ U(0, x), the x is X."""
    if law.kind != "law" or not law.given:
        return law
    used = {part.text: part for part in law.body.walk() if part.kind == "name"}
    unused = (x for x in law.given if x.kind == "name" and x.text not in used)
    values = ((used[x.text.lower()], x) for x in unused if x.text.lower() in used.keys() - taken)
    return law._replace(aliases=(*law.aliases, *values))


def _valued(items: Items) -> Iterator[Node]:
    """The left side of each stated equation."""
    return (s.body.children[0] for s in items.statements if s.kind == "fact" and s.body.text == "=")


def _has_members(name: str, parts: Sequence[Node]) -> bool:
    return any(part.kind == "index" and part.children[0].text == name for part in parts)


def _names(node: Node) -> set[str]:
    return {part.text for part in node.walk() if part.kind == "name"}
