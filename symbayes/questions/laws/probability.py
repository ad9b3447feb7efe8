"""The probability of an event about random variables, perhaps given another."""

from __future__ import annotations

from collections.abc import Callable

import sympy
from sympy import Basic, Expr, S, Symbol
from sympy.core.relational import Relational

from symbayes.algebra.build import all_of, call, difference, looks_negative, quotient, substitute
from symbayes.algebra.contents import atoms, holds, symbols_of
from symbayes.algebra.parts import settled
from symbayes.calculus.special import is_endless
from symbayes.display.step import Line, say
from symbayes.display.tree import Over
from symbayes.questions.integration.phrases import lead_in, withdrawn
from symbayes.questions.laws.chance import by_independence, over_the_region, possible
from symbayes.questions.laws.finite import counted
from symbayes.questions.laws.law import alone_if_possible
from symbayes.questions.working.scene import Scene

MOST_CASES_KEPT = 5


def probability(event: Basic, scene: Scene) -> Expr:
    if scene.event is not S.true:
        both = all_of(event, scene.event)
        return given_event(scene.label("P", event), "P", both, lambda there: probability(both, there), scene)
    key = ("P", event, scene.given)
    if key not in scene.work.known:
        scene.work.known[key] = _unconditional(event, scene.about(event))
    return scene.work.known[key]


def _unconditional(event: Basic, scene: Scene) -> Expr:
    """An equation, or an event about a named function or many variables, goes through a distribution."""
    if len(scene.variables) < 2:
        return over_the_region(event, scene)
    subject = _subject(event, scene)
    ways = [lambda: over_the_region(event, scene)]
    if subject is not None:
        named = subject in scene.definitions or isinstance(event, sympy.Eq)
        soon = named or len(scene.random(event)) > 2 or _is_normal(subject, scene)
        ways.insert(0 if soon else 1, lambda: _through_a_law(event, subject, scene))
        letters = symbols_of(event) - {*scene.variables, *scene.definitions}
        if soon and len(scene.variables) == 2 and letters and all(map(scene.facts.is_integer, letters)):
            ways[:0] = lambda: _unless_long(_through_a_law(event, subject, scene)), ways.pop()
    return scene.work.first(lambda: counted(event, scene), lambda: by_independence(event, scene), *ways)


def _unless_long(chance: Expr | None) -> Expr | None:
    """A table has a case for each value of a letter, where a sum over the region may give one formula."""
    return None if isinstance(chance, sympy.Piecewise) and len(chance.args) > MOST_CASES_KEPT else chance


def _is_normal(subject: Expr, scene: Scene) -> bool:
    return subject.is_Add and all(factor.distribution.name == "Normal" for factor in scene.factors)


def given_event(left: Expr, kind: str, subject: Basic, joint: Callable[[Scene], Expr], scene: Scene) -> Expr:
    """Divide by the probability of the scene's event. `joint` derives the numerator without it."""
    unconditional, opening = scene.without_event(), withdrawn(scene.work)
    bottom = possible(probability(scene.event, unconditional), scene)
    top = settled(joint(unconditional), scene.facts)
    result = top if is_endless(top) else settled(quotient(top, bottom), scene.facts)
    ratio = Over(unconditional.label(kind, subject), unconditional.label("P", scene.event))
    lines = [Line(ratio, say("conditioning on an event"))]
    if not holds(quotient(top, bottom), sympy.Piecewise):
        lines.append(Line(Over(top, bottom), say("substitute")))
    lead_in(scene.work, say("Therefore"), *opening)
    scene.work.chain(left, *lines, Line(result, say("simplify")))
    return result


def _subject(event: Basic, scene: Scene) -> Expr | None:
    """The one random quantity that the event is about: X - Y, for both X > Y + 1 and |X - Y| < w."""
    named = {*scene.variables, *scene.definitions}
    subjects = {s for s in named if holds(event, s)}
    if len(subjects) > 1:
        subjects = {_random_part(difference(c.lhs, c.rhs), named) for c in atoms(event, Relational)}
    return subjects.pop() if len(subjects) == 1 else None


def _random_part(expr: Expr, named: set[Symbol]) -> Expr:
    part = expr.as_independent(*named, as_Add=True)[1]
    inside = part.as_independent(*named, as_Add=False)[1]
    part = inside.args[0].as_independent(*named, as_Add=True)[1] if isinstance(inside, sympy.Abs) else part
    return -part if looks_negative(part) and not part.is_Add else part


def _through_a_law(event: Basic, subject: Expr, scene: Scene) -> Expr | None:
    if (found := alone_if_possible(subject, scene)) is None:
        return None
    name, there = found
    restated = {c: _restated(c, subject, name, scene) for c in atoms(event, Relational)}
    result = over_the_region(substitute(event, restated), there)
    scene.work.conclude(scene.label("P", event), result)
    return result


def _restated(comparison: Relational, subject: Expr, name: Symbol, scene: Scene) -> Basic:
    """The comparison, with the name in place of the subject."""
    rest = comparison.lhs - comparison.rhs - subject
    if not scene.random(rest):
        return call(comparison.func, name, -rest)
    gaps = {f.args[0]: f.args[0] - subject + name for f in atoms(comparison, sympy.Abs)}
    return substitute(comparison, {subject: name} if subject.is_Symbol or not gaps else gaps)
