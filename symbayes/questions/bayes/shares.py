"""Single components of a Dirichlet or multinomial vector, found by merging all the others into one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import sympy
from sympy import Add, Basic, Expr, S, Symbol, Tuple

from symbayes.algebra.build import substitute, sum_of
from symbayes.algebra.conditions import positive
from symbayes.algebra.contents import holds, symbols_of
from symbayes.algebra.facts import Facts
from symbayes.algebra.rational import expand
from symbayes.algebra.statistics import Prod, Total, element, index_of, vector_of
from symbayes.display.step import Display, listed, say
from symbayes.display.tree import Equation
from symbayes.distributions.describe import describe
from symbayes.distributions.distribution import Distribution, Piece
from symbayes.distributions.family import Family, find
from symbayes.errors import NoClosedForm
from symbayes.models.model import Factor, Model, Plate
from symbayes.models.samples import numbering, running
from symbayes.questions.summaries.expectation import expectation
from symbayes.questions.working.naming import subject_of
from symbayes.questions.working.scene import Scene
from symbayes.questions.working.statements import density_display


def broken_off(exprs: Sequence[Basic], scene: Scene) -> Scene:
    """Put single variables in place of a vector of which only numbered components are asked about."""
    asked = symbols_of(substitute(Tuple(*exprs), scene.work.model.definitions))
    for factor in reversed(scene.factors):
        vector = factor.distribution
        if factor.plate or not (vector.name == "Dirichlet" or vector.simplex or _may_merge(factor, scene)):
            continue
        mentioned = asked.union(*(d.letters for d, _ in scene.factors))
        parts = sorted(
            (x for x in mentioned if vector_of(x) == vector_of(vector.variable)), key=lambda s: s.name
        )
        numbered = [x for x in parts if index_of(x).isdigit()]
        is_a_parent = any(d.letters.intersection(vector.variables) for d, _ in scene.factors)
        if numbered and numbered == parts and not is_a_parent:
            scene = (_with_sticks if vector.name == "Dirichlet" else _with_counts)(parts, factor, scene)
        elif numbered and vector.simplex:
            raise NoClosedForm(f"To ask this about {numbered[0]}, give the vector a fixed length.")
    return scene


def _may_merge(factor: Factor, scene: Scene) -> bool:
    """Whether it is a multinomial whose probabilities are fixed, and none of them zero."""
    vector = factor.distribution
    is_fixed = vector.name == "Multinomial" and not scene.parents(factor)
    return is_fixed and all(map(scene.facts.positive, vector.arguments[1].value))


def _with_counts(counts: list[Symbol], factor: Factor, scene: Scene) -> Scene:
    """Each count of a multinomial is binomial, in the trials and the probability that earlier ones leave."""
    (_, trials), (_, chances) = factor.distribution.arguments
    left, facts, binomials = S.One, scene.stated, []
    last: dict[Symbol, Expr] = {}
    if isinstance(chances, Tuple) and len(counts) == len(chances):
        *counts, rest = counts
        last[rest] = trials - sum_of(*counts)
    for count in counts:
        j = index_of(count)
        chance = chances[int(j) - 1] if isinstance(chances, Tuple) else element(chances.name, j)
        facts = facts.given(positive(chance), positive(left - chance))
        binomials.append(_family("Binomial").build((trials, chance / left), {}, variable=count, known=facts))
        trials, left = trials - count, left - chance
    statements = (
        describe(d, d.variable, (*counts[:j], *scene.given), conditions=False)[0]
        for j, d in enumerate(binomials)
    )
    scene.work.write(say("Merging the other categories leaves"), Display(tuple(statements)))
    factors = [f for f in scene.factors if f != factor]
    return replace(
        scene,
        factors=(*factors, *map(Factor, binomials)),
        stated=facts,
        definitions=_redefined(last, factor, scene),
    )


def next_outcome(z: Symbol, scene: Scene) -> Scene | None:
    """A categorical z whose shares are Dirichlet takes each value with the mean of that share."""
    if [d.name for d, _ in scene.factors] != ["Dirichlet", "Categorical"]:
        return None
    (vector, _), (outcome, plate) = scene.factors
    shares = (*vector.variables, *(value for _, value in vector.tied))
    if plate or outcome.arguments[0].value not in (subject_of(vector), Tuple(*shares), _named_shares(vector)):
        return None
    work, total = scene.work, _total_shape(vector, scene)
    own, rest, share = work.fresh("c", "r"), work.fresh("d", "s"), work.fresh("v", "w")
    facts = scene.stated.given(positive(own), positive(rest))
    stick = _beta(share, own, rest, facts)
    work.say(
        "The chance of an outcome is the mean of its share. If that share {} has the shape {} and the others "
        "{} in all, then {}.",
        *(share, own, rest, describe(stick, share, scene.given, conditions=False)[0]),
    )
    mean = expectation(share, replace(scene, factors=(Factor(stick),), stated=facts))

    def chance(shape: Expr) -> Expr:
        return substitute(mean, {own: shape, rest: total - shape})

    if vector.simplex is None:
        chances = [chance(shape) for shape in vector.arguments[0].value]
        found = _family("Categorical").build((chances,), {}, variable=z, known=scene.stated)
    else:
        index, size = vector.simplex.index, vector.simplex.size
        above, below = sympy.fraction(chance(_each(vector)))
        mass = Prod(above ** sympy.KroneckerDelta(index, z), index, size) / below
        found = Distribution((z,), (Piece(mass, (outcome.support,)),), scene.stated)
    work.write(say("So"), _statement(found, scene))
    return replace(scene, factors=(Factor(found),))


def _named_shares(vector: Distribution) -> Tuple:
    return Tuple(*vector.variables, *(last for last, _ in vector.tied))


def _statement(found: Distribution, scene: Scene) -> Display:
    if found.name is None:
        return density_display(found, scene.work, scene.given)
    return Display((describe(found, found.variable, scene.given, conditions=False)[0],))


def _family(name: str) -> Family:
    family = find(name)
    assert family is not None
    return family


def _beta(x: Symbol, own: Expr, others: Expr, facts: Facts) -> Distribution:
    return _family("Beta").build((own, others), {}, variable=x, known=facts)


def _with_sticks(shares: list[Symbol], factor: Factor, scene: Scene) -> Scene:
    """The first share is Beta(its shape, the others' total). The next is such a fraction of what is left."""
    work, vector, facts = scene.work, factor.distribution, scene.stated
    sticks: list[Distribution] = []
    definitions: dict[Symbol, Expr] = {}
    left, others = S.One, _total_shape(vector, scene)
    for share in shares:
        shape = _shape(vector, int(index_of(share)))
        others = expand(others - shape)
        if others == 0:
            definitions[share] = left
            break
        stick = work.fresh("v", "w", "u") if sticks else share
        facts = facts.given(positive(shape), positive(others))
        sticks.append(_beta(stick, shape, others, facts))
        definitions |= {share: left * stick} if stick != share else {}
        left *= 1 - stick
    _explain(sticks, definitions, scene)
    factors = [f for f in scene.factors if f != factor]
    return replace(
        scene,
        factors=(*map(Factor, sticks), *factors),
        stated=facts,
        definitions=_redefined(definitions, factor, scene),
    )


def _redefined(components: dict[Symbol, Expr], factor: Factor, scene: Scene) -> dict[Symbol, Expr]:
    """The scene's definitions with these for some components. The last is no longer tied to the rest."""
    tied, stated = dict(factor.distribution.tied), scene.work.model.definitions
    kept = {
        x: stated[x] if x in stated and holds(stated[x], *tied) else g
        for x, g in scene.definitions.items()
        if x not in tied
    }
    return {x: substitute(g, components) for x, g in kept.items()} | components


def _shape(vector: Distribution, j: int) -> Expr:
    ((_, shapes),) = vector.arguments
    if vector.simplex is None:
        return shapes[j - 1]
    each = _each(vector)
    return substitute(each, numbering(each, Plate(vector.simplex.index, vector.simplex.size), j))


def _each(vector: Distribution) -> Expr:
    """The k-th shape of a vector of symbolic length. A prior has only the vector's name."""
    ((_, shapes),) = vector.arguments
    assert vector.simplex is not None
    return element(shapes.name, vector.simplex.index) if shapes.is_Symbol and not index_of(shapes) else shapes


def _total_shape(vector: Distribution, scene: Scene) -> Expr:
    if vector.simplex is None:
        return sum_of(*vector.arguments[0].value)
    plate = Plate(vector.simplex.index, vector.simplex.size)
    terms = Add.make_args(_each(vector))
    return sum_of(*(_over_the_categories(term, plate, scene.work.model) for term in terms))


def _over_the_categories(term: Expr, plate: Plate, model: Model) -> Expr:
    """Counts add up to their number of trials."""
    trials = {d.variable: d.support.upper for d, _ in model.factors if d.simplex}
    if isinstance(term, Total) and isinstance(term.summand, sympy.KroneckerDelta):
        return term.size
    return trials.get(term, Total(term, *plate) if running(term, plate) else plate.size * term)


def _explain(sticks: list[Distribution], definitions: dict[Symbol, Expr], scene: Scene) -> None:
    statements = tuple(describe(d, d.variable, scene.given, conditions=False)[0] for d in sticks)
    if not definitions:
        scene.work.write(
            say("Merging shares of a Dirichlet vector adds their shapes, so"), Display(statements)
        )
        return
    scene.work.say(
        "Write {}. Merging shares of a Dirichlet vector adds their shapes, and how the rest divides is "
        "independent of its size, so independently",
        listed([Equation(pair) for pair in definitions.items()]),
    )
    scene.work.write(Display(statements))
