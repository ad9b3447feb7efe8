"""The signs that an expression can take under some conditions."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache, reduce
from itertools import combinations
from typing import Any

import sympy
from flint import fmpq
from sympy import Add, Expr, Mul, S, Symbol

from symbayes.algebra import inequalities
from symbayes.algebra.build import (
    NOT_FINITE,
    base_and_exponent,
    difference,
    looks_negative,
    negative,
    one_minus,
    quotient,
    ratio,
    signed,
    square,
    substitute,
    sum_of,
)
from symbayes.algebra.conditions import Condition, Relation
from symbayes.algebra.contents import atoms, holds, is_number, symbols_of
from symbayes.algebra.inequalities import Bound, Prover, Row, contradictory
from symbayes.algebra.rational import factors
from symbayes.algebra.ring import Poly, Ring, is_linear
from symbayes.algebra.signs import (
    ALLOWED,
    ANY,
    DECIDED,
    NEGATIVE,
    ODD_AND_INCREASING,
    POSITIVE,
    ZERO,
    Form,
    flipped,
    of_product,
)
from symbayes.algebra.statistics import (
    Greatest,
    Least,
    Mean,
    Statistic,
    Total,
    element,
    index_of,
    vector_of,
)
from symbayes.remembered import remembered

MOST_FUNCTIONS_COMPARED = 4
_RANGES: dict[type, tuple[Expr, Expr, Relation]] = {
    sympy.erf: (S.NegativeOne, S.One, ">"),
    sympy.tanh: (S.NegativeOne, S.One, ">"),
    sympy.erfc: (S.Zero, S(2), ">"),
    sympy.sin: (S.NegativeOne, S.One, ">="),
    sympy.cos: (S.NegativeOne, S.One, ">="),
    sympy.acos: (S.Zero, S.Pi, ">="),
    sympy.asin: (-S.Pi / 2, S.Pi / 2, ">="),
    sympy.atan: (-S.Pi / 2, S.Pi / 2, ">"),
}


def feasible(conditions: tuple[Condition, ...], integers: frozenset[Symbol]) -> bool:
    """False where some condition is shown to fail, given those before it."""
    whole = knowledge(conditions, integers)
    return all(
        knowledge(conditions[:i], integers).signs(condition.expr) & ALLOWED[condition.relation]
        for i, condition in enumerate(conditions)
    ) and not contradictory(whole.rows or [bound.row for bound in whole.bounds(S.Zero)[1]])


class Knowledge(Form):
    """Where the form does not decide a sign, it is proved."""

    def __init__(self, conditions: tuple[Condition, ...], integers: frozenset[Symbol]) -> None:
        self.quick = Form(conditions)
        self.stated, self.found = self.quick.stated, {}
        self.conditions = conditions
        self.integers = integers
        self.constrained = frozenset().union(*(_names(c.expr) for c in conditions))

    def _find(self, expr: Expr) -> int:
        signs = self.quick.signs(expr)
        if signs in DECIDED or is_number(expr) or self._is_free(expr):
            return signs
        if (near := self._about(expr)) is not self:
            return near.signs(expr)
        if (row := _row(expr)) is not None and self.rows is not None:
            return signs & _by_elimination(row, self.rows)
        if expr.is_Add and looks_negative(expr):
            return flipped(self.signs(negative(expr)))
        signs &= self._by_form(expr)
        if signs not in DECIDED and (pair := _as_a_gap(expr)) and (rise := self._rise(*pair)) is not None:
            signs &= rise
            if all(_is_polynomial(condition.expr) for condition in self.conditions):
                return signs
        return signs if signs in DECIDED else signs & self._by_proof(expr)

    def _rise(self, f: Expr, g: Expr) -> int | None:
        """The signs of f - g, where both are values of one monotone function. 1 is a power of any base."""
        if f.func is g.func and isinstance(f, (*ODD_AND_INCREASING, sympy.erfc, sympy.log)):
            signs = self.signs(difference(f.args[0], g.args[0]))
            return flipped(signs) if f.func is sympy.erfc else signs | ZERO * (f.func is sympy.sign)
        if f is S.One:
            return None if g is S.One or (fall := self._rise(g, f)) is None else flipped(fall)
        base, exponent = base_and_exponent(f)
        other, below = (base, S.Zero) if g is S.One else base_and_exponent(g)
        if base != other or _is_polynomial(f) or exponent is S.One:
            return None
        if base is S.Exp1:
            return self.signs(difference(exponent, below))
        if self.signs(base) & (NEGATIVE if g is S.One else ~POSITIVE):
            return None
        return of_product(self.signs(difference(base, S.One)), self.signs(difference(exponent, below)))

    def _about(self, expr: Expr) -> Knowledge:
        """With only the conditions that bear on expr, so that one proof serves wherever they recur."""
        names = _names(expr)
        while len(wider := names.union(*(n for c in self.conditions if names & (n := _names(c.expr))))) > len(
            names
        ):
            names = wider
        if self.constrained <= names:
            return self
        near = tuple(c for c in self.conditions if names & _names(c.expr))
        return knowledge(near, frozenset(x for x in self.integers if vector_of(x) in names))

    @remembered
    def rows(self) -> list[Row] | None:
        """The conditions, if all of them are linear."""
        sides = [side for condition in self.conditions for side in self._as_inequalities(condition)]
        rows = [(row, strict) for expr, strict in sides if (row := _row(expr)) is not None]
        return rows if len(rows) == len(sides) else None

    def _as_inequalities(self, condition: Condition) -> list[tuple[Expr, bool]]:
        """Expressions that are above zero, strictly or not. For whole numbers, n > 0 is n - 1 >= 0."""
        expr, relation = condition
        if relation == ">" and _is_polynomial(expr) and _is_whole(expr, self.integers):
            return [(difference(expr, S.One), False)]
        if relation == "=":
            return [(expr, False), (negative(expr), False)]
        return [] if relation == "!=" else [(expr, relation == ">")]

    def _is_free(self, expr: Expr) -> bool:
        """Whether one factor can be any number, whatever the rest is: then any sign is possible."""
        if _names(expr) <= self.constrained and not holds(expr, sympy.log):
            return False
        parts = [factor for term in Add.make_args(expr) for factor in Mul.make_args(term)]
        return any(
            sum(x in symbols_of(other) for other in parts) == 1
            for factor in parts
            for x in self._sweeping(factor)
        )

    def _sweeping(self, factor: Expr) -> list[Symbol]:
        """The letters that take it along the whole line: free ones in a sum, or a positive one under log."""
        if is_linear(factor):
            return [x for x in symbols_of(factor) if vector_of(x) not in self.constrained]
        x = factor.args[0]
        if type(factor) is not sympy.log or not x.is_Symbol or x in self.integers:
            return []
        bearing = [c for c in self.conditions if vector_of(x) in _names(c.expr)]
        return [x] if bearing == [Condition(x, ">")] else []

    def _by_proof(self, expr: Expr) -> int:
        plain = expr.is_Add or expr.is_Symbol or isinstance(expr, Statistic)
        if not plain and not any(
            symbols_of(expr) <= symbols_of(c.expr) and holds(c.expr, expr) for c in self.conditions
        ):
            return ANY
        if holds(expr, *NOT_FINITE):
            return ANY
        if means := atoms(expr, Mean):
            return self.signs(substitute(expr, {m: quotient(Total(*m.args), m.size) for m in means}))
        if expr.is_Add and holds(expr, S.Half) and (by_squares := self._by_squares(expr)) in DECIDED:
            return by_squares
        number, found = factors(expr) if expr.is_Add else (S.One, ((expr, 1),))
        if len(found) != 1 or found[0][1] != 1 or (expr.is_Add and not found[0][0].is_Add):
            parts = {factor: self._of_power(factor, ratio(times)) for factor, times in found}
            signs = reduce(of_product, parts.values(), self.signs(number))
            doubtful = [factor for factor in parts if parts[factor] not in DECIDED]
            if signs in DECIDED or (len(doubtful) == 1 and doubtful[0].is_Add):
                return signs
        else:
            signs = ANY
        ring, bounds = self.bounds(expr)
        top, bottom = ring.fraction(expr)
        return signs & of_product(_proved(ring, top, bounds), _proved(ring, bottom, bounds) & ~ZERO or ANY)

    def _by_squares(self, expr: Expr) -> int:
        """√A - B has the sign of A - B², where B is not negative."""
        roots = [
            t
            for t in expr.args
            if any(f.is_Pow and f.exp is S.Half and f.base.is_Add for f in Mul.make_args(t))
        ]
        if len(roots) != 1 or self.signs(roots[0]) not in (POSITIVE, NEGATIVE):
            return ANY
        side, rest = self.signs(roots[0]), difference(expr, roots[0])
        if self.signs(rest) & side:
            return ANY
        return of_product(side, self.signs(difference(square(roots[0]), square(rest))))

    def bounds(self, expr: Expr) -> tuple[Ring, list[Bound]]:
        """The conditions, and what they and the functions in expr imply, as polynomials."""
        known = [*(c for c in self.conditions if c.relation != "!="), *self._of_elements(expr)]
        if means := {m: quotient(Total(*m.args), m.size) for c in known for m in atoms(c.expr, Mean)}:
            known = [Condition(substitute(c.expr, means), c.relation) for c in known]
        ring = Ring(expr, *(c.expr for c in known))
        functions = [
            ring.generator(i)
            for i, pair in enumerate(ring.generators)
            if pair[1] is not S.One or pair[0].args
        ]
        functions += [
            base for base, exponent in ring.generators if base.is_NumberSymbol and exponent is S.One
        ]
        implied = [c for f in functions for c in self._without(f)._implied_by(f)]
        implied += [
            c
            for f, g in combinations(functions[:MOST_FUNCTIONS_COMPARED], 2)
            for c in self._without(f)._in_order(f, g)
        ]
        if implied:
            known += implied
            ring = Ring(expr, *(c.expr for c in known))
        return ring, self._polynomials(ring, known)

    def _without(self, function: Expr) -> Knowledge:
        """What a function's arguments are known to be, which must not depend on the function itself."""
        pieces = (function, *atoms(function, sympy.Function, sympy.Pow, Statistic))
        plain = tuple(c for c in self.conditions if _is_polynomial(c.expr) and not holds(c.expr, *pieces))
        return knowledge(plain, self.integers)

    def _polynomials(self, ring: Ring, known: list[Condition]) -> list[Bound]:
        bounds, fractions = [], []
        for expr, strict in (side for condition in known for side in self._as_inequalities(condition)):
            top, bottom = ring.fraction(expr)
            if bottom.is_constant():
                bounds.append(Bound(top if bottom.is_one() else top / bottom, strict))
            else:
                fractions.append((top, bottom, strict))
        for top, bottom, strict in fractions:
            below = _proved(ring, bottom, bounds) & ~ZERO
            if below in (POSITIVE, NEGATIVE):
                bounds.append(Bound(top if below == POSITIVE else -top, strict))
        return bounds

    def _implied_by(self, f: Expr) -> Iterator[Condition]:
        if is_number(f) and (value := f.evalf(20)).is_Float and 1e-50 < abs(centre := float(value)) < 1e50:
            low, high = (ratio(*(centre + s * abs(centre) * 1e-15).as_integer_ratio()) for s in (-1, 1))
            yield from (Condition(difference(f, low), ">"), Condition(difference(high, f), ">"))
            return
        yield from _conditions(f, self._by_form(f))
        yield from self._in_order(f, S.One)
        if f.func in _RANGES:
            low, high, relation = _RANGES[f.func]
            yield from (Condition(difference(f, low), relation), Condition(difference(high, f), relation))
        elif isinstance(f, sympy.Max | sympy.Min):
            yield from (
                Condition(signed(1 if isinstance(f, sympy.Max) else -1, difference(f, a)), ">=")
                for a in f.args
            )
        elif isinstance(f, sympy.Abs):
            yield from (Condition(sum_of(f, signed(s, f.args[0])), ">=") for s in (1, -1))
        elif isinstance(f, sympy.floor | sympy.ceiling):
            gap = signed(1 if isinstance(f, sympy.ceiling) else -1, difference(f, f.args[0]))
            yield from (Condition(gap, ">="), Condition(one_minus(gap), ">"))

    def _in_order(self, f: Expr, g: Expr) -> Iterator[Condition]:
        if (rise := self._rise(f, g)) is not None:
            yield from _conditions(difference(f, g), rise)

    def _of_elements(self, expr: Expr) -> Iterator[Condition]:
        """A condition on every y[i] holds for y[1], for the greatest and the least, and summed."""
        if not any("[" in s.name for s in symbols_of(expr)):
            return
        statistics = sorted(atoms(expr, Statistic), key=sympy.default_sort_key)
        for condition, relation in self.conditions:
            running = [s for s in symbols_of(condition) if index_of(s).isidentifier()]
            if not running or holds(condition, Statistic):
                continue
            vectors = {vector_of(s) for s in running}
            for index in sorted({index_of(s) for s in symbols_of(expr) if vector_of(s) in vectors} - {""}):
                moved = substitute(condition, {s: element(vector_of(s), index) for s in running})
                if moved != condition:
                    yield Condition(moved, relation)
            for statistic in statistics:
                if isinstance(statistic, Greatest | Least) and running == [statistic.summand]:
                    yield Condition(substitute(condition, {running[0]: statistic}), relation)
                elif isinstance(statistic, Total) and statistic.summand in running and relation != "!=":
                    yield Condition(
                        sum_of(*(_summed(t, running, statistic) for t in Add.make_args(condition))), relation
                    )


def _as_a_gap(expr: Expr) -> tuple[Expr, Expr] | None:
    """f and g, if it is a positive multiple of f - g."""
    if not expr.is_Add or len(expr.args) > 2:
        return None
    (a, f), (b, g) = (term.as_coeff_Mul() for term in expr.args)
    return None if not a.is_Rational or a != -b else (f, g) if a.p > 0 else (g, f)


def _summed(term: Expr, running: list[Symbol], like: Statistic) -> Expr:
    constant, varying = term.as_independent(*running, as_Add=False)
    return constant * (like.size if varying == 1 else Total(varying, like.index, like.size))


def _conditions(expr: Expr, signs: int) -> Iterator[Condition]:
    relation: Relation = ">=" if signs & ZERO else ">"
    if not signs & NEGATIVE:
        yield Condition(expr, relation)
    if not signs & POSITIVE:
        yield Condition(negative(expr), relation)


@lru_cache(maxsize=4096)
def _names(expr: Expr) -> frozenset[str]:
    return frozenset(map(vector_of, symbols_of(expr)))


def _is_whole(polynomial: Expr, integers: frozenset[Symbol]) -> bool:
    if polynomial.is_Pow:
        return polynomial.exp.p > 0 and _is_whole(polynomial.base, integers)
    parts = polynomial.args
    return (
        all(_is_whole(p, integers) for p in parts)
        if parts
        else polynomial.is_Integer or polynomial in integers
    )


@lru_cache(maxsize=4096)
def _row(expr: Expr) -> dict[str, Any] | None:
    """The coefficient of each letter by its name, if expr is linear in plain letters."""
    row = {}
    for number, rest in (term.as_coeff_Mul() for term in Add.make_args(expr)):
        if not number.is_Rational or not (rest is S.One or (rest.is_Symbol and not index_of(rest))):
            return None
        row["" if rest is S.One else rest.name] = fmpq(number.p, number.q)
    return row


def _by_elimination(above: dict[str, Any], rows: list[Row]) -> int:
    """The signs with which a linear expression does not contradict linear conditions."""
    below = {letter: -c for letter, c in above.items()}
    sides = (POSITIVE, above), (NEGATIVE, below)
    signs = sum(sign for sign, row in sides if not contradictory([*rows, (row, True)]))
    reaches_zero = signs not in DECIDED or not contradictory([*rows, (above, False), (below, False)])
    return signs | ZERO if reaches_zero else signs


def _proved(ring: Ring, poly: Poly, bounds: list[Bound]) -> int:
    above = Prover(ring).prove(poly, bounds)
    if above == inequalities.POSITIVE:
        return POSITIVE
    below = Prover(ring).prove(-poly, bounds)
    if below == inequalities.POSITIVE:
        return NEGATIVE
    return ZERO | (0 if below else POSITIVE) | (0 if above else NEGATIVE)


@lru_cache(maxsize=4096)
def _is_polynomial(expr: Expr) -> bool:
    if expr.is_Pow:
        return expr.exp.is_Integer and _is_polynomial(expr.base)
    return all(map(_is_polynomial, expr.args)) if expr.is_Add or expr.is_Mul else not expr.args


knowledge = lru_cache(maxsize=256)(Knowledge)
