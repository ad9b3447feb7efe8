"""Every failure that a user can act on."""

from __future__ import annotations


class Error(Exception):
    """The base of everything that symbayes raises on purpose."""


class InputError(Error):
    """The problem cannot be used as it stands. The message says what to type instead."""


class Undefined(Error):
    """The quantity does not exist. The message says why."""


class NoClosedForm(Error):
    """No rule found a closed form. `value` is the number, where the parameters are numbers."""

    def __init__(self, message: str, value: float | tuple[float, float] | None = None) -> None:
        super().__init__(message)
        self.value = value


class Refuted(Error):
    """The cross-check contradicted a derived result, which is therefore withheld."""
