import math
from fractions import Fraction

import mpmath
import pytest
import sympy
from scipy import special
from sympy import Derivative, Integral, Piecewise, Product, Rational, S, Sum, Symbol, exp, gamma, log, oo, pi

from symbayes.algebra.build import Held
from symbayes.algebra.roots import Root, WholeRoot
from symbayes.algebra.statistics import Greatest, Least, Mean, Prod, Total
from symbayes.numeric.evaluate import approximate, evaluate
from symbayes.numeric.verdict import Unreliable

a, b, i, k, n, x = sympy.symbols("a b i k n x")
y = Symbol("y[i]")
POINT = {"a": Fraction(7, 3), "b": Fraction(5, 4), "x": Fraction(3, 10)}

OF_X = "exp log Abs sign floor ceiling sin cos tan asin acos atan sinh cosh tanh asinh atanh gamma loggamma"
OF_X += " factorial erf erfc erfi erfinv Ei LambertW harmonic"
OF_A_AND_X = "binomial beta lowergamma uppergamma besseli besselk besselj zeta polylog expint Max Min"


@pytest.mark.parametrize(
    "expr",
    [
        *(getattr(sympy, name)(x) for name in OF_X.split()),
        *(getattr(sympy, name)(a, x) for name in OF_A_AND_X.split()),
        sympy.polygamma(0, a) + sympy.polygamma(2, a),
        sympy.betainc(a, b, 0, x) + sympy.betainc_regularized(a, b, 0, 1 - x / 3),
        sympy.lowergamma(b, 9 * a) + sympy.uppergamma(-b, a),
        sympy.hyper([a, 1], [b], x) + sympy.lerchphi(x, 2, a),
        sympy.EulerGamma + sympy.Catalan * pi**a,
    ],
    ids=str,
)
def test_the_vocabulary_agrees_with_sympy(expr):
    expected = sympy.re(sympy.N(expr.subs({Symbol(name): Rational(v) for name, v in POINT.items()}), 40))
    assert abs(sympy.Float(evaluate(expr, POINT, 30), 40) - expected) <= 1e-29 * abs(expected)
    assert approximate(expr, POINT) == pytest.approx(float(expected), rel=1e-9)


@pytest.mark.parametrize(
    ("expr", "point", "expected"),
    [
        (gamma(a) / gamma(a + 1), {"a": 400}, 1 / 400),
        ((1 - sympy.erf(a)) * exp(a**2) + 1, {"a": 25}, special.erfcx(25) + 1),
        (log(1 + a) / a + 1, {"a": 1e-100}, 2),
        (gamma(a + 1) - a * gamma(a), {"a": 2.5}, 0),
        (gamma(Held(S(3001))) / gamma(Held(S(3000))), {}, 3000),
        (sympy.betainc_regularized(a, a, 0, x), {"a": 10**5, "x": 0.5}, 0.5),
        (sympy.uppergamma(a, x) / gamma(a), {"a": 10**5, "x": 100100}, special.gammaincc(1e5, 100100)),
        (sympy.floor(100 * x), {"x": Fraction(29, 100)}, 29),
        (Piecewise((1, x > a / 3), (2, True)), {"x": Fraction(1, 10), "a": Fraction(3, 10)}, 2),
        (Root(x**3 - a, x, S.Zero, oo), {"a": 2}, 2 ** (1 / 3)),
        (WholeRoot(x**2 - a, x, S.Zero, oo), {"a": 49}, 7),
        (Derivative(x * gamma(x), x, 2), {"x": 1}, special.psi(2) ** 2 + special.polygamma(1, 2)),
        (Product(1 + a / k, (k, 1, n)), {"a": 2, "n": 5}, 21),
    ],
    ids=str,
)
def test_digits_survive(expr, point, expected):
    assert float(evaluate(expr, point)) == pytest.approx(expected, rel=1e-13, abs=0)


def test_statistics():
    point = {"n": 4, "y": [1, 2, 2, 7]}
    values = [evaluate(kind(y, i, n), point) for kind in (Total, Mean, Prod, Greatest, Least)]
    assert values == [12, 3, 28, 7, 1]
    assert evaluate(Total((y - Mean(y, i, n)) ** 2, i, n), point) == 22
    assert evaluate(Total(i * y, i, n) + Symbol("y[4]"), point) == 46


@pytest.mark.parametrize(
    ("expr", "expected"),
    [
        (Integral(x ** Rational(-9, 10) * exp(-x), (x, 0, oo)), math.gamma(0.1)),
        (Integral(x * (1 - x) ** Rational(-9, 10), (x, 0, 1)), special.beta(2, 0.1)),
        (Integral(exp(-((x - 1000) ** 2) / 2), (x, -oo, oo)), math.sqrt(2 * math.pi)),
        (Integral(exp(-(x**2)), (x, -(10**15), oo)), math.sqrt(math.pi)),
        (Integral((S.Half + sympy.atan(x) / pi) ** 5 / (1 + x**2), (x, -oo, oo)), math.pi / 6),
        (Integral(sympy.cos(x) * exp(-(x**2)), (x, -oo, oo)), math.sqrt(math.pi) * math.exp(-1 / 4)),
        (Integral(sympy.Abs(x - 1), (x, 3, 0)), -2.5),
        (Integral(x - a, (x, 0, a), (a, 0, 1)), -1 / 6),
        (Sum(300**k / sympy.factorial(k), (k, 0, oo)), math.exp(300)),
        (Sum(1 / k**2, (k, 1, oo)), math.pi**2 / 6),
        (Sum((-1) ** k / sympy.factorial(k), (k, 0, oo)), math.exp(-1)),
        (Sum(exp(-(k**2)), (k, -oo, oo)), float(mpmath.jtheta(3, 0, math.exp(-1)))),
        (Sum(k, (k, 1, 10**6)), 500000500000),
    ],
    ids=str,
)
def test_integrals_and_sums(expr, expected):
    assert approximate(expr, {}) == pytest.approx(expected, rel=1e-11)


def test_an_integral_to_many_digits():
    with mpmath.workdps(50):
        assert abs(evaluate(Integral(exp(-x) * log(x), (x, 0, oo)), {}, 30) + mpmath.euler) < 1e-30


@pytest.mark.parametrize(
    "expr",
    [
        Integral(x / (1 + x**2), (x, -oo, oo)),
        Sum(2**k, (k, 0, oo)),
        Sum(1 / k, (k, 1, oo)),
        log(-a),
        (-a) ** b,
    ],
)
def test_what_has_no_real_value_is_nan(expr):
    assert math.isnan(approximate(expr, POINT))
    assert math.isnan(evaluate(expr, POINT))


def test_a_missing_value_is_named():
    with pytest.raises(Unreliable, match="b has no value"):
        evaluate(a + b, {"a": 1})


def test_far_tails_and_logarithms_near_one_keep_their_digits():
    u = sympy.Symbol("u")
    tail = evaluate(sympy.log(sympy.erf(2 * u) - sympy.erf(u)), {"u": 70})
    assert float(tail) == pytest.approx(-4900 - math.log(70 * math.sqrt(math.pi)), abs=1e-3)
    assert float(evaluate(sympy.log(sympy.zeta(u)), {"u": 326})) == pytest.approx(2.0**-326, rel=1e-12, abs=0)
    with pytest.raises(Unreliable):
        evaluate(sympy.erfinv(sympy.erf(u) / 2 + sympy.erf(2 * u) / 2), {"u": 70})
