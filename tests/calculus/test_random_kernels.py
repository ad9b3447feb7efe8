"""Random kernels, put through random substitutions, against quadrature and direct summation."""

import math

import sympy
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st
from sympy import Abs, Rational, S, binomial, exp, factorial, gamma, log, oo

from symbayes.algebra.conditions import Support, positive
from symbayes.algebra.facts import Facts
from symbayes.calculus.integrate import Divergent, Unsolved, integrate
from symbayes.display.tree import Across
from symbayes.numeric.evaluate import approximate, evaluate

x, a, b, m = sympy.symbols("x a b m")
FACTS = Facts((positive(a), positive(b)))

sizes = st.sampled_from([S.One, S(2), S.Half, S(3), Rational(3, 2), Rational(2, 3), a, b, a + 1])
shifts = st.sampled_from([S.Zero, S.Zero, S.One, S.NegativeOne, S(2), Rational(-1, 2), m, a])
exponents = st.sampled_from(
    [*map(S, (1, 2, 3, -1, -2, -3)), *(Rational(n, 2) for n in (1, -1, 3, -3)), a - 1, -b]
)
points = st.fixed_dictionaries(
    {
        "a": st.sampled_from([0.625, 1.0, 1.375, 2.0, 3.25]),
        "b": st.sampled_from([0.375, 1.0, 1.375, 2.0, 4.5]),
        "m": st.sampled_from([-1.25, 0.0, 0.375, 1.0, 2.5]),
    }
)


def power(base, exponent):
    return base**exponent if exponent.is_Integer else Abs(base) ** exponent


factors = st.one_of(
    st.builds(lambda p: power(x, p), exponents),
    st.builds(lambda c, p: power(x + c, p), shifts, exponents),
    st.builds(lambda p: power(1 - x, p), exponents),
    st.builds(lambda c, p: (c + x**2) ** p, sizes, exponents),
    st.builds(lambda c: exp(-c * x), sizes),
    st.builds(lambda c, d: exp(-c * (x - d) ** 2), sizes, shifts),
    st.builds(lambda c, d: exp(-c * Abs(x - d)), sizes, shifts),
    st.builds(lambda c: exp(-c / Abs(x)), sizes),
    st.builds(lambda c, s, p: power(exp(c * x) + s, p), sizes, st.sampled_from([1, -1, 2]), exponents),
    st.builds(
        lambda f, c, d: f(c * x + d), st.sampled_from([sympy.sin, sympy.cos, sympy.erf]), sizes, shifts
    ),
    st.sampled_from([log(Abs(x)), log(1 + x**2), sympy.atan(x), 1 / sympy.cosh(x), sympy.Max(x, 1)]),
)
substitutions = st.one_of(
    st.just(x),
    st.just(x),
    st.builds(lambda c, d: (x - d) / c, sizes, shifts),
    st.sampled_from([x**2, -x, 1 / x, exp(-x), x**3]),
)
ranges = st.sampled_from(
    [
        (0, oo),
        (-oo, oo),
        (0, 1),
        (0, oo),
        (1, oo),
        (-1, 1),
        (0, a),
        (b, oo),
        (1, 2),
        (-oo, m),
        (-2, -1),
        (-1, 3),
    ]
)

weights = st.one_of(
    st.builds(lambda c: (c / (c + 1)) ** x, sizes),
    st.builds(lambda c: c**x / factorial(x), sizes),
    st.builds(lambda c: binomial(30, x) * c**x, sizes),
    st.builds(lambda c: gamma(x + c) / factorial(x), sizes),
    st.builds(lambda c, d: gamma(x + c) / gamma(x + c + d + 1), sizes, sizes),
    st.builds(lambda c, p: (x + c) ** p, sizes, exponents),
    st.builds(lambda c: x - c, shifts),
    st.sampled_from(
        [x, x**2, 1 / factorial(x + 1), (-1) ** x, Abs(x - 3), sympy.Min(x, 2), 1 / factorial(2 * x)]
    ),
)
runs = st.sampled_from([(0, oo), (1, oo), (0, oo), (2, oo), (15, oo), (0, 30), (1, 30), (0, 27), (3, 29)])


def refute(body, support, point):
    """Fail if the engine's answer, or its claim that there is none, disagrees with the numbers."""
    definition = Across(body, x, support).expr
    try:
        worked = integrate(body, x, support, FACTS, fallback=False)
    except Unsolved:
        assume(False)
    except Divergent as reason:
        size = approximate(Across(Abs(body, evaluate=False), x, support).expr, point)
        assert not 0 < size < math.inf, reason
        return
    assume(all(evaluate(need.relational(), point) for need in worked.needs))
    expected = approximate(definition, point)
    assume(not math.isnan(expected))
    value = float(evaluate(worked.value, point))
    if not math.isclose(value, expected, rel_tol=1e-7, abs_tol=1e-9):
        assert math.isclose(value, evaluate(definition, point, 20), rel_tol=1e-9, abs_tol=1e-12), worked.value


seeded = settings(
    max_examples=40, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)


@seeded
@given(st.lists(factors, min_size=1, max_size=3), substitutions, ranges, points)
def test_quadrature_refutes_no_integral(chosen, inner, ends, point):
    body = sympy.Mul(*chosen).xreplace({x: inner}) * inner.diff(x)
    refute(body, Support(*map(S, ends)), point)


@seeded
@given(st.lists(weights, min_size=1, max_size=3), runs, points)
def test_summation_refutes_no_sum(chosen, ends, point):
    refute(sympy.Mul(*chosen), Support(*map(S, ends), discrete=True), point)
