"""What a side may mean, as SymPy expressions."""

from __future__ import annotations

import re
from collections.abc import Mapping, Set
from contextlib import suppress
from functools import cached_property
from itertools import islice

import sympy
from sympy import Expr, S, Symbol

from symbayes.checker.chains import Chain
from symbayes.checker.parts import decimals, exactly, function_name, has, is_decimal, names  # noqa: F401
from symbayes.checker.reader import DocumentReader
from symbayes.distributions import family as families
from symbayes.errors import Error
from symbayes.models.model import Plate
from symbayes.notation import shapes
from symbayes.notation.calls import DENSITY_LETTERS
from symbayes.notation.names import written
from symbayes.notation.parser import parse, readings
from symbayes.notation.reading import Reading
from symbayes.notation.runs import resolve
from symbayes.notation.scope import Scope
from symbayes.notation.syntax import Node, NotationError, tree
from symbayes.notation.tokens import tokenize
from symbayes.notation.vocabulary import FUNCTIONS, words
from symbayes.settings import Settings

LONGEST_SIDE = 3000
MOST_READINGS = 8
FAILURES = (Error, NotImplementedError, ArithmeticError, LookupError, ValueError, TypeError, RecursionError)
"""What SymPy and the engine raise on an expression that parses but means nothing, such as 0^-1 or x < i."""

_FUNCTION_LETTERS = words("f g h F G H I J K L M Q R S T U ell l phi Lambda")
_MATRICES = re.compile(
    r"\^\s*\{?\s*(?:\\\w+\s*\{?\s*)?(?:T|\\top|\\intercal|\\dagger)(?![A-Za-z])|\\\||\\[lr]?Vert|\\(?:det|otimes|nabla)\b"
    r"|\bI_\{?[a-z]\b(?!\}?\s*[(\\])|matrix\}|\{(?:tr|Tr|diag|vec|rank)\}|[A-Z]\}?\s*(?:'|\^\{?\\prime\}?)\s*(?:[A-Zy]|\\math|\\bold)"
)
_CONVENTIONS = (
    Settings(normal="variance"),
    Settings(normal="sd", gamma="scale"),
    Settings(normal="precision"),
)
_SIZE = Symbol("n")


class Unreadable(Error):
    """The side has no reading. The message says why."""


class Language:
    """How the sides of one chain are read, given the `samples` and the function `heads` met so far."""

    def __init__(
        self, chain: Chain, samples: Mapping[str, Expr], heads: Mapping[str, Node], course: Settings
    ):
        self.chain, self.heads, self.course = chain, heads, course
        self.latex, self.head = chain.formula.latex, chain.sides[0].text
        bare = {name for side in chain.sides for name in self._bare_names(side.text)}
        functions = (
            (_FUNCTION_LETTERS - (bare - words("f g h F G ell")))
            | (heads.keys() - bare - {"p"})
            | ({"ell"} & heads.keys())
        )
        self.reading = Reading(self.latex, bare, functions)
        self._trees: dict[str, Node] = {}
        self._meanings: dict[str, list[Expr]] = {}
        self._first: dict[str, Expr | str] = {}
        self.declared = {"pi"} if re.search(r"1\s*-\s*\\pi\b|^\\pi =", chain.text) else set()
        self.samples = dict(samples)
        self.integrated: str | None = None
        self.is_matrix = bool(_MATRICES.search(chain.text))
        for side in chain.sides:
            with suppress(*FAILURES):
                self._survey(self.tree(side.text))
        self.defined = self._function_defined(chain.sides[0].text)

    def _function_defined(self, text: str) -> dict[str, Node]:
        """The L(θ) of a chain that starts with it, or with its logarithm."""
        with suppress(*FAILURES):
            node, head = self.tree(text), self.first(text)
            if isinstance(head, sympy.log) and node.kind == "call":
                node, head = node.children[1].bare(), head.args[0]
            if (name := function_name(head)) and names(head) and node.kind == "call":
                return {name: node}
        return {}

    def _bare_names(self, text: str) -> Set[str]:
        """The names that stand somewhere without a bracket after them, and so are not functions."""
        try:
            tokens = tokenize(text[:LONGEST_SIDE], self.latex)
        except NotationError:
            return set()
        short = {
            c
            for t in tokens
            if t.kind == "run" and len(t.text) < 3 and t.text not in FUNCTIONS
            for c in t.text
        }
        tokens = resolve(tokens, self.latex, set() if self.latex else {c for c in short if c.isalpha()})
        tokens = [token for token in tokens if token.kind != "}"]
        after = [*(token.kind for token in tokens[1:]), ""]
        before = ["", *(token.kind for token in tokens)]
        return {
            token.text
            for token, last, following in zip(tokens, before, after, strict=False)
            if token.kind == "name"
            and last != "_"
            and following not in ("(", "[", "'")
            and (following not in ("_", "^", "{") or token.text not in FUNCTIONS | _FUNCTION_LETTERS)
            and token.text != "d"
        }

    def _survey(self, node: Node) -> None:
        """Note the samples with their sizes, and the variable of integration."""
        for part in node.walk():
            if part.kind == "integral" and part.children[1].kind == "name":
                self.integrated = self.integrated or part.children[1].text
            elif part.kind == "index" and part.children[1].text in ("i", "j") and len(part.children) == 2:
                self.samples.setdefault(written(part.children[0]) or "", _SIZE)
            elif (
                part.kind in ("add", "multiply")
                and len(part.children) > 2
                and part.children[-2].kind == "dots"
            ):
                for inner in (
                    p for p in part.children[-1].walk() if p.kind == "index" and p.children[1].kind == "name"
                ):
                    self._note_sample(inner, inner.children[1])
            elif part.kind == "sample" and part.children[1].kind == "index":
                self._note_sample(part.children[1], part.children[1].children[1])
        for part in node.walk():
            if part.kind in ("sum", "product") and part.children[3].kind in ("name", "index", "number"):
                for inner in part.children[0].walk():
                    if inner.kind == "index" and inner.children[1].text == part.children[1].text:
                        self._note_sample(inner, part.children[3])

    def _note_sample(self, element: Node, size: Node) -> None:
        if (name := written(element.children[0])) and len(element.children) == 2:
            self.samples[name] = (
                sympy.Integer(size.text) if size.text.isdigit() else Symbol(written(size) or "n")
            )

    def tree(self, text: str) -> Node:
        if text not in self._trees:
            if len(text) > LONGEST_SIDE:
                raise Unreadable(f"a side is longer than the limit of {LONGEST_SIDE:,} characters")
            self._trees[text] = parse(text, self.reading)
        return self._trees[text]

    def reader(self, settings: Settings | None = None) -> DocumentReader:
        vectors = {name: Plate(Symbol("i"), size) for name, size in self.samples.items()}
        scope = Scope(settings or self.course, declared=set(self.declared), vectors=vectors)
        scope.dnorm_takes_variance = settings is not None and settings.normal == "variance"
        return DocumentReader(scope, integrated=self.integrated, heads=self.heads)

    def first(self, text: str) -> Expr:
        """The likeliest meaning."""
        if text not in self._first:
            try:
                self._first[text] = self._value(self.tree(text), None)
            except FAILURES as failure:
                problem = failure.problem if isinstance(failure, NotationError) else str(failure)
                others = self.meanings(text) if text in self._trees else []
                self._first[text] = (
                    others[0] if others else problem if isinstance(failure, Error) else "it has no value"
                )
        if isinstance(found := self._first[text], str):
            raise Unreadable(found)
        return found

    @cached_property
    def values(self) -> list[Expr | None]:
        """The likeliest meaning of each side that has one."""
        return [None if self.is_matrix else self._first_if_any(side.text) for side in self.chain.sides]

    def _first_if_any(self, text: str) -> Expr | None:
        with suppress(Unreadable):
            return self.first(text)
        return None

    def meanings(self, text: str) -> list[Expr]:
        """Under each ambiguity of the notation, and each convention for a density that is written by name."""
        if text not in self._meanings:
            found: dict[Expr, None] = {}
            with suppress(*FAILURES):
                self.tree(text)
                for node in islice(filter(_is_plausible, readings(text, self.reading)), MOST_READINGS):
                    for settings in (
                        (None, *_CONVENTIONS) if _names_a_family(self._as_density(node)) else (None,)
                    ):
                        with suppress(*FAILURES):
                            found[self._value(node, settings)] = None
            self._meanings[text] = list(found)
        return self._meanings[text]

    def _as_density(self, node: Node) -> Node:
        """After p(θ | y), a side that is only Beta(a, b) or dbeta(a, b) is that density at θ."""
        head = self._trees.get(self.head)
        if (
            not head
            or node.kind != "call"
            or head.kind != "call"
            or shapes.stem(head.children[0]) not in DENSITY_LETTERS
        ):
            return node
        family, *arguments = node.children
        first = head.children[1]
        point = first.children[0].children[0] if first.kind == "given" else first
        name = next(
            (n for n in (family.text, family.text[1:] * (family.text[:1] == "d")) if families.find(n)), ""
        )
        is_word = family.typed != rf"\{name}" and name not in ("f", "t", "F", "exp")
        if not name or not is_word or arguments[0].kind == "given" or repr(arguments[0]) == repr(point):
            return node
        inside = tree("given", tree("list", point), tree("list", *arguments))
        return node._replace(children=(family._replace(text=name), inside))

    def _value(self, node: Node, settings: Settings | None) -> Expr:
        value = self.reader(settings).value(self._as_density(node))
        if has(value, S.NaN, S.ComplexInfinity):
            raise node.error("This has no value.")
        return value


def _is_plausible(node: Node) -> bool:
    """A sum runs past a plus sign only where its index does."""
    sums = (
        part.children
        for part in node.walk()
        if part.kind in ("sum", "product") and part.children[0].kind == "add"
    )
    return all(
        body.source[: body.start].rstrip().endswith("{")
        or any(shapes.mentions(term, index.text or "i") for term in body.children[1:])
        for body, index, *_ in sums
    )


def _names_a_family(node: Node) -> bool:
    calls = (part.children for part in node.walk() if part.kind == "call")
    return any(
        head.text.endswith("norm") or (first.kind == "given" and families.find(written(head) or ""))
        for head, first, *_ in calls
    )
