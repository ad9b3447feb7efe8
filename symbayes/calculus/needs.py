"""The conditions of an answer, as few and as simple as they can be."""

from __future__ import annotations

from collections.abc import Iterable

import sympy
from sympy import S

from symbayes.algebra.build import product, ratio
from symbayes.algebra.conditions import Condition
from symbayes.algebra.contents import holds
from symbayes.algebra.facts import Facts
from symbayes.algebra.terms import Term
from symbayes.algebra.tidy import tidy


def simplest(needs: Iterable[Condition], facts: Facts) -> tuple[Condition, ...] | None:
    """Conditions that say the same, given the facts. None if they contradict each other."""
    kept = list(dict.fromkeys(new for need in dict.fromkeys(needs) for new in _reduced(need, facts)))
    for need in kept[::-1]:
        verdict = facts.given(*(other for other in kept if other != need)).decide(need)
        if verdict is False:
            return None
        if verdict:
            kept.remove(need)
    return tuple(kept)


def _reduced(need: Condition, facts: Facts) -> list[Condition]:
    """Without the factors whose signs are known: ck - 1 > 0 for k - 1/c > 0."""
    term = Term.of(need.expr, facts)
    sign, unknown = ratio((term.coefficient.p > 0) - (term.coefficient.p < 0)), {}
    for base, exponent in term.powers.items():
        known = 1 if base is S.Exp1 else facts.sign(base)
        if known == -1 and exponent.is_Integer:
            sign *= (-1) ** exponent
        elif known != 1:
            unknown[base] = exponent
    squares = (
        all(e.is_Integer and e % 2 == 0 for e in unknown.values()) and need.relation == ">" and sign == 1
    )
    if (need.relation == "!=" and sign) or (unknown and squares):
        zeros = (base for base, exponent in unknown.items() if not facts.positive(-exponent))
        return [Condition(_with_the_same_zeros(base), "!=") for base in zeros]
    if len(unknown) == 1:
        ((base, exponent),) = unknown.items()
        if exponent is S.One or (exponent is S.NegativeOne and need.relation == ">"):
            return [Condition(_short(product(sign, base), facts), need.relation)]
    return [Condition(Term(sign, unknown).expr, need.relation)]


def _short(expr: sympy.Expr, facts: Facts) -> sympy.Expr:
    """1 - (1 - p)e^t for 1 - e^t + pe^t."""
    constant, rest = expr.as_coeff_Add()
    return constant + tidy(rest, facts) if constant and rest.is_Add and holds(rest, sympy.exp) else expr


def widened(
    needs: tuple[Condition, ...], enough: tuple[Condition, ...], facts: Facts
) -> tuple[tuple[Condition, ...], tuple[Condition, ...]]:
    """The needs of a sum of terms whose singular parts cancel, and the removable poles that this lets in.

    Each term of x^(a-1) (1 - e^(-x)) needs a > 0, but a > -1 is `enough` for the whole. Both sides of the
    result are analytic in a, so it holds there too, except that it is ∞ - ∞ at a = 0.
    """
    weakest = simplest(enough, facts) or ()
    kept, poles = [], list[Condition]()
    for need in needs:
        gaps = ((other.expr - need.expr, other) for other in weakest)
        gap, weaker = next(((g, other) for g, other in gaps if g.is_Rational and g > 0), (S.Zero, need))
        kept.append(weaker)
        poles += [Condition(need.expr + j, "!=") for j in range(sympy.ceiling(gap))]
    return tuple(kept), tuple(poles)


def _with_the_same_zeros(expr: sympy.Expr) -> sympy.Expr:
    """z - 1 for log z, and t for e^t - 1."""
    constant, rest = expr.as_coeff_Add()
    if constant in (1, -1) and (-constant * rest).func is sympy.exp:
        return (-constant * rest).args[0]
    return expr.args[0] - 1 if expr.func is sympy.log else expr
