"""The numbers to compute with, floats or mpmath's at some precision, and the functions on them.

Every function is real and total: it returns nan where it has no real value, and never raises.
"""

from __future__ import annotations

import math
import threading
from collections.abc import Callable
from fractions import Fraction
from functools import cache
from typing import Any

import mpmath
from mpmath.libmp import NoConvergence

from symbayes.numeric import special

Number = Any
"""A float or an mpf, or a small int."""

LOG_ZERO = -1e300
"""Stands for log 0 in a log density: being finite, it makes 0 log 0 come out as 0."""
NOTHING = -1e200
"""A log density below this is a density of zero."""

FAILURES = (ArithmeticError, ValueError, NoConvergence)

_AS_IN_MPMATH = """sin cos tan cot sec csc asin acos atan atan2 acot asec acsc sinh cosh tanh coth sech csch
    asinh acosh atanh acoth asech acsch sinc gamma rgamma binomial beta erf erfc erfi erfinv besseli besselk
    besselj bessely zeta polylog lerchphi expint"""
_SOUND_IN_FLOATS = ("rgamma", "binomial", "beta", "erfi", "erfinv", "besseli", "zeta")
_RENAMED = {"Ei": "ei", "Si": "si", "Ci": "ci", "RisingFactorial": "rf", "FallingFactorial": "ff"}


class Arithmetic:
    """`functions` holds SymPy's functions by their names, and `ln`, the log of an absolute value."""

    def __init__(self, context: Any) -> None:
        self.context = context
        self.is_float = context is mpmath.fp
        self.math = math if self.is_float else context
        self.eps: Number = +context.eps
        self.functions = self._elementary() | {n: self._total(f) for n, f in self._special().items()}

    def number(self, value: Any) -> Number:
        if type(value) is Fraction:
            return self.ratio(value.numerator, value.denominator)
        return self.context.mpf(value)

    def ratio(self, p: int, q: int) -> Number:
        if not self.is_float:
            return self.context.mpf(p) / q
        return p / q if p.bit_length() - q.bit_length() < 1020 else math.nan

    def nearest_whole(self, x: Number) -> Number:
        """x, or the whole number from which it differs only by rounding."""
        if not abs(x) < 1 / self.eps:
            return x
        whole = self.math.floor(x + 0.5)
        return whole if abs(x - whole) <= 8 * self.eps * abs(x) else x

    def _total(self, function: Callable[..., Number]) -> Callable[..., Number]:
        def total(*arguments: Number) -> Number:
            if any(a != a for a in arguments):
                return math.nan
            try:
                value = function(*arguments)
            except FAILURES:
                return math.nan
            if abs(value.imag) > 100 * self.eps * abs(value.real):
                return math.nan
            return value.real

        return total

    def _elementary(self) -> dict[str, Callable[..., Number]]:
        """The functions that integrands call most, each made total in its own quickest way."""
        raw_exp, raw_log, zero = self.math.exp, self.math.log, self.context.zero
        limit = 709.0 if self.is_float else 1e30
        inf, nan = self.number(math.inf), self.number(math.nan)
        raw_log_gamma = math.lgamma if self.is_float else lambda x: self.context.loggamma(x).real

        def exp(x: Number) -> Number:
            return inf if x > limit else zero if x < -limit else raw_exp(x)

        def log(x: Number) -> Number:
            return raw_log(x) if x > 0 else -inf if x == 0 else nan

        def ln(x: Number) -> Number:
            return raw_log(abs(x)) if x else LOG_ZERO

        def power(x: Number, y: Number) -> Number:
            if abs(y) > 1e150 and not self.is_float:
                # mpmath would write such an exponent out as a whole number.
                return exp(y * log(x)) if x != 1 else x
            if x < 0:
                y = self.nearest_whole(y)
                if y % 1:
                    return nan
            try:
                return x**y
            except (OverflowError, ZeroDivisionError):
                return -inf if x < 0 and y % 2 else inf

        def log_gamma(x: Number) -> Number:
            try:
                return raw_log_gamma(x)
            except FAILURES:
                return -LOG_ZERO

        def log_sum(*logs: Number) -> Number:
            top = max(logs)
            return top + ln(sum(exp(x - top) for x in logs)) if top > NOTHING else LOG_ZERO

        return {
            "exp": exp,
            "log": log,
            "ln": ln,
            "power": power,
            "loggamma": log_gamma,
            "log_sum": log_sum,
            "Abs": abs,
            "Max": max,
            "Min": min,
            "rank": lambda *values: sorted(values[:-1])[int(values[-1]) - 1],
        }

    def _special(self) -> dict[str, Callable[..., Number]]:
        c = self.context

        def floor(x: Number) -> Number:
            return x if abs(x) == math.inf else self.number(self.math.floor(self.nearest_whole(x)))

        def polygamma(order: Number, x: Number) -> Number:
            if order == 0:
                return c.digamma(x)
            return (-1) ** (order + 1) * c.factorial(order) * c.zeta(order + 1, x)

        def harmonic(n: Number, order: Number = 1) -> Number:
            return c.digamma(n + 1) + c.euler if order == 1 else c.zeta(order) - c.zeta(order, n + 1)

        def between(a: Number, b: Number, lower: Number, upper: Number) -> Number:
            return special.lower_beta(c, a, b, upper) - special.lower_beta(c, a, b, lower)

        def borrowed(name: str) -> Callable[..., Number]:
            if not self.is_float or hasattr(math, name) or name in _SOUND_IN_FLOATS:
                return getattr(self.math, name, None) or getattr(c, name)
            return lambda *arguments: complex(getattr(precise(30).context, name)(*arguments))

        names = {name: name for name in _AS_IN_MPMATH.split()} | _RENAMED
        return {name: borrowed(theirs) for name, theirs in names.items()} | {
            "factorial": c.factorial,
            "sign": lambda x: self.number((x > 0) - (x < 0)),
            "floor": floor,
            "ceiling": lambda x: -floor(-x),
            "Mod": lambda x, y: x - y * floor(x / y),
            "polygamma": polygamma,
            "harmonic": harmonic,
            "erfcinv": lambda x: c.erfinv(1 - x),
            "LambertW": lambda x, branch=0: c.lambertw(x, int(branch)),
            "lowergamma": lambda a, x: special.lower_gamma(c, a, x),
            "uppergamma": lambda a, x: special.upper_gamma(c, a, x),
            "betainc": between,
            "betainc_regularized": lambda a, b, lower, upper: between(a, b, lower, upper) / c.beta(a, b),
            "hyper": lambda p, z, *parameters: borrowed("hyper")(
                parameters[: int(p)], parameters[int(p) :], z
            ),
        }


@cache
def floats() -> Arithmetic:
    return Arithmetic(mpmath.fp)


_per_thread = threading.local()


def precise(digits: int) -> Arithmetic:
    """At least `digits` digits. mpmath changes a context as it works, so each thread has its own."""
    digits = -(-digits // 30) * 30
    made = vars(_per_thread).setdefault("made", {})
    if digits not in made:
        context = mpmath.MPContext()
        context.dps = digits
        made[digits] = Arithmetic(context)
    return made[digits]
