"""The log-normal distribution."""

from symbayes.algebra.conditions import POSITIVE_REALS
from symbayes.distributions.domains import Positive, Real
from symbayes.distributions.family import family
from symbayes.distributions.formula import Formula, exp, log, pi, sqrt


@family(
    "LogNormal",
    support=POSITIVE_REALS,
    says="mean {mu} and standard deviation {sd} on the log scale",
    reading="normal",
)
def LogNormal(x: Formula, mu: Real, sd: Positive) -> Formula:
    r"""The exponential of a normal variable, whose arguments these are.

    .. math:: p(x) = \frac{1}{\sqrt{2\pi}\,\sigma x}
        \exp\left(-\frac{(\log x-\mu)^2}{2\sigma^2}\right), \qquad x > 0
    """
    return exp(-((log(x) - mu) ** 2) / (2 * sd**2)) / (sqrt(2 * pi) * sd * x)


@LogNormal.also_written("mean {mu} and variance {var} on the log scale")
def with_variance(mu: Real, var: Positive) -> dict[str, Formula]:
    return {"mu": mu, "sd": sqrt(var)}


@LogNormal.also_written("mean {mu} and precision {precision} on the log scale")
def with_precision(mu: Real, precision: Positive) -> dict[str, Formula]:
    return {"mu": mu, "sd": 1 / sqrt(precision)}
