"""Statistics of an unobserved sample, as random variables with distributions of their own."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import repeat

import sympy
from sympy import Add, Basic, Expr, S, Symbol, Tuple

from symbayes.algebra.conditions import nonnegative, positive
from symbayes.algebra.contents import atoms, holds, symbols_of
from symbayes.algebra.statistics import Greatest, Least, Mean, Ranked, Statistic, Total, index_of
from symbayes.display.tree import Equation
from symbayes.distributions.distribution import Distribution
from symbayes.errors import InputError
from symbayes.models.model import Plate
from symbayes.questions.laws.assembly import renamed
from symbayes.questions.laws.finite import as_a_table, combined, tally
from symbayes.questions.laws.generating import sum_by_generating_function
from symbayes.questions.laws.law import alone
from symbayes.questions.laws.members import (
    are_alike,
    one_member,
    products_as_sums,
    rotated,
    set_apart,
    standing_for,
    written_out,
)
from symbayes.questions.laws.orders import of_one_rank, of_two_ranks
from symbayes.questions.laws.totals import is_polynomial_in
from symbayes.questions.working.scene import Scene

_ORDERED = (Least, Ranked, Greatest)


def with_statistics(exprs: Sequence[Basic], scene: Scene, *, moments: bool) -> Scene:
    """Give the statistics in the expressions a distribution, or write a small sample out.

    Where only `moments` are wanted, a polynomial in sums needs neither. What no rule reaches is left alone.
    """
    found = _statistics(exprs, scene)
    if not found:
        return scene
    written = Tuple(*map(scene.written_out, exprs))
    if numbered := sorted((s for s in symbols_of(written) if index_of(s).isdigit()), key=lambda s: s.name):
        apart = scene.work.first(lambda: written_out(found, scene), lambda: set_apart(numbered, found, scene))
        return with_statistics(exprs, apart, moments=moments)
    if moments and all(is_polynomial_in(found, expr) for expr in written):
        return scene
    return scene.work.first(
        lambda: _pooled(exprs, products_as_sums(found, scene)),
        lambda: written_out(found, scene),
        lambda: scene,
    )


def _statistics(exprs: Sequence[Basic], scene: Scene) -> list[Statistic]:
    found = atoms(Tuple(*map(scene.written_out, exprs)), Statistic)
    return sorted((s for s in found if scene.random(s)), key=sympy.default_sort_key)


def _pooled(exprs: Sequence[Basic], scene: Scene) -> Scene | None:
    """Each sample may supply one sum, or up to two order statistics; a normal one, its sum of squares too."""
    nested = [s for s in _statistics(exprs, scene) if holds(s.summand, Statistic)]
    for statistic in nested:
        if (squares := rotated(statistic, scene)) is None or any(
            s.summand != statistic.summand for s in nested[1:]
        ):
            return None
        scene = _with_a_sum(squares[0], standing_for({statistic: squares[0] / squares[1]}, scene))
    samples: dict[frozenset[Symbol], list[Statistic]] = {}
    for statistic in _statistics(exprs, scene):
        samples.setdefault(frozenset(one_member(statistic, scene).variables), []).append(statistic)
    if sum(map(len, samples)) > len(frozenset().union(*samples)):
        return None
    for first, *others in samples.values():
        kinds = _ORDERED if isinstance(first, _ORDERED) else (Total, Mean)
        if not all(isinstance(s, kinds) and s.summand == first.summand for s in (first, *others)):
            return None
        if nested and (kinds is _ORDERED or not first.summand.is_Symbol):
            return None
        pooled = _with_ranks([first, *others], scene) if kinds is _ORDERED else _with_a_sum(first, scene)
        if pooled is None:
            return None
        scene = pooled
    return scene


def _name(statistic: Statistic, scene: Scene, *letters: str) -> Symbol:
    name = next((n for n, value in scene.definitions.items() if value == statistic and n.is_Symbol), None)
    if name is None:
        name = scene.work.fresh(*letters)
        scene.work.say("Put {}.", Equation((name, statistic)))
        scene.work.known["stands for", name] = statistic
    return name


def _with_ranks(statistics: list[Statistic], scene: Scene) -> Scene | None:
    member, n = one_member(statistics[0], scene), statistics[0].size
    if len(statistics) > 2 or not are_alike(statistics[0], member) or not member.facts.positive(n):
        return None
    ranks = {s: _rank(s, member) for s in statistics}
    ordered = sorted(statistics, key=lambda s: _ORDERED.index(type(s)))
    if member.facts.positive(ranks[ordered[0]] - ranks[ordered[-1]]):
        ordered.reverse()
    names = [_name(s, scene, "M" if len(ordered) == 1 else "U", "V", "W") for s in ordered]
    _, member = alone(statistics[0].summand, member)
    if len(ordered) == 1:
        distribution = renamed(of_one_rank(member, n, ranks[ordered[0]], names[0]), names[0])
    else:
        member.need(positive(ranks[ordered[1]] - ranks[ordered[0]]))
        distribution = of_two_ranks(member, n, [ranks[s] for s in ordered], names)
    return standing_for(dict(zip(ordered, names, strict=True)), scene, distribution)


def _rank(statistic: Statistic, scene: Scene) -> Expr:
    if not isinstance(statistic, Ranked):
        return S.One if isinstance(statistic, Least) else statistic.size
    k, n = statistic.rank, statistic.size
    if not scene.facts.is_integer(k):
        raise InputError(f"The rank {k} must be a whole number. State that, as in k in 1..{n}.")
    scene.need(positive(k), nonnegative(n - k))
    return k


def _with_a_sum(statistic: Statistic, scene: Scene) -> Scene:
    total, member = Total(*statistic.args), one_member(statistic, scene)
    name, plate = _name(total, scene, "T", "S", "W"), Plate(total.index, total.size)
    if not scene.random(total.size):
        scene.need(positive(total.size))
    distribution = scene.work.first(
        lambda: sum_by_generating_function([total.summand], name, member, plate),
        lambda: _one_at_a_time(total, name, member),
    )
    values = {total: name, Mean(*total.args): name / total.size}
    return standing_for(values, scene, renamed(distribution, name))


def _one_at_a_time(total: Total, name: Symbol, member: Scene) -> Distribution | None:
    """The sum of so many dice, say."""
    masses = tally(total.summand, member) if total.size.is_Integer and are_alike(total, member) else None
    found = combined(Add, repeat(masses, total.size)) if masses else None
    if found is None:
        return None
    member.work.say("Add the {} members one at a time, gathering the ways to reach each total.", total.size)
    return as_a_table(found, name, member)
