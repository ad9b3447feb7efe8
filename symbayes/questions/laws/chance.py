"""The probability of an event from the joint distribution: by counting, independence or integration."""

from __future__ import annotations

from collections.abc import Iterator

import sympy
from sympy import Basic, Expr, Mul, S
from sympy.core.relational import Relational

from symbayes.algebra.build import all_of, call, cases, difference, negative, one_minus, substitute
from symbayes.algebra.conditions import REALS, Condition, Support, nonnegative, positive
from symbayes.algebra.contents import atoms, holds, symbols_of
from symbayes.algebra.facts import Facts
from symbayes.algebra.parts import Part, opened, plain, settled, slices
from symbayes.algebra.solve import Case, cases_of, complement
from symbayes.algebra.terms import Term
from symbayes.algebra.tidy import tidy
from symbayes.algebra.typed import typed
from symbayes.calculus.special import is_endless
from symbayes.display.step import Line, say
from symbayes.display.tree import Equation, Filled, Minus, Over, Shown, dotted, times
from symbayes.errors import NoClosedForm
from symbayes.questions.integration.eliminate import average, gathered
from symbayes.questions.integration.phrases import lead_in, withdrawn
from symbayes.questions.laws.finite import counted
from symbayes.questions.laws.independence import independent_groups
from symbayes.questions.working.scene import Scene

_EXTREMES = (sympy.Max, sympy.Min, sympy.Abs)
_COUNTING = (sympy.binomial, sympy.factorial, sympy.gamma)
MOST_LEFT_OUT = 5
_POWERS = {"sd": S.One, "var": S.Half, "precision": -S.Half}


def chance(event: Basic, scene: Scene) -> Expr:
    scene = scene.about(event)
    if len(scene.variables) > 1:
        for way in (counted, by_independence):
            if (found := way(event, scene)) is not None:
                return found
    return over_the_region(event, scene)


def indicator(event: Basic, scene: Scene) -> list[Part]:
    """The function that is 1 on the event."""
    return [Part(S.One, case) for case in cases_of(_without_extremes(scene.written_out(event)))]


def over_the_region(event: Basic, scene: Scene) -> Expr:
    work, parts, before = scene.work, indicator(event, scene), list(scene.work.steps)
    if (rest := _short_complement(event, parts, scene)) is not None:
        label, other = scene.label("P", rest), over_the_region(rest, scene)
        work.say("By the complement rule,")
        result = settled(one_minus(other), scene.facts) if other.is_Piecewise else one_minus(other)
        work.chain(scene.label("P", event), Line(Minus(S.One, label)), Line(result, say("substitute")))
        return result
    result = gathered(average(parts, scene, "P", event), scene)
    if (stretch := _normal_interval(parts, scene)) is not None and holds(result, sympy.erf, sympy.erfc):
        work.steps = before
        _standardize(event, stretch, result, scene)
    work.conclude(scene.label("P", event), result)
    return result


def _short_complement(event: Basic, parts: list[Part], scene: Scene) -> Basic | None:
    """X <= 1, for the event X > 1 about a count whose tail has no simple sum."""
    if len(parts) != 1 or len(scene.factors) != 1 or not event.is_Relational:
        return None
    law = scene.factors[0].distribution
    if not (law.name and law.support.discrete and len(law.pieces) == 1 and holds(law.formula, *_COUNTING)):
        return None
    if law.variable not in event.args or not any(side.is_Integer for side in event.args):
        return None
    stretches = slices(parts[0], law.variable, law.support, scene.facts, split=False)
    if len(stretches) != 1 or (tail := stretches[0].support).upper != law.support.upper:
        return None
    left_out = difference(tail.lower, law.support.lower)
    is_longer = is_endless(tail.upper) or scene.facts.nonnegative(tail.upper - tail.lower - left_out)
    if not (left_out.is_Integer and 0 < left_out.p <= MOST_LEFT_OUT and is_longer):
        return None
    return call(sympy.Eq if left_out == 1 else sympy.Le, law.variable, tail.lower - 1)


def _normal_interval(parts: list[Part], scene: Scene) -> Support | None:
    """The event as one interval, if it is about one normal variable."""
    if len(parts) != 1 or [factor.distribution.name for factor in scene.factors] != ["Normal"]:
        return None
    stretches = slices(parts[0], scene.variables[0], REALS, scene.facts)
    return stretches[0].support if len(stretches) == 1 and not stretches[0].conditions else None


def _standardize(event: Basic, stretch: Support, result: Expr, scene: Scene) -> None:
    """The integral as it is usually written: P(X < x) = P(Z < (x - μ)/σ) = Φ((x - μ)/σ)."""
    work, (x,) = scene.work, scene.variables
    (_, mean), (keyword, spread) = scene.factors[0].distribution.arguments
    sd = tidy(spread ** _POWERS[keyword], scene.facts)
    opening, lines = withdrawn(work), [Line(result, say("standard normal cdf"))]
    if (mean, sd) != (0, 1):
        if ("standard", x) not in work.known:
            work.known["standard", x] = work.fresh("Z", "W")
        z = work.known["standard", x]
        work.say("Put {}, which is standard normal.", Equation((z, Over(Minus(x, mean), sd))))
        ends = [
            (end, sympy.Dummy(), side) for end, side in zip(stretch[:2], (sympy.Gt, sympy.Lt), strict=True)
        ]
        finite = [(end, mark, side) for end, mark, side in ends if not is_endless(end)]
        bounds = [call(side, z, mark) for _, mark, side in finite]
        scores = tuple((mark, Over(Minus(end, mean), sd)) for end, mark, _ in finite)
        between = all_of(*bounds)
        lines.insert(0, Line(Filled(scene.label("P", between), scores), say("standardize")))
    lead_in(work, *opening)
    work.chain(scene.label("P", event), *lines)


def by_independence(event: Basic, scene: Scene) -> Expr | None:
    """P(A and B) = P(A) P(B), and P(A or B) = 1 - P(not A) P(not B)."""
    written = _without_extremes(scene.written_out(event))
    if not isinstance(written, sympy.And | sympy.Or):
        return None
    either = isinstance(written, sympy.Or)
    groups = independent_groups(map(negated, written.args) if either else written.args, scene)
    if len(groups) < 2 or not all(scene.random(*group) for group in groups):
        return None
    opening = withdrawn(scene.work)
    events = [all_of(*group) for group in groups]
    values = [chance(part, scene) for part in events]
    result = settled(1 - Mul(*values) if either else Mul(*values), scene.facts)
    products: list[Shown] = [times(*(scene.label("P", part) for part in events)), dotted(*values)]
    named, filled = (Minus(S.One, product) if either else product for product in products)
    lines = [Line(named, say("complement, independence" if either else "independence"))]
    if not any(holds(value, sympy.Piecewise) for value in values):
        lines.append(Line(filled, say("substitute")))
    lead_in(scene.work, say("Therefore"), *opening)
    scene.work.chain(scene.label("P", event), *lines, Line(result, say("simplify")))
    return result


def negated(event: Basic) -> Basic:
    return (
        call(event.negated.func, *event.args)
        if isinstance(event, Relational)
        else sympy.Not(event, evaluate=False)
    )


def _without_extremes(event: Basic) -> Basic:
    """max(X, Y) <= t is X <= t and Y <= t, and |X| is the maximum of X and -X."""
    replaced = {}
    for comparison in atoms(event, sympy.Lt, sympy.Le, sympy.Gt, sympy.Ge):
        for side, other in (comparison.args, comparison.args[::-1]):
            if isinstance(side, _EXTREMES) and not holds(other, *_EXTREMES):
                rivals = (side.args[0], -side.args[0]) if isinstance(side, sympy.Abs) else side.args
                every = isinstance(side, sympy.Min) != (side == comparison.lts)
                each = (substitute(comparison, {side: rival}) for rival in rivals)
                replaced[comparison] = call(sympy.And if every else sympy.Or, *each)
    return substitute(event, replaced)


def possible(value: Expr, scene: Scene) -> Expr:
    """The chance of the scene's event, which must not be zero. If it could be, that is a condition."""
    if value == 0:
        raise scene.impossible()
    if scene.event not in scene.work.attained:
        return as_a_divisor(value, f"the condition {typed(scene.event)} can happen", scene)
    scene.need(*_needed_for(value, scene))
    return settled(_where_not_zero(value), scene.facts)


def as_a_divisor(value: Expr, wanted: str, scene: Scene) -> Expr:
    """The value, with needs that keep it from the cases in which it is zero."""
    scene.need(*_needed_for(value, scene))
    if _ends_in_zero(value):
        outside = complement([case for pair in value.args[:-1] for case in cases_of(pair.cond)])
        if any(_can_hold(case, scene.facts) for case in outside):
            raise NoClosedForm(f"State assumptions under which {wanted}.")
    return settled(_where_not_zero(value), scene.facts)


def _needed_for(value: Expr, scene: Scene) -> list[Condition]:
    """What holds wherever the value is not zero."""
    if not (_ends_in_zero(value) or holds(value, *_COUNTING)):
        return []
    regions = [
        (*case, *countable(chance, scene.facts.given(*case)))
        for chance, case in opened(Part(value), symbols_of(value), scene.facts, (sympy.Piecewise,))
    ]
    return _shared(regions, scene)


def _ends_in_zero(value: Expr) -> bool:
    return isinstance(value, sympy.Piecewise) and value.args[-1].expr == 0


def _where_not_zero(value: Expr) -> Expr:
    if not _ends_in_zero(value):
        return value
    *others, last, _ = (pair.args for pair in value.args)
    return cases(*others, (last[0], S.true))


def _can_hold(case: Case, facts: Facts) -> bool:
    """A count that is at least 2 and is not 2 is at least 3, and so on through a table of its values."""
    for condition in case:
        if facts.decide(condition) is False:
            return False
        sides = (condition.expr, negative(condition.expr)) if condition.relation == "!=" else ()
        facts = facts.given(next((positive(u) for u in sides if facts.nonnegative(u)), condition))
    return True


def countable(chance: Expr, facts: Facts) -> Iterator[Condition]:
    """That no factor of the chance is zero, as C(n, k) and 1/(n - k)! are for k > n."""
    for base, exponent in Term.of(chance, facts).in_gammas().powers.items():
        if isinstance(base, sympy.gamma) and facts.positive(-exponent) and facts.is_integer(base.args[0]):
            yield plain(nonnegative(base.args[0] - 1), facts)


def _shared(regions: list[tuple[Condition, ...]], scene: Scene) -> list[Condition]:
    """The conditions that hold in every region. A continuous chance has fallen to zero on their boundary."""
    found = [c for case in regions for c in case if all(scene.facts.given(*r).decide(c) for r in regions)]
    return [positive(c.expr) if c.relation == ">=" and not scene.work.may_jump else c for c in found]
