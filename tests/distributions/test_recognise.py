import pytest
import sympy
from sympy import Abs, Max, Rational, S, Symbol, Tuple, beta, binomial, exp, factorial, gamma, log, oo, sqrt

from symbayes.algebra.conditions import NATURALS, POSITIVE_REALS, REALS, UNIT_INTERVAL, Support, positive
from symbayes.algebra.facts import Facts
from symbayes.algebra.statistics import Greatest, Mean, Prod, Total
from symbayes.distributions.domains import Positive
from symbayes.distributions.families import CATALOGUE
from symbayes.distributions.family import family, find
from symbayes.distributions.recognise import kind, recognise
from symbayes.distributions.shares import recognise_dirichlet

a, b, c, i, k, m, n, q, s, t, x, K, N = sympy.symbols("a b c i k m n q s t x K N")
y = Symbol("y[i]")
ybar = Mean(y, i, n)
FACTS = Facts(tuple(map(positive, (a, b, c, n, s, t, q, 1 - q, y, K, N - K, N - n))), frozenset({n, K, N}))
UP_TO_N = Support(S.Zero, n, True)
SCALAR = [name for name, entry in CATALOGUE.items() if entry.kind != "vector"]


@pytest.mark.parametrize("name", SCALAR)
def test_every_spelling_is_found_from_its_own_density(name):
    for spelling in find(name).spellings:
        counts = {"counts": spelling.counts} if spelling.counts else {}
        own = find(name)(**{keyword: f"my_{keyword}" for keyword in spelling.keywords}, **counts)
        assert kind(own.support) == CATALOGUE[name].kind
        found = recognise(7 * a * own.formula, own.variable, own.support, own.facts, like=own)
        assert (found.name, found.arguments, found.counts) == (name, own.arguments, own.counts)
        assert found.facts == own.facts


@pytest.mark.parametrize(
    ("kernel", "support", "name", "arguments"),
    [
        (exp(-b * x), POSITIVE_REALS, "Exponential", [b]),
        (x ** (a + n * ybar - 1) * exp(-(b + n) * x), POSITIVE_REALS, "Gamma", [a + n * ybar, b + n]),
        (x ** (a - 1) * exp(-x / 2), POSITIVE_REALS, "Gamma", [a, S.Half]),
        (x ** (a - 1) * q**x, POSITIVE_REALS, "Gamma", [a, -log(q)]),
        (exp(-x / 2) / sqrt(x), POSITIVE_REALS, "ChiSquared", [1]),
        (exp(-b / x - (a + 1) * log(x)), POSITIVE_REALS, "InverseGamma", [a, b]),
        ((2 * b + 2 * x) ** (-a - 1), POSITIVE_REALS, "Lomax", [a, b]),
        ((x / (1 + x)) ** a * (1 - x / (1 + x)) ** b / x, POSITIVE_REALS, "BetaPrime", [a, b]),
        (x ** (a / 2 - 1) * (b + a * x) ** (-(a + b) / 2), POSITIVE_REALS, "F", [a, b]),
        (x ** (m - 1) * exp(-(log(x) ** 2) / 2), POSITIVE_REALS, "LogNormal", [m, 1]),
        (x ** (a - 1) * exp(-b * x**a), POSITIVE_REALS, "Weibull", [a, b ** (-1 / a)]),
        (x * exp(-(x**2) / 8), POSITIVE_REALS, "Rayleigh", [2]),
        (exp(-x - 4 / x) / x ** Rational(3, 2), POSITIVE_REALS, "InverseGaussian", [2, 8]),
        (exp(m * x - x**2), REALS, "Normal", [m / 2, S.Half]),
        (1 / (x**2 + 2 * x + 5), REALS, "Cauchy", [-1, 2]),
        ((3 + (x - m) ** 2) ** -2, REALS, "StudentT", [3, m, 1]),
        (exp(-Abs(2 * x - m)), REALS, "Laplace", [m / 2, S.Half]),
        (exp(x) / (1 + exp(x)) ** 2, REALS, "Logistic", [0, 1]),
        (exp(-x - n * exp(-x)), REALS, "Gumbel", [log(n), 1]),
        (S(3), UNIT_INTERVAL, "Uniform", [0, 1]),
        (x - x**2, UNIT_INTERVAL, "Beta", [2, 2]),
        (a**x * q**x / factorial(x), NATURALS, "Poisson", [a * q]),
        (q**x, NATURALS, "Geometric", [1 - q]),
        ((x + 1) * q**x, NATURALS, "NegativeBinomial", [2, 1 - q]),
        (gamma(a + x) / factorial(x) * (b + 1) ** (-a - x), NATURALS, "NegativeBinomial", [a, b / (b + 1)]),
        (beta(a + x, b + 1 - x), Support(S.Zero, S.One, True), "Bernoulli", [a / (a + b)]),
        (a**x / (factorial(x) * factorial(n - x)), UP_TO_N, "Binomial", [n, a / (a + 1)]),
        (x + 1, UP_TO_N, "BetaBinomial", [n, 2, 1]),
        (binomial(n, x) * beta(1 + x, 1 + n - x), UP_TO_N, "DiscreteUniform", [0, n]),
        (binomial(K, x) * binomial(N - K, n - x), UP_TO_N, "Hypergeometric", [N, K, n]),
        (binomial(7, x) * binomial(3, 5 - x), Support(S(2), S(5), True), "Hypergeometric", [10, 7, 5]),
    ],
)
def test_the_most_specific_family_is_named(kernel, support, name, arguments):
    found = recognise(kernel, x, support, FACTS)
    assert (found.name, list(dict(found.arguments).values())) == (name, arguments)


@pytest.mark.parametrize(
    ("kernel", "support"),
    [
        (exp(x**2), REALS),
        (exp(-(x**4)), REALS),
        ((x**2 - 1) ** -2, REALS),
        ((x**2 + 1) ** -S.Half, REALS),
        (exp(-(x**2) + m * x), POSITIVE_REALS),
        (1 / x, POSITIVE_REALS),
        (x**a * exp(b * x), POSITIVE_REALS),
        (x**a * exp(-x) * (1 + x), POSITIVE_REALS),
        (x**x * exp(-x), POSITIVE_REALS),
        (exp(-x) + exp(-2 * x), POSITIVE_REALS),
        (exp(-x), Support(S.One, oo)),
        (x**a, Support(S.Zero, c)),
        (1 / (x * (1 - x)), UNIT_INTERVAL),
        (a**x / factorial(x), Support(S.One, oo, True)),
        (2**x, NATURALS),
        (q ** (x**2), NATURALS),
        (binomial(N, x) * a**x, UP_TO_N),
        (binomial(a, x) * binomial(b, n - x) * 2**x, UP_TO_N),
    ],
)
def test_what_is_no_family_is_not_named(kernel, support):
    assert recognise(kernel, x, support, FACTS) is None


def test_the_priors_family_and_spelling_are_kept():
    assert recognise(exp(-b * x), x, POSITIVE_REALS, FACTS, find("Gamma")(2, 3)).parameters["shape"] == 1
    found = recognise(x * exp(-x / s - n * x), x, POSITIVE_REALS, FACTS, find("Exponential")(scale=s))
    assert (found.name, found.parameters) == ("Gamma", {"shape": 2, "scale": s / (n * s + 1)})


def test_precisions_add_and_weigh_the_means():
    kernel = exp(-((x - m) ** 2) / (2 * t**2) - n * (x**2 - 2 * ybar * x) / (2 * s**2))
    precision = 1 / t**2 + n / s**2
    found = recognise(kernel, x, REALS, FACTS, find("Normal")(m, t**2))
    assert found.parameters.keys() == {"mean", "var"}
    assert dict(found.arguments) == {"mean": (m / t**2 + n * ybar / s**2) / precision, "var": 1 / precision}


def test_a_t_scale_reads_as_a_sum_of_squares():
    squares = Total((y - ybar) ** 2, i, n)
    quadratic = sympy.expand(n * (x - ybar) ** 2 + c * (x - m) ** 2) + 2 * b + squares
    nu, loc, scale = dict(recognise(quadratic ** (-a - (n + 1) / 2), x, REALS, FACTS).arguments).values()
    assert (nu, loc) == (2 * a + n, (c * m + n * ybar) / (c + n))
    assert scale**2 == (2 * b + squares + c * n * (m - ybar) ** 2 / (c + n)) / ((2 * a + n) * (c + n))


def test_a_pareto_starts_at_the_largest_observation():
    start = Max(c, Greatest(y, i, n), evaluate=False)
    found = recognise(x ** (-a - n - 1), x, Support(start, oo), FACTS)
    assert (found.name, dict(found.arguments)) == ("Pareto", {"shape": a + n, "scale": start})


def test_open_constraints_are_returned():
    found = recognise(x ** (m - 1) * exp(-x), x, POSITIVE_REALS, Facts())
    assert found.facts.conditions == (positive(m),)


def test_a_newly_declared_family_is_recognised():
    @family("Frechet", support=POSITIVE_REALS)
    def frechet(x, shape: Positive, scale: Positive):
        return shape / scale * (x / scale) ** (-1 - shape) * sympy.exp(-((x / scale) ** -shape))

    found = recognise(exp(-8 / x**3) / x**4, x, POSITIVE_REALS, FACTS)
    assert (found.name, found.parameters) == ("Frechet", {"shape": 3, "scale": 2})


def test_a_dirichlet_is_named_from_a_joint_kernel():
    prior = find("Dirichlet")([a, b, c]).at_vector("w")
    first, second = prior.variables
    found = recognise_dirichlet(prior.formula * first**n * (2 - 2 * first - 2 * second) ** 3, prior, FACTS)
    assert (found.variables, found.arguments[0].value) == (prior.variables, Tuple(a + n, b, c + 3))
    assert recognise_dirichlet(prior.formula * (first + second), prior, FACTS) is None
    assert recognise_dirichlet(1 / first, prior, FACTS) is None


def test_a_dirichlet_of_symbolic_length_is_named():
    prior = find("Dirichlet")(a).at_vector("w")
    kernel = prior.formula * Prod(Symbol("w[k]") ** Symbol("z[k]"), k, K)
    found = recognise_dirichlet(kernel, prior, prior.facts)
    assert found.arguments[0].value == Symbol("a[k]") + Symbol("z[k]")
    assert found.simplex.size == K
