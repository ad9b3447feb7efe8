"""Single values of a parameter, of which a derivation takes no account: n = 0, c = 0 in c·X, or a pole.

Each such edge is put to the cross-check. Where the formula has no value, the case is derived by itself and
becomes a branch of the answer. Any other edge on which the answer is not confirmed gets a condition.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import combinations

import sympy
from sympy import Add, Basic, Expr, Mul, S, Symbol, Tuple
from sympy.core.relational import Relational

from symbayes.algebra.build import apart, cases, difference, signed, substitute, sum_of
from symbayes.algebra.conditions import Condition, nonnegative, positive
from symbayes.algebra.contents import atoms, holds, is_number, outermost, symbols_of
from symbayes.algebra.facts import Facts
from symbayes.algebra.parts import FLAT_IN_PLACES, fewest
from symbayes.algebra.quantities import AT_A_POINT, Quantity
from symbayes.algebra.rational import polynomial
from symbayes.algebra.statistics import Statistic, index_of
from symbayes.calculus.special import is_endless
from symbayes.crosscheck.check import Check
from symbayes.distributions.distribution import Distribution
from symbayes.errors import Error
from symbayes.models.model import Model
from symbayes.questions.working.boundaries import open_where_singular, poles, vanishing_factors
from symbayes.questions.working.naming import with_values

MOST_SPECIAL_CASES = 4
MOST_VALUES = 8

Derive = Callable[[Model, Expr], tuple[Basic | Distribution, tuple[Condition, ...]]]
"""From a problem to its answer, with that answer's conditions."""


@dataclass
class Edges:
    """An answer while its edges are examined.

    `special` holds the value at each pole that has one. The `gaps` are the needs that only keep clear of the
    other poles, where the formula's limit may well be right.
    """

    model: Model
    question: Expr
    result: Basic | Distribution
    needs: tuple[Condition, ...]
    special: dict[Basic, Expr] = field(default_factory=dict)
    gaps: tuple[Condition, ...] = ()

    def __post_init__(self) -> None:
        stated = self.model.facts
        # To write i = 1..n is to say that n is at least 1, unless 0 is allowed in so many words.
        sizes = {plate.size for _, plate in self.model.factors if plate}
        soft = (c for c in stated.conditions if c in stated.soft and stated.is_integer(c.expr))
        counts = [c for c in soft if c.expr not in sizes or nonnegative(c.expr) in stated.conditions]
        self.interior = stated.given(*self.needs)
        self.allowed = replace(stated, soft=frozenset(counts)).closed().given(*self.needs)
        self.counts = [c.expr for c in counts]
        self.random = {x for factor in self.model.factors for x in factor.distribution.variables}
        self.check = self._check(self.result)

    def examine(self, derive: Derive) -> None:
        singular = self._poles(self.result)
        left = self._poles(open_where_singular(self.result, self.allowed)) if singular else []
        for u in dict.fromkeys((*singular, *self._degenerate())):
            edge = Condition(u, "=")
            if self.allowed.given(*self.needs).decide(edge) is False:
                continue
            if u in left and self.interior.decide(edge) is False:
                self._rule_out(u, is_a_gap=True)
                continue
            confirmed = self.check.holds_on(edge)
            if confirmed is None or (confirmed and u not in left):
                continue
            if u not in singular or not self._derive_apart(edge, derive):
                self._rule_out(u, is_a_gap=u in singular)

    def _check(self, result: Basic | Distribution) -> Check:
        return Check(self.model, self.question, open_where_singular(result, self.allowed), self.needs)

    def _poles(self, result: Basic | Distribution) -> list[Expr]:
        found = poles(result, self.allowed) if isinstance(result, Expr) else []
        return [u for u in found if self._is_of_parameters(u) and _solved(u, self.question)]

    def _is_of_parameters(self, u: Expr) -> bool:
        return symbols_of(u).isdisjoint(self.random) and not any(map(index_of, symbols_of(u)))

    def _degenerate(self) -> Iterator[Expr]:
        """What is zero for no trials, one value or observation, a jump, a border, or no X in c·X."""
        quantities = outermost(Quantity, self.question)
        asked = [x for q in quantities for x in (*q.operands[: 1 if q.kind in AT_A_POINT else 2], *q.given)]
        subjects = substitute(Tuple(*asked), self.model.definitions)
        found = [u for distribution, _ in self.model.factors for u in _widths(distribution)]
        found += sorted({s.size - 1 for s in atoms(subjects, Statistic)}, key=sympy.default_sort_key)
        found += _coefficients(subjects, self.random) if holds(subjects, Mul) else ()
        # A function that is flat in places has atoms. A density may take either value at a jump.
        points = [q.operands[1] for q in quantities if q.kind in ("pdf", "logpdf")]
        if isinstance(self.result, Distribution):
            by_cases = Tuple(*(f for f, _ in self.result.pieces if holds(f, sympy.Piecewise)))
            found += (u for u in self._borders(by_cases) if not holds(u, *self.result.variables))
        elif points and not any(map(is_number, points)):
            at = symbols_of(Tuple(*points))
            found += (u for u in self._borders(self.result) if at.isdisjoint(symbols_of(u)))
        elif holds(subjects, *FLAT_IN_PLACES) and isinstance(self.result, Expr) and not points:
            found += self._borders(self.result)
        yield from self.counts
        yield from (u for u in found if not is_number(u) and self._is_of_parameters(u))

    def _borders(self, formula: Basic) -> Iterator[Expr]:
        """What is zero where one case of the formula gives way to another."""
        tests, free = sorted(atoms(formula, Relational), key=sympy.default_sort_key), symbols_of(formula)
        ends = (u for test in tests for u in vanishing_factors(Condition.of(test).expr))
        return (u for u in ends if symbols_of(u) <= free and _solved(u, self.question))

    def _derive_apart(self, edge: Condition, derive: Derive) -> bool:
        """Give the edge a branch of its own, if it has a finite value under no further condition."""
        solved = _solved(edge.expr, self.question)
        if not solved or len(self.special) == MOST_SPECIAL_CASES or self.interior.decide(edge) is False:
            return False
        x, root = solved
        try:
            value, needs = derive(_at(self.model, {x: root}), substitute(self.question, {x: root}))
        except Error:
            return False
        there = self.allowed.given(edge)
        if (
            not isinstance(value, Expr)
            or holds(value, S.Infinity, -S.Infinity)
            or not all(map(there.decide, needs))
        ):
            return False
        test = edge.relational(x)
        others = (
            self.result.args if isinstance(self.result, sympy.Piecewise) else [Tuple(self.result, S.true)]
        )
        mended = cases((value, test), *(pair.args for pair in others))
        if not (check := self._check(mended)).holds_on(edge):
            return False
        self.result, self.check, self.special[test] = mended, check, value
        return True

    def _rule_out(self, u: Expr, *, is_a_gap: bool) -> None:
        side = next((s for s in (1, -1) if self.interior.nonnegative(s * u)), None)
        need = positive(signed(side, u)) if side else Condition(u, "!=")
        self.gaps += (need,) * is_a_gap
        self.needs = fewest((*self.needs, need), Facts(integers=self.allowed.integers))
        self.check = self._check(self.result)


def _widths(distribution: Distribution) -> Iterator[Expr]:
    """The length of a run of counts, and the gaps between the values of a short table."""
    supports = [s for piece in distribution.pieces[:MOST_VALUES] for s in piece.supports if s.discrete]
    points = [s.lower for s in supports if s.lower == s.upper]
    yield from (difference(s.upper, s.lower) for s in supports if not any(map(is_endless, s[:2])))
    yield from (difference(*pair) for pair in combinations(points, 2))


def _coefficients(expr: Basic, random: set[Symbol]) -> Iterator[Expr]:
    """What multiplies each function of the variables, as a - b does in (a - b)X and in aX > bX."""
    if expr.is_Relational:
        expr = difference(*expr.args)
    if (expr.is_Add or expr.is_Mul) and holds(expr, *random):
        terms = [apart(term, list(random)) for term in Add.make_args(expr)]
        for function in dict.fromkeys(f for _, f in terms if f != 1):
            coefficient = sum_of(*(c for c, f in terms if f == function))
            yield from (u for u in vanishing_factors(coefficient) if not is_number(u))
            yield from (u for factor in Mul.make_args(function) for u in _coefficients(factor, random))
    else:
        yield from (u for argument in expr.args for u in _coefficients(argument, random))


def _solved(u: Expr, question: Expr) -> tuple[Symbol, Expr] | None:
    """A letter, of the question if may be, and its value where the polynomial u is zero."""
    for x in (
        sorted(symbols_of(u), key=lambda x: (not holds(question, x), x.name)) if u.is_polynomial() else ()
    ):
        line = polynomial(u, x)
        if line and len(line) == 2 and line[1].is_Rational:
            return x, -line[0] / line[1]
    return None


def _at(model: Model, values: dict[Basic, Basic]) -> Model:
    """The model with a parameter's value put in."""
    facts = model.facts
    moved = {c: c.substituted(values) for c in facts.conditions}
    return replace(
        model,
        factors=tuple(
            f._replace(
                distribution=with_values(f.distribution, values),
                plate=f.plate and f.plate._replace(size=substitute(f.plate.size, values)),
            )
            for f in model.factors
        ),
        facts=Facts(
            tuple(c for c in moved.values() if not c.expr.is_number),
            facts.integers,
            frozenset(moved[c] for c in facts.soft if c in moved),
        ),
        definitions={y: substitute(g, values) for y, g in model.definitions.items()},
        observed={substitute(y, values): substitute(v, values) for y, v in model.observed.items()},
    )
