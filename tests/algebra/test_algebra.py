"""Signs, terms and tidying never claim what is false, and give the lecturer's forms."""

from fractions import Fraction

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Rational, S, beta, binomial, exp, gamma, log, pi, polygamma, sqrt

from symbayes.algebra.build import Held, call, power, product, substitute
from symbayes.algebra.conditions import Condition, nonnegative, positive
from symbayes.algebra.facts import Facts
from symbayes.algebra.publish import adopt, publish
from symbayes.algebra.rational import linear_parts, polynomial
from symbayes.algebra.signs import NEGATIVE, POSITIVE, ZERO
from symbayes.algebra.statistics import Greatest, Mean, Total, element
from symbayes.algebra.terms import Term
from symbayes.algebra.tidy import is_zero, tidy
from symbayes.numeric.evaluate import evaluate

a, b, p, q, n, k, m, z, i = sympy.symbols("a b p q n k m z i")
y = element("y", i)
FACTS = Facts(
    (*map(positive, (a, b, p, 1 - p, q, 1 - q, n)), *map(nonnegative, (k, n - k, y, 1 - y))),
    frozenset({n, k, y}),
)
QUICK = settings(max_examples=120, derandomize=True, deadline=None, database=None)


def grown(parts):
    pairs = st.tuples(parts, parts)
    return st.one_of(
        pairs.map(lambda t: t[0] + t[1]),
        pairs.map(lambda t: t[0] - t[1]),
        pairs.map(lambda t: t[0] * t[1]),
        parts.map(lambda e: e / (1 + e**2)),
        parts.map(lambda e: sqrt(e**2)),
        parts.map(lambda e: (a + e**2) ** b),
        parts.map(lambda e: log(p + e**2)),
        parts.map(lambda e: call(sympy.Abs, e)),
    )


LEAVES = [a, b, p, q, n, k, m, z, S.One, S(2), S.Half, exp(-a), exp(z), p**k, gamma(a), gamma(a + 2), sqrt(b)]
EXPRESSIONS = st.recursive(st.sampled_from(LEAVES), grown, max_leaves=6)
SHARES = st.integers(1, 96).map(lambda j: Fraction(j, 97))
POINTS = st.builds(
    lambda a, b, p, q, k, gap, m, z: {
        "a": 4 * a,
        "b": 3 * b,
        "p": p,
        "q": q,
        "k": k,
        "n": max(k + gap, 1),
        "m": 6 * m - 3,
        "z": 4 * z - 2,
    },
    *[SHARES] * 4,
    *[st.integers(0, 3)] * 2,
    *[SHARES] * 2,
)


@QUICK
@given(EXPRESSIONS, POINTS)
def test_the_sign_at_a_point_is_among_the_possible_signs(expr, point):
    value = evaluate(expr, point, 30)
    assert FACTS.signs(expr) & (ZERO if abs(value) < 1e-25 else POSITIVE if value > 0 else NEGATIVE)


@QUICK
@given(EXPRESSIONS, POINTS)
def test_terms_and_tidying_keep_the_value(expr, point):
    value = float(evaluate(expr, point))
    for rewritten in (Term.of(expr, FACTS).expr, tidy(expr, FACTS)):
        assert float(evaluate(rewritten, point)) == pytest.approx(value, rel=1e-12, abs=1e-20)


@QUICK
@given(EXPRESSIONS, EXPRESSIONS, st.integers(-2, 3), POINTS)
def test_quick_products_and_powers_have_sympys_values(first, second, times, point):
    base = 1 + second**2
    quick, slow = product(first, power(base * a, S(times)), base), first * (base * a) ** times * base
    assert float(evaluate(quick, point)) == pytest.approx(float(evaluate(slow, point)), rel=1e-12, abs=1e-20)


@pytest.mark.parametrize(
    ("expr", "sign"),
    [
        (p + q - p * q, 1),
        (1 - p * q, 1),
        (k - n - 1, -1),
        (exp(a) - 1, 1),
        (1 - (1 - p) ** a, 1),
        (pi - 3 * p, 1),
        (a + m**2 - 2 * m * z + z**2, 1),
        (sqrt(a**2 + b) - a, 1),
        (b + n - n * Mean(y, i, n), 1),
        (2 - Greatest(y, i, n), 1),
        (2 * p ** (10**6) - 1, None),
        (a - 3, None),
        (n - 1, None),
        (z * a, None),
    ],
)
def test_signs(expr, sign):
    assert FACTS.sign(expr) == sign


@pytest.mark.parametrize(("expr", "text"), [(k + 1, "k > -1"), (-1 - z, "z < -1"), (1 - p, "p < 1")])
def test_a_bound_on_one_letter_has_the_letter_alone_on_the_left(expr, text):
    assert str(positive(expr).relational()) == text


@pytest.mark.parametrize("times", [1249, 1251, 2499, 2501, -2499])
def test_powers_of_numbers_round_the_limit_on_digits_keep_their_value(times):
    term = Term.of(S(6), FACTS) ** S(times) * Term.of(S(6), FACTS) ** S(1 - times)
    assert term.expr.doit() == 6


def test_contradictory_facts_are_noticed():
    assert FACTS.consistent()
    assert not FACTS.given(positive(p + q - 2)).consistent()


@pytest.mark.parametrize(
    ("messy", "neat"),
    [
        (n * p - n * p**2, n * p * (1 - p)),
        (gamma(a + 2) / gamma(a) / b**2 - (gamma(a + 1) / gamma(a) / b) ** 2, a / b**2),
        (
            beta(a + 2, b) / beta(a, b) - (beta(a + 1, b) / beta(a, b)) ** 2,
            a * b / (a + b) ** 2 / (a + b + 1),
        ),
        (gamma(a + k) * gamma(b + n - k) / gamma(a + b + n), beta(a + k, b + n - k)),
        (gamma(a + k) / gamma(a) / gamma(k + 1), binomial(a + k - 1, k)),
        (gamma(1 + p) * gamma(1 - p), pi * p / sympy.sin(pi * p)),
        (polygamma(0, a + 1) - polygamma(0, a), 1 / a),
        (sqrt(z**2 * a**2), a * call(sympy.Abs, z)),
        (log(a * sqrt(2 * pi)) - log(b * sqrt(2 * pi)), log(a / b)),
        ((a * b + 1) / b, a + 1 / b),
    ],
)
def test_tidy_forms(messy, neat):
    assert tidy(messy, FACTS) == neat


def test_a_wide_gamma_ratio_is_not_written_out():
    assert tidy(gamma(a + 500) / gamma(a), FACTS) == gamma(a + 500) / gamma(a)


def test_a_root_of_a_product_is_split_only_where_signs_allow():
    assert not is_zero(sqrt(m * z) - sqrt(m) * sqrt(z), FACTS)
    assert is_zero(sqrt(a * b) - sqrt(a) * sqrt(b), FACTS)


def test_zero_times_a_pole_has_no_value():
    assert substitute(z * (1 + a / z), {z: S.Zero}) is S.NaN


def test_powers_of_zero_and_of_minus_one():
    assert tidy(0**k + 0 ** (n - k), FACTS).subs({n: 2, k: 2}) == 1
    assert tidy(sympy.Pow(-1, 2 * n + k) * a, FACTS) == (-1) ** k * a


def test_huge_numbers_are_held_and_still_evaluate():
    mass = substitute(
        binomial(n, k) * p**k * (1 - p) ** (n - k), {n: S(10**6), k: S(300_000), p: Rational(3, 10)}
    )
    assert mass.has(Held)
    assert float(evaluate(mass, {})) == pytest.approx(0.000870563, rel=1e-6)


def test_polynomials_and_linear_parts():
    assert polynomial(-((z - m) ** 2) / 2, z) == [-(m**2) / 2, m, -S.Half]
    assert polynomial(log(z), z) is None
    assert linear_parts(a * log(z) - b * z + 3, z) == {log(z): a, z: -b, 1: 3}


def test_conditions_read_as_people_write_them():
    assert [str(Condition(e, ">").relational()) for e in (a - 2, 1 - p, b - z)] == ["a > 2", "p < 1", "b > z"]
    assert str(positive(b - z).relational(z)) == "z < b"


def test_statistics_go_out_as_sums_and_come_back():
    total = publish(a + Total(y, i, n))
    assert total.subs(n, 2).doit() == a + sympy.IndexedBase("y")[1] + sympy.IndexedBase("y")[2]
    assert adopt(total)[0] == a + Total(y, i, n)


def test_assumptions_become_facts():
    plain, facts = adopt(sympy.Symbol("n", integer=True, positive=True) * sympy.Float(0.1))
    assert (plain, facts) == (n / 10, Facts((positive(n),), frozenset({n})))
