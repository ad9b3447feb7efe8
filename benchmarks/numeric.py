"""Time `.numeric()` beside SciPy, in CPU time, and print the ratios as Markdown tables.

    python benchmarks/numeric.py                   everything, in a few minutes
    python benchmarks/numeric.py densities --only Gamma

A ratio is SciPy's time over ours. The points are draws from the distribution itself.
"""

from __future__ import annotations

import argparse
import copy
import inspect
import statistics
import time
import tracemalloc
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
from scipy import stats

import symbayes as sb
from symbayes.export.function import NumericFunction

MILLION = 10**6
CALLS = 1000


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
    return Case(written, *(dict(zip(names.split(), v, strict=True)) for v in (small, large)), classic)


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

NEWER: dict[str, Callable[..., Any]] = {
    "Normal": lambda m, s: stats.Normal(mu=m, sigma=s),
    "Uniform": lambda a, b: stats.Uniform(a=a, b=b),
    "Binomial": lambda n, p: stats.Binomial(n=n, p=p),
    "Gamma": lambda a, b: stats.make_distribution(stats.gamma)(a=a) / b,
    "Beta": lambda a, b: stats.make_distribution(stats.beta)(a=a, b=b),
    "Poisson": lambda m: stats.make_distribution(stats.poisson)(mu=m),
}


@cache
def ours(written: str, question: str) -> Callable[..., Any]:
    return sb.derive(f"X ~ {written}", f"{question}(X, x)").numeric()


def seconds(run: Callable[[], object], budget: float = 0.05) -> float:
    """The least CPU time of at least two runs; or that of one, if it takes over a second."""
    times: list[float] = []
    while sum(times) < budget or (len(times) < 2 and sum(times) < 1):
        start = time.process_time()
        run()
        times.append(time.process_time() - start)
    return min(times)


def method(distribution: Any, question: str, x: np.ndarray) -> Callable[..., Any]:
    return getattr(distribution, question.replace("pdf", "pmf") if x.dtype.kind == "i" else question)


def draws(case: Case, parameters: dict[str, Any], size: int) -> np.ndarray:
    family, *arguments = case.classic(**parameters)
    return family.rvs(*arguments, size=size, random_state=np.random.default_rng(0))


def ratio(
    case: Case, question: str, parameters: dict[str, Any], x: np.ndarray, *, each: bool = False
) -> float:
    """For one call on the array, or with `each` for a call on each of its numbers."""
    family, *arguments = case.classic(**parameters)
    theirs, own = method(family, question, x), ours(case.written, question)
    in_order = _in_order(own, parameters)
    if each:
        return _per_call(theirs, x, arguments) / _per_call(own, x, in_order)
    # Some of SciPy's functions take minutes on a million points, so they are timed on fewer.
    first = [a[:CALLS] if np.ndim(a) else a for a in arguments]
    pilot = seconds(lambda: theirs(x[:CALLS], *first), 0) * len(x) / CALLS
    slow = pilot > 3 and len(x) > CALLS
    return (pilot if slow else seconds(lambda: theirs(x, *arguments))) / seconds(lambda: own(x, *in_order))


def _in_order(own: Callable[..., Any], parameters: dict[str, Any]) -> list[Any]:
    _, *wanted = (p.name for p in inspect.signature(own).parameters.values() if p.default is p.empty)
    return [parameters[name] for name in wanted]


def _per_call(function: Callable[..., Any], x: np.ndarray, arguments: Sequence[Any]) -> float:
    """Each run has a new copy of the function, which has met only a slightly different last argument.

    So everything is compiled, and no result is remembered from before the run.
    """
    rows = list(zip(*(np.broadcast_to(column, x.shape).tolist() for column in (x, *arguments)), strict=True))
    others = [(*row[:-1], row[-1] + 1 if isinstance(row[-1], int) else row[-1] * (1 - 1e-9)) for row in rows]
    times = []
    for fresh in (copy.copy(function) for _ in range(2)):
        for row in others if isinstance(fresh, NumericFunction) else ():
            fresh(*row)
        start = time.process_time()
        for row in rows:
            fresh(*row)
        times.append(time.process_time() - start)
    return min(times)


def table(title: str, headings: list[str], rows: Iterable[tuple[str, Sequence[float | None]]]) -> None:
    def line(label: str, cells: Iterable[float | None]) -> None:
        print(f"| {label} | {' | '.join(map(_shown, cells))} |", flush=True)

    print(f"\n### {title}\n\n| family | {' | '.join(headings)} |\n|{' --- |' * (len(headings) + 1)}")
    found = []
    for label, cells in rows:
        found.append(cells)
        line(label, cells)
    columns = [[cell for cell in column if cell is not None] for column in zip(*found, strict=True)]
    line("**geometric mean**", (statistics.geometric_mean(c) if c else None for c in columns))
    line("**least**", (min(c, default=None) for c in columns))


def _shown(cell: float | None) -> str:
    return "no closed form" if cell is None else f"{cell:.{0 if cell >= 20 else 1 if cell >= 1 else 2}f}"


def _both(case: Case) -> tuple[dict[str, float], ...]:
    return case.small, case.large


_COLUMNS = [f"{question}, {size}" for question in ("pdf", "logpdf") for size in ("small", "large")]


def _spread(parameters: dict[str, float], size: int) -> dict[str, np.ndarray]:
    """Each parameter times its own factors between 0.8 and 1."""
    rng = np.random.default_rng(1)
    spread = {name: value * rng.uniform(0.8, 1, size) for name, value in parameters.items()}
    return {
        name: v.round().astype(int) if isinstance(parameters[name], int) else v for name, v in spread.items()
    }


def _densities(
    cases: list[Case], size: int, each: bool = False, spread: bool = False
) -> Iterator[tuple[str, list[float]]]:
    for c in cases:
        points = [(p, draws(c, p, size)) for p in (_spread(p, size) if spread else p for p in _both(c))]
        yield c.name, [ratio(c, q, p, x, each=each) for q in ("pdf", "logpdf") for p, x in points]


def scalars(cases: list[Case]) -> None:
    table("One number a call", _COLUMNS, _densities(cases, CALLS, each=True))


def changing(cases: list[Case]) -> None:
    table("One number a call, with new parameters each time", _COLUMNS, _densities(cases, CALLS, True, True))


def densities(cases: list[Case]) -> None:
    table("A million points", _COLUMNS, _densities(cases, MILLION))


def thousand(cases: list[Case]) -> None:
    table("A thousand points", _COLUMNS, _densities(cases, CALLS))


def others(cases: list[Case]) -> None:
    def row(c: Case) -> list[float | None]:
        try:
            cells: list[float | None] = [ratio(c, "cdf", p, draws(c, p, MILLION)) for p in _both(c)]
        except sb.NoClosedForm:
            cells = [None, None]
        for spread in (_spread(p, MILLION) for p in _both(c)):
            cells.append(ratio(c, "logpdf", spread, draws(c, spread, MILLION)))
        return cells

    headings = ["cdf, small", "cdf, large", "own parameters, small", "own parameters, large"]
    table(
        "A million points: cdf, and logpdf with parameters for each",
        headings,
        ((c.name, row(c)) for c in cases),
    )


def newer(cases: list[Case]) -> None:
    def row(c: Case) -> list[float]:
        own, single, many = ours(c.written, "logpdf"), [], []
        for p in _both(c):
            x = draws(c, p, MILLION)
            theirs, arguments = method(NEWER[c.name](**p), "logpdf", x), _in_order(own, p)
            single.append(_per_call(theirs, x[:CALLS], ()) / _per_call(own, x[:CALLS], arguments))
            many.append(seconds(partial(theirs, x)) / seconds(partial(own, x, *arguments)))
        return single + many

    headings = [f"{count}, {size}" for count in ("one", "a million") for size in ("small", "large")]
    table(
        "logpdf beside SciPy's newer objects", headings, ((c.name, row(c)) for c in cases if c.name in NEWER)
    )


def memory(cases: list[Case]) -> None:
    def extra(c: Case, parameters: dict[str, float], size: int) -> float:
        x, own = draws(c, parameters, size), ours(c.written, "logpdf")
        own(x[:MILLION], **parameters)
        tracemalloc.start()
        out = own(x, **parameters)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return (peak - out.nbytes) / 1e6

    chosen = [c for c in cases if c.name in ("Normal", "Gamma", "Beta", "Poisson")]
    rows = ((c.name, [extra(c, p, n) for p in _both(c) for n in (MILLION, 10 * MILLION)]) for c in chosen)
    headings = [f"{size}, {count}" for size in ("small", "large") for count in ("1e6", "1e7")]
    table("Megabytes beyond the input and output of logpdf", headings, rows)


def main() -> None:
    parts = {part.__name__: part for part in (scalars, changing, densities, thousand, others, newer, memory)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="part", help=", ".join(parts))
    parser.add_argument("--only", action="append", help="a family; may be repeated")
    args = parser.parse_args()
    if unknown := set(args.parts) - set(parts):
        parser.error(f"there is no part {min(unknown)}")
    for name in args.parts or parts:
        parts[name]([c for c in CASES if c.name in (args.only or [c.name])])


if __name__ == "__main__":
    main()
