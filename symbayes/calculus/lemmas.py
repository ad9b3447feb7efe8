"""Moves that rest on another integral, which is worked out first."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import sympy
from sympy import Expr, S, Symbol, exp, log, pi, sqrt

from symbayes.algebra.build import call, difference, negative, power, product, substitute
from symbayes.algebra.conditions import NATURALS, POSITIVE_REALS, UNIT_INTERVAL, Support
from symbayes.algebra.contents import holds
from symbayes.algebra.terms import Term, gamma_of
from symbayes.calculus.change import end_value, value_near
from symbayes.calculus.derivative import derivative
from symbayes.calculus.existence import convergence
from symbayes.calculus.growth import Approach
from symbayes.calculus.kernel import Kernel
from symbayes.calculus.masters.identity import raised
from symbayes.calculus.move import Lemma, Move, Tidied
from symbayes.calculus.special import is_endless
from symbayes.display.step import say
from symbayes.display.tree import Across, equation

_BEYOND_ONE = Support(S.One, S.Infinity)

# Functions whose derivatives are simpler than they are.
_SIMPLIFIED = (
    *(log, sympy.atan, sympy.asin, sympy.acos, sympy.asinh, sympy.atanh, sympy.erf, sympy.erfc),
    *(sympy.lowergamma, sympy.uppergamma, sympy.expint, sympy.betainc, sympy.betainc_regularized),
)


def derivative_in_exponent(kernel: Kernel) -> Lemma | None:
    """A factor (log B)^m is the m-th derivative of B^c at c = 0."""
    logs = [base for base in kernel.powers if base.func is log and base not in kernel.essential]
    if not logs or not kernel.inside.positive(logs[0].args[0]):
        return None
    inner, m, c = logs[0].args[0], kernel.powers[logs[0]], kernel.fresh("h", "g", "z")
    crowded = kernel.support != UNIT_INTERVAL and any(base.is_Add for base in kernel.essential)
    if crowded and inner.is_Add and inner not in kernel.powers:
        return None  # One more sum under a power makes a hypergeometric function, with no known derivative.
    widened = replace(kernel, names=kernel.names | {c.name}, small=kernel.small | {c})
    at_zero = equation(c, S.Zero)

    def then(value: Expr) -> Move | None:
        for _ in range(m):
            value = derivative(value, c)
            if holds(value, sympy.Derivative):
                return None
        found = value_near(Approach(c, S.Zero, 1, kernel.facts), value)
        if found is None or is_endless(found[0]) or found[1]:
            return None
        times = {1: "", 2: " twice"}.get(m, f" {int(m)} times")
        return Move(
            say(f"differentiate{times} at {{}}", at_zero),
            found[0],
            shown=Tidied(found[0], kernel.facts),
            plural="differentiate in the exponent",
        )

    opening = say(
        "Differentiating {} in {} brings down a factor {}, so start from", raised(inner, c), c, logs[0]
    )
    return Lemma(
        opening,
        widened.part(kernel.term.without(logs[0]) * Term.of(inner, kernel.inside) ** c),
        then,
        tidied=False,
    )


def _by_parts(kernel: Kernel, side: int) -> Lemma | None:
    """∫ F v = [F V] - ∫ F' V, where V is the antiderivative of v that vanishes at one end."""
    x, t = kernel.variable, kernel.fresh("t", "v", "w")
    factors = [base for base in kernel.powers if base.func in _SIMPLIFIED and base not in kernel.essential]
    if not factors or not kernel.is_smooth(factors[0]):
        return None
    f, rest = power(factors[0], kernel.powers[factors[0]]), kernel.term.without(factors[0])
    slope = derivative(f, x)
    if holds(slope, sympy.Derivative) or any(base.func in _SIMPLIFIED for base in rest.powers):
        return None
    support = Support(kernel.lower, x) if side == 1 else Support(x, kernel.upper)

    def then(area: Expr) -> Move | None:
        lower, upper = (end_value(kernel, product(S(side), area, f), end) for end in (1, -1))
        if not lower or not upper or is_endless(lower[0]) or is_endless(upper[0]):
            return None
        part = kernel.part(product(S(-side), area, slope))
        return Move(
            say("integrate by parts"), difference(upper[0], lower[0]), (part,), needs=(*lower[1], *upper[1])
        )

    inner = replace(kernel, facts=kernel.inside).moved(t, support)
    opening = say("To integrate by parts, differentiating {}, we need", f)
    return Lemma(opening, inner.part(kernel.at(rest.expr, t)), then)


def by_parts_from_infinity(kernel: Kernel) -> Lemma | None:
    return _by_parts(kernel, -1) if is_endless(kernel.upper) else None


def by_parts_from_above(kernel: Kernel) -> Lemma | None:
    return None if is_endless(kernel.upper) else _by_parts(kernel, -1)


def by_parts_from_below(kernel: Kernel) -> Lemma | None:
    return _by_parts(kernel, 1)


def _representations(kernel: Kernel, t: Symbol) -> Iterator[tuple[Expr, Expr, Support]]:
    """Factors of the kernel as integrals or sums in t, each of one sign."""
    x, known = kernel.variable, kernel.inside.positive
    for f in (base for base, e in kernel.powers.items() if e == 1 or (base.func is sympy.erf and e == 2)):
        match f.func, f.args:
            case sympy.erf, (z,):
                yield f, 2 * z / sqrt(pi) * exp(-(z**2) * t**2), UNIT_INTERVAL
            case sympy.erfc, (z,) if known(z):
                yield f, 2 * z / sqrt(pi) * exp(-(z**2) * t**2), _BEYOND_ONE
            case sympy.atan, (z,):
                yield f, z / (1 + z**2 * t**2), UNIT_INTERVAL
            case ((sympy.lowergamma | sympy.uppergamma), (s, z)) if known(z):
                support = UNIT_INTERVAL if f.func is sympy.lowergamma else _BEYOND_ONE
                yield f, power(z, s) * t ** (s - 1) * exp(-z * t), support
            case sympy.expint, (n, z) if known(z):
                yield f, t**-n * exp(-z * t), _BEYOND_ONE
            case sympy.besseli, (order, z) if known(z) and known(order + 1):
                yield (
                    f,
                    (z / 2) ** (2 * t + order) / call(sympy.factorial, t) / gamma_of(t + order + 1),
                    NATURALS,
                )
            case sympy.besselk, (order, z) if (
                known(z) and x in kernel.exponent and kernel.line(z) and known(order + S.Half)
            ):
                scale = sqrt(pi) * power(z / 2, order) / gamma_of(order + S.Half)
                yield f, scale * exp(-z * t) * (t**2 - 1) ** (order - S.Half), _BEYOND_ONE
            case sympy.besselk, (order, z) if known(z):
                yield (
                    f,
                    power(z / 2, order) / 2 * t ** (-order - 1) * exp(-t - z**2 / (4 * t)),
                    POSITIVE_REALS,
                )
    s = -kernel.power_of(x)
    alone = kernel.essential.keys() == {x} and len(kernel.powers) > 1
    if kernel.support == POSITIVE_REALS and alone and kernel.facts.positive(s):
        yield x**-s, t ** (s - 1) * exp(-x * t) / gamma_of(s), POSITIVE_REALS


def exchange_order(kernel: Kernel) -> Lemma | None:
    """Write one factor as an integral or a sum, and do the integral in x first (Fubini)."""
    t = kernel.fresh("t", "v", "w")
    found = next(_representations(kernel, t), None)
    if found is None:
        return None
    factor, body, support = found
    outer = kernel.moved(t, support)
    rest = kernel.term / Term.of(factor, kernel.inside)
    needs = () if kernel.inside.sign(kernel.term.expr) else convergence(kernel)
    if needs is None:
        return None
    inner = replace(kernel, facts=outer.inside, names=outer.names)

    def then(value: Expr) -> Move:
        return Move(say("exchange the order"), parts=(outer.part(value),), needs=needs)

    opening = say(
        "Write {}, and integrate over {} first:", equation(factor, Across(body, t, support)), kernel.variable
    )
    return Lemma(opening, inner.part(rest * Term.of(body, inner.inside)), then)


def two_tails(kernel: Kernel) -> Move | None:
    """A finite range is the difference of two tails."""
    lower, upper, discrete = kernel.support
    if is_endless(lower) or is_endless(upper):
        return None
    decays = any(holds(base, exp) for base in kernel.essential) or (kernel.has_logarithm and kernel.exponent)
    if not discrete and not decays:
        return None
    body = kernel.term.expr
    whole, beyond = kernel.over(lower, S.Infinity), kernel.over(upper + 1 if discrete else upper, S.Infinity)
    needs = convergence(whole.part(body).kernel)
    if needs is None or not all(map(kernel.facts.decide, needs)):
        return None
    return Move(say("a difference of two tails"), parts=(whole.part(body), beyond.part(negative(body))))


def unit_steps(kernel: Kernel) -> Lemma | None:
    """⌊x⌋ and ⌈x⌉ are constant between whole numbers, so the integral is a sum of integrals."""
    x, (lower, upper, _), steps = kernel.variable, kernel.support, kernel.applying(sympy.floor, sympy.ceiling)
    if not steps or any(f.args[0] != x for f in steps):
        return None
    if not all(is_endless(end) or kernel.facts.is_integer(end) for end in (lower, upper)):
        return None
    k = kernel.fresh("k", "j", "i")
    outer = kernel.moved(k, Support(lower, upper - 1, discrete=True))
    inner = replace(kernel, facts=outer.inside.whole(k), names=outer.names).over(k, k + 1)
    body = substitute(kernel.term.expr, {f: k if f.func is sympy.floor else k + 1 for f in steps})
    opening = say("Between the whole numbers {} and {},", k, k + 1)
    return Lemma(
        opening, inner.part(body), lambda area: Move(say("add the intervals"), parts=(outer.part(area),))
    )
