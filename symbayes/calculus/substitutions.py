"""Changes of variable that bring a kernel nearer to a master integral."""

from __future__ import annotations

import sympy
from sympy import Expr, S, cos, exp, log, pi, sin, sqrt

from symbayes.algebra import rational
from symbayes.algebra.build import (
    base_and_exponent,
    call,
    difference,
    exponential,
    negative,
    power,
    product,
    quotient,
    reciprocal,
    signed,
    substitute,
    unevaluated,
)
from symbayes.algebra.conditions import REALS, Support, positive
from symbayes.algebra.contents import atoms, holds
from symbayes.algebra.logs import log_of
from symbayes.algebra.terms import Term
from symbayes.algebra.tidy import tidy
from symbayes.calculus.change import Change, end_value
from symbayes.calculus.derivative import derivative
from symbayes.calculus.kernel import Kernel
from symbayes.calculus.move import Move, whether
from symbayes.calculus.shapes import Inner, common_measure, inners, regrouped
from symbayes.calculus.special import is_endless
from symbayes.display.step import say
from symbayes.display.tree import Differential, equation, times


def _direction(kernel: Kernel, slope: Expr) -> int:
    return kernel.facts.sign(slope) or (1 if whether(kernel, positive(slope)) else -1)


def _size(kernel: Kernel, chosen: Inner | None) -> Expr:
    """The multiple of an inner function that makes its term e^(-u), 1 + u or 1 - u."""
    sign = chosen and kernel.facts.sign(chosen.scale)
    return signed(sign, chosen.scale) if chosen and sign else S.One


def power_substitution(kernel: Kernel) -> Move | None:
    """u = c x^p, where x enters through powers of x^p. A sum of other functions is multiplied out first."""
    sums = (base for base in kernel.powers if base.is_Add and base not in kernel.essential)
    return None if any(holds(base, exp, sin, cos) for base in sums) else _to_a_power(kernel, everywhere=False)


def power_inside_sums(kernel: Kernel) -> Move | None:
    """The same for a sum that had to stay whole, because its terms diverge."""
    return _to_a_power(kernel, everywhere=True) if kernel.applying(exp, sin, cos) else None


def _to_a_power(kernel: Kernel, *, everywhere: bool) -> Move | None:
    x = kernel.variable
    if not kernel.facts.nonnegative(kernel.lower):
        return None
    kernel = regrouped(kernel)
    found = [i for i in inners(kernel, everywhere=everywhere) if i.function.func is not log]
    if not found or any(base_and_exponent(i.function)[0] != x for i in found):
        return None
    degrees = [base_and_exponent(i.function)[1] for i in found]
    rising = [d for d, i in zip(degrees, found, strict=True) if i.in_exponent and kernel.facts.positive(d)]
    p = common_measure([*rising[:1], *degrees])
    if p is None or p == 1:
        return None
    balanced = sum(i.in_exponent for i in found) > 1
    c = _size(kernel, None if balanced else next((i for i in found if i.function == power(x, p)), None))
    u, direction = kernel.fresh("u", "v", "w"), _direction(kernel, p)
    extremes = (S.Zero, S.Infinity)[::direction]
    lower = extremes[0] if kernel.lower is S.Zero else product(c, power(kernel.lower, p))
    upper = extremes[1] if is_endless(kernel.upper) else product(c, power(kernel.upper, p))
    inverse = (Term.of(quotient(u, c), kernel.facts.given(positive(u))) ** reciprocal(p)).expr
    return Change(u, product(c, power(x, p)), inverse, direction, (lower, upper)).applied(kernel)


def exponential_substitution(kernel: Kernel) -> Move | None:
    """u = c e^(kx), where x enters through powers of e^(kx). On a half-line, u is bounded."""
    x = kernel.variable
    if any(not holds(b, exp) for b in kernel.essential):
        return None
    if (
        kernel.polynomials
        and kernel.essential
        and kernel.support != REALS
        and all(e.is_Integer for e in kernel.essential.values())
    ):
        return None  # That is a zeta integral. Here it would become a beta integral with a pole.
    kernel = regrouped(kernel)
    found = [i for i in inners(kernel) if not (i.in_exponent and i.function == x)]
    if not found or any(i.function.func is not exp for i in found):
        return None
    rates = [derivative(i.function.args[0], x) for i in found]
    k = common_measure(rates)
    if k is None:
        return None
    direction, c = _direction(kernel, k), power(_size(kernel, found[0]), quotient(k, rates[0]))
    small_end, large_end = kernel.support[:2][::direction]
    if not found[0].in_exponent and is_endless(large_end) and not is_endless(small_end):
        k, c, direction = negative(k), reciprocal(c), -direction
    u, extremes = kernel.fresh("u", "v", "w"), (S.Zero, S.Infinity)[::direction]
    forward = product(c, exponential(product(k, x)))
    lower, upper = (
        extreme if is_endless(end) else kernel.at(forward, end)
        for end, extreme in zip(kernel.support[:2], extremes, strict=True)
    )
    inverse = difference(quotient(unevaluated(log, u), k), quotient(log_of(c, kernel.facts), k))
    return Change(u, tidy(forward, kernel.facts), inverse, direction, (lower, upper)).applied(kernel)


def logarithmic_substitution(kernel: Kernel) -> Move | None:
    """u = log x, or -log x below 1."""
    x = kernel.variable
    if not kernel.facts.nonnegative(kernel.lower) or not any(f.args[0] == x for f in kernel.applying(log)):
        return None
    u = kernel.fresh("u", "v", "w")
    side = -1 if not is_endless(kernel.upper) and kernel.facts.nonnegative(1 - kernel.upper) else 1
    lower = S.NegativeInfinity if kernel.lower is S.Zero else call(log, kernel.lower)
    ends = signed(side, lower), signed(side, call(log, kernel.upper))
    logarithm, image = call(log, x), signed(side, u)
    change = Change(u, signed(side, logarithm), exponential(image), side, ends, {logarithm: image})
    return change.applied(kernel)


def essential_logarithm(kernel: Kernel) -> Move | None:
    """The same, at once, where the logarithm is more than a factor."""
    found = kernel.applying(log) and any(i.function.func is log for i in inners(kernel))
    return logarithmic_substitution(kernel) if found else None


def mobius_substitution(kernel: Kernel) -> Move | None:
    """u = αx/(β + αx), which takes the half-line to (0, 1)."""
    x = kernel.variable
    if kernel.exponent or not kernel.facts.nonnegative(kernel.lower):
        return None
    bases = [base for base in kernel.essential if base != x]
    if not bases or any(base not in kernel.linear for base in bases) or kernel.has_logarithm:
        return None
    beta, alpha = kernel.linear[bases[0]]
    if not (kernel.facts.positive(alpha) and kernel.facts.positive(beta)):
        return None
    u, forward = kernel.fresh("u", "v", "w"), alpha * x / bases[0]
    lower, upper = (S.One if is_endless(end) else kernel.at(forward, end) for end in kernel.support[:2])
    return Change(u, forward, beta * u / (alpha * (1 - u)), 1, (lower, upper), ceiling=S.One).applied(kernel)


def trigonometric_substitution(kernel: Kernel) -> Move | None:
    """u = sin θ within ±π/2, or u = cos θ within (0, π), where x enters only through multiples of θ."""
    x = kernel.variable
    waves = kernel.applying(sin, cos)
    lines = [line for f in waves if (line := kernel.line(f.args[0]))]
    if not waves or len(lines) < len(waves) or is_endless(kernel.lower) or is_endless(kernel.upper):
        return None
    slope = common_measure([line.slope for line in lines])
    if slope is None or any(line.intercept != 0 for line in lines) or not (sign := kernel.facts.sign(slope)):
        return None
    theta, u = sign * slope * x, kernel.fresh("u", "v", "w")
    start, end = (rational.expand(kernel.at(theta, end)) for end in kernel.support[:2])
    for function, other, inverse, low, direction in (
        (sin, cos, sympy.asin, -pi / 2, 1),
        (cos, sin, sympy.acos, S.Zero, -1),
    ):
        if kernel.facts.nonnegative(start - low) and kernel.facts.nonnegative(low + pi - end):
            basic = {function(x): u, other(x): sqrt(1 - u**2)}
            direct = {f: substitute(sympy.expand_trig(f.func(f.args[0] / theta * x)), basic) for f in waves}
            if holds(substitute(kernel.term.expr, direct), x):
                return None
            if (
                function is sin
                and start == 0
                and any(holds(base, cos) and base.is_Add for base in kernel.powers)
            ):
                continue
            ends = (function(start), function(end))
            return Change(u, function(theta), inverse(u) / (sign * slope), direction, ends, direct).applied(
                kernel
            )
    return None


def half_angle_substitution(kernel: Kernel) -> Move | None:
    """u = tan(x/2) within ±π, which makes a rational function of sin x and cos x a rational function of u."""
    x, u, (lower, upper, _) = kernel.variable, kernel.fresh("u", "v", "w"), kernel.support
    if not kernel.essential or kernel.exponent or not all(e.is_Integer for e in kernel.powers.values()):
        return None
    direct = {sin(x): 2 * u / (1 + u**2), cos(x): (1 - u**2) / (1 + u**2)}
    if holds(substitute(kernel.term.expr, direct), x) or is_endless(lower) or is_endless(upper):
        return None
    if not (kernel.facts.nonnegative(lower + pi) and kernel.facts.nonnegative(pi - upper)):
        return None
    start, end = (end / pi * S.Infinity if end in (pi, -pi) else sympy.tan(end / 2) for end in (lower, upper))
    return Change(u, sympy.tan(x / 2), 2 * sympy.atan(u), 1, (start, end), direct).applied(kernel)


def hyperbolic_substitution(kernel: Kernel) -> Move | None:
    """x = c sinh u, which removes √(c² + x²) and asinh(x/c)."""
    x, body = kernel.variable, kernel.term.expr
    roots = [
        p.base for p in atoms(body, sympy.Pow) if not p.exp.is_Integer and p.base.is_Add and holds(p.base, x)
    ]
    coefficients = kernel.coefficients(roots[0]) if len(set(roots)) == 1 else None
    if not coefficients or len(coefficients) != 3 or coefficients[1] != 0:
        return None
    beta, _, alpha = coefficients
    if not (kernel.facts.positive(alpha) and kernel.facts.positive(beta)):
        return None
    u, c = kernel.fresh("u", "v", "w"), tidy(sqrt(beta / alpha), kernel.facts)
    direct = {roots[0]: beta * ((exp(u) + exp(-u)) / 2) ** 2}
    direct |= {f: u for f in atoms(body, sympy.asinh) if rational.cancel(f.args[0] * c / x) == 1}
    lower, upper = (sympy.asinh(end if is_endless(end) else end / c) for end in kernel.support[:2])
    return Change(u, sympy.asinh(x / c), c * (exp(u) - exp(-u)) / 2, 1, (lower, upper), direct).applied(
        kernel
    )


def _through(kernel: Kernel, candidates: list[Expr]) -> Move | None:
    """u = g(x), where the integrand is g'(x) times a function of g(x), and g is monotone."""
    x, u = kernel.variable, kernel.fresh("u", "v", "w")
    for g in candidates:
        slope = derivative(g, x)
        if holds(slope, sympy.Derivative):
            continue
        outer = substitute(
            (kernel.term / Term.of(slope, kernel.inside)).expr, {g: u, negative(g): negative(u)}
        )
        direction = kernel.inside.sign(slope) if not holds(outer, x) and kernel.is_smooth(g) else None
        start, end = (end_value(kernel, g, side) if direction else None for side in (1, -1))
        if direction and start and end:
            ends = [tidy(value, kernel.facts) for value in (start[0], end[0])]
            part = kernel.moved(u, Support(*ends[::direction])).part(direction * outer)
            words = say(
                "Put {}, so that {}.",
                equation(u, g),
                equation(Differential(u), times(slope, Differential(x))),
            )
            return Move(
                say("change of variable"), parts=(part,), needs=(*start[1], *end[1]), preamble=(words,)
            )
    return None


def transformed_variable(kernel: Kernel) -> Move | None:
    """u = g(x) for a compound function in the exponent, such as the logit of a logit-normal."""
    exponent = kernel.term.powers.get(S.Exp1, S.Zero)
    found = [f for f in kernel.functions if f.func is not exp and holds(exponent, f)]
    return _through(kernel, [f for f in found if not kernel.line(f.args[-1])])


def chain_rule(kernel: Kernel) -> Move | None:
    """u = g(x) for any function in the body, any sum under a power, or the whole exponent."""
    sums = [base for base in kernel.powers if base.is_Add and base not in kernel.linear]
    exponent = kernel.term.powers.get(S.Exp1, S.Zero)
    curved = [-exponent] if exponent != 0 and not kernel.line(exponent) else []
    return _through(kernel, [*(f for f in kernel.functions if f.func is not exp), *sums, *curved])
