import pytest

import symbayes as sb

GAMMA = "X ~ Gamma(a, rate=b)"
COIN = ("theta ~ Beta(a, b)", "y ~ Binomial(n, theta)")
COUNTS = "y[i] ~ Poisson(m), i = 1..n"
MEASURED = ("mu ~ Normal(0, var=100)", "y ~ Normal(mu, var=0.25)", "y = 5")
TEST = ("P(D) = 0.02", "P(T | D) = 0.9")


@pytest.mark.parametrize(
    ("items", "result"),
    [
        ((GAMMA, "Var[X] = a/b^2"), True),
        ((GAMMA, "Var[X] = a*b^2"), False),
        ((GAMMA, "Var[X] = E[X^2] - E[X]^2"), True),
        ((GAMMA, "E[X^2] >= E[X]^2"), True),
        ((GAMMA, "E[X] > 1"), False),
        ((GAMMA, "pdf(X, x) = b^a*x^(a-1)*exp(-b*x)/gamma(a)"), True),
        ((GAMMA, "pdf(X, x) = b^a*x^a*exp(-b*x)/gamma(a)"), False),
        ((*COIN, "theta | y ~ Beta(a + y, b + n - y)"), True),
        ((*COIN, "theta | y ~ Beta(a + y, b + n)"), False),
        ((*COIN, "theta | y ~ Poisson(a)"), False),
        ((*COIN, "p(theta | y) ∝ theta^(a+y-1)*(1-theta)^(b+n-y-1)"), True),
        ((*COIN, "p(theta | y) ∝ theta^(a+y)*(1-theta)^(b+n-y)"), False),
        (("X ~ Poisson(2.3)", "P(X = 4) = 0.1169"), True),
        (("X ~ Poisson(2.3)", "P(X = 4) = 0.1170"), False),
        (("X ~ Cauchy(0, 1)", "E[X] = 0"), False),
        (("X ~ StudentT(2)", "Var[X] = oo"), True),
        (("X ~ StudentT(2)", "Var[X] = 2"), False),
        ((*TEST, "P(T | not D) = 0.05", "P(D | T) = 18/67"), True),
        ((*TEST, "P(D | T) = 18/67"), None),
        (("X ~ Poisson(m)", "P(X = k) = exp(-m)*m^k/k!"), True),
        (("X ~ Geometric(p)", "P(X = k) = p*(1 - p)^(k - 1)"), False),
        (("X ~ Poisson(m)", "0 < c < 1", "P(X > c) = 1 - exp(-m)"), True),
        (("X ~ Exponential(b)", "P(X > s + t | X > s) = P(X > t)"), True),
        ((GAMMA, "a = 2", "P(X > s + t | X > s) = P(X > t)"), False),
        (("X ~ Exponential(b)", "P(s < X < t) = exp(-b*s) - exp(-b*t)"), True),
        (("X ~ Exponential(b)", "c < 0", "E[X | X > c] = c + 1/b"), False),
        ((COUNTS, "sufficient(m) = sum(y)"), True),
        ((COUNTS, "sufficient(m) = m*sum(y)"), None),
        ((COUNTS, "sufficient(m) = max(y)"), None),
        (("y[i] ~ Beta(a, 1), i = 1..n", "sufficient(a) = prod(y)"), True),
        ((COUNTS, "m ~ Gamma(2, 1)", "n = 40", "y[1] = 1", "E[m | y[1]] = 3/2"), True),
        (("X ~ {1: 0.4, 2: 0.42, 3: 0.18}", "mode(X) = 1"), False),
        (("X ~ {1: 0.4, 2: 0.42, 3: 0.18}", "P(X = 2) = 2/5"), False),
        (("P(D) = 0.001", "P(T | D) = 0.99", "P(D and T) = P(D)"), False),
        (("X ~ Bernoulli(0.001)", "P(X = 1) = 0"), False),
        ((COUNTS, "likelihood(m) = -exp(-n*m)*m^sum(y)"), False),
        (("y[i] ~ Normal(m, var=1), i = 1..n", "sufficient(m) = log(ybar)"), None),
        (("X ~ Exponential(0.25)", "Y = 2X", "Y ~ Exponential(0.1)"), False),
        (("N ~ Poisson(m)", "n = 10", "X | N ~ Binomial(n, p)", "E[X] = 10p"), True),
        (("X ~ Logistic(0, 1)", "cdf(X, x) = e^x/(1 + e^x)"), True),
        ((*COIN, "E_theta[E[y | theta]] = n*a/(a + b)"), True),
        (("Z ~ Uniform(-2, 2)", "P(-1 < Z, Z < 1) = 1/2"), True),
        (("X ~ Poisson(3)", "mode(X) = 2"), True),
        (("X ~ Poisson(3)", "mode(X) = 4"), False),
        (("X ~ Normal(0, 1)", "P(X > 1) = 1 - 0.8413"), None),
        (("X ~ Normal(0, 1)", "P(X > 1) = 1 - 0.8513"), False),
        ((*MEASURED, "mu | y ~ Normal(4.988, var=0.249)"), True),
        ((*MEASURED, "mu | y ~ Normal(4.978, var=0.249)"), False),
        (("y[i] ~ Normal(mu, s^2), i = 1..n", "ybar ~ Normal(mu, s^2/n)"), True),
        (("X ~ Binomial(10, 1/2)", "P(X in 1:3) = 175/1024"), True),
        ((COUNTS, "m ~ Gamma(2, 1)", "y = c(3, 1, 4)", "E[m | sum(y)] = 5/2"), True),
        (("y[i] ~ N(m, 1), i = 1..n", "m ~ N(0, 1)", "y = [3, 1, 4]", "E[m | ybar] = 2"), True),
    ],
)
def test_a_claim_is_confirmed_refuted_or_left_open(items, result):
    claim = sb.derive(*items)
    assert claim.result is result
    assert {True: "is right", False: "is wrong", None: "cannot be decided"}[result] in claim.text(
        result_only=True
    )


def test_a_counterexample_gives_both_sides_at_a_point():
    example = sb.derive(GAMMA, "Var[X] = a*b^2").counterexample
    a, b = example.point["a"], example.point["b"]
    assert (example.expected, example.claimed) == pytest.approx((float(a / b**2), float(a * b**2)))
