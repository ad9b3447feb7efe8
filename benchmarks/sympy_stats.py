"""The mean and variance of every univariate distribution in `sympy.stats`, by symbayes and by SymPy.

    python benchmarks/sympy_stats.py [--ours] [NAME ...]

symbayes gets only the density and the support, through `from_sympy`. An answer of ours counts if the cross-
check confirms it, or if it is "does not exist" for a distribution listed in HEAVY. One of SymPy's counts if
it comes within the time limit, holds no integral or infinite sum, and agrees with ours at one point. Each
question runs in a fresh fork, so this needs a POSIX system.
"""

import multiprocessing
import signal
import sys
from collections import Counter

import sympy
from sympy import Rational, stats
from sympy.stats import crv_types, drv_types, frv_types

import symbayes as sb

LIMIT = 5
a, b, c, d, s = sympy.symbols("a b c d s", positive=True)
m, r = sympy.symbols("m r", real=True)
n, j, k = sympy.symbols("n j k", positive=True, integer=True)
p = a / (a + b)
POINT = {
    a: Rational(47, 10),
    b: Rational(53, 10),
    c: Rational(13, 10),
    d: Rational(7, 10),
    s: Rational(3, 10),
}
POINT |= {m: Rational(2, 5), r: Rational(-3, 5), n: 7, j: 9, k: 6}

# SymPy's assumptions cannot say 0 < p < 1 or l < u, so such parameters are built from positive ones.
ARGUMENTS = {
    "Arcsin": (m, m + a), "Benini": (a, b, s), "Beta": (a, b), "BetaNoncentral": (a, b, c),
    "BetaPrime": (a, b), "BoundedPareto": (a, c, c + d), "Cauchy": (m, s), "Chi": (n,),
    "ChiNoncentral": (n, c), "ChiSquared": (n,), "Dagum": (c, a, b), "Davis": (b, a + 1, c),
    "Erlang": (n, b), "ExGaussian": (m, s, b), "Exponential": (b,), "ExponentialPower": (m, s, b),
    "FDistribution": (n, j), "FisherZ": (n, j), "Frechet": (a, s, c), "Gamma": (a, s),
    "GammaInverse": (a, b), "GaussianInverse": (a, b), "Gompertz": (b, c), "Gumbel": (s, m),
    "Kumaraswamy": (a, b), "Laplace": (m, s), "Levy": (m, c), "LogCauchy": (m, s), "Logistic": (m, s),
    "LogLogistic": (c, b), "LogitNormal": (m, s), "LogNormal": (m, s), "Lomax": (a, s), "Maxwell": (s,),
    "Moyal": (m, s), "Nakagami": (a, c), "Normal": (m, s), "Pareto": (c, a), "PowerFunction": (a, m, m + c),
    "QuadraticU": (m, m + a), "RaisedCosine": (m, s), "Rayleigh": (s,), "Reciprocal": (c, c + d),
    "ShiftedGompertz": (b, c), "StudentT": (a,), "Trapezoidal": (m, m + a, m + a + b, m + a + b + c),
    "Triangular": (m, m + a + b, m + a), "Uniform": (m, m + a), "UniformSum": (3,), "VonMises": (m, c),
    "Wald": (a, b), "Weibull": (s, a), "WignerSemicircle": (s,), "FlorySchulz": (p,), "Geometric": (p,),
    "Hermite": (c, d), "Logarithmic": (p,), "NegativeBinomial": (c, p), "Poisson": (c,), "Skellam": (c, d),
    "YuleSimon": (a,), "Zeta": (a + 1,), "Bernoulli": (p,), "BetaBinomial": (n, a, b), "Binomial": (n, p),
    "Die": (n,), "DiscreteUniform": ([a, b, c],), "Hypergeometric": (n + j + k, n + k, k),
    "IdealSoliton": (6,), "Rademacher": (), "RobustSoliton": (6, Rational(1, 2), Rational(1, 3)),
}  # fmt: skip
# These build a variable from the user's own density, or have values that are not numbers.
NOT_FAMILIES = {"ContinuousRV", "DiscreteRV", "FiniteRV", "Coin"}
HEAVY = {"Cauchy", "Levy", "LogCauchy"}
QUESTIONS = {"mean": (sb.mean, stats.E), "variance": (sb.variance, stats.variance)}


def ours(name, ask):
    """The outcome, and the value at POINT."""
    try:
        derived = ask(sb.from_sympy(getattr(stats, name)("X", *ARGUMENTS[name])))
    except sb.Undefined as error:
        return "right" if name in HEAVY else f"undefined: {error}", sympy.nan
    except sb.Error as error:
        return f"{type(error).__name__}: {error}", None
    if derived.result is sympy.oo:
        return "right" if name in HEAVY else "infinite", sympy.oo
    if derived.result.has(sympy.Integral) or not derived.verified:
        return f"unconfirmed: {derived.verdict.reason}", None
    return "right" if derived.by_rules else "right, by SymPy's integrator", derived.result.subs(POINT).evalf()


def theirs(name, ask, expected):
    found = sympy.S(ask(getattr(stats, name)("X", *ARGUMENTS[name]))).doit().subs(POINT)
    if found.has(sympy.Integral, stats.Expectation) or any(t.has(sympy.oo) for t in found.atoms(sympy.Sum)):
        return "unevaluated", None
    value = found.doit().evalf()
    if expected is None:
        return "right" if value.is_number else "unevaluated", None
    if name in HEAVY:
        return "right" if value in (sympy.nan, sympy.oo) else "differs", None
    return "right" if value.is_finite and abs(value - expected) < 1e-9 * (
        1 + abs(expected)
    ) else "differs", None


def forked(job, *arguments):
    """The job's result, from a child that is stopped after LIMIT seconds of CPU time."""
    context = multiprocessing.get_context("fork")
    reader, writer = context.Pipe(duplex=False)

    def child():
        signal.setitimer(signal.ITIMER_VIRTUAL, LIMIT)
        writer.send(job(*arguments))

    process = context.Process(target=child)
    process.start()
    process.join()
    if reader.poll():
        return reader.recv()
    return "out of time" if process.exitcode == -signal.SIGVTALRM else "crashed", None


def main():
    shipped = {name for module in (crv_types, drv_types, frv_types) for name in module.__all__} - NOT_FAMILIES
    if missing := shipped - ARGUMENTS.keys():
        sys.exit(f"No arguments are listed for {', '.join(sorted(missing))}.")
    names = [word for word in sys.argv[1:] if word != "--ours"] or sorted(ARGUMENTS)
    sb.mean(sb.Exponential(2))
    counts = {"symbayes": Counter(), "SymPy": Counter()}
    for name in names:
        for question, (own, peer) in QUESTIONS.items():
            outcomes = {"symbayes": forked(ours, name, own)}
            if "--ours" not in sys.argv:
                outcomes["SymPy"] = forked(theirs, name, peer, outcomes["symbayes"][1])
            for who, (outcome, _) in outcomes.items():
                counts[who][outcome.partition(":")[0]] += 1
                if outcome != "right":
                    print(f"{name} {question}, {who}: {outcome[:200]}", flush=True)
    print(f"\n{len(names)} distributions, {2 * len(names)} questions")
    for who, count in counts.items():
        print(f"{who}: {', '.join(f'{times} {outcome}' for outcome, times in count.most_common())}")


if __name__ == "__main__":
    main()
