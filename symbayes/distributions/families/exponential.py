"""The exponential distribution."""

from symbayes.algebra.conditions import POSITIVE_REALS
from symbayes.distributions.domains import Positive
from symbayes.distributions.family import family
from symbayes.distributions.formula import Formula, exp


@family("Exponential", support=POSITIVE_REALS, says="rate {rate}", reading="gamma")
def Exponential(x: Formula, rate: Positive) -> Formula:
    r"""A positional argument is the rate.

    .. math:: p(x) = b e^{-bx}, \qquad x > 0
    """
    return rate * exp(-rate * x)


@Exponential.also_written("scale {scale}")
def with_scale(scale: Positive) -> dict[str, Formula]:
    return {"rate": 1 / scale}


@Exponential.also_written("mean {mean}")
def with_mean(mean: Positive) -> dict[str, Formula]:
    return {"rate": 1 / mean}
