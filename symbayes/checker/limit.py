"""A limit on work that has no budget of its own. It counts calls, so a slow machine changes no verdict."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count


class _Spent(BaseException):
    """Not an `Exception`, which the work itself might catch."""


@contextmanager
def abandoned_after(calls: int) -> Iterator[None]:
    """Leave the block once this thread has called so many Python functions in it."""
    made, earlier = count(), sys.gettrace()

    def note(*_: object) -> None:
        if next(made) > calls:
            raise _Spent

    with suppress(_Spent):
        sys.settrace(note)
        try:
            yield
        finally:
            sys.settrace(earlier)
