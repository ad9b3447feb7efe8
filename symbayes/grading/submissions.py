"""Who handed in what."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from symbayes.errors import InputError
from symbayes.grading.marks import Mark, Marked

_SUFFIXES = {".tex", ".ltx", ".latex", ".rnw", ".md", ".markdown", ".qmd", ".rmd", ".ipynb", ".txt", ".text"}
_LITTER = re.compile(r"(?i)[.~].*|__MACOSX|__pycache__|Thumbs\.db|desktop\.ini")


class Submission(NamedTuple):
    """The readable `files` of one student, which lie under `root`; or else a `text`."""

    name: str
    root: str = ""
    files: tuple[str, ...] = ()
    text: str | None = None
    format: str | None = None

    def relative(self, file: str | None) -> str:
        return Path(file).relative_to(self.root).as_posix() if file else self.name


def in_folder(folder: Path, leaving: Iterable[Path]) -> list[Submission]:
    """A submission for each file and each folder in it, but for those that we are `leaving` out."""
    left_out = {path.resolve() for path in leaving}
    entries = (entry for entry in folder.iterdir() if not _LITTER.fullmatch(entry.name))
    found = [at(entry) for entry in sorted(entries, key=_naturally) if entry.resolve() not in left_out]
    if not found:
        raise InputError(f"{folder} holds no submissions.")
    return found


def at(path: Path) -> Submission:
    """A link that leads out of a student's folder is not followed."""
    if not path.exists() and not path.is_symlink():
        raise InputError(f"There is no file or folder {path}.")
    path = path.absolute()
    files = [path] if not path.is_dir() else sorted(path.rglob("*"), key=_naturally)
    readable = (
        file
        for file in files
        if file.suffix.lower() in _SUFFIXES
        and file.is_file()
        and not any(map(_LITTER.fullmatch, file.relative_to(path).parts))
        and file.resolve().is_relative_to(path.resolve())
    )
    return Submission(path.name, str(path.parent), tuple(map(str, readable)))


def unmarked(submission: Submission, questions: Sequence[str], reason: str) -> Marked:
    name = submission.name
    marks = tuple(Mark(name, name, question, "unchecked", "unchecked", reason) for question in questions)
    return Marked(marks, ("",) * len(marks), "")


def _naturally(path: Path) -> list[str]:
    """Student 2 comes before student 10."""
    return [re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), path.as_posix().casefold()), str(path)]
