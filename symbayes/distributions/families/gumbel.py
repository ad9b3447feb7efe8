"""The Gumbel distribution."""

from symbayes.algebra.conditions import REALS
from symbayes.distributions.domains import Positive, Real
from symbayes.distributions.family import family
from symbayes.distributions.formula import Formula, exp


@family("Gumbel", support=REALS, says="location {loc} and scale {scale}")
def Gumbel(x: Formula, loc: Real, scale: Positive) -> Formula:
    r"""The limiting distribution of a maximum.

    .. math:: p(x) = \frac{1}{s} \exp(-z - e^{-z}), \qquad z = (x-m)/s
    """
    z = (x - loc) / scale
    return exp(-z - exp(-z)) / scale
