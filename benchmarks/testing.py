"""Time `symbayes.testing` in CPU time, with a cold SymPy cache, and print a Markdown table.

python benchmarks/testing.py

Each time includes deriving the result and checking it. Imports are timed apart, in the first row.
"""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from functools import partial

GAMMA = "X ~ Gamma(a, rate=b)"
WAITS = ("h ~ Gamma(a, rate=b)", "y[i] ~ Exponential(rate=h), i = 1..n")


def cases() -> dict[str, Callable[[], object]]:
    from scipy import stats

    from symbayes.testing import assert_agrees, assert_holds, assert_laws, audit

    def density(x: float, a: float, b: float) -> float:
        return b**a * x ** (a - 1) * math.exp(-b * x) / math.gamma(a) if x > 0 else 0

    agrees = {
        "a variance": (lambda a, b: a / b**2, GAMMA, "Var[X]"),
        "a density": (density, GAMMA, "pdf(X, x)"),
        "a posterior": (lambda a, b, y: (a + len(y), b + sum(y)), *WAITS, "p(h | y)"),
        "SciPy's binomial cdf": (lambda k, n, p: stats.binom.cdf(k, n, p), "X ~ Binomial(n, p)", "cdf(X, k)"),
        "SciPy's beta quantile": (
            lambda q, a, b: stats.beta.ppf(q, a, b),
            "X ~ Beta(a, b)",
            "quantile(X, q)",
        ),
    }
    return {f"`assert_agrees`, {name}": partial(assert_agrees, *call) for name, call in agrees.items()} | {
        "a failing variance, shrunk and diagnosed": partial(audit, lambda a, b: a * b**2, GAMMA, "Var[X]"),
        "a failing posterior": partial(audit, lambda a, b, y: (a + sum(y), b + len(y)), *WAITS, "p(h | y)"),
        "a density with extremes, failing": partial(audit, density, GAMMA, "pdf(X, x)", extremes=True),
        "`assert_holds`": partial(assert_holds, GAMMA, "Var[X] = E[X]/b"),
        "`assert_laws` on our gamma": partial(assert_laws, GAMMA),
    }


def main() -> None:
    start = time.process_time()
    timed = cases()
    print(f"| what | seconds |\n| --- | --- |\n| imports, once | {time.process_time() - start:.2f} |")
    from sympy.core.cache import clear_cache

    for name, run in timed.items():
        clear_cache()
        start = time.process_time()
        run()
        print(f"| {name} | {time.process_time() - start:.2f} |")


if __name__ == "__main__":
    main()
