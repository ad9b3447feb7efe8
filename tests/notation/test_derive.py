import numpy
import pytest
from sympy import Rational, gamma, symbols

import symbayes as sb
from symbayes.errors import InputError
from symbayes.notation.derive import derive, derive_all

a, b = symbols("a b")
GAMMA = "X ~ Gamma(a, b)"


def test_a_question_is_answered_and_checked():
    derived = derive(GAMMA, "Var[X]")
    assert (derived.result, derived.verified) == (a / b**2, True)
    assert not derive(GAMMA, "Var[X]", check=False).verified


def test_several_questions_and_claims_keep_their_order():
    derived = derive_all(GAMMA, "check E[X] = a*b", "E[X]", r"\operatorname{Var}(X) = \frac{a}{b^2}")
    assert [d.result for d in derived] == [False, a / b, True]


def test_data_come_from_an_array():
    items = ("lam ~ Gamma(2, rate=1)", "y[i] ~ Poisson(lam), i = 1..n", "E[lam | y]")
    assert derive(*items, data={"y": numpy.array([3, 1, 5])}).result == Rational(11, 4)


def test_the_course_in_the_working_folder_settles_a_reading(tmp_path, monkeypatch):
    (tmp_path / "symbayes.toml").write_text('gamma = "scale"\nexpectation = "mathbb"')
    monkeypatch.chdir(tmp_path)
    derived = derive(GAMMA, "E[X]")
    assert derived.result == a * b
    assert r"\mathbb{E}" in derived.latex()


@pytest.mark.parametrize(
    ("items", "says"),
    [((GAMMA,), "no question"), ((GAMMA, "E[X]", "Var[X]"), "derive_all"), (([GAMMA, "E[X]"],), "not list")],
)
def test_derive_takes_one_question(items, says):
    with pytest.raises(InputError, match=says):
        derive(*items)


@pytest.mark.parametrize(
    "mass", ["P(X = k) = (4 - k)/10, 0 <= k <= 3", "p(X) = binomial(4, X) 3^(4 - X)/256, 0 <= X <= 4"]
)
def test_a_mass_function_between_inequalities_counts_whole_numbers(mass):
    assert derive(mass, "E[X]").result == 1


POISSONS = ("lam ~ Gamma(a, b)", "y[i] ~ Poisson(lam), i = 1..n")


@pytest.mark.parametrize(
    ("items", "same"),
    [
        ((*POISSONS, "P(lam | y)"), (*POISSONS, "p(lam | y)")),
        ((*POISSONS, r"\Pr(y_1, \dots, y_n \mid \lambda)"), (*POISSONS, "p(y | lam)")),
        (("X ~ U{1, 6}", "Var[X]"), ("X ~ DiscreteUniform(1, 6)", "Var[X]")),
        ((r"X \sim U\left\{1, \dots, 6\right\}", "Var[X]"), ("X ~ DiscreteUniform(1, 6)", "Var[X]")),
        ((r"X \sim U{(1, 6)}", "Var[X]"), ("X ~ Uniform(1, 6)", "Var[X]")),
        (("X ~ Poisson(2½)", "E[X]"), ("X ~ Poisson(2.5)", "E[X]")),
        (("X ~ Exponential(rate)", "E[rate X]"), ("X ~ Exponential(1)", "E[X]")),
        ((GAMMA, "E[(X - 1)^+]"), (GAMMA, "E[max(X - 1, 0)]")),
        (("X ~ Poisson(3)", "P(X in 2..4)"), ("X ~ Poisson(3)", "P(1 < X < 5)")),
        (("X ~ Poisson(3)", "P(1 < X < oo)"), ("X ~ Poisson(3)", "P(X > 1)")),
        (("X ~ Exponential(b)", "E[X | X > E[X]]"), ("X ~ Exponential(b)", "2*E[X]")),
        (("p(x) = c*x, 0 < x < 2", "P(x < c)"), ("p(x) = x/2, 0 < x < 2", "P(x < 1/2)")),
        (("P(A) = 0.3", GAMMA, "P(not A)"), ("P(A) = 0.7", "P(A)")),
    ],
)
def test_a_common_spelling_means_what_the_plain_one_does(items, same):
    derived = derive(*items)
    assert (derived.result, derived.verified) == (derive(*same).result, True)


@pytest.mark.parametrize(
    ("items", "says"),
    [
        ((GAMMA, "P(X % 2 = 0)"), "percent sign"),
        ((GAMMA, "P(X mod 2 = 0)"), "Remainders"),
        ((GAMMA, "E[X squared]"), "X^2"),
        (("X ~ Poisson(3 per hour)", "E[X]"), "Leave out units"),
        (("X ~ Poisson(2 x 3)", "E[X]"), "* for times"),
        ((GAMMA, "E[X; X > 1]"), "E[X*I(A)]"),
        ((GAMMA, "E(X - 1)^2"), "E[(X - 1)^2]"),
        ((GAMMA, "E[exp -X]"), "exp(-x)"),
        ((GAMMA, "EX^2"), "No statement has EX"),
        ((GAMMA, "E[X*(X > 1)]"), "I(X > 1)"),
        (("log(X) ~ Normal(0, 1)", "E[X]"), "X = exp(Z)"),
        ((GAMMA, "Y ~ Poisson(1)", "P(X, Y > 0)"), "X is no event"),
        ((GAMMA, "E[X | not X]"), "X is no event"),
        ((GAMMA, "E[cdf(X, X)]"), "inside another question"),
        ((GAMMA, "Var[p(X)]"), "inside another question"),
        ((GAMMA, "independent(X, X)"), "each variable once"),
        ((GAMMA, "pdf(X, oo)"), "finite number"),
        (("P(D) = 0.1", "X | D ~ Normal(1, 1)", "E[X]"), "D ~ Bernoulli"),
        (("P(A) = 0.1", "P(A < 2)"), "is an event"),
        ((*POISSONS, "E[y[1] | y > 2]"), "several values"),
        ((*POISSONS, "Cov(y[i], y[j])"), "y[1] and y[2]"),
        ((*POISSONS, "p(lam | y[i])"), "whole sample"),
        (("p(x) = c*x, 0 < x < 2", "fisher(c)"), "no parameter"),
        (("y[i] ~ Binomial(n[i], t), i = 1..n", "mle(t)"), "with an index and without"),
        (("p(x) ∝ 1/(1 + x^oo), x > 0", "E[x]"), "end of a range"),
        (("f(x) ∝ exp(-(x - mx)^2), -oo < x < oo", "E[X]"), "Write m*x, or m_x"),
        (("y_1,...,y_n ~ Bern(1/2)", "P(y_1 = 1 | y_2,...,y_n)"), "a sample of its own"),
        (("X_1,...,X_5 ~ U(0, 1)", "Var[X_1 + ... + X_7]"), "only 5 members"),
        (("f(x) = c e^-x/2, x > 0", "E[X]"), "slash in the exponent"),
        (("f(x) = c x^1/2, 0 < x < 1", "E[X]"), "slash in the exponent"),
        (("X_1,...,X_n ~ N(0, 1)", "E[sum(X_i - Xbar)^2]"), "Write sum((X_i - Xbar)^2)"),
        (("P(A) = 0.5", "P(B) = 0.4", r"P(A \ B)"), "A and not B"),
        (("X ~ U(0, 3)", r"P(X < 2\frac{1}{2})"), "mixed number"),
        (("P(A) = 0·3", "P(A')"), "decimal point"),
        (("y_i ~ N(θ, 1), i = 1..n", "y = [0.5 -1.2]", "mle(θ)"), "Put commas"),
        (("p(x) = c*x, x = 1-4", "E[X]"), "1..4"),
        (("X_1,...,X_n ~ Bern(p)", "P(X_1 = 1,...,X_n = 1)"), "terms of one pattern"),
        (("X_1,...,X_5 ~ Bern(p)", "P(X_1 = 1,...,X_5 = 0)"), "terms of one pattern"),
        (("X_1,...,X_5 ~ Bern(p)", "P(X_1 = 1, ...)"), "terms of one pattern"),
        (("p(s) ∝ s^-3/2, s > 1", "P(s > 4)"), "slash in the exponent"),
        (("N ~ Poisson(lam)", "X | N = n ~ Poisson(np)", "E[X]"), "Write n*p"),
        (("P ~ Beta(2, 2)", "X ~ Bin(10, p)", "E[P | X = 3]"), "If this is the variable, write P"),
        (("X ~ {1: k, 2: 2k}", "Y ~ {1: k, 2: 3k}", "E[X + Y]"), "Use two letters"),
        (("P(A) = 0.3", "P_A(B) = 0.5", "P(B)"), "subscript is not read"),
        ((*POISSONS, r"E_{\lambda | y}[\lambda]"), "subscript is not read"),
        (("X_1,...,X_4 ~ U(0, 1)", r"E[\max_{i \le 2} X_i]"), "whole sample"),
        (("X ~ Po(3)", "M_X'(0)"), "mark on a function"),
        (("X ~ Exp(2)", r"\bar F_X(1)"), "mark on a function"),
        (("X ~ U(0, 1)", r"E[\cos \pi X]"), "argument of cos"),
        (("X ~ Exp(1)", "P(X > 3 / X > 1)"), "follows a bar"),
        (("X ~ Poisson(2·5)", "E[X]"), "decimal point"),
        (("p(t) ∝ Beta(2, 3), 0 < t < 1", "E[t]"), "For the distribution write ~"),
        (("X_1,...,X_10 ~ Po(1)", "E[X_1 - X_2 + ... - X_10]"), "Dots are not read"),
        ((*POISSONS, "y = [1,200, 1,800]", "E[lam | y]"), "Space them alike"),
        ((*POISSONS, "sum_y = 6", "E[lam | y]"), "sum(y) = 8"),
        (("X ~ N(mu, sigma^2)", "sigma2 = 4", "Var(X)"), "sigma^2?"),
        (("X, Y ~ N(0, 1)", "rho_XY = 0.5", "Var(X + Y)"), "are independent"),
        ((*POISSONS, "lam | y ~ Gamma(a + y, b + n)"), "several values"),
        (("X ~ Bin(n, p)", "Var(X) = n*p*q"), "No statement has q"),
        ((*POISSONS, "sum(y) = 30", "ybar = 5", "E[lam | y]"), "Give one, and the size"),
        (("P(D) = 0.01", "P(T | D+) = 0.99", "P(D | T)"), "Both D and D+"),
        (("X ~ HGeom(10, 5, 3)", "E[X]"), "Hypergeometric(N, K, n)"),
        (("X ~ t_5(1, 2^2)", "Var[X]"), "scale=2"),
        (("p_X(k) = c/2^k, k ≥ 1", "P(X = 2)"), "whole number"),
        (("X, Y ~ N(0, 1)", "P(-1 < X, Y < 1)"), "between both ends"),
    ],
)
def test_what_would_be_misread_is_refused_with_what_to_type(items, says):
    with pytest.raises(InputError) as refusal:
        derive(*items)
    assert says in str(refusal.value)


@pytest.mark.parametrize(
    ("density", "mean", "conditions"),
    [
        ("p(x) = exp(-(x - a)^2/(2*b^2))/(b*sqrt(2*pi)), -oo < x < oo", a, {b > 0}),
        ("p(x) = a/b*(x/b)^(a - 1)*exp(-(x/b)^a), x > 0", b * gamma(1 + 1 / a), {a > 0, b > 0}),
        ("p(x) = a*b^a/x^(a + 1), x > b", a * b / (a - 1), {a > 1, b > 0}),
        ("p(x) = a*(1 - a)^(x - 1), x = 1..oo", 1 / a, {a > 0, a < 1}),
        ("p(x) ∝ x^(b - 1)*exp(-(x/a)^b), x > 0, b > 0", a * gamma(1 + 1 / b), {a > 0}),
    ],
)
def test_signs_that_a_textbook_leaves_unsaid_become_conditions(density, mean, conditions):
    derived = derive(density, "E[x]")
    assert ((derived.result - mean).simplify(), set(derived.conditions)) == (0, conditions)
    assert derived.verified


@pytest.mark.parametrize(
    "items",
    [
        ("f(x, y) = c*exp(-x^2 - y^2), 0 < x, y < oo", "value(c) = 4/pi"),
        ("f(x, y, z) = c*x*y*z, 0 <= x, y, z <= 2", "value(c) = 1/8"),
        ("f(x, y) = c, a < x, y < b", "value(c) = 1/(b - a)^2"),
        ("f(x, y) = c*exp(-x), 0 < y, y < x", "value(c) = 1"),
        ("X ~ Bernoulli(1/2)", "0 < p, q < 1", "E[abs(p - 1) + abs(q) + X] = 3/2 - p + q"),
        ("f(x) = 3x^2 for 0 <= x <= 1, and 0 otherwise", "E[X] = 3/4"),
        ("p(x) = x/6, x = 1, 2, 3, 0 otherwise", "E[X] = 7/3"),
        ("x[i] ~ N(0, sigma^2), i = 1..n", "mle(sigma^2) = sum(x^2)/n"),
        ("x[i] ~ N(mu, sigma^2), i = 1..n", "fisher(sigma^2) = n/(2*sigma^4)"),
        ("x[i] ~ Poisson(lam), i = 1..n", "mle(exp(-lam)) = exp(-xbar)"),
        ("x[i] ~ N(mu, 1), i = 1..n", "mle(mu^2) = xbar^2"),
        ("f(x) = kx, 0 < x < 2", "E[X] = 4/3"),
        ("f(x) = ke^(-2x), x > 0", "value(k) = 2"),
        ("f(x, y) = cxy, 0 < x < y < 1", "Cov(X, Y) = 4/225"),
        ("X ~ U(0, 1)", "Y | X = x ~ N(bx, 1)", "Var(Y) = b^2/12 + 1"),
        ("x ~ Gamma(ax, rate=bx)", "E[x] = ax/bx"),
        ("θ ~ Beta(2, 2)", "Y | θ ~ Bin(10, θ)", "y = 8", "E(θ | y) = 5/7"),
        ("X ~ U(0, 1)", "Y | x ~ U(0, x)", "E(Y) = 1/4"),
        ("θ ~ Beta(1, 1)", "y_1,...,y_5 ~ Bern(θ)", "y = [1, 1, 1, 0, 0]", "E(θ | y_1,...,y_3) = 4/5"),
        ("X_1,...,X_5 ~ U(0, 1)", "E[max(X_1,...,X_3)] = 3/4"),
        ("p(x) = c*x, x = 1:4", "E[X] = 3"),
        ("f(y1, y2) = 3y1, 0 ≤ y2 ≤ y1 ≤ 1", "E(Y1 - Y2) = 3/8"),
        ("X ~ {1: k, 2: 2k, 3: 3k}", "E[X] = 7/3"),
        ("X ~ {1: k, 2: 2k, 3: 3k^2, 4: 7k^2 + 6k}", "value(k) = 1/10"),
        ("X_1,...,X_5 ~ Bern(p)", "P(X_1 = 0,...,X_4 = 0, X_5 = 1) = p(1 - p)^4"),
        ("θ ~ Beta(1, 1)", "y_1,...,y_4 ~ Bern(θ)", "P(y_4 = 1 | y_1 = 1,...,y_3 = 1) = 4/5"),
        ("X_1,...,X_6 ~ U(0, 1)", "E[max(X_2, X_4, ..., X_6)] = 3/4"),
        ("X_1,...,X_10 ~ U(0, 1)", "Var[1 + X_4 + ... + X_10] = 7/12"),
        ("X_1,...,X_n ~ N(0, 1)", "Var[X_1^2 + ... + X_n^2] = 2n"),
        ("f(x) = Ax, 0 < x < 2", "E[X] = 4/3"),
        ("f(x) = 4xe^(-2x), x > 0", "E[X] = 1"),
        ("y_i ~ N(bx_i, 1), i = 1..n", "b ~ N(0, 1)", "E[b | y] = sum(x*y)/(1 + sum(x^2))"),
        ("X ~ U(0, 1)", "Y | X ~ U(0, x)", "Cov(X, Y) = 1/24"),
        ("Θ ~ U(0, 1)", "X | θ ~ Bin(5, θ)", "E[Θ | X = 5] = 6/7"),
        ("X ~ Bin(n, p)", "mgf(X, t) = (1 - p + pe^t)^n"),
        ("X ~ Bin(n, p)", "mle(p) = x/n"),
        ("X ~ Bin(10, p)", "x = 3", "mle(p) = 3/10"),
        ("X_1,...,X_n ~ Exp(λ)", "mle(λ) = 1/xbar"),
        ("θ ~ Gamma(a, b)", "y_1,...,y_n ~ Poisson(θ)", "θ | y ~ Gamma(a + nybar, b + n)"),
        ("μ ~ N(0, 1)", "X_1,...,X_4 ~ N(μ, 1)", "x̄ = 5", "E[μ | X] = 4"),
        (*POISSONS, "n = 2", "y_1 = 1", "y_2 = 4", "mle(lam) = 5/2"),
        ("X_1,...,X_n ~ U(0, 1)", r"E[\max_{1 \le i \le n} X_i] = n/(n + 1)"),
        ("X ~ Bin(2, p)", "P_p(X = 2) = p^2"),
        ("y_i ~ Po(lam), i = 1..n", "likelihood(lam) = prod(lam^y*exp(-lam)/y!)"),
        ("y_i ~ Po(lam), i = 1..n", "loglikelihood(lam) = sum(y*log(lam) - lam - log(y!))"),
        ("f(x) = 2x (0 < x < 1)", "E[X] = 2/3"),
        ("f(x, y) = 6(1 - y) (0 < x < y, y < 1)", "E[Y] = 1/2"),
        ("f(x; θ) = θx^(θ-1), 0 < x < 1; θ > 0", "E[X] = θ/(θ + 1)"),
        ("X ~ Binomial(10, 1/2)", "P(X = 0) = 9.77 × 10^-4"),
    ],
)
def test_the_shorthand_of_textbooks_is_read_as_they_mean_it(items):
    assert sb.derive(*items).result is True


def test_a_tables_unknown_is_the_root_that_leaves_probabilities():
    assert sb.derive("X ~ {0: 3c^3, 1: 4c - 10c^2, 2: 5c - 1}", "E[X]").result == Rational(14, 9)


@pytest.mark.parametrize(
    "claim", ["likelihood(lam) = lam^sum(y)", "loglikelihood(lam) = sum(y)*log(lam) - lam"]
)
def test_only_a_constant_may_be_left_out_of_a_likelihood(claim):
    assert sb.derive("y_i ~ Po(lam), i = 1..n", claim).result is False


def test_a_short_complement_is_taken():
    assert "P(X > 1) = 1 − P(X ≤ 1)" in sb.derive("X ~ Poisson(2)", "P(X > 1)").text()


def test_causes_that_add_up_to_one_suggest_a_partition():
    facts = ["P(A) = 0.5", "P(B) = 0.3", "P(C) = 0.2", "P(D|A) = 0.1", "P(D|B) = 0.2", "P(D|C) = 0.3"]
    assert "partition(A, B, C)" in sb.derive(*facts, "P(C | D)").text()
