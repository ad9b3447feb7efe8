"""Which unknowns the data bear on."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from sympy import Basic, Symbol

from symbayes.algebra.contents import symbols_of
from symbayes.algebra.statistics import vector_of
from symbayes.models.model import Factor
from symbayes.questions.working.scene import Scene, Working


def is_given(x: Symbol, given: Sequence[Symbol]) -> bool:
    return x in given or Symbol(vector_of(x)) in given


def mentioned(factor: Factor, scene: Scene) -> list[Symbol]:
    """Its variables and their parents."""
    return [*factor.distribution.variables, *scene.parents(factor)]


def reached(scene: Scene, start: Iterable[Symbol], given: Sequence[Symbol]) -> list[Symbol]:
    """These variables and their ancestors, as far back as the given ones."""
    found = {x for x in start if not is_given(x, given)}
    for factor in reversed(scene.factors):
        if found.intersection(factor.distribution.variables):
            found.update(x for x in mentioned(factor, scene) if not is_given(x, given))
    return [x for x in scene.variables if x in found]


def linked(scene: Scene, unknowns: list[Symbol], given: Sequence[Symbol]) -> list[list[Symbol]]:
    """The unknowns in groups that are independent of each other, given the data."""
    groups: list[set[Symbol]] = []
    for factor in scene.factors:
        if any(x in unknowns or is_given(x, given) for x in factor.distribution.variables):
            touched = set(mentioned(factor, scene)).intersection(unknowns)
            merged = touched.union(*(group for group in groups if group & touched))
            groups = [*(group for group in groups if not group & touched), merged]
    ordered = ([x for x in unknowns if x in group] for group in groups if group)
    return sorted(ordered, key=lambda group: unknowns.index(group[0]))


def informed(given: Sequence[Basic], work: Working) -> tuple[Symbol, ...]:
    """The variables after the bar, and all their ancestors in the model as it was stated."""
    stated = Scene(work, work.model.factors, work.model.facts, definitions=work.model.definitions)
    names = {vector_of(s) for item in given for s in symbols_of(stated.written_out(item))}
    return stated.about(*(x for x in stated.variables if vector_of(x) in names)).variables
