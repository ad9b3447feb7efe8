"""Many values of a monotone function that is costly to compute, from a few of them."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from numpy.polynomial import chebyshev
from sympy import Expr, Symbol

from symbayes.algebra.roots import Root, WholeRoot
from symbayes.export.forms import INCOMPLETE, name_of

DEGREE = 16
AGREEMENT = 3e-14
"""How closely a fit must meet exact values that it was not given."""
_NODES = chebyshev.chebpts2(DEGREE + 1)
_TRIALS = np.array([-0.99, -0.47, 0.1, 0.99])


def is_cumulative(expr: Expr, x: Symbol) -> bool:
    """Whether x enters only through one incomplete gamma or beta function or one root.

    Such a function can hide no narrow peak between the points at which it is computed.
    """
    if name_of(expr) in INCOMPLETE or isinstance(expr, Root):
        return not isinstance(expr, WholeRoot)
    holders = [part for part in expr.args if part.has(x)]
    return (expr.is_Add or expr.is_Mul) and len(holders) == 1 and is_cumulative(holders[0], x)


def interpolated(exact: Callable[[float], float], x: np.ndarray) -> np.ndarray:
    """The values at the sorted, distinct x. The range is halved until a polynomial fits the logarithm."""
    if len(x) <= 3 * DEGREE:
        return np.array([exact(v) for v in x.tolist()])
    first, last = exact(float(x[0])), exact(float(x[-1]))
    if first == last:
        return np.full(len(x), first)
    if min(abs(first), abs(last)) > 1e-300 and 1e-9 < last / first < 1e9 and np.isfinite(x[-1] - x[0]):
        middle, half = (x[0] + x[-1]) / 2, (x[-1] - x[0]) / 2
        at = (middle + half * np.concatenate([_NODES, _TRIALS])).clip(x[0], x[-1])
        at = at if (x % 1).any() else at.round()
        t, logs = (at - middle) / half, np.log(np.array([exact(v) for v in at.tolist()]) / first)
        if len(set(t)) == len(t) and np.isfinite(logs).all():
            fit = chebyshev.chebfit(t[: DEGREE + 1], logs[: DEGREE + 1], DEGREE)
            if abs(chebyshev.chebval(t, fit) - logs).max() < AGREEMENT:
                return first * np.exp(chebyshev.chebval((x - middle) / half, fit))
    return np.concatenate([interpolated(exact, part) for part in np.array_split(x, 2)])
