"""Sort the statements by what they do.

`name = ...` observes a declared variable, defines a new one where the right side is random, and otherwise
gives a parameter its value.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from symbayes.notation.declarations import mentions, provides
from symbayes.notation.reader import Reader
from symbayes.notation.statements import Row, Statement, asks, distributed
from symbayes.notation.syntax import Node


@dataclass
class Roles:
    """`random` names the variables, whether declared or defined; a sample goes by its bare name.

    `restrictions` are the assumptions that mention a variable.
    """

    laws: list[Statement] = field(default_factory=list)
    definitions: list[Statement] = field(default_factory=list)
    lists: list[Statement] = field(default_factory=list)
    values: list[Statement] = field(default_factory=list)
    observations: list[Statement] = field(default_factory=list)
    assumptions: list[Statement] = field(default_factory=list)
    restrictions: list[Statement] = field(default_factory=list)
    events: list[Statement] = field(default_factory=list)
    random: set[str] = field(default_factory=set)


def assign_roles(statements: Sequence[Statement], reader: Reader) -> Roles:
    roles = Roles()
    equations = []
    for statement in statements:
        body = statement.body
        if statement.kind != "fact":
            roles.laws.append(statement)
            roles.random.update(provides(statement, reader))
        elif asks(body):
            roles.events.append(statement)
        elif body.kind != "relation" or body.text not in ("=", ":="):
            roles.assumptions.append(statement)
        elif provides(statement, reader) and listed(body.children[1]):
            roles.lists.append(statement)
        elif _is_summary(statement, reader):
            roles.observations.append(statement)
        elif names := provides(statement, reader):
            equations.append((statement, names[0], mentions(body.children[1], reader)))
        else:
            roles.assumptions.append(statement)
    roles.random |= {value.base.name for s, value in reader.scope.values.items() if s.name in roles.random}
    while found := next(
        (e for e in equations if e[1] not in roles.random and roles.random & e[2].keys()), None
    ):
        equations.remove(found)
        roles.definitions.append(found[0])
        roles.random.add(found[1])
    for statement, name, _ in equations:
        (roles.observations if name in roles.random else roles.values).append(statement)
    roles.laws = [_with_own_clauses(law, roles, reader) for law in roles.laws]
    roles.restrictions = [
        s for s in roles.assumptions if not roles.random.isdisjoint(mentions(s.body, reader))
    ]
    roles.assumptions = [s for s in roles.assumptions if s not in roles.restrictions]
    return roles


def listed(node: Node) -> tuple[Node, ...]:
    """The values of [3, 1, 4], (3, 1, 4), or R's c(3, 1, 4)."""
    if node.kind == "call" and node.children[0].text == "c":
        return node.children[1:]
    is_list = node.kind == "group" and (node.text == "[]" or len(node.children) > 1)
    return node.children if is_list else ()


def _is_summary(statement: Statement, reader: Reader) -> bool:
    """sum(y) = 113, ybar = 4.2, or one element."""
    left = statement.body.children[0]
    if reader.vector(left):
        return statement.plate is None
    names = mentions(left, reader)
    return not reader.scope.vectors.keys().isdisjoint(names) and reader.name(left) not in names


def _with_own_clauses(law: Statement, roles: Roles, reader: Reader) -> Statement:
    """A clause about other symbols is an assumption; and a density with no range takes it from them."""
    own = {*provides(law, reader), *(reader.name(local) for local, _ in law.aliases)}
    rows = []
    for body, clauses in law.rows:
        about = []
        for clause in distributed(clauses):
            if clause.kind == "otherwise" or not own.isdisjoint(mentions(clause, reader)):
                about.append(clause)
            elif clause.text == "=" or len(law.rows) > 1:
                raise clause.error("This is not about the variable. Give it as a statement of its own.")
            else:
                roles.assumptions.append(Statement("fact", clause, (Row(clause),), plate=law.plate))
        rows.append(Row(body, tuple(about)))
    if law.kind != "law" and len(rows) == 1 and not rows[0].clauses:
        ranges = [s for s in roles.assumptions if not own.isdisjoint(mentions(s.body, reader))]
        roles.assumptions = [s for s in roles.assumptions if s not in ranges]
        rows = [Row(rows[0].body, tuple(s.body for s in ranges))]
    return law._replace(rows=tuple(rows))
