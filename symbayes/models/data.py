"""The values that observed data and summaries give to statistics."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction

import sympy
from sympy import Add, Basic, Expr, Mul, Rational, S, Symbol

from symbayes.algebra.build import power, substitute
from symbayes.algebra.rational import linear_parts
from symbayes.algebra.statistics import Greatest, Least, Mean, Prod, Ranked, Statistic, Total, index_of, vector_of
from symbayes.models.model import Model, Plate
from symbayes.models.samples import running, summed

# With more distinct values than these, a statistic is computed in floating point.
MOST_EXACT_VALUES = 5000
MOST_EXACT_FUNCTION_VALUES = 30


def exact(value: int | float | Fraction) -> Rational:
    return Rational(repr(value)) if isinstance(value, float) else Rational(value.numerator, value.denominator)


def known_values(expr: Basic, model: Model) -> dict[Expr, Expr]:
    """The value of each statistic and numbered element in expr that the data or the summaries fix."""
    values = {}
    for s in sorted(expr.free_symbols, key=lambda s: s.name):
        if index_of(s).isdigit() and vector_of(s) in model.data:
            values[s] = exact(model.data[vector_of(s)][int(index_of(s)) - 1])
    for statistic in outermost(expr):
        if (value := _value(statistic, model)) != statistic:
            values[statistic] = value
    return values


def outermost(expr: Basic) -> list[Statistic]:
    """The statistics that are not inside another."""
    if isinstance(expr, Statistic):
        return [expr]
    return list(dict.fromkeys(s for arg in expr.args for s in outermost(arg)))


def _value(statistic: Statistic, model: Model) -> Expr:
    if statistic in model.observed:
        return model.observed[statistic]
    plate = Plate(statistic.index, statistic.size)
    summand = substitute(statistic.summand, known_values(statistic.summand, model))
    if isinstance(statistic, Mean):
        whole = _value(Total(summand, *plate), model)
        return statistic if whole.has(Total) else whole / plate.size
    varying = running(summand, plate)
    listed = plate.size.is_Integer and all(vector_of(s) in model.data or s == plate.index for s in varying)
    if varying and listed and not (isinstance(statistic, Total) and summand.free_symbols - {*varying}):
        return _from_data(statistic.func(summand, *plate), varying, model)
    if not isinstance(statistic, Total) or summand.has(Statistic):
        return statistic
    parts = linear_parts(summand, *varying)
    if list(parts.items()) == [(summand, S.One)]:
        return _from_data(statistic, varying, model) if listed else _from_summaries(statistic, model)
    value = Add(
        *(c * (plate.size if f is S.One else _value(Total(f, *plate), model)) for f, c in parts.items())
    )
    return statistic if value.has(Total) else value


def _from_summaries(wanted: Total, model: Model) -> Expr:
    """Solve a stated summary, such as mean(y) or sum((y - ybar)^2), for the total that is wanted."""
    plate = Plate(wanted.index, wanted.size)
    for stated, value in model.observed.items():
        if isinstance(stated, Total | Mean) and stated.index == wanted.index:
            inner = stated.summand.atoms(Statistic)
            if wanted.summand in {s.summand for s in inner}:
                continue
            summand = substitute(stated.summand, known_values(stated.summand, model))
            parts = {} if summand.has(Statistic) else linear_parts(summand, *running(summand, plate))
            if wanted.summand in parts and wanted.summand == max(parts, key=sympy.count_ops):
                slope = parts.pop(wanted.summand)
                rest = summed(parts, plate)
                whole = value * plate.size if isinstance(stated, Mean) else value
                return (whole - substitute(rest, known_values(rest, model))) / slope
    return wanted


def _from_data(statistic: Statistic, varying: list[Symbol], model: Model) -> Expr:
    summand, size = statistic.summand, int(statistic.size)
    columns: list[Sequence[int | float | Fraction]] = [
        range(1, size + 1) if s == statistic.index else model.data[vector_of(s)] for s in varying
    ]
    if isinstance(statistic, Greatest | Least) and summand.is_Symbol:
        return exact((max if isinstance(statistic, Greatest) else min)(columns[0]))
    if isinstance(statistic, Ranked):
        values = (substitute(summand, dict(zip(varying, map(exact, row), strict=True))) for row in zip(*columns, strict=True))
        is_numeric = statistic.rank.is_Integer and summand.free_symbols <= set(varying)
        return sorted(values)[statistic.rank - 1] if is_numeric else statistic
    most = MOST_EXACT_VALUES if summand.is_polynomial() else MOST_EXACT_FUNCTION_VALUES
    numeric = summand.free_symbols <= set(varying)
    if numeric and len(set(zip(*(column[: 4 * most] for column in columns), strict=True))) > most:
        return _in_floats(statistic, varying, columns)
    counts = Counter(columns[0]) if len(columns) == 1 else Counter(zip(*columns, strict=True))
    rows = (((row,) if len(columns) == 1 else row, times) for row, times in counts.items())
    terms = [(substitute(summand, dict(zip(varying, map(exact, row), strict=True))), S(n)) for row, n in rows]
    if isinstance(statistic, Total):
        return Add(*(times * term for term, times in terms))
    if isinstance(statistic, Prod):
        return Mul(*(power(term, times) for term, times in terms))
    return (sympy.Max if isinstance(statistic, Greatest) else sympy.Min)(*(term for term, _ in terms))


def _in_floats(
    statistic: Statistic, varying: list[Symbol], columns: list[Sequence[int | float | Fraction]]
) -> Expr:
    from symbayes.algebra.facts import Facts
    from symbayes.export.function import NumericFunction  # NumPy loads only for long data.

    summand, index, size = statistic.args
    if isinstance(statistic, Prod):
        return sympy.exp(_in_floats(Total(sympy.log(summand), index, size), varying, columns))
    data = {vector_of(s): column for s, column in zip(varying, columns, strict=True) if s != index}
    return exact(float(NumericFunction(statistic, Facts(), list(data))(**data)))
