"""A long column of data, kept as its distinct rows and how often each occurs."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

MANY_ROWS = 100
"""More distinct values than this are not handled one by one."""


@dataclass(frozen=True, eq=False)
class Tally(Sequence[Any]):
    """values[k] is repeated up to position ends[k]. `convert` is applied to each value as it is read."""

    values: Sequence[Any]
    ends: Sequence[int]
    convert: Callable[[Any], Any] = lambda value: value

    def __len__(self) -> int:
        return self.ends[-1]

    def __getitem__(self, position: Any) -> Any:
        return self.convert(self.values[bisect_right(self.ends, position)])

    @property
    def counts(self) -> list[int]:
        return [end - start for start, end in zip([0, *self.ends], self.ends, strict=False)]

    def __repr__(self) -> str:
        return f"[{', '.join(f'{v} × {c}' for v, c in zip(self.values, self.counts, strict=True))}]"


def distinct(column: Sequence[Any]) -> Sequence[Any]:
    return column.values if isinstance(column, Tally) else column


def mapped(function: Callable[[Any], Any], value: Any) -> Any:
    """The function of a scalar, or of each entry of a column; of a long tally's, only when they are read."""
    if not isinstance(value, Tally):
        return list(map(function, value)) if hasattr(value, "__len__") else function(value)
    if len(value.values) > MANY_ROWS:
        return replace(value, convert=function)
    return Tally(list(map(function, value.values)), value.ends)
