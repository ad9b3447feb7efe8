"""The forms of the answers, and the words of the working."""

import pytest
import sympy

from symbayes.algebra.conditions import POSITIVE_REALS, positive
from symbayes.algebra.facts import Facts
from symbayes.algebra.statistics import Total, element
from symbayes.calculus.integrate import Unsolved, integrate
from symbayes.display.render import render
from symbayes.display.step import Chain, Voice
from symbayes.display.tree import expression


def reasons(worked):
    return [line.reason.template for line in worked.lines]


def test_a_gamma_moment_collects_powers_then_reduces_the_ratio(work, formula):
    worked = work("x*b**a/gamma(a)*x**(a-1)*exp(-b*x)", "0,oo")
    assert reasons(worked) == ["collect powers of {}", "gamma integral, {}", "{}"]
    assert expression(worked.lines[-1].reason.formulas[0]) == formula("(gamma(a+1), a*gamma(a))")
    assert worked.preamble[0].template == "We use the gamma integral,"


def test_the_binomial_mean_goes_by_absorption_and_a_shift(work):
    worked = work("x*binomial(n,x)*p**x*(1-p)**(n-x)", "0..n")
    assert reasons(worked) == ["the {} term is zero", "{}", "put {}", "binomial theorem", "{}"]


def test_two_moments_share_one_preamble(work):
    first, second = (work(f"x**{j}*x**(-a-1)*exp(-b/x)", "0,oo") for j in (1, 2))
    assert first.preamble == second.preamble


def test_dummies_avoid_the_names_in_the_problem():
    x, u, c, v = sympy.symbols("x u c v")
    facts = Facts((positive(u), positive(c), positive(v)))
    worked = integrate(x**c * sympy.exp(-(x**2) / u), x, POSITIVE_REALS, facts)
    text = render((*worked.preamble, Chain(x, worked.lines)), Voice(facts), "text")
    assert "Put w =" in text
    assert "Γ(s)" in text


def test_a_statistic_is_an_opaque_constant():
    x, a, i, n = sympy.symbols("x a i n")
    total = Total(element("y", i), i, n)
    facts = Facts((positive(a), positive(n), positive(element("y", i))), frozenset({n}))
    worked = integrate(x ** (a - 1) * sympy.exp(-total * x), x, POSITIVE_REALS, facts)
    assert (worked.value, worked.needs) == (sympy.gamma(a) * total**-a, ())


@pytest.mark.parametrize(
    ("kernel", "span", "value"),
    [
        ("b*exp(-b*x)", "0,c", "1-exp(-b*c)"),
        ("exp(-x)/sqrt(pi*x)", "0,c", "erf(sqrt(c))"),
        ("x**(a-1)*exp(-x)", "c,oo", "uppergamma(a,c,evaluate=False)"),
        ("2*exp(-x**2)/sqrt(pi)", "c,oo", "erfc(c)"),
        ("x**65*(1-x)**35/beta(66,36)", "1/2,1", "betainc_regularized(36,66,0,1/2)"),
        ("x**7*(1-x)**3/beta(8,4)", "1/2,1", "227/256"),
        ("x**3/(exp(x)-1)", "0,oo", "pi**4/15"),
        ("1/(x*(x+1)*(x+2))", "1..oo", "1/4"),
    ],
)
def test_a_value_takes_its_plainest_form_and_a_tail_cancels_nothing(work, formula, kernel, span, value):
    assert work(kernel, span).value == formula(value)


def test_a_failure_shows_how_far_the_integral_was_reduced(work, formula):
    with pytest.raises(Unsolved, match="reduced as far as") as raised:
        work("a*exp(-((x-m)/s)**2/2)/(1+exp((x-m)/s+1))", "-oo,oo")
    (integral,) = raised.value.reduced.atoms(sympy.Integral)
    assert integral.free_symbols == set()


def test_a_high_power_against_a_bell_is_multiplied_out(work, formula):
    value = work("(c+x)**130*exp(-x**2/2)", "-oo,oo").value / sympy.sqrt(2 * sympy.pi)
    moments = sympy.Poly(value, formula("c")).all_coeffs()
    assert moments[::2] == [sympy.binomial(130, k) * sympy.factorial2(k - 1) for k in range(0, 131, 2)]


@pytest.mark.parametrize("span", ["100,115", "-115,-100"])
def test_a_range_far_out_in_a_tail_is_a_difference_that_does_not_cancel(work, span):
    near, far = (sympy.erfc(end / sympy.sqrt(2)) for end in (100, 115))
    assert work("exp(-x**2/2)", span).value == sympy.sqrt(sympy.pi / 2) * (near - far)


@pytest.mark.parametrize(
    ("kernel", "span"),
    [
        ("x**299*exp(-x)", "1,2"),
        ("x**299*(1-x)**199", "9/10,19/20"),
        ("2**x/factorial(x)", "100..200"),
        ("binomial(400,x)", "330..380"),
    ],
)
def test_a_range_to_one_side_of_the_peak_is_a_difference_of_small_tails(work, kernel, span):
    terms = [sympy.N(term) for term in sympy.Add.make_args(sympy.expand_mul(work(kernel, span).value))]
    assert len(terms) == 2
    assert sum(terms) > max(terms) / 2
