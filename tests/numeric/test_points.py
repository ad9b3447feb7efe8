from itertools import islice
from random import Random

import pytest
from sympy import Rational, S, Symbol, log, symbols

from symbayes.algebra.conditions import Condition, nonnegative, positive
from symbayes.algebra.facts import Facts
from symbayes.algebra.statistics import Greatest, Mean, Total
from symbayes.numeric.evaluate import evaluate
from symbayes.numeric.points import Names, Space, points
from symbayes.numeric.verdict import Unreliable
from symbayes.numeric.walk import Style

a, b, c, i, n = symbols("a b c i n")
y, m = Symbol("y[i]"), Symbol("m[i]")


@pytest.mark.parametrize(
    "conditions",
    [
        (positive(a), positive(b), positive(c), positive(1 - a - b - c)),
        (positive(a - 1000), positive(b - a), positive(1000 + Rational(1, 100) - b)),
        (positive(a), positive(b), positive(a * b - 40), positive(1 - c**2)),
        (positive(a), positive(b), Condition(a + b - 1, "=")),
    ],
)
def test_points_satisfy_the_facts(conditions):
    for point in islice(points(Facts(conditions)), 12):
        assert all(evaluate(condition.relational(), point) for condition in conditions)


def test_points_are_seeded_unequal_and_not_whole():
    facts = Facts((positive(a), positive(b), positive(c)))
    first = list(islice(points(facts), 4))
    assert first == list(islice(points(facts), 4)) != list(islice(points(facts, seed=1), 4))
    assert all(len(set(point.values())) == 3 and all(v % 1 for v in point.values()) for point in first)


def test_conditions_on_elements_hold_for_each():
    facts = Facts((nonnegative(y), nonnegative(m - y), positive(n - 4)), frozenset({y, m, n}))
    for point in islice(points(facts, Total(y * m, i, n)), 6):
        assert len(point["y"]) == len(point["m"]) == point["n"] > 4
        assert all(type(k) is int and 0 <= k <= most for k, most in zip(point["y"], point["m"], strict=True))


def test_contradictory_facts_have_no_point():
    with pytest.raises(Unreliable):
        next(points(Facts((positive(a - b), positive(b - a)))))


@pytest.mark.parametrize("size", [S(5), S(1000)])
def test_data_are_made_to_match_summaries(size):
    counts, reals = Facts((nonnegative(y), nonnegative(1 - y)), frozenset({y})), Facts((positive(y),))
    spread = Total((y - Mean(y, i, size)) ** 2, i, size)
    for facts, summaries in (
        (counts, {Total(y, i, size): size - 2}),
        (reals, {Mean(y, i, size): Rational(42, 10), spread: 2 * size}),
        (reals, {Mean(y, i, size): S(3), Mean(log(y), i, size): S.One}),
        (reals, {Greatest(y, i, size): Rational(1, 50)}),
    ):
        frame = Space(facts, Names().read(spread), summaries=summaries).frame(3)
        point = frame.point(frame.draw(Random(0), Style.EASY))
        assert len(point["y"]) == size
        assert min(point["y"]) >= 0
        for statistic, value in summaries.items():
            assert float(evaluate(statistic, point)) == pytest.approx(float(value), rel=1e-12)
