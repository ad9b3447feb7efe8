"""What a side may mean, as SymPy expressions."""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import suppress
from itertools import islice

import sympy
from sympy import Expr, S, Symbol

from symbayes.algebra.contents import holds
from symbayes.checker import survey
from symbayes.checker.chains import Chain
from symbayes.checker.parts import exactly, function_name, names
from symbayes.checker.reader import DocumentReader
from symbayes.distributions import family as families
from symbayes.errors import Error
from symbayes.models.model import Plate
from symbayes.notation import shapes
from symbayes.notation.calls import DENSITY_LETTERS
from symbayes.notation.names import written
from symbayes.notation.parser import parse, readings
from symbayes.notation.reading import Reading
from symbayes.notation.scope import Scope
from symbayes.notation.syntax import Node, NotationError, tree
from symbayes.remembered import remembered
from symbayes.settings import Settings

LONGEST_SIDE = 3000
MOST_READINGS = 8
FAILURES = (
    Error,
    NotImplementedError,
    ArithmeticError,
    LookupError,
    ValueError,
    TypeError,
    AttributeError,
    RecursionError,
)
"""What SymPy and the engine raise on an expression that parses but means nothing, such as 0^-1 or x < i."""

_CONVENTIONS = (
    Settings(normal="variance"),
    Settings(normal="sd", gamma="scale"),
    Settings(normal="precision"),
)


class Unreadable(Error):
    """The side has no reading. The message says why."""


class Language:
    """How the sides of one chain are read, given the `samples` and the function `heads` met so far."""

    def __init__(
        self, chain: Chain, samples: Mapping[str, Expr], heads: Mapping[str, Node], course: Settings
    ):
        self.chain, self.heads, self.course = chain, heads, course
        self.latex, self.head = chain.formula.latex, chain.sides[0].text
        texts = [side.text for side in chain.sides]
        bare = {name for text in texts for name in survey.bare_names(text[:LONGEST_SIDE], self.latex)}
        self.reading = Reading(self.latex, bare, survey.function_names(bare, heads.keys()))
        self.is_matrix = survey.has_matrices(chain.text)
        self.declared = {"pi"} if re.search(r"1\s*-\s*\\pi\b|^\\pi =", chain.text) else set()
        self.declared |= {"e"} if texts[0] == "e" else set()
        self.samples = dict(samples)
        self.integrated: str | None = None
        self._trees: dict[str, Node] = {}
        self._meanings: dict[str, list[Expr]] = {}
        self._first: dict[str, Expr | str] = {}
        for text in texts:
            with suppress(*FAILURES):
                side = self.tree(text)
                usual = dict.fromkeys(survey.sample_names(side), Symbol("n"))
                self.samples = usual | self.samples | survey.sample_sizes(side)
                self.integrated = self.integrated or survey.variable_of_integration(side)
        self.defined = self._function_defined(texts[0])

    def _function_defined(self, text: str) -> dict[str, Node]:
        """The L(θ) of a chain that starts with it, or with its logarithm."""
        with suppress(*FAILURES):
            node, head = self.tree(text), self.first(text)
            if isinstance(head, sympy.log) and node.kind == "call":
                node, head = node.children[1].bare(), head.args[0]
            if (name := function_name(head)) and names(head) and node.kind == "call":
                return {name: node}
        return {}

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
                self._first[text] = next(iter(self.meanings(text)), _problem(failure))
        if isinstance(found := self._first[text], str):
            raise Unreadable(found)
        return found

    @remembered
    def values(self) -> list[Expr | None]:
        """The likeliest meaning of each side that has one."""
        return [None if self.is_matrix else self._first_if_any(side.text) for side in self.chain.sides]

    def _first_if_any(self, text: str) -> Expr | None:
        with suppress(Unreadable):
            return self.first(text)
        return None

    def data(self) -> tuple[str, list[Expr]] | None:
        """The name and the values, if the chain is y = (3, 1, 4). Two numbers may be an interval."""
        name, listed = (self._trees.get(side.text) for side in self.chain.sides[:2])
        if not name or not listed or self.chain.sides[1].sign != "=" or listed.kind != "group":
            return None
        are_numbers = all(item.items("negate")[0].kind == "number" for item in listed.children)
        sample = written(name) if are_numbers and len(listed.children) > 2 else None
        return (sample, [exactly(self.reader().value(item)) for item in listed.children]) if sample else None

    def meanings(self, text: str) -> list[Expr]:
        """Under each ambiguity of the notation, and each convention for a density that is written by name."""
        if text not in self._meanings:
            found: dict[Expr, None] = {}
            with suppress(*FAILURES):
                self.tree(text)
                for node in islice(filter(_is_plausible, readings(text, self.reading)), MOST_READINGS):
                    conventions = _CONVENTIONS if _names_a_family(self._as_density(node)) else ()
                    for settings in (None, *conventions):
                        with suppress(*FAILURES):
                            found[self._value(node, settings)] = None
            self._meanings[text] = list(found)
        return self._meanings[text]

    def _as_density(self, node: Node) -> Node:
        """After p(θ | y), a side that is only Beta(a, b) or dbeta(a, b) is that density at θ."""
        head = self._trees.get(self.head)
        is_density = head and head.kind == "call" and shapes.stem(head.children[0]) in DENSITY_LETTERS
        if not head or not is_density or node.kind != "call":
            return node
        family, *arguments = node.children
        first = head.children[1]
        point = first.children[0].children[0] if first.kind == "given" else first
        name = next(filter(families.find, (family.text, family.text.removeprefix("d"))), "")
        is_word = family.typed != rf"\{name}" and name not in ("f", "t", "F", "exp")
        if not name or not is_word or arguments[0].kind == "given" or repr(arguments[0]) == repr(point):
            return node
        inside = tree("given", tree("list", point), tree("list", *arguments))
        return node._replace(children=(family._replace(text=name), inside))

    def _value(self, node: Node, settings: Settings | None) -> Expr:
        value = self.reader(settings).value(self._as_density(node))
        if holds(value, S.NaN, S.ComplexInfinity):
            raise node.error("This has no value.")
        return value


def _problem(failure: Exception) -> str:
    if isinstance(failure, NotationError):
        return failure.problem
    return str(failure) if isinstance(failure, Error) else "it has no value"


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
