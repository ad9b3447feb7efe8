"""The values that observed data and summaries give to statistics."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from fractions import Fraction

import sympy
from sympy import Basic, Expr, Mul, Rational, S, Symbol

from symbayes.algebra.build import power, substitute, sum_of
from symbayes.algebra.contents import atoms, holds, outermost, symbols_of
from symbayes.algebra.rational import linear_parts
from symbayes.algebra.statistics import (
    Greatest,
    Least,
    Mean,
    Prod,
    Ranked,
    Statistic,
    Total,
    index_of,
    vector_of,
)
from symbayes.models.floats import Floats
from symbayes.models.model import Model, Plate
from symbayes.models.samples import running, summed

Number = int | float | Fraction

# With more distinct values than these, a statistic is computed in floating point.
MOST_EXACT_VALUES = 2000
MOST_EXACT_FUNCTION_VALUES = 30


def exact(value: Number) -> Rational:
    """A float stands for its shortest decimal."""
    return Rational(repr(value)) if isinstance(value, float) else Rational(value.numerator, value.denominator)


def known_values(expr: Basic, model: Model) -> dict[Expr, Expr]:
    """The value of each statistic and numbered element in expr that the data or the summaries fix."""
    return _Observations(model).values_in(expr) if model.data or model.observed else {}


class _Observations:
    """Works each statistic out once, since a mean may stand inside many sums."""

    def __init__(self, model: Model) -> None:
        self.model, self.floats = model, Floats(model.data)
        self.found: dict[Expr, Expr] = dict(model.observed)

    def values_in(self, expr: Basic) -> dict[Expr, Expr]:
        data = self.model.data
        numbered = (s for s in symbols_of(expr) if index_of(s).isdigit() and vector_of(s) in data)
        values = {
            s: exact(data[vector_of(s)][int(index_of(s)) - 1]) for s in sorted(numbered, key=lambda s: s.name)
        }
        return values | {s: self.value(s) for s in outermost(Statistic, expr) if self.value(s) != s}

    def filled(self, expr: Expr) -> Expr:
        return substitute(expr, self.values_in(expr))

    def value(self, statistic: Statistic) -> Expr:
        """The statistic itself, where nothing fixes it."""
        if statistic not in self.found:
            self.found[statistic] = statistic
            self.found[statistic] = self._worked_out(statistic)
        return self.found[statistic]

    def _worked_out(self, statistic: Statistic) -> Expr:
        plate, summand = Plate(statistic.index, statistic.size), self.filled(statistic.summand)
        if isinstance(statistic, Mean):
            whole = self.value(Total(summand, *plate))
            return statistic if holds(whole, Total) else whole / plate.size
        varying = running(summand, plate)
        listed = plate.size.is_Integer and all(
            s == plate.index or vector_of(s) in self.model.data for s in varying
        )
        has_letters = bool(symbols_of(summand).difference(varying))
        if varying and listed and not (isinstance(statistic, Total) and has_letters):
            return self._from_data(statistic.func(summand, *statistic.args[1:]), varying)
        if not isinstance(statistic, Total) or holds(summand, Statistic):
            return statistic
        parts = linear_parts(summand, *varying)
        if parts == {summand: S.One}:
            return self._from_data(statistic, varying) if listed else self._from_summaries(statistic)
        value = self.filled(summed(parts, plate))
        return statistic if holds(value, Total) else value

    def _from_summaries(self, wanted: Total) -> Expr:
        """Solve a stated summary, such as mean(y) or sum((y - ybar)^2), for the total that is wanted."""
        plate = Plate(wanted.index, wanted.size)
        for stated, value in self.model.observed.items():
            if not isinstance(stated, Total | Mean) or stated.index != wanted.index:
                continue
            if any(inner.summand == wanted.summand for inner in atoms(stated.summand, Statistic)):
                continue
            summand = self.filled(stated.summand)
            parts = {} if holds(summand, Statistic) else linear_parts(summand, *running(summand, plate))
            if wanted.summand in parts and wanted.summand == max(parts, key=sympy.count_ops):
                slope = parts.pop(wanted.summand)
                whole = value * plate.size if isinstance(stated, Mean) else value
                return (whole - self.filled(summed(parts, plate))) / slope
        return wanted

    def _from_data(self, statistic: Statistic, varying: list[Symbol]) -> Expr:
        """Exactly, unless the data take too many values for that."""
        summand, positions = statistic.summand, range(1, int(statistic.size) + 1)
        columns = [positions if s == statistic.index else self.model.data[vector_of(s)] for s in varying]
        is_numeric = symbols_of(summand) <= set(varying)
        if isinstance(statistic, Greatest | Least) and summand.is_Symbol:
            return exact((max if isinstance(statistic, Greatest) else min)(columns[0]))
        if isinstance(statistic, Ranked):
            if not (is_numeric and statistic.rank.is_Integer):
                return statistic
            members = (_at(summand, varying, row) for row in zip(*columns, strict=True))
            return sorted(members)[statistic.rank - 1]
        most = MOST_EXACT_VALUES if summand.is_polynomial() else MOST_EXACT_FUNCTION_VALUES
        counts = _counted(columns, most if is_numeric else len(positions))
        if counts is None:
            return self.floats.value(statistic, varying)
        return _combined(statistic, [(_at(summand, varying, row), S(times)) for row, times in counts.items()])


def _counted(columns: list[Sequence[Number]], most: int) -> dict[tuple[Number, ...], int] | None:
    """How often each row occurs, unless more than `most` rows differ. The first few usually show that."""
    if len(set(zip(*(column[: 2 * most] for column in columns), strict=True))) > most:
        return None
    if len(columns) > 1:
        counts = dict(Counter(zip(*columns, strict=True)))
        return counts if len(counts) <= most else None
    single = Counter(columns[0])
    return {(value,): times for value, times in single.items()} if len(single) <= most else None


def _at(summand: Expr, varying: list[Symbol], row: Iterable[Number]) -> Expr:
    return substitute(summand, dict(zip(varying, map(exact, row), strict=True)))


def _combined(statistic: Statistic, terms: list[tuple[Expr, Expr]]) -> Expr:
    """From each distinct term, with how often it occurs."""
    if isinstance(statistic, Total):
        return sum_of(*(times * term for term, times in terms))
    if isinstance(statistic, Prod):
        return Mul(*(power(term, times) for term, times in terms))
    return (sympy.Max if isinstance(statistic, Greatest) else sympy.Min)(*(term for term, _ in terms))
