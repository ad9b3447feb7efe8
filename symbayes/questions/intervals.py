"""Intervals that hold a stated probability."""

from __future__ import annotations

from sympy import Expr, Tuple

from symbayes.algebra.conditions import positive
from symbayes.algebra.logs import log_of
from symbayes.algebra.solve import KINKS
from symbayes.algebra.tidy import tidy
from symbayes.errors import InputError, NoClosedForm
from symbayes.questions.law import law
from symbayes.questions.quantiles import centre, quantile
from symbayes.questions.scene import Scene


def _require_level(level: Expr, scene: Scene) -> None:
    if level.is_number and not (scene.facts.positive(level) and scene.facts.positive(1 - level)):
        raise InputError(
            f"An interval's probability lies between 0 and 1, and {level} does not. Write 0.95 or 95%."
        )
    scene.need(positive(level), positive(1 - level))


def equal_tailed(target: Expr, level: Expr, scene: Scene) -> Tuple:
    _require_level(level, scene)
    ends = [quantile(target, (1 + side * level) / 2, scene) for side in (-1, 1)]
    scene.work.say("The interval leaves {} in each tail.", (1 - level) / 2)
    return Tuple(*ends)


def highest_density(target: Expr, level: Expr, scene: Scene) -> Tuple:
    """Closed forms exist for a density that only falls, only rises, or is symmetric about one peak."""
    _require_level(level, scene)
    distribution = law(target, scene)
    x, support = distribution.variable, distribution.support
    if len(distribution.pieces) == 1 and not support.discrete:
        inside = scene.facts.within(x, support)
        middle = centre(distribution, scene)
        if middle is not None:
            inside = inside.given(positive(x - middle))
        logarithm = log_of(tidy(distribution.formula, inside), inside)
        slope = inside.sign(logarithm.diff(x)) if not logarithm.has(*KINKS) else None
        if middle is not None and slope == -1:
            scene.work.say(
                "The density is symmetric about its one peak, so the shortest interval has equal tails."
            )
            return equal_tailed(target, level, scene)
        if middle is None and slope in (1, -1):
            scene.work.say(
                "The density only {}, so the shortest interval reaches the end of the support.",
                "rises" if slope == 1 else "falls",
            )
            inner = quantile(target, 1 - level if slope == 1 else level, scene)
            return Tuple(inner, support.upper) if slope == 1 else Tuple(support.lower, inner)
    raise Implicit("The ends of the highest-density interval have no closed form.")


class Implicit(NoClosedForm):
    """The answer is to be found numerically, and that is what was expected of it."""
