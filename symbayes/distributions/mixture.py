"""A weighted mixture of distributions."""

from __future__ import annotations

from collections.abc import Iterable

from sympy import Expr, Tuple

from symbayes.algebra.build import sum_of
from symbayes.distributions.constraints import Constraints
from symbayes.distributions.distribution import Argument, Distribution, Piece
from symbayes.distributions.family import fresh
from symbayes.distributions.formula import Formula
from symbayes.distributions.inputs import Reader
from symbayes.distributions.vectors import complete
from symbayes.errors import InputError, NoClosedForm

_USAGE = "as in Mixture([w, 1-w], [Beta(a, b), Beta(c, d)])"


def Mixture(weights: object, components: Iterable[Distribution]) -> Distribution:
    """The density Σ w_j p_j(x). A component that is only a kernel is divided by its own total."""
    reader = Reader()
    given = reader.vector(weights, "the weights")
    parts = list(components) if isinstance(components, Iterable) else []
    if not isinstance(given, Tuple) or len(given) != len(parts) or not parts:
        raise InputError(f"Mixture takes a list of weights and as many distributions, {_USAGE}")
    if not all(isinstance(part, Distribution) and len(part.variables) == 1 and part.pieces for part in parts):
        raise InputError(f"Each component of a mixture is a distribution of one variable, {_USAGE}")
    kinds = {support.discrete for part in parts for _, (support,) in part.pieces}
    if len(kinds) > 1:
        raise InputError("A mixture of discrete and continuous components has no density. Use one kind")
    parameters = [symbol for part in parts for symbol in part.letters]
    x = fresh("k" if True in kinds else "x", [given, *parameters])
    parts = [part.at(x) for part in parts]
    constraints = Constraints(reader.facts, facts=reader.facts)
    for part in parts:
        constraints.facts &= part.facts
    pieces = []
    for weight, part in zip(
        complete(given.args, "the weights of a mixture", constraints), parts, strict=True
    ):
        scale = Formula.of(weight) / (1 if part.normalised else _total(part, constraints))
        pieces += [Piece((scale * f).expr, supports) for f, supports in part.pieces if weight != 0]
    symbols = dict.fromkeys((*reader.symbols, *(own for part in parts for own in part.symbols)))
    return Distribution(
        (x,),
        tuple(pieces),
        constraints.facts,
        "Mixture",
        (Argument("weights", given),),
        parts=tuple(parts),
        symbols=tuple(symbols),
    )


def _total(kernel: Distribution, constraints: Constraints) -> Expr:
    """Its integral in closed form. Later checks take the weights as stated, so this is checked here."""
    # Only a mixture of kernels loads the engine and the check.
    from symbayes.calculus.integrate import integrate
    from symbayes.numeric.equivalence import compare
    from symbayes.numeric.verdict import Status

    worked = [integrate(f, kernel.variable, support, constraints.facts) for f, (support,) in kernel.pieces]
    constraints.facts = constraints.facts.given(*(need for each in worked for need in each.needs))
    total = sum_of(*(each.value for each in worked))
    if compare(total, kernel.unevaluated_total(), constraints.facts).status is not Status.CONFIRMED:
        raise NoClosedForm(f"The constant of {kernel!r} could not be confirmed. Give its density in full")
    return total
