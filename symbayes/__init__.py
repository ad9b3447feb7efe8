"""Probability and Bayesian results in closed form, with the working shown and checked.

Names load on first use, so that importing the package does not import SymPy.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "errors": ("Error", "InputError", "NoClosedForm", "Refuted", "Undefined"),
    "settings": ("Settings",),
    "display.style": ("Style",),
    "numeric.verdict": ("Status", "Verdict"),
    "distributions.distribution": ("Distribution",),
    "distributions.family": ("family",),
    "distributions.mixture": ("Mixture",),
    "distributions.table": ("Table",),
    "distributions.truncated": ("Truncated",),
    "questions.derivation": ("Derivation",),
    "api.variables": (
        *("mean", "variance", "sd", "skewness", "kurtosis", "mode", "median", "entropy", "normalizer", "kl"),
        *("pdf", "logpdf", "cdf", "sf", "quantile", "mgf", "interval", "hdi"),
        *("expectation", "probability", "transform", "sample"),
    ),
    "api.inference": (
        "posterior",
        "evidence",
        "predictive",
        "likelihood",
        "mle",
        "fisher",
        "jeffreys",
        "conjugate",
    ),
    "api.verify": ("verify",),
    "notation.derive": ("derive", "derive_all"),
    "checker.check": ("check",),
    "checker.report": ("Finding", "Report"),
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"symbayes.{module}"), name)
    if name[0].isupper() and name in import_module("symbayes.distributions.families").CATALOGUE:
        return import_module("symbayes.distributions.family").find(name)
    raise AttributeError(f"module 'symbayes' has no attribute {name!r}")
