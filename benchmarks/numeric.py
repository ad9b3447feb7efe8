"""Time `.numeric()` beside SciPy, in CPU time, and print the ratios as the tables of docs/numeric.md.

    python benchmarks/numeric.py                   everything, in about three minutes
    python benchmarks/numeric.py million --only Gamma

A ratio is SciPy's time over ours. The points are draws from the distribution itself.
"""

from __future__ import annotations

import argparse
import inspect
import statistics
import time
import tracemalloc
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, partial
from itertools import starmap
from typing import Any, NamedTuple

import numpy as np
from scipy import stats

import symbayes as sb

MILLION = 10**6
CALLS = 300
PATIENCE = 0.5
"""Where SciPy would take more seconds than this, it is timed on fewer points, and its time is scaled up."""
Parameters = Mapping[str, Any]


class Case(NamedTuple):
    """A family in our notation, small and large parameters, and from those SciPy's family and arguments."""

    written: str
    small: dict[str, float]
    large: dict[str, float]
    classic: Callable[..., tuple[Any, ...]]

    @property
    def name(self) -> str:
        return self.written.partition("(")[0]


def case(written: str, names: str, small: Iterable[float], large: Iterable[float], classic: Any) -> Case:
    first, second = (dict(zip(names.split(), values, strict=True)) for values in (small, large))
    return Case(written, first, second, classic)


# fmt: off
CASES = [
    case("Normal(m, sd=s)", "m s", (1.5, 2.0), (6501.0, 35.0), lambda m, s: (stats.norm, m, s)),
    case("LogNormal(m, sd=s)", "m s", (0.5, 0.8), (12.0, 0.1), lambda m, s: (stats.lognorm, s, 0, np.exp(m))),
    case("HalfNormal(sd=s)", "s", (2.0,), (3501.0,), lambda s: (stats.halfnorm, 0, s)),
    case("Exponential(rate=b)", "b", (1.5,), (3501.0,), lambda b: (stats.expon, 0, 1 / b)),
    case("Gamma(a, rate=b)", "a b", (2.5, 1.5), (6501.0, 3501.0), lambda a, b: (stats.gamma, a, 0, 1 / b)),
    case("InverseGamma(a, scale=b)", "a b", (3.5, 1.5), (6501.0, 3501.0),
         lambda a, b: (stats.invgamma, a, 0, b)),
    case("ChiSquared(nu)", "nu", (5.0,), (6501.0,), lambda nu: (stats.chi2, nu)),
    case("ScaledInverseChiSquared(nu, v)", "nu v", (7.0, 1.5), (6501.0, 35.0),
         lambda nu, v: (stats.invgamma, nu / 2, 0, nu * v / 2)),
    case("Uniform(a, b)", "a b", (1.0, 3.5), (3501.0, 6501.0), lambda a, b: (stats.uniform, a, b - a)),
    case("Beta(a, b)", "a b", (2.5, 5.5), (6501.0, 3501.0), lambda a, b: (stats.beta, a, b)),
    case("BetaPrime(a, b)", "a b", (2.5, 5.5), (6501.0, 3501.0), lambda a, b: (stats.betaprime, a, b)),
    case("F(a, b)", "a b", (5.0, 12.0), (6501.0, 3501.0), lambda a, b: (stats.f, a, b)),
    case("StudentT(nu, loc=m, scale=s)", "nu m s", (5.0, 1.5, 2.0), (6501.0, 350.0, 35.0),
         lambda nu, m, s: (stats.t, nu, m, s)),
    case("Cauchy(m, s)", "m s", (1.5, 2.0), (6501.0, 35.0), lambda m, s: (stats.cauchy, m, s)),
    case("Laplace(m, s)", "m s", (1.5, 2.0), (6501.0, 35.0), lambda m, s: (stats.laplace, m, s)),
    case("Logistic(m, s)", "m s", (1.5, 2.0), (6501.0, 35.0), lambda m, s: (stats.logistic, m, s)),
    case("Gumbel(m, s)", "m s", (1.5, 2.0), (6501.0, 35.0), lambda m, s: (stats.gumbel_r, m, s)),
    case("Weibull(c, scale=s)", "c s", (1.5, 2.0), (65.0, 3501.0), lambda c, s: (stats.weibull_min, c, 0, s)),
    case("Rayleigh(s)", "s", (2.0,), (3501.0,), lambda s: (stats.rayleigh, 0, s)),
    case("Pareto(a, scale=m)", "a m", (3.5, 2.0), (6501.0, 3501.0), lambda a, m: (stats.pareto, a, 0, m)),
    case("Lomax(a, scale=s)", "a s", (3.5, 2.0), (6501.0, 3501.0), lambda a, s: (stats.lomax, a, 0, s)),
    case("InverseGaussian(m, s)", "m s", (1.5, 2.0), (35.0, 6501.0),
         lambda m, s: (stats.invgauss, m / s, 0, s)),
    case("Bernoulli(p)", "p", (0.3,), (0.999,), lambda p: (stats.bernoulli, p)),
    case("Binomial(n, p)", "n p", (20, 0.3), (10_000, 0.65), lambda n, p: (stats.binom, n, p)),
    case("Poisson(m)", "m", (3.5,), (6501.0,), lambda m: (stats.poisson, m)),
    case("Geometric(p)", "p", (0.3,), (0.001,), lambda p: (stats.geom, p, -1)),
    case("NegativeBinomial(r, p)", "r p", (5.0, 0.4), (6501.0, 0.65), lambda r, p: (stats.nbinom, r, p)),
    case("DiscreteUniform(a, b)", "a b", (1, 6), (3501, 6501), lambda a, b: (stats.randint, a, b + 1)),
    case("BetaBinomial(n, a, b)", "n a b", (20, 2.5, 5.5), (10_000, 6501.0, 3501.0),
         lambda n, a, b: (stats.betabinom, n, a, b)),
    case("Hypergeometric(N, K, n)", "N K n", (52, 13, 5), (100_000, 35_000, 6501),
         lambda N, K, n: (stats.hypergeom, N, K, n)),
]
# fmt: on

NATIVE: dict[str, Callable[..., Any]] = {
    "Normal": lambda m, s: stats.Normal(mu=m, sigma=s),
    "Uniform": lambda a, b: stats.Uniform(a=a, b=b),
    "Logistic": lambda m, s: stats.Logistic() * s + m,
    "Binomial": lambda n, p: stats.Binomial(n=n, p=p),
}
made = cache(stats.make_distribution)


@cache
def ours(written: str, question: str) -> Callable[..., Any]:
    return sb.derive(f"X ~ {written}", f"{question}(X, x)").numeric()


def seconds(run: Callable[[], object]) -> float:
    start = time.process_time()
    run()
    return time.process_time() - start


def ratio(theirs: Callable[[], object], own: Callable[[], object]) -> float:
    """Of the least CPU times. The two take turns, so that a change in the machine's speed touches both."""
    own()
    times: list[tuple[float, float]] = []
    while len(times) < 10 and sum(map(sum, times)) < (0.25 if len(times) < 4 else 0.03):
        times.append((seconds(theirs), seconds(own)))
        if sum(times[-1]) < 0.002:
            # A short run is slowed by what the other has left in the caches.
            times.append((min(seconds(theirs) for _ in range(3)), min(seconds(own) for _ in range(5))))
    return min(t for t, _ in times) / min(t for _, t in times)


class Job:
    """Draws from one member of a family; or if `spread`, each draw from its own member."""

    def __init__(self, case: Case, parameters: Parameters, size: int, spread: bool = False) -> None:
        self.case, self.parameters = case, _spread(parameters, size) if spread else parameters
        family, *arguments = case.classic(**self.parameters)
        self.x = family.rvs(*arguments, size=size, random_state=np.random.default_rng(0))

    def _first(self, count: int) -> Parameters:
        return {name: v[:count] if np.ndim(v) else v for name, v in self.parameters.items()}

    def _method(self, distribution: Any, question: str) -> Callable[..., Any]:
        return getattr(distribution, question.replace("pdf", "pmf") if self.x.dtype.kind == "i" else question)

    def own(self, question: str, count: int) -> partial[Any]:
        function, given = ours(self.case.written, question), self._first(count)
        _, *names = (p.name for p in inspect.signature(function).parameters.values() if p.default is p.empty)
        return partial(function, self.x[:count], *(given[name] for name in names))

    def classic(self, question: str, count: int) -> partial[Any]:
        family, *arguments = self.case.classic(**self._first(count))
        return partial(self._method(family, question), self.x[:count], *arguments)

    def newer(self, question: str, count: int) -> partial[Any]:
        """The object is made beforehand, and that is not timed."""
        given = self._first(count)
        if self.case.name in NATIVE:
            return partial(self._method(NATIVE[self.case.name](**given), question), self.x[:count])
        family, *arguments = self.case.classic(**given)
        names = (family.shapes or "").replace(",", " ").split()
        found, x = made(family)(**dict(zip(names, arguments, strict=False))), self.x[:count]
        loc, scale = (*arguments[len(names) :], None, None)[:2]
        if x.dtype.kind == "i":
            return partial(self._method(found, question), x - (loc or 0))
        return partial(self._method(found if scale is None else found * scale + loc, question), x)

    def on_array(self, question: str, count: int, theirs: Callable[..., partial[Any]] = classic) -> float:
        timed = min(count, 100)
        while timed < count and 10 * seconds(theirs(self, question, timed)) < PATIENCE:
            timed = min(count, 10 * timed)
        return ratio(theirs(self, question, timed), self.own(question, count)) * count / timed

    def one_by_one(self, question: str, theirs: Callable[..., partial[Any]] = classic) -> float:
        """SciPy is timed on a tenth of the points."""

        def each(call: partial[Any]) -> Callable[[], object]:
            rows = list(zip(*(a.tolist() for a in np.broadcast_arrays(*call.args)), strict=True))
            return lambda: list(starmap(call.func, rows))

        return 10 * ratio(each(theirs(self, question, CALLS // 10)), each(self.own(question, CALLS)))


def _spread(parameters: Parameters, size: int) -> Parameters:
    """Each parameter times its own factors between 0.8 and 1."""
    rng = np.random.default_rng(1)
    spread = {name: value * rng.uniform(0.8, 1, size) for name, value in parameters.items()}
    return {n: v.round().astype(int) if isinstance(parameters[n], int) else v for n, v in spread.items()}


def table(
    title: str,
    headings: Sequence[str],
    cases: Iterable[Case],
    row: Callable[[Case, Parameters], Sequence[float]],
    summaries: bool = True,
) -> None:
    """Each cell holds the figures at small and at large parameters."""

    def line(label: str, small: Iterable[float], large: Iterable[float]) -> None:
        cells = (" / ".join(map(_shown, pair)) for pair in zip(small, large, strict=True))
        print(f"| {label} | {' | '.join(cells)} |", flush=True)

    print(f"\n### {title}\n\n| family | {' | '.join(headings)} |\n|{' --- |' * (len(headings) + 1)}")
    small, large = [], []
    for c in cases:
        small.append(row(c, c.small))
        large.append(row(c, c.large))
        line(c.name, small[-1], large[-1])
    for label, summary in (("geometric mean", statistics.geometric_mean), ("least", min)) * summaries:
        line(f"**{label}**", _of_columns(summary, small), _of_columns(summary, large))


def _of_columns(summary: Callable[..., Any], rows: Sequence[Sequence[float]]) -> list[float]:
    return [summary(column) for column in zip(*rows, strict=True)]


def _shown(cell: float) -> str:
    return f"{cell:.{0 if cell >= 20 else 1 if cell >= 1 else 2}f}"


def scalars(cases: list[Case]) -> None:
    def row(c: Case, p: Parameters) -> list[float]:
        same, changing = Job(c, p, CALLS), Job(c, p, CALLS, spread=True)
        return [
            *(job.one_by_one(q) for job in (same, changing) for q in ("pdf", "logpdf")),
            same.one_by_one("cdf"),
        ]

    headings = ["pdf", "logpdf", "pdf, new parameters each call", "logpdf, new parameters each call", "cdf"]
    table("One number a call", headings, cases, row)


def short(cases: list[Case]) -> None:
    columns = [(question, 10**k) for question in ("pdf", "logpdf") for k in (1, 2, 3, 4)]

    def row(c: Case, p: Parameters) -> list[float]:
        job = Job(c, p, 10**4)
        return [job.on_array(*column) for column in columns]

    table("Short arrays", [f"{question}, {count:,}" for question, count in columns], cases, row)


def million(cases: list[Case]) -> None:
    def row(c: Case, p: Parameters) -> list[float]:
        same, own = Job(c, p, MILLION), Job(c, p, MILLION, spread=True)
        return [
            *(same.on_array(q, MILLION) for q in ("pdf", "logpdf", "cdf")),
            own.on_array("logpdf", MILLION),
        ]

    table("A million points", ["pdf", "logpdf", "cdf", "logpdf, parameters for each"], cases, row)


def newer(cases: list[Case]) -> None:
    def row(c: Case, p: Parameters) -> list[float]:
        same, own = Job(c, p, MILLION), Job(c, p, MILLION, spread=True)
        arrays = [
            (same, "logpdf", 1000),
            (same, "logpdf", MILLION),
            (same, "cdf", MILLION),
            (own, "logpdf", MILLION),
        ]
        return [
            same.one_by_one("logpdf", Job.newer),
            *(job.on_array(q, n, Job.newer) for job, q, n in arrays),
        ]

    headings = ["logpdf, one", "logpdf, 1,000", "logpdf, 1e6", "cdf, 1e6", "logpdf, 1e6, parameters for each"]
    # `make_distribution` does not take this family.
    table("Beside SciPy's newer objects", headings, [c for c in cases if c.name != "Hypergeometric"], row)


def first(cases: list[Case]) -> None:
    def row(c: Case, p: Parameters) -> list[float]:
        call = Job(c, p, 1000).own("logpdf", 1000)
        derivation, times = sb.derive(f"X ~ {c.written}", "logpdf(X, x)"), [time.process_time()]
        function = derivation.numeric()
        for x in (None, call.args[0].item(0), call.args[0]):
            if x is not None:
                function(x, *call.args[1:])
            times.append(time.process_time())
        return (1000 * np.diff(times)).tolist()

    headings = ["`.numeric()`", "the first number", "the first 1,000 points"]
    table("Milliseconds to make and first call a logpdf", headings, _some(cases), row, summaries=False)


def memory(cases: list[Case]) -> None:
    def extra(call: partial[Any]) -> float:
        tracemalloc.start()
        out = call()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return (peak - out.nbytes) / 1e6

    def row(c: Case, p: Parameters) -> list[float]:
        job = Job(c, p, 10 * MILLION)
        job.own("logpdf", MILLION)()
        return [extra(job.own("logpdf", count)) for count in (MILLION, 10 * MILLION)]

    headings = ["1e6 points", "1e7 points"]
    table("Megabytes beyond the input and output of logpdf", headings, _some(cases), row, summaries=False)


def _some(cases: list[Case]) -> list[Case]:
    return [c for c in cases if c.name in ("Normal", "Gamma", "Beta", "Poisson", "BetaBinomial")]


def main() -> None:
    parts = {part.__name__: part for part in (scalars, short, million, newer, first, memory)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="part", help=", ".join(parts))
    parser.add_argument("--only", action="append", choices=[c.name for c in CASES], metavar="FAMILY")
    args = parser.parse_args()
    if unknown := set(args.parts) - set(parts):
        parser.error(f"there is no part {min(unknown)}")
    for name in args.parts or parts:
        parts[name]([c for c in CASES if c.name in (args.only or [c.name])])


if __name__ == "__main__":
    main()
