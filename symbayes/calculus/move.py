"""What a rule returns. A rule decides no convergence, tidies nothing and prints nothing."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

from sympy import Expr, S

from symbayes.algebra.conditions import Condition
from symbayes.algebra.facts import Facts
from symbayes.algebra.tidy import tidy
from symbayes.calculus.kernel import Kernel, Part
from symbayes.display.step import Line, Prose, Step
from symbayes.display.tree import Shown


@dataclass(frozen=True)
class Move:
    """The kernel's integral equals `value` plus the `parts`, provided that the `needs` hold.

    `shown` is the value as the identity gives it. `before` holds ways of writing the integral that lead up
    to the move. The formula has a removable pole wherever an expression in `unless` is zero. `finish` is
    the reason why the value can then be simplified, and `plural` the reason for several such moves at once.
    A move that is a `detail` only rearranges, and its line is left out of brief working.
    """

    reason: Prose
    value: Expr = S.Zero
    parts: tuple[Part, ...] = ()
    needs: tuple[Condition, ...] = ()
    unless: tuple[Expr, ...] = ()
    shown: Shown = None
    before: tuple[Line, ...] = ()
    preamble: tuple[Step, ...] = ()
    finish: Prose | None = None
    plural: str | None = None
    detail: bool = False


@dataclass(frozen=True)
class Lemma:
    """Work out `part` first, after the words `opening`. Its value, `tidied` or not, gives the move."""

    opening: Prose
    part: Part
    then: Callable[[Expr], Move | None]
    tidied: bool = True


Rule: TypeAlias = Callable[[Kernel], Move | Lemma | None]


class Depends(Exception):
    """The way forward depends on a condition of the parameters, so each case must be worked on its own."""

    def __init__(self, condition: Condition) -> None:
        self.condition = condition


def whether(kernel: Kernel, condition: Condition) -> bool:
    verdict = kernel.facts.decide(condition)
    if verdict is None:
        raise Depends(condition)
    return verdict


@dataclass(frozen=True)
class Tidied:
    """A value that is tidied only if it is printed."""

    value: Expr
    facts: Facts

    @property
    def expr(self) -> Expr:
        return tidy(self.value, self.facts)
