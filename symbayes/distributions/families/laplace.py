"""The Laplace distribution."""

from symbayes.algebra.conditions import REALS
from symbayes.distributions.domains import Positive, Real
from symbayes.distributions.family import family
from symbayes.distributions.formula import Formula, absolute, exp


@family("Laplace", support=REALS, says="location {loc} and scale {scale}")
def Laplace(x: Formula, loc: Real, scale: Positive) -> Formula:
    r"""Two exponential tails, back to back.

    .. math:: p(x) = \frac{1}{2s} e^{-|x-m|/s}
    """
    return exp(-absolute(x - loc) / scale) / (2 * scale)
