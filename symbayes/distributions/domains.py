"""Where a parameter may lie. A family annotates each of its parameters with one of these."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated

from sympy import Expr, S, log

from symbayes.algebra.build import NOT_FINITE, one_minus
from symbayes.algebra.contents import holds
from symbayes.distributions.constraints import Constraints
from symbayes.distributions.formula import Formula
from symbayes.errors import InputError


@dataclass(frozen=True)
class Domain:
    """Each end is "open", or "soft" where the family only degenerates there, or absent.

    A vector's components each lie in the domain.
    """

    words: str
    above_zero: str | None = None
    below_one: str | None = None
    whole: bool = False
    vector: bool = False

    def impose(self, value: Expr, what: str, constraints: Constraints) -> None:
        unreal = value.is_number and not value.is_Rational and not value.n().is_real
        if unreal or holds(value, *NOT_FINITE, S.ImaginaryUnit):
            raise InputError(f"{what} must be real and finite, not {value}")
        if isinstance(value, log) and not constraints.positive(value.args[0]):
            raise InputError(f"{what} is {value}, so {value.args[0]} must be positive")
        if (
            (self.whole and not constraints.whole(value))
            or (self.above_zero and not constraints.positive(value, soft=self.above_zero == "soft"))
            or (self.below_one and not constraints.positive(one_minus(value), soft=self.below_one == "soft"))
        ):
            raise InputError(f"{what} must be {self.words}, not {value}")


REAL = Domain("a real number")
Real = Annotated[Formula, REAL]
Positive = Annotated[Formula, Domain("positive", "open")]
NonNegative = Annotated[Formula, Domain("zero or more", "soft")]
Probability = Annotated[Formula, Domain("between 0 and 1", "soft", "soft")]
PositiveProbability = Annotated[Formula, Domain("above 0 and at most 1", "open", "soft")]
Proportion = Annotated[Formula, Domain("strictly between 0 and 1", "open", "open")]
Whole = Annotated[Formula, Domain("a whole number", whole=True)]
Count = Annotated[Formula, Domain("a whole number, zero or more", "soft", whole=True)]
PositiveCount = Annotated[Formula, Domain("a whole number, 1 or more", "open", whole=True)]
