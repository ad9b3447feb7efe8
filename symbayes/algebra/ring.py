"""SymPy expressions as FLINT polynomials, where expanding and factoring take microseconds."""

from __future__ import annotations

from collections import defaultdict
from functools import lru_cache, reduce
from math import gcd, lcm
from operator import mul
from typing import Any, TypeAlias

import flint
import sympy
from sympy import Add, Expr, Rational, S

from symbayes.algebra.build import base_and_exponent, power, product, ratio, reciprocal, sum_of

Poly: TypeAlias = Any  # flint.fmpq_mpoly

# Higher powers of a sum stay closed (three times higher, of two terms), and
# exponents further apart than this are unrelated generators.
HIGHEST_EXPANDED_POWER = 200
WIDEST_RATIO = 24


def rational(number: Any) -> Rational:
    return ratio(int(number.p), int(number.q))


def is_linear(expr: Expr) -> bool:
    """Whether it is a sum of rational multiples of letters and numbers."""
    if expr.is_Add:
        return all(map(is_linear, expr.args))
    parts = expr.args
    return not parts or (expr.is_Mul and len(parts) == 2 and parts[0].is_Number and not parts[1].args)


def is_expanded(expr: Expr) -> bool:
    """Whether it holds only products of numbers and whole powers of letters, and so needs no ring."""
    if expr.is_Add:
        return all(map(is_expanded, expr.args))
    for factor in expr.args if expr.is_Mul else (expr,):
        if factor.args and not (factor.is_Pow and factor.base.is_Symbol and factor.exp.is_Integer):
            return False
    return True


@lru_cache(maxsize=4096)
def expand(expr: Expr) -> Expr:
    """Multiply out products and whole powers. Equal rational functions come out identical."""
    if is_expanded(expr):
        return expr
    ring = Ring(expr)
    top, bottom = ring.fraction(expr)
    return ring.expr(top, over=bottom)


@lru_cache(maxsize=4096)
def _parts(base: Expr, exponent: Expr) -> tuple[int, list[tuple[Expr, Rational]]]:
    """The exponent as a whole number plus rational multiples of other things."""
    if base is S.Zero:  # 0^(n-y) is not 0^n / 0^y.
        return 0, [(exponent, S.One)]
    constant, rest = expand(exponent).as_coeff_Add(rational=True)
    highest = HIGHEST_EXPANDED_POWER * (3 if len(base.args) == 2 else 1)
    closed = base is S.Exp1 or (abs(constant.p) > highest * constant.q and not base.is_Symbol)
    whole = 0 if closed else abs(constant.p) // constant.q * (1 if constant.p > 0 else -1)
    parts = [term.as_coeff_Mul()[::-1] for term in Add.make_args(rest) if term is not S.Zero]
    left = ratio(constant.p - whole * constant.q, constant.q)
    return whole, parts if left is S.Zero else [*parts, (S.One, left)]


class Ring:
    """The polynomials in whatever the given expressions hold that is not arithmetic.

    A generator is a pair (base, exponent), so that e^x and e^(2x), or x^a and x^(a+1), are related.
    """

    def __init__(self, *exprs: Expr) -> None:
        self._multiples: dict[tuple[Expr, Expr | None], list[Rational]] = defaultdict(list)
        for expr in exprs:
            self._scan(expr)
        self._numbers: dict[tuple[Expr, Expr], int] = {}
        self._places: dict[tuple[Expr, Expr | None, Rational], tuple[int, int]] = {}
        for (base, thing), multiples in self._multiples.items():
            self._place(base, thing, multiples)
        self.generators = list(self._numbers)
        self.context = _context(len(self.generators))
        self.one = self.context.constant(1)

    def _scan(self, expr: Expr) -> None:
        if expr.is_Add or expr.is_Mul:
            for arg in expr.args:
                self._scan(arg)
        elif expr.is_Pow or expr is S.Exp1 or type(expr) is sympy.exp:
            base, exponent = base_and_exponent(expr)
            whole, parts = _parts(base, exponent)
            if whole:
                self._scan(base)
            for thing, multiple in parts:
                self._multiples[base, thing].append(multiple)
        elif not expr.is_Rational:
            self._multiples[expr, None] = [S.One]

    def _place(self, base: Expr, thing: Expr | None, multiples: list[Rational]) -> None:
        step = _common_step(multiples) if len(multiples) > 1 else None
        for multiple in multiples:
            unit = step or multiple
            generator = (base, unit if thing is None else product(unit, thing))
            place = self._numbers.setdefault(generator, len(self._numbers))
            self._places[base, thing, multiple] = place, multiple.p * unit.q // (multiple.q * unit.p)

    def fraction(self, expr: Expr) -> tuple[Poly, Poly]:
        """Numerator and denominator, in lowest terms."""
        if expr.is_Rational:
            return self.context.constant(flint.fmpq(expr.p, expr.q)), self.one
        if expr.is_Add:
            return reduce(_add, map(self.fraction, expr.args))
        if expr.is_Mul:
            tops, bottoms = zip(*map(self.fraction, expr.args), strict=True)
            return _lowest(reduce(mul, tops), reduce(mul, bottoms))
        if plain := self._places.get((expr, None, S.One)):
            return self.context.gen(plain[0]), self.one
        base, exponent = base_and_exponent(expr)
        whole, parts = _parts(base, exponent)
        result = _power(self.fraction(base), whole) if whole else (self.one, self.one)
        for thing, multiple in parts:
            place, degree = self._places[base, thing, multiple]
            result = _multiply(result, _power((self.context.gen(place), self.one), degree))
        return result

    def generator(self, place: int) -> Expr:
        return power(*self.generators[place])

    def monomial(self, degrees: tuple[int, ...]) -> list[Expr]:
        exponents: dict[Expr, Expr] = {}
        for (base, exponent), degree in zip(self.generators, degrees, strict=False):
            if degree:
                scaled = exponent if degree == 1 else product(exponent, ratio(int(degree)))
                exponents[base] = sum_of(exponents[base], scaled) if base in exponents else scaled
        return [power(base, exponent) for base, exponent in exponents.items()]

    def expr(self, poly: Poly, over: Poly | None = None) -> Expr:
        """The polynomial as a sum of terms, each of them divided by `over`."""
        if over is None or over.is_one():
            return sum_of(*(product(rational(c), *self.monomial(m)) for m, c in poly.terms()))
        content = over.term_content() * over.leading_coefficient()
        ((shift, scale),) = content.terms()
        rest = [] if len(over) == 1 else [reciprocal(self.expr(over / content))]
        return sum_of(
            *(
                product(
                    rational(c / scale),
                    *self.monomial(tuple(map(int.__sub__, _ints(m), _ints(shift)))),
                    *rest,
                )
                for m, c in poly.terms()
            )
        )

    def has_whole_power_of_a_root(self, poly: Poly) -> bool:
        """The ring does not know that (√x)² is x, so such a polynomial must be read again."""
        return any(
            exponent.is_Rational
            and not exponent.is_Integer
            and base is not S.Exp1
            and abs(exponent.p) * d >= exponent.q
            for (base, exponent), d in zip(self.generators, poly.degrees(), strict=False)
            if d > 1
        )

    def coefficients(self, poly: Poly, places: list[int]) -> dict[tuple[int, ...], Poly]:
        """The polynomial collected in some generators: each monomial in them, with its coefficient."""
        groups: dict[tuple[int, ...], dict[tuple[int, ...], Any]] = defaultdict(dict)
        for degrees, c in poly.terms():
            inside = tuple(int(d) if i in places else 0 for i, d in enumerate(degrees))
            groups[inside][tuple(0 if i in places else d for i, d in enumerate(degrees))] = c
        return {inside: self.context.from_dict(rest) for inside, rest in groups.items()}


@lru_cache(maxsize=64)
def _context(count: int) -> Any:
    return flint.fmpq_mpoly_ctx.get(("g", max(count, 1)), "lex")


def _common_step(multiples: list[Rational]) -> Rational | None:
    """The number of which all are small whole multiples, if there is one."""
    top, bottom = gcd(*(m.p for m in multiples)), lcm(*(m.q for m in multiples))
    if any(abs(m.p) * bottom > WIDEST_RATIO * m.q * top for m in multiples):
        return None
    return ratio(-top if all(m.p < 0 for m in multiples) else top, bottom)


def _ints(degrees: tuple[Any, ...]) -> list[int]:
    return [int(d) for d in degrees]


def _lowest(top: Poly, bottom: Poly) -> tuple[Poly, Poly]:
    if bottom.is_one():
        return top, bottom
    common = top.gcd(bottom)
    return top / common, bottom / common


def _add(f: tuple[Poly, Poly], g: tuple[Poly, Poly]) -> tuple[Poly, Poly]:
    if f[1] == g[1]:
        return _lowest(f[0] + g[0], f[1])
    return _lowest(f[0] * g[1] + g[0] * f[1], f[1] * g[1])


def _multiply(f: tuple[Poly, Poly], g: tuple[Poly, Poly]) -> tuple[Poly, Poly]:
    return _lowest(f[0] * g[0], f[1] * g[1])


def _power(f: tuple[Poly, Poly], n: int) -> tuple[Poly, Poly]:
    return (f[0] ** n, f[1] ** n) if n >= 0 else (f[1] ** -n, f[0] ** -n)
