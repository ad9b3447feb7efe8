"""Densities on regions, and the one expression that is right on the whole line."""

from __future__ import annotations

from collections.abc import Container, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import sympy
from sympy import Basic, Eq, Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symbayes.algebra.build import all_of, call, cases, substitute, sum_of
from symbayes.algebra.conditions import Support


class Piece(NamedTuple):
    """A density on a region: a support for each variable, whose ends may hold the variables before it."""

    density: Expr
    supports: tuple[Support, ...]

    def substituted(self, values: Mapping[Basic, Basic]) -> Piece:
        supports = (Support(substitute(a, values), substitute(b, values), d) for a, b, d in self.supports)
        return Piece(substitute(self.density, values), tuple(supports))

    def text(self, variables: Sequence[Symbol]) -> str:
        regions = (
            f"{x} = {lower}..{upper}" if discrete else f"{lower} < {x} < {upper}"
            for x, (lower, upper, discrete) in zip(variables, self.supports, strict=True)
        )
        return ", ".join((str(self.density), *regions))


def everywhere(pieces: Sequence[Piece], variables: Sequence[Symbol], whole: Container[Symbol] = ()) -> Expr:
    """The sum of the pieces, each zero off its region. Variables known to be `whole` are not asked again."""
    merged: dict[tuple[Support, ...], Expr] = {}
    for density, supports in pieces:
        merged[supports] = merged[supports] + density if supports in merged else density
    firsts = [supports[0] for supports in merged]
    joints = {support.upper for support in firsts}
    branches = [(f, _inside(supports, variables, whole, joints)) for supports, f in merged.items()]
    adjacent = all(not a.discrete and a.upper == b.lower for a, b in pairwise(firsts))
    if adjacent or all(s.lower == s.upper and s.lower.is_Rational for s in firsts):
        return cases(*branches, (S.Zero, S.true))
    return sum_of(*(cases(branch, (S.Zero, S.true)) for branch in branches))


def _inside(
    supports: Sequence[Support],
    variables: Sequence[Symbol],
    whole: Container[Symbol],
    joints: Container[Expr],
) -> Boolean:
    """The point at which two pieces meet belongs to the later one."""
    parts = []
    for x, (lower, upper, discrete) in zip(variables, supports, strict=True):
        if discrete and lower == upper:
            parts.append(Eq(x, lower, evaluate=False))
            continue
        if lower is not S.NegativeInfinity:
            parts.append(call(sympy.Ge if discrete or lower in joints else sympy.Gt, x, lower))
        if upper is not S.Infinity:
            parts.append(call(sympy.Le if discrete else sympy.Lt, x, upper))
        if discrete and x not in whole:
            parts.append(Eq(x, call(sympy.floor, x), evaluate=False))
    return all_of(*parts)
