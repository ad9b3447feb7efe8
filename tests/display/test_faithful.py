"""What is printed, read back by the notation's parser, has the value of what was meant."""

import random

import pytest
import sympy
from sympy import Rational, S, symbols

from symbayes.algebra.conditions import positive
from symbayes.algebra.facts import Facts
from symbayes.display.breaking import broken
from symbayes.display.latex import latex
from symbayes.display.layout import Layout
from symbayes.display.render import formula
from symbayes.display.step import Voice
from symbayes.display.style import Style
from symbayes.display.tree import Applied, Filled, Minus, Over, Plus, Times, expression
from symbayes.display.widths import width
from symbayes.notation.parser import Reading, parse
from symbayes.notation.reader import Reader
from symbayes.notation.scope import Scope

a, b, x, theta, mu0 = SYMBOLS = symbols("a b x theta mu0")
POINT = dict(zip(SYMBOLS, map(Rational, ("1.3", "2.7", "0.9", "0.35", "1.9")), strict=True))
FACTS = Facts(tuple(map(positive, (a, b, x, theta, 1 - theta, b - a))))
VOICES = [Voice(), Voice(FACTS, (x,), SYMBOLS), Voice(FACTS, (theta,), SYMBOLS, {Rational(1, 10): "0.10"})]
NUMBERS = [*map(S, (1, 2, 3, 6, -1, -2)), *map(Rational, ("1/2", "-1/2", "1/10", "3/4", "-2/3"))]
EXPONENTS = [S(2), S(3), S(-1), S(-1), S(-2), S.Half, -S.Half, Rational(3, 2), a, -a, a - 1, -(a + 1) / 2]


def an_expression(draw, depth):
    if depth == 0:
        return draw.choice([*SYMBOLS, *SYMBOLS, *NUMBERS, sympy.sqrt(2), sympy.pi])
    u, v, w = (an_expression(draw, draw.randrange(depth)) for _ in range(3))
    return draw.choice([
        lambda: u + v, lambda: u - v, lambda: u * v * w, lambda: u / v,
        lambda: -u * (v - w), lambda: u * v + w,
        lambda: u ** draw.choice(EXPONENTS) * v ** draw.choice(EXPONENTS),
        lambda: draw.choice([sympy.exp, sympy.log, sympy.gamma, sympy.erf, sympy.erfc])(u * x) * v,
    ])()  # fmt: skip


def a_node(draw, depth):
    if depth == 0:
        return an_expression(draw, draw.randrange(2))
    u, v, w = (a_node(draw, draw.randrange(depth)) for _ in range(3))
    return draw.choice([
        lambda: Times((u, v, w), draw.random() < 0.3), lambda: Plus((u, v, w)), lambda: Minus(u, v),
        lambda: Over(u, v), lambda: Applied(sympy.Pow, (u, draw.choice(EXPONENTS))),
        lambda: Applied(sympy.log, (u,)), lambda: Filled(an_expression(draw, 2), ((a, u), (x, v))),
    ])()  # fmt: skip


def value(expr):
    """The value at the point, or None if that or any part's is not a real number of moderate size."""
    if not expr.args:
        return float(POINT.get(expr, expr)) if expr.is_Symbol or expr.is_real else None
    arguments = [value(argument) for argument in expr.args]
    if None in arguments:
        return None
    result = expr.func(*map(sympy.Float, arguments))
    return float(result) if result.is_Float and 1e-6 < abs(result) < 1e6 else None


def cases(make, seed, count):
    draw = random.Random(seed)
    for _ in range(count):
        shown = make(draw, 3)
        if (expected := value(expression(shown))) is not None:
            yield shown, expected, draw.choice(VOICES)


def read_back(printed, format):
    scope = Scope(declared={symbol.name for symbol in SYMBOLS})
    for symbol in SYMBOLS:
        scope.name(symbol.name)
    reading = Reading(latex=format == "latex", quantities=scope.declared, strict=True)
    return complex(Reader(scope).value(parse(printed, reading)).xreplace(POINT).evalf(20))


@pytest.mark.parametrize("format", ["text", "latex"])
@pytest.mark.parametrize("make", [an_expression, a_node])
def test_a_printed_formula_reads_back_to_its_value(make, format):
    checked = 0
    for shown, expected, voice in cases(make, seed=1, count=100):
        printed = formula(shown, voice, format)
        assert read_back(printed, format) == pytest.approx(expected, rel=1e-8), printed
        checked += 1
    assert checked > 40


def test_a_formula_broken_over_lines_keeps_its_value():
    checked = 0
    for shown, expected, voice in cases(a_node, seed=2, count=80):
        lines = broken(Layout(voice, Style()).but(room=45)(shown), 70, width)
        printed = " ".join(map(latex, lines)).replace(r"\quad", "").replace("{}", "")
        assert read_back(printed, "latex") == pytest.approx(expected, rel=1e-8), printed
        checked += len(lines) > 1
    assert checked > 15
