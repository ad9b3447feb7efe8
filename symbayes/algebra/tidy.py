"""The form in which a lecturer would leave an expression: reduced exactly, then written short."""

from __future__ import annotations

from collections import defaultdict
from functools import lru_cache
from typing import Any

import sympy
from sympy import Add, Basic, Expr, Mul, S
from sympy.core.function import Application
from sympy.core.relational import Relational

from symbayes.algebra.build import (
    NOT_FINITE,
    Held,
    all_of,
    call,
    cases,
    difference,
    looks_negative,
    negative,
    power,
    product,
    quotient,
    ratio,
    sum_of,
    unevaluated,
)
from symbayes.algebra.collect import MOST_TERMS_TO_REGROUP, cancelling_part, compact
from symbayes.algebra.conditions import Condition
from symbayes.algebra.contents import holds
from symbayes.algebra.facts import Facts
from symbayes.algebra.gammas import on_common_arguments, restored
from symbayes.algebra.logs import log_of
from symbayes.algebra.rational import expand
from symbayes.algebra.roots import Root
from symbayes.algebra.signs import ANY, ZERO
from symbayes.algebra.statistics import Statistic
from symbayes.algebra.terms import Term, multiplied

_LEFT_ALONE = (Held, Statistic, Root, sympy.Integral, sympy.Sum, sympy.Product, sympy.hyper)
SHORT_ENOUGH = 5
_GAMMAS = (sympy.gamma, sympy.factorial, sympy.binomial, sympy.beta, sympy.polygamma)


@lru_cache(maxsize=4096)
def tidy(expr: Expr, facts: Facts) -> Expr:
    """Cancel what cancels, factor, and keep a sum apart only where that is shorter."""
    if not expr.args or holds(expr, *NOT_FINITE):
        return expr
    expr = _reduced(expr, facts)
    if not expr.args or isinstance(expr, sympy.Piecewise):
        return expr
    whole = _written(Term.of(expr, facts))
    if size(whole) <= SHORT_ENOUGH or not holds(whole, Add) or not _is_a_sum(expr):
        return whole
    return min((whole, _as_a_sum(expr, facts)), key=size)


def is_zero(expr: Expr, facts: Facts) -> bool:
    return Term.of(_reduced(expr, facts), facts).coefficient is S.Zero


@lru_cache(maxsize=4096)
def size(expr: Basic) -> int:
    """Roughly how many marks it takes to write."""
    if expr.is_Rational:
        return 0 if expr is S.NegativeOne else 1 + (expr.p not in (1, -1) and expr.q != 1)
    return sum(map(size, expr.args)) + (not (expr.is_Mul or expr.is_Pow))


def _reduced(expr: Expr, facts: Facts) -> Expr:
    expr = _with_tidy_functions(expr, facts)
    return on_common_arguments(expr) if holds(expr, *_GAMMAS) else expr


def _with_tidy_functions(expr: Expr, facts: Facts) -> Expr:
    """Tidy the arguments of each function, and resolve those that the facts decide."""
    if not holds(expr, Application) or isinstance(expr, _LEFT_ALONE):
        return expr
    if isinstance(expr, sympy.Piecewise):
        return _branches(expr, facts)
    if expr.is_Add or expr.is_Mul or expr.is_Pow or type(expr) is sympy.exp:
        arguments = [_with_tidy_functions(a, facts) for a in expr.args]
        return expr if tuple(arguments) == expr.args else call(expr.func, *arguments)
    if isinstance(expr, sympy.log):
        inside = _with_tidy_functions(expr.args[0], facts)
        return log_of(on_common_arguments(inside) if holds(inside, *_GAMMAS) else inside, facts)
    if not isinstance(expr, sympy.Function | sympy.Max | sympy.Min):
        return expr
    arguments = [expand(a) if isinstance(expr, _GAMMAS) else tidy(a, facts) for a in expr.args]
    if isinstance(expr, sympy.Abs):
        return Term.of(call(sympy.Abs, *arguments), facts).expr
    if isinstance(expr, sympy.erfinv) and looks_negative(arguments[0].as_coeff_Add()[1] or arguments[0]):
        # erfinv(2q - 1) is the one that prints as Φ⁻¹(q).
        return negative(unevaluated(sympy.erfinv, negative(arguments[0])))
    if isinstance(expr, sympy.Max | sympy.Min):
        return extreme(expr.func, arguments, facts)
    if isinstance(expr, sympy.floor | sympy.ceiling) and facts.is_integer(arguments[0]):
        return arguments[0]
    if isinstance(expr, sympy.sign) and (known := facts.sign(arguments[0])) is not None:
        return S(known)
    return expr if tuple(arguments) == expr.args else call(expr.func, *arguments)


def extreme(which: Any, candidates: list[Expr], facts: Facts) -> Expr:
    """`Max` or `Min` of the candidates, without those that the facts show cannot win."""
    best, worst = (S.Infinity, S.NegativeInfinity)[:: 1 if which is sympy.Max else -1]
    flat = [part for c in candidates for part in (c.args if isinstance(c, which) else (c,))]
    if best in flat:
        return best

    def beats(a: Expr, b: Expr) -> bool:
        return facts.nonnegative(difference(a, b) if which is sympy.Max else difference(b, a))

    kept: list[Expr] = []
    for candidate in flat:
        if candidate is not worst and not any(beats(k, candidate) for k in kept):
            kept = [k for k in kept if not beats(candidate, k)] + [candidate]
    return call(which, *kept) if len(kept) > 1 else kept[0] if kept else worst


def _branches(expr: sympy.Piecewise, facts: Facts) -> Expr:
    kept = []
    for value, condition in (pair.args for pair in expr.args):
        parts = sympy.And.make_args(condition)
        stated = {p: Condition.of(p) for p in parts if isinstance(p, Relational)}
        verdicts = {p: facts.decide(c) for p, c in stated.items()}
        if False not in verdicts.values():
            if True in verdicts.values():
                condition = all_of(*[p for p in parts if not verdicts.get(p)])
            kept.append((tidy(value, facts.given(*stated.values())), condition))
    return cases(*kept)


def _written(term: Term) -> Expr:
    """A reduced product, with each of its sums and exponents written short."""
    term, facts = _without_a_minus(restored(term).regrouped()), term.facts
    sums = [b for b, e in term.powers.items() if b.is_Add and e is S.One]
    if len(functions := [b for b in sums if _is_transcendental(b)]) == 1:
        return _with_functions(functions[0], term.without(functions[0]))
    whole = _as_a_product(term)
    if len(sums) != 1 or len(sums[0].args) > MOST_TERMS_TO_REGROUP:
        return whole
    total, rest = sums[0], term.without(sums[0])
    # (bs + 1)/b is s + 1/b, but (1 - p)/p and θ(n + 1)/n stay as they are.
    plain = (
        _is_a_reciprocal(rest) and rest.coefficient == 1 and not any(looks_negative(t) for t in total.args)
    )
    if (plain or len(total.args) > 3) and (part := cancelling_part(total, _denominator(rest))):
        return min(
            (whole, sum_of(*(_written(rest * Term.of(p, facts)) for p in (part, difference(total, part))))),
            key=size,
        )
    return whole


def _is_a_reciprocal(term: Term) -> bool:
    return all(e.is_Integer and e.p < 0 for e in term.powers.values())


def _denominator(term: Term) -> Expr:
    return product(*(power(b, negative(e)) for b, e in term.powers.items() if e.is_Integer and e.p < 0))


def _with_functions(total: Expr, rest: Term) -> Expr:
    """A sum of logarithms or other functions times the rest, which is multiplied in if it then cancels."""
    if not rest.powers and rest.coefficient is S.One:
        return _collected(total, rest)
    spread, bottom = _collected(total, rest), _denominator(rest)
    if holds(total, sympy.log) and _is_a_reciprocal(rest) and cancelling_part(total, bottom):
        return spread
    return min((product(_written(rest), _collected(total, Term(facts=rest.facts))), spread), key=size)


def _without_a_minus(term: Term) -> Term:
    """Spend a leading minus on turning round a difference whose sign is unknown."""
    if term.coefficient.p < 0:
        for base, exponent in term.powers.items():
            if base.is_Add and exponent in (1, -1) and term.facts.signs(base) | ZERO == ANY:
                return term.without(base) * Term(S.NegativeOne, {negative(base): exponent})
    return term


def _as_a_product(term: Term) -> Expr:
    facts, short = term.facts, dict[Expr, Expr]()
    for base, exponent in term.powers.items():
        if base.is_Add:
            base = _collected(base, Term(facts=facts)) if _is_transcendental(base) else compact(base, facts)
        exponent = _exponent(exponent, facts) if base is S.Exp1 else exponent
        short[base] = sum_of(short[base], exponent) if base in short else exponent
    return Term(term.coefficient, short, facts).expr


def _exponent(exponent: Expr, facts: Facts) -> Expr:
    """μt + σ²t²/2, where factoring would give t(2μ + σ²t)/2."""
    short = tidy(exponent, facts)
    if short.is_Mul and not short.as_coeff_Mul()[0].is_Integer and not _is_transcendental(short):
        terms = Add.make_args(expand(short))
        if len(terms) == 2 and sum(t.as_coeff_Mul()[0].is_Integer for t in terms) == 1:
            return sum_of(*terms)
    return short


@lru_cache(maxsize=4096)
def _is_transcendental(expr: Expr) -> bool:
    if expr.is_Add or expr.is_Mul:
        return any(map(_is_transcendental, expr.args))
    if expr.is_Pow and expr.exp.is_Integer:
        return _is_transcendental(expr.base)
    return bool(expr.args) and not isinstance(expr, Statistic)


def _by_function(terms: tuple[Expr, ...]) -> dict[Expr, list[Expr]]:
    """The terms' rational coefficients, grouped by the rest of the term."""
    groups: dict[Expr, list[Expr]] = defaultdict(list)
    for term in terms:
        parts = Mul.make_args(term)
        function = product(*(p for p in parts if _is_transcendental(p)))
        groups[function].append(product(*(p for p in parts if not _is_transcendental(p))))
    return groups


def _collected(total: Expr, factor: Term) -> Expr:
    """factor × total, with one term for each transcendental function in the total."""
    facts = factor.facts
    parts = [
        multiplied((factor, Term.of(function, facts), Term.of(sum_of(*coefficients), facts)))
        for function, coefficients in _by_function(total.args).items()
    ]
    return _with_logs_joined([t for part in parts for t in _with_its_number_apart(part)], facts)


def _with_its_number_apart(term: Term) -> list[Expr]:
    """Beside a logarithm, (b - a)/a reads better as b/a - 1."""
    sums = [b for b, e in term.powers.items() if b.is_Add]
    if len(sums) == 1 and term.powers[sums[0]] is S.One and len(term.powers) > 1:
        rest = term.without(sums[0])
        for part in sums[0].args:
            if (number := product(part, rest.expr)).is_Rational:
                return [number, _written(rest * Term.of(difference(sums[0], part), term.facts))]
    return [_written(term)]


def _is_a_sum(expr: Expr) -> bool:
    return expr.is_Add or (expr.is_Mul and sum(f.is_Add for f in expr.args) == 1)


def _as_a_sum(expr: Expr, facts: Facts) -> Expr:
    """The sum as it was given, with terms put together only where that shortens it."""
    total = next(f for f in Mul.make_args(expr) if f.is_Add)
    outside = product(*(f for f in Mul.make_args(expr) if f is not total))
    parts = []
    for function, coefficients in _by_function(total.args).items():
        apart = sum_of(*(_written(Term.of(product(function, c), facts)) for c in coefficients))
        if len(coefficients) > 1:
            apart = min((_written(Term.of(product(function, sum_of(*coefficients)), facts)), apart), key=size)
        parts += Add.make_args(apart)
    return product(_written(Term.of(outside, facts)), _with_logs_joined(parts, facts))


def _with_logs_joined(terms: list[Expr], facts: Facts) -> Expr:
    """c log a - c log b as c log(a/b)."""
    groups: dict[Expr, list[tuple[Expr, int]]] = defaultdict(list)
    others = []
    for term in terms:
        logs = [f for f in Mul.make_args(term) if isinstance(f, sympy.log)]
        if len(logs) == 1:
            multiple = quotient(term, logs[0])
            side = -1 if looks_negative(multiple) else 1
            groups[product(ratio(side), multiple)].append((logs[0].args[0], side))
        else:
            others.append(term)
    for multiple in [m for m, members in groups.items() if all(a.is_Rational for a, _ in members)]:
        # 2 log 2 + log s is log 4s.
        if host := next((m for m in groups if quotient(multiple, m) in (2, 3, 4)), None):
            groups[host] += [
                (power(argument, quotient(multiple, host)), side) for argument, side in groups.pop(multiple)
            ]
    for multiple, members in groups.items():
        side = -1 if all(s < 0 for _, s in members) else 1
        inside = product(*(power(argument, ratio(s * side)) for argument, s in members))
        inside = (
            restored(Term.of(inside, facts), absorbing=False).expr if holds(inside, sympy.gamma) else inside
        )
        others.append(product(ratio(side), multiple, unevaluated(sympy.log, inside)))
    return sum_of(*others)
