"""Values of parameters, lists of data, and the sizes that data fix."""

from __future__ import annotations

from collections.abc import Mapping

from sympy import Expr, S, Symbol

from symbayes.algebra.build import power
from symbayes.algebra.statistics import element
from symbayes.distributions import family as families
from symbayes.errors import InputError
from symbayes.models.model import Plate
from symbayes.notation.arithmetic import manageable
from symbayes.notation.columns import Column, exact
from symbayes.notation.declarations import in_order, inside, provides
from symbayes.notation.laws import call_of
from symbayes.notation.names import squared
from symbayes.notation.reader import Reader
from symbayes.notation.roles import Roles, listed
from symbayes.notation.statements import Statement
from symbayes.notation.syntax import Node, suggestion


def give_values(roles: Roles, reader: Reader, data: Mapping[str, Column]) -> dict[str, Column]:
    """Put the values into the scope, and give all the data, whether typed or passed."""
    scope = reader.scope
    stated = {name for statement in roles.values for name in provides(statement, reader)} | roles.random
    lengths = {name: len(column.values) for name, column in data.items()}
    lengths |= {provides(s, reader)[0]: len(listed(s.body.children[1])) for s in roles.lists}
    for name, length in lengths.items():
        size = scope.vectors[name].size if name in scope.vectors else _multinomial(name, roles, reader)[1]
        if isinstance(size, Symbol) and size.name not in stated:
            scope.give(size, S(length))
    columns = dict(data)
    for statement in in_order([*roles.lists, *roles.values], reader):
        if listed(statement.body.children[1]):
            _give_list(statement, roles, reader, columns)
        else:
            _give_value(statement, reader)
    for name, column in columns.items():
        if name not in scope.vectors and name not in roles.random:
            mend = suggestion(name, [*scope.vectors, *sorted(roles.random)])
            raise InputError(f"There are data for {name}, but no statement has {name}[i].{mend}")
        trials = _multinomial(name, roles, reader)[0]
        if isinstance(trials, Symbol) and trials.name not in stated:
            scope.give(trials, S(int(sum(column.values))))
    return columns


def _multinomial(name: str, roles: Roles, reader: Reader) -> tuple[Expr | None, Expr | None]:
    """The number of trials and of categories, if these are the counts of a multinomial."""
    parts = next(
        (call_of(s.body) for s in roles.laws if s.kind == "law" and name in provides(s, reader)), None
    )
    if not parts or not parts[2] or families.find(parts[1]) is not families.find("Multinomial"):
        return None, None
    _, _, arguments, keywords = parts
    size = reader.value(keywords["size"]) if "size" in keywords else Symbol("K")
    return reader.value(arguments[0]), size if reader.name(arguments[-1]) else None


def _give_list(statement: Statement, roles: Roles, reader: Reader, columns: dict[str, Column]) -> None:
    (name,), (left, right) = provides(statement, reader), statement.body.children
    if name in columns or element(name, 1) in reader.scope.values:
        raise left.error(f"The values of {name} are given twice.")
    nodes = listed(right)
    values = [reader.value(node) for node in nodes]
    if name not in reader.scope.vectors and name not in roles.random:
        reader.scope.vectors[name] = Plate(Symbol("i"), S(len(values)))
        reader.scope.values |= {element(name, place): value for place, value in enumerate(values, 1)}
        if not all(value.is_Rational for value in values):
            return
    for place, (node, value) in enumerate(zip(nodes, values, strict=True), 1):
        if node.text in ("NA", "NaN", "nan", "None"):
            raise node.error(f"{name}[{place}] is missing. Remove it, or fill it in.")
        if not value.is_Rational:
            raise node.error(f"{name}[{place}] is not a whole number, a decimal or a fraction.")
    columns[name] = Column(name, [exact(value) for value in values], nodes)


def _give_value(statement: Statement, reader: Reader) -> None:
    left, right = statement.body.children
    symbol, value = assignment(left, right, inside(statement, reader)[0])
    if reader.scope.values.get(symbol, value) != value:
        raise statement.body.contradiction(f"{symbol} already has the value {reader.scope.values[symbol]}.")
    reader.scope.give(symbol, value)


def assignment(left: Node, right: Node, reader: Reader) -> tuple[Symbol, Expr]:
    """The symbol and its formula. σ² = 4 gives σ the positive root."""
    symbol, value = reader.variable(squared(left) or left), manageable(reader.value(right), right)
    if symbol.name in reader.scope.vectors:
        raise left.error(f"{symbol} has several values. List them, as in {symbol} = [3, 1, 4].")
    if squared(left) and value.is_negative:
        raise right.error("A square cannot be negative.")
    return symbol, power(value, S.Half) if squared(left) else value
