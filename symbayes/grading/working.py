"""Which wrong step stands on the way to an answer, and whether it alone explains a wrong one."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from sympy import Expr, Tuple

from symbayes.algebra.build import substitute
from symbayes.algebra.quantities import quantity
from symbayes.checker.chains import Chain
from symbayes.checker.document import Formula
from symbayes.checker.parts import exactly, names
from symbayes.checker.report import Finding
from symbayes.checker.sides import FAILURES
from symbayes.grading.comparing import Judgement
from symbayes.grading.equality import Pair
from symbayes.grading.key import Question
from symbayes.grading.letters import Letters
from symbayes.grading.mistakes import likeness
from symbayes.grading.prose import is_remark
from symbayes.models.model import Factor, Model
from symbayes.questions.answer import answer
from symbayes.questions.bayes.ancestry import is_given

_Place = tuple[int, int, int]


@dataclass
class Working:
    """A step works towards the next final answer below it."""

    formulas: Sequence[Formula]
    steps: Sequence[tuple[Chain, Finding]]
    judgements: Mapping[Question, Sequence[Judgement]]
    finals: Mapping[Question, Judgement | None]
    letters: Letters

    def __post_init__(self) -> None:
        self.order = {id(formula.text): k for k, formula in enumerate(self.formulas)}
        self.ends = {q: self._place(final.offer.chain) for q, final in self.finals.items() if final}

    def _place(self, chain: Chain) -> _Place:
        text = chain.formula.text
        return self.order[id(text)], chain.sides[0].line, text.characters.find(chain.sides[0].text)

    def slip(self, question: Question) -> tuple[Finding | None, bool]:
        """The first wrong step, and whether the answer follows from it. A bare answer is no step."""
        final, end = self.finals[question], self.ends[question]
        assert final is not None
        start = max((place for place in self.ends.values() if place < end), default=(-1, 0, 0))
        parameters = self.letters.key.parameters
        placed = [
            (self._place(chain), step)
            for chain, step in self.steps
            if not is_remark(chain.formula, parameters)
        ]
        last = [step for place, step in placed if place == end]
        is_bare = final.k <= final.offer.start
        own = [(p, step) for p, step in placed if start < p <= end and not (is_bare and p == end)]
        slips = [(place, step) for place, step in own if step.verdict == "wrong"]
        follows = bool(last) and all(step.verdict == "correct" for step in last)
        # A step that only puts in an earlier wrong answer is no new slip.
        if final.verdict == "wrong" and (inherited := self._inherited(question, start, follows, len(slips))):
            return inherited, True
        if not slips:
            return None, False
        place, slip = slips[0]
        after = [step for _, step in own[own.index(slips[0]) + 1 :]]
        is_linked = follows or place == end or self._says_the_same(place, question)
        return slip, is_linked and all(step.verdict == "correct" for step in after)

    def _inherited(self, asked: Question, start: _Place, follows: bool, slips: int) -> Finding | None:
        """The slip behind an earlier wrong answer, if this one is right once that is taken on trust."""
        for question, final in self.finals.items():
            if not (final and final.verdict == "wrong" and self.ends[question] <= start):
                continue
            is_right_under = question.given == asked.given and self._is_right_under(final, asked)
            if (follows and not slips) or (slips < 2 and (is_right_under or self._puts_in(question, asked))):
                chain, (slip, is_carried) = final.offer.chain, self.slip(question)
                side, formula = chain.sides[final.k], chain.formula
                typed = (chain.sides[0].text, side.sign) if final.k else ("", "")
                taken = Finding(
                    side.line, "wrong", final.reason, *typed, side.text, formula.file, formula.cell
                )
                return slip if is_carried else taken
        return None

    def _puts_in(self, earlier: Question, asked: Question) -> bool:
        """Whether a side of the answer's chain holds the earlier answer, and is right with its key."""
        before, final = self.finals[earlier], self.finals[asked]
        if not (before and final and final.failed and isinstance(before.meaning, Expr)) or earlier.variables:
            return False
        chain = final.offer.chain
        for k in range(final.offer.start, final.k + 1):
            with suppress(*FAILURES):
                side = self.letters.translated(self.letters.language(chain).first(chain.sides[k].text), chain)
                for power in (1, 2) if names(before.meaning) else (1,):
                    mended = substitute(side, {before.meaning**power: earlier.value**power})
                    if mended != side and Pair(asked.value, mended, asked.facts).holds():
                        return final.failed._replace(key=exactly(side)).holds()
        return False

    def _is_right_under(self, earlier: Judgement, question: Question) -> bool:
        """Whether the answer is what the question gives for the student's own wrong distribution."""
        final = self.finals[question]
        if not (earlier.law and final and final.failed and question.kind):
            return False
        with suppress(*FAILURES):
            stated, known = self.letters.key.model, {*earlier.law.variables, *question.given}
            rest = (f for f in stated.factors if not is_given(f.distribution.variable, list(known)))
            model = Model((Factor(earlier.law), *rest), stated.facts & earlier.law.facts)
            own = answer(model, quantity(question.kind, *question.asked.operands), check=False).answer
            if isinstance(own, Tuple) and isinstance(final.meaning, Tuple):
                ends = zip(own, map(exactly, final.meaning), strict=True)
                return all(final.failed._replace(key=key, claimed=end).holds() for key, end in ends)
            return isinstance(own, Expr) and final.failed._replace(key=own).holds()
        return False

    def _says_the_same(self, place: _Place, question: Question) -> bool:
        """Whether the chain there ends in an equivalent of the answer, as a kernel is of its family."""
        final = self.finals[question]
        there = [j for j in self.judgements[question] if j.failed and self._place(j.offer.chain) == place]
        own = likeness(final, question, self.letters.key) if final and final.failed and there else None
        others = (likeness(found, question, self.letters.key) for found in there)
        return own is not None and any(other and other.is_like(own) for other in others)
