import pytest
from sympy import Abs, Eq, Max, Piecewise, Rational, S, Symbol, cos, exp, gamma, log, sin, sqrt, symbols

from symbayes.algebra.conditions import positive
from symbayes.algebra.facts import Facts
from symbayes.algebra.statistics import Mean, Total
from symbayes.numeric.equivalence import compare
from symbayes.numeric.verdict import Status

a, b, i, n, p, x = symbols("a b i n p x")
y = Symbol("y[i]")
FACTS = Facts((positive(a), positive(b), positive(p), positive(1 - p)))
mean = Mean(y, i, n)


@pytest.mark.parametrize(
    ("lhs", "relation", "right", "wrong"),
    [
        (gamma(a + 1), "=", a * gamma(a), (a + 1) * gamma(a)),
        (gamma(a + 500) / gamma(a + 499), "=", a + 499, a + 499 + Rational(1, 10**6)),
        (sin(x) ** 2 + cos(x) ** 2 - 1, "=", S.Zero, Rational(1, 10**30)),
        (sqrt(x**2), "=", Abs(x), x),
        (Total((y - mean) ** 2, i, n), "=", Total(y**2, i, n) - n * mean**2, Total(y**2, i, n) - 3 * mean**2),
        (Max(x, 1000), "=", Piecewise((x, x > 1000), (1000, True)), S(1000)),
        (Piecewise((a, Eq(a, b)), (b, True)), "=", b, Piecewise((0, Eq(a, b)), (b, True))),
        (p * (1 - p), "<=", Rational(1, 4), Rational(1, 5)),
        (exp(a), ">", a, exp(a)),
    ],
    ids=str,
)
def test_relations(lhs, relation, right, wrong):
    assert compare(lhs, right, FACTS, relation).status is Status.CONFIRMED
    assert compare(lhs, wrong, FACTS, relation).status is Status.REFUTED


def test_proportionality():
    assert compare(a * exp(x), exp(x + b), FACTS, proportional_in=[x]).status is Status.CONFIRMED
    assert compare(a * exp(x), exp(x * b), FACTS, proportional_in=[x]).status is Status.REFUTED


def test_a_counterexample_is_easy_to_read():
    found = compare(a / b**2, a * b**2, Facts((positive(a), positive(b)))).counterexample
    assert set(found.point.values()) <= {1, 2, 3}
    assert found.expected == pytest.approx(found.point["a"] / found.point["b"] ** 2)
    assert found.claimed == pytest.approx(found.point["a"] * found.point["b"] ** 2)


def test_sides_with_no_value_decide_nothing():
    assert compare(log(-a), log(-b), FACTS).status is Status.UNCHECKED
