"""A formula over arrays, in memory that does not grow with them.

Elements pass through ever slower and surer stages, and each stage keeps those whose error bound it accepts:
blocks that share a bound, doubles with a bound each, long doubles, interpolation, and balls.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from sympy import Expr

from symbayes.export.balls import Data
from symbayes.export.branches import CENTRED, Branch, Form
from symbayes.export.emit import every
from symbayes.export.exact import constant
from symbayes.export.forms import symbols_of
from symbayes.export.formula import Formula
from symbayes.export.interpolation import interpolated, is_cumulative
from symbayes.export.large import CENTRE

BLOCK = 2**14
"""The elements computed at once: their temporaries stay in the processor's cache."""
CHUNK = 2**19
"""The elements whose doubtful ones are redone together."""
FEW = 3
_FORMS: tuple[Form, ...] = ("plain", *CENTRED, "gathered")
_STAGES = [(form, kind) for kind in (None, np.float64, np.longdouble) for form in _FORMS]

Columns = Sequence[Any]
"""For each input a float, or a vector of the common length."""
Rows = np.ndarray | None
"""Positions in the columns, or None for all."""


def over_arrays(formula: Formula, arguments: Sequence[np.ndarray], data: Data) -> np.ndarray:
    """The values at the broadcast arguments."""
    out = np.empty(np.broadcast_shapes(*(a.shape for a in arguments)))
    places = [i for i, a in enumerate(arguments) if a.size != 1] or [0]
    columns: list[Any] = [np.float64(a.flat[0]) if a.size == 1 else None for a in arguments]
    job = _Job(formula, places, data)
    with np.errstate(all="ignore"):
        table = job.table(columns, arguments[places[0]]) if len(places) == 1 else None
        kind = np.intp if table and arguments[places[0]].dtype.kind in "iu" else np.float64
        access: Any = [["readonly"]] * len(places) + [["writeonly"]]
        chunks = np.nditer(
            [*(arguments[i] for i in places), out],
            ("external_loop", "buffered", "zerosize_ok"),
            access,
            [kind] * len(places) + [np.float64],
            casting="unsafe",
            buffersize=min(CHUNK, max(out.size, 1)),
        )
        with chunks:
            for *vectors, target in chunks:
                if not (table and _looked_up(*table, vectors[0], target)):
                    for i, vector in zip(places, vectors, strict=True):
                        columns[i] = vector
                    job.fill(columns, target)
    return out


def _looked_up(first: int, table: np.ndarray, x: np.ndarray, out: np.ndarray) -> bool:
    for start in range(0, len(x), BLOCK):
        part = x[start : start + BLOCK]
        whole = part.astype(np.intp, copy=False)
        if whole is not part and (whole != part).any():
            return False
        table.take(whole - first, out=out[start : start + BLOCK], mode="clip")
    return True


class _Job:
    """One call: the inputs at `places` are arrays, and the others are the same throughout."""

    def __init__(self, formula: Formula, places: Sequence[int], data: Data) -> None:
        self.formula, self.places, self.data = formula, places, data
        self.varying = frozenset(formula.inputs[i] for i in places)
        self._proven: dict[Branch, tuple[Form, None]] = {}
        self._constants: dict[tuple[Expr, float | None], tuple[float, float]] = {}
        self._centre: Any = None

    def table(self, columns: Columns, x: np.ndarray) -> tuple[int, np.ndarray] | None:
        """For whole numbers in a short range: the least of them, and the value at each from there on."""
        if x.size < 64 or (x.flat[:16] % 1).any():
            return None
        if any(not self.varying.isdisjoint(symbols_of(r.condition)) for r in self.formula.domain):
            return None
        low, high = float(x.min()), float(x.max())
        if not (high - low < min(x.size / 4, CHUNK) and max(high, -low) < 2**52):
            return None
        wholes = np.arange(int(low), int(high) + 1, dtype=float)
        values = np.empty_like(wholes)
        self.fill([wholes if i in self.places else c for i, c in enumerate(columns)], values)
        return int(low), values

    def fill(self, columns: Columns, out: np.ndarray) -> None:
        """Give each element to its branch."""
        if (regions := self.formula.regions(self.varying)) is None:
            return self._by_balls(columns, np.arange(len(out)), out)
        masks = regions.run(*columns, *(high for high, _ in self._fixed(regions.constants, columns)))
        unplaced = np.ones(len(out), bool)
        candidates = next(masks)
        for branch in self.formula.branches:
            inside = every(candidates, next(masks))
            if inside is True:
                return self._settle(branch, columns, None, out)
            if np.any(inside):
                self._settle(branch, columns, np.flatnonzero(inside), out)
                unplaced &= ~inside
            candidates = every(candidates, next(masks))
        return self._by_balls(columns, np.flatnonzero(unplaced), out)

    def _fixed(self, exprs: Sequence[Expr], columns: Columns) -> list[tuple[float, float]]:
        """Each constant as two doubles. A column after the inputs is the centre."""
        names = (*self.formula.names, CENTRE.name)
        values = {name: float(c) for name, c in zip(names, columns, strict=False) if not np.ndim(c)}
        keys = [(expr, values.get(CENTRE.name)) for expr in exprs]
        for key in keys:
            if key not in self._constants:
                self._constants[key] = constant(key[0], values, self.data)
        return [self._constants[key] for key in keys]

    def _settle(self, branch: Branch, columns: Columns, rows: Rows, out: np.ndarray) -> None:
        if self.varying.isdisjoint(symbols_of(branch.expr)):
            first = self._values(columns, 0 if rows is None else rows[0])
            out[... if rows is None else rows] = self.formula.rounded(first, self.data)
            return
        stages = sorted(_STAGES, key=lambda stage: stage != self._proven.get(branch))
        while stages and (rows is None or len(rows) > FEW):
            form, kind = stages.pop(0)
            before, rows = rows, self._stage(branch, form, kind, columns, rows, out)
            if rows is None or 16 * len(rows) > len(out):
                # The next centre is taken from among those that are left.
                self._centre = None
            if rows is not None and 2 * len(rows) < len(out if before is None else before):
                # This form suits the arguments, so it is likely to settle the rest too.
                if kind is None:
                    self._proven.setdefault(branch, (form, kind))
                kin = CENTRED if form in CENTRED else (form,)
                stages.sort(key=lambda stage: stage[0] not in kin)
        smooth = len(self.places) == 1 and is_cumulative(branch.expr, *self.varying)
        self._by_balls(columns, np.arange(len(out)) if rows is None else rows, out, smooth)

    def _stage(
        self, branch: Branch, form: Form, kind: type | None, columns: Columns, rows: Rows, out: np.ndarray
    ) -> Rows:
        """Run one form, and return the rows still in doubt. A shared bound is dropped if it fails at once."""
        if (kernel := branch.kernel(form, self.varying, kind)) is None:
            return rows
        size = len(out if rows is None else rows)
        if form in CENTRED:
            if self._centre is None:
                x, step = columns[self.places[0]], size // 64 + 1
                some = np.sort(x[::step] if rows is None else x[rows[::step]])
                self._centre = some[len(some) // 2]
            columns = [*columns, self._centre]
        number = kind or np.float64
        constants = [number(high) + low for high, low in self._fixed(kernel.constants, columns)]
        doubtful = []
        for start in range(0, size, BLOCK):
            block: Any = slice(start, start + BLOCK) if rows is None else rows[start : start + BLOCK]
            arguments = (number(c[block] if i in self.places else c) for i, c in enumerate(columns))
            values, certain = kernel.run(*arguments, *constants)
            if certain is not True:
                failed = np.flatnonzero(~certain) if np.ndim(certain) else np.arange(len(values))
                if kind is None and not start and 8 * len(failed) > len(values):
                    return rows
                doubtful.append(failed + start if rows is None else block[failed])
            out[block] = values
        return np.concatenate(doubtful) if doubtful else np.empty(0, np.intp)

    def _values(self, columns: Columns, row: int) -> dict[str, float]:
        pairs = enumerate(zip(self.formula.names, columns, strict=True))
        return {name: float(c[row] if i in self.places else c) for i, (name, c) in pairs}

    def _by_balls(self, columns: Columns, rows: np.ndarray, out: np.ndarray, smooth: bool = False) -> None:
        """Each distinct row once, or for a `smooth` function of one argument only a few of them."""
        if not len(rows):
            return
        table = np.array([columns[i][rows] for i in self.places])
        known = ~np.isnan(table).any(axis=0)
        out[rows] = np.nan
        rows, table = rows[known], table[:, known]
        keys, axis = (table[0], None) if len(table) == 1 else (table, 1)
        distinct, copies = np.unique(keys, return_inverse=True, axis=axis)
        values, names = self._values(columns, 0), [self.formula.names[i] for i in self.places]

        def exact(*row: float) -> float:
            return self.formula.rounded(values | dict(zip(names, row, strict=True)), self.data)

        found = (
            interpolated(exact, distinct) if smooth else list(map(exact, *np.atleast_2d(distinct).tolist()))
        )
        out[rows] = np.asarray(found)[copies.ravel()]
