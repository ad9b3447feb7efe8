"""A distribution: its density, its support and its constraints, and nothing else."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from sympy import Basic, Expr, Integral, S, Sum, Symbol

from symbayes.algebra.build import product, reciprocal, substitute, sum_of
from symbayes.algebra.conditions import Condition, Support
from symbayes.algebra.contents import holds, symbols_of
from symbayes.algebra.facts import Facts
from symbayes.algebra.publish import publish
from symbayes.algebra.statistics import element, index_of, vector_of
from symbayes.distributions.constraints import Constraints
from symbayes.distributions.inputs import Reader
from symbayes.distributions.regions import Piece, everywhere
from symbayes.errors import InputError, NoClosedForm
from symbayes.remembered import remembered

__all__ = ["Argument", "Distribution", "Piece", "Simplex"]


class Argument(NamedTuple):
    """One argument of a family, under the keyword of the spelling in use: rate or scale, sd or var."""

    keyword: str
    value: Expr


class Simplex(NamedTuple):
    """A random vector of symbolic length. Its one variable `x[index]` stands for index = 1..size.

    Each component lies in `support`, and together they add up to its upper end.
    """

    density: Expr
    index: Symbol
    size: Expr
    support: Support


@dataclass(frozen=True)
class Distribution:
    """The density is the sum of the pieces, each zero off its own region. A mixture's pieces overlap.

    `facts` are the constraints on the parameters. A kernel, whose constant is still to be found, is not
    `normalised`. `tied` gives the components that the others determine, such as the last share of a
    Dirichlet vector; they are not among the `variables`. A vector of symbolic length has a `simplex` in
    place of pieces.

    `counts` is "failures" or "trials" for a waiting time. `parts` are what was truncated or mixed, and
    `symbols` are the user's own, with their assumptions, to be handed back in results.
    """

    variables: tuple[Symbol, ...]
    pieces: tuple[Piece, ...]
    facts: Facts = field(default_factory=Facts)
    name: str | None = None
    arguments: tuple[Argument, ...] = ()
    normalised: bool = True
    tied: tuple[tuple[Symbol, Expr], ...] = ()
    simplex: Simplex | None = None
    counts: str | None = None
    parts: tuple[Distribution, ...] = ()
    symbols: tuple[Symbol, ...] = ()

    @staticmethod
    def from_density(density: object, variable: object, support: object) -> Distribution:
        """Your own density. The support is an `Interval`, a `Range`, `S.Naturals0` or `S.Integers`."""
        reader = Reader()
        x, where = reader.variable(variable), reader.support(support)
        piece = Piece(reader.expression(density, "A density"), (where,))
        assumed = reader.facts
        conditions = tuple(c for c in assumed.conditions if x not in symbols_of(c.expr))
        constraints = Constraints(facts=Facts(conditions, assumed.integers - {x}))
        if holds(where.lower, x) or holds(where.upper, x) or not constraints.occupied(where):
            raise InputError(f"{x} cannot run from {where.lower} to {where.upper}")
        return Distribution((x,), (piece,), constraints.facts, symbols=reader.symbols)

    @staticmethod
    def from_kernel(kernel: object, variable: object, support: object) -> Distribution:
        """Your own density, up to a constant factor."""
        return replace(Distribution.from_density(kernel, variable, support), normalised=False)

    @property
    def variable(self) -> Symbol:
        return self.variables[0]

    @property
    def formula(self) -> Expr:
        """The density on its support, or the kernel, in the package's plain symbols."""
        if self.simplex:
            return self.simplex.density
        if len({piece.supports for piece in self.pieces}) > 1:
            raise InputError("This distribution is in pieces, so it has no one formula. Use its .density")
        return sum_of(*(piece.density for piece in self.pieces))

    @property
    def support(self) -> Support:
        """Where the first variable lies; for pieces, from the lowest end to the highest."""
        if self.simplex:
            return self.simplex.support
        lower, upper, discrete = self.pieces[0].supports[0]
        constraints = Constraints(self.facts)
        for other, *_ in (piece.supports for piece in self.pieces[1:]):
            lower, upper = constraints.lesser(lower, other.lower), constraints.greater(upper, other.upper)
        return Support(lower, upper, discrete)

    @remembered
    def letters(self) -> frozenset[Symbol]:
        """The plain symbols on which the distribution depends, other than its variables."""
        densities = [self.simplex.density] if self.simplex else [piece.density for piece in self.pieces]
        ends = [end for piece in self.pieces for support in piece.supports for end in support[:2]]
        held = [*densities, *ends, *(argument.value for argument in self.arguments)]
        return frozenset(symbol for expr in held for symbol in symbols_of(expr)).difference(self.variables)

    @property
    def parameters(self) -> dict[str, Basic]:
        """A family's arguments by keyword, in the user's own symbols."""
        return {keyword: self._handed_back(value) for keyword, value in self.arguments}

    @property
    def density(self) -> Expr:
        """The density or mass as a SymPy expression, zero outside the support. A kernel is normalised."""
        if self.simplex:
            return self._handed_back(self.simplex.density)
        scale = S.One if self.normalised else reciprocal(self._total())
        pieces = [piece._replace(density=product(scale, piece.density)) for piece in self.pieces]
        whole = {Symbol(own.name) for own in self.symbols if own.is_integer}
        return self._handed_back(everywhere(pieces, self.variables, whole))

    def at(self, *variables: Symbol | str) -> Distribution:
        """The same distribution, written in these variables."""
        reader = Reader(symbols=self.symbols)
        new = tuple(map(reader.variable, variables))
        if len(set(new)) != len(new) or len(new) != len(self.variables):
            raise InputError(f"Give {len(self.variables)} different variable(s) in place of {self.variables}")
        return replace(self._renamed(dict(zip(self.variables, new, strict=True))), symbols=reader.symbols)

    def at_vector(self, name: str) -> Distribution:
        """The same distribution of a vector, with components name[1], name[2], ..."""
        components = (*self.variables, *(component for component, _ in self.tied))
        if not all(map(index_of, components)):
            raise InputError(f"{self!r} is not the distribution of a vector. Use .at({name!r})")
        return self._renamed({old: element(name, index_of(old)) for old in components})

    def unevaluated_total(self) -> Expr:
        """The integral or sum of all the pieces, not worked out."""
        terms = []
        for density, supports in self.pieces:
            for x, (lower, upper, discrete) in reversed(list(zip(self.variables, supports, strict=True))):
                if discrete and lower == upper:
                    density = substitute(density, {x: lower})
                else:
                    density = (Sum if discrete else Integral)(density, (x, lower, upper))
            terms.append(density)
        return sum_of(*terms)

    def __repr__(self) -> str:
        if self.name is None:
            joined = ", ".join(map(str, self.variables))
            pieces = "; ".join(piece.text(self.variables) for piece in self.pieces)
            return f"Distribution(p({joined}) {'=' if self.normalised else '∝'} {pieces})"
        words = [
            *map(repr, self.parts),
            *(f"{keyword}={value}" for keyword, value in self.parameters.items()),
        ]
        return f"{self.name}({', '.join([*words, f'counts={self.counts}'] if self.counts else words)})"

    def _renamed(self, names: dict[Symbol, Symbol]) -> Distribution:
        if all(old == new for old, new in names.items()):
            return self
        taken = self.letters
        if clash := [new for new in names.values() if new in taken or Symbol(vector_of(new)) in taken]:
            raise InputError(f"{clash[0]} cannot be an argument of its own distribution. Rename one of them")
        conditions = {c: Condition(substitute(c.expr, names), c.relation) for c in self.facts.conditions}
        soft = frozenset(conditions.get(c, c) for c in self.facts.soft)
        return replace(
            self,
            variables=tuple(names[x] for x in self.variables),
            pieces=tuple(piece.substituted(names) for piece in self.pieces),
            facts=Facts(tuple(conditions.values()), self.facts.integers, soft),
            tied=tuple((names.get(x, x), substitute(value, names)) for x, value in self.tied),
            simplex=self.simplex and self.simplex._replace(density=substitute(self.simplex.density, names)),
            parts=tuple(part._renamed(names) for part in self.parts),
        )

    def _total(self) -> Expr:
        from symbayes.calculus.integrate import integrate  # Building a distribution does not load the engine.

        if len(self.variables) > 1:
            return self.unevaluated_total()
        try:
            return sum_of(
                *(integrate(f, self.variable, where, self.facts).value for f, (where,) in self.pieces)
            )
        except NoClosedForm:
            return self.unevaluated_total()

    def _handed_back(self, expr: Basic) -> Basic:
        return publish(expr, {own.name: own for own in self.symbols})
