"""E[X], P(A | B), p(theta | y) and their kin, as SymPy expressions.

A question is any expression in these, such as `Var[X]` or `E[X^2] - E[X]^2`. The same nodes stand on the
left of the working, so every displayed line is an expression.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from sympy import Basic, Expr, Tuple
from sympy.core.symbol import Str

from symbayes.algebra.typed import typed

AT_A_POINT = ("pdf", "logpdf", "cdf", "sf", "quantile", "mgf", "interval", "hdi")


class Quantity(Expr):
    """A question about random variables.

    | kind | operands |
    | --- | --- |
    | `E`, `Var`, `SD`, `skewness`, `kurtosis`, `entropy`, `mode`, `median` | an expression in the variables |
    | `Cov`, `Corr`, `KL` | two of them |
    | `pdf`, `logpdf`, `cdf`, `sf`, `quantile`, `mgf`, `interval`, `hdi` | one, then the point or level |
    | `P`, `odds` | an event: comparisons and event symbols under `And`, `Or` and `Not` |
    | `BF` | one or two hypotheses, each an event or the value of a variable |
    | `p` | the variables whose joint distribution is wanted |
    | `normalizer`, `value` | the variable of a kernel; an unknown constant |
    | `likelihood`, `loglikelihood`, `score`, `sufficient`, `mle` | the parameter |
    | `fisher`, `jeffreys`, `conjugate` | the parameter |

    `given` holds what stands after the bar: variables, and events. A whole sample or vector is the symbol
    with its bare name, `y`.
    """

    is_commutative = True
    is_number = False

    @property
    def kind(self) -> str:
        return self.args[0].name

    @property
    def operands(self) -> tuple[Basic, ...]:
        return self.args[1].args

    @property
    def given(self) -> tuple[Basic, ...]:
        return self.args[2].args

    def _sympystr(self, printer: Any) -> str:
        operands, given = (", ".join(map(typed, group)) for group in (self.operands, self.given))
        inside = f"{operands} | {given}" if given else operands
        return (
            f"{self.kind}[{inside}]"
            if self.kind in ("E", "Var", "SD", "Cov", "Corr")
            else f"{self.kind}({inside})"
        )

    _sympyrepr = _latex = _sympystr


def point_of(question: Basic) -> Expr | None:
    """The x of pdf(X, x), the t of mgf(X, t), and so on."""
    return question.operands[1] if isinstance(question, Quantity) and question.kind in AT_A_POINT else None


def quantity(kind: str, *operands: Basic, given: Iterable[Basic] = ()) -> Quantity:
    return _quantity(kind, operands, tuple(given))


@lru_cache(maxsize=1024)
def _quantity(kind: str, operands: tuple[Basic, ...], given: tuple[Basic, ...]) -> Quantity:
    return Quantity(Str(kind), Tuple(*operands, sympify=False), Tuple(*given, sympify=False))
