"""pdflatex compiles what is printed, and no line is wider than the page."""

import re
import shutil
import subprocess

import pytest
import sympy
from sympy import Not, S, Symbol, binomial, exp, expand, gamma, log, pi, sqrt, symbols

from symbayes.algebra.build import call, cases
from symbayes.algebra.conditions import POSITIVE_REALS
from symbayes.algebra.quantities import quantity
from symbayes.algebra.statistics import Greatest, Mean, Prod, Total
from symbayes.display.latex import latex
from symbayes.display.layout import Layout
from symbayes.display.render import render, standalone
from symbayes.display.step import Chain, Display, Line, Table, Voice, say
from symbayes.display.style import Style
from symbayes.display.tree import Across, Named, equation
from symbayes.display.widths import width

pytestmark = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")

a, b, n, mu, sigma, x, i, X = symbols("a b n mu sigma x i X")
y = Symbol("y[i]")
VOICE = Voice(variables=(x,), order=(a, b, n))
LONG = expand((a + b + n + 1) ** 4)
FORMULAS = [
    b**a / gamma(a) * x ** (a + n * Mean(y, i, n) - 1) * exp(-(b + n) * x),
    Prod(exp(-((y - mu) ** 2) / (2 * sigma**2)) / (sqrt(2 * pi) * sigma), i, n),
    exp(-Total((y - mu) ** 2, i, n) / (2 * sigma**2)),
    Across(binomial(n, a) * x**a * log(1 + x / b), x, POSITIVE_REALS),
    (1 + sympy.erf((x - mu) / (sqrt(2) * sigma))) / 2,
    call(sympy.betainc_regularized, a, b, S.Zero, x) + sympy.hyper([a, b], [n], x) * Greatest(y, i, n),
    cases((a / (a - 1), a > 1), (S.Infinity, S.true)),
    Named("Gamma", (a + n / 2, b + sqrt(a / b)), X, (Symbol("y"),)),
    quantity("Var", X, given=[sympy.Gt(X, a)]),
]
NAMES = [
    "rain",
    "D+",
    "a_b_c",
    "50% & #1",
    "été",
    "a^b~c\\d",
    "{x}",
    "$5 <|>",
    "ą雨",
    "β test",
    "x'",
    "y[n+1]",
]


def compiled(body, folder):
    (folder / "page.tex").write_text(standalone(body), encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-draftmode", "page.tex"]
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace", timeout=60)
    assert run.returncode == 0, run.stdout[-1500:]
    return run.stdout


def test_nothing_is_overfull(tmp_path):
    wide = [LONG / a, 1 / LONG, x**LONG, exp(-LONG * x), sqrt(LONG), gamma(LONG), sum(FORMULAS[:3])]
    wide.append(cases((LONG, x > 0), (S.Zero, S.true)))
    steps = [Table(("k", *range(1000, 1020)), (("mass", *range(2000, 2020)),))]
    for shown in FORMULAS + wide:
        lines = (Line(shown, say("a reason in {} of six words", x)), Line(a * b, say("many words " * 12)))
        steps += [Chain(quantity("E", X), lines), Chain(shown, (Line(shown, relation="∝", boxed=True),))]
        steps.append(Display((equation(a, shown), equation(b, shown)), (x > 0, a > 2), boxed=True))
    for event in map(Symbol, NAMES):
        steps += [say("Take {}.", event), Display((quantity("P", Not(event)), event**2))]
        steps.append(Table((event.name, event), ((event.name, event),)))
    styles = (Style(), Style("mathbb", "round", numbered=True, label="eq:last"))
    body = "\n\n".join(render(steps, VOICE, "latex", style=style) for style in styles)
    assert "Overfull \\hbox" not in compiled(body, tmp_path)


def test_estimated_widths_are_close_and_never_much_too_small(tmp_path):
    boxes = [Layout(VOICE, Style())(shown) for shown in (*FORMULAS, LONG, x**LONG)]
    body = "\n".join(rf"\setbox0\hbox{{$\displaystyle {latex(box)}$}}\typeout{{W\the\wd0}}" for box in boxes)
    true = map(float, re.findall(r"W([\d.]+)pt", compiled(body, tmp_path)))
    for box, points in zip(boxes, true, strict=True):
        assert points - 2 < width(box) < 1.12 * points, latex(box)
