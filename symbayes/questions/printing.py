"""One or more derivations as text, LaTeX or Markdown."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, reduce
from itertools import chain, repeat
from typing import TYPE_CHECKING

from sympy import Basic

from symbayes.algebra.contents import holds
from symbayes.algebra.facts import Facts
from symbayes.algebra.quantities import Quantity, point_of
from symbayes.display.render import formula, render
from symbayes.display.step import Chain, Display, Prose, Step, Voice, listed, say
from symbayes.display.style import Style
from symbayes.display.tree import Equation, Within, expression
from symbayes.distributions.describe import describe
from symbayes.distributions.distribution import Distribution
from symbayes.distributions.regions import everywhere
from symbayes.numeric.verdict import Status
from symbayes.questions.working.conclusion import stated_value

if TYPE_CHECKING:
    from symbayes.questions.derivation import Derivation

# The verdict is for whoever pastes the working, so in a document it is a comment.
_REMARK = {"text": "\n{}", "latex": "% {}", "markdown": "\n<!-- {} -->"}
_READING = ", the second argument being the variance"


def together(
    derivations: Sequence[Derivation],
    format: str,
    *,
    result_only: bool = False,
    brief: bool = False,
    style: Style | None = None,
) -> str:
    """Several answers about one model, with what they share said once, and what the cross-check found."""
    voices = [derivation.voice for derivation in derivations]
    voice = Voice(
        reduce(Facts.__and__, (v.facts for v in voices)),
        tuple(dict.fromkeys(x for v in voices for x in v.variables)),
        tuple(dict.fromkeys(x for v in voices for x in v.order)),
        voices[0].spellings,
    )
    steps = [step for d in derivations for step in (_result_alone(d) if result_only else d.steps)]
    body = render(_said_once(steps), voice, format, brief=brief, style=style or derivations[0].style).rstrip(
        "\n"
    )
    if result_only and all(derivation.verified for derivation in derivations):
        return body
    return f"{body}\n{_REMARK[format].format(_verdicts(derivations))}"


def _said_once(steps: Sequence[Step]) -> list[Step]:
    """How a normal's second argument is read needs saying only for the first normal."""
    phrases = chain([_READING], repeat(""))

    def trimmed(prose: Prose) -> Prose:
        template = re.sub(_READING, lambda _: next(phrases), prose.template)
        return Prose(template, tuple(trimmed(f) if isinstance(f, Prose) else f for f in prose.formulas))

    # A sentence that is repeated stays the same, so that the printer drops it.
    sentence = cache(trimmed)
    return [sentence(step) if isinstance(step, Prose) else step for step in steps]


def _result_alone(derivation: Derivation) -> list[Step]:
    answer, question = derivation.answer, derivation.question
    needs = [need.relational(point_of(question)) for need in derivation.needs]
    conditions = [say("for {}.", listed(needs))] if needs else []
    if isinstance(answer, Distribution) and answer.name not in (None, "Table"):
        named, words = describe(answer, question.operands[0], question.given, conditions=False)
        closing = (
            [say(words.template + ("," if conditions else "."), *words.formulas)] if words.template else []
        )
        return [Display((named,), end="," if closing or conditions else "."), *closing, *conditions]
    if isinstance(answer, Basic):
        first, *rest = stated_value(answer, boxed=False)
        if isinstance(question, Quantity) and question.kind in ("likelihood", "jeffreys"):
            first = replace(first, relation="∝")
        return [Chain(question, (first, *rest)), *conditions]
    if isinstance(answer, Distribution):
        return [_density(derivation)]
    return list(derivation.steps[derivation.steps.index(say("The claim")) :])


def _density(derivation: Derivation) -> Display:
    """As the working boxed it, unless that was in abbreviations or at the end of a chain."""
    answer, abbreviations = derivation.answer, set(derivation.voice.order) - set(derivation.model.order)
    for step in derivation.steps:
        if (
            isinstance(step, Display)
            and step.boxed
            and not holds(expression(step.statements[0]), *abbreviations)
        ):
            return replace(step, boxed=False, end=".")
    relation = "=" if answer.normalised else "∝"
    if len(answer.pieces) > 1:
        return Display(
            (Equation((derivation.question, everywhere(answer.pieces, answer.variables)), relation),)
        )
    ranges = (
        Within(*pair)
        for _, supports in answer.pieces
        for pair in zip(answer.variables, supports, strict=True)
    )
    return Display((Equation((derivation.question, answer.formula), relation),), tuple(ranges))


def _verdicts(derivations: Sequence[Derivation]) -> str:
    if all(derivation.verified for derivation in derivations):
        points = sum(len(derivation.verdict.points) for derivation in derivations)
        where = f"at {points} point{'s' * (points != 1)}"
        if len(derivations) == 1:
            return f"Confirmed by mpmath {where}."
        return f"Each answer is confirmed by mpmath, {where} in all."
    sentences = []
    for derivation in derivations:
        name, verdict = formula(derivation.question, derivation.voice, "text"), derivation.verdict
        name = f"The claim about {name}" if isinstance(derivation.answer, bool | None) else name
        if verdict.status is Status.UNCHECKED:
            sentences.append(f"{name} is not confirmed numerically: {verdict.reason}.")
        else:
            sentences.append(f"{name} is {verdict.status.value}{' by mpmath' * bool(verdict.points)}.")
    # A line break would end a TeX comment, and two hyphens an HTML one.
    return " ".join(" ".join(sentences).split()).replace("--", "- -")
