"""Distributions and summaries under a condition, where a factor is easily lost."""

import pytest
from sympy import IndexedBase, Rational, Symbol, exp, log, sqrt

import symbayes as sb
from symbayes.algebra.facts import Facts
from symbayes.algebra.tidy import tidy


@pytest.mark.parametrize(
    ("items", "expected"),
    [
        (("X ~ Exponential(1)", "pdf(I(X < 2), 1 | X > 1)"), 1 - exp(-1)),
        (("X ~ Exponential(1)", "pdf(floor(X), 3 | X > 1)"), exp(-2) - exp(-3)),
        (("X ~ Exponential(1/100)", "P(floor(X) = 130)"), exp(-Rational(13, 10)) - exp(-Rational(131, 100))),
        (("w ~ Dirichlet([1, 2, 3])", "E[w[2] | w[1]]"), (1 - IndexedBase("w")[1]) * 2 / 5),
        (("t ~ Beta(2, 3)", "y[i] ~ Bernoulli(t), i = 1..3", "E[y[1] | y]"), IndexedBase("y")[1]),
        (("X ~ Uniform(-1, 2)", "quantile(floor(X), 0.5)"), 0),
        (("X ~ Geometric(3/5)", "median(abs(X - 1))"), 1),
        (("X ~ Bernoulli(1/4)", "skewness(I(X > 0))"), 2 / sqrt(3)),
        (("X ~ Uniform(-1, 3)", "Y ~ Exponential(1)", "E[X | Y/X < Y]"), Rational(7, 6)),
    ],
)
def test_the_answer_is_right_and_confirmed(items, expected):
    derived = sb.derive(*items)
    assert ((derived.result - expected).simplify(), derived.verified) == (0, True)


def test_a_difference_and_the_root_of_its_negative_are_both_kept():
    a, b = Symbol("a"), Symbol("b")
    for expr in ((a - b) / sqrt(b - a), (b - a) / sqrt(a - b), -(a - b) * (b - a) ** Rational(1, 3)):
        for point in ({a: 1, b: 5}, {a: 5, b: 1}):
            if (value := expr.subs(point)).is_real:
                assert (tidy(expr, Facts()).subs(point) - value).simplify() == 0


def test_the_number_for_an_alternating_event_counts_every_term():
    with pytest.raises(sb.NoClosedForm) as refusal:
        sb.derive("X ~ Binomial(10, 0.3)", "P((-1)^X = 1)")
    assert refusal.value.value == pytest.approx((1 + 0.4**10) / 2, rel=1e-12)


@pytest.mark.parametrize("law", ["Binomial(3, 1/2)", "Poisson(3)"])
def test_the_log_of_a_count_that_can_be_zero_has_no_mean(law):
    with pytest.raises(sb.Undefined, match="log 0"):
        sb.derive(f"X ~ {law}", "E[log(X)]")


@pytest.mark.parametrize("a", [-1, 0, 1])
def test_a_parameter_on_the_border_of_two_cases_counts_in_one(a):
    derived = sb.derive("V ~ Uniform(a, 4)", "p(3/V)")
    w = derived.result.variable
    there = [
        density.subs("a", a).subs(w, 2)
        for density, (support,) in derived.result.pieces
        if density.subs("a", a) != 0 and support.lower.subs("a", a) < 2 < support.upper.subs("a", a)
    ]
    assert (there, derived.verified) == ([Rational(3, 4 * (4 - a))], True)


def test_a_point_between_two_pieces_counts_in_one():
    derived = sb.derive("X ~ Uniform(0, m)", "Y ~ Uniform(0, abs(X) + 1)", "pdf(Y, 1 | X != c)")
    assert {derived.result.subs({"m": 2, "c": c}) for c in range(-1, 4)} == {log(3) / 2}
    assert derived.verified


def test_no_condition_names_a_bound_letter():
    assert sb.derive("X ~ Geometric(p)", "median(abs(X - 1))").conditions == ()


def test_a_density_is_not_judged_at_the_end_of_a_piece():
    assert sb.derive("X ~ Exponential(1)", "p((X - c)^2 | X > c)").verified


def test_an_end_at_which_a_product_has_no_formula_is_ruled_out():
    derived = sb.derive("X ~ Uniform(a, b)", "Y ~ Uniform(a, 2)", "p(X*Y)")
    assert derived.verified
    assert not all(condition.subs({"a": -1, "b": 0}) for condition in derived.conditions)


def test_no_condition_of_a_distribution_is_on_its_own_variable():
    with pytest.raises(sb.NoClosedForm):
        sb.derive("X ~ Uniform(0, 1)", "Y ~ Uniform(a, 2)", "p(X + Y^2)")


POISSONS = ("X ~ Poisson(a)", "Y ~ Poisson(b)", "S = X + Y")
DICE = ("X ~ DiscreteUniform(1, 6)", "Y ~ DiscreteUniform(1, 6)")


@pytest.mark.parametrize(
    "items",
    [
        (*POISSONS, "E[X | S] = a*S/(a + b)"),
        (*POISSONS, "Var[X | X + Y] = a*b*(X + Y)/(a + b)^2"),
        (*POISSONS, "E[X | S] + E[Y | S] = S"),
        (*POISSONS, "E[E[X | S]] = a"),
        (*DICE, "E[X | X + Y] = (X + Y)/2"),
        (*DICE, "s in 2..12", "E[X | X + Y = s] = s/2"),
        (*DICE, "m in 1..6", "P(max(X, Y) = m) = (2*m - 1)/36"),
        ("X ~ Uniform(0, 1)", "Y ~ Uniform(0, 1)", "E[X | X - Y] = (1 + X - Y)/2"),
        ("y[i] ~ Bernoulli(p), i = 1..n", "n > 1", "E[y[1] | sum(y)] = ybar"),
        ("y[i] ~ Poisson(lam), i = 1..n", "n > 1", "P(y[1] = 0 | sum(y)) = (1 - 1/n)^sum(y)"),
        ("X ~ Exponential(1)", "E[X | I(X > 1) = 1] = 2"),
    ],
)
def test_a_function_of_the_variables_may_be_given(items):
    assert sb.derive(*items).result is True
    derived = sb.derive(*items[:-1], items[-1].rpartition(" = ")[0])
    assert derived.verified
    assert not derived.result.is_Piecewise


def test_a_distribution_given_a_sum_needs_a_name_for_the_sum():
    assert str(sb.derive(*POISSONS, "p(X | S)").result) == "Binomial(n=S, p=a/(a + b))"
    with pytest.raises(sb.InputError, match=r"Give X \+ Y a name"):
        sb.derive(*POISSONS, "p(X | X + Y)")


def test_a_law_found_before_conditioning_is_not_shown_as_conditional():
    working = sb.derive("y[i] ~ Poisson(lam), i = 1..n", "P(y[1] = 0 | sum(y) = 4)").text()
    assert "∑_{i=1}^{n−1} y_i ~ Poisson(λ(n − 1))" in working
    assert "E[z^T |" not in working


def test_a_comparison_that_always_holds_loses_nothing():
    assert sb.derive("X ~ Exponential(1)", "p(X | min(X, 2) <= X)").result.name == "Exponential"


def test_a_probability_is_never_called_unreal():
    with pytest.raises(sb.NoClosedForm):
        sb.derive("X ~ Uniform(a, b)", "Y ~ Uniform(0, c)", "cdf(X*Y, t)")


def test_an_impossible_condition_is_quoted_as_it_is_typed():
    with pytest.raises(sb.Undefined, match=r"The condition max\(X, Y\) = 9 has"):
        sb.derive(*DICE, "E[X | max(X, Y) = 9]")


def test_the_weight_of_a_conditional_density_is_named_for_what_it_is():
    working = sb.derive("X ~ Exp(1)", "Y ~ Exp(2)", "pdf(X | X > Y, x)").text()
    assert "P(X > Y | x)/P(X > Y) = " in working


def test_a_quantile_uses_no_branch_outside_the_support():
    median = sb.derive("t ~ Exponential(1)", "z ~ Laplace(t, 1)", "median(t | z)")
    assert median.verified
    assert float(median.result.subs("z", -3)) == pytest.approx(0.6931471806 / 2)


def test_modes_that_tie_are_both_named():
    assert "1 and 2 tie" in sb.derive("X ~ Binomial(3, 1/2)", "mode(X)").text()
