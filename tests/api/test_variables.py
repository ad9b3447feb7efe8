"""The Python functions answer in the user's own symbols."""

import math

import pytest
import sympy
from sympy import Interval, exp, log, oo, pi, sqrt

import symbayes as sb

x, s, a, b, lam = sympy.symbols("x s a b lam", positive=True)
mu = sympy.Symbol("mu", real=True)
n = sympy.Symbol("n", integer=True, positive=True)
GAMMA = sb.Gamma(a, rate=b)
MAXWELL = sb.Distribution.from_kernel(x**2 * exp(-(x**2) / (2 * s**2)), x, Interval(0, oo))


@pytest.mark.parametrize(
    ("ask", "expected"),
    [
        (lambda: sb.variance(GAMMA), a / b**2),
        (lambda: sb.sd(sb.Poisson(lam)), sqrt(lam)),
        (lambda: sb.mean(MAXWELL), 2 * s * sqrt(2 / pi)),
        (lambda: sb.mode(MAXWELL), sqrt(2) * s),
        (lambda: sb.normalizer(MAXWELL), sqrt(pi / 2) * s**3),
        (lambda: sb.median(sb.Normal(mu, sd=s)), mu),
        (lambda: sb.expectation(log(x), GAMMA), sympy.polygamma(0, a) - log(b)),
        (lambda: sb.expectation(lambda k: k * (k - 1), sb.Poisson(lam)), lam**2),
        (lambda: sb.expectation(x, sb.Exponential(b), given=x > s), s + 1 / b),
        (lambda: sb.probability(lambda t: t > 2, sb.Exponential(b)), exp(-2 * b)),
        (lambda: sb.cdf(sb.Exponential(b), x), 1 - exp(-b * x)),
        (lambda: sb.kl(sb.Poisson(a), sb.Poisson(b)), a * log(a / b) + b - a),
        (lambda: sb.mean(sb.transform(lambda t: 2 * t, GAMMA)), 2 * a / b),
        (
            lambda: sb.variance(sb.posterior(GAMMA, sb.Poisson(lam), of=lam, data=[3, 1, 4])),
            (a + 8) / (b + 3) ** 2,
        ),
    ],
)
def test_results(ask, expected):
    derivation = ask()
    assert derivation.verified
    assert sympy.simplify(derivation.result - expected) == 0


def test_the_variable_may_serve_as_the_point():
    assert sb.pdf(MAXWELL, x).result.subs({x: 1, s: 1}) == sqrt(2 / pi) * exp(-sympy.S.Half)


def test_a_posterior_has_a_name_and_a_density():
    posterior = sb.posterior(GAMMA, sb.Poisson(lam), of=lam, size=n).result
    assert (posterior.name, posterior.parameters["rate"]) == ("Gamma", b + n)
    assert {a, b, lam, n} <= posterior.density.free_symbols


def test_a_density_is_exported_in_log_space():
    assert sb.pdf(sb.Gamma(200, 1)).numeric()(200) == pytest.approx(0.028197727685920822, rel=1e-13)


@pytest.mark.parametrize(
    ("sides", "result"),
    [
        ((sb.variance(GAMMA), a / b**2), True),
        ((sb.variance(GAMMA), a * b**2), False),
        ((sympy.gamma(a + 1), a * sympy.gamma(a)), True),
        ((sqrt(mu**2), mu), False),
        ((sqrt(mu**2), mu, mu > 0), True),
        ((sb.transform(lambda t: 1 / t, GAMMA), sb.InverseGamma(a, scale=b)), True),
    ],
)
def test_verify(sides, result):
    claim = sb.verify(*sides)
    assert claim.result is result
    assert (claim.counterexample is None) is result


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda: sb.mean(3), "Give a distribution"),
        (lambda: sb.mean(sb.mean(GAMMA)), "Give a distribution"),
        (lambda: sb.expectation(s**2, GAMMA), "does not hold the distribution's variable"),
        (lambda: sb.pdf(GAMMA, "x + 1"), "must be a number, a name"),
        (lambda: sb.quantile(GAMMA, 95), "between 0 and 1"),
        (lambda: sb.expectation(lambda t: t > 1, GAMMA), "no event"),
        (lambda: sb.probability(sympy.log, GAMMA), "a comparison"),
        (lambda: sb.cdf(GAMMA, sympy.nan), "must be real"),
        (lambda: sb.mgf(GAMMA, math.inf), "must be finite"),
        (lambda: sb.mean(sb.Dirichlet([1, 2, 3])), "several variables"),
        (lambda: sb.mle(GAMMA, of=None), "Say with of="),
        (lambda: sb.posterior(GAMMA, sb.Poisson(lam), of=s, size=n), "does not depend on s"),
    ],
)
def test_bad_input_says_what_to_type(ask, message):
    with pytest.raises(sb.InputError, match=message):
        ask()


@pytest.mark.parametrize("event", [lambda t: 1 < t < 2, lambda t: t == 2, lambda t: math.exp(t) > 2])
def test_a_function_that_cannot_take_a_symbol_is_told_what_to_write(event):
    with pytest.raises(sb.InputError, match="Write it for SymPy"):
        sb.probability(event, sb.Poisson(3))


def test_a_step_function_is_a_density_in_cases():
    t = sympy.Symbol("t")
    kernel = sympy.Heaviside(t - 1) * sympy.exp(-t)
    mean = sb.mean(sb.Distribution.from_kernel(kernel, t, sympy.Interval(0, sympy.oo)))
    assert (mean.result, mean.verified, mean.by_rules) == (2, True, True)


def test_the_entropy_of_a_vector_is_that_of_the_whole():
    assert float(sb.entropy(sb.Dirichlet([1, 1, 1])).result) == pytest.approx(-math.log(2))


def test_a_conjugate_prior_is_exported_with_its_own_constraints():
    prior = sb.conjugate(sb.Binomial(5, "t"), of="t")
    assert "alpha" in prior.source("python")
    with pytest.raises(sb.InputError, match="alpha"):
        prior.numeric()(t=0.5, alpha=-1, beta=2)
    assert sb.conjugate(sb.Gamma("a", rate=1), of="a").numeric()(a=1.5, alpha=-1, beta=1) > 0
