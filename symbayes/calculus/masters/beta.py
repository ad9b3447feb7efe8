"""Products of powers of linear factors: the beta integral and its relatives."""

from __future__ import annotations

import sympy
from sympy import Expr, S

from symbayes.algebra import rational
from symbayes.algebra.build import (
    call,
    difference,
    negative,
    one_minus,
    power,
    product,
    quotient,
    successor,
    sum_of,
)
from symbayes.algebra.conditions import POSITIVE_REALS, UNIT_INTERVAL, nonnegative, positive
from symbayes.calculus.kernel import Kernel
from symbayes.calculus.masters.elementary import infinite_ends
from symbayes.calculus.masters.identity import big_gamma, one_less, raised, we_use
from symbayes.calculus.move import Move, whether
from symbayes.calculus.special import (
    LARGEST_BETA_SHAPE,
    hypergeometric,
    incomplete_beta,
    is_endless,
    is_whole,
    lies_above,
    pfq,
)
from symbayes.display.step import Line, Prose, say
from symbayes.display.tree import Applied, Over, Shown, equation, plus, times


def _big_beta(a: Expr, b: Expr) -> Shown:
    return Applied(sympy.beta, (a, b))


def _in_gammas() -> Prose:
    return say("write in gamma functions; cancel")


def beta_integral(kernel: Kernel) -> Move | None:
    """∫₀¹ x^(a-1) (1-x)^(b-1) dx = B(a, b), for a > 0 and b > 0."""
    x = kernel.variable
    if kernel.support != UNIT_INTERVAL or len(kernel.powers) != 2 or not kernel.has_shape({x, one_minus(x)}):
        return None
    a, b = successor(kernel.powers[x]), successor(kernel.powers[one_minus(x)])
    c = kernel.fresh("c", "r", "v")
    d = kernel.fresh("d", "s", "w")
    identity = we_use(
        "the beta integral",
        kernel.shown(times(one_less(x, c), one_less(one_minus(x), d))),
        _big_beta(c, d),
        Over(times(big_gamma(c), big_gamma(d)), big_gamma(plus(c, d))),
        positives=(c, d),
    )
    return Move(
        say("beta integral"),
        call(sympy.beta, a, b),
        needs=(positive(a), positive(b)),
        shown=_big_beta(a, b),
        before=(Line(kernel.shown(), say("add exponents"), detail=True),),
        preamble=identity,
        finish=_in_gammas(),
    )


def partial_beta(kernel: Kernel) -> Move | None:
    """The same integrand on part of (0, 1) gives incomplete beta functions."""
    x, (lower, upper, _), facts = kernel.variable, kernel.support, kernel.facts
    if len(kernel.powers) != 2 or is_endless(upper) or not kernel.has_shape({x, one_minus(x)}):
        return None
    if kernel.support == UNIT_INTERVAL or not (
        facts.nonnegative(lower) and facts.nonnegative(one_minus(upper))
    ):
        return None
    a, b = successor(kernel.powers[x]), successor(kernel.powers[one_minus(x)])
    if not kernel.essential and a + b <= LARGEST_BETA_SHAPE:
        return None
    past_the_peak = facts.positive(b) and lies_above(product(lower, sum_of(a, b)), a)
    if upper is S.One or (lower is not S.Zero and (past_the_peak or not facts.positive(a))):
        if upper is not S.One and not facts.positive(b):
            return None
        a, b, lower, upper = b, a, rational.cancel(1 - upper), rational.cancel(1 - lower)
    if facts.nonnegative(-a):
        return None
    facts = kernel.given(positive(a)).facts
    value = difference(incomplete_beta(a, b, upper, facts), incomplete_beta(a, b, lower, facts))
    return Move(say("incomplete beta integral"), value, needs=(positive(a),))


def beta_on_half_line(kernel: Kernel) -> Move | None:
    """∫₀^∞ x^(a-1) (1 + x)^(-a-b) dx = B(a, b), for a > 0 and b > 0, at any scale."""
    x = kernel.variable
    bases = [base for base in kernel.linear if base != x]
    if kernel.support != POSITIVE_REALS or len(bases) != 1 or not kernel.has_shape({x, *bases}):
        return None
    (beta, alpha), p = kernel.linear[bases[0]], kernel.powers[bases[0]]
    a = successor(kernel.power_of(x))
    b = negative(sum_of(p, a))
    c, d = kernel.fresh("c", "r", "v"), kernel.fresh("d", "s", "w")
    scale = beta if alpha == 1 and (beta == 1 or beta.is_Symbol) else kernel.fresh("g", "z")
    identity = we_use(
        "the beta integral on the half-line",
        kernel.shown(Over(one_less(x, c), raised(plus(scale, x), plus(c, d)))),
        _big_beta(c, d) if scale is S.One else Over(_big_beta(c, d), raised(scale, d)),
        positives=(c, d),
    )
    factor = product(*(power(size, negative(shape)) for size, shape in ((beta, b), (alpha, a)) if size != 1))
    return Move(
        say("beta integral, {}, {}", equation(c, a), equation(d, b)),
        product(factor, call(sympy.beta, a, b)),
        needs=tuple(map(positive, (a, b, alpha, beta))),
        shown=times(factor, _big_beta(a, b)),
        preamble=identity,
        finish=_in_gammas(),
    )


def quadratic_tail(kernel: Kernel) -> Move | None:
    """A tail of x^n (β + αx²)^p, for an even n, is an incomplete beta integral in u = β/(β + αx²).

    One that starts on the other side of 0 is the whole integral less the opposite tail.
    """
    x, far, n = kernel.variable, infinite_ends(kernel), kernel.power_of(kernel.variable)
    bases = [base for base in kernel.powers if base != x]
    if (
        len(far) != 1
        or len(bases) != 1
        or kernel.exponent
        or S.Zero in kernel.support[:2]
        or not is_whole(n / 2)
    ):
        return None
    match kernel.polynomials.get(bases[0]):
        case [beta, S.Zero, alpha] if kernel.facts.positive(alpha) and kernel.facts.positive(beta):
            (side,), p, b = far.values(), kernel.powers[bases[0]], (n + 1) / 2
            t, a, u = kernel.lower if side == 1 else kernel.upper, -p - b, kernel.fresh("u", "v", "w")
        case _:
            return None
    outer = whether(kernel, nonnegative(side * t))
    tail = product(S.Half, incomplete_beta(a, b, quotient(beta, kernel.at(bases[0], t)), kernel.facts))
    value = product(
        power(beta, -a), power(alpha, -b), tail if outer else difference(call(sympy.beta, a, b), tail)
    )
    words = say(
        "The substitution {} makes either tail an incomplete beta integral.",
        equation(u, quotient(beta, bases[0])),
    )
    reason = say("incomplete beta integral" if outer else "the whole, less the other tail")
    return Move(reason, value, needs=(positive(a),), preamble=(words,), finish=_in_gammas())


def euler_integral(kernel: Kernel) -> Move | None:
    """∫₀¹ x^(a-1) (1-x)^(b-1) (1 - zx)^p dx = B(a, b) 2F1(-p, a; a + b; z), for z < 1."""
    x = kernel.variable
    bases = [base for base in kernel.linear if base not in (x, one_minus(x)) and base in kernel.essential]
    if (
        kernel.support != UNIT_INTERVAL
        or len(bases) != 1
        or kernel.exponent
        or kernel.powers.keys() - {x, one_minus(x), *bases}
    ):
        return None
    (beta, alpha), p = kernel.linear[bases[0]], kernel.powers[bases[0]]
    a, b = successor(kernel.power_of(x)), successor(kernel.power_of(one_minus(x)))
    needs = tuple(map(positive, (a, b, beta, alpha + beta)))
    series = hypergeometric([-p, a], [a + b], -alpha / beta, kernel.given(*needs).facts)
    c, d, g, z = (kernel.fresh(*names) for names in ("crv", "dsw", "gj", "zy"))
    identity = we_use(
        "Euler's integral",
        kernel.shown(times(one_less(x, c), one_less(one_minus(x), d), raised(1 - z * x, -g))),
        times(_big_beta(c, d), pfq([g, c], [c + d], z)),
        positives=(c, d, 1 - z),
    )
    value = power(beta, p) * call(sympy.beta, a, b) * series
    return Move(say("Euler's integral"), value, needs=needs, preamble=identity)


def irreducible_euler(kernel: Kernel) -> Move | None:
    """The same, at once, where no factor can be multiplied out to leave something more elementary."""
    return euler_integral(kernel) if len(kernel.essential) == 3 else None
