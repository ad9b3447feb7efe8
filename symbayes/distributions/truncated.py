"""A distribution restricted to an interval."""

from __future__ import annotations

from sympy import Expr, S, ceiling, floor

from symbayes.algebra.conditions import Support
from symbayes.algebra.contents import symbols_of
from symbayes.algebra.facts import Facts
from symbayes.distributions.constraints import Constraints
from symbayes.distributions.distribution import Argument, Distribution, Piece
from symbayes.distributions.family import fresh
from symbayes.distributions.inputs import Reader
from symbayes.errors import InputError


def Truncated(
    distribution: Distribution,
    lower: object = S.NegativeInfinity,
    upper: object = S.Infinity,
    *,
    known: Facts | None = None,
) -> Distribution:
    """The kernel of `distribution` from `lower` to `upper`, both included.

    A cut that is a letter is taken to lie inside the support, unless something else is `known` of it.
    """
    if not isinstance(distribution, Distribution) or len(distribution.variables) > 1 or distribution.simplex:
        raise InputError(
            "Truncated takes a distribution of one variable, as in Truncated(Exponential(b), 0, c)"
        )
    reader = Reader(distribution.facts, distribution.symbols)
    low, high = (reader.expression(end, "An end of Truncated") for end in (lower, upper))
    if distribution.variable in symbols_of(low) | symbols_of(high):
        distribution = distribution.at(fresh("x", [low, high, *distribution.letters]))
    constraints = Constraints(reader.facts & (known or Facts()), facts=reader.facts)
    in_order = constraints.occupied(Support(low, high + int(distribution.support.discrete)))
    pieces = []
    for density, (support,) in distribution.pieces if in_order else ():
        if narrowed := _narrowed(support, low, high, constraints, alone=len(distribution.pieces) == 1):
            pieces.append(Piece(density, (narrowed,)))
    if not pieces:
        raise InputError(f"{distribution!r} has no probability from {low} to {high}")
    return Distribution(
        distribution.variables,
        tuple(pieces),
        constraints.facts,
        "Truncated",
        (Argument("lower", low), Argument("upper", high)),
        normalised=False,
        parts=(distribution,),
        symbols=reader.symbols,
    )


def _narrowed(
    support: Support, low: Expr, high: Expr, constraints: Constraints, *, alone: bool
) -> Support | None:
    """The part of a support between the cuts. Of several pieces, each must be known to be cut or not."""
    at_most = constraints.at_most
    if support.discrete and support.lower != support.upper:
        low, high = (ceiling(low) if low.is_number else low), (floor(high) if high.is_number else high)
    ends = []
    for cut, end, side in ((low, support.lower, 1), (high, support.upper, -1)):
        if at_most(side * cut, side * end):
            ends.append(end)
        elif at_most(side * end, side * cut) or (
            alone
            and constraints.positive(side * (cut - end) + int(support.discrete), soft=not support.discrete)
        ):
            ends.append(cut)
        else:
            raise InputError(f"State whether the cut at {cut} lies above or below {end}, as in {cut} > {end}")
    narrowed = Support(ends[0], ends[1], support.discrete)
    if support.discrete and support.lower == support.upper:
        return support if narrowed == support else None
    if at_most(narrowed.upper + int(support.discrete), narrowed.lower):
        return None
    if not alone and not at_most(narrowed.lower, narrowed.upper):
        raise InputError(f"State whether {narrowed.lower} < {narrowed.upper}")
    return narrowed if constraints.occupied(narrowed) else None
