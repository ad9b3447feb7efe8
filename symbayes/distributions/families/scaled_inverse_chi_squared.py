"""The scaled inverse chi-squared distribution."""

from symbayes.algebra.conditions import POSITIVE_REALS
from symbayes.distributions.domains import Positive
from symbayes.distributions.family import family
from symbayes.distributions.formula import Formula, exp, gamma


@family(
    "ScaledInverseChiSquared", support=POSITIVE_REALS, says="{nu} degrees of freedom and squared scale {s2}"
)
def ScaledInverseChiSquared(x: Formula, nu: Positive, s2: Positive) -> Formula:
    r"""nu times s2, over a chi-squared variable.

    .. math:: p(x) = \frac{(\nu s^2/2)^{\nu/2}}{\Gamma(\nu/2)} x^{-\nu/2-1} e^{-\nu s^2/(2x)}, \qquad x > 0
    """
    return (nu * s2 / 2) ** (nu / 2) / gamma(nu / 2) * x ** (-nu / 2 - 1) * exp(-nu * s2 / (2 * x))
