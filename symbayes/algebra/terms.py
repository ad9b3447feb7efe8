"""A product as a table of powers."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache

import flint
import sympy
from sympy import Add, Expr, Integer, Mul, Rational, S, Symbol

from symbayes.algebra.build import (
    LARGEST_FACTORIAL,
    LARGEST_POWER_BITS,
    Held,
    base_and_exponent,
    call,
    difference,
    looks_negative,
    negative,
    power,
    product,
    quotient,
    ratio,
    successor,
    sum_of,
)
from symbayes.algebra.contents import holds, symbols_of
from symbayes.algebra.facts import Facts
from symbayes.algebra.rational import expand, factors
from symbayes.algebra.ring import is_linear
from symbayes.algebra.signs import NEGATIVE, POSITIVE
from symbayes.remembered import remembered

_NOTHING_KNOWN = Facts()


@dataclass(eq=False)
class Term:
    """coefficient × ∏ base^exponent.

    A base is a symbol, a prime, a function, E, or an expanded irreducible sum, oriented to be positive where
    the facts tell. Exponents are expanded, except that of E. `facts` are those that the term was read under.
    Terms are shared and never changed. A frozen class would take three times as long to make.
    """

    coefficient: Rational = S.One
    powers: Mapping[Expr, Expr] = field(default_factory=dict)
    facts: Facts = _NOTHING_KNOWN

    @staticmethod
    def of(expr: Expr, facts: Facts) -> Term:
        return _read(expr, facts)

    def __mul__(self, other: Term) -> Term:
        facts = self.facts if len(self.facts.conditions) >= len(other.facts.conditions) else other.facts
        return _multiplied((self, other), facts)

    def __truediv__(self, other: Term) -> Term:
        return self * other**S.NegativeOne

    def __pow__(self, exponent: Expr | int) -> Term:
        """(xy)^a = x^a y^a is used only for a whole a, or for factors known not to be negative."""
        exponent = ratio(exponent) if isinstance(exponent, int) else exponent
        if exponent is S.One:
            return self
        if self.coefficient is S.Zero:
            return Term(S.Zero if self.facts.positive(exponent) else S.One, _of_zero(exponent, self.facts))
        whole = self.facts.is_integer(exponent)
        sign, powers = (S.NegativeOne if self.coefficient.p < 0 else S.One), dict(self.powers)
        if not whole:
            sign, powers = _nonnegative_bases(sign, powers, self.facts)
        if sign is not S.One:
            powers[sign] = successor(powers.get(sign, S.Zero))
        size = ratio(abs(self.coefficient.p), self.coefficient.q)
        if exponent.is_Integer and abs(exponent.p) * (size.p * size.q).bit_length() <= LARGEST_POWER_BITS:
            size = power(size, exponent)
        else:
            for prime, times in _primes(size):
                powers[prime] = sum_of(powers.get(prime, S.Zero), ratio(times))
            size = S.One
        scaled = {
            b: product(e, exponent) if b is S.Exp1 else expand(product(e, exponent))
            for b, e in powers.items()
        }
        return _settled(size, scaled, self.facts)

    @remembered
    def expr(self) -> Expr:
        factors, of_primes = [], {}
        for base, exponent in self.powers.items():
            if base.is_Integer and base.p > 0 and not exponent.is_Rational:
                of_primes[base] = exponent
            else:
                factors.append(power(base, exponent))
        factors += _merged_numbers(of_primes) if of_primes else ()
        return product(*factors) if self.coefficient is S.One else product(self.coefficient, *factors)

    def split(self, *variables: Symbol) -> tuple[Term, Term]:
        """The part free of the variables, and the rest. Exponents are split too: b^(a+k) is b^a × b^k."""
        constant, kernel = {}, {}
        for base, exponent in self.powers.items():
            if holds(base, *variables):
                kernel[base] = exponent
            elif not holds(exponent, *variables):
                constant[base] = exponent
            else:
                terms = Add.make_args(exponent)
                kernel[base] = sum_of(*(t for t in terms if holds(t, *variables)))
                constant[base] = sum_of(*(t for t in terms if not holds(t, *variables)))
        return _settled(self.coefficient, constant, self.facts), Term(S.One, kernel, self.facts)

    def without(self, *bases: Expr) -> Term:
        return Term(self.coefficient, {b: e for b, e in self.powers.items() if b not in bases}, self.facts)

    def in_gammas(self) -> Term:
        """With factorials, binomial coefficients and beta functions opened into gamma functions."""
        opened = [b for b in self.powers if type(b) in (sympy.factorial, sympy.binomial, sympy.beta)]
        parts = (Term.of(open_gammas(b), self.facts) ** self.powers[b] for b in opened)
        return _multiplied((self.without(*opened), *parts), self.facts) if opened else self

    def regrouped(self) -> Term:
        """With factors multiplied back together wherever that gives two terms: 1 - x³, or b² - a²."""
        groups: dict[tuple[Expr, frozenset[Symbol]], list[Expr]] = {}
        for base, exponent in self.powers.items():
            if base.is_Add:
                groups.setdefault((exponent, symbols_of(base)), []).append(base)
        term = self
        for (exponent, _), bases in groups.items():
            if len(bases) > 1 and len(Add.make_args(whole := expand(product(*bases)))) == 2:
                term = term.without(*bases) * Term(S.One, {whole: exponent})
        return term


def multiplied(terms: Iterable[Term]) -> Term:
    factors = [Term(), *terms]
    return _multiplied(factors, max((t.facts for t in factors), key=lambda facts: len(facts.conditions)))


def _multiplied(terms: Iterable[Term], facts: Facts) -> Term:
    top = bottom = 1
    powers: dict[Expr, Expr] = {}
    for term in terms:
        top, bottom = top * term.coefficient.p, bottom * term.coefficient.q
        joined = {**powers, **term.powers}
        if len(joined) < len(powers) + len(term.powers):
            for base in powers.keys() & term.powers.keys():
                joined[base] = sum_of(powers[base], joined[base])
        powers = joined
    return _settled(ratio(top, bottom), powers, facts)


def unheld(expr: Expr) -> Expr:
    return expr.args[0] if isinstance(expr, Held) else expr


@lru_cache(maxsize=1024)
def gamma_of(argument: Expr) -> Expr:
    return call(sympy.gamma, expand(argument))


def rising(start: Expr, steps: int) -> Expr:
    """start (start + 1) ..., with so many factors."""
    return product(*[sum_of(start, ratio(j)) for j in range(steps)])


def falling(top: Expr, steps: int) -> Expr:
    """top (top - 1) ..., with so many factors."""
    return rising(sum_of(top, ratio(1 - steps)), steps)


@lru_cache(maxsize=1024)
def open_gammas(function: Expr) -> Expr:
    """A factorial, a binomial coefficient or a beta function, in gamma functions."""
    a, *rest = map(unheld, function.args)
    if isinstance(function, sympy.factorial):
        return gamma_of(successor(a))
    b = rest[0]
    if isinstance(function, sympy.beta):
        return quotient(product(gamma_of(a), gamma_of(b)), gamma_of(sum_of(a, b)))
    if b.is_Integer and 0 <= b.p <= (LARGEST_FACTORIAL if a.is_Rational else 12):
        return product(ratio(1, math.factorial(b.p)), falling(a, b.p))
    return quotient(
        gamma_of(successor(a)),
        product(gamma_of(successor(b)), gamma_of(sum_of(a, negative(b), S.One))),
    )


def summands(expr: Expr, x: Symbol) -> list[Expr]:
    """Terms that add up to expr, with the sums that hold x multiplied out, positive whole powers too."""
    if not holds(expr, x):
        return [expr]
    if expr.is_Add:
        free = sum_of(*(t for t in expr.args if not holds(t, x)))
        return [s for t in expr.args if holds(t, x) for s in summands(t, x)] + ([free] if free != 0 else [])
    if expr.is_Mul:
        return [product(*choice) for choice in itertools.product(*(summands(f, x) for f in expr.args))]
    if expr.is_Pow and expr.base.is_Add and expr.exp.is_Integer and expr.exp.p > 0:
        opened = expand(expr)
        return summands(opened, x) if opened != expr else [expr]
    return [expr]


@lru_cache(maxsize=8192)
def _read(expr: Expr, facts: Facts) -> Term:
    expr = unheld(expr)
    if expr.is_Rational:
        return Term(expr, {}, facts)
    if expr.is_Mul:
        return _multiplied([_read(factor, facts) for factor in expr.args], facts)
    if type(expr) is sympy.exp:
        return _exponential(expr.args[0], facts)
    if expr.is_Pow:
        base, exponent = base_and_exponent(expr)
        return _read(base, facts) ** exponent
    if expr.is_Add:
        return _sum(expr, facts)
    if isinstance(expr, sympy.Abs):
        return _absolute(_read(expr.args[0], facts))
    return Term(S.One, {expr: S.One}, facts)


def _exponential(exponent: Expr, facts: Facts) -> Term:
    """e^(c log b) is b^c, unless c holds a logarithm as well."""
    if not holds(exponent, sympy.log):
        return _settled(S.One, {S.Exp1: exponent}, facts)
    term, kept = Term(facts=facts), []
    for part in Add.make_args(exponent):
        logs = [f for f in Mul.make_args(part) if holds(f, sympy.log)]
        if len(logs) == 1 and isinstance(logs[0], sympy.log):
            term *= _read(logs[0].args[0], facts) ** quotient(part, logs[0])
        else:
            kept.append(part)
    return term * Term(S.One, {S.Exp1: sum_of(*kept)}, facts)


def _sum(expr: Expr, facts: Facts) -> Term:
    if is_linear(expr) and not holds(expr, S.Exp1):
        content, ((primitive, _),) = factors(expr)
        oriented = _oriented(primitive, facts)
        return Term(product(content, oriented.coefficient), oriented.powers, facts)
    terms = [_read(t, facts) for t in expr.args]
    common = _common_factor(terms)
    number, found = factors(sum_of(*((t / common if common.powers else t).expr for t in terms)))
    parts = ((_oriented(f, facts) if f.is_Add else _read(f, facts)) ** times for f, times in found)
    return _multiplied((common, Term(number), *parts), facts) if number.p else Term(S.Zero, {}, facts)


def _common_factor(terms: list[Term]) -> Term:
    """The lowest power of each base that all the terms hold, give or take a number in the exponent."""
    common = {}
    for base, first in terms[0].powers.items():
        if all(base in t.powers for t in terms):
            gaps = [expand(difference(t.powers[base], first)) for t in terms]
            if all(gap is S.Zero if base is S.Exp1 else gap.is_Rational for gap in gaps):
                common[base] = sum_of(first, min(gaps, key=lambda gap: gap.p / gap.q))
    return Term(S.One, common, terms[0].facts)


def _oriented(base: Expr, facts: Facts) -> Term:
    signs = facts.signs(base)
    undecided = signs & POSITIVE and signs & NEGATIVE
    if looks_negative(base) if undecided else signs & NEGATIVE:
        return Term(S.NegativeOne, {negative(base): S.One}, facts)
    return Term(S.One, {base: S.One}, facts)


def _absolute(term: Term) -> Term:
    whole = {b: e for b, e in term.powers.items() if term.facts.is_integer(e) and b is not S.Exp1}
    parts = (_magnitude(b, term.facts) ** e for b, e in whole.items())
    return _multiplied((Term(abs(term.coefficient), term.without(*whole).powers), *parts), term.facts)


def _magnitude(base: Expr, facts: Facts) -> Term:
    if base is S.NegativeOne:
        return Term(facts=facts)
    signs = facts.signs(base)
    if signs & NEGATIVE and not signs & POSITIVE:
        return Term(S.NegativeOne, {base: S.One}, facts)
    return Term(S.One, {call(sympy.Abs, base) if signs & NEGATIVE else base: S.One}, facts)


def _nonnegative_bases(sign: Expr, powers: dict[Expr, Expr], facts: Facts) -> tuple[Expr, dict[Expr, Expr]]:
    """Rewrite a product over nonnegative bases. The factors of unknown sign are lumped with the sign."""
    safe: dict[Expr, Expr] = {}
    for base, exponent in powers.items():
        if base is not S.Exp1 and facts.is_integer(exponent) and (signs := facts.signs(base)) & NEGATIVE:
            odd = not exponent.is_Integer or exponent.p % 2
            if exponent.is_Integer and not signs & POSITIVE:
                base, sign = negative(base), negative(sign) if odd else sign
            elif odd:
                sign = product(sign, power(base, exponent))
                continue
            else:
                base = call(sympy.Abs, base)
        safe[base] = sum_of(safe[base], exponent) if base in safe else exponent
    if sign.is_Pow and sign.exp.is_Integer:
        safe[sign.base], sign = sum_of(safe.get(sign.base, S.Zero), sign.exp), S.One
    return sign, safe


def _of_zero(exponent: Expr, facts: Facts) -> dict[Expr, Expr]:
    return {} if facts.positive(exponent) else {S.Zero: exponent}


def _settled(coefficient: Rational, powers: dict[Expr, Expr], facts: Facts) -> Term:
    """Drop zero exponents, and move whole powers of numbers into the coefficient."""
    for base, exponent in powers.items():
        if exponent is S.Zero or base.is_Rational or base.is_Mul or type(base) is sympy.Abs:
            break
    else:
        return Term(coefficient, powers if coefficient.p else {}, facts)
    kept: dict[Expr, Expr] = {}
    for base, exponent in powers.items():
        if base.is_Rational and base.p and exponent.is_Rational:
            whole, left = divmod(exponent.p, exponent.q)
            if whole and abs(whole) * (base.p.bit_length() - 1) <= LARGEST_POWER_BITS:
                top, bottom = (Fraction(base.p, base.q) ** whole).as_integer_ratio()
                coefficient = ratio(coefficient.p * top, coefficient.q * bottom)
                exponent = ratio(left, exponent.q)
        elif base is S.NegativeOne:
            exponent = sum_of(
                *(t for t in Add.make_args(exponent) if not facts.is_integer(product(t, S.Half)))
            )
        elif exponent.is_Integer and base.is_Mul and base.args[0] is S.NegativeOne and len(base.args) == 2:
            coefficient, base = -coefficient if exponent.p % 2 else coefficient, base.args[1]
        elif exponent.is_Integer and type(base) is sympy.Abs and not exponent.p % 2:
            base = base.args[0]
        if base in kept:
            exponent = sum_of(exponent, kept.pop(base))
        if exponent is not S.Zero:
            kept[base] = exponent
    return Term(coefficient, kept if coefficient.p else {}, facts)


def _primes(number: Rational) -> list[tuple[Integer, int]]:
    """The small prime factors, and whatever is left, with their multiplicities."""
    return [
        (ratio(int(prime)), side * int(times))
        for side, whole in ((1, number.p), (-1, number.q))
        if whole != 1
        for prime, times in flint.fmpz(whole).factor_smooth(12)
    ]


def _merged_numbers(powers: dict[Expr, Expr]) -> list[Expr]:
    """3^k 2^(-k) 5^(-k) as (3/10)^k."""
    groups: dict[Expr, list[tuple[Expr, Rational]]] = {}
    for base, exponent in powers.items():
        multiple, shape = exponent.as_content_primitive()
        if looks_negative(shape):
            multiple, shape = -multiple, negative(shape)
        groups.setdefault(shape, []).append((base, multiple))
    merged = []
    for shape, members in groups.items():
        unit = sympy.gcd([m for _, m in members]) if len(members) > 1 else members[0][1]
        merged.append(power(product(*(power(base, m / unit) for base, m in members)), product(unit, shape)))
    return merged
