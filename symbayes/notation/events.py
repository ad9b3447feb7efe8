"""Facts about events, and their structure."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Set

from sympy import Basic, Eq, Symbol, preorder_traversal

from symbayes.algebra.contents import atoms
from symbayes.algebra.quantities import Quantity, quantity
from symbayes.errors import InputError
from symbayes.notation.reader import Reader
from symbayes.notation.scope import names_in
from symbayes.notation.shapes import stem
from symbayes.notation.syntax import Node

_AS_A_CLAIM = "To test it as a claim, put it last, or start it with check."


def event_facts(node: Node, reader: Reader, random: Set[str]) -> Iterator[Basic]:
    """`P(A) = P(B) = 0.5` is two equations; `partition(...)` and `independent(...)` stand alone."""
    if (
        node.kind == "relation"
        and node.children[0].kind == "call"
        and stem(node.children[0].children[0]) in ("F", "S", "M")
    ):
        raise node.children[0].error(
            "After a distribution function add its range, as in F(x) = x^2, 0 < x < 1."
        )
    sides = [reader.value(side) for side in node.items("relation")]
    found = [q for side in sides for q in atoms(side, Quantity)]
    kinds = ("P", "odds") if len(sides) > 1 else ("partition", "independent")
    if not found or any(q.kind not in kinds for q in found):
        raise node.error(
            f"This cannot be a statement: give a distribution, or the probability of an event. {_AS_A_CLAIM}"
        )
    for part in (part for q in found for part in (*q.operands, *q.given)):
        if not random.isdisjoint(names_in(part)):
            if len(sides) == 1 and not found[0].given:
                raise node.error(
                    "Variables from separate statements are independent already. Leave this out."
                )
            raise node.error(
                "A variable's probabilities come from its distribution, and cannot be stated. To find "
                f"where one is reached, ask for a quantile, as in quantile(X, 0.9). {_AS_A_CLAIM}"
            )
        if not all(atom.is_Symbol or atom.is_Boolean for atom in preorder_traversal(part)):
            raise node.error(
                "Name an event by a word or letter, or state a variable by a table: X ~ {0: 0.2, 1: 0.8}."
            )
    if len(sides) == 1:
        if len(found[0].operands) < 2 or (found[0].kind == "partition" and found[0].given):
            raise node.error(f"Write {found[0].kind}(A, B), with two events or more.")
        yield sides[0]
    elif set(node.text.split()) != {"="}:
        raise node.error(f"A fact about events is an equation, such as P(D) = 0.01. {_AS_A_CLAIM}")
    else:
        yield from (Eq(side, sides[-1], evaluate=False) for side in sides[:-1])


def event_names(facts: Iterable[Basic]) -> set[str]:
    parts = (part for fact in facts for q in atoms(fact, Quantity) for part in (*q.operands, *q.given))
    names = names_in(*parts)
    return names | {name[:-1] + sign for name in names if name[-1] in "+-" for sign in "+-"}


def opposites(symbols: Iterable[Symbol]) -> list[Basic]:
    """T+ and T- are the two outcomes of one test."""
    names = dict.fromkeys(symbol.name for symbol in symbols)
    if twice := next((name for name in names if name[-1] in "+-" and name[:-1] in names), None):
        raise InputError(f"Both {twice[:-1]} and {twice} are named. Use {twice[:-1]} and not {twice[:-1]}.")
    pairs = [(name, f"{name[:-1]}-") for name in names if name.endswith("+")]
    return [quantity("partition", Symbol(plus), Symbol(minus)) for plus, minus in pairs if minus in names]
