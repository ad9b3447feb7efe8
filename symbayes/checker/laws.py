"""The distributions that a chain states, respelled as statements of a problem."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from typing import NamedTuple

from symbayes.algebra.statistics import index_of, vector_of
from symbayes.checker.chains import Chain
from symbayes.checker.families import conventions
from symbayes.checker.parts import names
from symbayes.checker.sides import Language
from symbayes.notation.names import square_name, squared, written
from symbayes.notation.statements import Statement, statements
from symbayes.notation.syntax import Node


@dataclass(eq=False)
class Law:
    """A statement about the variable `name`, in a spelling for each convention that is still open.

    Only a law that is `sure` can refute anything. One that `is_written` is a formula for the density.
    """

    name: str
    spellings: list[str]
    parents: Set[str]
    chain: Chain
    sure: bool = True
    is_sample: bool = False
    is_written: bool = False


class Stated(NamedTuple):
    """A law after a ~, with its `subject` as typed. Where it is a posterior, it is `given` the data."""

    law: Law
    subject: Node
    given: tuple[Node, ...]


def spellings_of(name: str) -> tuple[str, ...]:
    """Authors write x for X, and σ for the root of the variable σ²."""
    return (name, name.swapcase() if len(name) == 1 else name, square_name(name)) if name else ()


def law_of(name: str, laws: Mapping[str, Law]) -> Law | None:
    return next((laws[key] for key in spellings_of(name) if key in laws), None)


def as_statement(chain: Chain, text: str) -> str:
    """The notation knows LaTeX by its backslashes."""
    return f"{text} \\," if chain.formula.latex else text


def named_laws(language: Language, k: int, known: Callable[[str], Law | None]) -> Iterator[Stated]:
    """Of `X, Y | Z ~ Family(...)`, whose right side is side k."""
    chain = language.chain
    subjects, right = (side.text for side in chain.sides[k - 1 : k + 1])
    tilde = r" \sim " if chain.formula.latex else " ~ "
    node = language.tree(f"X{tilde}{right}")
    family = node.children[1].items()[0]
    spellings, is_agreed = conventions(node.source, family, chain.formula.sentence, language.course)
    letters = {written(part) for part in family.walk() if part.kind in ("name", "index", "accent")}
    parents = {name for name in letters - {*map(written, family.children[:1])} if name}
    for statement in statements(language.tree(f"{subjects}{tilde}{right}")):
        (subject,) = statement.subjects
        is_variable = written(squared(subject) or subject) or subject.kind == "index"
        name, is_sample = _variable(language, subject) if is_variable else ("", False)
        given = [
            written(g.children[0] if g.kind in ("relation", "sample") else g) or "" for g in statement.given
        ]
        children = filter(None, (known(datum.rstrip("1")) for datum in given))
        is_parent = any({name, name.replace("2", "", 1)} & child.parents for child in children)
        is_posterior = is_parent or not (is_sample or parents.issuperset(given))
        is_of_one_value = any(
            g.kind == "relation" and g.children[1].kind == "number" for g in statement.given
        )
        head = subject.typed if is_posterior else subjects
        texts = [_with_plate(chain, head + text[1:], statement, is_sample) for text in spellings]
        law = Law(name, texts, parents, chain, is_agreed and not is_of_one_value, is_sample)
        yield Stated(law, subject, statement.given if is_posterior else ())


def written_laws(language: Language, following: Sequence[Chain]) -> Iterator[Law]:
    """Of `f(x) = ...` with its cases, or with a range among the chains that follow it."""
    chain = language.chain
    beside = (
        other
        for k, other in enumerate(following)
        if other.formula is chain.formula or (not k and len(other.formula.before) < 12)
    )
    ranges = [c.typed for c in beside if c.sides[1].sign != "=" or re.search(r"dots|\.\.|,", c.sides[1].text)]
    sign = "∝" if chain.is_proportion else "="
    text = ", ".join((f"{chain.sides[0].text} {sign} {chain.sides[-1].text}", *ranges))
    (statement,) = statements(language.tree(text))
    if statement.kind == "fact" or not (len(statement.rows) > 1 or statement.rows[0].clauses):
        return
    for subject in statement.subjects:
        name, is_sample = _variable(language, subject)
        parents = names(language.first(chain.sides[-1].text)) - {name, name.swapcase()}
        yield Law(
            name,
            [_with_plate(chain, text, statement, is_sample)],
            parents,
            chain,
            is_sample=is_sample,
            is_written=True,
        )


def _variable(language: Language, node: Node) -> tuple[str, bool]:
    """Its name, and whether it is a sample."""
    variable = language.reader().variable(squared(node) or node)
    return square_name(variable.name) if squared(node) else vector_of(variable), bool(index_of(variable))


def _with_plate(chain: Chain, text: str, statement: Statement, is_sample: bool) -> str:
    return as_statement(chain, f"{text}, i = 1..n" if is_sample and not statement.plate else text)
