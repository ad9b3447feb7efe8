"""The probability of an event about random variables."""

from __future__ import annotations

from collections.abc import Callable

import sympy
from sympy import Basic, Expr, S
from sympy.core.relational import Relational

from symbayes.algebra.build import call, cases, substitute
from symbayes.algebra.conditions import positive
from symbayes.algebra.parts import Part, settled, undecided
from symbayes.algebra.solve import cases_of, complement
from symbayes.display.step import Line, say
from symbayes.display.tree import Over
from symbayes.errors import NoClosedForm, Undefined
from symbayes.questions.eliminate import average, gathered
from symbayes.questions.finite import counted
from symbayes.questions.law import alone
from symbayes.questions.scene import Scene


def probability(event: Basic, scene: Scene) -> Expr:
    if scene.event is not S.true:
        both = call(sympy.And, event, scene.event)
        return given_event(scene.label("P", event), "P", both, lambda there: probability(both, there), scene)
    scene, work = scene.about(event), scene.work
    key = ("P", event, scene.given)
    if key not in work.known:
        ways = [lambda: _over_the_region(event, scene)]
        if len(scene.variables) > 1:
            through_law = [lambda: _through_a_law(event, scene)]
            named = event.free_symbols & {*scene.variables, *scene.definitions}
            ways = (
                through_law + ways
                if len(named) == 1 and named <= {*scene.definitions}
                else ways + through_law
            )
            ways.insert(0, lambda: counted(event, scene))
        work.known[key] = work.first(*ways)
    return work.known[key]


def given_event(left: Expr, kind: str, subject: Basic, joint: Callable[[Scene], Expr], scene: Scene) -> Expr:
    """Divide by the probability of the scene's event. `joint` derives the numerator without that condition."""
    unconditional = scene.without_event()
    chance = _possible(probability(scene.event, unconditional), scene)
    top = settled(joint(unconditional), scene.facts)
    result = settled(top / chance, scene.facts)
    ratio = Over(unconditional.label(kind, subject), unconditional.label("P", scene.event))
    scene.work.say("Therefore")
    scene.work.chain(
        left,
        Line(ratio, say("conditioning on an event")),
        *([] if top.has(sympy.Piecewise) else [Line(Over(top, chance), say("substitute"))]),
        Line(result, say("tidy")),
    )
    return result


def _possible(chance: Expr, scene: Scene) -> Expr:
    """The chance of a condition, with the need that it is not zero."""
    if chance == 0:
        raise Undefined(f"The condition {scene.event} has probability zero.")
    if isinstance(chance, sympy.Piecewise) and chance.args[-1].expr == 0:
        regions = [case for pair in chance.args[:-1] for case in cases_of(pair.cond)]
        shared = [
            c for case in regions for c in case if all(scene.facts.given(*r).decide(c) for r in regions)
        ]
        scene.need(*(positive(c.expr) if c.relation == ">=" and not scene.work.summed else c for c in shared))
        chance = cases(*(pair.args for pair in chance.args[:-2]), (chance.args[-2].expr, S.true))
        if any(undecided(case, scene.facts) is not None for case in complement(regions)):
            raise NoClosedForm(f"State assumptions under which the condition {scene.event} can happen.")
    return settled(chance, scene.facts)


def _over_the_region(event: Basic, scene: Scene) -> Expr:
    parts = [Part(S.One, case) for case in cases_of(scene.written_out(event))]
    result = gathered(average(parts, scene, "P", event), scene)
    scene.work.conclude(scene.label("P", event), result)
    return result


def _through_a_law(event: Basic, scene: Scene) -> Expr:
    """Where the event is about one quantity, find the distribution of that quantity first."""
    named = {*scene.variables, *scene.definitions}
    comparisons = sorted(event.atoms(Relational), key=sympy.default_sort_key)
    subjects = event.free_symbols & named
    if len(subjects) > 1:
        subjects = {_random_part(c.lhs - c.rhs, named) for c in comparisons}
    if len(subjects) > 1:
        raise NoClosedForm("No closed form was found for the probability of this region.")
    (subject,) = subjects
    name, there = alone(subject, scene)
    restated = {c: call(c.func, c.lhs - c.rhs - subject + name, S.Zero) for c in comparisons}
    moved = event if name == subject else substitute(event, restated)
    if name != subject and any(scene.random(c) for c in restated.values()):
        moved = substitute(event, {subject: name})
    result = _over_the_region(moved, there)
    scene.work.conclude(scene.label("P", event), result)
    return result


def _random_part(expr: Expr, named: set[sympy.Symbol]) -> Expr:
    """X - Y, of both X - Y - 1 and |X - Y| - w."""
    part = expr.as_independent(*named, as_Add=True)[1]
    inside = part.as_independent(*named, as_Add=False)[1]
    return inside.args[0] if isinstance(inside, sympy.Abs) else part
