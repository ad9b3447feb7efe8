import numpy as np
import pytest
from scipy import stats
from sympy import Rational, S, exp, log, loggamma, oo
from sympy.abc import a, x

import symbayes as sb
from symbayes.algebra.conditions import NATURALS, POSITIVE_REALS, REALS, UNIT_INTERVAL, Support
from symbayes.export.sampling import sample


@pytest.mark.parametrize(
    ("log_kernel", "support", "reference"),
    [
        (-((x - 10**6) ** 2) * 10**6 / 2, REALS, stats.norm(1e6, 1e-3)),
        (-log(1 + x**2), REALS, stats.cauchy()),
        (-Rational(9, 10) * log(x) - x, POSITIVE_REALS, stats.gamma(0.1)),
        (-log(x) / 2 - log(1 - x) / 2, UNIT_INTERVAL, stats.beta(0.5, 0.5)),
        (6500 * log(x) + 3500 * log(1 - x), UNIT_INTERVAL, stats.beta(6501, 3501)),
        (x * log(10**10) - loggamma(x + 1), NATURALS, stats.norm(1e10, 1e5)),
    ],
)
def test_draws_follow_the_kernel(log_kernel, support, reference):
    assert stats.kstest(sample(log_kernel, x, [support], 50_000, seed=0), reference.cdf).pvalue > 0.01


def test_counts_are_integers_with_the_right_frequencies():
    draws = sb.sample(sb.Binomial(5, 0.3), 50_000, seed=0)
    assert stats.chisquare(np.bincount(draws), 50_000 * stats.binom.pmf(range(6), 5, 0.3)).pvalue > 0.01


def test_a_heavy_discrete_tail_is_reached():
    draws = sample(-2 * log(x), x, [Support(S.One, oo, True)], 100_000, seed=0)
    assert np.mean(draws > 100) == pytest.approx(stats.zipf.sf(100, 2), rel=0.15)


def test_a_narrow_component_far_from_the_rest_is_found():
    kernel = exp(-(x**2) / 2) + 1000 * exp(-((x - 10**6) ** 2) * 10**6 / 2)
    assert np.mean(sample(log(kernel), x, [REALS], 10_000, seed=0) > 100) == pytest.approx(0.5, abs=0.02)


def test_a_table_gives_its_own_values():
    draws = sb.sample(sb.derive("theta ~ {0.2: 1/4, 0.5: 1/2, 3: 1/4}", "p(theta)"), 10_000, seed=0)
    values, counts = np.unique(draws, return_counts=True)
    assert values.tolist() == [0.2, 0.5, 3]
    assert counts / 10_000 == pytest.approx([0.25, 0.5, 0.25], abs=0.02)


def test_the_size_and_the_seed_are_as_in_numpy():
    def draw(size):
        return sample(-x, x, [POSITIVE_REALS], size, seed=1)

    assert isinstance(draw(None), float)
    assert draw(0).shape == (0,)
    assert draw((2, 3)).tolist() == draw((2, 3)).tolist()


@pytest.mark.parametrize(
    ("log_kernel", "size", "error", "message"),
    [
        (-a * x, 1, sb.InputError, "give a value to a"),
        (-x, -1, sb.InputError, "whole numbers"),
        (-log(1 + x), 1, sb.Undefined, "infinite mass near inf"),
    ],
)
def test_what_cannot_be_drawn_is_refused(log_kernel, size, error, message):
    with pytest.raises(error, match=message):
        sample(log_kernel, x, [POSITIVE_REALS], size)
