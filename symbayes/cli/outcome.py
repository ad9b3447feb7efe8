"""Exit statuses, and how a failure is reported."""

from __future__ import annotations

import json
import sys
from typing import Any

from symbayes.errors import Error, InputError, NoClosedForm, Refuted, Undefined

SUCCESS, WRONG, UNUSABLE = 0, 1, 2
PIPE_CLOSED = 141


def status_of(error: Error) -> int:
    return WRONG if isinstance(error, Undefined | NoClosedForm | Refuted) else UNUSABLE


def described(error: Error) -> dict[str, Any]:
    kinds = (Undefined, NoClosedForm, Refuted, InputError, Error)
    record: dict[str, Any] = {
        "error": next(k.__name__ for k in kinds if isinstance(error, k)),
        "message": str(error),
    }
    return record | ({"value": error.value} if isinstance(error, NoClosedForm) else {})


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def complain(error: Error, *, as_json: bool = False) -> int:
    """Report the error, with the file and line where it has them, and give its exit status."""
    if as_json:
        print_json(described(error))
    else:
        print(": ".join(("symbayes", *getattr(error, "__notes__", ()), str(error))), file=sys.stderr)
    return status_of(error)
