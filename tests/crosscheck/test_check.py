import math
import random
from concurrent.futures import ThreadPoolExecutor

import mpmath
import pytest
from sympy import (
    Eq,
    Piecewise,
    Rational,
    S,
    Symbol,
    Tuple,
    exp,
    factorial,
    floor,
    gamma,
    log,
    oo,
    sqrt,
    symbols,
)

from symbayes.algebra.conditions import POSITIVE_REALS, positive
from symbayes.algebra.facts import Facts
from symbayes.algebra.quantities import quantity
from symbayes.algebra.statistics import Ranked, Total
from symbayes.crosscheck.check import check
from symbayes.crosscheck.trial import SUSPECT
from symbayes.distributions import family
from symbayes.distributions.distribution import Distribution, Piece
from symbayes.notation.problem import read_problem
from symbayes.numeric.verdict import Status

a, b, i, lam, n, t, x = symbols("a b i lam n t x")
total = Total(Symbol("y[i]"), i, n)
POISSON = ["lam ~ Gamma(a, rate=b)", "y[i] ~ Poisson(lam), i = 1..n"]


def verdict(items, answer, needs=(), **data):
    model, (question,) = read_problem(items, data)
    return check(model, question, answer, needs)


def status(items, answer, needs=(), **data):
    return verdict(items, answer, needs, **data).status


def kernel(expr):
    facts = Facts((positive(a), positive(b)))
    return Distribution((lam,), (Piece(expr, (POSITIVE_REALS,)),), facts, normalised=False)


def test_points_keep_to_the_needs():
    found = verdict(["X ~ InverseGamma(a, scale=b)", "E[X]"], b / (a - 1), [positive(a - 1)])
    assert found.status is Status.CONFIRMED
    assert len(found.points) >= 2
    assert all(p.point["a"] > 1 and p.point["a"] % 1 and p.point["a"] != p.point["b"] for p in found.points)
    assert found.error < 1e-9


def test_a_counterexample_has_both_values_and_no_hidden_variable():
    wrong = verdict([*POISSON, "E[lam | y]"], (a + total) / b).counterexample
    point = wrong.point
    assert set(point) == {"a", "b", "n", "y"}
    assert wrong.expected == pytest.approx(float((point["a"] + sum(point["y"])) / (point["b"] + point["n"])))
    assert wrong.claimed == pytest.approx(float((point["a"] + sum(point["y"])) / point["b"]))


@pytest.mark.parametrize(("at_zero", "expected"), [(1, Status.CONFIRMED), (0, Status.REFUTED)])
def test_a_branch_of_one_point_is_visited(at_zero, expected):
    mgf = Piecewise((at_zero, Eq(t, 0)), ((exp(a * t) - 1) / (a * t), True))
    assert status(["X ~ Uniform(0, a)", "mgf(X, t)"], mgf) is expected


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ((x >= 0) & Eq(x, floor(x)), Status.CONFIRMED),
        ((x >= 1) & Eq(x, floor(x)), Status.REFUTED),
        (x >= 0, Status.REFUTED),
    ],
)
def test_a_mass_function_is_tried_at_its_first_value_and_between_values(condition, expected):
    mass = Piecewise((a**x * exp(-a) / factorial(x), condition), (0, True))
    assert status(["X ~ Poisson(a)", "pdf(X, x)"], mass) is expected


@pytest.mark.parametrize(
    ("joint", "expected"), [(1, Status.CONFIRMED), (Rational(1001, 1000), Status.REFUTED)]
)
def test_a_misplaced_joint_is_found(joint, expected):
    density = Piecewise((0, x < 0), (x, x < joint), (2 - x, x < 2), (0, True))
    items = ["X ~ Uniform(0, 1)", "Y ~ Uniform(0, 1)", "S = X + Y", "pdf(S, x)"]
    assert status(items, density) is expected


@pytest.mark.parametrize(("shift", "expected"), [(-1, Status.CONFIRMED), (0, Status.REFUTED)])
def test_a_kernel_need_only_be_proportional(shift, expected):
    answer = kernel(lam ** (a + total + shift) * exp(-(b + n) * lam))
    assert status([*POISSON, "p(lam | y)"], answer) is expected


def test_a_conjugate_family_must_absorb_the_likelihood():
    gamma_kernel, inverse = kernel(lam ** (a - 1) * exp(-b * lam)), kernel(lam ** (-a - 1) * exp(-b / lam))
    items = ["y[i] ~ Exponential(scale=lam), i = 1..n", "conjugate(lam)"]
    assert status(items, inverse) is Status.CONFIRMED
    assert status(items, gamma_kernel) is Status.REFUTED


def test_intervals():
    tails, dense = Tuple(-log(Rational(19, 20)) / b, log(20) / b), Tuple(0, log(10) / b)
    for kind, right, wrong in (("interval", tails, dense), ("hdi", dense, tails)):
        items = ["X ~ Exponential(b)", f"{kind}(X, 0.9)"]
        assert (status(items, right), status(items, wrong)) == (Status.CONFIRMED, Status.REFUTED)


@pytest.mark.parametrize(
    ("items", "answer"),
    [
        (["X ~ Cauchy(0, 1)", "E[X]"], S.Zero),
        (["X ~ Cauchy(0, 1)", "E[X^2]"], oo),
        (["X ~ Normal(0, 1)", "E[1/X]"], S.Zero),
        (["X ~ Geometric(1/2, counts=trials)", "E[3^X]"], S(-3)),
    ],
)
def test_a_divergent_definition_confirms_nothing(items, answer):
    found = verdict(items, answer)
    assert found.status is Status.UNCHECKED
    assert "converge" in found.reason


def test_an_answer_that_is_not_real_is_not_confirmed():
    assert status(["X ~ Normal(a, 1)", "E[X]"], sqrt(-1 - a**2)) is Status.UNCHECKED


def test_a_finite_moment_is_not_infinite():
    assert status(["X ~ Normal(0, 1)", "E[X^2]"], oo) is Status.REFUTED


@pytest.mark.parametrize(
    ("items", "answer"),
    [
        (["y[i] ~ Exponential(1), i = 1..10", "pdf(sum(y), 2)"], 2**9 * exp(-2) / gamma(10)),
        (["y[i] ~ Uniform(0, 1), i = 1..5", "P(sum(y) < 2)"], Rational(9, 40)),
        (["x0 ~ Normal(0, 1)", *(f"x{k + 1} ~ Normal(x{k}, 1)" for k in range(3)), "Var[x3]"], S(4)),
        (["N ~ Binomial(3, 1/2)", "y[i] ~ Exponential(1), i = 1..N", "Var[sum(y)]"], Rational(9, 4)),
        (["X ~ Exponential(1)", "E[X^500]"], factorial(500)),
    ],
)
def test_long_sums_and_chains_and_high_powers_are_checked(items, answer):
    assert status(items, answer) is Status.CONFIRMED
    wrong = verdict(items, answer * Rational(1001, 1000))
    assert wrong.status is Status.REFUTED or wrong.reason == SUSPECT


def test_too_many_nested_integrals_are_refused_with_the_reason():
    found = verdict(
        ["y[i] ~ Exponential(1), i = 1..5", "P(y[1]*y[2] + y[2]*y[3] + y[1]*y[3]*y[4]*y[5] < 1)"], S.Half
    )
    assert found.status is Status.UNCHECKED
    assert "nests" in found.reason


@pytest.mark.parametrize(("extra", "expected"), [(0, Status.CONFIRMED), (1, Status.REFUTED)])
def test_one_count_in_many_matters(extra, expected):
    counts = random.Random(1).choices(range(7), k=100_000)
    answer = family.find("Gamma")(2 + sum(counts) + extra, 1 + len(counts)).at("lam")
    items = ["lam ~ Gamma(2, rate=1)", "y[i] ~ Poisson(lam), i = 1..n", "p(lam | y)"]
    assert status(items, answer, y=counts) is expected


@pytest.mark.parametrize(("extra", "expected"), [(0, Status.CONFIRMED), (1, Status.REFUTED)])
def test_many_distinct_observations(extra, expected):
    rng = random.Random(2)
    heights = [rng.gauss(170, 3) for _ in range(20_000)]
    squares = Rational(math.fsum((y - 170) ** 2 for y in heights))
    items = ["v ~ InverseGamma(2, scale=1)", "y[i] ~ Normal(170, var=v), i = 1..n", "E[v | y]"]
    assert status(items, (1 + squares / 2) / (1 + Rational(len(heights) + extra, 2)), y=heights) is expected


def test_threads_agree_and_mpmath_is_left_alone():
    before = mpmath.mp.prec
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda _: verdict(["X ~ Gamma(a, rate=b)", "Var[X]"], a / b), range(4)))
    assert found == [found[0]] * 4
    assert found[0].status is Status.REFUTED
    assert mpmath.mp.prec == before


def ranked(rank, size=n):
    return Ranked(Symbol("y[i]"), i, S(size), S(rank))


@pytest.mark.parametrize(
    ("sample", "kind", "operands", "right"),
    [
        ("Uniform(0, 1), i = 1..n", "E", [ranked(2)], 2 / (n + 1)),
        ("Uniform(0, 1), i = 1..n", "Var", [ranked((n + 1) / 2)], 1 / (4 * (n + 2))),
        ("Uniform(0, 1), i = 1..9", "Cov", [ranked(2, 9), ranked(7, 9)], Rational(6, 1100)),
        ("Exponential(b), i = 1..5", "E", [ranked(2, 5)], Rational(9, 20) / b),
        ("Bernoulli(a), i = 1..3", "E", [ranked(2, 3)], 3 * a**2 - 2 * a**3),
    ],
)
def test_order_statistics(sample, kind, operands, right):
    model, _ = read_problem([f"y[i] ~ {sample}"])
    assert check(model, quantity(kind, *operands), right, [positive(n - 1)]).status is Status.CONFIRMED
    if kind == "E":
        assert check(model, quantity(kind, *operands), right * 2, [positive(n - 1)]).status is Status.REFUTED


@pytest.mark.parametrize(
    ("statements", "truth"),
    [
        (["p(a, b) = 4*a*b, 0 < a < 1, 0 < b < 1"], True),
        (["p(a, b) = a + b, 0 < a < 1, 0 < b < 1"], False),
        (["p(a, b) = 8*a*b, 0 < a < b < 1"], False),
        (["a ~ DiscreteUniform(-1, 1)", "b = a^2"], False),
        (["u ~ Poisson(m)", "a ~ Binomial(u, q)", "b = u - a"], True),
    ],
)
def test_independence(statements, truth):
    model, _ = read_problem(statements)
    question = quantity("independent", a, b)
    assert check(model, question, S(truth)).status is Status.CONFIRMED
    assert check(model, question, S(not truth)).status is (Status.UNCHECKED if truth else Status.REFUTED)


def test_the_mass_of_a_defined_count_is_tried_beyond_its_first_value():
    mass = Piecewise(((a + 2 * b) ** x * exp(-a - b) / factorial(x), (x >= 0) & Eq(x, floor(x))), (0, True))
    assert status(["X ~ Poisson(a)", "Y ~ Poisson(b)", "S = X + Y", "pdf(S, x)"], mass) is Status.REFUTED
