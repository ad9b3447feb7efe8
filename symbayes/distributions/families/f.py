"""The F distribution."""

from symbayes.algebra.conditions import POSITIVE_REALS
from symbayes.distributions.domains import Positive
from symbayes.distributions.family import family
from symbayes.distributions.formula import Formula, beta


@family("F", support=POSITIVE_REALS, says="{d1} and {d2} degrees of freedom")
def F(x: Formula, d1: Positive, d2: Positive) -> Formula:
    r"""The ratio of two chi-squared variables, each over its degrees of freedom.

    .. math:: p(x) = \frac{(d_1/d_2)^{d_1/2}}{B(d_1/2, d_2/2)}
        x^{d_1/2-1} (1 + d_1 x/d_2)^{-(d_1+d_2)/2}, \quad x > 0
    """
    constant = (d1 / d2) ** (d1 / 2) / beta(d1 / 2, d2 / 2)
    return constant * x ** (d1 / 2 - 1) * (1 + d1 * x / d2) ** (-(d1 + d2) / 2)
