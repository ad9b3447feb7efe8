"""What parses, but not as it was meant: X mod 2 and 3 per hour are no products."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence, Set
from itertools import pairwise

from symbayes.notation.names import folded, written
from symbayes.notation.shapes import stem
from symbayes.notation.syntax import Node
from symbayes.notation.tokens import is_latex
from symbayes.notation.vocabulary import BRACKETLESS, GREEK, QUESTIONS

NO_REMAINDER = "Remainders are not read. That a whole X is even has the probability E[(1 + (-1)^X)/2]."
_PARTIAL_MEAN = re.compile(r"^[^|]*;.*(?:[<>≤≥]|\\[lg]e)")
_OPEN_EXPONENT = re.compile(r"\w\^-?[\w.^]+/(?![\w.]+[!(]|\([^()]*\)!|\(.{0,30}e\^)")
_HALVED = re.compile(r"/2(?![\d.])")
# For each kind of tree, the spellings that were hardly meant as they would be read.
_BY_THEIR_LOOK = {
    kind: [(re.compile(pattern), advice) for pattern, advice in looks.items()]
    for kind, looks in {
        "multiply": {
            r"(?<![\w^])[\d.]+(?: x \d|x10\^)": "An x here would be read as a letter. Write * for times.",
            r"^\d+ ?\\[dt]?frac\{?\d+\}?\{?\d+\}?$": "For a mixed number write + after its whole part.",
            r"(?<![\w^.])\d+·\d+(?![\d^.!])": "Write a decimal point as in 0.3, and a product with *.",
            r"[A-Z)]\w* \\ +[A-Z(]": "For a difference of events, write A and not B.",
        },
        "group": {
            r"^\[ *-?[\d.]+(?: +-[\d.]+)+ *\]$": "Put commas between values, as in [0.5, -1.2].",
            r"^\[(?=.*\d, )(?=.*\d,\d)(?!.*,\d+,\d)[^.]*$": (
                "Is each comma between two values? Space them alike, and write numbers as in 1.5 or 1200."
            ),
        },
        "relation": {
            r"^[a-z] *= *\d+[-–]\d+$": "Write a range as 1..4, and a subtraction with spaces.",
            r"^\S+\([^=∝]*\) *(?:=|∝|\\?propto) *(?:\\\w+\{)?Beta\}?\([^()]*\)$": (
                "For the distribution write ~, as in theta ~ Beta(a, b). The function is B(a, b)."
            ),
        },
        "call": {
            r"^Pr?\( *-?[\d.]+ *[<≤]=? *([A-Za-z]\w*) *, *(?!\1\b)[A-Za-z]\w* *[<≤]=? *[\w./]+ *[)|]": (
                "Does each variable lie between both ends? Write them apart, as in X > 0, Y < 1."
            ),
            r"^Pr?\( *[A-Za-z]\w* *[<>=≤≥]+ *[\w.+-]+ */ *[A-Za-z]\w* *[<>=≤≥]": (
                "A condition follows a bar, as in P(X > 3 | X > 1). Put a quotient in brackets."
            ),
        },
    }.items()
}
_INSTEAD = {
    "mod": NO_REMAINDER,
    "choose": "Write binomial(n, k).",
    "squared": "Write X^2.",
    "factorial": "Write X!.",
}


def refuse_misreadings(trees: Sequence[Node], parameters: Set[str]) -> None:
    parts = [part for tree in trees for part in tree.walk()]
    for part in parts:
        if part.kind in ("accent", "call"):
            _refuse_marks(part, parameters)
        if part.kind == "call" and part.children[0].text == "E" and _PARTIAL_MEAN.search(part.typed):
            raise part.error("The ; could mean E[X | A] or E[X*I(A)]. Write one of those.")
        if part.kind == "power" and _is_mean_of_a_sum(part.children[0]):
            inside, order = part.children[0].children[1].typed, part.children[1].typed
            raise part.error(
                f"This could be E[({inside})^{order}] or (E[{inside}])^{order}. Write one of those."
            )
        if part.kind == "power" and _is_sum_of_a_difference(part.children[0]):
            inside, order = part.children[0].children[1].typed, part.children[1].typed
            raise part.error(f"Write sum(({inside})^{order}), or (sum({inside}))^{order} if that is meant.")
        if part.kind == "power" and _OPEN_EXPONENT.match(part.source, part.start) and _is_doubtful(part):
            raise part.error("Is the slash in the exponent? Put brackets round the exponent, or the power.")
        for pattern, advice in _BY_THEIR_LOOK.get(part.kind, ()):
            if pattern.search(part.typed):
                raise part.error(advice)
        if part.kind in ("multiply", "power", "reciprocal") and any(map(_is_infinite, part.children)):
            raise part.error("Infinity can be the end of a range, and no part of a formula.")
        if part.kind == "add" and (bare := next((t for t in part.children if t.text in BRACKETLESS), None)):
            raise bare.error(f"{bare.text} needs its argument in brackets, as in {bare.text}(-x).")
    _refuse_stray_words(parts)


def _refuse_marks(node: Node, parameters: Set[str]) -> None:
    """M'(0), P_B(A) and E_{θ|y}[θ] are not M(0), P(A) and E[θ]. For a parameter θ, E_θ[X] is E[X]."""
    head = node.children[0] if node.kind == "call" else node
    name, is_applied = stem(head), node.source[head.end : head.end + 1] in ("(", "[")
    marks = [part for part in head.walk() if part.kind == "accent" and part.text != "inverse"]
    if marks and is_applied and (name in QUESTIONS or name in ("f", "F", "M", "S")):
        raise head.error("A mark on a function is not read. Ask with E[X^k], sf(X, x) or diff(..., x).")
    if head is not node and head.kind == "index" and QUESTIONS.get(name or "") in ("P", "E", "Var", "Cov"):
        below = {written(part) or "" for part in head.children[1:]}
        inside = {p.text for argument in node.children[1:] for p in argument.walk() if p.kind == "name"}
        nested = (p for a in node.children[1:] if a.kind != "given" for p in a.walk() if p.kind == "given")
        held = {p.text for given in nested for p in given.children[1].children}
        is_own = name in ("E", "Var") and below in (inside - parameters, held)
        if not (is_own or {folded(text) for text in below} <= parameters):
            raise head.error(f"This subscript is not read. Put conditions after a bar: {name}(... | ...).")


def _is_infinite(node: Node) -> bool:
    return node.bare().items("negate")[0].kind == "infinity"


def _is_mean_of_a_sum(node: Node) -> bool:
    """Books write E(X - μ)² for the variance."""
    is_mean = node.kind == "call" and node.children[0].text == "E"
    return is_mean and node.children[1].kind == "add"


def _is_sum_of_a_difference(node: Node) -> bool:
    return node.kind == "call" and node.children[0].text == "sum" and node.children[1].kind == "add"


def _is_doubtful(power: Node) -> bool:
    """Nobody writes x^1 or halves a kernel, and e^-x/2 is meant both ways. But x^2/2 is plain."""
    base, exponent = power.children
    size = exponent.items("negate")[0]
    is_halved = bool(_HALVED.match(power.source, power.end)) and size.text not in ("2", "4")
    if is_halved and (size is not exponent or "∝" in power.source or "propto" in power.source):
        return True
    return size.text == "1" if size.kind == "number" else base.text == "e"


def _refuse_stray_words(parts: Sequence[Node]) -> None:
    """A word may stand beside another factor, with only a space between, if it is also used otherwise."""
    beside = [word for part in parts if part.kind == "multiply" for word in _beside_a_space(part)]
    places = {(word.source, word.start) for word in beside}
    used = {part.text for part in parts if part.kind == "name" and (part.source, part.start) not in places}
    for word in (word for word in beside if word.text not in used):
        advice = "If it is a parameter, write * beside it. Leave out units, and name an argument as in sd=2."
        raise word.error(f"{word.text} would be read as a factor. {_INSTEAD.get(word.text, advice)}")


def _beside_a_space(product: Node) -> Iterator[Node]:
    for pair in () if is_latex(product.source) else pairwise(product.children):
        if product.source[pair[0].end : pair[1].start].isspace():
            yield from filter(_is_a_word, pair)


def _is_a_word(node: Node) -> bool:
    is_spelled = node.kind == "name" and len(node.text) > 1 and node.text.isalpha()
    return is_spelled and node.text not in GREEK and not node.text.endswith(("bar", "hat", "tilde"))
