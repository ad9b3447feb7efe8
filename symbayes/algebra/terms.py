"""A product as a table of powers."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, reduce

import flint
import sympy
from sympy import Add, Expr, Integer, Mul, Rational, S, Symbol

from symbayes.algebra.build import (
    LARGEST_FACTORIAL,
    LARGEST_POWER_BITS,
    Held,
    base_and_exponent,
    call,
    negative,
    power,
    product,
    quotient,
)
from symbayes.algebra.facts import Facts
from symbayes.algebra.rational import expand, factors
from symbayes.algebra.signs import NEGATIVE, POSITIVE


@dataclass(frozen=True, eq=False)
class Term:
    """coefficient × ∏ base^exponent.

    A base is a symbol, a prime, a function, E, or an expanded irreducible sum, oriented to be positive where
    the facts tell. Exponents are expanded, except that of E. `facts` are those that the term was read under.
    """

    coefficient: Rational = S.One
    powers: Mapping[Expr, Expr] = field(default_factory=dict)
    facts: Facts = field(default_factory=Facts)

    @staticmethod
    def of(expr: Expr, facts: Facts) -> Term:
        return _read(expr, facts)

    def __mul__(self, other: Term) -> Term:
        powers = dict(self.powers)
        for base, exponent in other.powers.items():
            powers[base] = powers[base] + exponent if base in powers else exponent
        facts = self.facts if len(self.facts.conditions) >= len(other.facts.conditions) else other.facts
        return _settled(self.coefficient * other.coefficient, powers, facts)

    def __truediv__(self, other: Term) -> Term:
        return self * other**S.NegativeOne

    def __pow__(self, exponent: Expr | int) -> Term:
        """(xy)^a = x^a y^a is used only for a whole a, or for factors known not to be negative."""
        exponent = S(exponent)
        if exponent is S.One:
            return self
        if self.coefficient is S.Zero:
            return Term(S.Zero if self.facts.positive(exponent) else S.One, _of_zero(exponent, self.facts))
        whole = self.facts.is_integer(exponent)
        sign, powers = (S.NegativeOne if self.coefficient.p < 0 else S.One), dict(self.powers)
        if not whole:
            sign, powers = _nonnegative_bases(sign, powers, self.facts)
        if sign is not S.One:
            powers[sign] = powers.get(sign, S.Zero) + 1
        size = abs(self.coefficient)
        if exponent.is_Integer and abs(exponent.p) * (size.p * size.q).bit_length() <= LARGEST_POWER_BITS:
            size **= exponent
        else:
            for prime, times in _primes(size):
                powers[prime] = powers.get(prime, S.Zero) + times
            size = S.One
        scaled = {
            b: _scaled(e, exponent) if b is S.Exp1 else expand(_scaled(e, exponent))
            for b, e in powers.items()
        }
        return _settled(size, scaled, self.facts)

    @cached_property
    def expr(self) -> Expr:
        powers = {
            b: e for b, e in self.powers.items() if not (b.is_Integer and b.p > 0 and not e.is_Rational)
        }
        numeric = _merged_numbers({b: e for b, e in self.powers.items() if b not in powers})
        return product(self.coefficient, *(power(b, e) for b, e in (*powers.items(), *numeric)))

    def split(self, *variables: Symbol) -> tuple[Term, Term]:
        """The part free of the variables, and the rest. Exponents are split too: b^(a+k) is b^a × b^k."""
        constant, kernel = {}, {}
        for base, exponent in self.powers.items():
            if base.has(*variables):
                kernel[base] = exponent
            elif not exponent.has(*variables):
                constant[base] = exponent
            else:
                terms = Add.make_args(exponent)
                kernel[base] = Add(*(t for t in terms if t.has(*variables)))
                constant[base] = Add(*(t for t in terms if not t.has(*variables)))
        return _settled(self.coefficient, constant, self.facts), Term(S.One, kernel, self.facts)

    def without(self, *bases: Expr) -> Term:
        return Term(self.coefficient, {b: e for b, e in self.powers.items() if b not in bases}, self.facts)

    def in_gammas(self) -> Term:
        """With factorials, binomial coefficients and beta functions opened into gamma functions."""
        opened = [b for b in self.powers if isinstance(b, sympy.factorial | sympy.binomial | sympy.beta)]
        parts = (Term.of(open_gammas(b), self.facts) ** self.powers[b] for b in opened)
        return reduce(Term.__mul__, parts, self.without(*opened))

    def regrouped(self) -> Term:
        """With factors multiplied back together wherever that gives two terms: 1 - x³, or b² - a²."""
        groups: dict[tuple[Expr, frozenset[Symbol]], list[Expr]] = {}
        for base, exponent in self.powers.items():
            if base.is_Add:
                groups.setdefault((exponent, frozenset(base.free_symbols)), []).append(base)
        term = self
        for (exponent, _), bases in groups.items():
            if len(bases) > 1 and len(Add.make_args(whole := expand(Mul(*bases)))) == 2:
                term = term.without(*bases) * Term(S.One, {whole: exponent})
        return term


def multiplied(terms: Iterable[Term]) -> Term:
    return reduce(Term.__mul__, terms, Term())


def unheld(expr: Expr) -> Expr:
    return expr.args[0] if isinstance(expr, Held) else expr


def gamma_of(argument: Expr) -> Expr:
    return call(sympy.gamma, expand(argument))


def open_gammas(function: Expr) -> Expr:
    """A factorial, a binomial coefficient or a beta function, in gamma functions."""
    a, *rest = map(unheld, function.args)
    if isinstance(function, sympy.factorial):
        return gamma_of(a + 1)
    b = rest[0]
    if isinstance(function, sympy.beta):
        return quotient(product(gamma_of(a), gamma_of(b)), gamma_of(a + b))
    if b.is_Integer and 0 <= b.p <= (LARGEST_FACTORIAL if a.is_Rational else 12):
        return Mul(*(a - j for j in range(b.p))) / sympy.factorial(b)
    return quotient(gamma_of(a + 1), product(gamma_of(b + 1), gamma_of(a - b + 1)))


def summands(expr: Expr, x: Symbol) -> list[Expr]:
    """Terms that add up to expr, with the sums that hold x multiplied out, positive whole powers too."""
    if not expr.has(x):
        return [expr]
    if expr.is_Add:
        free = Add(*(t for t in expr.args if not t.has(x)))
        return [s for t in expr.args if t.has(x) for s in summands(t, x)] + ([free] if free != 0 else [])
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
        return reduce(Term.__mul__, (_read(factor, facts) for factor in expr.args))
    if isinstance(expr, sympy.exp):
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
    term, kept = Term(facts=facts), []
    for part in Add.make_args(exponent):
        logs = [f for f in Mul.make_args(part) if f.has(sympy.log)]
        if len(logs) == 1 and isinstance(logs[0], sympy.log):
            term *= _read(logs[0].args[0], facts) ** (part / logs[0])
        else:
            kept.append(part)
    return term * Term(S.One, {S.Exp1: Add(*kept)}, facts)


def _sum(expr: Expr, facts: Facts) -> Term:
    if all(not t.as_coeff_Mul()[1].args for t in expr.args) and not expr.has(S.Exp1):
        content, primitive = expr.primitive()
        return Term(content, {}, facts) * _oriented(primitive, facts)
    terms = [_read(t, facts) for t in expr.args]
    common = _common_factor(terms)
    number, found = factors(Add(*((t / common if common.powers else t).expr for t in terms)))
    parts = ((_oriented(f, facts) if f.is_Add else _read(f, facts)) ** times for f, times in found)
    return (
        reduce(Term.__mul__, parts, common * Term(number, {}, facts)) if number else Term(S.Zero, {}, facts)
    )


def _common_factor(terms: list[Term]) -> Term:
    """The lowest power of each base that all the terms hold, give or take a number in the exponent."""
    common = {}
    for base, first in terms[0].powers.items():
        if all(base in t.powers for t in terms):
            gaps = [expand(t.powers[base] - first) for t in terms]
            if all(gap is S.Zero if base is S.Exp1 else gap.is_Rational for gap in gaps):
                common[base] = first + min(gaps)
    return Term(S.One, common, terms[0].facts)


def _oriented(base: Expr, facts: Facts) -> Term:
    signs = facts.signs(base)
    undecided = signs & POSITIVE and signs & NEGATIVE
    if base.could_extract_minus_sign() if undecided else signs & NEGATIVE:
        return Term(S.NegativeOne, {negative(base): S.One}, facts)
    return Term(S.One, {base: S.One}, facts)


def _absolute(term: Term) -> Term:
    whole = {b: e for b, e in term.powers.items() if term.facts.is_integer(e) and b is not S.Exp1}
    parts = (_magnitude(b, term.facts) ** e for b, e in whole.items())
    return reduce(Term.__mul__, parts, Term(abs(term.coefficient), term.without(*whole).powers, term.facts))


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
                base, sign = -base, -sign if odd else sign
            elif odd:
                sign *= power(base, exponent)
                continue
            else:
                base = call(sympy.Abs, base)
        safe[base] = safe.get(base, S.Zero) + exponent
    if sign.is_Pow and sign.exp.is_Integer:
        safe[sign.base], sign = sign.exp, S.One
    return sign, safe


def _scaled(exponent: Expr, by: Expr) -> Expr:
    return (
        by
        if exponent is S.One
        else exponent * by
        if exponent.is_Rational and by.is_Rational
        else product(exponent, by)
    )


def _of_zero(exponent: Expr, facts: Facts) -> dict[Expr, Expr]:
    return {} if facts.positive(exponent) else {S.Zero: exponent}


def _settled(coefficient: Rational, powers: dict[Expr, Expr], facts: Facts) -> Term:
    """Drop zero exponents, and move whole powers of numbers into the coefficient."""
    kept: dict[Expr, Expr] = {}
    for base, exponent in powers.items():
        if base.is_Rational and base and exponent.is_Rational:
            whole = exponent.p // exponent.q
            if abs(whole) * (base.p.bit_length() - 1) <= LARGEST_POWER_BITS:
                coefficient, exponent = coefficient * base**whole, exponent - whole
        elif base is S.NegativeOne:
            exponent = Add(*(t for t in Add.make_args(exponent) if not facts.is_integer(t / 2)))
        elif exponent.is_Integer and base.is_Mul and base.args[0] is S.NegativeOne and len(base.args) == 2:
            coefficient, base = -coefficient if exponent.p % 2 else coefficient, base.args[1]
        elif exponent.is_Integer and isinstance(base, sympy.Abs) and not exponent.p % 2:
            base = base.args[0]
        if base in kept:
            exponent += kept.pop(base)
        if exponent is not S.Zero:
            kept[base] = exponent
    return Term(coefficient, kept if coefficient else {}, facts)


def _primes(number: Rational) -> list[tuple[Integer, int]]:
    """The small prime factors, and whatever is left, with their multiplicities."""
    return [
        (Integer(int(prime)), side * int(times))
        for side, whole in ((1, number.p), (-1, number.q))
        if whole != 1
        for prime, times in flint.fmpz(whole).factor_smooth(12)
    ]


def _merged_numbers(powers: dict[Expr, Expr]) -> list[tuple[Expr, Expr]]:
    """3^k 2^(-k) 5^(-k) as (3/10)^k."""
    groups: dict[Expr, list[tuple[Expr, Rational]]] = {}
    for base, exponent in powers.items():
        multiple, shape = exponent.as_content_primitive()
        if shape.could_extract_minus_sign():
            multiple, shape = -multiple, -shape
        groups.setdefault(shape, []).append((base, multiple))
    merged = []
    for shape, members in groups.items():
        unit = sympy.gcd([m for _, m in members]) if len(members) > 1 else members[0][1]
        merged.append((Mul(*(base ** (m / unit) for base, m in members)), unit * shape))
    return merged
