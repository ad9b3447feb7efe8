"""The Lomax distribution."""

from symbayes.algebra.conditions import POSITIVE_REALS
from symbayes.distributions.domains import Positive
from symbayes.distributions.family import family
from symbayes.distributions.formula import Formula


@family("Lomax", support=POSITIVE_REALS, says="shape {shape} and scale {scale}")
def Lomax(x: Formula, shape: Positive, scale: Positive) -> Formula:
    r"""A Pareto variable moved to start at zero.

    .. math:: p(x) = \frac{a s^a}{(s+x)^{a+1}}, \qquad x > 0
    """
    return shape * scale**shape / (scale + x) ** (shape + 1)
