"""Ratios of gamma functions: reduced to products, and written as B(a, b), binomials and factorials."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations_with_replacement
from itertools import product as pairs
from typing import NamedTuple

import sympy
from sympy import Expr, Rational, S

from symbayes.algebra.build import (
    call,
    difference,
    looks_negative,
    negative,
    one_minus,
    power,
    product,
    quotient,
    ratio,
    reciprocal,
    substitute,
    successor,
    sum_of,
    unevaluated,
)
from symbayes.algebra.contents import atoms, symbols_of
from symbayes.algebra.rational import expand, factors
from symbayes.algebra.terms import Term, gamma_of, open_gammas, rising, unheld

# Γ(a + 500)/Γ(a) is shorter than its 500 factors.
WIDEST_GAP = 12


class NeighbourRatio(NamedTuple):
    """constant × ∏(k + above) / ∏(k + below)."""

    constant: Expr
    above: Sequence[Expr]
    below: Sequence[Expr]


def on_common_arguments(expr: Expr) -> Expr:
    """Bring Γ(z + k), and ψ(z + k), down to the lowest argument in expr that differs by a whole number."""
    opened = {f: open_gammas(f) for f in atoms(expr, sympy.factorial, sympy.binomial, sympy.beta)}
    expr = substitute(expr, opened)
    classes: dict[tuple[Expr, ...], list[tuple[Rational, Expr]]] = defaultdict(list)
    for f in atoms(expr, sympy.gamma, sympy.polygamma):
        offset, rest = expand(unheld(f.args[-1])).as_coeff_Add(rational=True)
        classes[(rest, ratio(offset.p % offset.q, offset.q), *f.args[:-1])].append((offset, f))
    values = {}
    for (rest, *_), members in classes.items():
        members.sort(key=lambda member: member[0])
        lowest = members[0][0]
        for offset, f in members:
            lowest = offset if int(offset - lowest) > (WIDEST_GAP if rest else 200) else lowest
            values[f] = _stepped_up(f, sum_of(rest, lowest), int(offset - lowest))
    return substitute(expr, {old: new for old, new in values.items() if old != new})


def _stepped_up(f: Expr, z: Expr, steps: int) -> Expr:
    if isinstance(f, sympy.gamma):
        return product(gamma_of(z), rising(z, steps))
    order = f.args[0]
    terms = (power(sum_of(z, ratio(j)), -order - 1) for j in range(steps))
    rise = product((-1) ** order * sympy.factorial(order), sum_of(*terms)) if steps else S.Zero
    return sum_of(call(sympy.polygamma, order, z), rise)


def neighbour_ratio(factor: Expr, offset: Expr, slope: Expr, times: Expr) -> NeighbourRatio | None:
    """f(k + 1)/f(k) for f = factor^times, where the factor is offset + slope·k or Γ of that.

    Γ(αk + β) gains the factors αk + β + i as k grows by one, or loses them if α is negative.
    """
    is_gamma = factor.func is sympy.gamma
    if not all(n.is_Integer and abs(n.p) <= WIDEST_GAP for n in (times, slope if is_gamma else times)):
        return None
    if is_gamma:
        roots = [quotient(sum_of(offset, ratio(i)), slope) for i in range(*sorted((0, slope.p)))]
        constant, sides = power(slope, product(slope, times)), (roots, []) if slope.p > 0 else ([], roots)
    else:
        root = quotient(offset, slope)
        constant, sides = S.One, ([successor(root)], [root])
    above, below = sides if times.p > 0 else sides[::-1]
    return NeighbourRatio(constant, above * abs(times.p), below * abs(times.p))


def restored(term: Term, *, absorbing: bool = True) -> Term:
    """The same product with its gamma functions as a lecturer would group them."""
    if not any(isinstance(base, sympy.gamma) for base in term.powers):
        return term
    for rule in (_reflect, *[_absorb] * absorbing, _coefficient, _beta, _factorial):
        while (shorter := rule(term)) is not None:
            term = shorter
    return term


def _arguments(term: Term, side: int) -> list[Expr]:
    """The arguments of the gamma functions above the bar (side 1), or below it (side -1)."""
    return [
        unheld(base.args[0])
        for base, exponent in term.powers.items()
        if isinstance(base, sympy.gamma) and exponent.is_Integer and exponent.p * side > 0
    ]


def _exchanged(term: Term, old: Expr, new: Expr, side: int) -> Term:
    return term * (Term.of(new, term.facts) / Term.of(old, term.facts)) ** side


def _pairs(term: Term, side: int) -> list[tuple[Expr, Expr]]:
    return [
        (a, b)
        for a, b in combinations_with_replacement(_arguments(term, side), 2)
        if a != b or term.powers[gamma_of(a)].p * side > 1
    ]


def _reflect(term: Term) -> Term | None:
    """Γ(z) Γ(1 - z) = π / sin(πz), stepped up for arguments that add to 2 or 3."""
    for side in (1, -1):
        for pair in (pair for pair in _pairs(term, side) if sum_of(*pair) in (1, 2, 3)):
            a, b = sorted(pair, key=lambda z: (looks_negative(z.as_coeff_Add()[1]), z.as_coeff_Add()[0] % 1))
            up = int(sympy.floor(a.as_coeff_Add()[0]))
            z = difference(a, ratio(up))
            if 0 <= up < sum_of(a, b).p and not term.facts.is_integer(z):
                steps = product(rising(z, up), rising(one_minus(z), sum_of(a, b).p - up - 1))
                if term.facts.sign(steps) is not None:
                    reflected = quotient(product(steps, S.Pi), call(sympy.sin, product(S.Pi, z)))
                    return _exchanged(term, product(gamma_of(a), gamma_of(b)), reflected, side)
    return None


def _absorb(term: Term) -> Term | None:
    """z Γ(z) = Γ(z + 1), wherever that leaves fewer factors."""
    outside = set().union(*(symbols_of(base) for base in term.powers if type(base) is not sympy.gamma))
    for side in (1, -1):
        for z in _arguments(term, side):
            if z.is_Rational or not symbols_of(z) <= outside:
                continue
            above, below = successor(z), difference(z, S.One)
            for moved, step in ((above, z), (below, below)):
                if all(f in term.powers or negative(f) in term.powers for f, _ in factors(step)[1]):
                    factor = z if moved is above else reciprocal(below)
                    other = _exchanged(term, product(factor, gamma_of(z)), gamma_of(moved), side)
                    # 1/Γ has no poles, so below the bar a step upwards is always safe.
                    safe = (side < 0 and moved is above) or term.facts.positive(moved)
                    if safe and len(other.powers) < len(term.powers):
                        return other
    return None


def _coefficient(term: Term) -> Term | None:
    """Γ(n + 1) / (Γ(k + 1) Γ(n - k + 1)) for a whole k, and Γ(r + k) / (Γ(r) k!)."""
    for side in (1, -1):
        for top, (a, b) in pairs(_arguments(term, side), _pairs(term, -side)):
            whole = sorted((z for z in (a, b) if term.facts.is_integer(z)), key=lambda z: len(symbols_of(z)))
            if whole and sum_of(a, b, negative(top)) is S.One:
                old = quotient(gamma_of(top), product(gamma_of(a), gamma_of(b)))
                new = unevaluated(sympy.binomial, difference(top, S.One), difference(whole[0], S.One))
                return _exchanged(term, old, new, side)
    return None


def _beta(term: Term) -> Term | None:
    for side in (1, -1):
        for bottom, pair in pairs(_arguments(term, -side), _pairs(term, side)):
            if sum_of(*pair) == bottom and not all(map(term.facts.is_integer, pair)):
                a, b = sorted(pair, key=lambda z: min((s.name for s in symbols_of(z)), default=""))
                beta = call(sympy.beta, a, b)
                return _exchanged(term, open_gammas(beta), beta, side)
    return None


def _factorial(term: Term) -> Term | None:
    for base, exponent in term.powers.items():
        if isinstance(base, sympy.gamma):
            z = base.args[0]
            if symbols_of(z) and term.facts.is_integer(z):
                return term.without(base) * Term(
                    S.One, {call(sympy.factorial, difference(z, S.One)): exponent}
                )
    return None
