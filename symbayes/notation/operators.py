"""Sums, products, integrals, limits and derivatives, left unevaluated."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import sympy
from sympy import Expr, S, Symbol

from symbayes.algebra.contents import symbols_of
from symbayes.algebra.statistics import Prod, Statistic, Total, index_of
from symbayes.models.model import Plate
from symbayes.notation import ranks
from symbayes.notation.arithmetic import raised
from symbayes.notation.names import square_name, squared
from symbayes.notation.scope import loose_elements
from symbayes.notation.syntax import Node

if TYPE_CHECKING:
    from symbayes.notation.reader import Reader

KINDS = ("sum", "product", "integral", "limit", "derivative", "evaluated")


def read(reader: Reader, node: Node) -> Expr:
    if node.kind in ("sum", "product"):
        return _iterated(reader, node)
    body, variable, *others = node.children
    if variable.kind == "absent" and node.kind == "evaluated":
        letters = sorted(symbol.name for symbol in symbols_of(reader.value(body)))
        if name := reader.integrated or (letters[0] if len(letters) == 1 else None):
            variable = variable.become("name", name)
    if variable.kind == "absent":
        example = r"\int_0^1 x \, dx" if node.kind == "integral" else "[x^2]_{x=0}^{1}"
        raise node.error(f"This does not say what its variable is. Write it as in {example}.")
    if node.kind == "derivative":
        return _derivative(reader, body, node.children[1:])
    inner, x = _binding(reader, variable)
    value = inner.value(body)
    if node.kind == "limit":
        return sympy.Limit(value, x, reader.value(others[0]))
    ends = [reader.value(end) for end in others if end.kind != "absent"]
    if node.kind == "integral":
        if len(ends) == 1:
            raise node.error("An integral needs both of its limits.")
        return sympy.Integral(value, (x, *ends))
    if len(ends) == 2:
        return sympy.Limit(value, x, ends[1], "-") - sympy.Limit(value, x, ends[0], "+")
    if not ends:
        raise node.error("This needs the point at which it is taken.")
    return sympy.Subs(value, x, ends[0])


def _binding(reader: Reader, variable: Node) -> tuple[Reader, Symbol]:
    """The variable of an integral or derivative. Where it is σ², σ is the root of a symbol `sigma2`."""
    root = squared(variable)
    name = reader.variable(root or variable).name
    x = Symbol(square_name(name) if root else name)
    return reader.binding(name, raised(x, S.Half, variable) if root else x), x


def _derivative(reader: Reader, body: Node, variables: tuple[Node, ...]) -> Expr:
    """With respect to σ², the result is in σ again, as its neighbours are."""
    inner, symbols, squares = reader, [], {}
    for variable in variables:
        inner, x = _binding(inner, variable)
        symbols.append(x)
        if (outside := reader.value(variable)) != x:
            squares[x] = outside
    slope = sympy.Derivative(inner.value(body), *symbols, evaluate=False)
    return sympy.Subs(slope, tuple(squares), tuple(squares.values())) if squares else slope


def _iterated(reader: Reader, node: Node) -> Expr:
    """Over a sample, a statistic. Over anything else, SymPy's Sum or Product."""
    body, variable, lower, upper = node.children
    statistic = Total if node.kind == "sum" else Prod
    subscripts = [part.children[1].text for part in body.walk() if part.kind == "index"]
    if variable.kind == "absent":
        name = next((s for s in subscripts if s.isalpha() and s not in reader.indices), None)
        if name is None:
            return over_sample(reader, statistic, body)
    else:
        name = reader.variable(variable).name
    inner = reader.indexing(name, Symbol(name))
    plate = _plate_within(inner, body, name)
    if plate and plate.index not in reader.indices.values():
        inner = reader.indexing(name, plate.index)
    index, value = inner.indices[name], inner.value(body)
    has_elements = any(index_of(symbol) == index.name for symbol in symbols_of(value))
    if "absent" in (lower.kind, upper.kind) and not has_elements:
        raise node.error(r"This needs its limits, as in \sum_{k=0}^{n}.")
    first = S.One if lower.kind == "absent" else reader.value(lower)
    last = reader.value(upper) if upper.kind != "absent" else plate.size if plate else Symbol("n")
    if not has_elements:
        return (sympy.Sum if statistic is Total else sympy.Product)(value, (index, first, last))
    if first != 1 or last is S.Infinity:
        raise node.error("A sum or product over a sample runs from 1 to its size.")
    if plate and (last - plate.size).is_positive:
        raise node.error(f"The sample has only {plate.size} members.")
    return statistic(value, index, last)


def _plate_within(reader: Reader, body: Node, index: str) -> Plate | None:
    elements = (part for part in body.walk() if part.kind == "index" and part.children[1].text == index)
    return next(filter(None, (reader.scope.vectors.get(reader.vector(e) or "") for e in elements)), None)


def samples_in(reader: Reader, body: Node) -> dict[str, Plate]:
    """The samples that a tree names, outside any statistic of its own."""
    head = body.children[0].text if body.kind == "call" else ""
    if head in ranks.NAMES or (head in ("sum", "mean", "max", "min") and len(body.children) == 2):
        return {}
    name = reader.vector(body) or reader.name(body)
    if name is not None:
        return {name: reader.scope.vectors[name]} if name in reader.scope.vectors else {}
    return {name: plate for child in body.children for name, plate in samples_in(reader, child).items()}


def over_sample(reader: Reader, statistic: type[Statistic], body: Node) -> Expr:
    """sum(log(y)), max(y) and the like."""
    samples = samples_in(reader, body)
    if not samples:
        raise body.error("There is no sample here. Declare one, as in y[i] ~ Poisson(lam), i = 1..n.")
    plate, *others = samples.values()
    if any(other.size != plate.size for other in others):
        raise body.error(f"The samples {' and '.join(samples)} differ in size.")
    inner = replace(reader, across=plate.index)
    for part in body.walk():
        if (
            inner.vector(part)
            and part.children[1].text.isalpha()
            and part.children[1].text not in reader.indices
        ):
            inner = inner.indexing(part.children[1].text, plate.index)
    summand = inner.value(body)
    if not loose_elements(summand) and any(index_of(x).isdigit() for x in symbols_of(summand)):
        raise body.error(f"This is one member. For the whole sample, write {next(iter(samples))}.")
    return statistic(summand, *plate)
