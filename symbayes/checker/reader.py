"""The notation's reader, for what documents write and problems do not: unknown functions, open ranges."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import product

import sympy
from sympy import Add, Basic, Expr, S, Symbol

from symbayes.algebra.build import substitute
from symbayes.algebra.contents import holds, symbols_of
from symbayes.algebra.quantities import Quantity, quantity
from symbayes.algebra.statistics import Prod, Total, index_of
from symbayes.checker.parts import atoms
from symbayes.distributions import family as families
from symbayes.distributions.regions import everywhere
from symbayes.notation import shapes
from symbayes.notation.calls import DENSITY_LETTERS
from symbayes.notation.names import squared, written
from symbayes.notation.operators import KINDS
from symbayes.notation.reader import Reader
from symbayes.notation.scope import at_index
from symbayes.notation.shorthands import point_and_law
from symbayes.notation.syntax import Node, tree
from symbayes.notation.vocabulary import FUNCTIONS, GREEK, QUESTIONS


@dataclass(frozen=True, kw_only=True)
class DocumentReader(Reader):
    """`heads` are the defined functions as they were introduced: ℓ(θ), for a later ∂ℓ/∂θ."""

    heads: Mapping[str, Node] = field(default_factory=dict)

    def number(self, node: Node) -> Expr:
        return super().number(node) if node.text.isdigit() else Symbol(node.text)

    def named(self, node: Node) -> Expr:
        if node.text == "∂":
            raise node.error("This derivative is not read.")
        if node.kind == "index" and node.children[1].kind == "relation":
            raise node.error("This subscript is not read.")
        return super().named(node)

    def value(self, node: Node) -> Expr:
        kind, children = node.kind, node.children
        if kind == "call":
            return self._call(node)
        if kind in ("sum", "integral", "product"):
            return self._across(node)
        if kind == "derivative":
            return self._derivative(node)
        if kind == "power" and _is_a_count(node):
            raise node.error("This may count permutations or combinations.")
        if kind == "power" and (label := _label(children[1])):
            return self._labelled(node, label)
        if kind == "evaluated" and children[1].kind == "absent":
            letters = {symbol.name for symbol in symbols_of(super().value(children[0]))}
            likely = (x for x in (self.integrated, *"xyutzs", "theta") if x in letters)
            return Reader.value(replace(self, integrated=next(likely, self.integrated)), node)
        if kind == "add" and (whole := self._under_a_bar(node)) is not None:
            return whole
        if kind in ("add", "multiply") and len(children) > 2 and children[-2].kind == "dots":
            return self._with_dots(node)
        if kind == "multiply" and (slope := _slashed_derivative(node)):
            return self.value(slope)
        return self.value(children[0]) / 100 if kind == "percent" else super().value(node)

    def _derivative(self, node: Node) -> Expr:
        body, *variables = node.children
        slope = super().value(node._replace(children=(self._dependent(body, variables), *variables)))
        for part in atoms(slope, sympy.Derivative):
            is_elsewhere = holds(part.expr, Quantity) and symbols_of(part.expr).isdisjoint(part.variables)
            if is_elsewhere or any(map(index_of, part.variables)):
                raise node.error("This derivative is not read.")
        return slope

    def _labelled(self, node: Node, label: str) -> Symbol:
        base = super().value(node.children[0])
        if not base.is_Symbol or index_of(base) or "underline" in node.typed:
            raise node.error("This superscript may be a label.")
        return Symbol(f"{base.name}({label})")

    def _under_a_bar(self, node: Node) -> Expr | None:
        """In x - x^2 |_0^1 the bar reaches back over the terms that hold its variable."""
        *terms, last = node.children
        bar = last.items("negate")[0]
        if bar.kind != "evaluated" or "]" in bar.typed:
            return None
        x = bar.children[1].text or self.integrated or "x"
        reached = [t for t in terms if shapes.mentions(t, x) and not any(p.kind in KINDS for p in t.walk())]
        if not reached:
            return None
        own = bar.children[0] if last is bar else tree("negate", bar.children[0])
        whole = bar._replace(children=(tree("add", *reached, own), *bar.children[1:]))
        return Add(*(self.value(term) for term in terms if term not in reached), self.value(whole))

    def _with_dots(self, node: Node) -> Expr:
        """Var(X_1) + ... + Var(X_n), where the first terms are the last at 1, 2, ... or at 0, 1, ..."""
        *first, last = map(self.value, (*node.children[:-2], node.children[-1]))
        sizes = dict.fromkeys(index_of(s) or s.name for s in sorted(symbols_of(last), key=str))
        for size, start in product(map(Symbol, sizes), (1, 0)):
            if all(term == at_index(last, size, str(k)) for k, term in enumerate(first, start)):
                i, is_sum = Symbol("i"), node.kind == "add"
                term = at_index(last, size, "i")
                if start and any(map(index_of, symbols_of(term))):
                    return (Total if is_sum else Prod)(term, i, size)
                return (sympy.Sum if is_sum else sympy.Product)(term, (i, start, size))
        raise node.error("The terms that these dots stand for are not clear.")

    def _dependent(self, body: Node, variables: list[Node]) -> Node:
        """In dy/dx, y is a function of x."""
        if name := written(body):
            if name in self.heads:
                return self.heads[name]
            if name in FUNCTIONS:
                raise body.error("This derivative is not read.")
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
        capital = variable.text.upper() if node.kind == "integral" and variable.kind == "name" else ""
        if capital and shapes.mentions(body, capital) and not shapes.mentions(body, variable.text):
            raise node.error(f"{capital} may stand for {variable.text} in this integral.")
        is_set = lower.text == "in" and node.kind != "product" and upper.kind == "absent"
        if lower.kind not in ("absent", "name", "number") and variable.kind == "absent" and not is_set:
            raise lower.error("This range is not read.")
        if upper.kind != "absent" or node.kind == "product":
            return super().value(node)
        if is_set:
            variable, lower = lower.children[0] if variable.kind == "absent" else variable, lower.children[1]
        name = self.name(variable) or ""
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
        if first.kind == "given" and name == "F":
            return self.unknown_call(node)
        subjects = first.children[0].children if first.kind == "given" else node.children[1:]
        if stem in ("f", "p", "pi") and all(subject.kind == "relation" for subject in subjects):
            return super().value(node._replace(children=(head.become("name", "P"), *node.children[1:])))
        if re.fullmatch(r"[fFM]'*_[A-Z]'*", name) and "'" in name and len(node.children) == 2:
            return self._slope_of(head, first, name)
        below = head.children[1] if head.kind == "index" else None
        if below and stem in ("f", "p") and not (below.text.isupper() and len(head.children) == 2):
            # f_{X|Y}(x | y) is just f(x | y), whose arguments say which density it is.
            letters = {part.text.lower() for part in below.walk() if part.kind == "name"}
            said = {part.text for argument in node.children[1:] for part in argument.walk()}
            return self.unknown_call(node, stem if letters and letters <= said else None)
        is_qualified = below is not None and stem in QUESTIONS and below.text not in GREEK
        if name in DENSITY_LETTERS or is_qualified or (stem in QUESTIONS and head.kind == "accent"):
            return self.unknown_call(node)
        return super().value(node)

    def _slope_of(self, head: Node, point: Node, name: str) -> Expr:
        """F'_X(x) and M_X''(0)."""
        plain = tree(
            "index", head.become("name", name[0]), head.become("name", name.strip("'")[-1]), text="_{"
        )
        x = Symbol("x′")
        curve = self.binding(x.name, x).value(tree("call", plain, point.become("name", x.name), text="("))
        return sympy.Subs(sympy.Derivative(curve, (x, name.count("'")), evaluate=False), x, self.value(point))

    def _named_density(self, node: Node) -> Expr:
        """Gam(x; a, b), which is zero outside its support if x is integrated."""
        point, law = point_and_law(self, node)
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


def _slashed_derivative(node: Node) -> Node | None:
    """d/dθ f and dy/dx, typed with a slash."""
    factors = []
    for child in node.children:
        factors += [child, *(child.children[0].items("multiply")[1:] if child.kind == "reciprocal" else ())]
    for k, factor in enumerate(factors[:-1]):
        sign = factor.children[0].items("multiply")[0].text if factor.kind == "reciprocal" else ""
        if sign in ("d", "∂") and factors[0].text == sign:
            body = factors[1:k] or factors[k + 2 :]
            if not body or (k > 1 and factors[k + 2 :]):
                raise node.error("This derivative is not read.")
            return tree("derivative", shapes.joined("multiply", body), factors[k + 1])
    return None


def _is_a_count(power: Node) -> bool:
    """P^n_k or C^n_k."""
    base, exponent = power.children
    return base.kind == "index" and shapes.stem(base) in ("P", "C") and exponent.text not in ("2", "c", "")


def _label(exponent: Node) -> str | None:
    """The 2 of a^{(2)}, and anything underlined, which is no power."""
    inside = exponent.children[0] if exponent.kind == "group" and len(exponent.children) == 1 else None
    is_marked = exponent.text == "()" or "underline" in exponent.typed
    return inside.text if inside and is_marked and inside.kind in ("number", "name") else None
