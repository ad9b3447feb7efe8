"""Statistics of a sample rewritten in single members, or as sums of independent terms."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

import sympy
from sympy import Add, Basic, Expr, Mul, S, Symbol, Tuple

from symbayes.algebra.build import call, substitute, sum_of
from symbayes.algebra.contents import atoms, holds
from symbayes.algebra.logs import log_of
from symbayes.algebra.statistics import Greatest, Least, Mean, Prod, Statistic, Total, index_of, vector_of
from symbayes.display.tree import Equation
from symbayes.distributions.distribution import Distribution
from symbayes.models.model import Factor, Plate
from symbayes.models.samples import numbering, running
from symbayes.questions.laws.assembly import renamed
from symbayes.questions.working.scene import Scene

MOST_MEMBERS_WRITTEN_OUT = 12
_WRITTEN_OUT = {Total: Add, Mean: Add, Prod: Mul, Greatest: sympy.Max, Least: sympy.Min}


def standing_for(values: Mapping[Basic, Basic], scene: Scene, *distributions: Distribution) -> Scene:
    """With these values for the statistics, perhaps in terms of the variables of new distributions."""
    new = {x for distribution in distributions for x in distribution.variables}
    definitions = {name: substitute(e, values) for name, e in scene.definitions.items() if name not in new}
    factors = (*scene.factors, *map(Factor, distributions))
    return replace(scene, factors=factors, definitions={**values, **definitions})


def one_member(statistic: Statistic, scene: Scene) -> Scene:
    """The scene of one member, given whatever the members share."""
    members = scene.without_event().about(statistic)
    shared = [x for factor in members.factors if not factor.plate for x in factor.distribution.variables]
    return members.holding(*shared) if shared else members


def are_alike(statistic: Statistic, member: Scene) -> bool:
    letters = [letter for factor in member.factors for letter in factor.distribution.letters]
    changing = running(Tuple(statistic.summand, *letters), Plate(statistic.index, statistic.size))
    return set(changing) <= set(member.variables)


def written_out(statistics: Sequence[Statistic], scene: Scene) -> Scene | None:
    """Each statistic of a small sample as a formula in y[1], y[2] and so on."""
    values: dict[Basic, Basic] = {}
    for statistic in sorted(statistics, key=lambda s: len(atoms(s, Statistic))):
        plate, operation = Plate(statistic.index, statistic.size), _WRITTEN_OUT.get(type(statistic))
        if operation is None or not plate.size.is_Integer or plate.size > MOST_MEMBERS_WRITTEN_OUT:
            return None
        summand = substitute(statistic.summand, values)
        whole = call(
            operation, *(substitute(summand, numbering(summand, plate, j + 1)) for j in range(plate.size))
        )
        values[statistic] = whole / plate.size if isinstance(statistic, Mean) else whole
    return standing_for(values, scene)


def set_apart(numbered: Sequence[Symbol], statistics: Sequence[Statistic], scene: Scene) -> Scene | None:
    """With y[1], say, as a variable of its own, and each sum as its term plus the sum over the rest."""
    member = one_member(statistics[0], scene)
    sums = all(isinstance(s, Total | Mean) and not holds(s.summand, Statistic) for s in statistics)
    if not sums or len(member.variables) > 1 or not all(are_alike(s, member) for s in statistics):
        return None
    (y,), work = member.variables, scene.work
    if any(vector_of(x) != vector_of(y) for x in numbered) or not all(
        holds(s.summand, y) for s in statistics
    ):
        return None
    names = {x: work.fresh(f"{vector_of(x).capitalize()}{index_of(x)}", f"W{index_of(x)}") for x in numbered}
    values: dict[Basic, Basic] = dict(names)
    for s in statistics:
        own = sum_of(*(substitute(s.summand, {y: name}) for name in names.values()))
        whole = own + Total(s.summand, s.index, s.size - len(names))
        values[s] = whole / s.size if isinstance(s, Mean) else whole
    for x, name in names.items():
        if name.name == f"{vector_of(x)}{index_of(x)}":
            work.say("The member {} is independent of the others.", x)
        else:
            work.say("Write {} for {}, which is independent of the other members.", name, x)
    work.say("Number those from 1 to {}.", statistics[0].size - len(names))
    return standing_for(values, scene, *(renamed(member.factors[0].distribution, x) for x in names.values()))


def products_as_sums(statistics: Sequence[Statistic], scene: Scene) -> Scene:
    """A product of positive terms is the exponential of the sum of their logarithms."""
    facts = scene.with_supports(scene.factors)
    products = [s for s in statistics if isinstance(s, Prod) and facts.positive(s.summand)]
    values = {s: sympy.exp(Total(log_of(s.summand, facts), s.index, s.size)) for s in products}
    for product, value in values.items():
        scene.work.say("Now {}.", Equation((product, value)))
    return standing_for(values, scene)


def rotated(statistic: Statistic, scene: Scene) -> tuple[Total, Expr] | None:
    """For a normal sample, Σ(y - ȳ)² is a sum of n - 1 squares about the true mean, and independent of ȳ."""
    member = one_member(statistic, scene)
    distribution, (y, *others) = member.factors[0].distribution, member.variables
    squares = (y - Mean(y, statistic.index, statistic.size)) ** 2
    if others or distribution.name != "Normal" or not are_alike(Total(y, *statistic.args[1:3]), member):
        return None
    if not isinstance(statistic, Total | Mean) or statistic.summand != squares:
        return None
    total = Total((y - distribution.arguments[0].value) ** 2, statistic.index, statistic.size - 1)
    scene.work.say(
        "An orthogonal change of variables leaves normal members independent. It turns {} into a sum "
        "distributed as {}, which is independent of the sample mean.",
        Total(*statistic.args),
        total,
    )
    return total, statistic.size if isinstance(statistic, Mean) else S.One
