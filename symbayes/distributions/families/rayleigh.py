"""The Rayleigh distribution."""

from symbayes.algebra.conditions import POSITIVE_REALS
from symbayes.distributions.domains import Positive
from symbayes.distributions.family import family
from symbayes.distributions.formula import Formula, exp


@family("Rayleigh", support=POSITIVE_REALS, says="scale {scale}")
def Rayleigh(x: Formula, scale: Positive) -> Formula:
    r"""The length of a vector of two independent normal variables with mean zero.

    .. math:: p(x) = \frac{x}{s^2} e^{-x^2/(2s^2)}, \qquad x > 0
    """
    return x / scale**2 * exp(-(x**2) / (2 * scale**2))
