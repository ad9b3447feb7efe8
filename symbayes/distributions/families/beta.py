"""The beta distribution."""

from symbayes.algebra.conditions import UNIT_INTERVAL
from symbayes.distributions.domains import Positive, Proportion
from symbayes.distributions.family import family
from symbayes.distributions.formula import Formula, beta


@family("Beta", support=UNIT_INTERVAL, says="")
def Beta(x: Formula, a: Positive, b: Positive) -> Formula:
    r"""A proportion, as if a successes and b failures had been seen.

    .. math:: p(x) = \frac{x^{a-1} (1-x)^{b-1}}{B(a, b)}, \qquad 0 < x < 1
    """
    return x ** (a - 1) * (1 - x) ** (b - 1) / beta(a, b)


@Beta.also_written("mean {mean} and concentration {concentration}")
def with_mean(mean: Proportion, concentration: Positive) -> dict[str, Formula]:
    return {"a": mean * concentration, "b": (1 - mean) * concentration}
