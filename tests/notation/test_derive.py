import numpy
import pytest
from sympy import Rational, symbols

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
