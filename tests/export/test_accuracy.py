"""Values against textbook formulas in mpmath, by every route: a number, short arrays, and the stages."""

import math
from functools import cache
from itertools import accumulate

import mpmath
import numpy as np
import pytest
from scipy import stats

import symbayes as sb
from symbayes.export.branches import Branch
from symbayes.export.formula import Formula
from symbayes.export.operations import namespace

mp = mpmath.mp.clone()
mp.dps = 300


@cache
def function(family, question):
    return sb.derive(*(family if isinstance(family, tuple) else [f"X ~ {family}"]), question).numeric()


def by_every_route(f, first, *others):
    """Arrays of one shape go the short way, and arrays that must be broadcast go through the stages."""
    spread = [np.full(16, value) for value in (first, *others)]
    staged = f(spread[0], *(np.full((1, 1), value) for value in others))
    return [f(first, *others), f(spread[0], *others)[0], f(*spread)[0], staged.flat[0]]


def log_gamma_density(x, a, b):
    return a * mp.log(b) + (a - 1) * mp.log(x) - b * x - mp.loggamma(a)


def log_beta_density(x, a, b):
    return (a - 1) * mp.log(x) + (b - 1) * mp.log(1 - x) - mp.log(mp.beta(a, b))


def log_binomial_mass(k, n, p):
    return mp.log(mp.binomial(n, k)) + k * mp.log(p) + (n - k) * mp.log(1 - p)


def truncated_normal_cdf(x, low, high):
    tail_x, tail_low, tail_high = (mp.erfc(z / mp.sqrt(2)) for z in (x, low, high))
    return (tail_low - tail_x) / (tail_low - tail_high)


HARD = [
    (
        ("Gamma(a, rate=b)", "logpdf(X, x)", log_gamma_density),
        [(200, 200, 1), (1e-300, 1e-3, 1e-3), (1.0001e9, 1e9, 1), (1e15 + 2e7, 1e15, 1), (1e-150, 3, 1e-200)],
    ),
    (
        ("Gamma(a, rate=b)", "pdf(X, x)", lambda *at: mp.exp(log_gamma_density(*at))),
        [(200, 200, 1), (1.86, 6501, 3501), (720, 2, 1), (1e4, 2, 1), (1e-200, 0.5, 1e100)],
    ),
    (
        ("Beta(a, b)", "logpdf(X, x)", log_beta_density),
        [(0.66, 6501, 3501), (0.3, 1 + 1e-9, 1), (0.21132487, 2, 2), (0.25, 1e20, 3e20), (1e-13, 2, 1e13)],
    ),
    (
        ("Binomial(n, p)", "logpdf(X, k)", log_binomial_mass),
        [(6480, 10_000, 0.65), (0, 10, 1e-20), (3, 1e15, 1e-15), (4e11, 1e12, 0.4)],
    ),
    (
        ("Normal(m, sd=s)", "cdf(X, x)", lambda x, m, s: mp.ncdf(x, m, s)),
        [(-37.5, 0, 1), (-38.2, 0, 1), (1e9 + 1e-3, 1e9, 1e-3), (0, 1e-200, 1e-200), (-50, 0, 1)],
    ),
    (
        ("Gamma(a, rate=b)", "Var[X]", lambda a, b: a / b**2),
        [(1e200, 1e200), (1e-200, 1e-160), (1, 1e-200), (1, 1e200)],
    ),
    (
        ("Weibull(c, scale=s)", "cdf(X, x)", lambda x, c, s: 1 - mp.exp(-((x / s) ** c))),
        [(1e-30, 5, 2), (2.9999, 1e6, 3)],
    ),
    (
        ("Truncated(Normal(0, 1), l, u)", "cdf(X, x)", truncated_normal_cdf),
        [(8.1, 8, 9), (3e6 + 1e-7, 3e6, 4e6), (1 + 1e-10, 1, 1 + 1e-9)],
    ),
    (
        ("Cauchy(m, s)", "quantile(X, q)", lambda q, m, s: m + s * mp.tan(mp.pi * (q - 0.5))),
        [(1e-20, 0, 1), (0.5 + 1e-10, 0, 1), (0.75, -1.0000001, 1)],
    ),
    (
        ("Gamma(a, rate=b)", "sf(X, x)", lambda x, a, b: mp.gammainc(a, b * x, regularized=True)),
        [(1, 1e-10, 1), (2000, 1000, 1), (700, 2, 1), (5000, 2, 1)],
    ),
]


@pytest.mark.parametrize(
    ("family", "question", "textbook", "at"), [(*case, at) for case, points in HARD for at in points]
)
def test_hard_points_are_right_to_twelve_digits(family, question, textbook, at):
    expected = float(textbook(*map(mp.mpf, at)))
    found = by_every_route(function(family, question), *at)
    assert found == pytest.approx([expected] * 4, rel=1e-12, abs=1e-320)


@pytest.mark.parametrize(
    ("family", "question", "at", "expected"),
    [
        ("Beta(a, b)", "pdf(X, x)", (1, 5, 1), 5),
        ("Beta(a, b)", "pdf(X, x)", (0, 1 + 1e-15, 2), 0),
        ("Beta(a, b)", "pdf(X, x)", (0, 1 - 1e-15, 2), math.inf),
        ("Beta(a, b)", "logpdf(X, x)", (0, 1, 1), 0),
        ("Binomial(n, p)", "logpdf(X, k)", (0, 10, 0), 0),
        ("Binomial(n, p)", "logpdf(X, k)", (1, 10, 0), -math.inf),
        ("Binomial(n, p)", "logpdf(X, k)", (2.5, 10, 0.3), -math.inf),
        ("Hypergeometric(N, K, n)", "logpdf(X, k)", (4, 10, 3, 6), -math.inf),
        # This density climbs until log x is -360000, and only then falls.
        ("LogNormal(m, sd=s)", "pdf(X, x)", (0, 1, 600), 0),
        ("Geometric(p)", "mgf(X, t)", (1e6, 1), 1),
        ("Uniform(a, b)", "mgf(X, t)", (0, 1, 3), 1),
        ("Gumbel(m, s)", "quantile(X, q)", (0, 1e6, 1), -math.inf),
        ("Cauchy(m, s)", "quantile(X, q)", (1, 0, 1), math.inf),
        ("Gamma(a, rate=b)", "quantile(X, q)", (1, 2, 1), math.inf),
        (("p(X) ∝ p^X/X, X = 1..oo", "0 < p < 1"), "cdf(X, x)", (math.inf, 0.9), 1),
        (("p(X) ∝ 1/cosh(X/s), -oo < X < oo", "s > 0"), "cdf(X, x)", (1e5, 2), 1),
        ("BetaBinomial(n, a, b)", "cdf(X, x)", (3, 10, 2, math.inf), 1),
        ("Geometric(p)", "quantile(X, q)", (0.5, 1), 0),
        ("Truncated(Normal(0, 1), l, u)", "quantile(X, q)", (1, 200, 300), 300),
        ("Gamma(a, rate=b)", "pdf(X, x)", (math.inf, 2, 1), 0),
        ("Normal(m, sd=s)", "cdf(X, x)", (math.inf, 0, 1), 1),
        ("Binomial(n, p)", "quantile(X, q)", (0.5, 7, 0.5), 3),
        ("StudentT(nu)", "pdf(X, x)", (0, math.inf), 1 / math.sqrt(2 * math.pi)),
    ],
)
def test_where_the_formula_has_no_value_the_result_is_its_limit(family, question, at, expected):
    assert by_every_route(function(family, question), *at) == pytest.approx([expected] * 4, rel=1e-15, abs=0)


def test_a_quantile_far_out_in_a_truncated_tail():
    for x in by_every_route(function("Truncated(Normal(0, 1), l, u)", "quantile(X, q)"), 0.3, 1000, 2000):
        below, above = (truncated_normal_cdf(mp.mpf(x) * (1 + d), 1000, 2000) for d in (-1e-15, 1e-15))
        assert below < 0.3 < above


def exact_masses(family, *parameters):
    if family == "BetaBinomial(n, a, b)":
        n, a, b = parameters
        weights = [math.comb(k + a - 1, k) * math.comb(n - k + b - 1, n - k) for k in range(n + 1)]
    else:
        total, good, n = parameters
        weights = [math.comb(good, k) * math.comb(total - good, n - k) for k in range(n + 1)]
    return weights, sum(weights)


@pytest.mark.parametrize(
    ("family", "parameters"),
    [
        ("BetaBinomial(n, a, b)", (20, 2, 5)),
        ("BetaBinomial(n, a, b)", (400, 300, 90)),
        ("Hypergeometric(N, K, n)", (900, 700, 400)),
    ],
)
def test_finite_tails_are_right_alone_and_where_neighbours_share_terms(family, parameters):
    weights, total = exact_masses(family, *parameters)
    below = list(accumulate(weights))
    for question, tails in (("cdf(X, k)", below), ("sf(X, k)", [total - part for part in below])):
        f, expected = function(family, question), [tail / total for tail in tails]
        assert f(np.arange(len(weights)), *parameters) == pytest.approx(expected, rel=1e-12, abs=1e-320)
        some = range(0, len(weights), len(weights) // 7)
        assert [f(k, *parameters) for k in some] == pytest.approx(
            [expected[k] for k in some], rel=1e-12, abs=0
        )


@pytest.mark.parametrize(("n", "p"), [(20, 0.3), (10, 0), (2000, 0.3), (10**6, 1e-5)])
def test_a_finite_sum_with_no_closed_form_adds_only_what_matters(n, p):
    masses = stats.binom.pmf(np.arange(min(n, 2000) + 1), n, p)
    assert function("Binomial(n, p)", "entropy(X)")(n, p) == pytest.approx(stats.entropy(masses), rel=1e-12)


def test_a_sum_of_a_billion_terms():
    # With shapes 2 and 1, the mass at k is proportional to k + 1.
    n, k = 3 * 10**9, 10**9
    found = function("BetaBinomial(n, a, b)", "cdf(X, k)")(k, n, 2, 1)
    assert found == pytest.approx((k + 1) * (k + 2) / ((n + 1) * (n + 2)), rel=1e-14)


@pytest.mark.parametrize(("a", "q"), [(2.5, 1e-300), (2.5, 0.3), (0.01, 0.9), (50, 1 - 2.0**-53)])
def test_a_quantile_with_no_closed_form_inverts_the_cdf(a, q):
    for x in by_every_route(function("Gamma(a, rate=b)", "quantile(X, q)"), q, a, 1):
        below, above = (mp.gammainc(a, 0, mp.mpf(x) * (1 + d), regularized=True) for d in (-1e-12, 1e-12))
        assert below < q < above


@pytest.mark.parametrize(
    ("family", "question", "parameters", "draw"),
    [
        ("Beta(a, b)", "pdf(X, x)", (6501, 3501), lambda rng: rng.beta(6501, 3501, 5000)),
        ("Beta(6501, 3501)", "pdf(X, x)", (), lambda rng: np.linspace(0.001, 0.999, 5000)),
        ("Beta(a, b)", "cdf(X, x)", (6501, 3501), lambda rng: rng.beta(6501, 3501, 5000)),
        ("Gamma(a, rate=b)", "cdf(X, x)", (1e9, 3), lambda rng: rng.normal(1e9 / 3, 3000, size=10_000)),
        ("Gamma(a, rate=b)", "logpdf(X, x)", (1e12, 1), lambda rng: rng.gamma(1e12, size=5000)),
        ("Poisson(m)", "logpdf(X, k)", (np.linspace(9e3, 1e4, 5000),), lambda rng: rng.poisson(9500, 5000)),
        ("Binomial(10000, 0.65)", "pdf(X, k)", (), lambda rng: rng.binomial(10_000, 0.65, 5000)),
        ("Gamma(a, rate=b)", "quantile(X, q)", (2.5, 1), lambda rng: rng.random(500)),
        (
            "StudentT(nu)",
            "quantile(X, q)",
            (3,),
            lambda rng: rng.choice([-1, 1], 50) * rng.uniform(0.1, 0.5, 50) + 0.5,
        ),
        ("Binomial(n, p)", "quantile(X, q)", (100, 0.3), lambda rng: rng.random(100)),
    ],
)
def test_large_parameters_seldom_need_balls(family, question, parameters, draw, monkeypatch):
    f, x, slow = function(family, question), draw(np.random.default_rng(0)), []
    for kind, name in ((Formula, "exact"), (Branch, "by_balls")):
        method = getattr(kind, name)
        monkeypatch.setattr(kind, name, lambda *given, method=method: slow.append(given) or method(*given))
    found = f(x, *parameters)
    assert len(slow) <= len(x) / 50
    for i in range(0, len(x), len(x) // 4):
        at = (float(np.broadcast_to(column, x.shape)[i]).as_integer_ratio() for column in (x, *parameters))
        expected = float(f.evaluate(*(f"{p}/{q}" for p, q in at), digits=20))
        assert found[i] == pytest.approx(expected, rel=1e-12, abs=1e-320)


def test_verify_reports_the_worst_error_over_extreme_points():
    verdict = function("Beta(a, b)", "logpdf(X, x)").verify()
    assert verdict.status is sb.Status.CONFIRMED
    assert 0 < verdict.error < 1e-12
    assert max(comparison.point["a"] for comparison in verdict.points) > 1e6


def test_a_function_that_mpmath_contradicts_is_withheld(monkeypatch):
    monkeypatch.setitem(namespace(float), "lgamma", lambda z: math.log(math.gamma(z)) + 1e-9)
    with pytest.raises(sb.Refuted, match="mpmath gives"):
        sb.derive("X ~ Gamma(a, rate=b)", "logpdf(X, x)").numeric()


def test_evaluate_gives_any_number_of_digits_and_reads_decimals_exactly():
    value = sb.derive("X ~ Gamma(a, rate=b)", "logpdf(X, x)").evaluate(digits=60, x=0.1, a="1/3", b=2)
    assert abs(mp.mpf(str(value)) - log_gamma_density(mp.mpf(1) / 10, mp.mpf(1) / 3, 2)) < mp.mpf(10) ** -59
