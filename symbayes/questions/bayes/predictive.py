"""The distribution of variables whose parents are unknown, before or after any data."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from sympy import Piecewise, Symbol

from symbayes.algebra.contents import holds
from symbayes.algebra.facts import Facts
from symbayes.algebra.tidy import size, tidy
from symbayes.display.step import Chain, Display, say
from symbayes.distributions.describe import describe
from symbayes.distributions.distribution import Argument, Distribution, Piece
from symbayes.distributions.recognise import recognise
from symbayes.errors import NoClosedForm
from symbayes.models.model import Factor
from symbayes.questions.bayes.evidence import evidence
from symbayes.questions.bayes.joint import names_of
from symbayes.questions.bayes.kernels import kernel_of
from symbayes.questions.working.conclusion import LONGEST_SPELLED_OUT
from symbayes.questions.working.naming import LONGEST_ARGUMENT, with_values
from symbayes.questions.working.scene import Scene


def is_smooth(variables: Sequence[Symbol], scene: Scene) -> bool:
    """Whether the variables have continuous ancestors, and no support moves with any of these."""
    ancestors = [x for x in scene.variables if x not in variables]
    for distribution, plate in scene.factors:
        is_own = not set(variables).isdisjoint(distribution.variables)
        if plate or len(distribution.pieces) > 1 or (distribution.support.discrete and not is_own):
            return False
        if is_own != set(variables).issuperset(distribution.variables):
            return False
        moving = [x for x in (ancestors if is_own else scene.variables) if x not in distribution.variables]
        if any(holds(end, *moving) for _, supports in distribution.pieces for s in supports for end in s[:2]):
            return False
    return bool(ancestors)


def compounded(variables: Sequence[Symbol], scene: Scene, *, final: bool) -> Scene:
    """The scene of these variables alone. They must be smooth, and all the others their ancestors.

    A `final` density is boxed, unless it has a name to be boxed by.
    """
    work = scene.work
    letters = {x: work.letter(x) for x in variables}
    factors = tuple(
        Factor(with_values(d, {x: v for x, v in letters.items() if x != v})) for d, _ in scene.factors
    )
    lettered, values = replace(scene, factors=factors), list(letters.values())
    density, learned = evidence(values, scene.label("p", *names_of(values, lettered)), lettered)
    if holds(density, Piecewise):
        raise NoClosedForm("The density is in pieces.")
    scene = replace(scene, stated=learned.stated.without(*values))
    own = [d for d, _ in factors if d.variable in values]
    if own[0].simplex:
        found = Distribution(tuple(values), (), scene.facts, simplex=own[0].simplex._replace(density=density))
    else:
        supports = tuple(support for d in own for support in d.pieces[0].supports)
        tied = tuple(pair for d in own for pair in d.tied)
        found = Distribution(tuple(values), (Piece(density, supports),), scene.facts, tied=tied)
    if len(values) == 1 and not found.simplex:
        found = _named(found, variables[0], scene, like=own[0])
    if final and found.name is None and isinstance(last := work.steps[-1], Chain):
        work.conclude(last.left, density, boxed=True)
    return replace(scene, factors=(Factor(with_values(found, {v: x for x, v in letters.items() if x != v})),))


def _named(found: Distribution, target: Symbol, scene: Scene, like: Distribution) -> Distribution:
    """Say which family the density belongs to, if any."""
    work, x, support = scene.work, found.variable, found.support
    work.shown_facts = work.shown_facts.within(x, support)
    kernel = kernel_of(found.formula, [x], scene.facts.within(x, support))
    family = recognise(
        kernel, x, support, scene.facts, like if like.name in ("Normal", "LogNormal") else None
    )
    if family is None or not all(map(scene.facts.decide, family.facts.conditions)):
        return found
    family = replace(family, arguments=tuple(_shorter(a, family.facts) for a in family.arguments))
    in_full = with_values(family, work.names)
    is_short = sum(size(value) for _, value in in_full.arguments) <= LONGEST_SPELLED_OUT
    statement, words = describe(in_full if is_short else family, target, scene.given, conditions=False)
    work.write(say("That is,"), Display((statement,), end="," if words.template else "."))
    if words.template:
        work.say(words.template + ".", *words.formulas)
    return replace(family, pieces=found.pieces)


def _shorter(argument: Argument, facts: Facts) -> Argument:
    keyword, value = argument
    if size(value) <= LONGEST_ARGUMENT:
        return argument
    return Argument(keyword, min(value, tidy(value, facts), key=size))
