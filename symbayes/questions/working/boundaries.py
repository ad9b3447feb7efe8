"""The ends of a support, in a result that users substitute numbers into."""

from __future__ import annotations

import sympy
from sympy import Basic, S
from sympy.core.relational import Relational

from symbayes.algebra.build import call, cases, substitute
from symbayes.algebra.conditions import Condition


def open_where_singular(result: Basic) -> Basic:
    """x >= 0 becomes x > 0 where the formula holds log x or e^(-1/x), which have no value at 0."""
    if not isinstance(result, sympy.Piecewise) or result.args[-1].expr not in (S.Zero, S.NegativeInfinity):
        return result
    branches = []
    for value, condition in (pair.args for pair in result.args):
        inside = [arg for f in value.atoms(sympy.Function) for arg in f.args]
        poles = {p.base for arg in inside for p in arg.atoms(sympy.Pow) if p.exp.could_extract_minus_sign()}
        # A numerator that vanishes with it, as γ(a, x) does in γ(a, x)/x^a, leaves 0/0.
        if value.has(sympy.lowergamma, sympy.betainc):
            poles |= {p.base for p in value.atoms(sympy.Pow) if p.exp.could_extract_minus_sign()}
        poles |= {f for log in value.atoms(sympy.log) for f in sympy.Mul.make_args(log.args[0])}
        ends = [
            c
            for c in condition.atoms(Relational)
            if c.rel_op in (">=", "<=") and Condition.of(c).expr in poles
        ]
        branches.append((value, substitute(condition, {c: call(c.strict.func, *c.args) for c in ends})))
    return cases(*branches)
