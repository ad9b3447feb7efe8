"""Time `symbayes build` on a document of 100 different blocks, as a new process, start-up included.

    python benchmarks/build.py

It exits with 1 if the first build takes over 5 s of CPU time.
"""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

LIMIT = 5.0
LAWS = (
    *("Gamma(a, rate=b)", "Beta(a, b)", "Binomial(n, p)", "Poisson(lam)", "Normal(mu, sd=s)"),
    *("Uniform(a, b)", "NegativeBinomial(r, p)", "InverseGamma(a, scale=b)", "Weibull(k, scale=s)"),
    "LogNormal(mu, sd=s)",
)
PAIRS = (
    ("Gamma(a, rate=b)", "Poisson(theta)"),
    ("Beta(a, b)", "Bernoulli(theta)"),
    ("Normal(m, sd=t)", "Normal(theta, sd=s)"),
    ("Gamma(a, rate=b)", "Exponential(theta)"),
    ("Beta(a, b)", "Geometric(theta)"),
)


def blocks() -> Iterator[list[str]]:
    """Ten rounds of ten: moments, a posterior, a probability, a diagnostic test, an estimate and a table."""
    for k, law in enumerate(LAWS):
        prior, sampled = PAIRS[k % len(PAIRS)]
        yield ["reset", f"X ~ {law}", "E[X]"]
        yield ["Var[X]"]
        yield ["E[X^3]", "show result"]
        yield ["reset", f"theta ~ {prior}", f"y[i] ~ {sampled}, i = 1..{'nN'[k // 5]}", "p(theta | y)"]
        yield ["E[theta | y]", "show brief"]
        yield [f"Z ~ Poisson({k + 1}.5)", "P(Z <= 3)"]
        yield [f"P(D) = 0.0{k + 1}", "P(T | D) = 0.95", "P(not T | not D) = 0.9", "P(D | T)"]
        yield ["P(not D | not T)", "show result"]
        yield ["w ~ Binomial(100, q)", f"w = {60 + k}", "mle(q)"]
        yield ["likelihood(q)", "for q = 0.1..0.9", "show table"]


def seconds(*arguments: str) -> tuple[float, float]:
    """CPU time, and time on the clock."""
    before, start = os.times(), time.perf_counter()
    subprocess.run(
        [sys.executable, "-m", "symbayes", "build", *arguments], check=True, stdout=subprocess.DEVNULL
    )
    return sum(os.times()[2:4]) - sum(before[2:4]), time.perf_counter() - start


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "notes.tex")
        markers = ("".join(f"% symbayes: {line}\n" for line in lines) + "% /symbayes\n" for lines in blocks())
        path.write_text("\nSome words.\n\n".join(markers))
        timings = {"build": seconds(str(path)), "build --check": seconds("--check", str(path))}
    for name, (cpu, clock) in timings.items():
        print(f"{name}, 100 blocks: {cpu:.2f} s of CPU, {clock:.2f} s on the clock")
    return timings["build"][0] > LIMIT


if __name__ == "__main__":
    sys.exit(main())
