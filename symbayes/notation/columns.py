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
    values = given.tolist() if hasattr(given, "tolist") else list(given)
    if not values:
        raise InputError(f"The data for {name} are empty.")
    kinds = set(map(type, values))
    if all(issubclass(kind, Integral) for kind in kinds):
        return Column(name, values if kinds == {int} else list(map(int, values)))
    if all(issubclass(kind, float) for kind in kinds) and all(map(math.isfinite, values)):
        is_whole = all(map(float.is_integer, values)) and max(map(abs, values)) < 2**53
        return Column(name, list(map(int if is_whole else float, values)))
    is_plain = kinds <= {int, float} and all(type(v) is int or math.isfinite(v) for v in values)
    return Column(name, values if is_plain else [_number(v, f"{name}[{k}]") for k, v in enumerate(values, 1)])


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
