"""Statistics of long data vectors from NumPy, as balls whose radius covers the rounding."""

from __future__ import annotations

import math
from collections.abc import Mapping
from functools import lru_cache

import numpy as np
from flint import arb
from sympy import Symbol

from symbayes.algebra.statistics import Greatest, Least, Mean, Prod, Statistic, index_of, vector_of
from symbayes.export import emit
from symbayes.export.balls import Data, Point
from symbayes.export.branches import Kernel
from symbayes.export.exact import constants
from symbayes.export.forms import inputs_of
from symbayes.export.logspace import in_log_space
from symbayes.export.program import Known, NoFloatForm, Program

SHORT = 50
"""Up to this length, balls for each element are as quick."""
_UNIT = float(np.finfo(np.longdouble).eps) / 2


class Sample(Data):
    """Data vectors of floats, whose statistics are first tried in long doubles."""

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        super().__init__({name: array.tolist() for name, array in arrays.items()})
        self.arrays = arrays

    def estimate(self, statistic: Statistic, at: Point) -> arb | None:
        given = inputs_of(statistic)
        own = tuple(sorted(inputs_of(statistic.summand) - given, key=str))
        if isinstance(statistic, Prod) or not own or not all(map(index_of, own)):
            return None
        columns = [self.arrays[vector_of(symbol)] for symbol in own]
        if len(columns[0]) <= SHORT or not all(at[symbol.name].is_exact() for symbol in given):
            return None
        if (kernel := _summand(statistic, own)) is None:
            return None
        fixed = {symbol.name: at[symbol.name] for symbol in given}
        rest = [np.longdouble(high) + low for high, low in constants(kernel.constants, fixed, self)]
        with np.errstate(all="ignore"):
            parameters = (np.longdouble(float(fixed[name])) for name in sorted(fixed))
            values, errors = kernel.run(*(c.astype(np.longdouble) for c in columns), *parameters, *rest)
            if not (np.max(errors) < 1e280 and np.max(abs(values)) < 1e280):
                return None
        if isinstance(statistic, Greatest | Least):
            extreme = values.max() if isinstance(statistic, Greatest) else values.min()
            return _exact_sum(np.array([extreme])) + arb(0, float(np.max(errors)) * _UNIT)
        total = _exact_sum(values) + arb(0, float(np.sum(errors * np.ones(len(values)))) * _UNIT)
        return total / len(values) if isinstance(statistic, Mean) else total


@lru_cache(maxsize=256)
def _summand(statistic: Statistic, own: tuple[Symbol, ...]) -> Kernel | None:
    """From the columns and then the parameters by name, to the values and their errors."""
    program = Program((*own, *sorted(inputs_of(statistic), key=str)), set(own), Known(), "arrays")
    try:
        result = program.value(in_log_space(statistic.summand, set(own)))
    except NoFloatForm:
        return None
    return Kernel.of(emit.with_errors(program, result), program) if program.long else None


def _exact_sum(values: np.ndarray) -> arb:
    """Each long double is two doubles, and `fsum` adds doubles with a single rounding."""
    high = values.astype(float)
    low = (values - high).astype(float)
    parts = high.tolist() + low[low != 0].tolist()
    rest = math.fsum([*parts, -(total := math.fsum(parts))])
    return arb(total) + arb(
        rest, abs(rest) * 2.0**-52 + (0 if np.all(high + low.astype(values.dtype) == values) else 1e-300)
    )
