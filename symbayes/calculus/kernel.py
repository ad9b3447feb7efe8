"""An integral or sum still to be done, and the views of it that the rules match."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import chain, count
from typing import NamedTuple

import sympy
from sympy import Expr, Pow, S, Symbol, log
from sympy.core.function import Application

from symbayes.algebra import rational
from symbayes.algebra.build import call, difference, negative, power, product, quotient, substitute, sum_of
from symbayes.algebra.conditions import Condition, Support, positive
from symbayes.algebra.contents import atoms, holds
from symbayes.algebra.facts import Facts
from symbayes.algebra.rational import is_zero
from symbayes.algebra.terms import Term
from symbayes.calculus.special import is_endless, is_whole
from symbayes.calculus.summands import as_a_summand
from symbayes.display.tree import Across, Shown, times
from symbayes.remembered import remembered

HIGHEST_DEGREE = 120

_BROKEN = (sympy.tan, sympy.cot, sympy.sec, sympy.csc, sympy.floor, sympy.ceiling, sympy.frac, sympy.Mod)
_SINGULAR_AT_ZERO = (log, sympy.coth, sympy.csch, sympy.gamma, sympy.polygamma, sympy.Ei, sympy.besselk)


class Linear(NamedTuple):
    """intercept + slope × x."""

    intercept: Expr
    slope: Expr

    @property
    def root(self) -> Expr:
        return rational.cancel(negative(quotient(self.intercept, self.slope)))

    def at(self, x: Expr) -> Expr:
        return rational.expand(sum_of(self.intercept, product(self.slope, x)))


@dataclass(frozen=True, eq=False)
class Kernel:
    """A product in which every factor holds the variable, over a support.

    `names` are those that a new dummy may not have. `small` symbols stand for a number next to zero: an
    exponent that is about to be differentiated there.
    """

    term: Term
    variable: Symbol
    support: Support
    facts: Facts
    names: frozenset[str]
    small: frozenset[Symbol] = frozenset()

    @remembered
    def inside(self) -> Facts:
        facts = self.facts.within(self.variable, self.support)
        plain = self.support.discrete or not self.lower.args or not self.facts.nonnegative(self.lower)
        return facts if plain else facts.given(positive(self.variable))

    @property
    def lower(self) -> Expr:
        return self.support.lower

    @property
    def upper(self) -> Expr:
        return self.support.upper

    @remembered
    def powers(self) -> dict[Expr, Expr]:
        """The bases that hold the variable, with their exponents."""
        return {base: e for base, e in self.term.powers.items() if holds(base, self.variable)}

    @remembered
    def exponent(self) -> dict[Expr, Expr]:
        """All else is exp(Σ coefficient × function): each function of the variable, with its coefficient."""
        logarithms = (
            e if base is S.Exp1 else product(e, call(log, base))
            for base, e in self.term.powers.items()
            if base not in self.powers
        )
        return self.parts_of(sum_of(*logarithms))

    @remembered
    def is_plain(self) -> bool:
        """No x^x, and no (-1)^x in an integral."""
        return all(
            not holds(e, self.variable)
            if base in self.powers
            else self.support.discrete or base is S.Exp1 or self.facts.positive(base)
            for base, e in self.term.powers.items()
        )

    @remembered
    def functions(self) -> list[Expr]:
        """Every function of the variable, however deep it lies, the outermost first."""
        x, waiting, found = self.variable, [*self.powers, *self.term.powers.values()], []
        for expr in waiting:
            if expr.args and holds(expr, x):
                waiting += expr.args
                if isinstance(expr, Application) and expr not in found:
                    found.append(expr)
        return found

    @property
    def has_logarithm(self) -> bool:
        """Whether log x is one of the bases."""
        return any(base.func is log and base.args[0] == self.variable for base in self.powers)

    def applying(self, *kinds: type) -> list[Expr]:
        return [f for f in self.functions if type(f) in kinds]

    @remembered
    def essential(self) -> dict[Expr, Expr]:
        """The powers that cannot be multiplied out."""
        return {
            base: e
            for base, e in self.powers.items()
            if not is_whole(e) or (base.is_Add and e.p > HIGHEST_DEGREE)
        }

    @remembered
    def polynomials(self) -> dict[Expr, list[Expr]]:
        """The bases that are polynomials, with their coefficients from the constant upwards."""
        found = {base: self.coefficients(base) for base in self.powers}
        return {base: coefficients for base, coefficients in found.items() if coefficients}

    @remembered
    def linear(self) -> dict[Expr, Linear]:
        return {base: Linear(*c) for base, c in self.polynomials.items() if len(c) == 2}

    @remembered
    def factored(self) -> tuple[Expr, dict[Expr, Expr]]:
        """The polynomial factor, and the other powers."""
        whole = {base: self.powers[base] for base in self.polynomials if base not in self.essential}
        if sum((len(self.polynomials[base]) - 1) * e.p for base, e in whole.items()) > HIGHEST_DEGREE:
            whole = {}
        others = {base: e for base, e in self.powers.items() if base not in whole}
        return product(*(power(base, e) for base, e in whole.items())), others

    def coefficients(self, expr: Expr) -> list[Expr] | None:
        if expr == self.variable:
            return [S.Zero, S.One]
        return (
            None
            if expr.is_Function and holds(expr, self.variable)
            else rational.polynomial(expr, self.variable)
        )

    def line(self, expr: Expr) -> Linear | None:
        coefficients = self.coefficients(expr)
        return Linear(*coefficients) if coefficients and len(coefficients) == 2 else None

    def parts_of(self, expr: Expr) -> dict[Expr, Expr]:
        """expr as a sum of coefficient × function of the variable. The constant term has the key 1."""
        x, parts = self.variable, dict[Expr, Expr]()
        if expr is S.Zero:
            return parts
        for key, coefficient in rational.linear_parts(expr, x).items():
            if key.args and not (key.is_Pow and key.base == x):
                constant, varying = Term.of(key, self.inside).split(x)
                key, coefficient = varying.expr, product(coefficient, constant.expr)
            parts[key] = sum_of(parts[key], coefficient) if key in parts else coefficient
        return {key: coefficient for key, coefficient in parts.items() if coefficient is not S.Zero}

    def has_shape(self, powers: Collection[Expr] = (), exponent: Collection[Expr] = ()) -> bool:
        """Whether there are no bases but these, and these functions and no others in the exponent."""
        return all(base in powers for base in self.powers) and self.exponent.keys() == set(exponent)

    def power_of(self, base: Expr) -> Expr:
        return self.powers.get(base, S.Zero)

    def at(self, expr: Expr, point: Expr) -> Expr:
        return substitute(expr, {self.variable: point})

    def root(self, expr: Expr) -> Expr:
        """The square root of a positive constant, with squares taken out."""
        return (Term.of(expr, self.facts) ** S.Half).expr

    def vanishes(self, expr: Expr, point: Expr) -> bool:
        return not is_endless(point) and is_zero(self.at(expr, point))

    def settled(self, condition: Condition) -> Condition:
        """The condition with the small symbols at zero."""
        if not self.small:
            return condition
        return Condition(substitute(condition.expr, dict.fromkeys(self.small, S.Zero)), condition.relation)

    def fresh(self, *wanted: str) -> Symbol:
        """A symbol with the first of these names that the problem does not use."""
        candidates: Iterator[str] = chain(wanted, (f"{wanted[0]}_{i}" for i in count(1)))
        return Symbol(next(name for name in candidates if name not in self.names))

    def index(self) -> Symbol:
        """The index with which to state an identity, the same before and after a shift."""
        return self.variable if self.variable.name in ("k", "j") else self.fresh("k", "j", "i")

    def given(self, *conditions: Condition) -> Kernel:
        unknown = [c for c in conditions if not self.facts.decide(c)]
        return replace(self, facts=self.facts.given(*unknown)) if unknown else self

    def moved(self, variable: Symbol, support: Support) -> Kernel:
        """An empty kernel in another variable, or over another support, whose ends are in order."""
        facts = ordered(self.facts, support)
        return Kernel(Term(), variable, support, facts, self.names | {variable.name}, self.small)

    def over(self, lower: Expr, upper: Expr) -> Kernel:
        return self.moved(self.variable, Support(lower, upper, self.support.discrete))

    def part(self, body: Expr | Term) -> Part:
        """Another body in this variable and over this support."""
        term = body if isinstance(body, Term) else Term.of(body, self.inside)
        constant, varying = term.split(self.variable)
        if self.support.discrete:
            constant, varying = as_a_summand(constant, varying, self.variable, self.support)
        return Part(
            constant, Kernel(varying, self.variable, self.support, self.facts, self.names, self.small)
        )

    def is_smooth(self, expr: Expr) -> bool:
        """Whether expr is shown to have no pole or jump inside the support."""
        risks = [p.base for p in atoms(expr, Pow) if not self.inside.positive(p.exp)]
        functions = [f for f in atoms(expr, sympy.Function) if holds(f, self.variable)]
        if any(f.func in _BROKEN for f in functions):
            return False
        risks += [f.args[-1] for f in functions if f.func in _SINGULAR_AT_ZERO]
        return all(self.inside.sign(risk) for risk in risks if holds(risk, self.variable))

    def shown(self, body: Shown = None) -> Across:
        if body is None:
            # In a sum, the polynomial stands before the weight: k C(n, k) p^k.
            front = {
                b: e
                for b, e in self.powers.items()
                if self.support.discrete and b in self.polynomials and is_whole(e)
            }
            body = times(Term(S.One, front), self.term.without(*front)) if front else self.term
        return Across(body, self.variable, self.support)


class Part(NamedTuple):
    """A constant times an integral or sum."""

    constant: Term
    kernel: Kernel

    def shown(self) -> Shown:
        return times(self.constant, self.kernel.shown())


def ordered(facts: Facts, support: Support) -> Facts:
    """The facts, and that the support is not empty. A sum may be empty."""
    lower, upper, discrete = support
    if discrete or is_endless(lower) or is_endless(upper) or (lower.is_number and upper.is_number):
        return facts
    order = Condition(difference(upper, lower), ">")
    return facts if facts.decide(order) else facts.given(order)
