"""SymPy's general integrator, as a last resort, in a child process with a time limit."""

from __future__ import annotations

import sympy
from sympy import Basic, Expr, S, Symbol

from symbayes.algebra.build import Held, substitute
from symbayes.algebra.conditions import Condition, Support
from symbayes.algebra.facts import Facts
from symbayes.algebra.statistics import Statistic
from symbayes.children import ask

SECONDS = 5.0

# What is no closed form, or not a real number. Divergence is for the rules to decide, never for SymPy.
_UNFINISHED = (
    *(sympy.Integral, sympy.Sum, sympy.Limit, sympy.Derivative, sympy.AccumBounds, sympy.RootSum),
    *(sympy.meijerg, sympy.exp_polar, sympy.polar_lift, sympy.Piecewise, sympy.arg, sympy.re, sympy.im),
    *(S.ImaginaryUnit, S.NaN, S.Infinity, S.NegativeInfinity, S.ComplexInfinity),
)


def ask_sympy(
    body: Expr, x: Symbol, support: Support, facts: Facts, seconds: float = SECONDS
) -> tuple[Expr, tuple[Condition, ...]] | None:
    """SymPy's closed form and the conditions that it sets, if it finds one in time."""
    whole = sympy.Tuple(body, support.lower, support.upper)
    opaque = whole.atoms(Statistic, Held)
    if any(x in part.free_symbols for part in opaque):
        return None
    names = sorted(opaque | (whole.free_symbols - {x}), key=sympy.default_sort_key)
    informed = {old: _informed(old, f"p{i}", facts) for i, old in enumerate(names)}
    informed[x] = _informed(x, "x", facts.within(x, support))
    body, lower, upper = substitute(whole, informed)
    value = ask("symbayes.calculus.worker", body, (informed[x], lower, upper), support.discrete, seconds)
    if value is None:
        return None
    conditions: tuple[Basic, ...] = ()
    value = sympy.piecewise_fold(value)
    if isinstance(value, sympy.Piecewise):
        value, where = value.args[0].args
        conditions = sympy.And.make_args(where)
    if any(part.has(*_UNFINISHED) for part in (value, *conditions)):
        return None
    if not all(c.is_Relational for c in conditions):
        return None
    back = {new: old for old, new in informed.items()}
    needs = (Condition.of(substitute(c, back)) for c in sorted(conditions, key=sympy.default_sort_key))
    return substitute(value, back), tuple(needs)


def _informed(expr: Expr, name: str, facts: Facts) -> Symbol:
    """A symbol that carries, as SymPy's assumptions, what the facts say of the expression."""
    known = {
        "real": True,
        "positive": facts.positive(expr),
        "nonnegative": facts.nonnegative(expr),
        "negative": facts.positive(-expr),
        "integer": facts.is_integer(expr),
    }
    return Symbol(name, **{assumption: True for assumption, holds in known.items() if holds})
