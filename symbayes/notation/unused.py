"""Values that nothing uses, though their names show that they were meant to count."""

from __future__ import annotations

import re
from collections.abc import Sequence, Set

from sympy import Symbol

from symbayes.distributions.spelling import names_an_sd
from symbayes.notation.declarations import provides
from symbayes.notation.names import folded, square_name
from symbayes.notation.reader import Reader
from symbayes.notation.roles import Roles


def refuse_unused(roles: Roles, mentioned: Sequence[str], reader: Reader) -> None:
    """`Y = 65` or `sum_y = 6` beside a variable y would otherwise be ignored."""
    for statement in (*roles.values, *roles.lists):
        for name in provides(statement, reader):
            is_unused = mentioned.count(name) == 1 and name not in roles.random
            if is_unused and (advice := _meant(name, mentioned, roles.random, reader.scope.vectors.keys())):
                raise statement.body.children[0].error(f"Nothing else mentions {name}. {advice}")


def _meant(name: str, mentioned: Sequence[str], random: Set[str], vectors: Set[str]) -> str:
    if name.swapcase() in mentioned:
        return f"Did you mean {name.swapcase()}?"
    words = re.findall(r"[a-z]+", name.lower().replace("bar", ""))
    if "0" not in name and (y := min((y for y in random & vectors if y.lower() in words), default="")):
        return f"Give data as {y} = [3, 1, 4], {y}[1] = 3, sum({y}) = 8 or max({y}) = 4."
    roots = (other for other in mentioned if other not in random and names_an_sd(Symbol(other)))
    if root := next((root for root in roots if folded(square_name(root)) == folded(name)), ""):
        return f"Did you mean {root}^2?"
    if words[:1] in (["rho"], ["cov"], ["corr"]) and len(random) > 1:
        return "Separate statements are independent. To tie two, write Y | X ~ ..., or a joint density."
    return ""
