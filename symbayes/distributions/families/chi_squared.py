"""The chi-squared distribution."""

from symbayes.algebra.conditions import POSITIVE_REALS
from symbayes.distributions.domains import Positive
from symbayes.distributions.family import family
from symbayes.distributions.formula import Formula, exp, gamma


@family("ChiSquared", support=POSITIVE_REALS, says="{nu} degrees of freedom")
def ChiSquared(x: Formula, nu: Positive) -> Formula:
    r"""The sum of the squares of nu standard normal variables.

    .. math:: p(x) = \frac{x^{\nu/2-1} e^{-x/2}}{2^{\nu/2}\,\Gamma(\nu/2)}, \qquad x > 0
    """
    return x ** (nu / 2 - 1) * exp(-x / 2) / (2 ** (nu / 2) * gamma(nu / 2))
