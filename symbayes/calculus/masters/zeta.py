"""The Bose-Einstein and Fermi-Dirac integrals."""

from __future__ import annotations

from sympy import Expr, Mul, S, exp, factorial

from symbayes.algebra.build import power, successor, sum_of
from symbayes.algebra.conditions import NATURALS, POSITIVE_REALS, positive
from symbayes.algebra.contents import holds
from symbayes.algebra.terms import gamma_of
from symbayes.calculus.kernel import Kernel
from symbayes.calculus.masters.identity import raised
from symbayes.calculus.move import Move
from symbayes.calculus.shapes import regrouped
from symbayes.calculus.special import LARGEST_BETA_SHAPE, is_whole, lerch
from symbayes.display.step import Line, say
from symbayes.display.tree import Across, Over, times

_TERMWISE = "geometric series; gamma integral termwise"


def zeta_integral(kernel: Kernel) -> Move | None:
    """∫₀^∞ x^(s-1) e^(-ax) / (1 - z e^(-bx))^m dx = Γ(s) Σ C(k + m - 1, k) z^k/(a + bk)^s.

    The binomial coefficient is a polynomial in a + bk, so the sum is a combination of Lerch's functions.
    """
    x = kernel.variable
    if kernel.support != POSITIVE_REALS or x not in kernel.powers or kernel.exponent.keys() - {x}:
        return None
    if not any(holds(base, exp) for base in kernel.essential):
        return None
    others = {base: e for base, e in regrouped(kernel).powers.items() if base != x}
    if len(others) != 1:
        return None
    ((base, p),) = others.items()
    terms = _two_exponentials(kernel, base)
    if terms is None or not is_whole(-p) or p < -LARGEST_BETA_SHAPE:
        return None
    (top, leading), (bottom, trailing) = terms
    s, m, z, b = successor(kernel.powers[x]), -p, -trailing / leading, top - bottom
    a = m * top - kernel.exponent.get(x, S.Zero)
    weights = kernel.coefficients(Mul(*(x - a / b + i for i in range(1, m))) / factorial(m - 1)) or []
    orders = {s - j: weight for j, weight in enumerate(weights) if weight != 0}
    series = sum_of(*(weight * lerch(z, order, a / b) for order, weight in orders.items()))
    scale, facts, k = gamma_of(s) * leading**p, kernel.facts, kernel.fresh("k", "j", "i")
    before: tuple[Line, ...] = ()
    if m == 1 and facts.nonnegative(1 + z) and facts.positive(s - 1):
        termwise = Across(Over(power(z, k), raised(a + b * k, s)), k, NATURALS)
        before = (Line(times(scale, termwise), say(_TERMWISE)),)
    return Move(
        say("sum the series" if before else _TERMWISE),
        scale * power(b, -s) * series,
        needs=(positive(a), *((positive(s - m),) if z == 1 else (positive(s), positive(1 - z)))),
        unless=tuple(order - 1 for order in orders if z == -1 and order != 1),
        before=before,
    )


def _two_exponentials(kernel: Kernel, base: Expr) -> list[tuple[Expr, Expr]] | None:
    """The rate and coefficient of each term of c e^(rx) + d e^(sx), the greater rate first."""
    terms = []
    for key, coefficient in kernel.parts_of(base).items():
        line = kernel.line(key.args[0]) if key.func is exp else None
        if line is None and key != 1:
            return None
        terms.append((line.slope if line else S.Zero, coefficient))
    sign = kernel.facts.sign(terms[0][0] - terms[1][0]) if len(terms) == 2 else None
    return terms[::sign] if sign else None
