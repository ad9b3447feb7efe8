"""What students type that the notation does not read, put into forms that it does, on the same lines."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from symbayes.checker.document import Formula
from symbayes.checker.macros import Text
from symbayes.distributions import family as families

_FRONT_MATTER = re.compile(r"\A---\s*\n(?:(?:[\w-]+:| )[^\n$\\]*\n)+---(?=\s)")
_FENCED = re.compile(r"(?ms)^``` *(\S*)[^\n]*$(.*?)^``` *\r?$")
_CODE_SPAN = re.compile(r"(?<!`)`(?!r |\{)([^`\n]{1,200})`(?!`)")
_PROGRAM = re.compile(r"<-|==|[\"#]|\w\.[a-z]|\b(?:print|import|def|return|function)\b")
_ORNAMENT = re.compile(
    r"(?<![\w)\]] )(?<![\w)\]])\*\*|\*\*(?! ?[\w(-])|[✓✔✅∎■□]"
    r"|\(?(?:to )?\b\d ?(?:d\.? ?p|s\.? ?f)\b\.?\)?"
)
_LABELLED_LINE = re.compile(r"\n *(?:\(?[a-h]\)|[1-9][.)]) +(?=[^-+*/=\s])")
_UNITS = r"(?:(?:hour|hr|min(?:ute)?|sec(?:ond)?|day|week|month|year|unit|dollar)s?|[cmk]m|kg)"
_UNIT = re.compile(
    rf"(?<=[\d}}])(?:(?: |\\[ ,;])*\\(?:text|mathrm)\{{ ?{_UNITS}\}}| {_UNITS})"
    r"(?:\^2|²)?(?=[ .,]*(?:$|\n|\\\\))"
)
_CHOOSE = re.compile(r"(?<![\w.})\]])(?:\{\})?[_^]?(?:(\d+)|\{(\d+)\})C_?(?:(\d+)|\{(\d+)\})")
_RUN_ON = re.compile(r"(?<=\S=)[^\s=]*[\w)] (?=\\?[A-Za-z{}]+[(\[][^=]*[)\]]=\S)")
_PLAIN_RANGE = re.compile(r"(?<=[^\s,]),? (?:for|if) (?=[^\n]*(?:[<>≤≥∈]|= ?\d+,))")
_COMMA = r"(?<![\w,.^])(\d+)(?:,|\{,\})(\d+)(?![\d.]\d|,[\d.\\…]|, ?(?:\\[lc]?dots|\.\.|…))(?!\d)"
_DECIMAL_COMMA = re.compile(
    r"(?<![\d,])0(?:,\d\d|\{,\}\d)|\d\{,\}(?!\d{3}(?!\d))|\d,\d+ ?(?:\\,)?\\?%"
    r"|[)\]] ?[=≈] ?-?\d+,(?!\d{3}(?!\d))\d+(?![\d,])|\d,\d+; ?-?\d+,\d"
)
_OPENER = re.compile(r"(?:\\left)?\(")
_PAIR = re.compile(r"(\w*)\}?\s*(?:\\left)?[(\[]((?:[^()\[\];,]|,(?! ))*)[)\]]")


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
    found = [_respelt(formula) for formula in _with_their_families(_by_parts(formulas))]
    if not any(_DECIMAL_COMMA.search(formula.text.characters) for formula in found):
        return found
    return [replace(formula, text=_with_decimal_points(formula.text)) for formula in found]


def _substituted(text: Text, pattern: re.Pattern[str], new: Callable[[re.Match[str]], str]) -> Text:
    parts, copied = [], 0
    for found in pattern.finditer(text.characters):
        parts += [text[copied : found.start()], _on_line(new(found), text.lines[found.start()])]
        copied = found.end()
    return Text.joined([*parts, text[copied:]]) if parts else text


def _on_line(characters: str, line: int) -> Text:
    return Text(characters, [line] * len(characters))


def _respelt(formula: Formula) -> Formula:
    """Units, bold, ticks and `(3 d.p.)` go. 15C4 is C(15, 4), and the word percent is its sign.

    A comma stands for the `for` of a range, and for the space in `E(X)=2 Var(X)=4`.
    """
    text = _substituted(formula.text, _UNIT, lambda _: "")
    if text.lines and re.match(r"\s*(?:\\?%|per ?cent\b)", formula.after):
        text = Text.joined([text, _on_line(r"\%" if formula.latex else "%", text.lines[-1])])
    choose = r"\binom{{{}}}{{{}}}" if formula.latex else "C({}, {})"
    text = _substituted(text, _CHOOSE, lambda found: choose.format(*filter(None, found.groups())))
    text = _substituted(text, _RUN_ON, lambda found: f"{found[0]}, ")
    if not formula.latex:
        text = _substituted(_substituted(text, _ORNAMENT, lambda _: " "), _PLAIN_RANGE, lambda _: ", ")
    return replace(formula, text=text)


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


def _with_decimal_points(text: Text) -> Text:
    """A lone comma in `Beta(2,3)` or `(0,1)` parts two numbers, as does the ; of `N(0,5; 1,2)`."""
    pairs = [
        range(*found.span(2))
        for found in _PAIR.finditer(text.characters)
        if families.find(found[1]) or found[1] == "in" or found[0].strip() == text.characters.strip()
    ]

    def number(found: re.Match[str]) -> str:
        is_pair = "{" not in found[0] and any(found.start() in pair for pair in pairs)
        return found[0] if is_pair else f"{found[1]}.{found[2]}"

    pointed = _substituted(text, re.compile(_COMMA), number)
    return _substituted(pointed, re.compile(r"(?<=\d);(?= ?[-\d][^(\[]*[)\]])"), lambda _: ",")
