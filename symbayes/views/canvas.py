"""matplotlib, used without pyplot and without changing its settings."""

from __future__ import annotations

import io
import re
import threading
from pathlib import Path
from typing import Any

import numpy as np

from symbayes.errors import InputError
from symbayes.views import PICTURES

try:
    from matplotlib import figure, mathtext, ticker
except ModuleNotFoundError:
    raise InputError('Plots need matplotlib. Install it with: pip install "symbayes[plot]"') from None

SIZE = (5.2, 3.2)
# Okabe and Ito's colours, which the colour-blind can tell apart. Dashes and markers do that in grey.
COLOURS = ("#0072B2", "#D55E00", "#000000", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#777777")
DASHES = ("-", "--", ":", "-.", (0, (8, 2)), (0, (5, 1, 1, 1, 1, 1)), (0, (2, 2)), (0, (1, 3)))
MARKERS = "os^DvPX*"
PALE = "#C6DEEE"
_PARSER = threading.Lock()  # matplotlib has one parser of mathematics for all threads.
_PLAINER = {r"\le": r"\leq", r"\ge": r"\geq", r"\ne": r"\neq", r"\lvert": "|", r"\rvert": "|"}


class Figure(figure.Figure):
    """A figure that a notebook shows without pyplot."""

    def __init__(self) -> None:
        super().__init__(SIZE, layout="constrained")

    def _repr_png_(self) -> bytes:
        return picture(self, "png", dpi=110)


def dressed(ax: Any, xlabel: str, ylabel: str, *, whole: bool = False) -> None:
    ax.set(xlabel=xlabel, ylabel=ylabel)
    ax.spines[["top", "right"]].set_visible(False)
    ax.xaxis.set_major_locator(ticker.MaxNLocator("auto", integer=whole, steps=[1, 2, 5, 10]))
    ax.ticklabel_format(useMathText=True, useOffset=False, scilimits=(-4, 7))
    low, high = ax.get_xlim()
    if max(abs(low), abs(high)) > 200 * (high - low) or max(abs(low), abs(high)) >= 10**4:
        ax.locator_params("x", nbins=5)


def typeset(latex: str, plain: str) -> str:
    """A formula for a label. matplotlib knows only part of LaTeX, and the rest is given as plain text."""
    source = re.sub(r"\\[a-z]+", lambda command: _PLAINER.get(command[0], command[0]), f"${latex}$")
    try:
        with _PARSER:
            mathtext.MathTextParser("path").parse(source)
    except ValueError:
        return plain.replace("$", r"\$")
    return source


def format_of(file: str | Path) -> str:
    if (format := Path(file).suffix[1:].lower()) not in PICTURES:
        raise InputError(f"{file}: a plot is saved as .pdf, .svg or .png.")
    return format


@np.errstate(all="ignore")
def picture(drawn: Any, format: str, *, dpi: int = 200) -> bytes:
    """The same bytes each time: no date, and no random names. The background is white on a dark page too."""
    metadata: dict[str, Any] = {"pdf": {"CreationDate": None}, "svg": {"Date": None}, "png": {}}[format]
    metadata["Software" if format == "png" else "Creator"] = "symbayes"
    with _PARSER:
        drawn.savefig(buffer := io.BytesIO(), format=format, dpi=dpi, metadata=metadata, facecolor="white")
    if format != "svg":
        return buffer.getvalue()
    numbers: dict[bytes, int] = {}
    return re.sub(
        rb'(?<=["#])[hmp][0-9a-f]{10}\b',
        lambda name: b"id%d" % numbers.setdefault(name[0], len(numbers)),
        buffer.getvalue(),
    )
