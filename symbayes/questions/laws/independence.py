"""Which functions of the variables are independent because they share no ancestor."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import TypeVar

from sympy import Basic, S, Symbol

from symbayes.questions.working.scene import Scene

B = TypeVar("B", bound=Basic)


def ancestors(expr: Basic, scene: Scene) -> set[Symbol]:
    return set(replace(scene, event=S.true).about(expr).variables)


def independent_groups(exprs: Iterable[B], scene: Scene) -> list[list[B]]:
    """The expressions in groups, no two of which share an ancestor. A constant is a group of its own."""
    groups: list[tuple[set[Symbol], list[B]]] = []
    for expr in exprs:
        own, members = ancestors(expr, scene), [expr]
        for linked in [group for group in groups if group[0] & own]:
            groups.remove(linked)
            own, members = own | linked[0], linked[1] + members
        groups.append((own, members))
    return [members for _, members in groups]


def is_counted(x: Symbol, scene: Scene) -> bool:
    """Whether the variable is discrete."""
    law = next(f.distribution for f in scene.factors if x in f.distribution.variables)
    return law.pieces[0].supports[law.variables.index(x)].discrete
