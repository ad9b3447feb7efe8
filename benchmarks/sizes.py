"""Time problems at their usual size and at ten times that, to show up cliffs.

    python benchmarks/sizes.py

The time is CPU time for the derivation, the cross-check and the LaTeX, in a fresh fork.
"""

import multiprocessing
import time

import symbayes as sb

LIMIT = 60


def tail(n):
    return f"X ~ Binomial({n}, 0.3)", f"P(X <= {3 * n // 10 - 1000})"


def moment(order):
    return "X ~ Gamma(a, rate=b)", f"E[X^{order}]"


def normal_moment(order):
    return "X ~ Normal(mu, sd=s)", f"E[X^{order}]"


def mixture(count):
    parts = ", ".join(f"Normal({j}, sd={j % 3 + 1})" for j in range(count))
    return f"X ~ Mixture([{', '.join([f'1/{count}'] * count)}], [{parts}])", "Var[X]"


def table(count):
    return f"X ~ {{{', '.join(f'{j}: 1/{count}' for j in range(count))}}}", "Var[X]"


def partition(count):
    facts = [f"P(H{j}) = 1/{count}" for j in range(count)] + [
        f"P(F | H{j}) = {j + 1}/{count + 1}" for j in range(count)
    ]
    return f"partition({', '.join(f'H{j}' for j in range(count))})", *facts, "P(H0 | F)"


def tests(count):
    names = [f"T{j}" for j in range(count)]
    rates = [
        f"P({name} | {state}) = {rate}" for name in names for state, rate in (("D", 0.9), ("not D", 0.2))
    ]
    return "P(D) = 0.01", *rates, f"independent({', '.join(names)} | D)", f"P(D | {' and '.join(names)})"


def hierarchy(levels):
    return (
        "x0 ~ Normal(m, var=v)",
        *(f"x{j + 1} ~ Normal(x{j}, var=v)" for j in range(levels)),
        f"Var[x{levels}]",
    )


PROBLEMS = {
    "a binomial tail, by n": (tail, 10**6),
    "a gamma moment, by order": (moment, 50),
    "a normal moment, by order": (normal_moment, 50),
    "the variance of a mixture, by components": (mixture, 50),
    "the variance of a table, by values": (table, 1000),
    "Bayes' rule, by cells of the partition": (partition, 100),
    "Bayes' rule, by repeated tests": (tests, 20),
    "the variance in a hierarchy, by levels": (hierarchy, 10),
}


def timed(items):
    start = time.process_time()
    try:
        derivation = sb.derive(*items)
        derivation.latex()
        outcome = "" if derivation.verified else ", not confirmed"
    except sb.Error:
        outcome = ", refused"
    return f"{time.process_time() - start:.2f} s{outcome}"


def in_a_fork(items):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        try:
            return pool.apply_async(timed, (items,)).get(LIMIT)
        except multiprocessing.TimeoutError:
            return f"over {LIMIT} s"


if __name__ == "__main__":
    sb.derive("p(w) = 7*w^6, 0 < w < 1", "E[w]").latex()
    print("| problem | size | time | at ten times the size |\n| --- | --- | --- | --- |")
    for name, (problem, size) in PROBLEMS.items():
        print(
            f"| {name} | {size:,} | {in_a_fork(problem(size))} | {in_a_fork(problem(10 * size))} |",
            flush=True,
        )
