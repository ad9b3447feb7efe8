"""A course's own readings and house style, from `symbayes.toml` or `[tool.symbayes]` in `pyproject.toml`."""

from __future__ import annotations

import os
import stat
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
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


_UNSTATED = Settings()


def find_settings(folder: Path | None = None) -> Settings:
    """The settings in the folder, by default the working one, or else in the nearest folder above it."""
    # Every derivation comes through here, so pathlib is avoided and a file is read again only if it changes.
    for path in _candidates(os.path.abspath(folder) if folder else os.getcwd()):
        is_file = os.access(path, os.F_OK) and stat.S_ISREG((status := os.stat(path)).st_mode)
        if is_file and (found := _in_file(path, (status.st_mtime_ns, status.st_size))):
            return found
    return _UNSTATED


@lru_cache(maxsize=64)
def _candidates(folder: str) -> tuple[str, ...]:
    above = os.path.dirname(folder)
    own = os.path.join(folder, "symbayes.toml"), os.path.join(folder, "pyproject.toml")
    return own if above == folder else (*own, *_candidates(above))


@lru_cache(maxsize=64)
def _in_file(path: str, _version: object) -> Settings | None:
    """None for a pyproject.toml that has no table of ours."""
    try:
        with open(path, "rb") as file:
            content = file.read()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    if path.endswith("symbayes.toml"):
        table = _table(content, path)
        return _settings(_section(table) or table, path)
    section = b"tool.symbayes" in content and _section(_table(content, path))
    return _settings(section, path) if section else None


def _table(content: bytes, path: str) -> dict[str, Any]:
    import tomllib  # Most runs find no settings, and need not load it.

    try:
        return tomllib.loads(content.decode("utf-8-sig"))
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
