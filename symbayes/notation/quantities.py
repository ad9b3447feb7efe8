"""Which runs of letters in a problem are names of its own, as far as the tokens show."""

from __future__ import annotations

from collections.abc import Iterator, Sequence, Set
from itertools import pairwise, takewhile

from symbayes.notation.runs import only_split
from symbayes.notation.syntax import Node
from symbayes.notation.tokens import is_latex
from symbayes.notation.vocabulary import BRACKETLESS, FUNCTIONS, GREEK, KEYWORDS

_USUAL_COEFFICIENTS = "abckABCK"
_MARKS = ("bar", "hat", "tilde")
_SHORT_WORDS = ("df", "sd", "se")
_WORDS = frozenset((*FUNCTIONS, *GREEK, *KEYWORDS, *BRACKETLESS, *_SHORT_WORDS))


def quantities(items: Sequence[Sequence[Node]]) -> set[str]:
    """The names that the problem uses as quantities, less the runs that are products of the others."""
    names = {name for tokens in items for name in _names(tokens)}
    subjects = {tokens[0].text for tokens in items if len(tokens) > 1 and tokens[1].kind != "("}
    for tokens in items:
        if len(tokens) > 2 and tokens[0].text in ("p", "f") and tokens[1].kind == "(":
            variables = {token.text for token in takewhile(lambda t: t.kind in ("run", ","), tokens[2:])}
            subjects |= variables
            # XY is a product where a density is in x and y.
            capitals = {letter.upper() for letter in variables}
            names |= {letter for run in names if capitals.issuperset(run) for letter in run}
    # In aX + b, a new small letter stands before a variable.
    names |= {run[0] for run in names if run[0].islower() and run[1:] in subjects and run[1:2].isupper()}
    names |= set(_coefficients(items, subjects))
    names |= {run[-4:] for run in names if run.endswith("bar") and run[:-4] in names}
    names |= {letter for tokens in items for letter in _covariates(tokens, subjects)}
    if any(_before_an_exponent(tokens, names) for tokens in items):
        names.add("e")
    runs = (name for name in names - subjects - GREEK - KEYWORDS if not _is_marked(name, names))
    return names - {run for run in runs if len(run) > 1 and only_split(run, names)}


def _is_marked(name: str, names: Set[str]) -> bool:
    """As ybar is, while nybar is a product where n is a name."""
    is_multiple = name.endswith("bar") and name[:-4] in names and name[:-3] not in {*GREEK, *names}
    return name.endswith(_MARKS) and not is_multiple


def _covariates(tokens: Sequence[Node], subjects: Set[str]) -> Iterator[str]:
    """The x of bx_i, where b is another statement's subject."""
    for run, mark, index in zip(tokens[1:], tokens[2:], tokens[3:], strict=False):
        is_indexed = mark.kind in ("_", "[") and index.text in ("i", "j") and run.text not in _WORDS
        if is_indexed and run.text[1:] and run.text[:-1] in subjects and run.text[:-1] != tokens[0].text:
            yield run.text[-1]


def _before_an_exponent(tokens: Sequence[Node], names: Set[str]) -> bool:
    """Whether the item has the like of xe^(-x) or pe^t, where x and p are names. In se^2 there is no e."""
    return any(
        run.kind == "run" and len(run.text) == 2 and run.text[1] == "e" and run.text[0] in names
        for run, caret, exponent in zip(tokens, tokens[1:], tokens[2:], strict=False)
        if caret.kind == "^" and exponent.kind != "number"
    )


def _names(tokens: Sequence[Node]) -> Iterator[str]:
    """The names that stand somewhere without arguments."""
    kinds = ["", *(token.kind for token in tokens), ""]
    latex = bool(tokens) and is_latex(tokens[0].source)
    for before, token, after in zip(kinds, tokens, kinds[2:], strict=False):
        word = token.text
        if token.kind not in ("name", "run") or before in ("~", "_") or word in BRACKETLESS:
            continue
        is_keyword = word in KEYWORDS and after == "=" and before in (",", "(")
        is_operator = word in FUNCTIONS and word not in GREEK and after in ("[", "{", "_", "^")
        if after != "(" and not is_keyword and not is_operator:
            yield from word if latex and token.kind == "run" else (word,)


def _coefficients(items: Sequence[Sequence[Node]], declared: Set[str]) -> Iterator[str]:
    """The k and x of kx, where x is a variable, and of ke^x. With another letter, mx may well be one name."""
    runs = [
        (token, after, tokens)
        for tokens in items
        for token, after in pairwise((*tokens, *tokens[-1:]))
        if token.kind == "run" and 1 < len(token.text) < 5 and token.text[1:].islower()
        if token.text.islower() or not (after.kind == "(" and _has_a_law(tokens))
        if token.text not in declared and token.text not in _WORDS and not is_latex(token.source)
    ]
    variables = {x for tokens in items for x in _small_variables(tokens)} if runs else set()
    # In x ~ Gamma(ax, bx) no argument can hold x.
    own = {run.text for run, _, tokens in runs if _has_a_law(tokens) and tokens[0].text in run.text}
    for run, after, tokens in runs:
        letter, rest = run.text[0], run.text[1:]
        factors = {*variables, "e"} if after.kind == "^" else variables
        if run.text in own or len(set(run.text)) < len(run.text):
            continue
        if not factors.issuperset(rest):
            if letter in variables and len(rest) == 1 and _has_a_law(tokens) and after.kind not in "(_[":
                yield from _known_letter(run, rest, items)
        elif letter in _USUAL_COEFFICIENTS or letter in variables:
            yield from run.text
        elif variables.issuperset(rest) and after.kind != "(" and letter != "d":
            yield from _known_letter(run, letter, items)


def _known_letter(run: Node, letter: str, items: Sequence[Sequence[Node]]) -> str:
    if any(token.text == letter for tokens in items for token in tokens):
        return run.text
    product = "*".join(run.text)
    raise run.error(f"This could be one name or a product. Write {product}, or {run.text[0]}_{run.text[1:]}.")


def _has_a_law(tokens: Sequence[Node]) -> bool:
    return any(token.kind == "~" for token in tokens)


def _small_variables(tokens: Sequence[Node]) -> set[str]:
    """The single small letters before a ~, or in the head of a density."""
    texts = [token.text or token.kind for token in tokens]
    if _has_a_law(tokens):
        head = list(takewhile(lambda token: token.kind != "~", tokens))
    elif texts[:1] in (["p"], ["f"], ["P"]) and ")" in texts[:-1] and texts[texts.index(")") + 1] in "=∝":
        head = list(tokens[1 : texts.index(")")])
    else:
        return set()
    plain = [*head[:1], *(token for before, token in pairwise(head) if before.kind not in "_[")]
    return {token.text for token in plain if len(token.text) == 1 and token.text.islower()}
