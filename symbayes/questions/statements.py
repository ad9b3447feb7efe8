"""The problem restated in words, as the working opens."""

from __future__ import annotations

from collections.abc import Sequence

from sympy import Expr, S, Symbol

from symbayes.algebra.build import cases, substitute
from symbayes.algebra.conditions import Condition, Support, conjunction
from symbayes.algebra.quantities import quantity
from symbayes.algebra.statistics import element, index_of, vector_of
from symbayes.display.step import Display, Prose, say
from symbayes.display.tree import Equation, Shown, Within
from symbayes.distributions.describe import describe
from symbayes.distributions.distribution import Distribution
from symbayes.models.model import Factor
from symbayes.questions.scene import Scene, Working


def listed(formulas: Sequence[Shown]) -> Prose:
    """a, b and c."""
    slots = ["{}"] * len(formulas)
    return say(" and ".join(filter(None, (", ".join(slots[:-1]), *slots[-1:]))), *formulas)


def whole(x: Symbol) -> Symbol:
    """`y` for `y[i]`; a numbered element stands for itself."""
    return x if index_of(x).isdigit() else Symbol(vector_of(x))


def introduce(scene: Scene, *, densities: bool) -> None:
    """One sentence for each distribution. A named one shows its density only where `densities` are wanted."""
    work = scene.work
    for factor in scene.factors:
        distribution, parents = factor.distribution, scene.parents(factor)
        opening = say("Given {}, let", listed(parents)) if parents else say("Let")
        if distribution.name is None:
            subjects = [
                element(vector_of(x), index_of(x)) if index_of(x) else x for x in distribution.variables
            ]
            noun = "mass function" if distribution.support.discrete else "density"
            each = say(" for {}, independently,", _members(factor)) if factor.plate else ""
            work.say("{} {}{} have the {}", opening, listed(subjects), each, noun)
            work.write(density_display(distribution, work, parents))
            continue
        subject = (
            Symbol(vector_of(distribution.variable))
            if distribution.tied or distribution.simplex
            else distribution.variable
        )
        named, words = describe(distribution, subject)
        each = say(" independently for {}", _members(factor)) if factor.plate else ""
        sentence = say(
            "{} {}{}{}", opening, named, each, say(", {}" if each else " {}", words) if words.template else ""
        )
        if densities and distribution.normalised and not distribution.parts and distribution.name != "Table":
            work.say("{}, so that", sentence)
            work.write(density_display(distribution, work, parents))
        else:
            work.say("{}.", sentence)
    roots = [f.distribution.variable for f in scene.factors if not scene.parents(f) and not f.plate]
    if len(roots) > 1:
        work.say("The variables {} are independent.", listed(roots))


def define(symbols: Sequence[Symbol], work: Working) -> None:
    if defined := [Equation((s, work.model.definitions[s])) for s in symbols if s in work.model.definitions]:
        work.say("Put {}.", listed(defined))


def _members(factor: Factor) -> Shown:
    assert factor.plate is not None
    return Within(factor.plate.index, Support(S.One, factor.plate.size, discrete=True))


def density_display(
    distribution: Distribution, work: Working, given: Sequence[Expr] = (), *, boxed: bool = False
) -> Display:
    """p(x) = ..., with where it holds."""
    letters = {x: work.letter(x) for x in distribution.variables}
    if (
        len(letters) == 1
        and distribution.support.discrete
        and distribution.variable != letters[distribution.variable]
    ):
        left = quantity("pdf", distribution.variable, letters[distribution.variable], given=given)
        work.shown_facts = work.shown_facts.whole(letters[distribution.variable])
    else:
        left = quantity("p", *letters.values(), given=given)
    relation = "=" if distribution.normalised else "∝"
    pieces = [piece.substituted(letters) for piece in distribution.pieces]
    if len({piece.supports for piece in pieces}) <= 1:
        supports = pieces[0].supports if pieces else ()
        where = tuple(Within(x, support) for x, support in zip(letters.values(), supports, strict=False))
        for x, support in zip(letters.values(), supports, strict=False):
            work.shown_facts = work.shown_facts.within(x, support)
        formula = substitute(distribution.formula, letters)
        return Display((Equation((left, formula), relation),), where, boxed)
    regions = (
        conjunction(
            c for x, support in zip(letters.values(), supports, strict=True) for c in _region(x, support)
        )
        for _, supports in pieces
    )
    branches = cases(*zip((piece.density for piece in pieces), regions, strict=True))
    return Display((Equation((left, branches), relation),), boxed=boxed)


def _region(x: Symbol, support: Support) -> tuple[Condition, ...]:
    if support.discrete and support.lower == support.upper:
        return (Condition(x - support.lower, "="),)
    return support.conditions(x)
