"""The distribution of the maximum, the minimum or the sum of a sample of any size."""

from __future__ import annotations

from dataclasses import replace

import sympy
from sympy import Expr, S, Symbol

from symbayes.algebra.build import call, substitute
from symbayes.algebra.conditions import positive
from symbayes.algebra.parts import Part, opened, slices
from symbayes.algebra.statistics import Greatest, Mean, Statistic, Total
from symbayes.algebra.tidy import is_zero, tidy
from symbayes.display.step import Display, Line, say
from symbayes.display.tree import Applied
from symbayes.distributions.describe import describe
from symbayes.distributions.distribution import Distribution, Piece
from symbayes.distributions.family import find
from symbayes.errors import NoClosedForm
from symbayes.models.model import Factor, Plate
from symbayes.models.samples import running
from symbayes.questions.law import alone, law, named, renamed
from symbayes.questions.probability import probability
from symbayes.questions.scene import Scene


def pooled(statistic: Statistic, name: Symbol, scene: Scene) -> Distribution:
    """The distribution of the statistic, called `name`, given whatever the members of the sample share."""
    plate = Plate(statistic.index, statistic.size)
    members = replace(scene, event=S.true).about(statistic.summand)
    shared = [x for factor in members.factors if not factor.plate for x in factor.distribution.variables]
    one = members.holding(*shared) if shared else members
    changing = {s for f in one.factors for letter in f.distribution.letters for s in running(letter, plate)}
    if changing.union(running(statistic.summand, plate)) - set(one.variables):
        raise NoClosedForm(
            "The members of this sample differ, and no rule gives the distribution of the statistic."
        )
    x, one = alone(statistic.summand, one)
    if isinstance(statistic, Total | Mean):
        return _of_the_sum(x, one, statistic.size, name, mean=isinstance(statistic, Mean))
    return _of_the_extreme(x, one, statistic.size, name, greatest=isinstance(statistic, Greatest))


def _of_the_extreme(x: Symbol, one: Scene, n: Expr, name: Symbol, *, greatest: bool) -> Distribution:
    """P(max <= t) = F(t)^n, and P(min > t) = (1 - F(t))^n."""
    work, distribution = one.work, one.factors[0].distribution
    t, support = work.letter(name), distribution.support
    inside = replace(one, stated=one.stated.within(t, support))
    relation = sympy.Le if greatest else sympy.Ge if support.discrete else sympy.Gt
    each = probability(call(relation, x, t), inside)
    work.say("The {} is on that side of {} when every member is, so", "maximum" if greatest else "minimum", t)
    work.chain(
        one.label("P", call(relation, name, t)), Line(Applied(sympy.Pow, (each, n)), say("independence"))
    )
    side, pieces = (1 if greatest else -1), []
    if support.discrete and each.has(sympy.Piecewise):
        raise NoClosedForm("No closed form was found for the extreme of this sample.")
    for part in opened(Part(each), [t], inside.facts):
        for value, stretch, conditions in slices(part, t, support, one.facts):
            facts = one.facts.within(t, stretch)
            if conditions:
                raise NoClosedForm("The pieces of this distribution depend on its parameters.")
            if support.discrete:
                density = value**n - tidy(substitute(value, {t: t - side}), facts) ** n
            else:
                density = tidy(side * n * value ** (n - 1) * value.diff(t), facts)
            pieces.append(Piece(density, (stretch,)))
    found = Distribution((t,), tuple(pieces), one.facts)
    return renamed(named(found, name, one), name)


def _of_the_sum(x: Symbol, one: Scene, n: Expr, name: Symbol, *, mean: bool) -> Distribution:
    """Add two and three members, extend the pattern in their parameters to k, and prove it by induction."""
    work, member = one.work, one.factors[0].distribution
    k = work.fresh("k", "j", "m")
    steps = list(work.steps)
    two = _added(member, member, one)
    three = _added(two, member, one)
    if (
        two.name is None
        or two.name != three.name
        or [a for a, _ in two.arguments] != [a for a, _ in three.arguments]
    ):
        raise NoClosedForm("The sum of this sample is of no named family.")
    family, facts = find(two.name), one.facts.whole(k).given(positive(k))
    assert family is not None
    counts = {"counts": two.counts} if two.counts else {}

    def of_size(size: Expr) -> Distribution:
        values = {}
        for (keyword, a), (_, b) in zip(two.arguments, three.arguments, strict=True):
            power = 2 if keyword == "sd" else 1
            values[keyword] = tidy((a**power + (size - 2) * (b**power - a**power)) ** (S.One / power), facts)
        return family.build((), values | counts, variable=name, known=facts)

    work.steps = steps
    work.say(
        "Suppose that the sum of {} members is {}, and add one more.",
        k,
        describe(of_size(k), conditions=False)[0],
    )
    step = _added(of_size(k), member, replace(one, stated=facts))
    for found, expected in ((step, of_size(k + 1)), (member, of_size(S.One))):
        there = renamed(found, name)
        if there.support != expected.support or not is_zero(
            there.formula / expected.formula - 1, facts.within(name, there.support)
        ):
            raise NoClosedForm("The sum of this sample is of no named family.")
    total = work.fresh("T", "S") if mean else name
    result = renamed(of_size(n), total)
    work.say(
        "That is the same form with {} for {}, and it holds for one member. By induction the sum is", k + 1, k
    )
    work.write(Display((describe(result, total, one.given, conditions=False)[0],)))
    if not mean:
        return result
    return law(name, replace(one, factors=(Factor(result),), definitions={name: total / n}))


def _added(first: Distribution, second: Distribution, one: Scene) -> Distribution:
    u, v, total = (one.work.fresh(*names) for names in (("U", "A"), ("V", "B"), ("W", "C")))
    factors = (Factor(renamed(first, u)), Factor(renamed(second, v)))
    one.work.say("Call them {} and {}, and their sum {}.", u, v, total)
    found = law(total, replace(one, factors=factors, definitions={total: u + v}))
    for symbol in (u, v, total):
        one.work.taken -= {symbol.name, one.work.letters.pop(symbol, symbol).name}
    one.work.known.clear()
    return found
