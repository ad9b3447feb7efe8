"""Two rewrites for large parameters, where a log density is a small difference of large terms.

Both use log1pmx(t) = log(1 + t) - t, which is of second order in t, and cancel the first-order parts exactly.
"""

from __future__ import annotations

from collections import defaultdict
from functools import reduce
from itertools import combinations

import sympy
from sympy import Add, Basic, Expr, Mul, Rational, S, Symbol, pi

from symbayes.algebra import rational
from symbayes.export.forms import OPAQUE, log, name_of, op, rebuilt, unexpanded
from symbayes.export.logspace import under_log, weighted_logs

CENTRE = Symbol("#centre")


def gathered(expr: Basic) -> Basic:
    """Open each log Γ by Stirling's formula, and gather the logarithms that share a weight.

    a log b + a log x - bx - log Γ(a) becomes a·log1pmx(bx/a - 1) and small terms. Any symbol may vary.
    """
    if isinstance(expr, OPAQUE):
        return expr
    terms = list(weighted_logs(expr)) if expr.is_Add or expr.is_Mul else []
    if sum(call != 1 for _, call in terms) < 2:
        return rebuilt(expr, gathered)
    logs, shapes, linear, small = [], [], [], []
    for weight, call in terms:
        if call == 1:
            linear.append(rebuilt(weight, gathered))
        elif name_of(call) != "loggamma":
            logs.append((weight, under_log(call)))
        else:
            shapes.append(z := call.args[0])
            logs.append((weight * (z - S.Half), z))
            linear.append(-weight * z)
            small.append(weight * (op("stirling", z) + op("log", 2 * pi) / 2))

    ratios = []
    for weight, powers in _by_weight(logs, shapes).items():
        scale = reduce(Rational.gcd, powers.values())
        if any(abs(power) > 8 * scale for power in powers.values()):
            small += [weight * power * log(u) for u, power in powers.items()]
            continue
        ratio = Mul(*(u ** (power / scale) for u, power in powers.items()))
        if weight == 1 or len(powers) == 1:
            small.append(weight * scale * log(ratio))
        else:
            ratios.append((weight * scale, _factored(ratio - 1)))
    first_order = _factored(Add(*linear, *(weight * t for weight, t in ratios)))
    if shapes and (len(ratios) > 1 or sympy.count_ops(first_order) <= sympy.count_ops(Add(*linear))):
        return Add(*small, first_order, *(weight * op("log1pmx", t) for weight, t in ratios))
    return Add(*small, *linear, *(weight * op("log1p", t) for weight, t in ratios))


def _factored(expr: Expr) -> Expr:
    def product(e: Expr) -> Expr:
        number, factors = rational.factors(e)
        return Mul(number, *(base**power for base, power in factors))

    return unexpanded(product, expr)


def _by_weight(logs: list[tuple[Expr, Expr]], shapes: list[Expr]) -> dict[Expr, dict[Expr, Rational]]:
    """Σ weight·log u regrouped as Σ w·log Π u^power, where each w is a shape if it can be.

    The shapes used are those that are not the sum of two others: k + 1 and n - k + 1, but not n + 1.
    """

    def parts(e: Expr) -> dict[Expr, Rational]:
        return sympy.expand_mul(e).as_coefficients_dict()

    chosen: dict[Expr, Expr] = {}
    solved: list[tuple[Expr, Expr]] = []

    def in_shapes(e: Expr) -> dict[Expr, Rational]:
        found = parts(e)
        for monomial, value in solved:
            found = parts(Add(*(c * (value if m == monomial else m) for m, c in found.items())))
        return found

    for z in sympy.ordered(set(shapes)):
        if not any(
            (u + v - z).is_Number for u, v in combinations(shapes, 2) if not (u.is_Number or v.is_Number)
        ):
            found = in_shapes(z)
            if free := [m for m in sympy.ordered(found) if m != 1 and m not in chosen]:
                chosen[name := Symbol(f"#shape{len(chosen)}")] = z
                others = Add(*(c * m for m, c in found.items() if m != free[0]))
                solved.append((free[0], (name - others) / found[free[0]]))

    table: dict[Expr, dict[Expr, Rational]] = defaultdict(lambda: defaultdict(int))
    for weight, u in logs:
        for monomial, power in in_shapes(weight).items():
            table[chosen.get(monomial, monomial)][u] += power
    kept = {w: {u: power for u, power in powers.items() if power} for w, powers in table.items()}
    return {w: powers for w, powers in kept.items() if powers}


def _whole(expr: Expr) -> Expr:
    return expr if expr.is_Atom else op("whole", expr)


def centred(expr: Basic, x: Symbol, *, series: bool) -> Basic:
    """Write each sum as its value and slope at x = CENTRE, which are fixed, and what is of second order.

    With u linear in x and t = u/u₀ - 1, what is left of log u is log1pmx(t), of 1/u is t²/u, and of log Γ(u)
    follows from Stirling's formula. Terms of any other shape stay as they are. The `series` for log1pmx suits
    only small t; without it, log u keeps its slope and becomes log1p(t), which is quicker and loses √size.
    """
    h, log1pmx = _whole(x - CENTRE), "log1pmx_series" if series else "log1pmx"

    def tangent(term: Expr) -> tuple[Expr, Expr] | None:
        """The value at the centre and the slope, if the term is linear in x."""
        if any(call.has(x) for call in term.atoms(sympy.Function, *OPAQUE)):
            return None
        slope = term.diff(x)
        return None if slope.has(x) else (term.xreplace({x: CENTRE}), slope)

    def expansion(weight: Expr, call: Expr) -> tuple[Expr, Expr, Expr] | None:
        if line := tangent(weight * call):
            return *line, S.Zero
        if call == 1:
            weight, call = weight.as_independent(x, as_Add=False)
        reciprocal = call.is_Pow and call.exp == -1
        if weight.has(x) or not (reciprocal or name_of(call) in ("log", "log1p", "loggamma")):
            return None
        if not (line := tangent(call.base if reciprocal else under_log(call))):
            return None
        u0, rate = line[0], line[1] / line[0]
        t = _whole(rate) * h
        u = _whole(u0) + _whole(line[1]) * h
        if reciprocal:
            return weight / u0, -weight * rate / u0, weight * t**2 / u
        if name_of(call) != "loggamma":
            value = weight * op("log", u0)
            return (
                (value, weight * rate, weight * op(log1pmx, t))
                if series
                else (value, S.Zero, weight * op("log1p", t))
            )
        curved = (u - S.Half) * op(log1pmx, t) + _whole(u0) * t**2 + op("stirling", u)
        value = (u0 - S.Half) * op("log", u0) - u0 + op("log", 2 * pi) / 2
        return weight * value, weight * (line[1] * op("log", u0) - rate / 2), weight * curved

    def visit(e: Basic) -> Basic:
        if isinstance(e, OPAQUE) or not e.has(x):
            return e
        if not (e.is_Add or (e.is_Mul and any(call.has(x) for _, call in weighted_logs(e)))):
            return rebuilt(e, visit)
        found = [expansion(w, call) or (0, 0, rebuilt(w * call, visit)) for w, call in weighted_logs(e)]
        value, slope, rest = (Add(*column) for column in zip(*found, strict=True))
        return _whole(value) + _whole(slope) * h + rest

    return visit(expr)
