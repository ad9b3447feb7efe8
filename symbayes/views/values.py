"""The values at which a table or a plot is wanted: `lam = 1.5, 4` or `theta = 0.1..0.9`."""

from __future__ import annotations

import re
from collections.abc import Iterable
from fractions import Fraction
from itertools import islice

from sympy import Rational

from symbayes.errors import InputError

MOST_VALUES = 2000
_NUMBER = r"[-+]?(?:\d{1,30}/[1-9]\d{0,29}|(?:\d{1,30}(?:\.\d{1,30})?|\.\d{1,30})(?:[eE][-+]?\d{1,3})?)"
_RUN = rf"({_NUMBER})(?:\s*\.\.\s*({_NUMBER})(?:\s+by\s+({_NUMBER}))?)?"


class Values(tuple[Rational, ...]):
    """`is_range` says that they were written with two dots, and so are meant for an axis."""

    is_range = False


def named(line: str) -> tuple[str, str]:
    """The two sides of `lam = 1, 2`."""
    name, equals, values = (part.strip() for part in line.partition("="))
    if not (name and equals and values):
        raise InputError(f"{line!r} gives no values. Write `lam = 1, 2.5, 4` or `theta = 0.1..0.9`.")
    return name, values


def read(name: str, given: object) -> Values:
    """A number, several, or text. A range goes up in units of its last decimal place, unless it says `by`."""
    if isinstance(given, str):
        parts = given.replace("−", "-").split(",")
    else:
        several = islice(given, MOST_VALUES + 1) if isinstance(given, Iterable) else (given,)
        parts = [str(value) for value in several]
    numbers: list[Fraction] = []
    for part in parts:
        run = re.fullmatch(_RUN, part.strip(), re.ASCII)
        if run is None:
            raise InputError(f"{part.strip()!r} is no value for {name}. Write 1, 2.5, 1/3 or 0..1 by 0.1.")
        first, last = Fraction(run[1]), Fraction(run[2] or run[1])
        places = max(map(len, re.findall(r"\.(\d+)", f"{run[1]} {run[2]}")), default=0)
        step = Fraction(run[3]) if run[3] else Fraction(1, 10**places)
        if step <= 0 or last < first:
            raise InputError(f"The range {part.strip()} of {name} must go upwards.")
        count = (last - first) // step + 1
        if len(numbers) + count > MOST_VALUES:
            raise InputError(f"{name} has over {MOST_VALUES} values. Give fewer, as in 0..10000 by 100.")
        numbers += [first + step * k for k in range(count)]
    if not numbers:
        raise InputError(f"Give at least one value for {name}.")
    values = Values(Rational(number.numerator, number.denominator) for number in numbers)
    values.is_range = not isinstance(given, str | list | tuple) or ".." in str(given)
    values.is_range &= len(values) > 1
    return values
