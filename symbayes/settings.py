"""A course's own readings and house style, from `symbayes.toml` or `[tool.symbayes]` in `pyproject.toml`."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from symbayes.errors import InputError

MOST_DIGITS = 30
_CHOICES: dict[str, tuple[Any, ...]] = {
    "normal": ("variance", "sd", "precision"),
    "gamma": ("rate", "scale"),
    "geometric": ("failures", "trials"),
    "expectation": ("mathbb", "operatorname"),
    "brackets": ("square", "round"),
    "digits": tuple(range(1, MOST_DIGITS + 1)),
    "numbered": (True, False),
}
_STYLE = ("expectation", "brackets", "digits", "numbered")


@dataclass(frozen=True)
class Settings:
    """None is "not stated".

    normal, gamma, geometric: how to read those families when no keyword says.
    expectation, brackets, digits, numbered: the house style, for `display.style.Style`.
    """

    normal: str | None = None
    gamma: str | None = None
    geometric: str | None = None
    expectation: str | None = None
    brackets: str | None = None
    digits: int | None = None
    numbered: bool | None = None

    def __post_init__(self) -> None:
        for key, value in vars(self).items():
            choices = _CHOICES[key]
            if value is not None and (type(value) is not type(choices[0]) or value not in choices):
                listed = " or ".join(f'"{c}"' if isinstance(c, str) else str(c).lower() for c in choices)
                allowed = f"a whole number from 1 to {MOST_DIGITS}" if key == "digits" else listed
                raise InputError(f"{key} must be {allowed}, not {value!r}.")

    def house_style(self) -> dict[str, Any]:
        """The stated part of the style, as keywords for `Style`."""
        return {key: getattr(self, key) for key in _STYLE if getattr(self, key) is not None}


def find_settings(folder: Path | None = None) -> Settings:
    """The settings in the folder, by default the working one, or else in the nearest folder above it."""
    # Every derivation comes through here, and pathlib would take a tenth of its time.
    place, searched = os.path.abspath(folder or ""), None
    while place != searched:
        own, shared = os.path.join(place, "symbayes.toml"), os.path.join(place, "pyproject.toml")
        if os.path.isfile(own):
            table = _table(own)
            return _settings(_section(table) or table, own)
        if (
            os.path.isfile(shared)
            and b"tool.symbayes" in _bytes(shared)
            and (section := _section(_table(shared)))
        ):
            return _settings(section, shared)
        place, searched = os.path.dirname(place), place
    return Settings()


def _bytes(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None


def _table(path: str) -> dict[str, Any]:
    import tomllib  # Most runs find no settings, and need not load it.

    try:
        return tomllib.loads(_bytes(path).decode("utf-8-sig"))
    except (UnicodeDecodeError, tomllib.TOMLDecodeError) as error:
        raise InputError(f"{path} cannot be read as TOML in UTF-8: {error}") from None


def _section(table: Mapping[str, Any]) -> Mapping[str, Any] | None:
    tool = table.get("tool")
    section = tool.get("symbayes") if isinstance(tool, dict) else None
    return section if isinstance(section, dict) else None


def _settings(table: Mapping[str, Any], path: str) -> Settings:
    if unknown := [key for key in table if key not in _CHOICES]:
        raise InputError(
            f"{path}: there is no setting {unknown[0]!r}. The settings are {', '.join(_CHOICES)}."
        )
    try:
        return Settings(**table)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
