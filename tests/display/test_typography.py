"""What a lecturer writes, formula by formula. Spacing is not compared."""

import re

import pytest
import sympy
from sympy import (
    And,
    Float,
    Integral,
    Not,
    Or,
    Piecewise,
    Rational,
    S,
    Symbol,
    beta,
    binomial,
    digamma,
    erf,
    erfc,
    erfinv,
    exp,
    factorial,
    gamma,
    log,
    oo,
    pi,
    sqrt,
    symbols,
)  # fmt: skip

from symbayes.algebra.build import Held, call, cases, power
from symbayes.algebra.conditions import NATURALS, POSITIVE_REALS, REALS, UNIT_INTERVAL, Support, positive
from symbayes.algebra.facts import Facts
from symbayes.algebra.quantities import quantity
from symbayes.algebra.roots import Root, WholeRoot
from symbayes.algebra.statistics import Greatest, Mean, Prod, Total
from symbayes.algebra.tidy import tidy
from symbayes.display.render import formula, render
from symbayes.display.step import Display, Voice
from symbayes.display.style import Style
from symbayes.display.tree import (
    Across,
    Applied,
    Between,
    Derivative,
    Equation,
    Filled,
    Minus,
    Named,
    Over,
    Rounded,
    Within,
    dotted,
    equation,
    plus,
    times,
)  # fmt: skip

a, b, mu0, tau, n, r, p, mu, sigma, s, m, nu = ORDER = symbols("a b mu0 tau n r p mu sigma s m nu")
x, k, lam, z, t, i, X, A, B, C = symbols("x k lam z t i X A B C")
y = Symbol("y[i]")
ybar = Mean(y, i, n)
FACTS = Facts(tuple(map(positive, (a, b, tau, n, r, p, 1 - p, sigma, s, m, nu))), frozenset({n, k}))
VOICE = Voice(FACTS, (x, k, lam), ORDER)
R = Rational
DECIMALS = Voice(
    spellings={R(typed): typed for typed in ("0.977", "0.005", "0.10", "2.3")} | {R(1, 20): "5%"}
)


def bare(tex):
    return re.sub(r"\s|\\,", "", re.sub(r"([_^])\{(\w)\}", r"\1\2", tex))


def same(shown, expected, voice=VOICE, **options):
    return bare(formula(shown, voice, "latex", **options)) == bare(expected)


@pytest.mark.parametrize(("shown", "expected"), [
    (b**a / gamma(a) * x ** (a - 1) * exp(-b * x), r"\frac{b^a}{\Gamma(a)}\, x^{a-1} e^{-bx}"),
    (
        sqrt(2) * exp(-((mu - x) ** 2) / (2 * sigma**2)) / (2 * sqrt(pi) * sigma),
        r"\frac{1}{\sqrt{2\pi}\,\sigma} \exp\left(-\frac{(x-\mu)^2}{2\sigma^2}\right)",
    ),
    (binomial(n, k) * p**k * (1 - p) ** (n - k), r"\binom{n}{k} p^k (1-p)^{n-k}"),
    (-n * p * (p - 1), "np(1-p)"),
    (-r * (p - 1) / p**2, r"\frac{r(1-p)}{p^2}"),
    (-1 / (p - 1), r"\frac{1}{1-p}"),
    ((a + b) / 2, r"\frac{a+b}{2}"),
    ((a - b) ** 2 / 12, r"\frac{(b-a)^2}{12}"),
    (sqrt(pi / 2) * s**3, r"\sqrt{\frac{\pi}{2}}\,s^3"),
    (binomial(n, k) * beta(a + k, b + n - k) / beta(a, b), r"\binom{n}{k} \frac{B(a+k,\, b+n-k)}{B(a, b)}"),
    (lam ** (a + n * ybar - 1) * exp(-(b + n) * lam), r"\lambda^{a+n\bar{y}-1} e^{-(b+n)\lambda}"),
    ((a + n * ybar) / (b + n), r"\frac{a + n\bar{y}}{b + n}"),
    (
        plus(dotted(b / (b + n), a / b), dotted(n / (b + n), ybar)),
        r"\frac{b}{b+n} \cdot \frac{a}{b} + \frac{n}{b+n} \cdot \bar{y}",
    ),
    (
        (mu0 / tau**2 + n * ybar / sigma**2) / (1 / tau**2 + n / sigma**2),
        r"\frac{\mu_0/\tau^2 + n\bar{y}/\sigma^2}{1/\tau^2 + n/\sigma^2}",
    ),
    (Total((mu - y) ** 2, i, n), r"\sum_{i=1}^{n} (y_i-\mu)^2"),
    ((a - 1) * log(x) - log(gamma(a)), r"(a-1)\log x - \log\Gamma(a)"),
    (digamma(a) - log(b), r"\psi(a) - \log b"),
    (S.Half - erf(sqrt(2) * (mu - z) / (2 * sigma)) / 2, r"\Phi\left(\frac{z-\mu}{\sigma}\right)"),
    ((1 + x**2 / nu) ** (-(nu + 1) / 2), r"\left(1 + \frac{x^2}{\nu}\right)^{-(\nu+1)/2}"),
    (Float("4.273205e-13"), r"4.273 \times 10^{-13}"),
    (Symbol("lam") * Symbol("tau0"), r"\tau_0\lambda"),
    (quantity("P", X > 1, given=[X > 0]), r"P(X > 1 \mid X > 0)"),
    (Integral(x * exp(-b * x), (x, 0, oo)), r"\int_0^\infty x e^{-bx}\,dx"),
    (lam**k * exp(-lam) / factorial(k), r"\frac{\lambda^k e^{-\lambda}}{k!}"),
    (b**a * (b - t) ** -a, r"\left(\frac{b}{b-t}\right)^a"),
    (exp(-(x**a) * s**-a), r"\exp\left(-\left(\frac{x}{s}\right)^a\right)"),
    (s**-a * x ** (a - 1) / gamma(a), r"\frac{1}{s^a \Gamma(a)} x^{a-1}"),
    (a * m**a * x ** (-a - 1), "a m^a x^{-(a+1)}"),
    (1 / (pi * (x**2 + 1)), r"\frac{1}{\pi(1+x^2)}"),
    (sqrt(3) * (b - a) / 6, r"\frac{b-a}{2\sqrt{3}}"),
    (x**2 - 2 * mu * x + mu**2, r"x^2 - 2\mu x + \mu^2"),
    (2 * a + 2 * b, "2(a+b)"),
    (gamma(2 * a + 2), r"\Gamma(2a+2)"),
    (erfc(sqrt(2) * z / 2) / 2, r"1 - \Phi(z)"),
    (mu + sqrt(2) * sigma * erfinv(2 * p - 1), r"\mu + \sigma \Phi^{-1}(p)"),
    (log(2 * pi * sigma**2) / 2, r"\frac{1}{2}\log(2\pi\sigma^2)"),
    (sqrt(pi) * sqrt(1 / b), r"\sqrt{\frac{\pi}{b}}"),
    (S(2) ** R(-1, 13), r"\frac{1}{2^{1/13}}"),
    (exp(-b * lam - n * lam), r"e^{-(b+n)\lambda}"),
    (exp(n * ybar * x / s**2 - n * x**2 / (2 * s**2)), r"\exp\left(-\frac{n(x^2-2\bar{y}x)}{2s^2}\right)"),
    (x * x ** (a - 1), r"x \cdot x^{a-1}"),
    (n * (n - 1) * p**2, "n(n-1)p^2"),
    (k * binomial(n, k) * p**k, r"k \binom{n}{k} p^k"),
    (Total(y**2, i, n) / Total(y, i, n), r"\frac{\sum_{i=1}^n y_i^2}{\sum_{i=1}^n y_i}"),
    (lam ** Total(y, i, n), r"\lambda^{\sum_i y_i}"),
    (m > x, "x < m"),
    (quantity("P", sympy.Gt(X, x)), "P(X > x)"),
    (quantity("E", cases((X, sympy.Gt(X, a)), (S.Zero, S.true))),
        r"\operatorname{E}[X \mathbf{1}\lbrace X>a\rbrace]"),
    (Not(Symbol("it rains")), r"(\text{it rains})^c"),
    (log(x) ** 2, r"(\log x)^2"),
    (Mean(log(y), i, n), r"\overline{\log y}"),
    (Greatest(y, i, n), r"\max_i y_i"),
    (Prod(factorial(y), i, n), r"\prod_{i=1}^n y_i!"),
    (factorial(n - k), "(n-k)!"),
    (call(sympy.betainc_regularized, a, b, S.Zero, x), "I_x(a, b)"),
    (call(sympy.lowergamma, a, b * x) / gamma(a), r"\frac{\gamma(a, bx)}{\Gamma(a)}"),
    (sympy.besselk(nu, x), r"K_\nu(x)"),
    (sympy.polylog(2, p), r"\operatorname{Li}_2(p)"),
    (sympy.polygamma(1, a), r"\psi'(a)"),
    (sympy.hyper([a], [a + b], t), "{}_1F_1(a; a+b; t)"),
    (Root(x * exp(x) - 2, x, S.Zero, oo), r"\text{the }x\text{ with }x e^x = 2"),
    (WholeRoot(k**2 - 5, k, S.Zero, oo), r"\min\lbrace k : k^2 \ge 5\rbrace"),
    (gamma(Held(S(3000001))), r"\Gamma(3000001)"),
    (power(R(3, 10), S(10**6)), r"\left(\frac{3}{10}\right)^{1000000}"),
    (
        cases((x, And(x > 0, x < 1)), (S.Zero, S.true)),
        r"\begin{cases} x & \text{if }0 < x < 1 \\ 0 & \text{otherwise} \end{cases}",
    ),
    (quantity("P", And(A, Not(B)), given=[C]), r"P(A \cap B^c \mid C)"),
    (quantity("P", Not(Or(A, B))), r"P((A \cup B)^c)"),
    (quantity("P", And(Or(A, B), C)), r"P((A \cup B) \cap C)"),
    (quantity("E", X**2) - quantity("E", X) ** 2, r"\operatorname{E}[X^2] - (\operatorname{E}[X])^2"),
    (quantity("cdf", X, x), "F_X(x)"),
    (quantity("mle", lam), r"\hat{\lambda}"),
    (Minus(a, b - p), "a - (b - p)"),
    (Minus(a, -b), "a - (-b)"),
    (plus(a, times(-b, p)), "a - bp"),
    (times(a, -b), "a(-b)"),
    (times(S(2), R(1, 3)), r"2 \times \frac{1}{3}"),
    (times(Total(y, i, n), a), r"\left(\sum_{i=1}^n y_i\right) a"),
    (Over(a / b, n / m), r"\frac{a/b}{n/m}"),
    (Applied(sympy.Pow, (x, Minus(a + 1, S.One))), "x^{(a+1)-1}"),
    (Applied(sympy.Pow, (S(-2), S(3))), "(-2)^3"),
    (Applied(gamma, (R(3, 2),)), r"\Gamma(3/2)"),
    (Filled(a - b * x**2, ((a, S(1)), (b, S(-2)), (x, p + 1))), "1 - (-2)(p+1)^2"),
    (Across(k + 1, k, NATURALS), r"\sum_{k=0}^\infty (k+1)"),
    (Between(x**2 / 2, x, UNIT_INTERVAL), r"\left[\frac{x^2}{2}\right]_0^1"),
    (Derivative(log(x), x, 2), r"\frac{d^2}{dx^2} \log x"),
    (Within(x, POSITIVE_REALS), "x > 0"),
    (Within(x, REALS), r"-\infty < x < \infty"),
    (Within(k, Support(S.Zero, n, True)), r"k = 0, 1, \dots, n"),
    (Within(k, Support(S.Zero, S.One, True)), "k = 0, 1"),
    (Named("Gamma", (a, b + n), lam, (Symbol("y"),)), r"\lambda \mid y \sim \operatorname{Gamma}(a, b + n)"),
])  # fmt: skip
def test_formula(shown, expected):
    assert bare(formula(shown, VOICE, "latex")) == bare(expected)


@pytest.mark.parametrize(("expr", "expected"), [
    (n * p - n * p**2, "np(1-p)"),
    (sympy.cancel(a * b / ((a + b) ** 2 * (a + b + 1))), r"\frac{ab}{(a+b)^2 (a+b+1)}"),
    (gamma(a + 2) / (b**2 * gamma(a)), r"\frac{a(a+1)}{b^2}"),
])  # fmt: skip
def test_factoring_is_left_to_tidy(expr, expected):
    assert not same(expr, expected)
    assert same(tidy(expr, FACTS), expected)


def test_a_condition_stands_beside_its_result():
    assert bare(render([Display((a * m / (a - 1),), (a > 1,), end="")], VOICE, "latex")) == bare(
        r"\[\frac{am}{a-1}, \qquad a > 1\]"
    )
    assert "otherwise" in formula(Piecewise((a * m / (a - 1), a > 1), (oo, True)), VOICE, "latex")


POISSON = Filled(lam**k * exp(-lam) / factorial(k), ((lam, R("2.3")), (k, S(4))))


@pytest.mark.parametrize(("shown", "expected"), [
    (equation(times(R("0.977"), R("0.005")), R(977, 200000)), r"0.977 \times 0.005 = 0.004885"),
    (R(1, 10), "0.10"),
    (R(1, 20), "0.05"),
    (R(18, 67), r"\frac{18}{67}"),
    (sigma**2 / 2, r"\frac{\sigma^2}{2}"),
    (R("2.3") ** k * exp(-R("2.3")) / factorial(k), r"\frac{2.3^k e^{-2.3}}{k!}"),
    (R("2.3") * x, "2.3x"),
    (Equation((POISSON, Rounded(POISSON.expr)), "≈"), r"\frac{2.3^4\, e^{-2.3}}{4!} \approx 0.1169"),
    (Equation((a, Rounded(R(1, 4))), "≈"), "a = 0.25"),
    (Equation((a, Rounded(R(1, 3))), "="), r"a \approx 0.3333"),
    (Rounded(R(99997, 100000)), "0.99997"),
    (Rounded(R(-1234567, 10)), "-123457"),
    (Rounded(R(199999, 20000)), "10.00"),
    (Rounded(S(12345678)), r"1.235 \times 10^7"),
    (Rounded(exp(-S(10**7))), r"1.517 \times 10^{-4342945}"),
    (R(3**20000, 7**20000), r"2.912688949\ldots \times 10^{-7360}"),
])  # fmt: skip
def test_numbers(shown, expected):
    assert bare(formula(shown, DECIMALS, "latex")) == bare(expected)


@pytest.mark.parametrize(("name", "tex", "text"), [
    ("lambda", r"\lambda", "λ"),
    ("θ", r"\theta", "θ"),
    ("mu_0", r"\mu_0", "μ₀"),
    ("tau_n", r"\tau_n", "τ_n"),
    ("sigma2", r"\sigma^2", "σ²"),
    ("s2_0", "s_0^2", "s₀²"),
    ("ybar", r"\bar{y}", "ȳ"),
    ("y[n+1]", "y_{n+1}", "y_{n+1}"),
    ("y_n+1", "y_{n+1}", "y_{n+1}"),
    ("a'", "a'", "a′"),
    ("y_new", r"y_{\text{new}}", "y_new"),
    ("a_b_c", "a_{b,c}", "a_{b,c}"),
    ("D+", "D^+", "D⁺"),
    ("rain", r"\text{rain}", "rain"),
    ("50% & #1_x", r"\text{50\% \& \#1\_x}", "50% & #1_x"),
])  # fmt: skip
def test_names(name, tex, text):
    assert (formula(Symbol(name), Voice(), "latex"), formula(Symbol(name), Voice(), "text")) == (tex, text)


def test_a_variance_named_s2_keeps_its_meaning():
    s1, s2 = symbols("s1 s2")
    assert same(s2**2, "(s^2)^2", Voice())
    assert same(s1 + s2**2, "s_1 + s_2^2", Voice(order=(s1, s2)))


def test_a_declared_e_is_not_taken_for_eulers_number():
    e = Symbol("e")
    assert same(e * exp(x), r"e \exp(x)", Voice(order=(e,)))


def test_house_style():
    style = Style(expectation="mathbb", brackets="round", digits=2)
    assert same(equation(quantity("E", X), Rounded(pi)), r"\mathbb{E}(X) \approx 3.1", style=style)
