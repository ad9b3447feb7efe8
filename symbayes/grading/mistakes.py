"""What is wrong with a wrong answer, and which wrong answers are the same."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from sympy import Add, And, Basic, Expr, Rel, S, Symbol, Tuple

from symbayes.algebra.build import substitute
from symbayes.algebra.quantities import Quantity, quantity
from symbayes.algebra.statistics import Total, element
from symbayes.checker.diagnose import mending
from symbayes.checker.judge import counterexample
from symbayes.checker.parts import decimals, exactly, names
from symbayes.checker.sides import FAILURES
from symbayes.checker.trial import Sample, Trial
from symbayes.grading.comparing import Judgement
from symbayes.grading.equality import Pair
from symbayes.grading.key import Key, Question
from symbayes.grading.marks import Likeness
from symbayes.numeric.evaluate import evaluate
from symbayes.questions.answer import answer

# A keyword, the power of its letter that mends a confusion, and what it was confused with.
_CONFUSED = {
    "rate": (-1, "scale"),
    "scale": (-1, "rate"),
    "sd": (2, "variance"),
    "var": (S.Half, "standard deviation"),
}
_TAKEN_FOR = {"Var": ("SD",), "SD": ("Var",), "E": ("mode",), "mode": ("E",), "median": ("E",)}
_NAMES = {"E": "mean", "Var": "variance", "SD": "standard deviation", "mode": "mode"}
_OTHER_END = {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}


def diagnosis(found: Judgement, question: Question, key: Key) -> tuple[str | None, str | None]:
    """The mistake's name, if the answer is another quantity or one edit mends it; and a counterexample."""
    if found.failed is None:
        return None, None
    edit, example = _diagnosed(found.failed, key)
    if found.part:
        return found.mistake or edit or f"{found.part} is wrong", f"for {found.part}, {example}"
    other = (words for value, words in _neighbours(question, key) if found.failed._replace(key=value).holds())
    return found.mistake or next(other, edit) or None, example or None


@lru_cache(maxsize=256)
def _neighbours(question: Question, key: Key) -> list[tuple[Expr, str]]:
    """The quantities that this one is often confused with, by value, each with the name of that mistake."""
    found = []
    for asked, words in _confusions(question) if question.kind and not question.variables else ():
        with suppress(*FAILURES):
            value = answer(key.model, asked, check=False, fallback=False).answer
            found += [(value, words)] if isinstance(value, Expr) else []
    return found


def _confusions(question: Question) -> Iterator[tuple[Expr, str]]:
    kind, operands, given = question.kind, question.asked.operands, question.given
    subject = operands[0]

    def of(kind: str, *operands: Basic) -> Quantity:
        return quantity(kind, *operands, given=given)

    if kind == "P" and given:
        yield quantity("P", And(*given), given=[subject]), "it is the probability with the bar reversed"
        yield (
            quantity("P", And(subject, *given)),
            "it is the probability of both, and is not divided by that of the condition",
        )
    if given:
        yield quantity(kind, *operands), "it ignores what is given"
    if kind in ("P", "cdf", "sf"):
        yield 1 - question.asked, "it is the probability of the complement"
    if kind == "P" and subject.is_Relational and subject.rel_op in _OTHER_END:
        yield (
            of("P", Rel(*subject.args, _OTHER_END[subject.rel_op])),
            "the value at the end is on the wrong side",
        )
    if kind == "Var":
        yield of("E", subject**2), "it is the second moment; the square of the mean is not taken away"
    if kind == "E" and len(subject.free_symbols) == 1 and not subject.is_Symbol:
        (x,) = subject.free_symbols
        yield (
            substitute(subject, {x: of("E", x)}),
            "it is the function of the mean, not the mean of the function",
        )
    for other in _TAKEN_FOR.get(kind, ()):
        yield of(other, subject), f"it is the {_NAMES[other]}"


@lru_cache(maxsize=1024)
def _diagnosed(pair: Pair, key: Key) -> tuple[str, str]:
    trial, _ = pair.tried()
    example = str(counterexample(values, trial)) if (values := trial.counterexample()) else ""
    example = re.sub(r"the right(?: side)?", "this answer", example.replace("the left side", "the key"))
    # The last digit of a number says nothing of how near its reciprocal, or its tenth, need be.
    trial.rounding = replace(trial.rounding, result=None)
    return _confusion(trial, key) or str(mending(trial) or ""), example


def _confusion(trial: Trial, key: Key) -> str | None:
    for keyword, s in (a for law, _ in key.model.factors for a in law.arguments if a.keyword in _CONFUSED):
        exponent, other = _CONFUSED[keyword]
        if s.is_Symbol and trial.is_mended_by(trial.left, substitute(trial.right, {s: s**exponent})):
            return f"the {keyword} {key.questions[0].shown(s)} is used as a {other}"
    return None


def likeness(found: Judgement, question: Question, key: Key) -> Likeness | None:
    """The answer's values at points that depend on the problem alone; for a density, their ratios."""
    parts = tuple(found.meaning) if isinstance(found.meaning, Tuple) else (found.meaning,)
    if not any(map(names, parts)):
        shown = found.failed.rounding.result if found.failed else None
        with suppress(*FAILURES):
            values = tuple(float(evaluate(exactly(part), {})) for part in parts)
            return Likeness(values, shown.unit if shown and decimals(*parts) else 0)
    return _fingerprint(parts, question, key)


@lru_cache(maxsize=1024)
def _fingerprint(parts: tuple[Basic, ...], question: Question, key: Key) -> Likeness | None:
    varied = tuple(x.name for x in question.variables) if question.given else ()
    with suppress(*FAILURES):
        trials = [Trial(exactly(part), exactly(part), varied=varied) for part in parts]
        at = [trial.at(sample) for trial in trials for sample in _samples(question, key, varied)]
        return Likeness(tuple(values.right for values in at if values)) if at and all(at) else None
    return None


@lru_cache(maxsize=64)
def _samples(question: Question, key: Key, varied: tuple[str, ...]) -> list[Sample]:
    """Points with a value for every letter of the problem, even for those that the key does without."""
    free = (s for s in key.model.order if s not in key.model.values and s.name not in key.samples)
    squares = (s**2 for s in free if "[" not in s.name and s.name != "i")
    totals = (Total(element(name, "i"), Symbol("i"), size) for name, size in key.samples.items())
    probe = Add(question.value, *squares, *totals, evaluate=False)
    return [values.sample for values in Pair(probe, probe, question.facts, varied).tried()[0].seen]
