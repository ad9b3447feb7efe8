"""The child process that runs SymPy's integrator. It is run as a script, and needs only SymPy.

It ends itself when a task overruns, and when its parent closes the pipe or dies.
"""

from __future__ import annotations

import faulthandler
import io
import pickle
import sys


def serve() -> None:
    import sympy

    tasks, answers = io.BufferedReader(io.FileIO(sys.stdin.fileno())), sys.stdout.buffer
    sys.stdout = sys.stderr
    while tasks.peek(1):
        body, limits, discrete, seconds = pickle.load(tasks)
        # This timer needs no signal and no interpreter lock, so it also interrupts big-integer code.
        faulthandler.dump_traceback_later(seconds, exit=True)
        value = sympy.summation(body, limits) if discrete else sympy.integrate(body, limits)
        faulthandler.cancel_dump_traceback_later()
        pickle.dump(value, answers)
        answers.flush()


if __name__ == "__main__":
    serve()
