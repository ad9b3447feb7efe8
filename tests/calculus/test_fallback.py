"""SymPy's integrator in its child process."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import sympy
from sympy import S

from symbayes.algebra.conditions import POSITIVE_REALS, REALS, UNIT_INTERVAL, Support, positive
from symbayes.algebra.facts import Facts
from symbayes.calculus.fallback import ask_sympy
from symbayes.calculus.integrate import Divergent, Unsolved, integrate

x, a = sympy.symbols("x a")
FACTS = Facts((positive(a),))


def test_where_no_rule_applies_sympy_answers_and_the_step_says_so():
    body = sympy.besselj(0, x) * sympy.exp(-a * x)
    with pytest.raises(Unsolved):
        integrate(body, x, POSITIVE_REALS, FACTS, fallback=False)
    worked = integrate(body, x, POSITIVE_REALS, FACTS)
    assert (worked.value, worked.by_rules) == (1 / sympy.sqrt(a**2 + 1), False)
    assert "SymPy" in worked.lines[-1].reason.template


def test_sympy_is_not_believed_across_a_pole():
    r = sympy.Symbol("r")
    worked = integrate(x**r, x, Support(-S.One, S.One), Facts())
    assert positive(r + 1) in worked.needs


@pytest.mark.parametrize("body", [sympy.tan(x), sympy.cos(x) ** -2, sympy.Abs(sympy.sin(x))])
def test_sympy_is_not_asked_where_poles_or_kinks_cannot_be_located(body):
    with pytest.raises(Unsolved):
        integrate(body, x, Support(S.Zero, a), FACTS)


def test_sympys_answer_needs_the_integrand_to_be_real():
    b = sympy.Symbol("b")
    worked = integrate(sympy.log(x), x, Support(a, b), Facts((positive(b - a),)))
    assert [need.relational() for need in worked.needs] == [a >= 0]


@pytest.mark.parametrize("root", [sympy.sqrt(x), sympy.cbrt(x)])
def test_a_root_of_negative_numbers_has_no_real_integral(root):
    with pytest.raises(Divergent, match="no real value"):
        integrate(root * sympy.exp(-(x**2)), x, REALS, Facts())


def test_an_integral_that_sympy_leaves_undone_is_no_answer():
    assert ask_sympy(x**x, x, UNIT_INTERVAL, FACTS) is None


def test_an_overrun_ends_the_child_and_threads_get_new_ones():
    hard = sympy.sin(x) ** 3 * sympy.log(1 + a * x**2) / (1 + sympy.exp(a * x))
    assert ask_sympy(hard, x, POSITIVE_REALS, FACTS, seconds=0.05) is None
    with ThreadPoolExecutor(2) as pool:
        answers = pool.map(lambda n: ask_sympy(x**n, x, UNIT_INTERVAL, FACTS), (1, 3))
    assert list(answers) == [(S.Half, ()), (S.One / 4, ())]


SCRIPT = """
import os, sympy
from symbayes.algebra.conditions import UNIT_INTERVAL
from symbayes.algebra.facts import Facts
from symbayes.calculus import fallback
from symbayes import children

def ask(n):
    x = sympy.Symbol("x")
    value, _ = fallback.ask_sympy(x**n, x, UNIT_INTERVAL, Facts())
    print(value, children._idle["symbayes.calculus.worker", os.getpid()][0].pid, flush=True)

ask(1)
if os.fork() == 0:
    ask(2)
else:
    os.wait()
    ask(3)
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_an_unguarded_script_that_forks_reuses_its_own_child_and_leaves_none_behind(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(SCRIPT)
    run = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=120, check=True)
    values, children = zip(*map(str.split, run.stdout.splitlines()), strict=True)
    assert values == ("1/2", "1/3", "1/4")
    assert children[0] == children[2] != children[1]
    for child in children:
        with pytest.raises(ProcessLookupError):
            os.kill(int(child), 0)
