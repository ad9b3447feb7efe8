"""A name with arguments: a function, a statistic of a sample, or a question such as E[X | Y]."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import sympy
from sympy import Basic, Expr, S, Symbol

from symbayes.algebra.build import call, cases, substitute
from symbayes.algebra.contents import symbols_of
from symbayes.algebra.quantities import AT_A_POINT, quantity
from symbayes.algebra.statistics import Greatest, Least, Mean, Prod, Total
from symbayes.distributions import family as families
from symbayes.notation import arithmetic, operators, ranks, shapes, shorthands
from symbayes.notation.dots import MOST_LISTED
from symbayes.notation.names import written
from symbayes.notation.syntax import Node, NotationError, suggestion, tree
from symbayes.notation.vocabulary import FUNCTIONS, OF_A_VARIABLE, QUESTIONS

if TYPE_CHECKING:
    from symbayes.notation.reader import Reader

DENSITY_LETTERS = ("p", "f", "pi", "g", "h", "q", "xi")
OF_A_PARAMETER = (
    "likelihood",
    "loglikelihood",
    "score",
    "sufficient",
    "mle",
    "fisher",
    "jeffreys",
    "conjugate",
)
_OF_SEVERAL = ("p", "likelihood", "loglikelihood", "sufficient", "mle")
OF_TWO = ("Cov", "Corr", "KL")
OF_EVENTS = ("P", "odds", "BF", "partition", "independent")
_STATISTICS = {"sum": Total, "prod": Prod, "mean": Mean, "max": Greatest, "min": Least}
_INSTEAD = {
    "hazard": " Write pdf(X, t)/sf(X, t).",
    "F": " Write cdf(X, x), or for two variables P(X <= x, Y <= y).",
    **dict.fromkeys(("disjoint", "exclusive"), " State P(A and B) = 0, or partition(A, B, C)."),
}
_EVENT_KINDS = ("relation", "and", "or", "not")


def read(reader: Reader, node: Node) -> Expr:
    head, *arguments = node.children
    given: list[Node] = []
    if arguments[0].kind == "given":
        arguments, given = (list(side.children) for side in arguments[0].children)
    arguments, given = _with_members_listed(reader, arguments), _with_members_listed(reader, given)
    name, stem = written(head) or "", shapes.stem(head)
    only = arguments[0] if len(arguments) == 1 and not given else None
    if only and node.text == "[" and _is_element(reader, name, only):
        return reader.value(tree("index", head, only, text="["))
    if stem in ("I", "indicator") and arguments[0].bare().kind in _EVENT_KINDS and not given:
        return cases((S.One, reader.all_of(tuple(arguments))), (S.Zero, S.true))
    if stem == "log" and head.kind == "index" and only:
        name, arguments = "log", [only, head.children[1]]
    if not given and arithmetic.is_function(name, len(arguments)):
        return arithmetic.applied(name, [reader.value(argument) for argument in arguments], node)
    if name == "mean" and not (only and operators.samples_in(reader, only)):
        return _question(reader, "E", node, arguments, given)
    is_ranking = name in ranks.NAMES and not given and len(arguments) == 1 + (name == "order")
    if is_ranking and _is_a_sample(reader, arguments[0]):
        least = operators.over_sample(reader, Least, arguments[0])
        if only:
            return ranks.summary(name, least, node)
        return ranks.ranked(least, reader.value(arguments[1]), node)
    if stem in _STATISTICS and only:
        only = only.children[0].children[0] if only.kind == "sample" else only
        statistic = operators.over_sample(reader, _STATISTICS[stem], only)
        if head.kind == "index" and not _covers(reader, head.children[1:], only):
            raise head.error(f"Only the whole sample is read here. List the members, as in {stem}(y_1, y_2).")
        return statistic
    if name in ("max", "min") and not given:
        return call(sympy.Max if name == "max" else sympy.Min, *map(reader.value, arguments))
    if name in ("sum", "prod", "integral", "integrate", "diff") and not given:
        return reader.value(_operator(name, node, arguments))
    if kind := QUESTIONS.get(name) or QUESTIONS.get(stem or "") or (name == "D_KL" and "KL"):
        return _question(reader, kind, node, arguments, given)
    if stem in OF_A_VARIABLE and head.kind == "index" and head.children[1].text.isupper():
        return _question(reader, OF_A_VARIABLE[stem], node, [head.children[1], *arguments], given)
    if name == "p" and (reader.scope.only_events or any(a.kind in _EVENT_KINDS for a in arguments)):
        return _question(reader, "P", node, arguments, given)
    if name == "p" or (name in DENSITY_LETTERS and given):
        return _question(reader, "p", node, arguments, given)
    by_name = shorthands.read(reader, node)
    return reader.unknown_call(node) if by_name is None else by_name


def _covers(reader: Reader, below: Sequence[Node], body: Node) -> bool:
    """Whether a subscript such as i, i ≤ n or 1 ≤ i ≤ n runs over the whole sample."""
    parts = [part for node in below for part in node.walk()]
    ends = [reader.value(p) for p in parts if p.kind in ("name", "number") and p.text not in ("i", "j", "k")]
    size = next(iter(operators.samples_in(reader, body).values())).size
    signs = {sign for part in parts if part.kind == "relation" for sign in part.text.split()}
    return len(parts) == 1 or (signs <= {"=", "<=", "in"} and ends in ([size], [1, size]))


def _with_members_listed(reader: Reader, nodes: list[Node]) -> list[Node]:
    """y_1, ..., y_3 is the whole sample only if that has three members."""
    return [member for node in nodes for member in _members(reader, node)]


def _members(reader: Reader, node: Node) -> list[Node]:
    if node.kind != "sample" or node.children[1].kind != "index":
        return [node]
    sample = node.children[0].children[0]
    plate = reader.scope.vectors.get(reader.name(sample) or "")
    first, last = (reader.value(end.children[1]) for end in node.children)
    if plate is None or (first, last) == (1, plate.size):
        return [node]
    if not (first.is_Integer and last.is_Integer and 0 <= last - first < MOST_LISTED):
        raise node.error(f"The sample runs to {plate.size}. State this part as a sample of its own.")
    return [tree("index", sample, node.become("number", str(k)), text="[") for k in range(first, last + 1)]


def _is_a_sample(reader: Reader, node: Node) -> bool:
    """A whole sample, and not one of its members."""
    return bool(operators.samples_in(reader, node)) and not any(reader.vector(part) for part in node.walk())


def _is_element(reader: Reader, name: str, inside: Node) -> bool:
    """E[i] is an element, and no expectation, where i is an index."""
    is_vector = name in reader.scope.vectors and (inside.kind == "number" or inside.text in ("i", "j"))
    return is_vector or (inside.kind == "name" and inside.text in reader.indices)


def _question(reader: Reader, kind: str, node: Node, arguments: list[Node], given: list[Node]) -> Expr:
    if kind in AT_A_POINT and len(arguments) == 1 and len(given) > 1:
        arguments, given = [*arguments, given[-1]], given[:-1]
    conditions = [_condition(reader, item, of_events=kind in OF_EVENTS) for item in given]
    if kind in ("P", "odds"):
        return quantity(kind, reader.all_of(tuple(arguments)), given=conditions)
    if kind == "independent" and not reader.scope.only_events:
        return quantity(
            kind, *(_condition(reader, item, of_events=False) for item in arguments), given=conditions
        )
    if kind in OF_EVENTS:
        return quantity(kind, *map(reader.event, arguments), given=conditions)
    count = 2 if kind in AT_A_POINT or kind in OF_TWO else 1
    if kind not in _OF_SEVERAL and len(arguments) != count:
        second = ", Y" if kind in OF_TWO else ", 0.95" if kind in ("quantile", "interval", "hdi") else ", x"
        raise node.error(
            f"{kind} takes {('one argument', 'two arguments')[count - 1]}: {kind}(X{second * (count - 1)})."
        )
    operands = [_operand(reader, argument) for argument in arguments]
    if kind == "mle" and len(operands) == len(symbols_of(operands[0])) == 1:
        # The estimate of a function of a parameter is that function of its estimate.
        (theta,) = symbols_of(operands[0])
        return substitute(operands[0], {theta: quantity(kind, theta, given=conditions)})
    return quantity(kind, *operands, given=conditions)


def _operand(reader: Reader, node: Node) -> Expr:
    """y_1, ..., y_n is the whole sample, and a variable σ² is its own symbol."""
    if node.kind == "sample":
        return reader.variable(node.children[0].children[0])
    return reader.value(node)


def _condition(reader: Reader, node: Node, *, of_events: bool) -> Basic:
    """After a bar stand variables and events, and a bare name may be either."""
    inside = node.bare()
    if inside.kind in _EVENT_KINDS:
        return reader.event(node)
    parts = inside.children if inside.kind == "multiply" else (inside,)
    is_complement = any(
        (part.kind == "power" and part.children[1].text in ("c", "C"))
        or (part.kind == "accent" and (reader.name(part.children[0]) or "") not in reader.scope.vectors)
        for part in parts
    )
    is_joint = inside.kind == "multiply" and all(reader.name(part) for part in parts)
    if of_events and (is_complement or is_joint) and reader.name(inside) not in reader.scope.declared:
        return reader.event(node)
    if inside.kind == "name" and inside.text == "e":
        return Symbol("e")
    return _operand(reader, node)


def _operator(name: str, node: Node, arguments: list[Node]) -> Node:
    """The plain spellings sum(f, k = 0..n), integral(f, x, 0, 1) and diff(f, x), as their LaTeX trees."""
    body, *rest = arguments
    if name == "diff" and rest:
        return tree("derivative", body, *rest, over=[node])
    if len(rest) == 1 and rest[0].text in ("=", "in") and rest[0].children[1].kind == "range":
        rest = [rest[0].children[0], *rest[0].children[1].children]
    elif len(rest) == 1 and rest[0].kind == "group":
        rest = list(rest[0].children)
    if len(rest) != 3:
        raise node.error(f"Write this as {name}(f, x{'' if name == 'diff' else ' = 0..1'}).")
    return tree({"sum": "sum", "prod": "product"}.get(name, "integral"), body, *rest, over=[node])


def unknown(node: Node) -> NotationError:
    head, *arguments = node.children
    name = written(head) or head.typed
    if name in FUNCTIONS:
        return node.error(f"{name} does not take these arguments.")
    if len(name) > 2 and families.find(name):
        return head.error(f"{name} is a family, so it follows a ~, as in X ~ {node.typed}.")
    mend = _INSTEAD.get(name) or (suggestion(name, sorted(FUNCTIONS)) if len(name) > 1 else "")
    if not mend and len(arguments) == 1 and arguments[0].kind != "given":
        mend = f" For a product, write {head.typed}*({arguments[0].typed})."
    return head.error(f"{name} is not a known function.{mend}")
