"""The points at which a step is tried, which are of the kind that its author had in mind."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache
from random import Random
from typing import Any, NamedTuple

import sympy
from sympy import Add, Basic, Expr, S, Symbol

from symbayes.algebra.build import negative
from symbayes.algebra.conditions import Condition, nonnegative, positive
from symbayes.algebra.contents import holds, symbols_of
from symbayes.algebra.facts import Facts
from symbayes.algebra.quantities import Quantity
from symbayes.algebra.rational import polynomial
from symbayes.algebra.statistics import Statistic, index_of, vector_of
from symbayes.checker.chance import Chance, Dependence, chance_in
from symbayes.checker.parts import atoms, bound_names, exactly, is_decimal, names
from symbayes.numeric.points import Names, Space
from symbayes.numeric.walk import Style

NUMERICAL = (sympy.Integral, sympy.Sum, sympy.Product, sympy.Limit)
BRANCHING = (sympy.Piecewise, sympy.Abs, sympy.Max, sympy.Min, sympy.floor, sympy.ceiling, sympy.sign)

Plan = Sequence[tuple[Style, int]]
"""For each point, where its values lie and how long its samples are."""
VARIOUS: Plan = (
    (Style.EASY, 3),
    (Style.MIXED, 4),
    (Style.MIXED, 5),
    (Style.NEAR, 6),
    (Style.MIXED, 4),
    (Style.MIXED, 7),
    (Style.EASY, 5),
    (Style.MIXED, 3),
)
PLAIN: Plan = ((Style.PLAIN, 2), (Style.PLAIN, 2), (Style.PLAIN, 3))

Point = dict[str, Any]


class Sample(NamedTuple):
    """A point, a second one where only proportionality is claimed, and perhaps a joint distribution."""

    point: Point
    moved: Point | None = None
    chance: Chance | None = None


def samples(
    sides: tuple[Expr, ...], facts: Facts, varied: tuple[str, ...], dependence: Dependence | None, plan: Plan
) -> Iterator[Sample]:
    """From the narrowest space that has any points."""
    random = chance_in(*sides) if dependence else {}
    for space in _spaces(sides, facts):
        is_inhabited = False
        for seed, (style, size) in enumerate(plan):
            # A joint distribution grows exponentially with the length of its sample.
            sample = _drawn(space, varied, style, 3 - seed % 2 if random else size, seed)
            if sample is None and not is_inhabited:
                break
            is_inhabited = True
            if sample and (sample.moved or not varied):
                chance = dependence and Chance.of(random, sample.point, dependence, Random(seed))
                yield sample._replace(chance=chance)
        if is_inhabited:
            return


@lru_cache(maxsize=256)
def _drawn(space: Space, varied: tuple[str, ...], style: Style, size: int, seed: int) -> Sample | None:
    rng, frame = Random(seed), space.frame(size)
    if (values := frame.draw(rng, style, attempts=5)) is None:
        return None
    moving = frame.variables_in({name: frame.values[name] for name in frame.values if name in varied})
    moved = frame.moved(rng, values, moving) if moving else None
    # Different loose indices pick different elements.
    apart = {index: 2 - k % 2 for k, index in enumerate(space.names.indices)}
    return Sample(frame.point(values) | apart, frame.point(moved) | apart if moved else None)


def _spaces(sides: tuple[Expr, ...], stated: Facts) -> Iterator[Space]:
    """Letters are positive, and so are the arguments of logs and roots, unless that cannot be so."""
    unknowns = [s for s in frozenset().union(*map(symbols_of, sides)) if not is_decimal(s)]
    indices = set(map(index_of, unknowns))
    symbols = sorted((s for s in unknowns if s.name not in indices), key=lambda s: s.name)
    present = set(map(vector_of, symbols))
    own = [c for c in stated.conditions if set(map(vector_of, symbols_of(c.expr))) - indices <= present]
    whole = {s for s in (*stated.integers, Symbol("n")) if vector_of(s) in present}
    needed: list[Condition] = []
    likely: list[Condition] = []
    for side in sides:
        bound = bound_names(side) - symbols_of(side)
        needed += [c for c in _domain(side) if symbols_of(c.expr) and bound.isdisjoint(symbols_of(c.expr))]
        likely += [
            positive(a) for a in atoms(side, Add) if _is_complement(a) and symbols_of(a) <= symbols_of(side)
        ]
        ranges = (limit[1:] for across in atoms(side, sympy.Sum, sympy.Product) for limit in across.limits)
        whole |= {s for ends in ranges for end in ends for s in symbols_of(end) if s in symbols}
    vectors = {vector_of(s) for s in symbols if index_of(s)}
    above_zero = [positive(s) for s in symbols if index_of(s) or s.name not in vectors]
    held = Names()
    for side in sides:
        held.read(side)
    scalars = tuple(sorted(n for n in held.scalars if not is_decimal(Symbol(n)) and n not in "+-"))
    for conditions in (
        own + needed + likely + above_zero,
        own + needed + above_zero,
        own + needed + likely,
        needed + likely + above_zero,
        above_zero,
    ):
        facts = Facts(tuple(dict.fromkeys(conditions)), frozenset(whole))
        yield _space(facts, scalars, tuple(held.lengths.items()), tuple(held.indices))


@lru_cache(maxsize=96)
def _space(
    facts: Facts,
    scalars: tuple[str, ...],
    lengths: tuple[tuple[str, Expr | None], ...],
    indices: tuple[str, ...],
) -> Space:
    """The steps of a chain mostly have the same letters, and so can share their points."""
    return Space(facts, Names(dict.fromkeys(scalars), dict(lengths), dict.fromkeys(indices)))


@lru_cache(maxsize=1024)
def _domain(expr: Basic) -> tuple[Condition, ...]:
    """What the author must have assumed: 1 - p > 0 in (1 - p)^y, k ≤ n in a binomial coefficient."""
    if isinstance(expr, Quantity) or not expr.args:
        return ()
    found = []
    for factor in sympy.Mul.make_args(_must_be_positive(expr)):
        base = factor.base if factor.is_Pow and factor.exp == -1 else factor
        if base.is_Add and not holds(base, Quantity, *NUMERICAL, sympy.Subs, sympy.Derivative, *BRANCHING):
            is_summed = any(map(index_of, symbols_of(base))) and holds(base, Statistic)
            found.append((nonnegative if is_summed else positive)(exactly(base)))
    if (rate := _rate_of_decay(expr)) is not None:
        found.append(positive(exactly(rate)))
    return tuple(dict.fromkeys((*found, *(c for argument in expr.args for c in _domain(argument)))))


def _must_be_positive(expr: Basic) -> Expr:
    if expr.is_Pow and not expr.exp.is_Integer:
        return expr.base
    if isinstance(expr, sympy.log | sympy.gamma | sympy.factorial):
        return expr.args[0]
    if isinstance(expr, sympy.binomial):
        return expr.args[0] - expr.args[1]
    if isinstance(expr, sympy.Sum | sympy.Integral) and len(expr.limits[0]) == 3:
        _, lower, upper = expr.limits[0]
        return S.One if holds(expr.limits[0], S.Infinity, S.NegativeInfinity) else upper - lower
    return S.One


def _is_complement(expr: Expr) -> bool:
    """Whoever writes 1 - p most likely means a probability."""
    terms = expr.args
    return len(terms) == 2 and terms[0] == 1 and negative(terms[1]).is_Symbol and bool(names(expr))


def _rate_of_decay(expr: Basic) -> Expr | None:
    """The b of e^(-bx), in an integral or a limit that runs to infinity."""
    if not isinstance(expr, sympy.Integral | sympy.Limit):
        return None
    reach = expr.limits[0] if isinstance(expr, sympy.Integral) else expr.args[1:3]
    x, end = reach[0], reach[-1]
    exponents = [f.args[0] for f in sympy.Mul.make_args(expr.args[0]) if isinstance(f, sympy.exp)]
    line = end is S.Infinity and exponents and polynomial(sympy.Add(*exponents), x)
    return -line[1] if line and len(line) == 2 and not holds(line[1], Quantity) else None
