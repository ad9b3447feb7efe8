"""The Cauchy distribution."""

from symbayes.algebra.conditions import REALS
from symbayes.distributions.domains import Positive, Real
from symbayes.distributions.family import family
from symbayes.distributions.formula import Formula, pi


@family("Cauchy", support=REALS, says="location {loc} and scale {scale}")
def Cauchy(x: Formula, loc: Real, scale: Positive) -> Formula:
    r"""The ratio of two standard normal variables, scaled and shifted.

    .. math:: p(x) = \frac{1}{\pi s\,[1 + (x-m)^2/s^2]}
    """
    return 1 / (pi * scale * (1 + (x - loc) ** 2 / scale**2))
