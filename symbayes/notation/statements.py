"""The forms of statement, told apart by their shape alone."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from symbayes.notation.names import squared, written
from symbayes.notation.shapes import joined, stem
from symbayes.notation.syntax import Node, tree
from symbayes.notation.vocabulary import FUNCTIONS, GREEK, QUESTIONS


class Row(NamedTuple):
    """A family, a formula or a relation, and the conditions written after it."""

    body: Node
    clauses: tuple[Node, ...] = ()


class Statement(NamedTuple):
    """`kind` is `law` for X ~ ..., `density` for p(x) = ..., `kernel` for p(x) ∝ ..., or `fact`.

    subjects: the variables that get a distribution.
    plate: the clause `i = 1..n`.
    aliases: letters that stand for variables within this statement, as x does for X in f_X(x).
    cumulative: `<=` where the rows give P(X <= x) in place of a density, `>` for P(X > x), and so on.
    is_mass: the rows give P(X = x).
    """

    kind: str
    node: Node
    rows: tuple[Row, ...]
    subjects: tuple[Node, ...] = ()
    given: tuple[Node, ...] = ()
    plate: Node | None = None
    aliases: tuple[tuple[Node, Node], ...] = ()
    cumulative: str = ""
    is_mass: bool = False

    @property
    def body(self) -> Node:
        return self.rows[0].body


def statements(node: Node) -> list[Statement]:
    """One item may make several: `a > 0, b > 0`, or `X, Y ~ Normal(0, 1)`."""
    if node.kind == "~":
        return _laws(node)
    if node.kind == "laws":
        return [statement for law in node.children for statement in _laws(law)]
    first, *others = node.items()
    if (
        others
        and first.text == "="
        and all(item.items("negate")[0].kind in ("number", "percent") for item in others)
    ):
        raise node.error("Write a list in brackets, as in y = [3, 1, 4], and a number as in 1250.5.")
    pieces = [_listed_values(_without_zero_otherwise(piece.items())) for piece in node.items("pieces")]
    if density := _density(node, pieces):
        return [density]
    plate, facts = _plate(node, [fact for piece in pieces for fact in piece])
    return [Statement("fact", fact, (Row(fact),), plate=plate) for fact in distributed(_between(facts))]


def asks(node: Node) -> bool:
    """Whether the tree holds E[...], P(...), p(...) or another question."""
    return any(part.kind == "call" and is_question(part) for part in node.walk())


def is_question(call: Node) -> bool:
    name = stem(call.children[0])
    if call.text == "[" and call.children[1].text in ("i", "j"):
        return False
    if name == "c" and len(call.children) > 2:
        return False
    return name in QUESTIONS or name not in FUNCTIONS | {"B", "C", "beta", "Beta", "I"}


def subscript_letters(node: Node) -> set[str]:
    """The letters that stand alone as subscripts, or in square brackets."""
    holders = (part for part in node.walk() if part.kind == "index" or part.text == "[")
    return {part.children[1].text for part in holders if part.children[1].kind == "name"}


def is_range(clause: Node) -> bool:
    """`i = 1..n`, `i in 1:n` or `i ∈ {1, ..., n}`."""
    if clause.kind != "relation" or clause.text not in ("=", "in") or clause.children[0].kind != "name":
        return False
    return clause.children[1].bare().kind in ("range", "ratio")


def _plate(node: Node, clauses: Sequence[Node]) -> tuple[Node | None, list[Node]]:
    letters = subscript_letters(node)
    plates = [clause for clause in clauses if is_range(clause) and clause.children[0].text in letters]
    if len({plate.typed for plate in plates}) > 1:
        raise plates[1].error("A statement runs over one index only.")
    return next(iter(plates), None), [clause for clause in clauses if clause not in plates]


def _laws(node: Node) -> list[Statement]:
    left, right = node.children
    subjects, given = _sides(left)
    law, *clauses = _listed_values(right.items())
    plate, clauses = _plate(node, clauses)
    found = []
    for subject in subjects:
        own_plate = plate
        if subject.kind == "range":
            raise subject.error("A sample is written y_1, ..., y_n.")
        if subject.kind == "sample":
            subject, own_plate = _sample(subject)
        variables = subject.children if subject.kind == "group" and len(subject.children) > 1 else (subject,)
        rows = (Row(law, tuple(clauses)),)
        found.append(Statement("law", node, rows, variables, given, own_plate, _aliases(given)))
    return found


def _sample(sample: Node) -> tuple[Node, Node]:
    """y_1, ..., y_n as y[i], with i = 1..n."""
    first, last = sample.children
    if last.kind != "index" or written(last.children[0]) != written(first.children[0]):
        raise sample.error("A sample is written y_1, ..., y_n.")
    index = sample.become("name", "i")
    values = tree("range", first.children[1], last.children[1])
    return tree("index", first.children[0], index, text="["), tree("relation", index, values, text="=")


def _sides(node: Node) -> tuple[tuple[Node, ...], tuple[Node, ...]]:
    """What stands before the bar, and after it."""
    node = node.children[0] if node.kind == "group" and node.children[0].kind == "given" else node
    return (
        (node.children[0].children, node.children[1].children) if node.kind == "given" else (node.items(), ())
    )


def _aliases(items: Sequence[Node]) -> tuple[tuple[Node, Node], ...]:
    """In `X = x`, the second letter stands for the first."""
    equations = (item.children for item in items if item.kind == "relation" and item.text == "=")
    return tuple((local, variable) for variable, local in equations if written(local) and written(variable))


def _density(node: Node, pieces: list[list[Node]]) -> Statement | None:
    first = pieces[0][0]
    if first.kind != "relation" or first.text not in ("=", ":=", "∝") or first.children[0].kind != "call":
        return None
    (head, *arguments), formula = first.children[0].children, first.children[1]
    subjects, given = _sides(joined("list", arguments))
    aliases = _aliases(subjects)
    is_mass = stem(head) in ("P", "Pr", "p") and len(aliases) == len(subjects)
    is_mass = is_mass and (len(pieces[0]) > 1 or formula.kind == "cases")
    if is_mass:
        subjects = tuple(variable for _, variable in aliases)
    elif (
        stem(head) in FUNCTIONS
        or not all(map(_is_variable, subjects))
        or (head.text == "p" and first.text == "=" and _is_probability(formula, pieces, subjects))
        or stem(head) in ("F", "S", "M")
    ):
        return None
    elif head.kind == "index" and head.children[1].text.isupper() and len(head.children) == len(subjects) + 1:
        aliases, subjects = tuple(zip(subjects, head.children[1:], strict=True)), head.children[1:]
    if len(pieces) == 2 and pieces[1][0].kind == "relation":  # f(x) = ..., 0 < x < 1; θ > 0
        pieces = [[*pieces[0], *pieces[1]]]
    plate, _ = _plate(node, [clause for piece in pieces for clause in piece[1:]])
    shared = pieces[0][1:] if formula.kind == "cases" else []
    rows = [[*row.children, *shared] for row in formula.children] if formula.kind == "cases" else []
    rows = [_listed_values(row) for row in rows] or [[formula, *pieces[0][1:]]]
    variables = {written(x) for x in (*subjects, *(local for local, _ in aliases))}
    own = tuple(
        _with_indicators(body, _between(_plate(node, clauses)[1], variables))
        for body, *clauses in (*rows, *pieces[1:])
    )
    kind = "kernel" if first.text == "∝" else "density"
    aliases += _aliases(given)
    return Statement(kind, node, own, subjects, given, plate, aliases, is_mass=is_mass and stem(head) != "p")


def _is_probability(formula: Node, pieces: list[list[Node]], subjects: Sequence[Node]) -> bool:
    """p(D) = 0.3 is about an event: a capital or a word, a number, and no range."""
    name = written(subjects[0]) or ""
    is_event = name[:1].isupper() or (len(name) > 3 and name not in GREEK)
    has_range = any(not asks(clause) for piece in pieces for clause in piece[1:])
    return is_event and not has_range and not any(part.kind == "name" for part in formula.walk())


def _is_variable(node: Node) -> bool:
    return node.kind == "index" or written(squared(node) or node) is not None


def _with_indicators(formula: Node, clauses: list[Node]) -> Row:
    """A factor I(0 < x < 1) states the support, and so does (0 < x < 1) after the formula."""
    factors = []
    for factor in formula.items("multiply"):
        head, *inside = factor.children if factor.kind == "call" else (factor, *factor.children)
        is_apart = factor.kind == "call" and factor.source[head.end].isspace() and stem(head) not in FUNCTIONS
        is_indicator = factor.kind == "call" and stem(head) in ("I", "indicator")
        if (is_indicator or is_apart or factor.text == "()") and inside[0].kind == "relation":
            clauses = [*clauses, *inside]
            factors += [head] * (is_apart and not is_indicator)
        else:
            factors.append(factor)
    return Row(joined("multiply", factors) if factors else formula.become("number", "1"), tuple(clauses))


def _listed_values(items: Sequence[Node]) -> list[Node]:
    """Read the clause `k = 0, 1, 2` as `k in {0, 1, 2}`."""
    folded: list[Node] = []
    for item in items:
        last = folded[-1] if len(folded) > 1 else item
        is_number = item.items("negate")[0].kind == "number"
        if is_number and last.kind == "relation" and last.text in ("=", "in"):
            values = tree("group", *last.children[1].items("group"), item, text="{}")
            folded[-1] = tree("relation", last.children[0], values, text="in")
        else:
            folded.append(item)
    return folded


def _between(clauses: Sequence[Node], variables: Collection[str | None] = ()) -> list[Node]:
    """`0 < x, y < 1` puts both between the ends. In `a < x, y < b`, they must be a density's `variables`."""
    found = list(clauses)
    for start, first in enumerate(clauses):
        stop = next((k for k in range(start + 1, len(clauses)) if not written(clauses[k])), start)
        last = clauses[stop]
        if stop == start or not all(c.kind == "relation" and c.text in ("<", "<=") for c in (first, last)):
            continue
        (lower, x), (y, upper) = first.children, last.children
        nodes = [x, *clauses[start + 1 : stop], y]
        names = set(map(written, nodes))
        below, above = ({written(part) for part in end.walk()} - {None} for end in (lower, upper))
        are_apart = len(names - {None}) == len(nodes) and (below | above).isdisjoint((*names, *variables))
        if are_apart and (not below or names.issubset(variables)):
            signs = f"{first.text} {last.text}"
            found[start : stop + 1] = [tree("relation", lower, node, upper, text=signs) for node in nodes]
    return found


def _without_zero_otherwise(items: Sequence[Node]) -> Sequence[Node]:
    """After a density and its range, that goes without saying."""
    is_said = len(items) > 3 and items[-1].kind == "otherwise" and items[-2].text == "0"
    return items[:-2] if is_said else items


def distributed(facts: Sequence[Node]) -> Iterator[Node]:
    """`a, b > 0` is two facts, and so is `a > 0 and b > 0`."""
    waiting: list[Node] = []
    for fact in (part for item in facts for part in item.items("and")):
        if written(fact):
            waiting.append(fact)
            continue
        if fact.kind == "relation" and fact.text in (">", ">=", "in"):
            yield from (tree("relation", name, fact.children[1], text=fact.text) for name in waiting)
            waiting = []
        yield fact
    yield from waiting
