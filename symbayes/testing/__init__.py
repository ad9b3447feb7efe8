"""Property tests with derived results as the oracle. See docs/testing.md."""

from importlib.util import find_spec

if find_spec("hypothesis") is None:
    raise ModuleNotFoundError(
        'symbayes.testing needs Hypothesis. Install it with: pip install "symbayes[testing]"',
        name="hypothesis",
    )

from symbayes.testing.audit import assert_agrees, audit
from symbayes.testing.claims import assert_holds
from symbayes.testing.laws import assert_laws
from symbayes.testing.report import Audit, Counterexample, Fault
from symbayes.testing.strategies import datasets, distributions, parameters, points
from symbayes.testing.vectors import Vectors, vectors

__all__ = [
    "Audit",
    "Counterexample",
    "Fault",
    "Vectors",
    "assert_agrees",
    "assert_holds",
    "assert_laws",
    "audit",
    "datasets",
    "distributions",
    "parameters",
    "points",
    "vectors",
]
