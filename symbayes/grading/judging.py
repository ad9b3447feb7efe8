"""The verdict on one offer. It is wrong only if no reading that is left open is right."""

from __future__ import annotations

import re
from dataclasses import replace

from symbayes.checker.parts import names
from symbayes.grading.comparing import Comparison, Judgement
from symbayes.grading.doubts import rivals
from symbayes.grading.key import Question
from symbayes.grading.letters import Letters
from symbayes.grading.offers import Offer


def judge(offer: Offer, question: Question, letters: Letters) -> Judgement:
    found = _with_updates(offer, question, letters)
    for rival in rivals(question, letters.key) if found.verdict == "wrong" and offer.sure else ():
        again = _with_updates(offer, rival.question, letters)
        if again.verdict == "correct":
            return replace(again, verdict=rival.verdict, reason=rival.reason)
        if again.verdict == "unchecked":
            return again
    if names(found.meaning) and re.search(r"\\text\w*\{\s*or\b", offer.chain.formula.text.characters):
        return found.doubted("it offers alternatives")
    if found.verdict != "wrong":
        return found
    if _runs_on(offer, question, letters):
        return found.doubted("it is right if the next statement starts without a comma")
    if _ends_in_prose(offer, question, letters):
        return found.doubted("it is right if its ! or its dash is punctuation")
    if not offer.sure:
        return found.doubted("this differs from the key, but may not be meant as the answer")
    return (
        found
        if question.is_reliable
        else found.doubted("this differs from a key that could not be confirmed")
    )


def _with_updates(offer: Offer, question: Question, letters: Letters) -> Judgement:
    """After a = a + y the letter has two meanings. The later counts if it is right, or alone has the data."""
    found = _last_side(offer, question, letters)
    if found.verdict == "correct" or not letters.updates:
        return found
    again = _last_side(offer, question, letters.updated())
    lacks_data = letters.key.random.isdisjoint(names(found.meaning) - names(*question.variables))
    return again if again.verdict == "correct" or (question.given and lacks_data) else found


def _last_side(offer: Offer, question: Question, letters: Letters) -> Judgement:
    """Or the one before, if the last puts in numbers of its own or rounds very roughly."""
    *earlier, last = range(offer.start, len(offer.chain.sides))
    found = Comparison(offer, last, question, letters).judgement()
    if earlier and found.is_rough:
        before = Comparison(offer, earlier[-1], question, letters).judgement()
        return found if before.unfinished or before.verdict == "unchecked" else before
    return found


def _runs_on(offer: Offer, question: Question, letters: Letters) -> bool:
    """As `E(X) = 2 Var(X) = 4` does, where the mean is 2."""
    sides = offer.chain.sides
    for k in range(offer.start, len(sides) - 1):
        if cut := re.fullmatch(r"(.*\S) \\?[A-Za-z_{}]+[(\[].*[)\]]", sides[k].text):
            # A word of another language may stand between the two.
            first = re.sub(r" [a-z]{1,3}$", "", cut[1]) if re.match(r"[-\d.]", cut[1]) else cut[1]
            return _is_right_ending_in(first, k, offer, question, letters)
    return False


def _ends_in_prose(offer: Offer, question: Question, letters: Letters) -> bool:
    """As "E(X) = 3!" does, and "E(X) = 3 - 3 of the 12 fail"."""
    sides = offer.chain.sides
    ending = r"!|\s[-–—]\s.*" if re.match(r" *[a-z]", offer.chain.formula.after) else "!"
    cut = re.fullmatch(rf"(.*?\S) ?(?:{ending})", sides[-1].text)
    return cut is not None and _is_right_ending_in(cut[1], len(sides) - 1, offer, question, letters)


def _is_right_ending_in(text: str, k: int, offer: Offer, question: Question, letters: Letters) -> bool:
    """With this text for side k, and no side after it."""
    sides = offer.chain.sides
    shorter = replace(offer.chain, sides=[*sides[:k], sides[k]._replace(text=text)])
    return _last_side(replace(offer, chain=shorter), question, letters).verdict == "correct"
