"""Text files, and the items of a problem file."""

from __future__ import annotations

from pathlib import Path

from symbayes.errors import InputError


def read_file(path: Path, errors: str = "strict") -> str:
    try:
        return decoded(path.read_bytes(), str(path), errors)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None


def read_document(path: Path) -> str:
    """An accent in an older encoding is lost, and costs only a formula that holds it. UTF-16 is refused."""
    text = read_file(path, "replace")
    return read_file(path) if "\0" in text else text


def decoded(content: bytes, name: str, errors: str = "strict") -> str:
    try:
        return content.decode("utf-8-sig", errors)
    except UnicodeDecodeError:
        raise InputError(f"{name} is not in UTF-8. Save it again with that encoding.") from None


def items_in(text: str) -> dict[int, str]:
    """Each item by its line. `#` starts a comment, and so does a leading `%`."""
    lines = (line.partition("#")[0].strip() for line in text.splitlines())
    return {number: line for number, line in enumerate(lines, 1) if line and line[0] != "%"}
