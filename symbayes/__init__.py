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
    "notation.derive": ("derive", "derive_all"),
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"symbayes.{module}"), name)
    raise AttributeError(f"module 'symbayes' has no attribute {name!r}")
