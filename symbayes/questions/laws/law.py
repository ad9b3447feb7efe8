"""The distribution of a variable whose parents are unknown, or of a function of variables."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import combinations

import sympy
from sympy import Add, Expr, Mul, S, Symbol

from symbayes.algebra.build import call, substitute, sum_of
from symbayes.algebra.conditions import Support, conjunction
from symbayes.algebra.contents import holds
from symbayes.algebra.parts import Part, opened
from symbayes.algebra.rational import polynomial
from symbayes.calculus.derivative import derivative
from symbayes.calculus.special import is_endless
from symbayes.display.tree import Equation
from symbayes.distributions.distribution import Distribution
from symbayes.errors import NoClosedForm, Undefined
from symbayes.models.model import Factor
from symbayes.questions.integration.eliminate import average
from symbayes.questions.integration.phrases import withdrawn
from symbayes.questions.laws.assembly import assembled, named, renamed
from symbayes.questions.laws.chance import chance, indicator
from symbayes.questions.laws.changes import NoDensity, change_of, changed, flat_pieces, smooth_pieces
from symbayes.questions.laws.finite import tabulated
from symbayes.questions.laws.generating import sum_by_generating_function
from symbayes.questions.laws.independence import ancestors, independent_groups, is_counted
from symbayes.questions.laws.marginals import given_the_event, marginal
from symbayes.questions.working.scene import Scene

Way = Callable[[Symbol, Scene], Distribution | None]
_ASSOCIATIVE = (Add, Mul, sympy.Max, sympy.Min)


def alone(target: Expr, scene: Scene) -> tuple[Symbol, Scene]:
    """The target as the one variable of a scene of its own."""
    scene, work = scene.about(target), scene.work
    function = scene.written_out(target)
    if scene.variables == (function,) and scene.event is S.true:
        return function, scene
    key = ("law", function, scene.given)
    if key not in work.known:
        opening = withdrawn(work)
        name = target if target.is_Symbol else work.fresh("W", "V", "U")
        if name != target:
            work.say("Put {}.", Equation((name, target)))
            work.known["stands for", name] = target
            scene = replace(scene, definitions={**scene.definitions, name: function})
        work.known[key] = name, renamed(_law(name, scene), name)
        work.write(*opening)
    name, distribution = work.known[key]
    return name, replace(scene, factors=(Factor(distribution),), event=S.true, definitions={})


def alone_if_possible(target: Expr, scene: Scene) -> tuple[Symbol, Scene] | None:
    """None for a target that is partly discrete and partly continuous."""
    try:
        return alone(target, scene)
    except NoDensity:
        return None


def law(target: Expr, scene: Scene) -> Distribution:
    return alone(target, scene)[1].factors[0].distribution


def _law(target: Symbol, scene: Scene) -> Distribution:
    if not scene.random(target):
        raise Undefined(f"{target} is not random here, so it has no distribution.")
    return scene.work.first(*(partial(_whole, way, target, scene) for way in _ways(target, scene)))


def _whole(way: Way, target: Symbol, scene: Scene) -> Distribution | None:
    """A formula that holds for only some values of its own variable is no distribution."""
    before, facts = len(scene.work.needs), scene.facts
    if (found := way(target, scene)) is not None:
        y = found.variable
        needs = [need for need in scene.work.needs[before:] if holds(need.expr, y)]
        if needs and not all(map(facts.within(y, found.support).decide, needs)):
            raise NoClosedForm(f"The density of {target} was found for only a part of its range.")
    return found


def _ways(target: Symbol, scene: Scene) -> list[Way]:
    """The methods that suit the target, best first."""
    variables, facts = scene.random(target), scene.with_supports(scene.factors)
    counted = all(is_counted(x, scene) for x in variables)
    if target in variables:
        listed = any(
            _is_a_table(factor.distribution)
            for factor in scene.factors
            if target in factor.distribution.variables
        )
        return [tabulated, marginal] if listed else [marginal, tabulated]
    if all(map(facts.is_integer, smooth_pieces(target, scene))):
        return [_as_a_sum, tabulated, _by_its_mass, _in_steps]
    if counted:
        return [tabulated, _of_scattered_values]
    if flat := flat_pieces(target, scene):
        raise NoDensity(target, f"it equals {flat[0]}")
    if len(variables) > 2 or all(factor.distribution.name == "Normal" for factor in scene.factors):
        return [_as_a_sum, _in_steps, _by_a_change, _by_its_cdf]
    return [_by_a_change, _as_a_sum, _in_steps, _by_its_cdf]


def _is_a_table(distribution: Distribution) -> bool:
    return distribution.support.discrete and len(distribution.pieces) > 1


def _of_scattered_values(target: Symbol, scene: Scene) -> None:
    raise NoClosedForm(
        f"{target} takes values that are not whole numbers, and too many to list. "
        f"Ask for P({target} = t), or its cdf."
    )


def _as_a_sum(target: Symbol, scene: Scene) -> Distribution | None:
    """Only named families are likely to have generating functions that can be read back."""
    groups = independent_groups(Add.make_args(scene.written_out(target)), scene)
    names = {factor.distribution.name for factor in scene.factors}
    if scene.event is not S.true or sum(bool(scene.random(*group)) for group in groups) < 2:
        return None
    if names & {None, "Table", "Uniform", "DiscreteUniform"}:
        return None
    return sum_by_generating_function([sum_of(*group) for group in groups], target, scene)


def _by_its_mass(target: Symbol, scene: Scene) -> Distribution:
    """P(g = y), for a g with whole values."""
    y = scene.work.letter(target)
    subject, scene = _apart_from(y, target, replace(scene, stated=scene.stated.whole(y)))
    scene.work.may_jump = True

    def weighted(weights: list[Part]) -> list[Part]:
        hits = indicator(call(sympy.Eq, subject, y), scene)
        parts = [Part(value, hit.conditions + where) for hit in hits for value, where in weights]
        return average(parts, scene, "p", y, keep=[y])

    return given_the_event(weighted, target, scene, discrete=True)


def _apart_from(y: Symbol, target: Symbol, scene: Scene) -> tuple[Expr, Scene]:
    """A target such as s = X + Y is its own letter, so it is written out to free that letter."""
    if y != target:
        return target, scene
    definitions = {name: g for name, g in scene.definitions.items() if name != y}
    event = scene.written_out(scene.event)
    return scene.written_out(target), replace(scene, definitions=definitions, event=event)


def _by_a_change(target: Symbol, scene: Scene) -> Distribution | None:
    change = change_of(target, scene.work.letter(target), scene)
    if change is None:
        return None
    return given_the_event(lambda weights: changed(change, target, weights), target, scene, discrete=False)


def _by_its_cdf(target: Symbol, scene: Scene) -> Distribution | None:
    """Differentiate P(g <= y). The target has been seen to have no atoms, or the result would miss them."""
    if scene.event is not S.true or any(is_counted(x, scene) for x in scene.random(target)):
        return None
    y = scene.work.letter(target)
    inside = _range(target, scene).conditions(y)
    if inside:
        scene.work.say("Take {}.", conjunction(inside))
    subject, there = _apart_from(y, target, replace(scene, stated=scene.stated.given(*inside)))
    cdf = chance(call(sympy.Le, subject, y), there)
    slopes = [
        Part(derivative(value, y), inside + case) for value, case in opened(Part(cdf), [y], there.facts)
    ]
    scene.work.say("The density is the derivative of this.")
    return named(assembled(slopes, y, scene, discrete=False), target, scene)


def _range(target: Symbol, scene: Scene) -> Support:
    """Bounds on the target, where zero or the ends of the variables' supports can serve."""
    facts, pieces = scene.with_supports(scene.factors), smooth_pieces(target, scene)
    supports = (s for factor in scene.factors for piece in factor.distribution.pieces for s in piece.supports)
    ends = [end for s in supports for end in s[:2] if not is_endless(end) and not scene.random(end)]

    def bound(side: int) -> Expr:
        holding = (
            e for e in (*ends, S.Zero) if all(facts.nonnegative(side * (piece - e)) for piece in pieces)
        )
        return next(holding, -side * S.Infinity)

    return Support(bound(1), bound(-1))


def _in_steps(target: Symbol, scene: Scene) -> Distribution | None:
    """First find the distribution of a part of the function, such as the X + Y of X + Y + Z."""
    function, work = scene.written_out(target), scene.work
    hole = sympy.Dummy()
    for inner, outer in _splittings(function, hole):
        others = ancestors(call(sympy.Tuple, outer, scene.event), scene)
        separable = scene.random(outer) and others.isdisjoint(ancestors(inner, scene))
        if not separable or _is_plain(inner, scene):
            continue
        if (found := alone_if_possible(inner, scene.without_event())) is None:
            return None
        name, there = found
        kept = tuple(f for f in scene.factors if f.distribution.variable in others)
        definitions = {**scene.definitions, target: substitute(outer, {hole: name})}
        work.say("Then {}.", Equation((target, definitions[target])))
        return _law(target, replace(scene, factors=(*there.factors, *kept), definitions=definitions))
    return None


def _is_plain(expr: Expr, scene: Scene) -> bool:
    """A linear function of one variable, whose distribution would be no step forward."""
    variables = scene.random(expr)
    return not variables or (len(variables) == 1 and len(polynomial(expr, variables[0]) or ()) == 2)


def _splittings(function: Expr, hole: Expr) -> Iterator[tuple[Expr, Expr]]:
    """Each subexpression, and the function with a hole in its place. Of a long sum, two terms make one."""
    arguments = function.args if isinstance(function, (*_ASSOCIATIVE, sympy.Pow, sympy.Function)) else ()
    if isinstance(function, sympy.Piecewise):
        return
    if isinstance(function, _ASSOCIATIVE) and len(arguments) > 2:
        for pair in combinations(arguments, 2):
            rest = (argument for argument in arguments if argument not in pair)
            yield call(function.func, *pair), call(function.func, hole, *rest)
    for i, argument in enumerate(arguments):
        for inner, outer in ((argument, hole), *_splittings(argument, hole)):
            yield inner, call(function.func, *arguments[:i], outer, *arguments[i + 1 :])
