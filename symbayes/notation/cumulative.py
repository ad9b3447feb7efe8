"""A variable stated by its distribution function, F(x) = ..., or by P(X > x) = ..."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import sympy
from sympy import Expr, S, Symbol

from symbayes.algebra.build import substitute
from symbayes.algebra.conditions import Support
from symbayes.algebra.contents import holds
from symbayes.algebra.facts import Facts
from symbayes.algebra.parts import Part, opened, slices
from symbayes.algebra.tidy import is_zero, tidy
from symbayes.distributions.distribution import Distribution, Piece
from symbayes.notation.shapes import stem
from symbayes.notation.statements import Statement, statements
from symbayes.notation.syntax import Node, tree


def stated_cdf(node: Node) -> Statement | None:
    """The statement, read as a density's would be, and marked as `cumulative`."""
    first, *clauses = node.items("pieces")[0].items()
    if first.kind != "relation" or first.text != "=" or first.children[0].kind != "call":
        return None
    left, formula = first.children
    spelled = _as_a_density(left) if clauses or formula.kind == "cases" else None
    if spelled is None:
        return None
    (statement, *others), side = statements(_replaced(node, left, spelled[0])), spelled[1]
    is_read = statement.kind == "density" and len(statement.subjects) == 1 and not others
    return statement._replace(cumulative=side) if is_read else None


def _as_a_density(call: Node) -> tuple[Node, str] | None:
    """f_X(x) for F_X(x), S_X(x) or P(X <= x), with the comparison that it was."""
    head, *arguments = call.children
    f = head.become("name", "f")
    if stem(head) in ("F", "S"):
        renamed = head._replace(children=(f, *head.children[1:])) if head.kind == "index" else f
        return call._replace(children=(renamed, *arguments)), "<=" if stem(head) == "F" else ">"
    event = arguments[0]
    if stem(head) not in ("P", "Pr") or len(arguments) > 1 or event.kind != "relation":
        return None
    if event.text not in ("<", "<=", ">", ">=") or any(side.kind != "name" for side in event.children):
        return None
    variable, point = event.children
    return call._replace(children=(tree("index", f, variable, text="_"), point)), event.text


def _replaced(node: Node, old: Node, new: Node) -> Node:
    return (
        new if node is old else node._replace(children=tuple(_replaced(c, old, new) for c in node.children))
    )


def differentiated(stated: Distribution, statement: Statement, known: Facts) -> Distribution:
    """The density or mass function. The `stated` distribution's pieces hold the cdf or its complement."""
    x, facts, comparison = stated.variable, known & stated.facts, statement.cumulative
    cdf = [Piece(f if "<" in comparison else 1 - f, supports) for f, supports in stated.pieces]
    if stated.support.discrete:
        if len(cdf) > 1 or comparison not in ("<=", ">"):
            raise statement.node.error(
                "State a count by one formula for P(X <= k) or P(X > k), or by a table."
            )
        return replace(stated, pieces=tuple(_jumps(cdf[0], x, facts)))
    cdf = [
        Piece(value, (support,))
        for f, (whole,) in cdf
        for part in opened(Part(f), [x], facts.within(x, whole))
        for value, support, _ in slices(part, x, whole, facts, split=False)
    ]
    cdf = sorted(
        cdf, key=lambda p: sum(facts.positive(p.supports[0].lower - q.supports[0].lower) for q in cdf)
    )
    _refuse_jumps(cdf, x, statement, facts)
    slopes = (
        Piece(tidy(f.diff(x), facts.within(x, support)), (support,)) for f, (support,) in cdf if holds(f, x)
    )
    return replace(stated, pieces=tuple(slopes))


def _jumps(cdf: Piece, k: Symbol, facts: Facts) -> Iterator[Piece]:
    """F(k) - F(k - 1). The first value stands apart, unless the formula is zero just before it."""
    f, (support,) = cdf
    first = support.lower
    if not first.is_infinite and not is_zero(substitute(f, {k: first - 1}), facts):
        yield Piece(tidy(substitute(f, {k: first}), facts), (Support(first, first, discrete=True),))
        support = support._replace(lower=first + 1)
    yield Piece(tidy(f - substitute(f, {k: k - 1}), facts.within(k, support)), (support,))


def _refuse_jumps(cdf: list[Piece], x: Symbol, statement: Statement, facts: Facts) -> None:
    """F must rise from 0 to 1 without a break. At infinite ends, the test of the total sees to it."""
    start, end = cdf[0].supports[0].lower, cdf[-1].supports[0].upper
    joins: list[tuple[Expr, Expr, Expr, Expr]] = [
        (S.Zero, start, cdf[0].density, start),
        (cdf[-1].density, end, S.One, end),
    ]
    joins += [(f, before.upper, g, after.lower) for (f, (before,)), (g, (after,)) in pairwise(cdf)]
    for f, u, g, v in (join for join in joins if not join[1].is_infinite):
        below, above = substitute(f, {x: u}), substitute(g, {x: v})
        if not holds(sympy.Tuple(below, above), S.NaN, S.ComplexInfinity, S.Infinity) and not is_zero(
            above - below, facts
        ):
            raise statement.node.error(
                f"This distribution function jumps from {below} to {above} at {v}. "
                "State a variable with an atom as a function of another, such as min(X, c)."
            )
