"""Single values of a parameter: no trials, a pole of the formula, or a given value beyond the support."""

import pytest
import sympy
from sympy import Rational

import symbayes as sb

COIN = "X ~ Bernoulli(p) ;; Y ~ Binomial(n, X)"


def derived(problem):
    return sb.derive(*problem.split(" ;; "))


@pytest.mark.parametrize(
    ("problem", "conditions"),
    [
        ("X ~ Binomial(n, p) ;; Var[X]", []),
        ("X ~ Binomial(n, p) ;; P(X = 0 or X = n)", ["n > 0"]),
        ("X ~ Binomial(n, 1/2) ;; skewness(X)", ["n > 0"]),
        (f"{COIN} ;; P(Y > 0)", ["n > 0"]),
        (f"{COIN} ;; E[X | Y > 0]", ["n > 0"]),
        ("X ~ Hypergeometric(N, K, n) ;; Var[X]", ["N > 1"]),
        ("X ~ Hypergeometric(N, K, n) ;; logpdf(X, x)", []),
        ("y[i] ~ Poisson(m), i = 1..n ;; Var[mean(y)]", []),
        ("X ~ Uniform(a, b) ;; Y = sqrt(X) ;; pdf(Y, y)", ["a >= 0"]),
        ("X ~ Normal(0, 1) ;; P(c*X > 0)", ["Ne(c, 0)"]),
        ("X ~ Exponential(1) ;; P(a*X > b*X)", ["Ne(a, b)"]),
        ("X ~ Uniform(0, b) ;; pdf(X, x)/sf(X, x)", ["b > x"]),
        ("X ~ {a: 1/3, b: 2/3} ;; entropy(X)", ["Ne(a, b)"]),
        ("X ~ {a: 1/3, b: 2/3} ;; Var[X]", []),
        ("v ~ Gamma(a, rate=1) ;; y ~ Normal(0, var=v) ;; E[v | y = 0]", ["2*a > 1"]),
        ("X ~ Cauchy(0, 1) ;; E[exp(t*X)]", ["Ne(t, 0)"]),
        ("X ~ Poisson(a) ;; Var[c*X + 1]", []),
        ("t ~ Beta(a, b) ;; y ~ Binomial(n, t) ;; E[t | y]", []),
        ("t ~ Beta(a, b) ;; y ~ Binomial(n, t) ;; E[t | y = 3]", ["n >= 3"]),
        ("X ~ DiscreteUniform(0, n) ;; Y ~ DiscreteUniform(0, X) ;; E[X | Y = j]", ["j >= 0", "n >= j"]),
        ("X ~ Uniform(2, 4) ;; y ~ Uniform(X - 2, X + 2) ;; E[X | y = c]", ["c < 6", "c > 0"]),
        ("p(x, y) = 2, 0 < x < 1, 0 < y < 1 - x ;; P(y > d | x = c)", ["c > 0", "c < 1"]),
        ("X ~ Hypergeometric(12, K, 3) ;; k in 0..oo ;; P(X = k | X >= k)", ["k <= 3", "K >= k"]),
    ],
)
def test_a_result_carries_the_conditions_without_which_it_is_false(problem, conditions):
    assert sorted(map(str, derived(problem).conditions)) == sorted(conditions)


def test_a_numeric_function_refuses_no_trials_only_where_the_result_is_false_there():
    assert derived(f"{COIN} ;; E[Y]").numeric()(n=0, p=0.3) == 0
    with pytest.raises(sb.InputError):
        derived("X ~ Binomial(n, p) ;; P(X = 0 or X = n)").numeric()(n=0, p=0.3)


@pytest.mark.parametrize(
    ("problem", "at", "value"),
    [
        ("X ~ Exponential(1) ;; Y ~ Exponential(2) ;; cdf(X*Y, c)", 0, 0),
        ("X ~ Laplace(0, 1) ;; Y ~ Exponential(2) ;; cdf(X*Y, c)", 0, Rational(1, 2)),
        ("X ~ Laplace(0, 1) ;; Y ~ Gamma(2, rate=3) ;; pdf(X*Y, c)", 0, Rational(3, 2)),
        ("X ~ BetaBinomial(n, 3/2, 1) ;; E[c^X]", 0, Rational(8, 35)),
        ("X ~ Uniform(0, 1) ;; Y ~ Uniform(0, 2) ;; P(Y/X <= c)", 0, 0),
        ("X ~ Exponential(2) ;; cdf(exp(-X), c)", 0, 0),
        ("X ~ Exponential(2) ;; cdf(X^3, c)", -1, 0),
        ("X ~ Exponential(2) ;; P(min(X, 1) > c)", 1, 0),
        ("X ~ InverseGamma(2, scale=1) ;; cdf(exp(-X), c)", 1, 1),
        ("X ~ Uniform(-1, 1) ;; P(X + abs(X) < c)", 0, 0),
        ("X ~ Uniform(0, 2) ;; P(floor(X) > c)", 0, Rational(1, 2)),
        ("X ~ Bernoulli(1/3) ;; Y ~ Uniform(0, 1) ;; Z ~ Uniform(0, 1) ;; cdf(X*Y*Z, c)", 0, Rational(2, 3)),
    ],
)
def test_a_result_has_its_value_where_its_formulas_have_none(problem, at, value):
    derivation = derived(problem)
    assert derivation.verified
    assert not derivation.conditions
    assert derivation.result.subs({sympy.Symbol("c"): at}).subs({sympy.Symbol("n"): 2}) == value


@pytest.mark.parametrize(
    "problem",
    [
        "X ~ Geometric(p, counts=trials) ;; E[X^2 | X = 0]",
        "X ~ Binomial(2, 1/2) ;; Y ~ Binomial(X, 0) ;; E[X | Y = 1]",
        "X ~ Bernoulli(p) ;; cdf(1/X, 1)",
        "t ~ Beta(a, b) ;; y ~ Binomial(n, t) ;; E[t | y = 1/2]",
        "N ~ Poisson(m) ;; y[i] ~ Exponential(b), i = 1..N ;; E[mean(y)]",
        "X ~ Normal(0, 1) ;; SD[X]/E[X]",
        "X ~ Bernoulli(p) ;; Y ~ Exponential(1) ;; Z ~ Exponential(1) ;; p(X*Y*Z)",
    ],
)
def test_what_cannot_happen_is_undefined(problem):
    with pytest.raises(sb.Undefined):
        derived(problem)


def test_the_check_does_not_confirm_an_answer_that_lacks_a_condition():
    from symbayes.crosscheck.check import check

    found = derived("X ~ Uniform(2, 4) ;; y ~ Uniform(X - 2, X + 2) ;; E[X | y = c]")
    assert found.verified
    assert check(found.model, found.question, found.answer).status is sb.Status.UNCHECKED


@pytest.mark.parametrize(
    "problem",
    [
        "X ~ Beta(8, 1e-6) ;; cdf(X, x)",
        "X ~ LogNormal(4.35, sd=228.9) ;; Var[X]",
        "X ~ Weibull(1e6, scale=1) ;; logpdf(X, x)",
    ],
)
def test_an_answer_is_given_though_its_check_overflows(problem):
    assert derived(problem).verify().status is not sb.Status.REFUTED
