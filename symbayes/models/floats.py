"""Statistics of long data, in floating point. NumPy loads only when one is wanted."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

import sympy
from sympy import Expr, Rational, S, Symbol

from symbayes.algebra.build import sum_of
from symbayes.algebra.contents import atoms
from symbayes.algebra.facts import Facts
from symbayes.algebra.statistics import Greatest, Prod, Statistic, Total, vector_of
from symbayes.algebra.terms import Term
from symbayes.errors import Undefined


class Floats:
    """Makes an array of each column once."""

    def __init__(self, data: Mapping[str, Sequence[Any]]) -> None:
        self.data = data
        self.arrays: dict[Symbol, Any] = {}

    def value(self, statistic: Statistic, varying: list[Symbol]) -> Expr:
        """A product is found by its logarithm, since it would overflow."""
        import numpy

        summand, index, size = statistic.args
        if isinstance(statistic, Prod):
            return sympy.exp(self.value(Total(_logarithm(summand), index, size), varying))
        for s in set(varying) - self.arrays.keys():
            column = range(1, int(size) + 1) if s == index else self.data[vector_of(s)]
            self.arrays[s] = numpy.fromiter(column, float, len(column))
        special = atoms(summand, sympy.Function) - atoms(summand, sympy.log, sympy.exp, sympy.Abs)
        function = sympy.lambdify(varying, summand, ["scipy", "numpy"] if special else "numpy", dummify=True)
        with numpy.errstate(all="ignore"):
            terms = function(*(self.arrays[s] for s in varying))
        if isinstance(statistic, Total):
            number = float(terms.sum(dtype=numpy.longdouble))
        else:
            number = float(terms.max() if isinstance(statistic, Greatest) else terms.min())
        if not math.isfinite(number):
            place = int(numpy.argmin(numpy.isfinite(terms))) + 1
            raise Undefined(f"{summand} has no finite value at {index} = {place} of the data.")
        return Rational(repr(number))


def _logarithm(factor: Expr) -> Expr:
    """Of a positive factor, with log Γ for its factorials."""
    term = Term.of(factor, Facts()).in_gammas()

    def of_a_base(base: Expr) -> Expr:
        if isinstance(base, sympy.gamma):
            return sympy.loggamma(base.args[0])
        return S.One if base is S.Exp1 else sympy.log(abs(base))

    return sum_of(sympy.log(abs(term.coefficient)), *(e * of_a_base(b) for b, e in term.powers.items()))
