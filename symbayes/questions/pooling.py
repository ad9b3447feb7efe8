"""Statistics of an unobserved sample, as random variables with distributions of their own."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import repeat

import sympy
from sympy import Add, Basic, Mul, S, Symbol, Tuple

from symbayes.algebra.build import call, substitute
from symbayes.algebra.conditions import positive
from symbayes.algebra.statistics import (
    Greatest,
    Least,
    Mean,
    Prod,
    Ranked,
    Statistic,
    Total,
    index_of,
)
from symbayes.display.tree import Equation
from symbayes.distributions.distribution import Distribution
from symbayes.errors import NoClosedForm
from symbayes.models.model import Factor, Plate
from symbayes.models.samples import numbering, running
from symbayes.questions.assembly import renamed
from symbayes.questions.finite import as_a_table, combined, tally
from symbayes.questions.generating import sum_by_generating_function
from symbayes.questions.law import alone
from symbayes.questions.orders import of_one_rank, of_two_ranks
from symbayes.questions.scene import Scene
from symbayes.questions.totals import yields_to_cumulants

MOST_MEMBERS_WRITTEN_OUT = 12
_WRITTEN_OUT = {Total: Add, Mean: Add, Prod: Mul, Greatest: sympy.Max, Least: sympy.Min}
_ORDERED = (Least, Ranked, Greatest)


def with_statistics(exprs: Sequence[Basic], scene: Scene, *, moments: bool) -> Scene:
    """Give the statistics in the expressions a distribution, or write a small sample out.

    Where only `moments` are wanted, a polynomial in sums needs neither.
    """
    written = Tuple(*map(scene.written_out, exprs))
    found = sorted((s for s in written.atoms(Statistic) if scene.random(s)), key=sympy.default_sort_key)
    if not found:
        return scene
    if any(index_of(s).isdigit() for s in written.free_symbols):
        return _written_out(found, scene)
    if moments and all(yields_to_cumulants(expr, found) for expr in written):
        return scene
    return scene.work.first(lambda: _pooled(found, scene), lambda: _written_out(found, scene))


def _pooled(statistics: list[Statistic], scene: Scene) -> Scene | None:
    """Each sample may supply one sum, or up to two order statistics."""
    samples: dict[frozenset[Symbol], list[Statistic]] = {}
    for statistic in statistics:
        members = (x for f in scene.about(statistic).factors if f.plate for x in f.distribution.variables)
        samples.setdefault(frozenset(members), []).append(statistic)
    if sum(map(len, samples)) > len(frozenset().union(*samples)):
        return None
    for group in samples.values():
        if all(isinstance(s, _ORDERED) for s in group) and len({s.summand for s in group}) == 1:
            pooled = _with_ranks(group, scene)
        elif all(isinstance(s, Total | Mean) for s in group) and len({s.summand for s in group}) == 1:
            pooled = _with_a_sum(group[0], scene)
        else:
            return None
        if pooled is None:
            return None
        scene = pooled
    return scene


def _one_member(statistic: Statistic, scene: Scene) -> Scene:
    """The scene of one member, given whatever the members share."""
    members = replace(scene, event=S.true).about(statistic)
    shared = [x for factor in members.factors if not factor.plate for x in factor.distribution.variables]
    return members.holding(*shared) if shared else members


def _are_alike(statistic: Statistic, member: Scene) -> bool:
    letters = [letter for factor in member.factors for letter in factor.distribution.letters]
    changing = running(Tuple(statistic.summand, *letters), Plate(statistic.index, statistic.size))
    return set(changing) <= set(member.variables)


def _name(statistic: Statistic, scene: Scene, *letters: str) -> Symbol:
    name = next((n for n, value in scene.definitions.items() if value == statistic and n.is_Symbol), None)
    if name is None:
        name = scene.work.fresh(*letters)
        scene.work.say("Put {}.", Equation((name, statistic)))
    return name


def _standing_for(values: dict[Basic, Basic], scene: Scene, *distributions: Distribution) -> Scene:
    """With these values for the statistics, in terms of the new distributions' variables."""
    new = {x for distribution in distributions for x in distribution.variables}
    definitions = {name: substitute(e, values) for name, e in scene.definitions.items() if name not in new}
    factors = (*scene.factors, *map(Factor, distributions))
    return replace(scene, factors=factors, definitions={**definitions, **values})


def _with_ranks(statistics: list[Statistic], scene: Scene) -> Scene | None:
    member, n = _one_member(statistics[0], scene), statistics[0].size
    if len(statistics) > 2 or not _are_alike(statistics[0], member) or not member.facts.positive(n):
        return None
    ranks = {
        s: S.One if isinstance(s, Least) else n if isinstance(s, Greatest) else s.rank for s in statistics
    }
    ordered = sorted(statistics, key=lambda s: _ORDERED.index(type(s)))
    if len(ordered) == 2 and member.facts.positive(ranks[ordered[0]] - ranks[ordered[1]]):
        ordered.reverse()
    names = [_name(s, scene, *("M" if len(ordered) == 1 else "U", "V", "W")) for s in ordered]
    _, member = alone(statistics[0].summand, member)
    if len(ordered) == 1:
        distribution = renamed(of_one_rank(member, n, ranks[ordered[0]], names[0]), names[0])
    else:
        member.need(positive(ranks[ordered[1]] - ranks[ordered[0]]))
        distribution = of_two_ranks(member, n, [ranks[s] for s in ordered], names)
    return _standing_for(dict(zip(ordered, names, strict=True)), scene, distribution)


def _with_a_sum(statistic: Statistic, scene: Scene) -> Scene:
    total, member = Total(*statistic.args), _one_member(statistic, scene)
    name, plate = _name(total, scene, "T", "S", "W"), Plate(total.index, total.size)
    distribution = scene.work.first(
        lambda: sum_by_generating_function([total.summand], name, member, plate),
        lambda: _one_at_a_time(total, name, member),
    )
    return _standing_for(
        {total: name, Mean(*total.args): name / total.size}, scene, renamed(distribution, name)
    )


def _one_at_a_time(total: Total, name: Symbol, member: Scene) -> Distribution | None:
    """The sum of so many dice, say."""
    masses = tally(total.summand, member) if total.size.is_Integer and _are_alike(total, member) else None
    found = combined(Add, repeat(masses, total.size)) if masses else None
    if found is None:
        return None
    member.work.say("Add the {} members one at a time, gathering the ways to reach each total.", total.size)
    return as_a_table(found, name, member)


def _written_out(statistics: list[Statistic], scene: Scene) -> Scene:
    """Each statistic as a formula in y[1], y[2] and so on."""
    values: dict[Basic, Basic] = {}
    for statistic in sorted(statistics, key=lambda s: len(s.atoms(Statistic))):
        plate = Plate(statistic.index, statistic.size)
        if not (plate.size.is_Integer and plate.size <= MOST_MEMBERS_WRITTEN_OUT) or isinstance(
            statistic, Ranked
        ):
            raise NoClosedForm(
                f"No rule gives the distribution of this statistic for a sample of size {plate.size}."
            )
        summand = substitute(statistic.summand, values)
        members = (substitute(summand, numbering(summand, plate, j + 1)) for j in range(plate.size))
        whole = call(_WRITTEN_OUT[type(statistic)], *members)
        values[statistic] = whole / plate.size if isinstance(statistic, Mean) else whole
    return _standing_for(values, scene)
