"""The joint distribution of several functions of the variables."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress, product
from typing import NamedTuple

import sympy
from sympy import Expr, Mul, S, Symbol, Tuple

from symbayes.algebra.build import call, substitute
from symbayes.algebra.conditions import REALS, Condition, Support
from symbayes.algebra.contents import holds
from symbayes.algebra.facts import Facts
from symbayes.algebra.parts import Part, opened, slices, undecided
from symbayes.algebra.solve import Case, solutions
from symbayes.algebra.tidy import tidy
from symbayes.display.step import listed, say
from symbayes.display.tree import Equation
from symbayes.distributions.distribution import Distribution, Piece
from symbayes.errors import NoClosedForm
from symbayes.models.model import Factor
from symbayes.questions.integration.eliminate import average, point_by_point
from symbayes.questions.integration.phrases import lead_in
from symbayes.questions.laws.independence import is_counted
from symbayes.questions.working.scene import Scene
from symbayes.questions.working.statements import density_display


class _Stage(NamedTuple):
    """A part of the joint density, in the new letters so far and the variables that are still `free`."""

    part: Part
    free: tuple[Symbol, ...]
    solved: dict[Symbol, Expr]
    jacobian: Expr = S.One


def joint_law(targets: Sequence[Expr], scene: Scene) -> Distribution:
    """Change variables to the targets one at a time, and integrate over whatever variables are left."""
    scene, work = scene.about(*targets), scene.work
    if scene.event is not S.true:
        raise NoClosedForm("No rule gives a joint distribution given an event.")
    if len(scene.factors) == 1 and scene.variables == tuple(targets):
        return scene.factors[0].distribution
    inside = scene.with_supports(scene.factors)
    letters = [_letter(target, scene) for target in targets]
    counted = [inside.is_integer(scene.written_out(target)) for target in targets]
    scene = replace(scene, stated=scene.stated.whole(*compress(letters, counted)))
    stages = [_Stage(part, scene.variables, {}) for part in _joint_density(scene)]
    for target, y in zip(targets, letters, strict=True):
        stages = [after for stage in stages for after in _changed(stage, target, y, scene)]
    steps = list(work.steps)
    parts = [part for stage in stages for part in _without_the_rest(stage, scene)]
    work.steps = steps
    pieces = tuple(piece for part in parts for piece in _nested(part, letters, counted, scene.facts))
    joint = Distribution(tuple(letters), pieces, scene.facts)
    _explain(stages, joint, scene)
    return joint


def _letter(target: Expr, scene: Scene) -> Symbol:
    if target.is_Symbol:
        return scene.work.letter(target)
    letter = scene.work.fresh("u", "v", "w")
    scene.work.say("Write {} for a value of {}.", letter, target)
    return letter


def _joint_density(scene: Scene) -> Iterator[Part]:
    laws = [factor.distribution for factor in scene.factors]
    for pieces in product(*(point_by_point(law, most=0) for law in laws)):
        ranges = zip(scene.variables, (s for piece in pieces for s in piece.supports), strict=True)
        yield Part(Mul(*(p.density for p in pieces)), tuple(c for x, s in ranges for c in s.conditions(x)))


def _changed(stage: _Stage, target: Expr, y: Symbol, scene: Scene) -> Iterator[_Stage]:
    """The stage times δ(target - y)."""
    part, function = stage.part, substitute(scene.written_out(target), stage.solved)
    if function == y:
        yield stage._replace(free=tuple(x for x in stage.free if x != y))
        return
    if scene.facts.is_integer(y):
        yield stage._replace(part=Part(part.value, (*part.conditions, Condition(function - y, "="))))
        return
    x, roots = _solved(function, y, stage, scene)
    for root, case in roots:
        value, conditions = part.substituted({x: root})
        left = undecided((*case, *conditions), scene.facts)
        if left is not None and not any(c.relation == "=" for c in case):
            slope = tidy(call(sympy.Abs, root.diff(y)), scene.facts.given(*left))
            solved = {old: substitute(e, {x: root}) for old, e in stage.solved.items()} | {x: root}
            free = tuple(other for other in stage.free if other != x)
            yield _Stage(
                Part(value * slope, left), free, solved, substitute(stage.jacobian, {x: root}) * slope
            )


def _solved(function: Expr, y: Symbol, stage: _Stage, scene: Scene) -> tuple[Symbol, list[tuple[Expr, Case]]]:
    """A free variable, and its values at which the function is y. The function must be nowhere flat."""
    facts = scene.facts.given(*stage.part.conditions)
    counts = [x for x in stage.free if is_counted(x, scene)]
    smooth = not holds(function, sympy.Max, sympy.Min, sympy.Piecewise, *counts)
    for x in reversed(stage.free) if smooth else ():
        if holds(function, x) and (roots := solutions(function - y, x, facts)):
            return x, roots
    raise NoClosedForm(f"No rule solves {function} = {y} for one of the variables.")


def _without_the_rest(stage: _Stage, scene: Scene) -> list[Part]:
    """Integrate over the free variables, whose densities and regions are in the part already."""
    lines = {x: REALS._replace(discrete=is_counted(x, scene)) for x in stage.free}
    flat = (Distribution((x,), (Piece(S.One, (line,)),), normalised=False) for x, line in lines.items())
    return average([stage.part], replace(scene, factors=tuple(map(Factor, flat))), "p", Tuple())


def _explain(stages: list[_Stage], joint: Distribution, scene: Scene) -> None:
    work, (part, free, solved, jacobian) = scene.work, stages[0]
    facts = scene.facts.given(*part.conditions)
    moves = [Equation((work.letter(x), tidy(e, facts))) for x, e in solved.items() if e != work.letter(x)]
    if moves:
        opening = "Solving gives" if len(stages) == 1 else "One branch of the solution is"
        work.say("{} {}, with Jacobian {}.", opening, listed(moves), tidy(jacobian, facts))
    lead_in(work, say("Averaging over {},", listed(free)) if free else None, say("The joint density is"))
    work.write(density_display(joint, work, scene.given))


def _nested(part: Part, letters: Sequence[Symbol], counted: Sequence[bool], facts: Facts) -> Iterator[Piece]:
    """The part's region as supports, each in terms of the letters before it."""
    if not letters:
        if part.conditions:
            raise NoClosedForm("The region of this joint density depends on its parameters in several ways.")
        yield Piece(part.value, ())
        return
    *earlier, y = letters
    line = Support(-S.Infinity, S.Infinity, counted[-1])
    for smooth in opened(part, letters, facts, (sympy.Piecewise,)):
        for value, support, conditions in slices(smooth, y, line, facts):
            tidied = tidy(value, facts.given(*conditions).within(y, support))
            for density, supports in _nested(Part(tidied, conditions), earlier, counted[:-1], facts):
                yield Piece(density, (*supports, support))
