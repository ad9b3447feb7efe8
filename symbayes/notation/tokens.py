"""Text to tokens. Plain text, Unicode and LaTeX give the same ones."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache

from symbayes.notation import vocabulary
from symbayes.notation.syntax import LONGEST_TEXT, Node, NotationError, suggestion
from symbayes.notation.vocabulary import ACCENTS, FUNCTIONS, GREEK_LETTERS, LETTERS, SIGNS

MOST_DIGITS = 1000

_LETTER = "A-Za-zªºÀ-ÖØ-öø-ÿĀ-ȱЀ-ӿ"
_RAISED, _LOWERED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁿⁱᶜᵃᵇᵏᵗˣʸ", "₀₁₂₃₄₅₆₇₈₉₊₋₌ᵢⱼₖₙₘ"
_COMMON = rf"""
    | (?P<space>[\s\u200b\ufeff]+|\\\s|\\(?:left|right)\s*\.)
    | (?P<quoted>"[ ]*[^\s"“”\[\]][^"\[\]]*"|“[ ]*[^\s"“”\[\]][^”\[\]]*”)
    | (?P<script>[{_RAISED}]+|[{_LOWERED}]+)
    | (?P<command>\\[A-Za-z]+\*?(?={{)|\\[A-Za-z]+|\\.)
    | (?P<sign>\.\.\.?|\*\*|[<>=!:~]=|=>|->|.)
"""
_PLAIN = rf"""
    (?P<number>(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
    | (?P<run>[{_LETTER}][{_LETTER}0-9]*) {_COMMON}
"""
_LATEX = rf"""
    (?P<number>(?:[1-9][0-9]*(?:(?:\{{,\}}|\\,)[0-9]{{3}}(?![0-9]))+|[0-9]+)(?:(?:\.|\{{,\}})[0-9]+)?|\.[0-9]+)
    | (?P<run>[{_LETTER}]+)
    | {{\\(?:rm|bf|it|cal)\s+(?P<upright>[A-Za-z]+)\s*}} {_COMMON}
"""
_AS_OPERATORS = {r"\Sigma": "sum", r"\Pi": "product"}
_LIMITS = re.compile(r"\s*_\s*(?:\{[^{}]*=|\{?[a-z]\}?\s*\^\s*\{?[nNm])")
_THOUSANDS = re.compile(r"(?<!^0)\{,\}(?=[0-9]{3}(?![0-9]))|\\,")
_AFTER_A_COMMA = re.compile(r"[0-9],0[0-9][0-9]")
_VULGAR = re.compile(" ?([¼-¾⅐-⅞])")
_ENDS_OPERAND = vocabulary.words("number name run ) ] } ! % ' infinity dots")
_STARTS_CLAUSE = vocabulary.words("number name run ( frac otherwise")


def is_latex(text: str) -> bool:
    return "\\" in text or "$" in text


@lru_cache(maxsize=256)
def tokenize(text: str, latex: bool) -> Sequence[Node]:
    """The tokens, without closing punctuation. A `run` of letters may yet prove to be several names."""
    if len(text) > LONGEST_TEXT:
        raise NotationError(f"This is longer than the limit of {LONGEST_TEXT:,} characters.", text, 0, 1)
    tokens: list[Node] = []
    gap = None
    for token in _Scanner(text, latex).tokens():
        last = tokens[-1].kind if tokens else ","
        if token.kind == "gap":
            gap = token
            continue
        if gap and last in _ENDS_OPERAND and token.kind in _STARTS_CLAUSE:
            tokens.append(gap.become(","))
        gap = None
        if token.kind == "|" and _is_divergence_bar(token, tokens):
            tokens[-1:] = [token.become(",")] if last == "|" else [tokens[-1], token.become(",")]
        elif token.kind == "marked" and last in ("name", "run"):
            tokens[-1:] = _accented(tokens[-1], token)
        elif token.kind == "and" and last == "," and tokens:
            continue
        elif not (token.kind == "," and last in (",", "&") and token.typed != ","):
            tokens.append(token)
    while tokens and tokens[-1].kind in (",", ";", ".", "row"):
        tokens.pop()
    return tuple(tokens)


def _is_divergence_bar(bar: Node, before: list[Node]) -> bool:
    """The double bar of KL(X || Y) only separates."""
    is_double = bar.typed in (r"\|", r"\Vert", "‖") or bar.source[bar.start - 1 : bar.end] == "||"
    return is_double and any(token.text == "KL" for token in before[-12:])


def _accented(letters: Node, mark: Node) -> list[Node]:
    """A combining mark follows its letter, and LaTeX's accent goes before it."""
    accent = letters._replace(kind="accent", text=mark.text)
    if letters.kind == "name" or len(letters.text) == 1:
        return [accent, letters._replace(end=mark.end)]
    last = letters._replace(text=letters.text[-1], start=letters.end - 1, end=mark.end)
    return [letters._replace(text=letters.text[:-1], end=last.start), accent._replace(start=last.start), last]


@cache
def _pattern(latex: bool) -> re.Pattern[str]:
    return re.compile(_LATEX if latex else _PLAIN, re.VERBOSE | re.DOTALL)


class _Scanner:
    def __init__(self, text: str, latex: bool) -> None:
        self.text, self.latex = text, latex
        self.at = 0
        self.in_cases = 0

    def tokens(self) -> Iterator[Node]:
        match_at = _pattern(self.latex).match
        while match := match_at(self.text, self.at):
            self.at = match.end()
            kind = str(match.lastgroup)
            if kind == "space":
                continue
            token = Node(kind, match[kind], (), self.text, match.start(), self.at)
            if kind == "number" and (part := _VULGAR.match(self.text, self.at)):
                self.at = part.end()
                mixed = f"({token.text}+{unicodedata.normalize('NFKD', part[1])})"
                yield from _respelled(token._replace(end=self.at), mixed)
            elif kind == "number":
                yield _number(token)
            elif kind == "run":
                yield from self.run(token)
            elif kind == "command":
                yield from self.command(token)
            elif kind == "sign":
                yield from self.sign(token)
            elif kind == "script":
                sign = "^" if token.text[0] in _RAISED else "_"
                yield from _respelled(token, f"{sign}{{{unicodedata.normalize('NFKC', token.text)}}}")
            else:
                yield token.become("name", token.text.strip('"“” '))

    def run(self, token: Node) -> Iterator[Node]:
        word = token.text
        apart = (
            not self.latex
            or len(word) > 2
            or self.text[token.start - 1 : token.end + 1] in (f" {word} ", " if ")
        )
        if word in SIGNS and apart and self.text[token.start - 1 : token.start] != "_":
            yield token.become(SIGNS[word])
        elif word == "lim" and self.text[self.at : self.at + 1] == "_":
            yield token.become("limit")
        elif word != "iid":
            yield token

    def sign(self, token: Node) -> Iterator[Node]:
        sign = token.text
        if sign == "&" and not self.in_cases:
            if not self.latex:
                yield token.become("and")
        elif sign == "~" and self.latex and not self.is_tilde_relation(token):
            return
        elif sign in SIGNS or sign == ".":
            yield token.become(SIGNS.get(sign, sign))
        elif sign in GREEK_LETTERS or sign in LETTERS:
            yield self.greek(token)
        elif sign in ACCENTS:
            yield token.become("marked", ACCENTS[sign])
        elif (plainer := unicodedata.normalize("NFKD", sign)) != sign:
            yield from _respelled(token, f"({plainer})" if "⁄" in plainer else plainer)
        elif sign.isalpha():
            yield token.become("name", sign)
        elif sign not in vocabulary.UNSEEN:
            hint = " Put a name between two double quotes." if sign in '"“”' else ""
            raise token.error(f"The character {sign!r} has no meaning here.{hint}")

    def is_tilde_relation(self, token: Node) -> bool:
        """In LaTeX a tilde is a space, but people who mix the spellings type X ~ \\text{Beta}(a, b)."""
        spaced = self.text[token.start - 1 : token.end + 1] == " ~ "
        return spaced and r"\sim" not in self.text and "=" not in self.text[: token.start]

    def greek(self, token: Node) -> Node:
        if token.text == "Σ" and re.match(r"_|\s*[(A-Za-z]", self.text[self.at : self.at + 4]):
            return token.become("sum")
        name = GREEK_LETTERS.get(token.text) or LETTERS[token.text]
        while not self.latex and "0" <= self.text[self.at : self.at + 1] <= "9":
            name += self.text[self.at]
            self.at += 1
        return token._replace(kind="name", text=name, end=self.at)

    def command(self, token: Node) -> Iterator[Node]:
        command = token.text.removesuffix("*")
        if command in SIGNS:
            if SIGNS[command] != "row" or self.in_cases:
                yield token.become(SIGNS[command])
        elif command in _AS_OPERATORS and _LIMITS.match(self.text, self.at):
            yield token.become(_AS_OPERATORS[command])
        elif command in LETTERS:
            yield token.become("name", LETTERS[command])
        elif command in ACCENTS:
            yield token.become("accent", ACCENTS[command])
        elif command in vocabulary.TEXT_FONTS or command in vocabulary.MATH_FONTS:
            yield from self.font(token, is_text=command in vocabulary.TEXT_FONTS)
        elif command in vocabulary.UNSEEN_WITH_ARGUMENT:
            self.argument(token)
        elif command in (r"\overset", r"\stackrel", r"\underset"):
            note, sign = self.argument(token), self.argument(token)
            if sign not in SIGNS:
                raise token.error(f"{command} is read only on a relation, such as = or \\sim.")
            demanded = sign == "=" and (note == "!" or "set" in note)
            yield token._replace(kind="=!" if demanded else SIGNS[sign], text="", end=self.at)
        elif command in (r"\begin", r"\end"):
            yield from self.environment(token)
        elif command[1:] in FUNCTIONS:
            yield token.become("name", command[1:])
        elif command not in vocabulary.UNSEEN:
            known = (name for name in (*SIGNS, *LETTERS, *ACCENTS) if name.startswith("\\"))
            raise token.error(f"{command} is not a command that symbayes reads.{suggestion(command, known)}")

    def environment(self, token: Node) -> Iterator[Node]:
        name = self.argument(token)
        if name == "array" and token.text == r"\begin":
            self.argument(token)
        if name in ("cases", "dcases", "array"):
            self.in_cases += 1 if token.text == r"\begin" else -1
            yield token._replace(kind=token.text[1:], text="", end=self.at)
        elif name.rstrip("*") not in ("align", "aligned", "split", "equation", "gather", "gathered"):
            raise token.error(f"The environment {name} is not read.")

    def font(self, token: Node, *, is_text: bool) -> Iterator[Node]:
        """Words in a font are one name, or an operator such as `and`. Anything else is read as usual."""
        after_command = self.at
        inside = self.argument(token)
        token = token._replace(end=self.at)
        phrase = " ".join(re.sub(r"\\[ ,;]|~", " ", inside).split()).rstrip(".,:")
        first, _, rest = phrase.partition(" ")
        if phrase == "1" and not is_text:
            yield token.become("name", "indicator")
        elif phrase.replace(".", "") in ("", "iid", "ind") or (is_text and phrase.startswith("(")):
            return
        elif phrase in SIGNS or phrase in ("for all", "such that"):
            yield token.become(SIGNS.get(phrase, ","))
        elif first == "not" and rest.isalpha():
            yield from (token.become("not"), token.become("name", rest))
        elif re.fullmatch(r"[^\W_][\w '+-]*" if is_text else r"[A-Za-z][A-Za-z0-9 -]*", phrase):
            yield token.become("name", phrase)
        else:
            self.at = after_command

    def argument(self, command: Node) -> str:
        """Pass over the next braces, command or character, and give what it holds."""
        depth, start = 0, self.at
        for match in re.compile(r"\\[A-Za-z]+|\\.|\S", re.DOTALL).finditer(self.text, self.at):
            depth += {"{": 1, "}": -1}.get(match[0], 0)
            if depth <= 0:
                self.at = match.end()
                return self.text[start : self.at].strip().removeprefix("{").removesuffix("}").strip()
        raise command.error(f"{command.text} needs an argument in braces, and a closing }}.")


def _number(token: Node) -> Node:
    """In LaTeX, {,} parts thousands where it can, and is otherwise a decimal comma."""
    if len(token.text) < 3:
        return token
    grouped = _THOUSANDS.sub("", token.text)
    digits = grouped.replace("{,}", ".")
    exponent = digits.lower().partition("e")[2]
    if len(digits) > MOST_DIGITS or (exponent and abs(int(exponent)) > MOST_DIGITS):
        raise token.error(f"A number may have at most {MOST_DIGITS} digits.")
    if len(digits) == 3 and _AFTER_A_COMMA.fullmatch(token.source[max(token.start - 2, 0) : token.end]):
        raise token.error("Write a number without separators of thousands, as in 10000.")
    return token if digits == token.text else token._replace(text=digits)


def _respelled(token: Node, spelling: str) -> Iterator[Node]:
    """The tokens of a plainer spelling, all in the place of the original."""
    try:
        parts = list(_Scanner(spelling, latex=False).tokens())
    except NotationError:
        raise token.error(f"The character {token.text!r} has no meaning here.") from None
    return (token.become("name" if part.kind == "run" else part.kind, part.text) for part in parts)
