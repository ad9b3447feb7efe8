"""From the syntax tree to SymPy."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import pairwise
from typing import Self

import sympy
from sympy import Basic, Expr, Rational, S, Symbol

from symbayes.algebra.build import all_of, call, cases, negative, product, ratio, sum_of
from symbayes.algebra.statistics import Least, Mean, element
from symbayes.notation import calls, operators
from symbayes.notation.arithmetic import applied, checked, raised
from symbayes.notation.dots import UNREAD
from symbayes.notation.names import unbarred, written
from symbayes.notation.ranks import ranked
from symbayes.notation.scope import Scope
from symbayes.notation.syntax import Node

_COMPARISONS = {"=": sympy.Eq, "!=": sympy.Ne, "<": sympy.Lt, ">": sympy.Gt, "<=": sympy.Le, ">=": sympy.Ge}
_UNARY = ("factorial", "abs", "floor", "ceiling")
_CONSTANTS = {"e": S.Exp1, "pi": S.Pi}
_SCIENTIFIC = re.compile(r"(\d+\.\d+) *(?:[×*·]|\\times|\\cdot) *10\^[{(]?([-−]?\d+)[})]?")
INDEX_LETTERS = ("i", "j", "k")


@dataclass(frozen=True)
class Reader:
    """Reads trees in a scope. A subclass may give `unknown_call` a meaning.

    bound: names with a local meaning, such as the variable of an integral.
    indices: the indices of the sums and plates that enclose the tree, by the name that was typed.
    across: inside sum(...), the index at which a bare sample stands for its element.
    integrated: the variable of the last integral, which is that of a following [x^2]_0^1.
    """

    scope: Scope = field(default_factory=Scope)
    bound: Mapping[str, Expr] = field(default_factory=dict)
    indices: Mapping[str, Symbol] = field(default_factory=dict)
    across: Symbol | None = None
    integrated: str | None = None

    def binding(self, name: str, meaning: Expr) -> Self:
        return replace(self, bound={**self.bound, name: meaning})

    def indexing(self, name: str, index: Symbol) -> Self:
        return replace(self, bound={**self.bound, name: index}, indices={**self.indices, name: index})

    def value(self, node: Node) -> Expr:
        """The expression that a tree stands for."""
        kind, children = node.kind, node.children
        if kind in ("name", "index", "accent"):
            return self.named(node)
        if kind == "number":
            return self.number(node)
        if kind == "multiply":
            whole = checked(product(*map(self.value, children)), node)
            if scientific := whole.is_Rational and _SCIENTIFIC.fullmatch(node.typed):
                self.scope.spellings.setdefault(whole, "e".join(scientific.groups()).replace("−", "-"))
            return whole
        if kind == "add":
            return checked(sum_of(*map(self.value, children)), node)
        if kind == "negate":
            return negative(self.value(children[0]))
        if kind == "reciprocal":
            return raised(self.value(children[0]), S.NegativeOne, node)
        if kind == "power":
            return raised(self.value(children[0]), self.value(children[1]), node)
        if kind == "group" and len(children) == 1:
            return self.value(children[0])
        if kind == "call":
            return calls.read(self, node)
        if kind == "infinity":
            return S.Infinity
        if kind in _UNARY or kind == "binomial":
            return applied(kind, [self.value(child) for child in children], node)
        if kind == "root":
            degree = raised(self.value(children[1]), S.NegativeOne, node)
            return raised(self.value(children[0]), degree, node)
        if kind == "ratio":
            return checked(self.value(children[0]) / self.value(children[1]), node)
        if kind == "percent":
            share = self.value(children[0]) / 100
            if children[0].kind == "number":
                self.scope.spellings.setdefault(share, f"{children[0].text}%")
            return share
        if kind == "cases":
            for row in (row for row in children[:-1] if len(row.children) < 2):
                raise row.error("This case needs its condition.")
            return cases(*((self.value(row.children[0]), self.all_of(row.children[1:])) for row in children))
        if kind in operators.KINDS:
            return operators.read(self, node)
        if kind == "dots":
            raise node.error(UNREAD)
        if kind == "relation":
            raise node.error(f"A number is needed here. For an indicator, write I({node.typed}).")
        raise node.error("A single number or expression is needed here.")

    def number(self, node: Node) -> Rational:
        if node.text.isdigit():
            return ratio(int(node.text))
        value = Rational(*Fraction(node.text).as_integer_ratio())
        if value.q > 1:
            self.scope.spellings.setdefault(value, node.text)
        return value

    # Names

    def name(self, node: Node) -> str | None:
        spelling = written(node)
        return spelling and self.scope.name(spelling)

    def named(self, node: Node) -> Expr:
        if vector := self.vector(node):
            return self.element(vector, node)
        name = self.name(node)
        if name is None:
            raise node.error("Only a name can carry a subscript or an accent.")
        if name in self.bound:
            return self.bound[name]
        if name not in self.scope.declared:
            if name in _CONSTANTS:
                return _CONSTANTS[name]
            if (statistic := self.statistic(node, name)) is not None:
                return statistic
        if self.across is not None and name in self.scope.vectors:
            return self.scope.lookup(element(name, self.across))
        return self.scope.lookup(Symbol(name))

    def vector(self, node: Node) -> str | None:
        """The y of y[i], y[2] or y_i, where the subscript picks an element and is not part of a name."""
        if node.kind != "index":
            return None
        base, *below = node.children
        name = self.name(base)
        if node.text == "[":
            return name
        if any(part.kind == "name" and part.text in self.indices for s in below for part in s.walk()):
            spelled_out = below[0].kind == "multiply" and len(below[0].children) > 2
            return None if spelled_out else name
        if name not in self.scope.vectors or self.name(node) in self.scope.declared:
            return None
        plate, first = self.scope.vectors[name], below[0].text
        is_place = first in (*INDEX_LETTERS, plate.index.name, str(plate.size)) or first.isdigit()
        return name if is_place and first != "0" and len(below) == 1 else None

    def element(self, vector: str, node: Node) -> Expr:
        index = self.value(node.children[1])
        if vector in self.scope.declared and vector not in self.scope.vectors:
            raise node.error(
                f"{vector} is declared without an index. For a sample, write {vector}[i] ~ ..., i = 1..n."
            )
        if len(node.children) > 2 or not (index.is_Symbol or index.is_Integer) or "[" in str(index):
            raise node.error(f"An index is one letter or a whole number, as in {vector}[i] or {vector}[2].")
        if index.is_Integer:
            size = self.scope.vectors[vector].size if vector in self.scope.vectors else S.Infinity
            if index < 1 or (size.is_Integer and index > size):
                ending = f" to {size}" if size.is_Integer else ""
                raise node.error(f"There is no {vector}[{index}]: the elements count from 1{ending}.")
        return self.scope.lookup(element(vector, index))

    def statistic(self, node: Node, name: str) -> Expr | None:
        """ybar and x_{(n)}, where the letter names a sample."""
        sample = name
        if node.kind == "index" and node.children[1].text == "()":
            sample = self.name(node.children[0]) or ""
        elif "bar" in name:
            sample = self.scope.name(unbarred(name))
        plate = self.scope.vectors.get(sample) if sample != name else None
        if plate is None:
            return None
        member = self.scope.lookup(element(sample, plate.index))
        if "(" in name:
            return ranked(Least(member, *plate), self.value(node.children[1]), node)
        return Mean(member, *plate)

    def variable(self, node: Node) -> Symbol:
        """A symbol itself, never its value: the variable of an integral, say."""
        node = node.bare()
        if vector := self.vector(node):
            return element(vector, self.value(node.children[1]))
        if name := self.name(node):
            return Symbol(name)
        raise node.error("A name is needed here.")

    def unknown_call(self, node: Node) -> Expr:
        raise calls.unknown(node)

    # Events

    def event(self, node: Node) -> Basic:
        """Comparisons and event symbols under And, Or and Not."""
        node = node.bare()
        kind, children = node.kind, node.children
        if kind == "relation":
            links = zip(node.text.split(), pairwise(children), strict=True)
            return all_of(*[self.comparison(sign, left, right) for sign, (left, right) in links])
        if (
            kind == "multiply"
            and " " in node.typed
            and any(len(c.text) > 1 and c.text.isalpha() for c in children)
        ):
            raise node.error(
                f'Put a name of several words in quotes, as in "{node.typed}", or use and, or, not.'
            )
        if kind in ("and", "multiply", "list") or (kind == "group" and node.text == "()"):
            return self.all_of(children)
        if kind == "or":
            return sympy.Or(*[self.event(child) for child in children])
        if kind == "otherwise":
            return S.true
        is_complement = kind == "power" and children[1].text in ("c", "C")
        if kind == "not" or is_complement or (kind == "accent" and node.text in ("bar", "prime")):
            return sympy.Not(self.event(children[0]))
        if kind == "power" and children[1].text in ("+", "-"):
            return self.scope.lookup(Symbol(f"{self.variable(children[0])}{children[1].text}"))
        if kind in ("name", "index", "accent"):
            symbol = self.variable(node)
            self.scope.order[symbol] = None
            return symbol
        needed = "An event is needed here: a name such as D, or a comparison such as X > 2."
        raise node.error(UNREAD if kind == "dots" else needed)

    def all_of(self, nodes: tuple[Node, ...]) -> Basic:
        return all_of(*[self.event(node) for node in nodes])

    def comparison(self, sign: str, left: Node, right: Node) -> Basic:
        if sign == "in" or right.kind == "range":
            return self.membership(self.value(left), right)
        if sign not in _COMPARISONS:
            raise right.error(f"An event compares with =, !=, <, <=, > or >=, not with {sign}.")
        return call(_COMPARISONS[sign], self.value(left), self.value(right))

    def membership(self, x: Expr, among: Node) -> Basic:
        """That x is in an interval, a list of values, or a range of whole steps."""
        if among.bare().kind in ("range", "ratio"):
            lower, upper = self.ends(among.bare())
            steps = [
                call(sympy.Ge, x, lower),
                call(sympy.Le, x, upper) if upper is not S.Infinity else S.true,
            ]
            return all_of(*steps, call(sympy.Eq, x - lower, call(sympy.floor, x - lower)))
        if among.kind == "group" and among.text != "{}" and len(among.children) == 2:
            lower, upper = map(self.value, among.children)
            above = call(sympy.Ge if among.text[0] == "[" else sympy.Gt, x, lower)
            below = call(sympy.Le if among.text[1] == "]" else sympy.Lt, x, upper)
            return all_of(*[c for c, end in ((above, lower), (below, upper)) if abs(end) is not S.Infinity])
        return sympy.Or(*[call(sympy.Eq, x, self.value(value)) for value in among.items("group")])

    def ends(self, node: Node) -> tuple[Expr, Expr]:
        """The first and last of a range, whose values rise by one."""
        *first, last = map(self.value, node.children)
        if any(later - earlier != 1 for earlier, later in pairwise(first)):
            raise node.error("A range rises in steps of 1.")
        return first[0], last
