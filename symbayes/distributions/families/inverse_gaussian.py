"""The inverse Gaussian distribution."""

from symbayes.algebra.conditions import POSITIVE_REALS
from symbayes.distributions.domains import Positive
from symbayes.distributions.family import family
from symbayes.distributions.formula import Formula, exp, pi, sqrt


@family("InverseGaussian", support=POSITIVE_REALS, says="mean {mean} and shape {shape}")
def InverseGaussian(x: Formula, mean: Positive, shape: Positive) -> Formula:
    r"""The time at which a drifting Brownian motion first reaches a level.

    .. math:: p(x) = \sqrt{\frac{\lambda}{2\pi x^3}} e^{-\lambda (x-\mu)^2/(2\mu^2 x)}, \qquad x > 0
    """
    return sqrt(shape / (2 * pi)) / sqrt(x) ** 3 * exp(-shape * (x - mean) ** 2 / (2 * mean**2 * x))
