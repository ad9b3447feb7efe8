"""A claimed answer, confirmed against the derived one or refuted with a counterexample."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

import sympy
from sympy import Expr, S, Symbol

from symbayes.algebra.contents import holds, outermost
from symbayes.algebra.facts import Facts
from symbayes.algebra.quantities import Quantity, quantity
from symbayes.crosscheck.check import check as cross_check
from symbayes.display.step import Chain, Display, Step, Voice, listed, say
from symbayes.display.tree import Equation, Rounded, Shown
from symbayes.distributions.describe import describe
from symbayes.distributions.distribution import Distribution
from symbayes.distributions.regions import everywhere
from symbayes.errors import NoClosedForm, Undefined
from symbayes.models.data import exact
from symbayes.models.model import Model
from symbayes.numeric.verdict import Comparison, Status, Verdict
from symbayes.questions.answer import answer
from symbayes.questions.comparing import compared
from symbayes.questions.derivation import Derivation

_RESULTS = {Status.CONFIRMED: True, Status.REFUTED: False, Status.UNCHECKED: None}
_OUTCOMES = {True: "is right.", False: "is wrong.", None: "cannot be decided."}
_SIGNS = {"<=": "≤", ">=": "≥", "!=": "≠"}


def claim(
    model: Model, lhs: Expr, rhs: Expr | Distribution, relation: str = "=", text: str | None = None
) -> Derivation:
    """The result is True, False, or None where it cannot be decided. Decimals in `text` may be rounded."""
    own = {x: s for x, s in model.spellings.items() if text is None or s.rstrip("%").split("e")[0] in text}
    kind = lhs.kind if isinstance(lhs, Quantity) and relation == "=" else None
    relation = "∝" if kind in ("likelihood", "jeffreys") else relation
    sides = [lhs] if isinstance(rhs, Distribution) else [lhs, rhs]
    derived: dict[Quantity, Derivation] = {}
    working: list[Step] = []
    try:
        derived = {q: answer(model, q) for side in sides for q in outermost(Quantity, side)}
    except Undefined as reason:
        verdict, working = Verdict(Status.REFUTED, "the quantity does not exist"), [_sentence(reason)]
    except NoClosedForm as reason:
        verdict, working = _against_the_definition(model, lhs, rhs, relation), [_sentence(reason)]
    else:
        working = [_unboxed(step) for derivation in derived.values() for step in derivation.steps]
        verdict = _against_the_answers(replace(model, spellings=own), lhs, rhs, relation, derived)
        if kind == "mode" and verdict.status is Status.REFUTED and _ties(model, lhs, derived[lhs], rhs):
            verdict = Verdict(Status.CONFIRMED, "it is as likely as the mode that was found")
    facts = reduce(Facts.__and__, (d.facts for d in derived.values()), model.facts)
    needs = tuple(dict.fromkeys(c for d in derived.values() for c in d.needs))
    voice = next((d.voice for d in derived.values()), Voice(facts, (), model.order, model.spellings))
    result = _RESULTS[verdict.status]
    steps: list[Step] = [
        say("The claim"),
        Display((_statement(lhs, rhs, relation),), end=""),
        say("is right, up to a constant." if result and kind == "loglikelihood" else _OUTCOMES[result]),
    ]
    steps += [_example(verdict.counterexample)] if verdict.counterexample else []
    return Derivation(model, lhs, result, needs, facts, (*working, *steps), voice, verdict)


def _against_the_answers(
    model: Model, lhs: Expr, rhs: Expr | Distribution, relation: str, derived: dict[Quantity, Derivation]
) -> Verdict:
    """A formula that the cross-check could not confirm is no ground for judging a claim."""
    for derivation in derived.values():
        found = derivation.answer
        beyond_checking = isinstance(found, sympy.Basic) and holds(
            found, sympy.Float, S.Infinity, -S.Infinity
        )
        if not derivation.verified and not beyond_checking:
            return derivation.verdict
    facts = reduce(Facts.__and__, (d.facts for d in derived.values()), model.facts)
    return compared(lhs, rhs, relation, {q: d.answer for q, d in derived.items()}, facts, model)


def _ties(model: Model, asked: Quantity, mode: Derivation, claimed: Expr | Distribution) -> bool:
    if not (isinstance(claimed, Expr) and claimed.is_number and isinstance(mode.answer, Expr)):
        return False
    found, other = (quantity("pdf", asked.operands[0], x, given=asked.given) for x in (mode.answer, claimed))
    return claim(model, found, other, text="").result is True


def _against_the_definition(model: Model, lhs: Expr, rhs: Expr | Distribution, relation: str) -> Verdict:
    """With no closed form of our own, an exact claim can still be put to the cross-check."""
    formula = isinstance(rhs, Distribution) or not (holds(rhs, Quantity) or rhs in model.spellings)
    if formula and relation in ("=", "~"):
        return cross_check(model, lhs, rhs)
    return Verdict(Status.UNCHECKED, "no closed form was found")


def _sentence(reason: Exception) -> Step:
    return say("{}.", str(reason).removesuffix("."))


def _unboxed(step: Step) -> Step:
    if isinstance(step, Chain):
        return Chain(step.left, tuple(replace(line, boxed=False) for line in step.lines))
    return replace(step, boxed=False) if isinstance(step, Display) else step


def _statement(lhs: Expr, rhs: Expr | Distribution, relation: str) -> Shown:
    if not isinstance(rhs, Distribution):
        return Equation((lhs, rhs), _SIGNS.get(relation, relation))
    if rhs.name:
        return describe(rhs, lhs.operands[0], lhs.given, conditions=False)[0]
    return Equation((lhs, everywhere(rhs.pieces, rhs.variables)), "=" if rhs.normalised else "∝")


def _example(example: Comparison) -> Step:
    at = [
        Equation((Symbol(name), sympy.Tuple(*map(exact, v)) if isinstance(v, Sequence) else exact(v)))
        for name, v in example.point.items()
    ]
    sides = (Rounded(exact(v)) if math.isfinite(v) else S(v) for v in (example.expected, example.claimed))
    return say(
        "{} left side is {}, and the right side is {}.", say("At {} the", listed(at)) if at else "The", *sides
    )
