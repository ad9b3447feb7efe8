"""Events about a sample's greatest and least values that say the same thing of every member."""

from __future__ import annotations

from dataclasses import replace

import sympy
from sympy import Basic, Expr, S
from sympy.core.relational import Relational

from symbayes.algebra.build import one_minus, power, substitute
from symbayes.algebra.contents import atoms, holds
from symbayes.algebra.parts import settled
from symbayes.algebra.statistics import Greatest, Least, Statistic
from symbayes.display.step import Line, say
from symbayes.display.tree import Applied, Minus, Shown
from symbayes.questions.integration.normalising import proper
from symbayes.questions.laws.chance import negated, over_the_region
from symbayes.questions.laws.members import are_alike
from symbayes.questions.working.scene import Scene
from symbayes.questions.working.statements import define, introduce


def for_every_member(event: Basic, scene: Scene) -> Expr | None:
    """P(c < min(y) and max(y) < d) = P(c < y[i] < d)^n; or the complement of such an event."""
    written = scene.written_out(event)
    extremes = atoms(written, Statistic)
    scene = scene.about(event)
    if len({(s.index, s.size) for s in extremes}) != 1 or len(scene.factors) != 1:
        return None
    is_opposite = isinstance(written, Relational) and not _bounds_them_all(written, scene)
    of_all = negated(written) if is_opposite else written
    if not all(_bounds_them_all(bound, scene) for bound in sympy.And.make_args(of_all)):
        return None
    work, n = scene.work, next(iter(extremes)).size
    if not scene.facts.positive(n) or not all(are_alike(s, scene) for s in extremes):
        return None
    introduce(scene)
    scene = replace(scene, factors=(proper(scene.factors[0], scene),))
    define([name for name in work.model.definitions if holds(event, name)], work)
    one = substitute(of_all, {s: s.summand for s in extremes})
    work.say("The event {} exactly when {} for every member.", "fails" if is_opposite else "holds", one)
    every = power(over_the_region(one, scene), n)
    result = settled(one_minus(every) if is_opposite else every, scene.facts)
    shown: Shown = Applied(sympy.Pow, (scene.label("P", one), n))
    work.say("Therefore")
    work.chain(
        scene.label("P", event),
        Line(Minus(S.One, shown) if is_opposite else shown, say("independence")),
        Line(result, say("substitute")),
    )
    return result


def _bounds_them_all(bound: Basic, scene: Scene) -> bool:
    """Whether it puts a fixed bound above the maximum, or below the minimum."""
    if not isinstance(bound, sympy.Lt | sympy.Le | sympy.Gt | sympy.Ge):
        return False
    sides = ((bound.lts, Greatest, bound.gts), (bound.gts, Least, bound.lts))
    return any(
        isinstance(side, kind) and not holds(side.summand, Statistic) and not scene.random(other)
        for side, kind, other in sides
    )
