"""Observed values and summaries, and the lengths of data."""

from __future__ import annotations

from collections.abc import Mapping, Set
from dataclasses import replace

from sympy import Expr, Rational

from symbayes.algebra.build import substitute
from symbayes.algebra.contents import symbols_of
from symbayes.algebra.statistics import Mean, Statistic, Total, element, index_of, vector_of
from symbayes.errors import InputError
from symbayes.models.model import Model
from symbayes.notation.columns import Column, exact
from symbayes.notation.possible import check_possible
from symbayes.notation.reader import Reader
from symbayes.notation.roles import Roles
from symbayes.notation.syntax import Node


def observe(model: Model, roles: Roles, reader: Reader, columns: Mapping[str, Column]) -> Model:
    """The model with its observations and data, all of which it allows."""
    observed: dict[Expr, Expr] = {}
    places: dict[Expr, Node] = {}
    pieces = [(law.variable, piece) for law, _ in model.factors for piece in law.pieces[:1]]
    continuous = {x for x, piece in pieces if not piece.supports[0].discrete}
    for statement in roles.observations:
        left, right = statement.body.children
        key, value = _key(left, reader, columns.keys()), reader.value(right)
        if not roles.random.isdisjoint(map(vector_of, symbols_of(value))):
            raise right.error(
                f"{left.typed} is declared already, so it cannot be defined. Choose a new name."
            )
        if key in continuous and not (value.is_Symbol or value.is_number):
            raise statement.body.error(
                f"{key} has a distribution, so this would observe it. Put the new name on the left."
            )
        if observed.setdefault(key, value) != value:
            raise statement.body.contradiction(f"{left.typed} was already observed to be {observed[key]}.")
        places[key] = statement.body
    _check_means(observed, places)
    columns = {**columns, **_member_wise(observed, places, model)}
    vectors = {vector_of(f.distribution.variable) for f in model.factors if not f.plate}
    for name, column in columns.items():
        _check_length(column, reader)
        if name in vectors:
            observed |= components(column, model)
    samples = {name: column for name, column in columns.items() if name not in vectors}
    model = replace(model, observed=observed, data={name: column.values for name, column in samples.items()})
    if places or samples:
        check_possible(model, samples, places)
    return model


def _check_means(observed: Mapping[Expr, Expr], places: Mapping[Expr, Node]) -> None:
    for mean in (key for key in observed if isinstance(key, Mean)):
        total = observed.get(Total(*mean.args))
        if total is not None and total != mean.size * observed[mean]:
            problem = f"The sum is {total}, which is not {mean.size} times this. Give one, and the size."
            raise places[mean].error(problem)


def _member_wise(observed: dict[Expr, Expr], places: dict[Expr, Node], model: Model) -> dict[str, Column]:
    """Take out the samples of which every member was given its number, as data."""
    columns = {}
    for law, plate in model.factors if observed else ():
        if plate and plate.size.is_Integer and 0 < plate.size <= len(observed):
            name = vector_of(law.variable)
            members = [element(name, place + 1) for place in range(plate.size)]
            if all(observed.get(x, x).is_Rational for x in members):
                values = [exact(observed.pop(x)) for x in members]
                columns[name] = Column(name, values, tuple(places.pop(x).children[1] for x in members))
    return columns


def _key(left: Node, reader: Reader, with_data: Set[str]) -> Expr:
    key = reader.value(left)
    if not key.is_Symbol and not isinstance(key, Statistic):
        raise left.error("Observe one variable or summary at a time, as in y = 65 or sum(y) = 113.")
    if key.is_Symbol and (key.name in reader.scope.vectors or index_of(key).isalpha()):
        raise left.error(
            f"{vector_of(key)} has several values. List them, as in {vector_of(key)} = [3, 1, 4]."
        )
    samples = {vector_of(symbol) for symbol in symbols_of(key) if index_of(symbol)}
    if samples and samples <= with_data:
        raise left.error("The data already settle this. Give the values or their summaries, not both.")
    return key


def _check_length(column: Column, reader: Reader) -> None:
    name, count = column.name, len(column.values)
    plate = reader.scope.vectors.get(name)
    if plate is None:
        problem = f"{name} is a single variable. For a sample, write {name}[i] ~ ..., i = 1..n."
    elif plate.size != count:
        problem = f"{name} has {count} value{'s' * (count > 1)}, but its size is {plate.size}."
    else:
        return
    first_extra = min(plate.size, count - 1) if plate and plate.size.is_Integer else count - 1
    raise column.nodes[max(first_extra, 0)].error(problem) if column.nodes else InputError(problem)


def components(column: Column, model: Model) -> dict[Expr, Expr]:
    """A random vector is observed component by component, and they must keep to their total."""
    numbers = {element(column.name, k): Rational(str(value)) for k, value in enumerate(column.values, 1)}
    law = next(f.distribution for f in model.factors if vector_of(f.distribution.variable) == column.name)
    for place, value in enumerate(numbers.values()):
        if value < 0 or (law.support.discrete and not value.is_Integer):
            raise column.impossible(place, "it is not a count" if law.support.discrete else "it is negative")
    for last, formula in law.tied:
        due = substitute(formula, numbers)
        if due.is_number and due != numbers[last]:
            raise column.impossible(len(numbers) - 1, f"the others leave {due} for it")
    return numbers
