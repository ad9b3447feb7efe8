"""Which of the formulas that might answer a question is the one that the student stands by."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import replace

from symbayes.checker.chains import Chain
from symbayes.checker.parts import names
from symbayes.grading.answers import Finder
from symbayes.grading.comparing import Judgement
from symbayes.grading.judging import judge
from symbayes.grading.key import Key, Question
from symbayes.grading.prose import is_connective, plain


def judged_offers(finder: Finder) -> Mapping[Question, Sequence[Judgement]]:
    """In the order of the text. Where nothing is sure to be the answer, a formula with no name may be it."""
    letters = finder.letters
    found = {q: [judge(offer, q, letters) for offer in offers] for q, offers in finder.offers.items()}
    taken = {j.offer.chain for own in found.values() for j in own if j.verdict == "correct"}
    unanswered = [q for q, own in found.items() if not any(j.offer.sure and not j.unfinished for j in own)]
    telling = [q for q in unanswered if finder.parts or _is_telling(q, letters.key)]
    for question, match in _unnamed(finder, telling, taken):
        found[question] = sorted((*found[question], match), key=lambda j: letters.place(j.offer.chain))
    return found


def _is_telling(question: Question, key: Key) -> bool:
    """Whether a formula that equals the key can hardly be there for another reason."""
    value = question.value
    stated = {
        *key.model.spellings,
        *(argument for law, _ in key.model.factors for _, argument in law.arguments),
    }
    is_plain = value.is_Symbol or (value.is_Rational and value.q <= 12) or value in stated
    is_shared = any(other.value == value for other in key.questions if other is not question)
    return question.kind == "mle" or not (is_plain or is_shared)


def _unnamed(
    finder: Finder, questions: Sequence[Question], taken: Set[Chain]
) -> Iterator[tuple[Question, Judgement]]:
    """Formulas that equal a key and end a passage, or that only other answers follow."""
    for passage in finder.passages if questions else ():
        for chain in (chain for chain in reversed(passage) if chain not in taken):
            offers = ((q, offer) for q in questions if (offer := finder.unnamed(chain, q)))
            judgements = ((q, judge(offer, q, finder.letters)) for q, offer in offers)
            if not (matches := [(q, found) for q, found in judgements if found.verdict == "correct"]):
                break
            yield from matches


def final(judgements: Sequence[Judgement]) -> Judgement | None:
    """The last answer counts, unless the submission leaves a doubt about which it stands by."""
    finished = [found for found in judgements if not found.unfinished]
    # A rough figure, or one from a simulation, does not take back the exact one.
    while len(finished) > 1 and _is_rougher(finished[-1], finished[:-1]):
        finished.pop()
    sure = [k for k, found in enumerate(finished) if found.offer.sure]
    if not sure:
        return next(reversed(finished or judgements), None)
    at = max(sure, key=lambda k: (finished[k].offer.is_final, k))
    last = finished[at]
    for k, other in enumerate(finished):
        is_rival = other.verdict != last.verdict and (other.verdict != "unchecked" or bool(other.failed))
        if is_rival and last.verdict != "unchecked" and _stands_beside(other, last, k - at):
            line = other.offer.chain.sides[other.k].line
            return replace(last, verdict="unchecked", reason=f"there is a different answer at line {line}")
    return last


def _is_rougher(last: Judgement, earlier: Sequence[Judgement]) -> bool:
    is_rough = last.is_rough and last.verdict == "unchecked" and not last.offer.is_final
    return is_rough and any(found.verdict == "correct" for found in earlier)


def _stands_beside(other: Judgement, last: Judgement, distance: int) -> bool:
    """Whether the other answer, so many places after the last sure one, has not been given up for it."""
    mine, its = last.offer.chain.formula, other.offer.chain.formula
    if abs(distance) == 1 and "or" in plain((its if distance > 0 else mine).before).split()[:2]:
        return True
    if distance > 0 and (other.verdict == "correct" or other.offer.is_final or other.offer.sure):
        return True
    is_narrower = distance < 0 and other.verdict == "correct" and not _concludes(other, last)
    return not last.offer.is_final and (is_narrower or mine.file != its.file)


def _concludes(earlier: Judgement, later: Judgement) -> bool:
    """Whether the later follows straight on, and is not about something else, such as a special case."""
    first, second = earlier.offer.chain.formula, later.offer.chain.formula
    if (earlier.read_as or "").startswith("∝") and not (later.read_as or "").startswith("∝"):
        return True
    is_next = first is second or first.after == second.before
    return is_next and is_connective(plain(second.before)) and names(earlier.meaning) <= names(later.meaning)
