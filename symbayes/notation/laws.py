"""What stands after a `~`: a family, a truncation, a mixture or a table."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from sympy import Expr, Symbol

from symbayes.algebra.facts import Facts
from symbayes.algebra.statistics import element
from symbayes.distributions import family as families
from symbayes.distributions.distribution import Distribution
from symbayes.distributions.mixture import Mixture
from symbayes.distributions.spelling import spread_keyword
from symbayes.distributions.table import Table
from symbayes.distributions.truncated import Truncated
from symbayes.distributions.vectors import LONGEST, VectorFamily
from symbayes.models.model import Plate
from symbayes.notation.names import squared, written
from symbayes.notation.syntax import Node, blaming, suggestion

if TYPE_CHECKING:
    from symbayes.notation.reader import Reader

_COMBINATORS = ("Truncated", "Mixture")
_OPENS_A_SET = re.compile(r"\}? *(?:\\left)?\\?\{(?! *(?:\\left)?[(\[])")
_READ_TWO_WAYS = {
    "b": " Write Binomial or Beta.",
    "hgeom": " Write Hypergeometric(N, K, n), for n draws from N items of which K are successes.",
}
_USAGE = (
    "a family such as Gamma(a, rate=b), a table such as {0: 1/4, 1: 3/4}, or Mixture([w, 1-w], [..., ...]). "
    "A function of a variable is a statement of its own, as in Y = 2*X + 3"
)


def call_of(node: Node) -> tuple[Node, str, list[Node], dict[str, Node]] | None:
    """The head, name, arguments and keyword arguments of a family as people write it: t_ν and χ²(k) too."""
    node = node.bare()
    if node.kind == "multiply" and len(node.children) == 2 and node.children[1].kind == "group":
        head, arguments = node.children[0], list(node.children[1].children)
    elif node.kind == "call" or (node.kind == "index" and node.text == "["):
        head, *arguments = node.children
    else:
        head, arguments = node, []
    base = squared(head) or head
    if base.kind == "index" and written(base.children[0]) in ("t", "chi", "F"):
        base, arguments = base.children[0], [*base.children[1:], *arguments]
    name = written(base)
    if name is None or not arguments:
        return None
    if arguments[0].kind == "given":
        arguments = [item for side in arguments[0].children for item in side.children]
    keywords: dict[str, Node] = {}
    for argument in (a for a in arguments if a.kind == "relation"):
        keyword = written(argument.children[0])
        if argument.text != "=":
            raise argument.error("A range follows a comma, as in p(x) = 2*x, 0 < x < 1.")
        if keyword is None or keyword in keywords:
            raise argument.error("A keyword is given once, as in rate=b.")
        keywords[keyword] = argument.children[1]
    name = name.replace(" ", "") + "2" * (squared(head) is not None)
    return head, name, [a for a in arguments if a.kind != "relation"], keywords


def _whole_range(node: Node, reader: Reader) -> list[Node]:
    """The ends of U{1, 6}, U{1, ..., 6} and Uniform(1..6), which are discrete."""
    head, *arguments = node.children if node.kind in ("call", "multiply") else (node,)
    if not arguments or families.find(written(head) or "") is not families.find("Uniform"):
        return []
    if len(arguments) == 1 and (inside := arguments[0].bare()).kind == "range":
        reader.ends(inside)
        return [inside.children[0], inside.children[-1]]
    in_braces = _OPENS_A_SET.match(node.source, head.end)
    ends = [end for argument in arguments for end in argument.items("group")]
    return ends if in_braces and len(ends) == 2 else []


@dataclass(frozen=True)
class Laws:
    """Builds distributions from trees, with what is `known` of the symbols."""

    reader: Reader
    known: Facts

    def distribution(self, node: Node, variable: Symbol | None = None) -> Distribution:
        with blaming(node):
            if node.kind == "group" and all(row.kind == "ratio" for row in node.children):
                built = Table([tuple(map(self.reader.value, row.children)) for row in node.children])
            elif ends := _whole_range(node, self.reader):
                return self.named(node, "DiscreteUniform", ends, {}, variable)
            elif (parts := call_of(node)) is None:
                raise node.error(f"A distribution is needed here: {_USAGE}.")
            elif parts[1].title() in _COMBINATORS:
                built = self.combined(node, parts[1].title(), *parts[2:])
            else:
                return self.named(*parts, variable)
            return built.at(variable) if variable else built

    def combined(
        self, node: Node, name: str, arguments: list[Node], keywords: dict[str, Node]
    ) -> Distribution:
        if name == "Mixture":
            if len(arguments) != 2 or keywords or arguments[1].kind != "group":
                raise node.error("Write Mixture([w, 1-w], [Beta(a, b), Beta(c, d)]).")
            return Mixture(
                self.vector(arguments[0]), [self.distribution(part) for part in arguments[1].children]
            )
        ends = dict(zip(("lower", "upper"), arguments[1:], strict=False))
        if len(arguments) not in (1, 2, 3) or not keywords.keys() <= {"lower", "upper"} - ends.keys():
            raise node.error("Write Truncated(Normal(0, 1), a, b), or give just lower=a or upper=b.")
        cuts = {end: self.reader.value(cut) for end, cut in (ends | keywords).items()}
        return Truncated(self.distribution(arguments[0]), **cuts, known=self.known)

    def named(
        self, head: Node, name: str, arguments: list[Node], keywords: dict[str, Node], variable: Symbol | None
    ) -> Distribution:
        family = families.find(name)
        if family is None:
            mend = _READ_TWO_WAYS.get(name.lower()) or suggestion(name, (*families.names(), *_COMBINATORS))
            raise head.error(
                f"There is no family called {name}.{mend or ' State its density: p(x) = ..., x > 0.'}"
            )
        named: dict[str, Any] = {
            keyword: written(value) or value.typed if keyword == "counts" else self.argument(value)
            for keyword, value in keywords.items()
        }
        settings = self.reader.scope.settings
        readings = {
            key: stated for key in ("normal", "gamma", "geometric") if (stated := getattr(settings, key))
        }
        values: list[Any]
        if isinstance(family, VectorFamily) and arguments:
            count = len(family.spellings[0].parameters) - 2
            scalars, components = arguments[:count], arguments[count:]
            vector = (
                self.vector(components[0]) if len(components) == 1 else [*map(self.reader.value, components)]
            )
            values = [*map(self.reader.value, scalars), vector]
            if isinstance(vector, Symbol):
                plate = self.reader.scope.vectors.get(vector.name)
                named.setdefault("size", plate.size if plate else self.reader.scope.lookup(Symbol("K")))
        else:
            values = [self.reader.value(argument) for argument in arguments]
            if family.name == "StudentT" and len(arguments) == 3 and (root := squared(arguments[-1])):
                raise arguments[-1].error(f"This is the scale, and not its square. Write scale={root.typed}.")
            if family.reading == "normal" and arguments and not keywords and not settings.normal:
                readings |= self.spread_as_typed(arguments[-1])
        return family.build(values, named, variable=variable, readings=readings, known=self.known)

    def spread_as_typed(self, spread: Node) -> dict[str, str]:
        """Whether a normal's spread is a variance or an sd shows in its letters, before they get values."""
        if squared(spread):
            return {"normal": "variance"}
        scope = replace(self.reader.scope, values={}, order={})
        typed = replace(self.reader, scope=scope).value(spread)
        if typed == self.reader.value(spread):
            return {}
        return {"normal": spread_keyword("Normal", [Symbol("mu"), typed])}

    def argument(self, node: Node) -> Any:
        return (
            self.vector(node) if node.kind == "group" and len(node.children) > 1 else self.reader.value(node)
        )

    def vector(self, node: Node) -> Expr | list[Expr]:
        """The components, or the name of a vector whose length is a letter."""
        if node.kind == "group" and len(node.children) > 1:
            return [self.reader.value(component) for component in node.children]
        node = node.bare()
        if node.kind == "sample":
            first, last = node.children
            name = self.reader.variable(first.children[0]).name
            if last.kind != "index":
                raise node.error("A vector is written a_1, ..., a_K.")
            self.reader.scope.vectors.setdefault(
                name, Plate(Symbol("k"), self.reader.value(last.children[1]))
            )
            node = first.children[0]
        name = self.reader.name(node) or ""
        plate = self.reader.scope.vectors.get(name)
        if plate and plate.size.is_Integer and plate.size <= LONGEST:
            return [self.reader.scope.lookup(element(name, k + 1)) for k in range(plate.size)]
        return Symbol(name) if plate else self.reader.value(node)
