import re
import shutil
import subprocess

import pytest

import symbayes as sb
from symbayes.cli.main import main
from symbayes.display.render import standalone

TEST = ("P(D) = 0.02", "P(T | D) = 0.90", "P(not T | not D) = 0.95", "P(D | T)")
COIN = ("theta ~ Beta(1, 1)", "y[i] ~ Bernoulli(theta), i = 1..n", "y = [1, 0, 1]", "p(theta | y)")


def rows(problem, kind=None, **values):
    lines = sb.derive(*problem).table(kind, **values).text().splitlines()
    return [re.split(" {3,}", line.strip()) for line in lines if line.startswith("  ") and "─" not in line]


def test_the_three_tables_of_a_diagnostic_test():
    assert rows(TEST)[1] == ["D", "0.02", "0.90", "0.018", "0.2687"]
    assert rows(TEST, "frequencies")[-1] == ["Total", "67", "933", "1000"]
    assert rows(TEST, "rates")[2] == ["Dᶜ", "0.05", "0.95", "1"]


def test_masses_are_fractions_where_those_are_simple():
    expected = [["x", "P(X = x)"], ["0", "1/8"], ["1", "3/8"], ["2", "3/8"], ["3", "1/8"]]
    assert rows(("X ~ Binomial(3, 1/2)", "p(X)")) == expected


def test_several_values_of_a_parameter_give_a_column_each():
    found = rows(("X ~ Poisson(lam)", "p(X)"), lam=[1, 2], x="0..1")
    assert found == [["x", "λ = 1", "λ = 2"], ["0", "0.3679", "0.1353"], ["1", "0.3679", "0.2707"]]


def test_a_likelihood_keeps_its_constant_even_below_the_range_of_floats():
    problem = ("y ~ Binomial(2000, theta)", "y = 2000", "mle(theta)")
    assert rows(problem, theta=[0.5, 0.75])[1] == ["0.50", "8.710 × 10⁻⁶⁰³"]
    assert rows(("y ~ Binomial(2, theta)", "y = 1", "likelihood(theta)"), theta="1/3")[1] == ["1/3", "4/9"]


def test_a_likelihood_from_summaries_says_that_its_constant_is_missing():
    problem = ("y[i] ~ Poisson(lam), i = 1..3", "sum(y) = 6", "likelihood(lam)")
    assert rows(problem)[0] == ["λ", "L(λ), up to a constant"]


def test_a_long_table_is_folded_with_each_value_beside_its_own_point():
    found = rows(("X ~ Poisson(m)", "Var[X]"), m="1..25")
    assert found[1] == ["1", "1", "10", "10", "19", "19"] and found[-1] == ["9", "9", "18", "18"]


def test_updates_take_a_sample_value_by_value():
    assert [row[1] for row in rows(COIN)[1:]] == ["Beta(1, 1)", "Beta(2, 1)", "Beta(2, 2)", "Beta(3, 2)"]
    assert rows(COIN, n=[3])[1] == ["n = 3", "Beta(3, 2)", "0.6000", "0.2000"]


def test_updates_start_where_an_improper_prior_has_become_proper():
    problem = ("p(r) ∝ 1/r, r > 0", "y[i] ~ Exponential(r), i = 1..n", "y = [1, 2]", "p(r | y)")
    assert [row[:2] for row in rows(problem)[1:]] == [
        ["n = 1", "Exponential(rate = 1)"],
        ["n = 2", "Gamma(2, rate = 3)"],
    ]


def test_a_fact_sheet_gives_conditions_and_says_what_does_not_exist():
    assert dict(rows(("X ~ InverseGamma(a, scale=b)", "p(X)")))["Mean"] == "b/(a − 1), for a > 1"
    assert dict(rows(("X ~ Cauchy(0, 1)", "p(X)")))["Mean"] == "does not exist"


@pytest.mark.parametrize(
    ("kind", "values", "message"),
    [
        ("pie", {}, "The kinds are"),
        ("values", {}, "Give values to lam"),
        ("bayes", {}, "Bayes' rule"),
        (None, {"mu": 1}, "no letter mu"),
        (None, {"lam": -1}, "not allowed"),
        (None, {"lam": "1,5e"}, "no value"),
        (None, {"lam": float("nan")}, "no value"),
        (None, {"lam": []}, "at least one"),
        (None, {"lam": "2..1"}, "upwards"),
        (None, {"lam": 1, "x": "0..1e99"}, "over 2000"),
        (None, {"lam": 1, "x": range(10**12)}, "over 2000"),
    ],
)
def test_a_table_that_cannot_be_made_says_why(kind, values, message):
    with pytest.raises(sb.InputError, match=message):
        sb.derive("X ~ Poisson(lam)", "p(X)").table(kind, **values)


def test_the_command_prints_a_table_in_each_format(capsys):
    assert main(["derive", "--table", *TEST, "--kind", "frequencies", "--format", "latex"]) == 0
    assert "\\midrule\nTotal & $67$ & $933$ & $1000$ \\\\\n\\bottomrule" in capsys.readouterr().out
    main(["derive", "X ~ Poisson(m)", "Var[X]", "--table", "--for", "m=1,2", "--format", "markdown"])
    assert capsys.readouterr().out.endswith("| $1$ | $1$ |\n| $2$ | $2$ |\n")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_long_and_wide_tables_fit_the_page(tmp_path):
    sheets = [
        sb.derive("y ~ Binomial(100, theta)", "y = 65", "mle(theta)").table(theta="0.001..0.999 by 0.004"),
        sb.derive("X ~ Poisson(lam)", "p(X)").table(lam="1..9", x="0..60"),
        sb.derive("X ~ Normal(0, 1)", "cdf(X, x)").table(x="-1.0..1.0"),
        sb.derive("theta ~ Beta(a, b)", *COIN[1:]).table(),
        *(sb.derive(f"X ~ {law}", "p(X)").table() for law in ("Beta(a, b)", "LogNormal(m, sd=s)", "F(c, d)")),
    ]
    (tmp_path / "a.tex").write_text(standalone("\n\n".join(sheet.latex() for sheet in sheets)), "utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-draftmode", "a.tex"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace", timeout=60)
    assert run.returncode == 0 and "Overfull" not in run.stdout, run.stdout[-1500:]
