"""The model's densities as functions of the unknowns, with the data put in."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import sympy
from sympy import Basic, Expr, Mul, S, Symbol

from symbayes.algebra.build import cases, difference, power, product, substitute, sum_of
from symbayes.algebra.conditions import Condition, Support, conjunction, nonnegative, positive
from symbayes.algebra.contents import atoms, holds, symbols_of
from symbayes.algebra.facts import Facts
from symbayes.algebra.quantities import Quantity, quantity
from symbayes.algebra.solve import Case
from symbayes.algebra.statistics import Greatest, Least, Mean, Total, index_of, vector_of
from symbayes.distributions.distribution import Distribution
from symbayes.errors import Undefined
from symbayes.models.data import known_values
from symbayes.models.model import Factor
from symbayes.questions.integration.eliminate import is_degenerate, point_by_point
from symbayes.questions.working.naming import subject_of
from symbayes.questions.working.scene import Scene, Working, hulls
from symbayes.questions.working.statements import whole


class Sheet(NamedTuple):
    """One summand of a joint density, which counts where the conditions hold, on the unknowns' supports."""

    value: Expr
    conditions: Case = ()
    supports: Mapping[Symbol, Support] = {}

    def involves(self, x: Symbol) -> bool:
        return x in self.supports or holds(self.value, x) or any(holds(c.expr, x) for c in self.conditions)


class Density(NamedTuple):
    """A sum of sheets, and what the working calls it: p(y | θ)."""

    label: Quantity
    sheets: list[Sheet]


def multiplied(joints: Iterable[list[Sheet]]) -> list[Sheet]:
    return [
        Sheet(
            product(*(sheet.value for sheet in choice)),
            tuple(c for sheet in choice for c in sheet.conditions),
            {x: support for sheet in choice for x, support in sheet.supports.items()},
        )
        for choice in itertools.product(*joints)
    ]


def sheets(factor: Factor, unknowns: Sequence[Symbol]) -> list[Sheet]:
    """One member of the factor. An end that moves with another unknown becomes a condition."""
    distribution = factor.distribution
    if distribution.simplex:
        own = {x: distribution.support for x in distribution.variables if x in unknowns}
        return [Sheet(distribution.simplex.density, (), own)]
    if distribution.variable in unknowns and is_degenerate(distribution.pieces[0].density):
        distribution = replace(distribution, pieces=tuple(point_by_point(distribution)))
    in_pieces = len({piece.supports for piece in distribution.pieces}) > 1
    if in_pieces and factor.plate and (single := _as_one_product(distribution, unknowns)) is not None:
        return [Sheet(single)]
    if distribution.name == "Categorical" and factor.plate and distribution.variable not in unknowns:
        return [Sheet(_last_by_difference(distribution))]
    found = []
    for density, supports in distribution.pieces:
        ranges = dict(zip(distribution.variables, supports, strict=True))
        own = {x: loosened(support, unknowns, distribution) for x, support in ranges.items() if x in unknowns}
        conditions = [
            c
            for x, support in ranges.items()
            if own.get(x) != support
            for c in support.conditions(x, closed=x not in unknowns and not in_pieces)
            if in_pieces or _moves(c, x, unknowns)
        ]
        found.append(
            Sheet(density, tuple(dict.fromkeys((*conditions, *_choosable(density, unknowns, factor)))), own)
        )
    return found


def _last_by_difference(categorical: Distribution) -> Expr:
    """The last category is the one that no other is, so that the counts of a sample add up to its size."""
    mass, x, size = categorical.formula, categorical.variable, categorical.support.upper
    if not size.is_Integer:
        return mass
    others = [
        delta for delta in atoms(mass, sympy.KroneckerDelta) if x in delta.args and size not in delta.args
    ]
    last = atoms(mass, sympy.KroneckerDelta).difference(others)
    return substitute(mass, dict.fromkeys(last, 1 - sympy.Add(*others))) if len(others) == size - 1 else mass


def _as_one_product(distribution: Distribution, unknowns: Sequence[Symbol]) -> Expr | None:
    """Each piece to the power 1 or 0, according as the observation lies in it. A sample then counts them."""
    x, supports = distribution.variable, [support for _, (support, *_) in distribution.pieces]
    if distribution.parts or len(distribution.variables) > 1 or x in unknowns:
        return None
    if any(holds(end, *unknowns) for support in supports for end in support[:2]):
        return None
    return product(*(power(density, _indicator(x, support)) for density, (support,) in distribution.pieces))


def _indicator(x: Symbol, support: Support) -> Expr:
    """An end that two intervals share belongs to the upper one."""
    lower, upper, discrete = support
    if discrete and lower == upper:
        return sympy.KroneckerDelta(lower, x, evaluate=False)
    above = Support(lower, S.Infinity).conditions(x, closed=True)
    below = Support(S.NegativeInfinity, upper, discrete).conditions(x)
    return cases((S.One, conjunction((*above, *below))), (S.Zero, S.true))


def _moves(bound: Condition, x: Symbol, unknowns: Sequence[Symbol]) -> bool:
    """Whether the end in this bound on x holds an unknown."""
    return all(holds(move(bound.expr, x), *unknowns) for move in (difference, sum_of))


def _choosable(mass: Expr, unknowns: Sequence[Symbol], factor: Factor) -> Iterator[Condition]:
    """A hypergeometric mass is written for 0..n, but C(K, y) is zero unless K >= y."""
    if factor.distribution.name == "Hypergeometric" and factor.distribution.variable not in unknowns:
        for choice in Mul.make_args(mass):
            if isinstance(choice, sympy.binomial) and holds(choice, *unknowns):
                yield nonnegative(choice.args[0] - choice.args[1])


def loosened(support: Support, unknowns: Sequence[Symbol], owner: Distribution | None = None) -> Support:
    """Without the ends that move with an unknown. Those that shares set for each other stay."""
    moving = [u for u in unknowns if not (owner and owner.tied and u in owner.variables)]
    lower = S.NegativeInfinity if holds(support.lower, *moving) else support.lower
    upper = S.Infinity if holds(support.upper, *moving) else support.upper
    return Support(lower, upper, support.discrete)


def ranges(distribution: Distribution, facts: Facts) -> dict[Symbol, Support]:
    """For each variable, one support that covers all the pieces."""
    if distribution.simplex:
        return {distribution.variable: distribution.support}
    return dict(hulls(distribution, facts))


def data_for(exprs: Iterable[Basic], work: Working) -> dict[Basic, Basic]:
    """What the observations of the given variables fix in these expressions."""
    if not (work.observed or work.model.observed or work.model.data):
        return {}
    everything = sympy.Tuple(*exprs)
    values: dict[Basic, Basic] = dict(known_values(everything, work.model))
    values |= {x: value for x, value in work.observed.items() if holds(everything, x)}
    # One component may be given while the rest of its vector is hidden.
    components = {x for x in work.observed if x.is_Symbol and index_of(x).isdigit()}
    return {
        old: new
        for old, new in values.items()
        if old in components or work.hidden.isdisjoint(map(vector_of, symbols_of(old)))
    }


def with_data(sheet: Sheet, work: Working) -> Sheet:
    ends = (end for support in sheet.supports.values() for end in support[:2])
    values = data_for((sheet.value, *(c.expr for c in sheet.conditions), *ends), work)
    conditions = tuple(c.substituted(values) for c in sheet.conditions)
    supports = {
        x: Support(substitute(lower, values), substitute(upper, values), discrete)
        for x, (lower, upper, discrete) in sheet.supports.items()
    }
    return Sheet(substitute(sheet.value, values), conditions, supports)


def given_facts(factors: Iterable[Factor], unknowns: Sequence[Symbol], scene: Scene) -> Facts:
    """What is known of given variables from their supports. An observed value must lie in them too."""
    facts, work = scene.stated, scene.work
    bounds: list[Condition] = []
    for distribution, _ in factors:
        for x, support in ranges(distribution, facts).items():
            if x not in unknowns:
                bounds += loosened(support, unknowns).conditions(x)
                facts = facts.given(*bounds)
                facts = (
                    facts.whole(x) if support.discrete and scene.facts.is_integer(support.lower) else facts
                )
    for stated, value in {**work.model.observed, **work.observed}.items():
        facts = facts.whole(value) if value.is_Symbol and facts.is_integer(stated) else facts
        impossible = Undefined(f"The data are impossible: {stated} cannot be {value} in this model.")
        if value.is_Rational and not value.is_Integer and facts.is_integer(stated):
            raise impossible
        for bound in (*(c for c in bounds if holds(c.expr, stated)), *_bounds_of(stated, facts)):
            bound = bound.substituted({**work.observed, stated: value})
            if bound.expr.is_number and facts.sign(bound.expr) == -1:
                raise impossible
            facts = facts if bound.expr.is_number else taken_as_possible(bound, facts, work)
            # That a count is not negative, say, goes without saying.
            work.soft.update([bound] if bound.expr == value else [])
    return facts


def taken_as_possible(condition: Condition, facts: Facts, work: Working) -> Facts:
    """What is given must be possible. Of a variable that is a matter of course, and of a parameter a need."""
    if not work.is_of_parameters(condition.expr):
        return facts.given(condition)
    if (known := work.model.facts.given(*work.needs).decide(condition)) is False:
        raise Undefined(f"The data are impossible unless {condition.relational()}.")
    work.needs += [] if known else [condition]
    return facts


def _bounds_of(stated: Expr, facts: Facts) -> Iterator[Condition]:
    """A summary has bounds that its value shares: sum(y) = s gives 0 <= s <= n for Bernoulli trials."""
    top = stated.size if isinstance(stated, Total) else S.One
    for gap in (stated, top - stated) if isinstance(stated, Total | Mean) else (stated,):
        if bound := next((c for c in (positive(gap), nonnegative(gap)) if facts.decide(c)), None):
            yield bound


def label(factor: Factor, scene: Scene, *, member: bool = False) -> Quantity:
    """p(y | θ), for the whole sample or for one member of it."""
    distribution = factor.distribution
    is_vector = distribution.tied or distribution.simplex
    subjects = [subject_of(distribution)] if is_vector else distribution.variables
    if member:
        return quantity("p", *subjects, given=scene.parents(factor))
    subjects = [whole(x) if factor.plate else x for x in subjects]
    return quantity("p", *subjects, given=names_of(scene.parents(factor), scene))


def names_of(variables: Iterable[Symbol], scene: Scene) -> list[Symbol]:
    """The variables as they stand beside a bar, a sample or a vector of shares by its bare name."""
    vectors = {
        x: Symbol(vector_of(x))
        for distribution, plate in scene.factors
        if plate or distribution.tied or distribution.simplex
        for x in distribution.variables
    }
    return list(dict.fromkeys(vectors.get(x, x) for x in variables))


def ordered_extremes(conditions: Sequence[Condition]) -> list[Condition]:
    """That a sample's maximum is no less than its minimum, where both bound the parameters."""
    bounds = sympy.Tuple(*(c.expr for c in conditions))
    tops = (top for top in atoms(bounds, Greatest) if holds(bounds, Least(*top.args)))
    return [nonnegative(top - Least(*top.args)) for top in tops]
