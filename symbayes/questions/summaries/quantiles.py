"""The inverse of the distribution function."""

from __future__ import annotations

from dataclasses import replace

import sympy
from sympy import Expr, S, Symbol

from symbayes.algebra.build import call, cases, difference, one_minus, substitute
from symbayes.algebra.conditions import REALS, Support, conjunction, nonnegative, positive
from symbayes.algebra.contents import holds, symbols_of
from symbayes.algebra.facts import Facts
from symbayes.algebra.parts import Part, opened, slices, undecided
from symbayes.algebra.roots import Root, WholeRoot
from symbayes.algebra.solve import Case, solutions
from symbayes.algebra.tidy import is_zero, tidy
from symbayes.calculus.special import is_endless
from symbayes.display.tree import Equation, Within
from symbayes.distributions.distribution import Distribution, Piece
from symbayes.errors import InputError, NoClosedForm
from symbayes.numeric.evaluate import evaluate
from symbayes.questions.integration.eliminate import point_by_point
from symbayes.questions.laws.chance import countable
from symbayes.questions.laws.law import alone_if_possible
from symbayes.questions.laws.probability import probability
from symbayes.questions.working.scene import Scene


def quantile(target: Expr, level: Expr, scene: Scene) -> Expr:
    """The least x with F(x) >= level."""
    if level not in (0, 1):
        require_level(level, "A quantile's level", scene)
    if (lone := alone_if_possible(target, scene)) is None:
        raise NoClosedForm(f"No rule gives the quantiles of {target}, which has both atoms and a density.")
    x, there = lone
    distribution, work = there.factors[0].distribution, scene.work
    points = point_by_point(distribution)
    if level in (0, 1):
        return _reach(distribution, scene.facts)[int(level)]
    if all(s.discrete and s.lower == s.upper for _, (s,) in points):
        return _of_a_table(points, level, there)
    if level == S.Half and (middle := centre(distribution, there)) is not None:
        work.say("The density is symmetric about {}, so half of the probability lies on each side.", middle)
        return middle
    return _by_inversion(x, level, there)


def require_level(level: Expr, what: str, scene: Scene) -> None:
    between = (positive(level), positive(one_minus(level)))
    if False in map(scene.facts.decide, between):
        raise InputError(f"{what} lies between 0 and 1, and {level} does not. Write 0.95 or 95%.")
    scene.need(*between)
    scene.work.soft.update(between)


def _reach(distribution: Distribution, facts: Facts) -> Support:
    """The support without the counts at its ends that have no mass, as a hypergeometric may."""
    x, support = distribution.variable, distribution.support
    if not support.discrete or len(distribution.pieces) > 1:
        return support
    possible = Part(S.One, tuple(countable(distribution.formula, facts.within(x, support))))
    stretches = slices(possible, x, support, facts, split=False)
    return stretches[0].support if len(stretches) == 1 else support


def _by_inversion(x: Symbol, level: Expr, scene: Scene) -> Expr:
    work, distribution = scene.work, scene.factors[0].distribution
    lower, upper, discrete = support = distribution.support
    if "level point" not in work.known:
        work.known["level point"] = work.fresh("t", "s", "r")
    t = work.known["level point"]
    # At the last count the distribution function is 1, which its formula may not reach.
    reach = Support(lower, upper - int(discrete), discrete)
    inside = replace(scene, stated=scene.stated.within(t, reach))
    if reach != REALS and ("P", call(sympy.Le, x, t), scene.given) not in work.known:
        work.say("For {},", Within(t, reach))
    below = call(sympy.Le, x, t)
    cdf = probability(below, inside)
    condition = Equation((scene.label("P", below), level), "≥" if discrete else "=")
    if (found := _inverse(cdf, t, level, support, scene.facts)) is not None:
        work.say("Solve {} for {}.", condition, t)
        return tidy(call(sympy.ceiling, found), scene.facts) if discrete else found
    if work.known.setdefault(("not inverted", cdf), level) == level:
        work.say("No formula inverts this.")
    work.say("We want the {} {} with {}.", "least" if discrete else "one", t, condition)
    if not discrete:
        return Root(difference(cdf, level), t, lower, upper)
    lower, upper, _ = _reach(distribution, scene.facts)
    cdf = cdf if upper is S.Infinity else cases((cdf, call(sympy.Lt, t, upper)), (S.One, S.true))
    root = WholeRoot(difference(cdf, level), t, lower, upper)
    return root if symbols_of(root) else S(int(evaluate(root, {})))


def _of_a_table(points: list[Piece], level: Expr, scene: Scene) -> Expr:
    if not all(support.lower.is_number for _, (support,) in points):
        raise NoClosedForm("The order of the values in this table is not known. Give them as numbers.")
    scene.work.say("Add up the probabilities in order, until they reach {}.", level)
    reached, branches = S.Zero, []
    for mass, (support,) in sorted(points, key=lambda piece: piece.supports[0].lower):
        reached += substitute(mass, {scene.variables[0]: support.lower})
        branches.append((support.lower, nonnegative(reached - level).relational()))
    return tidy(cases(*branches[:-1], (branches[-1][0], S.true)), scene.facts)


def _inverse(cdf: Expr, t: Symbol, level: Expr, support: Support, facts: Facts) -> Expr | None:
    """Solve cdf = level on each branch. The solution serves for the levels that the branch reaches."""
    inside = facts.within(t, Support(support.lower - int(support.discrete), support.upper))
    found = []
    arms = opened(Part(cdf), [t], inside)
    if support.discrete and sum(value != 1 for value, _ in arms) > 1:
        return None  # The levels in the jump from one branch to the next belong to neither.
    for value, where in arms:
        if not holds(value, t):
            continue
        stretches = slices(Part(value, where), t, REALS, facts, split=False)
        roots = solutions(difference(value, level), t, inside.given(*where))
        if roots is None or len(stretches) != 1:
            return None
        ((_, stretch, provisos),) = stretches
        ends = (end if is_endless(end) else tidy(substitute(value, {t: end}), facts) for end in stretch[:2])
        levels = Support(*ends).conditions(level, closed=True)
        reached = undecided((*provisos, *_meets(stretch, support), *levels), facts)
        if reached is None:
            continue
        there = facts.given(*reached)
        possible = [root for root, needs in roots if _may_hold(needs, there)]
        if not possible and not symbols_of(level):
            continue
        if len(possible) != 1:
            return None
        found.append((tidy(possible[0], there), conjunction(reached)))
    return cases(*found[:-1], (found[-1][0], S.true)) if found else None


def _meets(stretch: Support, support: Support) -> Case:
    """That some of a continuous support lies in the stretch."""
    spans = ((support.lower, stretch.upper), stretch[:2], (stretch.lower, support.upper))
    finite = (span for span in spans if not (support.discrete or any(map(is_endless, span))))
    return tuple(nonnegative(difference(upper, lower)) for lower, upper in finite)


def _may_hold(conditions: Case, facts: Facts) -> bool:
    """Other than by coincidence."""
    left = undecided(conditions, facts)
    return left is not None and all(c.relation != "=" for c in left)


def centre(distribution: Distribution, scene: Scene) -> Expr | None:
    """The point about which a continuous density in one piece is symmetric, if there is one."""
    x, (lower, upper, discrete) = distribution.variable, distribution.support
    if discrete or len(distribution.pieces) > 1 or is_endless(lower) != is_endless(upper):
        return None
    arguments = [value for _, value in distribution.arguments if isinstance(value, Expr)]
    inside, formula = scene.facts.within(x, distribution.support), distribution.formula
    for c in [*arguments, S.Zero] if is_endless(lower) else [(lower + upper) / 2]:
        if is_zero(substitute(formula, {x: 2 * c - x}) / formula - 1, inside):
            return c
    return None
