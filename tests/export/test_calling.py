"""The function behaves as a NumPy user expects."""

import inspect
import math
import pickle
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import flint
import numpy as np
import pytest
import sympy
from scipy import stats

import symbayes as sb
from symbayes.algebra.facts import Facts
from symbayes.export.function import NumericFunction

POISSON_SAMPLE = ("lam ~ Gamma(a, rate=b)", "y[i] ~ Poisson(lam), i = 1..n")


@pytest.fixture(scope="module")
def gamma():
    return sb.derive("X ~ Gamma(a, rate=b)", "pdf(X, x)").numeric()


@pytest.fixture(scope="module")
def posterior_mean():
    return sb.derive(*POISSON_SAMPLE, "E[lam | y]").numeric()


def test_the_signature_has_the_point_first(gamma):
    assert list(inspect.signature(gamma).parameters)[:3] == ["x", "a", "b"]
    assert gamma(1.5, 2, 3) == gamma(b=3, x=1.5, a=np.int8(2)) == gamma(Fraction(3, 2), 2, b=3)
    assert type(gamma(np.float32(1.5), np.array(2), 3)) is float


def test_arguments_broadcast(gamma):
    x, a = np.linspace(-1, 5, 7), [[0.5], [2], [300]]
    np.testing.assert_allclose(gamma(x, a, 2), stats.gamma.pdf(x, a, scale=0.5), rtol=1e-11)
    assert gamma(np.empty((0, 3)), 2, [1, 2, 3]).shape == (0, 3)
    assert gamma([1], [[2]], 1).shape == (1, 1)


def test_strided_and_single_precision_arrays_are_read_as_they_are(gamma):
    x = np.random.default_rng(0).gamma(2, size=(300, 200)).astype(np.float32).T[::2]
    np.testing.assert_allclose(gamma(x, 2.5, 1), stats.gamma.pdf(x.astype(float), 2.5), rtol=1e-12)


@pytest.mark.parametrize("size", [5, 1000, 20_000])
def test_counts_may_be_integers_or_floats_and_need_not_be_whole(size):
    f = sb.derive("X ~ Poisson(m)", "pdf(X, k)").numeric()
    k = np.random.default_rng(0).integers(-2, 12, size)
    for counts in (k, k.astype(float), abs(k).astype(np.uint8), np.append(k, 2.5), np.append(k, np.nan)):
        np.testing.assert_allclose(f(counts, 3), stats.poisson.pmf(counts.astype(float), 3), rtol=1e-12)


def test_nan_passes_through(gamma):
    assert math.isnan(gamma(math.nan, 2, 1))
    assert math.isnan(gamma(-1, math.nan, 1))
    assert np.isnan(gamma([1, np.nan, -1, 2, 3], [2, 2, np.nan, 2, 2], 1)).tolist() == [0, 1, 1, 0, 0]


def test_a_python_keyword_may_be_spelled_both_ways():
    f = sb.derive("X ~ Poisson(lambda)", "Var[X]").numeric()
    assert f(lambda_=3) == f(**{"lambda": 3}) == 3


def test_a_name_that_the_result_does_not_use_is_ignored():
    assert sb.derive("X ~ Normal(m, sd=s)", "Var[X]").numeric()(m=5, s=3) == 9


def test_names_are_never_run_as_code():
    odd = sympy.symbols("log v1"), sympy.Symbol("x); raise SystemExit #")
    f = NumericFunction(sympy.log(odd[0][0] ** 2 + 1) - odd[0][1] * odd[1], Facts(), [*odd[0], odd[1]])
    assert f(log=0, v1=2, **{odd[1].name: 3}) == f(0, 2, 3) == -6


@pytest.mark.parametrize(
    ("args", "kwargs", "message"),
    [
        ((1, 2), {"bb": 1}, "no argument bb. Did you mean b"),
        ((1, 2), {}, "give a value for b"),
        ((1, 2, 3, 4), {}, "was given 4 values"),
        ((1, 2, 3), {"a": 2}, "a was given twice"),
        ((1, "two", 3), {}, "a must be a real number"),
        ((1j, 2, 3), {}, "x must be a real number"),
        ((1, -2, 3), {}, "needs a > 0, but a = -2"),
        ((-1, [1, 2, 3, 4, 0], 3), {}, "needs a > 0, but a = 0"),
        (([1, 2], [1, 2, 3], 3), {}, r"x has shape \(2,\), a has shape \(3,\)"),
    ],
)
def test_a_bad_call_says_what_is_wrong(gamma, args, kwargs, message):
    with pytest.raises(sb.InputError, match=message):
        gamma(*args, **kwargs)


def test_the_conditions_of_the_answer_are_enforced():
    with pytest.raises(sb.InputError, match="needs a > 2"):
        sb.derive("X ~ InverseGamma(a, scale=b)", "Var[X]").numeric()(2, 1)


def test_a_decimal_in_the_problem_is_met_by_the_same_float():
    f = sb.derive("theta ~ {0.1: 1/4, 0.7: 3/4}", "pdf(theta, x)").numeric()
    assert f([0.1, 0.7, 0.3, 0.1, 0.1]).tolist() == [0.25, 0.75, 0, 0.25, 0.25]


def test_a_category_picks_its_own_probability():
    f = sb.derive("X ~ Categorical([p, q, 1 - p - q])", "pdf(X, x)").numeric()
    assert f([0, 1, 2, 2.5, 3], 0.25, 0.125) == pytest.approx([0, 0.25, 0.125, 0, 0.625])
    assert f(2, 0, 1) == 1


def test_no_real_value_is_nan_with_a_warning():
    x = sympy.Symbol("x")
    with pytest.warns(RuntimeWarning, match="x = -1"):
        assert math.isnan(NumericFunction(sympy.sqrt(x), Facts(), [x])(-1))


def test_data_give_the_statistics_and_the_size(posterior_mean):
    assert posterior_mean(a=1, b=2, y=[3, 1, 4]) == 9 / 5
    assert posterior_mean(a=[1, 6], b=2, y=[3, 1, 4], n=3).tolist() == pytest.approx([9 / 5, 14 / 5])
    assert math.isnan(posterior_mean(a=1, b=2, y=[3, np.nan]))


@pytest.mark.parametrize(
    ("data", "message"),
    [({"y": [1, 2], "n": 3}, "y has 2 values"), ({"y": 3}, "must be a list"), ({"y": [1, -2]}, "-2")],
)
def test_bad_data_are_refused(posterior_mean, data, message):
    with pytest.raises(sb.InputError, match=message):
        posterior_mean(a=1, b=2, **data)


@pytest.mark.parametrize("question", ["likelihood(lam)", "loglikelihood(lam)", "score(lam)", "p(lam | y)"])
def test_data_outside_the_support_are_refused(question):
    f = sb.derive(*POISSON_SAMPLE, question, check=False).numeric()
    for y, message in (([1, -2], ">= 0"), ([1, 2.5], "whole")):
        with pytest.raises(sb.InputError, match=message):
            f(lam=2, a=1, b=1, y=y)


def test_a_value_that_the_result_does_not_use_must_still_fit_the_data():
    f = sb.derive("t ~ Dirichlet([a, b, c])", "y ~ Multinomial(n, t)", "E[t[1] | y]").numeric()
    assert f(a=2, b=9, c=1, n=4, y=[1, 2, 1]) == 3 / 16
    with pytest.raises(sb.InputError, match=r"y\[2\] = 5"):
        f(a=2, b=9, c=1, n=4, y=[1, 5, -2])


def test_the_result_is_never_the_callers_own_array():
    x = np.linspace(0.5, 9.5, 20)
    assert not np.shares_memory(sb.derive("X ~ Poisson(m)", "E[X]").numeric()(x), x)


@pytest.mark.parametrize("size", [20, 2000])
def test_statistics_keep_their_digits_where_they_cancel(size):
    y = 1e9 + np.random.default_rng(0).normal(size=size)
    f = sb.derive("y[i] ~ Normal(mu, var=v), i = 1..n", "mle(v)").numeric()
    expected = sum((Fraction(value) - 10**9) ** 2 for value in y.tolist()) / size
    assert f(y=y, mu=1e9) == pytest.approx(float(expected), rel=1e-13)


def test_an_interval_is_a_pair():
    f = sb.derive(*POISSON_SAMPLE, "interval(lam | y, 0.9)").numeric()
    assert f(a=1, b=2, y=[3, 1, 4]) == pytest.approx(stats.gamma.interval(0.9, 9, scale=1 / 5), rel=1e-12)


def test_a_function_survives_pickling(gamma):
    assert pickle.loads(pickle.dumps(gamma))(200, 200, 1) == gamma(200, 200, 1)


def test_threads_agree_and_flints_precision_is_left_alone(gamma):
    def work(i):
        return (
            gamma(1e12 + i, 1e12, 1),
            gamma(np.arange(50.0), 1 + i, 1).tolist(),
            gamma.evaluate(1, i + 1, 1, digits=99),
        )

    before = flint.ctx.prec
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(12))) == list(map(work, range(12)))
    assert flint.ctx.prec == before


def test_memory_does_not_grow_with_the_array(gamma):
    def extra(size):
        x = np.linspace(1, 9, size)
        tracemalloc.start()
        out = gamma(x, 2.5, 1)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak - out.nbytes

    assert extra(4_000_000) < 1.2 * extra(1_000_000)
