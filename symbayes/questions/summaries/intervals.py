"""Intervals that hold a stated probability."""

from __future__ import annotations

from dataclasses import replace

import sympy
from sympy import Add, Expr, Tuple

from symbayes.algebra.build import call, substitute, sum_of
from symbayes.algebra.conditions import positive
from symbayes.algebra.contents import holds
from symbayes.algebra.facts import Facts
from symbayes.algebra.logs import log_of
from symbayes.algebra.roots import Root
from symbayes.algebra.solve import KINKS
from symbayes.distributions.distribution import Distribution
from symbayes.errors import NoClosedForm
from symbayes.questions.laws.law import alone
from symbayes.questions.laws.probability import probability
from symbayes.questions.summaries.extrema import mode
from symbayes.questions.summaries.quantiles import centre, quantile, require_level
from symbayes.questions.working.scene import Scene

_LEVEL = "An interval's probability"


class Implicit(NoClosedForm):
    """The answer is to be found numerically, and that is what was expected of it."""


def equal_tailed(target: Expr, level: Expr, scene: Scene) -> Tuple:
    require_level(level, _LEVEL, scene)
    scene.work.say("The interval leaves {} in each tail.", (1 - level) / 2)
    return Tuple(*(quantile(target, (1 + side * level) / 2, scene) for side in (-1, 1)))


def highest_density(target: Expr, level: Expr, scene: Scene) -> Tuple:
    """The shortest interval. It has a formula where the density only falls, only rises, or is symmetric."""
    require_level(level, _LEVEL, scene)
    x, there = alone(target, scene)
    distribution, work = there.factors[0].distribution, scene.work
    support = distribution.support
    if len(distribution.pieces) > 1 or support.discrete:
        raise Implicit("The ends of the highest-density interval have no closed form.")
    inside, middle = there.facts.within(x, support), centre(distribution, there)
    if middle is not None and _direction(distribution, inside.given(positive(x - middle))) == -1:
        work.say("The density is symmetric about its one peak, so the shortest interval has equal tails.")
        return equal_tailed(x, level, there)
    if direction := _direction(distribution, inside):
        verb = "rises" if direction == 1 else "falls"
        work.say("The density only {}, so the shortest interval reaches the end of the support.", verb)
        inner = quantile(x, 1 - level if direction == 1 else level, there)
        return Tuple(inner, support.upper) if direction == 1 else Tuple(support.lower, inner)
    if distribution.name is None or distribution.parts:
        raise Implicit("The ends of the highest-density interval have no closed form.")
    return _of_equal_heights(distribution, level, there)


def _log_kernel(distribution: Distribution, facts: Facts) -> Expr:
    terms = Add.make_args(log_of(distribution.formula, facts))
    return sum_of(*(term for term in terms if holds(term, distribution.variable)))


def _direction(distribution: Distribution, facts: Facts) -> int | None:
    """The sign of the density's slope, where it has just one."""
    logarithm = _log_kernel(distribution, facts)
    return None if holds(logarithm, *KINKS) else facts.sign(logarithm.diff(distribution.variable))


def _of_equal_heights(distribution: Distribution, level: Expr, scene: Scene) -> Tuple:
    """Each lower end has one partner beyond the peak with the same density. The pair must hold the level."""
    x, work, (bottom, top, _) = distribution.variable, scene.work, distribution.support
    try:
        peak = mode(x, scene)
    except NoClosedForm as failure:
        raise Implicit(str(failure)) from None
    scene.need(*distribution.support.conditions(peak))
    low, high = work.fresh("l", "t"), work.fresh("u", "w")
    inside = replace(scene, stated=scene.stated.within(low, distribution.support))
    cdf = probability(call(sympy.Le, x, low), inside)
    height = _log_kernel(distribution, scene.facts.within(x, distribution.support))
    partner = Root(substitute(height, {x: low}) - substitute(height, {x: high}), high, peak, top)
    lower = Root(level - substitute(cdf, {low: partner}) + cdf, low, bottom, peak)
    work.say(
        "The shortest interval has the same density at both ends, one on each side of the mode, and the "
        "probability {} between them. These two equations are solved numerically.",
        level,
    )
    return Tuple(lower, Root(substitute(partner.args[0], {low: lower}), high, peak, top))
