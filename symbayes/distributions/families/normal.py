"""The normal distribution."""

from symbayes.algebra.conditions import REALS
from symbayes.distributions.domains import Positive, Real
from symbayes.distributions.family import family
from symbayes.distributions.formula import Formula, exp, pi, sqrt


@family("Normal", support=REALS, says="mean {mean} and standard deviation {sd}", reading="normal")
def Normal(x: Formula, mean: Real, sd: Positive) -> Formula:
    r"""Give the spread as `sd=`, `var=` or `precision=`.

    .. math:: p(x) = \frac{1}{\sqrt{2\pi}\,\sigma} \exp\left(-\frac{(x-\mu)^2}{2\sigma^2}\right)
    """
    return exp(-((x - mean) ** 2) / (2 * sd**2)) / (sqrt(2 * pi) * sd)


@Normal.also_written("mean {mean} and variance {var}")
def with_variance(mean: Real, var: Positive) -> dict[str, Formula]:
    return {"mean": mean, "sd": sqrt(var)}


@Normal.also_written("mean {mean} and precision {precision}")
def with_precision(mean: Real, precision: Positive) -> dict[str, Formula]:
    return {"mean": mean, "sd": 1 / sqrt(precision)}
