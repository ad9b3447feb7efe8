"""Which constants a sum reads better with, left inside it."""

from __future__ import annotations

from sympy import S, Symbol, binomial, factorial

from symbayes.algebra.build import difference, power, product, ratio
from symbayes.algebra.conditions import Support
from symbayes.algebra.contents import holds
from symbayes.algebra.terms import Term
from symbayes.calculus.special import is_endless

FEW_TERMS = 3


def as_a_summand(constant: Term, varying: Term, k: Symbol, support: Support) -> tuple[Term, Term]:
    """The same product, with powers in step with a factorial: C(n, k-1) p^(k-1) q^(n-k+1), not p^k q^(-k)."""
    facts = varying.facts
    counted = (
        b
        for b in varying.powers
        if b.func in (binomial, factorial) and not holds(difference(b.args[-1], k), k)
    )
    atom = next(counted, None)
    if atom is None:
        width = None if is_endless(support.upper) else difference(support.upper, support.lower)
        few = width in map(ratio, range(FEW_TERMS))
        kept = Term(S.One, {b: e for b, e in constant.powers.items() if few and b in varying.powers}, facts)
        return constant / kept, varying * kept
    count = atom.args[-1]
    top = atom.args[0] if atom.func is binomial and not holds(atom.args[0], k) else S.Zero
    split = ((base, *exponent.as_coeff_Mul()) for base, exponent in varying.powers.items())
    slopes = {base: slope for base, slope, rest in split if rest == k and not holds(base, k)}
    rest = varying.without(*slopes)
    odds = product(*(power(base, slope) for base, slope in slopes.items()))
    if top != 0 and slopes and odds.is_Rational and odds > 0:
        # Numbers were taken apart into primes. They go back together as a chance and its complement.
        chances = {odds / (1 + odds): S.One, 1 / (1 + odds): S.NegativeOne}
        slopes = chances if len(chances) == 2 else slopes
    powers = {
        b: product(slope, difference(count, top) if slope.p < 0 else count) for b, slope in slopes.items()
    }
    for base, exponent in powers.items():
        constant /= Term.of(base, facts) ** difference(exponent, product(slopes[base], k))
    return constant, rest * Term(S.One, powers, facts)
