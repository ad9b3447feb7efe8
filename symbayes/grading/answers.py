"""Find where a submission offers an answer to each question. Nothing here looks at whether it is right."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from sympy import Basic

from symbayes.algebra.quantities import Quantity
from symbayes.checker.chains import Chain, chains
from symbayes.checker.document import Formula
from symbayes.checker.intent import is_denied
from symbayes.checker.macros import Text
from symbayes.checker.sides import FAILURES, names
from symbayes.distributions import family as families
from symbayes.grading import prose
from symbayes.grading.heads import naming
from symbayes.grading.key import Question
from symbayes.grading.letters import Letters

_SIGNS = {"", "=", ":=", "≈", "∝", "~", "in"}
_BOXED = re.compile(r"\\(?:boxed|fbox)\b")
_ALIKE = {"hdi": "interval", "normalizer": "value", "pdf": "p"}


@dataclass(frozen=True)
class Offer:
    """The sides of a chain from `start` on. It can be wrong only if `sure` to be meant as the answer."""

    chain: Chain
    start: int
    sure: bool
    letters: dict[str, Basic] = field(default_factory=dict)

    @property
    def is_final(self) -> bool:
        return _is_boxed(self.chain) or prose.is_correction(self.chain.formula)


def _is_boxed(chain: Chain) -> bool:
    """A box round a whole equation is gone from its sides."""
    typed = chain.formula.text.characters
    opened = (typed[box.end() :].lstrip("{ \n") for box in _BOXED.finditer(typed))
    return bool(_BOXED.search(chain.text)) or any(inside.startswith(chain.sides[0].text) for inside in opened)


def all_chains(formulas: Sequence[Formula]) -> list[Chain]:
    """Also each formula with no relation, as a chain of one side, and each family that is given in words."""
    by_formula: dict[int, list[Chain]] = {}
    for chain in chains(formulas):
        by_formula.setdefault(id(chain.formula), []).append(chain)
    found: list[Chain] = []
    for k, formula in enumerate(formulas):
        own, text = by_formula.get(id(formula), []), formula.text
        if not own and text.lines and not re.search(r"[=∝≈]|\\(?:approx|propto)", text.characters):
            headed = replace(formula, text=Text.joined([Text("_ = ", text.lines[:1] * 4), text]))
            own = [
                Chain(formula, [c.sides[1]._replace(sign="")])
                for c in chains([headed])[:1]
                if len(c.sides) == 2
            ]
        found += own
        if k and own and (spoken := _in_words(formulas[k - 1], formula, found)):
            found.append(spoken)
    return found


def _in_words(first: Formula, second: Formula, found: Sequence[Chain]) -> Chain | None:
    """`a gamma distribution with shape $a + y$ and rate $b + n$` is Gamma(a + y, rate = b + n)."""
    said, between = prose.plain(first.before), prose.plain(second.before)
    family = re.search(
        r"(inverse.gamma|negative binomial|\w+)(?: distribution| density)?,? with\b[a-z ]*$", said
    )
    keyword = re.fullmatch(r"(?:and|,)[a-z ,]{0,40}", between)
    values = [c.sides[-1] for c in found[-2:] if c.formula is first or c.formula is second]
    if not (
        family and keyword and len(values) == 2 and (known := families.find(re.sub(r"\W", "", family[1])))
    ):
        return None
    if "mean" in said[family.start() :] and known.name != "Normal":
        return None
    spread = prose.spread_named(between)
    name = rf"\text{{{known.name}}}" if first.latex else known.name
    typed = f"{name}({values[0].text}, {f'{spread}=' if spread else ''}{values[1].text})"
    return Chain(
        replace(first, before=said[: family.start()] or "is", sentence=said[: family.start()]),
        [values[0]._replace(text=typed, sign="")],
    )


class Finder:
    """`offers` are for each question, in order. The `latest` are of the last chain with a subject."""

    def __init__(self, formulas: Sequence[Formula], found: Sequence[Chain], letters: Letters) -> None:
        self.letters, self.questions = letters, letters.key.questions
        self.offers: dict[Question, list[Offer]] = {question: [] for question in self.questions}
        self.parts: dict[int, int | None] = {}
        part = None
        for formula in formulas:
            part = self.parts[id(formula.text)] = prose.part_after(formula.before, part)
        self.has_parts = set(self.parts.values()) - {None} == set(range(len(self.questions)))
        self.is_alone = len(found) == 1 and prose.is_connective(prose.plain(formulas[0].before))
        has_strayed = False
        self.previous: Chain | None = None
        self.latest: list[tuple[Question, Offer]] = []
        for chain in found:
            if all(side.sign in _SIGNS for side in chain.sides):
                offered = list(self._offered(chain))
                is_disowned = is_denied(chain) and not prose.is_correction(chain.formula)
                is_disowned |= prose.is_cut_short(chain.formula)
                if is_disowned or prose.is_remark(chain.formula, letters.key.parameters):
                    offered = []
                if chain.sides[-1].sign == "~" and not offered:
                    has_strayed = letters.contradicts(chain, has_strayed)
                for question, offer in offered:
                    self.offers[question].append(replace(offer, sure=offer.sure and not has_strayed))
                is_working = len(chain.sides) > 1 and isinstance(letters.side(chain, 0), Quantity)
                self.latest = offered if offered or is_working else self.latest
            self.previous = chain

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
        if not (is_first or is_worded or boxed or is_letter) or (chain.aside and not boxed):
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
        if re.search(r"\b(?:where|let|with|since|define)\W*$", said) and not is_bare:
            return
        fitting = [q for q in self.questions if _ALIKE.get(q.kind, q.kind) == kind]
        if len(fitting) > 1 and "posterior" in said:
            fitting = [q for q in fitting if q.given]
        part = self.parts[id(formula.text)] if self.has_parts else None
        default = 0 if len(self.questions) == 1 else part
        if len(fitting) > 1 and part is not None:
            fitting, is_exact = [q for q in fitting if q is self.questions[part]], False
        if len(fitting) == 1 and (not is_stated or kind == "mle"):
            yield fitting[0], Offer(chain, start, is_exact and self._goes_without_saying(fitting[0], said))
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

    def _goes_without_saying(self, question: Question, said: str) -> bool:
        """`The mean` can only be this one: of the one variable, or of the posterior if it says so."""
        if question.given:
            return "posterior" in said and all(part.is_Symbol for part in question.asked.operands[:1])
        is_simple = question.asked.operands[0].is_Symbol and len(self.letters.key.random) == 1
        return is_simple or question.kind in ("mle", "jeffreys")
