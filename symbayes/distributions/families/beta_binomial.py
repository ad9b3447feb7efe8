"""The beta-binomial distribution."""

from symbayes.distributions.domains import Count, Positive
from symbayes.distributions.family import family, integers
from symbayes.distributions.formula import Formula, beta, binomial


@family("BetaBinomial", support=lambda n, a, b: integers(0, n), says="")
def BetaBinomial(x: Formula, n: Count, a: Positive, b: Positive) -> Formula:
    r"""A binomial count whose success probability is Beta(a, b).

    .. math:: p(x) = \binom{n}{x} \frac{B(a+x, b+n-x)}{B(a, b)}, \qquad x = 0, \dots, n
    """
    return binomial(n, x) * beta(a + x, b + n - x) / beta(a, b)
