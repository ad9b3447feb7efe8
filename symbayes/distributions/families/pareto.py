"""The Pareto distribution."""

from sympy import oo

from symbayes.distributions.domains import Positive
from symbayes.distributions.family import between, family
from symbayes.distributions.formula import Formula


@family("Pareto", support=lambda shape, scale: between(scale, oo), says="shape {shape} and scale {scale}")
def Pareto(x: Formula, shape: Positive, scale: Positive) -> Formula:
    r"""A power law above the scale.

    .. math:: p(x) = \frac{a m^a}{x^{a+1}}, \qquad x > m
    """
    return shape * scale**shape / x ** (shape + 1)
