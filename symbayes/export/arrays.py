"""A formula over arrays, in memory that does not grow with them.

Elements pass through ever slower and surer stages, and each stage keeps those whose error bound it accepts:
blocks that share a bound, doubles with a bound each, long doubles, interpolation, and balls.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from sympy import Tuple

from symbayes.export.balls import Data
from symbayes.export.branches import CENTRED, Branch, Form
from symbayes.export.emit import every
from symbayes.export.exact import constants
from symbayes.export.formula import Formula
from symbayes.export.interpolation import interpolated, is_cumulative
from symbayes.export.large import CENTRE

BLOCK = 2**14
"""The elements computed at once: their temporaries stay in the processor's cache."""
CHUNK = 2**19
"""The elements whose doubtful ones are redone together."""
FOR_BALLS, FOR_LONG_DOUBLES = 2, 600
"""So few elements are sooner computed in this kind of number than put through another stage."""

Stage = tuple[Form, type | None]
"""A form, and the kind of number that has a bound each; None is for doubles that share one."""
Rows = np.ndarray | None
"""Positions in the columns, or None for all."""
_NO_ROWS = np.empty(0, np.intp)


def _stages(*first: Stage) -> tuple[Stage, ...]:
    """These, and then all the others."""
    forms: tuple[Form, ...] = ("plain", *CENTRED, "gathered")
    others = ((form, kind) for kind in (None, np.float64, np.longdouble) for form in forms)
    return tuple(dict.fromkeys((*first, *others)))


_FOR_MANY = _stages()
_FOR_SOME = _stages(("plain", None), ("plain", np.float64))
_FOR_LARGE = _stages(("centred", None), ("series", None), ("gathered", None), ("gathered", np.float64))
_FOR_FEW = _stages(("plain", np.longdouble), ("gathered", np.longdouble))


def over_arrays(
    formula: Formula, arguments: Sequence[np.ndarray], data: Data, shape: tuple[int, ...] | None = None
) -> np.ndarray:
    """The values at the arguments, broadcast to their common `shape`."""
    out = np.empty(shape or shape_of(arguments))
    if out.size:
        with np.errstate(all="ignore"):
            _Job(formula, arguments, data).run(out)
    return out


def of_doubtful(formula: Formula, branch: Branch, arguments: Sequence[np.ndarray], data: Data) -> np.ndarray:
    """The values at vectors of doubles in one branch, which a shared bound has already left in doubt."""
    job = _Job(formula, arguments, data)
    out = np.empty(len(job.arrays[0]))
    for place, vector in zip(job.places, job.arrays, strict=True):
        job.columns[place] = vector
    job.settle(branch, None, out, _FOR_FEW if len(out) <= FOR_LONG_DOUBLES else None)
    return out


def shape_of(arrays: Iterable[np.ndarray]) -> tuple[int, ...]:
    shapes = {a.shape for a in arrays if a.ndim}
    return shapes.pop() if len(shapes) == 1 else np.broadcast_shapes(*shapes)


def whole_range(x: np.ndarray) -> np.ndarray | None:
    """The whole numbers from the least of x to the greatest, if they are few and x seems to be whole."""
    if x.item(x.size // 2) % 1 or x.item(x.size // 3) % 1:
        return None
    # On a long array that is not contiguous, `argmin` would make a copy.
    low, high = map(float, (x.min(), x.max()) if x.size > BLOCK else (x.item(x.argmin()), x.item(x.argmax())))
    is_short = high - low < min(x.size / 2, CHUNK) and max(high, -low) < 2**52
    return np.arange(low // 1, high // 1 + 1) if is_short else None


def looked_up(first: int, table: np.ndarray, x: np.ndarray, out: np.ndarray) -> bool:
    """Fill `out` from a table that starts at `first`, unless some x is not whole."""
    for start in range(0, len(x), BLOCK):
        part = x[start : start + BLOCK]
        whole = part.astype(np.intp, copy=False)
        if whole is not part and np.count_nonzero(whole != part):
            return False
        table.take(whole - first, out=out[start : start + BLOCK], mode="clip")
    return True


class _Job:
    """One call. `columns` hold a chunk of each input at `places`, and one double for each other input."""

    def __init__(self, formula: Formula, arguments: Sequence[np.ndarray], data: Data) -> None:
        self.formula, self.data = formula, data
        self.places = tuple([i for i, a in enumerate(arguments) if a.size != 1]) or (0,)
        self.arrays = [arguments[i] for i in self.places]
        self.plan = formula.plan(self.places)
        self.fixed = {
            n: float(arguments[i].item()) for i, n in enumerate(formula.names) if i not in self.places
        }
        self.columns: list[Any] = [np.float64(self.fixed.get(name, 0.0)) for name in formula.names]
        self._proven: dict[Branch, Stage] = {}
        self._constants: dict[tuple[Tuple, float | None, type], list[Any]] = {}
        self._centre: float | None = None

    def run(self, out: np.ndarray) -> None:
        table = None
        if self.plan.tabulable and (wholes := whole_range(self.arrays[0])) is not None:
            table = int(wholes[0]), np.empty_like(wholes)
            self._fill([wholes], table[1])
        kind = np.intp if table and self.arrays[0].dtype.kind in "iu" else np.float64
        access: Any = [["readonly"]] * len(self.arrays) + [["writeonly"]]
        chunks = np.nditer(
            [*self.arrays, out],
            ("external_loop", "buffered"),
            access,
            [kind] * len(self.arrays) + [np.float64],
            casting="unsafe",
            buffersize=min(CHUNK, out.size),
        )
        with chunks:
            for *vectors, target in chunks:
                if not (table and looked_up(*table, vectors[0], target)):
                    self._fill(vectors, target)

    def _fill(self, vectors: Sequence[np.ndarray], out: np.ndarray) -> None:
        """Give each element to its branch."""
        for place, vector in zip(self.places, vectors, strict=True):
            self.columns[place] = vector
        if (regions := self.plan.regions) is None:
            return self._by_balls(np.arange(len(out)), out)
        masks = regions.run(*self.columns, *self._computed(regions.constants, np.float64))
        candidates, unplaced = next(masks), True
        for branch in self.formula.branches:
            inside = every(candidates, next(masks))
            if inside is True:
                return self.settle(branch, None, out)
            if inside is not False and len(rows := inside.nonzero()[0]):
                self.settle(branch, rows, out)
                unplaced = every(unplaced, ~inside)
            candidates = every(candidates, next(masks))
        return self._by_balls(np.arange(len(out)) if unplaced is True else np.flatnonzero(unplaced), out)

    def _computed(self, exprs: Tuple, kind: type, centre: float | None = None) -> list[Any]:
        """The constants of a kernel, in this kind of number."""
        if not exprs.args:
            return []
        key = exprs, centre, kind
        if key not in self._constants:
            values = self.fixed if centre is None else {**self.fixed, CENTRE.name: centre}
            pairs = constants(exprs, values, self.data, long=kind is np.longdouble)
            self._constants[key] = [kind(high) + low for high, low in pairs]
        return self._constants[key]

    def settle(
        self, branch: Branch, rows: Rows, out: np.ndarray, order: Sequence[Stage] | None = None
    ) -> None:
        first = [c.item(0 if rows is None or not c.ndim else rows[0]) for c in self.columns]
        if self.plan.varying.isdisjoint(branch.symbols):
            value = branch.number
            if value is None:
                value = self.formula.rounded(dict(zip(self.formula.names, first, strict=True)), self.data)
            out[... if rows is None else rows] = value
            return
        left = len(out if rows is None else rows)
        usual = _FOR_MANY if left > BLOCK else _FOR_SOME
        stages = list(order or (_FOR_LARGE if branch.is_large(first) else usual))
        if branch in self._proven:
            stages.sort(key=self._proven[branch].__ne__)
        while stages and left > FOR_BALLS:
            form, kind = stages.pop(0)
            if kind is np.longdouble and any(len(v) > 20 * left for v in self.data.vectors.values()):
                continue  # Its constants would take a ball for each of the data.
            rows = self._stage(branch, form, kind, rows, out)
            before, left = left, len(out if rows is None else rows)
            if 16 * left > len(out):
                # The next centre is taken from among those that are left.
                self._centre = None
            if 2 * left < before and kind is None:
                self._proven.setdefault(branch, (form, kind))
            if FOR_BALLS < left < before / 2:
                # This form suits the arguments, so it is likely to settle the rest too.
                kin, few = CENTRED if form in CENTRED else (form,), left <= FOR_LONG_DOUBLES
                stages.sort(key=lambda stage: (stage[0] not in kin, few and stage[1] is not np.longdouble))
        if left:
            self._by_balls(np.arange(len(out)) if rows is None else rows, out, branch)

    def _stage(self, branch: Branch, form: Form, kind: type | None, rows: Rows, out: np.ndarray) -> Rows:
        """Run one form, and return the rows still in doubt. A shared bound is dropped if it fails at once."""
        if (kernel := branch.kernel(form, self.plan.varying, kind)) is None:
            return rows
        number = kind or np.float64
        if form in CENTRED:
            centre = self._centre = self._middle(rows) if self._centre is None else self._centre
            rest = [number(centre), *self._computed(kernel.constants, number, centre)]
        else:
            rest = self._computed(kernel.constants, number)
        arguments, doubtful = self.columns.copy(), []
        for start in range(0, len(out if rows is None else rows), BLOCK):
            block: Any = slice(start, start + BLOCK) if rows is None else rows[start : start + BLOCK]
            for i in self.places:
                arguments[i] = self.columns[i][block]
            values, certain = kernel.run(*(map(number, arguments) if kind else arguments), *rest)
            if certain is not True:
                size = len(arguments[self.places[0]])
                failed = (~certain).nonzero()[0] if type(certain) is np.ndarray else np.arange(size)
                if kind is None and not start and 8 * len(failed) > size:
                    return rows
                doubtful.append(failed + start if rows is None else block[failed])
            out[block] = values
        return np.concatenate(doubtful) if doubtful else _NO_ROWS

    def _middle(self, rows: Rows) -> float:
        """The median of some of the points."""
        x = self.columns[self.places[0]]
        some = x[:: len(x) // 32 + 1].copy() if rows is None else x[rows[:: len(rows) // 32 + 1]]
        some.sort()
        return some.item(len(some) // 2)

    def _by_balls(self, rows: np.ndarray, out: np.ndarray, branch: Branch | None = None) -> None:
        """Each distinct row once, or for a smooth function of one argument only a few of them."""
        names = [self.formula.names[i] for i in self.places]

        def exact(*row: float) -> float:
            values = self.fixed | dict(zip(names, row, strict=True))
            found = branch.by_balls(values, self.data) if branch else None
            return self.formula.rounded(values, self.data) if found is None else found

        if len(rows) <= FOR_BALLS:
            for row in rows.tolist():
                out[row] = exact(*[self.columns[i].item(row) for i in self.places])
            return
        table = np.array([self.columns[i][rows] for i in self.places])
        known = ~np.isnan(table).any(axis=0)
        out[rows] = np.nan
        rows, table = rows[known], table[:, known]
        keys, axis = (table[0], None) if len(table) == 1 else (table, 1)
        distinct, copies = np.unique(keys, return_inverse=True, axis=axis)
        if branch and len(table) == 1 and is_cumulative(branch.expr, *self.plan.varying):
            found = interpolated(exact, distinct)
        else:
            found = np.array(list(map(exact, *np.atleast_2d(distinct).tolist())))
        out[rows] = found[copies.ravel()]
