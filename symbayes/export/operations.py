"""The table of operations: each one's value in balls, floats and arrays, and what it does to errors."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cache, partial
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
from flint import acb, arb

from symbayes.export import incomplete, special
from symbayes.export.bounds import NONE, TINY, UNIT, Bound, Error, Size, Value
from symbayes.export.series import real

OWN = 4
"""The error of an elementary function in NumPy or the C library, in units of rounding."""
FINITE = 1e-295
"""A guard of this times |v| fails just where v has overflowed."""

Aside = Callable[..., Value]
"""Computes a value that only the bound needs, from code in the arguments {0}, {1}, ... and the result {w}.

It must not be negative unless the result is nan. A second argument says that the code is monotone.
"""


class Singular(ArithmeticError):
    """The expression has no value at this very point, whatever the precision."""


class Operation(NamedTuple):
    """Without an `error` rule there is no trusted float version. `long` says that long doubles work too.

    `span` gives the result's range of binary exponents from that of the arguments. `inline` is code for
    floats that saves a call.
    """

    ball: Callable[..., arb]
    error: Callable[..., Error] | None = None
    scalar: Callable[..., Any] | None = None
    array: Callable[..., Any] | None = None
    long: bool = True
    span: Callable[[float], float] = lambda span: math.inf
    inline: str | None = None


# Error rules. Each takes the result w, an `Aside`, and the arguments.


def _intact(u: Value) -> Bound:
    """The guard that u is known to a few digits, or to a few decimals where it is small."""
    return u.relative + u.absolute * Bound.of(Size("damped", u.name)) + FINITE * u.size * (u.span > 1000)


def _log(w: Value, aside: Aside, u: Value) -> Error:
    return Error(OWN, u.proportion, u.proportion)


def _log1p(w: Value, aside: Aside, u: Value) -> Error:
    if u.sign > 0:
        return Error(u.relative + OWN, u.absolute, _intact(u), 1)
    moved = u.error and u.error * aside("1 + {0}", True).inverse
    return Error(OWN, moved + TINY, moved, u.sign)


def _log1pmx(w: Value, aside: Aside, t: Value) -> Error:
    moved = t.error * aside("1 + {0}", True).inverse
    return Error(OWN + 1, (moved + OWN) * t.size + t.absolute * t.absolute * UNIT, moved, -1)


def _log1pmx_series(w: Value, aside: Aside, t: Value) -> Error:
    square = t.size * t.size
    return Error(
        2.2 * t.relative + 14, 1.2 * t.absolute * t.size + TINY, 2e16 * square * square + t.error, -1
    )


def _exp(w: Value, aside: Aside, u: Value) -> Error:
    return Error(u.error + OWN, TINY, u.error * Bound.of(Size("damped", u.name)), 1)


def _expm1(w: Value, aside: Aside, u: Value) -> Error:
    if u.sign < 0:
        return Error(u.relative + OWN, u.absolute, _intact(u), -1)
    return Error(OWN, u.error * aside("1 + {w}", True).size, _intact(u), u.sign)


def _sqrt(w: Value, aside: Aside, u: Value) -> Error:
    return Error(0.5 * u.proportion + 1, NONE, u.proportion, 1)


def _levelling(w: Value, aside: Aside, u: Value) -> Error:
    """An odd function that is steepest at 0, with a slope of about 1."""
    return Error(u.relative + 2 * OWN, 1.2 * u.absolute + TINY, _intact(u), u.sign)


def _sloped(slope: str) -> Callable[..., Error]:
    """The rule of a function whose slope is at most this, and changes little while the guard holds."""

    def rule(w: Value, aside: Aside, u: Value) -> Error:
        steep = aside(slope).size
        return Error(2 * OWN, u.error * steep + TINY, u.error * steep * (steep + 1))

    return rule


def _arccot(w: Value, aside: Aside, u: Value) -> Error:
    return Error(u.relative + u.absolute + OWN, TINY, _intact(u), 1)


def _stepped(w: Value, aside: Aside, u: Value) -> Error:
    return Error(guard=u.error and u.error * aside("abs({0} - floor({0} + 0.5))").inverse, sign=u.sign)


def _chosen(w: Value, aside: Aside, u: Value, v: Value) -> Error:
    # Python's max and min may drop a nan.
    return Error(NONE, u.error + v.error, FINITE * (u.size + v.size), u.sign if u.sign == v.sign else 0)


def _loggamma(w: Value, aside: Aside, z: Value) -> Error:
    """|z ψ(z)| is at most 2|log Γ(z)| + 4."""
    return Error(2 * z.proportion + 6, 4 * z.proportion + 24, z.proportion)


def _stirling(w: Value, aside: Aside, z: Value) -> Error:
    """Below 12, terms of size 12 cancel."""
    return Error(z.proportion + 8, 100, z.proportion, 1)


def _digamma(w: Value, aside: Aside, z: Value) -> Error:
    return Error(z.proportion + 8, 2 * z.proportion + 8, z.proportion)


def _erfc(w: Value, aside: Aside, z: Value) -> Error:
    tail = aside("Max({0}, 0.0) + 1", True).size
    return Error(2 * tail * (tail * (z.relative + 1) + z.absolute) + 16, TINY, _intact(z), 1)


def _erfcinv(w: Value, aside: Aside, y: Value) -> Error:
    moved = y.error and y.error * aside("exp({w} * {w})").size
    return Error(16, moved, moved + 1e-280 * y.inverse)


def _gained(gain: str, own: int, least: int) -> Callable[..., Error]:
    def rule(w: Value, aside: Aside, *arguments: Value) -> Error:
        given = sum((u.proportion for u in arguments), NONE)
        return Error(aside(gain).size * (given + own) + least, TINY, 1e7 * given, 1)

    return rule


# Balls


def _off_poles(function: Callable[[arb], arb], is_pole: Callable[[arb], bool]) -> Callable[[arb], arb]:
    def guarded(x: arb) -> arb:
        if is_pole(x):
            raise Singular
        return function(x)

    return guarded


def _clipped(function: Callable[[arb], arb], low: float, high: float) -> Callable[[arb], arb]:
    """A monotone function, for a ball that rounding may have taken across an end of its domain."""

    def within(x: arb) -> arb:
        if not (x.is_finite() and (x.contains(low) or x.contains(high))):
            return function(x)
        return function(max(x.lower(), arb(low))).union(function(min(x.upper(), arb(high))))

    return within


def _is_gamma_pole(z: arb) -> bool:
    return z <= 0 and z.is_integer()


def ball_power(base: arb, exponent: arb | int) -> arb:
    if (base.is_zero() and exponent < 0) or (base < 0 and not arb(exponent).contains_integer()):
        raise Singular
    if not base.is_exact() and base.contains(0) and exponent > 0:
        return arb(0, (base.abs_upper() ** exponent).abs_upper())
    return base**exponent


def _ball_exp(u: arb) -> arb:
    """Past all reach the result is a vague number far beyond any float, from which no digits can come."""
    reach = arb((1, 3000))
    return reach.exp() * arb(1, 0.5) if u > reach and u.is_finite() else u.exp()


def _ball_erfc(z: arb) -> arb:
    """FLINT's own loses its digits from about 10⁵ on."""
    return (-z * z).exp() * (z * z).hypgeom_u(0.5, 0.5) / arb.const_sqrt_pi() if z > 1000 else z.erfc()


def _lerch(z: arb, order: arb, a: arb) -> arb:
    """FLINT's own fails at a huge a. There the mean of (a + k)^-order, k being geometric, is hemmed in."""
    if 0 < z < 1 and order > 0 and a > 2**80:
        return (a**-order).union((a + z / (1 - z)) ** -order) / (1 - z)
    return real(acb(z).lerch_phi(order, a))


def _lambert(z: arb, branch: arb | int = 0) -> arb:
    return z.lambertw(int(float(branch)))


def _elementary(name: str, rule: Callable[..., Error]) -> Operation:
    return Operation(getattr(arb, name), rule, getattr(math, name), getattr(np, name))


def _ours(
    ball: Callable[..., arb], rule: Callable[..., Error], function: Any, long: bool = False
) -> Operation:
    return Operation(ball, rule, partial(function, special.SCALARS), partial(function, special.DOUBLES), long)


def _library(name: str, rule: Callable[..., Error]) -> Operation:
    scalar, array = (getattr(m.library, name) for m in (special.SCALARS, special.DOUBLES))
    return Operation(getattr(arb, name), rule, scalar, array, long=False)


def _kept(span: float) -> float:
    return span + 6


_loggamma_ball = _off_poles(arb.lgamma, lambda z: z <= 0)
_NEAR_ONE = "1 / sqrt(abs(1 - {0} * {0}))"

OPERATIONS: dict[str, Operation] = {
    "log": Operation(_off_poles(arb.log, lambda u: u <= 0), _log, math.log, np.log, span=lambda _: 54),
    "log1p": Operation(_off_poles(arb.log1p, lambda u: u <= -1), _log1p, math.log1p, np.log1p, span=_kept),
    # With their limits at the edge of their domains.
    "log_closed": Operation(lambda u: arb.neg_inf() if u.is_zero() else u.log()),
    "log1p_closed": Operation(lambda u: arb.neg_inf() if u == -1 else u.log1p()),
    "loggamma_closed": Operation(lambda z: arb.pos_inf() if _is_gamma_pole(z) else _loggamma_ball(z)),
    "exp": Operation(_ball_exp, _exp, math.exp, np.exp),
    "expm1": Operation(lambda u: _ball_exp(u) - 1 if u > 1 else u.expm1(), _expm1, math.expm1, np.expm1),
    "sqrt": _elementary("sqrt", _sqrt)._replace(span=_kept),
    **{name: _elementary(name, _levelling) for name in ("atan", "tanh", "asinh")},
    **{name: _elementary(name, _sloped("1 + 0 * {w}")) for name in ("sin", "cos")},
    **{name: _elementary(name, _sloped("1 + abs({w})")) for name in ("sinh", "cosh")},
    **{
        name: _elementary(name, _sloped(_NEAR_ONE))._replace(ball=_clipped(getattr(arb, name), *ends))
        for name, ends in (("asin", (-1, 1)), ("acos", (-1, 1)), ("acosh", (1, math.inf)))
    },
    "tan": _elementary("tan", _sloped("1 + {w} * {w}")),
    "atanh": _elementary("atanh", _sloped("1 / (1 - {0} * {0})")),
    "arccot": Operation(
        lambda u: arb.atan2(arb(1), u), _arccot, partial(math.atan2, 1), partial(np.arctan2, 1)
    ),
    "Abs": Operation(abs, lambda w, _, u: Error(u.relative, u.absolute, sign=1), abs, abs, span=_kept),
    "sign": Operation(
        arb.sgn, lambda w, _, u: Error(guard=u.proportion), lambda u: u and u / abs(u), np.sign
    ),
    "floor": Operation(arb.floor, _stepped, lambda u: u // 1, np.floor, inline="{0} // 1.0"),
    "ceiling": Operation(arb.ceil, _stepped, lambda u: -(-u // 1), np.ceil),
    "Max": Operation(arb.max, _chosen, max, np.maximum),
    "Min": Operation(arb.min, _chosen, min, np.minimum),
    "log1pmx": Operation(
        lambda t: t.log1p() - t,
        _log1pmx,
        lambda t: math.log1p(t) - t,
        lambda t: np.log1p(t) - t,
        span=lambda span: span + 54,
        inline="log1p({0}) - {0}",
    ),
    "log1pmx_series": _ours(lambda t: t.log1p() - t, _log1pmx_series, special.log1pmx_series),
    "loggamma": _ours(_loggamma_ball, _loggamma, special.loggamma, long=True)._replace(
        inline="lgamma({0}) if {0} > 0.0 else nan"
    ),
    "stirling": _ours(
        lambda z: _loggamma_ball(z) - (z - 0.5) * z.log() + z - (2 * arb.pi()).log() / 2,
        _stirling,
        special.stirling,
        long=True,
    )._replace(
        inline=f"(1 / 12 - 1 / 360 / ({{0}} * {{0}})) / {{0}} if {{0}} > {special.FAR} else stirling({{0}})"
    ),
    "digamma": _ours(_off_poles(arb.digamma, _is_gamma_pole), _digamma, special.digamma),
    "erf": _library("erf", _levelling),
    "erfc": _ours(_ball_erfc, _erfc, special.erfc),
    "erfinv": _library("erfinv", _sloped("exp({w} * {w})")),
    "erfcinv": _library("erfcinv", _erfcinv),
    "gamma_p": _ours(
        partial(incomplete.gamma_tail, upper=False),
        _gained("gamma_gain({0}, {1}, -1)", 4, 150),
        special.gamma_p,
    ),
    "gamma_q": _ours(
        partial(incomplete.gamma_tail, upper=True),
        _gained("gamma_gain({0}, {1}, 1)", 4, 150),
        special.gamma_q,
    ),
    "beta_i": _ours(incomplete.beta_share, _gained("beta_gain({0}, {1}, {2}, {3})", 7, 700), special.beta_i),
    # Floats never meet these two: they are taken into log space.
    "gamma": Operation(_off_poles(arb.gamma, _is_gamma_pole)),
    "pow": Operation(ball_power),
    # Keeps SymPy from merging its argument with the sum or product round it.
    "whole": Operation(lambda u: u),
    "polygamma": Operation(lambda n, z: real(acb(z).polygamma(n))),
    "lowergamma": Operation(lambda a, x: real(acb(x).gamma_lower(a))),
    "uppergamma": Operation(lambda a, x: real(acb(x).gamma_upper(a))),
    "betainc": Operation(lambda a, b, low, high: high.beta_lower(a, b) - low.beta_lower(a, b)),
    "erfi": Operation(arb.erfi),
    "Ei": Operation(arb.ei),
    "expint": Operation(lambda n, z: real(acb(z).expint(n))),
    "besseli": Operation(lambda order, z: z.bessel_i(order)),
    "besselj": Operation(lambda order, z: z.bessel_j(order)),
    "besselk": Operation(incomplete.bessel_k),
    "zeta": Operation(arb.zeta),
    "polylog": Operation(lambda order, z: real(acb(z).polylog(order))),
    "lerchphi": Operation(_lerch),
    "LambertW": Operation(_lambert),
}


@cache
def namespace(kind: type) -> dict[str, Any]:
    """What generated code may call, for `float`, `np.float64` or `np.longdouble` values."""
    m = special.SCALARS if kind is float else special.DOUBLES if kind is np.float64 else special.LONG_DOUBLES
    names: dict[str, Any] = {n: o.scalar if kind is float else o.array for n, o in OPERATIONS.items()}
    for function in (special.gamma_gain, special.beta_gain, special.stirling, special.loggamma):
        names[function.__name__] = partial(function, m)
    if kind is np.float64:
        names["of_floats"] = SimpleNamespace(**namespace(float))
    return names | {"lgamma": math.lgamma, "nan": math.nan, "tiny": np.finfo(kind).smallest_normal.item()}
