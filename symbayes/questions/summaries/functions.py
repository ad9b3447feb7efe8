"""The density and the distribution function, at a point."""

from __future__ import annotations

from collections.abc import Sequence

import sympy
from sympy import Basic, Expr, S, Symbol

from symbayes.algebra.build import NOT_FINITE, call, cases, substitute, sum_of
from symbayes.algebra.conditions import Condition, Support, conjunction, positive
from symbayes.algebra.contents import atoms, holds, symbols_of
from symbayes.algebra.facts import Facts
from symbayes.algebra.logs import log_as_written
from symbayes.algebra.parts import Part, cells, undecided
from symbayes.algebra.solve import Case
from symbayes.algebra.tidy import tidy
from symbayes.calculus.growth import Approach
from symbayes.display.step import Display, Line, say
from symbayes.display.tree import Equation, Filled, Within
from symbayes.distributions.distribution import Piece
from symbayes.errors import NoClosedForm
from symbayes.questions.laws.law import law
from symbayes.questions.laws.probability import probability
from symbayes.questions.working.boundaries import is_a_pole
from symbayes.questions.working.scene import Scene


def density(kind: str, target: Expr, point: Expr, scene: Scene) -> Expr:
    """The density or mass, or its logarithm. Where its formula has no value, a density is its limit."""
    distribution, work, facts = law(target, scene), scene.work, scene.facts
    left, x = scene.label(kind, target, point), distribution.variable
    reached = [
        (piece, where)
        for piece in distribution.pieces
        if (where := _region(point, piece.supports[0], facts)) is not None
    ]
    may_overlap = _may_overlap(distribution.pieces)
    if may_overlap and not distribution.support.discrete:
        reached = _counted_once(reached, point, facts)
    smooth = [piece for piece, _ in reached if point.is_number and not piece.supports[0].discrete]
    limits = {p: _limit(p, x, point, facts) for p in smooth if is_a_pole(point, p.density, x, facts)}
    parts = [
        Part(limits.get(p, _inside(substitute(p.density, {x: point}), where, facts)), where)
        for p, where in reached
    ]
    supports = [support for _, (support,) in distribution.pieces]
    if (
        distribution.name == "Mixture"
        or len(set(supports)) < len(supports)
        or (len(parts) > 1 and (supports[0].discrete or may_overlap))
    ):
        parts = _added(parts, facts, continuous=not supports[0].discrete)
    if limits:
        work.say("The formula has no value at {}, so the density there is its limit.", point)
    elif point.is_number and len(reached) == 1 and kind == "pdf":
        work.say("Then")
        work.chain(left, Line(Filled(reached[0][0].density, ((x, point),)), say("substitute")))
    if point.is_number:
        parts = [Part(tidy(value, facts), where) for value, where in parts]
    if kind == "logpdf":
        if any(p.base == 0 for value, _ in parts for p in atoms(value, sympy.Pow)):
            raise NoClosedForm(f"At {point} the density may be 0 or infinite. Give its parameters values.")
        parts = [Part(_logarithm(value, where, facts), where) for value, where in parts]
    outside = S.Zero if kind == "pdf" else S.NegativeInfinity
    result = cases(*((value, conjunction(where)) for value, where in parts), (outside, S.true))
    if len(parts) == 1 and parts[0].conditions and point.is_Symbol and len(set(supports)) == 1:
        work.shown_facts = work.shown_facts.within(point, supports[0])
        statement = Display((Equation((left, parts[0].value)),), (Within(point, supports[0]),), end=",")
        work.write(say("So"), statement, say("and {} elsewhere.", outside))
    else:
        work.conclude(left, result)
    return result


def _may_overlap(pieces: Sequence[Piece]) -> bool:
    """Pieces that each hold for some values of the parameters may share their range."""
    return sum(isinstance(piece.density, sympy.Piecewise) for piece in pieces) > 1


def _counted_once(reached: list[tuple[Piece, Case]], point: Expr, facts: Facts) -> list[tuple[Piece, Case]]:
    """Where one piece ends and another starts, the point belongs to the second."""
    starts = {piece.supports[0].lower for piece, _ in reached}
    found = []
    for piece, where in reached:
        upper = piece.supports[0].upper
        short = undecided([positive(upper - point)], facts) if upper in starts else ()
        if short is not None:
            found.append((piece, where + short))
    return found


def _inside(value: Expr, where: Case, facts: Facts) -> Expr:
    """Without the case distinctions that the piece's own range settles."""
    if (
        not holds(value, sympy.Piecewise)
        or any(map(facts.is_integer, (c.expr for c in where)))
        or holds(value, sympy.floor)
    ):
        return value
    return tidy(value, facts.given(*(positive(c.expr) for c in where if ">" in c.relation)))


def _region(point: Expr, support: Support, facts: Facts) -> Case | None:
    """What is left to ask of the point for it to lie in the support, or None if it does not."""
    if support.discrete and support.lower == support.upper:
        return undecided([Condition(point - support.lower, "=")], facts)
    region = support.conditions(point, closed=True)
    if support.discrete and not facts.is_integer(point):
        region += (Condition(point - call(sympy.floor, point), "="),)
    free = point.is_Symbol and not any(holds(c.expr, point) for c in facts.conditions)
    return region if free else undecided(region, facts)


def _added(parts: list[Part], facts: Facts, *, continuous: bool) -> list[Part]:
    """Overlapping pieces, as pieces that do not overlap. Single points are distinct already."""
    if len({part.conditions for part in parts}) == 1:
        return [Part(sum_of(*(part.value for part in parts)), parts[0].conditions)]
    if all(len(part.conditions) == 1 and part.conditions[0].relation == "=" for part in parts) and len(
        {part.conditions for part in parts}
    ) == len(parts):
        return parts
    return [cell for cell in cells(parts, facts, continuous=continuous) if cell.value != 0]


def _limit(piece: Piece, x: Symbol, point: Expr, facts: Facts) -> Expr:
    """From inside the piece: by its leading term, or with numbers alone by SymPy's general method."""
    formula, (support,) = piece
    side = -1 if point == support.upper else 1
    near = facts.given(positive(side * (x - point)))
    found = Approach(x, point, side, facts).limit(tidy(formula, near))
    if found and all(map(facts.decide, found[1])):
        return found[0]
    if symbols_of(formula) == {x}:
        value = sympy.limit(formula.doit(), x, point, "+" if side == 1 else "-")
        if value is S.Infinity or not holds(value, sympy.Limit, sympy.AccumBounds, *NOT_FINITE):
            return value
    raise NoClosedForm(f"The density's formula has no value at {point}, and its limit was not found.")


def _logarithm(value: Expr, where: Case, facts: Facts) -> Expr:
    inside = facts.given(*(positive(c.expr) for c in where if ">" in c.relation))
    return log_as_written(value, inside) if value != 0 else S.NegativeInfinity


def cumulative(kind: str, target: Expr, point: Expr, scene: Scene) -> Expr:
    return probability(tail(kind, target, point), scene)


def tail(kind: str, target: Expr, point: Expr) -> Basic:
    """The event whose probability is the cdf, or the sf."""
    return call(sympy.Le if kind == "cdf" else sympy.Gt, target, point)
