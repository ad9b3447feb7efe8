"""The probability tree: a level for each event or partition, in the order in which they were mentioned."""

from __future__ import annotations

from typing import Any

import sympy
from sympy import Basic, Expr, S

from symbayes.algebra.quantities import Quantity, quantity
from symbayes.errors import InputError
from symbayes.events.answer import solve
from symbayes.views.canvas import COLOURS, SIZE, Figure
from symbayes.views.drawing import label
from symbayes.views.subject import Subject, short

MOST_LEAVES = 32


def tree(subject: Subject, ax: Any) -> None:
    """A branch carries its probability given the path so far. Paths on which the question holds are bold."""
    if subject.model.factors or subject.values:
        raise InputError("A tree needs facts about events, such as P(D) = 0.01, and takes no other values.")
    levels, leaves = _levels(subject), list[None]()
    question = subject.derivation.question
    wanted = sympy.And(*question.operands, *question.given) if subject.kind in ("P", "odds") else S.false
    box = {"facecolor": "white", "edgecolor": "none", "pad": 1.5}

    def grow(path: tuple[Basic, ...], chance: Expr) -> tuple[float, bool]:
        """Draw what follows the path. Give its height, and whether a wanted leaf lies beyond it."""
        depth = len(path)
        if depth == len(levels):
            leaves.append(None)
            if len(leaves) > MOST_LEAVES:
                raise InputError(f"The tree would have over {MOST_LEAVES} leaves.")
            truth = {case: case in path for level in levels for case in level if case.is_Symbol}
            bold = wanted.xreplace(truth) in (True, S.true)
            words = label(subject, short(chance))
            ax.text(
                depth + 0.4,
                -len(leaves),
                words,
                va="center",
                bbox=box | {"edgecolor": COLOURS[0] if bold else "none", "pad": 2.5},
            )
            return -len(leaves), bold
        branches = [(case, p) for case in levels[depth] if (p := _chance(subject, case, path)) != 0]
        ends = [grow((*path, case), chance * p) for case, p in branches]
        middle = (ends[0][0] + ends[-1][0]) / 2
        for (case, p), (height, bold) in zip(branches, ends, strict=True):
            style = {"color": COLOURS[0], "linewidth": 2.2} if bold else {"color": "#888888", "linewidth": 1}
            ax.plot((depth, depth + 1), (middle, height), **style)
            centred = {"ha": "center", "va": "center", "bbox": box}
            ax.text(depth + 1, height, label(subject, case), **centred)
            ax.text(depth + 0.5, (middle + height) / 2, label(subject, short(p)), fontsize="small", **centred)
        return middle, any(bold for _, bold in ends)

    grow((), S.One)
    ax.text(len(levels) + 0.4, -0.35, "Product", va="center", fontsize="small")
    ax.set(xlim=(-0.05, len(levels) + 1), ylim=(-len(leaves) - 0.4, -0.1))
    ax.set_axis_off()
    if isinstance(ax.figure, Figure):
        ax.figure.set_size_inches(max(SIZE[0], 1.2 * (len(levels) + 1)), 0.9 + 0.4 * len(leaves))


def _levels(subject: Subject) -> list[tuple[Basic, ...]]:
    events = subject.model.events
    partitions = [s.operands for s in events if isinstance(s, Quantity) and s.kind == "partition"]
    names = {name for s in events for asked in s.atoms(Quantity) for name in asked.free_symbols}
    found = (
        next((cases for cases in partitions if name in cases), (name, sympy.Not(name)))
        for name in subject.model.order
        if name in names
    )
    return list(dict.fromkeys(found))


def _chance(subject: Subject, case: Basic, path: tuple[Basic, ...]) -> Expr:
    question = quantity("P", case, given=[sympy.And(*path)] if path else [])
    found = solve(subject.model, question).result
    if not isinstance(found, Expr):
        raise InputError(f"The tree needs {question}, which the facts leave open.")
    return found
