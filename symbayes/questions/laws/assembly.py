"""From a density by cases to a distribution in pieces, with the name of its family."""

from __future__ import annotations

from dataclasses import replace
from itertools import permutations

import sympy
from sympy import Expr, S, Symbol

from symbayes.algebra.build import NOT_FINITE, call, cases, negative, substitute
from symbayes.algebra.conditions import REALS, Condition, Support, conjunction, nonnegative, positive
from symbayes.algebra.contents import holds
from symbayes.algebra.facts import Facts
from symbayes.algebra.parts import Part, cells, opened, slices
from symbayes.algebra.terms import Term
from symbayes.algebra.tidy import is_zero, tidy
from symbayes.calculus.special import is_endless
from symbayes.display.step import Chain, Display
from symbayes.distributions.describe import describe
from symbayes.distributions.distribution import Distribution, Piece
from symbayes.distributions.recognise import recognise
from symbayes.questions.integration.eliminate import CORNERS
from symbayes.questions.working.boundaries import is_a_pole
from symbayes.questions.working.scene import Scene
from symbayes.questions.working.statements import density_display


def assembled(parts: list[Part], y: Symbol, scene: Scene, *, discrete: bool) -> Distribution:
    """The distribution of y whose density is the sum of the parts."""
    facts = scene.facts.whole(y) if discrete else scene.facts
    parts = [smooth for part in parts for smooth in opened(part, [y], facts, CORNERS)]
    if len(parts) > 1:
        parts = cells(parts, facts) if discrete else _half_open(cells(parts, facts, continuous=True), y)
    densities: dict[Support, list[Part]] = {}
    for value, conditions in (part for part in parts if part.value != 0):
        # That y/2 is whole, say, bounds no stretch.
        gaps = tuple(c for c in conditions if ">" not in c.relation and holds(c.expr, sympy.floor))
        bounded = Part(value, tuple(c for c in conditions if c not in gaps))
        for _, support, left in slices(bounded, y, REALS._replace(discrete=discrete), facts, split=False):
            density = tidy(value, facts.given(*left).within(y, support))
            densities.setdefault(support, []).append(Part(density, left + gaps))
    if not densities:
        raise scene.impossible()
    pieces = _joined([Piece(_guarded(group), (support,)) for support, group in densities.items()], y, facts)
    return Distribution((y,), tuple(_mirrored(pieces, y, facts)), scene.facts)


def _half_open(found: list[Part], y: Symbol) -> list[Part]:
    """Parameters on the border of two cells go to the first, or their density would be counted twice."""
    seen: set[Condition] = set()
    later: set[Condition] = set()
    for c in (c for part in found for c in part.conditions if c.relation == ">=" and not holds(c.expr, y)):
        (later if nonnegative(negative(c.expr)) in seen else seen).add(c)
    return [Part(v, tuple(positive(c.expr) if c in later else c for c in case)) for v, case in found]


def _guarded(disjoint: list[Part]) -> Expr:
    """The parts as one formula, which is zero where none of them holds."""
    *others, last = disjoint
    if len(others) == len(last.conditions) == 1 and others[0].conditions == (last.conditions[0].negated(),):
        last = Part(last.value)
    return cases(
        *((value, conjunction(conditions)) for value, conditions in (*others, last)), (S.Zero, S.true)
    )


def _joined(pieces: list[Piece], y: Symbol, facts: Facts) -> list[Piece]:
    """Neighbouring pieces become one where a single formula serves for both."""
    for first, second in permutations(pieces, 2):
        (below,), (above,) = first.supports, second.supports
        if is_endless(below.upper) or below.upper + int(below.discrete) != above.lower:
            continue
        for kept, other in ((first, second), (second, first)):
            if _serves(kept.density, other, y, facts):
                whole = Piece(kept.density, (below._replace(upper=above.upper),))
                return _joined([whole if p is first else p for p in pieces if p is not second], y, facts)
    return pieces


def _serves(formula: Expr, piece: Piece, y: Symbol, facts: Facts) -> bool:
    density, ((lower, upper, _),) = piece
    if lower != upper or not holds(formula, y):
        return formula == density
    there = substitute(formula, {y: lower})
    if holds(there, *NOT_FINITE) or is_a_pole(lower, formula, y, facts):
        return False
    return is_zero(there - substitute(density, {y: lower}), facts)


def _mirrored(pieces: list[Piece], y: Symbol, facts: Facts) -> list[Piece]:
    """Two halves of the line that mirror each other are one formula in |y - c|."""
    for (left, (below,)), (right, (above,)) in permutations(pieces) if len(pieces) == 2 else ():
        centre = above.lower
        halves = below == Support(-S.Infinity, centre) and above == Support(centre, S.Infinity)
        if halves and is_zero(substitute(left, {y: 2 * centre - y}) - right, facts.within(y, above)):
            return [Piece(substitute(right, {y: centre + call(sympy.Abs, y - centre)}), (REALS,))]
    return pieces


def named(distribution: Distribution, target: Symbol, scene: Scene) -> Distribution:
    """Show the density, unless the working has just ended on it, and name its family, if any."""
    work, y = scene.work, distribution.variable
    work.letters[y] = y
    last = work.steps[-1]
    if not (
        isinstance(last, Chain) and last.lines[-1].right in [density for density, _ in distribution.pieces]
    ):
        work.say("So")
        work.write(density_display(distribution, work, scene.given))
    family = _family(distribution, scene)
    if family is None:
        return distribution
    statement, words = describe(
        family, work.known.get(("stands for", target), target), scene.given, conditions=False
    )
    work.say("That is,")
    work.write(Display((statement,), end="" if words.template else "."))
    if words.template:
        work.say(words.template + ".", *words.formulas)
    return replace(family, pieces=distribution.pieces)


def _family(distribution: Distribution, scene: Scene) -> Distribution | None:
    if len(distribution.pieces) > 1 or holds(distribution.formula, sympy.Piecewise):
        return None
    y, support = distribution.variable, distribution.support
    _, kernel = Term.of(distribution.formula, scene.facts.within(y, support)).split(y)
    family = recognise(kernel.expr, y, support, scene.facts)
    return family if family and all(map(scene.facts.decide, family.facts.conditions)) else None


def renamed(distribution: Distribution, x: Symbol, old: Symbol | None = None) -> Distribution:
    """With x for its first variable, or for the `old` one."""
    names = {old or distribution.variable: x}
    variables = tuple(names.get(v, v) for v in distribution.variables)
    return replace(
        distribution, variables=variables, pieces=tuple(p.substituted(names) for p in distribution.pieces)
    )
