"""No form, in any kind of number, accepts a value that is wrong; and each operation is what it says."""

import mpmath
import numpy as np
import pytest
import sympy
from flint import arb
from sympy.abc import a, b, x

from symbayes.algebra.conditions import positive
from symbayes.algebra.facts import Facts
from symbayes.export import special
from symbayes.export.balls import Data, precision
from symbayes.export.forms import normal
from symbayes.export.formula import Formula
from symbayes.export.function import NumericFunction
from symbayes.export.incomplete import bessel_k, beta_share, gamma_tail
from symbayes.export.series import hypergeometric

mp = mpmath.mp.clone()
mp.dps = 40


def call(function, *arguments):
    return function(*arguments, evaluate=False)


ELEMENTARY = (
    "exp log sqrt sin cos tan cot asin acos atan sinh cosh tanh asinh acosh atanh Abs sign floor ceiling"
)
EXPRESSIONS = [
    *(getattr(sympy, name)(a * x - b) for name in ELEMENTARY.split()),
    *(f(a * x - b) for f in (sympy.erf, sympy.erfc, sympy.erfinv, sympy.loggamma, sympy.digamma)),
    sympy.log(1 + a * x) - b * x,
    (1 - sympy.exp(-a * x)) / b,
    sympy.Max(a * x, b) - b,
    (a * x - b) ** 2 / x**3,
    b**a * x ** (a - 1) * sympy.exp(-b * x) / sympy.gamma(a),
    a * sympy.log(x) - (a + b) * sympy.log(1 + x) - sympy.log(call(sympy.beta, a, b)),
    call(sympy.lowergamma, a, b * x) / sympy.gamma(a),
    sympy.betainc_regularized(a, b, 0, x / (1 + x)),
]


def check(values, certain, exact):
    values, kept = np.broadcast_to(values, len(exact)), np.broadcast_to(certain, len(exact))
    np.testing.assert_allclose(values[kept].astype(float), np.array(exact)[kept], 1e-12, 1e-320)
    return kept.sum()


@pytest.mark.parametrize("expr", EXPRESSIONS, ids=str)
def test_every_accepted_value_is_right(expr):
    rng, formula = np.random.default_rng(0), Formula(normal(expr, Facts()), (x, a, b), ())
    branch, accepted = formula.branches[0], 0
    for reach in (0.5, 0.5, 2, 4, 8, 150):
        first, second = 10 ** rng.uniform(-reach, reach, 2)
        near = rng.choice([second / first, first / second, (second + 1) / first])
        points = near * (1 + rng.choice([-1, 1], 8) * 10 ** rng.uniform(-15, 0, 8))
        exact = [formula.rounded({"x": p, "a": first, "b": second}, Data({})) for p in points.tolist()]
        columns = points, np.full(8, first), np.full(8, second)
        for form in ("plain", "gathered"):
            for kind in (None, np.float64, np.longdouble):
                if kernel := branch.kernel(form, frozenset((x, a, b)), kind):
                    with np.errstate(all="ignore"):
                        values, certain = kernel.run(*(c.astype(kind or float) for c in columns))
                    accepted += check(values, certain, exact)
            short = branch.for_short(form, frozenset((x,)))
            with np.errstate(all="ignore"):
                values, certain = short(points, float(first), float(second)) if short else (0, False)
            check(values, certain, exact)
        singles = [formula.for_floats(p, first, second) for p in points]
        check([value or 0.0 for value in singles], [value is not None for value in singles], exact)
    assert accepted


@pytest.mark.parametrize(
    "expr",
    [
        call(sympy.besseli, a, x) + call(sympy.besselk, a, x) + call(sympy.besselj, a, x),
        sympy.zeta(2 + a, x) + sympy.zeta(2 + x) + sympy.harmonic(x) + sympy.polygamma(2, x),
        sympy.polylog(a, x / (1 + x)) + sympy.lerchphi(x / (1 + x), a, x),
        call(sympy.expint, a, x) + sympy.Ei(x) + sympy.erfi(x) + sympy.LambertW(x),
        call(sympy.uppergamma, -a, x) + sympy.betainc(a, -a, 0, x / (1 + x)),
        sympy.hyper((a,), (2 * a,), -x) + sympy.hyper((a, 1), (a + 2,), -x) + sympy.Catalan,
        sympy.hyper((a, a + x), (), -x),
        sympy.Integral(sympy.exp(-(b**2)) * b**a, (b, 0, x)),
    ],
    ids=str,
)
def test_functions_that_only_balls_compute_agree_with_sympy(expr):
    f = NumericFunction(expr, Facts((positive(a), positive(x))), "xa")
    expected = sympy.N(expr.subs({x: sympy.Rational(5, 4), a: sympy.Rational(3, 8)}), 20)
    assert f(1.25, 0.375) == pytest.approx(float(sympy.re(expected)), rel=1e-14)


@pytest.mark.parametrize(("order", "z"), [(250.5, 1e-3), (-300.25, 280), (201, 1e6)])
def test_bessel_k_at_a_large_order(order, z):
    with precision(128):
        found = bessel_k(arb(order), arb(z)).log()
    assert float(found) == pytest.approx(float(mp.log(mp.besselk(order, z))), rel=1e-15)


def test_an_endless_series_at_one_agrees_with_gauss():
    # The pair of 7s cancels, and leaves Gauss's sum.
    with precision(128):
        found = hypergeometric([arb(1.5), arb(2.25), arb(7)], [arb(6.5), arb(7)], arb(1), {})
    assert found.rel_accuracy_bits() > 60
    assert float(found) == pytest.approx(float(mp.gammaprod([6.5, 2.75], [5, 4.25])), rel=1e-15)


def tail_by_quadrature(log_density, start, width):
    scale = log_density(start)
    return mp.exp(scale) * abs(
        mp.quad(lambda t: mp.exp(log_density(t) - scale), mp.linspace(start, start + width, 9))
    )


@pytest.mark.parametrize("shape", [300.5, 1e4, 1e8, 1e14])
def test_incomplete_functions_hold_at_any_shape(shape):
    s, sd = mp.mpf(shape), shape**0.5
    point, share = shape - 5 * sd, 0.25 + 1 / sd
    lower = tail_by_quadrature(lambda t: (s - 1) * mp.log(t) - t - mp.loggamma(s), mp.mpf(point), -9 * sd)
    upper = tail_by_quadrature(
        lambda t: (s - 1) * mp.log(t) + (3 * s - 1) * mp.log(1 - t) - mp.log(mp.beta(s, 3 * s)),
        mp.mpf(share),
        2 / sd,
    )
    with precision(160):
        found = gamma_tail(arb(shape), arb(point), upper=False)
        other = beta_share(3 * arb(shape), arb(shape), 1 - arb(share), arb(share))
    assert [float(found), float(other)] == pytest.approx([float(lower), float(upper)], rel=1e-14, abs=0)


def test_scipys_incomplete_functions_stay_within_their_gains():
    rng, m = np.random.default_rng(0), special.SCALARS
    for _ in range(150):
        p, q = (float(rng.choice([v, np.ceil(v)])) for v in 10 ** rng.uniform(-2, 7, 2))
        z = rng.normal() * rng.choice([1, 5])
        point = float(p * np.exp(z / (1 + p) ** 0.5))
        share = float(1 / (1 + q / p * np.exp(z * min(2, (1 / p + 1 / q) ** 0.5))))
        with precision(200):
            pairs = [
                (special.gamma_p(m, p, point), gamma_tail(arb(p), arb(point), upper=False)),
                (
                    special.beta_i(m, p, q, share, 1 - share),
                    beta_share(*map(arb, (p, q, share)), 1 - arb(share)),
                ),
            ]
            gains = special.gamma_gain(m, p, point, -1), special.beta_gain(m, p, q, share, 1 - share)
            for (value, ball), units in zip(pairs, (4 * gains[0] + 150, 7 * gains[1] + 700), strict=True):
                assert not abs(value - float(ball)) > units * 2.0**-53 * value
