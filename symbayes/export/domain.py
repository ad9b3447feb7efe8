"""What the arguments must satisfy."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import sympy
from sympy import Add, Basic, Expr, Rational, Symbol

from symbayes.algebra.conditions import Condition
from symbayes.algebra.facts import Facts
from symbayes.algebra.publish import publish
from symbayes.algebra.statistics import Least, Statistic, index_of, vector_of
from symbayes.export.forms import inputs_of, normal, op


class Requirement(NamedTuple):
    """A condition in normal form, and its wording."""

    condition: Basic
    words: str
    whole: bool = False


class Domain(NamedTuple):
    """The requirements on the inputs, and those on the data alone, by the elements that they name."""

    of_inputs: list[Requirement]
    of_data: dict[tuple[Symbol, ...], list[Requirement]]


def domain_of(facts: Facts, inputs: Sequence[Symbol], vectors: Mapping[str, Expr]) -> Domain:
    """The facts that the arguments can decide. Where a fact says ≠, the value is a limit instead."""
    closed, domain = facts.closed(), Domain([], defaultdict(list))
    stated = [c for c in closed.conditions if c.relation != "!=" and c.expr.free_symbols]
    for fact in (*stated, *sorted(closed.integers, key=str)):
        expr = fact.expr if isinstance(fact, Condition) else fact
        symbols = inputs_of(expr)
        summarised = {s for t in expr.atoms(Statistic) for s in t.summand.free_symbols if index_of(s)}
        elements = tuple(sorted(symbols.difference(inputs), key=str))
        if not all(index_of(s) and vector_of(s) in vectors for s in (*elements, *(summarised - symbols))):
            continue
        requirement = _requirement(fact, facts) if isinstance(fact, Condition) else _wholeness(fact)
        if not elements:
            domain.of_inputs.append(requirement)
        elif len({index_of(s) for s in elements}) > 1 or index_of(elements[0]).isdigit():
            continue
        elif len(elements) == len(symbols) and not summarised:
            domain.of_data[elements].append(requirement)
        elif fact.relation != "=":
            least = Least(expr, Symbol(index_of(elements[0])), vectors[vector_of(elements[0])])
            condition = normal(Condition(least, fact.relation).relational(), facts)
            domain.of_inputs.append(Requirement(condition, requirement.words))
    return domain


def _wholeness(symbol: Symbol) -> Requirement:
    return Requirement(sympy.Eq(symbol, op("floor", symbol), evaluate=False), f"{symbol} to be whole", True)


def _requirement(condition: Condition, facts: Facts) -> Requirement:
    relational = condition.relational()
    left, right = (str(publish(side)).replace("**", "^") for side in relational.args)
    words = f"{left} {relational.rel_op.replace('==', '=')} {right}"
    if condition.relation != "=":
        return Requirement(normal(relational, facts), words)
    # An equation, such as that shares add up to 1, need hold only to rounding.
    gap = normal(condition.expr, facts)
    scale = Add(*(op("Abs", term) for term in Add.make_args(gap)))
    return Requirement(sympy.Le(op("Abs", gap), Rational(1, 2**40) * scale, evaluate=False), words)
