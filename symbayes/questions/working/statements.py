"""The problem restated in words, as the working opens."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import sympy
from sympy import Expr, S, Symbol

from symbayes.algebra.build import apart, cases, power, substitute
from symbayes.algebra.conditions import Condition, Support, conjunction
from symbayes.algebra.contents import atoms
from symbayes.algebra.quantities import quantity
from symbayes.algebra.statistics import index_of, vector_of
from symbayes.display.step import Display, listed, say
from symbayes.display.tree import Equation, Filled, Within
from symbayes.distributions.describe import describe
from symbayes.distributions.distribution import Distribution
from symbayes.distributions.family import find
from symbayes.models.model import Factor
from symbayes.questions.working.scene import Scene, Working

LONGEST_PLAIN_NUMBER = 30


def whole(x: Symbol) -> Symbol:
    """`y` for `y[i]`; a numbered element stands for itself."""
    return x if index_of(x).isdigit() else Symbol(vector_of(x))


def introduce(scene: Scene, *, densities: bool = False) -> None:
    """One sentence for each distribution. With `densities`, a named one shows its density too."""
    work = scene.work
    for factor in scene.factors:
        _introduce(factor, scene.parents(factor), work, density=densities)
    roots = [f.distribution.variable for f in scene.factors if not scene.parents(f) and not f.plate]
    if len(roots) > 1:
        work.say("The variables {} are independent.", listed(roots))


def _introduce(factor: Factor, parents: list[Symbol], work: Working, *, density: bool) -> None:
    distribution, plate = factor
    opening = say("Given {}, let", listed(parents)) if parents else say("Let")
    members = plate and Within(plate.index, Support(S.One, plate.size, discrete=True))
    if distribution.name is None:
        noun = "mass function" if distribution.support.discrete else "density"
        each = say(" for {}, independently,", members) if members else ""
        work.say("{} {}{} have the {}", opening, listed(distribution.variables), each, noun)
    else:
        x = distribution.variable
        named, words = describe(
            distribution, Symbol(vector_of(x)) if distribution.tied or distribution.simplex else x
        )
        each = say(" independently for {}", members) if members else ""
        words = say(", {}" if members else " {}", words) if words.template else words
        if not density or distribution.parts or distribution.name == "Table":
            work.say("{} {}{}{}.", opening, named, each, words)
            return
        work.say("{} {}{}{}, so that", opening, named, each, words)
    work.write(_density(distribution, _own_letters(distribution, work), work, parents, boxed=False))


def _own_letters(distribution: Distribution, work: Working) -> dict[Symbol, Symbol]:
    """The density of X is first written in x, even where a question goes on to use x for a point."""
    stated = {s for d, _ in work.model.factors for s in (*d.variables, *d.letters)}
    letters = {}
    for x in distribution.variables:
        small = Symbol(x.name.lower())
        letters[x] = small if len(x.name) == 1 and small not in stated else work.letter(x)
    work.shown_letters += letters.values()
    return letters


def define(symbols: Sequence[Symbol], work: Working) -> None:
    if defined := [Equation((s, work.model.definitions[s])) for s in symbols if s in work.model.definitions]:
        work.say("Put {}.", listed(defined))


def density_display(
    distribution: Distribution, work: Working, given: Sequence[Expr] = (), *, boxed: bool = False
) -> Display:
    """p(x) = ..., with where it holds."""
    return _density(
        distribution, {x: work.letter(x) for x in distribution.variables}, work, given, boxed=boxed
    )


def _density(
    distribution: Distribution,
    letters: Mapping[Symbol, Symbol],
    work: Working,
    given: Sequence[Expr],
    *,
    boxed: bool,
) -> Display:
    x, values = distribution.variable, list(letters.values())
    if len(values) == 1 and distribution.support.discrete and x != values[0]:
        left = quantity("P", sympy.Eq(x, values[0], evaluate=False), given=given)
    else:
        left = quantity("p", *values, given=given)
    relation = "=" if distribution.normalised else "∝"
    pieces = [piece.substituted(letters) for piece in distribution.pieces]
    if len({piece.supports for piece in pieces}) > 1:
        branches = cases(*((density, _region(values, supports)) for density, supports in pieces))
        return Display((Equation((left, branches), relation),), boxed=boxed)
    where = list(zip(values, pieces[0].supports, strict=True)) if pieces else []
    for value, support in where:
        work.shown_facts = work.shown_facts.within(value, support)
    formula = _with_its_numbers(distribution, letters) or substitute(distribution.formula, letters)
    return Display((Equation((left, formula), relation),), tuple(Within(*pair) for pair in where), boxed)


def _with_its_numbers(distribution: Distribution, letters: Mapping[Symbol, Symbol]) -> Filled | None:
    """A family's formula with the numbers written in, where working them out would leave long ones."""
    family, arguments = find(distribution.name or ""), dict(distribution.arguments)
    if family is None or not all(isinstance(value, Expr) and value.is_number for value in arguments.values()):
        return None
    constant = apart(distribution.formula, distribution.variables)[0]
    numbers = atoms(constant, sympy.Rational) - {
        power(abs(value), S(s)) for value in arguments.values() for s in (1, -1)
    }
    if distribution.support.discrete or all(max(abs(n.p), n.q) <= LONGEST_PLAIN_NUMBER for n in numbers):
        return None
    general = family.build((), {keyword: keyword for keyword in arguments})
    values = [(Symbol(keyword), value) for keyword, value in arguments.items()]
    return Filled(general.formula, (*values, (general.variable, letters[distribution.variable])))


def _region(values: Sequence[Symbol], supports: Sequence[Support]) -> sympy.Basic:
    conditions: list[Condition] = []
    for x, support in zip(values, supports, strict=True):
        single = support.discrete and support.lower == support.upper
        conditions += [Condition(x - support.lower, "=")] if single else support.conditions(x)
    return conjunction(conditions)
