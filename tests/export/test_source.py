import shutil
import subprocess
from functools import cache

import numpy as np
import pytest

import symbayes as sb
from symbayes.cli.main import main

CASES = [
    (("X ~ Gamma(a, rate=b)", "pdf(X, x)"), ([-1, 0, 200], 200, 1)),
    (("X ~ Beta(a, b)", "logpdf(X, x)"), (0, 1, [2, 3.5])),
    (("X ~ Uniform(a, b)", "pdf(X, x)"), ([0, 2, 2.5], 1, 3)),
    (("X ~ Binomial(n, p)", "pdf(X, k)"), ([0, 2.5, 3], 10, [0, 0.3, 0.3])),
    (("X ~ Binomial(n, p)", "cdf(X, k)"), ([-1, 2.5, 10], 10, 0.3)),
    (("X ~ Normal(m, sd=s)", "cdf(X, x)"), ([-30, 1], 0, 1)),
    (("X ~ Normal(m, sd=s)", "quantile(X, q)"), ([1e-30, 0.9], 0, 1)),
    (("X ~ HalfNormal(sd=s)", "cdf(X, x)"), ([1e-20, 1], 2)),
    (("X ~ Gamma(a, rate=b)", "quantile(X, q)"), ([0.01, 0.9], 2.5, 2)),
    (("X ~ Poisson(lambda)", "quantile(X, q)"), ([0.01, 0.9], 2.5)),
    (("X ~ Gamma(size, rate=root)", "entropy(X)"), (2.5, 2)),
    (("X ~ Beta(6501, 3501)", "pdf(X, x)"), ([0.64, 0.65],)),
    (("theta ~ Dirichlet([a[1], a[2], a[3]])", "E[theta[1]]"), ([1, 2, 5],)),
    (("lam ~ Gamma(a, rate=b)", "y[i] ~ Poisson(lam), i = 1..n", "E[lam | y]"), (1, 2, [3, 1, 4])),
]
derive = cache(sb.derive)


def in_python(derivation):
    scope = {}
    exec(derivation.source("python"), scope)
    return scope["f"]


@pytest.mark.parametrize(("problem", "arguments"), CASES)
def test_the_python_text_agrees_with_the_numeric_function(problem, arguments):
    derivation = derive(*problem)
    np.testing.assert_allclose(
        in_python(derivation)(*arguments), derivation.numeric()(*arguments), rtol=1e-10
    )


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
def test_the_r_text_agrees_with_the_numeric_function(tmp_path):
    calls = []
    for problem, arguments in CASES:
        given = ", ".join(f"c({', '.join(map(str, np.ravel(argument)))})" for argument in arguments)
        calls.append(f'{derive(*problem).source("r")}\ncat(sprintf("%.17g", f({given})), "\\n")')
    (script := tmp_path / "all.R").write_text("\n".join(calls), "utf-8")
    run = subprocess.run(["Rscript", script], capture_output=True, text=True, check=True, timeout=60)
    assert run.stderr == ""
    for (problem, arguments), line in zip(CASES, run.stdout.splitlines(), strict=True):
        expected = np.ravel(derive(*problem).numeric()(*arguments))
        np.testing.assert_allclose(list(map(float, line.split())), expected, rtol=1e-10, err_msg=str(problem))


def test_the_text_enforces_its_conditions():
    with pytest.raises(ValueError, match="a > 2"):
        in_python(sb.derive("X ~ InverseGamma(a, scale=b)", "Var[X]"))(1.5, 1)


def test_a_parameter_inside_a_statistic_is_not_paired_with_the_data():
    f = in_python(sb.derive("y[i] ~ Cauchy(m, 1), i = 1..n", "loglikelihood(m)"))
    assert f(y=[1, 2], m=1) == pytest.approx(-np.log(2))
    with pytest.raises(ValueError, match=r"m\.size == 1"):
        f(y=[1, 2], m=[1, 2])


def test_a_function_that_the_language_lacks_is_named():
    with pytest.raises(sb.InputError, match="no zeta in base R"):
        sb.derive("p(k) ∝ k^(-s), k = 1..oo", "s > 1", "normalizer(k)").source("r")


def test_a_formula_that_floats_cannot_follow_is_refused():
    with pytest.raises(sb.Refuted, match="numeric"):
        sb.derive("X ~ Truncated(Exponential(1e-9), 0, c)", "Var[X]").source("python")


def test_the_command_writes_a_function_for_each_question(capsys):
    assert main(["derive", "X ~ Gamma(a, rate=b)", "E[X]", "Var[X]", "--format", "python"]) == 0
    scope = {}
    exec(capsys.readouterr().out, scope)
    assert (scope["f1"](6, 2), scope["f2"](6, 2)) == (3, 1.5)
