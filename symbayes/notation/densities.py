"""A density or kernel of the user's own, in one piece or several."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from sympy import Expr, S, Symbol, binomial, factorial

from symbayes.algebra.build import difference
from symbayes.algebra.conditions import Support
from symbayes.algebra.contents import atoms, holds, symbols_of
from symbayes.algebra.facts import Facts
from symbayes.distributions.constraints import Constraints
from symbayes.distributions.distribution import Distribution, Piece
from symbayes.notation.cumulative import differentiated
from symbayes.notation.names import written
from symbayes.notation.reader import Reader
from symbayes.notation.regions import MOST_VARIABLES, Region, nest, regions
from symbayes.notation.statements import Row, Statement

_LETTERS_OF_COUNTS = ("k", "n", "j")


def density(reader: Reader, statement: Statement, variables: Sequence[Symbol], known: Facts) -> Distribution:
    if len(variables) > MOST_VARIABLES:
        raise statement.subjects[-1].error(f"A joint density may have up to {MOST_VARIABLES} variables.")
    parts = [part for row in statement.rows for part in _parts(reader, row, variables, statement)]
    if not parts:
        raise statement.node.error("This density is 0 everywhere.")
    nested = nest([region for _, region, _ in parts], variables, known)
    if nested is None:
        raise statement.node.error(
            "This support cannot be used. Give each variable its ends in terms of those before it, "
            "as in 0 < x < 1, 0 < y < x^2."
        )
    order, supports = nested
    constraints = Constraints(known)
    for (_, _, row), ends in zip(parts, supports, strict=True):
        for x, support in zip(order, ends, strict=True):
            is_fixed = (symbols_of(support.lower) | symbols_of(support.upper)).isdisjoint(order)
            if is_fixed and not constraints.occupied(support):
                raise row.clauses[0].error(f"{x} cannot run from {support.lower} to {support.upper}.")
    _refuse_overlap(statement, supports)
    pieces = tuple(Piece(formula, ends) for (formula, _, _), ends in zip(parts, supports, strict=True))
    stated = Distribution(order, pieces, constraints.facts, normalised=statement.kind == "density")
    return differentiated(stated, statement, known) if statement.cumulative else stated


def _parts(
    reader: Reader, row: Row, variables: Sequence[Symbol], statement: Statement
) -> list[tuple[Expr, Region, Row]]:
    formula = reader.value(row.body)
    if formula == 0 or (formula == 1 and statement.cumulative):
        return []
    for clause in row.clauses:
        if clause.kind == "otherwise":
            raise clause.error("Only 0 may stand with otherwise. Give this piece its own range.")
        if clause.text == "in" and written(clause.children[1]) == "N":
            raise clause.children[1].error("N may start at 0 or at 1. Write 0..oo or 1..oo.")
    found = [smooth for region in regions(reader, row.clauses) for smooth in region.without_kinks(variables)]
    for region in found:
        for x in variables:
            if x not in region.named:
                raise row.body.error(
                    f"Where does {x} lie? After the formula add its range: "
                    f"`, {x} > 0`, `, -oo < {x} < oo` or `, {x} = 0..oo`."
                )
            for point in [c for c in region.conditions if c.relation == "=" and (c.expr - x).is_number]:
                region.conditions.remove(point)
                region.counted[x] = x - point.expr
                region.conditions += Support(x - point.expr, x - point.expr, discrete=True).conditions(x)
            if x not in region.counted and (statement.is_mass or _counts(formula, x)):
                region.counted[x] = S.Zero
            k = next((local.text for local, variable in statement.aliases if variable.text == x.name), x.name)
            if x not in region.counted and k in _LETTERS_OF_COUNTS and _starts_at_a_count(x, region):
                raise row.clauses[0].error(
                    f"Is {k} a whole number? If so write {k} = 1..oo or the like, and if not, {k} > 1."
                )
    return [(formula, region, row) for region in found]


def _starts_at_a_count(x: Symbol, region: Region) -> bool:
    return any(c.relation == ">=" and difference(c.expr, x).is_Integer for c in region.conditions)


def _counts(formula: Expr, x: Symbol) -> bool:
    """Beside x! or C(n, x), the range 0 <= x <= n is one of whole numbers."""
    return any(holds(part, x) for part in atoms(formula, factorial, binomial))


def _refuse_overlap(statement: Statement, supports: list[tuple[Support, ...]]) -> None:
    """Pieces are added, so those of one variable must be of one kind, and must not share a stretch."""
    if len({tuple(support.discrete for support in ends) for ends in supports}) > 1:
        raise statement.node.error("A density's pieces are all discrete or all continuous.")
    lines = [
        ends[0] for ends in supports if len(ends) == 1 and ends[0].lower.is_number and ends[0].upper.is_number
    ]
    lines.sort(key=lambda support: support.lower)
    for earlier, later in pairwise(lines):
        if later.lower < earlier.upper or (later.discrete and later.lower == earlier.upper):
            raise statement.node.error(f"Two pieces overlap from {later.lower}. Give each range once.")
