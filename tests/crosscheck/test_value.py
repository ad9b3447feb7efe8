import mpmath
import pytest
from scipy import integrate, special, stats

from symbayes.crosscheck.value import value
from symbayes.notation.problem import read_problem
from symbayes.numeric.verdict import Unreliable

COIN = ["theta ~ Beta(1, 1)", "y ~ Binomial(100, theta)", "y = 65"]
SHAPE = ["a ~ Exponential(1)", "y[i] ~ Gamma(a, rate=1), i = 1..3"]


def number(*items, digits=15):
    model, (question,) = read_problem(items)
    return value(model, question, digits)


@pytest.mark.parametrize(
    ("items", "expected"),
    [
        ([*COIN, "interval(theta | y, 0.95)"], stats.beta(66, 36).interval(0.95)),
        ([*COIN, "median(theta | y)"], stats.beta(66, 36).median()),
        ([*COIN, "mode(theta | y)"], 0.65),
        ([*COIN, "mle(theta)"], 0.65),
        (["X ~ Normal(0, 1)", "hdi(X, 0.95)"], stats.norm.interval(0.95)),
        (["X ~ Beta(5, 1)", "hdi(X, 0.9)"], (0.1**0.2, 1)),
        (["X ~ Poisson(4)", "interval(X, 0.9)"], (1, 8)),
        (["X ~ Binomial(10^6, 0.3)", "P(X > 301000)"], stats.binom(10**6, 0.3).sf(301000)),
        (["p(k) ∝ 1/k^1.5, k = 1..oo", "normalizer(k)"], special.zeta(1.5)),
        (["X ~ Uniform(0, 2*pi)", "Y = sin(X)", "pdf(Y, 0.5)"], stats.arcsine(-1, 2).pdf(0.5)),
        (["X ~ Normal(0, 1)", "E[X]"], 0),
    ],
)
def test_values(items, expected):
    assert number(*items) == pytest.approx(expected, rel=1e-12, abs=0)


def test_a_highest_density_interval_has_the_mass_and_level_ends():
    lower, upper = number(*COIN, "hdi(theta | y, 0.95)")
    posterior = stats.beta(66, 36)
    assert posterior.cdf(upper) - posterior.cdf(lower) == pytest.approx(0.95, rel=1e-11)
    assert posterior.pdf(upper) == pytest.approx(posterior.pdf(lower), rel=1e-10)


def test_a_posterior_with_no_closed_form():
    def moment(k):
        return integrate.quad(
            lambda a: a**k * stats.expon.pdf(a) * stats.gamma(a).pdf([1.2, 0.5, 3]).prod(), 0, 30
        )[0]

    assert number(*SHAPE, "y = [1.2, 0.5, 3]", "E[a | y]") == pytest.approx(moment(1) / moment(0), rel=1e-9)


def test_more_digits():
    with mpmath.workdps(50):
        assert abs(number("X ~ Gamma(3, rate=1)", "E[log(X)]", digits=40) - mpmath.digamma(3)) < 1e-40


@pytest.mark.parametrize(
    ("items", "reason"),
    [
        (["X ~ Normal(m, 1)", "E[X]"], "no value for m"),
        ([*SHAPE, "E[a | y]"], "no value for y"),
        ([*SHAPE, "sum(y) = 4", "E[a | y]"], "do not determine"),
        (["X ~ Exponential(1)", "E[1/X]"], "does not converge"),
        (["X ~ Beta(0.5, 0.5)", "hdi(X, 0.9)"], "not one interval"),
    ],
)
def test_refusals(items, reason):
    with pytest.raises(Unreliable, match=reason):
        number(*items)
