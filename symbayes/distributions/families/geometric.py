"""The geometric distribution."""

from sympy import oo

from symbayes.algebra.conditions import NATURALS
from symbayes.distributions.domains import PositiveProbability
from symbayes.distributions.family import family, integers
from symbayes.distributions.formula import Formula


@family(
    "Geometric",
    support=NATURALS,
    says="success probability {p}, counting the failures before the first success",
    reading="geometric",
    counts="failures",
)
def Geometric(x: Formula, p: PositiveProbability) -> Formula:
    r"""The failures before the first success; with `counts=trials`, the trials up to and including it.

    .. math:: p(x) = p (1-p)^x, \qquad x = 0, 1, \dots
    """
    return p * (1 - p) ** x


@Geometric.also_defined(
    "trials",
    lambda p: integers(1, oo),
    "success probability {p}, counting the trials up to the first success",
)
def counting_trials(x: Formula, p: PositiveProbability) -> Formula:
    return p * (1 - p) ** (x - 1)
