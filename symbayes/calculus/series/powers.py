"""Sums of powers of k: power sums, geometric series, and zeta, logarithmic and rational series."""

from __future__ import annotations

from collections import defaultdict
from math import comb, factorial

import sympy
from sympy import Expr, Rational, S, pi, sqrt

from symbayes.algebra import rational
from symbayes.algebra.build import difference, one_minus, power, product, sum_of
from symbayes.algebra.conditions import NATURALS, Support, positive
from symbayes.algebra.rational import is_zero
from symbayes.algebra.terms import Term, falling, gamma_of
from symbayes.calculus.derivative import derivative, digamma
from symbayes.calculus.fractions import partial_fractions
from symbayes.calculus.kernel import Kernel
from symbayes.calculus.masters.identity import raised, we_use
from symbayes.calculus.move import Move, Tidied
from symbayes.calculus.series.ratio import ratio_of, step_of, within_one
from symbayes.calculus.special import LARGEST_BETA_SHAPE, is_endless, is_whole, lerch
from symbayes.display.step import Line, Step, say
from symbayes.display.tree import Across, Applied, Minus, Over, Plus, plus, times


def in_falling_powers(kernel: Kernel, polynomial: Expr, origin: Expr = S.Zero) -> list[Expr]:
    """The c_j for which P(origin + k) = Σ c_j k(k-1)...(k-j+1), by Horner's rule in that basis."""
    k, weights = kernel.variable, list[Expr]()
    for c in reversed(kernel.coefficients(kernel.at(polynomial, sum_of(origin, k))) or []):
        weights = [
            low + j * high for j, (low, high) in enumerate(zip([c, *weights], [*weights, 0], strict=True))
        ]
    return weights


def power_sum(kernel: Kernel) -> Move | None:
    """Σ k^j over 1 ≤ k ≤ n is Faulhaber's polynomial Σ_i C(j + 1, i) B_i n^(j+1-i)/(j + 1)."""
    k, (polynomial, others), (lower, upper, _) = kernel.variable, kernel.factored, kernel.support
    if others or len(kernel.powers) < len(kernel.term.powers) or is_endless(lower) or is_endless(upper):
        return None
    total = sum_of(
        *(
            product(c, Rational(comb(j + 1, i), j + 1), sympy.bernoulli(i), power(k, S(j + 1 - i)))
            for j, c in enumerate(kernel.coefficients(polynomial) or [])
            for i in range(j + 1 if c != 0 else 0)
        )
    )
    # The polynomial F has F(k) - F(k - 1) = P(k), so F(lower - 1) = F(lower) - P(lower).
    ends = (kernel.at(total, upper), kernel.at(difference(polynomial, total), lower))
    shown = Plus(tuple(Tidied(end, kernel.facts) for end in ends if not is_zero(end)) or (S.Zero,))
    return Move(say("count the terms" if polynomial == 1 else "sums of powers"), sum_of(*ends), shown=shown)


def geometric_series(kernel: Kernel) -> Move | None:
    """Σ z^k = 1/(1 - z), and by differentiating j times, Σ k(k-1)...(k-j+1) z^k = j! z^j/(1 - z)^(j+1)."""
    ratio, (lower, upper, _) = ratio_of(kernel), kernel.support
    if ratio is None or ratio.uppers or ratio.lowers or is_endless(lower):
        return None
    z = ratio.z
    if z == 1:
        level = kernel.part(ratio.at(kernel, lower) * Term.of(ratio.polynomial, kernel.inside))
        return Move(say("the gamma functions cancel"), parts=(level,)) if ratio.term.powers else None

    def tail(start: Expr) -> Expr:
        weights = enumerate(in_falling_powers(kernel, ratio.polynomial, start))
        rest = one_minus(z)
        terms = (product(c, S(factorial(j)), power(z, S(j)), power(rest, S(-j - 1))) for j, c in weights)
        return product(ratio.at(kernel, start).expr, sum_of(*terms))

    plain = ratio.polynomial == 1
    reason = say("geometric series" if plain else "geometric series, differentiated")
    if is_endless(upper):
        return Move(reason, tail(lower), needs=within_one(z), preamble=_geometric_identity(kernel, plain))
    return Move(reason, tail(lower) - tail(upper + 1), unless=(1 - z,))


def _geometric_identity(kernel: Kernel, plain: bool) -> tuple[Step, ...]:
    k, z, m = kernel.index(), kernel.fresh("z", "w", "v"), kernel.fresh("m", "r", "s")
    term, rest = raised(z, k), Minus(S.One, z)
    if plain:
        return we_use("the geometric series", Across(term, k, NATURALS), Over(S.One, rest), small=z)
    series = Across(times(Applied(sympy.binomial, (k, m)), term), k, NATURALS)
    total = Over(raised(z, m), raised(rest, plus(m, S.One)))
    return we_use("the derivatives of the geometric series", series, total, small=z)


def zeta_series(kernel: Kernel) -> Move | None:
    """Σ z^k/(k + c)^s is a zeta function, a logarithm, a polylogarithm or Lerch's function.

    A polynomial factor is first written in powers of k + c.
    """
    k, z, (lower, upper, _) = kernel.variable, step_of(kernel), kernel.support
    polynomial, others = kernel.factored
    if z is None or len(others) != 1 or others.keys() - kernel.linear.keys() or not kernel.is_plain:
        return None
    ((base, p),) = others.items()
    slope, c = kernel.linear[base].slope, -kernel.linear[base].root
    if is_endless(lower) or not (kernel.facts.positive(slope) and kernel.facts.positive(lower + c)):
        return None
    weights = {
        -p - j: w for j, w in enumerate(kernel.coefficients(kernel.at(polynomial, k - c)) or []) if w != 0
    }
    scale, least = (
        product(power(slope, p), kernel.at(kernel.term.without(*kernel.powers).expr, S.Zero)),
        list(weights)[-1],
    )

    def tail(start: Expr) -> Expr:
        return product(
            scale, power(z, start), sum_of(*(product(w, lerch(z, s, start + c)) for s, w in weights.items()))
        )

    if is_endless(upper):
        needs = (positive(least - 1),) if z in (1, -1) else within_one(z)
        name = "zeta" if z in (1, -1) else "logarithmic" if p == -1 else "polylogarithm"
        return Move(say(f"{name} series"), tail(lower), needs=needs)
    if z == 1 and lower + c == 1 and (len(weights) == 1 or not p.is_Integer):
        sums = (w * sympy.harmonic(upper + c, s, evaluate=False) for s, w in weights.items())
        return Move(say("harmonic numbers"), scale * sum_of(*sums))
    if z == 1 and not p.is_Integer:
        poles = tuple(s - 1 for s in weights)
        return Move(say("a difference of zeta series"), tail(lower) - tail(upper + 1), unless=poles)
    return None


def rational_series(kernel: Kernel) -> Move | None:
    """By partial fractions: Σ 1/(k + c)^m telescopes against its shifts, or else is a polygamma function."""
    k, (lower, upper, _) = kernel.variable, kernel.support
    if not kernel.essential or kernel.term.powers.keys() != kernel.polynomials.keys() or is_endless(lower):
        return None
    if (
        not all(e.is_Integer for e in kernel.powers.values())
        or kernel.essential.keys() - kernel.linear.keys()
    ):
        return None
    if is_endless(upper) and sum((len(c) - 1) * kernel.powers[b] for b, c in kernel.polynomials.items()) > -2:
        return None
    if not all(kernel.facts.positive(lower - kernel.linear[base].root) for base in kernel.essential):
        return None
    found = partial_fractions(kernel)
    if found is None:
        return None
    # An antidifference, with polygamma functions whose arguments differ by whole numbers put together.
    weights = enumerate(in_falling_powers(kernel, sum_of(*(c * k**j for j, c in enumerate(found.quotient)))))
    terms = [c * falling(k, j + 1) / (j + 1) for j, c in weights]
    remaining: dict[tuple[Expr, int], Expr] = defaultdict(lambda: S.Zero)
    for (top,), base, m in sorted(
        found.fractions, key=lambda f: -kernel.linear[f.base].root.as_coeff_Add()[0]
    ):
        c, weight = -kernel.linear[base].root, top / kernel.linear[base].slope ** m
        start = next((b for b, _ in remaining if (c - b).is_Integer and c - b <= LARGEST_BETA_SHAPE), c)
        terms += [weight / (k + start + i) ** m for i in range(c - start)]
        remaining[start, m] += weight
    kept = {key: weight for key, total in remaining.items() if (weight := rational.cancel(total)) != 0}
    terms += [
        w * (-1) ** (m - 1) / sympy.factorial(m - 1) * digamma(k + c, S(m - 1)) for (c, m), w in kept.items()
    ]
    total = sum_of(*terms)
    value = (0 if is_endless(upper) else kernel.at(total, upper + 1)) - kernel.at(total, lower)
    before = (Line(kernel.shown(Plus(found.terms(k))), say("partial fractions")),)
    reason = say("polygamma series" if kept else "the sum telescopes")
    return Move(reason, value, unless=found.unless, before=before if len(found.terms(k)) > 1 else ())


def cotangent_series(kernel: Kernel) -> Move | None:
    """Σ 1/(k² + c²) over k ≥ 0 is (1 + πc coth πc)/(2c²)."""
    if (
        kernel.lower not in (0, 1)
        or not is_endless(kernel.upper)
        or list(kernel.term.powers.values()) != [-1]
    ):
        return None
    match list(kernel.polynomials.values()):
        case [[beta, S.Zero, alpha]]:
            c = sqrt(beta / alpha)
            value = (1 - 2 * kernel.lower + pi * c / sympy.tanh(pi * c)) / (2 * beta)
            return Move(say("series for the hyperbolic cotangent"), value, needs=(positive(beta / alpha),))
    return None


def tree_series(kernel: Kernel) -> Move | None:
    """Σ (k + c)^(k-1) z^k/k! = e^(cT)/c, where T e^(-T) = z and T < 1 (Lagrange's inversion).

    For c = 0 and from k = 1 it is T. Each further factor k is the operator z d/dz = T/(1 - T) d/dT.
    """
    k, step = kernel.variable, step_of(kernel)
    polynomial, others = kernel.factored
    bottom = next(
        (f for f in (sympy.factorial(k, evaluate=False), gamma_of(k + 1)) if others.get(f) == -1), None
    )
    bases = [base for base in others if base != bottom]
    if step is None or bottom is None or len(bases) != 1 or bases[0] not in kernel.linear:
        return None
    (intercept, slope), extra = kernel.linear[bases[0]], others[bases[0]] - k + 1
    if not is_whole(extra) or kernel.support != Support(
        S.One if intercept == 0 else S.Zero, S.Infinity, True
    ):
        return None
    z, c = Term.of(slope * step, kernel.facts), intercept / slope
    rate = z.without(S.Exp1).expr
    known = is_zero(rate + z.powers.get(S.Exp1, S.Zero)) and kernel.facts.positive(1 - rate)
    function, terms = k if c == 0 else sympy.exp(c * k) / c, []
    for coefficient in kernel.coefficients(polynomial * bases[0] ** extra) or []:
        terms.append(coefficient * function)
        function = rational.cancel(k / (1 - k) * derivative(function, k))
    scale = kernel.at(kernel.term.without(*kernel.powers).expr, S.Zero) / slope
    value = scale * kernel.at(sum_of(*terms), rate if known else -sympy.LambertW(-z.expr, evaluate=False))
    return Move(
        say("series for the tree function"), value, needs=() if known else (positive(1 - S.Exp1 * z.expr),)
    )
