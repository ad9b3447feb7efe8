"""An inner integral with one argument, replaced by a short formula that reproduces its values.

That lets a long chain of integrals be taken one at a time. A formula is fitted at some points, and accepted
only if it also meets the integral at all the others.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence

from symbayes.numeric import nodes
from symbayes.numeric.arithmetic import Arithmetic, Number
from symbayes.numeric.nodes import Value, Variable, substitute, subtract
from symbayes.numeric.program import function_of
from symbayes.numeric.quadrature import Effort, Estimate, find_peak, on_the_line

HIGHEST_DEGREE = 8
SPARE_POINTS = 3
# Unevenly spaced in (0, 1), and so ordered that the first few span it.
_SHARES = tuple((0.5 + k * 0.6180339887) % 1 for k in range(HIGHEST_DEGREE + 1 + SPARE_POINTS))


def distances(x: Variable, lower: Number, upper: Number) -> list[Value]:
    """From x to each end that is finite."""
    return [subtract(x, lower)] * (lower > -math.inf) + [subtract(upper, x)] * (upper < math.inf)


class Fit:
    """Formulas in x between two ends. `integral` gives the estimate at a value of x."""

    def __init__(
        self,
        effort: Effort,
        integral: Callable[[Number], Estimate],
        x: Variable,
        lower: Number,
        upper: Number,
    ) -> None:
        self.effort, self.arithmetic, self.integral, self.x = effort, effort.arithmetic, integral, x
        self.lower, self.upper, self.gaps = lower, upper, distances(x, lower, upper)
        self.places = self._around(0, 1)
        self.accuracy = max(effort.tolerance * 1e-4, 1e3 * self.arithmetic.eps)

    def in_the_bulk(self) -> tuple[Value, Value] | None:
        """The log of the weight, and the mean of the multiplier. A first fit shows where the weight lies."""
        found = self._formulas()
        if found is None or not isinstance(found[0], nodes.Node) or self.upper - self.lower < math.inf:
            return found
        log = function_of(self.arithmetic, found[0], self.x)
        line = on_the_line(self.arithmetic, lambda a, b: (log(a + b), 1, 1, 0), self.lower, self.upper)
        peak = find_peak(line, self.arithmetic.number(0), 1, self.arithmetic.eps)
        if peak is None:
            return found
        self.places = self._around(*peak[:2])
        return self._formulas()

    def _around(self, centre: Number, width: Number) -> list[Number]:
        """Within a few widths of the centre, on the line onto which quadrature maps the interval."""
        exp, lower, upper = self.arithmetic.functions["exp"], self.lower, self.upper
        ts = [self.arithmetic.number(centre + width * (5 * share - 2.5)) for share in _SHARES]
        if upper - lower < math.inf:
            return [lower + (upper - lower) / (1 + exp(-t)) for t in ts]
        if lower > -math.inf:
            return [lower + exp(t) for t in ts]
        return [upper - exp(t) for t in ts] if upper < math.inf else ts

    def _formulas(self) -> tuple[Value, Value] | None:
        log = self._first(self._exponents(), lambda e: e.log, lambda e: 1 + abs(e.log))
        if log is None and self.upper - self.lower < math.inf:
            exp = self.arithmetic.functions["exp"]
            peak = max(self._at(place).log for place in self.places)
            weight = self._first(self._powers(), lambda e: exp(e.log - peak), lambda e: 1)
            log = None if weight is None else nodes.add(peak, nodes.call(self.arithmetic, "ln", weight))
        mean = None if log is None else self._first(self._powers(), lambda e: e.mean, lambda e: e.size)
        return None if mean is None else (log, mean)

    def _at(self, place: Number) -> Estimate:
        found = self.integral(place)
        return found if self.effort.trusts(found.doubt) else Estimate(math.nan, math.nan)

    def _exponents(self) -> Iterator[list[Value]]:
        """The logs of constants, and of normal, gamma, inverse gamma and beta kernels."""
        logs = [nodes.call(self.arithmetic, "ln", distance) for distance in self.gaps]
        yield from ([1], [1, self.x], [1, *logs], [1, self.x, *logs])
        yield [1, self.x, nodes.power(self.arithmetic, self.x, 2)]
        if len(self.gaps) == 1:
            yield from ([1, *logs, nodes.power(self.arithmetic, self.gaps[0], k)] for k in (-1, -2))

    def _powers(self) -> Iterator[list[Value]]:
        """Polynomials of rising degree, in x or in the reciprocal of its distance from a lone end."""
        centred = subtract(self.x, (self.lower + self.upper) / 2) if len(self.gaps) == 2 else self.x
        for degree in range(HIGHEST_DEGREE + 1):
            yield [nodes.power(self.arithmetic, centred, k) for k in range(degree + 1)]
            if degree and len(self.gaps) == 1:
                yield [nodes.power(self.arithmetic, self.gaps[0], -k) for k in range(degree + 1)]

    def _first(
        self,
        bases: Iterator[list[Value]],
        value: Callable[[Estimate], Number],
        scale: Callable[[Estimate], Number],
    ) -> Value | None:
        for basis in bases:
            places = self.places[: len(basis) + SPARE_POINTS]
            found = list(map(self._at, places))
            rows = [
                [*(substitute(f, {self.x: p}) for f in basis), value(e)]
                for p, e in zip(places, found, strict=True)
            ]
            if (weights := _solved(self.arithmetic, rows[: len(basis)])) is None:
                continue
            misses = (sum(w * f for w, f in zip((*weights, -1), row, strict=True)) for row in rows)
            if all(abs(miss) <= self.accuracy * scale(e) for miss, e in zip(misses, found, strict=True)):
                return nodes.combine(zip(weights, basis, strict=True))
        return None


def _solved(arithmetic: Arithmetic, rows: Sequence[Sequence[Number]]) -> list[Number] | None:
    """The solution of linear equations, each given with its right side last."""
    if not all(abs(entry) < math.inf for row in rows for entry in row):
        return None
    try:
        return list(arithmetic.context.lu_solve([row[:-1] for row in rows], [row[-1] for row in rows]))
    except ZeroDivisionError:
        return None
