"""Formulas as they are displayed, which is seldom their canonical form.

A SymPy expression is a leaf, and the printer lays it out. The nodes here fix what SymPy would cancel or
reorder. Each converts back to an expression, so that every line of the working can be checked.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, TypeAlias

import sympy
from sympy import Basic, Expr, Symbol

from symbayes.algebra.build import call, difference, product, quotient, substitute, sum_of
from symbayes.algebra.conditions import Support


class Node:
    """Anything that can be shown, other than a SymPy object. `algebra.terms.Term` is shown as its `expr`."""

    @property
    def expr(self) -> Basic:
        raise NotImplementedError


Shown: TypeAlias = Any  # a Node, a Term, or a SymPy object


def expression(shown: Shown) -> Basic:
    return shown if isinstance(shown, Basic) else shown.expr


@dataclass(frozen=True)
class Times(Node):
    """Factors in this order; those equal to 1 are left out. `apart` sets a dot between them."""

    factors: tuple[Shown, ...]
    apart: bool = False

    @property
    def expr(self) -> Expr:
        return product(*map(expression, self.factors))


@dataclass(frozen=True)
class Plus(Node):
    """Terms in this order. One with a negative leading factor is shown as subtracted."""

    terms: tuple[Shown, ...]

    @property
    def expr(self) -> Expr:
        return sum_of(*map(expression, self.terms))


@dataclass(frozen=True)
class Minus(Node):
    left: Shown
    right: Shown

    @property
    def expr(self) -> Expr:
        return difference(expression(self.left), expression(self.right))


@dataclass(frozen=True)
class Over(Node):
    numerator: Shown
    denominator: Shown

    @property
    def expr(self) -> Expr:
        return quotient(expression(self.numerator), expression(self.denominator))


@dataclass(frozen=True)
class Applied(Node):
    """A SymPy function, unevaluated: `Applied(gamma, (3/2,))`, `Applied(Pow, (2, 3))`."""

    function: Any
    arguments: tuple[Shown, ...]

    @property
    def expr(self) -> Expr:
        return call(self.function, *map(expression, self.arguments))


@dataclass(frozen=True)
class Filled(Node):
    """A formula with values written in place of its symbols, and nothing worked out: 2.3^4 e^(-2.3)/4!."""

    formula: Expr
    values: tuple[tuple[Expr, Shown], ...]

    @property
    def expr(self) -> Expr:
        return substitute(self.formula, {old: expression(new) for old, new in self.values})


@dataclass(frozen=True)
class Across(Node):
    """The integral of `body` over a support, or its sum where the support is discrete."""

    body: Shown
    variable: Symbol
    support: Support

    @property
    def expr(self) -> Expr:
        operator = sympy.Sum if self.support.discrete else sympy.Integral
        return operator(expression(self.body), (self.variable, self.support.lower, self.support.upper))


@dataclass(frozen=True)
class Between(Node):
    """An antiderivative in square brackets, with its limits."""

    body: Shown
    variable: Symbol
    support: Support

    @property
    def expr(self) -> Expr:
        return Across(expression(self.body).diff(self.variable), self.variable, self.support).expr


@dataclass(frozen=True)
class Derivative(Node):
    body: Shown
    variable: Symbol
    order: int = 1

    @property
    def expr(self) -> Expr:
        return sympy.Derivative(expression(self.body), (self.variable, self.order))


@dataclass(frozen=True)
class Differential(Node):
    """The dx of a change of variable."""

    variable: Symbol

    @property
    def expr(self) -> Expr:
        return Symbol("d") * self.variable


@dataclass(frozen=True)
class Rounded(Node):
    """A number to the house number of digits, or to so many `places`. It follows the relation ≈."""

    value: Expr
    places: int | None = None

    @property
    def expr(self) -> Expr:
        return self.value


@dataclass(frozen=True)
class Equation(Node):
    """Sides joined by one relation, inside a sentence or a reason: Γ(a+1) = aΓ(a)."""

    sides: tuple[Shown, ...]
    relation: str = "="

    @property
    def expr(self) -> Basic:
        sides = [expression(side) for side in self.sides]
        return sympy.Tuple(*sides)


@dataclass(frozen=True)
class Within(Node):
    """Where a variable lives: x > 0, or k = 0, 1, ..., n."""

    variable: Shown
    support: Support

    @property
    def expr(self) -> Basic:
        return sympy.Tuple(expression(self.variable), self.support.lower, self.support.upper)


@dataclass(frozen=True)
class Named(Node):
    """A family with its arguments, Gamma(a, b). With a `subject`, the statement that it is so distributed.

    An argument may be a SymPy `Tuple`, which is a vector. `given` stands after the subject's bar.
    """

    family: str
    arguments: tuple[Shown, ...]
    subject: Shown = None
    given: tuple[Shown, ...] = ()

    @property
    def expr(self) -> Basic:
        return sympy.Tuple(*map(expression, self.arguments))


def times(*factors: Shown) -> Times:
    return Times(factors)


def dotted(*factors: Shown) -> Times:
    return Times(factors, apart=True)


def plus(*terms: Shown) -> Plus:
    return Plus(terms)


def equation(*sides: Shown) -> Equation:
    return Equation(sides)
