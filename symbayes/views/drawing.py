"""Curves, shading and labels. Curves differ in dashes or markers as well as in colour."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from sympy import Basic, Expr, S

from symbayes.algebra.build import cases
from symbayes.display.latex import inline
from symbayes.display.layout import Layout
from symbayes.display.text import text
from symbayes.display.tree import Equation, Rounded, Shown
from symbayes.distributions.distribution import Distribution
from symbayes.errors import InputError
from symbayes.views.canvas import COLOURS, DASHES, MARKERS, PALE, dressed, typeset
from symbayes.views.curves import Curve, Window, window_of
from symbayes.views.subject import Subject, named

MOST_BARS = 120


def label(subject: Subject, *formulas: Shown) -> str:
    layout = Layout(subject.voice, subject.derivation.style, flat=True)
    return ", ".join(typeset(inline(box), text(box)) for box in map(layout, formulas))


def window_for(subject: Subject, curves: Sequence[Curve], marks: Sequence[float] = ()) -> Window:
    at = subject.points(curves[0].x)
    return ends_of(at) if at else window_of(curves, marks)


def ends_of(values: Sequence[Expr]) -> Window:
    if len(set(values)) < 2:
        raise InputError("The letter on the axis needs a range, as in x = 0..5.")
    return float(min(values)), float(max(values))


def draw(ax: Any, curves: Sequence[Curve], names: Sequence[str], window: Window, top: float = 0) -> None:
    """Lines for densities. Masses are bars, side by side while there is room, and otherwise points."""
    if len(curves) > len(COLOURS):
        raise InputError(f"One plot holds at most {len(COLOURS)} curves, and here are {len(curves)}.")
    gap = 0.0
    for k, (curve, name) in enumerate(zip(curves, names, strict=True)):
        at, count = curve.grid(window), len(curves)
        style = {"color": COLOURS[k], "label": name}
        if not curve.discrete or len(at) > MOST_BARS:
            ax.plot(at, curve(at), linestyle=DASHES[k], linewidth=1.7, **style)
            continue
        gap = np.diff(at).min(initial=1)
        if count == 1 or (count <= 3 and len(at) * count <= 36 and all(c.discrete for c in curves)):
            width = 0.8 * gap / count
            fill = {"color": (PALE, "white", "#444444")[k], "hatch": "////" * (k == 1), "linewidth": 0.7}
            ax.bar(at + (k - (count - 1) / 2) * width, curve(at), width, edgecolor=COLOURS[k], **style | fill)
        else:
            ax.plot(at, curve(at), marker=MARKERS[k], markersize=4, linewidth=0.6, linestyle=":", **style)
    margin = max(0.7 * gap, (window[1] - window[0]) / 50) if gap else 0
    top = top or max(curve.height(window) for curve in curves)
    ax.set(
        xlim=(window[0] - margin, window[1] + margin),
        ylim=(0, (1.08 + 0.11 * min(sum(map(bool, names)), 4)) * top or 1),
    )


def dress(ax: Any, subject: Subject, curve: Curve, x: Shown = None) -> None:
    whole = curve.discrete and all(support.lower.is_Integer for support in curve.supports)
    dressed(ax, label(subject, x or curve.x), "Probability" if curve.discrete else "Density", whole=whole)
    if curve.is_table and len(curve.supports) < 12:
        ax.set_xticks(curve.grid(curve.ends))


def family_label(subject: Subject, law: Distribution) -> str:
    return label(subject, family) if (family := named(law)) else ""


def with_value(left: Shown, value: Expr) -> Equation:
    return Equation((left, Rounded(value)), "=" if (1000 * value).is_Integer and value < 10 else "≈")


def shade(ax: Any, curve: Curve, event: Basic, window: Window, marks: list[float], words: str) -> None:
    at = curve.grid(window)
    if not curve.discrete:
        hair = 1e-9 * (window[1] - window[0])
        at = np.unique([*at, *(mark + side for mark in marks for side in (-hair, hair))])
    inside = Curve(cases((S.One, event), (S.Zero, S.true)), curve.x, curve.supports)(at) > 0
    if curve.discrete and len(at) <= MOST_BARS:
        ax.bar(at[inside], curve(at[inside]), 0.8 * np.diff(at).min(initial=1), color=COLOURS[0], label=words)
    else:
        heights = np.minimum(curve(at), 2 * ax.get_ylim()[1])
        ax.fill_between(at, heights, where=inside, color=COLOURS[0], alpha=0.35, linewidth=0, label=words)
