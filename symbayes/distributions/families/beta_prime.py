"""The beta prime distribution."""

from symbayes.algebra.conditions import POSITIVE_REALS
from symbayes.distributions.domains import Positive
from symbayes.distributions.family import family
from symbayes.distributions.formula import Formula, beta


@family("BetaPrime", support=POSITIVE_REALS, says="")
def BetaPrime(x: Formula, a: Positive, b: Positive) -> Formula:
    r"""The odds of a Beta(a, b) probability.

    .. math:: p(x) = \frac{x^{a-1} (1+x)^{-a-b}}{B(a, b)}, \qquad x > 0
    """
    return x ** (a - 1) * (1 + x) ** (-a - b) / beta(a, b)
