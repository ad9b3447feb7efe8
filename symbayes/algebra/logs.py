"""Logarithms of products, taken apart where the signs allow."""

from __future__ import annotations

import sympy
from sympy import Expr, Mul, S

from symbayes.algebra.build import base_and_exponent, call, product, substitute, sum_of, unevaluated
from symbayes.algebra.contents import atoms
from symbayes.algebra.facts import Facts
from symbayes.algebra.statistics import Prod, Total
from symbayes.algebra.terms import Term


def log_of(expr: Expr, facts: Facts) -> Expr:
    """log(expr) as a sum of multiples of logarithms. The expression is taken to be positive."""
    # Raising to an unknown power splits the product only into factors that are not negative.
    marker = sympy.Symbol("log power")
    term = Term.of(expr, facts) ** marker
    return sum_of(
        *(product(substitute(e, {marker: S.One}), _log(base, facts)) for base, e in term.powers.items())
    )


def log_as_written(expr: Expr, facts: Facts) -> Expr:
    """The same, but with positive sums left as they are, so that 1 + (x - m)²/s² is not multiplied out."""
    terms, others = [], []
    for factor in Mul.make_args(expr):
        base, exponent = base_and_exponent(factor)
        if base.is_Add and facts.positive(base):
            terms.append(product(exponent, unevaluated(sympy.log, base)))
        else:
            others.append(factor)
    return sum_of(*terms, log_of(product(*others), facts))


def _log(base: Expr, facts: Facts) -> Expr:
    if isinstance(base, Prod):
        return Total(log_of(base.summand, facts), base.index, base.size)
    return call(sympy.log, base) if base.is_Atom else unevaluated(sympy.log, base)


def expand_logs(expr: Expr, facts: Facts) -> Expr:
    """With every logarithm in expr taken apart."""
    return substitute(expr, {f: log_of(expand_logs(f.args[0], facts), facts) for f in atoms(expr, sympy.log)})
