"""A step as it looks once facts from elsewhere in the document are written into it."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import Any

import sympy
from sympy import Basic, Expr

from symbayes.algebra.build import substitute
from symbayes.algebra.facts import Facts
from symbayes.algebra.quantities import Quantity
from symbayes.checker.chains import Chain
from symbayes.checker.chance import is_of_chance
from symbayes.checker.parts import atoms, is_open, names


class Trust(IntEnum):
    """What a mismatch would show. Any view may confirm a step."""

    NONE = 0
    WEAK = 1
    """That the step is wrong, but only if a single edit mends it."""
    FULL = 2


@dataclass(frozen=True)
class View:
    """`basis` is the chains that were used. A `derived` view holds values that we worked out from a model.

    `readings` are the statements of that model, each under one convention, and `questions` what it was asked.
    A view that `solves` is an earlier equation, with the step's value put in for its unknown.
    """

    left: Expr
    right: Expr
    facts: Facts = field(default_factory=Facts)
    trust: Trust = Trust.FULL
    basis: tuple[Chain, ...] = ()
    derived: bool = False
    readings: tuple[str, ...] = ()
    questions: tuple[Basic, ...] = ()
    solves: bool = False

    @property
    def letters(self) -> frozenset[str]:
        return names(self.left) | names(self.right)

    @property
    def new_letters(self) -> set[str]:
        """Those on the right only, whatever their case."""
        return {n.lower() for n in names(self.left, self.right)} - {n.lower() for n in names(self.left)}

    @property
    def conditioned(self) -> frozenset[str]:
        """The letters after a bar on the right, which a law of total probability may bring in."""
        return names(*(part for q in atoms(self.right, Quantity) if is_of_chance(q) for part in q.given))

    @property
    def is_tied(self) -> bool:
        """Whether the left side accounts for every letter on the right."""
        return self.new_letters <= {name.lower() for name in self.conditioned}

    @property
    def quantities(self) -> tuple[set[Quantity], set[Quantity]]:
        return {*atoms(self.left, Quantity)}, {*atoms(self.right, Quantity)}

    def atoms(self, kind: type) -> list[Any]:
        return list(dict.fromkeys((*atoms(self.left, kind), *atoms(self.right, kind))))

    @property
    def open_integrals(self) -> list[sympy.Integral]:
        return list(filter(is_open, self.atoms(sympy.Integral)))

    def using(self, values: dict[Basic, Basic], trust: Trust, *basis: Chain) -> View:
        left, right = substitute(self.left, values), substitute(self.right, values)
        return replace(self, left=left, right=right).resting_on(trust, *basis)

    def resting_on(self, trust: Trust, *basis: Chain) -> View:
        return replace(self, trust=min(trust, self.trust), basis=tuple(dict.fromkeys((*self.basis, *basis))))
