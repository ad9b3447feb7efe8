"""What stands after the bar: variables, numbered members of samples, statistics and events."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import sympy
from sympy import Basic, Expr, Symbol, Tuple

from symbayes.algebra.build import call, substitute
from symbayes.algebra.contents import atoms, symbols_of
from symbayes.algebra.statistics import Mean, Statistic, Total, index_of, vector_of
from symbayes.errors import NoClosedForm
from symbayes.models.data import known_values
from symbayes.models.model import Factor, Model, Plate
from symbayes.models.samples import numbering
from symbayes.questions.bayes.ancestry import is_given
from symbayes.questions.working.naming import with_values
from symbayes.questions.working.scene import Scene


def sorted_givens(items: Sequence[Basic], scene: Scene) -> tuple[list[Symbol], list[Basic]]:
    """The variables that are given, and the events."""
    work, given, events = scene.work, [], []
    names = {vector_of(x) for x in scene.variables}
    for item in _flattened(items):
        if isinstance(item, sympy.Eq) and item.lhs in scene.variables and not scene.random(item.rhs):
            work.observed[item.lhs] = item.rhs
            item = item.lhs
        if item.is_Symbol and vector_of(item) in names and item not in work.model.definitions:
            given.append(item)
            if index_of(item).isdigit():
                work.observed = known_values(item, work.model) | work.observed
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


def require_members_apart(given: Sequence[Symbol], asked: Sequence[Basic], scene: Scene) -> None:
    """Numbered members are taken out of their plate, and the rest of it must then have nothing to say."""
    plates = {f.plate for f in scene.factors for x in given if _is_a_member(x, f)}
    statistics = atoms(Tuple(*map(scene.written_out, asked)), Statistic)
    if any(Plate(s.index, s.size) in plates for s in statistics):
        raise NoClosedForm("No rule gives a statistic of a sample given some of its members.")
    samples = [f for f in scene.factors if f.plate in plates and is_given(f.distribution.variable, given)]
    shared = [x for f in scene.factors if not f.plate for x in f.distribution.variables]
    if samples and not set(given).issuperset(shared):
        raise NoClosedForm("After the bar, give either whole samples or numbered members of them, not both.")


def _is_a_member(x: Symbol, factor: Factor) -> bool:
    same_vector = vector_of(x) == vector_of(factor.distribution.variable)
    return bool(factor.plate) and same_vector and index_of(x).isdigit()


def with_members(exprs: Sequence[Basic], scene: Scene) -> Scene:
    """Give each member of a plate that is named by its number, such as y[2], a factor of its own."""
    plates = {vector_of(x): f.plate for f in scene.factors if f.plate for x in f.distribution.variables}
    if not plates:
        return scene
    named = (s for s in symbols_of(Tuple(*map(scene.written_out, exprs))) if index_of(s).isdigit())
    numbers = {(plates[vector_of(s)], int(index_of(s))) for s in named if vector_of(s) in plates}
    factors: list[Factor] = []
    for distribution, plate in scene.factors:
        symbols = Tuple(*distribution.variables, *distribution.letters) if numbers else Tuple()
        wanted = sorted(j for own, j in numbers if own == plate)
        members = [Factor(with_values(distribution, numbering(symbols, plate, j))) for j in wanted if plate]
        factors += members or [Factor(distribution, plate)]
    return replace(scene, factors=tuple(factors))


def samples_behind(given: Sequence[Basic], model: Model) -> list[Basic]:
    """With y in place of sum(y). That must not let in anything else that was observed of y."""
    statistics = [item for item in given if isinstance(item, Statistic)]
    random = {x for distribution, _ in model.factors for x in distribution.variables}
    samples = sorted({vector_of(x) for s in statistics for x in symbols_of(s) & random})
    others = (key for key in model.observed if key not in statistics)
    seen = {*model.data, *(vector_of(x) for key in others for x in symbols_of(key))}
    if not seen.isdisjoint(samples):
        raise NoClosedForm("More is known of the sample than the statistics that are given.")
    return [*(item for item in given if item not in statistics), *map(Symbol, samples)]


def require_sufficient(given: Sequence[Basic], scene: Scene) -> None:
    """That the distributions in the scene depend on the samples only through the given statistics."""
    statistics = [item for item in given if isinstance(item, Statistic)]
    twins = [kind(*s.args) for s in statistics if isinstance(s, Total | Mean) for kind in (Total, Mean)]
    held = Tuple(*(e for d, _ in scene.factors for f, supports in d.pieces for e in (f, *supports[0][:2])))
    hidden = {statistic: sympy.Dummy() for statistic in (*statistics, *twins)}
    left = substitute(substitute(held, scene.work.names), hidden)
    data = {vector_of(x) for s in statistics for x in symbols_of(s.summand) if index_of(x)}
    if not data.isdisjoint(map(vector_of, symbols_of(left))):
        raise NoClosedForm("The statistics that are given are not sufficient.")
