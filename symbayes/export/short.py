"""A formula over short arrays, where the fixed cost of a call is most of the work.

One form is tried, with its fixed parts in floats and one bound for all. What that leaves goes to the stages.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import repeat
from typing import Any

import numpy as np

from symbayes.export.arrays import BLOCK, looked_up, of_doubtful, whole_range
from symbayes.export.balls import Data
from symbayes.export.branches import Branch
from symbayes.export.emit import every
from symbayes.export.formula import REALS, Formula, Plan

FEW, FEW_LEFT = 12, 8
"""So many elements are sooner computed one by one than together, or than put through the stages."""


def over_short_arrays(formula: Formula, *arguments: Any) -> np.ndarray | None:
    """The values at numbers and arrays of one shape. None for other arguments, or if a value is lacking."""
    places: tuple[int, ...] = ()
    shape: Any = None
    columns = list(arguments)
    for place, a in enumerate(arguments):
        if type(a) is np.ndarray and a.dtype.kind in "fiu" and shape in (None, a.shape):
            places, shape = (*places, place), a.shape
            if not (shape and 0 < a.size <= BLOCK):
                return None
            columns[place] = a.astype(float, copy=False).ravel()
        elif type(a) in REALS:
            columns[place] = float(a)
        else:
            return None
    plan, x = formula.plan(places), columns[places[0]]
    with np.errstate(all="ignore"):
        if plan.tabulable and len(x) > FEW and (wholes := whole_range(x)) is not None:
            out, columns[places[0]] = np.empty(len(x)), wholes
            table = _values(formula, plan, columns)
            if table is not None and looked_up(int(wholes[0]), table, x, out):
                return out.reshape(shape)
            columns[places[0]] = x
        values = _values(formula, plan, columns)
    return values if values is None or len(shape) == 1 else values.reshape(shape)


def _values(formula: Formula, plan: Plan, columns: Sequence[Any]) -> np.ndarray | None:
    size = len(columns[plan.places[0]])
    if size <= FEW and formula.is_quick:
        return _one_by_one(formula, columns)
    branch = _common_branch(formula, plan, columns)
    if branch is None or plan.varying.isdisjoint(branch.symbols):
        value = branch and formula.for_floats(*[c if type(c) is float else c.item(0) for c in columns])
        return None if value is None else np.full(size, value)
    for form in ("gathered", "plain") if branch.is_large(columns) else ("plain", "gathered"):
        if (run := branch.for_short(form, plan.varying)) is None:
            continue
        values, certain = run(*columns)
        if certain is True:
            return values if all(values is not c for c in columns) else values.copy()
        if certain is not False and 4 * len(rows := (~certain).nonzero()[0]) <= size:
            rest = [c if type(c) is float else c[rows] for c in columns]
            few = len(rows) <= (FEW_LEFT if formula.is_quick else 1)
            if (found := _one_by_one(formula, rest) if few else _by_stages(formula, branch, rest)) is None:
                return None
            values[rows] = found
            return values
        if not np.isfinite(values).all():
            break
    return None


def _common_branch(formula: Formula, plan: Plan, columns: Sequence[Any]) -> Branch | None:
    if plan.regions is None:
        return None
    masks = plan.regions.run(*columns)
    try:
        if next(masks) is True:
            for branch in formula.branches:
                if every(next(masks)) is True:
                    return branch
                if every(next(masks)) is not True:
                    break
    except ArithmeticError:
        pass
    return None


def _one_by_one(formula: Formula, columns: Sequence[Any]) -> np.ndarray | None:
    values = list(map(formula.for_floats, *[repeat(c) if type(c) is float else c.tolist() for c in columns]))
    return None if None in values else np.array(values)


def _by_stages(formula: Formula, branch: Branch, columns: Sequence[Any]) -> np.ndarray | None:
    values = of_doubtful(formula, branch, list(map(np.asarray, columns)), data := Data({}))
    return None if data.failures else values
