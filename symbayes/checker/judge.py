"""Decide one step. It is confirmed under any reading, and wrong only under all of them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import permutations
from typing import Any, NamedTuple

import sympy
from sympy import Expr, Symbol
from sympy.core.relational import Relational

from symbayes.algebra.contents import holds, symbols_of
from symbayes.algebra.quantities import Quantity
from symbayes.algebra.statistics import Statistic, vector_of
from symbayes.checker import intent
from symbayes.checker.attempts import Attempt, attempts, is_worth_trying, readings, views
from symbayes.checker.chains import Chain
from symbayes.checker.chance import Dependence, is_about_events
from symbayes.checker.context import Context
from symbayes.checker.definitions import CONSTANT
from symbayes.checker.diagnose import mending, shown
from symbayes.checker.doubts import excuses
from symbayes.checker.evidence import is_a_result, is_a_slip, weight
from symbayes.checker.parts import atoms, decimals, function_name, is_of_a_point, names
from symbayes.checker.report import Counterexample, Finding, Judgement
from symbayes.checker.rounding import Agreement
from symbayes.checker.sides import FAILURES, Unreadable
from symbayes.checker.step import Step
from symbayes.checker.trial import Result, Trial, Values
from symbayes.checker.views import Trust, View
from symbayes.numeric.quadrature import Budget

WORK_ON_A_STEP = 100_000
"""In evaluations of a small integrand, so that a verdict does not depend on the machine.

A step against which nothing can be held gets half.
"""
MOST_CHARGES = 2
"""In how many views of a step an edit is looked for."""

_A_DIFFERENTIAL = re.compile(r"(?:d|\\mathrm\{d\})\s*(?:[a-z]|\\[a-z]+)")
_A_NAME = re.compile(r"(?:\\\w+\{\\?\w+\}|\\?\w+)(?:_\\?\w+|_\{[^{}]+\})?")


class _Tried(NamedTuple):
    view: View
    trial: Trial
    result: Result
    is_likeliest: bool


def finding_at(chain: Chain, k: int, verdict: Judgement, reason: str, **more: Any) -> Finding:
    before, side, formula = chain.sides[k - 1], chain.sides[k], chain.formula
    return Finding(
        side.line, verdict, reason, before.text, side.sign, side.text, formula.file, formula.cell, **more
    )


def judge(
    context: Context, chain: Chain, k: int, meanings: Sequence[tuple[Expr, Expr]] = ()
) -> Finding | None:
    """The link into side k. A definition or a value claims nothing, and gives None."""
    language = context.language(chain)
    if k == 1 and len(chain.sides) == 2 and _A_DIFFERENTIAL.fullmatch(chain.sides[0].text):
        return None
    if language.is_matrix:
        return finding_at(chain, k, "unchecked", "matrix algebra is not checked")
    try:
        left, right = (
            meanings[0] if meanings else map(language.first, (s.text for s in chain.sides[k - 1 : k + 1]))
        )
    except Unreadable as problem:
        is_name = k == 1 and _A_NAME.fullmatch(chain.sides[0].text)
        return None if is_name else finding_at(chain, k, "unchecked", f"not read: {problem}")
    hearing = _Hearing(Step(context, chain, k, left, right, tuple(meanings)))
    try:
        found = hearing.confirmed() or hearing.refuted()
    except FAILURES:
        found = hearing.unchecked("it cannot be evaluated")
    return None if found.verdict == "unchecked" and hearing.defines() else found


class _Hearing:
    """`excuse` is a sense in which the step was found to hold, though not one that confirms it."""

    def __init__(self, step: Step) -> None:
        self.step = step
        self.tried: list[_Tried] = []
        self.excuse = ""

    def finding(self, verdict: Judgement, reason: str, **more: Any) -> Finding:
        return finding_at(self.step.chain, self.step.k, verdict, reason, **more)

    def unchecked(self, reason: str) -> Finding:
        return self.finding("unchecked", reason)

    def defines(self) -> bool:
        """Whether it names a quantity or a function, or gives a probability or a statistic its value."""
        step, name = self.step, function_name(self.step.left)
        if step.meanings or step.k > 1:
            return False
        is_valued = is_about_events(step.left) or (
            isinstance(step.left, Statistic) and step.left.summand.is_Symbol
        )
        is_given = is_valued and not names(step.right) and len(step.chain.sides) == 2
        is_derived = any(tried.view.derived and not holds(tried.view.left, Quantity) for tried in self.tried)
        is_function = (
            name is not None and "'" not in name and not holds(step.right, Quantity) and not is_derived
        )
        return intent.is_name(step.left) or is_given or is_function

    # For the step

    def confirmed(self) -> Finding | None:
        """Or else unchecked at once, where it only repeats an earlier line or is too much work."""
        step, budget = self.step, Budget(WORK_ON_A_STEP)
        for rank, (left, right, proviso) in enumerate(readings(step)):
            for view in views(step, View(left, right, step.context.facts())):
                if self._is_repeated(view):
                    if not self.defines() and not any(t.view.derived and t.view.trust for t in self.tried):
                        return self.unchecked(f"it repeats {step.cited(view)}")
                elif not self.tried or is_worth_trying(step, view):
                    for attempt in attempts(step, view, budget):
                        result = attempt.trial.run(patience=2 if view.trust and view.is_tied else 1)
                        self.tried.append(_Tried(view, attempt.trial, result, not rank))
                        if result is Result.HOLDS and (found := self._held(view, attempt, proviso)):
                            return found
                if budget.left < 0 or (budget.left < WORK_ON_A_STEP / 2 and not self._is_suspected()):
                    return self.unchecked(self.excuse or "it needs more work than is allowed")
            # Where nothing could be held against the step, only a few readings are worth their time.
            if not self._is_suspected() and rank >= (0 if self.defines() else 2):
                break
        return None

    def _is_suspected(self) -> bool:
        failed = (t.view for t in self.tried if t.is_likeliest and t.result is Result.FAILS and t.view.trust)
        is_named = self.defines()
        return any(view.is_tied and (view.basis or not is_named) for view in failed)

    def _is_repeated(self, view: View) -> bool:
        if view.left != view.right or view.derived:
            return False
        ways = permutations((self.step.left, self.step.right))
        return any(
            d.value == b and d.chain in view.basis for a, b in ways for d in self.step.context.lookup(a)
        )

    def _held(self, view: View, attempt: Attempt, proviso: str) -> Finding | None:
        step, trial, context = self.step, attempt.trial, self.step.context
        # Both sides may be zero merely because the points missed an event, or a range.
        says_zero = 0 in (step.left, step.right) or (view.solves and view.right == 0)
        if not (trial.seen or view.left == view.right or (says_zero and not holds(view.left, Relational))):
            return None
        if is_of_a_point(step.left) and names(step.right):
            context.models.settle(view.readings)
        if proviso or not attempt.enough:
            self.excuse = self.excuse or f"it holds only {proviso or attempt.manner}"
            return None
        if self.defines() and not (view.derived or view.solves or names(step.right)):
            return None
        if not context.faulty.isdisjoint(view.basis):
            context.faulty.add(step.chain)
        words = ["it holds", attempt.manner]
        if any(values.agreement is Agreement.ROUNDED for values in trial.seen):
            self._note_rounding()
            words.append("up to rounding")
        if view.basis:
            words.append(f"given {step.cited(view)}")
        return self.finding("correct", " ".join(filter(None, words)))

    def _note_rounding(self) -> None:
        step = self.step
        step.context.rounded += [d.name for d in decimals(step.right) if not holds(step.left, d)]

    # Against it

    def refuted(self) -> Finding:
        """By the likeliest reading, once every other has failed too."""
        if any(tried.result is Result.NEARLY for tried in self.tried):
            self._note_rounding()
            return self.unchecked(self.excuse or "it holds only if digits were lost on the way")
        if self.excuse or any(t.result is Result.SOMETIMES and t.view.trust for t in self.tried):
            return self.unchecked(self.excuse or "it holds for some values only")
        step, reasons, charges = self.step, list[str](), 0
        claimed = (
            Trust.FULL
            if step.meanings
            else intent.claimed(step.chain, step.k, step.left, step.right, bool(step.figure(step.side)))
        )
        for view, trial, result, _ in sorted(filter(self._is_as_meant, self.tried), key=_weakness):
            trust, why = weight(step, view, trial) if result is Result.FAILS else (Trust.NONE, trial.obstacle)
            trust = min(trust, view.trust, Trust.FULL if is_a_result(step, view, trial) else claimed)
            if trust and charges < MOST_CHARGES and self._is_suspected():
                if found := self._charged(view, trial, trust):
                    return found
                reasons.insert(0, "it is no identity, but may be a condition or use another fact")
                charges += 1
            elif why or not view.trust:
                reasons.append(why or "it needs a fact or a convention that is not stated close by")
        return self.unchecked(reasons[0] if reasons else "it may be a condition or an approximation")

    def _is_as_meant(self, tried: _Tried) -> bool:
        trial = tried.trial
        is_of_its_sign = bool(trial.varied) == (self.step.side.sign == "∝") and not trial.shifted
        return tried.is_likeliest and is_of_its_sign and trial.dependence in (None, Dependence.ANY)

    def _charged(self, view: View, trial: Trial, trust: Trust) -> Finding | None:
        """Wrong, or excused. None where this view lacks the evidence that it needs."""
        step, models = self.step, self.step.context.models
        is_independent = trial.dependence and "independent" in step.context.topics
        dependence = Dependence.INDEPENDENT if is_independent else trial.dependence
        trial = replace(trial, seen=[], budget=Budget(10 * WORK_ON_A_STEP), dependence=dependence)
        if trial.run(patience=5) is not Result.FAILS:
            return self.unchecked("it holds for some values only")
        is_even = names(view.left) == names(view.right) and not view.basis and not trial.is_closed
        edit = mending(trial) or (mending(trial, of_left=True) if is_even else None)
        if excuse := next(excuses(step, view, trial, edit), None):
            return self.unchecked(excuse)
        if trust is Trust.WEAK and not is_a_slip(edit, view):
            models.distrust(view.basis if view.derived else ())
            return None
        if not (values := trial.counterexample()) or not models.is_confirmed(view):
            return self.unchecked("the numerical evaluation was not reliable")
        varied = ", ".join(map(_shown, trial.varied))
        reason = f"the sides are not proportional in {varied}" if varied else "the two sides differ"
        if view.basis:
            reason = f"it {'does not solve' if view.solves else 'contradicts'} {step.cited(view)}"
        dropped = f"a factor that was dropped or changed depends on {varied}" if varied else None
        return self.finding(
            "wrong",
            reason,
            as_read=(shown(view.left), shown(view.right)),
            counterexample=counterexample(values, trial),
            mistake=str(edit) if edit and not view.solves else dropped,
        )


def _weakness(tried: _Tried) -> tuple[bool, bool]:
    """What we derived comes first, then what a random distribution showed."""
    return not tried.view.derived, tried.trial.dependence is None


def counterexample(values: Values, trial: Trial) -> Counterexample:
    sample, sides = values.sample, sympy.Tuple(trial.left, trial.right)
    random = sample.chance.outcomes[0][1] if sample.chance else {}
    unseen = {CONSTANT.name, *random, *(statistic.index.name for statistic in atoms(sides, Statistic))}
    used = {name for s in symbols_of(sides) for name in (vector_of(s), s.name)} - unseen
    point = {_shown(name): _plain(value) for name, value in sample.point.items() if name in used}
    if sample.chance:
        point[f"({', '.join(map(_shown, random))})"] = (
            f"a distribution on {len(sample.chance.outcomes)} outcomes"
        )
    moved = sample.moved and {_shown(n): _plain(sample.moved[n]) for n in trial.varied if n in sample.moved}
    return Counterexample(point, values.left, values.right, moved)


def _plain(value: Any) -> Any:
    if isinstance(value, Sequence):
        return [*map(_plain, value)]
    return int(value) if value % 1 == 0 else float(value)


def _shown(name: str) -> str:
    return shown(Symbol(name))
