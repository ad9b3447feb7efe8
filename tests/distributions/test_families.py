from fractions import Fraction

import pytest
import sympy
from scipy import stats
from sympy import Rational, Symbol, exp, pi, sqrt, symbols

from symbayes.algebra.build import Held
from symbayes.algebra.conditions import Condition, Support, positive
from symbayes.algebra.facts import Facts
from symbayes.distributions.domains import Positive
from symbayes.distributions.family import between, family, find, names
from symbayes.errors import InputError

a, b, c, m, n, p, s, t, x = symbols("a b c m n p s t x")

ORACLES = [
    ("Bernoulli", {"p": 0.3}, stats.bernoulli(0.3)),
    ("Binomial", {"n": 7, "p": 0.3}, stats.binom(7, 0.3)),
    ("Poisson", {"rate": 2.3}, stats.poisson(2.3)),
    ("DiscreteUniform", {"a": -1, "b": 4}, stats.randint(-1, 5)),
    ("BetaBinomial", {"n": 6, "a": 1.7, "b": 2.4}, stats.betabinom(6, 1.7, 2.4)),
    ("Geometric", {"p": 0.3}, stats.geom(0.3, loc=-1)),
    ("Geometric", {"p": 0.3, "counts": "trials"}, stats.geom(0.3)),
    ("NegativeBinomial", {"r": 2.5, "p": 0.3}, stats.nbinom(2.5, 0.3)),
    ("NegativeBinomial", {"r": 3, "p": 0.3, "counts": "trials"}, stats.nbinom(3, 0.3, loc=3)),
    ("NegativeBinomial", {"r": 3, "mean": 9}, stats.nbinom(3, 0.25)),
    ("Hypergeometric", {"N": 10, "K": 7, "n": 5}, stats.hypergeom(10, 7, 5)),
    ("Normal", {"mean": 1.2, "sd": 1.7}, stats.norm(1.2, 1.7)),
    ("Normal", {"mu": 1.2, "var": 1.7}, stats.norm(1.2, 1.7**0.5)),
    ("Normal", {"mean": 1.2, "precision": 1.7}, stats.norm(1.2, 1.7**-0.5)),
    ("LogNormal", {"mu": 0.4, "sd": 0.7}, stats.lognorm(0.7, scale=2.718281828459045**0.4)),
    ("HalfNormal", {"var": 1.7}, stats.halfnorm(scale=1.7**0.5)),
    ("Gamma", {"shape": 2.3, "rate": 1.7}, stats.gamma(2.3, scale=1 / 1.7)),
    ("Gamma", {"shape": 2.3, "scale": 1.7}, stats.gamma(2.3, scale=1.7)),
    ("Gamma", {"shape": 2.3, "mean": 1.7}, stats.gamma(2.3, scale=1.7 / 2.3)),
    ("Exponential", {"rate": 1.7}, stats.expon(scale=1 / 1.7)),
    ("Exponential", {"scale": 1.7}, stats.expon(scale=1.7)),
    ("InverseGamma", {"shape": 2.3, "scale": 1.7}, stats.invgamma(2.3, scale=1.7)),
    ("ChiSquared", {"df": 5}, stats.chi2(5)),
    ("ScaledInverseChiSquared", {"nu": 5, "s2": 1.7}, stats.invgamma(2.5, scale=4.25)),
    ("Uniform", {"a": -0.5, "b": 2.5}, stats.uniform(-0.5, 3)),
    ("Beta", {"a": 2.3, "b": 1.7}, stats.beta(2.3, 1.7)),
    ("Beta", {"mean": 0.3, "concentration": 5}, stats.beta(1.5, 3.5)),
    ("BetaPrime", {"a": 2.3, "b": 1.7}, stats.betaprime(2.3, 1.7)),
    ("F", {"d1": 5, "d2": 7}, stats.f(5, 7)),
    ("StudentT", {"nu": 3.5}, stats.t(3.5)),
    ("StudentT", {"nu": 3.5, "loc": 1.2, "scale": 1.7}, stats.t(3.5, 1.2, 1.7)),
    ("Cauchy", {"loc": 1.2, "scale": 1.7}, stats.cauchy(1.2, 1.7)),
    ("Laplace", {"loc": 1.2, "scale": 1.7}, stats.laplace(1.2, 1.7)),
    ("Logistic", {"loc": 1.2, "scale": 1.7}, stats.logistic(1.2, 1.7)),
    ("Gumbel", {"loc": 1.2, "scale": 1.7}, stats.gumbel_r(1.2, 1.7)),
    ("Weibull", {"shape": 2.3, "scale": 1.7}, stats.weibull_min(2.3, scale=1.7)),
    ("Rayleigh", {"scale": 1.7}, stats.rayleigh(scale=1.7)),
    ("Pareto", {"shape": 2.3, "scale": 1.7}, stats.pareto(2.3, scale=1.7)),
    ("Lomax", {"shape": 2.3, "scale": 1.7}, stats.lomax(2.3, scale=1.7)),
    ("InverseGaussian", {"mean": 2.3, "shape": 1.7}, stats.invgauss(2.3 / 1.7, scale=1.7)),
]


def value(expr, point):
    return float(expr.subs({Symbol(k): Rational(str(v)) for k, v in point.items()}).doit().n(20))


@pytest.mark.parametrize("lettered", [False, True])
@pytest.mark.parametrize(("name", "arguments", "oracle"), ORACLES)
def test_density_agrees_with_scipy(name, arguments, oracle, lettered):
    numbers = {f"{k}_": v for k, v in arguments.items() if k != "counts" and lettered}
    distribution = find(name)(**{k: f"{k}_" if f"{k}_" in numbers else v for k, v in arguments.items()})
    discrete, density = distribution.support.discrete, distribution.density
    for point in (-2, 0, 1, 1.5, 4, 9) if discrete else (-0.7, 0.4, 2.2):
        expected = oracle.pmf(point) if discrete else oracle.pdf(point)
        assert value(density, {**numbers, distribution.variable.name: point}) == pytest.approx(
            expected, 1e-11
        )


def test_every_family_has_an_oracle():
    ours = set(names()[: names().index("Dirichlet") + 1])
    assert ours - {name for name, *_ in ORACLES} == {"Categorical", "Multinomial", "Dirichlet"}


def test_vector_families_agree_with_scipy():
    dirichlet = find("Dir")([1.5, 2.5, 3]).at_vector("theta")
    point = {"theta[1]": 0.2, "theta[2]": 0.5}
    assert value(dirichlet.formula, point) == pytest.approx(
        stats.dirichlet([1.5, 2.5, 3]).pdf([0.2, 0.5, 0.3])
    )
    assert dirichlet.tied == ((Symbol("theta[3]"), 1 - Symbol("theta[1]") - Symbol("theta[2]")),)
    multinomial = find("Multinomial")(6, [0.2, 0.5, 0.3])
    expected = stats.multinomial(6, [0.2, 0.5, 0.3]).pmf([1, 3, 2])
    assert value(multinomial.formula, {"x[1]": 1, "x[2]": 3}) == pytest.approx(expected)
    categorical = find("Categorical")([0.2, 0.5, 0.3]).density
    assert [value(categorical, {"x": k}) for k in range(5)] == [0, 0.2, 0.5, 0.3, 0]


def test_a_vector_of_symbolic_length_expands_to_the_listed_one():
    general = find("Dirichlet")("a").at_vector("w")
    assert general.variables == (Symbol("w[k]"),)
    expanded = general.density.subs(Symbol("K"), 2).doit()
    numbers = {e: Rational({"a[1]": 2, "a[2]": 3}.get(str(e), "1/2")) for e in expanded.atoms(sympy.Indexed)}
    assert expanded.xreplace(numbers) == Rational(3, 2)


@pytest.mark.parametrize(
    ("name", "arguments", "keywords", "expected"),
    [
        ("Exponential", (), {"scale": s}, {s}),
        ("Poisson", (t * c,), {}, {t, c}),
        ("Normal", (m, s**2 / n), {}, {s, n}),
        ("Binomial", (n, p), {}, {n, p, 1 - p}),
        ("Bernoulli", (c / (1 + c),), {}, {c}),
        ("Bernoulli", (1 / (1 + exp(-t)),), {}, set()),
        ("Exponential", (-b,), {}, {-b}),
        ("Gamma", (a / 2, 2 * (b - 1)), {}, {a, 2 * b - 2}),
        ("Uniform", (a, b), {}, {b - a}),
    ],
)
def test_constraints_reach_into_arguments(name, arguments, keywords, expected):
    assert set(find(name)(*arguments, **keywords).facts.conditions) == set(map(positive, expected))


def test_what_is_known_overrides_the_blackboard_reading():
    built = find("Exponential").build([-a * b], {}, known=Facts((positive(-a),)))
    assert built.facts.conditions == (positive(b),)
    assert find("Normal")(t, var=t**2).facts.conditions == (Condition(t, "!="),)


def test_a_family_may_degenerate_only_at_its_soft_ends():
    facts = find("NegativeBinomial")(a, p).facts
    assert facts.soft == {positive(1 - p)}
    assert find("Binomial")(n, p).facts.integers == {n}
    assert [value(find("Bernoulli")(1).density, {"k": k}) for k in (0, 1)] == [0, 1]


@pytest.mark.parametrize(
    ("spread", "readings", "keyword"),
    [
        (s**2, {}, "var"),
        (s**2 / n + t**2, {}, "var"),
        ("sigma", {}, "sd"),
        (s / sqrt(n), {}, "sd"),
        (1, {}, "var"),
        (sympy.Pow(3, 2, evaluate=False), {}, "var"),
        (4, {"normal": "variance"}, "var"),
        ("tau", {"normal": "precision"}, "precision"),
    ],
)
def test_positional_normal(spread, readings, keyword):
    assert find("N").build([0, spread], {}, readings=readings).arguments[1].keyword == keyword


def test_course_readings_yield_to_keywords():
    readings = {"gamma": "scale", "geometric": "trials"}
    assert find("Gamma").build([a, b], {}, readings=readings).parameters == {"shape": a, "scale": b}
    assert find("Gamma").build([a], {"rate": b}, readings=readings).parameters == {"shape": a, "rate": b}
    assert find("Geom").build([p], {}, readings=readings).support.lower == 1
    assert find("NB").build([3, p], {}, readings=readings).support.lower == 3
    assert find("Geom").build([p], {"counts": "failures"}, readings=readings).support.lower == 0


@pytest.mark.parametrize(
    ("name", "arguments", "keywords", "message"),
    [
        ("Beta", (-1, 2), {}, "a must be positive, not -1"),
        ("Binomial", (2.5, 0.5), {}, "whole number"),
        ("Binomial", (5, 1.5), {}, "between 0 and 1"),
        ("Uniform", (3, 1), {}, "needs b > a"),
        ("Hypergeometric", (5, 7, 2), {}, "needs N >= K"),
        ("Normal", (0, 4), {}, r"Normal\(0, var=4\)"),
        ("Normal", (0, "sigma2"), {}, "could be a variance"),
        ("Gamma", (2,), {}, r"Gamma\(shape=..., rate=...\) or Gamma\(shape=..., scale=...\)"),
        ("Gamma", (2,), {"rat": 3}, "rat=3"),
        ("Gamma", (2,), {"rate": 3, "scale": 1}, "does not fit"),
        ("Geometric", (0.5,), {"counts": "tries"}, "counts=trials"),
        ("Poisson", ("a+b",), {}, "SymPy expression"),
        ("Poisson", (float("nan"),), {}, "must be a number"),
        ("Poisson", (float("inf"),), {}, "finite"),
        ("Poisson", (True,), {}, "must be a number"),
        ("Poisson", (sqrt(-2),), {}, "real"),
        ("Categorical", ([0.5, 0.4],), {}, "add up to 1, not 9/10"),
        ("Dirichlet", ([1],), {}, "from 2 to"),
    ],
)
def test_bad_arguments_say_what_to_type(name, arguments, keywords, message):
    with pytest.raises(InputError, match=message):
        find(name)(*arguments, **keywords)


def test_numbers_are_exact():
    assert find("Beta")(0.1, Fraction(1, 3)).parameters == {"a": Rational(1, 10), "b": Rational(1, 3)}


def test_huge_numbers_are_held():
    assert find("Gamma")(3000001, rate=1000002).formula.atoms(Held) == {Held(sympy.Integer(3000001))}
    assert find("Binomial")(10**6, 0.5).formula.has(Held)


def test_the_users_own_symbols_come_back():
    mu, sigma = Symbol("mu", real=True), Symbol("sigma", positive=True)
    normal = find("Normal")(mu, sd=sigma)
    assert normal.formula.free_symbols == {Symbol("mu"), Symbol("sigma"), x}
    assert normal.density == exp(-((x - mu) ** 2) / (2 * sigma**2)) / (sqrt(2 * pi) * sigma)


def test_the_variable_avoids_the_arguments():
    assert find("Poisson")("k").variable == x
    assert find("Exponential")(x).variable == Symbol("y")
    assert find("Pareto")(a, c).at("t").formula == a * c**a * t ** (-a - 1)
    with pytest.raises(InputError, match="its own distribution"):
        find("Pareto")(a, c).at(c)


def test_a_user_declares_a_family_with_sympy_functions():
    @family("Gompertz", support=between(0, sympy.oo), aliases=["Gomp"])
    def gompertz(x, shape: Positive):
        return shape * sympy.exp(x + shape - shape * sympy.exp(x))

    built = find("gomp")(1.5)
    assert built.support == Support(0, sympy.oo)
    assert value(built.density, {"x": 0.4}) == pytest.approx(stats.gompertz(1.5).pdf(0.4))
    with pytest.raises(InputError, match="already a family"):
        family("Gamma", support=between(0, 1))(lambda x: 1)


def test_a_declared_density_may_hold_floats_and_fractions():
    @family("Root", support=between(0, 1))
    def root(x, weight: Positive):
        return 1.5 * x**0.5 * weight ** Fraction(1, 3)

    assert root(8).formula == 3 * sqrt(x)


def test_a_written_square_reads_as_a_lecturer_writes_it():
    assert find("Normal")(m, s**2).formula == exp(-((x - m) ** 2) / (2 * s**2)) / sqrt(2 * pi * s**2)


def test_the_log_of_a_symbol_as_an_argument_makes_the_symbol_positive():
    assert find("LogNormal")(sympy.log(c), sd=s).facts.positive(c)
