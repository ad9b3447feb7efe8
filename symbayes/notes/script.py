"""What a block asks for, and the text that answers it."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from symbayes.display.render import formula
from symbayes.display.style import Style
from symbayes.errors import InputError, Refuted
from symbayes.notation.derive import respond
from symbayes.notation.names import folded
from symbayes.notation.problem import read_problem
from symbayes.notation.syntax import Node, NotationError
from symbayes.notes.blocks import DIALECTS, Block, Line, at_line
from symbayes.notes.standing import Said, needed, read_line, updated
from symbayes.questions.derivation import Derivation, together
from symbayes.settings import Settings
from symbayes.views import PLOTS, TABLES
from symbayes.views.values import named

_SHOWN: dict[str, tuple[str, ...]] = {
    "working": (),
    "brief": (),
    "result": (),
    "table": TABLES,
    "plot": PLOTS,
}


@dataclass
class Request:
    """A block's lines, sorted by what they do."""

    reset: bool = False
    said: list[Said] = field(default_factory=list)
    asked: dict[Line, list[Node]] = field(default_factory=dict)
    shows: list[tuple[int, str, str | None]] = field(default_factory=list)
    values: dict[str, str] = field(default_factory=dict)
    label: str | None = None

    def add(self, line: Line) -> None:
        option = re.fullmatch(r"(show|label|for)(?:\s+(?![=~<>|]|in\b)(.*))?", line.text)
        word, rest = (option[1], option[2] or "") if option else (line.text, "")
        if word == "reset":
            if self.said or self.asked:
                raise InputError("reset comes before the block's statements and questions.")
            self.reset = True
        elif word == "show":
            what, *kind = rest.split() or [""]
            if what not in _SHOWN:
                raise InputError(f"After show comes one of {', '.join(_SHOWN)}.")
            if kind and " ".join(kind) not in _SHOWN[what]:
                raise InputError(
                    f"After show {what} comes {', '.join((*_SHOWN[what], 'or nothing')).removeprefix('or ')}."
                )
            self.shows.append((line.number, what, kind[0] if kind else None))
        elif word == "label":
            self.label = Style(label=rest).label
        elif word == "for":
            self.values.update([named(rest)])
        elif word:
            said, asked = read_line(line)
            self.said += said
            self.asked |= {line: asked} if asked else {}


@dataclass
class Script:
    """One pass through a document. `figures` gathers each figure's path, and how to draw it if need be."""

    path: Path
    settings: Settings
    standing: list[Said] = field(default_factory=list)
    figures: dict[str, Callable[[], bytes]] = field(default_factory=dict)

    @property
    def folder(self) -> str:
        """Of this document's figures alone, in letters that are safe in TeX and in a link."""
        name = self.path.name
        plain = re.sub(r"[^A-Za-z0-9-]", "-", name)
        return f"figures/{plain}" + (
            "" if re.fullmatch(r"[A-Za-z0-9-]+\.\w+", name) else f"-{_digest(name)[:6]}"
        )

    def body(self, block: Block) -> str:
        request = Request()
        for line in block.lines:
            with at_line(line.number):
                request.add(line)
        self.standing = updated([] if request.reset else self.standing, request.said)
        varied = set(map(folded, request.values))
        usable = [s for s in self.standing if not (s.role in ("value", "formula") and s.about & varied)]
        lines = needed(usable, request.said, [node for nodes in request.asked.values() for node in nodes])
        with at_line(block.lines[0].number):
            if not request.asked and (request.shows or request.values or request.label):
                raise InputError("This block has no question to show. Add one, such as E[X] or p(X).")
            if request.values and not any(_SHOWN[what] for _, what, _ in request.shows):
                raise InputError("`for` gives values to a table or a plot. Add `show table` or `show plot`.")
            if request.label and request.shows and all(_SHOWN[what] for _, what, _ in request.shows):
                raise InputError("A label names an equation, so show the working or the result too.")
            derivations = list(self._answered(lines, list(request.asked)))
            parts = list(self._shown(request, derivations, lines)) if derivations else []
        return ("\n" if self.path.suffix.lower() == ".tex" else "\n\n").join(parts)

    def _answered(self, stated: Sequence[Line], asked: Sequence[Line]) -> Iterator[Derivation]:
        try:
            model, questions = read_problem(
                [*(line.text for line in (*stated, *asked)), "0"], None, self.settings
            )
        except NotationError as error:
            number = next((n for n, text in (*asked, *stated) if text.endswith(error.source)), None)
            vars(error).update({"line": number} if number else {})
            raise
        for place, question in enumerate(questions[:-1]):
            with at_line(asked[place if len(asked) == len(questions) - 1 else 0].number):
                derivation = respond(model, question, self.settings)
                if derivation.answer is False:
                    raise Refuted(derivation.text(result_only=True))
            yield derivation

    def _shown(
        self, request: Request, derivations: list[Derivation], stated: Sequence[Line]
    ) -> Iterator[str]:
        format, label = DIALECTS[self.path.suffix.lower()].format, request.label
        for number, what, kind in request.shows or [(0, "working", None)]:
            if what == "table":
                with at_line(number):
                    yield derivations[-1].table(kind, **request.values).written(format)
            elif what == "plot":
                recipe = [text for _, text in (*stated, *request.asked)]
                yield self._figure(derivations, kind, request.values, recipe, number)
            else:
                style = replace(derivations[0].style, label=label)
                text = together(
                    derivations, format, result_only=what == "result", brief=what == "brief", style=style
                )
                if what != "result" and all(derivation.verified for derivation in derivations):
                    # The verdict, on the last line, is kept only where it is a warning.
                    text = text.rpartition("\n")[0].rstrip()
                yield self._anchored(text, label) if label and format == "markdown" else text
                label = None

    def _anchored(self, text: str, label: str) -> str:
        """Quarto numbers an equation whose label starts with eq-. Other Markdown gets an anchor."""
        if self.path.suffix.lower() != ".qmd":
            return f'<a id="{label}"></a>\n\n{text}'
        end = text.find("\n$$", text.rfind(r"\boxed")) if r"\boxed" in text else text.rfind("\n$$")
        name = "eq-" + re.sub(r"[:./]", "-", re.sub(r"^eq[-:]", "", label))
        return f"{text[: end + 3]} {{#{name}}}{text[end + 3 :]}"

    def _figure(
        self,
        derivations: list[Derivation],
        kind: str | None,
        values: dict[str, str],
        recipe: list[str],
        number: int,
    ) -> str:
        """A figure is named after all that it depends on, so one that exists is up to date."""
        dialect, last = DIALECTS[self.path.suffix.lower()], derivations[-1]
        stated = sorted((key, value) for key, value in vars(self.settings).items() if value is not None)
        name = (
            f"{self.folder}/{kind or 'plot'}-{_digest(repr((recipe, values, stated)))[:10]}.{dialect.picture}"
        )

        def drawn() -> bytes:
            with at_line(number):
                from symbayes.views.canvas import picture
                from symbayes.views.plots import plot

                return picture(plot(derivations, kind, values), dialect.picture)

        self.figures[name] = drawn
        if dialect.format == "latex":
            return f"\\begin{{center}}\n\\includegraphics[width=0.85\\linewidth]{{{name}}}\n\\end{{center}}"
        about = formula(last.question, last.voice, "text", style=last.style)
        about = re.sub(r"[\\`*_\[\]<>|$&~^@]", r"\\\g<0>", about)
        return f"![A plot for {about}]({name})" if dialect.picture == "svg" else f"![]({name})"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()
