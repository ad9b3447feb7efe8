"""The inverse gamma distribution."""

from symbayes.algebra.conditions import POSITIVE_REALS
from symbayes.distributions.domains import Positive
from symbayes.distributions.family import family
from symbayes.distributions.formula import Formula, exp, gamma


@family("InverseGamma", support=POSITIVE_REALS, says="shape {shape} and scale {scale}")
def InverseGamma(x: Formula, shape: Positive, scale: Positive) -> Formula:
    r"""The reciprocal of a gamma variable whose rate is this scale.

    .. math:: p(x) = \frac{b^a}{\Gamma(a)} x^{-a-1} e^{-b/x}, \qquad x > 0
    """
    return scale**shape / gamma(shape) * x ** (-shape - 1) * exp(-scale / x)
