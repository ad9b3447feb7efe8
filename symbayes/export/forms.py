"""An expression in the exporter's own vocabulary, which SymPy never evaluates.

Sums, products and small powers stay SymPy's. Every other function becomes a call of an operation by name.
The rewrites here are identities that hold everywhere, so ball arithmetic and floats both start from them.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import cache, lru_cache

import sympy
from sympy import Add, Basic, Expr, Mul, Pow, S, pi
from sympy.concrete.expr_with_limits import ExprWithLimits
from sympy.core.function import AppliedUndef

from symbayes.algebra import build
from symbayes.algebra.build import Held
from symbayes.algebra.facts import Facts
from symbayes.algebra.rational import cancel
from symbayes.algebra.roots import Root
from symbayes.algebra.statistics import Statistic, index_of

LARGEST_PLAIN_POWER = 8
INCOMPLETE = ("gamma_p", "gamma_q", "beta_i")
OPAQUE = (Statistic, Root, sympy.Integral, sympy.Sum, sympy.Piecewise)
"""The nodes whose value is not a plain function of the values of their arguments."""


@cache
def _head(name: str) -> Callable[..., Expr]:
    return sympy.Function(name)


def op(name: str, *arguments: Basic) -> Expr:
    """A call of the operation of this name."""
    return _head(name)(*arguments)


def name_of(expr: Basic) -> str | None:
    """The operation that `expr` calls, if it is a call."""
    return type(expr).__name__ if isinstance(expr, AppliedUndef) else None


def said_whole(condition: Basic) -> sympy.Symbol | None:
    """The x of a condition x = floor(x)."""
    is_equation = isinstance(condition, sympy.Eq) and condition.lhs.is_Symbol
    return condition.lhs if is_equation and condition.rhs == op("floor", condition.lhs) else None


def rebuilt(expr: Basic, rewrite: Callable[[Basic], Basic]) -> Basic:
    """`expr` with each argument rewritten."""
    if not expr.args:
        return expr
    arguments = [rewrite(a) for a in expr.args]
    return expr if arguments == list(expr.args) else build.call(expr.func, *arguments)


def normal(expr: Basic, facts: Facts) -> Basic:
    """The same value in our vocabulary, with 1 - erf, exp - 1, log(1 + u) and their like as single calls."""
    under_gamma = {g.args[0] for g in expr.atoms(sympy.gamma)}
    under_gamma |= {g.args[0] + 1 for g in expr.atoms(sympy.factorial)}
    under_gamma |= {a for g in expr.atoms(sympy.beta) for a in g.args}

    def is_shape(a: Expr) -> bool:
        return a.is_positive if a.is_Rational else a in under_gamma or facts.positive(_unheld(a))

    def visit(e: Basic) -> Basic:
        if isinstance(e, Held):
            return e.args[0]
        if isinstance(e, sympy.Integral | sympy.Sum):
            return e
        if e.is_Add:
            return summed(*map(visit, e.args))
        if isinstance(e, sympy.Eq):
            left, right = (set(Add.make_args(visit(side))) for side in e.args)
            return build.call(sympy.Eq, Add(*left - right), Add(*right - left))
        if e.is_Pow:
            return _power(*map(visit, e.args))
        if isinstance(e, sympy.hyper):
            return op("hyper", S(len(e.ap)), *map(visit, (*e.ap, *e.bq, e.argument)))
        if isinstance(e, sympy.Piecewise) or not isinstance(e, sympy.Function | sympy.Max | sympy.Min):
            return rebuilt(e, visit)
        if isinstance(e, sympy.floor) and (
            whole := [t for t in Add.make_args(e.args[0]) if facts.is_integer(t)]
        ):
            return visit(Add(*whole)) + op("floor", visit(e.args[0] - Add(*whole)))
        name, arguments = type(e).__name__, [visit(a) for a in e.args]
        shapes = e.args[: 2 if name == "betainc" else 1]
        if name in _REGULARISED and all(map(is_shape, shapes)):
            return _REGULARISED[name](*arguments)
        return _SPELLINGS[name](*arguments) if name in _SPELLINGS else op(name, *arguments)

    return visit(expr)


def replaced(expr: Basic, values: Mapping[Basic, Basic]) -> Basic:
    """A normal form with some parts replaced, and normal again."""
    if expr in values:
        return replaced(values[expr], values)
    if isinstance(expr, ExprWithLimits):
        values = {old: new for old, new in values.items() if old not in expr.bound_symbols}
    new = rebuilt(expr, lambda a: replaced(a, values))
    if new is expr:
        return expr
    return summed(new) if new.is_Add else log(*new.args) if name_of(new) == "log" else new


@lru_cache(maxsize=4096)
def inputs_of(expr: Basic) -> frozenset[sympy.Symbol]:
    """The symbols that need a value. A statistic binds its index, and the elements that carry the index."""
    if isinstance(expr, Statistic):
        inside = {s for s in inputs_of(expr.summand) if expr.index.name not in (s.name, index_of(s))}
        return inputs_of(expr.size) | inside
    if expr.is_Symbol:
        return frozenset({expr})
    found = frozenset().union(*map(inputs_of, expr.args))
    return found & expr.free_symbols if isinstance(expr, Root | sympy.Integral | sympy.Sum) else found


def _unheld(expr: Expr) -> Expr:
    return expr.xreplace({held: held.args[0] for held in expr.atoms(Held)})


def _power(base: Expr, exponent: Expr) -> Expr:
    plain = exponent.is_Rational and exponent.q <= 2 and abs(exponent) <= LARGEST_PLAIN_POWER
    return Pow(base, exponent) if plain else op("pow", base, exponent)


def _gamma(z: Expr) -> Expr:
    return sympy.gamma(z) if z.is_Integer and 0 < z <= build.LARGEST_FACTORIAL else op("gamma", z)


def _beta(a: Expr, b: Expr) -> Expr:
    return _gamma(a) * _gamma(b) / _gamma(a + b)


def _share(a: Expr, b: Expr, lower: Expr, upper: Expr) -> Expr:
    """The regularised incomplete beta function. It is given 1 - x too, which may be the better known."""
    below = [S.Zero if x == 0 else op("beta_i", a, b, x, complement(x)) for x in (lower, upper)]
    return below[1] - below[0]


def complement(x: Expr) -> Expr:
    """1 - x over one denominator, with squares such as (y - m)² kept whole."""
    return unexpanded(cancel, 1 - x)


def unexpanded(rewrite: Callable[[Expr], Expr], expr: Expr) -> Expr:
    """Apply an algebraic rewrite that sees calls, roots and positive powers of sums as symbols."""
    whole = {p for p in expr.atoms(Pow) if not p.exp.is_Integer or (p.base.is_Add and p.exp > 0)}
    parts = sympy.ordered(whole | expr.atoms(AppliedUndef))
    hidden = {part: sympy.Symbol(f"#{i}") for i, part in enumerate(parts)}
    return rewrite(expr.xreplace(hidden)).xreplace({symbol: part for part, symbol in hidden.items()})


def log(u: Expr) -> Expr:
    if u.is_Add and u.as_coeff_Add()[0] == 1:
        return op("log1p", u - 1)
    return {S.One: S.Zero, S.Zero: S.NegativeInfinity}.get(u, op("log", u))


def inverse_erf(u: Expr) -> Expr:
    """By erfcinv where u is ±1 and a rest."""
    constant, rest = u.as_coeff_Add()
    return constant * op("erfcinv", -constant * rest) if abs(constant) == 1 else op("erfinv", u)


def _folded(name: str) -> Callable[..., Expr]:
    def fold(first: Expr, *rest: Expr) -> Expr:
        return op(name, first, fold(*rest)) if rest else first

    return fold


_REGULARISED: dict[str, Callable[..., Expr]] = {
    "lowergamma": lambda a, x: _gamma(a) * op("gamma_p", a, x),
    "uppergamma": lambda a, x: _gamma(a) * op("gamma_q", a, x),
    "betainc": lambda a, b, lower, upper: _beta(a, b) * _share(a, b, lower, upper),
}
_SPELLINGS: dict[str, Callable[..., Expr]] = {
    "log": log,
    "gamma": _gamma,
    "beta": _beta,
    "factorial": lambda n: _gamma(n + 1),
    "binomial": lambda n, k: _gamma(n + 1) / _gamma(k + 1) / _gamma(n - k + 1),
    "betainc_regularized": _share,
    "erfinv": inverse_erf,
    "KroneckerDelta": lambda i, j: build.cases((S.One, build.call(sympy.Eq, i, j)), (S.Zero, S.true)),
    "polygamma": lambda n, z: op("digamma", z) if n == 0 else op("polygamma", n, z),
    "harmonic": lambda n, s=1: (
        op("digamma", n + 1) + S.EulerGamma if s == 1 else op("zeta", s) - op("zeta", s, n + 1)
    ),
    "Max": _folded("Max"),
    "Min": _folded("Min"),
    **{
        name + h: lambda u, of=of + h: 1 / op(of, u)
        for name, of in (("cot", "tan"), ("sec", "cos"), ("csc", "sin"))
        for h in ("", "h")
    },
    **{
        name + h: lambda u, of=of + h: op(of, 1 / u)
        for name, of in (("acot", "atan"), ("asec", "acos"), ("acsc", "asin"))
        for h in ("", "h")
    },
}


def offsets(call: Expr) -> Iterator[tuple[Expr, Expr]]:
    """Each way to write a call as constant + rest, the rest being small where the call nears the constant."""
    match name_of(call), call.args:
        case "exp", (u,):
            yield S.One, op("expm1", u)
        case "expm1", (u,):
            yield -S.One, op("exp", u)
        case "erf", (u,):
            yield from ((S.One, -op("erfc", u)), (-S.One, op("erfc", -u)))
        case "erfc", (u,):
            yield from ((S.One, -op("erf", u)), (S(2), -op("erfc", -u)))
        case "atan", (u,):
            yield from ((pi / 2, -op("arccot", u)), (-pi / 2, op("arccot", -u)))
        case "arccot", (u,):
            yield pi, -op("arccot", -u)
        case "gamma_p", arguments:
            yield S.One, -op("gamma_q", *arguments)
        case "gamma_q", arguments:
            yield S.One, -op("gamma_p", *arguments)
        case "beta_i", (a, b, x, y):
            yield S.One, -op("beta_i", b, a, y, x)


def other_tail(expr: Expr, x: sympy.Symbol) -> Expr:
    """F(x) - q as (1 - q) - (1 - F(x)), which keeps its digits where F is near 1."""
    steady, moving = expr.as_independent(x, as_Add=True)
    for call in Mul.make_args(moving):
        if name_of(call) in INCOMPLETE and not (moving / call).has(x):
            constant, rest = next(offsets(call))
            return op("whole", steady + moving / call * constant) + moving / call * rest
    return expr


def summed(*terms: Expr) -> Expr:
    """The sum, with a constant that cancels the limit of a call taken into it: c - c·erf(u) is c·erfc(u)."""
    total = Add(*terms)
    if not total.is_Add:
        return total
    for term in total.args:
        for call in Mul.make_args(term):
            for constant, rest in offsets(call):
                weight = term / call
                others = total - term + weight * constant
                if others == 0 or len(Add.make_args(others)) < len(total.args) - 1:
                    return summed(others, weight * rest)
    shared = set.intersection(*(set(Mul.make_args(term)) for term in total.args))
    common = Mul(*(factor for factor in shared if not factor.is_Number))
    return total if common == 1 else common * Add(*(term / common for term in total.args))
