"""The uniform distribution."""

from symbayes.algebra.build import difference
from symbayes.algebra.conditions import positive
from symbayes.distributions.domains import Real
from symbayes.distributions.family import between, family
from symbayes.distributions.formula import Formula


@family("Uniform", support=between, requires=lambda a, b: [positive(difference(b, a))], says="")
def Uniform(x: Formula, a: Real, b: Real) -> Formula:
    r"""Flat between a and b.

    .. math:: p(x) = \frac{1}{b-a}, \qquad a < x < b
    """
    return 1 / (b - a)
