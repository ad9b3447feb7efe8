"""The negative binomial distribution."""

from sympy import oo

from symbayes.algebra.conditions import NATURALS
from symbayes.distributions.domains import NonNegative, Positive, PositiveCount, PositiveProbability
from symbayes.distributions.family import family, integers
from symbayes.distributions.formula import Formula, binomial


@family(
    "NegativeBinomial",
    support=NATURALS,
    says="size {r} and success probability {p}, counting the failures",
    reading="geometric",
    counts="failures",
)
def NegativeBinomial(x: Formula, r: Positive, p: PositiveProbability) -> Formula:
    r"""The failures before the r-th success; with `counts=trials`, the trials up to and including it.

    .. math:: p(x) = \binom{x+r-1}{x} p^r (1-p)^x, \qquad x = 0, 1, \dots
    """
    return binomial(x + r - 1, x) * p**r * (1 - p) ** x


@NegativeBinomial.also_defined(
    "failures", lambda r, mean: NATURALS, "size {r} and mean {mean}, counting the failures"
)
def with_mean(x: Formula, r: Positive, mean: NonNegative) -> Formula:
    return binomial(x + r - 1, x) * (r / (r + mean)) ** r * (mean / (r + mean)) ** x


@NegativeBinomial.also_defined(
    "trials", lambda r, p: integers(r, oo), "size {r} and success probability {p}, counting the trials"
)
def counting_trials(x: Formula, r: PositiveCount, p: PositiveProbability) -> Formula:
    return binomial(x - 1, r - 1) * p**r * (1 - p) ** (x - r)
