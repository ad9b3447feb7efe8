"""The exponential series, the binomial theorem and series, and Vandermonde's and Gauss's sums."""

from __future__ import annotations

import sympy
from sympy import Expr, S

from symbayes.algebra import rational
from symbayes.algebra.build import (
    call,
    exponential,
    negative,
    one_minus,
    power,
    product,
    quotient,
    successor,
    sum_of,
)
from symbayes.algebra.conditions import NATURALS, Support, positive
from symbayes.algebra.contents import holds
from symbayes.algebra.terms import Term, gamma_of
from symbayes.calculus.kernel import Kernel
from symbayes.calculus.masters.identity import big_gamma, raised, we_use
from symbayes.calculus.move import Move, Tidied, whether
from symbayes.calculus.series.ratio import Ratio, ratio_of, within_one
from symbayes.calculus.special import hypergeometric, is_endless, lies_above, pfq
from symbayes.display.step import say
from symbayes.display.tree import Across, Applied, Minus, Over, Shown, equation, plus, times


def _whole_series(kernel: Kernel, ratio: Ratio) -> Move | None:
    """The sum from 0 onwards, where the ratio of terms is z/(k + 1) or z (k + a)/(k + 1)."""
    if ratio.polynomial != 1 or ratio.lowers != (1,) or len(ratio.uppers) > 1 or not ratio.gammas:
        return None
    k, z, first = kernel.index(), ratio.z, ratio.at(kernel, S.Zero)
    w, factorial = kernel.fresh("z", "w", "v"), Applied(sympy.factorial, (k,))
    if not ratio.uppers:
        identity = we_use(
            "the exponential series", Across(Over(raised(w, k), factorial), k, NATURALS), exponential(w)
        )
        return Move(say("exponential series"), product(first.expr, exponential(z)), preamble=identity)
    (a,) = ratio.uppers
    if a in ratio.falling and kernel.facts.is_integer(a):
        slopes = {base: line.slope for base, e in kernel.term.powers.items() if (line := kernel.line(e))}
        below = {base: -slope for base, slope in slopes.items() if slope.is_Rational and slope < 0}
        q = Term(S.One, below, kernel.facts)
        p, outside = negative(product(z, q.expr)), first / Term.of(q.expr, kernel.facts) ** negative(a)
        total = plus(p, q)
        finish = say("{}", equation(total, S.One)) if sum_of(p, q.expr) is S.One else None
        value = product(outside.expr, power(sum_of(p, q.expr), negative(a)))
        return Move(
            say("binomial theorem"), value, shown=times(outside, raised(total, negative(a))), finish=finish
        )
    r = kernel.fresh("r", "s", "c")
    summand = times(Over(big_gamma(plus(r, k)), times(big_gamma(r), factorial)), raised(w, k))
    identity = we_use(
        "the binomial series", Across(summand, k, NATURALS), raised(Minus(S.One, w), -r), small=w
    )
    return Move(
        say("binomial series, {}", equation(r, a)),
        product(first.expr, power(one_minus(z), negative(a))),
        needs=within_one(z),
        preamble=identity,
    )


def classical_series(kernel: Kernel) -> Move | None:
    """Σ z^k/k! = e^z; Σ C(n, k) p^k q^(n-k) = (p + q)^n; Σ Γ(r + k)/(Γ(r) k!) z^k = (1 - z)^(-r)."""
    ratio = ratio_of(kernel)
    if ratio is None or kernel.lower != 0 or not ratio.runs_out(kernel):
        return None
    if is_endless(kernel.upper) and any(
        kernel.facts.is_integer(a) and not kernel.facts.nonnegative(-a) for a in ratio.falling
    ):
        return None
    return _whole_series(kernel, ratio)


def partial_series(kernel: Kernel) -> Move | None:
    """Part of such a series is its total times an incomplete gamma or beta ratio."""
    ratio, facts, (lower, upper, _) = ratio_of(kernel), kernel.facts, kernel.support
    whole = (
        _whole_series(kernel, ratio) if ratio and not is_endless(lower) and facts.nonnegative(lower) else None
    )
    if ratio is None or whole is None or not all(map(facts.decide, whole.needs)):
        return None
    z, a = ratio.z, next(iter(ratio.uppers), None)
    finite = a in ratio.falling
    if a is not None and not (
        facts.positive(-z) and facts.is_integer(a) if finite else facts.positive(z) and facts.positive(a)
    ):
        return None

    def share(m: Expr, *, above: bool) -> Expr:
        """Of the terms from m onwards, or of those before m."""
        if a is None:
            return quotient(call(sympy.lowergamma if above else sympy.uppergamma, m, z), gamma_of(m))
        other, p = (1 - a - m, rational.cancel(z / (z - 1))) if finite else (a, z)
        return sympy.betainc_regularized(*((m, other, 0, p) if above else (other, m, 0, 1 - p)))

    cut_below = whether(kernel, positive(lower))
    cut_above = not is_endless(upper) and (a is None or not finite or whether(kernel, positive(-a - upper)))
    if cut_above and cut_below and lies_above(lower, product(z, S.One if a is None else lower + a)):
        part = share(lower, above=True) - share(upper + 1, above=True)
    elif cut_above:
        part = share(successor(upper), above=False) - (share(lower, above=False) if cut_below else 0)
    else:
        part = share(lower, above=True) if cut_below else S.One
    name = "gamma" if a is None else "beta"
    return (
        Move(say(f"partial sum as an incomplete {name} function"), product(whole.value, part))
        if part != 1
        else whole
    )


def vandermonde(kernel: Kernel) -> Move | None:
    """2F1(a, b; c; 1) = Γ(c) Γ(c - a - b) / (Γ(c - a) Γ(c - b)).

    For a = -n it is Vandermonde's (c - b)_n/(c)_n, which is turned round if c comes from a Γ(m - k).
    """
    ratio, lower = ratio_of(kernel), kernel.lower
    if (
        ratio is None
        or ratio.polynomial != 1
        or ratio.z != 1
        or not ratio.runs_out(kernel)
        or is_endless(lower)
    ):
        return None
    uppers, lowers = ratio.series(lower)
    if (len(uppers), len(lowers)) != (2, 1) or not kernel.functions:
        return None
    (a, b), (c,) = uppers, lowers
    if c - lower in ratio.falling:
        if is_endless(kernel.upper):
            return None
        n = kernel.upper - lower
        b = a + b + n
        above, below = (1 - c + b, 1 - c - n), (1 - c + b - n, 1 - c)
    else:
        above, below = (c - a - b, c), (c - a, c - b)
    gammas = quotient(product(*map(gamma_of, above)), product(*map(gamma_of, below)))
    if holds(gammas, S.NaN, S.ComplexInfinity):
        return None
    value = ratio.at(kernel, lower) * Term.of(gammas, kernel.facts)
    name = (
        "Gauss's sum"
        if c - lower not in ratio.falling and len(ratio.falling) < 2
        else "Vandermonde's identity"
    )
    identity = we_use(name, *_vandermonde_sides(kernel, name, c - lower in ratio.falling))
    shown = Tidied(value.expr, kernel.facts)
    return Move(say(name), value.expr, needs=(positive(above[0]),), shown=shown, preamble=identity)


def _vandermonde_sides(kernel: Kernel, name: str, turned: bool) -> tuple[Shown, Shown]:
    k, r, s, m = (
        kernel.index(),
        kernel.fresh("r", "c", "u"),
        kernel.fresh("s", "d", "v"),
        kernel.fresh("m", "g", "h"),
    )

    def choose(top: Shown, bottom: Shown) -> Shown:
        return Applied(sympy.binomial, (top, bottom))

    if name.startswith("Gauss"):
        top = times(big_gamma(m), big_gamma(m - r - s))
        return pfq([r, s], [m], S.One), Over(top, times(big_gamma(Minus(m, r)), big_gamma(Minus(m, s))))
    rest, run = Minus(m, k), Support(S.Zero, m, discrete=True)
    if turned:
        summand = times(choose(m, k), Applied(sympy.beta, (plus(r, k), plus(s, rest))))
        return Across(summand, k, run), Applied(sympy.beta, (r, s))
    return Across(times(choose(r, k), choose(s, rest)), k, run), choose(plus(r, s), m)


def hypergeometric_series(kernel: Kernel) -> Move | None:
    """Any other such series is its first term times a hypergeometric function."""
    ratio, lower, facts = ratio_of(kernel), kernel.lower, kernel.facts
    if ratio is None or ratio.polynomial != 1 or is_endless(lower) or not ratio.runs_out(kernel):
        return None
    if not all(facts.positive(lower + 1 - start) for start in ratio.starts):
        return None
    needs = ratio.convergence(kernel)
    value = hypergeometric(*ratio.series(lower), ratio.z, kernel.given(*needs).facts)
    name = "Bessel" if holds(value, sympy.besseli, sympy.besselj) else "hypergeometric"
    # A lower parameter that equalled the one which ends the series would be cancelled against it.
    clashes = tuple(
        b + kernel.upper for b in ratio.lowers if b in ratio.falling and not is_endless(kernel.upper)
    )
    return Move(say(f"{name} series"), ratio.at(kernel, lower).expr * value, needs=needs, unless=clashes)
