"""The value of an expression, right to as many digits as are asked for."""

from __future__ import annotations

import math
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from sympy import Basic

from symbayes.numeric.arithmetic import Arithmetic, Number, floats, precise
from symbayes.numeric.quadrature import Budget, Effort
from symbayes.numeric.tally import mapped
from symbayes.numeric.translate import Translator
from symbayes.numeric.verdict import Point, Unreliable

MOST_DIGITS = 500
"""The most extra digits spent on a cancellation. What still cancels completely is taken to be zero."""


def converted(arithmetic: Arithmetic, point: Point) -> dict[str, Any]:
    """The point in the numbers of this arithmetic."""
    return {name: mapped(arithmetic.number, value) for name, value in point.items()}


def approximate(expr: Basic, point: Point, known: Mapping[Basic, Basic] | None = None) -> float:
    """The value in plain floats: quick, but open to overflow (nan or inf) and to cancellation."""
    return _translator(Effort(floats(), 1e-8), point, known)(expr)


def evaluate(
    expr: Basic, point: Point, digits: int = 15, known: Mapping[Basic, Basic] | None = None
) -> Number:
    """The value at the point as an mpf, or a bool for a condition. Where there is no real value it is nan.

    Floats in the point are exact binary numbers. `known` gives values to larger expressions, such as a
    statistic. The precision rises until it covers the cancellation seen and two precisions agree. Raises
    `Unreliable` where they never do, a symbol has no value, or an integral takes too much work.
    """
    working = digits + 10 + _span(point)
    last, previous = working + MOST_DIGITS, None
    while True:
        arithmetic = precise(working)
        working = arithmetic.context.dps
        tolerance = arithmetic.number(10) ** -(digits + 1)
        translate = _translator(Effort(arithmetic, tolerance, budget=Budget(4e6)), point, known)
        value = translate(expr)
        value = value if isinstance(value, bool) else arithmetic.number(value)
        lost = float(arithmetic.context.log10(translate.cancellation[0]))
        if (lost + digits + 5 < working or working >= last) and _settled(previous, value, tolerance):
            if lost == math.inf and abs(value) == math.inf:
                raise Unreliable("the value is infinite only if a difference that cancels is truly zero")
            return value
        if working >= last + 30:
            raise Unreliable("the value does not settle as the precision rises")
        previous = value
        wanted = 3 * working if lost == math.inf else int(lost) + digits + 10
        working = max(working + 30, min(wanted, last))


def _translator(effort: Effort, point: Point, known: Mapping[Basic, Basic] | None) -> Translator:
    translate = Translator(effort, converted(effort.arithmetic, point))
    translate.known = {expr: translate(value) for expr, value in (known or {}).items()}
    return translate


def _settled(previous: Number, value: Number, tolerance: Number) -> bool:
    if previous is None:
        return False
    return (
        previous == value
        or (previous != previous and value != value)
        or abs(previous - value) < tolerance * abs(value)
    )


def _span(point: Point) -> int:
    """The decimal places between 1 and the largest or smallest number, so that 1 + x loses none of x."""
    numbers = (v for v in point.values() if isinstance(v, int | float | Fraction))
    scalars = (Fraction(v) for v in numbers if 0 < v < math.inf or -math.inf < v < 0)
    bits = max((abs(v.numerator.bit_length() - v.denominator.bit_length()) for v in scalars), default=0)
    return bits * 3 // 10
