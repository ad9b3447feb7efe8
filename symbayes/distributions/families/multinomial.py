"""The multinomial distribution."""

from sympy import Symbol

from symbayes.distributions.distribution import Distribution
from symbayes.distributions.domains import Count
from symbayes.distributions.family import integers
from symbayes.distributions.formula import factorial
from symbayes.distributions.vectors import Shares, vector_family


@vector_family("Multinomial")
def Multinomial(x: Symbol, n: Count, p: Shares) -> Distribution:
    r"""How many of n independent trials fall in each category.

    .. math:: p(x) = \frac{n!}{\prod_k x_k!} \prod_k p_k^{x_k}, \qquad \sum_k x_k = n
    """
    counts = p.shares(x, n.expr)
    ways = factorial(n) / p.product(lambda p, x: factorial(x), counts)
    return p.on_simplex(x, ways * p.product(lambda p, x: p**x, counts), integers(0, n.expr))
