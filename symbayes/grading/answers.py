"""Find where a submission offers an answer to each question. Nothing here looks at whether it is right."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from sympy import Basic

from symbayes.algebra.quantities import Quantity, point_of
from symbayes.checker.chains import Chain
from symbayes.checker.document import Formula
from symbayes.checker.parts import names
from symbayes.checker.prose import is_denied
from symbayes.checker.sides import FAILURES
from symbayes.grading import prose
from symbayes.grading.heads import may_name, naming
from symbayes.grading.key import Question
from symbayes.grading.letters import Letters
from symbayes.grading.ranges import ranges

_SIGNS = {"", "=", ":=", "≈", "∝", "~", "in"}
_BOXED = re.compile(r"\\(?:boxed|fbox)\b")
_ALIKE = {"hdi": "interval", "normalizer": "value", "pdf": "p"}


@dataclass(frozen=True)
class Offer:
    """The sides of a chain from `start` on. It can be wrong only if `sure` to be meant as the answer.

    `letters` rename its point. `ranges` are stated beside it, and `earlier` offers may be its other pieces.
    """

    chain: Chain
    start: int
    sure: bool
    letters: dict[str, Basic] = field(default_factory=dict)
    ranges: tuple[Chain, ...] = ()
    earlier: tuple[Offer, ...] = ()

    @property
    def is_final(self) -> bool:
        return _is_boxed(self.chain) or prose.is_correction(self.chain.formula)


def _is_boxed(chain: Chain) -> bool:
    """A box round a whole equation is gone from its sides."""
    typed = chain.formula.text.characters
    opened = (typed[box.end() :].lstrip("{ \n") for box in _BOXED.finditer(typed))
    return bool(_BOXED.search(chain.text)) or any(inside.startswith(chain.sides[0].text) for inside in opened)


class Finder:
    """`offers` are for each question, in order. The `latest` are of the last chain with a subject.

    `passages` holds the chains that offer nothing, cut at each new part, paragraph or answer.
    """

    def __init__(self, formulas: Sequence[Formula], found: Sequence[Chain], letters: Letters) -> None:
        self.letters, self.questions = letters, letters.key.questions
        self.offers: dict[Question, list[Offer]] = {question: [] for question in self.questions}
        self.parts: dict[int, int | None] = {}
        labels: list[int | None] = [None]
        for formula in formulas:
            labels += prose.parts(formula.before, labels[-1])
            self.parts[id(formula.text)] = labels[-1]
        labels += prose.parts(formulas[-1].after, labels[-1]) if formulas else ()
        self.has_parts = set(labels[1:]) == set(range(len(self.questions)))
        self.is_alone = len(found) == 1 and prose.is_connective(prose.plain(formulas[0].before))
        self.ranges = ranges(found)
        self.passages: list[list[Chain]] = [[]]
        self.has_strayed = False
        self.previous: Chain | None = None
        self.latest: list[tuple[Question, Offer]] = []
        restricting = {chain for stated in self.ranges.values() for chain in stated}
        for chain in found:
            if self.previous and self._starts_passage(chain.formula, self.previous.formula):
                self.passages.append([])
                self.latest = [] if self.has_parts else self.latest
            if all(side.sign in _SIGNS for side in chain.sides):
                self._read(chain, is_range=chain in restricting)
            self.previous = chain

    def _read(self, chain: Chain, *, is_range: bool) -> None:
        formula = chain.formula
        is_disowned = (is_denied(formula) and not prose.is_correction(formula)) or prose.is_cut_short(formula)
        is_disowned |= prose.is_remark(formula, self.letters.key.parameters)
        offered = [] if is_disowned else list(self._offered(chain))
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

    def _ranged(self, offer: Offer, question: Question) -> Offer:
        earlier = tuple(other for other in self.offers[question][-8:] if other.ranges)
        return replace(offer, ranges=tuple(self.ranges.get(offer.chain, ())), earlier=earlier)

    def _starts_passage(self, formula: Formula, previous: Formula) -> bool:
        if self.has_parts:
            return self.parts[id(formula.text)] != self.parts[id(previous.text)]
        said = prose.plain(formula.before)
        is_new = formula is not previous and bool(re.search(r"\n[ \t]*\n", formula.before))
        return is_new and not (said and prose.is_connective(said))

    def unnamed(self, chain: Chain, question: Question) -> Offer | None:
        """The chain as a possible answer, unless its place, head or words make it about another thing."""
        if self.has_parts and self.parts[id(chain.formula.text)] != self.questions.index(question):
            return None
        kind, (topic, _) = self._kind(question), prose.topic(prose.lead_in(chain.formula))
        if topic not in (None, "answer", kind, "P" if kind == "interval" else kind):
            return None
        head = self.letters.side(chain, 0) if len(chain.sides) > 1 else None
        if head is None:
            return None if question.value.is_Integer else Offer(chain, len(chain.sides) - 1, sure=False)
        points = may_name(head, question, self.letters, is_interval=chain.sides[-1].sign == "in")
        return None if points is None else self._ranged(Offer(chain, 1, False, points), question)

    def _kind(self, question: Question) -> str:
        """As `prose.topic` names it."""
        kind, parents = _ALIKE.get(question.kind, question.kind), self.letters.key.parents
        is_new = kind == "p" and question.given and names(question.asked.operands[0]).isdisjoint(parents)
        return "predictive" if is_new and not self.letters.key.model.definitions else kind

    def _offered(self, chain: Chain) -> Iterator[tuple[Question, Offer]]:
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

    def _by_words(self, chain: Chain, *, follows_sign: bool = False) -> Iterator[tuple[Question, Offer]]:
        """A formula with no head of its own, or with one such as μ or `mean`."""
        formula, head = chain.formula, self.letters.side(chain, 0)
        near, said = prose.plain(formula.before), prose.lead_in(formula)
        is_bare, boxed = len(chain.sides) == 1, _is_boxed(chain)
        is_first = self.previous is None or self.previous.formula is not formula
        starts_line = (
            formula.display or not near or bool(re.search(r"\n[^a-z]*(?:\w\))?\W*$", formula.before))
        )
        is_introduced = (
            boxed
            or starts_line
            or follows_sign
            or prose.goes_on(near)
            or prose.introduces(near)
            or self._is_family(chain)
        )
        if is_bare and prose.is_a_chance(formula):
            chances = [question for question in self.questions if question.kind == "P"]
            yield from [(chances[0], Offer(chain, 0, sure=False))] if len(chances) == 1 else ()
        if is_bare and not (is_introduced and prose.ends_clause(formula)):
            return
        if is_bare and prose.goes_on(near) and any(o.chain is self.previous for _, o in self.latest):
            yield from ((question, replace(offer, chain=chain, start=0)) for question, offer in self.latest)
            return
        if (
            self.previous
            and len(self.previous.sides) == 1
            and prose.introduces(near)
            and prose.is_connective(near)
        ):
            subject = self.letters.side(self.previous, 0)
            if isinstance(subject, Quantity):
                namings = ((question, naming(subject, question, self.letters)) for question in self.questions)
                yield from ((question, Offer(chain, 0, *named)) for question, named in namings if named)
                return
        is_letter = not is_bare and head is not None and head.is_Symbol and bool(names(head))
        is_worded = not is_bare and bool(prose.topic(prose.plain(chain.sides[0].text))[0])
        if not (is_first or is_worded or boxed or is_letter) or (chain.aside and not (boxed or is_worded)):
            return
        said = prose.plain(chain.sides[0].text) if is_worded else said if is_first else ""
        kind, is_exact = prose.topic(said)
        start, is_sum = int(is_worded or is_letter), head is not None and not names(head)
        if self._is_family(chain) and "prior" not in said and kind in (None, "p", "answer"):
            for question, offer in self.latest:
                if question.variables:
                    yield question, Offer(chain, start, offer.sure)
                    return
            kind = "p"
        is_stated = is_letter and not self.letters.unknown(head) and not is_worded
        if prose.is_gloss(formula) and is_first and not is_worded and not is_bare:
            return
        fitting = [q for q in self.questions if self._kind(q) == kind]
        if re.search(r"\bmean\b", said) and kind == "E":
            fitting = [q for q in fitting if q.asked.operands[0].is_Symbol]
        if "posterior" not in said and prose.is_of_the_prior(formula) and not self._is_family(chain):
            fitting = [q for q in fitting if not q.given]
        if len(fitting) > 1 and "posterior" in said:
            fitting = [q for q in fitting if q.given]
        part = self.parts[id(formula.text)] if self.has_parts else None
        default = 0 if len(self.questions) == 1 else part
        if len(fitting) > 1 and part is not None:
            fitting, is_exact = [q for q in fitting if q is self.questions[part]], False
        if len(fitting) == 1 and (not is_stated or kind == "mle"):
            # In "for the median, F(m) = 1/2" the formula is still to be solved.
            is_value = start or head is None or not self.letters.unknown(self.letters.translated(head, None))
            sure = is_exact and bool(is_value) and self._goes_without_saying(fitting[0], said, formula)
            yield fitting[0], Offer(chain, start, sure)
        elif (kind == "answer" or (not kind and (boxed or prose.is_connective(said)))) and not is_stated:
            if default is not None:
                is_whole_part = sum(p == part for p in self.parts.values()) == 1 and part is not None
                sure = (boxed or is_exact or self.is_alone or is_whole_part) and (
                    is_bare or is_sum or is_worded
                )
                yield self.questions[default], Offer(chain, start, sure)
            elif is_bare:
                yield from (
                    (q, replace(o, chain=chain, start=0, sure=is_exact and o.sure)) for q, o in self.latest
                )

    def _is_family(self, chain: Chain) -> bool:
        return any(q.variables for q in self.questions) and bool(
            self.letters.laws(chain, chain.sides[-1].text)
        )

    def _goes_without_saying(self, question: Question, said: str, formula: Formula) -> bool:
        """`The mean` can only be this one: of the one variable, or of the posterior if it says so."""
        if question.kind in ("interval", "hdi", "quantile"):
            level = point_of(question.asked)
            wanted = {round(float(level), 9)} if level is not None and level.is_number else set()
            return (stated := prose.levels(formula)) == wanted or (question.kind != "quantile" and not stated)
        if question.given:
            is_of_latest = re.search(r"\b(?:its|has|with)\b", said) and any(q.law for q, _ in self.latest)
            is_updated = "posterior" in said or "predictive" in said or bool(is_of_latest)
            return is_updated and all(part.is_Symbol for part in question.asked.operands[:1])
        is_simple = question.asked.operands[0].is_Symbol and len(self.letters.key.random) == 1
        return is_simple or question.kind in ("mle", "jeffreys")
