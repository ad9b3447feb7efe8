"""What students type that the notation does not read, put into forms that it does, on the same lines."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from operator import methodcaller

from symbayes.checker.document import Formula
from symbayes.checker.macros import Text
from symbayes.distributions import family as families
from symbayes.grading.commas import with_decimal_points

_FRONT_MATTER = re.compile(r"\A---\s*\n(?:(?:[\w-]+:| )[^\n$\\]*\n)+---(?=\s)")
_FENCED = re.compile(r"(?ms)^``` *(\S*)[^\n]*$(.*?)^``` *\r?$")
_CODE_SPAN = re.compile(r"(?<!`)`(?!r |\{)([^`\n]{1,200})`(?!`)")
_PROGRAM = re.compile(r"<-|==|[\"#]|\w\.[a-z]|\b(?:print|import|def|return|function)\b")
_LABELLED_LINE = re.compile(r"\n *(?:\(?[a-h]\)|[1-9][.)]) +(?=[^-+*/=\s])")
_UNITS = r"(?:(?:hour|hr|min(?:ute)?|sec(?:ond)?|day|week|month|year|unit|dollar)s?|[cmk]m|kg)"
_END = r"(?=[ .,]*(?:$|\n|\\\\))"
_WHOLE = r"(?:(\d+)|\{(\d+)\})"
# Each habit with its meaning: in any formula, in LaTeX alone, and in plain text alone.
_ANYWHERE = {
    rf"(?<=[\d}}])(?:(?: |\\[ ,;])*\\(?:text|mathrm)\{{ ?{_UNITS}\}}| {_UNITS})(?:\^2|²)?{_END}": "",
    # E(X)=2 Var(X)=4 lacks its comma.
    r"(?<=\S=)[^\s=]*[\w)] (?=\\?[A-Za-z{}]+[(\[][^=]*[)\]]=\S)": r"\g<0>, ",
}
_IN_LATEX = {
    rf"(?<![\w.}})\]])(?:(?:\{{\}})?[_^]|(?=\d\d)){_WHOLE}C_?{_WHOLE}": r"\\binom{\1\2}{\3\4}",
    rf"(= ?\d+) ?(?=\\[dt]?frac(?:\d\d|\{{\d\}}\{{\d+\}}){_END})": r"\1 + ",
    r"\\Sigma(?=_\{?i| ?\(?[A-Za-z]_\{?i)": r"\\sum",
}
_IN_PLAIN_TEXT = {
    r"(?<![\w.)\]])(\d+)C(\d+)": r"C(\1, \2)",
    rf"(= ?\d+) (?=\d/\d+{_END})": r"\1 + ",
    # Bold, ticks, (3 d.p.), and a remark or a label in brackets after a number.
    r"(?<![\w)\]] )(?<![\w)\]])\*\*|\*\*(?! ?[\w(-])|[✓✔✅∎■□]": " ",
    r"\(?(?:to )?\b\d ?(?:d\.? ?p|s\.? ?f)\b\.?\)?": " ",
    rf"(\.\d+) +[(\[](?:\d\d?|[\w ]*[a-z]{{3}} [\w ]+|\d+ [a-z]+)[)\]]{_END}": r"\1",
    # A range follows a comma.
    r"(?<=[^\s,]),? +(?:for|if) (?=[^\n]*(?:[<>≤≥∈]|= ?\d+,))": ", ",
}
_OPENER = re.compile(r"(?:\\left)?\(")


def unquoted(text: str) -> str:
    """Markdown in which mathematics is set as code, with that as plain text, and with no front matter."""

    def block(found: re.Match[str]) -> str:
        is_working = found[1] in ("", "text", "txt", "plain") and not _PROGRAM.search(found[2])
        return re.sub(r"(?m)^ +", " ", found[2]) if is_working else found[0]

    def span(found: re.Match[str]) -> str:
        return found[0] if _PROGRAM.search(found[1]) or re.match(r"[a-z_]{4,} ?=", found[1]) else found[1]

    text = _FRONT_MATTER.sub(lambda found: "\n" * found[0].count("\n"), text)
    return _CODE_SPAN.sub(span, _FENCED.sub(block, text))


def mended(formulas: Sequence[Formula]) -> list[Formula]:
    found = [_respelt(formula) for formula in _with_their_families(_by_parts(_uncut(formulas)))]
    texts = with_decimal_points([formula.text.characters for formula in found])
    return [replace(f, text=Text(text, f.text.lines)) for f, text in zip(found, texts, strict=True)]


def _substituted(text: Text, pattern: str, new: Callable[[re.Match[str]], str]) -> Text:
    parts, copied = [], 0
    for found in re.finditer(pattern, text.characters):
        parts += [text[copied : found.start()], _on_line(new(found), text.lines[found.start()])]
        copied = found.end()
    return Text.joined([*parts, text[copied:]]) if parts else text


def _on_line(characters: str, line: int) -> Text:
    return Text(characters, [line] * len(characters))


def _respelt(formula: Formula) -> Formula:
    text = formula.text
    for habit, meaning in (_ANYWHERE | (_IN_LATEX if formula.latex else _IN_PLAIN_TEXT)).items():
        text = _substituted(text, habit, methodcaller("expand", meaning))
    if text.lines and re.match(r"\s*(?:\\?%|per ?cent\b)", formula.after):
        text = Text.joined([text, _on_line(r"\%" if formula.latex else "%", text.lines[-1])])
    return replace(formula, text=text)


def _uncut(formulas: Sequence[Formula]) -> list[Formula]:
    """Plain text that goes on from a formula with an operator is what comes after it, and no formula."""
    found: list[Formula] = []
    for formula in formulas:
        typed = formula.before + formula.text.characters
        if found and not formula.latex and re.match(r" *[/*+×^][^*]", typed):
            found[-1] = replace(found[-1], after=typed + formula.after)
        else:
            found.append(formula)
    return found


def _by_parts(formulas: Sequence[Formula]) -> list[Formula]:
    """Lines of plain text that each start with a label, such as `b)`, are no one formula."""
    found = []
    for formula in formulas:
        while not formula.latex and (label := _LABELLED_LINE.search(formula.text.characters)):
            found.append(replace(formula, text=formula.text[: label.start()], after=label[0]))
            formula = replace(formula, text=formula.text[label.end() :], before=label[0], sentence=" … ")
        found.append(formula)
    return found


def _with_their_families(formulas: Sequence[Formula]) -> Iterator[Formula]:
    """`Beta$(a, b)$` and `Beta($a$, $b$)` are each one formula."""
    waiting = list(reversed(formulas))
    while waiting:
        formula = waiting.pop()
        text, word = formula.text, re.search(r"([A-Za-z]+) ?$", formula.before[-30:])
        opened = re.fullmatch(r"(?s)(.*?)([A-Za-z]+) ?\(", text.characters) if not formula.latex else None
        is_name = (
            not formula.latex and waiting and not formula.after.strip() and families.find(text.characters)
        )
        if is_name and waiting[-1].latex and _OPENER.match(waiting[-1].text.characters):
            waiting[-1] = replace(waiting[-1], before=formula.before + text.characters)
            continue
        if word and families.find(word[1]) and _OPENER.match(text.characters):
            named = Text.joined([_on_line(rf"\text{{{word[1]}}}", text.lines[0]), text])
            formula = replace(formula, text=named, before=formula.before.removesuffix(word[0]))
        elif opened and families.find(opened[2]) and (arguments := _arguments(waiting)):
            last, line = arguments[-1], text.lines[0]
            head = opened[1].replace("~", r"\sim ") + rf"\text{{{opened[2]}}}("
            inside = ", ".join(argument.text.characters for argument in arguments)
            whole = _on_line(f"{head}{inside})", line)
            formula = replace(formula, text=whole, latex=True, after=last.after.lstrip(" )"))
            del waiting[-len(arguments) :]
        yield formula


def _arguments(waiting: Sequence[Formula]) -> list[Formula]:
    """The next few formulas, if commas part them and a bracket closes them."""
    taken = []
    for formula in reversed(waiting[-3:]):
        taken.append(formula)
        if formula.after.strip() != ",":
            break
    return taken if taken and taken[-1].after.lstrip().startswith(")") else []
