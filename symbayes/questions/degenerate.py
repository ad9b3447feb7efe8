"""Single values of a parameter that the user allows, but that a derivation takes no account of."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from sympy import Basic, Expr, Mul, S

from symbayes.algebra.build import substitute
from symbayes.algebra.conditions import Condition, nonnegative
from symbayes.algebra.facts import Facts
from symbayes.algebra.quantities import Quantity
from symbayes.crosscheck.check import check
from symbayes.distributions.distribution import Distribution
from symbayes.models.model import Model
from symbayes.numeric.verdict import Status


def degenerate_cases(
    model: Model, question: Expr, result: Basic | Distribution, needs: tuple[Condition, ...]
) -> tuple[Condition, ...]:
    """The further needs that rule out n = 0, or c = 0 in c·X, where the result is not confirmed there."""
    facts, failing = model.facts, []
    for generic in dict.fromkeys((*_stated_ends(facts), *_coefficients(model, question))):
        there = Condition(generic.expr, "=")
        others = tuple(c for c in facts.conditions if c != generic)
        edge = Facts((*others, there), facts.integers, facts.soft - {generic})
        allowed = Facts((*others, *needs), facts.integers).decide(there) is not False
        if (
            allowed
            and check(replace(model, facts=edge), question, result, needs).status is not Status.CONFIRMED
        ):
            failing.append(generic)
    return tuple(failing)


def _stated_ends(facts: Facts) -> Iterator[Condition]:
    """A family's n > 0, where the user wrote n >= 0."""
    return (c for c in facts.conditions if c in facts.soft and nonnegative(c.expr) in facts.conditions)


def _coefficients(model: Model, question: Expr) -> Iterator[Condition]:
    """c != 0, for each letter that multiplies a random variable in what is asked about."""
    random = {x for factor in model.factors for x in factor.distribution.variables}
    for asked in sorted(question.atoms(Quantity), key=str):
        subject = substitute(asked.operands[0], model.definitions) if asked.operands else S.Zero
        products = (term for term in subject.atoms(Mul) if term.free_symbols & random)
        letters = {f for term in products for f in term.args if f.is_Symbol} - random
        yield from (Condition(c, "!=") for c in sorted(letters, key=str))
