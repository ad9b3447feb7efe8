"""Random draws from any density in one variable, by inverting a fine piecewise-exponential copy of it.

Between neighbouring nodes the log density is taken to be linear. The same formulas serve whole numbers, where
the cells are geometric, and where a cell of one number is exact.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import sympy
from scipy.special import exprel, logsumexp
from sympy import Expr, Mul, Symbol

from symbayes.algebra.conditions import Support
from symbayes.algebra.facts import Facts
from symbayes.errors import InputError, Undefined
from symbayes.export.arrays import over_arrays
from symbayes.export.balls import Data
from symbayes.export.forms import log, name_of, normal, op
from symbayes.export.formula import Formula

CELL_ERROR = 1e-12
"""The share of the whole mass by which one cell may be wrong."""
MOST_NODES = 2_000_000
_LADDER = 2.0 ** np.arange(-1000, 1001, 4)
LogDensity = Callable[[np.ndarray], np.ndarray]


class Cells(NamedTuple):
    """Each runs from `start` for `width`, over which the log density climbs by `rise`."""

    start: np.ndarray
    width: np.ndarray
    rise: np.ndarray
    log_mass: np.ndarray


def sample(
    log_density: Expr, x: Symbol, supports: Sequence[Support], size: Any = None, seed: Any = None
) -> Any:
    """Draws from exp(log_density), which need not be normalised, on the union of the supports.

    `size` and `seed` are as for NumPy's generators, and `seed` may be a generator.
    """
    ends = [end for support in supports for end in support[:2]]
    if others := set().union(*(e.free_symbols for e in (log_density, *ends))) - {x}:
        raise InputError(f"To draw a sample, give a value to {', '.join(sorted(map(str, others)))}.")
    if len({support.discrete for support in supports}) > 1:
        raise InputError("This distribution is partly discrete and partly continuous. Draw from each part.")
    try:
        share, place = np.random.default_rng(seed).random(
            (2, *np.empty(size or () if size != 0 else 0, bool).shape)
        )
    except (TypeError, ValueError) as error:
        raise InputError(f"The size and the seed must be whole numbers, zero or more ({error}).") from None
    expr, discrete = normal(log_density, Facts()), supports[0].discrete
    with np.errstate(all="ignore"):
        whole, *terms = (_evaluator(e, x) for e in (expr, *_components(expr, x)))
        found = [_cells(whole, terms, *ends, discrete) for ends in _stretches(supports)]
        cells = Cells(*map(np.concatenate, zip(*found, strict=True)))
        draws = _inverted(cells, share, place, discrete)
    if discrete and np.all(cells.start == np.floor(cells.start)) and np.all(abs(draws) < 2**62):
        draws = draws.astype(np.int64)
    return draws.item() if size is None else draws


def _evaluator(expr: Expr, x: Symbol) -> LogDensity:
    formula = Formula(expr, (x,), ())
    return lambda at: np.nan_to_num(
        over_arrays(formula, [at], Data({})), nan=-np.inf, posinf=np.inf, neginf=-np.inf
    )


def _components(expr: Expr, x: Symbol) -> Iterator[Expr]:
    """The log of each term that may have a peak of its own, too narrow to be seen beside the others."""
    for total in sympy.ordered(expr.atoms(sympy.Add)):
        for term in total.args:
            factors = [f for f in Mul.make_args(term) if f.has(x)]
            if any(
                name_of(f) in ("exp", "pow") or (f.is_Pow and f.exp < 0) or f.is_Piecewise for f in factors
            ):
                yield log(op("Abs", Mul(*factors)))


def _stretches(supports: Sequence[Support]) -> Iterator[tuple[float, float]]:
    """Disjoint intervals, inside which no support ends. A discrete one leaves out its upper end."""
    spans = [(float(lower), float(upper)) for lower, upper, _ in supports]
    if supports[0].discrete:
        yield from {(low, low + 1): None for low, high in spans if low == high and low % 1}
        spans = [(low, high + 1) for low, high in spans if low != high or not low % 1]
    for low, high in pairwise(sorted({end for span in spans for end in span})):
        if any(lower <= low and high <= upper for lower, upper in spans):
            yield low, high


def _cells(
    density: LogDensity, terms: Sequence[LogDensity], low: float, high: float, discrete: bool
) -> Cells:
    if discrete and high - low < 1.5:
        return Cells(np.array([low]), np.zeros(1), np.zeros(1), density(np.array([low])))
    inner = (low, high - 1) if discrete else (np.nextafter(low, high), np.nextafter(high, low))
    nodes = np.concatenate([inner, [0], -_LADDER, _LADDER, low + _LADDER, high - _LADDER])
    nodes = np.floor(nodes) if discrete else nodes
    nodes = np.unique(nodes[(inner[0] <= nodes) & (nodes <= inner[1]) & (abs(nodes) <= _LADDER[-1])])
    nodes = nodes[(abs(nodes) >= _LADDER[0]) | ((nodes == 0) & discrete)]
    nodes = np.unique(np.concatenate([nodes, *(_refined(term, nodes, discrete, 1e-3)[0] for term in terms)]))
    nodes, heights = _refined(density, nodes, discrete, CELL_ERROR)
    width = np.diff(nodes)
    log_mass = _log_mass(heights[:-1], heights[1:], width, discrete)
    # What lies beyond the outermost nodes is drawn as the end itself.
    before = -np.inf if discrete and low > -np.inf else _beyond(nodes, heights, low)
    after = heights[-1] if discrete and high < np.inf else _beyond(nodes[::-1], heights[::-1], high)
    return Cells(
        np.concatenate([[low], nodes[:-1], [high - discrete]]),
        np.pad(width, 1),
        np.pad(np.nan_to_num(np.diff(heights), nan=0, posinf=1e300, neginf=-1e300), 1),
        np.concatenate([[before], log_mass, [after]]),
    )


def _beyond(nodes: np.ndarray, heights: np.ndarray, end: float) -> float:
    """The log mass between the first node and the end, if the density goes on as the same power."""
    distance = abs(nodes[:2] - (end if math.isfinite(end) else 0))
    power = (heights[1] - heights[0]) / np.log(distance[1] / distance[0]) + 1
    if heights[0] == -np.inf:
        return -np.inf
    if not power * (1 if math.isfinite(end) else -1) > 1e-9:
        raise Undefined(f"The density has infinite mass near {end:g}, so nothing can be drawn from it.")
    return heights[0] + np.log(distance[0] / abs(power))


def _log_mass(left: np.ndarray, right: np.ndarray, width: np.ndarray, discrete: bool) -> np.ndarray:
    """Of cells with these log densities at their ends. A discrete cell leaves out its right end."""
    fall = -abs(right - left)
    mass = np.maximum(left, right) + np.log(width * exprel(fall))
    if discrete:
        mass -= np.log(exprel(fall / width)) - np.where(right > left, fall / width, 0)
        mass = np.where(width == 1, left, mass)
    return np.nan_to_num(mass, nan=-np.inf, neginf=-np.inf)


def _refined(
    density: LogDensity, nodes: np.ndarray, discrete: bool, error: float
) -> tuple[np.ndarray, np.ndarray]:
    """Halve each cell that may hide a peak, is steep and heavy, or whose halves had a different mass."""
    heights = density(nodes)
    unsettled = np.ones(len(nodes) - 1, bool)
    while len(nodes) < MOST_NODES:
        left, right, width = heights[:-1], heights[1:], np.diff(nodes)
        masses = _log_mass(left, right, width, discrete)
        negligible = logsumexp(masses) + math.log(error)
        steep = abs(right - left) > 0.5 + 1e-11 * abs(np.maximum(left, right))
        peak = np.pad((heights[1:-1] >= heights[:-2]) & (heights[1:-1] >= heights[2:]), 1)
        heavy = np.maximum(left, right) + np.log(width) > negligible
        middle = nodes[:-1] + (np.floor(width / 2) if discrete else width / 2)
        wanted = (heavy & (unsettled | steep)) | (steep & (peak[:-1] | peak[1:]))
        cut = np.flatnonzero(wanted & (nodes[:-1] < middle) & (middle < nodes[1:]))
        if not len(cut):
            return nodes, heights
        new, first = density(middle[cut]), middle[cut] - nodes[cut]
        halves = np.logaddexp(
            _log_mass(left[cut], new, first, discrete),
            _log_mass(new, right[cut], width[cut] - first, discrete),
        )
        unsettled[cut] = abs(np.exp(halves - negligible) - np.exp(masses[cut] - negligible)) > 1
        unsettled = np.insert(unsettled, cut, unsettled[cut])
        nodes, heights = np.insert(nodes, cut + 1, middle[cut]), np.insert(heights, cut + 1, new)
    raise InputError("The density varies too quickly to draw from.")


def _inverted(cells: Cells, share: np.ndarray, place: np.ndarray, discrete: bool) -> np.ndarray:
    """`share` picks the cell, and `place` the point in it."""
    if not np.isfinite(top := cells.log_mass.max()):
        raise Undefined("The density has no mass, or infinite mass, so nothing can be drawn from it.")
    running = np.cumsum(np.exp(cells.log_mass - top))
    chosen = np.searchsorted(running, share * running[-1], side="right")
    start, width, rise = cells.start[chosen], cells.width[chosen], cells.rise[chosen]
    fall = -np.maximum(abs(rise), 1e-100)
    from_top = np.log1p(place * np.expm1(fall)) / fall
    offset = width * np.where(rise > 0, 1 - from_top, from_top)
    return np.asarray(
        start + (np.clip(np.floor(offset), 0, np.maximum(width - 1, 0)) if discrete else offset)
    )
