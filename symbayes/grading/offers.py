"""A chain that may hold the answer to a question."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from sympy import Basic

from symbayes.checker.chains import Chain
from symbayes.grading.prose import is_correction

_BOXED = re.compile(r"\\(?:boxed|fbox)\b")


@dataclass(frozen=True)
class Offer:
    """The sides of a chain from `start` on. It can be wrong only if `sure` to be meant as the answer.

    `letters` rename its point. `ranges` are stated beside it, and `earlier` offers may be its other pieces.
    """

    chain: Chain
    start: int
    sure: bool
    letters: dict[str, Basic] = field(default_factory=dict)
    ranges: tuple[Chain, ...] = ()
    earlier: tuple[Offer, ...] = ()

    @property
    def is_final(self) -> bool:
        return is_boxed(self.chain) or is_correction(self.chain.formula)


def is_boxed(chain: Chain) -> bool:
    """A box round a whole equation is gone from its sides."""
    typed = chain.formula.text.characters
    opened = (typed[box.end() :].lstrip("{ \n") for box in _BOXED.finditer(typed))
    return bool(_BOXED.search(chain.text)) or any(inside.startswith(chain.sides[0].text) for inside in opened)
