"""The two sides of a claim, compared once every quantity in them has been derived."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

import sympy
from sympy import Add, Basic, Expr, Interval, S, Symbol, Tuple
from sympy.core.relational import Relational

from symbayes.algebra.build import substitute
from symbayes.algebra.conditions import nonnegative, positive
from symbayes.algebra.contents import atoms, holds, symbols_of
from symbayes.algebra.facts import Facts
from symbayes.algebra.parts import undecided
from symbayes.algebra.quantities import Quantity
from symbayes.algebra.solve import branches
from symbayes.algebra.statistics import index_of, vector_of
from symbayes.distributions.distribution import Distribution
from symbayes.distributions.regions import everywhere
from symbayes.models.data import known_values
from symbayes.models.model import Model
from symbayes.numeric.equivalence import compare
from symbayes.numeric.verdict import Status, Verdict
from symbayes.questions.rounded import as_rounded, rounded_arguments, within_rounding
from symbayes.questions.working.naming import with_values

_OPPOSITE = {Status.CONFIRMED: Status.REFUTED, Status.REFUTED: Status.CONFIRMED}


def compared(
    lhs: Expr,
    rhs: Expr | Distribution,
    relation: str,
    answers: Mapping[Quantity, Basic | Distribution],
    facts: Facts,
    model: Model,
) -> Verdict:
    if isinstance(rhs, Distribution):
        found = answers[lhs]
        if not isinstance(found, Distribution):
            return Verdict(Status.UNCHECKED, f"{lhs} is a number here, and not a distribution")
        claimed = with_values(rhs, _observed(rhs.unevaluated_total(), model))
        verdict = _distributions(found, claimed, facts)
        return rounded_arguments(found, claimed, model) or verdict if verdict.counterexample else verdict
    if isinstance(answers.get(lhs), Interval):
        return _within_bounds(answers[lhs], rhs, relation)
    values: dict[Basic, Basic] = {}
    varied: list[Symbol] = []
    has_cases = holds(Tuple(lhs, rhs), sympy.Piecewise)
    facts = facts if has_cases else _with_natural_points(facts, answers, model)
    for asked, found in answers.items():
        values[asked], variables, where = as_a_function(asked, found, facts)
        varied += variables
        # A formula without cases is claimed only where the quantity is not trivially 0 or 1.
        facts = facts if has_cases else facts & where
    sides = substitute(Tuple(lhs, rhs), values)
    left, right = substitute(sides, _observed(sides, model))
    if isinstance(lhs, Quantity) and lhs.kind == "loglikelihood" and relation in ("=", "∝"):
        shifted = _values(sympy.exp(left - right), S.One, "∝", varied, facts, model)
        return Verdict(shifted.status, shifted.reason) if shifted.counterexample else shifted
    if isinstance(lhs, Quantity) and lhs.kind == "sufficient" and relation == "=":
        return _as_informative(lhs, left, right, facts)
    return _values(left, right, relation, varied, facts, model)


def _with_natural_points(facts: Facts, questions: Iterable[Quantity], model: Model) -> Facts:
    """In P(X = k) or E[X | X > c], the new letter is whole if X is, and has the sign of X."""
    supports = {vector_of(x): law.support for law, _ in model.factors for x in law.variables[:1]}
    stated = {*model.definitions, *(x for law, _ in model.factors for x in (*law.letters, *law.variables))}
    relations = sorted((r for q in questions for r in atoms(q, Relational)), key=str)
    for x, point in (sides for r in relations for sides in (r.args, r.args[::-1])):
        support, letters = supports.get(vector_of(x)) if x.is_Symbol else None, Add.make_args(point)
        if support is None or not all(s.is_Symbol and s not in stated for s in letters):
            continue
        if facts.decide(nonnegative(support.lower)):
            signed = facts.given(*map(nonnegative if support.discrete else positive, letters))
            facts = signed if signed.consistent() else facts
        if support.discrete and facts.is_integer(support.lower) and facts.whole(*letters).consistent():
            facts = facts.whole(*letters)
    return facts


def _as_informative(asked: Quantity, found: Basic, claimed: Expr, facts: Facts) -> Verdict:
    """A multiple of a sufficient statistic is sufficient, and so is its exponential. So may much else be."""
    members = [x for x in symbols_of(found) if index_of(x)] or list(symbols_of(found))
    if isinstance(found, Expr) and not holds(claimed, *asked.operands):
        for one, other in ((found, claimed), (found, sympy.log(claimed))):
            if (verdict := compare(one, other, facts, proportional_in=members)).status is Status.CONFIRMED:
                return verdict
    return Verdict(Status.UNCHECKED, "it is not plainly a function of the statistic that was found")


def _observed(expr: Basic, model: Model) -> dict[Basic, Basic]:
    return {**known_values(expr, model), **{x: value for x, value in model.observed.items() if x.is_Symbol}}


def _distributions(found: Distribution, claimed: Distribution, facts: Facts) -> Verdict:
    if len(found.variables) != len(claimed.variables) or found.support.discrete != claimed.support.discrete:
        return Verdict(Status.REFUTED, "the two distributions are of different kinds")
    claimed = with_values(claimed, dict(zip(claimed.variables, found.variables, strict=True)))
    facts = (
        facts.whole(*found.variables)
        if facts.is_integer(found.support.lower) and found.support.discrete
        else facts
    )
    left, right = (everywhere(d.pieces, d.variables) for d in (found, claimed))
    return compare(
        left, right, facts, proportional_in=() if found.normalised and claimed.normalised else found.variables
    )


def as_a_function(
    asked: Quantity, found: Basic | Distribution, facts: Facts
) -> tuple[Basic, list[Symbol], Facts]:
    """The answer as an expression, the symbols that vary under ∝, and where it is not trivial."""
    where = Facts()
    if isinstance(found, Distribution):
        supports = [found.support] if len(found.variables) == 1 else found.pieces[0].supports
        for x, support in zip(found.variables, supports, strict=True):
            where = where.within(x, support)
        return everywhere(found.pieces, found.variables), list(found.variables), where
    varying = asked.operands if asked.kind in ("likelihood", "loglikelihood", "jeffreys") else ()
    variables = [x for x in (asked.operands[-1:] if asked.kind == "pdf" else varying) if x.is_Symbol]
    arms = branches(found, *symbols_of(found), kinds=(sympy.Piecewise,)) or []
    trivial = (S.Zero, S.NegativeInfinity) if asked.kind in ("pdf", "logpdf") else (S.Zero, S.One)
    cases = [case for value, case in arms if value not in trivial and undecided(case, facts) is not None]
    if len(cases) == 1:
        where = where.given(*(c for c in cases[0] if c.relation != "="))
    if asked.kind in ("pdf", "logpdf", "cdf", "sf") and holds(found, sympy.floor):
        where = where.whole(*symbols_of(asked.operands[1]))
    return found, variables, where


def _within_bounds(bounds: Interval, claimed: Expr, relation: str) -> Verdict:
    if relation == "=" and claimed.is_number and bounds.closure.contains(claimed) is S.false:
        return Verdict(Status.REFUTED, "the value lies outside the bounds")
    return Verdict(Status.UNCHECKED, "the facts leave the value open")


def _values(
    left: Expr, right: Expr, relation: str, varied: list[Symbol], facts: Facts, model: Model
) -> Verdict:
    if relation == "!=":
        if not (left.is_number and right.is_number):
            return Verdict(Status.UNCHECKED, "sampling cannot show that two formulas never meet")
        verdict = _values(left, right, "=", varied, facts, model)
        return Verdict(_OPPOSITE.get(verdict.status, verdict.status), verdict.reason)
    if relation in ("=", "≈") and {left, right} & {S.Infinity, S.NegativeInfinity}:
        return Verdict(Status.CONFIRMED if left == right else Status.REFUTED, "one side is infinite")
    typed = model.spellings.get(right, str(right))
    if (
        left.is_number
        and right.is_Rational
        and (relation == "≈" or (relation == "=" and ("." in typed or "%" in typed)))
    ):
        return as_rounded(left, right, typed)
    if relation == "=" and left.is_number and right.is_number and within_rounding(left, right, model):
        return Verdict(Status.UNCHECKED, "the sides differ by no more than a rounded decimal might explain")
    if relation == "∝" and (signs := compare(left * right, S.Zero, facts, ">=")).status is Status.REFUTED:
        return Verdict(signs.status, "the two sides differ in sign")
    if relation == "∝":
        return (
            compare(left, right, facts, proportional_in=varied)
            if varied
            else Verdict(Status.UNCHECKED, "nothing says what varies")
        )
    return compare(left, right, facts, "=" if relation == "≈" else relation)
