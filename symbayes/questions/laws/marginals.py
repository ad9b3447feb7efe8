"""Marginal distributions, and distributions given an event or an equation."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import sympy
from sympy import Expr, S, Symbol

from symbayes.algebra.build import substitute
from symbayes.algebra.parts import Part
from symbayes.algebra.typed import typed
from symbayes.distributions.distribution import Distribution
from symbayes.errors import InputError, NoClosedForm
from symbayes.models.model import Factor
from symbayes.questions.integration.eliminate import average, gathered
from symbayes.questions.laws.assembly import assembled, named, renamed
from symbayes.questions.laws.chance import chance, indicator, possible
from symbayes.questions.laws.changes import change_of
from symbayes.questions.laws.independence import is_counted
from symbayes.questions.working.scene import Scene


def marginal(x: Symbol, scene: Scene) -> Distribution:
    """Integrate the joint density over every other variable."""
    return given_the_event(lambda weights: _kept(weights, x, scene), x, scene, discrete=is_counted(x, scene))


def _kept(weights: list[Part], x: Symbol, scene: Scene) -> list[Part]:
    """The weights times the joint density, as a function of x's letter alone."""
    y = scene.work.letter(x)
    factors = tuple(f._replace(distribution=renamed(f.distribution, y, x)) for f in scene.factors)
    lettered = replace(
        scene, factors=factors, stated=scene.stated.whole(y) if is_counted(x, scene) else scene.stated
    )
    return average([part.substituted({x: y}) for part in weights], lettered, "p", y, keep=[y])


def given_the_event(
    weighted: Callable[[list[Part]], list[Part]], target: Symbol, scene: Scene, *, discrete: bool
) -> Distribution:
    """`weighted` gives the target's density times some weights. These are 1/P(event) on the scene's event."""
    weights = [Part(S.One)]
    if scene.event is not S.true:
        total = possible(chance(scene.event, scene.without_event()), scene)
        scene.work.say("On that event, the density is divided by this probability.")
        weights = [Part(1 / total, case) for _, case in indicator(scene.event, scene)]
    return named(
        assembled(weighted(weights), scene.work.letter(target), scene, discrete=discrete), target, scene
    )


def given_an_equation(scene: Scene) -> Scene:
    """Condition on the value of a continuous function of two variables, which leaves one of them free."""
    equation = scene.event
    if not isinstance(equation, sympy.Eq):
        return scene
    function, value = (equation.lhs - equation.rhs, S.Zero) if scene.random(equation.rhs) else equation.args
    if scene.with_supports(scene.factors).is_integer(scene.written_out(function)):
        if value.is_Symbol and not scene.facts.is_integer(value):
            raise InputError(
                f"{typed(function)} is a whole number, so {value} must be. State {value} in 0..oo, say."
            )
        return scene
    if all(is_counted(x, scene) for x in scene.random(function)):
        return scene
    free, y = replace(scene, event=S.true).about(function), sympy.Dummy()
    others = tuple(factor for factor in scene.factors if factor not in free.factors)
    change = None if any(free.parents(factor) for factor in others) else change_of(function, y, free)
    if change is None or len(change.roots) != 1 or len(change.rest.variables) != 1:
        raise NoClosedForm(f"No rule conditions on {typed(equation)}, which has probability zero.")
    (v,), root = change.rest.variables, substitute(change.roots[0].value, {y: value})
    parts = [part.substituted({y: value}) for part in change.parts([Part(S.One)])]
    distribution = _on_the_curve(parts, v, function, value, replace(change.rest, event=equation))
    definitions = {name: substitute(e, {change.x: root}) for name, e in scene.definitions.items()}
    factors = (Factor(renamed(distribution, v)), *others)
    return replace(free, factors=factors, definitions={**definitions, change.x: root})


def _on_the_curve(parts: list[Part], v: Symbol, function: Expr, value: Expr, scene: Scene) -> Distribution:
    """The joint density of v and the function, at this value of it, over the function's own density."""
    work, unconditional = scene.work, scene.without_event()
    work.say("The condition has probability zero, so we divide by the density of {} at {}.", function, value)
    total = possible(gathered(average(parts, unconditional, "p", value), unconditional), scene)
    weights = [Part(density / total, case) for density, case in parts]
    free = replace(scene, event=S.true)
    return named(
        assembled(_kept(weights, v, free), work.letter(v), free, discrete=is_counted(v, free)), v, free
    )
