import io
import json
import os
import subprocess
import sys

import pytest

from symbayes.cli import derive
from symbayes.cli.main import main

GAMMA = "X ~ Gamma(a, rate=b)"
COMMAND = [sys.executable, "-m", "symbayes"]


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        return main(["derive", *arguments]), *capsys.readouterr()

    return run


@pytest.mark.parametrize(
    ("items", "status"),
    [
        ([GAMMA, "E[X]"], 0),
        ([GAMMA, "E[X] = a/b"], 0),
        ([GAMMA, "E[X] = a*b"], 1),
        (["X ~ Cauchy(0, 1)", "E[X]"], 1),
        (["y ~ Binomial(3, p)", "y = 4", "mle(p)"], 1),
        ([GAMMA], 2),
        (["X ~ Gama(a, b)", "E[X]"], 2),
        (["--file", "absent.txt"], 2),
        ([], 2),
    ],
)
def test_exit_status(run, items, status):
    assert run(*items)[0] == status


def test_options_may_stand_between_the_items(run):
    assert run(GAMMA, "--brief", "E[X]") == run("--brief", GAMMA, "E[X]")


def test_formats(run):
    assert r"\frac{a}{b}" in run(GAMMA, "E[X]", "--format", "latex")[1]
    assert "$" in run(GAMMA, "E[X]", "--format", "markdown")[1]
    assert run(GAMMA, "E[X]", "--standalone")[1].rstrip().endswith(r"\end{document}")
    assert len(run(GAMMA, "E[X]", "--result-only")[1]) < len(run(GAMMA, "E[X]")[1]) / 2


def test_a_failed_question_leaves_the_others_answered(run):
    status, out, _ = run("X ~ Cauchy(0, 1)", "E[X]", "median(X)", "--json")
    failed, answered = json.loads(out)
    assert (status, failed["error"]) == (1, "Undefined")
    assert "error" not in answered


def test_a_problem_file_with_a_column_of_data(run, tmp_path):
    (tmp_path / "birds.txt").write_text("lam ~ Gamma(2, rate=1)  # prior\ny[i] ~ Poisson(lam), i = 1..n\n")
    (tmp_path / "birds.csv").write_text("site;count\na;3\nb;1\nc;5\n")
    assert run("--file", "birds.txt", "--data", "y=birds.csv:count", "E[lam | y] = 11/4")[0] == 0


def test_an_error_in_a_file_gives_its_line(run, tmp_path):
    (tmp_path / "problem.txt").write_text("# one\n\nX ~ Gama(a, b)\nE[X]\n")
    status, out, err = run("--file", "problem.txt")
    assert (status, out) == (2, "")
    assert err.startswith("symbayes: problem.txt:3: There is no family called Gama.")


def test_the_house_style_is_used(run, tmp_path):
    (tmp_path / "symbayes.toml").write_text('expectation = "mathbb"')
    assert r"\mathbb{E}" in run(GAMMA, "E[X]", "--format", "latex")[1]


def test_an_interruption_is_quiet(run, monkeypatch):
    def interrupted(options):
        raise KeyboardInterrupt

    monkeypatch.setattr(derive, "run", interrupted)
    assert run(GAMMA, "E[X]") == (130, "", "")


def test_help_does_not_import_sympy():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *COMMAND[1:], "derive", "--help"], capture_output=True
    )
    assert done.returncode == 0 and b"--result-only" in done.stdout
    assert b"sympy" not in done.stderr


def test_a_pipe_gets_utf8_whatever_the_locale():
    ascii_only = {**os.environ, "PYTHONIOENCODING": "ascii"}
    done = subprocess.run(
        [*COMMAND, "derive", "X ~ Poisson(lam)", "E[X]"], capture_output=True, env=ascii_only
    )
    assert (done.returncode, done.stderr) == (0, b"")
    assert "λ" in done.stdout.decode()


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
def test_a_narrow_console_gets_signs_spelt_out(encoding, monkeypatch):
    class Screen(io.BytesIO):
        def isatty(self):
            return True

    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(screen := Screen(), encoding))
    assert main(["derive", "lam ~ Gamma(a, rate=b)", "y[i] ~ Poisson(lam), i = 1..n", "Var[lam | y]"]) == 0
    shown = screen.getvalue().decode("ascii")
    assert "p(lambda | y) propto" in shown and "(b + n)^2" in shown and "\\" not in shown


def test_a_closed_pipe_is_quiet():
    with subprocess.Popen(
        [*COMMAND, "derive", GAMMA, "E[X]", "--no-check"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as child:
        child.stdout.close()
        assert child.stderr.read() == b""
