"""The words and the order of the working for integrals."""

import pytest
import sympy
from sympy import stats

import symbayes as sb


def words(*items):
    return " ".join(sb.derive(*items).text().split())


def test_the_identity_comes_before_the_lead_in_and_a_second_moment_skips_lines():
    text = words("X ~ Gamma(a, rate=b)", "Var[X]")
    assert text.index("We use the gamma integral") < text.index("The mean is E[X] = ∫_0^∞ x p(x) dx")
    assert "In the same way, the second moment is" in text
    assert text.count("collect powers") == 1


def test_each_case_of_a_convolution_has_its_range_and_a_left_side():
    text = words("X ~ Uniform(0, 1)", "Y ~ Uniform(0, 1)", "S = X + Y", "pdf(S, s)")
    assert "For 0 < s < 1, p(s) =" in text
    assert "For 1 < s < 2, p(s) =" in text


def test_a_normal_probability_is_standardized():
    assert "P(Z < (64 − 70)/3)" in words("X ~ Normal(70, sd=3)", "P(X < 64)")


def test_equal_rates_are_one_case_of_one_formula():
    derived = sb.derive("X ~ Exponential(a)", "Y ~ Exponential(b)", "s > 0", "pdf(X + Y, s)")
    assert len(derived.result.atoms(sympy.Piecewise)) == 1


@pytest.mark.parametrize(
    ("last", "phrase"), [("rate=50", "Take one component"), ("scale=1/50", "The first of 50 like parts")]
)
def test_a_long_mixture_shows_only_one_integral(last, phrase):
    parts = ", ".join(f"Exponential({k})" for k in (*range(1, 50), last))
    derived = sb.derive(f"X ~ Mixture([{', '.join(['1/50'] * 50)}], [{parts}])", "E[X]")
    assert derived.result == sympy.harmonic(50) / 50
    assert derived.verified
    assert phrase in " ".join(derived.text().split())


def test_the_reading_of_a_normal_is_given_once():
    text = words("X ~ Normal(0, sd=2)", "Y ~ Normal(1, sd=3)", "p(X + Y)")
    assert text.count("the second argument being the variance") == 1


def test_a_sympy_variable_keeps_its_symbols_and_gets_its_true_support():
    a, b = sympy.symbols("a b", positive=True)
    assert sb.mean(sb.from_sympy(stats.Gamma("X", a, b))).result == a * b
    assert sb.mean(sb.from_sympy(stats.Kumaraswamy("X", 1, b))).result == 1 / (b + 1)
    assert sb.variance(sb.from_sympy(stats.Triangular("X", 0, 2, 1))).result == sympy.Rational(1, 6)
    assert sb.variance(sb.from_sympy(stats.Die("X", 6))).result == sympy.Rational(35, 12)
