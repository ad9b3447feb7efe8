"""One offered answer against the key. It is wrong only if no reading that the text leaves open is right."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import combinations

import sympy
from sympy import Add, Basic, Expr, S, Symbol, Tuple

from symbayes.algebra.build import outermost, power, substitute
from symbayes.algebra.quantities import Quantity
from symbayes.algebra.statistics import Statistic, Total, element
from symbayes.checker.diagnose import mending
from symbayes.checker.intent import CONSTANTS
from symbayes.checker.judge import counterexample
from symbayes.checker.models import POINT
from symbayes.checker.rounding import Agreement, Figure, Rounding, figure
from symbayes.checker.sides import FAILURES, decimals, exactly, function_name, is_decimal, names
from symbayes.checker.trial import Result, Trial
from symbayes.distributions.distribution import Distribution
from symbayes.distributions.regions import everywhere
from symbayes.errors import Error
from symbayes.grading.answers import Offer
from symbayes.grading.key import Key, Question
from symbayes.grading.letters import Letters, renamed, respelt
from symbayes.grading.marks import Likeness, Verdict
from symbayes.numeric.equivalence import compare
from symbayes.numeric.evaluate import evaluate
from symbayes.numeric.verdict import Status
from symbayes.questions.working.naming import with_values

_UP_TO_A_CONSTANT = ("likelihood", "loglikelihood", "jeffreys")
# A keyword, the power of its letter that mends a confusion, and what it was confused with.
_CONFUSED = {
    "rate": (-1, "scale"),
    "scale": (-1, "rate"),
    "sd": (2, "variance"),
    "var": (S.Half, "standard deviation"),
}


@dataclass(frozen=True)
class Judgement:
    """Of side `k` of the offer's chain. It is `unfinished` if it only restates or sets up the question."""

    verdict: Verdict
    reason: str
    offer: Offer
    k: int
    read_as: str | None = None
    unfinished: bool = False
    failed: Trial | None = None
    part: str = ""
    mistake: str = ""
    meaning: Basic = S.Zero
    is_rough: bool = False
    law: Distribution | None = None


def judge(offer: Offer, question: Question, letters: Letters) -> Judgement:
    """The last side, or the one before if the last puts in numbers of its own or rounds very roughly."""
    *earlier, last = range(offer.start, len(offer.chain.sides))
    found = _Comparison(offer, last, question, letters).judgement()
    if earlier and found.is_rough:
        before = _Comparison(offer, earlier[-1], question, letters).judgement()
        found = found if before.unfinished or before.verdict == "unchecked" else before
    if names(found.meaning) and re.search(r"\\text\w*\{\s*or\b", offer.chain.formula.text.characters):
        return replace(found, verdict="unchecked", reason="it offers alternatives")
    if found.verdict == "wrong" and not offer.sure:
        reason = "this differs from the key, but may not be meant as the answer"
        return replace(found, verdict="unchecked", reason=reason)
    if found.verdict == "wrong" and not (
        question.derivation.verified or question.value.has(sympy.Float) or question.value.is_infinite
    ):
        return replace(
            found, verdict="unchecked", reason="this differs from a key that could not be confirmed"
        )
    return found


class _Comparison:
    def __init__(self, offer: Offer, k: int, question: Question, letters: Letters) -> None:
        self.offer, self.k, self.question, self.letters = offer, k, question, letters
        self.chain, self.text = offer.chain, offer.chain.sides[k].text
        self.language = letters.language(self.chain)
        self.guessed: dict[str, Basic] = {}

    def _found(self, verdict: Verdict, reason: str, **more: object) -> Judgement:
        return replace(Judgement(verdict, reason, self.offer, self.k), **more)  # type: ignore[arg-type]

    def judgement(self) -> Judgement:
        try:
            has_point = any(node.kind == "given" for node in self.language.tree(self.text).walk())
            if (
                self.question.variables
                and not has_point
                and (laws := self.letters.laws(self.chain, self.text))
            ):
                return self._family(laws)
            if isinstance(self.question.value, Tuple):
                ends = self.language.tree(self.text).children
                return self._components(self.question.value, [self.language.first(end.typed) for end in ends])
            return self._formula()
        except FAILURES as failure:
            why = f": {failure}".partition("\n")[0] if isinstance(failure, Error) else ""
            return self._found("unchecked", f"the answer could not be read{why}".rstrip("."))

    def _own(self, expr: Basic) -> Basic:
        """In the problem's letters, with its data."""
        known = renamed(self.letters.translated(expr, self.chain, self.offer.letters), self.offer.letters)
        self.guessed |= self.letters.guesses(known)
        known = substitute(renamed(known, self.guessed), self.letters.key.model.values)
        return self.letters.observed(known)

    def _written(self, expr: Basic) -> str:
        return self.question.shown(expr)

    def _formula(self) -> Judgement:
        """Where the reach of a sum is in doubt, only the likeliest reading can confirm."""
        first = self.language.first(self.text)
        found = self._expression(first)
        is_settled = found.verdict == "correct" or not all(map(function_name, first.atoms(Quantity)))
        for other in () if is_settled else self.language.meanings(self.text):
            if other != first and not other.has(Quantity):
                again = self._expression(other)
                if found.unfinished or (
                    again.verdict == "correct" and other.atoms(Statistic) == first.atoms(Statistic)
                ):
                    found = again
                elif again.verdict == "correct":
                    return replace(again, verdict="unchecked", reason="it is right under one reading only")
        return found

    def _expression(self, typed: Expr) -> Judgement:
        question, claimed = self.question, self._own(typed)
        is_kernel = any(side.sign == "∝" for side in self.chain.sides[: self.k + 1])
        is_free = question.kind in _UP_TO_A_CONSTANT or (bool(question.given) and bool(question.variables))
        if is_free and (constants := set(self.letters.unknown(claimed)) & CONSTANTS):
            claimed, is_kernel = renamed(claimed, dict.fromkeys(constants, S.One)), True
        open_sums = (
            s for s in claimed.atoms(sympy.Sum) if not all(end.is_Integer for end in s.limits[0][1:])
        )
        is_open = claimed.has(sympy.Integral, sympy.Derivative, sympy.Limit, sympy.Subs) or any(open_sums)
        if claimed.has(Quantity) or (is_open and not question.value.has(sympy.Integral, sympy.Sum)):
            return self._found("unchecked", "the working stops before an answer", unfinished=True)
        if (x := question.point) is not None and question.value.has(x) and not claimed.has(x):
            # A number is most likely the value outside the support.
            return self._found("unchecked", f"it is not a function of {x}", unfinished=not names(claimed))
        if is_kernel and not is_free:
            return self._found("unchecked", "it is given only up to a constant", unfinished=True)
        varied = tuple(x.name for x in question.variables or question.asked.operands) if is_free else ()
        is_proportional = is_kernel or question.kind in _UP_TO_A_CONSTANT
        found = self._compared(question.value, claimed, self.text, varied if is_proportional else ())
        if found.verdict == "wrong" and varied and not is_proportional:
            # Students write = for ∝, but a constant that is written out must be the right one.
            has_constant = claimed.as_independent(*question.variables, as_Add=False)[0] != 1
            if self._compared(question.value, claimed, "", varied).verdict == "correct":
                reason = "the kernel is right, but its constant is missing"
                constant = replace(found, mistake="the kernel is right, and the constant is not")
                found = constant if has_constant else self._found("unchecked", reason)
        prefix = "∝ " * (is_proportional and bool(varied))
        return replace(found, read_as=prefix + self._written(claimed), meaning=claimed)

    def _family(self, laws: Sequence[Distribution]) -> Judgement:
        """The problem's convention and the usual one can confirm. Another can only raise a doubt."""
        stated = {
            a.keyword
            for d, _ in self.letters.key.model.factors
            for a in d.arguments[-1:]
            if d.name == laws[0].name
        }
        judged = []
        for k, law in enumerate(laws):
            found = self._law(law)
            if found.verdict == "correct" and (not k or law.arguments[-1].keyword in stated):
                return found
            reason = "it is right only in a parameterisation that is not stated"
            judged.append(
                replace(found, verdict="unchecked", reason=reason) if found.verdict == "correct" else found
            )
        return next((found for found in judged if found.verdict != "wrong"), judged[0])

    def _law(self, law: Distribution) -> Judgement:
        key, (x,) = self.question.law, self.question.variables
        typed = Tuple(*(value for _, value in law.arguments))
        density = substitute(self._own(Tuple(everywhere(law.pieces, law.variables), typed))[0], {POINT: x})
        if key and (expected := respelt(key, law)):
            found = self._components(expected, typed, [keyword for keyword, _ in law.arguments])
        else:
            found = self._compared(
                self.question.value, density, "", [x.name] * (self.question.kind in _UP_TO_A_CONSTANT)
            )
            ends = Tuple(*self._own(Tuple(*law.support[:2])))
            if key and found.verdict == "correct" and (*ends, law.support.discrete) != tuple(key.support):
                found = self._found("unchecked", "the density is right, but perhaps not the support")
        values = self._own(typed)
        own = with_values(
            law,
            {POINT: x, **{s: exactly(self._own(s)) for s in (*law.letters, *outermost(Statistic, typed))}},
        )
        pairs = zip(law.arguments, values, strict=True)
        arguments = ", ".join(f"{keyword} = {self._written(value)}" for (keyword, _), value in pairs)
        return replace(found, read_as=f"{law.name}({arguments})", meaning=density, law=own)

    def _components(
        self, expected: Sequence[Expr], typed: Sequence[Expr], called: Sequence[str] = ()
    ) -> Judgement:
        """The arguments of a family, or the ends of an interval."""
        claimed = self._own(Tuple(*typed))
        found = [self._component(*pair) for pair in zip(expected, claimed, strict=True)]
        worst = max(
            range(len(found)), key=lambda k: ("correct", "unchecked", "wrong").index(found[k].verdict)
        )
        about = f"the argument {called[worst]}" if called else f"the {('lower', 'upper')[worst]} end"
        crossed = (self._component(*pair).verdict for pair in zip(expected, claimed[::-1], strict=True))
        mistake = "the two are swapped" * (bool(found[worst].failed) and set(crossed) == {"correct"})
        return replace(
            found[worst],
            part=about,
            mistake=mistake,
            read_as=self._written(claimed),
            meaning=claimed,
            is_rough=False,
        )

    def _component(self, expected: Expr, claimed: Expr) -> Judgement:
        """A variance that is written 2.25² was rounded as its root."""
        if claimed.is_Pow and claimed.exp == 2 and is_decimal(claimed.base):
            expected, claimed = power(expected, S.Half), claimed.base
        return self._compared(
            expected, claimed, str(claimed) * (claimed.is_Integer or is_decimal(claimed)), ()
        )

    def _compared(self, expected: Expr, claimed: Expr, text: str, varied: Sequence[str]) -> Judgement:
        if strange := self.letters.unknown(claimed) and sorted(
            names(claimed) - names(expected) - self.letters.key.letters
        ):
            return self._found("unchecked", f"nothing says what {', '.join(strange[:4])} stands for")
        allowed = names(Tuple(self.question.value, *self.question.given, *self.question.variables))
        if left_in := sorted((names(claimed) & self.letters.key.random) - allowed):
            return self._found("unchecked", f"it still depends on {', '.join(left_in)}", unfinished=True)
        if {expected, claimed} & {S.Infinity, S.NegativeInfinity}:
            return (
                self._found("correct", "it equals the key")
                if expected == claimed
                else self._found("wrong", "it differs from the key")
            )
        if names(expected) and not names(claimed) and decimals(claimed):
            return self._found("unchecked", "it is a number where a formula is asked for", is_rough=True)
        shown: Figure | None = figure(self.language.tree(text)) if text else None
        rounding = Rounding(result=shown, approximate=self.chain.sides[self.k].sign == "≈", drift=0.01)
        shifted = self.question.kind == "loglikelihood"
        trial = Trial(expected, claimed, self.question.facts, varied, shifted, rounding=rounding)
        result = trial.run(patience=4)
        rounded = [values for values in trial.seen if values.agreement is not Agreement.EXACT]
        if result is Result.HOLDS and not rounded:
            # A trial takes letters to be positive, as people do.
            is_signed = claimed.has(sympy.Abs) != expected.has(sympy.Abs) and not varied
            if (
                is_signed
                and compare(expected, exactly(claimed), self.question.facts).status is Status.REFUTED
            ):
                return self._found("unchecked", "it equals the key only where its letters are positive")
            return self._found(
                "correct", "it equals the key" if not varied else "it is proportional to the key"
            )
        if result is Result.HOLDS and not names(claimed):
            if shown and abs(rounded[0].right) < 9.99 * shown.unit:
                return self._found("unchecked", "it agrees with the key to one digit only", is_rough=True)
            return self._found("correct", "it is the key, rounded")
        if result in (Result.HOLDS, Result.NEARLY):
            return self._found(
                "unchecked", "it is close to the key; digits may have been lost", is_rough=True
            )
        if result is not Result.FAILS or not trial.counterexample():
            return self._found("unchecked", "it could not be compared with the key")
        if excuse := next(self._excuses(trial), None):
            return self._found("unchecked", excuse, is_rough=not names(claimed))
        return self._found(
            "wrong",
            "it differs from the key",
            failed=trial,
            is_rough=bool(names(expected)) > bool(names(claimed)),
        )

    def _excuses(self, trial: Trial) -> Iterator[str]:
        def holds(claimed: Expr) -> bool:
            return replace(trial, right=claimed, seen=[]).run() in (Result.HOLDS, Result.NEARLY)

        claimed, key = trial.right, self.letters.key
        guessed = [
            s
            for s in (*self.guessed.values(), *self.letters.restated.values())
            if s.is_Symbol and claimed.has(s)
        ]
        doubts = [{s: 1 / s} for s in guessed] + [{s: t, t: s} for s, t in combinations(guessed, 2)]
        if any(holds(substitute(claimed, doubt)) for doubt in doubts):
            yield "it is right if its own letters mean something else"
        if self.question.kind == "fisher" and any(holds(claimed * size) for size in key.samples.values()):
            yield "it is the information in one observation"
        for counts in {law.counts for law, _ in key.model.factors} - {None}:
            if (other := {"failures": "trials"}.get(counts or "", "failures")) in self.chain.formula.sentence:
                yield f"it may count {other}, where the problem counts {counts}"
        if self.question.kind == "normalizer" and holds(1 / claimed):
            yield "it is the reciprocal of the key, which is also called the constant"
        if self.question.kind == "P" and not names(claimed) and "%" not in self.text and holds(claimed / 100):
            yield "it is right if it is a percentage"
        if claimed.has(*self.question.variables) and any(len(d.name) > 3 for d in decimals(claimed)):
            yield "it differs from the key, perhaps only by rounding"


def diagnosis(found: Judgement, key: Key) -> tuple[str | None, str | None]:
    """For a wrong answer, the mistake's name if one edit mends it, and a counterexample."""
    if (trial := found.failed) is None:
        return None, None
    mistake = found.mistake or _confusion(trial, key) or str(mending(trial) or "")
    example = str(counterexample(values, trial)) if (values := trial.counterexample()) else ""
    example = re.sub(r"the right(?: side)?", "this answer", example.replace("the left side", "the key"))
    if found.part:
        return mistake or f"{found.part} is wrong", f"for {found.part}, {example}"
    return mistake or None, example or None


def _confusion(trial: Trial, key: Key) -> str | None:
    for keyword, s in (a for law, _ in key.model.factors for a in law.arguments if a.keyword in _CONFUSED):
        exponent, other = _CONFUSED[keyword]
        if s.is_Symbol and trial.is_mended_by(trial.left, substitute(trial.right, {s: s**exponent})):
            return f"the {keyword} {key.questions[0].shown(s)} is used as a {other}"
    return None


def likeness(found: Judgement, question: Question, letters: Letters) -> Likeness | None:
    """The answer's values at points that depend on the problem alone; for a density, their ratios."""
    key, meaning = letters.key, found.meaning
    parts = meaning if isinstance(meaning, Tuple) else (meaning,)
    if not any(map(names, parts)):
        shown = found.failed.rounding.result if found.failed else None
        with suppress(*FAILURES):
            values = tuple(float(evaluate(exactly(part), {})) for part in parts)
            return Likeness(values, shown.unit if shown and decimals(*parts) else 0)
    free = (s for s in key.model.order if s not in key.model.values and s.name not in key.samples)
    totals = (Total(element(name, "i"), Symbol("i"), size) for name, size in key.samples.items())
    probe = Add(
        question.value, *(s**2 for s in free if "[" not in s.name and s.name != "i"), *totals, evaluate=False
    )
    varied = tuple(x.name for x in question.variables) if question.given else ()
    points = Trial(probe, probe, question.facts, varied)
    points.run()
    with suppress(*FAILURES, LookupError):
        trials = [Trial(exactly(part), exactly(part), varied=varied) for part in parts]
        at = [trial.at(values.sample) for trial in trials for values in points.seen]
        return Likeness(tuple(values.right for values in at if values)) if at and all(at) else None
    return None
