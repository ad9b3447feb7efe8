"""The discrete uniform distribution."""

from symbayes.algebra.build import difference, successor
from symbayes.algebra.conditions import positive
from symbayes.distributions.domains import Whole
from symbayes.distributions.family import family, integers
from symbayes.distributions.formula import Formula


@family(
    "DiscreteUniform",
    support=integers,
    requires=lambda a, b: [positive(successor(difference(b, a)))],
    says="",
)
def DiscreteUniform(x: Formula, a: Whole, b: Whole) -> Formula:
    r"""Each whole number from a to b is equally likely.

    .. math:: p(x) = \frac{1}{b-a+1}, \qquad x = a, \dots, b
    """
    return 1 / (b - a + 1)
