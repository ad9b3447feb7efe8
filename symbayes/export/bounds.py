"""Rounding error as a formula in the sizes of a program's values.

Errors are counted in units of the rounding error of one operation, 2⁻⁵³ for doubles. Whatever is constant
is added up when the program is compiled, so only a few terms are left to compute with each value.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

UNIT = 2.0**-53


class Size(NamedTuple):
    """For the value v of this name: |v| (high), 1/|v| (low), 1/(1 + |v|) (damped), or v itself (named)."""

    kind: Literal["high", "low", "damped", "named"]
    name: str


_TINY = Size("named", "tiny")


@dataclass(frozen=True)
class Bound:
    """A polynomial in sizes with positive coefficients."""

    terms: dict[tuple[Size, ...], float] = field(default_factory=dict)

    @staticmethod
    def of(value: Bound | Size | float) -> Bound:
        if isinstance(value, Bound):
            return value
        if isinstance(value, Size):
            return Bound({(value,): 1})
        return Bound({(): value} if value else {})

    def __bool__(self) -> bool:
        return bool(self.terms)

    def __add__(self, other: Bound | float) -> Bound:
        terms = dict(self.terms)
        for sizes, coefficient in Bound.of(other).terms.items():
            terms[sizes] = terms.get(sizes, 0) + coefficient
        return Bound(terms)

    def __mul__(self, other: Bound | float) -> Bound:
        total = Bound()
        for left, c in self.terms.items():
            for right, d in Bound.of(other).terms.items():
                if _TINY not in left or _TINY not in right:
                    total += Bound({_product(left, right): c * d})
        return total

    __radd__, __rmul__ = __add__, __mul__

    @property
    def is_constant(self) -> bool:
        return not any(self.terms)

    @property
    def constant(self) -> float:
        return self.terms.get((), 0)

    @property
    def varying(self) -> Bound:
        return Bound({sizes: c for sizes, c in self.terms.items() if sizes})

    @property
    def rounding(self) -> Bound:
        """The part that does not come from underflow."""
        return Bound({sizes: c for sizes, c in self.terms.items() if _TINY not in sizes})

    def code(self, spell: Callable[[Size], str]) -> str:
        """Python for the value, with the commonest size, or a shared coefficient, factored out."""
        terms = {
            sizes: c
            for sizes, c in self.terms.items()
            if _TINY not in sizes or 1e-300 * c >= self.terms.get(_without(sizes, _TINY), 0)
        }
        uses = [size for sizes in terms for size in dict.fromkeys(sizes)]
        if not uses:
            return repr(float(self.constant))
        for c in terms.values():
            alike = {sizes: 1.0 for sizes, d in terms.items() if d == c != 1 and sizes}
            if len(alike) > 1 and len(uses) == len(set(uses)):
                rest = Bound({sizes: d for sizes, d in terms.items() if sizes not in alike})
                return f"{float(c)!r}*({Bound(alike).code(spell)})" + f" + {rest.code(spell)}" * bool(rest)
        common = _TINY if _TINY in uses else max(uses, key=uses.count)
        inner = Bound({_without(sizes, common): c for sizes, c in terms.items() if common in sizes})
        rest = Bound({sizes: c for sizes, c in terms.items() if common not in sizes})
        product = f"({inner.code(spell)}){spell(common)}".removeprefix("(1.0)*")
        return f"{product} + {rest.code(spell)}" if rest else product


def _without(sizes: tuple[Size, ...], size: Size) -> tuple[Size, ...]:
    at = sizes.index(size)
    return sizes[:at] + sizes[at + 1 :]


def _product(left: tuple[Size, ...], right: tuple[Size, ...]) -> tuple[Size, ...]:
    for size in right:
        inverse = Size("high" if size.kind == "low" else "low", size.name)
        left = _without(left, inverse) if size.kind in ("high", "low") and inverse in left else (*left, size)
    return tuple(sorted(left))


NONE = Bound()
TINY = Bound.of(_TINY)
"""The error of a result that underflows: in these units, the smallest normal number."""


@dataclass(frozen=True)
class Value:
    """A value v of a program, whose error is at most relative·|v| + absolute.

    `sign` is 1 if v ≥ 0, -1 if v ≤ 0, and 0 if unknown. Unless v is zero, it lies within 2 to ±`span`.
    `number` is v, where that is known in advance.
    """

    name: str
    relative: Bound = NONE
    absolute: Bound = NONE
    sign: int = 0
    span: float = math.inf
    number: float | None = None

    @property
    def size(self) -> Bound:
        return Bound.of(Size("high", self.name) if self.number is None else abs(self.number))

    @property
    def inverse(self) -> Bound:
        return Bound.of(1 / abs(self.number) if self.number else Size("low", self.name))

    @property
    def error(self) -> Bound:
        return self.relative * self.size + self.absolute

    @property
    def proportion(self) -> Bound:
        """The whole error over |v|."""
        return self.relative + self.absolute * self.inverse


class Error(NamedTuple):
    """What an operation does to errors.

    The bounds are of first order, so they hold only while `guard`, in the same units, stays under 1/1000.
    """

    relative: Bound | float = NONE
    absolute: Bound | float = NONE
    guard: Bound = NONE
    sign: int = 0
