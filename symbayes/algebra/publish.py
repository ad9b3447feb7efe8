"""Between users' SymPy expressions and ours, which hold plain symbols and statistics."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import sympy
from sympy import Basic, Expr, Indexed, IndexedBase, Integer, Rational, Symbol

from symbayes.algebra.build import call, quotient, substitute
from symbayes.algebra.conditions import Condition
from symbayes.algebra.contents import atoms, holds
from symbayes.algebra.facts import Facts
from symbayes.algebra.statistics import (
    Greatest,
    Least,
    Mean,
    Prod,
    Statistic,
    Total,
    element,
    index_of,
    vector_of,
)


class SampleMax(Expr):
    """`SampleMax(y[i], (i, 1, n))`. Once n is a number, `doit` writes it out as a `Max`."""

    is_commutative = True
    is_number = False
    written_out = sympy.Max

    @property
    def free_symbols(self) -> set[Basic]:
        return sympy.Sum(*self.args).free_symbols

    def doit(self, **hints: Any) -> Expr:
        summand, (index, first, last) = self.args
        if not last.is_Integer:
            return self
        return self.written_out(*(summand.xreplace({index: Integer(i)}) for i in range(first, last + 1)))


class SampleMin(SampleMax):
    """The same for the least value."""

    written_out = sympy.Min


_OUTSIDE = {Total: sympy.Sum, Mean: sympy.Sum, Prod: sympy.Product, Greatest: SampleMax, Least: SampleMin}
_INSIDE = {sympy.Sum: Total, sympy.Product: Prod, SampleMax: Greatest, SampleMin: Least}


def publish(expr: Basic, symbols: Mapping[str, Symbol] | None = None) -> Basic:
    """With `Indexed`, `Sum` and `Product` for elements and statistics, and the user's own `symbols`."""
    values = {s: _published_symbol(s, symbols or {}) for s in atoms(expr, Symbol)}
    values = {old: new for old, new in values.items() if old != new}
    for statistic in sorted(atoms(expr, *_OUTSIDE), key=lambda s: len(atoms(s, Statistic))):
        summand, index, size = (substitute(arg, values) for arg in statistic.args)
        outside = _over(_OUTSIDE[type(statistic)], summand, sympy.Tuple(index, 1, size))
        values[statistic] = quotient(outside, size) if isinstance(statistic, Mean) else outside
    return substitute(expr, values)


def _over(operator: type, summand: Expr, limits: sympy.Tuple) -> Expr:
    """The constructors of Sum and Product spend milliseconds on checks that these arguments always pass."""
    made = Expr.__new__(operator, summand, limits)
    if not isinstance(made, SampleMax):
        made.is_commutative = True
    return made


def _published_symbol(symbol: Symbol, symbols: Mapping[str, Symbol]) -> Expr:
    if index := index_of(symbol):
        place = Integer(index) if index.isdigit() else symbols.get(index, Symbol(index))
        return Indexed(IndexedBase(symbols.get(vector_of(symbol), vector_of(symbol))), place)
    return symbols.get(symbol.name, symbol)


def adopt(expr: Basic) -> tuple[Basic, Facts]:
    """A user's expression in plain symbols and exact numbers, and the facts that its assumptions stated."""
    if expr.is_Rational or (expr.is_Symbol and expr == Symbol(expr.name)):
        return expr, Facts()
    if steps := atoms(expr, sympy.Heaviside):
        return adopt(expr.xreplace({step: step.rewrite(sympy.Piecewise) for step in steps}))
    values: dict[Basic, Basic] = {f: Rational(repr(float(f))) for f in atoms(expr, sympy.Float)}
    facts = Facts()
    labels = {base.label for base in atoms(expr, IndexedBase)}
    indices = {index for atom in atoms(expr, Indexed) for index in atom.indices}
    values |= {index: Symbol(index.name) for index in indices if index.is_Symbol}
    for atom in sorted(atoms(expr, Symbol, Indexed) - labels - indices, key=lambda atom: atom.name):
        plain = element(str(atom.base), atom.indices[0]) if isinstance(atom, Indexed) else Symbol(atom.name)
        if plain != atom:
            values[atom] = plain
            facts = facts.given(*_assumed(atom, plain)).whole(*([plain] if atom.is_integer else []))
    for over in sorted(atoms(expr, *_INSIDE), key=lambda s: len(atoms(s, *_INSIDE))):
        summand, (index, first, last), *others = over.args
        if holds(summand, Indexed) and first == 1 and not others:
            values[over] = call(_INSIDE[type(over)], *(substitute(e, values) for e in (summand, index, last)))
    return substitute(expr, values), facts


def _assumed(atom: Expr, plain: Symbol) -> list[Condition]:
    if atom.is_nonnegative:
        return [Condition(plain, ">" if atom.is_positive else ">=")]
    if atom.is_nonpositive:
        return [Condition(-plain, ">" if atom.is_negative else ">=")]
    return []
