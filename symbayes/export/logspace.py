"""Products of powers, exponentials and gamma functions as the exponential of a sum, lest they overflow."""

from __future__ import annotations

from collections.abc import Iterator, Set

from sympy import Add, Basic, Expr, Mul, S, Symbol
from sympy.core.function import AppliedUndef

from symbayes.algebra.roots import Root
from symbayes.algebra.statistics import Prod, Total
from symbayes.export.forms import inputs_of, log, name_of, op, rebuilt, summed

_WILD = ("pow", "exp", "gamma")
LOGARITHMS = ("log", "log1p", "loggamma")


def in_log_space(expr: Basic, varying: Set[Symbol]) -> Basic:
    """Rewrite the parts that hold a varying symbol; the others are left to ball arithmetic.

    Where a base is negative the new form is nan, so it is never wrong.
    """

    def visit(e: Basic) -> Basic:
        if isinstance(e, Root) or (varying.isdisjoint(inputs_of(e)) and not e.has(*varying)):
            return e
        if name_of(e) == "log":
            return logarithm(e.args[0])
        if any(_is_wild(factor) for factor in Mul.make_args(e)):
            tame, logs = split(e)
            return tame * op("exp", logs)
        return summed(*map(visit, e.args)) if e.is_Add else rebuilt(e, visit)

    def logarithm(u: Expr) -> Expr:
        tame, logs = split(u)
        if tame.is_Pow:
            return tame.exp * log(op("Abs", tame.base) if tame.exp.is_even else tame.base) + logs
        return log(tame) + logs

    def split(product: Expr) -> tuple[Expr, Expr]:
        """t and L, where the product is t·exp(L)."""
        tame, logs = [], []
        for factor in Mul.make_args(product):
            base, times = factor.args if factor.is_Pow else (factor, S.One)
            if _is_wild(factor):
                logs.append(times * wild_logarithm(base))
            elif factor.is_Rational and max(abs(factor.p), factor.q) > 2**100:
                tame.append(S.One if factor > 0 else -S.One)
                logs.append(op("log", abs(factor)))
            elif varying.isdisjoint(inputs_of(factor)) and factor.has(AppliedUndef):
                tame.append(op("sign", factor))
                logs.append(op("log", op("Abs", factor)))
            else:
                tame.append(visit(factor))
        return Mul(*tame), Add(*logs)

    def wild_logarithm(call: Expr) -> Expr:
        if isinstance(call, Prod):
            return Total(visit(log(call.summand)), call.index, call.size)
        if name_of(call) == "pow":
            base, exponent = call.args
            return visit(exponent) * logarithm(op("Abs", base) if exponent.is_even else base)
        return visit(call.args[0]) if name_of(call) == "exp" else op("loggamma", visit(call.args[0]))

    return visit(expr)


def _is_wild(factor: Expr) -> bool:
    base = factor.base if factor.is_Pow else factor
    return name_of(base) in _WILD or isinstance(base, Prod)


def weighted_logs(expr: Expr, weight: Expr = S.One) -> Iterator[tuple[Expr, Expr]]:
    """The terms of a sum as (weight, logarithm or log-gamma), and (term, 1) for every other term."""
    for term in Add.make_args(expr):
        holders = [f for f in Mul.make_args(term) if name_of(f) in LOGARITHMS or (f.is_Add and _has_logs(f))]
        if len(holders) != 1:
            yield weight * term, S.One
        elif holders[0].is_Add:
            yield from weighted_logs(holders[0], weight * term / holders[0])
        else:
            yield weight * term / holders[0], holders[0]


def _has_logs(total: Expr) -> bool:
    return any(call != 1 for _, call in weighted_logs(total))


def under_log(call: Expr) -> Expr:
    """The u of log u, log1p(u - 1) or log Γ(u)."""
    return call.args[0] + 1 if name_of(call) == "log1p" else call.args[0]
