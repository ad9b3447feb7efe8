"""What a side may mean, as SymPy expressions.

A decimal is read as a symbol named by its digits, so that its rounding can be allowed for. A function that
the notation does not know is a `Quantity` whose kind ends in `()`.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Set
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import lru_cache
from itertools import islice, product

import sympy
from sympy import Add, Basic, Expr, Rational, S, Symbol

from symbayes.algebra.build import substitute
from symbayes.algebra.facts import Facts
from symbayes.algebra.quantities import Quantity, quantity
from symbayes.algebra.statistics import Prod, Statistic, Total, index_of, vector_of
from symbayes.checker.chains import Chain
from symbayes.distributions import family as families
from symbayes.distributions.regions import everywhere
from symbayes.errors import Error
from symbayes.models.model import Plate
from symbayes.notation import shapes
from symbayes.notation.calls import DENSITY_LETTERS
from symbayes.notation.laws import Laws
from symbayes.notation.names import squared, written
from symbayes.notation.operators import KINDS
from symbayes.notation.parser import parse, readings
from symbayes.notation.reader import Reader
from symbayes.notation.reading import Reading
from symbayes.notation.runs import resolve
from symbayes.notation.scope import Scope, at_index
from symbayes.notation.syntax import Node, NotationError, tree
from symbayes.notation.tokens import tokenize
from symbayes.notation.vocabulary import FUNCTIONS, GREEK, QUESTIONS, words
from symbayes.settings import Settings

LONGEST_SIDE = 3000
MOST_READINGS = 8
FAILURES = (Error, ArithmeticError, LookupError, ValueError, TypeError, RecursionError)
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


def is_decimal(expr: Basic) -> bool:
    return (
        expr.is_Symbol and expr.name[0] in "0123456789." and not expr.name.isdigit() and " " not in expr.name
    )


@lru_cache(maxsize=4096)
def decimals(*exprs: Basic) -> list[Symbol]:
    return sorted({s for expr in exprs for s in expr.free_symbols if is_decimal(s)}, key=str)


def exactly(expr: Basic) -> Basic:
    """With numbers for its decimals."""
    return substitute(expr, {d: Rational(*Fraction(d.name).as_integer_ratio()) for d in decimals(expr)})


@lru_cache(maxsize=4096)
def names(expr: Basic) -> frozenset[str]:
    """The letters on which an expression depends, less the indices and sizes of its samples."""
    statistics = expr.atoms(Statistic)
    unseen = {s.name for statistic in statistics for s in (statistic.index, *statistic.size.free_symbols)}
    unseen |= {index_of(s) for s in expr.free_symbols}
    return frozenset(vector_of(s) for s in expr.free_symbols if not is_decimal(s)) - unseen


def function_name(expr: Basic) -> str | None:
    """The f of an unknown f(x)."""
    return expr.kind[:-2] if isinstance(expr, Quantity) and expr.kind.endswith("()") else None


def is_density(expr: Basic) -> bool:
    return function_name(expr) in ("p", "f", "pi", "xi")


@dataclass(frozen=True, kw_only=True)
class _Reader(Reader):
    """`heads` are the defined functions as they were introduced: ℓ(θ), for a later ∂ℓ/∂θ."""

    heads: Mapping[str, Node] = field(default_factory=dict)

    def number(self, node: Node) -> Expr:
        return super().number(node) if node.text.isdigit() else Symbol(node.text)

    def value(self, node: Node) -> Expr:
        if node.kind == "call":
            return self._call(node)
        if node.kind in ("sum", "integral", "product"):
            return self._across(node)
        if node.kind == "derivative":
            body, *variables = node.children
            body = self._dependent(body, variables)
            slope = super().value(node._replace(children=(body, *variables)))
            for part in slope.atoms(sympy.Derivative):
                is_elsewhere = part.expr.has(Quantity) and part.expr.free_symbols.isdisjoint(part.variables)
                if is_elsewhere or any(map(index_of, part.variables)):
                    raise node.error("This derivative is not read.")
            return slope
        if node.kind == "power" and (label := _label(node.children[1])):
            base = super().value(node.children[0])
            if not base.is_Symbol or index_of(base) or "underline" in node.typed:
                raise node.error("This superscript may be a label.")
            return Symbol(f"{base.name}({label})")
        if node.kind == "evaluated" and node.children[1].kind == "absent":
            letters = names(super().value(node.children[0]))
            likely = [x for x in (self.integrated, *"xyutzs", "theta") if x in letters] or [self.integrated]
            return (
                Reader.value(replace(self, integrated=likely[0]), node) if likely[0] else super().value(node)
            )
        if node.kind == "add" and (bar := node.children[-1].items("negate")[0]).kind == "evaluated":
            # In x - x^2 |_0^1 the bar reaches back over the terms that hold its variable.
            x = bar.children[1].text or self.integrated or "x"
            loose = [t for t in node.children[:-1] if shapes.mentions(t, x) and not any(p.kind in KINDS for p in t.walk())]
            if loose and "]" not in bar.typed:
                last = bar.children[0] if node.children[-1] is bar else tree("negate", bar.children[0])
                whole = bar._replace(children=(tree("add", *loose, last), *bar.children[1:]))
                return Add(*(self.value(t) for t in node.children[:-1] if t not in loose), self.value(whole))
        if node.kind in ("add", "multiply") and len(node.children) > 2 and node.children[-2].kind == "dots":
            return self._with_dots(node)
        if node.kind == "percent":
            return self.value(node.children[0]) / 100
        return super().value(node)

    def _with_dots(self, node: Node) -> Expr:
        """Var(X_1) + ... + Var(X_n), where the first terms are the last at 1, 2, ... or at 0, 1, ..."""
        *first, _, last = (child if child.kind == "dots" else self.value(child) for child in node.children)
        sizes = dict.fromkeys(index_of(s) or s.name for s in sorted(last.free_symbols, key=str))
        for size, start in product(map(Symbol, sizes), (1, 0)):
            if all(term == at_index(last, size, str(k)) for k, term in enumerate(first, start)):
                i, is_sum = Symbol("i"), node.kind == "add"
                term = at_index(last, size, "i")
                if start and any(map(index_of, term.free_symbols)):
                    return (Total if is_sum else Prod)(term, i, size)
                return (sympy.Sum if is_sum else sympy.Product)(term, (i, start, size))
        raise node.error("The terms that these dots stand for are not clear.")

    def _dependent(self, body: Node, variables: list[Node]) -> Node:
        """In dy/dx, y is a function of x."""
        if name := written(body):
            if name in self.heads:
                return self.heads[name]
            return body if name == written(variables[0]) else tree("call", body, *variables, text="(")
        if body.kind in ("group", "negate") or (
            body.kind == "call" and body.children[0].text in ("log", "ln")
        ):
            *before, last = body.children
            is_variable = written(last) in {part.text for v in variables for part in v.walk()}
            return (
                body if is_variable else body._replace(children=(*before, self._dependent(last, variables)))
            )
        return body

    def _across(self, node: Node) -> Expr:
        """Over a set. An integral with no limits stands for that over the whole range, sum or not."""
        body, variable, lower, upper = node.children
        if node.kind == "integral" and variable.kind == "group" and not squared(variable):
            # With d(2x), the limits are still those of x.
            name = next((x for x in "xzuvwyt" if shapes.mentions(variable, x)), "")
            x = variable.become("name", name) if name else variable
            slope = tree("derivative", variable, x)
            return super().value(node._replace(children=(tree("multiply", body, slope), x, lower, upper)))
        is_set = lower.text == "in" and node.kind != "product" and upper.kind == "absent"
        if lower.kind not in ("absent", "name", "number") and variable.kind == "absent" and not is_set:
            raise lower.error("This range is not read.")
        if upper.kind != "absent" or node.kind == "product":
            return super().value(node)
        if is_set:
            variable, lower = lower.children[0] if variable.kind == "absent" else variable, lower.children[1]
        name = self.name(variable)
        is_index = any(part.kind == "index" and part.children[1].text == name for part in body.walk())
        if is_set and (is_index or not name):
            raise lower.error("This range is not read.")
        if not name or is_index or lower.kind not in ("absent", "name", "group"):
            return super().value(node)
        x = Symbol(name)
        if lower.kind == "group" and lower.text == "{}" and node.kind == "sum":
            return Add(*(self.binding(name, self.value(v)).value(body) for v in lower.children))
        inside = self.binding(name, x).value(body)
        whole_line = lower.text == "R" and node.kind == "integral"
        return sympy.Integral(inside, (x, -S.Infinity, S.Infinity) if whole_line else x)

    def _call(self, node: Node) -> Expr:
        head, first, *_ = node.children
        name, stem = written(head) or "", shapes.stem(head) or ""
        if first.kind == "given" and stem not in ("F", "f") and families.find(name):
            return self._named_density(node)
        subjects = first.children[0].children if first.kind == "given" else node.children[1:]
        if stem in ("f", "p", "pi") and all(subject.kind == "relation" for subject in subjects):
            return super().value(node._replace(children=(head.become("name", "P"), *node.children[1:])))
        if order := name.count("'") * bool(re.fullmatch(r"[fFM]'*_[A-Z]'*", name) and len(node.children) == 2):
            plain = tree("index", head.become("name", stem), head.become("name", name.strip("'")[-1]), text="_{")
            x, at = Symbol("x′"), self.value(first)
            curve = self.binding(x.name, x).value(tree("call", plain, first.become("name", x.name), text="("))
            return sympy.Subs(sympy.Derivative(curve, (x, order), evaluate=False), x, at)
        below = head.children[1] if head.kind == "index" else None
        if (
            below is not None
            and stem in ("f", "p")
            and not (below.text.isupper() and len(head.children) == 2)
        ):
            letters = [part.text.lower() for part in below.walk() if part.kind == "name"]
            said = [
                part.text for argument in node.children[1:] for part in argument.walk() if part.kind == "name"
            ]
            return self.unknown_call(node, stem if letters and set(letters) <= set(said) else None)
        is_qualified = below is not None and stem in QUESTIONS and below.text not in GREEK
        if name in DENSITY_LETTERS or is_qualified or (stem in QUESTIONS and head.kind == "accent"):
            return self.unknown_call(node)
        return super().value(node)

    def _named_density(self, node: Node) -> Expr:
        """Gam(x; a, b), which is zero outside its support if x is integrated."""
        point, *parameters = (item for side in node.children[1].children for item in side.children)
        law = Laws(self, Facts()).distribution(tree("call", node.children[0], *parameters, over=[node]))
        if len(law.variables) != 1 or not law.pieces:
            raise node.error("The density of a vector is not read.")
        is_bound = any(part.text in self.bound for part in point.walk() if part.kind == "name")
        density = everywhere(law.pieces, law.variables, law.variables) if is_bound else law.formula
        return substitute(density, {law.variable: self.value(point)})

    def unknown_call(self, node: Node, name: str | None = None) -> Expr:
        head, *arguments = node.children
        given: list[Node] = []
        if arguments[0].kind == "given":
            arguments, given = (list(side.children) for side in arguments[0].children)
        name = name or self.name(head)
        if not name:
            return super().unknown_call(node)
        return quantity(f"{name}()", *map(self.operand, arguments), given=map(self.operand, given))

    def operand(self, node: Node) -> Basic:
        if node.kind == "sample":
            return self.variable(node.children[0].children[0])
        return self.event(node) if node.bare().kind in ("relation", "and", "or", "not") else self.value(node)


class Language:
    """How the sides of one chain are read, given the `samples` and the function `heads` met so far."""

    def __init__(
        self, chain: Chain, samples: Mapping[str, Expr], heads: Mapping[str, Node], course: Settings
    ):
        self.heads, self.course = heads, course
        self.latex, self.head = chain.formula.latex, chain.sides[0].text
        bare = {name for side in chain.sides for name in self._bare_names(side.text)}
        functions = (_FUNCTION_LETTERS - bare) | (heads.keys() - bare - {"p"}) | ({"ell"} & heads.keys())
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
            elif part.kind in ("add", "multiply") and len(part.children) > 2 and part.children[-2].kind == "dots":
                for inner in (p for p in part.children[-1].walk() if p.kind == "index" and p.children[1].kind == "name"):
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

    def reader(self, settings: Settings | None = None) -> _Reader:
        vectors = {name: Plate(Symbol("i"), size) for name, size in self.samples.items()}
        scope = Scope(settings or self.course, declared=set(self.declared), vectors=vectors)
        scope.dnorm_takes_variance = settings is not None and settings.normal == "variance"
        return _Reader(scope, integrated=self.integrated, heads=self.heads)

    def first(self, text: str) -> Expr:
        """The likeliest meaning."""
        if text not in self._first:
            try:
                self._first[text] = self._value(self.tree(text), None)
            except FAILURES as failure:
                problem = failure.problem if isinstance(failure, NotationError) else str(failure)
                others = self.meanings(text) if text in self._trees else []
                self._first[text] = others[0] if others else problem if isinstance(failure, Error) else "it has no value"
        if isinstance(found := self._first[text], str):
            raise Unreadable(found)
        return found

    def meanings(self, text: str) -> list[Expr]:
        """Under each ambiguity of the notation, and each convention for a density that is written by name."""
        if text not in self._meanings:
            found: dict[Expr, None] = {}
            with suppress(*FAILURES):
                self.tree(text)
                for node in islice(filter(_is_plausible, readings(text, self.reading)), MOST_READINGS):
                    for settings in (None, *_CONVENTIONS) if _names_a_family(self._as_density(node)) else (None,):
                        with suppress(*FAILURES):
                            found[self._value(node, settings)] = None
            self._meanings[text] = list(found)
        return self._meanings[text]

    def _as_density(self, node: Node) -> Node:
        """After p(θ | y), a side that is only Beta(a, b) or dbeta(a, b) is that density at θ."""
        head = self._trees.get(self.head)
        if not head or node.kind != "call" or head.kind != "call" or shapes.stem(head.children[0]) not in DENSITY_LETTERS:
            return node
        family, *arguments = node.children
        first = head.children[1]
        point = first.children[0].children[0] if first.kind == "given" else first
        name = next((n for n in (family.text, family.text[1:] * (family.text[:1] == "d")) if families.find(n)), "")
        is_word = family.typed != rf"\{name}" and name not in ("f", "t", "F")
        if not name or not is_word or arguments[0].kind == "given" or repr(arguments[0]) == repr(point):
            return node
        inside = tree("given", tree("list", point), tree("list", *arguments))
        return node._replace(children=(family._replace(text=name), inside))

    def _value(self, node: Node, settings: Settings | None) -> Expr:
        value = self.reader(settings).value(self._as_density(node))
        if value.has(S.NaN, S.ComplexInfinity):
            raise node.error("This has no value.")
        return value


def _is_plausible(node: Node) -> bool:
    """A sum runs past a plus sign only where its index does."""
    sums = (part.children for part in node.walk() if part.kind in ("sum", "product") and part.children[0].kind == "add")
    return all(
        body.source[: body.start].rstrip().endswith("{")
        or any(shapes.mentions(term, index.text or "i") for term in body.children[1:])
        for body, index, *_ in sums
    )


def _label(exponent: Node) -> str | None:
    """The 2 of a^{(2)}, and anything underlined, which is no power."""
    inside = exponent.children[0] if exponent.kind == "group" and len(exponent.children) == 1 else None
    is_marked = exponent.text == "()" or "underline" in exponent.typed
    return inside.text if inside and is_marked and inside.kind in ("number", "name") else None


def _names_a_family(node: Node) -> bool:
    calls = (part.children for part in node.walk() if part.kind == "call")
    return any(
        head.text.endswith("norm") or (first.kind == "given" and families.find(written(head) or ""))
        for head, first, *_ in calls
    )


def bound_names(expr: Basic) -> Iterator[Symbol]:
    """The variables of its integrals, sums, limits and derivatives."""
    for part in expr.atoms(sympy.Integral, sympy.Sum, sympy.Product, sympy.Derivative, sympy.Subs):
        yield from part.variables
    yield from (part.args[1] for part in expr.atoms(sympy.Limit, Statistic))
