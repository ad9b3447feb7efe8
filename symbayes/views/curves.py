"""A function of one variable in floats, and the stretch of it that is worth showing."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import sympy
from scipy.special import logsumexp
from sympy import Expr, S, Symbol

from symbayes.algebra.build import cases, substitute
from symbayes.algebra.conditions import Support
from symbayes.algebra.facts import Facts
from symbayes.distributions.distribution import Distribution
from symbayes.distributions.regions import everywhere
from symbayes.errors import Undefined
from symbayes.export.function import NumericFunction
from symbayes.export.sampling import sample
from symbayes.remembered import remembered

Window = tuple[float, float]
POINTS = 400
_FAINT = math.log(0.01)


@dataclass(frozen=True)
class Curve:
    """A function that is never negative: a density, a mass function or a likelihood.

    It is handled through its logarithm, and is divided by exp(`log_scale`).
    """

    expr: Expr
    x: Symbol
    supports: tuple[Support, ...]
    log_scale: float = 0.0

    @staticmethod
    def of(law: Distribution, *, normalise: bool = True) -> Curve:
        """Of a distribution in numbers."""
        expr = everywhere(law.pieces, law.variables, law.variables)
        # At a boundary such as p = 0 the mass holds 0^x, which is 1 or 0 as a Kronecker delta is.
        tests = {z: z.args for z in expr.atoms(sympy.KroneckerDelta)}
        tests |= {z: (z.exp, 0) for z in expr.atoms(sympy.Pow) if z.base == 0}
        zeros = {z: cases((S.One, sympy.Eq(*sides)), (S.Zero, S.true)) for z, sides in tests.items()}
        curve = Curve(substitute(expr, zeros), law.variable, tuple(support for _, (support,) in law.pieces))
        if law.normalised or not normalise:
            return curve
        total = NumericFunction(law.unevaluated_total(), Facts()).evaluate(digits=12)
        return replace(curve, log_scale=float(sympy.log(total)))

    @property
    def discrete(self) -> bool:
        return self.supports[0].discrete

    @property
    def is_table(self) -> bool:
        return all(support.lower == support.upper for support in self.supports)

    @property
    def is_flat(self) -> bool:
        return not self.discrete and self.expr.is_Piecewise and not self.expr.args[0].expr.has(self.x)

    @property
    def ends(self) -> Window:
        return min(float(s.lower) for s in self.supports), max(float(s.upper) for s in self.supports)

    @remembered
    def _logarithm(self) -> NumericFunction:
        facts = Facts().whole(self.x) if self.discrete and not self.is_table else Facts()
        return NumericFunction(sympy.log(self.expr, evaluate=False), facts, [self.x])

    def log(self, at: np.ndarray) -> np.ndarray:
        low, high = self.ends
        inside, found = (low <= at) & (at <= high), np.full(len(at), -np.inf)
        found[inside] = self._logarithm(**{self.x.name: at[inside]})
        return found - self.log_scale

    def __call__(self, at: np.ndarray) -> np.ndarray:
        return np.exp(self.log(at))

    def draws(self, size: int, seed: Any) -> np.ndarray:
        return sample(sympy.log(self.expr, evaluate=False), self.x, self.supports, size, seed)

    @remembered
    def landmarks(self) -> np.ndarray:
        """Points that crowd where the mass does, in order. There are none if the mass is infinite."""
        try:
            return np.sort(self.draws(4000, seed=0)).astype(float)
        except Undefined:
            return np.array([])

    @remembered
    def bulk(self) -> Window | None:
        """Where the curve is at least a hundredth of its typical height, so that no heavy tail takes over."""
        if not len(self.landmarks):
            return None
        heights = self.log(self.landmarks)
        visible = self.landmarks[heights >= np.median(heights[heights < np.inf]) + _FAINT]
        return visible[0], visible[-1]

    def grid(self, window: Window) -> np.ndarray:
        """Even steps, finer where the mass is, and a point on either side of each end of a piece."""
        low, high = window
        ends = np.array([float(end) for support in self.supports for end in support[:2]])
        if self.is_table:
            return np.unique(ends[(low <= ends) & (ends <= high)])
        at = np.concatenate([np.linspace(low, high, POINTS), self.landmarks[::40]])
        if self.discrete:
            at, (first, last) = np.unique(np.round(at)), self.ends
            return at[(max(low, first) <= at) & (at <= min(high, last))]
        hair = (high - low) * 1e-9
        at = np.concatenate([at[~np.isin(at, ends)], ends - hair, ends + hair])
        return np.unique(at[(low <= at) & (at <= high)])

    def height(self, window: Window) -> float:
        """The top of what is worth showing: the peak, or beside a pole or spike, the height nearby."""
        at, width = self.grid(window), window[1] - window[0]
        heights = np.nan_to_num(self(at), posinf=0)
        ends = {float(end) for support in self.supports for end in support[:2] if end.is_finite}
        for end in () if self.discrete else sorted(ends):
            near, far = (self(end + np.array([-step, step]) * width).max() for step in (1e-9, 1e-5))
            others = heights * (abs(at - end) > width / 100)
            if near > 1.2 * far or heights.max() > 20 * others.max() > 0:
                heights = others
        return heights.max(initial=0)

    def with_unit_area(self, window: Window) -> Curve:
        """By the midpoint rule, which gives a pole with no finite area a fair share."""
        step = (window[1] - window[0]) / POINTS
        at = self.grid(window) if self.discrete else window[0] + step * (np.arange(POINTS) + 0.5)
        widths = (1 if len(at) < POINTS else np.gradient(at)) if self.discrete else step
        return replace(self, log_scale=self.log_scale + logsumexp(self.log(at), b=widths))


def window_of(curves: Sequence[Curve], marks: Sequence[float] = ()) -> Window:
    """The bulk of each curve and the marks, with a margin, and up to any near end of a support."""
    points = [*(end for curve in curves for end in curve.bulk or ()), *marks]
    first, last = min(curve.ends[0] for curve in curves), max(curve.ends[1] for curve in curves)
    if not points:
        return stretch(first, last)
    low, high = min(points), max(points)
    width = high - low or abs(low) or 1
    if curves[0].discrete and last - first <= 20:
        return first, last
    if curves[0].discrete and width < 4:
        low, high, width = max(low - 2, first), min(high + 2, last), 4
    reach = width * (3 if last - first < 4 * width and not curves[0].discrete else 0.4)
    low = first if low - first <= reach else low - width / 12
    high = last if last - high <= reach else high + width / 12
    # A flat density is drawn a little beyond its ends, so that they show.
    margin = width / 5 * all(curve.is_flat for curve in curves)
    return min([low, *marks]) - margin, max([high, *marks]) + margin


def stretch(low: float, high: float, length: float = 10) -> Window:
    """A finite part of an interval, from whichever end it has."""
    if math.isfinite(low):
        return low, high if math.isfinite(high) else low + max(length, 4 * abs(low))
    return (high - max(length, 4 * abs(high)), high) if math.isfinite(high) else (-length / 2, length / 2)
