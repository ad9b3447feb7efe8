from math import exp, factorial, log, pi, sqrt

import numpy as np
import pytest
from scipy import special, stats

import symbayes as sb
from symbayes.distributions.families import CATALOGUE
from symbayes.testing import assert_agrees, assert_laws

VECTORS = {
    "Categorical": ("X ~ Categorical([p, q, 1 - p - q])", None),
    "Multinomial": ("X ~ Multinomial(n, [p, q, 1 - p - q])", "X[2]"),
    "Dirichlet": ("X ~ Dirichlet([a, b, c])", "X[2]"),
}


@pytest.mark.parametrize("name", CATALOGUE)
def test_every_family_obeys_the_laws(name):
    if name in VECTORS:
        statement, of = VECTORS[name]
        assert_laws(statement, of=of, examples=3)
    else:
        family = getattr(sb, name)
        assert_laws(family(**{keyword: keyword for keyword in family.spellings[0].keywords}), examples=2)


GAMMA, BETA, INVERSE = "Gamma(a, rate=b)", "Beta(a, b)", "InverseGamma(a, scale=b)"
# A prior for h, the distribution of each y[i], and the textbook's update, in which y is an array.
# fmt: off
PAIRS = [
    (BETA, "Bernoulli(h)", lambda a, b, n, y: (a + y.sum(), b + n - y.sum())),
    (BETA, "Binomial(m, h)", lambda a, b, m, n, y: (a + y.sum(), b + m * n - y.sum())),
    (BETA, "Geometric(h)", lambda a, b, n, y: (a + n, b + y.sum())),
    (BETA, "NegativeBinomial(r, h)", lambda a, b, r, n, y: (a + r * n, b + y.sum())),
    (GAMMA, "Poisson(h)", lambda a, b, n, y: (a + y.sum(), b + n)),
    (GAMMA, "Poisson(t[i]*h)", lambda a, b, t, y: (a + y.sum(), b + t.sum())),
    (GAMMA, "Exponential(rate=h)", lambda a, b, n, y: (a + n, b + y.sum())),
    (GAMMA, "Gamma(k, rate=h)", lambda a, b, k, n, y: (a + k * n, b + y.sum())),
    (GAMMA, "InverseGamma(k, scale=h)", lambda a, b, k, n, y: (a + k * n, b + (1 / y).sum())),
    (GAMMA, "Pareto(h, scale=m)", lambda a, b, m, n, y: (a + n, b + np.log(y / m).sum())),
    (GAMMA, "Normal(m, precision=h)", lambda a, b, m, n, y: (a + n / 2, b + ((y - m) ** 2).sum() / 2)),
    (GAMMA, "LogNormal(m, precision=h)",
     lambda a, b, m, n, y: (a + n / 2, b + ((np.log(y) - m) ** 2).sum() / 2)),
    (INVERSE, "Normal(m, var=h)", lambda a, b, m, n, y: (a + n / 2, b + ((y - m) ** 2).sum() / 2)),
    (INVERSE, "Exponential(scale=h)", lambda a, b, n, y: (a + n, b + y.sum())),
    (INVERSE, "Laplace(m, h)", lambda a, b, m, n, y: (a + n, b + abs(y - m).sum())),
    (INVERSE, "Rayleigh(sqrt(h))", lambda a, b, n, y: (a + n, b + (y**2).sum() / 2)),
    ("ScaledInverseChiSquared(nu, v)", "Normal(m, var=h)",
     lambda nu, v, m, n, y: (nu + n, (nu * v + ((y - m) ** 2).sum()) / (nu + n))),
    ("Normal(m, precision=t)", "Normal(h, precision=u)",
     lambda m, t, u, n, y: ((t * m + u * y.sum()) / (t + n * u), t + n * u)),
    ("Pareto(a, scale=m)", "Uniform(0, h)", lambda a, m, n, y: (a + n, max(m, *y))),
]
# fmt: on


@pytest.mark.parametrize(("prior", "sampling", "update"), PAIRS, ids=[f"{p}-{s}" for p, s, _ in PAIRS])
def test_every_conjugate_pair_updates_as_in_the_textbook_and_obeys_the_laws(prior, sampling, update):
    posterior = sb.derive(f"h ~ {prior}", f"y[i] ~ {sampling}, i = 1..n", "p(h | y)", check=False)
    assert_agrees(update, posterior, examples=15)
    # Posteriors of one family share all their functions but the density's parameters.
    is_first = sampling == next(s for p, s, _ in PAIRS if p == prior)
    assert_laws(posterior, examples=1, **({} if is_first else {"pdf": posterior.numeric()}))


def test_a_dirichlet_posterior_updates_and_obeys_the_laws():
    model = ("theta ~ Dirichlet([a, b, c])", "y ~ Multinomial(n, theta)")
    assert_agrees(lambda a, b, c, y: np.add([a, b, c], y), *model, "p(theta | y)", examples=15)
    assert_laws(*model, of="theta[1] | y", examples=2)


@pytest.mark.parametrize(
    "statement",
    [
        "X ~ Truncated(Exponential(b), 0, c)",
        "X ~ Mixture([w, 1 - w], [Beta(a, b), Uniform(0, 2)])",
        "X ~ {0.2: 1/4, 0.5: 1/2, 3: 1/4}",
        "p(x) ∝ x^2*exp(-x^2/(2*s^2)), x > 0",
        "p(k) ∝ r^k/k, k = 1..oo; 0 < r < 1",
    ],
)
def test_compound_and_stated_densities_obey_the_laws(statement):
    assert_laws(*statement.split("; "), examples=2)


KUMARASWAMY = {
    "pdf": lambda x, a, b: a * b * x ** (a - 1) * (1 - x**a) ** (b - 1),
    "logpdf": lambda x, a, b: log(a * b) + (a - 1) * log(x) + (b - 1) * log(1 - x**a),
    "cdf": lambda x, a, b: 1 - (1 - x**a) ** b,
    "sf": lambda x, a, b: (1 - x**a) ** b,
    "quantile": lambda q, a, b: (1 - (1 - q) ** (1 / b)) ** (1 / a),
    "mean": lambda a, b: b * special.beta(1 + 1 / a, b),
    "variance": lambda a, b: b * special.beta(1 + 2 / a, b) - (b * special.beta(1 + 1 / a, b)) ** 2,
}
UNIT = ("p(x) ∝ 1, 0 < x < 1", "a > 0", "b > 0")


def test_functions_of_an_unknown_family_need_only_a_support():
    assert_laws(*UNIT, **KUMARASWAMY)
    assert_laws("p(x) ∝ 1, -oo < x < oo", logpdf=lambda z: -z * z / 2 - log(sqrt(2 * pi)), variance=lambda: 1)


@pytest.mark.parametrize(
    ("name", "wrong", "words"),
    [
        ("pdf", lambda x, a, b: a * b * (x - 0.5), "0 or more|log of the pdf"),
        ("logpdf", lambda x, a, b: (a - 1) * log(x) + (b - 1) * log(1 - x**a), "log of the pdf"),
        ("cdf", lambda x, a, b: 1 - (1 - x**b) ** a, "integral of the density"),
        ("sf", lambda x, a, b: (1 - x) ** (a * b), "1 less the integral"),
        ("quantile", lambda q, a, b: (1 - q ** (1 / b)) ** (1 / a), "invert the cdf"),
        ("mean", lambda a, b: a / (a + b), "mean must"),
        ("variance", lambda a, b: b * special.beta(1 + 2 / a, b), "variance must"),
    ],
)
def test_a_broken_law_is_named(name, wrong, words):
    with pytest.raises(AssertionError, match=words):
        assert_laws(*UNIT, **KUMARASWAMY | {name: wrong})


def test_a_density_must_be_positive_and_add_up_to_one():
    with pytest.raises(AssertionError, match="0 or more"):
        assert_laws(*UNIT, pdf=lambda x: 8 * x - 3)
    with pytest.raises(AssertionError, match="must sum to 1"):
        assert_laws("K ~ Poisson(m)", pmf=lambda k, m: m**k * exp(-m) / factorial(k + 1))
    with pytest.raises(AssertionError, match="never converged"):
        assert_laws("p(x) ∝ 1, x > 1", pdf=lambda x: 1 / x)


def test_a_moment_is_judged_only_where_it_exists():
    assert_laws("X ~ Pareto(a, scale=1)", pdf=lambda x, a: a / x ** (a + 1), mean=lambda a: a / (a - 1))


def test_a_moment_that_needs_large_parameters_is_still_judged():
    lomax = {"pdf": lambda x, a: a / 3 / (1 + x) ** (a / 3 + 1)}
    assert_laws("p(x) ∝ 1, x > 0", "a > 0", **lomax, mean=lambda a: 3 / (a - 3))
    with pytest.raises(AssertionError, match="mean must"):
        assert_laws("p(x) ∝ 1, x > 0", "a > 0", **lomax, mean=lambda a: 3 / a)


def test_counts_are_summed_and_their_quantile_is_a_step():
    functions = {"pmf": stats.binom.pmf, "cdf": stats.binom.cdf, "quantile": stats.binom.ppf}
    wrapped = {name: lambda k, n, p, f=f: f(k, n, p) for name, f in functions.items()}
    assert_laws("K ~ Binomial(n, p)", **wrapped, examples=3)
    with pytest.raises(AssertionError, match="invert the cdf"):
        assert_laws(
            "K ~ Binomial(n, p)", **wrapped | {"quantile": lambda q, n, p: stats.binom.ppf(q, n, p) - 1}
        )


def test_unusable_calls_say_what_to_give():
    with pytest.raises(sb.InputError, match="no law for ppf"):
        assert_laws(*UNIT, pdf=KUMARASWAMY["pdf"], ppf=KUMARASWAMY["quantile"])
    with pytest.raises(sb.InputError, match="give pdf or logpdf"):
        assert_laws(*UNIT, cdf=KUMARASWAMY["cdf"])
    with pytest.raises(sb.InputError, match="for one variable"):
        assert_laws("X ~ Dirichlet([a, b, c])")
