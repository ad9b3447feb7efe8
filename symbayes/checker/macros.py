"""Text that remembers its lines, and the expansion of a document's own macros."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

LONGEST_EXPANSION = 20_000
DEEPEST_EXPANSION = 30
MOST_EXPANDED = 5_000_000

_COMMAND = re.compile(r"\\(?:[A-Za-z]+|.)", re.DOTALL)
_NAME = r"\s*(?:\{\s*(?P<braced>\\\w+)\s*\}|(?P<bare>\\[A-Za-z]+))\s*"
_HEADS = {
    **dict.fromkeys(
        (r"\newcommand", r"\renewcommand", r"\providecommand", r"\DeclareRobustCommand"),
        re.compile(rf"\*?{_NAME}(?:\[\s*(?P<count>[0-9])\s*\]\s*(?:\[(?P<default>[^\]]*)\])?)?"),
    ),
    **dict.fromkeys((r"\def", r"\gdef"), re.compile(rf"{_NAME}(?:#(?P<count>[0-9]))*")),
    **dict.fromkeys((r"\DeclareMathOperator", r"\DeclarePairedDelimiter"), re.compile(rf"\*?{_NAME}")),
    r"\let": re.compile(rf"{_NAME}=?"),
}
_ARGUMENT = re.compile(r"\s*(\\[A-Za-z]+|\\.|[^\s}])", re.DOTALL)


@dataclass(frozen=True)
class Text:
    """Characters, and the line of the file that each came from."""

    characters: str
    lines: list[int]

    @staticmethod
    def of(characters: str) -> Text:
        rows = enumerate(characters.split("\n"), 1)
        return Text(characters, [n for n, row in rows for _ in range(len(row) + 1)][:-1])

    @staticmethod
    def joined(parts: Iterable[Text]) -> Text:
        parts = list(parts)
        return Text("".join(p.characters for p in parts), [line for p in parts for line in p.lines])

    def __getitem__(self, span: slice) -> Text:
        return Text(self.characters[span], self.lines[span])


class Macro(NamedTuple):
    """`default` is the value of an optional first argument."""

    body: str
    arguments: int = 0
    default: str | None = None


class _Endless(Exception):
    """An expansion has passed its limits."""


def closing_braces(text: str) -> dict[int, int]:
    """Where each opening brace is closed."""
    closers, opened = {}, []
    for mark in re.finditer(r"\\.|[{}]", text, re.DOTALL):
        if mark[0] == "{":
            opened.append(mark.start())
        elif mark[0] == "}" and opened:
            closers[opened.pop()] = mark.start()
    return closers


class Macros:
    """The macros defined so far. One whose expansion passes the limits is left as it was typed."""

    def __init__(self) -> None:
        self.defined: dict[str, Macro] = {}
        self._left = MOST_EXPANDED
        self._floor = 0

    def expanded(self, text: Text, depth: int = 0) -> Text:
        """Without its definitions, and with each use written out."""
        source, closers = text.characters, closing_braces(text.characters)
        parts, copied, at = [], 0, 0
        while command := _COMMAND.search(source, at):
            at = command.end()
            if command[0] in _HEADS and (end := self._define(command, closers)):
                parts.append(text[copied : command.start()])
                copied = at = end
            elif command[0] in self.defined and (use := self._use(text, command, closers, depth)):
                parts += [text[copied : command.start()], use[0]]
                copied = at = use[1]
        return Text.joined([*parts, text[copied:]]) if parts else text

    def _define(self, command: re.Match[str], closers: dict[int, int]) -> int | None:
        source = command.string
        head = _HEADS[command[0]].match(source, command.end())
        if not head or not (body := _argument(source, head.end(), closers)):
            return None
        meaning, end = source[body[0]], body[1]
        macro = Macro(meaning, int(head.groupdict().get("count") or 0), head.groupdict().get("default"))
        if command[0] == r"\DeclareMathOperator":
            macro = Macro(rf"\operatorname{{{meaning}}}")
        elif command[0] == r"\DeclarePairedDelimiter" and (closer := _argument(source, end, closers)):
            macro, end = Macro(f"{meaning} #1 {source[closer[0]]}", 1), closer[1]
        self.defined[head["braced"] or head["bare"]] = macro
        return end

    def _use(
        self, text: Text, command: re.Match[str], closers: dict[int, int], depth: int
    ) -> tuple[Text, int] | None:
        source, line, at = text.characters, text.lines[command.start()], command.end()
        macro = self.defined[command[0]]
        arguments = []
        at += source.startswith("*", at) and macro.arguments > 0
        if macro.default is not None:
            close = source.find("]", at, at + 200) if source.startswith("[", at) else -1
            given = text[at + 1 : close] if close > 0 else Text(macro.default, [line] * len(macro.default))
            arguments, at = [given], max(at, close + 1)
        while len(arguments) < macro.arguments:
            if not (found := _argument(source, at, closers)):
                return None
            arguments.append(text[found[0]])
            at = found[1]
        # A space keeps a command at the end of one part from running into the letters of the next.
        parts = []
        for k, part in enumerate(re.split(r"#([1-9])", macro.body)):
            part_text = arguments[int(part) - 1] if k % 2 and int(part) <= len(arguments) else None
            parts.append(part_text or Text(part, [line] * len(part)))
            if re.search(r"\\[A-Za-z]+$", parts[-1].characters[-30:]):
                parts.append(Text(" ", [line]))
        if not depth:
            self._floor = max(self._left - LONGEST_EXPANSION, 0)
        try:
            self._left -= 10 + sum(len(part.characters) for part in parts)
            if self._left < self._floor or depth > DEEPEST_EXPANSION:
                raise _Endless
            return self.expanded(Text.joined(parts), depth + 1), at
        except _Endless:
            if depth:
                raise
            return None


def _argument(source: str, at: int, closers: dict[int, int]) -> tuple[slice, int] | None:
    """What the next braces hold, or the next token; and where that ends."""
    token = _ARGUMENT.match(source, at)
    if not token or token[1] != "{":
        return (slice(*token.span(1)), token.end()) if token else None
    close = closers.get(token.start(1))
    return None if close is None else (slice(token.end(), close), close + 1)
