"""Each spelling reads as the SymPy expression that a mathematician would take it for."""

import pytest
import sympy
from sympy import (
    Abs,
    Derivative,
    Integral,
    Rational,
    Sum,
    Symbol,
    binomial,
    exp,
    factorial,
    gamma,
    log,
    oo,
    pi,
    sqrt,
)

from symbayes.algebra.quantities import quantity
from symbayes.algebra.statistics import Greatest, Mean, Prod, Total
from symbayes.errors import InputError
from symbayes.models.model import Plate
from symbayes.notation.parser import parse, readings
from symbayes.notation.reader import Reader
from symbayes.notation.reading import Reading
from symbayes.notation.scope import Scope
from symbayes.notation.syntax import NotationError

a, b, i, j, k, m, n, p, s, t, x, y, A, B, X, Y = sympy.symbols("a b i j k m n p s t x y A B X Y")
lam, mu, sigma, theta, yi, yj = map(Symbol, ("lambda", "mu", "sigma", "theta", "y[i]", "y[j]"))


def read(text, **reading):
    return Reader().value(parse(text, Reading(**reading)))


def with_sample(text):
    return Reader(Scope(vectors={"y": Plate(i, n)})).value(parse(text))


def E(operand, *given):
    return quantity("E", operand, given=given)


@pytest.mark.parametrize(
    ("expected", "spellings"),
    [
        (
            x**2 / (2 * sigma**2),
            ["x**2/(2*sigma^2)", "x²/(2σ²)", r"\frac{x^2}{2\sigma^{2}}", r"{x^2 \over 2\sigma^2}"],
        ),
        (-(x**2), ["-x^2", "−x²", r"-\,x^2"]),
        (a ** (b**n), ["a^b^n", r"a^{b^n}"]),
        (x**-1, ["x^-1", "x⁻¹", r"x^{-1}\,", r"\frac1x"]),
        (a / b * x, ["a/b*x", "a ÷ b × x", r"\tfrac ab x", r"\frac{a}{b} \cdot x"]),
        (p**k * (1 - p) ** (n - k), ["p^k (1-p)^(n-k)", "p^k(1-p)^(n-k)", r"p^k\left(1-p\right)^{n-k}"]),
        (
            lam * exp(-lam * x),
            [
                "lambda*exp(-lambda x)",
                "λe^(−λx)",
                r"\lambda e^{-\lambda x}",
                r"\lambda \text{exp}\{-\lambda x\}",
            ],
        ),
        (binomial(n, k), ["choose(n, k)", "C(n, k)", r"\binom{n}{k}", r"{n \choose k}", r"\dbinom nk"]),
        (sqrt(2 * pi), ["sqrt(2 pi)", "√(2π)", r"\sqrt{2\pi}"]),
        (x ** Rational(1, 3), [r"\sqrt[3]{x}", "x^(1/3)"]),
        (Rational(1, 20), ["5%", "0.05", ".05", "5e-2", r"5\%", r"5 \times 10^{-2}"]),
        (Rational(3, 8), [r"\frac38", "⅜", "3/8."]),
        (sympy.Integer(1326), [r"1{,}326\,", r"1\,326"]),
        (gamma(a + 1) / factorial(k), ["gamma(a+1)/k!", "Γ(a+1)/factorial(k)", r"\frac{\Gamma(a+1)}{k!}"]),
        (sympy.beta(a, b), ["B(a, b)", "beta(a, b)", r"\mathrm{B}(a,b)"]),
        (
            2 * Abs(x - mu, evaluate=False),
            ["2|x - mu|", "2 abs(x - μ)", r"2\left|x-\mu\right|", r"2\lvert x-\mu\rvert"],
        ),
        (y * log(p) + log(1 - p), ["y log p + ln(1-p)", r"y \log p + \log(1-p)"]),
        (log(x) ** 2, ["log(x)^2", r"\log^2 x", r"(\ln x)^2"]),
        (sympy.Integer(3), [r"\log_2 8", "log(8, 2)", "log2(8)"]),
        (sympy.atan(x), ["arctan(x)", r"\tan^{-1} x"]),
        (sympy.floor(x), ["floor(x)", "⌊x⌋", r"\lfloor x \rfloor"]),
        (sqrt(2) * sympy.erfinv(2 * p - 1), ["qnorm(p)", "Φ⁻¹(p)", r"\Phi^{-1}(p)"]),
        (Symbol("mu0"), ["mu0", "μ₀", "μ0", r"\mu_0", r"\mu_{0}", r"{\boldsymbol\mu}_0"]),
        (Symbol("thetahat"), ["θ̂", r"\hat\theta", r"\widehat{\theta}"]),
        (Symbol("a'") * Symbol("b*"), ["a' b^*", r"a^\prime b^{\star}"]),
        (a * b, [r"\underbrace{ab}_{\text{prior}}", r"a~b \label{eq:one} \nonumber"]),
        (E(X**2), ["E[X^2]", "E(X**2)", "𝔼[X²]", r"\mathbb{E}\left[X^2\right]", r"\mathrm{E}_\theta\{X^2\}"]),
        (E(X, Y), ["E[X | Y]", "E(X|Y)", r"\operatorname{E}[X \mid Y]", r"E\left[X \middle| Y\right]"]),
        (quantity("Var", X), ["V[X]", "var(X)", r"\mathbb{V}(X)", r"{\rm Var}(X)", r"Var\,(X)"]),
        (quantity("pdf", theta, x, given=[y]), ["pdf(theta | y, x)"]),
        (quantity("cdf", X, t), ["cdf(X, t)", "F_X(t)"]),
        (
            quantity("P", A & ~B),
            ["P(A and not B)", "Pr(A ∩ Bᶜ)", "P(A, !B)", r"\Pr(A \cap \bar{B})", "P(A & B')"],
        ),
        (quantity("P", Abs(X) < 1, given=[Abs(Y) > 2]), ["P(|X| < 1 | |Y| > 2)", "P(|X|<1||Y|>2)"]),
        (quantity("P", Symbol("T-"), given=[Symbol("D+")]), ["P(T-|D+)", "P(T⁻ | D⁺)", r"P(T^- \mid D^{+})"]),
        (quantity("P", Symbol("wet grass")), ['P("wet grass")', r"P(\text{wet grass})"]),
        (
            Integral(x**2, (x, 0, oo)),
            ["integral(x^2, x, 0, oo)", "∫_0^∞ x² dx", r"\int\limits_0^\infty x^2\,\mathrm{d}x"],
        ),
        (Integral(1 / x, (x, 1, a)), [r"\int_1^a \frac{dx}{x}"]),
        (Integral(x * y, (y, 0, x), (x, 0, 1)), [r"\int_0^1 \int_0^x xy \, dy \, dx"]),
        (Sum(k**2, (k, 0, n)), ["sum(k^2, k = 0..n)", "∑_{k=0}^n k²", r"\sum^{n}_{k=0} k^2"]),
        (Derivative(x**3, x), ["diff(x^3, x)", r"\frac{d}{dx} x^3", r"\frac{\partial x^3}{\partial x}"]),
        (Derivative(log(x), x, x), [r"\frac{d^2}{dx^2} \log x"]),
    ],
)
def test_spellings(expected, spellings):
    assert [read(text) for text in spellings] == [expected] * len(spellings)


@pytest.mark.parametrize(
    ("expected", "spellings"),
    [
        (Total(yi, i, n), ["sum(y)", "sum(y[i])", "Σyᵢ", r"\sum y_i", r"\sum_{j=1}^n y_j"]),
        (Mean(yi, i, n), ["mean(y)", "ybar", "y_bar", "ȳ", r"\bar y", r"\overline{y}_n"]),
        (Total((yi - Mean(yi, i, n)) ** 2, i, n), ["sum((y - ybar)^2)", r"\sum_i (y_i - \bar{y})^2"]),
        (Greatest(yi, i, n), ["max(y)", "y_{(n)}", r"\max_i y_i"]),
        (Prod(factorial(yi), i, n), ["prod(y!)", r"\prod_{i=1}^{n} y_i!"]),
        (Total(yi**2, i, n) / Total(yi, i, n), [r"\sum y_i^2 / \sum y_i"]),
        (Total(Total(yi * yj, j, n), i, n), [r"\sum_{i=1}^n \sum_{j=1}^n y_i y_j"]),
        (Symbol("y_new") + Symbol("y[2]"), ["y_new + y[2]", r"y_{\text{new}} + y_2"]),
    ],
)
def test_samples(expected, spellings):
    assert [with_sample(text) for text in spellings] == [expected] * len(spellings)


def test_the_letters_of_sympy_are_the_users_own():
    assert read("E*I*N*S*beta*gamma").free_symbols == set(sympy.symbols("E I N S beta gamma"))


def test_a_run_of_letters_splits_only_in_one_way():
    assert read("np^2", quantities={"n", "p"}) == n * p**2
    assert read("np^2") == Symbol("np") ** 2
    assert read("abx", quantities={"a", "b", "x", "ab"}) == Symbol("abx")
    assert read("mu", quantities={"m", "u"}) == mu
    assert read("np^2", latex=True) == n * p**2


@pytest.mark.parametrize(
    ("text", "meanings"),
    [
        (r"x^2/2s^2\,", [x**2 / (2 * s**2), x**2 * s**2 / 2]),
        (r"1/2 x\,", [x / 2, 1 / (2 * x)]),
        (r"\log 2\pi", [log(2 * pi), pi * log(2)]),
        (r"E(X-m)^2\,", [E(X - m) ** 2, E((X - m) ** 2)]),
        (r"\sum_i y_i + a", [Total(yi, i, n) + a, Total(yi + a, i, n)]),
        (r"\prod_i y_i a", [Prod(yi * a, i, n), a * Prod(yi, i, n)]),
        (r"x^23\,", [x**23, 3 * x**2]),
        (r"p(1-p)\,", [p * (1 - p), quantity("p", 1 - p)]),
        (r"a + b\,", [a + b]),
    ],
)
def test_every_reading_is_offered_with_the_likeliest_first(text, meanings):
    assert [Reader().value(tree) for tree in readings(text)] == meanings


def test_a_chain_keeps_its_signs_and_the_places_of_its_sides():
    chain = parse(r"a &= b + 1 \le c \overset{!}{=} 0 \; .")
    assert chain.text.split() == ["=", "<=", "=!"]
    assert [side.typed for side in chain.children] == ["a", "b + 1", "c", "0"]


def test_evaluation_brackets_take_the_variable_of_the_integral():
    assert read(r"\left[ \frac{x^4}{4} \right]_0^2").doit() == 4
    assert Reader(integrated="x").value(parse(r"a x^2 \bigg|_0^b")).doit() == a * b**2


def test_a_derivative_may_be_with_respect_to_a_square():
    assert read(r"\frac{\partial}{\partial \sigma^2} \frac{1}{\sigma^4}").doit() == -2 / sigma**6


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("dbinom(8, 10, 0.8)", 0.301989888),
        ("pbinom(4, size=10, prob=0.8)", 0.0063693824),
        ("dpois(2, 2.3)", 0.2651846416468159),
        ("dpois(-1, 2.3) + dpois(0.5, 2.3)", 0),
        ("pnorm(173, 170, 3)", 0.8413447460685429),
        ("dnorm(1, sd=2)", 0.17603266338214976),
        ("pgamma(2, 1, scale=2)", 0.6321205588285577),
        ("dhyper(1, 4, 6, 3)", 0.5),
        ("N(1; 0, 2^2)", 0.17603266338214976),
    ],
)
def test_densities_by_name(text, value):
    assert float(read(text).doit()) == pytest.approx(value, rel=1e-12)


@pytest.mark.parametrize(
    ("text", "says", "marked"),
    [
        ("exp(a + b", "never closed", "("),
        ("a + b)", "closes no bracket", ")"),
        ("(a + b]", "should be )", "]"),
        ("a * * b", "not expected", "*"),
        ("a +", "missing", ""),
        ("2 3", "side by side", "3"),
        ("sqr(x + 1)", "Did you mean sqrt?", "sqr"),
        (r"\fract{1}{2}", r"Did you mean \frac?", r"\fract"),
        ("a @ b", "no meaning", "@"),
        ("1/(2 - 2)", "divides by zero", "(2 - 2)"),
        ("sqrt(-1)", "not a real number", "sqrt(-1)"),
        ("Cov[X]", "Cov(X, Y)", "Cov[X]"),
        ("a/b(1 - b)", "under the slash", "("),
        ("e^-b2x+e^2x", "in the exponent", "x"),
        ("__import__('os')", "not expected", "_"),
    ],
)
def test_an_error_points_at_its_place(text, says, marked):
    with pytest.raises(NotationError) as caught:
        read(text, strict=True)
    assert says in caught.value.problem
    assert text[caught.value.start : caught.value.end] == marked


def test_the_carets_stand_under_the_place():
    with pytest.raises(NotationError) as caught:
        read("1 + sqr(2 + x)")
    assert str(caught.value).splitlines()[1:] == ["    1 + sqr(2 + x)", "        ^^^"]


@pytest.mark.parametrize(
    "text",
    [
        "9^9^9^9",
        r"9^{9^{9^9}}\,",
        "exp(exp(exp(99)))",
        "((10^9)!)!",
        "(" * 10_000 + "x" + ")" * 10_000,
        "-" * 10_000 + "x",
        "x^" * 10_000 + "x",
        "not " * 10_000 + "x",
        r"\frac" * 10_000 + "12",
        "x" + "'" * 10_000,
        "1" * 5000,
        "1e999999999",
        "*".join(["9" * 900] * 10),
        "x+" * 600_000 + "x",
    ],
    ids=lambda text: text[:12],
)
def test_past_a_limit_is_refused(text):
    with pytest.raises(InputError, match=r"limit|at most"):
        read(text)


@pytest.mark.parametrize(
    "text", ["0.3^1000000", "(2x)^(10^9)", "sqrt(2)^(10^9)", "exp(10^9 log(2))", "(10^7)!"]
)
def test_a_huge_number_within_the_limits_is_not_written_out(text):
    assert max(abs(number.p) for number in read(text).atoms(Rational)) <= 10**9
