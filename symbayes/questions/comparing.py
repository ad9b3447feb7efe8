"""The two sides of a claim, compared once every quantity in them has been derived."""

from __future__ import annotations

from collections.abc import Mapping

import sympy
from sympy import Basic, Expr, Interval, Rational, S, Symbol, Tuple

from symbayes.algebra.build import substitute
from symbayes.algebra.contents import holds, symbols_of
from symbayes.algebra.facts import Facts
from symbayes.algebra.parts import undecided
from symbayes.algebra.quantities import Quantity
from symbayes.algebra.solve import branches
from symbayes.distributions.distribution import Distribution
from symbayes.distributions.regions import everywhere
from symbayes.models.data import known_values
from symbayes.models.model import Model
from symbayes.numeric.equivalence import compare
from symbayes.numeric.evaluate import evaluate
from symbayes.numeric.verdict import Comparison, Status, Verdict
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
        return _distributions(found, with_values(rhs, _observed(rhs.unevaluated_total(), model)), facts)
    if isinstance(answers.get(lhs), Interval):
        return _within_bounds(answers[lhs], rhs, relation)
    values: dict[Basic, Basic] = {}
    varied: list[Symbol] = []
    for asked, found in answers.items():
        values[asked], variables, where = as_a_function(asked, found, facts)
        varied += variables
        # A formula without cases is claimed only where the quantity is not trivially 0 or 1.
        facts = facts if holds(Tuple(lhs, rhs), sympy.Piecewise) else facts & where
    sides = substitute(Tuple(lhs, rhs), values)
    left, right = substitute(sides, _observed(sides, model))
    if isinstance(lhs, Quantity) and lhs.kind == "loglikelihood" and relation in ("=", "∝"):
        shifted = _values(sympy.exp(left - right), S.One, "∝", varied, facts, model)
        return Verdict(shifted.status, shifted.reason) if shifted.counterexample else shifted
    return _values(left, right, relation, varied, facts, model)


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
        return _as_rounded(left, right, typed)
    if relation == "∝":
        return (
            compare(left, right, facts, proportional_in=varied)
            if varied
            else Verdict(Status.UNCHECKED, "nothing says what varies")
        )
    return compare(left, right, facts, "=" if relation == "≈" else relation)


def _as_rounded(exact: Expr, claimed: Rational, typed: str) -> Verdict:
    """A decimal is right if it is the exact value, rounded to the last place that was typed."""
    digits, _, exponent = typed.lower().removesuffix("%").partition("e")
    places = len(digits.partition(".")[2]) - int(exponent or 0) + 2 * typed.endswith("%")
    value = Rational(str(evaluate(exact, {}, 30)))
    agrees = bool(abs(value - claimed) * 2 * S(10) ** places <= 1)
    point = Comparison(
        {}, float(value), float(claimed), float(abs(value - claimed) / (abs(value) or 1)), agrees
    )
    return Verdict(
        Status.CONFIRMED if agrees else Status.REFUTED, f"compared to {places} decimal places", (point,)
    )
