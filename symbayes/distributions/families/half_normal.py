"""The half-normal distribution."""

from symbayes.algebra.conditions import POSITIVE_REALS
from symbayes.distributions.domains import Positive
from symbayes.distributions.family import family
from symbayes.distributions.formula import Formula, exp, pi, sqrt


@family("HalfNormal", support=POSITIVE_REALS, says="standard deviation {sd} before folding", reading="normal")
def HalfNormal(x: Formula, sd: Positive) -> Formula:
    r"""The absolute value of a normal variable with mean zero, whose spread this is.

    .. math:: p(x) = \sqrt{\frac{2}{\pi}}\,\frac{1}{\sigma}
        \exp\left(-\frac{x^2}{2\sigma^2}\right), \qquad x > 0
    """
    return sqrt(2 / pi) / sd * exp(-(x**2) / (2 * sd**2))


@HalfNormal.also_written("variance {var} before folding")
def with_variance(var: Positive) -> dict[str, Formula]:
    return {"sd": sqrt(var)}


@HalfNormal.also_written("precision {precision} before folding")
def with_precision(precision: Positive) -> dict[str, Formula]:
    return {"sd": 1 / sqrt(precision)}
