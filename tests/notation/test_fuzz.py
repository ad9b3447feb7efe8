"""Whatever is typed, the only failure is one of ours."""

import re

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from symbayes.errors import Error
from symbayes.notation.problem import read_problem
from symbayes.notation.syntax import NotationError

PROBLEMS = [
    ["lam ~ Gamma(a, rate=b)", "y[i] ~ Poisson(t[i]*lam), i = 1..n", "y = [3, 1, 4]", "pdf(lam | y, x)"],
    ["σ² ~ IG(2, 0.5)", r"y_1, \dots, y_n \sim N(\mu_0, \sigma^2)", r"\bar{y} = 4", "gibbs"],
    [r"f_X(x) = \begin{cases} 3x^2 & 0 < x < 1 \\ 0 & \text{else} \end{cases}", r"E[X] = \frac34"],
    ["p(x, y) ∝ x + y, 0 < x < y, y < c", "c > 0", "S = max(x, y)", "P(|S - 1| < 1/2)"],
    ["theta ~ Dirichlet([1, 2, a])", "y ~ Multinomial(n, theta)", "Cov[theta[1], theta[3] | y]"],
    ["X ~ Mixture([w, 1-w], [Exp(1), Truncated(N(0, 1), 0, 2)])", "q ~ {0.2: 1/4, 0.8: 3/4}", "mode(X)"],
    ["P(D+) = 1%", 'P("ill" | not D+) = 0.2', "odds(A) = 1:2", "independent(A, D+)", "P(A or D-)"],
    [r"\int_0^\infty e^{-x}\,dx + \sum_{k=0}^n {n \choose k} - \frac{d}{dx} \log x", "pbinom(4, 10, 0.8)"],
]


def words(text):
    return re.findall(r"\\[A-Za-z]+|\w+|.", text)


WORDS = sorted(
    {word for problem in PROBLEMS for item in problem for word in words(item)} | {"oo", "0", "..", ""}
)


@st.composite
def mistyped(draw):
    items = [words(item) for item in draw(st.sampled_from(PROBLEMS))]
    for _ in range(draw(st.integers(1, 3))):
        item = draw(st.sampled_from(items))
        start = draw(st.integers(0, len(item)))
        item[start : start + draw(st.integers(0, 2))] = [draw(st.sampled_from(WORDS))]
    return ["".join(item) for item in items]


@settings(
    max_examples=350, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
@given(
    mistyped()
    | st.lists(st.sampled_from(WORDS), max_size=12).map(lambda parts: ["".join(parts)])
    | st.lists(st.text(max_size=12), max_size=2)
)
def test_any_text_is_read_or_refused_at_a_place_within_it(items):
    try:
        model, _ = read_problem(items)
    except NotationError as error:
        assert 0 <= error.start <= len(error.source)
        assert "^" in str(error).splitlines()[-1]
    except Error as error:
        assert str(error)
    else:
        assert all(factor.distribution.variables for factor in model.factors)
