"""The signs that an expression can take under some conditions."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache, reduce
from itertools import combinations

import sympy
from sympy import Add, Expr, Mul, Rational, S, Symbol

from symbayes.algebra import inequalities
from symbayes.algebra.build import base_and_exponent, substitute
from symbayes.algebra.conditions import Condition, Relation
from symbayes.algebra.inequalities import Bound, Prover, contradictory
from symbayes.algebra.rational import factors
from symbayes.algebra.ring import Poly, Ring
from symbayes.algebra.signs import (
    ALLOWED,
    ANY,
    DECIDED,
    NEGATIVE,
    ODD_AND_INCREASING,
    POSITIVE,
    ZERO,
    Form,
    of_product,
    symbols_of,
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

MOST_FUNCTIONS_COMPARED = 4
_RANGES: dict[type, tuple[Expr, Expr, Relation]] = {
    sympy.erf: (-1, 1, ">"),
    sympy.tanh: (-1, 1, ">"),
    sympy.erfc: (0, 2, ">"),
}
_RANGES |= {sympy.sin: (-1, 1, ">="), sympy.cos: (-1, 1, ">="), sympy.acos: (0, S.Pi, ">=")}
_RANGES |= {sympy.asin: (-S.Pi / 2, S.Pi / 2, ">="), sympy.atan: (-S.Pi / 2, S.Pi / 2, ">")}


def possible_signs(expr: Expr, conditions: tuple[Condition, ...], integers: frozenset[Symbol]) -> int:
    if expr.is_Rational:
        return POSITIVE if expr.p > 0 else NEGATIVE if expr.p else ZERO
    return _knowledge(conditions, integers).signs(expr)


def feasible(conditions: tuple[Condition, ...], integers: frozenset[Symbol]) -> bool:
    """False where some condition is shown to fail, given those before it."""
    return all(
        possible_signs(condition.expr, conditions[:i], integers) & ALLOWED[condition.relation]
        for i, condition in enumerate(conditions)
    ) and not contradictory(_knowledge(conditions, integers).bounds(S.Zero, everything=True)[1])


class _Knowledge(Form):
    """Where the form does not decide a sign, it is proved."""

    def __init__(self, conditions: tuple[Condition, ...], integers: frozenset[Symbol]) -> None:
        super().__init__(conditions)
        self.conditions = conditions
        self.integers = integers
        self.quick = Form(conditions)
        self.constrained = {vector_of(s) for c in conditions for s in symbols_of(c.expr)}

    def _find(self, expr: Expr) -> int:
        signs = self.quick.signs(expr)
        if signs in DECIDED or expr.is_number or self._is_free(expr):
            return signs
        signs &= self._by_form(expr)
        return signs if signs in DECIDED else signs & self._by_proof(expr)

    def _is_free(self, expr: Expr) -> bool:
        """Whether a term is a multiple of a letter that nothing else holds: then any sign is possible."""
        terms = [term.as_coeff_Mul()[1] for term in Add.make_args(expr)]
        return any(
            x.is_Symbol
            and vector_of(x) not in self.constrained
            and sum(x in symbols_of(t) for t in terms) == 1
            for x in terms
        )

    def _by_proof(self, expr: Expr) -> int:
        plain = expr.is_Add or expr.is_Symbol or isinstance(expr, Statistic)
        if not plain and not any(
            symbols_of(expr) <= symbols_of(c.expr) and c.expr.has(expr) for c in self.conditions
        ):
            return ANY
        if expr.has(S.Infinity, S.NegativeInfinity, S.NaN):
            return ANY
        if means := expr.atoms(Mean):
            return self.signs(substitute(expr, {m: Total(*m.args) / m.size for m in means}))
        if expr.is_Add and (by_squares := self._by_squares(expr)) in DECIDED:
            return by_squares
        number, found = factors(expr) if expr.is_Add else (S.One, ((expr, 1),))
        if len(found) != 1 or found[0][1] != 1 or (expr.is_Add and not found[0][0].is_Add):
            parts = (self._of_power(factor, S(times)) for factor, times in found)
            signs = reduce(of_product, parts, self.signs(number))
            if signs in DECIDED:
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
        side, rest = self.signs(roots[0]), expr - roots[0]
        return ANY if self.signs(rest) & side else of_product(side, self.signs(roots[0] ** 2 - rest**2))

    def bounds(self, expr: Expr, *, everything: bool = False) -> tuple[Ring, list[Bound]]:
        """The conditions that bear on expr, and what its functions imply, as polynomials."""
        symbols, waiting = set(expr.free_symbols), [c for c in self.conditions if c.relation != "!="]
        waiting += self._of_elements(expr)
        known: list[Condition] = []
        while near := [c for c in waiting if everything or not symbols.isdisjoint(symbols_of(c.expr))]:
            waiting = [c for c in waiting if c not in near]
            known += near
            symbols.update(*(symbols_of(c.expr) for c in near))
        if means := {m: Total(*m.args) / m.size for c in known for m in c.expr.atoms(Mean)}:
            known = [Condition(substitute(c.expr, means), c.relation) for c in known]
        ring = Ring(expr, *(c.expr for c in known))
        functions = [
            ring.generator(i) for i, pair in enumerate(ring.generators) if pair[1] != 1 or pair[0].args
        ]
        functions += [base for base, exponent in ring.generators if base.is_NumberSymbol and exponent == 1]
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

    def _without(self, function: Expr) -> _Knowledge:
        """What a function's arguments are known to be, which must not depend on the function itself."""
        pieces = (function, *function.atoms(sympy.Function, sympy.Pow, Statistic))
        plain = tuple(c for c in self.conditions if _is_polynomial(c.expr) and not c.expr.has(*pieces))
        return _knowledge(plain, self.integers)

    def _polynomials(self, ring: Ring, known: list[Condition]) -> list[Bound]:
        whole = [exponent == 1 and base in self.integers for base, exponent in ring.generators]
        bounds, fractions = [], []
        for condition in known:
            top, bottom = ring.fraction(condition.expr)
            if not bottom.is_constant():
                fractions.append((top, bottom, condition.relation))
                continue
            top = top / bottom
            if condition.relation == "=":
                bounds += [Bound(top, False), Bound(-top, False)]
            else:
                bounds.append(_tightened(Bound(top, condition.relation == ">"), whole))
        for top, bottom, relation in fractions:
            below = _proved(ring, bottom, bounds) & ~ZERO
            if below in (POSITIVE, NEGATIVE):
                bounds.append(Bound(top if below == POSITIVE else -top, relation == ">"))
        return bounds

    def _implied_by(self, f: Expr) -> Iterator[Condition]:
        if f.is_number:
            value = f.evalf(20)
            if value.is_Float and 1e-50 < abs(value) < 1e50:
                centre = Rational(value)
                yield from (Condition(abs(centre) / 10**15 + s * (f - centre), ">") for s in (1, -1))
                return
        yield from _conditions(f, self._by_form(f))
        base, exponent = base_and_exponent(f)
        if exponent != 1 and (base is S.Exp1 or not self.signs(base) & NEGATIVE):
            above_one = POSITIVE if base is S.Exp1 else self.signs(base - 1)
            yield from _conditions(f - 1, of_product(above_one, self.signs(exponent)))
        elif f.func in _RANGES:
            low, high, relation = _RANGES[f.func]
            yield from (Condition(f - low, relation), Condition(high - f, relation))
        elif isinstance(f, sympy.Max | sympy.Min):
            yield from (Condition(f - a if isinstance(f, sympy.Max) else a - f, ">=") for a in f.args)
        elif isinstance(f, sympy.Abs):
            yield from (Condition(f + s * f.args[0], ">=") for s in (1, -1))
        elif isinstance(f, sympy.floor):
            yield from (Condition(f.args[0] - f, ">="), Condition(f + 1 - f.args[0], ">"))
        elif isinstance(f, sympy.ceiling):
            yield from (Condition(f - f.args[0], ">="), Condition(f.args[0] + 1 - f, ">"))

    def _in_order(self, f: Expr, g: Expr) -> Iterator[Condition]:
        """A monotone function keeps the order of its arguments, or reverses it."""
        if f.func is g.func and isinstance(f, (*ODD_AND_INCREASING, sympy.erfc, sympy.log, sympy.exp)):
            yield from _conditions(
                g - f if isinstance(f, sympy.erfc) else f - g, self.signs(f.args[0] - g.args[0])
            )

    def _of_elements(self, expr: Expr) -> Iterator[Condition]:
        """A condition on every y[i] holds for y[1], for the greatest and the least, and summed."""
        if not any("[" in s.name for s in expr.free_symbols):
            return
        statistics = sorted(expr.atoms(Statistic), key=sympy.default_sort_key)
        for condition, relation in self.conditions:
            running = [s for s in symbols_of(condition) if index_of(s).isidentifier()]
            if not running or condition.has(Statistic):
                continue
            vectors = {vector_of(s) for s in running}
            for index in sorted({index_of(s) for s in expr.free_symbols if vector_of(s) in vectors} - {""}):
                moved = substitute(condition, {s: element(vector_of(s), index) for s in running})
                if moved != condition:
                    yield Condition(moved, relation)
            for statistic in statistics:
                if isinstance(statistic, Greatest | Least) and running == [statistic.summand]:
                    yield Condition(substitute(condition, {running[0]: statistic}), relation)
                elif isinstance(statistic, Total) and statistic.summand in running and relation != "!=":
                    yield Condition(
                        Add(*(_summed(t, running, statistic) for t in Add.make_args(condition))), relation
                    )


def _summed(term: Expr, running: list[Symbol], like: Statistic) -> Expr:
    constant, varying = term.as_independent(*running, as_Add=False)
    return constant * (like.size if varying == 1 else Total(varying, like.index, like.size))


def _conditions(expr: Expr, signs: int) -> Iterator[Condition]:
    relation: Relation = ">=" if signs & ZERO else ">"
    if not signs & NEGATIVE:
        yield Condition(expr, relation)
    if not signs & POSITIVE:
        yield Condition(-expr, relation)


def _tightened(bound: Bound, whole: list[bool]) -> Bound:
    """For whole numbers, n > 0 is n - 1 >= 0."""
    poly = bound.poly
    integral = all(w for w, degree in zip(whole, poly.degrees(), strict=False) if degree > 0)
    if bound.strict and integral and all(c.q == 1 for c in poly.coeffs()):
        return Bound(poly - 1, False)
    return bound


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


_knowledge = lru_cache(maxsize=256)(_Knowledge)
