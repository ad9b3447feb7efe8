"""A derivation's formats and options, and that it is the same everywhere."""

import json
import multiprocessing
import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import mpmath
import pytest
import sympy

import symbayes as sb
from symbayes.questions import answer
from symbayes.questions.derivation import together

COUNTS = ("lam ~ Gamma(a, rate=b)", "y[i] ~ Poisson(lam), i = 1..n")
PROBLEMS = [
    (*COUNTS, "E[lam | y]"),
    ("X ~ Beta(a, b)", "entropy(X)"),
    ("X ~ Uniform(0, 1)", "Y ~ Uniform(0, 2)", "S = X + Y", "p(S)"),
    (
        "mu ~ Normal(m, var=v)",
        "s2 ~ InverseGamma(a, scale=b)",
        "y[i] ~ Normal(mu, var=s2), i = 1..n",
        "p(mu | s2, y)",
    ),
]


def latex(items):
    return sb.derive(*items).latex()


def test_the_answer_is_boxed_once_and_the_verdict_is_a_comment():
    written = latex((*COUNTS, "E[lam | y]"))
    assert written.count(r"\boxed") == 1
    assert r"\boxed{\frac{a+n\bar{y}}{b+n}}" in written
    assert written.splitlines()[-1].startswith("% Confirmed by mpmath")


def test_the_result_alone_keeps_its_conditions():
    alone = sb.derive("X ~ InverseGamma(a, scale=b)", "E[X]").text(result_only=True)
    assert " ".join(alone.split()) == "E[X] = b/(a − 1), for a > 1."


def test_fewer_steps_are_fewer():
    derivation = sb.derive("X ~ Beta(a, b)", "Var[X]")
    assert len(derivation.text(brief=True).splitlines()) < len(derivation.text().splitlines())


def test_two_answers_share_their_opening():
    text = together(sb.derive_all(*COUNTS, "p(lam | y)", "E[lam | y]"), "text")
    assert (text.count("The likelihood"), text.count("Bayes' rule")) == (1, 1)


def test_json_and_the_notebook():
    derivation = sb.derive(*COUNTS, "p(lam | y)")
    record = json.loads(json.dumps(derivation.json()))
    assert (record["family"], record["parameters"]["rate"], record["check"]["status"]) == (
        "Gamma",
        "b + n",
        "confirmed",
    )
    assert derivation._repr_markdown_() == derivation.markdown()


def test_the_check_can_be_put_off():
    derivation = sb.derive("X ~ Poisson(lam)", "E[X]", check=False)
    assert not derivation.verified
    assert "switched off" in derivation.text()
    assert derivation.verify().status is sb.Status.CONFIRMED


def test_a_refuted_result_is_withheld(monkeypatch):
    resolve = answer.resolve
    monkeypatch.setattr(
        answer, "resolve", lambda question, work: resolve(question, work) * sympy.Rational(1001, 1000)
    )
    with pytest.raises(sb.Refuted, match="withheld"):
        sb.derive("X ~ Poisson(lam)", "E[X]")


def test_a_derivation_survives_pickling():
    derivation = sb.derive(*PROBLEMS[0])
    again = pickle.loads(pickle.dumps(derivation))
    assert (again.result, again.latex()) == (derivation.result, derivation.latex())


def test_threads_agree_and_no_global_precision_changes():
    before = mpmath.mp.prec
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(latex, PROBLEMS * 2)) == list(map(latex, PROBLEMS)) * 2
    assert mpmath.mp.prec == before


@pytest.mark.parametrize("method", sorted({"fork", "spawn"} & set(multiprocessing.get_all_start_methods())))
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_child_process_agrees(method):
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert pool.apply(sb.derive, PROBLEMS[0]).latex() == latex(PROBLEMS[0])


@pytest.mark.parametrize("seed", ["1", "2"])
def test_the_output_does_not_depend_on_the_hash_seed(seed):
    program = f"import json, symbayes as sb; print(json.dumps([sb.derive(*p).latex() for p in {PROBLEMS!a}]))"
    environment = {**os.environ, "PYTHONHASHSEED": seed}
    printed = subprocess.run(
        [sys.executable, "-c", program], env=environment, capture_output=True, check=True
    ).stdout
    assert json.loads(printed) == list(map(latex, PROBLEMS))


def test_numpy_and_scipy_load_only_when_used():
    program = f"import sys, symbayes as sb; sb.derive(*{PROBLEMS[0]!a}).latex(); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    ).stdout.split()
    assert not {"numpy", "scipy", "matplotlib", "hypothesis"} & set(loaded)
