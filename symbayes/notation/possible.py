"""Whether the model allows what was observed."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from fractions import Fraction

from sympy import Expr, Rational, S, Symbol

from symbayes.algebra.build import NOT_FINITE, substitute
from symbayes.algebra.contents import holds, symbols_of
from symbayes.algebra.facts import Facts
from symbayes.algebra.statistics import Mean, Prod, Statistic, Total, vector_of
from symbayes.errors import InputError
from symbayes.models.model import Model
from symbayes.notation.columns import Column, Number, exact
from symbayes.notation.syntax import Node


def check_possible(model: Model, columns: Mapping[str, Column], places: Mapping[Expr, Node]) -> None:
    """Refuse the first value that its support, or a constraint of the model, rules out."""
    demands, points = _demands(model)
    for key, value in model.observed.items():
        if holds(value, *NOT_FINITE):
            raise InputError(f"An observation is a finite number, and {key} is {value}.")
    numbers = {
        key: value if value.is_Rational else Rational(float(value))
        for key, value in model.observed.items()
        if value.is_Rational or (value.is_number and 0 < abs(float(value)) < math.inf)
    }
    bounded = {symbol for condition in demands.conditions for symbol in symbols_of(condition.expr)}
    symbols = (*bounded, *demands.integers, *points)
    _check({s: columns[vector_of(s)] for s in symbols if vector_of(s) in columns}, demands, points, numbers)
    samples = {
        vector_of(x): x for factor in model.factors if factor.plate for x in factor.distribution.variables
    }
    for key, place in places.items():
        x = key.summand if isinstance(key, Statistic) else samples.get(vector_of(key), key)
        if key not in numbers or not x.is_Symbol or isinstance(key, Prod):
            continue
        value, left, right = numbers[key], *place.children
        column = Column(left.typed, [exact(value)], [right], has_positions=False)
        if isinstance(key, Total):
            _check({x: column}, Facts(integers=demands.integers), {}, {})
            # Without the size, the total still shows the sign of the mean.
            signs = [c for c in demands.conditions if c.expr in (x, -x)]
            bounds = demands.conditions if key.size.is_Integer else tuple(signs)
            mean = value / key.size if key.size.is_Integer and key.size else value
            _check({x: column._replace(values=[exact(mean)])}, Facts(bounds), {}, numbers)
        elif isinstance(key, Mean):
            _check({x: column}, Facts(demands.conditions), {}, numbers)
        else:
            _check({x: column}, demands, points, numbers)


def _demands(model: Model) -> tuple[Facts, dict[Symbol, set[Fraction]]]:
    """The closed supports and the constraints, and the values of the variables that come from a table."""
    facts, points = model.facts.closed(), {}
    for distribution, _ in model.factors:
        pieces = distribution.pieces
        nested = pieces[0].supports if len(pieces) == 1 else (distribution.support,)
        for x, support in zip(distribution.variables, nested, strict=False):
            facts = facts.given(*support.conditions(x, closed=True))
            own = [piece.supports[0] for piece in pieces] if len(pieces) > 1 else [support]
            if all(s.discrete and s.lower == s.upper and s.lower.is_Rational for s in own):
                points[x] = {Fraction(s.lower.p, s.lower.q) for s in own}
            elif all(s.discrete and model.facts.is_integer(s.lower) for s in own):
                facts = facts.whole(x)
    return facts, points


def _check(
    table: Mapping[Symbol, Column],
    demands: Facts,
    points: Mapping[Symbol, set[Fraction]],
    numbers: Mapping[Expr, Expr],
) -> None:
    for x in sorted(table, key=str):
        values = table[x].values
        if x in points:
            strays = (v for v in dict.fromkeys(values) if Fraction(str(v)) not in points[x])
            if (stray := next(strays, None)) is not None:
                raise table[x].impossible(values.index(stray), f"{x} does not take that value")
        if x in demands.integers and set(map(type, values)) != {int}:
            for fractional in (i for i, value in enumerate(values) if value % 1):
                raise table[x].impossible(fractional, f"{x} is a whole number")
    others = {key: value for key, value in numbers.items() if key not in table}
    for condition in demands.conditions:
        terms = dict(substitute(condition.expr, others).as_coefficients_dict())
        constant = exact(terms.pop(S.One, S.Zero))
        if not terms or condition.relation[0] != ">" or not terms.keys() <= table.keys():
            continue
        slopes = {x: exact(c) for x, c in terms.items()}
        if (place := _first_failure(slopes, constant, condition.relation, table)) is not None:
            x = max(terms, key=lambda x: (terms[x].p < 0, x.name))
            raise table[x].impossible(place, f"the model needs {condition.relational()}")


def _first_failure(
    slopes: Mapping[Symbol, Number], constant: Number, relation: str, table: Mapping[Symbol, Column]
) -> int | None:
    """Where a linear condition first fails. It is tried first at each column's worst value."""

    def passes(row: Iterable[Number]) -> bool:
        decimals = (Fraction(repr(v)) if type(v) is float else v for v in row)
        total = constant + sum(slope * value for slope, value in zip(slopes.values(), decimals, strict=True))
        return total > 0 or (total == 0 and relation == ">=")

    columns = [table[x].values for x in slopes]
    worst = ((min if slope > 0 else max)(table[x].values) for x, slope in slopes.items())
    if passes(worst):
        return None
    rows = list(zip(*columns, strict=False))
    failure = next((row for row in dict.fromkeys(rows) if not passes(row)), None)
    return None if failure is None else rows.index(failure)
