"""The distribution of a variable whose parents are unknown, or of a function of variables."""

from __future__ import annotations

from dataclasses import replace

import sympy
from sympy import Add, Expr, S, Symbol

from symbayes.algebra.build import call, cases, substitute
from symbayes.algebra.conditions import Condition, Support, conjunction
from symbayes.algebra.facts import Facts
from symbayes.algebra.parts import Part, cells, opened, slices, undecided
from symbayes.algebra.solve import cases_of, solutions
from symbayes.algebra.terms import Term
from symbayes.algebra.tidy import is_zero, tidy
from symbayes.display.step import Display, Line, say
from symbayes.display.tree import Equation, Filled, Plus, dotted
from symbayes.distributions.describe import describe
from symbayes.distributions.distribution import Distribution, Piece
from symbayes.distributions.recognise import recognise
from symbayes.errors import NoClosedForm, Undefined
from symbayes.models.model import Factor
from symbayes.questions.eliminate import average, gathered
from symbayes.questions.finite import tabulated
from symbayes.questions.normalising import scaled
from symbayes.questions.scene import Scene
from symbayes.questions.statements import density_display, listed


def alone(target: Expr, scene: Scene) -> tuple[Symbol, Scene]:
    """The target as the one variable of a scene of its own."""
    scene, work = scene.about(target), scene.work
    if scene.variables == (target,) and scene.event is S.true:
        return target, scene
    key = ("law", target, scene.given)
    if key not in work.known:
        name = target if target.is_Symbol else work.fresh("W", "V", "U")
        if name != target:
            work.say("Put {}.", Equation((name, target)))
            scene = replace(scene, definitions={**scene.definitions, name: scene.written_out(target)})
        work.known[key] = name, renamed(_law(name, scene), name)
    name, distribution = work.known[key]
    return name, replace(scene, factors=(Factor(distribution),), event=S.true, definitions={})


def law(target: Expr, scene: Scene) -> Distribution:
    return alone(target, scene)[1].factors[0].distribution


def renamed(distribution: Distribution, x: Symbol) -> Distribution:
    names = {distribution.variable: x}
    return replace(
        distribution, variables=(x,), pieces=tuple(p.substituted(names) for p in distribution.pieces)
    )


def _law(target: Symbol, scene: Scene) -> Distribution:
    if not scene.random(target):
        raise Undefined(f"{target} is not random here, so it has no distribution.")
    y = scene.work.letter(target)
    if target in scene.variables:
        return named(_marginal(target, y, scene), target, scene)
    return scene.work.first(
        lambda: tabulated(target, y, scene), lambda: named(_transformed(target, y, scene), target, scene)
    )


def _event_parts(scene: Scene) -> list[Part]:
    return [Part(S.One, case) for case in cases_of(scene.written_out(scene.event))]


def _marginal(x: Symbol, y: Symbol, scene: Scene) -> Distribution:
    """Integrate the joint density over every other variable."""
    discrete = next(
        f.distribution.pieces[0].supports[f.distribution.variables.index(x)].discrete
        for f in scene.factors
        if x in f.distribution.variables
    )
    parts = [part.substituted({x: y}) for part in _event_parts(scene)]
    factors = tuple(f._replace(distribution=_with_letter(f.distribution, x, y)) for f in scene.factors)
    lettered = replace(scene, factors=factors, stated=scene.stated.whole(y) if discrete else scene.stated)
    return _from_parts(average(parts, lettered, "p", y, keep=[y]), y, discrete, scene)


def _with_letter(distribution: Distribution, x: Symbol, y: Symbol) -> Distribution:
    variables = tuple(y if v == x else v for v in distribution.variables)
    return replace(
        distribution, variables=variables, pieces=tuple(p.substituted({x: y}) for p in distribution.pieces)
    )


def _transformed(target: Symbol, y: Symbol, scene: Scene) -> Distribution:
    """Solve target = y for one variable, change to y, and integrate over the others."""
    facts = scene.with_supports(scene.factors)
    function = scene.written_out(target)
    discrete = all(
        s.discrete
        for f in scene.factors
        if set(f.distribution.variables) & set(scene.random(target))
        for s in f.distribution.pieces[0].supports
    )
    whole = discrete and facts.is_integer(function)
    if discrete and not whole:
        raise NoClosedForm(f"{target} takes values that are not whole numbers, and too many to list.")
    scene = replace(scene, stated=scene.stated.whole(y) if whole else scene.stated)
    found: list[Part] = []
    for event in _event_parts(scene):
        marked = opened(Part(function + y, event.conditions), scene.variables, facts)
        for value, conditions in marked:
            found += _solved_branch(target, value - y, conditions, y, discrete, scene)
    return _from_parts(found, y, discrete, scene)


def _solved_branch(
    target: Symbol, function: Expr, conditions: tuple[Condition, ...], y: Symbol, discrete: bool, scene: Scene
) -> list[Part]:
    facts = scene.with_supports(scene.factors)
    parents = {x for factor in scene.factors for x in scene.parents(factor)}
    for i, (distribution, _) in reversed(list(enumerate(scene.factors))):
        x = distribution.variables[-1]
        if function.has(x) and x not in parents and distribution.pieces[0].supports[-1].discrete == discrete:
            roots = solutions(function - y, x, facts.given(*conditions))
            if roots:
                break
    else:
        if not scene.random(function) and not discrete:
            raise Undefined(
                f"{target} equals {function} with positive probability, so it has no density. Ask for its cdf."
            )
        raise NoClosedForm(f"No rule solves {function} = {y} for one of the variables.")
    others = [*scene.factors[:i], *scene.factors[i + 1 :]]
    outside = scene.with_supports(others)
    parts, terms = [], []
    for root, where in roots:
        if not discrete and any(c.relation == "=" for c in where):
            continue
        there = outside.given(*where)
        root = tidy(root, there)
        slope = S.One if discrete else tidy(call(sympy.Abs, root.diff(y)), there)
        whole = (
            [Condition(root - call(sympy.floor, root), "=")]
            if discrete and not there.is_integer(root)
            else []
        )
        terms.append((root, slope))
        for density, supports in distribution.pieces:
            inside = (
                c for v, s in zip(distribution.variables, supports, strict=True) for c in s.conditions(v)
            )
            moved = (c.substituted({x: root}) for c in (*inside, *conditions))
            left = undecided((*where, *moved, *whole), outside)
            if left is not None:
                parts.append(Part(substitute(density, {x: root}) * slope, left))
    _explain_change(target, y, x, terms, distribution, scene, alone=len(scene.variables) == 1)
    if len(distribution.variables) > 1:
        # The rest of a joint density is in the parts already, with its region.
        rest = Piece(
            S.One,
            tuple(Support(-S.Infinity, S.Infinity, s.discrete) for s in distribution.pieces[0].supports[:-1]),
        )
        others.insert(i, Factor(Distribution(distribution.variables[:-1], (rest,), normalised=False)))
    return average(parts, replace(scene, factors=tuple(others)), "p", y)


def _explain_change(
    target: Symbol,
    y: Symbol,
    x: Symbol,
    terms: list[tuple[Expr, Expr]],
    distribution: Distribution,
    scene: Scene,
    *,
    alone: bool,
) -> None:
    work, letter = scene.work, scene.work.letter(x)
    roots = listed([Equation((letter, root)) for root, _ in terms])
    if distribution.support.discrete:
        work.say("Now {} where {}.", Equation((target, y)), roots)
    else:
        slopes = list(dict.fromkeys(slope for _, slope in terms))
        work.say(
            "Now {} where {}, and the Jacobian of this change of variable is {}.",
            Equation((target, y)),
            roots,
            listed(slopes),
        )
    if alone and len(distribution.pieces) == 1:
        density = substitute(distribution.formula, {x: letter})
        changed = Plus(tuple(dotted(Filled(density, ((letter, root),)), slope) for root, slope in terms))
        if len(terms) == 1:
            work.chain(scene.label("p", y), Line(changed, say("change of variable")))


def _from_parts(parts: list[Part], y: Symbol, discrete: bool, scene: Scene) -> Distribution:
    facts = scene.facts.whole(y) if discrete else scene.facts
    line = Support(-S.Infinity, S.Infinity, discrete)
    parts = [
        smooth
        for part in parts
        for smooth in opened(part, [y], facts, (sympy.Piecewise, sympy.Max, sympy.Min))
    ]
    if len(parts) > 1 and not discrete:
        parts = cells(parts, facts, continuous=True)
    densities: dict[Support, list[Expr]] = {}
    for part in parts:
        for value, support, conditions in (
            slices(part, y, line, facts, split=False) if part.value != 0 else ()
        ):
            value = tidy(value, facts.given(*conditions).within(y, support))
            guarded = cases((value, conjunction(conditions)), (S.Zero, S.true))
            densities.setdefault(support, []).append(guarded)
    pieces = _mirrored([Piece(Add(*values), (support,)) for support, values in densities.items()], y, facts)
    if not pieces:
        raise Undefined("The condition has probability zero.")
    distribution = Distribution((y,), tuple(pieces), facts)
    if scene.event is S.true:
        return distribution
    chance = gathered(average(_event_parts(scene), scene.without_event(), "P", scene.event), scene)
    return scaled(distribution, 1 / chance, facts)


def _mirrored(pieces: list[Piece], y: Symbol, facts: Facts) -> list[Piece]:
    """Two halves of the line that mirror each other are one formula in |y - c|."""
    if len(pieces) == 2:
        (left, (below,)), (right, (above,)) = sorted(pieces, key=lambda p: p.supports[0].upper is S.Infinity)
        c = above.lower
        if below == Support(-S.Infinity, c) and above == Support(c, S.Infinity):
            if is_zero(substitute(left, {y: 2 * c - y}) - right, facts.within(y, above)):
                return [
                    Piece(
                        substitute(right, {y: c + call(sympy.Abs, y - c)}),
                        (Support(-S.Infinity, S.Infinity),),
                    )
                ]
    return pieces


def named(distribution: Distribution, target: Symbol, scene: Scene) -> Distribution:
    """Show the density, and say which family it belongs to, if any."""
    work, y = scene.work, distribution.variable
    work.letters[y] = y
    last = work.steps[-1]
    if len(distribution.pieces) == 1 and getattr(last, "left", None) == scene.label("p", y):
        work.chain(scene.label("p", y), Line(distribution.formula, say("tidy")))
    work.say("So")
    work.write(density_display(distribution, work, scene.given))
    if len(distribution.pieces) > 1:
        return distribution
    kernel = Term.of(distribution.formula, scene.facts.within(y, distribution.support)).split(y)[1].expr
    family = recognise(kernel, y, distribution.support, scene.facts)
    if family is None or not all(map(scene.facts.decide, family.facts.conditions)):
        return distribution
    statement, words = describe(family, target, scene.given, conditions=False)
    work.say("That is,")
    work.write(Display((statement,), end="," if words.template else "."))
    if words.template:
        work.say(words.template + ".", *words.formulas)
    return replace(family, pieces=distribution.pieces)
