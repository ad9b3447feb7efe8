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
