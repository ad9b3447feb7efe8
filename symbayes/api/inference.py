"""Posteriors, evidence, predictions and likelihoods, from a prior and the distribution of one observation.

Each function takes these keywords:

- `of`: the parameter that the prior is for. With several, give the priors as a dictionary, parents first,
  and `of` says which are wanted.
- `size`: the size of a sample, a number or a symbol. Without it or a list of data, there is one observation.
- `data`: one number, or a list, array or Series. With covariates, a dictionary such as
  `{"y": counts, "t": exposures}`, for a likelihood like `Poisson(t[i]*lam)`.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from numbers import Number
from typing import Any

from sympy import Basic, Expr, S, Symbol

from symbayes.algebra.conditions import Support
from symbayes.algebra.facts import Facts
from symbayes.algebra.statistics import element, index_of, vector_of
from symbayes.api.subjects import Random, Subject, distribution_in, mentioned
from symbayes.distributions.constraints import Constraints
from symbayes.distributions.distribution import Distribution
from symbayes.distributions.family import find, fresh
from symbayes.distributions.inputs import Reader
from symbayes.errors import InputError
from symbayes.models.model import Factor, Model, Plate
from symbayes.notation.columns import Column, column
from symbayes.notation.observations import components
from symbayes.notation.parents import on_parameters
from symbayes.notation.possible import check_possible
from symbayes.questions.derivation import Derivation

Priors = Random | Mapping[Any, Random]


def posterior(
    prior: Priors,
    likelihood: Distribution,
    *,
    of: Any = None,
    size: Any = None,
    data: Any = None,
    check: bool = True,
) -> Derivation:
    """p(of | y).

    >>> from symbayes import Gamma, Poisson
    >>> posterior(Gamma(2, rate=1), Poisson("lam"), of="lam", data=[3, 1, 4]).result
    Gamma(shape=10, rate=4)
    """
    subject, wanted = _stated(prior, likelihood, of, size, data)
    return subject.ask("p", *wanted, check=check, also=(subject.variable,))


def evidence(
    prior: Priors,
    likelihood: Distribution,
    *,
    of: Any = None,
    size: Any = None,
    data: Any = None,
    check: bool = True,
) -> Derivation:
    """p(y): a formula for a sample or for data, and a distribution for one observation not yet made."""
    subject, _ = _stated(prior, likelihood, of, size, data)
    return subject.ask("p", subject.variable, check=check)


def predictive(
    prior: Priors,
    likelihood: Distribution,
    *,
    of: Any = None,
    size: Any = None,
    data: Any = None,
    new: Distribution | None = None,
    check: bool = True,
) -> Derivation:
    """p(z | y) for a new observation z, which has the distribution `new`, or else that of the others."""
    subject, _ = _stated(prior, likelihood, of, size, data, distribution_in(new or likelihood))
    z = subject.model.factors[-1].distribution.variable
    return subject.ask("p", Symbol(vector_of(z)), check=check, also=(subject.variable,))


def _about_the_likelihood(
    kind: str, observation: Distribution, of: Any, size: Any, data: Any, check: bool
) -> Derivation:
    subject, wanted = _stated({}, observation, of, size, data)
    return subject.ask(kind, *wanted, check=check)


def likelihood(
    observation: Distribution, *, of: Any, size: Any = None, data: Any = None, check: bool = True
) -> Derivation:
    """The likelihood of the parameter, up to a constant factor."""
    return _about_the_likelihood("likelihood", observation, of, size, data, check)


def mle(
    observation: Distribution, *, of: Any, size: Any = None, data: Any = None, check: bool = True
) -> Derivation:
    return _about_the_likelihood("mle", observation, of, size, data, check)


def fisher(
    observation: Distribution, *, of: Any, size: Any = None, data: Any = None, check: bool = True
) -> Derivation:
    """The information in the whole sample."""
    return _about_the_likelihood("fisher", observation, of, size, data, check)


def jeffreys(observation: Distribution, *, of: Any, check: bool = True) -> Derivation:
    """Jeffreys' prior, up to a constant factor."""
    return _about_the_likelihood("jeffreys", observation, of, None, None, check)


def conjugate(observation: Distribution, *, of: Any, check: bool = True) -> Derivation:
    """The family of priors that the likelihood leaves in the same family."""
    return _about_the_likelihood(
        "conjugate", observation, of, fresh("n", distribution_in(observation).letters), None, check
    )


def _stated(
    prior: Priors, likelihood: Distribution, of: Any, size: Any, data: Any, new: Distribution | None = None
) -> tuple[Subject, list[Symbol]]:
    """The model, with the observations as its subject; and the parameters that are wanted."""
    reader, likelihood = Reader(), distribution_in(likelihood)
    wanted = [reader.variable(x) for x in (of if isinstance(of, list | tuple) else [of]) if x is not None]
    priors = _priors(prior, wanted, likelihood, reader)
    wanted = wanted or [Symbol(vector_of(p.variable)) for p in priors]
    if not wanted:
        raise InputError(f"Say with of= which parameter is meant. The likelihood has {_names(likelihood)}.")
    likelihood, new = _on_the_shares(likelihood, priors), new and _on_the_shares(new, priors)
    stated = [*priors, likelihood, *([new] if new else [])]
    letters = {s for d in stated for s in d.letters} | {x for p in priors for x in p.variables}
    if unused := [x for x in wanted if x.name not in {vector_of(s) for d in stated for s in d.letters}]:
        raise InputError(
            f"The likelihood does not depend on {unused[0]}. Its parameters are {_names(likelihood)}."
        )
    y = fresh("y", letters).name
    given = data if isinstance(data, Mapping) else {} if data is None else {y: data}
    factor, observed, columns = _observations(likelihood, y, size, given, reader)
    factors = [
        *map(Factor, priors),
        factor,
        *([Factor(_called(new, fresh("z", letters).name))] if new else []),
    ]
    model = replace(
        _assembled(factors, reader.facts),
        observed=observed,
        data={c.name: c.values for c in columns.values()},
    )
    check_possible(model, columns, {})
    own = (*reader.symbols, *(s for d in stated for s in d.symbols))
    return Subject(model, Symbol(y), Symbol(y), symbols=own), wanted


def _names(distribution: Distribution) -> str:
    return ", ".join(sorted({vector_of(s) for s in distribution.letters})) or "all numbers"


def _called(distribution: Distribution, name: str) -> Distribution:
    return (
        distribution.at_vector(name) if distribution.tied or distribution.simplex else distribution.at(name)
    )


def _priors(
    prior: Priors, wanted: list[Symbol], likelihood: Distribution, reader: Reader
) -> list[Distribution]:
    if isinstance(prior, Mapping):
        return [_called(distribution_in(d), reader.variable(x).name) for x, d in prior.items()]
    distribution = distribution_in(prior)
    # A prior that is written in the parameter, as a posterior is, says by itself what it is for.
    if not wanted and distribution.variable in likelihood.letters:
        return [distribution]
    if len(wanted) != 1:
        raise InputError(
            f"Say with of= which one parameter the prior is for. The likelihood has {_names(likelihood)}."
        )
    return [_called(distribution, wanted[0].name)]


def _on_the_shares(distribution: Distribution, priors: list[Distribution]) -> Distribution:
    """Multinomial(n, "theta") takes its length from the prior of theta."""
    shares = {
        Symbol(vector_of(p.variable)): [*p.variables, *(last for _, last in p.tied)] for p in priors if p.tied
    }
    family = find(distribution.name or "")
    if family is None or not any(value in shares for _, value in distribution.arguments):
        return distribution
    rebuilt = family.build(
        (), {keyword: shares.get(value, value) for keyword, value in distribution.arguments}
    )
    return replace(rebuilt, symbols=distribution.symbols)


def _observations(
    likelihood: Distribution, y: str, size: Any, given: Mapping[str, Any], reader: Reader
) -> tuple[Factor, dict[Expr, Expr], dict[str, Column]]:
    """The observed factor, with single observed values, or the columns of a sample."""
    covariates = sorted((s for s in likelihood.letters if index_of(s).isidentifier()), key=str)
    if unknown := sorted(set(given) - {y, *map(vector_of, covariates)}):
        raise InputError(
            f'The data name {unknown[0]}, which is no covariate. The observations are called "{y}".'
        )
    if likelihood.tied or likelihood.simplex:
        factor = Factor(likelihood.at_vector(y))
        return factor, components(column(y, given[y]), Model((factor,))) if given else {}, {}
    if size is None and not covariates and (not given or isinstance(given[y], Number | Basic)):
        return (
            Factor(likelihood.at(y)),
            {Symbol(y): reader.expression(v, "The datum") for v in given.values()},
            {},
        )
    columns = {name: column(name, values) for name, values in given.items()}
    lengths = {S(len(c.values)) for c in columns.values()}
    count = fresh("n", likelihood.letters) if size is None else reader.expression(size, "The size")
    sizes = lengths | ({count} if count.is_number or not lengths else set())
    if len(sizes) > 1:
        raise InputError(f"The size and the data disagree: there are lengths {sorted(sizes)}.")
    index = Symbol(index_of(covariates[0])) if covariates else fresh("i", likelihood.letters)
    return Factor(likelihood.at(element(y, index)), Plate(index, sizes.pop())), {}, columns


def _assembled(factors: list[Factor], assumed: Facts) -> Model:
    """Constraints on random parents must follow from their supports; the others are facts of the model."""
    facts, ranges, built = assumed, Facts(), []
    supports: dict[Symbol, list[Support]] = {}
    for distribution, plate in factors:
        count = Constraints(facts)
        if plate and not (count.whole(plate.size) and count.positive(plate.size, soft=True)):
            raise InputError(f"A sample cannot have size {plate.size}.")
        needs = on_parameters(distribution.facts & count.facts, supports, facts & ranges)
        facts &= needs
        built.append(Factor(replace(distribution, facts=needs), plate))
        for place, x in enumerate(distribution.variables):
            supports[x] = [piece.supports[place] for piece in distribution.pieces] or [distribution.support]
            ranges = ranges.within(x, supports[x][0]) if len(supports[x]) == 1 else ranges
    return Model(tuple(built), facts, order=mentioned(tuple(built)))
