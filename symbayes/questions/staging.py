"""From a model and a question to the scene in which the question is answered."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import sympy
from sympy import Add, Basic, Expr, Mul, S, Symbol, Tuple

from symbayes.algebra.build import call, substitute
from symbayes.algebra.quantities import Quantity
from symbayes.algebra.statistics import (
    Greatest,
    Least,
    Mean,
    Prod,
    Statistic,
    Total,
    element,
    index_of,
    vector_of,
)
from symbayes.display.tree import Equation
from symbayes.errors import NoClosedForm
from symbayes.models.model import Factor, Plate
from symbayes.models.samples import running
from symbayes.questions.joint import data_for
from symbayes.questions.naming import with_values
from symbayes.questions.normalising import proper
from symbayes.questions.pooling import pooled
from symbayes.questions.posterior import conditioned, is_given
from symbayes.questions.scene import Scene, Working
from symbayes.questions.statements import define, introduce

MOST_MEMBERS_WRITTEN_OUT = 12
_MOMENTS = ("E", "Var", "SD", "Cov", "Corr", "skewness", "kurtosis")
_WRITTEN_OUT = {Total: Add, Mean: Add, Prod: Mul, Greatest: sympy.Max, Least: sympy.Min}


def opening(work: Working) -> Scene:
    model = work.model
    tied = {x: value for factor in model.factors for x, value in factor.distribution.tied}
    definitions = {name: substitute(value, tied) for name, value in model.definitions.items()}
    return Scene(work, model.factors, model.facts, definitions={**definitions, **tied})


def variables_in(exprs: Sequence[Basic], scene: Scene) -> list[Symbol]:
    """The model's variables that these name, whether whole, by element or through a definition."""
    names = {vector_of(s) for expr in exprs for s in scene.written_out(expr).free_symbols}
    return [x for x in scene.variables if vector_of(x) in names]


def staged(
    question: Quantity, subjects: Sequence[Basic], work: Working, *, final: bool = False, used: bool = True
) -> Scene:
    """Introduce what the subjects depend on, and condition on what the question gives."""
    scene = opening(work)
    given, events = _sorted_givens(question.given, scene)
    scene = replace(scene, given=question.given, event=call(sympy.And, *events) if events else S.true)
    scene = _numbered_members([*subjects, *events], given, scene, early=True)
    wanted = variables_in([*subjects, *events], scene)
    scene = scene.about(*wanted, *variables_in(given, scene))
    introduce(scene, densities=not given and len(scene.factors) <= 2)
    define(sorted(Tuple(*subjects, *events).free_symbols, key=lambda s: s.name), work)
    work.hidden = {vector_of(x) for x in scene.variables if not is_given(x, given)}
    updated: tuple[Factor, ...] = ()
    if given:
        before = scene.factors
        scene = conditioned(scene, given, wanted, final=final, used=used)
        updated = tuple(f for f in scene.factors if f not in before)
    for i, factor in enumerate(scene.factors):
        factor = factor if factor in updated else proper(_with_data(factor, work), scene)
        scene = replace(scene, factors=(*scene.factors[:i], factor, *scene.factors[i + 1 :]))
    definitions = {
        name: substitute(value, data_for([value], work)) for name, value in scene.definitions.items()
    }
    scene = replace(scene, definitions={**definitions, **data_for([*subjects, *events], work)})
    scene = _statistics([*subjects, *events], scene, moments=question.kind in _MOMENTS and not events)
    return _numbered_members([*subjects, *events], given, scene, early=False)


def _sorted_givens(items: Sequence[Basic], scene: Scene) -> tuple[list[Symbol], list[Basic]]:
    """The variables that are given, and the events."""
    work, given, events = scene.work, [], []
    names = {vector_of(x) for x in scene.variables}
    for item in _flattened(items):
        if isinstance(item, sympy.Eq) and item.lhs in scene.variables and not scene.random(item.rhs):
            work.observed[item.lhs] = item.rhs
            item = item.lhs
        if item.is_Symbol and vector_of(item) in names and item not in work.model.definitions:
            given.append(item)
            work.observed |= {
                x: v
                for x, v in work.model.observed.items()
                if x.is_Symbol and item in (x, Symbol(vector_of(x))) and x not in work.observed
            }
        elif isinstance(item, Expr):
            if item not in work.model.observed:
                raise NoClosedForm(f"To condition on {item}, give its value, as in {item} = 3.")
            events.append(call(sympy.Eq, item, work.model.observed[item]))
        else:
            events.append(item)
    return given, events


def _flattened(items: Sequence[Basic]) -> list[Basic]:
    return [part for item in items for part in (item.args if isinstance(item, sympy.And) else (item,))]


def _with_data(factor: Factor, work: Working) -> Factor:
    held = [
        e
        for density, supports in factor.distribution.pieces
        for e in (density, *(end for s in supports for end in s[:2]))
    ]
    return factor._replace(distribution=with_values(factor.distribution, data_for(held, work)))


def _statistics(exprs: Sequence[Basic], scene: Scene, *, moments: bool) -> Scene:
    """Give each statistic of an unobserved sample a distribution, or write a small sample out."""
    written = Tuple(*map(scene.written_out, exprs))
    found = sorted((s for s in written.atoms(Statistic) if scene.random(s)), key=sympy.default_sort_key)
    members = any(index_of(s).isdigit() for s in written.free_symbols)
    if not found or (moments and not members and _is_polynomial_in_totals(written, found)):
        return scene
    if len(found) > 1 or members:
        return _written_out(found, scene)
    return scene.work.first(lambda: _pooled(found[0], scene), lambda: _written_out(found, scene))


def _is_polynomial_in_totals(written: Tuple, found: list[Statistic]) -> bool:
    letters = {s: Symbol(f"?{i}") for i, s in enumerate(found)}
    return all(isinstance(s, Total | Mean) for s in found) and all(
        e.is_polynomial(*letters.values()) for e in substitute(written, letters)
    )


def _pooled(statistic: Statistic, scene: Scene) -> Scene:
    name = next((n for n, value in scene.definitions.items() if value == statistic and n.is_Symbol), None)
    if name is None:
        name = scene.work.fresh("M", "T", "W")
        scene.work.say("Put {}.", Equation((name, statistic)))
    factor = Factor(pooled(statistic, name, scene))
    definitions = {
        n: substitute(value, {statistic: name}) for n, value in scene.definitions.items() if n != name
    }
    return replace(scene, factors=(*scene.factors, factor), definitions={**definitions, statistic: name})


def _written_out(found: list[Statistic], scene: Scene) -> Scene:
    values: dict[Basic, Basic] = {}
    for statistic in sorted(found, key=lambda s: len(s.atoms(Statistic))):
        plate = Plate(statistic.index, statistic.size)
        if not (plate.size.is_Integer and plate.size <= MOST_MEMBERS_WRITTEN_OUT):
            raise NoClosedForm(
                f"No rule gives the distribution of {statistic} for a sample of size {plate.size}."
            )
        summand = substitute(statistic.summand, values)
        members = (
            substitute(summand, _numbering(running(summand, plate), plate, j))
            for j in range(1, plate.size + 1)
        )
        values[statistic] = call(_WRITTEN_OUT[type(statistic)], *members) / (
            plate.size if isinstance(statistic, Mean) else 1
        )
    definitions = {name: substitute(value, values) for name, value in scene.definitions.items()}
    return replace(scene, definitions={**definitions, **values})


def _numbering(symbols: Sequence[Symbol], plate: Plate, j: int) -> dict[Basic, Basic]:
    return {s: S(j) if s == plate.index else element(vector_of(s), j) for s in symbols}


def _numbered_members(exprs: Sequence[Basic], given: Sequence[Symbol], scene: Scene, *, early: bool) -> Scene:
    """Give each member that is named by its number, such as y[2], a factor of its own.

    That is done `early` where members are given one by one, and otherwise after the conditioning.
    """
    named = Tuple(*map(scene.written_out, exprs), *given).free_symbols
    plates = {vector_of(x): f.plate for f in scene.factors if f.plate for x in f.distribution.variables}
    if early and not any(index_of(s).isdigit() and vector_of(s) in plates for s in given):
        return scene
    numbers = {
        (plates[vector_of(s)], int(index_of(s)))
        for s in named
        if index_of(s).isdigit() and vector_of(s) in plates
    }
    factors, facts = [], scene.stated
    for factor in scene.factors:
        wanted = sorted(j for plate, j in numbers if plate == factor.plate)
        for j in wanted:
            assert factor.plate is not None
            changing = running(
                Tuple(*factor.distribution.variables, *factor.distribution.letters), factor.plate
            )
            member = with_values(factor.distribution, _numbering(changing, factor.plate, j))
            factors.append(Factor(member) if early else _with_data(Factor(member), scene.work))
        if not wanted:
            factors.append(factor)
    return replace(scene, factors=tuple(factors), stated=facts)
