"""Confirm or refute an answer by evaluating the question's own definition."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random

import sympy
from sympy import Basic, Symbol
from sympy.functions.elementary.trigonometric import TrigonometricFunction

from symbayes.algebra.conditions import Condition
from symbayes.algebra.contents import atoms, holds, symbols_of
from symbayes.algebra.quantities import Quantity, quantity
from symbayes.algebra.statistics import Total, vector_of
from symbayes.crosscheck import structure
from symbayes.crosscheck.claims import Claim, Density, Formula
from symbayes.crosscheck.independence import Independence
from symbayes.crosscheck.law import NoProbability
from symbayes.crosscheck.locations import quantile
from symbayes.crosscheck.regimes import regimes
from symbayes.crosscheck.setting import Setting
from symbayes.crosscheck.sites import regions
from symbayes.crosscheck.trial import TOO_LARGE, NoConvergence, Place, Trial
from symbayes.distributions.distribution import Distribution
from symbayes.models.hypotheses import without_bayes_factors
from symbayes.models.model import Model
from symbayes.numeric import nodes
from symbayes.numeric.branches import between, sides, visits
from symbayes.numeric.nodes import Node, Value, Variable, compared, subtract
from symbayes.numeric.points import Frame, Names
from symbayes.numeric.verdict import Comparison, Impossible, Status, Unreliable, Verdict, confirmed
from symbayes.numeric.walk import Assignment, Style, exact
from symbayes.remembered import remembered

POINTS = 2
"""Sets of parameters at which an answer must hold, not counting the points for its branches."""
ATTEMPTS = 8

_UP_TO_A_CONSTANT = ("likelihood", "loglikelihood", "jeffreys")


def check(
    model: Model, question: Basic, answer: Basic | Distribution, needs: Sequence[Condition] = ()
) -> Verdict:
    """Compare the answer with the definition, at points where the model's facts and the `needs` hold."""
    return Check(model, question, answer, needs).verdict


@dataclass
class Check:
    """One answer under test."""

    model: Model
    question: Basic
    answer: Basic | Distribution
    needs: Sequence[Condition]

    @remembered
    def verdict(self) -> Verdict:
        found: list[Comparison] = []
        try:
            for comparison in self._method.comparisons():
                found.append(comparison)
                if not comparison.agrees:
                    return Verdict(Status.REFUTED, "the answer differs from the definition", tuple(found))
        except Unreliable as reason:
            return Verdict(Status.UNCHECKED, str(reason), tuple(found))
        except OverflowError:
            return Verdict(Status.UNCHECKED, TOO_LARGE, tuple(found))
        return confirmed(found)

    def holds_on(self, edge: Condition) -> bool | None:
        """Whether it is confirmed where this equation holds, as n = 0 may.

        None where there is no such point, or the question is beyond the check at other points too.
        """
        try:
            return self._method.holds_on(edge) if isinstance(self._method, _Places) else None
        except Impossible:
            return False
        except (Unreliable, OverflowError):
            return None if self.verdict.status is Status.UNCHECKED else False

    @remembered
    def _method(self) -> _Places | structure.Structure | Independence:
        model, answer, needs = self.model, self.answer, self.needs
        question = without_bayes_factors(self.question, model)
        kind = question.kind if isinstance(question, Quantity) else ""
        if kind == "independent":
            return Independence(Setting(model, question, Names(), needs), question, bool(answer))
        if isinstance(answer, Distribution) and set(answer.variables) == set(question.operands):
            question = quantity(kind, *answer.variables, given=question.given)
        if isinstance(answer, Distribution) and kind == "conjugate":
            needs = (*needs, *answer.facts.conditions)
        claim = Density(answer) if isinstance(answer, Distribution) else Formula(answer)
        setting = Setting(model, question, claim.names, needs, isinstance(claim, Density))
        return (structure.Structure if kind in structure.KINDS else _Places)(setting, question, claim)


class _Places:
    """Chooses the places: sets of parameters, every branch, either side of each support, and the bulk."""

    def __init__(self, setting: Setting, question: Basic, claim: Claim) -> None:
        self.setting, self.question, self.claim = setting, question, claim
        self.kind = question.kind if isinstance(question, Quantity) else ""
        self.probes: dict[Frame, list[Variable]] = {}
        self.sizes = (2, 3) if Total in setting.statistics else (3, 4, 5)

    def _start(self) -> None:
        """Each run has its own seed and its own allowance of work, whatever was run before it."""
        self.trial, self.rng = Trial(self.setting, self.question, self.claim), Random(0)

    def holds_on(self, edge: Condition) -> bool | None:
        """m[j] = 0 is tried for one j. The size of a sample is tried only if small, and never at zero."""
        self._start()
        first = dict.fromkeys(Names().read(edge.expr).indices, 1)
        for whole in map(self._frame, (self.sizes[0], 1, 2, 0)):
            if (equation := whole.translate.given(first).condition(edge)) is not False:
                frame = whole.closed(equation)
                self.probes[frame] = self.probes[whole]
                return self._holds_in(frame)
        return False

    def _holds_in(self, frame: Frame) -> bool | None:
        """At one point, and in each branch that is readily reached from it."""
        if (first := frame.draw(self.rng, Style.EASY)) is None:
            return None
        targets = list(self.claim.branches(frame, self.probes[frame]))
        for values in (first, *visits(frame, self.rng, targets, [first], attempts=1)):
            found = self.trial.compare(self._place(frame, values), self._reference(frame, values))
            if not all(comparison.agrees for comparison in found):
                return False
        return True

    def comparisons(self) -> Iterator[Comparison]:
        failure: Unreliable = Unreliable("no point was found at which the assumptions hold")
        done, scale, sizes = 0, 1, self.sizes
        self._start()
        for attempt in range(ATTEMPTS):
            frame = self._frame(scale * sizes[attempt % len(sizes)])
            if (values := self._draw(frame, Style.MIXED if attempt else Style.EASY)) is None:
                scale *= 6
                continue
            try:
                yield from self._around(frame, values, thorough=not done)
            except Impossible as reason:
                self._excuse(reason)
                failure = reason
                continue
            except NoConvergence as reason:
                # Other parameters may lie further from the edge of convergence, but one more try is enough.
                if isinstance(failure, NoConvergence) or not self._has_parameters(frame):
                    raise
                failure = reason
                continue
            done += 1
            if done == POINTS or not self._has_parameters(frame):
                yield from self._smallest()
                return
        raise failure

    def _excuse(self, reason: Impossible) -> None:
        """Made-up data may be impossible. If all that is given was stated, the answer lacks a condition."""
        outline = self.setting.outline
        if isinstance(reason, NoProbability) and self.setting.valued & outline.random <= outline.observed:
            raise Unreliable("its conditions allow a point at which what is given has no probability")

    def _frame(self, size: int) -> Frame:
        frame = self.setting.frame(size)
        if frame not in self.probes:
            self.probes[frame] = self.claim.probes(frame)
        return frame

    def _has_parameters(self, frame: Frame) -> bool:
        shown = self.setting.shown(frame.values)
        return bool(self.setting.space.sizes or self.probes[frame] or frame.variables_in(shown))

    def _place(self, frame: Frame, values: Assignment) -> Place:
        return Place(frame.point(values), tuple(exact(values[x]) for x in self.probes[frame]))

    def _subject(self, frame: Frame) -> tuple[Basic, Variable] | None:
        """Where the answer is a function of a point on some variable's axis: that variable, and the point."""
        question, random = self.question, self.setting.outline
        if isinstance(self.claim, Density):
            return (question.operands[0], self.probes[frame][0]) if len(self.probes[frame]) == 1 else None
        if self.kind in ("pdf", "logpdf", "cdf", "sf") and len(question.operands) == 2:
            pairs = [question.operands]
        elif self.kind == "P" and question.operands[0].is_Relational:
            pairs = [question.operands[0].args, question.operands[0].args[::-1]]
        else:
            return None
        for subject, point in pairs:
            is_free = isinstance(point, Symbol) and random.stems([point]).isdisjoint(random.random)
            if is_free and isinstance(x := frame.translate(point), Variable):
                return subject, x
        return None

    def _stated_regions(self, frame: Frame) -> list[Value]:
        """That the point lies in each piece of the stated support, where that depends on parameters alone."""
        if (subject := self._subject(frame)) is None:
            return []
        for statement in self.setting.statements:
            unknown = (statement.bounded_by & self.setting.outline.random) - self.setting.valued
            if statement.distribution.variables == subject[:1] and not unknown and not statement.plate:
                view = frame.translate.given({subject[0].name: subject[1]})
                return list(regions(statement.distribution, view))
        return []

    def _draw(self, frame: Frame, style: Style) -> Assignment | None:
        """A point at which the density should be positive, if there is one."""
        stated = self._stated_regions(frame) if isinstance(self.claim, Formula) and self.kind != "P" else []
        found = [r for r in stated or self.claim.regions(frame, self.probes[frame]) if isinstance(r, Node)]
        values = frame.draw(self.rng, style, [self.rng.choice(found)]) if found else None
        return frame.draw(self.rng, style) if values is None else values

    def _around(self, frame: Frame, values: Assignment, thorough: bool) -> Iterator[Comparison]:
        """The comparisons at this point, and at those that differ from it as little as they can."""
        reference = self._reference(frame, values)
        found = self.trial.compare(self._place(frame, values), reference)
        subject = self._subject(frame)
        if subject and not found[0].agrees and not self._is_telling(found[0]):
            yield from self._bulk(frame, values, *subject, reference)
        yield from found
        if thorough:
            for other in self._visits(frame, [values]):
                place = self._place(frame, other)
                if subject and self.trial.is_at_an_end(place):
                    continue
                moved = self._reference(frame, other) if reference else None
                try:
                    found += (more := self.trial.compare(place, moved))
                except Impossible as reason:
                    self._excuse(reason)
                    continue
                yield from more
        if subject and not any(map(self._is_telling, found)) and thorough:
            yield from self._bulk(frame, values, *subject, reference)

    def _visits(self, frame: Frame, seen: list[Assignment]) -> Iterator[Assignment]:
        targets = list(self.claim.branches(frame, self.probes[frame]))
        targets += (side for region in self._stated_regions(frame) for side in sides(region))
        subject = self._subject(frame)
        if subject and self.setting.statistics:
            targets += compared(subtract(-3, subject[1]), ">"), compared(subtract(subject[1], 7), ">")
        yield from visits(frame, self.rng, targets, seen)
        # Many of these cannot happen, so they are not sought for long.
        own = list(regimes(self.setting, frame, self.question, subject))
        if holds(self.question, TrigonometricFunction):
            # A formula may hold only while the support spans less than a turn.
            ends = {name for statement in self.setting.statements for name in statement.bounded_by}
            letters = {name: x for name, x in self.setting.shown(frame.values).items() if name in ends}
            own += (compared(subtract(x, 7), ">") for x in frame.variables_in(letters))
        yield from visits(frame, self.rng, own, seen, 3)
        if subject:
            yield from visits(frame, self.rng, between([*targets, *own], subject[1], seen[0]), seen, 3)

    def _reference(self, frame: Frame, values: Assignment) -> Place | None:
        """Where only a ratio is claimed: a second place, which differs in the function's argument alone."""
        if isinstance(self.claim, Density) and not self.claim.answer.normalised:
            moving = self.probes[frame]
            also = [nodes.connect("or", self.claim.regions(frame, moving))]
        elif self.kind in _UP_TO_A_CONSTANT:
            stems = {vector_of(x) for x in self.question.operands}
            moving = frame.variables_in(
                {n: v for n, v in frame.values.items() if n.partition("[")[0] in stems}
            )
            also = []
        else:
            return None
        other = frame.moved(self.rng, values, moving, also)
        if other is None:
            raise Impossible("the function has too few arguments to compare ratios")
        return self._place(frame, other)

    def _is_telling(self, comparison: Comparison) -> bool:
        """Whether the point is in the bulk, rather than so far out that many wrong answers would pass."""
        if self.kind in ("cdf", "sf", "P"):
            return 1e-4 < comparison.expected < 1 - 1e-4
        return comparison.expected > (-20 if self.kind == "logpdf" else 1e-9)

    def _bulk(
        self, frame: Frame, values: Assignment, subject: Basic, x: Variable, reference: Place | None
    ) -> Iterator[Comparison]:
        definitions = next(self.trial.rungs())
        law = definitions.laws.law([subject], self.question.given, definitions.at(frame.point(values)))
        (expr,) = definitions.laws.operands(law, [subject])
        for level in (0.25, 0.75):
            middle = quantile(law, expr, level, slack=0.6).value
            if (
                other := frame.draw(self.rng, Style.NEAR, [compared(subtract(x, middle), "=")], values)
            ) is not None:
                moved = self._reference(frame, other) if reference else None
                yield from self.trial.compare(self._place(frame, other), moved)

    def _smallest(self) -> Iterator[Comparison]:
        """Where a branch depends on the size of a sample, the least sizes too."""
        exprs = self.claim.exprs if isinstance(self.claim, Formula) else ()
        tests = (pair.args[1] for e in exprs for cases in atoms(e, sympy.Piecewise) for pair in cases.args)
        sizes = self.setting.space.sizes
        if sizes and any(
            Symbol(size) in symbols_of(test) and symbols_of(test) <= set(map(Symbol, sizes))
            for test in tests
            for size in sizes
        ):
            for frame in map(self._frame, (1, 2)):
                if (values := self._draw(frame, Style.EASY)) is not None:
                    yield from self._around(frame, values, thorough=False)
