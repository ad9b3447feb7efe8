"""Where a function is greatest, shown from the sign of its slope on either side."""

from __future__ import annotations

import sympy
from sympy import Expr, S, Symbol

from symbayes.algebra.build import call, substitute
from symbayes.algebra.conditions import Condition, Support, positive
from symbayes.algebra.facts import Facts
from symbayes.algebra.logs import log_of
from symbayes.algebra.parts import Part, fewest, opened, slices
from symbayes.algebra.solve import end_of, is_lower_end, isolate
from symbayes.algebra.tidy import is_zero, tidy
from symbayes.display.step import Line, say
from symbayes.display.tree import Derivative, Equation, Over, Within
from symbayes.distributions.distribution import Piece
from symbayes.errors import NoClosedForm, Undefined
from symbayes.questions.eliminate import point_by_point
from symbayes.questions.law import alone
from symbayes.questions.scene import Scene


def mode(target: Expr, scene: Scene) -> Expr:
    x, there = alone(target, scene)
    distribution, letter = there.factors[0].distribution, scene.work.letter(x)
    pieces = [piece.substituted({x: letter}) for piece in point_by_point(distribution)]
    if len({piece.supports for piece in pieces}) == 1:
        pieces = [Piece(sympy.Add(*(density for density, _ in pieces)), pieces[0].supports)]
    elif distribution.name == "Mixture":
        raise NoClosedForm("No closed form was found for the mode of this mixture.")
    result = maximiser(pieces, letter, there, there.label("p", letter))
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
    peaks = [(_peak(f, x, support, scene, name, alone=len(smooth) == 1), f) for f, support, _ in smooth]
    if len({at for at, _ in peaks}) == 1:
        return peaks[0][0]
    heights = [(at, tidy(substitute(f, {x: at}), scene.facts)) for at, f in peaks]
    for at, height in heights:
        others = [scene.facts.sign(height - h) for elsewhere, h in heights if elsewhere != at]
        if all(sign == 1 for sign in others):
            scene.work.say("Of the candidates, the greatest value is at {}.", Equation((x, at)))
            return at
        if all(sign in (0, 1) for sign in others):
            raise Undefined(f"There is no single maximum: {at} shares the greatest value with another point.")
    raise NoClosedForm("Which of the candidates is greatest depends on the parameters.")


def _peak(f: Expr, x: Symbol, support: Support, scene: Scene, name: Expr, *, alone: bool) -> Expr:
    if support.lower == support.upper:
        return support.lower
    work, inside = scene.work, scene.facts.within(x, support)
    if not alone:
        work.say("For {},", Within(x, support))
    if support.discrete:
        inside = inside.given(*Support(-S.Infinity, support.upper - 1, True).conditions(x))
        following = substitute(name, {x: x + 1})
        ratio = tidy(substitute(f, {x: x + 1}) / f, inside)
        work.chain(Over(following, name), Line(ratio, say("compare neighbours")))
        slope = ratio - 1
    else:
        logarithm = log_of(f, inside)
        slope = tidy(logarithm.diff(x), inside)
        kernel = sympy.Add(*(t for t in sympy.Add.make_args(logarithm) if t.has(x)))
        work.chain(
            Derivative(sympy.log(name, evaluate=False), x),
            Line(Derivative(kernel, x), say("take logarithms"), detail=True),
            Line(slope, say("differentiate")),
        )
    what = "The ratio" if support.discrete else "The slope"
    above, below = ("above 1", "below 1") if support.discrete else ("positive", "negative")
    if is_zero(slope, inside):
        raise Undefined("There is no single maximum: the function is constant.")
    for side, end, word in ((1, support.upper, above), (-1, support.lower, below)):
        if inside.nonnegative(side * slope):
            if end is side * S.Infinity:
                raise Undefined(f"There is no maximum: the function keeps growing as {x} goes to {end}.")
            work.say(
                "{} is never {}, so the maximum is at the end {}.",
                what,
                below if word == above else above,
                Equation((x, end)),
            )
            return end
    turn = _turning_point(slope, x, support, scene, inside)
    work.say(
        "{} is {} for {} and {} after, so the maximum is",
        what,
        above,
        Condition(turn - x, ">").relational(),
        below,
    )
    if not support.discrete:
        work.steps[-1] = say("{} at that point.", work.steps[-1])
        return turn
    work.steps[-1] = say(
        "{} at the first whole number from there on. If the turning point is itself whole, the next ties with it.",
        work.steps[-1],
    )
    return tidy(call(sympy.ceiling, turn), scene.facts)


def _turning_point(slope: Expr, x: Symbol, support: Support, scene: Scene, inside: Facts) -> Expr:
    """The r before which the slope is positive and after which it is negative, with what that needs."""
    for case in isolate(positive(slope), x, Facts(inside.conditions, inside.integers - {x})) or ():
        ends = [c for c in case if c.expr.has(x)]
        if len(ends) == 1 and not is_lower_end(ends[0], x) and all(c.relation != "=" for c in case):
            turn = tidy(end_of(ends[0], x), scene.facts)
            wanted = [c for c in case if c is not ends[0]]
            reach = Support(support.lower - int(support.discrete), support.upper).conditions(
                turn, closed=True
            )
            wanted += [positive(c.expr) if support.discrete and i == 0 else c for i, c in enumerate(reach)]
            facts = inside.given(*wanted)
            if facts.consistent() and facts.given(positive(x - turn)).nonnegative(-slope):
                scene.need(
                    *fewest(wanted, scene.facts.given(*wanted[: len(wanted) - len(reach)])),
                    *wanted[: len(wanted) - len(reach)],
                )
                return turn
    raise NoClosedForm("No closed form was found for the point at which the slope changes sign.")
