"""The child process that marks. It derives each problem's key once."""

from __future__ import annotations

from functools import lru_cache

from symbayes.children import ending_after
from symbayes.errors import Error
from symbayes.grading import typeset
from symbayes.grading.key import Key
from symbayes.grading.marking import mark
from symbayes.grading.marks import Marked, Problem, Shown
from symbayes.grading.submissions import Submission

KEY_SECONDS = 120
_key = lru_cache(maxsize=16)(Key.of)


def work(problem: Problem, submission: Submission | None, seconds: float) -> Marked | list[Shown] | Error:
    """With no submission, give the key."""
    try:
        with ending_after(KEY_SECONDS):
            key = _key(problem)
    except Error as error:
        return error
    if submission is None:
        return [typeset.key(question) for question in key.questions]
    with ending_after(seconds):
        return mark(key, submission)
