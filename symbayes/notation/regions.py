"""Written conditions, as assumptions or as the nested supports of a density."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import pairwise, permutations, product
from typing import NamedTuple, cast

import sympy
from sympy import Expr, S, Symbol

from symbayes.algebra.build import difference, negative, quotient
from symbayes.algebra.conditions import Condition, Relation, Support
from symbayes.algebra.contents import holds, symbols_of
from symbayes.algebra.facts import Facts
from symbayes.algebra.rational import expand, polynomial
from symbayes.algebra.solve import branches
from symbayes.algebra.tidy import tidy
from symbayes.distributions.constraints import Constraints
from symbayes.notation.names import written
from symbayes.notation.reader import Reader
from symbayes.notation.statements import distributed
from symbayes.notation.syntax import Node

MOST_VARIABLES = 5
MOST_REGIONS = 1000
_OO = S.Infinity
_SETS = {
    **dict.fromkeys(("R", "Reals", "reals"), Support(-_OO, _OO)),
    **dict.fromkeys(("R+", "R_+"), Support(S.Zero, _OO)),
    **dict.fromkeys(("Z", "Integers", "integers"), Support(-_OO, _OO, discrete=True)),
    **dict.fromkeys(("N", "N0", "N_0"), Support(S.Zero, _OO, discrete=True)),
    **dict.fromkeys(("N+", "N_+", "Z+", "Z_+"), Support(S.One, _OO, discrete=True)),
}


@dataclass
class Region:
    """Conditions that hold together. What is `counted` moves in whole steps, from the value given."""

    conditions: list[Condition] = field(default_factory=list)
    counted: dict[Expr, Expr] = field(default_factory=dict)
    named: frozenset[Symbol] = frozenset()

    def __and__(self, other: Region) -> Region:
        return Region(
            self.conditions + other.conditions, self.counted | other.counted, self.named | other.named
        )

    def without_kinks(self, variables: Sequence[Symbol]) -> list[Region]:
        """The region cut along the kinks of its boundary: |x| + |y| < 1 is four triangles."""
        for i, (expr, relation) in enumerate(self.conditions):
            if arms := branches(expr, *variables):
                rest = [*self.conditions[:i], *self.conditions[i + 1 :]]
                cut = (replace(self, conditions=[*rest, *case, Condition(e, relation)]) for e, case in arms)
                return [smooth for region in cut for smooth in region.without_kinks(variables)]
        return [self]

    @staticmethod
    def of(x: Expr, support: Support) -> Region:
        start = S.Zero if support.lower is -_OO else support.lower
        return Region(list(support.conditions(x)), {x: start} if support.discrete else {}, symbols_of(x))


def regions(reader: Reader, clauses: Sequence[Node]) -> list[Region]:
    """The alternatives in which all the clauses hold; `or` and a list of values give several."""
    found = [Region()]
    for clause in distributed(clauses):
        choices = _alternatives(reader, clause.bare())
        if len(found) * len(choices) > MOST_REGIONS:
            raise clause.error(f"This makes more than {MOST_REGIONS} separate regions, which is the limit.")
        found = [region & choice for region, choice in product(found, choices)]
    return found


def _alternatives(reader: Reader, clause: Node) -> list[Region]:
    if clause.kind == "or":
        return [region for part in clause.children for region in regions(reader, [part])]
    if clause.kind != "relation":
        raise clause.error("A condition is needed here, such as x > 0, k = 0..oo or mu in R.")
    is_range = clause.text == "=" and clause.children[1].bare().kind in ("range", "ratio")
    if clause.text == "in" or is_range:
        return _among(reader, reader.value(clause.children[0]), clause.children[1])
    sides = [reader.value(side) for side in clause.children]
    if clause.text in (">", ">=") and isinstance(sides[0], sympy.Abs) and sides[1] != 0:
        tails = (
            Condition(side * sides[0].args[0] - sides[1], cast(Relation, clause.text)) for side in (-1, 1)
        )
        return [Region([tail], named=symbols_of(tail.expr)) for tail in tails]
    if sides[1:] == [0] and sides[0].is_Pow and sides[0].exp == S.Half:
        sides[0] = sides[0].base
    region = Region(named=frozenset().union(*map(symbols_of, sides)))
    for sign, (left, right) in zip(clause.text.split(), pairwise(sides), strict=True):
        if sign not in ("<", "<=", ">", ">=", "=", "!="):
            raise clause.error("A condition compares with <, <=, >, >=, = or !=.")
        if sign[0] == "<":
            left, right, sign = right, left, sign.replace("<", ">")
        if sign[0] == ">" and (left is _OO or right is -_OO):
            continue
        if {left, right} & {_OO, -_OO}:
            raise clause.error("No real number satisfies this.")
        is_band = sign[0] == ">" and isinstance(right, sympy.Abs)
        gaps = (left - right.args[0], left + right.args[0]) if is_band else (difference(left, right),)
        region.conditions += [Condition(gap, cast(Relation, sign)) for gap in gaps]
    return [region]


def _among(reader: Reader, x: Expr, values: Node) -> list[Region]:
    if (name := written(values)) in _SETS:
        return [Region.of(x, _SETS[name])]
    if values.bare().kind in ("range", "ratio"):
        return [Region.of(x, Support(*reader.ends(values.bare()), discrete=True))]
    if values.kind != "group":
        raise values.error("Write a range such as 0..n, an interval such as (0, 1), a list {1, 2, 5}, or R.")
    points = [reader.value(value) for value in values.children]
    if values.text != "{}" and len(points) == 2:
        lower, upper = (Support(points[0], _OO), Support(-_OO, points[1]))
        above = lower.conditions(x, closed=values.text[0] == "[")
        return [Region([*above, *upper.conditions(x, closed=values.text[1] == "]")], named=symbols_of(x))]
    if all(later - earlier == 1 for earlier, later in pairwise(points)):
        return [Region.of(x, Support(points[0], points[-1], discrete=True))]
    return [Region.of(x, Support(point, point, discrete=True)) for point in dict.fromkeys(points)]


def nest(
    pieces: Sequence[Region], variables: Sequence[Symbol], known: Facts
) -> tuple[tuple[Symbol, ...], list[tuple[Support, ...]]] | None:
    """An order of the variables, and each region as supports whose ends hold only earlier variables.

    The order that leaves the fewest bounds to choose between wins, and then the one that was typed.
    """
    options = []
    for order in permutations(variables):
        eliminated = [_eliminate(piece, order, known) for piece in pieces]
        if all(eliminated):
            options.append((_spare_bounds(eliminated), order, eliminated))
    for _, order, eliminated in sorted(options, key=lambda option: option[0]):
        nested = [
            _supports(piece, order, *e, known) for piece, e in zip(pieces, eliminated, strict=True) if e
        ]
        if all(nested):
            return order, nested
    return None


_Bounds = list[tuple[list[Expr], list[Expr]]]


def _spare_bounds(eliminated: Sequence[tuple[_Bounds, object] | None]) -> int:
    return sum(len(side[1:]) for piece in eliminated if piece for sides in piece[0] for side in sides)


def _eliminate(
    region: Region, order: Sequence[Symbol], known: Facts
) -> tuple[_Bounds, list[Condition]] | None:
    """Fourier–Motzkin elimination, last variable first: its bounds, and the consequences left unsolved."""
    stated = [c for c in region.conditions if not symbols_of(c.expr).isdisjoint(order)]
    required = {c for c in stated if c.relation != "!=" or not symbols_of(c.expr).isdisjoint(region.counted)}
    waiting = [c for c in stated if c in required]
    bounds: _Bounds = []
    unsolved = []
    for x in reversed(order):
        ends: dict[int, dict[Expr, None]] = {1: {}, -1: {}}
        own, waiting = [c for c in waiting if holds(c.expr, x)], [c for c in waiting if not holds(c.expr, x)]
        for condition in own:
            solved = _line(condition, x, region.counted.get(x), known) or _parabola(
                condition, x, region, known
            )
            if solved is None and condition in required:
                return None
            if solved is None:
                unsolved.append(condition)
                continue
            for side, end in solved.ends:
                ends[side][end] = None
            required.update(solved.provided)
            waiting += solved.provided
        gaps = (difference(upper, lower) for lower, upper in product(ends[1], ends[-1]))
        waiting += [Condition(gap, ">=") for gap in gaps if holds(gap, *order)]
        bounds.insert(0, (list(ends[1]), list(ends[-1])))
    return bounds, unsolved


class _Solved(NamedTuple):
    """Lower ends have the side 1 and upper ends -1. They exist `provided` that something holds."""

    ends: list[tuple[int, Expr]]
    provided: tuple[Condition, ...] = ()


def _line(condition: Condition, x: Symbol, start: Expr | None, known: Facts) -> _Solved | None:
    """a + bx > 0, for a b of known sign. A count, which has a `start`, gets a whole end."""
    line, strict = polynomial(condition.expr, x), condition.relation == ">"
    if not line or len(line) != 2 or ">" not in condition.relation or not (side := known.sign(line[1])):
        return None
    end = negative(quotient(*line))
    if start is None:
        return _Solved([(side, end)])
    if end.is_Rational and start.is_Integer:
        return _Solved(
            [(side, side * (sympy.floor(side * end) + 1 if strict else sympy.ceiling(side * end)))]
        )
    return _Solved([(side, end + side * int(strict))]) if line[1] == side else None


def _parabola(condition: Condition, x: Symbol, region: Region, known: Facts) -> _Solved | None:
    """c + bx - ax² > 0 holds between its roots, as on a disc."""
    curve = polynomial(condition.expr, x)
    if not curve or len(curve) != 3 or ">" not in condition.relation or x in region.counted:
        return None
    c, b, a = curve
    if not known.positive(-a):
        return None
    centre, square = -b / (2 * a), expand(b**2 / (4 * a**2) - c / a)
    varies = holds(square, *region.named) and not known.positive(square)
    radius = sympy.sqrt(square) if varies else tidy(sympy.sqrt(square), known)
    return _Solved([(1, centre - radius), (-1, centre + radius)], (Condition(square, ">"),) if varies else ())


def _supports(
    region: Region, order: Sequence[Symbol], bounds: _Bounds, unsolved: list[Condition], known: Facts
) -> tuple[Support, ...]:
    """Nothing, if a support might be empty for some values of the earlier variables."""
    supports = []
    for i, (x, (lowers, uppers)) in enumerate(zip(order, bounds, strict=True)):
        compare = Constraints(known)
        lower, upper = reduce(compare.greater, lowers, -_OO), reduce(compare.lesser, uppers, _OO)
        supports.append(Support(lower, upper, x in region.counted))
        known = known.within(x, supports[-1])
        if not all(
            known.decide(c) for c in unsolved if holds(c.expr, x) and not holds(c.expr, *order[i + 1 :])
        ):
            return ()
    return tuple(supports)
