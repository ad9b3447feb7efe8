"""Where a function is greatest, shown from the sign of its slope on either side."""

from __future__ import annotations

from dataclasses import replace

import sympy
from sympy import Expr, S, Symbol

from symbayes.algebra.build import call, cases, quotient, signed, substitute, sum_of, unevaluated
from symbayes.algebra.conditions import Condition, Support, conjunction, nonnegative, positive
from symbayes.algebra.contents import atoms, holds
from symbayes.algebra.facts import Facts
from symbayes.algebra.logs import log_of
from symbayes.algebra.parts import Part, fewest, opened, slices, undecided
from symbayes.algebra.solve import end_of, is_lower_end, isolate
from symbayes.algebra.tidy import is_zero, tidy
from symbayes.calculus.derivative import derivative
from symbayes.display.step import Line, listed, say
from symbayes.display.tree import Derivative, Equation, Over, Within
from symbayes.distributions.distribution import Piece
from symbayes.errors import NoClosedForm, Undefined
from symbayes.questions.integration.eliminate import point_by_point
from symbayes.questions.laws.chance import countable
from symbayes.questions.laws.finite import MOST_ROWS_SHOWN
from symbayes.questions.laws.law import alone
from symbayes.questions.working.scene import Scene


def mode(target: Expr, scene: Scene) -> Expr:
    x, there = alone(target, scene)
    distribution, letter = there.factors[0].distribution, scene.work.letter(x)
    if len({piece.supports for piece in distribution.pieces}) == 1:
        distribution = replace(distribution, pieces=(Piece(distribution.formula, (distribution.support,)),))
    elif distribution.name == "Mixture":
        raise NoClosedForm("No closed form was found for the mode of this mixture.")

    def among(most: int) -> Expr:
        pieces = [piece.substituted({x: letter}) for piece in point_by_point(distribution, most)]
        return maximiser(pieces, letter, there, there.label("p", letter))

    result = scene.work.first(lambda: among(2), lambda: among(MOST_ROWS_SHOWN))
    scene.work.conclude(scene.label("mode", target), result)
    return result


def maximiser(pieces: list[Piece], x: Symbol, scene: Scene, name: Expr) -> Expr:
    """The x at which the positive function called `name` is greatest."""
    smooth = [
        stretch
        for f, (support,) in pieces
        for part in opened(Part(f), [x], scene.facts.within(x, support))
        for stretch in slices(part, x, support, scene.facts)
    ]
    if any(stretch.conditions for stretch in smooth):
        raise NoClosedForm("Where the maximum lies depends on the parameters. State their order.")
    peaks = [
        (at, f)
        for f, support, _ in smooth
        for at in _peaks(f, x, support, scene, name, alone=len(smooth) == 1)
    ]
    if len({at for at, _ in peaks}) == 1:
        return peaks[0][0]
    heights = [(at, tidy(substitute(f, {x: at}), scene.facts)) for at, f in peaks]
    if any(at.is_infinite or holds(height, S.NaN) for at, height in heights):
        raise NoClosedForm("The function rises towards an end of its range, where its limit was not found.")
    if poles := [at for at, height in heights if holds(height, S.ComplexInfinity, S.Infinity)]:
        if len(poles) > 1:
            raise Undefined(
                f"There is no single maximum: the function is unbounded at {poles[0]} and at {poles[1]}."
            )
        return poles[0]
    for at, height in heights:
        others = [scene.facts.sign(height - h) for elsewhere, h in heights if elsewhere != at]
        if all(sign == 1 for sign in others):
            scene.work.say("Of the candidates, the greatest value is at {}.", Equation((x, at)))
            return at
        if all(sign in (0, 1) for sign in others):
            raise Undefined(f"There is no single maximum: {at} shares the greatest value with another point.")
    scene.work.say("Which of the candidates is greatest depends on the parameters.")
    branches = [
        (at, conjunction(nonnegative(tidy(height - later, scene.facts)) for _, later in heights[i + 1 :]))
        for i, (at, height) in enumerate(heights)
    ]
    return tidy(cases(*branches), scene.facts)


def _peaks(f: Expr, x: Symbol, support: Support, scene: Scene, name: Expr, *, alone: bool) -> list[Expr]:
    """The local maxima of f on one smooth stretch."""
    if support.lower == support.upper:
        return [support.lower]
    work = scene.work
    work.write(say("Then") if alone else say("For {},", Within(x, support)))
    # The last count has no neighbour to be compared with.
    inside = scene.facts.within(x, support._replace(upper=support.upper - int(support.discrete)))
    inside = inside.given(*countable(f, inside)) if support.discrete else inside
    slope = _step(f, x, name, scene, inside) if support.discrete else _slope(f, x, name, scene, inside)
    what, rising, falling = (
        ("ratio", "above 1", "below 1") if support.discrete else ("slope", "positive", "negative")
    )
    if is_zero(slope, inside):
        where = "" if alone else f" from {support.lower} to {support.upper}"
        raise Undefined(f"There is no single maximum, since the function is constant{where}.")
    for side, end, never in ((1, support.upper, falling), (-1, support.lower, rising)):
        if inside.nonnegative(signed(side, slope)):
            if end is side * S.Infinity:
                raise Undefined(f"There is no maximum: the function keeps growing as {x} goes to {end}.")
            work.say("This {} is never {}, so the maximum is at the end {}.", what, never, Equation((x, end)))
            return [end]
    turn = _turning_point(slope, x, support, scene, inside)
    if turn is None:
        return _ends_of_the_rises(slope, x, support, scene)
    work.say("This {} is {} for {} and {} beyond.", what, rising, Equation((x, turn), "<"), falling)
    if not support.discrete:
        return [turn]
    if scene.facts.is_integer(turn):
        work.say("At that bound it is 1, so {} and {} tie, and we take the larger.", turn, turn + 1)
    elif not turn.is_number:
        work.say("If that bound is a whole number, it ties with the next one.")
    return [tidy(call(sympy.floor, tidy(turn + 1, scene.facts)), scene.facts)]


def _step(f: Expr, x: Symbol, name: Expr, scene: Scene, inside: Facts) -> Expr:
    ratio = tidy(quotient(substitute(f, {x: x + 1}), f), inside)
    scene.work.chain(Over(substitute(name, {x: x + 1}), name), Line(ratio, say("compare neighbours")))
    return ratio - 1


def _slope(f: Expr, x: Symbol, name: Expr, scene: Scene, inside: Facts) -> Expr:
    logarithm = sum_of(*(term for term in sympy.Add.make_args(log_of(f, inside)) if holds(term, x)))
    # log |u| has the derivative of log u.
    signed = substitute(logarithm, {u: u.args[0] for u in atoms(logarithm, sympy.Abs) if holds(u, x)})
    slope = tidy(derivative(signed, x), inside)
    scene.work.chain(
        Derivative(unevaluated(sympy.log, name), x),
        Line(Derivative(logarithm, x), say("take logarithms"), detail=True),
        Line(slope, say("differentiate")),
    )
    return slope


def _turning_point(slope: Expr, x: Symbol, support: Support, scene: Scene, inside: Facts) -> Expr | None:
    """The r such that the slope is positive exactly where x < r. What that takes becomes a need."""
    inside = replace(inside, integers=inside.integers - {x})
    rising = isolate(positive(slope), x, inside)
    if rising is None:
        raise NoClosedForm("No closed form was found for the point at which the slope changes sign.")
    for case in rising:
        ends, provisos = [c for c in case if holds(c.expr, x)], [c for c in case if not holds(c.expr, x)]
        if len(ends) != 1 or is_lower_end(ends[0], x) or any(c.relation == "=" for c in case):
            continue
        there = scene.facts.given(*provisos)
        turn = tidy(end_of(ends[0], x), there)
        reach = fewest(_reach(turn, support), there)
        facts = inside.given(*provisos, *reach)
        if facts.consistent() and all(other == case or undecided(other, facts) is None for other in rising):
            scene.need(*reach, *provisos)
            return turn
    return None


def _ends_of_the_rises(slope: Expr, x: Symbol, support: Support, scene: Scene) -> list[Expr]:
    """Where each rising stretch ends; and the start, if the function sets off downwards."""
    rises = slices(Part(S.One, (positive(slope),)), x, support, scene.facts)
    if support.discrete or any(rise.conditions for rise in rises):
        raise NoClosedForm("The function may have several peaks. State more about its parameters.")
    scene.work.say("This slope is positive for {}.", listed([Within(x, rise.support) for rise in rises]))
    start = [] if any(rise.support.lower == support.lower for rise in rises) else [support.lower]
    return start + [rise.support.upper for rise in rises]


def _reach(turn: Expr, support: Support) -> tuple[Condition, ...]:
    """That the maximum, which is at the turn or for counts at the next whole number, is in the support."""
    if not support.discrete:
        return support.conditions(turn, closed=True)
    lower = Support(support.lower - 1, S.Infinity).conditions(turn, closed=True)
    return (*lower, *Support(S.NegativeInfinity, support.upper).conditions(turn))
