"""Sentences, chains, displays and tables."""

import re

import pytest
from sympy import Rational, S, Symbol, digamma, erf, exp, expand, sqrt, symbols

from symbayes.algebra.build import cases
from symbayes.algebra.quantities import quantity
from symbayes.display.render import formula, render
from symbayes.display.step import Chain, Display, Line, Table, Voice, say
from symbayes.display.style import Style
from symbayes.display.tree import Over, Rounded, equation, plus
from symbayes.errors import InputError

a, b, c, x, X = symbols("a b c x X")
MEAN = quantity("E", X)
CHAIN = Chain(
    MEAN,
    (
        Line(Over(plus(a, a), 2 * b), say("definition"), detail=True),
        Line(a / b, say("cancel {}", S(2)), boxed=True),
    ),
)


def printed(*steps, format="text", **options):
    return render(steps, Voice(), format, **options)


def test_a_chain_in_each_format():
    rows = (
        "\\operatorname{E}[X] &= \\frac{a+a}{2b} && \\text{definition} \\\\\n"
        "  &= \\boxed{\\frac{a}{b}} && \\text{cancel }2.\n"
    )
    assert printed(say("So"), CHAIN, format="latex") == f"So\n\\begin{{align*}}\n{rows}\\end{{align*}}"
    assert printed(CHAIN, format="markdown") == f"$$\n\\begin{{aligned}}\n{rows}\\end{{aligned}}\n$$"
    assert printed(CHAIN).splitlines() == [
        "    E[X] = (a + a)/(2b)    definition",
        "         = a/b             cancel 2.",
        "           ═══",
    ]


def test_a_repeated_line_is_dropped_and_its_box_kept():
    chain = Chain(MEAN, (Line(Over(a, b), say("first")), Line(a / b, say("second"), boxed=True)))
    tex = printed(chain, format="latex")
    assert r"\boxed{\frac{a}{b}}" in tex and "first" in tex and "second" not in tex


def test_brief_drops_details_but_not_their_proportionality():
    chain = Chain(MEAN, (Line(x * x + x, relation="∝", detail=True), Line(x * (x + 1))))
    assert printed(chain, brief=True).strip() == "E[X] ∝ x(x + 1)."
    assert "definition" not in printed(CHAIN, brief=True)


def test_a_rounded_value_shares_the_box_of_the_exact_one():
    exact = Rational(18, 67)
    chain = Chain(MEAN, (Line(exact, boxed=True), Line(Rounded(exact), relation="≈")))
    assert r"\boxed{\frac{18}{67} \approx 0.2687}\,." in printed(chain, format="latex")


def test_what_was_said_is_not_said_again():
    identity = Display((equation(a + b, c),))
    steps = (say("We use"), identity, say("Then"), CHAIN, say("Recall"), identity, say("Then"), Display((x,)))
    text = printed(*steps)
    assert (text.count("a + b = c"), text.count("Then"), text.count("Recall")) == (1, 2, 0)


def test_a_chain_runs_on_into_the_rest_of_its_sentence():
    assert "cancel 2,\n" in printed(CHAIN, say("which is positive."))


def test_special_functions_are_defined_once_at_the_end_of_the_sentence():
    steps = (Display((erf(x / sqrt(2)),), end=","), say("where {}.", x > 0), Display((digamma(a) + erf(x),)))
    text = printed(*steps)
    assert "where x > 0. Here Φ is the standard normal distribution function." in text
    assert (text.count("standard normal"), text.count("digamma")) == (1, 1)


def test_cases_take_a_line_each_in_text():
    display = Display((equation(a, cases((1 - exp(-x), x > 0), (S.Zero, S.true))),))
    assert printed(display).splitlines() == [
        "    a = ⎧ 1 − e^(−x)  if x > 0",
        "        ⎩ 0           otherwise.",
    ]


def test_text_fits_the_terminal():
    long = expand((a + b + c + 1) ** 4)
    lines = [Line(e, say("a reason " * 15)) for e in (long / a, x**long, sqrt(long), cases((long, x > 0)))]
    text = printed(say("word " * 40 + "{}", long), Chain(MEAN, tuple(lines)))
    assert max(map(len, text.splitlines())) <= 100


def test_only_the_answer_is_numbered_and_labelled():
    tex = printed(Display((x,)), CHAIN, format="latex", style=Style(label="eq:mean"))
    assert tex.startswith(r"\[ x. \]") and r"\text{definition} \notag" in tex and r"2. \label{eq:mean}" in tex
    assert printed(Display((x,)), format="latex", style=Style(numbered=True)).startswith(r"\begin{equation}")


TABLE = Table(("50% | more", say("Value of {}", x)), ((a, Rational(1, 2)),), ("Total", S.One))


def test_a_table_in_each_format():
    assert printed(TABLE, format="markdown").splitlines() == [
        r"| 50% \| more | Value of $x$ |",
        "| :-- | --: |",
        "| $a$ | $1/2$ |",
        "| Total | $1$ |",
    ]
    tex = printed(TABLE, format="latex")
    assert r"50\% \textbar{} more & Value of $x$ \\" in tex and "\\midrule\nTotal & $1$ \\\\" in tex
    assert printed(TABLE).splitlines()[2] == "    a                   1/2"


def test_a_wide_table_is_split_and_keeps_its_first_column():
    table = Table(("k", *range(1000, 1030)), (("mass", *range(2000, 2030)),))
    text = printed(table)
    assert text.count("mass") == 3 and all(str(value) in text for value in range(2000, 2030))


def test_a_name_that_pdflatex_cannot_set_stays_readable_elsewhere():
    assert formula(Symbol("雨"), Voice(), "latex") == r"\text{(U+96E8)}"
    assert formula(Symbol("雨"), Voice(), "markdown") == r"$\text{雨}$"


@pytest.mark.parametrize(
    "bad",
    [
        lambda: printed(CHAIN, format="html"),
        lambda: Style(digits=0),
        lambda: Style(brackets="curly"),
        lambda: Style(expectation="bold"),
        lambda: Style(label="a}b"),
    ],
)
def test_bad_options_are_refused(bad):
    with pytest.raises(InputError):
        bad()


def test_the_decimals_of_a_column_line_up():
    cells = (Rational(9, 10), Rational(1, 20), Rounded(Rational(1, 3)), Rounded(Rational(1, 30)))
    table = Table(("", "value"), tuple(("", cell) for cell in cells), ("", S.One))
    text = render([table], Voice(spellings={Rational(9, 10): "0.9"}), "text")
    assert re.findall(r"[\d.]+", text) == ["0.9000", "0.0500", "0.3333", "0.0333", "1.0000"]


def test_a_long_reason_takes_two_lines_before_the_column_is_given_up():
    line = Line(expand((a + b) ** 5), say("expand by the binomial theorem"))
    assert r"&& \begin{aligned} &\text{expand by the}" in printed(Chain(x, (line,)), format="latex")


def test_tex_is_allowed_loose_lines_only_where_a_formula_leaves_no_break():
    plain = say("A sentence of short words with {} in it, and then a few more to end. " * 3, a, b, c)
    solid = say("A sentence that runs on for most of a line and {}.", Symbol("w" * 30))
    assert ["sloppypar" in printed(prose, format="latex") for prose in (plain, solid)] == [False, True]


def test_working_that_ended_in_a_box_is_not_repeated_without_it():
    lines = (Line(S(2), say("count")),)
    boxed = Chain(Symbol("m"), (Line(S(2), say("count"), boxed=True),))
    text = render([say("Then"), boxed, say("The mean is"), Chain(Symbol("m"), lines)], Voice(), "text")
    assert text.count("count") == 1 and "mean" not in text


@pytest.mark.parametrize(
    ("number", "expected"),
    [(Rational("11.712"), "m = 11.712."), (Rational(1, 3) ** 40 + 1, "m ≈ 1.000.")],
)
def test_a_number_is_not_given_twice_in_decimals(number, expected):
    chain = Chain(Symbol("m"), (Line(number), Line(Rounded(number), relation="≈")))
    assert render([chain], Voice(spellings={Rational("11.712"): "11.712"}), "text").strip() == expected
