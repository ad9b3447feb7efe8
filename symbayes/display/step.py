"""The working as data: sentences, chains of relations and displayed statements."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from sympy import Expr, Symbol

from symbayes.algebra.facts import Facts
from symbayes.display.tree import Shown


@dataclass(frozen=True)
class Prose:
    """Our own words, with `{}` for each formula. Neighbouring sentences run on as one paragraph."""

    template: str
    formulas: tuple[Shown, ...] = ()

    def parts(self) -> Iterator[Shown]:
        """Runs of words and formulas, in order. In place of a formula may stand text, or more prose."""
        for words, formula in zip(self.template.split("{}"), (*self.formulas, ""), strict=True):
            for part in (words, *formula.parts()) if isinstance(formula, Prose) else (words, formula):
                if not isinstance(part, str) or part:
                    yield part


def say(template: str, *formulas: Shown) -> Prose:
    return Prose(template, formulas)


def listed(items: Sequence[Shown], word: str = "and") -> Prose:
    """a, b and c."""
    slots = ["{}"] * len(items)
    return say(f" {word} ".join(filter(None, (", ".join(slots[:-1]), *slots[-1:]))), *items)


@dataclass(frozen=True)
class Line:
    """One relation and one idea. A line that is a `detail` is left out when fewer steps are asked for."""

    right: Shown
    reason: Prose | None = None
    relation: Literal["=", "∝", "≈"] = "="
    boxed: bool = False
    detail: bool = False


@dataclass(frozen=True)
class Chain:
    """`left`, then each line in turn. The printer drops a line that would repeat the one above it."""

    left: Shown
    lines: tuple[Line, ...]


@dataclass(frozen=True)
class Display:
    """Statements on a line of their own, with the conditions under which they hold."""

    statements: tuple[Shown, ...]
    conditions: tuple[Shown, ...] = ()
    boxed: bool = False
    end: str = "."


@dataclass(frozen=True)
class Table:
    """Rows under a header, and perhaps a row of totals. A cell is a formula, a `Prose` or plain text."""

    header: tuple[Shown, ...]
    rows: tuple[tuple[Shown, ...], ...]
    total: tuple[Shown, ...] = ()


Step: TypeAlias = Prose | Chain | Display | Table


@dataclass(frozen=True)
class Voice:
    """What the printer must know of a problem to write it as its author would.

    `variables` are the kernel's symbols, which go after the constant. `order` lists the symbols as they
    were first mentioned, so the prior's come before the data's. `spellings` holds numbers as typed (0.10).
    """

    facts: Facts = field(default_factory=Facts)
    variables: tuple[Symbol, ...] = ()
    order: tuple[Symbol, ...] = ()
    spellings: Mapping[Expr, str] = field(default_factory=dict)
