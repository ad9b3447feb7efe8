"""report.html: one file, with no script and nothing to fetch."""

from __future__ import annotations

import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from html import escape
from importlib.resources import files
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from symbayes.grading.marks import OUTCOMES, Mark, Marked, Shown

_HEAD = """<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><title>Marks</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">"""


class _Entry(NamedTuple):
    number: int
    mark: Mark
    answer: str

    @property
    def link(self) -> str:
        return f'<a href="#s{self.number}">{escape(self.mark.student)}</a>'


class Report:
    """The students' sections wait in a file, since the summary that goes above them comes last."""

    def __init__(self, spool: Path, key: Sequence[Shown], items: Sequence[str]) -> None:
        self.spool = spool.open("w+", encoding="utf-8", errors="replace")
        self.key, self.items, self.size = key, items, 0
        self.counts: list[Counter[str]] = [Counter() for _ in key]
        self.wrong: list[list[_Entry]] = [[] for _ in key]
        self.unchecked: list[_Entry] = []

    def add(self, marked: Marked) -> None:
        self.size += 1
        rows = []
        for k, (mark, answer) in enumerate(zip(marked.marks, marked.answers, strict=True)):
            self.counts[k][mark.outcome] += 1
            if mark.verdict != "correct":
                (self.wrong[k] if mark.verdict == "wrong" else self.unchecked).append(
                    _Entry(self.size, mark, answer)
                )
            taken = f"{mark.place}, read as {mark.read_as or 'nothing'}: " * bool(mark.answer) + mark.reason
            notes = _small(taken, mark.mistake, mark.counterexample)
            rows.append(
                _row(escape(mark.question), _tag(mark.outcome), answer + "<br>" * bool(answer) + notes)
            )
        name = escape(marked.marks[0].student)
        self.spool.write(f'<section id="s{self.size}"><h3>{name}</h3><table>{"".join(rows)}</table>')
        self.spool.write(f'<div class="working">{marked.working}</div></section>\n')

    def finish(self, file: Path) -> None:
        with self.spool, file.open("w", encoding="utf-8", errors="replace", newline="\n") as page:
            page.writelines(f"{part}\n" for part in self._summary())
            self.spool.seek(0)
            shutil.copyfileobj(self.spool, page)
            page.write("</body></html>\n")

    def _summary(self) -> Iterator[str]:
        style = files(__package__).joinpath("report.css").read_text(encoding="utf-8")
        yield f"{_HEAD}<style>\n{style}</style></head><body>"
        yield f"<h1>Marks for {self.size:,} submission{'s' * (self.size != 1)}</h1>"
        yield f"<p><code>{'<br>'.join(map(escape, self.items))}</code></p>"
        yield "<h2>The class at a glance</h2><table><tr><th>Key</th>"
        yield from (f'<th class="{outcome}">{words}</th>' for outcome, words in OUTCOMES.items())
        for shown, counts in zip(self.key, self.counts, strict=True):
            yield f"</tr><tr><td>{shown.html}</td>"
            yield from (f'<td class="count">{counts[outcome]}</td>' for outcome in OUTCOMES)
        yield "</tr></table><h2>Wrong answers, with equivalent ones together</h2>"
        yield "<p>None.</p>" * (not any(self.wrong))
        for shown, entries in zip(self.key, self.wrong, strict=True):
            yield f"<h3>{escape(shown.question)}</h3><table>" * bool(entries)
            for group in _grouped(entries):
                mistakes = Counter(entry.mark.mistake for entry in group if entry.mark.mistake).most_common(1)
                notes = _small(*(mistake for mistake, _ in mistakes), group[0].mark.counterexample)
                yield _row(
                    f"<b>{len(group)}</b>", f"{group[0].answer}<br>{notes}", ", ".join(e.link for e in group)
                )
            yield "</table>" * bool(entries)
        yield f"<h2>For a person to look at</h2>{'<p>None.</p>' * (not self.unchecked)}<table>"
        for _, alike in groupby(
            self.unchecked, lambda entry: (entry.number, entry.mark.reason, entry.answer)
        ):
            first, *others = alike
            questions = "<br>".join(escape(entry.mark.question) for entry in (first, *others))
            yield _row(first.link, questions, escape(first.mark.reason), first.answer)
        yield "</table><h2>Every submission</h2>"
        yield "<p>Each final answer is framed, and each wrong step is marked ✗.</p>"


def _row(*cells: str) -> str:
    return f"<tr>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>"


def _tag(outcome: str) -> str:
    return f'<span class="tag {outcome}">{OUTCOMES[outcome]}</span>'


def _small(*notes: str | None) -> str:
    return f"<small>{'<br>'.join(escape(note[:500]) for note in notes if note)}</small>"


def _grouped(entries: Sequence[_Entry]) -> list[list[_Entry]]:
    """The commonest first. A rounded number joins a more exact one that rounds to it."""
    groups: list[list[_Entry]] = []
    for entry in sorted(entries, key=lambda entry: entry.mark.likeness.unit if entry.mark.likeness else 0):
        own = entry.mark.likeness
        homes = (
            group for group in groups if own and (exact := group[0].mark.likeness) and own.is_like(exact)
        )
        if home := next(homes, None):
            home.append(entry)
        else:
            groups.append([entry])
    return sorted(
        (sorted(group, key=lambda e: e.number) for group in groups), key=lambda g: (-len(g), g[0].number)
    )
