"""A problem's items, in any order, to a `Model` and its questions."""

from __future__ import annotations

from collections.abc import Mapping, Sequence, Set
from dataclasses import replace
from numbers import Number
from typing import Any

from sympy import Expr

from symbayes.algebra.facts import Facts
from symbayes.algebra.quantities import Quantity
from symbayes.algebra.statistics import vector_of
from symbayes.errors import InputError
from symbayes.models.model import Model
from symbayes.notation.asking import Claim, Question, read_questions
from symbayes.notation.calls import OF_A_PARAMETER
from symbayes.notation.columns import column
from symbayes.notation.declarations import declare, in_order, inside, mentions
from symbayes.notation.events import event_facts, event_names, opposites
from symbayes.notation.factors import Factors
from symbayes.notation.items import parse_items
from symbayes.notation.observations import observe
from symbayes.notation.reader import Reader
from symbayes.notation.regions import regions
from symbayes.notation.roles import assign_roles
from symbayes.notation.scope import Scope
from symbayes.notation.statements import Statement
from symbayes.notation.subjects import Declared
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
    numbers = [f"{name} = {given.pop(name)}" for name in list(given) if isinstance(given[name], Number)]
    parsed = parse_items([*numbers, *items])
    scope = Scope(settings or Settings())
    reader = Reader(scope)
    statements = declare(parsed, scope)
    roles = assign_roles(statements, reader)
    columns = give_values(roles, reader, {scope.name(n): column(scope.name(n), v) for n, v in given.items()})
    on_values = [s for s in roles.assumptions if not roles.random.isdisjoint(mentions(s.body, reader))]
    factors = Factors(reader, Facts())
    for statement in (s for s in roles.assumptions if s not in on_values):
        factors.facts = _assuming(statement, reader, factors.facts)
    values = dict(scope.values)
    for statement in in_order([*roles.laws, *roles.definitions], reader):
        (factors.define if statement.kind == "fact" else factors.add)(statement)
    # From here on a defined variable keeps its name.
    scope.values = values
    model = Model(
        tuple(factors.factors),
        factors.facts,
        factors.definitions,
        values={symbol: value for symbol, value in values.items() if symbol.name not in roles.random},
        events=tuple(fact for s in roles.events for fact in event_facts(s.body, reader, roles.random)),
    )
    model = observe(model, roles, reader, columns)
    first = dict.fromkeys(name for item in parsed.trees for name in mentions(item, reader))
    stated = {vector_of(symbol) for symbol in scope.order} | {*scope.vectors, *map(vector_of, values)}
    declared = Declared(roles.random, event_names(model.events), stated)
    questions = [
        question for node in parsed.asked for question in read_questions(node, model, scope, declared)
    ]
    facts = model.facts
    for statement in on_values:
        facts = _assuming_of_given(
            statement, reader, facts, factors.ranges, roles.random - _given(questions, roles.random)
        )
    if roles.assumptions and not facts.consistent():
        raise roles.assumptions[-1].body.contradiction(
            "The assumptions contradict each other, or a family's constraints."
        )
    rank = {name: place for place, name in enumerate(first)}
    return replace(
        model,
        facts=facts,
        events=(*model.events, *opposites(scope.order)),
        order=tuple(sorted(scope.order, key=lambda symbol: rank.get(vector_of(symbol), len(rank)))),
        spellings=scope.spellings,
    ), questions


def _assuming(statement: Statement, reader: Reader, facts: Facts) -> Facts:
    """The facts with one more assumption. What is said of a whole sample holds of each element."""
    node = statement.body
    reader, _ = inside(statement, reader)
    plates = [reader.scope.vectors[name] for name in mentions(node, reader) if name in reader.scope.vectors]
    found = regions(replace(reader, across=plates[0].index) if plates else reader, [node])
    if len(found) > 1:
        raise node.error("An assumption is one range. Ask once for each alternative.")
    for x, start in found[0].counted.items():
        if x.is_Symbol and facts.is_integer(start):
            facts = facts.whole(x)
        elif x.is_Symbol:
            facts = facts.whole(x, start) if start.is_Symbol else facts
        elif (x - start).is_number and not (x - start).is_Integer:
            raise node.contradiction(f"This does not hold: {node.children[0].typed} is {x}.")
    for condition in found[0].conditions:
        if not condition.expr.is_number:
            facts = facts.given(condition)
        elif Facts().decide(condition) is False:
            raise node.contradiction("This does not hold for the values that were given.")
    return facts


def _assuming_of_given(
    statement: Statement, reader: Reader, facts: Facts, ranges: Facts, open_: Set[str]
) -> Facts:
    """`y > 0` may be assumed of a given variable's value; of any other it would change the distribution."""
    more = _assuming(statement, reader, Facts())
    if all((facts & ranges).decide(condition) for condition in more.conditions):
        return facts
    for name, place in mentions(statement.body, reader).items():
        if name in open_:
            mend = (
                "define a name for it and observe that"
                if statement.body.text == "="
                else "put this after the bar of the question, or use Truncated"
            )
            raise place.error(f"{name} is random, so this cannot be assumed: {mend}.")
    return facts & more


def _given(questions: Sequence[Question], random: Set[str]) -> set[str]:
    """The variables that every question takes as given."""
    given = set(random)
    for question in questions:
        expr: Expr = question.lhs if isinstance(question, Claim) else question
        for asked in expr.atoms(Quantity):
            if asked.kind in OF_A_PARAMETER and asked.kind not in ("fisher", "jeffreys"):
                given -= {vector_of(symbol) for symbol in asked.operands[0].free_symbols}
            else:
                given &= {vector_of(part) for part in asked.given if part.is_Symbol}
    return given
