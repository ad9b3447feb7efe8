"""Find where a submission offers an answer to each question. Nothing here looks at whether it is right."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from sympy import Basic

from symbayes.algebra.quantities import Quantity
from symbayes.checker.chains import Chain
from symbayes.checker.document import Formula
from symbayes.checker.parts import names
from symbayes.checker.prose import is_denied
from symbayes.checker.sides import FAILURES
from symbayes.grading import prose
from symbayes.grading.heads import may_name, naming
from symbayes.grading.key import Question
from symbayes.grading.letters import Letters
from symbayes.grading.offers import Offer
from symbayes.grading.ranges import ranges
from symbayes.grading.words import Offered, Words, topic_of

_SIGNS = {"", "=", ":=", "≈", "∝", "~", "in"}


def _parts(formulas: Sequence[Formula], questions: Sequence[Question]) -> dict[int, Question]:
    """The question under whose label each formula stands, by the id of its text, if each has a label."""
    labels: list[int | None] = [None]
    found = {}
    for formula in formulas:
        labels += prose.parts(formula.before, labels[-1])
        found[id(formula.text)] = labels[-1]
    labels += prose.parts(formulas[-1].after, labels[-1]) if formulas else ()
    if set(labels[1:]) != set(range(len(questions))):
        return {}
    return {text: questions[label] for text, label in found.items() if label is not None}


class Finder:
    """`offers` are for each question, in order. The `latest` are of the last chain with a subject.

    `passages` holds the chains that offer nothing for sure, cut at each new part, paragraph or answer.
    """

    def __init__(self, formulas: Sequence[Formula], found: Sequence[Chain], letters: Letters) -> None:
        self.letters, self.questions = letters, letters.key.questions
        self.offers: dict[Question, list[Offer]] = {question: [] for question in self.questions}
        self.parts = _parts(formulas, self.questions)
        self.sizes = Counter(self.parts.values())
        self.is_alone = len(found) == 1 and prose.is_connective(prose.plain(formulas[0].before))
        self.ranges = ranges(found)
        self.passages: list[list[Chain]] = [[]]
        self.has_strayed = False
        self.previous: Chain | None = None
        self.latest: list[Offered] = []
        restricting = {chain for stated in self.ranges.values() for chain in stated}
        for chain in found:
            if self.previous and self._starts_passage(chain.formula, self.previous.formula):
                self.passages.append([])
                self.latest = [] if self.parts else self.latest
            if all(side.sign in _SIGNS for side in chain.sides):
                self._read(chain, is_range=chain in restricting)
            self.previous = chain

    def _read(self, chain: Chain, *, is_range: bool) -> None:
        formula = chain.formula
        is_disowned = (is_denied(formula) and not prose.is_correction(formula)) or prose.is_cut_short(formula)
        is_disowned |= prose.is_remark(formula, self.letters.key.parameters)
        offered = [] if is_disowned else self._in_earnest(list(self._offered(chain)), formula)
        if chain.sides[-1].sign == "~" and not offered:
            self.has_strayed = self.letters.contradicts(chain, self.has_strayed)
        for question, offer in offered:
            offer = replace(self._ranged(offer, question), sure=offer.sure and not self.has_strayed)
            self.offers[question].append(offer)
        if any(offer.sure for _, offer in offered):
            self.passages.append([])
        elif not (is_disowned or self.has_strayed or is_range or prose.is_gloss(formula)):
            self.passages[-1].append(chain)
        if offered or (len(chain.sides) > 1 and isinstance(self.letters.side(chain, 0), Quantity)):
            self.latest = offered

    def _in_earnest(self, offered: list[Offered], formula: Formula) -> list[Offered]:
        """Without what only quotes an earlier answer on the way to another, as Var(X) = E[X] = 3 does."""
        answered = [q for q, _ in offered if any(offer.sure for offer in self.offers[q])]
        if prose.is_correction(formula) or not answered:
            return offered
        if part := self._part(formula):
            quoted = [q for q in answered if q is not part and self._is_answered_in_its_part(q)]
        else:
            quoted = answered if any(q not in answered for q, _ in offered) else []
        return [(question, offer) for question, offer in offered if question not in quoted]

    def _is_answered_in_its_part(self, question: Question) -> bool:
        return any(o.sure and self._part(o.chain.formula) is question for o in self.offers[question])

    def _ranged(self, offer: Offer, question: Question) -> Offer:
        earlier = tuple(other for other in self.offers[question][-8:] if other.ranges)
        return replace(offer, ranges=tuple(self.ranges.get(offer.chain, ())), earlier=earlier)

    def _part(self, formula: Formula) -> Question | None:
        return self.parts.get(id(formula.text))

    def _starts_passage(self, formula: Formula, previous: Formula) -> bool:
        if self.parts:
            return self._part(formula) is not self._part(previous)
        said = prose.plain(formula.before)
        is_new = formula is not previous and bool(re.search(r"\n[ \t]*\n", formula.before))
        return is_new and not (said and prose.is_connective(said))

    def unnamed(self, chain: Chain, question: Question) -> Offer | None:
        """The chain as a possible answer, unless its place, head or words make it about another thing."""
        if self.parts and self._part(chain.formula) is not question:
            return None
        kind, (topic, _) = topic_of(question, self.letters.key), prose.topic(prose.lead_in(chain.formula))
        if topic not in (None, "answer", kind, "P" if kind == "interval" else kind):
            return None
        head = self.letters.side(chain, 0) if len(chain.sides) > 1 else None
        if head is None:
            return None if question.value.is_Integer else Offer(chain, len(chain.sides) - 1, sure=False)
        points = may_name(head, question, self.letters, is_interval=chain.sides[-1].sign == "in")
        return None if points is None else self._ranged(Offer(chain, 1, False, points), question)

    def _offered(self, chain: Chain) -> Iterator[Offered]:
        if chain.resumed and prose.topic(prose.plain(chain.formula.before))[0]:
            bare = Chain(chain.formula, chain.sides[1:])
            yield from self._by_words(bare, follows_sign=True)
            return
        if chain.resumed:
            yield from ((question, replace(offer, chain=chain, start=1)) for question, offer in self.latest)
            return
        heads, is_named = [] if len(chain.sides) == 1 else self._heads(chain), False
        for question in self.questions:
            for k, head in heads:
                if named := naming(head, question, self.letters):
                    is_named = True
                    if k < len(chain.sides) - 1:
                        yield question, Offer(chain, k + 1, *named)
                    elif k:
                        yield question, Offer(replace(chain, sides=chain.sides[:k]), 0, *named)
                    break
        if not is_named and not any(isinstance(head, Quantity) for _, head in heads[:1]):
            yield from self._by_words(chain)

    def _heads(self, chain: Chain) -> list[tuple[int, Basic]]:
        """The names that the chain starts with, or ends with; for `θ | y ~ ...`, p(θ | y)."""
        signs = [side.sign for side in chain.sides]
        if signs[1:2] == ["~"] or (signs[1:3] == ["=", "~"] and re.search(r"\||\\mid", chain.sides[0].text)):
            with suppress(*FAILURES):
                k = signs.index("~") - 1
                subject = " = ".join(side.text for side in chain.sides[: k + 1])
                is_density = re.match(r"(?:p|f|P|\\?pi|π)\s*(?:\\left)?\(", subject)
                subject = subject[1:-1] if re.fullmatch(r"\([^()]*\)", subject) else subject
                return [(k, self.letters.language(chain).first(subject if is_density else f"p({subject})"))]
        heads: list[tuple[int, Basic]] = []
        for k in range(len(chain.sides)):
            side = self.letters.side(chain, k)
            is_name = side is not None and (isinstance(side, Quantity) or side.as_base_exp()[0].is_Symbol)
            if not is_name or not names(side):
                heads += [(0, side)] if not k and side is not None and side.has(Quantity) else []
                break
            heads.append((k, side))
        last = self.letters.side(chain, -1)
        return heads or [(len(chain.sides) - 1, last)] * isinstance(last, Quantity)

    def _by_words(self, chain: Chain, *, follows_sign: bool = False) -> Iterator[Offered]:
        part = self._part(chain.formula)
        is_lone = self.is_alone or (part is not None and self.sizes[part] == 1)
        return Words(chain, self.letters, self.previous, self.latest, part, is_lone, follows_sign).offers()
