"""One call of a function, judged against the oracle."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

import numpy as np
from sympy import Tuple, beta, binomial, factorial, gamma

from symbayes.algebra.statistics import vector_of
from symbayes.numeric.arithmetic import Number
from symbayes.testing.calls import Call, Raised, fields_of, matched, real
from symbayes.testing.draws import Case, Inputs
from symbayes.testing.oracle import Formulas, Oracle, density_of, precisely, roughly

NUDGE = 2.0**-46
"""The relative change in an input that a stable algorithm may be said to make: 64 roundings."""


class Outcome(Enum):
    AGREES = auto()
    DIFFERS = auto()
    REFUSED = auto()
    """The function raised an exception off the support, which is one right way to answer."""
    EXCUSED = auto()
    """The function overflows or is mere rounding noise, or the derived formula fails in floats too."""
    UNKNOWN = auto()
    """The oracle has no value to compare with."""


@dataclass(frozen=True)
class Reply:
    """The numbers that a function returned, and the formulas that they should be the values of."""

    formulas: Formulas
    numbers: Sequence[float] = ()
    error: Exception | None = None
    rounding: float = 0.0


@dataclass(frozen=True)
class Trial:
    case: Case
    reply: Reply
    expected: Sequence[Number]
    outcome: Outcome


@dataclass(frozen=True)
class Judge:
    """A `strict` judge wants relative accuracy however small the value, and excuses nothing."""

    oracle: Oracle
    call: Call
    rtol: float
    atol: float
    strict: bool = False

    def trial(self, case: Case) -> Trial:
        reply = self.reply(case.inputs)
        if reply.error and not case.inside:
            return Trial(case, reply, (), Outcome.REFUSED)
        # What agrees with a quick computation of our own needs no second opinion.
        quick = self._quickly(reply.formulas, case.inputs)
        if not reply.error and max(self._excess(reply, quick)) <= 0:
            return Trial(case, reply, quick, Outcome.AGREES)
        expected = quick if self.strict else [precisely(f, case.inputs) for f in reply.formulas.values()]
        return Trial(case, reply, expected, self._outcome(case, reply, expected, quick))

    def reply(self, inputs: Inputs) -> Reply:
        found = self.call(self.oracle.inputs(inputs), lambda result: self._read(result, inputs))
        return Reply(self.oracle.formulas, error=found.error) if isinstance(found, Raised) else found

    def _quickly(self, formulas: Formulas, inputs: Inputs) -> list[float]:
        return [
            (self.oracle.limit if self.strict else roughly)(formula, inputs) for formula in formulas.values()
        ]

    def _outcome(
        self, case: Case, reply: Reply, expected: Sequence[Number], quick: Sequence[Number]
    ) -> Outcome:
        largest = 1e300 if self.strict else 1e100
        if any(value != value or largest < abs(value) < math.inf for value in expected):
            return Outcome.UNKNOWN
        if any(
            abs(want) == math.inf and got * want > 0 and 1e100 < abs(got) < math.inf
            for got, want in zip(reply.numbers, expected, strict=False)
        ):
            return Outcome.UNKNOWN  # The true value may be finite, beyond the largest float.
        if not reply.error:
            excess = self._excess(reply, expected)
            moved = (self._quickly(reply.formulas, inputs) for inputs in _nudged(case.inputs))
            if max(excess) <= 0 or _covers(moved, quick, excess):
                return Outcome.AGREES
        if not self.strict and self.oracle.is_rare(case.inputs):
            return Outcome.UNKNOWN
        if self.strict or not case.inside:
            return Outcome.DIFFERS
        noise = (self.reply(inputs).numbers for inputs in _nudged(case.inputs, 64 * NUDGE))
        is_noise = not reply.error and _covers(noise, reply.numbers, [gap / 8 for gap in excess])
        is_delicate = max(self._excess(Reply(reply.formulas, quick), expected)) > 0
        return Outcome.EXCUSED if is_noise or is_delicate or self.overflows(case, reply) else Outcome.DIFFERS

    def overflows(self, case: Case, reply: Reply) -> bool:
        """Gamma functions overflow in silence past 171, and leave 0, inf or nan."""
        calls = Tuple(*reply.formulas.values()).atoms(gamma, factorial, binomial, beta)
        is_spoilt = any(not got or not math.isfinite(got) for got in reply.numbers)
        if is_spoilt and any(roughly(argument, case.inputs) > 130 for f in calls for argument in f.args):
            return True
        return self.call.overflows(self.oracle.inputs(case.inputs))

    def _excess(self, reply: Reply, expected: Sequence[Number]) -> list[float]:
        """By how much each error is more than is allowed."""
        rtol = max(self.rtol, 1000 * reply.rounding)
        atol = max(self.atol, 1e-300 if self.strict else 1000 * reply.rounding)
        gaps = (
            0 if got == want else abs(got - want) - rtol * abs(want) - (atol if want else max(atol, 1e-14))
            for got, want in zip(reply.numbers, expected, strict=True)
        )
        return [float(gap) if gap == gap else math.inf for gap in gaps]

    def _read(self, result: Any, inputs: Inputs) -> Reply:
        """A distribution is given by its density, by an object that has one, or by its parameters."""
        formulas, law = self.oracle.formulas, self.oracle.distribution
        if law is not None:
            variable = vector_of(law.variable)
            method = getattr(result, "pmf" if law.support.discrete else "pdf", None)
            if callable(method) or variable in self.call.names.values():
                formulas, result = density_of(law), method(inputs[variable]) if callable(method) else result
        fields = fields_of(result)
        if law is not None and "density" not in formulas and "" not in fields:
            formulas, fields = self._by_name(fields)
        numbers = [number for field in fields.values() for number in field]
        if len(numbers) != len(formulas):
            raise TypeError(f"{result!r:.200} should be {len(formulas)} number(s): {', '.join(formulas)}")
        rounding = max(float(np.finfo(n).eps) if isinstance(n, np.floating) else 0.0 for n in numbers)
        return Reply(formulas, list(map(real, numbers)), rounding=rounding)

    def _by_name(self, fields: dict[str, list[Any]]) -> tuple[Formulas, dict[str, list[Any]]]:
        """The spelling that most of the names fit. Names that fit none are taken in their order."""
        formulas = max(self.oracle.spellings, key=lambda spelling: len(matched(fields, _keywords(spelling))))
        known = matched(fields, _keywords(formulas))
        spare = (name for name in fields if name not in known.values())
        names = [known.get(keyword) or next(spare, "") for keyword in _keywords(formulas)]
        return formulas, {name: fields.get(name, []) for name in names}


def _keywords(formulas: Formulas) -> list[str]:
    return list(dict.fromkeys(label.partition("[")[0] for label in formulas))


def _nudged(inputs: Inputs, step: float = NUDGE) -> Iterator[Inputs]:
    """Each input that is not whole, a little up and a little down. Neighbours in a list go opposite ways."""
    for name, value in inputs.items():
        column = value if isinstance(value, list) else [value]
        for way in (1, -1) if any(isinstance(v, float) for v in column) else ():
            moved = [v + way * (-1) ** k * (step * abs(v) or 1e-300) for k, v in enumerate(column)]
            yield {**inputs, name: moved if column is value else moved[0]}


def _covers(moved: Iterator[Sequence[Number]], values: Sequence[Number], gaps: Sequence[float]) -> bool:
    """Whether the changes from the values add up to each of the gaps."""
    left = list(gaps)
    for others in moved:
        for k, other in enumerate(others):
            if (change := abs(other - values[k])) == change:
                left[k] = 0 if change == math.inf else left[k] - change
        if max(left) <= 0:
            return True
    return False
