"""Reusable child processes with a hard time limit. Signals would fail in threads and notebooks."""

from __future__ import annotations

import atexit
import faulthandler
import io
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

# Idle children, by module and by the process that started them: after a fork, the parent's are not ours.
_idle: dict[tuple[str, int], list[subprocess.Popen[bytes]]] = {}


def ask(module: str, *task: object) -> Any:
    """The answer of a child that runs the module, or None if it ran out of time or failed. Either ends it."""
    idle = _idle.setdefault((module, os.getpid()), [])
    try:
        child = idle.pop()
    except IndexError:
        child = _start(module)
    assert child.stdin and child.stdout
    answer = None
    try:
        with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
            pickle.dump(task, child.stdin)
            child.stdin.flush()
            answer = pickle.load(child.stdout)
    finally:
        if answer is None:
            _stop(child)
        else:
            idle.append(child)
    return answer


def dismiss() -> None:
    """End the idle children."""
    for (_, parent), idle in list(_idle.items()):
        with suppress(IndexError):
            while parent == os.getpid():
                _stop(idle.pop())


def serve(work: Callable[..., object]) -> None:
    """In the child: do each task, until the parent closes the pipe or dies."""
    tasks, answers = io.BufferedReader(io.FileIO(sys.stdin.fileno())), sys.stdout.buffer
    sys.stdout = sys.stderr
    while tasks.peek(1):
        pickle.dump(work(*pickle.load(tasks)), answers)
        answers.flush()


@contextmanager
def ending_after(seconds: float) -> Iterator[None]:
    """In the child. This timer needs no signal and no interpreter lock, so it also stops big-integer code."""
    faulthandler.dump_traceback_later(seconds, exit=True)
    try:
        yield
    finally:
        faulthandler.cancel_dump_traceback_later()


def _start(module: str) -> subprocess.Popen[bytes]:
    atexit.unregister(dismiss)
    atexit.register(dismiss)
    path = os.pathsep.join(filter(None, (str(Path(__file__).parents[1]), os.environ.get("PYTHONPATH"))))
    return subprocess.Popen(
        [sys.executable, "-P", "-m", module],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env={**os.environ, "PYTHONHASHSEED": "0", "PYTHONPATH": path},
    )


def _stop(child: subprocess.Popen[bytes]) -> None:
    with suppress(BrokenPipeError), child:
        child.kill()
