"""The logistic distribution."""

from symbayes.algebra.conditions import REALS
from symbayes.distributions.domains import Positive, Real
from symbayes.distributions.family import family
from symbayes.distributions.formula import Formula, exp


@family("Logistic", support=REALS, says="location {loc} and scale {scale}")
def Logistic(x: Formula, loc: Real, scale: Positive) -> Formula:
    r"""The log-odds of a uniform probability, scaled and shifted.

    .. math:: p(x) = \frac{e^{-z}}{s (1 + e^{-z})^2}, \qquad z = (x-m)/s
    """
    z = (x - loc) / scale
    return exp(-z) / (scale * (1 + exp(-z)) ** 2)
