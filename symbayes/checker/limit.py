"""A limit on work that has no budget of its own. It counts calls, so a slow machine changes no verdict."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from inspect import CO_GENERATOR
from itertools import count
from types import FrameType


class _Spent(BaseException):
    """Not an `Exception`, which the work itself might catch."""


@contextmanager
def abandoned_after(calls: int) -> Iterator[None]:
    """Leave the block once this thread has called so many Python functions in it."""
    made, earlier = count(), sys.gettrace()

    def note(frame: FrameType, *_: object) -> None:
        # A generator may be resumed only to be thrown away, and Python would print the exception and go on.
        if next(made) > calls and not frame.f_code.co_flags & CO_GENERATOR:
            raise _Spent

    with suppress(_Spent):
        sys.settrace(note)
        try:
            yield
        finally:
            sys.settrace(earlier)
