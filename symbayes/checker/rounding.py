"""Whether two numbers agree as nearly as their digits allow. No tolerance here is absolute."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Set
from dataclasses import dataclass
from decimal import Decimal
from enum import IntEnum
from fractions import Fraction
from typing import NamedTuple

from symbayes.notation.syntax import Node


class Agreement(IntEnum):
    NONE = 0
    NEAR = 1
    """Only if digits were lost that the document does not show."""
    ROUNDED = 2
    EXACT = 3


class Figure(NamedTuple):
    """A side that is one number: the worth of its last digit, and of the last that is not a closing zero."""

    unit: float
    coarse: float
    is_whole: bool
    is_in_fives: bool


def figure(node: Node) -> Figure | None:
    """For 0.54, -3, 8.8% and 9.3 × 10^{-10}."""
    node, scale = node.bare(), 1.0
    node = node.children[0] if node.kind == "negate" else node
    if node.kind == "percent":
        node, scale = node.children[0], 0.01
    elif node.kind == "multiply" and len(node.children) == 2 and node.children[1].kind == "power":
        node, (ten, exponent) = node.children[0], node.children[1].children
        digits = exponent.items("negate")[0].text
        if ten.text != "10" or not digits.isdigit() or int(digits) > 300:
            return None
        scale = 10.0 ** (int(digits) * (-1 if exponent.kind == "negate" else 1))
    if node.kind != "number" or len(node.text) > 100:
        return None
    unit = unit_of(node.text) * scale
    zeros = len(node.text) - len(node.text.rstrip("0")) if node.text.isdigit() and int(node.text) else 0
    return Figure(
        unit, unit * 10**zeros, node.text.isdigit() and scale == 1, bool(re.fullmatch(r"0\.0\d+5", node.text))
    )


def unit_of(digits: str) -> float:
    return 10.0 ** max(min(int(Decimal(digits).as_tuple().exponent), 300), -300)


def _is_plain(digits: str) -> bool:
    """People choose numbers such as 0.3, 0.02 and 0.95, and seldom round to them."""
    value = Fraction(digits)
    return (value * 20).denominator == 1 or (value < 0.1 and (value * 100).denominator == 1)


@dataclass(frozen=True)
class Rounding:
    """The decimals that the document has `shown` to be rounded or has `given`, and the step's own form.

    `result` is the right side's figure. `drift` is the relative error that unseen working may have carried.
    """

    shown: Set[str] = frozenset()
    given: Set[str] = frozenset()
    result: Figure | None = None
    approximate: bool = False
    drift: float = 0.005

    def agreement(
        self, left: float, right: float, digits: Mapping[str, bool], gap: Callable[[str, float], float]
    ) -> Agreement:
        """`digits` says of each decimal if it is new on the right. `gap` is left - right with one moved."""
        size, difference = max(abs(left), abs(right)), left - right
        if not digits and not self.result:
            return Agreement.NONE
        reach = {Agreement.ROUNDED: [0.0, 0.0], Agreement.NEAR: [0.0, 0.0]}
        for name, is_new in digits.items():
            if (is_new and self.result) or (
                name not in self.shown and (name in self.given or _is_plain(name))
            ):
                continue
            # The true value lies from half a unit below to a whole unit above, where it was truncated.
            moves = [gap(name, share * unit_of(name)) - difference for share in (-0.5, 1)]
            for level in reach if is_new or name in self.shown else (Agreement.NEAR,):
                reach[level][0] += min(0, *moves)
                reach[level][1] += max(0, *moves)
        for level, (down, up) in reach.items():
            low, high = self._allowed(level, left, right, bool(digits))
            if difference + down <= high + 1e-12 * size and difference + up >= low - 1e-12 * size:
                return level
        return Agreement.NONE

    def _allowed(
        self, level: Agreement, left: float, right: float, has_decimals: bool
    ) -> tuple[float, float]:
        """The range of left - right that rounding or truncating the result explains."""
        near = level is Agreement.NEAR
        drift = near * abs(right) * max(self.drift, 0.01 * self.approximate)
        if not self.result:
            return -drift, drift
        unit, coarse, is_whole, is_in_fives = self.result
        if is_whole and not self.approximate:
            is_count = not has_decimals and abs(left - round(left)) <= 1e-12 * abs(left)
            is_small = abs(right) < 10 and not has_decimals
            slack = (
                0 if not near or is_count or is_small else max(unit, drift, min(coarse / 2, abs(right) / 50))
            )
            return -slack, slack
        unit = coarse if self.approximate else unit
        # A figure of one digit has little to spare.
        spare = min(unit * 0.999999, abs(right) / 10) if right else unit / 2
        if near:
            # A small probability such as ≈ 0.025 may be to the nearest 0.005.
            drift = max(drift, min(2.5 * unit, abs(right) / 8) * (self.approximate and is_in_fives))
            toward, away = max(unit / 2, spare, drift), max(unit * 0.999999, drift)
        else:
            toward, away = unit / 2, max(spare, unit * 0.499999)
        return (-toward, away) if right >= 0 else (-away, toward)
