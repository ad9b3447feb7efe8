"""The Dirichlet distribution."""

from sympy import S, Symbol

from symbayes.algebra.conditions import UNIT_INTERVAL
from symbayes.distributions.distribution import Distribution
from symbayes.distributions.formula import gamma
from symbayes.distributions.vectors import Positives, vector_family


@vector_family("Dirichlet")
def Dirichlet(x: Symbol, a: Positives) -> Distribution:
    r"""Positive shares that add up to 1.

    .. math:: p(x) = \frac{\Gamma(\sum_k a_k)}{\prod_k \Gamma(a_k)} \prod_k x_k^{a_k-1}
    """
    kernel = a.product(lambda a, x: x ** (a - 1), a.shares(x, S.One))
    return a.on_simplex(x, gamma(a.total()) / a.product(gamma) * kernel, UNIT_INTERVAL)
