"""Hypothesis strategies. Each value is drawn between the bounds that the earlier ones leave, not filtered."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from operator import attrgetter
from random import Random
from typing import Any

from hypothesis import strategies as st
from sympy import Basic, Symbol, Tuple

from symbayes.algebra.statistics import vector_of
from symbayes.api.subjects import Subject, model_of
from symbayes.distributions.distribution import Distribution
from symbayes.distributions.family import Family, find, names
from symbayes.errors import InputError
from symbayes.models.model import Factor, Model
from symbayes.notation.problem import read_problem
from symbayes.questions.derivation import Derivation
from symbayes.settings import find_settings
from symbayes.testing.draws import Draws, Inputs, Placed, Reach

Statement = str | Distribution | Derivation


class Choices(Random):
    """Takes its choices from Hypothesis."""

    def __init__(self, draw: st.DrawFn) -> None:
        self.draw = draw

    def _randbelow(self, n: int) -> int:
        return self.draw(st.integers(0, n - 1))

    def random(self) -> float:
        return self._randbelow(1000) / 1000


def parameters(*model: Statement, extremes: bool = False) -> st.SearchStrategy[Inputs]:
    """Dicts of parameters that satisfy the constraints of a distribution, or of statements."""
    found = model_in(model)
    return _inputs(draws_for(found, (), _reach(extremes)))


def points(*model: Statement, extremes: bool = False) -> st.SearchStrategy[tuple[Any, Inputs]]:
    """Pairs of a point in the support and the parameters. Of several statements, the last gives the point."""
    found = model_in(model)
    if not found.factors:
        raise InputError('State a distribution, such as "X ~ Gamma(a, rate=b)".')
    law, plate = found.factors[-1]
    name = vector_of(law.variable)
    placed = None if plate or law.simplex or law.tied or law.variables[1:] else Placed(name, law)
    inputs = _inputs(draws_for(found, found.factors, _reach(extremes), placed))
    return inputs.map(lambda drawn: (drawn[name], {k: v for k, v in drawn.items() if k != name}))


def datasets(*model: Statement, extremes: bool = False) -> st.SearchStrategy[Inputs]:
    """Dicts of a model's parameters and of a possible value for each variable. A sample is a list."""
    found = model_in(model)
    return _inputs(draws_for(found, found.factors, _reach(extremes)))


def distributions(*families: str | Family, extremes: bool = False) -> st.SearchStrategy[Distribution]:
    """Distributions whose parameters are numbers: of these families, or of any with one variable."""
    chosen = [find(family) if isinstance(family, str) else family for family in families or names()]
    if None in chosen:
        raise InputError(
            f"There is no family {families[chosen.index(None)]}. Choose from {', '.join(names())}."
        )
    every = [family for family in chosen if family and (families or not _takes_a_vector(family))]
    return st.one_of([st.deferred(lambda f=family: _members(f, extremes)) for family in every])  # type: ignore[misc]


def _takes_a_vector(family: Family) -> bool:
    return any(parameter.domain.vector for parameter in family.spellings[0].parameters)


def _members(family: Family, extremes: bool) -> st.SearchStrategy[Distribution]:
    if _takes_a_vector(family):
        raise InputError(f"Use parameters({family.name}(...)), with the vector's components listed.")
    general = family(**{keyword: Symbol(keyword) for keyword in family.spellings[0].keywords})
    return parameters(general, extremes=extremes).map(lambda values: family(**values))


def model_in(items: Sequence[Statement]) -> Model:
    texts = [item for item in items if isinstance(item, str)]
    if len(texts) == len(items):
        return read_problem(texts, None, find_settings())[0]
    if len(items) > 1:
        raise InputError("Give either statements, or one distribution.")
    return model_of(Factor(items[0])) if isinstance(items[0], Distribution) else Subject.of(items[0]).model  # type: ignore[arg-type]


def draws_for(model: Model, valued: Iterable[Factor], reach: Reach, placed: Placed | None = None) -> Draws:
    """Of the parameters, and of the variables of the `valued` factors."""
    laws = [law for law, _ in model.factors]
    variables: list[Basic] = [x for law, _ in valued for x in (*law.variables, *dict(law.tied))]
    mentioned = Tuple(*(x for law in laws for x in law.variables))
    return Draws(model, mentioned, variables, model.facts, reach, placed)


def _reach(extremes: bool) -> Reach:
    return Reach(extreme=1e12 if extremes else None)


def _inputs(draws: Draws) -> st.SearchStrategy[Inputs]:
    cases = st.composite(lambda draw: draws.draw(Choices(draw)))()
    return cases.filter(lambda case: case is not None and case.inside).map(attrgetter("inputs"))
