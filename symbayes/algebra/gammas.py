"""Ratios of gamma functions: reduced to products, and written as B(a, b), binomials and factorials."""

from __future__ import annotations

from collections import defaultdict
from itertools import combinations_with_replacement, product

import sympy
from sympy import Add, Expr, Mul, Rational, S

from symbayes.algebra.build import call, substitute
from symbayes.algebra.rational import expand
from symbayes.algebra.terms import Term, gamma_of, open_gammas, unheld

# Γ(a + 500)/Γ(a) is shorter than its 500 factors.
WIDEST_GAP = 12


def on_common_arguments(expr: Expr) -> Expr:
    """Bring Γ(z + k), and ψ(z + k), down to the lowest argument in expr that differs by a whole number."""
    opened = {f: open_gammas(f) for f in expr.atoms(sympy.factorial, sympy.binomial, sympy.beta)}
    expr = substitute(expr, opened)
    classes: dict[tuple[Expr, ...], list[tuple[Rational, Expr]]] = defaultdict(list)
    for f in expr.atoms(sympy.gamma, sympy.polygamma):
        offset, rest = expand(unheld(f.args[-1])).as_coeff_Add()
        classes[(rest, offset % 1, *f.args[:-1])].append((offset, f))
    values = {}
    for (rest, *_), members in classes.items():
        members.sort(key=lambda member: member[0])
        lowest = members[0][0]
        for offset, f in members:
            lowest = offset if offset - lowest > (WIDEST_GAP if rest else 200) else lowest
            values[f] = _stepped_up(f, rest + lowest, int(offset - lowest))
    return substitute(expr, {old: new for old, new in values.items() if old != new})


def _stepped_up(f: Expr, z: Expr, steps: int) -> Expr:
    if isinstance(f, sympy.gamma):
        return Mul(gamma_of(z), *(z + j for j in range(steps)))
    order = f.args[0]
    rise = (-1) ** order * sympy.factorial(order) * Add(*((z + j) ** (-order - 1) for j in range(steps)))
    return call(sympy.polygamma, order, z) + rise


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
        if a != b or term.powers[gamma_of(a)] * side > 1
    ]


def _reflect(term: Term) -> Term | None:
    """Γ(z) Γ(1 - z) = π / sin(πz), stepped up for arguments that add to 2 or 3."""
    for side in (1, -1):
        for pair in _pairs(term, side):
            a, b = sorted(
                pair, key=lambda z: (z.as_coeff_Add()[1].could_extract_minus_sign(), z.as_coeff_Add()[0] % 1)
            )
            up = int(sympy.floor(a.as_coeff_Add()[0]))
            z = a - up
            if a + b in (1, 2, 3) and 0 <= up < a + b and not term.facts.is_integer(z):
                steps = Mul(*(z + j for j in range(up)), *(j - z for j in range(1, int(a + b) - up)))
                if term.facts.sign(steps) is not None:
                    return _exchanged(
                        term, gamma_of(a) * gamma_of(b), steps * S.Pi / sympy.sin(S.Pi * z), side
                    )
    return None


def _absorb(term: Term) -> Term | None:
    """z Γ(z) = Γ(z + 1), wherever that leaves fewer factors."""
    for side in (1, -1):
        for z in _arguments(term, side):
            if z.is_Rational:
                continue
            for moved, factor in ((z + 1, z), (z - 1, 1 / (z - 1))):
                bases = Term.of(factor, term.facts).powers
                if all(base in term.powers for base in bases):
                    other = _exchanged(term, factor * gamma_of(z), gamma_of(moved), side)
                    # 1/Γ has no poles, so below the bar a step upwards is always safe.
                    safe = (side < 0 and moved == z + 1) or term.facts.positive(moved)
                    if safe and len(other.powers) < len(term.powers):
                        return other
    return None


def _coefficient(term: Term) -> Term | None:
    """Γ(n + 1) / (Γ(k + 1) Γ(n - k + 1)) for a whole k, and Γ(r + k) / (Γ(r) k!)."""
    for side in (1, -1):
        for top, (a, b) in product(_arguments(term, side), _pairs(term, -side)):
            whole = sorted((z for z in (a, b) if term.facts.is_integer(z)), key=lambda z: len(z.free_symbols))
            if whole and a + b - top == 1:
                old = gamma_of(top) / gamma_of(a) / gamma_of(b)
                return _exchanged(term, old, sympy.binomial(top - 1, whole[0] - 1, evaluate=False), side)
    return None


def _beta(term: Term) -> Term | None:
    for side in (1, -1):
        for bottom, pair in product(_arguments(term, -side), _pairs(term, side)):
            if pair[0] + pair[1] == bottom and not all(map(term.facts.is_integer, pair)):
                a, b = sorted(pair, key=lambda z: min((s.name for s in z.free_symbols), default=""))
                return _exchanged(
                    term, gamma_of(a) * gamma_of(b) / gamma_of(bottom), call(sympy.beta, a, b), side
                )
    return None


def _factorial(term: Term) -> Term | None:
    for base, exponent in term.powers.items():
        if isinstance(base, sympy.gamma):
            z = base.args[0]
            if z.free_symbols and term.facts.is_integer(z):
                return term.without(base) * Term(S.One, {call(sympy.factorial, z - 1): exponent})
    return None
