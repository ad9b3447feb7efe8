"""Numbers: as they were typed, as exact decimals, or rounded once."""

from __future__ import annotations

import re
from decimal import MAX_EMAX, MAX_PREC, MIN_EMIN, ROUND_DOWN, ROUND_HALF_UP, Context, Decimal

from sympy import Expr, Rational

from symbayes.display.boxes import MORE_DIGITS, NEGATIVE, PRODUCT, TIMES, Box, raised, row
from symbayes.display.glyphs import digits

LONGEST_EXACT = 10**18
LONGEST_DECIMAL = 10


def is_huge(number: Rational) -> bool:
    return abs(number.p) >= LONGEST_EXACT or number.q >= LONGEST_EXACT


def as_typed(spelling: str) -> Box | None:
    """The magnitude of a decimal as it was typed. Arithmetic is done in decimals, so 90% is 0.90."""
    parts = re.fullmatch(
        r"[-+−]?([0-9]{1,40}\.?[0-9]{0,40}|\.[0-9]{1,40})(?:(%)|[eE]([-+]?[0-9]+))?", spelling
    )
    if parts is None:
        return None
    if parts[2]:
        return digits(f"{Decimal(parts[1] + 'e-2'):f}")
    return _scientific(parts[1], int(parts[3])) if parts[3] else digits(parts[1])


def as_decimal(number: Rational, most: int = LONGEST_DECIMAL) -> Box | None:
    """The magnitude, where at most so many significant digits give it exactly."""
    value = _quotient(number, most, ROUND_DOWN)
    if abs(value.adjusted()) > 400 or value.as_integer_ratio() != (abs(number.p), number.q):
        return None
    return _written(value, fixed_from=-7)


def leading_digits(number: Rational) -> Box:
    """The magnitude of a number too long to print. Dots stand for the rest, so that = stays true."""
    if exact := as_decimal(number, 30):
        return exact
    value = _quotient(number, LONGEST_DECIMAL, ROUND_DOWN)
    return _written(value, fixed_from=-4, more=True)


def rounded(number: Expr, significant: int) -> tuple[bool, Box]:
    """Whether the number is negative, and its magnitude. No whole digit is lost below a million, and a
    probability just short of 1 does not become 1.
    """
    if number.is_Rational and (exact := as_decimal(number, significant)):
        return number.p < 0, exact
    if number.is_Rational:
        negative, value = number.p < 0, _quotient(number, significant + 20, ROUND_DOWN)
    else:
        value = Decimal(str(number if number.is_Float else number.evalf(significant + 12)))
        negative, value = value < 0, value.copy_abs()
    if not value:
        return False, digits("0")
    if significant <= value.adjusted() < 6:
        significant = value.adjusted() + 1
    while value < 1 and significant < 12 and _context(significant, ROUND_HALF_UP).plus(value) == 1:
        significant += 1
    context = _context(significant, ROUND_HALF_UP)
    value = context.plus(value)
    padded = context.quantize(value, Decimal((0, (1,), value.adjusted() - significant + 1)))
    return negative, _written(padded, fixed_from=-4)


def to_places(number: Expr, places: int) -> tuple[bool, Box]:
    """Whether the number is negative, and its magnitude to so many decimal places."""
    value = _context(MAX_PREC, ROUND_HALF_UP).quantize(
        Decimal(str(number.evalf(60))), Decimal(f"1e-{places}")
    )
    return value < 0, digits(f"{value.copy_abs():f}")


def _context(precision: int, rounding: str) -> Context:
    return Context(precision, rounding, MIN_EMIN, MAX_EMAX)


def _quotient(number: Rational, precision: int, rounding: str) -> Decimal:
    return _context(precision, rounding).divide(Decimal(abs(number.p)), Decimal(number.q))


def _written(value: Decimal, fixed_from: int, more: bool = False) -> Box:
    figures = "".join(map(str, value.as_tuple().digits))
    if fixed_from <= value.adjusted() < max(6, len(figures) - more):
        return row(digits(f"{value:f}"), MORE_DIGITS) if more else digits(f"{value:f}")
    return _scientific(f"{figures[0]}.{figures[1:]}".rstrip("."), value.adjusted(), more)


def _scientific(mantissa: str, exponent: int, more: bool = False) -> Box:
    size = digits(str(abs(exponent)))
    power = raised(digits("10"), row(NEGATIVE, size) if exponent < 0 else size)
    if mantissa == "1":
        return power
    return row(digits(mantissa), *[MORE_DIGITS] * more, TIMES, power, level=PRODUCT)
