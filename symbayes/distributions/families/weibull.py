"""The Weibull distribution."""

from symbayes.algebra.conditions import POSITIVE_REALS
from symbayes.distributions.domains import Positive
from symbayes.distributions.family import family
from symbayes.distributions.formula import Formula, exp


@family("Weibull", support=POSITIVE_REALS, says="shape {shape} and scale {scale}")
def Weibull(x: Formula, shape: Positive, scale: Positive) -> Formula:
    r"""A lifetime whose hazard is a power of its age.

    .. math:: p(x) = \frac{k}{s^k} x^{k-1} e^{-(x/s)^k}, \qquad x > 0
    """
    return shape / scale**shape * x ** (shape - 1) * exp(-((x / scale) ** shape))
