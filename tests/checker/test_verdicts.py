"""Whole documents: the first wrong line is found, right work is confirmed, and no claim is invented."""

import re
import sys
from pathlib import Path

import pytest
from sympy import Symbol, gamma, symbols

import symbayes as sb
from symbayes.checker.diagnose import mistake
from symbayes.checker.limit import abandoned_after

BLOCKS = (Path(__file__).parent / "documents.txt").read_text("utf-8").split("\n=== ")[1:]


def verdicts(text, **options):
    return [finding.verdict for finding in sb.check(text, **options)]


def documents():
    for block in BLOCKS:
        head, _, text = block.partition("\n")
        name, format, expected, *line = head.split()
        if expected == "slip":
            right, wrong = (re.sub("«(.*?)¦(.*?)»", choice, text) for choice in (r"\1", r"\2"))
            yield pytest.param(right, format, "correct", [], id=name)
            yield pytest.param(
                wrong, format, "wrong", [text[: text.index("«")].count("\n") + 1], id=f"{name}-wrong"
            )
        else:
            yield pytest.param(text, format, expected, [*map(int, line)], id=name)


@pytest.mark.parametrize(("text", "format", "expected", "first_wrong"), list(documents()))
def test_document(text, format, expected, first_wrong):
    report = sb.check(text, format)
    assert [finding.line for finding in report.wrong][:1] == first_wrong
    assert expected != "correct" or report.counts["correct"]


def test_a_figure_of_one_digit_is_not_confirmed_by_truncation():
    assert verdicts("$0.5 \\times 0.58 = 0.2$ and $0.5 \\times 0.62 = 0.3$") == ["unchecked", "correct"]


def test_data_that_are_given_as_a_list_are_used():
    given = [
        "t[i] ~ Exponential(rate=theta), i = 1..n",
        "theta ~ Gamma(2, rate=5)",
        "t = [2.5, 0.8, 4.1, 7.6]",
    ]
    assert verdicts(r"$$p(\theta \mid t) \propto \theta^5 e^{-20\theta}$$", given=given) == ["correct"]
    assert verdicts(r"$$p(\theta \mid t) \propto \theta^6 e^{-20\theta}$$", given=given) == ["wrong"]


def test_endless_work_is_abandoned_and_leaves_no_tracer():
    tracer, calls = sys.gettrace(), []
    with abandoned_after(100):
        while True:
            calls.append(Path())
    assert 0 < len(calls) <= 100
    assert sys.gettrace() is tracer


def test_a_slip_is_blamed_once():
    carried = r"$$(a+b)^2 = a^2 + ab + b^2 = a(a+b) + b^2$$"
    mended = r"$$(a+b)^2 = a^2 + ab + b^2 = a^2 + 2ab + b^2$$"
    assert verdicts(carried) == verdicts(mended) == ["wrong", "correct"]


def test_moments_that_follow_from_a_wrong_posterior_are_not_blamed():
    text = r"""Let $y \mid \theta \sim \text{Bin}(20, \theta)$ and $\theta \sim \text{Beta}(1, 1)$.
    With $y = 5$, $\theta \mid y \sim \text{Beta}(5, 15)$, and $E[\theta \mid y] = 1/4$."""
    assert verdicts(text) == ["wrong", "correct"]


def test_a_statement_of_the_problem_holds_in_every_section():
    text = "# One\n$$E[X] = a/b$$\n# Two\n$$E[X^2] = a/b^2$$"
    assert verdicts(text) == ["unchecked", "unchecked"]
    assert verdicts(text, given=["X ~ Gamma(a, rate=b)"]) == ["correct", "wrong"]


def test_a_course_settles_its_conventions():
    text = r"Let $X \sim \text{Gamma}(a, b)$. Then $E[X] = ab$."
    assert verdicts(text) == ["correct"]
    assert verdicts(text, settings=sb.Settings(gamma="rate")) == ["wrong"]


def test_a_counterexample_shows_the_two_sides():
    (finding,) = sb.check(r"$$\int_0^b x^2 \, dx = b^3/2$$")
    example = finding.counterexample
    b = example.point["b"]
    assert (example.left, example.right) == pytest.approx((b**3 / 3, b**3 / 2))


a, b, p = symbols("a b p")


@pytest.mark.parametrize(
    ("wrong", "right", "words"),
    [
        (gamma(a) / b**a, gamma(a) / b ** (a + 1), "exponent of b is off by one"),
        (a * b**2, a / b**2, "b"),
        (a * p + b, a * p - b, "sign of b"),
        (a * p / (1 - p) ** 2, a * (1 - p) / p**2, "p and 1 − p"),
    ],
)
def test_the_edit_that_mends_an_expression(wrong, right, words):
    edit = mistake(wrong, right)
    assert words in str(edit)
    assert (edit.mended - right).equals(0)


def test_equal_or_unrelated_expressions_have_no_edit():
    assert mistake(a * (a + 1), a**2 + a) is None
    assert mistake(a + b, gamma(a * b) + Symbol("c")) is None


@pytest.mark.parametrize(
    "problem",
    [
        ("X ~ Binomial(n, p)", "Var[X]"),
        ("X ~ Weibull(k, scale=s)", "E[X]"),
        ("q ~ Beta(a, b)", "y[i] ~ Geometric(q), i = 1..n", "p(q | y)"),
        ("theta ~ Normal(m, var=w)", "y ~ Normal(theta, var=v)", "p(theta | y)"),
        ("y ~ Binomial(n, theta)", "mle(theta)"),
        ("X ~ NegativeBinomial(r, mean=m)", "E[X]"),
        ("A ~ Uniform(-2, 2)", "B ~ Uniform(-1, 1)", "p(A + B)"),
        ("P(D) = 0.01", "P(T | D) = 0.9", "P(T | not D) = 0.05", "P(D | T)"),
    ],
    ids=lambda problem: problem[-1],
)
def test_our_own_derivations_are_read_back(problem):
    derived = sb.derive(*problem, check=False)
    for format in ("text", "latex", "markdown"):
        report = sb.check(getattr(derived, format)(), format)
        assert not report.wrong
        assert report.counts["correct"]


def test_the_limit_on_work_is_not_lost_in_a_generator_that_is_thrown_away():
    def plain(value):
        return value

    for calls in range(3, 12):
        done = []
        with abandoned_after(calls):
            for _ in range(100):
                done.append(plain(any(True for _ in range(2))))
        assert len(done) < 100


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("# Independent variables\n\n$$E[XY] = E[X]E[Y]$$", "correct"),
        ("$$E[XY] = E[X]E[Y]$$\n\n# Samples\n\nLet $U_1, \\dots, U_n$ be iid.", "unchecked"),
        ("Let $X$ and $Y$ be independent.\n\n# Next\n\nNow $$E[XY] = E[X]E[Y]$$", "unchecked"),
        ("Let $X$, $Y$ be independent. Now let $X$, $Y$ be correlated. $$E[XY] = E[X]E[Y]$$", "unchecked"),
    ],
)
def test_independence_counts_only_where_it_is_said(text, verdict):
    assert [finding.verdict for finding in sb.check(text, format="md").findings] == [verdict]
