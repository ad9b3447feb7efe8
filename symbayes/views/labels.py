"""Formulas on a plot, written as they are in the working."""

from __future__ import annotations

from symbayes.display.latex import inline
from symbayes.display.layout import Layout
from symbayes.display.text import text
from symbayes.display.tree import Shown
from symbayes.views.canvas import typeset
from symbayes.views.subject import Subject


def label(subject: Subject, *formulas: Shown) -> str:
    layout = Layout(subject.voice, subject.derivation.style, flat=True)
    return ", ".join(typeset(inline(box), text(box)) for box in map(layout, formulas))
