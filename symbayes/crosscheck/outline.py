"""Which statements of a model mention which names."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Set
from typing import NamedTuple

from sympy import Basic, Expr, Symbol
from sympy.logic.boolalg import Boolean

from symbayes.algebra.contents import holds
from symbayes.algebra.statistics import element, index_of, vector_of
from symbayes.distributions.distribution import Distribution
from symbayes.models.model import Model, Plate
from symbayes.numeric.points import Names
from symbayes.numeric.translate import Translator


def is_event(expr: Basic) -> bool:
    return isinstance(expr, Boolean) and not isinstance(expr, Symbol)


class Statement(NamedTuple):
    """A factor, with the names that it gives a distribution to (`own`) and those that it and its support use.

    Here and throughout the check, the *stem* of `y[i]` and `y[2]` is `y`.
    """

    distribution: Distribution
    plate: Plate | None
    own: frozenset[str]
    names: Names
    uses: frozenset[str]
    bounded_by: frozenset[str]

    def rows(
        self, translate: Translator, without: Set[str] = frozenset()
    ) -> Iterator[tuple[int, Translator]]:
        """Each distinct row of the plate and how often it occurs, disregarding the columns `without`."""
        if not (plate := self.plate):
            return iter([(1, translate)])
        if any(holds(piece.density, plate.index) for piece in self.distribution.pieces):
            return translate.rows(plate.index, plate.size, {plate.index})
        columns = [v for v, size in self.names.lengths.items() if v not in without and size == plate.size]
        return translate.rows(plate.index, plate.size, {element(v, plate.index) for v in columns})


def statement_of(distribution: Distribution, plate: Plate | None) -> Statement:
    simplex = distribution.simplex
    bound = {p.index.name: p.size for p in (plate, simplex) if p}
    supports = [simplex.support] if simplex else [s for piece in distribution.pieces for s in piece.supports]
    names = Names()
    for expr in (
        *(end for support in supports for end in support[:2]),
        *(value for _, value in distribution.tied),
    ):
        names.read(expr, bound)
    bounded_by = frozenset(names.stems())
    variables = (*distribution.variables, *(x for x, _ in distribution.tied))
    for expr in (
        *bound.values(),
        *variables,
        *(piece.density for piece in (*distribution.pieces, simplex) if piece),
    ):
        names.read(expr, bound)
    own = frozenset(map(vector_of, variables))
    return Statement(distribution, plate, own, names, frozenset(names.stems()) - own, bounded_by - own)


class Outline:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.statements = [statement_of(*factor) for factor in model.factors]
        self.random = frozenset(name for statement in self.statements for name in statement.own)
        self.random_sizes = {p.size for _, p in model.factors if p and self.is_variable(p.size)}
        self.definitions = {x: (expr, Names().read(expr)) for x, expr in model.definitions.items()}
        self.observed = frozenset(model.data) | {
            n for key in model.observed for n in Names().read(key).stems()
        }

    def stems(self, exprs: Iterable[Basic]) -> set[str]:
        """The stems in these expressions, and in the definitions of those that are defined."""
        names = Names()
        for expr in exprs:
            names.read(expr)
        stems = names.stems()
        return stems.union(
            *(held.stems() for x, (_, held) in self.definitions.items() if vector_of(x) in stems)
        )

    def defining(self, stems: Set[str]) -> dict[Symbol, Expr]:
        return {x: expr for x, (expr, _) in self.definitions.items() if vector_of(x) in stems}

    def ancestry(self, stems: Set[str]) -> list[Statement]:
        """The statements of these variables, of their parents, and so on; parents first."""
        wanted, found = set(stems), []
        for statement in reversed(self.statements):
            if statement.own & wanted:
                wanted |= statement.uses
                found.append(statement)
        return found[::-1]

    def descent(self, stems: Set[str]) -> list[Statement]:
        """The statements that depend on these names, directly or not."""
        reached, found = set(stems), []
        for statement in self.statements:
            if statement.uses & reached:
                reached |= statement.own
                found.append(statement)
        return found

    def is_variable(self, expr: Basic) -> bool:
        """Whether this names a variable, an element or a whole vector that has a statement of its own."""
        if not isinstance(expr, Symbol) or vector_of(expr) not in self.random:
            return False
        return not index_of(expr) or expr not in self.definitions
