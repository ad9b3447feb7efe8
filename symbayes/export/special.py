"""Special functions in floating point, each written once for Python floats and for NumPy arrays.

The first argument `m` supplies the elementary functions of either kind. Where SciPy's value cannot be trusted
the result is nan, which sends the element to ball arithmetic. A gain bounds the relative error, in units of
rounding, that the function makes itself and that it makes of each unit in its arguments. The limits and gains
come from comparisons with ball arithmetic, which the tests repeat.
"""

from __future__ import annotations

import math
from types import SimpleNamespace
from typing import Any

import numpy as np
from scipy import special
from scipy.special import cython_special

Real = Any
"""A float or an array of them."""

LARGEST_GAMMA_SHAPE = 1e5
"""Beyond this SciPy cuts its series short, four standard deviations below the mean."""
SMALLEST_TRUSTED = 1e-280
VANISHING_EXPONENT = -760
_HALF_LOG_TWO_PI = np.log(8 * np.arctan(np.longdouble(1))) / 2
_STIRLING = ((1, 12), (-1, 360), (1, 1260), (-1, 1680), (1, 1188), (-691, 360360), (1, 156), (-3617, 122400))
_SHIFT = 12
FAR = 200.0
"""From here on, two terms of Stirling's series are enough for doubles."""


def _patch_array(value: Real, where: Real, mend: Any, *arguments: Real) -> Real:
    if not np.count_nonzero(where):
        return value
    value, where, *spread = np.broadcast_arrays(value, where, *arguments)
    value = value.copy()
    value[where] = mend(*(a[where] for a in spread))
    return value


def _arrays(dtype: type[np.floating]) -> SimpleNamespace:
    return SimpleNamespace(
        **{name: getattr(np, name) for name in ("log", "log1p", "exp", "sqrt", "maximum", "minimum")},
        library=special,
        patch=_patch_array,
        half_log_two_pi=dtype(_HALF_LOG_TWO_PI),
        stirling=[dtype(p) / q for p, q in _STIRLING],
    )


DOUBLES, LONG_DOUBLES = _arrays(np.float64), _arrays(np.longdouble)
SCALARS = SimpleNamespace(
    **{name: getattr(math, name) for name in ("log", "log1p", "exp", "sqrt")},
    maximum=max,
    minimum=min,
    library=cython_special,
    patch=lambda value, where, mend, *arguments: mend(*arguments) if where else value,
    half_log_two_pi=float(_HALF_LOG_TWO_PI),
    stirling=[p / q for p, q in _STIRLING],
)


def _unknown() -> float:
    return math.nan


def _stirling_series(m: Any, z: Real) -> Real:
    a, b, c, d, e, f, g, h = m.stirling
    r = 1 / z
    s = r * r
    return r * (a + s * (b + s * (c + s * (d + s * (e + s * (f + s * (g + s * h)))))))


def stirling(m: Any, z: Real) -> Real:
    """log Γ(z) - (z - ½) log z + z - ½ log 2π, for z > 0. A small z is first raised by 12."""

    def shifted(z: Real) -> Real:
        far = z + _SHIFT
        pairs = z * (z + 11)  # (z + j)(z + 11 - j) is this and j(11 - j)
        rising = pairs * (pairs + 10) * (pairs + 18) * (pairs + 24) * (pairs + 28) * (pairs + 30)
        cubed = far * far * far
        sixth = cubed * cubed
        logs = (z - 0.5) * m.log1p(_SHIFT / z) + m.log(sixth * sixth / rising)
        return _stirling_series(m, far) + (logs - _SHIFT)

    if m is not LONG_DOUBLES and (z if m is SCALARS else z.item(z.argmin())) > FAR:
        return (1 / 12 - 1 / 360 / (z * z)) / z
    return m.patch(_stirling_series(m, z), z < _SHIFT, lambda z: m.patch(shifted(z), z < 0, _unknown), z)


def loggamma(m: Any, z: Real) -> Real:
    """log Γ(z), for z > 0 only."""
    if m is LONG_DOUBLES:
        return (z - 0.5) * m.log(z) - z + m.half_log_two_pi + stirling(m, z)
    if m is SCALARS:
        return math.lgamma(z) if z > 0 else math.nan
    return m.patch(special.gammaln(z), z < 0, _unknown)


def log1pmx_series(m: Any, t: Real) -> Real:
    """log(1 + t) - t for |t| ≤ 0.15, from log(1 + t) = 2 atanh(s) with s = t/(2 + t)."""
    s = t / (2 + t)
    q = s * s
    total = q * (2 / 13)
    for coefficient in (2 / 11, 2 / 9, 2 / 7, 2 / 5, 2 / 3):
        total += coefficient
        total *= q
    total -= t
    total *= s
    return total


def erfc(m: Any, z: Real) -> Real:
    return m.patch(m.library.erfc(z), abs(z - 27) < 0.5, _unknown)


def digamma(m: Any, z: Real) -> Real:
    return m.patch(m.library.psi(z), z < 0, _unknown)


def _or_vanishing(m: Any, value: Real, exponent: Any, *arguments: Real) -> Real:
    """A tail too small to trust is zero if Chernoff's bound, exp(exponent), underflows."""

    def tiny(*arguments: Real) -> Real:
        bound = exponent(*arguments)
        return m.patch(0 * bound, bound > VANISHING_EXPONENT, _unknown)

    return m.patch(value, value < SMALLEST_TRUSTED, tiny, *arguments)


def _gamma_tail(m: Any, value: Real, a: Real, x: Real) -> Real:
    cut_short = (a > LARGEST_GAMMA_SHAPE) & (a - x > 4 * m.sqrt(a)) & (value > SMALLEST_TRUSTED) & (value < 1)
    value = m.patch(value, cut_short | (a > 1e12), _unknown)
    return _or_vanishing(m, value, lambda a, x: a * m.log(x / a) + (a - x), a, x)


def gamma_p(m: Any, a: Real, x: Real) -> Real:
    return _gamma_tail(m, m.library.gammainc(a, x), a, x)


def gamma_q(m: Any, a: Real, x: Real) -> Real:
    return _gamma_tail(m, m.library.gammaincc(a, x), a, x)


def gamma_gain(m: Any, a: Real, x: Real, side: int) -> Real:
    """For the lower tail (side -1) or the upper (1). Far from a, SciPy adds up a log x - x - log Γ(a)."""
    beyond = m.maximum(side * (x - a), 0.0)

    def far(a: Real, x: Real) -> Real:
        return m.sqrt(a) + a * (abs(m.log(x)) + abs(m.log(a))) + x

    return m.patch(m.sqrt(a) + 1.3 * beyond, beyond > 0.39 * a, far, a, x) + abs(m.log(a)) + 2


def beta_i(m: Any, a: Real, b: Real, x: Real, y: Real) -> Real:
    """I_x(a, b), where y = 1 - x. Near 1, what rounding took from x is put back from y."""

    def corrected(value: Real, a: Real, b: Real, x: Real, y: Real) -> Real:
        log_density = (a - 1) * m.log(x) + (b - 1) * m.log(y) - m.library.betaln(a, b)
        return value + ((1 - x) - y) * m.exp(log_density)

    def exponent(a: Real, b: Real, x: Real, y: Real) -> Real:
        return a * m.log(x * (1 + b / a)) + b * m.log(y * (1 + a / b))

    a = m.patch(a, (a + b > 1e9) | (m.minimum(a, b) > 1e6), _unknown)
    # SciPy takes short cuts for whole shapes, which lose thousands of units unless both are whole and small.
    mixed = (a + b > 100) | ((a + b) % 1 != 0)
    a, b = (m.patch(shape, mixed & (shape % 1 == 0), lambda s: s * (1 + 2.0**-52), shape) for shape in (a, b))
    value = m.library.betainc(a, b, x)
    value = m.patch(value, (y < 0.25) & (y > 0) & (1 - x != y), corrected, value, a, b, x, y)
    value = m.patch(value, (y < 1e-6) & (a == a), m.library.betaincc, b, a, y)
    return _or_vanishing(m, value, exponent, a, b, x, y)


def beta_gain(m: Any, a: Real, b: Real, x: Real, y: Real) -> Real:
    def below(a: Real, b: Real, x: Real, y: Real) -> Real:
        return b * m.log(y * (1 + a / b)) - a * m.log(x * (1 + b / a))

    return m.patch(0 * x, b * x < a * y, below, a, b, x, y) + m.sqrt(m.minimum(a, b)) + 2
