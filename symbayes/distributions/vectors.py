"""Families whose argument is a vector: listed, or a bare name whose length may be a letter."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any

from sympy import Basic, Expr, S, Symbol, Tuple

from symbayes.algebra.build import sum_of
from symbayes.algebra.conditions import REALS, Condition, Support
from symbayes.algebra.rational import cancel
from symbayes.algebra.statistics import Prod, Total, element
from symbayes.distributions.constraints import Constraints
from symbayes.distributions.distribution import Argument, Distribution, Piece, Simplex
from symbayes.distributions.domains import Domain
from symbayes.distributions.family import Family, fresh
from symbayes.distributions.formula import ONE, Formula
from symbayes.distributions.spelling import Parameter, Spelling, parameters_of
from symbayes.errors import InputError

LONGEST = 1000


@dataclass(frozen=True)
class Vector:
    """The components, or with an `index` the one that stands for all `size` of them."""

    components: tuple[Expr, ...]
    size: Expr
    index: Symbol | None = None

    @property
    def positions(self) -> tuple[Expr, ...]:
        return (self.index,) if self.index else tuple(map(S, range(1, len(self.components) + 1)))

    def total(self) -> Expr:
        return Total(self.components[0], self.index, self.size) if self.index else sum_of(*self.components)

    def product(self, factor: Callable[..., Formula], *others: Sequence[Expr]) -> Formula:
        """The product of factor(component, ...) over this vector and others like it."""
        product = ONE
        for row in zip(self.components, *others, strict=True):
            product *= factor(*map(Formula.of, row))
        return Formula.of(Prod(product.expr, self.index, self.size)) if self.index else product

    def shares(self, x: Symbol, total: Expr) -> tuple[Expr, ...]:
        """The components of a random vector as long as this, the last being what the others leave."""
        own = [element(x.name, position) for position in self.positions]
        return tuple(own) if self.index else (*own[:-1], total - sum_of(*own[:-1]))

    def on_simplex(self, x: Symbol, density: Formula, support: Support) -> Distribution:
        """The random vector x whose components lie in `support` and add up to its upper end."""
        own = self.shares(x, support.upper)
        if self.index:
            return Distribution(own, (), simplex=Simplex(density.expr, self.index, self.size, support))
        supports = tuple(
            support._replace(upper=support.upper - sum_of(*own[:i])) for i in range(len(own) - 1)
        )
        last = element(x.name, self.size)
        return Distribution(own[:-1], (Piece(density.expr, supports),), tied=((last, own[-1]),))


_POSITIVE = Domain("positive", "open", vector=True)
_SHARE = Domain("zero or more", "soft", vector=True)
Positives = Annotated[Vector, _POSITIVE]
Shares = Annotated[Vector, _SHARE]


def complete(shares: Sequence[Expr], what: str, constraints: Constraints) -> tuple[Expr, ...]:
    """Probabilities that add up to 1. Where only a constraint says so, the last is what the others leave."""
    for share in shares:
        _SHARE.impose(share, f"Each of {what}", constraints)
    total = sum_of(*shares)
    excess = total - 1 if total.is_Rational else cancel(total - 1)
    if not constraints.require(Condition(excess, "=")):
        raise InputError(f"{what[0].upper()}{what[1:]} must add up to 1, not {excess + 1}")
    if excess == 0:
        return tuple(shares)
    last = 1 - sum_of(*shares[:-1])
    _SHARE.impose(last, f"The last of {what}", constraints)
    return (*shares[:-1], last)


class VectorFamily(Family):
    """Its last parameter is the vector, and `size=` gives the length of one that is only named."""

    def spelled(
        self, spelling: Spelling, values: Sequence[Basic], x: Symbol | None, constraints: Constraints
    ) -> Distribution:
        *scalars, given, size = values
        *leading, parameter, _ = spelling.parameters
        for own, value in zip(leading, scalars, strict=True):
            own.domain.impose(value, f"{self.name}'s {own.keyword}", constraints)
        vector = self._vector(given, size, values, constraints)
        shown = given if vector.index else Tuple(*vector.components)
        if parameter.domain is _SHARE and not vector.index:
            shares = complete(vector.components, f"{self.name}'s probabilities", constraints)
            vector = replace(vector, components=shares)
        else:
            for component in vector.components:
                parameter.domain.impose(component, f"Each of {self.name}'s {parameter.keyword}", constraints)
            if parameter.domain is _SHARE:
                constraints.require(Condition(vector.total() - 1, "="))
        built = spelling.density(x or fresh("x", values), *map(Formula.of, scalars), vector)
        arguments = tuple(map(Argument, spelling.keywords, (*scalars, shown)))
        return replace(built, facts=constraints.facts, name=self.name, arguments=arguments)

    def _vector(self, given: Basic, size: Expr, beside: Sequence[Basic], constraints: Constraints) -> Vector:
        if isinstance(given, Tuple):
            if size.is_number and size != len(given):
                raise InputError(f"{self.name} has {len(given)} components, but size={size}")
            size = S(len(given))
        elif not given.is_Symbol and not (given.is_number and size.is_number):
            raise InputError(
                f"{self.name} takes a list such as [1, 2, 3] or the name of a vector, not {given}"
            )
        if not (constraints.whole(size) and constraints.positive(size - 1)) or (
            size.is_number and size > LONGEST
        ):
            raise InputError(f"{self.name} needs from 2 to {LONGEST} components, not {size}")
        if isinstance(given, Tuple):
            return Vector(given.args, size)
        if size.is_Integer:
            each = [element(given.name, i + 1) if given.is_Symbol else given for i in range(size)]
            return Vector(tuple(each), size)
        index = fresh("k", beside)
        return Vector((element(given.name, index),), size, index)


def vector_family(name: str) -> Callable[[Callable[..., Any]], Family]:
    """Declare a family by a function from the variable and its parameters to its distribution."""

    def declare(define: Callable[..., Any]) -> Family:
        size = Parameter("size", Domain("a whole number", whole=True), Symbol("K"))
        spelling = Spelling((*parameters_of(define), size), define, lambda *_: REALS, lambda *_: (), "")
        return VectorFamily(name, spelling)

    return declare
