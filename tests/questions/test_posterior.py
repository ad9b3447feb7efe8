"""Posteriors: updating in batches, long data, likelihoods of one's own, and kernels with no constant."""

import math

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, special

import symbayes as sb

SEEDED = settings(derandomize=True, max_examples=8, deadline=None, database=None)
MILLION = 10**6


def batches(values):
    return st.lists(st.lists(values, min_size=1, max_size=4), min_size=2, max_size=3)


POSITIVE = st.fractions(min_value=1, max_value=9, max_denominator=4)
PAIRS = {
    "bernoulli": (sb.Beta(2, 3), sb.Bernoulli("t"), st.integers(0, 1)),
    "poisson": (sb.Gamma("a", rate="b"), sb.Poisson("t"), st.integers(0, 9)),
    "normal mean": (sb.Normal(1, var=4), sb.Normal("t", var=3), st.integers(-9, 9)),
    "normal variance": (sb.InverseGamma(2, scale=1), sb.Normal(0, var="t"), POSITIVE),
    "uniform": (sb.Pareto(2, scale=3), sb.Uniform(0, "t"), POSITIVE),
}


@pytest.mark.parametrize("pair", PAIRS)
@SEEDED
@given(data=st.data())
def test_updating_batch_by_batch_equals_updating_once(pair, data):
    prior, observation, values = PAIRS[pair]
    drawn, belief = data.draw(batches(values)), prior
    for batch in drawn:
        belief = sb.posterior(belief, observation, of="t", data=batch, check=False)
    once = sb.posterior(prior, observation, of="t", data=[y for batch in drawn for y in batch], check=False)
    assert (belief.result.name, belief.result.parameters) == (once.result.name, once.result.parameters)


def test_a_likelihood_defined_outside_the_package():
    x, h = sympy.symbols("x h", positive=True)
    support = sympy.Interval(0, sympy.oo)
    own = sb.Distribution.from_kernel(x**2 * sympy.exp(-h * x**3), x, support)

    asks = (sb.posterior, sb.evidence, sb.predictive)
    posterior, evidence, predictive = (ask(sb.Gamma(2, rate=1), own, of=h, data=[1, 2]) for ask in asks)
    assert posterior.verified and evidence.verified and predictive.verified
    # The density is 3hx² exp(-hx³), and the cubes of the data add up to 9.
    assert posterior.result.parameters == {"shape": 4, "rate": 10}
    assert evidence.result == sympy.Rational(3 * 12 * 6, 10**4)
    assert predictive.numeric()(1) == pytest.approx(3 * 4 * 10**4 / 11**5)


def test_a_million_counts_stay_exact():
    counts = np.random.default_rng(0).poisson(3, MILLION)
    derived = sb.posterior(sb.Gamma(2, rate=1), sb.Poisson("lam"), of="lam", data=counts)
    assert derived.result.parameters == {"shape": 2 + int(counts.sum()), "rate": 1 + MILLION}
    assert derived.verified


def test_a_million_floats_far_from_zero_keep_their_spread():
    y = 1e8 + np.random.default_rng(1).normal(size=MILLION)
    statements = ("p(m) ∝ 1, -oo < m < oo", "p(v) ∝ 1/v, v > 0", "y[i] ~ Normal(m, var=v), i = 1..n")
    scale = sb.derive(*statements, "p(v | y)", data={"y": y}, check=False).result.parameters["scale"]
    centred = y - 1e8
    assert float(scale) == pytest.approx(math.fsum((centred - centred.mean()) ** 2) / 2, rel=1e-14)


SHAPE = ("a ~ Gamma(2, rate=1)", "y[i] ~ Gamma(a, rate=1), i = 1..3", "y = [1.2, 0.7, 3.1]")


def test_a_gamma_shape_is_known_by_its_kernel():
    derived = sb.derive(*SHAPE, "p(a | y)")
    assert derived.verified and not derived.result.normalised
    assert "No closed form" in derived.text()


def test_numeric_questions_about_a_gamma_shape_are_answered_by_quadrature():
    def moment(k):
        def integrand(a):
            return a ** (k + 1) * math.exp(-a + (a - 1) * math.log(1.2 * 0.7 * 3.1) - 3 * special.gammaln(a))

        return integrate.quad(integrand, 0, 60)[0]

    assert float(sb.derive(*SHAPE, "E[a | y]").result) == pytest.approx(moment(1) / moment(0), rel=1e-8)
    assert float(sb.derive(*SHAPE, "p(y)").result) == pytest.approx(moment(0) * math.exp(-5), rel=1e-8)


def test_an_improper_prior_states_when_the_posterior_is_proper():
    derived = sb.derive("p(q) ∝ 1/(q*(1 - q)), 0 < q < 1", "y ~ Binomial(n, q)", "p(q | y)")
    assert {str(condition) for condition in derived.conditions} == {"y > 0", "n > y"}


def test_a_missing_value_is_named_with_its_position():
    with pytest.raises(sb.InputError, match=r"y\[2\] is missing"):
        sb.posterior(sb.Gamma(2, rate=1), sb.Poisson("lam"), of="lam", data=np.array([1, np.nan, 2]))


def test_a_statistic_that_is_not_sufficient_does_not_stand_for_the_sample():
    with pytest.raises(sb.NoClosedForm):
        sb.derive("v ~ InverseGamma(a, scale=b)", "y[i] ~ Normal(0, var=v), i = 1..n", "p(v | sum(y))")


def test_a_highest_density_interval_has_equal_heights_and_holds_its_level():
    derived = sb.derive("lam ~ Gamma(2, rate=1)", "y ~ Poisson(lam)", "y = 3", "hdi(lam | y, 0.9)")
    low, high = map(float, derived.result)
    assert low**4 * math.exp(-2 * low) == pytest.approx(high**4 * math.exp(-2 * high), rel=1e-10)
    assert special.gammainc(5, 2 * high) - special.gammainc(5, 2 * low) == pytest.approx(0.9, rel=1e-10)
