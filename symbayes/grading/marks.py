"""What marking finds. This is plain data, so the process that gathers it needs no SymPy."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, NamedTuple

from symbayes.settings import Settings

Verdict = Literal["correct", "wrong", "unchecked"]
OUTCOMES = {
    "right": "right",
    "right-with-slip": "right, with a wrong step on the way",
    "carried": "wrong from one slip, carried through correctly",
    "wrong": "wrong",
    "unchecked": "for a person to look at",
}


class Problem(NamedTuple):
    """`data` holds each column with its name."""

    items: tuple[str, ...]
    settings: Settings = Settings()
    data: tuple[tuple[str, tuple[Any, ...]], ...] = ()


class Likeness(NamedTuple):
    """Equivalent answers have the same `values`. A rounded number has the `unit` of its last digit."""

    values: tuple[float, ...]
    unit: float = 0

    def is_like(self, exact: Likeness) -> bool:
        pairs = zip(exact.values, self.values, strict=False)
        close = (math.isclose(a, b, rel_tol=1e-8, abs_tol=self.unit * 0.501) for a, b in pairs)
        return len(exact.values) == len(self.values) and all(close)


@dataclass(frozen=True)
class Mark:
    """One student and one question. The `verdict` is on the final answer; the `outcome` adds the working.

    `line` is where the `answer` stands in the `file`, and `slip` is the place of the first wrong step.
    """

    student: str
    file: str
    question: str
    verdict: Verdict
    outcome: str
    reason: str
    line: int | None = None
    cell: int | None = None
    answer: str | None = None
    read_as: str | None = None
    mistake: str | None = None
    counterexample: str | None = None
    slip_line: int | None = None
    slip: str | None = None
    likeness: Likeness | None = field(default=None, repr=False)

    @property
    def place(self) -> str:
        file = f"{self.file.removeprefix(f'{self.student}/')}, " * (self.file != self.student)
        return f"{file}{f'cell {self.cell}, ' * bool(self.cell)}line {self.line}"

    def summary(self) -> str:
        place = f"{self.file}:{f'cell {self.cell}:' * bool(self.cell)}{self.line or ''}".rstrip(":")
        why = self.reason if self.verdict == "unchecked" else self.mistake
        return printable(f"{place}: {self.question}: {self.verdict}{f': {why}' if why else ''}")

    def json(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if name != "likeness"}


@dataclass(frozen=True)
class Grades:
    """Every mark, by student and then by question."""

    marks: tuple[Mark, ...]

    @property
    def verdict(self) -> Verdict:
        """For an autograder: wrong if any answer is, and correct only if all are."""
        counts = self.counts
        return "wrong" if counts["wrong"] else "unchecked" if counts["unchecked"] else "correct"

    @property
    def counts(self) -> dict[str, int]:
        found = Counter(mark.verdict for mark in self.marks)
        return {"correct": found["correct"], "wrong": found["wrong"], "unchecked": found["unchecked"]}

    def json(self) -> dict[str, Any]:
        return {"summary": self.counts, "marks": [mark.json() for mark in self.marks]}

    def __iter__(self) -> Iterator[Mark]:
        return iter(self.marks)

    def __str__(self) -> str:
        questions = dict.fromkeys(mark.question for mark in self.marks)
        tallies = (Grades(tuple(m for m in self.marks if m.question == q)).counts for q in questions)
        return "\n".join(
            "{}: {correct} correct, {wrong} wrong, {unchecked} unchecked".format(question, **counts)
            for question, counts in zip(questions, tallies, strict=True)
        )


class Shown(NamedTuple):
    """A question and its derived answer, as text and as HTML."""

    question: str
    answer: str
    html: str


class Marked(NamedTuple):
    """One submission: its marks, each answer as HTML, and its working as HTML."""

    marks: tuple[Mark, ...]
    answers: tuple[str, ...]
    working: str


def printable(text: str) -> str:
    return "".join(c if c.isprintable() else " " for c in text)
