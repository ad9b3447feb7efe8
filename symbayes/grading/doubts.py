"""Why an answer that differs from the key may still be what the problem allows, or what the student meant."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import combinations
from typing import Any, NamedTuple

import sympy
from sympy import Basic, Expr, Symbol

from symbayes.algebra.build import substitute
from symbayes.algebra.quantities import quantity
from symbayes.checker.document import Formula
from symbayes.checker.parts import decimals, names
from symbayes.checker.rounding import Rounding
from symbayes.checker.sides import FAILURES
from symbayes.grading.equality import Pair
from symbayes.grading.key import Key, Question
from symbayes.grading.marks import Verdict
from symbayes.grading.prose import is_roughly
from symbayes.numeric.evaluate import evaluate
from symbayes.questions.answer import answer

# A setting, the reading that is not the default, what that means, and the keyword that settles it.
_CONVENTIONS = (
    ("geometric", "trials", "trials are counted", "counts=failures"),
    ("gamma", "scale", "the rate is a scale", "rate="),
)


class Rival(NamedTuple):
    """Another key, for what the problem leaves open, with the verdict on an answer that equals it."""

    question: Question
    verdict: Verdict
    reason: str


@lru_cache(maxsize=256)
def rivals(question: Question, key: Key) -> tuple[Rival, ...]:
    found = []
    for setting, reading, meaning, keyword in _CONVENTIONS:
        change: dict[str, Any] = {setting: reading}
        with suppress(*FAILURES):
            other = key.model_under(replace(key.settings, **change))
            if getattr(key.settings, setting) is None and other.factors != key.model.factors:
                reason = f"it is right if {meaning}; write {keyword} in the problem to rule that out"
                found.append(Rival(Question.of(answer(other, question.asked)), "unchecked", reason))
    if question.kind in ("interval", "hdi"):
        with suppress(*FAILURES):
            kind = "hdi" if question.kind == "interval" else "interval"
            derived = answer(key.model, quantity(kind, *question.asked.operands, given=question.given))
            found.append(Rival(Question.of(derived), "unchecked", "it is another interval of that level"))
    if question.kind == "mle":
        found += _with_others_estimated(question, key)
    return tuple(found)


def _with_others_estimated(question: Question, key: Key) -> Iterator[Rival]:
    """The MLE of σ² is in terms of μ. If that of μ is asked for too, the joint estimate is as good."""
    for s in sorted(question.value.free_symbols, key=str):
        if not any(s in law.letters for law, _ in key.model.factors):
            continue
        with suppress(*FAILURES):
            estimate = answer(key.model, asked := quantity("mle", s), fallback=False).answer
            if isinstance(estimate, Expr) and not estimate.has(*question.asked.operands):
                joint = replace(question, value=substitute(question.value, {s: estimate}))
                if any(other.asked == asked for other in key.questions):
                    yield Rival(joint, "correct", f"it equals the key at the estimate of {s}")
                else:
                    yield Rival(joint, "unchecked", f"it is right if {s} is unknown too")


def excuses(
    pair: Pair, question: Question, key: Key, formula: Formula, guessed: Sequence[Basic]
) -> Iterator[str]:
    """For a pair that fails. The `guessed` are the problem's letters that stand for the student's own."""

    def holds(claimed: Expr) -> bool:
        return pair._replace(claimed=claimed).holds()

    claimed, kind, typed = pair.claimed, question.kind, formula.text.characters
    is_rounded = pair.rounding.approximate or is_roughly(formula)
    letters = [s for s in guessed if s.is_Symbol and claimed.has(s)]
    changes = [{s: 1 / s} for s in letters] + [{s: t, t: s} for s, t in combinations(letters, 2)]
    if any(holds(substitute(claimed, change)) for change in changes):
        yield "it is right if its own letters mean something else"
    is_of_the_prior = question.given and names(claimed) and key.random.isdisjoint(names(claimed))
    if is_of_the_prior and re.search(r"(?i)\b(?:updated|new|posterior param\w+)\b", formula.sentence):
        yield "its letters may stand for the updated parameters"
    for counts in sorted({law.counts for law, _ in key.model.factors if law.counts}):
        if (other := "trials" if counts == "failures" else "failures") in formula.sentence:
            yield f"it may count {other}, where the problem counts {counts}"
    if kind == "fisher" and any(holds(claimed * size) for size in key.samples.values()):
        yield "it is the information in one observation"
    if kind == "normalizer" and holds(1 / claimed):
        yield "it is the reciprocal of the key, which is also called the constant"
    if kind == "kurtosis" and holds(claimed - 3):
        yield "it is the kurtosis, where the key is its excess over 3"
    if kind in ("entropy", "KL") and holds(claimed * sympy.log(2)):
        yield "it is right if it is in bits"
    if kind == "P" and not names(claimed) and "%" not in typed and pair._replace(key=100 * pair.key).holds():
        yield "it is right if it is a percentage"
    is_figure = claimed.is_Rational and pair.key.is_number and is_rounded
    if is_figure and abs(evaluate(claimed / pair.key, {}) - 1) < 0.05:
        yield "it is a rough figure for the key"
    if names(claimed) and is_rounded and not decimals(claimed):
        yield "it is given as an approximation"
    for grouped in re.findall(r"\d+,\d{3}\b", typed.replace("{,}", ",")) if claimed.is_Integer else ():
        if pair._replace(claimed=Symbol(grouped.replace(",", ".")), rounding=Rounding()).holds():
            yield "it is right if its comma is a decimal mark"
    if claimed.has(*question.variables) and any(len(d.name) > 3 for d in decimals(claimed)):
        yield "it differs from the key, perhaps only by rounding"
