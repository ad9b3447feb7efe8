"""Rewriting the body without changing the variable. These moves serve sums as well as integrals."""

from __future__ import annotations

from collections import Counter

import sympy
from sympy import Add, Expr, Mul, S, cos, log, pi, sin, sqrt

from symbayes.algebra import rational
from symbayes.algebra.build import difference, power, product, substitute, sum_of
from symbayes.algebra.contents import holds
from symbayes.algebra.logs import expand_logs
from symbayes.algebra.terms import Term, open_gammas
from symbayes.calculus.change import rewritten
from symbayes.calculus.fractions import partial_fractions
from symbayes.calculus.kernel import Kernel
from symbayes.calculus.move import Move
from symbayes.calculus.special import is_whole, lower_gamma, upper_gamma, written_out
from symbayes.display.step import say

MOST_SUMMANDS = 150
MOST_AT_LAST = 601


def _with(kernel: Kernel, values: dict[Expr, Expr], reason: str) -> Move | None:
    changed = {old: new for old, new in values.items() if new != old}
    return Move(say(reason), parts=(kernel.part(substitute(kernel.term.expr, changed)),)) if changed else None


def definitions(kernel: Kernel) -> Move | None:
    """Write functions in terms of those that the other rules know."""
    return _with(kernel, {f: _defined(f) for f in kernel.functions}, "write out the functions")


def _defined(f: Expr) -> Expr:
    match f.func, f.args:
        case sympy.lowergamma, (s, z):
            return lower_gamma(s, z)
        case sympy.uppergamma, (s, z):
            return upper_gamma(s, z)
        case sympy.binomial, (n, k) if k.is_Integer or difference(n, k).is_Integer:
            return open_gammas(sympy.binomial(n, k if k.is_Integer else n - k, evaluate=False))
        case sympy.betainc, (a, b, S.Zero, z) if _whole_pair(a, b):
            return sympy.beta(a, b, evaluate=False) * _defined(sympy.betainc_regularized(*f.args))
        case sympy.betainc_regularized, (a, b, S.Zero, z) if _whole_pair(a, b):
            n = a + b - 1  # The chance of a or more successes in n trials.
            return sum_of(*(sympy.binomial(n, j) * z**j * (1 - z) ** (n - j) for j in range(a, n + 1)))
    return written_out(f)


def _whole_pair(a: Expr, b: Expr) -> bool:
    return is_whole(a) and is_whole(b) and a + b < MOST_SUMMANDS


def open_logarithms(kernel: Kernel) -> Move | None:
    compound = [f for f in kernel.applying(log) if f.args[0].args]
    return _with(kernel, {f: expand_logs(f, kernel.inside) for f in compound}, "expand the logarithm")


def open_exponent(kernel: Kernel) -> Move | None:
    """Multiply out an exponent that hides a constant or a logarithm."""
    if not any(key == 1 or key.func is log for key in kernel.exponent) or not kernel.is_plain:
        return None
    return Move(say("expand the exponent"), parts=(kernel.part(rewritten(kernel, kernel, {})),))


def _termwise(kernel: Kernel, bases: list[Expr], most: int = MOST_SUMMANDS) -> Move | None:
    if not bases or any(kernel.powers[base].p > most for base in bases):
        return None
    terms = kernel.parts_of(product(*(power(base, kernel.powers[base]) for base in bases)))
    if not 1 < len(terms) <= most:
        return None
    rest = kernel.term.without(*bases)
    parts = (
        kernel.part(rest * Term.of(key, kernel.inside) * Term.of(c, kernel.facts)) for key, c in terms.items()
    )
    return Move(say("linearity"), parts=tuple(parts), detail=True)


def _sums(kernel: Kernel) -> list[Expr]:
    return [base for base in kernel.powers if base.is_Add and base not in kernel.essential]


def separate_functions(kernel: Kernel) -> Move | None:
    """Multiply out the sums that are not polynomials."""
    return _termwise(kernel, [base for base in _sums(kernel) if base not in kernel.polynomials])


def separate_powers(kernel: Kernel) -> Move | None:
    """Multiply out the polynomials. One that vanishes at an end may belong to a master, and waits."""
    bases = [base for base in _sums(kernel) if base in kernel.polynomials]
    idle = [base for base in bases if not any(kernel.vanishes(base, end) for end in kernel.support[:2])]
    return _termwise(kernel, idle or bases)


def separate_high_powers(kernel: Kernel) -> Move | None:
    """The same for a high power against an exponential, where no master takes the power whole."""
    bases = [base for base, e in kernel.essential.items() if base in kernel.linear and is_whole(e)]
    return _termwise(kernel, bases, MOST_AT_LAST) if kernel.exponent and len(bases) == 1 else None


def separate_fractions(kernel: Kernel) -> Move | None:
    """Partial fractions of the rational factor."""
    whole = [base for base in kernel.polynomials if kernel.powers[base].is_Integer]
    found = (
        partial_fractions(kernel) if len(whole) > 1 and any(b in kernel.essential for b in whole) else None
    )
    terms = found.terms(kernel.variable) if found else ()
    if not found or len(terms) < 2:
        return None
    rest = kernel.term.without(*whole)
    parts = tuple(kernel.part(rest * Term.of(term, kernel.inside)) for term in terms)
    return Move(say("partial fractions"), parts=parts, unless=found.unless)


def factor_quadratic(kernel: Kernel) -> Move | None:
    """A quadratic with real roots is two linear factors, and c⁴ + x⁴ is two quadratics."""
    x = kernel.variable
    for base, exponent in kernel.essential.items():
        match kernel.polynomials.get(base):
            case [c, b, a] if kernel.facts.positive(b**2 - 4 * a * c):
                gap = Term.of(b**2 - 4 * a * c, kernel.facts) ** S.Half
                factors = (1 / (4 * a), 2 * a * x + b - gap.expr, 2 * a * x + b + gap.expr)
            case [c, S.Zero, S.Zero, S.Zero, a] if kernel.facts.positive(c / a):
                r = (Term.of(c / a, kernel.facts) ** (S.One / 4)).expr
                factors = (a, x**2 - sqrt(2) * r * x + r**2, x**2 + sqrt(2) * r * x + r**2)
            case _:
                continue
        opened = Term.of(Mul(*factors), kernel.inside) ** exponent
        if sum(holds(b, x) for b in opened.powers) == 2:
            return Move(say("factorise"), parts=(kernel.part(kernel.term.without(base) * opened),))
    return None


def product_to_sum(kernel: Kernel) -> Move | None:
    """2 cos A cos B = cos(A + B) + cos(A - B), with sin A as cos(A - π/2)."""
    waves = {b: e for b, e in kernel.powers.items() if b.func in (sin, cos) and is_whole(e)}
    if not 1 < sum(waves.values()) <= MOST_SUMMANDS:
        return None
    angles = Counter({S.Zero: 1})
    for wave, times in waves.items():
        turn = wave.args[0] - (pi / 2 if wave.func is sin else 0)
        for _ in range(times):
            earlier, angles = angles, Counter()
            for angle, weight in earlier.items():
                angles.update({angle + turn: weight})
                angles.update({angle - turn: weight})
    total = sum_of(*(weight * cos(rational.expand(angle)) for angle, weight in angles.items()))
    rest = kernel.term.without(*waves) * Term(S.Half ** sum(waves.values()))
    parts = (kernel.part(rest * Term.of(term, kernel.inside)) for term in Add.make_args(total))
    return Move(say("products of waves as sums"), parts=tuple(parts))


def double_angle(kernel: Kernel) -> Move | None:
    """In an exponent, 2 cos² θ = 1 + cos 2θ and 2 sin² θ = 1 - cos 2θ."""
    squares = [key for key in kernel.exponent if key.is_Pow and key.exp == 2 and key.base.func in (sin, cos)]
    values = {s: (1 + (1 if s.base.func is cos else -1) * cos(2 * s.base.args[0])) / 2 for s in squares}
    return (
        Move(say("double the angle"), parts=(kernel.part(rewritten(kernel, kernel, values)),))
        if values
        else None
    )
