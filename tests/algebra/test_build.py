"""The quick builders give the very expressions that SymPy's own would, so that the two can be mixed."""

import pickle

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Add, Mul, Pow, Rational, S, exp, gamma, log, pi, sqrt

from symbayes.algebra.build import call, exponential, looks_negative, negative, power, product, sum_of
from symbayes.algebra.conditions import Condition, nonnegative, positive
from symbayes.algebra.contents import atoms, holds, symbols_of
from symbayes.algebra.facts import Facts
from symbayes.algebra.signs import ANY, NEGATIVE, POSITIVE, ZERO

a, b, n, x = sympy.symbols("a b n x")
QUICK = settings(max_examples=100, derandomize=True, deadline=None, database=None)
NUMBERS = st.builds(Rational, st.integers(-30, 30), st.integers(1, 12))
LEAVES = [a, b, x, pi, sqrt(2), sqrt(6), sqrt(a), 1 / b, x**2, x**a, exp(x), log(a), gamma(b), 1 - x, a + b]
PRODUCTS = st.builds(lambda c, fs: Mul(c, *fs), NUMBERS, st.lists(st.sampled_from(LEAVES), max_size=3))
SUMS = st.lists(PRODUCTS, min_size=1, max_size=3).map(lambda terms: Add(*terms))


@QUICK
@given(st.lists(SUMS | st.sampled_from([S.Infinity, S.NaN]), max_size=4))
def test_sums(terms):
    assert sum_of(*terms) == Add(*terms)


@QUICK
@given(NUMBERS, st.lists(st.sampled_from([*LEAVES[:9], *LEAVES[11:], sqrt(3), S(2) ** Rational(1, 3)])))
def test_products(number, factors):
    assert product(number, *factors) == Mul(number, *factors)


@QUICK
@given(PRODUCTS.filter(bool) | st.sampled_from(LEAVES), st.integers(-5, 5), st.sampled_from([1, 2]))
def test_powers(base, top, bottom):
    ours, theirs = power(base, Rational(top, bottom)), Pow(base, Rational(top, bottom))
    point = {a: 1.3, b: -0.7, x: 2.1}
    assert complex(ours.subs(point)) == pytest.approx(complex(theirs.subs(point)))
    assert ours == theirs or not base.is_Rational


@QUICK
@given(SUMS)
def test_functions(argument):
    assert exponential(argument) == exp(argument)
    assert pickle.loads(pickle.dumps(call(sympy.beta, a, argument))).args == (a, argument)


@pytest.mark.parametrize("z", [S(1), S(7), S.Half, Rational(9, 2), Rational(5, 3), S.Zero, -S.Half])
def test_gamma_at_numbers(z):
    assert call(gamma, z) == gamma(z)


@QUICK
@given(SUMS.filter(bool))
def test_exactly_one_of_an_expression_and_its_negative_looks_negative(expr):
    assert looks_negative(expr) != looks_negative(negative(expr))


@QUICK
@given(SUMS)
def test_contents(body):
    expr = sympy.Integral(body, (x, 0, n)) + body.subs(x, 1)
    assert symbols_of(expr) == expr.free_symbols
    assert atoms(expr, sympy.Function, Pow) == expr.atoms(sympy.Function, Pow)
    assert [holds(expr, thing) for thing in (a, log, pi)] == [expr.has(thing) for thing in (a, log, pi)]


@pytest.mark.parametrize(
    ("expr", "signs"),
    [
        (n - 1, POSITIVE | ZERO),
        (a - 2, POSITIVE),
        (b - 2, ANY),
        (1 - a - n, NEGATIVE),
        (2 * b - a, POSITIVE | ZERO),
        (x - 3, ZERO),
    ],
)
def test_signs_under_linear_facts_are_exact(expr, signs):
    known = (positive(n), positive(a - 2), nonnegative(b - a / 2), Condition(x - 3, "="))
    assert Facts(known, frozenset({n})).signs(expr) == signs


@pytest.mark.parametrize(
    ("gap", "signs"),
    [
        (exp((a - b) / n) - 1, NEGATIVE),
        (3 * exp(a * n) - 3 * exp(b * n), NEGATIVE),
        (exp(a * x) - exp(b * x), ANY),
        (log(b) - log(a), POSITIVE),
        (1 - (a / b) ** n, POSITIVE),
        (sympy.erfc(a) - sympy.erfc(b), POSITIVE),
        (sympy.sign(b) - sympy.sign(a), POSITIVE | ZERO),
    ],
)
def test_two_values_of_a_monotone_function_compare_as_their_arguments_do(gap, signs):
    assert Facts((positive(a), positive(b - a), positive(n))).signs(gap) == signs
