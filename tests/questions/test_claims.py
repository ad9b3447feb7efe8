import pytest

import symbayes as sb

GAMMA = "X ~ Gamma(a, rate=b)"
COIN = ("theta ~ Beta(a, b)", "y ~ Binomial(n, theta)")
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
