"""Reusable child processes with a hard time limit. Signals would fail in threads and notebooks.

A child runs this module, and does each task by calling the function `work` of the module that it was given.
"""

from __future__ import annotations

import atexit
import faulthandler
import gc
import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from queue import SimpleQueue
from threading import Thread
from typing import Any

MOST_BYTES = 2 * 2**30
PATIENCE = 20
"""A child that gets no processor, or waits on a disk, is ended after this many times its limit."""

# Idle children, by module and by the process that started them: after a fork, the parent's are not ours.
_idle: dict[tuple[str, int], list[subprocess.Popen[bytes]]] = {}


def ask(module: str, *task: object) -> Any:
    """The answer of a child that runs the module, or None if it ran out of time or failed. Either ends it."""
    idle = _idle.setdefault((module, os.getpid()), [])
    child = _living(idle) or _start(module)
    assert child.stdin and child.stdout
    answer = None
    try:
        with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
            pickle.dump(pickle.dumps(task), child.stdin)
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
        while parent == os.getpid() and (child := _living(idle)):
            _stop(child)


def _living(idle: list[subprocess.Popen[bytes]]) -> subprocess.Popen[bytes] | None:
    """Take one that still runs. Ctrl-C in a shell or a notebook ends the idle ones too."""
    with suppress(IndexError):
        while (child := idle.pop()).poll() is not None:
            _stop(child)
        return child
    return None


def _start(module: str) -> subprocess.Popen[bytes]:
    atexit.unregister(dismiss)
    atexit.register(dismiss)
    path = os.pathsep.join(filter(None, (str(Path(__file__).parents[1]), os.environ.get("PYTHONPATH"))))
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, module],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env={**os.environ, "PYTHONHASHSEED": "0", "PYTHONPATH": path, "OPENBLAS_NUM_THREADS": "1"},
    )


def _stop(child: subprocess.Popen[bytes]) -> None:
    with suppress(BrokenPipeError), child:
        child.kill()


# In the child


@contextmanager
def ending_after(seconds: float) -> Iterator[None]:
    """Seconds of the processor, so that a busy machine gives the same answers; on Windows, of the clock.

    Neither timer needs the interpreter's lock, so they also stop big-integer code.
    """
    has_timer = hasattr(signal, "setitimer")
    faulthandler.dump_traceback_later(seconds * PATIENCE if has_timer else seconds, exit=True)
    if has_timer:
        signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        if has_timer:
            signal.setitimer(signal.ITIMER_PROF, 0)
        faulthandler.cancel_dump_traceback_later()


def _serve(module: str) -> None:
    tasks, answers = SimpleQueue[bytes](), sys.stdout.buffer
    sys.stdout = sys.stderr
    Thread(target=_listen, args=(tasks,), daemon=True).start()
    _limit_memory()
    # SymPy makes many short-lived objects and few cycles, so collecting often would cost a tenth of the time.
    gc.set_threshold(20_000, 5, 2)
    work = import_module(module).work
    gc.freeze()
    while True:
        pickle.dump(work(*pickle.loads(tasks.get())), answers)
        answers.flush()


def _limit_memory() -> None:
    """So that one task cannot exhaust the machine and have others killed. Only Linux enforces it."""
    if sys.platform == "linux":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
        if not 0 <= soft <= MOST_BYTES:
            resource.setrlimit(resource.RLIMIT_DATA, (MOST_BYTES, hard))


def _listen(tasks: SimpleQueue[bytes]) -> None:
    """However the parent ends, its pipe closes, and then this process ends even in the middle of a task."""
    with open(sys.stdin.fileno(), "rb") as pipe, suppress(EOFError, pickle.UnpicklingError):
        while True:
            tasks.put(pickle.load(pipe))
    os._exit(0)


if __name__ == "__main__":
    _serve(sys.argv[1])
