"""Columns of data, as exact numbers or floats."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence, Set
from decimal import Decimal
from fractions import Fraction
from numbers import Integral, Real
from typing import Any, NamedTuple

from sympy import Rational

from symbayes.errors import InputError
from symbayes.notation.syntax import Impossible, Node

Number = int | float | Fraction


class Column(NamedTuple):
    """Values under a name, with their trees if they were typed. A lone observation has no `position`."""

    name: str
    values: Sequence[Number]
    nodes: Sequence[Node] = ()
    has_positions: bool = True

    def impossible(self, place: int, reason: str) -> InputError:
        value = self.nodes[place].typed if self.nodes else self.values[place]
        label = f"{self.name}[{place + 1}]" if self.has_positions else self.name
        problem = f"{label} = {value} is impossible: {reason}."
        return self.nodes[place].contradiction(problem) if self.nodes else Impossible(problem)


def column(name: str, given: Any) -> Column:
    """A list, a NumPy array or a pandas Series, as Python's own numbers."""
    if (
        getattr(given, "ndim", 1) != 1
        or isinstance(given, str | bytes | Mapping | Set)
        or not hasattr(given, "__iter__")
    ):
        raise InputError(f"The data for {name} must be one row of numbers: a list, an array or a Series.")
    # The shortest decimal of a narrow float is not that of the double which it widens to.
    is_narrow = str(getattr(given, "dtype", "")) in ("float16", "float32")
    values = (
        given.astype(str).astype(float).tolist()
        if is_narrow
        else getattr(given, "tolist", lambda: list(given))()
    )
    kinds = set(map(type, values))
    if not kinds <= {int, float} or (
        float in kinds and not math.isfinite(sum(v for v in values if type(v) is float))
    ):
        values = [_number(value, f"{name}[{place}]") for place, value in enumerate(values, 1)]
    if not values:
        raise InputError(f"The data for {name} are empty.")
    if kinds == {float} and all(map(float.is_integer, values)) and max(map(abs, values)) < 2**53:
        values = list(map(int, values))
    return Column(name, values)


def _number(value: Any, label: str) -> Number:
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, Fraction):
        return value
    if isinstance(value, Real | Decimal) and math.isfinite(value):
        return value if type(value) is float else Fraction(str(value))
    is_missing = value is None or str(value).lower() in ("nan", "<na>", "nat")
    raise InputError(
        f"{label} is missing. Remove it, or fill it in."
        if is_missing
        else f"{label} is {value!r}, which is not a finite number."
    )


def exact(value: Rational) -> Number:
    return value.p if value.q == 1 else Fraction(value.p, value.q)
