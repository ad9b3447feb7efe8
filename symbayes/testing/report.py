"""What an audit found."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any


class Fault(StrEnum):
    FORMULA = "wrong formula"
    PARAMETERISATION = "other parameterisation"
    SWAPPED = "swapped"
    CONSTANT = "off by a constant"
    OUTSIDE = "wrong outside the support"
    BOUNDARY = "wrong on a boundary"
    PRECISION = "loses precision"
    EXCEPTION = "raises"


@dataclass(frozen=True)
class Counterexample:
    """`call` is Python that shows the fault. Where the function raised an `error`, it `got` nothing."""

    call: str
    inputs: Mapping[str, Any]
    expected: Mapping[str, float]
    got: Mapping[str, float]
    error: Exception | None = None

    def __str__(self) -> str:
        did = f"raises   {self.error!r}" if self.error else f"returns  {_listed(self.got)}"
        return f"{self.call}\n    {did}\n    expected {_listed(self.expected)}"


@dataclass(frozen=True)
class Audit:
    """It is true where the function passed.

    Of the points tried, the function `agreed` at some, `refused` some off the support by raising, and was
    `excused` at some for overflow or rounding noise.
    """

    question: str
    formulas: Mapping[str, str]
    agreed: int
    refused: int = 0
    excused: int = 0
    fault: Fault | None = None
    diagnosis: str = ""
    counterexample: Counterexample | None = None
    digits_lost: int | None = None

    def __bool__(self) -> bool:
        return self.fault is None

    def __str__(self) -> str:
        if self.fault is None:
            notes = (
                f" It raises an exception at {self.refused} outside the support." * bool(self.refused),
                f" It overflows or loses digits at {self.excused} more: see extremes=True."
                * bool(self.excused),
            )
            return f"The function agrees with {self.question} at {self.agreed} points.{''.join(notes)}"
        derived = "".join(f"\n    {label} = {formula}" for label, formula in self.formulas.items())
        return (
            f"The function disagrees with {self.question}: {self.fault}.\n  {self.diagnosis}\n"
            f"  {self.counterexample}\n  The derived result is{derived}"
        )


def _listed(numbers: Mapping[str, float]) -> str:
    return ", ".join(f"{label} = " * (len(numbers) > 1) + repr(value) for label, value in numbers.items())
