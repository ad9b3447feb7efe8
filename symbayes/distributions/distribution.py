"""A distribution: its density, its support and its constraints, and nothing else."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from sympy import Expr, Symbol

from symbayes.algebra.conditions import Support
from symbayes.algebra.facts import Facts


class Piece(NamedTuple):
    """A density on a region: a support for each variable, whose ends may hold the variables before it."""

    density: Expr
    supports: tuple[Support, ...]


class Argument(NamedTuple):
    """One argument of a family, under the keyword of the spelling in use: rate or scale, sd or var."""

    keyword: str
    value: Expr


@dataclass(frozen=True)
class Distribution:
    """The density is the sum of the pieces, each zero off its own region. A mixture's pieces overlap.

    `facts` are the constraints on the parameters. A kernel, whose constant is still to be found, is not
    `normalised`. `tied` gives the components that the others determine, such as the last share of a
    Dirichlet vector; they are not among the `variables`.
    """

    variables: tuple[Symbol, ...]
    pieces: tuple[Piece, ...]
    facts: Facts = field(default_factory=Facts)
    name: str | None = None
    arguments: tuple[Argument, ...] = ()
    normalised: bool = True
    tied: tuple[tuple[Symbol, Expr], ...] = ()

    @property
    def variable(self) -> Symbol:
        return self.variables[0]
