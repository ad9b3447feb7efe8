"""Conditions and supports, as plain records that SymPy cannot evaluate away."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

import sympy
from sympy import Add, Basic, Expr, S
from sympy.logic.boolalg import Boolean

from symbayes.algebra.build import (
    all_of,
    difference,
    looks_negative,
    negative,
    substitute,
    sum_of,
    unevaluated,
)

Relation = Literal[">", ">=", "=", "!="]
_CLASSES = {">": sympy.Gt, ">=": sympy.Ge, "=": sympy.Eq, "!=": sympy.Ne}
_MIRRORED = {**_CLASSES, ">": sympy.Lt, ">=": sympy.Le}


class Condition(NamedTuple):
    """`expr` stands in `relation` to zero."""

    expr: Expr
    relation: Relation

    @staticmethod
    def of(relational: Boolean) -> Condition:
        """Read one SymPy comparison."""
        left, right = relational.args
        if relational.rel_op in ("<", "<="):
            left, right = right, left
        spelled = relational.rel_op.replace("<", ">").replace("==", "=")
        return Condition(difference(left, right), spelled)

    def substituted(self, values: Mapping[Basic, Basic]) -> Condition:
        return Condition(substitute(self.expr, values), self.relation)

    def negated(self) -> Condition:
        if self.relation in ("=", "!="):
            return Condition(self.expr, "=" if self.relation == "!=" else "!=")
        return Condition(negative(self.expr), ">" if self.relation == ">=" else ">=")

    def relational(self, subject: Expr | None = None) -> Boolean:
        """The SymPy comparison as people write it: a > 2 for a - 2 > 0, p < 1 for 1 - p > 0, and k > -1.

        A `subject` that is one of the terms stands alone on the left.
        """
        terms = Add.make_args(self.expr)
        if subject is not None and subject in terms:
            return unevaluated(_CLASSES[self.relation], subject, difference(subject, self.expr))
        if subject is not None and negative(subject) in terms:
            return unevaluated(_MIRRORED[self.relation], subject, sum_of(self.expr, subject))
        left = sum_of(*(t for t in terms if not looks_negative(t)))
        right = sum_of(*(negative(t) for t in terms if looks_negative(t)))
        if len(terms) == 2 and terms[0].is_Rational and S.Zero in (left, right):
            return self.relational(negative(terms[1]) if left is S.Zero else terms[1])
        if left.is_Number and not right.is_Number:
            return unevaluated(_MIRRORED[self.relation], right, left)
        return unevaluated(_CLASSES[self.relation], left, right)


def positive(expr: Expr) -> Condition:
    return Condition(expr, ">")


def nonnegative(expr: Expr) -> Condition:
    return Condition(expr, ">=")


def conjunction(conditions: Iterable[Condition]) -> Boolean:
    """All the conditions as one SymPy Boolean, unsimplified."""
    return all_of(*[c.relational() for c in conditions])


class Support(NamedTuple):
    """An interval, or the values lower, lower + 1, ..., upper. The ends may hold other symbols.

    A discrete support with equal ends is one point, which need not be an integer.
    """

    lower: Expr
    upper: Expr
    discrete: bool = False

    def conditions(self, x: Expr, *, closed: bool = False) -> tuple[Condition, ...]:
        """That x lies between the ends. Integrality is not among them."""
        relation: Relation = ">=" if self.discrete or closed else ">"
        lowers = self.lower.args if isinstance(self.lower, sympy.Max) else (self.lower,)
        uppers = self.upper.args if isinstance(self.upper, sympy.Min) else (self.upper,)
        return (
            *(Condition(difference(x, end), relation) for end in lowers if end is not S.NegativeInfinity),
            *(Condition(difference(end, x), relation) for end in uppers if end is not S.Infinity),
        )


REALS = Support(S.NegativeInfinity, S.Infinity)
POSITIVE_REALS = Support(S.Zero, S.Infinity)
UNIT_INTERVAL = Support(S.Zero, S.One)
NATURALS = Support(S.Zero, S.Infinity, discrete=True)
