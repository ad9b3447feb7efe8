import pytest
from sympy import Integral, Interval, Range, Rational, S, Symbol, exp, oo, symbols

import symbayes as sb
from symbayes.algebra.conditions import Support, positive
from symbayes.algebra.facts import Facts
from symbayes.distributions.describe import describe, noun
from symbayes.distributions.distribution import Distribution
from symbayes.distributions.family import find
from symbayes.distributions.mixture import Mixture
from symbayes.distributions.table import Table
from symbayes.distributions.truncated import Truncated
from symbayes.errors import InputError

a, b, c, k, n, p, s, w, x = symbols("a b c k n p s w x")
Beta, Exponential, Normal, Poisson, Uniform = map(
    find, ("Beta", "Exponential", "Normal", "Poisson", "Uniform")
)


@pytest.mark.parametrize(
    ("given", "support"),
    [
        (Interval(0, c), Support(0, c)),
        (S.Reals, Support(-oo, oo)),
        (Range(2, 7), Support(2, 6, True)),
        (S.Naturals, Support(1, oo, True)),
        (S.Naturals0, Support(0, oo, True)),
    ],
)
def test_sympy_sets_are_supports(given, support):
    assert Distribution.from_kernel(exp(-x), x, given).support == support


def test_assumptions_become_facts_except_the_variables():
    own_x, own_s = symbols("x s", positive=True)
    built = Distribution.from_density(exp(-own_x / own_s) / own_s, own_x, Interval(0, oo))
    assert built.facts.conditions == (positive(s),)
    assert built.density.free_symbols == {own_x, own_s}


def test_truncation_narrows_the_support():
    cut = Truncated(Exponential(b), 0, c)
    assert (cut.support, cut.normalised) == (Support(0, c), False)
    assert set(cut.facts.conditions) == {positive(b), positive(c)}
    assert Truncated(Exponential(b), -3, oo).support == Support(0, oo)
    assert Truncated(Exponential(b), a, 1, known=Facts((positive(-a),))).support == Support(0, 1)
    assert Truncated(Poisson(2), 0.5, 3.5).support == Support(1, 3, True)
    assert Truncated(Poisson(2), 2, 2).support == Support(2, 2, True)


def test_truncation_drops_the_pieces_outside():
    table = Truncated(Table({0.2: 0.25, 0.5: 0.5, 0.8: 0.25}), 0.5, 1)
    assert [piece.supports[0].lower for piece in table.pieces] == [Rational(1, 2), Rational(4, 5)]
    mixed = Truncated(Mixture([0.5, 0.5], [Uniform(0, 1), Uniform(2, 4)]), 1.5, 3)
    assert [piece.supports for piece in mixed.pieces] == [(Support(2, 3),)]


def test_a_mixture_weighs_its_components():
    mixed = Mixture([w, 1 - w], [Uniform(0, 2), Uniform(1, 5)])
    assert [mixed.density.subs(x, v) for v in (0.5, 1.5, 3, 6)] == [w / 2, w / 4 + S(1) / 4, (1 - w) / 4, 0]
    assert set(mixed.facts.conditions) == {positive(w), positive(1 - w)}
    assert mixed.support == Support(0, 5)


def test_a_kernel_in_a_mixture_keeps_its_weight():
    mixed = Mixture([0.25, 0.75], [Distribution.from_kernel(x, x, Interval(0, 1)), Uniform(2, 3)]).at("z")
    assert Integral(mixed.pieces[0].density.doit(), (Symbol("z"), 0, 1)).doit() == Rational(1, 4)


def test_a_table_has_mass_only_at_its_values():
    density = Table({0.2: 0.25, 0.5: 0.75}).density
    assert [density.subs(x, Rational(v, 10)) for v in (2, 3, 5)] == [Rational(1, 4), 0, Rational(3, 4)]


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Truncated(Beta(a, b), 2, 3), "no probability"),
        (lambda: Truncated(Normal(0, 1), 3, 2), "no probability"),
        (lambda: Truncated(Poisson(2), 0.2, 0.8), "no probability"),
        (lambda: Truncated(Table({0: 0.5, 1: 0.5}), c, 5), "State whether"),
        (lambda: Mixture([0.5, 0.6], [Beta(1, 2), Beta(2, 1)]), "add up to 1"),
        (lambda: Mixture([1], [Beta(1, 2), Beta(2, 1)]), "as many"),
        (lambda: Mixture([0.5, 0.5], [Beta(1, 2), Poisson(1)]), "discrete and continuous"),
        (lambda: Table([(1, 0.5), (1, 0.5)]), "twice"),
        (lambda: Table({1: -0.5, 2: 1.5}), "zero or more"),
        (lambda: Distribution.from_kernel(x, x, (0, 1)), "Interval"),
        (lambda: Distribution.from_kernel(x, x + 1, Interval(0, 1)), "must be a symbol"),
    ],
)
def test_bad_constructions_are_refused(build, message):
    with pytest.raises(InputError, match=message):
        build()


def words(distribution, **options):
    prose = describe(distribution, Symbol("X"), **options)[1]
    return prose.template.format(*(getattr(f, "expr", f) for f in prose.formulas))


@pytest.mark.parametrize(
    ("distribution", "expected"),
    [
        (find("Gamma")(a, b), "with shape a > 0 and rate b > 0"),
        (find("Gamma")(2, scale=a * b), "with shape 2 and scale a*b, where a > 0 and b > 0"),
        (find("Binomial")(n, p), "with n >= 1 and (p, 0, 1)"),
        (Beta(2, 3), ""),
        (Normal(0, sd=s), "with mean 0 and standard deviation s > 0, the second argument being the variance"),
        (Normal(0, precision=2), "with mean 0 and precision 2"),
        (
            find("Geom")(0.5, counts="trials"),
            "with success probability 1/2, counting the trials up to the first success",
        ),
        (Truncated(Exponential(b), 0, c), "with rate b > 0 before truncation, where c > 0"),
    ],
)
def test_descriptions_name_the_reading(distribution, expected):
    assert words(distribution) == expected


def test_a_normal_is_displayed_with_its_variance():
    assert describe(Normal(a, sd=s))[0].arguments == (a, s**2)
    assert words(find("Gamma")(a, b), conditions=False) == "with shape a and rate b"


def test_nouns_keep_the_capitals_of_people():
    built = [find("InverseGaussian")(1, 1), find("t")(3), find("chi2")(3), find("BetaBinomial")(2, 1, 1)]
    assert list(map(noun, built)) == ["inverse Gaussian", "Student t", "chi-squared", "beta-binomial"]


def test_repr_is_the_call():
    assert repr(find("Gamma")(a, scale=s)) == "Gamma(shape=a, scale=s)"
    assert repr(Distribution.from_kernel(x, x, Interval(0, 1))) == "Distribution(p(x) ∝ x, 0 < x < 1)"


def test_the_density_of_a_kernel_is_normalised():
    assert Distribution.from_kernel(x**2 * exp(-x), x, Interval(0, oo)).density.subs(x, 2) == 2 * exp(-2)
    assert Truncated(Poisson(1), 1, 2).density.subs(k, 2) == Rational(1, 3)


@pytest.mark.parametrize(
    ("statement", "least"),
    [
        ("X ~ DiscreteUniform(1, n)", 1),
        ("p(x) ∝ x*2^x, x = 1..n", 1),
        ("X ~ Truncated(Geometric(1/2), 1, n)", 1),
        ("X ~ Truncated(Poisson(1), 0, n)", 0),
    ],
)
def test_an_answer_holds_where_a_run_of_counts_has_one_value(statement, least):
    assert sb.derive(statement, f"P(X <= {least + 1})").result.subs(n, least) == 1
