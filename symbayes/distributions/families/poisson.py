"""The Poisson distribution."""

from symbayes.algebra.conditions import NATURALS
from symbayes.distributions.domains import NonNegative
from symbayes.distributions.family import family
from symbayes.distributions.formula import Formula, exp, factorial


@family("Poisson", support=NATURALS, says="")
def Poisson(x: Formula, rate: NonNegative) -> Formula:
    r"""The number of events that occur independently at a constant rate.

    .. math:: p(x) = \frac{\lambda^x e^{-\lambda}}{x!}, \qquad x = 0, 1, \dots
    """
    return rate**x * exp(-rate) / factorial(x)


@Poisson.also_written("mean {mean}")
def with_mean(mean: NonNegative) -> dict[str, Formula]:
    return {"rate": mean}
