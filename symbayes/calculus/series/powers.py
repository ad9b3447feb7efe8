"""Sums of powers of k: power sums, geometric series, and zeta, logarithmic and rational series."""

from __future__ import annotations

from collections import defaultdict

import sympy
from sympy import Add, Expr, Mul, S, pi, sqrt

from symbayes.algebra import rational
from symbayes.algebra.build import call, power
from symbayes.algebra.conditions import NATURALS, Condition, positive
from symbayes.calculus.derivative import digamma
from symbayes.calculus.fractions import partial_fractions
from symbayes.calculus.kernel import Kernel
from symbayes.calculus.masters.identity import raised, we_use
from symbayes.calculus.move import Move
from symbayes.calculus.series.ratio import ratio_of, step_of
from symbayes.calculus.special import LARGEST_BETA_SHAPE, hurwitz, lerch
from symbayes.display.step import Display, Line, Step, say
from symbayes.display.tree import Across, Applied, Equation, Minus, Over, Plus


def falling(top: Expr, steps: int) -> Expr:
    return Mul(*(top - i for i in range(steps)))


def in_falling_powers(kernel: Kernel, polynomial: Expr, origin: Expr = S.Zero) -> list[Expr]:
    """The c_j for which P(origin + k) = Σ c_j k(k-1)...(k-j+1), by Horner's rule in that basis."""
    k, weights = kernel.variable, list[Expr]()
    for c in reversed(kernel.coefficients(kernel.at(polynomial, origin + k)) or []):
        weights = [
            low + j * high for j, (low, high) in enumerate(zip([c, *weights], [*weights, 0], strict=True))
        ]
    return weights


def power_sum(kernel: Kernel) -> Move | None:
    """Σ k(k-1)...(k-j+1) over 0 ≤ k < n is n(n-1)...(n-j)/(j + 1)."""
    polynomial, others = kernel.factored
    lower, upper, _ = kernel.support
    if others or len(kernel.powers) < len(kernel.term.powers) or lower.is_infinite or upper.is_infinite:
        return None
    weights = enumerate(in_falling_powers(kernel, polynomial))
    value = Add(*(c * (falling(upper + 1, j + 1) - falling(lower, j + 1)) / (j + 1) for j, c in weights))
    shown = sympy.factor(value) if polynomial == kernel.variable else rational.expand(value)
    return Move(say("count the terms" if polynomial == 1 else "sums of powers"), value, shown=shown)


def geometric_series(kernel: Kernel) -> Move | None:
    """Σ z^k = 1/(1 - z), and by differentiating j times, Σ k(k-1)...(k-j+1) z^k = j! z^j/(1 - z)^(j+1)."""
    ratio, (lower, upper, _) = ratio_of(kernel), kernel.support
    if ratio is None or ratio.uppers or ratio.lowers or lower.is_infinite or ratio.z == 1:
        return None
    z = ratio.z

    def tail(start: Expr) -> Expr:
        weights = enumerate(in_falling_powers(kernel, ratio.polynomial, start))
        terms = (c * sympy.factorial(j) * z**j / (1 - z) ** (j + 1) for j, c in weights)
        return ratio.at(kernel, start).expr * Add(*terms)

    plain = ratio.polynomial == 1
    reason = say("geometric series" if plain else "geometric series, differentiated")
    if upper.is_infinite:
        needs = (positive(1 - z), positive(1 + z))
        return Move(reason, tail(lower), needs=needs, preamble=_geometric_identity(kernel, plain))
    return Move(reason, tail(lower) - tail(upper + 1), unless=(1 - z,))


def _geometric_identity(kernel: Kernel, plain: bool) -> tuple[Step, ...]:
    k, z, j = kernel.variable, kernel.fresh("z", "w", "v"), kernel.fresh("j", "m", "r")
    within = (sympy.Lt(sympy.Abs(z, evaluate=False), 1, evaluate=False),)
    rest = Minus(S.One, z)
    if plain:
        name, sides = "the geometric series", (Across(raised(z, k), k, NATURALS), Over(S.One, rest))
    else:
        summand = sympy.binomial(k, j, evaluate=False) * z**k
        name = "the derivatives of the geometric series"
        sides = (Across(summand, k, NATURALS), Over(raised(z, j), raised(rest, j + 1)))
    return say(f"We use {name},"), Display((Equation(sides),), within)


def zeta_series(kernel: Kernel) -> Move | None:
    """Σ z^k/(k + c)^s is a zeta function, a logarithm, a polylogarithm or Lerch's function (DLMF 25)."""
    z, (lower, upper, _) = step_of(kernel), kernel.support
    if z is None or len(kernel.powers) != 1 or not kernel.linear or not kernel.is_plain or lower.is_infinite:
        return None
    ((base, line),) = kernel.linear.items()
    s, c = -kernel.powers[base], -line.root
    if not (kernel.facts.positive(line.slope) and kernel.facts.positive(lower + c)):
        return None
    scale = line.slope**-s * kernel.at(kernel.term.without(base).expr, S.Zero)
    needs = (positive(s - 1),) if z in (1, -1) else (positive(1 - z), positive(1 + z))
    name = "zeta" if z in (1, -1) else "logarithmic" if s == 1 else "polylogarithm"
    value = power(z, lower) * lerch(z, s, lower + c)
    if upper.is_infinite:
        return Move(say(f"{name} series"), scale * value, needs=needs)
    if z == 1 and lower + c == 1:
        return Move(say("harmonic numbers"), scale * sympy.harmonic(upper + c, s, evaluate=False))
    if z == 1 and s != 1:
        return Move(
            say("a difference of zeta series"), scale * (value - hurwitz(s, upper + c + 1)), unless=(s - 1,)
        )
    return None


def rational_series(kernel: Kernel) -> Move | None:
    """By partial fractions: Σ 1/(k + c)^m telescopes against its shifts, or else is a polygamma function."""
    k, (lower, upper, _) = kernel.variable, kernel.support
    if not kernel.essential or kernel.term.powers.keys() != kernel.polynomials.keys() or lower.is_infinite:
        return None
    if (
        not all(e.is_Integer for e in kernel.powers.values())
        or kernel.essential.keys() - kernel.linear.keys()
    ):
        return None
    if upper.is_infinite and sum((len(c) - 1) * kernel.powers[b] for b, c in kernel.polynomials.items()) > -2:
        return None
    if not all(kernel.facts.positive(lower - kernel.linear[base].root) for base in kernel.essential):
        return None
    found = partial_fractions(kernel)
    if found is None:
        return None
    # An antidifference, with polygamma functions whose arguments differ by whole numbers put together.
    weights = enumerate(in_falling_powers(kernel, Add(*(c * k**j for j, c in enumerate(found.quotient)))))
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
    total = Add(*terms)
    value = (0 if upper.is_infinite else kernel.at(total, upper + 1)) - kernel.at(total, lower)
    before = (Line(kernel.shown(Plus(found.terms(k))), say("partial fractions")),)
    reason = say("polygamma series" if kept else "the sum telescopes")
    return Move(reason, value, unless=found.unless, before=before if len(found.terms(k)) > 1 else ())


def cotangent_series(kernel: Kernel) -> Move | None:
    """Σ 1/(k² + c²) over k ≥ 0 is (1 + πc coth πc)/(2c²) (DLMF 4.36.3)."""
    if (
        kernel.lower not in (0, 1)
        or not kernel.upper.is_infinite
        or list(kernel.term.powers.values()) != [-1]
    ):
        return None
    match list(kernel.polynomials.values()):
        case [[beta, S.Zero, alpha]]:
            c = sqrt(beta / alpha)
            value = (1 - 2 * kernel.lower + pi * c / sympy.tanh(pi * c)) / (2 * beta)
            return Move(say("series for the hyperbolic cotangent"), value, needs=(positive(beta / alpha),))
    return None
