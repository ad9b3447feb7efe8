"""A course's house style."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from symbayes.errors import InputError
from symbayes.settings import Settings


@dataclass(frozen=True)
class Style:
    """`digits` are the significant digits of a rounded number. Where equations are `numbered`, each display
    takes one number. `label` is the LaTeX label of the answer, which is then numbered in any case.
    """

    expectation: Literal["operatorname", "mathbb"] = "operatorname"
    brackets: Literal["square", "round"] = "square"
    digits: int = 4
    numbered: bool = False
    label: str | None = None

    def __post_init__(self) -> None:
        Settings(
            expectation=self.expectation, brackets=self.brackets, digits=self.digits, numbered=self.numbered
        )
        if self.label is not None and not (
            self.label.isascii() and self.label.translate(str.maketrans("", "", ":-_./")).isalnum()
        ):
            raise InputError(
                f"A label holds letters, digits and : - _ . / only, as in eq:mean, not {self.label!r}."
            )
