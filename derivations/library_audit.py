"""Audit two real libraries against derived results.

pip install "symbayes[testing]" conjugate-models==0.14.0
python derivations/library_audit.py                     all three parts, in a few minutes
python derivations/library_audit.py conjugate scipy     or any of: conjugate, scipy, extremes
"""

from __future__ import annotations

import inspect
import sys
from collections.abc import Callable, Iterator
from typing import Any

from scipy import stats

import symbayes as sb
from symbayes.testing import Audit, audit

# Each family in our notation, and the same as SciPy's distribution and its shapes, location and scale.
FAMILIES: dict[str, Callable[..., tuple[Any, ...]]] = {
    "Normal(m, sd=s)": lambda m, s: (stats.norm, m, s),
    "LogNormal(log(c), sd=s)": lambda c, s: (stats.lognorm, s, 0, c),
    "HalfNormal(sd=s)": lambda s: (stats.halfnorm, 0, s),
    "Exponential(rate=b)": lambda b: (stats.expon, 0, 1 / b),
    "Gamma(a, rate=b)": lambda a, b: (stats.gamma, a, 0, 1 / b),
    "InverseGamma(a, scale=b)": lambda a, b: (stats.invgamma, a, 0, b),
    "ChiSquared(nu)": lambda nu: (stats.chi2, nu),
    "ScaledInverseChiSquared(nu, v)": lambda nu, v: (stats.invgamma, nu / 2, 0, nu * v / 2),
    "Uniform(a, b)": lambda a, b: (stats.uniform, a, b - a),
    "Beta(a, b)": lambda a, b: (stats.beta, a, b),
    "BetaPrime(a, b)": lambda a, b: (stats.betaprime, a, b),
    "F(a, b)": lambda a, b: (stats.f, a, b),
    "StudentT(nu, loc=m, scale=s)": lambda nu, m, s: (stats.t, nu, m, s),
    "Cauchy(m, s)": lambda m, s: (stats.cauchy, m, s),
    "Laplace(m, s)": lambda m, s: (stats.laplace, m, s),
    "Logistic(m, s)": lambda m, s: (stats.logistic, m, s),
    "Gumbel(m, s)": lambda m, s: (stats.gumbel_r, m, s),
    "Weibull(c, scale=s)": lambda c, s: (stats.weibull_min, c, 0, s),
    "Rayleigh(s)": lambda s: (stats.rayleigh, 0, s),
    "Pareto(a, scale=m)": lambda a, m: (stats.pareto, a, 0, m),
    "Lomax(a, scale=s)": lambda a, s: (stats.lomax, a, 0, s),
    "InverseGaussian(m, s)": lambda m, s: (stats.invgauss, m / s, 0, s),
    "Bernoulli(p)": lambda p: (stats.bernoulli, p),
    "Binomial(n, p)": lambda n, p: (stats.binom, n, p),
    "Poisson(m)": lambda m: (stats.poisson, m),
    "Geometric(p)": lambda p: (stats.geom, p, -1),
    "NegativeBinomial(r, p)": lambda r, p: (stats.nbinom, r, p),
    "DiscreteUniform(a, b)": lambda a, b: (stats.randint, a, b + 1),
    "BetaBinomial(n, a, b)": lambda n, a, b: (stats.betabinom, n, a, b),
    "Hypergeometric(N, K, n)": lambda N, K, n: (stats.hypergeom, N, K, n),
}
METHODS = {
    "pdf(X, x)": "pdf",
    "logpdf(X, x)": "logpdf",
    "cdf(X, x)": "cdf",
    "sf(X, x)": "sf",
    "quantile(X, x)": "ppf",
    "E[X]": "mean",
    "Var[X]": "var",
}


def conjugate_audits() -> dict[str, Audit]:
    """The statements use the library's own names, and say nothing of what the answer should be."""
    from conjugate import distributions, models

    def updating(update: Callable[..., Any]) -> Callable[..., Any]:
        return lambda a, b, x_total, n: update(x_total=x_total, n=n, prior=distributions.Gamma(a, b))

    def audited(update: Callable[..., Any], likelihood: str) -> Audit:
        sample = f"x[i] ~ {likelihood}, i = 1..n"
        return audit(updating(update), "h ~ Gamma(a, rate=b)", sample, "sum(x) = x_total", "p(h | x)")

    return {
        "poisson_gamma": audited(models.poisson_gamma, "Poisson(h)"),
        "exponential_gamma": audited(models.exponential_gamma, "Exponential(rate=h)"),
    }


def scipy_function(family: str, method: str) -> Callable[..., float]:
    def function(x: float | None = None, **given: float) -> float:
        names = inspect.signature(FAMILIES[family]).parameters
        distribution, *arguments = FAMILIES[family](*(given[name] for name in names))
        name = method.replace("pdf", "pmf") if isinstance(distribution, stats.rv_discrete) else method
        return getattr(distribution, name)(*([] if x is None else [x]), *arguments)

    function.__name__ = method
    return function


def scipy_audits(family: str, **options: Any) -> Iterator[Audit]:
    """Of every method whose quantity exists."""
    for question, method in METHODS.items():
        try:
            derived = sb.derive(f"X ~ {family}", question)
        except sb.Undefined:
            continue
        yield audit(scipy_function(family, method), derived, **options)


def show_conjugate() -> None:
    for name, report in conjugate_audits().items():
        print(f"conjugate.models.{name}\n{report}\n")


def show_scipy(extremes: bool = False) -> None:
    passed = tried = 0
    for family in FAMILIES:
        for report in scipy_audits(family, extremes=extremes):
            passed, tried = passed + bool(report), tried + 1
            if not report:
                lost = f", {report.digits_lost} digits" if report.digits_lost else ""
                print(f"{family}: {report.fault}{lost}\n  {report.counterexample}", flush=True)
    print(f"scipy.stats passes {passed} of {tried} audits {'with extremes' if extremes else 'by default'}.\n")


PARTS = {"conjugate": show_conjugate, "scipy": show_scipy, "extremes": lambda: show_scipy(extremes=True)}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - PARTS.keys():
        sys.exit(f"There is no part {min(unknown)}. Choose from {', '.join(PARTS)}.")
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
