"""Every made-up submission gets the verdict that a marker would give."""

import re
from functools import cache
from pathlib import Path

import pytest

from symbayes.grading.key import Key
from symbayes.grading.marking import mark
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


def marked(items, text, format="md"):
    return mark(key(*items), Submission("student", text=text, format=format.strip("-") or None))


@pytest.mark.parametrize(("items", "format", "text", "expected"), list(cases()))
def test_verdicts(items, format, text, expected):
    marks = marked(items, text, format).marks
    pairs = zip(marks, expected, strict=True)
    assert [m.verdict if word in ("correct", "wrong") else m.outcome for m, word in pairs] == expected
