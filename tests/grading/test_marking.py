"""Every made-up submission gets the verdict that a marker would give."""

import re
from functools import cache
from pathlib import Path

import pytest

from symbayes.grading import marking
from symbayes.grading.key import Key
from symbayes.grading.marks import Problem
from symbayes.grading.submissions import Submission


def cases():
    text = Path(__file__).with_name("submissions.txt").read_text(encoding="utf-8")
    for problem in re.split(r"(?m)^=== ", text)[1:]:
        items, *submissions = re.split(r"(?m)^--- ", problem)
        for submission in submissions:
            heading, _, typed = submission.partition("\n")
            (format, *expected), about = heading.split("|")[0].split(), heading.split("| ")[1]
            yield pytest.param(tuple(items.strip().split(" ;; ")), format, typed, expected, id=about)


@cache
def key(*items):
    return Key.of(Problem(items))


TEST = "P(D) = 0.01 ;; P(T | D) = 0.95 ;; P(T | not D) = 0.08 ;; P(D | T)"


@pytest.mark.parametrize(
    ("problem", "text", "mistake"),
    [
        (TEST, "0.95", "bar reversed"),
        (TEST, "0.0095", "probability of both"),
        (TEST, "89.3%", "complement"),
        ("X ~ Binomial(10, 0.3) ;; P(X <= 2)", "0.1493", "value at the end"),
        ("X ~ Uniform(0, c) ;; Var[X]", "c^2/3", "second moment"),
        ("X ~ Gamma(7, rate=20) ;; E[1/X]", "2.857", "function of the mean"),
        ("p ~ Beta(2, 3) ;; y ~ Binomial(9, p) ;; y = 7 ;; E[p | y]", "2/5", "ignores what is given"),
        ("p ~ Beta(2, 3) ;; y ~ Binomial(9, p) ;; y = 7 ;; E[p | y]", "2/3", "it is the mode"),
        ("X ~ Uniform(0, 2) ;; Y = X^2 ;; p(Y)", "f_Y(y) = 1/(4 sqrt(y)), 0 < y < 2", "its range is not"),
    ],
)
def test_the_mistake_is_named(problem, text, mistake):
    (mark,) = marking.mark(key(*problem.split(" ;; ")), Submission("student", text=text)).marks
    assert mark.verdict == "wrong" and mistake in mark.mistake


@pytest.mark.parametrize(("items", "format", "text", "expected"), list(cases()))
def test_verdicts(items, format, text, expected, monkeypatch):
    """A verdict is on the final answer, so the steps are judged only where an outcome is expected."""
    if set(expected) <= {"correct", "wrong", "unchecked"}:
        monkeypatch.setattr(marking, "judged", lambda *_: [])
    marks = marking.mark(
        key(*items), Submission("student", text=text, format=format.strip("-") or None)
    ).marks
    pairs = zip(marks, expected, strict=True)
    assert [m.verdict if word in ("correct", "wrong") else m.outcome for m, word in pairs] == expected
