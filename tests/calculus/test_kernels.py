"""Every kernel in the table has a closed form by the rules, and every line on the way equals it."""

import math

import pytest
import sympy

from symbayes.algebra.rational import cancel
from symbayes.calculus.integrate import integrate
from symbayes.display.step import Chain
from symbayes.display.tree import Across, expression
from symbayes.numeric.evaluate import approximate, evaluate


def in_pairs(series):
    """An alternating series from 0, as one of positive terms."""
    (k,), term = series.variables, series.function
    if not term.has((-1) ** k):
        return series
    size = term / (-1) ** k
    return sympy.Sum(size.subs(k, 2 * k) - size.subs(k, 2 * k + 1), *series.limits)


def number(shown, point):
    expr = expression(shown)
    # Square brackets stand for the integral of a derivative, whose terms may converge only together.
    sums = [f.function for f in expr.atoms(sympy.Integral) if f.function.is_Add]
    expr = expr.xreplace({terms: cancel(terms) for terms in sums})
    expr = expr.xreplace({series: in_pairs(series) for series in expr.atoms(sympy.Sum)})
    quick = approximate(expr, point) if expr.has(sympy.Integral, sympy.Sum) else math.nan
    return float(evaluate(expr, point, 10)) if math.isnan(quick) else quick


def test_the_value_and_each_line_equal_the_definition(row):
    (body, x, support, facts), point = row.posed()
    worked = integrate(body, x, support, facts, fallback=False)
    assert all(evaluate(need.relational(), point) for need in worked.needs)
    assert worked.lines[-1].right == worked.value
    assert not worked.value.has(sympy.Integral, sympy.Sum, sympy.Derivative)
    expected = pytest.approx(number(Across(body, x, support), point), rel=1e-6, abs=1e-9)
    for line in worked.lines:
        assert number(line.right, point) == expected, line.reason


@pytest.mark.parametrize(
    ("kernel", "span"),
    [
        ("x**(a-1)*exp(-b*x)*log(x)**2", "0,oo"),
        ("x*exp(-x**2/2)*erf(c*x)", "0,oo"),
        ("x*exp(-x**2)*besseli(0,c*x)", "0,oo"),
    ],
)
def test_a_lemma_in_the_preamble_is_true_line_by_line(work, kernel, span):
    point = {"a": 2.5, "b": 1.25, "c": 0.75, "h": 0.25, "t": 2, "x": 0.5}
    chains = [step for step in work(kernel, span).preamble if isinstance(step, Chain)]
    assert chains
    for chain in chains:
        expected = number(chain.left, point)
        assert all(math.isclose(number(line.right, point), expected, rel_tol=1e-6) for line in chain.lines)
