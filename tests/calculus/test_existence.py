"""Conditions, divergence, and the cases in which a general formula fails."""

import pytest
import sympy

from symbayes.calculus.integrate import Divergent
from symbayes.numeric.evaluate import evaluate


@pytest.mark.parametrize(
    ("kernel", "span", "sign", "words"),
    [
        ("x/(1+((x-m)/s)**2)", "-oo,oo", 0, "behaves like 1/|x| as x → -∞ and as x → ∞"),
        ("exp(-x**2/2)/x", "-oo,oo", 0, "near x = 0"),
        ("exp(-(x-m)**2/2)/x**2", "-oo,oo", 1, "near x = 0"),
        ("x**2*(2+x**2)**(-3/2)", "-oo,oo", 1, "1/|x|"),
        ("exp(-a*x)/x", "0,oo", 1, "behaves like 1/x near x = 0"),
        ("log(x)/x", "0,1", -1, "up to a logarithm"),
        ("1/(x*log(x))", "2,oo", 1, "up to a logarithm"),
        ("x**(-a)", "0,oo", 1, "needs a < 1 near x = 0 and a > 1 as x → ∞"),
        ("1/x**2", "-1,1", 1, "near x = 0"),
        ("1/(x-1/2)", "0,1", 0, "near x = 1/2"),
        ("tan(x)", "0,pi", 0, "no value"),
        ("tan(x)", "-pi/2,pi/2", 0, "near x = -pi/2"),
        ("tan(x)**2", "-pi/2,pi/2", 1, "near x = pi/2"),
        ("sin(x)/x", "0,oo", 0, "does not converge absolutely"),
        ("exp(a*x-log(x)**2/2)/x", "0,oo", 1, "grows without bound"),
        ("exp(w*x)/(1+x**2)", "-oo,oo", 1, "where w is 0"),
        ("(x+2)**(a-1)/(1-x)**2", "0,1", 1, "near x = 1"),
        ("1/(x*(1-x))", "0,1", 1, "near x = 1"),
        ("3**x/2**x", "1..oo", 1, "grows without bound"),
        ("(-1)**x/x", "1..oo", 0, "does not converge absolutely"),
        ("x*beta(x,2)", "1..oo", 1, "behaves like 1/x"),
        ("a**x/factorial(x)/x", "0..oo", 0, "at x = 0 divides by zero"),
        ("binomial(n,x)*p**x/x", "0..n", 0, "at x = 0 divides by zero"),
    ],
)
def test_what_diverges_is_said_to_with_its_sign_and_reason(work, kernel, span, sign, words):
    with pytest.raises(Divergent) as raised:
        work(kernel, span)
    assert raised.value.sign == sign
    assert words in str(raised.value)


@pytest.mark.parametrize(
    ("kernel", "span", "needs"),
    [
        ("x**2*x**(-a-1)*exp(-b/x)", "0,oo", ["a-2"]),
        ("(x+1)**2*x**(-a-1)", "s,oo", ["a-2"]),
        ("exp(w*x)*x**(a-1)*exp(-b*x)", "0,oo", ["b-w"]),
        ("exp(w*x)*(1-p)**x", "0..oo", ["1-(1-p)*exp(w)"]),
        ("x*x**(c-1)/(1+x**c)**(b+1)", "0,oo", ["b*c-1"]),
        ("x*(1+x**2/a)**(-(a+1)/2)", "-oo,oo", ["a-1"]),
        ("exp(w*x-Abs(x))", "-oo,oo", ["1+w", "1-w"]),
        ("1/(x*log(x)**a)", "2,oo", ["a-1"]),
        ("x**(w-1)*(1-exp(-x))*exp(-x)", "0,oo", ["w+1"]),
        ("x**a*exp(-b*x)", "0,oo", []),
    ],
)
def test_the_needs_are_the_exact_conditions_in_simple_form(work, formula, kernel, span, needs):
    assert set(work(kernel, span).needs) == {(formula(need), ">") for need in needs}


@pytest.mark.parametrize(
    ("kernel", "span", "value"),
    [
        ("1/x-1/(x+1)", "1,oo", "log(2)"),
        ("(exp(-x)-exp(-2*x))/x", "0,oo", "log(2)"),
        ("(1-exp(-x))/x**(3/2)", "0,oo", "2*sqrt(pi)"),
        ("(1-cos(x))/x**2", "-oo,oo", "pi"),
        ("1/x-1/(x+1)", "1..oo", "1"),
        ("1/sqrt(x)-1/sqrt(x+1)", "1..oo", "1"),
    ],
)
def test_terms_that_diverge_apart_may_converge_together(work, formula, kernel, span, value):
    assert work(kernel, span).value == formula(value)


@pytest.mark.parametrize(
    ("kernel", "span", "point", "expected"),
    [
        ("exp(w*x)", "1,3", {"w": 0}, 2),
        ("exp(w*x)", "1..n", {"w": 0, "n": 5}, 5),
        ("exp(-a*x-b*(c-x))", "0,c", {"a": 1, "b": 1, "c": 2}, 2 / sympy.E**2),
        ("x**w", "1,2", {"w": -1}, sympy.log(2)),
        ("x*a**x", "0,1", {"a": 1}, 0.5),
        ("1/((x+a)*(x+b))", "0,oo", {"a": 2, "b": 2}, 0.5),
        ("(1-p)**x*(1-q)**(n-x)", "0..n", {"p": 0.5, "q": 0.5, "n": 3}, 0.5),
        ("x**(a-1)/(exp(x)+1)", "0,oo", {"a": 1}, sympy.log(2)),
        ("x**(w-1)*(1-exp(-x))*exp(-x)", "0,oo", {"w": 0}, sympy.log(2)),
    ],
)
def test_a_removable_pole_has_a_case_of_its_own(work, kernel, span, point, expected):
    assert evaluate(work(kernel, span).value, point) == pytest.approx(float(expected))


def test_a_pole_survives_differentiation_in_the_exponent(work):
    worked = work("x**w*log(x)/((1+x)*(2+x)**2)", "0,oo")
    assert [all(evaluate(n.relational(), {"w": w}) for n in worked.needs) for w in (0.5, 1)] == [True, False]


@pytest.mark.parametrize(
    ("kernel", "span", "expected"),
    [("x*binomial(n,x)*0**(n-x)", "0..n", 4), ("0**(n-x)", "1..n", 1), ("(x+3)*0**x", "0..oo", 3)],
)
def test_a_power_of_zero_picks_out_one_term(work, kernel, span, expected):
    assert evaluate(work(kernel, span).value, {"n": 4}) == expected


@pytest.mark.parametrize(("m", "expected"), [(-1, 1.5), (0, 0.5), (0.25, 0.3125), (1, 0.5), (3, 2.5)])
def test_a_kink_of_unknown_position_gives_cases(work, m, expected):
    assert evaluate(work("Abs(x-m)", "0,1").value, {"m": m}) == pytest.approx(expected)


def test_a_pole_of_unknown_position_gives_a_value_on_each_side_and_none_between(work):
    value = work("1/(x-m)**2", "0,1").value
    assert evaluate(value, {"m": -1}) == evaluate(value, {"m": 2}) == pytest.approx(0.5)
    assert str(evaluate(value, {"m": 0.5})) == "nan"
    assert value.args[-1].args == (sympy.nan, sympy.true)


def test_a_gap_in_one_case_is_not_filled_by_the_next(work):
    value = work("Piecewise((1/(x-m)**2, w>0), (x, True))", "0,1").value
    found = [float(evaluate(value, {"w": w, "m": m})) for w, m in ((1, 2), (1, 0.5), (-1, 0.5))]
    assert found == pytest.approx([0.5, float("nan"), 0.5], nan_ok=True)
