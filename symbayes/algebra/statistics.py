"""Elements of a sample, and statistics of it, as atoms that SymPy leaves alone.

An element is a plain symbol whose name holds its index: `y[i]`, `theta[2]`. Results go out to users with
ordinary `Indexed`, `Sum` and `Product` in their place; see `publish`.
"""

from __future__ import annotations

from typing import Any

from sympy import Expr, Symbol


def element(vector: str, index: object) -> Symbol:
    return Symbol(f"{vector}[{index}]")


def vector_of(symbol: Symbol) -> str:
    """`y` for both `y[i]` and `y`."""
    return symbol.name.partition("[")[0]


def index_of(symbol: Symbol) -> str:
    """`i` for `y[i]`, `2` for `y[2]`, and nothing for `y`."""
    return symbol.name.partition("[")[2].removesuffix("]")


class Statistic(Expr):
    """`Statistic(summand, index, size)` runs over index = 1..size; the summand holds elements `y[index]`."""

    is_commutative = True
    is_number = False
    word = ""

    @property
    def summand(self) -> Expr:
        return self.args[0]

    @property
    def index(self) -> Symbol:
        return self.args[1]

    @property
    def size(self) -> Expr:
        return self.args[2]

    def _sympystr(self, printer: Any) -> str:
        """As it is typed in the notation."""
        return f"{self.word}({printer._print(self.summand)})" if self.word else printer._print_Basic(self)


class Total(Statistic):
    """The sum."""

    word = "sum"

    def _eval_derivative(self, x: Symbol) -> Expr:
        slope = self.summand.diff(x)
        return slope if slope == 0 else Total(slope, self.index, self.size)


class Mean(Statistic):
    """The sum over the size: it prints with a bar."""

    word = "mean"


class Prod(Statistic):
    """The product."""

    word = "prod"


class Greatest(Statistic):
    """The maximum."""

    word = "max"


class Least(Statistic):
    """The minimum."""

    word = "min"


class Ranked(Statistic):
    """`Ranked(summand, index, size, rank)` is the order statistic y_(rank), counted from the least."""

    @property
    def rank(self) -> Expr:
        return self.args[3]
