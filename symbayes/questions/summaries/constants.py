"""The normalizer of a kernel, and the unknown constant of a density."""

from __future__ import annotations

from dataclasses import replace

from sympy import Expr, S, Symbol

from symbayes.algebra.build import reciprocal
from symbayes.algebra.conditions import Condition
from symbayes.algebra.contents import holds, symbols_of
from symbayes.algebra.facts import Facts
from symbayes.algebra.parts import Part, opened, undecided
from symbayes.algebra.solve import solutions
from symbayes.algebra.statistics import vector_of
from symbayes.algebra.tidy import tidy
from symbayes.calculus.integrate import Divergent
from symbayes.display.step import Line
from symbayes.display.tree import Equation, Over
from symbayes.errors import InputError, NoClosedForm, Undefined
from symbayes.models.model import Factor
from symbayes.questions.integration.normalising import (
    divided,
    given_its_parents,
    mass,
    of_a_table,
    operation,
    require_nonnegative,
    with_constant,
)
from symbayes.questions.working.scene import Scene
from symbayes.questions.working.statements import introduce


def constant(kind: str, subject: Symbol, scene: Scene) -> Expr:
    return _value(subject, scene) if kind == "value" else _normalizer(subject, scene)


def _introduced(factor: Factor, scene: Scene) -> tuple[Scene, Facts, Symbol]:
    """State the density. Its parents count as parameters, and its total gets a name."""
    introduce(replace(scene, factors=(factor,)))
    return replace(scene, factors=()), given_its_parents(factor, scene), scene.work.fresh("Z")


def _normalizer(x: Symbol, scene: Scene) -> Expr:
    holders = (f for f in scene.factors if vector_of(x) in map(vector_of, f.distribution.variables))
    if not x.is_Symbol or (factor := next(holders, None)) is None:
        raise InputError(f"normalizer takes the variable of a stated kernel, and {x} is not one.")
    work, kernel, (inner, facts, name) = scene.work, factor.distribution, _introduced(factor, scene)
    work.say("The density is the kernel divided by its {} {}.", operation(kernel), name)
    try:
        total = mass(kernel, inner, facts, name)
    except Divergent as reason:
        if not reason.sign:
            raise
        work.say("{}.", str(reason).removesuffix("."))
        work.conclude(name, reason.sign * S.Infinity, boxed=True)
        return reason.sign * S.Infinity
    work.conclude(name, total, boxed=True)
    if total != 0:
        inverse = tidy(reciprocal(total), facts.given(*work.needs))
        work.say("The normalizing constant is {}, and so", Equation((Over(S.One, name), inverse)))
    divided(kernel, total, inner, facts)
    return total


def _value(c: Symbol, scene: Scene) -> Expr:
    """The c at which a stated density adds up to 1."""
    for table in (f for f in scene.factors if f.distribution.name == "Table" and c in f.distribution.letters):
        introduce(replace(scene, factors=(table,)))
        if c in (found := of_a_table(table.distribution, scene)):
            return found[c]
    stated = (f for f in scene.factors if f.distribution.name is None and f.distribution.normalised)
    if (
        factor := next((f for f in stated if c in f.distribution.letters), None)
    ) is None or c in scene.variables:
        raise InputError(f"{c} is not a constant of a stated density, as c is in p(x) = c*x^2, 0 < x < 1.")
    work, density, (inner, facts, name) = scene.work, factor.distribution, _introduced(factor, scene)
    work.say("Its {} {} must be 1.", operation(density), name)
    value = _root(mass(density, inner, facts, name), c, facts.given(*work.needs))
    work.needs = [need.substituted({c: value}) for need in work.needs if symbols_of(need.expr) != {c}]
    require_nonnegative(with_constant(density, c, value), inner, facts.without(c))
    work.say("Setting {} gives", Equation((name, S.One)))
    work.chain(c, Line(value, boxed=True))
    return value


def _root(total: Expr, c: Symbol, facts: Facts) -> Expr:
    if not holds(total, c):
        raise Undefined(f"The density adds up to {total} whatever {c} is, so that does not settle {c}.")
    about_c, others = [fact for fact in facts.conditions if holds(fact.expr, c)], facts.without(c)
    roots = []
    for value, case in opened(Part(total), [c], facts):
        found = solutions(value - 1, c, facts.given(*case))
        if found is None:
            raise NoClosedForm(f"No rule solves {total} = 1 for {c}.")
        for root, conditions in found:
            there: tuple[Condition, ...] = (
                *conditions,
                *(k.substituted({c: root}) for k in (*about_c, *case)),
            )
            if undecided(there, others) is not None:
                roots.append(tidy(root, others))
    roots = list(dict.fromkeys(roots))
    if not roots:
        raise Undefined(f"The density adds up to {total}, and no allowed value of {c} makes that 1.")
    if len(roots) > 1:
        raise InputError(
            f"The density adds up to 1 for {c} = {' or '.join(map(str, roots))}. State a range for {c}."
        )
    return roots[0]
