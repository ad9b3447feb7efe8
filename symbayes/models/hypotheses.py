"""Bayes factors, written out in probabilities and densities."""

from __future__ import annotations

import sympy
from sympy import Basic, Expr

from symbayes.algebra.build import substitute
from symbayes.algebra.contents import atoms, holds
from symbayes.algebra.quantities import Quantity, quantity
from symbayes.errors import InputError
from symbayes.models.model import Model


def without_bayes_factors(question: Basic, model: Model) -> Basic:
    factors = (q for q in atoms(question, Quantity) if q.kind == "BF")
    return substitute(question, {q: bayes_factor(q, model) for q in factors})


def bayes_factor(question: Quantity, model: Model) -> Expr:
    """p(y | H)/p(y | K) for BF(H, K | y). Without a second hypothesis, K is that H is false."""
    if not question.given or len(question.operands) > 2:
        raise InputError(
            "A Bayes factor takes one or two hypotheses and the data, as in BF(theta > 1/2 | y)."
        )
    first, *other = question.operands
    if other:
        return _support(first, question, model) / _support(other[0], question, model)
    if _is_a_point(first, model):
        return _support(first, question, model)
    return quantity("odds", first, given=question.given) / quantity("odds", first)


def _support(hypothesis: Basic, question: Quantity, model: Model) -> Expr:
    """p(y | H)/p(y). By Bayes' rule it is the factor by which the data raise H's chance, or its density."""
    kind, operands = ("pdf", hypothesis.args) if _is_a_point(hypothesis, model) else ("P", (hypothesis,))
    return quantity(kind, *operands, given=question.given) / quantity(kind, *operands)


def _is_a_point(hypothesis: Basic, model: Model) -> bool:
    """Whether it gives a continuous variable one value."""
    if not isinstance(hypothesis, sympy.Eq):
        return False
    continuous = [x for d, _ in model.factors if not d.support.discrete for x in d.variables]
    subject, value = (substitute(side, model.definitions) for side in hypothesis.args)
    if holds(value, *continuous):
        raise InputError(
            "Write a point hypothesis as a variable and its value. For a = b, put d = a - b and ask d = 0."
        )
    return holds(subject, *continuous)
