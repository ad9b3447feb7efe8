"""A distribution given as a table of values."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from sympy import Tuple

from symbayes.algebra.conditions import Support
from symbayes.distributions.constraints import Constraints
from symbayes.distributions.distribution import Argument, Distribution, Piece
from symbayes.distributions.domains import REAL
from symbayes.distributions.family import fresh
from symbayes.distributions.inputs import Reader
from symbayes.distributions.vectors import complete
from symbayes.errors import InputError


def Table(probabilities: Mapping[object, object] | Iterable[tuple[object, object]]) -> Distribution:
    """Each value with its probability: `Table({0.2: 0.25, 0.5: 0.5, 0.8: 0.25})`, or a list of such pairs."""
    rows = probabilities.items() if isinstance(probabilities, Mapping) else probabilities
    pairs = list(rows) if isinstance(rows, Iterable) else []
    if not pairs or not all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in pairs):
        raise InputError("A table gives each value its probability, as in {0: 1/4, 1: 3/4}")
    reader = Reader()
    values = [reader.expression(value, "A value in a table") for value, _ in pairs]
    given = [reader.expression(mass, "A probability in a table") for _, mass in pairs]
    if len(set(values)) < len(values):
        twice = next(value for value in values if values.count(value) > 1)
        raise InputError(f"The table lists {twice} twice. Give it once, with its whole probability")
    constraints = Constraints(reader.facts, facts=reader.facts)
    for value in values:
        REAL.impose(value, "A value in a table", constraints)
    masses = complete(given, "the probabilities in a table", constraints)
    points = zip(values, masses, strict=True)
    return Distribution(
        (fresh("x", [*values, *given]),),
        tuple(Piece(mass, (Support(value, value, discrete=True),)) for value, mass in points if mass != 0),
        constraints.facts,
        "Table",
        (Argument("values", Tuple(*values)), Argument("probabilities", Tuple(*given))),
        symbols=reader.symbols,
    )
