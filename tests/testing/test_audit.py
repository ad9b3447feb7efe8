import math
import runpy
import subprocess
import sys
from collections import namedtuple
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special, stats

import symbayes as sb
from symbayes.testing import Fault, assert_agrees, assert_holds, audit

GAMMA = "X ~ Gamma(a, rate=b)"
LIBRARIES = runpy.run_path(str(Path(__file__).parents[2] / "derivations" / "library_audit.py"))


@cache
def posterior():
    return sb.derive("h ~ Gamma(a, rate=b)", "y[i] ~ Poisson(h), i = 1..n", "p(h | y)")


@dataclass(slots=True)
class Update:
    beta: float
    alpha: float
    note: str = "gamma"


@pytest.mark.parametrize(
    "wrap",
    [
        lambda a, b: np.array([a, b]),
        lambda a, b: {"rate": b, "shape": a},
        lambda a, b: {"shape": a, "scale": 1 / b, "n": 3},
        lambda a, b: {"a_n": a, "b_n": b},
        lambda a, b: Update(b, a),
        lambda a, b: SimpleNamespace(post_shape=a, post_mean=a / b),
        namedtuple("Pair", "first second"),
        lambda a, b: stats.gamma(a, scale=1 / b),
    ],
)
def test_a_posterior_may_be_returned_in_any_usual_form(wrap):
    assert_agrees(lambda a, b, y: wrap(a + sum(y), b + len(y)), posterior(), examples=10)
    assert not audit(lambda a, b, y: wrap(a + sum(y), b + 1), posterior(), examples=4)


def test_a_function_that_takes_the_variable_is_compared_with_the_density():
    assert_agrees(
        lambda h, a, b, y: stats.gamma.pdf(h, a + sum(y), scale=1 / (b + len(y))), posterior(), examples=20
    )


def test_data_come_as_lists_or_as_arrays_whichever_the_code_needs():
    assert_agrees(lambda a, b, y: (sum([a] + y), b + len(y)), posterior(), examples=10)  # noqa: RUF005
    assert_agrees(lambda a, b, y: (a + sum(y), b + len(2 * y)), posterior(), examples=10)


def test_arguments_are_matched_by_name_in_any_kind_of_signature():
    assert_agrees(lambda b, /, *, a, unused=None: a / b, GAMMA, "E[X]")
    assert_agrees(lambda **given: given["a"] / given["b"], GAMMA, "E[X]")
    assert_agrees(partial(lambda k, lambda_: k * lambda_, 1), "X ~ Poisson(lambda)", "E[X]")
    assert_agrees(lambda m, b, a: m / b + 0 * a, GAMMA, "a = 2", "m = a/b", "Var[X]")
    assert_agrees(lambda a, b: {"mean": a / b, "var": a / b**2}, GAMMA, "E[X]", "Var[X]")
    assert_agrees(
        lambda d, s, f: d * s / (d * s + (1 - d) * f),
        "P(D) = d",
        "P(T | D) = s",
        "P(T | not D) = f",
        "P(D | T)",
    )


def test_other_spellings_of_a_name_serve():
    assert_agrees(lambda λ, θ: λ * θ, "X ~ Gamma(lambda, scale=theta)", "E[X]", examples=5)
    assert_agrees(lambda x, n, p: stats.binom.pmf(x, n, p), "X ~ Binomial(n, p)", "p(X)", examples=5)


def test_a_tie_may_be_broken_either_way():
    assert_agrees(lambda m: math.ceil(m) - 1, "X ~ Poisson(m)", "mode(X)")


def test_a_truncation_far_out_in_a_tail_is_no_everyday_case():
    def mean(a, b, c):
        return a / b * (1 - special.gammainc(a + 1, b * c)) / (1 - special.gammainc(a, b * c))

    assert_agrees(mean, "X ~ Truncated(Gamma(a, rate=b), c, oo)", "E[X]")
    assert not audit(lambda a, b, c: mean(a, b, c) + c, "X ~ Truncated(Gamma(a, rate=b), c, oo)", "E[X]")


def test_an_argument_annotated_int_is_drawn_whole():
    def erlang(x: float, a: int, b: float) -> float:
        return b**a * x ** (a - 1) * math.exp(-b * x) / math.factorial(a - 1)

    assert_agrees(erlang, GAMMA, "x > 0", "pdf(X, x)")


def test_only_values_at_which_the_quantity_exists_are_drawn_over_orders_of_magnitude():
    seen = []
    assert_agrees(lambda a, b: seen.append((a, b)) or b / (a - 1), "X ~ InverseGamma(a, scale=b)", "E[X]")
    shapes, scales = zip(*seen, strict=True)
    assert min(shapes) > 1
    assert max(scales) / min(scales) > 300


def test_raising_outside_the_support_is_an_answer_but_inside_it_is_a_fault():
    report = audit(lambda x, b: math.log(b) - b * x + 0 * math.log(x), "X ~ Exponential(b)", "logpdf(X, x)")
    assert report
    assert report.refused > 5
    with pytest.raises(AssertionError, match="raises   ZeroDivisionError") as failure:
        assert_agrees(lambda a, b: a / b * ((a - 1) / (a - 1)), GAMMA, "E[X]")
    assert isinstance(failure.value.__cause__, ZeroDivisionError)


def test_overflow_and_single_precision_are_no_fault_by_default():
    def mass(k, r, p):
        return special.gamma(k + r) / special.gamma(r) / special.factorial(k) * p**r * (1 - p) ** k

    report = audit(mass, "X ~ NegativeBinomial(r, p)", "k >= 0", "pdf(X, k)")
    assert report
    assert report.excused
    assert_agrees(lambda a, b: np.float32(a) / np.float32(b), GAMMA, "E[X]")


def test_a_function_that_is_always_excused_or_returns_no_number_does_not_pass():
    assert not audit(lambda a: math.exp(1000 + a), GAMMA, "E[X]")
    assert "should be 1 number(s): E[X]" in str(audit(lambda a: None, GAMMA, "E[X]"))


def test_the_counterexample_is_plain_and_reproduces():
    def variance(a, b):
        return a / b

    report = audit(variance, GAMMA, "Var[X]")
    example = report.counterexample
    assert example.call == "variance(a=1.0, b=2.0)"
    assert (example.got, example.expected) == ({"Var[X]": 0.5}, {"Var[X]": 0.25})
    assert audit(variance, GAMMA, "Var[X]") == report


@settings(derandomize=True, database=None, deadline=None, max_examples=2)
@given(st.integers(2, 5))
def test_an_audit_runs_inside_a_property_test(factor):
    assert audit(lambda a, b: factor * a / b, GAMMA, "E[X]").fault is Fault.CONSTANT


def test_unusable_input_says_what_to_do():
    with pytest.raises(sb.InputError, match="takes shape, but the problem's names are: a, b"):
        audit(lambda shape, b: shape / b, GAMMA, "E[X]")
    with pytest.raises(sb.InputError, match="use assert_holds"):
        audit(lambda a: a, GAMMA, "E[X] = a/b")
    with pytest.raises(sb.InputError, match="drops constants"):
        audit(lambda h: h, "y ~ Poisson(h)", "likelihood(h)")
    with pytest.raises(sb.InputError, match="Give a function"):
        audit(GAMMA, GAMMA, "E[X]")


def test_a_missing_extra_says_what_to_install():
    code = "import sys; sys.modules['hypothesis'] = None; import symbayes.testing"
    assert (
        'pip install "symbayes[testing]"'
        in subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
    )


def test_claims_in_the_notation():
    assert_holds("X ~ Beta(a, b)", "m = a/(a + b)", "Var[X] = m*(1 - m)/(a + b + 1)")
    assert_holds(GAMMA, "E[log(X)] <= log(E[X])")
    with pytest.raises(AssertionError, match=r"(?s)At a = .*derived Var\[X\] is a/b².*exponent of b"):
        assert_holds(GAMMA, "Var[X] = a*b^2")
    with pytest.raises(sb.InputError, match="is a question"):
        assert_holds(GAMMA, "Var[X]")


def test_claims_in_sympy():
    x = sympy.Symbol("x")
    assert_holds(x > 0, sympy.Eq(sympy.sqrt(x**2), x))
    assert_holds(x > -1, sympy.log(1 + x) <= x)
    with pytest.raises(AssertionError, match="At x = -"):
        assert_holds(sympy.Eq(sympy.sqrt(x**2), x))
    with pytest.raises(AssertionError, match="not decided"):
        assert_holds(sympy.Ne(sympy.exp(x), x))


def test_the_fault_in_conjugate_models_is_found_with_no_hint():
    pytest.importorskip("conjugate")
    reports = LIBRARIES["conjugate_audits"]()
    assert reports["poisson_gamma"]
    assert reports["exponential_gamma"].diagnosis == "It is right with the arguments x_total and n swapped."


@pytest.mark.parametrize("family", ["Weibull(c, scale=s)", "Geometric(p)"])
def test_scipy_passes_by_default(family):
    assert [str(report) for report in LIBRARIES["scipy_audits"](family, examples=30) if not report] == []
