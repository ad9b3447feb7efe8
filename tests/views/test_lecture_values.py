"""The worked examples of an introductory course, against values computed elsewhere."""

from decimal import Decimal
from math import comb, factorial

import pytest
import sympy
from sympy import Rational

import symbayes as sb

SCREENING = "P(D) = 0.005; P(T | D) = 0.977; P(not T | not D) = 0.926"
CLINIC = "P(D) = 0.1; P(T | D) = 0.9; P(T | not D) = 0.05"
RARE = "P(D) = 0.01; P(T | D) = 0.95; P(not T | not D) = 0.90"
TWICE = "P(D) = 0.01; P(T1 | D) = P(T2 | D) = 0.95; P(T1 | not D) = P(T2 | not D) = 0.1"
PROOF = "P(A) = p; P(R | A) = 1; P(R | not A) = 1/2"
COIN = "y ~ Binomial(100, theta); y = 65"
COUNTS = "y[i] ~ Poisson(lam), i = 1..n; y = "
WEIGHTS = "y[i] ~ Normal(mu, var=v), i = 1..n; y = [11.2, 12, 11.5, 12.8, 11.06]"

EXACT = {
    "X, Y ~ DiscreteUniform(1, 6); P(X + Y <= 4)": "1/6",
    "P(rain) = 0.3; P(late | rain) = 0.1; P(late | not rain) = 0.01; P(late)": "37/1000",
    f"{SCREENING}; P(T)": "0.078515",
    f"{SCREENING}; P(D and T)": "0.004885",
    f"{SCREENING}; P(not D and T)": "0.07363",
    f"{SCREENING}; P(D | T)": "977/15703",
    f"{SCREENING}; P(not D | T)": "14726/15703",
    f"{SCREENING}; P(not D | not T)": "184274/184297",
    f"{CLINIC}; P(T)": "27/200",
    f"{CLINIC}; P(D | T)": "2/3",
    f"{RARE}; P(T)": "217/2000",
    f"{RARE}; P(D | T)": "19/217",
    f"{RARE}; 10000*P(D and T)": "95",
    f"{RARE}; 10000*P(not D and T)": "990",
    f"{TWICE}; independent(T1, T2 | D); P(D | T1 and T2)": "361/757",
    f"{PROOF}; P(R)": "(1 + p)/2",
    f"{PROOF}; P(A | R)": "2*p/(1 + p)",
    "X ~ Binomial(n, p); E[X]": "n*p",
    "X ~ Binomial(n, p); Var[X]": "n*p*(1 - p)",
    "X ~ Binomial(10, 0.8); P(X = 5)": "258048/9765625",
    "X ~ Binomial(10, 0.8); P(X = 8)": "589824/1953125",
    **{f"X ~ Binomial(3, 1/2); P(X = {k})": f"{ways}/8" for k, ways in enumerate((1, 3, 3, 1))},
    "X ~ Binomial(50, 0.5); P(X = 12)": "121399651100/2**50",
    "X ~ Poisson(m); E[X]": "m",
    "X ~ Poisson(m); Var[X]": "m",
    "X ~ Poisson(2.3); P(X = 4)": "279841/240000*exp(-2.3)",
    "X ~ Poisson(2.3); P(X <= 4)": "731107/80000*exp(-2.3)",
    "X ~ Poisson(7); P(X = 5)": "16807/120*exp(-7)",
    "X ~ NegativeBinomial(r, p); E[X]": "r*(1 - p)/p",
    "X ~ NegativeBinomial(r, p); Var[X]": "r*(1 - p)/p**2",
    "X ~ NegativeBinomial(r, mean=m); Var[X]": "m*(1 + m/r)",
    "X ~ Uniform(a, b); E[X]": "(a + b)/2",
    "X ~ Uniform(a, b); Var[X]": "(b - a)**2/12",
    "X ~ Beta(a, b); E[X]": "a/(a + b)",
    "X ~ Beta(a, b); Var[X]": "a/(a + b)*(1 - a/(a + b))/(a + b + 1)",
    "X ~ Gamma(a, rate=b); E[X]": "a/b",
    "X ~ Gamma(a, rate=b); Var[X]": "a/b**2",
    "X ~ Exponential(rate=b); E[X]": "1/b",
    "X ~ Normal(177.6, sd=9.7); P(X = 170)": "0",
    f"{COIN}; mle(theta)": "13/20",
    f"{COUNTS}[37]; mle(lam)": "37",
    f"{COUNTS}[37, 41, 35]; mle(lam)": "113/3",
    f"{COUNTS}[77, 70, 75, 86, 90]; mle(lam)": "79.6",
    f"{WEIGHTS}; mle(mu)": "1464/125",
    "theta ~ Beta(1, 2); y ~ Binomial(2000, theta); y = 1000; E[theta | y]": "1001/2003",
}
ROUNDED = {
    f"{SCREENING}; P(D | T)": "0.0622174",
    f"{SCREENING}; P(not D | not T)": "0.999875",
    "X ~ Poisson(2.3); P(X = 4)": "0.1169022",
    "X ~ Poisson(2.3); P(X <= 4)": "0.9162493",
    "X ~ Poisson(2.3); P(X >= 5)": "0.0837507",
    "X ~ Normal(70, sd=3); P(X < 64)": "0.02275013195",
    "X ~ Normal(177.6, sd=9.7); P(170 < X < 171)": "0.03145643",
    "X ~ Binomial(100, 0.5); P(X >= 57)": "0.09667395",
    "X ~ Binomial(100, 0.5); P(X = 40)": "0.01084387",
}
LIKELIHOODS = [
    (
        COIN,
        "theta",
        {"0.3": "4.273205e-13", "0.5": "0.0008638557", "0.65": "0.08340469", "0.7": "0.04677968"},
    ),
    ("y ~ Binomial(100, theta); y = 80", "theta", {"0.8": "0.09930021", "0.5": "4.228163e-10"}),
    (
        f"{COUNTS}[77, 70, 75, 86, 90]",
        "lam",
        {"60": "1.677580e-14", "80": "3.317815e-8", "120": "5.575410e-25"},
    ),
    (f"{COUNTS}[37]", "lam", {"37": "0.06543816"}),
    (f"{COUNTS}[37, 41, 35]", "lam", {"113/3": "0.0002140363"}),
]


def derived(problem):
    found = sb.derive(*problem.split("; "))
    assert found.verified
    return found


def rounds_to(value, printed):
    return Decimal(str(sympy.N(value, 20))).quantize(Decimal(printed)) == Decimal(printed)


def cells(sheet):
    (table,) = sheet.steps
    return [getattr(cell, "value", cell) for _, cell in table.rows]


@pytest.mark.parametrize("problem", EXACT)
def test_exact_values(problem):
    assert sympy.simplify(derived(problem).result - sympy.sympify(EXACT[problem], rational=True)) == 0


@pytest.mark.parametrize("problem", ROUNDED)
def test_rounded_values(problem):
    assert rounds_to(derived(problem).evaluate(), ROUNDED[problem])


@pytest.mark.parametrize(("problem", "name", "expected"), LIKELIHOODS)
def test_likelihoods(problem, name, expected):
    found = cells(derived(f"{problem}; likelihood({name})").table(**{name: list(expected)}))
    assert all(rounds_to(*pair) for pair in zip(found, expected.values(), strict=True))


def test_a_likelihood_on_a_grid_of_99_values():
    found = cells(derived(f"{COIN}; likelihood(theta)").table(theta="0.01..0.99"))
    expected = [comb(100, 65) * k**65 * (100 - k) ** 35 / 100**100 for k in range(1, 100)]
    assert list(map(float, found)) == pytest.approx(expected, rel=1e-14, abs=0)


def test_poisson_masses_from_0_to_20():
    found = cells(derived("X ~ Poisson(7); p(X)").table(x="0..20"))
    expected = [float(7**k * sympy.exp(-7) / factorial(k)) for k in range(21)]
    assert list(map(float, found)) == pytest.approx(expected, rel=1e-14)


def test_the_gap_between_two_log_likelihoods():
    log_likelihood, mu = derived(f"{WEIGHTS}; loglikelihood(mu)").result, sympy.Symbol("mu")
    gap = log_likelihood.subs(mu, Rational("11.5")) - log_likelihood.subs(mu, 17)
    assert sympy.simplify(gap) == Rational("69.795") / sympy.Symbol("v")


def test_ten_stages_of_updating_a_flat_prior():
    tosses, heads = [0, 1, 2, 3, 4, 5, 8, 15, 50, 500], [0, 0, 1, 2, 3, 4, 5, 10, 25, 257]
    sheet = derived("theta ~ Beta(1, 1); y ~ Binomial(n, theta); p(theta | y)").table(n=tosses, y=heads)
    found = [row[1].arguments for row in sheet.steps[0].rows]
    assert found == [(1 + h, 1 + n - h) for n, h in zip(tosses, heads, strict=True)]
    assert found[-1] == (258, 244)
