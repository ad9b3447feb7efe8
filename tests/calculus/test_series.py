"""Sums at their smallest sizes, and at sizes far too large to add up."""

import math

import pytest
import sympy
from scipy import stats

from symbayes.numeric.evaluate import evaluate

FINITE = {
    "binomial(n,x)*p**x*(1-p)**(n-x)": lambda n: stats.binom(n, 0.25),
    "binomial(n,x)*beta(a+x,b+n-x)/beta(a,b)": lambda n: stats.betabinom(n, 1.5, 2.5),
    "binomial(K,x)*binomial(N-K,n-x)/binomial(N,n)": lambda n: stats.hypergeom(9, 2, n),
}


@pytest.mark.parametrize("mass", FINITE)
@pytest.mark.parametrize("order", [1, 2, 4])
def test_moments_hold_for_sizes_below_their_order(work, mass, order):
    value = work(f"x**{order}*{mass}", "0..n", "N>=K", "N>=n").value
    for n in range(4):
        expected = sum(k**order * FINITE[mass](n).pmf(k) for k in range(n + 1))
        point = {"n": n, "p": 0.25, "a": 1.5, "b": 2.5, "N": 9, "K": 2}
        assert evaluate(value, point) == pytest.approx(expected)


def test_the_fiftieth_binomial_moment(work):
    value = work("x**50*binomial(n,x)*p**x*(1-p)**(n-x)", "0..n").value
    expected = sum(k**50 * math.comb(6, k) * 3 ** (6 - k) for k in range(7)) / 4**6
    assert evaluate(value, {"n": 6, "p": 0.25}) == pytest.approx(expected)


def test_a_short_sum_is_added_exactly(work):
    assert work("binomial(10,x)*(4/5)**x*(1/5)**(10-x)", "0..4").value == sympy.Rational(62201, 9765625)


@pytest.mark.parametrize(
    ("mass", "span", "expected"),
    [
        ("binomial(10**6,x)*(3/10)**x*(7/10)**(10**6-x)", "0..299000", stats.binom(10**6, 0.3).cdf(299000)),
        (
            "binomial(10**6,x)*(3/10)**x*(7/10)**(10**6-x)",
            "303001..10**6",
            stats.binom(10**6, 0.3).sf(303000),
        ),
        ("100000**x*exp(-100000)/factorial(x)", "0..99000", stats.poisson(100000).cdf(99000)),
    ],
)
def test_a_long_tail_is_an_incomplete_function(work, mass, span, expected):
    assert evaluate(work(mass, span).value, {}) == pytest.approx(expected, rel=1e-9)


def test_a_beta_binomial_partial_sum_holds_at_shape_one(work):
    value = work("binomial(n,x)*beta(a+x,b+n-x)/beta(a,b)", "0..K", "n>=K").value
    for a in (1, 2, 1.5):
        assert evaluate(value, {"n": 7, "K": 3, "a": a, "b": 2}) == pytest.approx(
            stats.betabinom(7, a, 2).cdf(3)
        )


@pytest.mark.parametrize(("size", "top"), [(2, 1), (2, 2), (2, 5), (6, 3)])
def test_terms_that_start_late_are_counted_from_their_start(work, size, top):
    value = work("x*binomial(x,K)", "1..n").value
    assert evaluate(value, {"n": size, "K": top}) == pytest.approx(
        sum(k * math.comb(k, top) for k in range(1, size + 1))
    )


@pytest.mark.parametrize(("a", "b", "w"), [(1, 1, 0.5), (1, 1, 0), (2.5, 1, 0.5), (1, 2, -1)])
def test_a_beta_binomial_generating_function_holds_where_its_gamma_functions_cancel(work, a, b, w):
    value = work("exp(w*x)*binomial(n,x)*beta(a+x,b+n-x)/beta(a,b)", "0..n").value
    expected = sum(math.exp(w * k) * stats.betabinom(5, a, b).pmf(k) for k in range(6))
    assert evaluate(value, {"n": 5, "a": a, "b": b, "w": w}) == pytest.approx(expected)
