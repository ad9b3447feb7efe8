"""The Student t distribution."""

from symbayes.algebra.conditions import REALS
from symbayes.distributions.domains import Positive, Real
from symbayes.distributions.family import family
from symbayes.distributions.formula import ONE, ZERO, Formula, gamma, pi, sqrt


@family("StudentT", support=REALS, says="{nu} degrees of freedom, location {loc} and scale {scale}")
def StudentT(x: Formula, nu: Positive, loc: Real = ZERO, scale: Positive = ONE) -> Formula:
    r"""The standard one, unless a location or a scale is given.

    .. math:: p(x) = \frac{\Gamma((\nu+1)/2)}{\Gamma(\nu/2) \sqrt{\nu\pi}\,s}
        \left(1 + \frac{(x-m)^2}{\nu s^2}\right)^{-(\nu+1)/2}
    """
    constant = gamma((nu + 1) / 2) / (gamma(nu / 2) * sqrt(nu * pi) * scale)
    return constant * (1 + (x - loc) ** 2 / (nu * scale**2)) ** (-(nu + 1) / 2)
