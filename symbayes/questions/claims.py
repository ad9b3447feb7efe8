"""A claimed answer, confirmed against the derived one or refuted with a counterexample."""

from __future__ import annotations

from dataclasses import replace

import sympy
from sympy import Basic, Expr, Rational, S, Symbol
from sympy.core.relational import Relational

from symbayes.algebra.build import substitute
from symbayes.algebra.conditions import Condition
from symbayes.algebra.facts import Facts
from symbayes.algebra.quantities import Quantity
from symbayes.display.step import Chain, Display, Step, Voice, say
from symbayes.display.tree import Equation, Rounded
from symbayes.distributions.describe import describe
from symbayes.distributions.distribution import Distribution
from symbayes.distributions.regions import everywhere
from symbayes.errors import NoClosedForm, Undefined
from symbayes.models.data import exact, known_values
from symbayes.models.model import Model
from symbayes.numeric.equivalence import compare
from symbayes.numeric.evaluate import evaluate
from symbayes.numeric.verdict import Comparison, Status, Verdict
from symbayes.questions.answer import answer
from symbayes.questions.asking import outermost
from symbayes.questions.derivation import Derivation
from symbayes.questions.law import renamed
from symbayes.questions.statements import listed

_SIGNS = {"<=": "≤", ">=": "≥", "!=": "≠"}


def claim(model: Model, lhs: Expr, rhs: Expr | Distribution, relation: str = "=") -> Derivation:
    """The result is True, False, or None where it cannot be decided."""
    sides = [lhs] if isinstance(rhs, Distribution) else [lhs, rhs]
    try:
        derived = {q: answer(model, q) for side in sides for q in outermost(side)}
    except (NoClosedForm, Undefined) as reason:
        voice = Voice(model.facts, (), model.order, model.spellings)
        exists = isinstance(reason, NoClosedForm)
        verdict = Verdict(Status.UNCHECKED if exists else Status.REFUTED, str(reason).removesuffix("."))
        steps = (
            say("{}", str(reason)),
            say("The claim cannot be decided." if exists else "The claim is false."),
        )
        return Derivation(model, lhs, None if exists else False, (), model.facts, steps, voice, verdict)
    facts, needs = model.facts, tuple(dict.fromkeys(c for d in derived.values() for c in d.needs))
    for derivation in derived.values():
        facts &= derivation.facts
    verdict = _compared(model, lhs, rhs, relation, derived, facts)
    unchecked = [
        d.verdict
        for d in derived.values()
        if not d.verified
        and d.answer not in (S.Infinity, -S.Infinity)
        and not isinstance(d.answer, sympy.Float)
    ]
    verdict = unchecked[0] if unchecked else verdict
    result = {Status.CONFIRMED: True, Status.REFUTED: False, Status.UNCHECKED: None}[verdict.status]
    voice = next((d.voice for d in derived.values()), Voice(facts, (), model.order, model.spellings))
    working = [_unboxed(step) for d in derived.values() for step in d.steps]
    return Derivation(
        model, lhs, result, needs, facts, (*working, *_judgement(lhs, rhs, relation, verdict)), voice, verdict
    )


def _unboxed(step: Step) -> Step:
    if isinstance(step, Chain):
        return Chain(step.left, tuple(replace(line, boxed=False) for line in step.lines))
    return step


def _compared(
    model: Model,
    lhs: Expr,
    rhs: Expr | Distribution,
    relation: str,
    derived: dict[Quantity, Derivation],
    facts: Facts,
) -> Verdict:
    values: dict[Basic, Basic] = {}
    varied: list[Symbol] = [q.operands[0] for q in derived if q.kind in ("likelihood", "jeffreys")]
    for q, derivation in derived.items():
        found = derivation.answer
        if isinstance(found, Distribution):
            varied += found.variables
            if isinstance(rhs, Distribution):
                claimed = renamed(rhs, found.variable) if len(found.variables) == 1 else rhs
                facts = facts.whole(*found.variables) if found.support.discrete else facts
                both = [everywhere(d.pieces, d.variables) for d in (found, claimed)]
                proportional = () if found.normalised and claimed.normalised else found.variables
                return compare(*both, facts, proportional_in=proportional)
            for x, support in zip(found.variables, found.pieces[0].supports, strict=True):
                facts = facts.within(x, found.support if x == found.variable else support)
            found = everywhere(found.pieces, found.variables)
        elif q.kind in ("pdf", "logpdf") and q.operands[1].is_Symbol:
            varied.append(q.operands[1])
            # A density is claimed where it is not zero, unless the claim itself is in cases.
            if (
                isinstance(found, sympy.Piecewise)
                and len(found.args) == 2
                and not sympy.Tuple(lhs, rhs).has(sympy.Piecewise)
            ):
                facts = _within(found.args[0].cond, q.operands[1], facts)
        elif isinstance(found, sympy.Piecewise) and not sympy.Tuple(lhs, rhs).has(sympy.Piecewise):
            changing = [pair for pair in found.args if not pair.expr.is_number]
            if len(changing) == 1 and changing[0].cond is not S.true:
                facts = _within(changing[0].cond, None, facts)
            if q.kind in ("cdf", "sf") and found.has(sympy.floor):
                facts = facts.whole(*q.operands[1].free_symbols)
        values[q] = found
    assert not isinstance(rhs, Distribution)
    left, right = (substitute(side, values) for side in (lhs, rhs))
    data = {
        **known_values(sympy.Tuple(left, right), model),
        **{x: v for x, v in model.observed.items() if x.is_Symbol},
    }
    left, right = substitute(left, data), substitute(right, data)
    if (
        relation in ("=", "≈")
        and left.is_number
        and right.is_Rational
        and (relation == "≈" or "." in model.spellings.get(right, ""))
    ):
        return _as_rounded(left, right, model.spellings.get(right, str(right)))
    if relation == "!=":
        verdict = compare(left, right, facts)
        turned = {Status.CONFIRMED: Status.REFUTED, Status.REFUTED: Status.CONFIRMED}.get(
            verdict.status, verdict.status
        )
        return Verdict(turned, verdict.reason)
    return compare(
        left, right, facts, "=" if relation in "∝≈" else relation, varied if relation == "∝" else ()
    )


def _within(condition: Basic, point: Symbol | None, facts: Facts) -> Facts:
    for part in sympy.And.make_args(condition):
        if part.has(sympy.floor) and point is not None:
            facts = facts.whole(point)
        elif isinstance(part, Relational):
            facts = facts.given(Condition.of(part))
    return facts


def _as_rounded(exact: Expr, claimed: Rational, typed: str) -> Verdict:
    """A decimal is right if it is the exact value rounded to the places that were typed."""
    places = len(typed.partition(".")[2].rstrip("%")) + 2 * typed.endswith("%")
    value = evaluate(exact, {}, 30)
    agrees = abs(Rational(str(value)) - claimed) * 2 * 10**places <= 1
    error = float(abs(value - float(claimed)) / abs(value)) if value else float(abs(claimed))
    point = Comparison({}, float(value), float(claimed), error, bool(agrees))
    return Verdict(
        Status.CONFIRMED if agrees else Status.REFUTED, f"compared to {places} decimal places", (point,)
    )


def _judgement(lhs: Expr, rhs: Expr | Distribution, relation: str, verdict: Verdict) -> list[Step]:
    if not isinstance(rhs, Distribution):
        statement = Equation((lhs, rhs), _SIGNS.get(relation, relation))
    elif rhs.name:
        statement = describe(rhs, lhs.operands[0], lhs.given, conditions=False)[0]
    else:
        statement = Equation((lhs, everywhere(rhs.pieces, rhs.variables)), "=" if rhs.normalised else "∝")
    outcome = {
        Status.CONFIRMED: "is right.",
        Status.REFUTED: "is wrong.",
        Status.UNCHECKED: "cannot be decided.",
    }
    steps: list[Step] = [say("The claim"), Display((statement,), end=""), say(outcome[verdict.status])]
    if example := verdict.counterexample:
        at = [
            Equation((Symbol(name), sympy.Tuple(*map(exact, v)) if isinstance(v, list | tuple) else exact(v)))
            for name, v in example.point.items()
        ]
        values = [
            Rounded(sympy.Float(v)) if abs(v) < float("inf") else S(v)
            for v in (example.expected, example.claimed)
        ]
        steps.append(
            say(
                "{} left side is {}, and the right side is {}.",
                say("At {} the", listed(at)) if at else "The",
                *values,
            )
        )
    return steps
