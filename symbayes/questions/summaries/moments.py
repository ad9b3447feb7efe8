"""Variance, covariance and shape, from the moments."""

from __future__ import annotations

import sympy
from sympy import Basic, Expr, Pow, Rational, S

from symbayes.algebra.build import call, cases, exponential, power, product, square, substitute
from symbayes.algebra.conditions import Condition, positive
from symbayes.algebra.contents import holds
from symbayes.algebra.parts import settled
from symbayes.algebra.rational import polynomial
from symbayes.algebra.statistics import Statistic
from symbayes.algebra.tidy import tidy
from symbayes.display.step import Line, say
from symbayes.display.tree import Applied, Filled, Minus, Over, Shown, dotted, expression, plus, times
from symbayes.errors import NoClosedForm, Undefined
from symbayes.questions.laws.chance import as_a_divisor
from symbayes.questions.laws.independence import ancestors
from symbayes.questions.laws.probability import probability
from symbayes.questions.summaries.expectation import INFINITIES, expectation
from symbayes.questions.working.scene import Scene

TWO = S(2)


def _combine(left: Expr, formula: Shown, reason: str, values: dict[Expr, Expr], scene: Scene) -> Expr:
    """left = a formula in quantities already derived = that formula with their values = the result."""
    result = settled(substitute(expression(formula), values), scene.facts)
    filled = (
        []
        if any(holds(v, sympy.Piecewise) for v in values.values())
        else [Line(_filled(formula, values), say("substitute"), detail=True)]
    )
    scene.work.say("Therefore")
    scene.work.chain(left, Line(formula, say(reason)), *filled, Line(result, say("simplify")))
    return result


def _filled(formula: Shown, values: dict[Expr, Expr]) -> Shown:
    if isinstance(formula, Minus):
        return Minus(_filled(formula.left, values), _filled(formula.right, values))
    return Filled(expression(formula), tuple(values.items()))


def _lead_in(target: Expr, order: int, scene: Scene) -> None:
    if ("E", power(target, S(order)), scene.given) not in scene.work.known:
        scene.work.say(f"The {('mean', 'second moment', 'third moment', 'fourth moment')[order - 1]} is")


def _moment(target: Expr, order: int, scene: Scene, wanted: Expr) -> Expr:
    """E[target^order], which `wanted` needs to be finite."""
    _lead_in(target, order, scene)
    value = expectation(power(target, S(order)), scene)
    if value in INFINITIES:
        raise Undefined(
            f"{wanted} does not exist, since {scene.label('E', power(target, S(order)))} is infinite."
        )
    return value


def variance(target: Expr, scene: Scene) -> Expr:
    if not scene.random(target):
        return S.Zero
    scene, work = scene.about(target), scene.work
    key = ("Var", target, scene.given)
    if key not in work.known:
        work.known[key] = work.first(
            lambda: _total_variance(target, scene), lambda: _from_moments(target, scene)
        )
    return work.known[key]


def _from_moments(target: Expr, scene: Scene) -> Expr:
    left, first, second = (
        scene.label("Var", target),
        scene.label("E", target),
        scene.label("E", square(target)),
    )
    mean = _moment(target, 1, scene, left)
    _lead_in(target, 2, scene)
    mean_square = expectation(square(target), scene)
    if mean_square is S.Infinity:
        scene.work.conclude(left, mean_square)
        return mean_square
    formula = Minus(second, Applied(Pow, (first, TWO)))
    return _combine(left, formula, "variance from moments", {first: mean, second: mean_square}, scene)


def _total_variance(target: Expr, scene: Scene) -> Expr:
    """Var[Y] = E[Var[Y | θ]] + Var[E[Y | θ]], for a variable with random parents."""
    parents = scene.parents(scene.factors[-1])
    if (
        not parents
        or scene.event is not S.true
        or scene.random(target) != [*scene.factors[-1].distribution.variables]
    ):
        raise NoClosedForm("There is nothing to condition on.")
    inner, work = scene.holding(*parents), scene.work
    before = len(work.needs)
    spread, centre = variance(target, inner), expectation(target, inner)
    if spread in INFINITIES or any(scene.random(c.expr) for c in work.needs[before:]):
        raise NoClosedForm("The conditional variance is not always finite.")
    within, between = expectation(spread, scene), variance(centre, scene)
    if S.Infinity in (within, between):
        expectation(target, scene)
    result = settled(within + between, scene.facts)
    laws = plus(scene.label("E", inner.label("Var", target)), scene.label("Var", inner.label("E", target)))
    work.say("Therefore")
    work.chain(
        scene.label("Var", target),
        Line(laws, say("total variance")),
        Line(plus(scene.label("E", spread), scene.label("Var", centre)), say("the conditional moments")),
        Line(plus(within, between), say("substitute")),
        Line(result, say("simplify")),
    )
    return result


def deviation(target: Expr, scene: Scene) -> Expr:
    spread, left = variance(target, scene), scene.label("Var", target)
    if spread is S.Infinity:
        return spread
    return _combine(scene.label("SD", target), sympy.sqrt(left), "definition", {left: spread}, scene)


def covariance(x: Expr, y: Expr, scene: Scene) -> Expr:
    return scene.work.first(
        lambda: _by_regression(x, y, scene),
        lambda: _by_regression(y, x, scene),
        lambda: _by_products(x, y, scene),
    )


def _by_regression(x: Expr, y: Expr, scene: Scene) -> Expr | None:
    """Cov[X, Y] = b Var[X], where E[Y | X] = a + bX. XY must have one sign, or it may have no mean at all."""
    scene, work = scene.about(x, y), scene.work
    if scene.event is not S.true or scene.about(x).variables != (x,) or x not in ancestors(y, scene):
        return None
    written = scene.written_out(y)
    if (
        len(scene.variables) != 2
        or written == x
        or not scene.with_supports(scene.factors).nonnegative(x * written)
    ):
        return None
    inner, before = scene.holding(x), len(work.needs)
    line = polynomial(expectation(y, inner), x) if not holds(written, Statistic) else None
    if line is None or len(line) != 2 or any(holds(c.expr, x) for c in work.needs[before:]):
        return None
    if (spread := variance(x, scene)) is S.Infinity:
        return None
    slope, result = tidy(line[1], scene.facts), settled(line[1] * spread, scene.facts)
    work.say("Therefore")
    work.chain(
        scene.label("Cov", x, y),
        Line(scene.label("Cov", x, inner.label("E", y)), say("total covariance")),
        Line(dotted(slope, scene.label("Var", x)), say("the conditional mean is linear")),
        Line(dotted(slope, spread), say("substitute"), detail=True),
        Line(result, say("simplify")),
    )
    return result


def _by_products(x: Expr, y: Expr, scene: Scene) -> Expr:
    left = scene.label("Cov", x, y)
    labels = [scene.label("E", g) for g in (x, y, product(x, y))]
    values = {label: expectation(label.operands[0], scene) for label in labels}
    if infinite := [label for label, value in values.items() if value in INFINITIES]:
        raise Undefined(f"{left} does not exist, since {infinite[0]} is infinite.")
    return _combine(left, Minus(labels[2], times(*labels[:2])), "covariance from moments", values, scene)


def _spread(target: Expr, scene: Scene, wanted: Expr) -> Expr:
    """A variance to divide by."""
    value = variance(target, scene)
    if value == 0 or value is S.Infinity:
        spread = scene.label("Var", target)
        raise Undefined(f"{wanted} does not exist, since {spread} is {'0' if value == 0 else 'infinite'}.")
    if isinstance(value, sympy.Piecewise):
        return as_a_divisor(value, f"{scene.label('Var', target)} is not zero", scene)
    if scene.facts.nonnegative(value):
        scene.need(positive(value))
    return value


def correlation(x: Expr, y: Expr, scene: Scene) -> Expr:
    left, joint = scene.label("Corr", x, y), scene.label("Cov", x, y)
    spreads = {scene.label("Var", g): _spread(g, scene, left) for g in (x, y)}
    formula = Over(joint, sympy.sqrt(scene.label("Var", x) * scene.label("Var", y)))
    return _combine(left, formula, "definition", {**spreads, joint: covariance(x, y, scene)}, scene)


def shape(kind: str, target: Expr, scene: Scene) -> Expr:
    """The skewness or the excess kurtosis: a central moment over a power of the variance."""
    order, left = 3 if kind == "skewness" else 4, scene.label(kind, target)
    spread = _spread(target, scene, left)
    try:
        raw = {scene.label("E", target**k): _moment(target, k, scene, left) for k in range(1, order + 1)}
    except Undefined:
        # That the fourth moment is infinite says more than that the third has no value.
        _moment(target, order, scene, left)
        raise
    moments = [S.One, *(scene.label("E", target**k) for k in range(1, order + 1))]
    mean = moments[1]
    terms = [sympy.binomial(order, k) * moments[k] * (-mean) ** (order - k) for k in range(order, 1, -1)]
    central = scene.label("E", (target - mean) ** order)
    value = _combine(central, plus(*terms, (1 - order) * (-mean) ** order), "expand the power", raw, scene)
    ratio: Shown = Over(central, scene.label("Var", target) ** Rational(order, 2))
    formula = ratio if order == 3 else Minus(ratio, S(3))
    return _combine(left, formula, "definition", {central: value, scene.label("Var", target): spread}, scene)


def generating_function(target: Expr, t: Expr, scene: Scene) -> Expr:
    scene.work.say("The moment generating function is")
    value = expectation(exponential(product(t, target)), scene)
    if value is S.Infinity and scene.facts.decide(Condition(t, "!=")) is None:
        return cases((S.One, call(sympy.Eq, t, S.Zero)), (value, S.true))
    return value


def odds(event: Basic, scene: Scene) -> Expr:
    chance, value = scene.label("P", event), probability(event, scene)
    if value == 1:
        return S.Infinity
    if isinstance(value, sympy.Piecewise):
        odds_by_case = (S.Infinity if p == 1 else tidy(p / (1 - p), scene.facts) for p, _ in value.args)
        result = cases(*zip(odds_by_case, (test for _, test in value.args), strict=True))
        scene.work.conclude(scene.label("odds", event), result)
        return result
    return _combine(
        scene.label("odds", event), Over(chance, Minus(S.One, chance)), "definition", {chance: value}, scene
    )
