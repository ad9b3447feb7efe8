"""The working of a posterior reads as a lecturer would write it."""

import re
import shutil
import subprocess

import pytest

import symbayes as sb
from symbayes.display.render import standalone
from symbayes.questions.printing import together

POISSON = ("lam ~ Gamma(a, rate=b)", "y[i] ~ Poisson(lam), i = 1..n", "p(lam | y)", "E[lam | y]")
NORMAL = ("mu ~ Normal(mu0, sd=tau0)", "y[i] ~ Normal(mu, sd=sigma), i = 1..n", "p(mu | y)")
BINOMIAL = ("q ~ Beta(a, b)", "y ~ Binomial(n, q)", "z ~ Binomial(m, q)", "p(y)", "p(z | y)")
BOTH = ("v ~ InverseGamma(a, scale=b)", "mu ~ Normal(m, var=v/k)", "y[i] ~ Normal(mu, var=v), i = 1..n")


def working(*items):
    return " ".join(together(sb.derive_all(*items, check=False), "text").split())


def in_order(text, *phrases):
    return re.search(".*".join(map(re.escape, phrases)), text) is not None


def test_a_posterior_and_its_mean_name_the_family_once():
    text = working(*POISSON)
    assert text.count("This is the kernel") == text.count("Bayes' rule") == 1
    assert in_order(text, "λ | y ~ Gamma(a + nȳ, b + n)", "weighted average", "counts as b observations")


def test_the_square_is_named_and_then_completed():
    phrases = ("collect in μ", "1/τ_n² = 1/τ₀² + n/σ²", "complete the square", "Normal(μ_n, τ_n²)")
    assert in_order(working(*NORMAL), *phrases)


def test_a_prediction_is_stated_once():
    text = working(*BINOMIAL)
    assert text.count("We use the beta integral") == text.count("z | y ~") == 1
    assert in_order(text, "y ~ BetaBinomial(n, a, b)", "a_n = a + y", "BetaBinomial(m, a + y, b + n − y)")


def test_two_unknowns_are_worked_in_short_names():
    text = working(*BOTH, "p(mu | y)")
    assert in_order(text, "k_n = k + n", "Normal(m_n, v/k_n)", "InverseGamma(a_n, b_n)", "StudentT(2a_n, m_n")
    assert "ȳ²" not in text


def test_a_result_alone_holds_no_abbreviation():
    statements = ("r ~ Pareto(a, scale=c)", "y[i] ~ Uniform(0, r), i = 1..n", "z ~ Uniform(0, r)")
    assert "a_n" not in sb.derive(*statements, "p(z | y)", check=False).text(result_only=True)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_the_working_compiles_with_no_overfull_line(tmp_path):
    problems = (POISSON, NORMAL, BINOMIAL, (*BOTH, "p(mu | y)", "p(y)"))
    body = "\n\n".join(together(sb.derive_all(*items, check=False), "latex") for items in problems)
    (tmp_path / "working.tex").write_text(standalone(body), "utf-8")
    command = ("pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-draftmode", "working.tex")
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace", timeout=120)
    assert run.returncode == 0 and "Overfull" not in run.stdout, run.stdout[-1500:]
