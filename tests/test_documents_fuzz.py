"""However a document is damaged, the only failure is one of ours, and a refused file is left as it was."""

import json
import re
from contextlib import suppress

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import symbayes as sb
from symbayes.notes.build import build

NOTEBOOK = {"nbformat": 4, "nbformat_minor": 4, "cells": [{"cell_type": "markdown", "source": ["$2^3 = 8$"]}]}
CHECKED = [
    ("tex", r"\newcommand{\E}[1]{\mathbb{E}[#1]} Let $X \sim U(0, b)$. \[ \E{X} = \frac{b}{2} \] % so"),
    ("tex", "\\def\\t{\\theta} \\verb|$| \\begin{align} \\t^2 \\t &= \\t^3 \\\\\n&\\propto \\t \\end{align}"),
    ("md", "With $p = 0.3$,\n$$p(1-p) \\approx 0.2$$\n```r\nx\n```\n<!-- symbayes: ignore -->\n$1 = 2$"),
    ("md", r"$$f(x) = \begin{cases} 2x & 0 < x < 1 \\ 0 & \text{else} \end{cases}$$ $\sum_{k=1}^3 k = 6$"),
    ("txt", "P(A) = 0.2\nP(B | A) = 0.5\nP(A and B) = 0.2*0.5 = 0.1"),
    ("ipynb", json.dumps(NOTEBOOK)),
]
BUILT = [
    ("tex", "% symbayes: X ~ Bern(p)\n% symbayes: E[X]\n% symbayes: label eq:a\nold\n% /symbayes\n"),
    ("tex", "% symbayes: a^2\n% symbayes: show table\n% symbayes: for a = 0..4 by 2\n% /symbayes\n"),
    ("md", "```\n<!-- symbayes: reset -->\n```\n<!-- symbayes: check 1 + 1 = 2 -->\n<!-- /symbayes -->\n"),
]
SEEDED = settings(
    max_examples=100, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)


def words(text):
    return re.findall(r"(?s)\\[A-Za-z]+|\w+|.", text)


WORDS = sorted({word for _, text in CHECKED + BUILT for word in words(text)} | {"", "\r", "\0", "é"})


@st.composite
def damaged(draw, documents):
    format, text = draw(st.sampled_from(documents))
    parts = words(text)
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(parts)))
        parts[start : start + draw(st.integers(0, 2))] = [draw(st.sampled_from(WORDS))]
    return format, "".join(parts)


@SEEDED
@given(damaged(CHECKED))
def test_any_document_is_checked_or_refused(document):
    format, text = document
    with suppress(sb.InputError):
        report = sb.check(text, format)
        assert all(1 <= finding.line <= len(text.splitlines()) for finding in report)
        assert str(report)


@SEEDED
@given(damaged(BUILT))
def test_any_document_is_built_once_or_left_alone(tmp_path, document):
    format, text = document
    path = tmp_path / f"notes.{format}"
    path.write_bytes(text.encode())
    try:
        build(path)
    except sb.Error:
        assert path.read_bytes() == text.encode()
    else:
        assert not build(path, check=True).stale
