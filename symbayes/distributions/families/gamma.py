"""The gamma distribution."""

from symbayes.algebra.conditions import POSITIVE_REALS
from symbayes.distributions.domains import Positive
from symbayes.distributions.family import family
from symbayes.distributions.formula import Formula, exp, gamma


@family("Gamma", support=POSITIVE_REALS, says="shape {shape} and rate {rate}", reading="gamma")
def Gamma(x: Formula, shape: Positive, rate: Positive) -> Formula:
    r"""A positional second argument is the rate.

    .. math:: p(x) = \frac{b^a}{\Gamma(a)} x^{a-1} e^{-bx}, \qquad x > 0
    """
    return rate**shape / gamma(shape) * x ** (shape - 1) * exp(-rate * x)


@Gamma.also_written("shape {shape} and scale {scale}")
def with_scale(shape: Positive, scale: Positive) -> dict[str, Formula]:
    return {"shape": shape, "rate": 1 / scale}


@Gamma.also_written("shape {shape} and mean {mean}")
def with_mean(shape: Positive, mean: Positive) -> dict[str, Formula]:
    return {"shape": shape, "rate": shape / mean}
