"""What the checker found."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

Judgement = Literal["correct", "wrong", "unchecked"]
LONGEST_SHOWN = 300


@dataclass(frozen=True)
class Counterexample:
    """Both sides at a point. For ∝, the factor by which each changes from `point` to `moved`."""

    point: Mapping[str, Any]
    left: float
    right: float
    moved: Mapping[str, Any] | None = None

    def __str__(self) -> str:
        digits = next(n for n in range(4, 18) if n == 17 or f"{self.left:.{n}g}" != f"{self.right:.{n}g}")
        left, right = (f"{value:.{digits + (not self.point)}g}" for value in (self.left, self.right))
        at = f"at {_listed(self.point)}, " * bool(self.point)
        if self.moved is None:
            return f"{at}the left side is {left} and the right side is {right}"
        return (
            f"{at}a move to {_listed(self.moved)} multiplies the left side by {left} and the right by {right}"
        )


@dataclass(frozen=True)
class Finding:
    """One step: `left relation right`, as typed. `line` is where its right side starts, within its `cell`.

    A wrong step also has its sides `as_read`, and where they are found a `counterexample` and the `mistake`.
    """

    line: int
    verdict: Judgement
    reason: str
    left: str
    relation: str
    right: str
    file: str | None = None
    cell: int | None = None
    as_read: tuple[str, str] | None = None
    counterexample: Counterexample | None = None
    mistake: str | None = None

    @property
    def place(self) -> str:
        cell = f"cell {self.cell}:" if self.cell else ""
        return (
            f"{self.file}:{cell}{self.line}" if self.file else f"{cell}{'' if cell else 'line '}{self.line}"
        )

    def __str__(self) -> str:
        rows = [f"{self.place}: {self.verdict}: {self.reason}"]
        rows += [f"      {_short(self.left)}", f"    {self.relation} {_short(self.right)}"]
        if self.as_read:
            rows += [
                "  read as",
                f"      {_short(self.as_read[0])}",
                f"    {self.relation} {_short(self.as_read[1])}",
            ]
        rows += [f"  {self.counterexample}"] if self.counterexample else []
        rows += [f"  hint: {self.mistake}"] if self.mistake else []
        return "\n".join("".join(c if c.isprintable() else " " for c in row) for row in rows)


@dataclass(frozen=True)
class Report:
    """Every step, in the order of the text. It prints the wrong ones, and the counts."""

    findings: tuple[Finding, ...] = ()

    @staticmethod
    def of_files(reports: Mapping[str, Report]) -> Report:
        """A file that another one inputs is reported as a part of that one, and not again by itself."""
        covered, kept = set[Path](), set[str]()
        for name in sorted(reports, key=lambda name: -len(reports[name].files)):
            if Path(name).resolve() not in covered:
                kept.add(name)
                covered |= reports[name].files
        return Report(tuple(finding for name in reports if name in kept for finding in reports[name]))

    @property
    def files(self) -> set[Path]:
        return {Path(name).resolve() for name in {finding.file for finding in self.findings} if name}

    @property
    def wrong(self) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.findings if finding.verdict == "wrong")

    @property
    def counts(self) -> dict[str, int]:
        found = Counter(finding.verdict for finding in self.findings)
        return {"correct": found["correct"], "wrong": found["wrong"], "unchecked": found["unchecked"]}

    def summary(self) -> str:
        total = f"{len(self.findings)} step{'s' * (len(self.findings) != 1)}"
        return "{}: {correct} confirmed, {wrong} wrong, {unchecked} unchecked.".format(total, **self.counts)

    def text(self, *, everything: bool = False) -> str:
        return "\n\n".join((*map(str, self.findings if everything else self.wrong), self.summary()))

    def json(self) -> dict[str, Any]:
        return {"summary": self.counts, "findings": [asdict(finding) for finding in self.findings]}

    def __iter__(self) -> Iterator[Finding]:
        return iter(self.findings)

    __str__ = text


def _short(text: str) -> str:
    return text if len(text) <= LONGEST_SHOWN else f"{text[:LONGEST_SHOWN]} ..."


def _listed(point: Mapping[str, Any]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in point.items())
