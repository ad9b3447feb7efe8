"""A family's constraints, carried into its arguments: a rate of t*lam makes t and lam positive."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import sympy
from sympy import Add, Expr, Mul, Pow, S, Symbol

from symbayes.algebra.build import call, difference, looks_negative, negative, product, ratio, signed, sum_of
from symbayes.algebra.conditions import Condition, Support
from symbayes.algebra.contents import atoms, is_number, symbols_of
from symbayes.algebra.facts import Facts
from symbayes.algebra.signs import POSITIVE, ZERO, Form
from symbayes.distributions.formula import Formula


@dataclass
class Constraints:
    """Gathers the facts that one distribution's arguments must satisfy.

    Where the arguments are as someone `stated` them, they are read as on a blackboard: each letter of a
    positive product is positive, unless something else is `known` of it. Otherwise nothing is assumed
    beyond the constraint itself. `roles` lists a letter once for each argument that holds it.
    Each method says whether its requirement can be met.
    """

    known: Facts = field(default_factory=Facts)
    stated: bool = True
    roles: Sequence[Symbol] = ()
    facts: Facts = field(default_factory=Facts)

    def positive(self, expr: Expr, *, soft: bool = False) -> bool:
        """Require expr > 0. Where that is `soft`, a number may be 0."""
        if is_number(expr):
            return _sign_of(expr) > 0 or (soft and _sign_of(expr) == 0)
        if not self.stated or self._is_constrained(expr):
            signs, allowed = self.known.signs(expr), POSITIVE | soft * ZERO
            if not signs & allowed:
                return False
            if not self.stated and not signs & ~allowed:
                return True
        sign = 1
        letters: dict[Expr, Expr] = {}
        rest: dict[Expr, Expr] = {}
        for base, exponent in _factors(expr):
            own = self._sign(base)
            if own == -1 and exponent.is_Integer:
                sign *= 1 if _is_even(exponent) else -1
            elif self.stated and base.is_Symbol and not (_is_even(exponent) and self._has_other_role(base)):
                letters[base] = exponent
            elif own == 1:
                continue
            elif _is_even(exponent):
                if not soft or exponent.p < 0:
                    self._add(Condition(base, "!="), soft=False)
            elif exponent.is_Integer:
                rest[base] = exponent
            elif not self.positive(base, soft=soft):
                return False
        assumed = (c for c in self.facts.conditions if c.expr.is_Symbol)
        evident = Form((*assumed, *(Condition(letter, ">") for letter in letters)))
        rest = {b: e for b, e in rest.items() if evident.signs(b) != POSITIVE}
        if sign == -1 and not rest:
            rest = {b: e for b, e in letters.items() if self._sign(b) is None and not _is_even(e)}
            letters = {}
        for letter, exponent in letters.items():
            self._add(Condition(letter, ">"), soft=soft and not looks_negative(exponent))
        if rest:
            finite = not any(looks_negative(exponent) for exponent in rest.values())
            self._add(Condition(signed(sign, product(*rest)), ">"), soft=soft and finite)
        return bool(rest) or sign == 1 or soft

    def whole(self, expr: Expr) -> bool:
        """Require a whole number. The letters of 2*n or n - m are then whole."""
        if is_number(expr):
            return expr.is_Integer
        factors = [f for term in Add.make_args(expr) for f in Mul.make_args(term)]
        if expr.is_Symbol or (self.stated and all(f.is_Symbol or f.is_Integer for f in factors)):
            self.facts = self.facts.whole(*symbols_of(expr))
        return True

    def require(self, condition: Condition) -> bool:
        """A condition with >= is soft."""
        if condition.relation != "=":
            return self.positive(condition.expr, soft=condition.relation == ">=")
        if not is_number(condition.expr):
            self._add(condition, soft=False)
        return not is_number(condition.expr) or condition.expr == 0

    def occupied(self, support: Support) -> bool:
        """Require that a support is not empty, and that the ends of a run of counts are whole."""
        lower, upper, discrete = support
        if lower is S.Infinity or upper is S.NegativeInfinity:
            return False
        if discrete and lower == upper:
            return True
        ends = [end for end in (lower, upper) if end not in (S.Infinity, S.NegativeInfinity)]
        if discrete and not all(map(self.whole, ends)):
            return False
        # A run may hold one count. An answer that assumed two, such as P(X = 2) = 1/n, has no limit there.
        return len(ends) < 2 or self.positive(sum_of(upper, negative(lower), ratio(int(discrete))))

    def at_most(self, left: Expr, right: Expr) -> bool:
        """Whether left <= right is known."""
        if left is S.NegativeInfinity or right is S.Infinity:
            return True
        if left is S.Infinity or right is S.NegativeInfinity:
            return False
        gap = difference(right, left)
        return _sign_of(gap) >= 0 if is_number(gap) else self.known.nonnegative(gap)

    def lesser(self, a: Expr, b: Expr) -> Expr:
        return a if self.at_most(a, b) else b if self.at_most(b, a) else call(sympy.Min, a, b)

    def greater(self, a: Expr, b: Expr) -> Expr:
        return b if self.at_most(a, b) else a if self.at_most(b, a) else call(sympy.Max, a, b)

    def _add(self, condition: Condition, *, soft: bool) -> None:
        self.facts &= Facts((condition,), soft=frozenset([condition] if soft else ()))

    def _is_constrained(self, expr: Expr) -> bool:
        return any(not symbols_of(c.expr).isdisjoint(symbols_of(expr)) for c in self.known.conditions)

    def _has_other_role(self, letter: Symbol) -> bool:
        """A squared letter keeps its sign open if it is also, say, the mean, or has bounds of its own."""
        return self.roles.count(letter) > 1 or self._is_constrained(letter)

    def _sign(self, base: Expr) -> int | None:
        if is_number(base):
            return _sign_of(base)
        return self.known.sign(base) or None if self._is_constrained(base) else None


def _factors(expr: Expr) -> Iterable[tuple[Expr, Expr]]:
    """Bases and exponents; 1 - a/(a + b) is first put over one denominator."""
    if expr.is_Add and any(p.exp.is_Integer and p.exp.p < 0 and p.base.is_Add for p in atoms(expr, Pow)):
        above, below = expr.as_numer_denom()
        return (Formula.of(above) / below).powers.items()
    return Formula.of(expr).powers.items()


def _sign_of(number: Expr) -> int:
    return Facts().sign(number) or 0


def _is_even(exponent: Expr) -> bool:
    return exponent.is_Integer and exponent.p % 2 == 0
