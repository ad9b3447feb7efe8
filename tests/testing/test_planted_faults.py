"""Sound functions as authors write them, each with the slips that authors make."""

from functools import cache
from math import comb, erf, erfc, exp, factorial, gamma, inf, lgamma, log, pi, sqrt

import numpy as np
import pytest
from scipy import special, stats

import symbayes as sb
from symbayes.testing import Fault, audit

FORMULA, READING, SWAPPED = Fault.FORMULA, Fault.PARAMETERISATION, Fault.SWAPPED
CONSTANT, OUTSIDE, PRECISION = Fault.CONSTANT, Fault.OUTSIDE, Fault.PRECISION
GAMMA, BETA, NORMAL = "X ~ Gamma(a, rate=b)", "X ~ Beta(a, b)", "X ~ Normal(m, sd=s)"
EXPONENTIAL, BINOMIAL, POISSON = "X ~ Exponential(rate=b)", "X ~ Binomial(n, p)", "X ~ Poisson(lam)"
WAITS = "h ~ Gamma(a, rate=b); y[i] ~ Exponential(rate=h), i = 1..n"
COUNTS = "h ~ Gamma(a, rate=b); y[i] ~ Poisson(h), i = 1..n"
COIN = "theta ~ Beta(a, b); y ~ Binomial(n, theta)"
MEANS = "mu ~ Normal(m, var=v); y[i] ~ Normal(mu, var=w), i = 1..n"


def normal_update(m, v, w, y):
    precision = 1 / v + len(y) / w
    return (m / v + sum(y) / w) / precision, 1 / precision


def binomial(k, n, p):
    return comb(n, k) * p**k * (1 - p) ** (n - k) if 0 <= k <= n else 0


# A problem, a sound function, and then faulty ones with the fault and some words of its diagnosis.
# fmt: off
EVERYDAY = {
    f"{GAMMA}; Var[X]": (
        lambda a, b: a * (a + 1) / b**2 - (a / b) ** 2,
        (lambda a, b: a * b**2, READING, "Gamma(shape=a, scale=b)"),
        (lambda a, b: a / b, FORMULA, "computes a/b"),
        (lambda a, b: b / a**2, SWAPPED, "a and b"),
        (lambda a, b: sqrt(a) / b, FORMULA, "computes"),
        (lambda a, b: a * (a + 1) / b**2, FORMULA, "every one"),
    ),
    f"{GAMMA}; kurtosis(X)": (lambda a: 6 / a, (lambda a: 3 + 6 / a, CONSTANT, "plus 3")),
    f"{GAMMA}; mode(X)": (
        lambda a, b: max(a - 1, 0) / b,
        (lambda a, b: max(a - 1, 0) * b, READING, "scale=b"),
        (lambda a, b: a / b, FORMULA, "differs"),
    ),
    f"{GAMMA}; pdf(X, x)": (
        lambda x, a, b: b**a * x ** (a - 1) * exp(-b * x) / gamma(a) if x > 0 else 0,
        (lambda x, a, b: b**a * np.power(x, a - 1) * exp(-b * x) / gamma(a), OUTSIDE, "inside the support"),
        (lambda x, a, b: b**a * x**a * exp(-b * x) / gamma(a) if x > 0 else 0, FORMULA, "computes"),
        (lambda x, a, b: x ** (a - 1) * exp(-b * x) if x > 0 else 0, CONSTANT, "normalizing"),
        (lambda x, a, b: stats.gamma.pdf(x, a, scale=b), READING, "scale=b"),
    ),
    f"{GAMMA}; mgf(X, t)": (
        lambda t, a, b: (1 - t / b) ** -a,
        (lambda t, a, b: (1 - t / b) ** a, FORMULA, "computes"),
    ),
    f"{BETA}; E[X]": (lambda a, b: a / (a + b), (lambda a, b: b / (a + b), SWAPPED, "a and b")),
    f"{BETA}; Var[X]": (
        lambda a, b: a * b / (a + b) ** 2 / (a + b + 1),
        (lambda a, b: a * b / (a + b) ** 3, FORMULA, "computes"),
        (lambda a, b: a * b / (a + b) ** 2 * (a + b + 1), FORMULA, "computes"),
    ),
    f"{BETA}; logpdf(X, x)": (
        lambda x, a, b: (a - 1) * log(x) + (b - 1) * log(1 - x) - special.betaln(a, b),
        (lambda x, a, b: (b - 1) * log(x) + (a - 1) * log(1 - x) - special.betaln(a, b), SWAPPED, "a and b"),
        (lambda x, a, b: (a - 1) * log(x) + (b - 1) * log(1 - x) + special.betaln(a, b),
         CONSTANT, "normalizing"),
    ),
    f"{NORMAL}; pdf(X, x)": (
        lambda x, m, s: exp(-(((x - m) / s) ** 2) / 2) / (s * sqrt(2 * pi)),
        (lambda x, m, s: exp(-(((x - m) / s) ** 2) / 2) / s, CONSTANT, "times √"),
        (lambda x, m, s: exp(-((x - m) ** 2) / (2 * s)) / sqrt(2 * pi * s), READING, "var=s"),
        (lambda x, m, s: exp(-s * (x - m) ** 2 / 2) * sqrt(s / (2 * pi)), READING, "precision=s"),
        (lambda x, m, s: exp(-(((x - m) / s) ** 2)) / (s * sqrt(2 * pi)), FORMULA, "computes"),
        (lambda x, m, s: exp(-(((x - m) / s) ** 2) / 2) / (s * sqrt(2 * 3.1416)), CONSTANT, "times 0.99999"),
    ),
    f"{NORMAL}; logpdf(X, x)": (
        lambda x, m, s: -(((x - m) / s) ** 2) / 2 - log(s) - log(2 * pi) / 2,
        (lambda x, m, s: -(((x - m) / s) ** 2) / 2 - log(s), CONSTANT, "plus ½ log(2π)"),
        (lambda x, m, s: -(((x - m) / s) ** 2) / 2 - log(2 * pi * s) / 2, CONSTANT, "normalizing"),
    ),
    f"{NORMAL}; cdf(X, x)": (
        lambda x, m, s: (1 + erf((x - m) / (s * sqrt(2)))) / 2,
        (lambda x, m, s: (1 + erf((x - m) / s)) / 2, FORMULA, "differs"),
        (lambda x, m, s: (1 + erf((m - x) / (s * sqrt(2)))) / 2, SWAPPED, "x and m"),
    ),
    f"{NORMAL}; entropy(X)": (
        lambda s: log(2 * pi * np.e * s**2) / 2,
        (lambda s: np.log2(2 * pi * np.e * s**2) / 2, CONSTANT, "times 1/(log 2)"),
        (lambda s: log(2 * pi * s**2) / 2, CONSTANT, "minus 1/2"),
    ),
    f"{EXPONENTIAL}; cdf(X, x)": (
        lambda x, b: 1 - exp(-b * x) if x > 0 else 0,
        (lambda x, b: 1 - exp(-b * x), OUTSIDE, "inside the support"),
        (lambda x, b: exp(-b * x) if x > 0 else 1, FORMULA, "computes"),
    ),
    f"{EXPONENTIAL}; quantile(X, q)": (
        lambda q, b: -log(1 - q) / b,
        (lambda q, b: -log(q) / b, FORMULA, "computes"),
        (lambda q, b: -log(1 - q) * b, READING, "scale=b"),
    ),
    f"{BINOMIAL}; pdf(X, k)": (
        binomial,
        (lambda k, n, p: binomial(k, n, 1 - p), READING, "p=1 - p"),
        (lambda k, n, p: binomial(k, n, p) if k < n else 0, FORMULA, "of the"),
        (lambda k, n, p: p**k * (1 - p) ** (n - k), FORMULA, "computes"),
        (lambda k, n, p: stats.binom.pmf(k, p, n), SWAPPED, "n and p"),
    ),
    f"{POISSON}; P(X <= k)": (
        lambda k, lam: sum(lam**j * exp(-lam) / factorial(j) for j in range(k + 1)),
        (lambda k, lam: sum(lam**j * exp(-lam) / factorial(j) for j in range(k)), FORMULA, "k − 1 for k"),
    ),
    f"{POISSON}; logpdf(X, k)": (
        lambda k, lam: k * log(lam) - lam - lgamma(k + 1) if k >= 0 else -inf,
        (lambda k, lam: k * log(lam) - lam - lgamma(k + 1) if k >= 0 else 0, OUTSIDE, "inside the support"),
        (lambda k, lam: k * log(lam) - lam - sum(map(log, range(k + 1))), Fault.EXCEPTION, "every one"),
    ),
    "X ~ Geometric(p); E[X]": (lambda p: 1 / p - 1, (lambda p: 1 / p, READING, "counts=trials")),
    "X ~ NegativeBinomial(r, p); pdf(X, k)": (
        lambda k, r, p: gamma(k + r) / (gamma(r) * factorial(k)) * p**r * (1 - p) ** k,
        (lambda k, r, p: stats.nbinom.pmf(k, r, 1 - p), READING, "p=1 - p"),
    ),
    "X ~ Uniform(a, b); Var[X]": (
        lambda a, b: (b - a) ** 2 / 12,
        (lambda a, b: (b - a) ** 2 / 6, CONSTANT, "times 2"),
    ),
    "X ~ DiscreteUniform(a, b); pdf(X, k)": (
        lambda k, a, b: (a <= k <= b) / (b - a + 1),
        (lambda k, a, b: 1 / (b - a + 1), OUTSIDE, "inside the support"),
    ),
    "X ~ Laplace(m, s); Var[X]": (lambda s: 2 * s**2, (lambda s: 2 / s**2, READING, "scale=1/s")),
    "X ~ LogNormal(m, sd=s); E[X]": (
        lambda m, s: exp(m + s**2 / 2),
        (lambda m: exp(m), FORMULA, "does not take s"),
        (lambda m, s: exp(m + s / 2), READING, "var=s"),
    ),
    "X ~ InverseGamma(a, scale=b); Var[X]": (
        lambda a, b: b**2 / ((a - 1) ** 2 * (a - 2)),
        (lambda a, b: b**2 / ((a - 1) * (a - 2) ** 2), FORMULA, "differs"),
    ),
    "X ~ Hypergeometric(N, K, n); Var[X]": (
        lambda N, K, n: n * K / N * (1 - K / N) * (N - n) / (N - 1),
        (lambda N, K, n: n * K / N * (1 - K / N), FORMULA, "differs"),
    ),
    f"{WAITS}; p(h | y)": (
        lambda a, b, y: (a + len(y), b + sum(y)),
        (lambda a, b, y: (a + sum(y), b + len(y)), FORMULA, "computes b + n for the rate"),
        (lambda a, b, y: (b + sum(y), a + len(y)), SWAPPED, "the other way round"),
        (lambda a, b, y: (a + len(y), 1 / (b + sum(y))), READING, "the scale"),
        (lambda a, b, y: {"shape": a + len(y), "rate": b + np.mean(y)}, FORMULA, "Its shape is right"),
    ),
    f"{COUNTS}; E[h | y]": (
        lambda a, b, y: (a + y.sum()) / (b + y.size),
        (lambda a, b, y: (a + sum(y) - 1) / (b + len(y)), FORMULA, "computes"),
        (lambda a, b, y: (a + sum(set(y))) / (b + len(y)), FORMULA, "of the"),
    ),
    f"{COIN}; p(theta | y)": (
        lambda a, b, n, y: stats.beta(a + y, b + n - y),
        (lambda a, b, n, y: [a + y, b + n], FORMULA, "Its a is right"),
        (lambda a, b, n, y: (b + y, a + n - y), SWAPPED, "a and b"),
    ),
    f"{MEANS}; p(mu | y)": (
        normal_update,
        (lambda m, v, w, y: normal_update(m, w, v, y), SWAPPED, "v and w"),
        (lambda m, v, w, y: normal_update(m, v, w**2, y), READING, "sd=w"),
        (lambda m, v, w, y: normal_update(m, v, w, [np.mean(y)]), FORMULA, "of the"),
    ),
}
EXTREME = {
    f"{NORMAL}; sf(X, x)": (
        lambda x, m, s: erfc((x - m) / (s * sqrt(2))) / 2,
        (lambda x, m, s: 1 - special.ndtr((x - m) / s), PRECISION, "16 of 16 digits"),
    ),
    f"{NORMAL}; logpdf(X, x)": (
        lambda x, m, s: -(((x - m) / s) ** 2) / 2 - log(s * sqrt(2 * pi)),
        (lambda x, m, s: np.log(np.exp(-(((x - m) / s) ** 2) / 2) / (s * sqrt(2 * pi))),
         PRECISION, "underflows"),
    ),
    f"{EXPONENTIAL}; cdf(X, x)": (
        lambda x, b: -np.expm1(-b * max(x, 0)),
        (lambda x, b: 1 - exp(-b * max(x, 0)), PRECISION, "digits"),
    ),
    f"{GAMMA}; Var[X]": (
        lambda a, b: a / b**2,
        (lambda a, b: a * (a + 1) / b**2 - (a / b) ** 2, PRECISION, "digits"),
    ),
    f"{BETA}; E[X]": (
        lambda a, b: a / (a + b),
        (lambda a, b: gamma(a + 1) / gamma(a) * (gamma(a + b) / gamma(a + b + 1)), PRECISION, "overflows"),
    ),
    "X ~ Bernoulli(p); entropy(X)": (
        lambda p: -special.xlogy(p, p) - special.xlog1py(1 - p, -p),
        (lambda p: -p * np.log(p) - (1 - p) * np.log1p(-p), Fault.BOUNDARY, "end of its range"),
    ),
}
# fmt: on
PROBLEMS = [(p, row, table is EXTREME) for table in (EVERYDAY, EXTREME) for p, row in table.items()]
SOUND = [pytest.param(p, row[0], extremes, id=p) for p, row, extremes in PROBLEMS]
PLANTED = [pytest.param(p, *fault, extremes, id=p) for p, row, extremes in PROBLEMS for fault in row[1:]]


@cache
def derived(problem):
    return sb.derive(*problem.split("; "))


def test_at_least_fifty_faults_are_planted():
    assert len(PLANTED) >= 50


@pytest.mark.parametrize(("problem", "function", "extremes"), SOUND)
def test_the_sound_version_passes(problem, function, extremes):
    report = audit(function, derived(problem), extremes=extremes)
    assert report, str(report)


@pytest.mark.parametrize(("problem", "function", "fault", "words", "extremes"), PLANTED)
def test_the_fault_is_caught_and_named(problem, function, fault, words, extremes):
    report = audit(function, derived(problem), extremes=extremes)
    assert report.fault is fault, str(report)
    assert words in report.diagnosis, str(report)
