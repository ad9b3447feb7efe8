"""Getting rid of a polynomial factor in a sum: by absorbing it, or by telescoping."""

from __future__ import annotations

from sympy import Expr, Mul, S, binomial, factorial

from symbayes.algebra import rational
from symbayes.algebra.build import (
    difference,
    power,
    product,
    ratio,
    reciprocal,
    successor,
    sum_of,
    unevaluated,
)
from symbayes.algebra.conditions import Support
from symbayes.algebra.contents import holds
from symbayes.algebra.facts import Facts
from symbayes.algebra.terms import Term, falling, gamma_of
from symbayes.algebra.tidy import is_zero
from symbayes.calculus.growth import Approach
from symbayes.calculus.kernel import Kernel, Part
from symbayes.calculus.move import Move
from symbayes.calculus.series.powers import in_falling_powers
from symbayes.calculus.series.ratio import Ratio, ratio_of
from symbayes.calculus.special import is_endless
from symbayes.display.step import Line, say
from symbayes.display.tree import Across, Plus, equation, times


def _falling_term(top: Expr, steps: int) -> Term:
    """The product with its factors left as they are written."""
    number, factors = falling(top, steps).as_coeff_mul()
    return (
        Term(number, dict.fromkeys(factors, S.One))
        if steps > 1
        else Term.of(power(top, ratio(steps)), Facts())
    )


def _absorbed(kernel: Kernel, term: Term, j: int) -> tuple[Expr, Term]:
    """The factor of the term that holds 1/k!, and its product with k(k-1)...(k-j+1)."""
    k = kernel.variable
    lowered = difference(k, ratio(j))
    for base, exponent in term.powers.items():
        if base.func is binomial and exponent == 1 and k in (base.args[1], difference(*base.args)):
            top = base.args[0]
            if not holds(top, k):
                return base, _falling_term(top, j) * Term(
                    S.One, {unevaluated(binomial, difference(top, ratio(j)), lowered): S.One}
                )
            if not holds(difference(top, k), k):
                return base, _falling_term(difference(top, lowered), j) * Term(
                    S.One, {unevaluated(binomial, top, lowered): S.One}
                )
    bottom = unevaluated(factorial, k)
    bottom = bottom if bottom in term.powers else gamma_of(successor(k))
    return reciprocal(bottom), Term(S.One, {unevaluated(factorial, lowered): S.NegativeOne})


def _absorbing(kernel: Kernel, term: Term, j: int) -> tuple[Part, Expr, Term]:
    old, new = _absorbed(kernel, term, j)
    rest = (term if old.func is binomial or reciprocal(old) in term.powers else term.in_gammas()) / Term.of(
        old, kernel.inside
    )
    return kernel.over(S(j), kernel.upper).part(rest * new), old, new


def absorption(kernel: Kernel) -> Move | None:
    """k(k-1)...(k-j+1) cancels into k!, after any polynomial is written in such products.

    Where the range is shorter than j, the constant that comes out is zero, so the result still holds.
    """
    ratio, k = ratio_of(kernel), kernel.variable
    if ratio is None or ratio.polynomial == 1 or kernel.lower != 0 or not ratio.gammas:
        return None
    if not ratio.starts_at(S.Zero) or not ratio.runs_out(kernel):
        return None
    weights = {j: c for j, c in enumerate(in_falling_powers(kernel, ratio.polynomial)) if c != 0}
    if len(weights) == 1:
        ((j, c),) = weights.items()
        (constant, absorbed), old, new = _absorbing(kernel, ratio.term, j)
        zeros = (
            say("the {} term is zero", equation(k, S.Zero)) if j == 1 else say("drop the terms that are zero")
        )
        shortened = Line(Across(kernel.term, k, Support(S(j), kernel.upper, True)), zeros, detail=True)
        identity = (
            equation(times(k, old) if old.func is binomial else product(k, old), times(*new.split(k)))
            if j == 1
            else None
        )
        reason = say("{}", identity) if identity else say("cancel into the factorial")
        return Move(reason, parts=(Part(constant * Term.of(c, kernel.facts), absorbed),), before=(shortened,))
    weighted = {j: Term.of(c, kernel.facts) for j, c in sorted(weights.items(), reverse=True)}
    if len(weights) > 3:
        parts = [(c, _absorbing(kernel, ratio.term, j)[0]) for j, c in weighted.items()]
        return Move(
            say("cancel into the factorial"), parts=tuple(Part(c * p.constant, p.kernel) for c, p in parts)
        )
    products = {j: c * _falling_term(k, j) for j, c in weighted.items()}
    reason = say("{}", equation(ratio.polynomial, Plus(tuple(products.values()))))
    return Move(reason, parts=tuple(kernel.part(ratio.term * product) for product in products.values()))


def telescoping(kernel: Kernel) -> Move | None:
    """Take from P(k) t(k) all that is a difference of neighbouring values of B(k-1) f(k) t(k).

    With t(k+1)/t(k) = A(k)/B(k), that difference is [A(k) f(k+1) - B(k-1) f(k)] t(k). Choosing the
    polynomial f from its highest power down leaves a remainder of low degree, often zero (Gosper).
    """
    ratio, k, (lower, upper, _) = ratio_of(kernel), kernel.variable, kernel.support
    if ratio is None or is_endless(lower):
        return None
    after, before = ratio.z * Mul(*(k + a for a in ratio.uppers)), Mul(*(k + b - 1 for b in ratio.lowers))
    remainder = kernel.coefficients(ratio.polynomial) or []
    degree = len(remainder) - 1
    balanced = ratio.z == 1 and len(ratio.uppers) == len(ratio.lowers)
    lift = max(len(ratio.uppers), len(ratio.lowers)) - balanced
    if degree < lift or lift < 0:
        return None
    f, unless = S.Zero, []
    for j in range(degree - lift, -1, -1):
        image = kernel.coefficients(after * (k + 1) ** j - before * k**j) or []
        if len(image) != j + lift + 1 or image[-1] == 0:
            return None
        weight = remainder.pop() / image[-1]
        remainder = [rational.cancel(r - weight * c) for r, c in zip(remainder, image, strict=False)]
        f += weight * k**j
        unless.append(image[-1])
    value = -_end_term(kernel, ratio, before * f, lower)
    if not is_endless(upper):
        value += _end_term(kernel, ratio, after * kernel.at(f, k + 1), upper)
    left = sum_of(*(c * k**j for j, c in enumerate(remainder)))
    parts = (kernel.part(ratio.term * Term.of(left, kernel.inside)),) if left != 0 else ()
    reason = say("part of the sum telescopes" if parts else "the sum telescopes")
    needs = ratio.convergence(kernel, degree)
    return Move(reason, value, parts, needs=needs, unless=tuple(unless))


def _end_term(kernel: Kernel, ratio: Ratio, polynomial: Expr, end: Expr) -> Expr:
    return kernel.at(polynomial, end) * ratio.at(kernel, end).expr


def differences(kernel: Kernel) -> Move | None:
    """A summand that is written as g(k) - g(k + 1)."""
    k, (lower, upper, _) = kernel.variable, kernel.support
    if is_endless(lower) or not any(b.is_Add and b not in kernel.polynomials for b in kernel.powers):
        return None
    terms = [c * key for key, c in kernel.parts_of(kernel.term.expr).items()]
    for g, other in (terms, terms[::-1]) if len(terms) == 2 else ():
        if is_zero(kernel.at(g, k + 1) + other, kernel.inside):
            last = (
                Approach(k, upper, -1, kernel.facts).limit(g)
                if is_endless(upper)
                else (kernel.at(g, upper + 1), ())
            )
            if last and not is_endless(last[0]):
                return Move(say("the sum telescopes"), kernel.at(g, lower) - last[0], needs=last[1])
    return None
