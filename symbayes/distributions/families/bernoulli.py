"""The Bernoulli distribution."""

from symbayes.distributions.domains import Probability
from symbayes.distributions.family import family, integers
from symbayes.distributions.formula import Formula


@family("Bernoulli", support=integers(0, 1), says="")
def Bernoulli(x: Formula, p: Probability) -> Formula:
    r"""One trial, which gives 1 with probability p.

    .. math:: p(x) = p^x (1-p)^{1-x}, \qquad x = 0, 1
    """
    return p**x * (1 - p) ** (1 - x)
