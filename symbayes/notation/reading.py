"""What a text leaves open, and the context and choices that settle it."""

from __future__ import annotations

from collections.abc import Mapping, Set
from dataclasses import dataclass, field

AMBIGUITIES = {
    "slash": ("short", "long"),  # a/2b is (a/2)b, or a/(2b)
    "function": ("short", "long"),  # log 2x is (log 2)x, or log(2x)
    # What Σ, lim or d/dx takes is one term; only its factors with the index; or all the terms.
    "sum": ("term", "indexed", "long"),
    "power": ("outside", "inside"),  # E(X)^2 is (E X)^2, or E(X^2)
    "bracket": ("product", "call"),  # f(1 - p), where f is not declared
    "digits": ("all", "one"),  # x^11 in LaTeX
}


@dataclass(frozen=True)
class Reading:
    """How to read what the text leaves open.

    latex: whether letters multiply; by default, when the text holds a backslash or a dollar.
    quantities, functions: the names that the context has declared as each.
    choices: an answer to any of the `AMBIGUITIES`; the others get the likeliest.
    strict: refuse a slash, or an exponent of e, whose reach would be a guess.
    """

    latex: bool | None = None
    quantities: Set[str] = frozenset()
    functions: Set[str] = frozenset()
    choices: Mapping[str, str] = field(default_factory=dict)
    strict: bool = False
