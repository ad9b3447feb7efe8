"""The normalizer of a kernel, and the unknown constant of a density."""

from __future__ import annotations

from dataclasses import replace

from sympy import Expr, S, Symbol

from symbayes.algebra.statistics import vector_of
from symbayes.algebra.tidy import tidy
from symbayes.calculus.integrate import Divergent
from symbayes.display.step import Line
from symbayes.display.tree import Equation, Over
from symbayes.errors import InputError
from symbayes.questions.normalising import mass, shown_normalised, unknown_constant
from symbayes.questions.scene import Scene
from symbayes.questions.statements import introduce


def constant(kind: str, subject: Symbol, scene: Scene) -> Expr:
    work = scene.work
    if kind == "value":
        factor = next(
            (f for f in scene.factors if unknown_constant(f.distribution, scene.facts, subject)), None
        )
        if factor is None:
            raise InputError(
                f"{subject} is not an overall factor of a stated density, as c is in p(x) = c*x^2, 0 < x < 1."
            )
    else:
        factor = next(
            f
            for f in scene.factors
            if subject in f.distribution.variables
            or vector_of(subject) in map(vector_of, f.distribution.variables)
        )
    distribution = factor.distribution
    introduce(replace(scene, factors=(factor,)), densities=True)
    facts = scene.with_supports(scene.about(*scene.parents(factor)).factors)
    inner, name = replace(scene, factors=()), work.fresh("Z")
    work.say("Call its total {}.", name)
    try:
        total = mass(distribution, inner, facts, name)
    except Divergent as reason:
        if kind == "value" or not reason.sign:
            raise
        work.say("{}.", str(reason).removesuffix("."))
        work.conclude(name, reason.sign * S.Infinity, boxed=True)
        return reason.sign * S.Infinity
    facts = facts.given(*work.needs)
    if kind == "value":
        work.say("A density needs {}, so", Equation((name, S.One)))
        work.chain(subject, Line(tidy(subject / total, facts), boxed=True))
        return tidy(subject / total, facts)
    work.conclude(name, total, boxed=True)
    work.say("The normalizing constant is {}.", Equation((Over(S.One, name), tidy(1 / total, facts))))
    shown_normalised(distribution, total, scene, facts)
    return total
