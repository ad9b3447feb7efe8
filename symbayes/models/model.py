"""A problem's statements. The notation and the Python functions both build this."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

from sympy import Basic, Expr, Symbol

from symbayes.algebra.facts import Facts
from symbayes.distributions.distribution import Distribution


class Plate(NamedTuple):
    """A statement that is repeated for index = 1..size."""

    index: Symbol
    size: Expr


class Factor(NamedTuple):
    """One statement of a distribution, given the variables that its density and support name.

    The distribution is written in the problem's own variables: `X`, or `y[i]` on a plate.
    """

    distribution: Distribution
    plate: Plate | None = None


@dataclass(frozen=True)
class Model:
    """Every symbol is a plain `Symbol`; what is known of it is in `facts`.

    factors: parents come before their children. Values given to parameters are already substituted.
    facts: the assumptions, and the families' constraints on symbols that are not random.
    definitions: `Y = exp(X)`, each written out in the factors' variables.
    observed: `y = 65`, `y[2] = 1`, and summaries such as `sum(y) = 113`, whose key is the `Statistic`.
    data: `y = [37, 41, 35]`, for samples and covariates, by name. A float stands for its shortest decimal.
    values: `n = 100` and `m = a/(a + b)`, kept for the record.
    events: facts about events, as SymPy equations in `Quantity`, and their structure.
    order, spellings: the symbols as first mentioned and the numbers as typed, for the printer.
    """

    factors: tuple[Factor, ...] = ()
    facts: Facts = field(default_factory=Facts)
    definitions: Mapping[Symbol, Expr] = field(default_factory=dict)
    observed: Mapping[Expr, Expr] = field(default_factory=dict)
    data: Mapping[str, Sequence[int | float | Fraction]] = field(default_factory=dict)
    values: Mapping[Symbol, Expr] = field(default_factory=dict)
    events: tuple[Basic, ...] = ()
    order: tuple[Symbol, ...] = ()
    spellings: Mapping[Expr, str] = field(default_factory=dict)
