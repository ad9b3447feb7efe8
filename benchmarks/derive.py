"""Time derivations beside SymPy, and the command beside `import sympy`.

    python benchmarks/derive.py

Each problem runs in a fresh fork with an empty SymPy cache, so this needs a POSIX system. Our time includes
reading the notation, the steps and the cross-check. SymPy's is `sympy.stats` or `integrate`, and `doit` where
something is left unevaluated; it gets no `simplify`, and its answer is not judged. A problem that SymPy
gives up, or does not finish within the limit, is left out.
"""

import multiprocessing
import statistics
import subprocess
import sys
import time
from functools import partial

import sympy
from sympy import exp, integrate, log, oo, stats

import symbayes as sb

LIMIT = 4
REPEATS = 2
a, b, s, m, x, total = sympy.symbols("a b s m x total", positive=True)
p = sympy.Symbol("p", positive=True)
t, mu = sympy.symbols("t mu", real=True)
n = sympy.Symbol("n", positive=True, integer=True)

FAMILIES = {
    "Gamma(a, scale=s)": lambda: stats.Gamma("X", a, s),
    "Beta(a, b)": lambda: stats.Beta("X", a, b),
    "Normal(mu, sd=s)": lambda: stats.Normal("X", mu, s),
    "LogNormal(mu, sd=s)": lambda: stats.LogNormal("X", mu, s),
    "Weibull(a, scale=s)": lambda: stats.Weibull("X", s, a),
    "Pareto(a, scale=m)": lambda: stats.Pareto("X", m, a),
    "Laplace(mu, s)": lambda: stats.Laplace("X", mu, s),
    "ChiSquared(n)": lambda: stats.ChiSquared("X", n),
    "Poisson(a)": lambda: stats.Poisson("X", a),
    "Geometric(p, counts=trials)": lambda: stats.Geometric("X", p),
}
QUESTIONS = {
    "E[X]": stats.E,
    "Var[X]": stats.variance,
    "skewness(X)": stats.skewness,
    "cdf(X, x)": lambda X: stats.cdf(X)(x),
}


def normalised(kernel, lower, upper):
    """SymPy is handed the likelihood already collapsed."""
    return kernel / integrate(sympy.powsimp(kernel), (x, lower, upper), conds="none")


def asked(question, family):
    return question(family())


SAMPLE = ", i = 1..n"
GROUPS = {
    "named families": {
        (f"X ~ {name}", ask): partial(asked, question, family)
        for name, family in FAMILIES.items()
        for ask, question in QUESTIONS.items()
    },
    "own kernels": {
        ("p(x) ∝ x^2*exp(-x^2/(2*s^2)), x > 0", "s > 0", "E[x]"): lambda: integrate(
            x * normalised(x**2 * exp(-(x**2) / (2 * s**2)), 0, oo), (x, 0, oo)
        ),
        ("p(x) ∝ (1 + x)*exp(-b*x), x > 0", "b > 0", "E[x^2]"): lambda: integrate(
            x**2 * normalised((1 + x) * exp(-b * x), 0, oo), (x, 0, oo)
        ),
        ("p(x) ∝ -x^a*log(x), 0 < x < 1", "a > 0", "normalizer(x)"): lambda: integrate(
            -(x**a) * log(x), (x, 0, 1)
        ),
        ("p(x) ∝ 1/(s^2 + x^2)^3, -oo < x < oo", "s > 0", "Var[x]"): lambda: (
            integrate(t**2 / (s**2 + t**2) ** 3, (t, -oo, oo))
            / integrate(1 / (s**2 + t**2) ** 3, (t, -oo, oo))
        ),
    },
    "posteriors": {
        ("h ~ Gamma(a, rate=b)", "y[i] ~ Poisson(h)" + SAMPLE, "p(h | y)"): lambda: normalised(
            x ** (a - 1) * exp(-b * x) * x**total * exp(-n * x), 0, oo
        ),
        ("h ~ Beta(a, b)", "y[i] ~ Geometric(h)" + SAMPLE, "p(h | y)"): lambda: normalised(
            x ** (a - 1) * (1 - x) ** (b - 1) * x**n * (1 - x) ** total, 0, 1
        ),
        ("h ~ InverseGamma(a, scale=b)", "y[i] ~ Normal(0, var=h)" + SAMPLE, "p(h | y)"): lambda: normalised(
            x ** (-a - 1) * exp(-b / x) * x ** (-n / 2) * exp(-total / (2 * x)), 0, oo
        ),
        ("h ~ Normal(mu, var=b)", "y[i] ~ Normal(h, var=s)" + SAMPLE, "p(h | y)"): lambda: integrate(
            exp(-((t - mu) ** 2) / (2 * b) - n * (t - m) ** 2 / (2 * s)), (t, -oo, oo), conds="none"
        ),
    },
}


def peer(call):
    found = call()
    return found.doit() if found.has(sympy.Integral, sympy.Sum) else found


def cold(job):
    """The least CPU time of a few fresh forks, or None past the limit or where the job gives up."""
    context = multiprocessing.get_context("fork")
    times = []
    for _ in range(REPEATS):
        reader, writer = context.Pipe(duplex=False)

        def child(writer=writer):
            start = time.process_time()
            try:
                job()
            except NotImplementedError:
                writer.send(None)
            else:
                writer.send(time.process_time() - start)

        process = context.Process(target=child)
        process.start()
        finished = reader.poll(LIMIT)
        process.kill()
        process.join()
        times.append(reader.recv() if finished else None)
        if None in times:
            return None
    return min(times)


def wall(*commands):
    """The least time of each. They take turns, so that a slow spell falls on all alike."""
    times = [[] for _ in commands]
    for _ in range(15):
        for command, own in zip(commands, times, strict=True):
            start = time.perf_counter()
            subprocess.run([sys.executable, *command], capture_output=True, check=True)
            own.append(time.perf_counter() - start)
    return [min(own) for own in times]


def main():
    sb.derive("p(w) = 7*w^6, 0 < w < 1", "E[w]").latex()
    sympy.simplify(stats.E(stats.Exponential("w", a + 7)))
    sympy.core.cache.clear_cache()
    print(
        "| problems | count | symbayes, ms | with LaTeX, ms | SymPy, ms | ratio | with LaTeX | lowest ratio |"
    )
    print("| --- " * 8 + "|")
    for group, problems in GROUPS.items():
        rows = [
            (cold(lambda i=items: sb.derive(*i).result), cold(lambda i=items: sb.derive(*i).latex()), theirs)
            for items, call in problems.items()
            if (theirs := cold(partial(peer, call))) is not None
        ]
        ours, typeset, theirs = (
            1000 * statistics.geometric_mean(column) for column in zip(*rows, strict=True)
        )
        lowest = min(row[2] / row[0] for row in rows)
        figures = f"{ours:.0f} | {typeset:.0f} | {theirs:.0f} | {theirs / ours:.1f} | {theirs / typeset:.1f}"
        print(f"| {group} | {len(rows)} | {figures} | {lowest:.2f} |")
    problem = ("lam ~ Gamma(a, rate=b)", "y[i] ~ Poisson(lam), i = 1..n", "p(lam | y)", "E[lam | y]")
    ours = (("-m", "symbayes", *arguments) for arguments in (("derive", *problem), ("--help",)))
    baseline, *times = wall(("-c", "import sympy"), *ours)
    print(f"\n`import sympy` takes {1000 * baseline:.0f} ms.")
    for name, taken in zip(("derive", "--help"), times, strict=True):
        print(f"`symbayes {name}` takes {1000 * taken:.0f} ms, {taken / baseline:.2f} times as long.")


if __name__ == "__main__":
    main()
