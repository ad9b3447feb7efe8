"""Statements read into the model that they describe."""

from fractions import Fraction
from itertools import permutations

import numpy
import pytest
import sympy
from sympy import Eq, Rational, Symbol, exp, oo, sqrt

from symbayes.algebra.conditions import Condition, Support, positive
from symbayes.algebra.quantities import quantity
from symbayes.algebra.statistics import Mean, Total
from symbayes.errors import InputError, Undefined
from symbayes.notation.asking import Claim
from symbayes.notation.problem import read_problem
from symbayes.notation.syntax import NotationError
from symbayes.settings import Settings

a, b, c, i, j, k, n, p, q, s, t, x, y, J, S, X, Y = sympy.symbols("a b c i j k n p q s t x y J S X Y")
lam, mu, theta, sigma2, yi = map(Symbol, ("lam", "mu", "theta", "sigma2", "y[i]"))
POISSON = "y[i] ~ Poisson(lam), i = 1..n"


def model(*items, **options):
    return read_problem(items, **options)[0]


def last_law(*items, **options):
    return model(*items, **options).factors[-1].distribution


def asked(*items):
    return read_problem(items)[1]


@pytest.mark.parametrize(
    "sample",
    [
        POISSON,
        "y[i] | lam ~ Pois(lam) for i in 1:n",
        "yᵢ | λ ∼ poisson(λ), i = 1, …, n",
        r"y_i \mid \lambda \overset{iid}{\sim} \text{Poisson}(\lambda) \quad i = 1, 2, \dots, n.",
        r"y_i \sim Poi(\lambda), \; i \in \{1, \ldots, n\}",
        r"$y_1, \dots, y_n \sim \mathrm{Poisson}(\lambda)$",
    ],
)
def test_a_sample_in_each_spelling(sample):
    read = model(sample, "lam ~ Gamma(a, rate=b)", "E[lam | y]")
    prior, likelihood = read.factors
    assert (prior.distribution.name, prior.distribution.variables, prior.plate) == ("Gamma", (lam,), None)
    assert (likelihood.distribution.variables, likelihood.plate) == ((yi,), (i, n))
    assert likelihood.distribution.formula == lam**yi * exp(-lam) / sympy.factorial(yi)
    assert set(read.facts.conditions) == {positive(a), positive(b), positive(n)}
    assert read.facts.integers == {n}


def test_the_order_of_statements_does_not_matter():
    items = ["b ~ Gamma(c, 1)", "lam | b ~ Gamma(a, b)", POISSON, "a = 2*c", "sum(y) = 7"]
    models = [model(*order, "E[b | y]") for order in permutations(items)]
    assert len({(m.factors, tuple(m.observed.items())) for m in models}) == 1
    assert [factor.distribution.variable for factor in models[0].factors] == [b, lam, yi]


def test_a_plain_spelling_names_the_symbol_in_the_others():
    (claim,) = asked(r"\mu \sim N(\mu_0, \lambda^2)", "mu_0 > lam", "E[μ] = μ₀ + λ")
    assert claim.rhs == Symbol("mu_0") + lam


def test_values_are_substituted_and_the_typing_is_kept():
    read = model("X ~ Binomial(n, p)", "p = 2.50%", "n = 10*m", "m = 4", "Y ~ Gamma(0.50, b)", "E[X]")
    assert read.factors[0].distribution.parameters == {"n": 40, "p": Rational(1, 40)}
    assert read.spellings[Rational(1, 40)] == "2.50%"
    assert read.spellings[Rational(1, 2)] == "0.50"
    assert read.order == (X, Y, b)


@pytest.mark.parametrize(
    ("items", "conditions"),
    [
        (["lam ~ Gamma(1, 1)", "y ~ Poisson(t*lam)"], [t]),
        (["lam ~ Gamma(1, 1)", "y[i] ~ Poisson(t[i]*lam), i = 1..5"], [Symbol("t[i]")]),
        (["X ~ Normal(mu, sd=s)"], [s]),
        (["X ~ Categorical([p, q, 1-p-q])"], [p, q, 1 - p - q]),
        (["N ~ Poisson(2)", "y ~ Binomial(N, 1/2)"], []),
        (["x ~ Normal(0, 1)", "y ~ Bernoulli(exp(x)/(1 + exp(x)))"], []),
        (["p(x) = 2*x/c^2, 0 < x < c"], [c]),
        (["a, b > 0", "0 < q < 1 and c > a"], [a, b, q, 1 - q, c - a]),
    ],
)
def test_constraints_reach_the_parameters_and_only_them(items, conditions):
    read = model(*items, "1 + 1")
    assert set(read.facts.conditions) == set(map(positive, conditions))


def test_a_child_constrains_the_ends_of_its_parent():
    facts = model("p ~ Uniform(a, b)", "y ~ Bernoulli(p)").facts
    assert facts.nonnegative(a) and facts.nonnegative(1 - b)


@pytest.mark.parametrize(
    ("items", "settings", "parameters"),
    [
        (["X ~ N(0, sigma^2)", "sigma = 3"], Settings(), {"mean": 0, "var": 9}),
        (["X ~ N(0, sigma)", "sigma^2 = 9"], Settings(), {"mean": 0, "sd": 3}),
        (["X ~ N(0, 3²)"], Settings(), {"mean": 0, "var": 9}),
        (["X ~ N(0, 4)"], Settings(normal="precision"), {"mean": 0, "precision": 4}),
        (["X ~ Gamma(a, b)"], Settings(gamma="scale"), {"shape": a, "scale": b}),
        ([r"X \sim \text{Inv-Gamma}(a, \text{scale} = b)"], Settings(), {"shape": a, "scale": b}),
        ([r"X \sim \chi^2_{n-1}"], Settings(), {"nu": n - 1}),
        (["X ~ Beta(e, 2)"], Settings(), {"a": Symbol("e"), "b": 2}),
        (["X ~ Uniform(1, e*pi)"], Settings(), {"a": 1, "b": sympy.E * sympy.pi}),
    ],
)
def test_arguments(items, settings, parameters):
    assert last_law(*items, settings=settings).parameters == parameters


def test_a_waiting_time_counts_what_the_course_says():
    assert last_law("X ~ Geometric(p)").support.lower == 0
    assert last_law("X ~ Geometric(p, counts=trials)").support.lower == 1
    assert last_law("X ~ Geometric(p)", settings=Settings(geometric="trials")).support.lower == 1


def test_a_variance_written_as_a_square_is_a_variable():
    read, (question,) = read_problem(["σ² ~ IG(a, b)", "y ~ N(0, σ²)", "E[σ | y]"])
    assert read.factors[1].distribution.parameters["var"] == sigma2
    assert question == quantity("E", sqrt(sigma2), given=[y])


def between(lower, upper):
    return Support(sympy.S(lower), sympy.S(upper))


def counting(lower, upper):
    return Support(sympy.S(lower), sympy.S(upper), discrete=True)


@pytest.mark.parametrize(
    ("items", "variables", "pieces"),
    [
        (["p(x) = x, 0 < x < 1; 2 - x, 1 <= x < 2"], (x,), [(x, between(0, 1)), (2 - x, between(1, 2))]),
        (
            [r"f_X(x) = \begin{cases} 3x^2 & \text{if } 0 \le x \le 1, \\ 0 & \text{otherwise.} \end{cases}"],
            (X,),
            [(3 * X**2, between(0, 1))],
        ),
        (["f(x) = 2x I(0 < x < 1)", "E[X]"], (X,), [(2 * X, between(0, 1))]),
        (["p(x) = 1/2, |x| < 1"], (x,), [(Rational(1, 2), between(-1, 1))]),
        (["p(x) = 1/(2x^2), |x| > 1"], (x,), [(x**-2 / 2, between(-oo, -1)), (x**-2 / 2, between(1, oo))]),
        (["p(σ²) = exp(-σ²), σ > 0"], (sigma2,), [(exp(-sigma2), between(0, oo))]),
        (["p(x) = exp(-x)", "x ∈ (0, ∞)"], (x,), [(exp(-x), between(0, oo))]),
        (["P(X = k) = 2^-k, k = 1, 2, ..."], (X,), [(2**-X, counting(1, oo))]),
        (["p(k) = k/6, k = 1, 2, 3"], (k,), [(k / 6, counting(1, 3))]),
        (["p(k) = k/6, k in {1, 5}"], (k,), [(k / 6, counting(1, 1)), (k / 6, counting(5, 5))]),
        (["p(x, y) = exp(-y), 0 < x < y, y > 0"], (y, x), [(exp(-y), between(0, oo), between(0, y))]),
        (["p(x, y) = 8xy, 0 < y < x < 1"], (x, y), [(8 * x * y, between(0, 1), between(0, x))]),
        (["p(x, y) = 2, x > 0, y > 0, x + y < 1"], (x, y), [(2, between(0, 1), between(0, 1 - x))]),
        (["p(y, x) = 6, x^2 < y < x, 0 < x < 1"], (x, y), [(6, between(0, 1), between(x**2, x))]),
        (
            ["p(x, y) = 1/3, x = 1..3, y = 1..3, x < y"],
            (x, y),
            [(Rational(1, 3), counting(1, 2), counting(x + 1, 3))],
        ),
    ],
)
def test_a_density_of_ones_own(items, variables, pieces):
    law = last_law(*items)
    assert (law.variables, law.normalised, law.name) == (variables, True, None)
    assert [(density, *supports) for density, supports in law.pieces] == pieces


@pytest.mark.parametrize("sign", ["∝", "propto", r"\propto"])
def test_a_kernel_is_not_normalised(sign):
    (factor,) = model(
        f"p(y[i] | q) {sign} q^y[i], y[i] = 0..\u221e, i = 1..n".replace("^y[i]", "^{y[i]}")
    ).factors
    assert not factor.distribution.normalised
    assert factor.distribution.pieces == ((q**yi, (counting(0, oo),)),)
    assert factor.plate == (i, n)


def test_tables_truncations_and_mixtures():
    table = last_law("theta ~ {0.2: 1/4, 0.5: 75%}")
    assert [(piece.supports[0].lower, piece.density) for piece in table.pieces] == [
        (Rational(1, 5), Rational(1, 4)),
        (Rational(1, 2), Rational(3, 4)),
    ]
    assert last_law("X ~ Truncated(Exp(b), upper=c)").support == between(0, c)
    mixture = last_law("X ~ Mixture([q, 1-q], [Exp(a), Exp(b)])")
    assert mixture.formula == q * a * exp(-a * X) + (1 - q) * b * exp(-b * X)


def test_a_multinomial_takes_the_components_of_its_vector():
    read = model("y ~ Multinomial(n, theta)", "theta ~ Dirichlet([a, b, c])", "y = [3, 1, 4]")
    first, second, third = (Symbol(f"theta[{place}]") for place in (1, 2, 3))
    prior, counts = (factor.distribution for factor in read.factors)
    assert (prior.variables, prior.tied) == ((first, second), ((third, 1 - first - second),))
    assert counts.parameters["n"] == 8
    assert counts.letters == {first, second}
    assert read.observed == {Symbol("y[1]"): 3, Symbol("y[2]"): 1, Symbol("y[3]"): 4}


def test_a_vector_may_have_a_symbolic_length():
    read = model(r"\theta \sim \text{Dir}(a_1, \dots, a_J)", "y ~ Multinomial(n, theta)")
    assert [factor.distribution.simplex.size for factor in read.factors] == [J, J]


def test_an_equation_defines_observes_or_gives_a_value():
    read, (question,) = read_problem(
        ["S = 7", "W = S^2", "S = X + Y", "X, Y ~ Poisson(a)", "a = 3", "E[W | S]"]
    )
    assert read.definitions == {S: X + Y, Symbol("W"): (X + Y) ** 2}
    assert (read.observed, read.values) == ({S: 7}, {a: 3})
    assert question == quantity("E", Symbol("W"), given=[S])


def test_statements_that_share_a_sample_share_its_index():
    read = model("theta[j] ~ Beta(a, b), j = 1..J", "y[i] ~ Bernoulli(theta[i]), i = 1..J")
    assert read.factors[1].plate == (j, J)
    assert read.factors[1].distribution.letters == {Symbol("theta[j]")}


def test_a_formula_for_each_element_is_substituted():
    law = last_law("y[i] ~ Normal(mu[i], 1)", "mu[i] = a + b*x[i]", "i = 1..n")
    assert law.parameters["mean"] == a + b * sympy.IndexedBase("x")[i]


def test_summaries():
    assert model(POISSON, "sum(y) = s").observed == {Total(yi, i, n): s}
    assert model(POISSON, "ȳ = 4.2", "n = 5").observed == {Mean(yi, i, 5): Rational(21, 5)}


@pytest.mark.parametrize(
    "data", [[3, 1, 4], (3.0, 1.0, 4.0), numpy.array([3, 1, 4], dtype="uint8"), iter([3, 1, 4])]
)
def test_data_fix_the_size(data):
    read = model(POISSON, data={"y": data})
    assert (read.data, read.values, read.factors[0].plate) == ({"y": [3, 1, 4]}, {n: 3}, (i, 3))
    assert {type(value) for value in read.data["y"]} == {int}


def test_data_keep_their_decimals():
    sample = "y[i] ~ Exp(b), i = 1..n"
    assert model(sample, "y = [0.1, 1/3]").data == {"y": [Fraction(1, 10), Fraction(1, 3)]}
    assert model(sample, data={"y": numpy.array([0.1, 2.5])}).data == {"y": [0.1, 2.5]}
    assert model("y ~ Binomial(n, p)", data={"y": 65, "n": numpy.int64(100)}).observed == {y: 65}


@pytest.mark.parametrize(
    ("items", "data", "says"),
    [
        ([POISSON], {"y": [3, -1, 4]}, "y[2] = -1"),
        ([POISSON], {"y": numpy.array([3, 1, 4.5])}, "y[3] = 4.5"),
        ([POISSON, "y = [3, 2.50]"], None, "y[2] = 2.50"),
        ([POISSON, "sum(y) = -3"], None, "sum(y) = -3"),
        (["y[i] ~ Bernoulli(p), i = 1..10", "sum(y) = 11"], None, "sum(y) = 11"),
        (["y ~ Binomial(10, p)", "y = 12"], None, "y <= 10"),
        (["y[j] ~ Binomial(m[j], p), j = 1..J"], {"m": [9, 6, 3], "y": [8, 7, 1]}, "y[2] = 7"),
        (["y[i] ~ Poisson(t[i]*lam), i = 1..n"], {"t": [1, -2]}, "t[2] = -2"),
        (["x ~ {1: 0.5, 4: 0.5}", "x = 2"], None, "x = 2"),
        (["y ~ Multinomial(5, [p, 1-p])", "y = [3, 3]"], None, "y[2] = 3"),
        (["a > 1", "a < 0"], None, "contradict"),
        (["a > 1", "a = 0"], None, "does not hold"),
    ],
)
def test_what_is_impossible_is_named(items, data, says):
    with pytest.raises(Undefined) as caught:
        model(*items, data=data)
    assert says in str(caught.value).splitlines()[0]


@pytest.mark.parametrize(
    ("data", "says"),
    [
        ({"y": [1.0, float("nan")]}, "y[2] is missing"),
        ({"y": [1, None]}, "y[2] is missing"),
        ({"y": [1, "2"]}, "y[2] is '2'"),
        ({"y": numpy.ones((2, 2))}, "one row"),
        ({"n": float("nan")}, "missing"),
        ({"y": []}, "empty"),
        ({"Y": [1]}, "Did you mean y?"),
        ({"y": [1, 2], "n": 3}, "2 values, but its size is 3"),
        ([1, 2], "by name"),
    ],
)
def test_unusable_data(data, says):
    with pytest.raises(InputError) as caught:
        model(POISSON, data=data)
    assert says in str(caught.value)


def test_facts_about_events():
    A, D, T, plus, minus = map(Symbol, ("A", "D", "T", "R+", "R-"))
    items = [
        "P(not T | not D) = 92.6%",
        "odds(D) = 1:2",
        "independent(A, T | D)",
        "P(R+) = P(A) = q",
        "P(R-)",
    ]
    assert model(*items).events == (
        Eq(quantity("P", ~T, given=[~D]), Rational(463, 500), evaluate=False),
        Eq(quantity("odds", D), Rational(1, 2), evaluate=False),
        quantity("independent", A, T, given=[D]),
        Eq(quantity("P", plus), q, evaluate=False),
        Eq(quantity("P", A), q, evaluate=False),
        quantity("partition", plus, minus),
    )


def test_only_the_last_item_or_a_check_is_a_claim():
    A, B = sympy.symbols("A B")
    read, claims = read_problem(["P(A) = a", "check P(A | B) = b", "P(B) = b", "P(B | A) = a"])
    assert len(read.events) == 2
    assert claims == [
        Claim(quantity("P", A, given=[B]), b, "=", "P(A | B) = b"),
        Claim(quantity("P", B, given=[A]), a, "=", "P(B | A) = a"),
    ]


def test_claims():
    prior, data = "theta ~ Beta(a, b)", "y ~ Binomial(n, theta)"
    (claim,) = asked(prior, data, "θ | y ~ Beta(a + y, b + n - y)")
    assert (claim.lhs, claim.relation) == (quantity("p", theta, given=[y]), "~")
    assert claim.rhs.parameters == {"a": a + y, "b": b + n - y}
    kernel, spread = "p(theta | y) ∝ theta^a", "Var[X] = np(1-p)"
    assert asked(prior, data, kernel) == [Claim(claim.lhs, theta**a, "∝", kernel)]
    assert asked("X ~ Bin(n, p)", spread) == [Claim(quantity("Var", X), n * p * (1 - p), "=", spread)]


def test_p_is_a_density_even_beside_a_variable_p():
    assert asked("p ~ Beta(a, b)", "y ~ Bin(n, p)", "p(p | y, n)", "p(y)", "E[p(1-p)]") == [
        quantity("p", p, given=[y]),
        quantity("p", y),
        quantity("E", p * (1 - p)),
    ]


def test_full_conditionals():
    items = ["b ~ Gamma(c, 1)", "lam[j] ~ Gamma(a, b), j = 1..J", "y[j] ~ Poisson(lam[j]), j = 1..J"]
    expected = [quantity("p", b, given=[lam, y]), quantity("p", Symbol("lam[j]"), given=[b, y])]
    assert asked(*items, "full conditionals") == asked(*items, "gibbs") == expected


def test_an_assumption_may_restrict_a_given_value():
    facts = model("lam ~ Exp(1)", "y ~ Poisson(lam)", "y >= 2", "E[lam | y]").facts
    assert Condition(y - 2, ">=") in facts.conditions


@pytest.mark.parametrize(
    ("items", "says", "marked"),
    [
        (["X ~ Gama(a, b)"], "Did you mean Gamma?", "Gama"),
        (["X ~ Normal(0, 4)"], "Normal(0, var=4)", "Normal(0, 4)"),
        (["X ~ Normal(0, v)", "v = 1"], "sd=v", "Normal(0, v)"),
        (["X ~ Beta(-1, 2)"], "must be positive", "Beta(-1, 2)"),
        (["X ~ Beta(a, 2)", "a = -1"], "must be positive", "Beta(a, 2)"),
        (["X ~ Exp(1)", "E[Y]"], "Y has no distribution", "Y"),
        (["X ~ Exp(1)", "E[X + Y]"], "Y in R", "Y"),
        (["X ~ Exp(1)", "Var[x]"], "Did you mean X?", "x"),
        (["X ~ Exp(1)", "X + 1"], "X is random", "X + 1"),
        (["X ~ Exp(1)", "X > 2", "E[X]"], "after the bar", "X"),
        (["X ~ Exp(1), X > 2"], "Truncated", "X > 2"),
        (["X ~ Exp(1)", "X ~ Exp(2)", "E[X]"], "declared already", "X"),
        (["X ~ Exp(1)", "E[X] = 1", "Var[X]"], "start it with check", "E[X] = 1"),
        (["X ~ Exp(Y)", "Y ~ Exp(X)"], "in a circle", "X ~ Exp(Y)"),
        (["mu ~ N(0, 1)", "y ~ Poisson(mu)"], "needs mu > 0", "Poisson(mu)"),
        (["q ~ Exp(1)", "y ~ Bernoulli(q^2)"], "allows values", "Bernoulli(q^2)"),
        (["N ~ Exp(1)", "y ~ Binomial(N, p)"], "whole number", "Binomial(N, p)"),
        (["y[i] ~ Poisson(lam)"], "i = 1..n", "y[i]"),
        (["y[i] ~ Poisson(lam), i = 0..n"], "from 1", "i = 0..n"),
        ([POISSON, "z ~ Poisson(y)"], "several values", "Poisson(y)"),
        ([POISSON, "z ~ Poisson(y[i])"], "does not run over", "Poisson(y[i])"),
        ([POISSON, "n = 2", "y = [3, 1, 4]"], "its size is 2", "4"),
        ([POISSON, "y = [1,000, 2,000]"], "separators", "000"),
        (["y ~ Poisson(lam)", "y = [3, 1]"], "y[i] ~", "1"),
        (["y ~ Poisson(lam)", "Y = 3"], "Did you mean y?", "Y"),
        (["y ~ Poisson(lam)", "lam = 0,5"], "1250.5", "lam = 0,5"),
        (["lam ~ Exp(1)", POISSON, "pdf(lam | y, y)"], "is the point", "pdf(lam | y, y)"),
        (["p(x) ∝ exp(-x)"], "Where does x lie?", "exp(-x)"),
        (["p(x) ∝ 1, 2 < x < 1"], "cannot run", "2 < x < 1"),
        (["p(k) ∝ 1, k = 0, 2, ..., 8"], "steps of 1", "0, 2, ..., 8"),
        (["p(x) ∝ 1, 0 < x < 2; x, 1 < x < 3"], "overlap", "p(x) ∝ 1, 0 < x < 2; x, 1 < x < 3"),
        (["F(x) = x^2", "E[x]"], "add its range", "F(x)"),
        (["X = Poisson(3)", "E[X]"], "X ~ Poisson(3)", "Poisson"),
        (["y ~ Poisson(lam)", "y[1] = 2"], "without an index", "y[1]"),
        (["t ~ Exp(1)", "t = 1/s^2", "y ~ N(0, s^2)"], "on the left", "t = 1/s^2"),
        (["P(T | no disease) = 0.2", "P(T)"], "in quotes", "no disease"),
        (["P(rain) = 0.2", "P(rian)"], "Did you mean rain?", "rian"),
    ],
)
def test_an_error_points_at_its_place_and_gives_the_mend(items, says, marked):
    with pytest.raises(NotationError) as caught:
        read_problem(items)
    error = caught.value
    assert says in error.problem
    assert error.source[error.start : error.end] == marked


@pytest.mark.parametrize("link", ["x{new} = x{old} + x{old}^2", "x{new} = exp(x{old} + 1)"])
def test_a_chain_of_definitions_cannot_explode(link):
    with pytest.raises(InputError, match="limit"):
        model("x0 ~ Exp(1)", *(link.format(new=k + 1, old=k) for k in range(100)))


@pytest.mark.parametrize(
    ("habit", "plain"),
    [
        (["X ~ Exp(1)", "E[aX + b]"], ["X ~ Exp(1)", "E[a*X + b]"]),
        (["f(x, y) = 1, 0 < x < 1, 0 < y < 1", "E[XY]"], ["p(X, Y) = 1, 0 < X < 1, 0 < Y < 1", "E[X*Y]"]),
        (["X ~ U[0, 1], Y | X ~ Exp(X)", "KL(X || Y)"], ["X ~ U(0, 1)", "Y ~ Exp(X)", "KL(X, Y)"]),
        (["X ~ U(0, 1)", "Y | X = x ~ Exp(x)", "H(Y)"], ["X ~ U(0, 1)", "Y ~ Exp(X)", "entropy(Y)"]),
        ([POISSON, "E[y_1 + y_2 + ... + y_n]", "E[max(y_1, ..., y_n)]"], [POISSON, "E[sum(y)]", "E[max(y)]"]),
        (
            ["t ~ Exp(1)", "s^2 = 1/t", "y ~ N(0, s^2)", "L(t)"],
            ["t ~ Exp(1)", "y ~ N(0, var=1/t)", "likelihood(t)"],
        ),
        ([r"A \perp B \mid C", "P(A)"], ["independent(A, B | C)", "P(A)"]),
        ([r"\boxed{X \sim N(0, 1)}", "E[X]"], ["X ~ N(0, 1)", "E[X]"]),
        (["p(D) = 0.3", "p(T | D) = 0.9", "p(D | T)"], ["P(D) = 0.3", "P(T | D) = 0.9", "P(D | T)"]),
    ],
)
def test_a_blackboard_habit_reads_as_its_plain_spelling(habit, plain):
    (first, questions), (second, expected) = read_problem(habit), read_problem(plain)
    assert (first.factors, first.events, questions) == (second.factors, second.events, expected)
