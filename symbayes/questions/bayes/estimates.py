"""Maximum likelihood, one parameter after another."""

from __future__ import annotations

from dataclasses import replace

import sympy
from sympy import Basic, Expr, Symbol, Tuple

from symbayes.algebra.build import call, exponential, product, substitute
from symbayes.algebra.conditions import REALS, Support, nonnegative, positive
from symbayes.algebra.contents import holds
from symbayes.algebra.parts import Slice
from symbayes.algebra.quantities import quantity
from symbayes.algebra.tidy import tidy
from symbayes.display.step import Line, say
from symbayes.display.tree import Equation
from symbayes.distributions.distribution import Piece
from symbayes.errors import NoClosedForm
from symbayes.questions.bayes.kernels import factored, is_tangled, kernel_of
from symbayes.questions.bayes.likelihood import Kernel, Likelihood
from symbayes.questions.bayes.squares import Square
from symbayes.questions.summaries.extrema import maximiser
from symbayes.questions.summaries.intervals import Implicit
from symbayes.questions.working.scene import Scene


def estimate(likelihood: Likelihood) -> Basic:
    """Each parameter is set to its best value given the rest, which leaves a likelihood of the rest alone."""
    kernel, left, work = likelihood.kernel(), list(likelihood.parameters), likelihood.scene.work
    found: dict[Basic, Basic] = {}
    while left:
        theta = min(left, key=lambda x: _turn(x, kernel))
        name = quantity("likelihood", *left)
        left.remove(theta)
        if left:
            work.say("Take {} first, with the rest held fixed.", theta)
        best, kernel = _maximised(theta, kernel, name, left)
        found = {**{x: substitute(value, {theta: best}) for x, value in found.items()}, theta: best}
        if left:
            kernel = kernel._replace(value=kernel_of(kernel.value, left, kernel.facts))
            work.say("With {},", Equation((theta, best)))
            work.chain(quantity("likelihood", *left), Line(kernel.value, say("substitute"), "∝"))
    work.facts = kernel.scene.stated.without(*likelihood.parameters) & work.model.facts
    values = [found[theta] for theta in likelihood.parameters]
    return values[0] if len(values) == 1 else Tuple(*values)


def _turn(theta: Symbol, kernel: Kernel) -> tuple[bool, bool]:
    """An end of the support goes first, and then a location."""
    return not any(holds(c.expr, theta) for c in kernel.conditions), kernel.along(theta).support != REALS


def _maximised(theta: Symbol, kernel: Kernel, name: Expr, others: list[Symbol]) -> tuple[Expr, Kernel]:
    """The best value of theta, and the kernel there."""
    stretch = kernel.along(theta)
    scene = replace(kernel.scene, stated=kernel.scene.stated.without(theta).given(*stretch.conditions))
    rest = Kernel(kernel.value, tuple(c for c in kernel.conditions if not holds(c.expr, theta)), scene)
    parts = factored(kernel.value, theta, scene.facts.within(theta, stretch.support))
    if stretch.support == REALS and (square := Square.of(parts, theta, scene.facts)):
        _at_the_centre(square, name, scene)
        remainder = exponential(square.remainder(parts.offset, scene.facts))
        return square.centre, rest._replace(value=product(parts.constant, remainder))
    if is_tangled(kernel.value, theta):
        raise Implicit(
            f"The data do not reduce to statistics free of {theta}, so its estimate has no formula."
        )
    before = len(scene.work.needs)
    try:
        best = _peak(theta, stretch, scene, name)
    except NoClosedForm as failure:
        raise Implicit(str(failure)) from None
    best = _clamped(best, theta, kernel, stretch.support, before)
    if any(holds(need.expr, *others) for need in scene.work.needs[before:]):
        raise NoClosedForm(f"Where the maximum in {theta} lies depends on the other parameters.")
    return best, rest._replace(value=substitute(kernel.value, {theta: best})) if others else rest


def _at_the_centre(square: Square, name: Expr, scene: Scene) -> None:
    scene.need(positive(square.weight))
    scene.work.say("As a function of {},", square.x)
    scene.work.chain(
        name, Line(square.collected(), say("collect in {}", square.x), "∝"), *square.completing()
    )
    scene.work.say("This is greatest where the square is zero.")


def _clamped(best: Expr, theta: Symbol, kernel: Kernel, support: Support, before: int) -> Expr:
    """A peak that may fall beyond an end which the parameter can take is moved to that end."""
    work, facts = kernel.scene.work, kernel.scene.stated
    turn = best
    for side, end, extreme in ((1, support.lower, sympy.Max), (-1, support.upper, sympy.Min)):
        if end.is_infinite or support.discrete or facts.positive(side * (theta - end)):
            continue
        within, outside = nonnegative(side * (turn - end)), facts.without(theta)
        needs = work.needs[before:]
        same = [c for c in needs if outside.given(within).decide(c) and outside.given(c).decide(within)]
        if same:
            work.needs[before:] = [c for c in needs if c not in same]
            work.say("If that point lies beyond {}, the maximum is at this end.", end)
            best = call(extreme, best, end)
    return best


def _peak(theta: Symbol, stretch: Slice, scene: Scene, name: Expr) -> Expr:
    """A formula that only falls or only rises between whole numbers does so along them too."""
    value, support, _ = stretch
    if support.discrete and not holds(value, sympy.gamma, sympy.factorial, sympy.binomial):
        between = support._replace(discrete=False)
        slope = scene.facts.within(theta, between).sign(tidy(value.diff(theta) / value, scene.facts))
        support = between if slope in (1, -1) else support
    return maximiser([Piece(value, (support,))], theta, scene, name)
