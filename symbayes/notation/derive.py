"""From the text of a problem to its derivation."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from symbayes.display.style import Style
from symbayes.errors import InputError
from symbayes.models.model import Model
from symbayes.notation.asking import Claim, Question
from symbayes.notation.problem import read_problem
from symbayes.questions.answer import answer
from symbayes.questions.claims import claim
from symbayes.questions.derivation import Derivation
from symbayes.settings import Settings, find_settings


def derive(
    *items: str, data: Mapping[str, Any] | None = None, check: bool = True, settings: Settings | None = None
) -> Derivation:
    """Answer one question, or test one claim, about the statements before it.

    `data` gives samples and covariates by name, as lists, arrays or Series. Without `settings`, those of
    the course in the working folder apply.

    >>> derive("X ~ Gamma(a, rate=b)", "E[X]").result
    a/b
    """
    settings = settings or find_settings()
    model, questions = read_asked(items, data, settings)
    if len(questions) > 1:
        raise InputError(f"derive answers one question, and here are {len(questions)}. Use derive_all.")
    return respond(model, questions[0], settings, check=check)


def derive_all(
    *items: str, data: Mapping[str, Any] | None = None, check: bool = True, settings: Settings | None = None
) -> list[Derivation]:
    """Answer every question and test every claim, in their order."""
    settings = settings or find_settings()
    model, questions = read_asked(items, data, settings)
    return [respond(model, question, settings, check=check) for question in questions]


def respond(model: Model, question: Question, settings: Settings, *, check: bool = True) -> Derivation:
    """The derivation, which prints in the course's house style."""
    derived = claim(model, *question) if isinstance(question, Claim) else answer(model, question, check=check)
    return replace(derived, style=Style(**settings.house_style()))


def read_asked(
    items: Sequence[str], data: Mapping[str, Any] | None, settings: Settings
) -> tuple[Model, list[Question]]:
    """`read_problem`, for a problem that must ask something."""
    model, questions = read_problem(items, data, settings)
    if not questions:
        x = model.factors[0].distribution.variable if model.factors else "X"
        example = "P(A | B)" if model.events else f"E[{x}] or p({x})"
        raise InputError(f"There is no question. After the statements add one, such as {example}.")
    return model, questions
