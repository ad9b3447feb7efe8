"""A problem's items, in any order, to a `Model` and its questions."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import replace
from numbers import Number
from typing import Any

from sympy import Basic, Expr

from symbayes.algebra.contents import atoms, symbols_of
from symbayes.algebra.facts import Facts
from symbayes.algebra.quantities import Quantity, point_of
from symbayes.algebra.statistics import index_of, vector_of
from symbayes.errors import InputError
from symbayes.models.model import Model
from symbayes.notation.asking import Claim, Question, read_questions
from symbayes.notation.assumptions import assume, assume_of_given
from symbayes.notation.calls import OF_A_PARAMETER
from symbayes.notation.columns import Column, column
from symbayes.notation.declarations import declare, in_order, mentions
from symbayes.notation.events import event_facts, event_names, opposites
from symbayes.notation.factors import Factors
from symbayes.notation.items import parse_items
from symbayes.notation.misreadings import refuse_misreadings
from symbayes.notation.names import folded
from symbayes.notation.observations import observe
from symbayes.notation.reader import Reader
from symbayes.notation.roles import Roles, assign_roles
from symbayes.notation.scope import Scope, names_in
from symbayes.notation.sorts import refuse_double_use, refuse_events
from symbayes.notation.subjects import Declared
from symbayes.notation.unused import refuse_unused
from symbayes.notation.values import give_values
from symbayes.settings import Settings


def read_problem(
    items: Sequence[str], data: Mapping[str, Any] | None = None, settings: Settings | None = None
) -> tuple[Model, list[Question]]:
    """The model that the statements make, and the questions and claims in their order; there may be none.

    `data` gives samples and covariates by name, and single numbers too.
    """
    if data is not None and not hasattr(data, "items"):
        raise InputError('Give the data by name, as in data={"y": [3, 1, 4]}.')
    given = {str(name): values for name, values in (data.items() if data is not None else ())}
    lone = [name for name in given if isinstance(given[name], Number)]
    numbers = [f"{name} = {column(name, [given.pop(name)]).values[0]}" for name in lone]
    parsed = parse_items([*numbers, *items])
    scope = Scope(settings or Settings())
    reader = Reader(scope)
    roles = assign_roles(declare(parsed, scope), reader)
    scope.only_events = bool(roles.events) and not roles.laws
    places = [mentions(item, reader) for item in parsed.trees]
    mentioned = [name for found in places for name in found]
    refuse_unused(roles, mentioned, reader)
    columns = {scope.name(name): column(scope.name(name), values) for name, values in given.items()}
    model, ranges = _model(roles, reader, columns)
    stated = {*names_in(*scope.order, *scope.values), *scope.vectors}
    vectors = {vector_of(x) for law, _ in model.factors for x in law.variables if index_of(x)}
    declared = Declared(roles.random, event_names(model.events), stated, vectors.union(scope.vectors))
    questions = [q for node in parsed.asked for q in read_questions(node, model, scope, declared)]
    refuse_misreadings(parsed.trees, {*map(folded, stated - roles.random - declared.events)})
    refuse_double_use(_formulas(model, questions), dict(ChainMap(*places)))
    facts = model.facts
    for statement in roles.restrictions:
        facts = assume_of_given(
            statement, reader, facts, ranges, roles.random - _given(questions, roles.random)
        )
    if (assumed := [*roles.assumptions, *roles.restrictions]) and not facts.consistent():
        raise assumed[-1].body.contradiction(
            "The assumptions contradict each other, or a family's constraints."
        )
    rank = {name: place for place, name in enumerate(dict.fromkeys(mentioned))}
    order = sorted(scope.order, key=lambda symbol: rank.get(vector_of(symbol), len(rank)))
    events = (*model.events, *opposites(scope.order))
    return replace(
        model, facts=facts, events=events, order=tuple(order), spellings=scope.spellings
    ), questions


def _model(roles: Roles, reader: Reader, data: Mapping[str, Column]) -> tuple[Model, Facts]:
    """Values first, then assumptions, distributions and observations. Also give the variables' ranges."""
    columns = give_values(roles, reader, data)
    built = Factors(reader, Facts())
    for statement in roles.assumptions:
        built.facts = assume(statement, reader, built.facts)
    values = dict(reader.scope.values)
    events = tuple(fact for s in roles.events for fact in event_facts(s.body, reader, roles.random))
    for statement in (*roles.laws, *roles.definitions) if events else ():
        for node in (statement.body, *statement.given):
            refuse_events(event_names(events), mentions(node, reader))
    for statement in in_order([*roles.laws, *roles.definitions], reader):
        (built.define if statement.kind == "fact" else built.add)(statement)
    # From here on a defined variable keeps its name.
    reader.scope.values = values
    model = Model(
        tuple(built.factors),
        built.facts,
        built.definitions,
        values={symbol: value for symbol, value in values.items() if symbol.name not in roles.random},
        events=events,
    )
    return observe(model, roles, reader, columns), built.ranges


def _formulas(model: Model, questions: Sequence[Question]) -> Iterator[Basic]:
    """Where every name stands for one number: in the densities and plates, and at the questions' points."""
    for law, plate in model.factors:
        yield from (*law.variables, *(plate or ()))
        for density, supports in law.pieces:
            yield from (density, *(end for support in supports for end in support[:2]))
    yield from model.definitions.values()
    yield from (condition.expr for condition in model.facts.conditions)
    for question in (q for q in questions if not isinstance(q, Claim)):
        asked = atoms(question, Quantity)
        yield from (point for point in map(point_of, asked) if point is not None)
        yield from (s for s in symbols_of(question) if index_of(s) or not asked)


def _given(questions: Sequence[Question], random: Set[str]) -> set[str]:
    """The variables that every question takes as given."""
    given = set(random)
    for question in questions:
        expr: Expr = question.lhs if isinstance(question, Claim) else question
        for asked in atoms(expr, Quantity):
            if asked.kind in OF_A_PARAMETER and asked.kind not in ("fisher", "jeffreys"):
                given -= {vector_of(symbol) for symbol in symbols_of(asked.operands[0])}
            else:
                given &= {vector_of(part) for part in asked.given if part.is_Symbol}
    return given
