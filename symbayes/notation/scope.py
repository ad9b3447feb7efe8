"""What the names in a problem stand for."""

from __future__ import annotations

from dataclasses import dataclass, field

from sympy import Basic, Expr, Integer, Symbol

from symbayes.algebra.build import substitute
from symbayes.algebra.contents import symbols_of
from symbayes.algebra.statistics import Statistic, element, index_of, vector_of
from symbayes.models.model import Plate
from symbayes.notation.names import folded
from symbayes.settings import Settings


@dataclass
class Scope:
    """The context that a reader needs, and what it notes for the printer as it reads.

    dnorm_takes_variance: some notes write dnorm(x, m, v), though R itself takes the sd.
    only_events: there are no variables, so p(D) is a probability.
    declared: names that are the user's own, whatever else they might mean: `e`, `pi`, `ybar`, `y_1`.
    vectors: samples, covariates and vectors, each with its index and size.
    values: what to put in the place of a symbol. A formula for a whole sample has the key `mu[i]`.
    names: the name in use for each group of spellings, under its `folded` form.
    order, spellings: the symbols as first mentioned, and the decimals and percentages as typed.
    """

    settings: Settings = field(default_factory=Settings)
    dnorm_takes_variance: bool = False
    only_events: bool = False
    declared: set[str] = field(default_factory=set)
    vectors: dict[str, Plate] = field(default_factory=dict)
    values: dict[Symbol, Expr] = field(default_factory=dict)
    names: dict[str, str] = field(default_factory=dict)
    order: dict[Symbol, None] = field(default_factory=dict)
    spellings: dict[Expr, str] = field(default_factory=dict)

    def name(self, spelling: str) -> str:
        """The first spelling of a symbol names it."""
        return self.names.setdefault(folded(spelling), spelling)

    def give(self, symbol: Symbol, value: Expr) -> None:
        """Give a symbol its value, in the sizes of the samples too."""
        self.values[symbol] = value
        for name, (index, size) in self.vectors.items():
            self.vectors[name] = Plate(index, substitute(size, {symbol: value}))

    def lookup(self, symbol: Symbol) -> Expr:
        if symbol in self.values:
            return self.values[symbol]
        index, plate = index_of(symbol), self.vectors.get(vector_of(symbol))
        if (
            index
            and plate
            and (formula := self.values.get(element(vector_of(symbol), plate.index))) is not None
        ):
            return at_index(formula, plate.index, index)
        self.order[symbol] = None
        return symbol


def at_index(expr: Expr, index: Symbol, other: str) -> Expr:
    """An expression in y[i], t[i] and i, at another value of the index."""
    moved = {s: element(vector_of(s), other) for s in symbols_of(expr) if index_of(s) == index.name}
    return substitute(expr, {**moved, index: Integer(other) if other.isdigit() else Symbol(other)})


def loose_elements(expr: Basic) -> set[Symbol]:
    """The elements such as y[i] whose index is a letter that no statistic runs over."""
    if expr.is_Symbol:
        return {expr} if index_of(expr) and not index_of(expr).isdigit() else set()
    found = {symbol for argument in expr.args for symbol in loose_elements(argument)}
    return {s for s in found if index_of(s) != expr.index.name} if isinstance(expr, Statistic) else found


def names_in(*exprs: Basic) -> set[str]:
    """The names of the symbols, a sample's without its index."""
    return {vector_of(symbol) for expr in exprs for symbol in symbols_of(expr)}
