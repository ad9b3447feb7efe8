"""What a numerical check found."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from fractions import Fraction

from symbayes.errors import Error

Scalar = int | float | Fraction
Point = Mapping[str, Scalar | Sequence[Scalar]]
"""Values by name. A sample or a vector is a list under its bare name."""


class Status(Enum):
    CONFIRMED = "confirmed"
    REFUTED = "refuted"
    UNCHECKED = "unchecked"


@dataclass(frozen=True)
class Comparison:
    """Both sides at one point: the definition (or left side) and the answer (or right side).

    `error` is their relative difference, taken before they were rounded to floats.
    """

    point: Point
    expected: float
    claimed: float
    error: float
    agrees: bool

    @property
    def where(self) -> str:
        """The point as it would be typed: a = 1/2, y = [3, 1]."""
        typed = {
            k: f"[{', '.join(map(str, v))}]" if isinstance(v, list | tuple) else v
            for k, v in self.point.items()
        }
        return ", ".join(f"{name} = {value}" for name, value in typed.items())


@dataclass(frozen=True)
class Verdict:
    status: Status
    reason: str
    points: tuple[Comparison, ...] = ()

    @property
    def counterexample(self) -> Comparison | None:
        """A point at which the two sides differ."""
        return next((p for p in self.points if not p.agrees), None)

    @property
    def error(self) -> float:
        """The largest relative difference."""
        return max((p.error for p in self.points), default=0.0)


def confirmed(points: Sequence[Comparison]) -> Verdict:
    where = f" at {len(points)} points" if len(points) > 1 else ""
    return Verdict(Status.CONFIRMED, f"confirmed numerically{where}", tuple(points))


class Unreliable(Error):
    """No number that can be trusted was found. The message says why."""


class Impossible(Unreliable):
    """The question makes no sense at this point, as where what is given has no probability."""
