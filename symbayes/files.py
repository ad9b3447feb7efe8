"""Text files, and the items of a problem file."""

from __future__ import annotations

from pathlib import Path

from symbayes.errors import InputError


def read_file(path: Path) -> str:
    try:
        return decoded(path.read_bytes(), str(path))
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None


def decoded(content: bytes, name: str) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{name} is not in UTF-8. Save it again with that encoding.") from None


def items_in(text: str) -> dict[int, str]:
    """Each item by its line. `#` starts a comment, and so does a leading `%`."""
    lines = (line.partition("#")[0].strip() for line in text.splitlines())
    return {number: line for number, line in enumerate(lines, 1) if line and line[0] != "%"}
