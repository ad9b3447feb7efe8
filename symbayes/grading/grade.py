"""Mark a class, or a single answer."""

from __future__ import annotations

import os
import time
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from tqdm import tqdm

from symbayes import children
from symbayes.errors import Error, InputError
from symbayes.files import items_in, read_file
from symbayes.grading.marks import Grades, Mark, Marked, Problem
from symbayes.grading.output import Output
from symbayes.grading.submissions import Submission, at, in_folder, unmarked
from symbayes.settings import Settings, find_settings

SECONDS = 30.0
MOST_WAITING = 256
_WORKER = "symbayes.grading.worker"


def grade(
    problem: str | os.PathLike[str] | Sequence[str],
    submissions: str | os.PathLike[str] | Mapping[str, str],
    out: str | os.PathLike[str] | None = None,
    *,
    data: Mapping[str, Iterable[Any]] | None = None,
    format: str | None = None,
    seconds: float = SECONDS,
    workers: int | None = None,
    executor: Executor | None = None,
    overwrite: bool = False,
    progress: bool = False,
    settings: Settings | None = None,
) -> Grades:
    """Mark each submission's answer to each question: correct, wrong, or unchecked with the reason.

    The `problem` is a file, its text, or a list of its items. The `submissions` are the `Path` of a folder or
    a file, or texts by student. A string is one answer, and is never taken for the name of a file.
    `data` gives samples by name, as for `derive`.
    With `out`, the spreadsheet, the report and the feedback are written in that folder.

    Each submission has at most `seconds` of a processor. Marking uses every core, or `workers` of them, or
    your `executor`.

    >>> grade(["X ~ Gamma(a, rate=b)", "Var[X]"], "a/b^2").verdict
    'correct'
    """
    if not 0 < seconds <= 86_400 or (workers is not None and workers < 1):
        raise InputError("The time limit is from 0 to 86,400 seconds, and there is at least one worker.")
    file, text = _read(problem)
    items = items_in(text)
    task = Problem(
        tuple(items.values()), settings or find_settings(file and file.parent), _columns(data or {})
    )
    handed_in = _handed_in(submissions, format, [Path(path) for path in (file, out) if path])
    key = children.ask(_WORKER, task, None, seconds) or Error("The key could not be derived in time.")
    if isinstance(key, Error):
        for line in (n for n, item in items.items() if file and item == getattr(key, "source", None)):
            key.add_note(f"{file}:{line}")
        raise key
    marks: list[Mark] = []
    with ExitStack() as stack:
        output = stack.enter_context(Output(Path(out), key, task.items, overwrite)) if out else None
        if executor is None:
            stack.callback(children.dismiss if len(handed_in) > 1 else lambda: None)
            executor = ThreadPoolExecutor(workers or _cores())
            stack.callback(executor.shutdown, cancel_futures=True)
        results = _in_order(executor, task, handed_in, [shown.question for shown in key], seconds)
        for marked in tqdm(
            results, "Marking", len(handed_in), leave=False, disable=not progress, unit="file"
        ):
            marks += marked.marks
            if output:
                output.add(marked)
    return Grades(tuple(marks))


def _read(problem: str | os.PathLike[str] | Sequence[str]) -> tuple[Path | None, str]:
    """Its file and its text. It has a statement and a question, so one line can only name a file."""
    if isinstance(problem, os.PathLike) or (isinstance(problem, str) and "\n" not in problem):
        return Path(problem), read_file(Path(problem))
    return None, problem if isinstance(problem, str) else "\n".join(problem)


def _columns(data: Mapping[str, Iterable[Any]]) -> tuple[tuple[str, tuple[Any, ...]], ...]:
    if not all(isinstance(column, Iterable) for column in data.values()):
        raise InputError('Give each sample as a list, an array or a Series: data={"y": [3, 1, 4]}.')
    return tuple((name, tuple(column)) for name, column in data.items())


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _handed_in(submissions: object, format: str | None, leaving: Sequence[Path]) -> list[Submission]:
    if isinstance(submissions, os.PathLike):
        path = Path(submissions)
        return [
            s._replace(format=format) for s in (in_folder(path, leaving) if path.is_dir() else [at(path)])
        ]
    texts = {"answer": submissions} if isinstance(submissions, str) else submissions
    if not isinstance(texts, Mapping) or not texts or not all(isinstance(t, str) for t in texts.values()):
        raise InputError("Give the Path of a folder, one answer as a string, or a dict of texts by student.")
    return [Submission(str(name), text=text, format=format) for name, text in texts.items()]


def _in_order(
    executor: Executor, task: Problem, handed_in: Sequence[Submission], questions: list[str], seconds: float
) -> Iterator[Marked]:
    """Only so many are under way at once, so that memory does not grow with the class."""
    waiting: deque[Future[Marked]] = deque()
    for submission in handed_in:
        waiting.append(executor.submit(_marked, task, submission, questions, seconds))
        while waiting and (len(waiting) >= MOST_WAITING or waiting[0].done()):
            yield waiting.popleft().result()
    while waiting:
        yield waiting.popleft().result()


def _marked(task: Problem, submission: Submission, questions: list[str], seconds: float) -> Marked:
    """Whatever kind of worker runs this, the marking is done by a child process that can be ended."""
    start = time.monotonic()
    if isinstance(marked := children.ask(_WORKER, task, submission, seconds), Marked):
        return marked
    is_late = time.monotonic() - start >= seconds
    return unmarked(
        submission, questions, f"it took over {seconds:g} seconds" if is_late else "marking it failed"
    )
