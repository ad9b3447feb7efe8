"""The binomial distribution."""

from symbayes.distributions.domains import Count, Probability
from symbayes.distributions.family import family, integers
from symbayes.distributions.formula import Formula, binomial


@family("Binomial", support=lambda n, p: integers(0, n), says="")
def Binomial(x: Formula, n: Count, p: Probability) -> Formula:
    r"""The number of successes in n independent trials.

    .. math:: p(x) = \binom{n}{x} p^x (1-p)^{n-x}, \qquad x = 0, \dots, n
    """
    return binomial(n, x) * p**x * (1 - p) ** (n - x)
