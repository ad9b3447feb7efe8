"""A long column of data, kept as its distinct rows and how often each occurs."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any


class Tally(Sequence[Any]):
    """values[0] repeated counts[0] times, then values[1], and so on. Columns of one table share `counts`."""

    def __init__(self, values: Sequence[Any], counts: Sequence[int]) -> None:
        self.values, self.counts = values, counts
        self.ends = list(accumulate(counts))

    def __len__(self) -> int:
        return self.ends[-1]

    def __getitem__(self, position: Any) -> Any:
        return self.values[bisect_right(self.ends, position)]

    def __repr__(self) -> str:
        return f"[{', '.join(f'{v} × {c}' for v, c in zip(self.values, self.counts, strict=True))}]"


def distinct(column: Sequence[Any]) -> Sequence[Any]:
    return column.values if isinstance(column, Tally) else column


def mapped(function: Callable[[Any], Any], value: Any) -> Any:
    """The function of a scalar, or of each entry of a column."""
    if isinstance(value, Tally):
        return Tally(list(map(function, value.values)), value.counts)
    return list(map(function, value)) if hasattr(value, "__len__") else function(value)
