import csv
import io
import json
from fractions import Fraction

import mpmath
import pytest
from hypothesis import find, given, settings
from hypothesis import strategies as st
from scipy import stats

import symbayes as sb
from symbayes.testing import datasets, distributions, parameters, points, vectors

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=25)


@seeded
@given(parameters(sb.Hypergeometric("N", "K", "n")), parameters("X ~ Uniform(a, b)", "a + b < 1", "c > b^2"))
def test_parameters_satisfy_joint_constraints(urn, ends):
    assert urn.keys() == {"N", "K", "n"}
    assert all(type(value) is int for value in urn.values())
    assert 0 < urn["K"] < urn["N"] > urn["n"] > 0
    assert ends["a"] < ends["b"] < 1 - ends["a"]
    assert ends["c"] > ends["b"] ** 2


@seeded
@given(
    points("X ~ Normal(m, sd=s)"),
    points(sb.Binomial("n", "p")),
    points("X ~ Pareto(a, scale=m)", extremes=True),
)
def test_points_lie_in_the_support_and_by_default_in_the_bulk(normal, binomial, pareto):
    assert abs(normal[0] - normal[1]["m"]) < 4 * normal[1]["s"]
    assert binomial[0] in range(binomial[1]["n"] + 1)
    assert pareto[0] >= pareto[1]["m"]


@seeded
@given(
    datasets("c ~ Pareto(a, scale=m)", "y[i] ~ Uniform(0, c), i = 1..n"),
    datasets("theta ~ Dirichlet([a1, a2, a3])", "y ~ Multinomial(n, theta)"),
)
def test_data_sets_are_possible_under_their_model(uniform, counts):
    assert len(uniform["y"]) == uniform["n"]
    assert min(uniform["y"]) > 0
    assert max(uniform["m"], *uniform["y"]) < uniform["c"]
    assert sum(counts["y"]) == counts["n"]
    assert sum(counts["theta"]) == pytest.approx(1)
    assert min(counts["theta"]) > 0 <= min(counts["y"])


@settings(seeded, max_examples=10)
@given(st.data())
def test_distributions_have_numbers_for_parameters_and_points_of_their_own(data):
    distribution = data.draw(distributions())
    x, given = data.draw(points(distribution))
    assert not distribution.letters
    assert not given
    assert distribution.support.lower <= x <= distribution.support.upper


def test_values_shrink_to_plain_ones_and_extremes_reach_boundaries():
    assert find(parameters("X ~ Gamma(a, rate=b)"), lambda p: p["a"] > p["b"], settings=seeded)["a"] in (1, 2)
    patient = settings(seeded, max_examples=500)
    assert find(parameters("X ~ Bernoulli(p)", extremes=True), lambda p: not p["p"], settings=patient) == {
        "p": 0
    }


def test_an_unknown_family_is_refused():
    with pytest.raises(sb.InputError, match="no family Gamm"):
        distributions("Beta", "Gamm")


def test_vectors_are_seeded_and_precise_at_the_doubles_written():
    problem = ("X ~ Exponential(rate=b)", "cdf(X, x)")
    text = vectors(*problem, count=20, digits=40, extremes=True).json()
    assert text == vectors(*problem, count=20, digits=40, extremes=True).json()
    assert text != vectors(*problem, count=20, digits=40, extremes=True, seed=1).json()
    cases = json.loads(text)["cases"]
    context = mpmath.MPContext()
    context.dps = 60
    assert len(cases) == 20
    for case in cases:
        b, x = (context.mpf(case["inputs"][name]) for name in "bx")
        wanted = -context.expm1(-b * max(x, 0))
        assert abs(context.mpf(case["expected"]["cdf(X, x)"]) - wanted) <= wanted * 1e-38


def test_vectors_as_csv_hold_data_and_infinities():
    model = ("h ~ Gamma(a, rate=b)", "y[i] ~ Poisson(h), i = 1..n", "p(h | y)")
    for row in csv.DictReader(io.StringIO(vectors(*model, count=5).csv())):
        assert float(Fraction(row["a"]) + sum(map(int, row["y"].split(";")))) == pytest.approx(
            float(row["expected shape"])
        )
    rows = list(csv.DictReader(io.StringIO(vectors("X ~ Poisson(m)", "logpdf(X, k)", count=30).csv())))
    assert "-inf" in [row["expected"] for row in rows]
    for row in rows:
        assert float(row["expected"]) == pytest.approx(stats.poisson.logpmf(int(row["k"]), float(row["m"])))
