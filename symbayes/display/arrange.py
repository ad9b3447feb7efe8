"""The order of terms and factors, and which way round a difference is written.

Prior, then data, then the integer; constant, then kernel; every difference positive where that is known.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

import sympy
from sympy import Basic, Expr, Rational, S, Symbol

from symbayes.algebra.build import Held, power, product, sum_of
from symbayes.algebra.quantities import Quantity
from symbayes.algebra.statistics import Mean, Statistic, Total
from symbayes.display.glyphs import GREEK
from symbayes.display.step import Voice

GAMMA_LIKE = (sympy.gamma, sympy.factorial, sympy.beta, sympy.binomial)
_LATE_LETTERS = frozenset("tuvwxyz")  # as in bλ, but μt
_DATA, _UNMENTIONED, _VARIABLE = 10**6, 2 * 10**6, 3 * 10**6


class Power(NamedTuple):
    base: Expr
    exponent: Expr


class Monomial(NamedTuple):
    number: Rational
    powers: tuple[Power, ...]

    def scaled(self, factor: Rational) -> Monomial:
        return Monomial(self.number * factor, self.powers)


def monomial(expr: Expr, opaque: Collection[Basic] = ()) -> Monomial:
    """A product as its number and its powers. What is `opaque` is not looked into."""
    number, powers = S.One, []
    for factor in expr.args if expr.is_Mul and expr not in opaque else (expr,):
        if factor.is_Symbol or (opaque and factor in opaque):
            powers.append(Power(factor, S.One))
        elif factor.is_Rational:
            number = factor if number is S.One else number * factor
        elif factor is S.NegativeInfinity or (factor.is_Float and factor < 0):
            number = -number
            powers.append(Power(-factor, S.One))
        elif factor.is_Mul:
            inner = monomial(factor, opaque)
            number *= inner.number
            powers += inner.powers
        elif type(factor) is sympy.exp:
            powers.append(Power(S.Exp1, factor.args[0]))
        elif factor.is_Pow:
            exponent = factor.exp
            powers.append(Power(factor.base, exponent.args[0] if isinstance(exponent, Held) else exponent))
        else:
            powers.append(Power(factor, S.One))
    return Monomial(number, tuple(powers))


def monomials(expr: Expr, opaque: Collection[Basic] = ()) -> list[Monomial]:
    return [monomial(term, opaque) for term in (expr.args if expr.is_Add and expr not in opaque else (expr,))]


def is_negative(expr: Expr) -> bool:
    """Whether every term is written with a minus sign."""
    if expr.is_Rational:
        return expr.p < 0
    if expr.is_Add:
        return all(map(is_negative, expr.args))
    return expr.is_Mul and sum(map(is_negative, expr.args)) % 2 == 1


def has_bar(term: Monomial) -> bool:
    """Whether something other than a number divides the term."""
    return any(base is not S.Exp1 and is_negative(exponent) for base, exponent in term.powers)


def collected(terms: list[Monomial]) -> list[Monomial]:
    """A sum as one term, if all its terms share a factor: -bλ - nλ is -(b + n)λ."""
    shared = [p for p in terms[0].powers if all(p in term.powers for term in terms)]
    if len(terms) == 1 or not shared:
        return terms
    rests = (product(number, *(power(*p) for p in powers if p not in shared)) for number, powers in terms)
    return [Monomial(S.One, (Power(sum_of(*rests), S.One), *shared))]


class Arranger:
    """The choices of order for one voice. It remembers what it has worked out about each expression."""

    def __init__(self, voice: Voice) -> None:
        self.facts = voice.facts
        self.variables = frozenset(voice.variables)
        self.mentions = {
            symbol.name.partition("[")[0]: i for i, symbol in reversed(list(enumerate(voice.order)))
        }
        self._ranks: dict[Basic, tuple[tuple[int, str], ...]] = {}
        self._signs: dict[Expr, int | None] = {}

    def ranks(self, expr: Basic) -> tuple[tuple[int, str], ...]:
        """The expression's symbols in order: parameters as first mentioned, then data, then variables."""
        if (ranks := self._ranks.get(expr)) is None:
            if isinstance(expr, Symbol):
                ranks = ((self._rank(expr), expr.name),)
            else:
                ranks = tuple(sorted({rank for argument in expr.args for rank in self.ranks(argument)}))
            self._ranks[expr] = ranks
        return ranks

    def _rank(self, symbol: Symbol) -> int:
        name, bracket, _ = symbol.name.partition("[")
        mention = self.mentions.get(name.removesuffix("_n"), self.mentions.get(name))
        if symbol in self.variables:
            return _VARIABLE + (mention or 0)
        if bracket:
            return _DATA + (mention or 0)
        return _UNMENTIONED if mention is None else mention

    def varies(self, expr: Basic) -> bool:
        ranks = self.ranks(expr)
        return bool(ranks) and ranks[-1][0] >= _VARIABLE

    def is_subject(self, side: Expr, other: Expr) -> bool:
        """Whether a comparison is about this side: a symbol, set against a formula or an earlier symbol."""
        return side.is_Symbol and (not other.is_Symbol or self.ranks(other) < self.ranks(side))

    def in_kernel(self, power: Power) -> bool:
        return self.varies(power.base) or self.varies(power.exponent)

    def _term_ranks(self, term: Monomial) -> list[tuple[int, str]]:
        return sorted({rank for power in term.powers for part in power for rank in self.ranks(part)})

    def places(self, terms: Sequence[Monomial], exponent: bool) -> list[int]:
        """A polynomial by falling degree; any other sum as prior, data, number. A positive term leads."""
        polynomial = any(b.is_Symbol and e.is_Integer and e.p > 1 for term in terms for b, e in term.powers)
        key = self._degree_key(terms) if polynomial else self._term_key
        order = sorted(range(len(terms)), key=lambda i: key(terms[i]))
        if (
            len(terms) == 2
            and terms[order[1]] == (1, ())
            and not exponent
            and self._follows_one(terms[order[0]])
        ):
            order.reverse()
        leader = next((place for place, i in enumerate(order) if terms[i].number.p > 0), 0)
        return [order.pop(leader), *order]

    def _term_key(self, term: Monomial) -> tuple[object, ...]:
        ranks = self._term_ranks(term)
        return not term.powers, term.number.p < 0, not ranks, ranks[::-1]

    def _degree_key(self, terms: Sequence[Monomial]) -> Callable[[Monomial], tuple[object, ...]]:
        symbols = {base for term in terms for base, _ in term.powers if base.is_Symbol}
        alternates = any(term.number.p < 0 for term in terms)
        order = sorted(symbols, key=lambda s: (not (alternates and s in self.variables), self.ranks(s)))

        def key(term: Monomial) -> tuple[object, ...]:
            degrees = {base: -exponent.p for base, exponent in term.powers if exponent.is_Integer}
            return not term.powers, [min(degrees.get(symbol, 0), 0) for symbol in order], self._term_key(term)

        return key

    def _follows_one(self, term: Monomial) -> bool:
        """1 + x²/ν, 1 + eˣ and 1 + x, but a + 1 and k + 1."""
        return has_bar(term) or any(
            base is S.Exp1
            or base.is_Function
            or isinstance(base, Total)
            or (base in self.variables and base not in self.facts.integers)
            for base, _ in term.powers
        )

    def factor_key(self, power: Power) -> tuple[object, ...]:
        """Numbers, letters, sums, functions, the exponential; and last what would swallow a later factor."""
        base, exponent = power
        ranks = self.ranks(base)
        if base is S.Exp1:
            return 1, True, 9, self.varies(exponent)
        if isinstance(base, Symbol):
            name = base.name.partition("[")[0].rstrip("0123456789").partition("_")[0]
            greek = name in GREEK or name == "lam" or not name.isascii()
            alphabet = 2 if name in _LATE_LETTERS else int(greek)
            count = base in self.facts.integers and exponent.is_Integer
            return (
                1,
                self.in_kernel(power),
                2,
                not exponent.is_Integer,
                not count,
                exponent.is_Integer and alphabet,
                ranks,
            )
        if isinstance(base, Mean):
            return 1, self.in_kernel(power), 3, ranks
        if base.is_Add:
            constant = abs(base.args[0]) if base.args[0].is_Rational else 0
            return 1, self.in_kernel(power), 5, ranks, len(base.args), constant
        if isinstance(base, Statistic | sympy.Sum | sympy.Product | sympy.Integral | sympy.Piecewise):
            return (3,)
        if isinstance(base, sympy.log | sympy.loggamma) and exponent is S.One:
            return 2, ranks
        if isinstance(base, Quantity):
            return 1, True, 10, not base.given, ranks
        if isinstance(base, sympy.binomial):
            return 0, 1, len(ranks), ranks
        if base.is_Atom or base.is_Mul or base.is_Pow or isinstance(base, Held):
            constant = not ranks and not self.ranks(exponent)
            return (0, 0) if constant else (1, self.in_kernel(power), 1, ranks, exponent.is_Add)
        return 1, self.in_kernel(power), 6, isinstance(base, sympy.factorial), len(ranks), ranks

    def sign(self, total: Expr) -> int | None:
        """1 if the sum is positive, or looks it, -1 if its negative is, and otherwise None."""
        if total not in self._signs:
            signs = {-1 if is_negative(term) else 1 for term in total.args}
            self._signs[total] = signs.pop() if len(signs) == 1 else self.facts.sign(total) or None
        return self._signs[total]

    def centred(self, total: Expr) -> int | None:
        """The sign that puts a datum or variable before its centre: y_i - μ, x - μ, x² - 2μx."""
        weights = {term: self._weight(term) for term in total.args}
        heaviest = max(weights.values())
        signs = {-1 if is_negative(term) else 1 for term in total.args if weights[term] == heaviest}
        return signs.pop() if len(signs) == 1 else None

    def _weight(self, term: Expr) -> tuple[bool, int, bool]:
        powers = monomial(term).powers
        degree = sum(e.p if e.is_Integer else 1 for base, e in powers if self.in_kernel(Power(base, e)))
        element = len(powers) == 1 and powers[0].base.is_Symbol and "[" in powers[0].base.name
        return element, degree, any("[" in name for _, name in self.ranks(term))

    def latest_sign(self, total: Expr) -> int:
        """The sign of the term mentioned last: b - a and z - μ, where nothing else decides."""
        return -1 if is_negative(max(total.args, key=lambda term: self.ranks(term)[::-1])) else 1
