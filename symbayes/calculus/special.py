"""Special functions, written with elementary ones wherever their parameters allow."""

from __future__ import annotations

from itertools import pairwise

import sympy
from sympy import Expr, Rational, S, erf, erfc, exp, gamma, log, pi, sqrt

from symbayes.algebra.build import (
    call,
    difference,
    exponential,
    looks_negative,
    negative,
    one_minus,
    power,
    product,
    quotient,
    square_root,
    substitute,
    sum_of,
    unevaluated,
)
from symbayes.algebra.contents import atoms, is_number
from symbayes.algebra.facts import Facts

# Past these sizes of a parameter the elementary form is longer than it is useful.
LARGEST_SHAPE = 6
LARGEST_BETA_SHAPE = 12

# Each as a quotient of two of (sine, cosine, 1).
_CIRCULAR = {sympy.tan: (0, 1), sympy.cot: (1, 0), sympy.sec: (2, 1), sympy.csc: (2, 0)}
_HYPERBOLIC = {sympy.tanh: (0, 1), sympy.coth: (1, 0), sympy.sech: (2, 1), sympy.csch: (2, 0)}
_HYPERBOLIC |= {sympy.sinh: (0, 2), sympy.cosh: (1, 2)}


def is_whole(number: Expr) -> bool:
    """One of 0, 1, 2, ..., as a number."""
    return bool(number.is_Integer and number.p >= 0)


def is_endless(end: Expr) -> bool:
    """Whether it is ±∞. SymPy's `is_infinite` asks a chain of slow questions of anything else."""
    return end is S.Infinity or end is S.NegativeInfinity


def lies_above(number: Expr, other: Expr) -> bool:
    """Whether both are numbers, and the first is the greater.

    A range that lies to one side of a peak is a difference of the tails on that side, since the other two
    would all but cancel.
    """
    return is_number(number) and is_number(other) and Facts().positive(difference(number, other))


def _in_halves(number: Expr, largest: int) -> bool:
    return bool(number.is_Rational and number.q <= 2 and abs(number.p) <= largest * number.q)


def upper_gamma(s: Expr, z: Expr) -> Expr:
    """Γ(s, z), through Γ(s + 1, z) = s Γ(s, z) + z^s e^(-z)."""
    if z is S.Infinity:
        return S.Zero
    if z is S.Zero:
        return call(gamma, s)
    if not _in_halves(s, LARGEST_SHAPE):
        return call(sympy.uppergamma, s, z)
    if s == 1:
        return exponential(negative(z))
    if s == S.Half:
        return product(square_root(pi), unevaluated(erfc, square_root(z)))
    if s == 0:
        return call(sympy.expint, S.One, z)
    if s < 0:
        return (upper_gamma(s + 1, z) - z**s * exp(-z)) / s
    return (s - 1) * upper_gamma(s - 1, z) + z ** (s - 1) * exp(-z)


def lower_gamma(s: Expr, z: Expr) -> Expr:
    """γ(s, z) for s > 0, through γ(s + 1, z) = s γ(s, z) - z^s e^(-z)."""
    if not _in_halves(s, LARGEST_SHAPE) or s <= 0:
        return call(sympy.lowergamma, s, z)
    if s == 1:
        return one_minus(exponential(negative(z)))
    if s == S.Half:
        return product(square_root(pi), unevaluated(erf, square_root(z)))
    return (s - 1) * lower_gamma(s - 1, z) - z ** (s - 1) * exp(-z)


def incomplete_beta(a: Expr, b: Expr, z: Expr, facts: Facts) -> Expr:
    """∫₀^z u^(a-1) (1-u)^(b-1) du for a > 0, and z < 1 unless b > 0."""
    if z is S.Zero:
        return S.Zero
    if z is S.One:
        return call(sympy.beta, a, b)
    if b.is_Integer and 0 < b <= LARGEST_BETA_SHAPE:
        return sum_of(*((-1) ** j * sympy.binomial(b - 1, j) * power(z, a + j) / (a + j) for j in range(b)))
    if _in_halves(a, LARGEST_BETA_SHAPE) and _in_halves(b, LARGEST_BETA_SHAPE):
        return _beta_in_halves(a, b, z)
    if not facts.positive(b):
        return sympy.betainc(a, b, 0, z)
    if a.is_Integer and a <= LARGEST_SHAPE:
        return _beta_in_halves(a, b, z)
    return product(call(sympy.beta, a, b), unevaluated(sympy.betainc_regularized, a, b, S.Zero, z))


def _beta_in_halves(a: Expr, b: Expr, z: Expr) -> Expr:
    """Bring a to 1/2 or 1, and b to 0 or 1/2, by the recurrences in each parameter."""
    if a == 1:
        return (1 - power(1 - z, b)) / b if b != 0 else -log(1 - z)
    if b.is_Rational and b < 0:
        return ((a + b) * _beta_in_halves(a, b + 1, z) - z**a * (1 - z) ** b) / b
    if a > 1:
        return ((a - 1) * _beta_in_halves(a - 1, b, z) - z ** (a - 1) * power(1 - z, b)) / (a + b - 1)
    if b >= 1:
        return ((b - 1) * _beta_in_halves(a, b - 1, z) + z**a * (1 - z) ** (b - 1)) / (a + b - 1)
    return 2 * sympy.asin(sqrt(z)) if b == S.Half else log((1 + sqrt(z)) / (1 - sqrt(z)))


def bessel_k(order: Expr, z: Expr) -> Expr:
    """K(order, z), which is a finite sum at half of an odd number."""
    if looks_negative(order):
        order = -order
    if not (order.is_Rational and order.q == 2 and order < 100):
        return sympy.besselk(order, z, evaluate=False)
    n = order.p // 2
    terms = (product(sympy.ff(n + j, 2 * j) / sympy.factorial(j), power(2 * z, S(-j))) for j in range(n + 1))
    return product(
        square_root(quotient(pi, S(2))), power(z, -S.Half), exponential(negative(z)), sum_of(*terms)
    )


def bessel_i(order: Expr, z: Expr) -> Expr:
    """I(order, z), which is hyperbolic at half of an odd number."""
    if not (_in_halves(order, LARGEST_SHAPE) and order.q == 2 and order > -1):
        return sympy.besseli(order, z, evaluate=False)
    if order < 1:
        return sqrt(2 / pi) / sqrt(z) * (sympy.sinh if order > 0 else sympy.cosh)(z)
    return bessel_i(order - 2, z) - 2 * (order - 1) / z * bessel_i(order - 1, z)


def hypergeometric(uppers: list[Expr], lowers: list[Expr], z: Expr, facts: Facts) -> Expr:
    """pFq(uppers; lowers; z), by a simpler name where it has one."""
    uppers, lowers = list(uppers), list(lowers)
    for a in tuple(uppers):
        if a in lowers:
            uppers.remove(a)
            lowers.remove(a)
    if z == 0 or S.Zero in uppers:
        return S.One
    ending = [-a.p for a in uppers if a.is_Integer and a < 0]
    if ending and min(ending) <= LARGEST_BETA_SHAPE:
        terms = [S.One]
        for k in range(min(ending)):
            ratio = sympy.Mul(*(a + k for a in uppers)) / sympy.Mul(*(b + k for b in lowers))
            terms.append(terms[-1] * ratio * z / (k + 1))
        return sum_of(*terms)
    match uppers, lowers:
        case [], []:
            return exp(z)
        case [a], []:
            return power(1 - z, -a)
        case [], [b] if facts.positive(z):
            return call(gamma, b) * power(z, (1 - b) / 2) * bessel_i(b - 1, 2 * sqrt(z))
        case [], [b] if facts.positive(-z):
            return (
                call(gamma, b) * power(-z, (1 - b) / 2) * sympy.besselj(b - 1, 2 * sqrt(-z), evaluate=False)
            )
        case [a], [b] if a == 1 and facts.positive(z) and facts.positive(b - 1):
            return (b - 1) * power(z, 1 - b) * exp(z) * lower_gamma(b - 1, z)
        case [a], [b] if (
            b == a + 1
            and (facts.positive(-z) or (_in_halves(a, LARGEST_SHAPE) and is_whole(a) and facts.positive(z)))
            and facts.positive(a)
        ):
            return a * power(-z, -a) * lower_gamma(a, -z)
        case [a], [b] if 2 * a == b and (sign := facts.sign(z)):
            size = sign * z
            scale = call(gamma, a + S.Half) * power(size / 4, S.Half - a)
            return scale * exp(z / 2) * bessel_i(a - S.Half, size / 2)
        case [a], [b] if (b - a).is_Integer and -LARGEST_BETA_SHAPE <= b - a < 0:
            return exp(z) * hypergeometric([b - a], [b], -z, facts)
        case [a, b], [c] if facts.positive(1 - z):
            return _gauss(a, b, c, z, facts)
    return pfq(uppers, lowers, z)


def _gauss(a: Expr, b: Expr, c: Expr, z: Expr, facts: Facts) -> Expr:
    """2F1(a, b; c; z) for z < 1: a polynomial after Euler's transformation, or an incomplete beta."""
    for first, second in ((a, b), (b, a)):
        if (c - first).is_Integer and -LARGEST_BETA_SHAPE <= c - first < 0:
            return power(1 - z, c - a - b) * hypergeometric([c - a, c - b], [c], z, facts)
        sign = facts.sign(z) if first == 1 and facts.positive(c - 1) else None
        if sign:
            p = c - 1
            q, w, scale = (second - p, z, S.One) if sign > 0 else (1 - second, z / (z - 1), 1 / (1 - z))
            return scale * p * power(w, -p) * power(1 - w, -q) * incomplete_beta(p, q, w, facts)
    return pfq([a, b], [c], z)


def pfq(uppers: list[Expr], lowers: list[Expr], z: Expr) -> Expr:
    return sympy.hyper(uppers, lowers, z)


def lerch(z: Expr, s: Expr, a: Expr) -> Expr:
    """Σ z^k/(k + a)^s over k = 0, 1, ..., continued in s: a zeta function, logarithm or polylogarithm."""
    if z == 1:
        return hurwitz(s, a)
    if s.is_Integer and s <= 0:
        # Φ(z, s - 1, a) = (a + z d/dz) Φ(z, s, a), which leaves Newton's forward differences.
        row, value = [(a + j) ** -s for j in range(1 - s)], S.Zero
        for j in range(1 - s):
            value += row[0] * z**j / (1 - z) ** (j + 1)
            row = [after - before for before, after in pairwise(row)]
        return value
    if a.is_Rational and 1 < a <= LARGEST_BETA_SHAPE:
        return (lerch(z, s, a - 1) - power(a - 1, -s)) / z
    if z == -1:
        return _alternating(s, a)
    if a == 1:
        return -log(1 - z) / z if s == 1 else sympy.polylog(s, z, evaluate=False) / z
    return sympy.lerchphi(z, s, a, evaluate=False)


def _alternating(s: Expr, a: Expr) -> Expr:
    if a == 1:
        return log(2) if s == 1 else (1 - power(S(2), 1 - s)) * hurwitz(s, a)
    if a == S.Half and s == 2:
        return 4 * S.Catalan
    if a == S.Half and s.is_Integer and s % 2:
        return abs(sympy.euler(s - 1)) * pi**s / (2 * sympy.factorial(s - 1))  # Dirichlet's beta function
    if s == 1:
        return (call(sympy.polygamma, S.Zero, (a + 1) / 2) - call(sympy.polygamma, S.Zero, a / 2)) / 2
    return (hurwitz(s, a / 2) - hurwitz(s, (a + 1) / 2)) / power(S(2), s)


def hurwitz(s: Expr, a: Expr) -> Expr:
    """ζ(s, a), as Riemann's ζ(s) where a is a small multiple of 1/2."""
    if _in_halves(a, LARGEST_BETA_SHAPE) and a > 1:
        return hurwitz(s, a - 1) - power(a - 1, -s)
    if a in (1, Rational(1, 2)):
        return (1 if a == 1 else power(S(2), s) - 1) * sympy.zeta(s, evaluate=s.is_Integer)
    return sympy.zeta(s, a, evaluate=False)


def at_their_ends(expr: Expr) -> Expr:
    """With the incomplete functions that have become empty or complete written so."""
    values = {}
    for f in atoms(expr, sympy.lowergamma, sympy.uppergamma, sympy.betainc, sympy.betainc_regularized):
        *shapes, z = f.args
        if z == 0:
            values[f] = call(gamma, shapes[0]) if f.func is sympy.uppergamma else S.Zero
        elif z == 1 and len(shapes) > 1:
            values[f] = call(sympy.beta, *shapes[:2]) if f.func is sympy.betainc else S.One
    return substitute(expr, values)


def written_out(f: Expr) -> Expr:
    """A trigonometric function in sines and cosines, or a hyperbolic one in exponentials."""
    if f.func in _CIRCULAR:
        (z,), (top, bottom) = f.args, _CIRCULAR[f.func]
        basis = (sympy.sin(z), sympy.cos(z), S.One)
    elif f.func in _HYPERBOLIC:
        (z,), (top, bottom) = f.args, _HYPERBOLIC[f.func]
        basis = ((exp(z) - exp(-z)) / 2, (exp(z) + exp(-z)) / 2, S.One)
    else:
        return f
    return basis[top] / basis[bottom]
