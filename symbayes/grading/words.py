"""Which question a formula answers by the words before it, where no head of its own names one."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

from symbayes.algebra.quantities import Quantity, point_of
from symbayes.checker.chains import Chain
from symbayes.checker.parts import names
from symbayes.grading import prose
from symbayes.grading.heads import naming
from symbayes.grading.key import Key, Question
from symbayes.grading.letters import Letters
from symbayes.grading.offers import Offer, is_boxed

Offered: TypeAlias = tuple[Question, Offer]
_ALIKE = {"hdi": "interval", "normalizer": "value", "pdf": "p"}


def topic_of(question: Question, key: Key) -> str:
    """As `prose.topic` names it."""
    kind = _ALIKE.get(question.kind, question.kind)
    is_new = kind == "p" and question.given and names(question.asked.operands[0]).isdisjoint(key.parents)
    return "predictive" if is_new and not key.model.definitions else kind


@dataclass
class Words:
    """A chain in its place: after the `previous` one, and after the `latest` offers.

    `part` is the question under whose label it stands. It `is_lone` if that part, or the whole submission,
    holds nothing else. It `follows_sign` in `the mean $= 2$`.
    """

    chain: Chain
    letters: Letters
    previous: Chain | None
    latest: Sequence[Offered]
    part: Question | None
    is_lone: bool
    follows_sign: bool = False

    def __post_init__(self) -> None:
        chain, self.key = self.chain, self.letters.key
        self.formula, self.head = chain.formula, self.letters.side(chain, 0)
        self.near = prose.plain(self.formula.before)
        self.is_bare, self.is_boxed = len(chain.sides) == 1, is_boxed(chain)
        self.is_first = self.previous is None or self.previous.formula is not self.formula
        # Its head may be a letter, as in μ = 2, or a word, as in mean = 2.
        self.is_letter = not self.is_bare and bool(
            self.head is not None and self.head.is_Symbol and names(self.head)
        )
        in_head = prose.plain(chain.sides[0].text)
        self.is_worded = not self.is_bare and bool(prose.topic(in_head)[0])
        self.said = in_head if self.is_worded else prose.lead_in(self.formula) if self.is_first else ""
        self.start = int(self.is_worded or self.is_letter)
        self.is_family = any(q.variables for q in self.key.questions) and bool(
            self.letters.laws(chain, chain.sides[-1].text)
        )

    def offers(self) -> Iterator[Offered]:
        if self.is_bare and prose.is_a_chance(self.formula):
            chances = [question for question in self.key.questions if question.kind == "P"]
            yield from [(chances[0], Offer(self.chain, 0, sure=False))] if len(chances) == 1 else ()
        if self.is_bare and not (self._is_introduced() and prose.ends_clause(self.formula)):
            return
        if (
            self.is_bare
            and prose.goes_on(self.near)
            and any(o.chain is self.previous for _, o in self.latest)
        ):
            yield from self._as_the_latest(sure=True)
        elif subject := self._subject():
            namings = ((question, naming(subject, question, self.letters)) for question in self.key.questions)
            yield from ((question, Offer(self.chain, 0, *named)) for question, named in namings if named)
        elif self._is_in_the_main_line():
            yield from self._by_topic()

    def _is_introduced(self) -> bool:
        starts_line = not self.near or re.search(r"\n[^a-z]*(?:\w\))?\W*$", self.formula.before)
        stands_out = self.is_boxed or self.formula.display or bool(starts_line) or self.is_family
        return stands_out or self.follows_sign or prose.goes_on(self.near) or prose.introduces(self.near)

    def _subject(self) -> Quantity | None:
        """The E[X] of `$E[X]$ is $2$`."""
        if not (self.previous and len(self.previous.sides) == 1):
            return None
        is_linked = prose.introduces(self.near) and prose.is_connective(self.near)
        subject = self.letters.side(self.previous, 0) if is_linked else None
        return subject if isinstance(subject, Quantity) else None

    def _is_in_the_main_line(self) -> bool:
        """It is no remark in the margin, no later row of a display, and no `where` clause."""
        if self.is_worded or self.is_boxed:
            return True
        is_gloss = self.is_first and not self.is_bare and prose.is_gloss(self.formula) and not self.is_family
        return (self.is_first or self.is_letter) and not (self.chain.aside or is_gloss)

    def _as_the_latest(self, *, sure: bool) -> Iterator[Offered]:
        return ((q, replace(o, chain=self.chain, start=0, sure=sure and o.sure)) for q, o in self.latest)

    def _by_topic(self) -> Iterator[Offered]:
        topic, is_exact = prose.topic(self.said)
        if self.is_family and "prior" not in self.said and topic in (None, "p", "answer"):
            # A family that follows a kernel names it.
            if kernels := [(q, offer) for q, offer in self.latest if q.variables]:
                yield kernels[0][0], Offer(self.chain, self.start, kernels[0][1].sure)
                return
            topic = "p"
        if self.is_boxed and self.is_letter and not topic and self._is_estimated():
            topic, is_exact = "mle", True
        fitting = self._fitting(topic)
        if len(fitting) > 1 and self.part:
            fitting, is_exact = [q for q in fitting if q is self.part], False
        is_stated = self.is_letter and not self.is_worded and not self.letters.unknown(self.head)
        is_unnamed = not topic and (self.is_boxed or prose.is_connective(self.said))
        if len(fitting) == 1 and (not is_stated or topic == "mle"):
            sure = is_exact and self._is_a_value() and self._goes_without_saying(fitting[0])
            yield fitting[0], Offer(self.chain, self.start, sure)
        elif (topic == "answer" or is_unnamed) and not is_stated:
            yield from self._by_place(is_exact)

    def _is_estimated(self) -> bool:
        estimated = [q.asked.operands[0] for q in self.key.questions if q.kind == "mle"]
        return estimated == [self.letters.translated(self.head, None)]

    def _fitting(self, topic: str | None) -> list[Question]:
        fitting = [q for q in self.key.questions if topic_of(q, self.key) == topic]
        if topic == "E" and re.search(r"\bmean\b", self.said):
            fitting = [q for q in fitting if q.asked.operands[0].is_Symbol]
        if "posterior" in self.said:
            return [q for q in fitting if q.given or len(fitting) == 1]
        is_of_the_prior = prose.is_of_the_prior(self.formula) and not self.is_family
        return [q for q in fitting if not (q.given and is_of_the_prior)]

    def _by_place(self, is_called_the_answer: bool) -> Iterator[Offered]:
        if question := self.key.questions[0] if len(self.key.questions) == 1 else self.part:
            is_arithmetic = self.head is not None and not names(self.head)
            stands_out = self.is_boxed or is_called_the_answer or self.is_lone
            yield (
                question,
                Offer(
                    self.chain, self.start, stands_out and (self.is_bare or is_arithmetic or self.is_worded)
                ),
            )
        elif self.is_bare:
            yield from self._as_the_latest(sure=is_called_the_answer)

    def _is_a_value(self) -> bool:
        """In `for the median, F(m) = 1/2` it is not: the equation is still to be solved."""
        if self.start or self.head is None:
            return True
        return not self.letters.unknown(self.letters.translated(self.head, None))

    def _goes_without_saying(self, question: Question) -> bool:
        """`The mean` can only be this one: of the one variable, or of the posterior if it says so."""
        is_of_a_variable = question.asked.operands[0].is_Symbol
        if question.kind in ("interval", "hdi", "quantile"):
            level, stated = point_of(question.asked), prose.levels(self.formula)
            wanted = {round(float(level), 9)} if level is not None and level.is_number else set()
            return stated == wanted or (question.kind != "quantile" and not stated)
        if question.given:
            is_of_latest = re.search(r"\b(?:its|has|with)\b", self.said) and any(
                q.law for q, _ in self.latest
            )
            return is_of_a_variable and bool(is_of_latest or re.search("posterior|predictive", self.said))
        return (is_of_a_variable and len(self.key.random) == 1) or question.kind in ("mle", "jeffreys")
