"""The joint distribution of several functions of the variables, and whether they are independent."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

import sympy
from sympy import Basic, Expr, Mul, S, Symbol, Tuple

from symbayes.algebra.build import call, substitute
from symbayes.algebra.conditions import REALS, Condition, Support
from symbayes.algebra.facts import Facts
from symbayes.algebra.parts import Part, cells, opened, slices, undecided
from symbayes.algebra.solve import solutions
from symbayes.algebra.tidy import is_zero, tidy
from symbayes.display.step import Display, Line
from symbayes.display.tree import Equation, dotted, times
from symbayes.distributions.distribution import Distribution, Piece
from symbayes.errors import InputError, NoClosedForm
from symbayes.models.model import Factor
from symbayes.numeric.equivalence import compare
from symbayes.questions.changes import flat_pieces
from symbayes.questions.eliminate import average, point_by_point
from symbayes.questions.finite import tally
from symbayes.questions.independence import independent_groups, is_counted
from symbayes.questions.law import law
from symbayes.questions.probability import probability
from symbayes.questions.scene import Scene
from symbayes.questions.statements import density_display, listed


def joint_law(targets: Sequence[Expr], scene: Scene) -> Distribution:
    """Change variables to the targets one at a time, and integrate over whatever variables are left."""
    scene, work = scene.about(*targets), scene.work
    if scene.event is not S.true:
        raise NoClosedForm("No rule gives a joint distribution given an event.")
    inside = scene.with_supports(scene.factors)
    letters = [work.letter(t) if t.is_Symbol else work.fresh("u", "v", "w") for t in targets]
    counted = [inside.is_integer(scene.written_out(target)) for target in targets]
    for target, letter in zip(targets, letters, strict=True):
        if not inside.is_integer(scene.written_out(target)) and flat_pieces(target, scene):
            raise NoClosedForm(f"No rule gives a joint distribution of {target}, which has no density.")
        if not target.is_Symbol:
            work.say("Write {} for a value of {}.", letter, target)
    scene = replace(
        scene, stated=scene.stated.whole(*(y for y, whole in zip(letters, counted, strict=True) if whole))
    )
    steps, equations = list(work.steps), list(zip(map(scene.written_out, targets), letters, strict=True))
    parts = [
        found for part in _joint_density(scene) for found in _changed(part, equations, scene.variables, scene)
    ]
    work.steps = steps
    pieces = tuple(piece for part in parts for piece in _nested(part, letters, counted, scene.facts))
    joint = Distribution(tuple(letters), pieces, scene.facts)
    jacobian = "" if all(counted) or set(targets) <= set(scene.variables) else ", with its Jacobian,"
    work.say(
        "Writing the joint density in {}{} and leaving out any other variable gives",
        listed(letters),
        jacobian,
    )
    work.write(density_display(joint, work, scene.given))
    return joint


def _joint_density(scene: Scene) -> Iterator[Part]:
    laws = [factor.distribution for factor in scene.factors]
    for pieces in product(*(point_by_point(law, pairs=False) for law in laws)):
        ranges = zip(scene.variables, (s for piece in pieces for s in piece.supports), strict=True)
        yield Part(Mul(*(p.density for p in pieces)), tuple(c for x, s in ranges for c in s.conditions(x)))


def _changed(
    part: Part, equations: list[tuple[Expr, Symbol]], free: Sequence[Symbol], scene: Scene
) -> list[Part]:
    """The part times δ(g - y) for each equation, integrated over the free variables."""
    if not equations:
        lines = {x: REALS._replace(discrete=is_counted(x, scene)) for x in free}
        flat = (Distribution((x,), (Piece(S.One, (line,)),), normalised=False) for x, line in lines.items())
        return average([part], replace(scene, factors=tuple(map(Factor, flat))), "p", Tuple())
    (function, y), *later = equations
    if function == y:
        return _changed(part, later, [x for x in free if x != y], scene)
    if scene.facts.is_integer(y):
        hit = Part(part.value, (*part.conditions, Condition(function - y, "=")))
        return _changed(hit, later, free, scene)
    facts = scene.facts.given(*part.conditions)
    for x in reversed([x for x in free if function.has(x) and not is_counted(x, scene)]):
        roots = (
            solutions(function - y, x, facts)
            if not function.has(sympy.Max, sympy.Min, sympy.Piecewise)
            else None
        )
        if roots:
            rest = [other for other in free if other != x]
            return [
                found
                for moved, root in _at_the_roots(part, roots, x, y, scene.facts)
                for found in _changed(moved, [(substitute(g, {x: root}), z) for g, z in later], rest, scene)
            ]
    raise NoClosedForm(f"No rule solves {function} = {y} for one of the variables.")


def _at_the_roots(
    part: Part, roots: list[tuple[Expr, tuple[Condition, ...]]], x: Symbol, y: Symbol, facts: Facts
) -> Iterator[tuple[Part, Expr]]:
    for root, case in roots:
        value, conditions = part.substituted({x: root})
        left = undecided((*case, *conditions), facts)
        if left is not None and not any(c.relation == "=" for c in case):
            yield Part(value * tidy(call(sympy.Abs, root.diff(y)), facts.given(*left)), left), root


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
    both = probability(call(sympy.And, *events), scene)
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
    if not joint or any(mass.free_symbols for mass in joint.values()):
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
            scene.work.write(Display((Equation((scene.label("P", call(sympy.And, *events)), together)), own)))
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
