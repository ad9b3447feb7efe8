"""The folder of marks: a spreadsheet, a report, and feedback for each student."""

from __future__ import annotations

import csv
import re
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import mkdtemp

from symbayes.errors import InputError
from symbayes.grading.marks import OUTCOMES, Mark, Marked, Shown, printable
from symbayes.grading.report import Report

NAMES = ("grades.csv", "report.html", "feedback")
COLUMNS = (
    *("file", "question", "verdict", "line", "mistake", "outcome", "student", "cell", "answer", "read_as"),
    *("reason", "counterexample", "slip_line", "slip"),
)
LONGEST_CELL = 1000


class Output:
    """Each submission is written as it comes. The results take their places once all are complete."""

    def __init__(self, folder: Path, key: Sequence[Shown], items: Sequence[str], overwrite: bool) -> None:
        if not overwrite and (old := [name for name in NAMES if (folder / name).exists()]):
            raise InputError(
                f"{folder / old[0]} exists. Choose another folder, or ask to overwrite (--overwrite)."
            )
        try:
            folder.mkdir(parents=True, exist_ok=True)
            self.draft = Path(mkdtemp(prefix=".marking-", dir=folder))
        except OSError as error:
            raise InputError(f"{folder} cannot be written: {error.strerror}.") from None
        self.folder, self.key = folder, key
        (self.draft / "feedback").mkdir()
        # Excel needs the byte-order mark to read UTF-8.
        self.sheet = (self.draft / "grades.csv").open("w", encoding="utf-8-sig", errors="replace", newline="")
        csv.writer(self.sheet).writerow(COLUMNS)
        self.report = Report(self.draft / "students.html", key, items)

    def add(self, marked: Marked) -> None:
        csv.writer(self.sheet).writerows([cell(getattr(m, name)) for name in COLUMNS] for m in marked.marks)
        self.report.add(marked)
        name = re.sub(r'[\x00-\x1f/\\:*?"<>|]', "_", marked.marks[0].student)[:100]
        while (file := self.draft / "feedback" / f"{name}.txt").exists():
            name += "_"
        lines = (
            line for mark, key in zip(marked.marks, self.key, strict=True) for line in _feedback(mark, key)
        )
        text = "\n".join((f"Feedback on {marked.marks[0].student}", *map(printable, lines), ""))
        file.write_text(text, encoding="utf-8", errors="replace")

    def __enter__(self) -> Output:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        try:
            self.sheet.close()
            self.report.finish(self.draft / "report.html")
            for name in NAMES if failure is None else ():
                if (self.folder / name).is_dir():
                    (self.folder / name).replace(self.draft / f"old-{name}")
                (self.draft / name).replace(self.folder / name)
        except OSError as error:
            raise InputError(
                f"{error.filename2 or error.filename} cannot be written: {error.strerror}."
            ) from None
        finally:
            shutil.rmtree(self.draft)


def cell(value: object) -> str:
    """Text that a spreadsheet cannot take for a formula or a date, even if it splits rows at semicolons."""
    text = printable("" if value is None else str(value))[:LONGEST_CELL]
    return re.sub(r"""(^|;)(?=[\s"]*[-=+@＝＋－＠])|^(?=\d+[-/:]\d+$)""", lambda found: f"{found[0]}'", text)


def _feedback(mark: Mark, key: Shown) -> Iterator[str]:
    yield from ("", f"{mark.question}: {OUTCOMES[mark.outcome]}.")
    rows = {
        f"Your answer, at {mark.place}": mark.answer,
        "Read as": mark.read_as,
        "Not marked because": mark.verdict == "unchecked" and mark.reason,
        "First wrong step": mark.slip,
        "Likely mistake": mark.mistake,
        "To see that it is wrong": mark.counterexample,
        "Expected": mark.verdict == "wrong" and key.answer,
    }
    yield from (f"  {label}: {text}" for label, text in rows.items() if text)
