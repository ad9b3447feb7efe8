"""Whether events, or functions of the variables, are independent."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product

import sympy
from sympy import Basic, Expr, Mul, S, Tuple

from symbayes.algebra.build import all_of, call
from symbayes.algebra.contents import symbols_of
from symbayes.algebra.facts import Facts
from symbayes.algebra.parts import Part, cells
from symbayes.algebra.tidy import is_zero, tidy
from symbayes.display.step import Display, Line, listed
from symbayes.display.tree import Equation, dotted, times
from symbayes.distributions.distribution import Distribution
from symbayes.errors import InputError, NoClosedForm
from symbayes.numeric.equivalence import compare
from symbayes.questions.laws.finite import tally
from symbayes.questions.laws.independence import independent_groups
from symbayes.questions.laws.joints import joint_law
from symbayes.questions.laws.law import law
from symbayes.questions.laws.probability import probability
from symbayes.questions.working.scene import Scene


def independent(operands: Sequence[Basic], scene: Scene) -> Basic:
    """Whether two events, or some functions of the variables, are independent."""
    work, events = scene.work, [not isinstance(operand, Expr) for operand in operands]
    if len(operands) < 2 or (any(events) and events != [True, True]):
        raise InputError(
            "Ask about variables, as in independent(X, Y), or two events: independent(X > 1, Y > X)."
        )
    if scene.event is S.true and len(independent_groups(operands, scene)) == len(operands):
        work.say("{} depend on no variable in common, so they are independent.", listed(operands))
        return S.true
    if all(events):
        holds = _events_multiply(operands, scene)
    else:
        holds = work.first(
            lambda: _tables_multiply(operands, scene), lambda: _densities_multiply(operands, scene)
        )
    work.say(
        "The two agree, so {} are independent."
        if holds
        else "The two differ, so {} are not independent in general.",
        listed(operands),
    )
    return S.true if holds else S.false


def _events_multiply(events: Sequence[Basic], scene: Scene) -> bool:
    both = probability(all_of(*events), scene)
    each = [probability(event, scene) for event in events]
    separate = tidy(Mul(*each), scene.facts)
    scene.work.say("On the other hand,")
    scene.work.chain(
        times(*(scene.label("P", event) for event in events)), Line(dotted(*each)), Line(separate)
    )
    return _agree([Part(both)], [Part(separate)], scene.facts, scene)


def _tables_multiply(targets: Sequence[Expr], scene: Scene) -> bool | None:
    """In a finite space, look for values whose joint probability is not the product of their own."""
    functions = Tuple(*map(scene.written_out, targets))
    joint, *margins = (tally(f, scene) or {} for f in (functions, *functions))
    if not joint or any(symbols_of(mass) for mass in joint.values()):
        return None
    for values in product(*map(sorted, margins)):
        together, each = (
            joint.get(Tuple(*values), S.Zero),
            [m[v] for m, v in zip(margins, values, strict=True)],
        )
        if not is_zero(together - Mul(*each), scene.facts):
            events = [call(sympy.Eq, *pair) for pair in zip(targets, values, strict=True)]
            own = Equation((times(*(scene.label("P", event) for event in events)), dotted(*each), Mul(*each)))
            scene.work.say("By listing the outcomes,")
            scene.work.write(Display((Equation((scene.label("P", all_of(*events)), together)), own)))
            return False
    scene.work.say(
        "For each combination of values, compare the joint probability with the product of their own."
    )
    return True


def _densities_multiply(targets: Sequence[Expr], scene: Scene) -> bool:
    joint = joint_law(targets, scene)
    facts = scene.facts.whole(
        *(y for y, s in zip(joint.variables, joint.pieces[0].supports, strict=True) if s.discrete)
    )
    margins = [
        [part.substituted({own.variable: y}) for part in _as_parts(own)]
        for own, y in zip((law(target, scene) for target in targets), joint.variables, strict=True)
    ]
    products = [
        Part(Mul(*(part.value for part in chosen)), sum((part.conditions for part in chosen), ()))
        for chosen in product(*margins)
    ]
    if len(products) == 1:
        value, conditions = products[0]
        named = times(*(scene.label("p", y) for y in joint.variables))
        scene.work.say("The product of the marginal densities is")
        scene.work.write(Display((Equation((named, tidy(value, facts.given(*conditions)))),), conditions))
    else:
        scene.work.say("Compare the joint distribution with the product of the marginal ones.")
    return _agree(_as_parts(joint), products, facts, scene)


def _as_parts(distribution: Distribution) -> list[Part]:
    return [
        Part(
            density,
            tuple(c for x, s in zip(distribution.variables, supports, strict=True) for c in s.conditions(x)),
        )
        for density, supports in distribution.pieces
    ]


def _agree(first: list[Part], second: list[Part], facts: Facts, scene: Scene) -> bool:
    """Equal if the algebra shows it, and unequal at a counterexample."""
    gaps = [*first, *(Part(-value, conditions) for value, conditions in second)]
    counted = bool(facts.integers - scene.work.model.facts.integers)
    left = [part for part in cells(gaps, facts, continuous=not counted) if part.value != 0]
    if all(is_zero(value, facts.given(*conditions)) for value, conditions in left):
        return True
    if any(compare(value, S.Zero, facts.given(*conditions)).counterexample for value, conditions in left):
        return False
    raise NoClosedForm("No rule decides whether the joint distribution is the product of the marginal ones.")
