"""The conjugate family: the likelihood's own form, with a free parameter in place of each statistic."""

from __future__ import annotations

import sympy
from sympy import Expr, Mul

from symbayes.algebra.conditions import Condition, Support, positive
from symbayes.algebra.contents import atoms, holds
from symbayes.algebra.facts import Facts
from symbayes.algebra.logs import log_of
from symbayes.algebra.quantities import quantity
from symbayes.algebra.rational import linear_parts
from symbayes.algebra.statistics import Statistic
from symbayes.display.step import Display, say
from symbayes.display.tree import Equation, Within
from symbayes.distributions.describe import describe, noun
from symbayes.distributions.distribution import Distribution, Piece
from symbayes.distributions.recognise import recognise
from symbayes.errors import NoClosedForm
from symbayes.questions.bayes.likelihood import Kernel, Likelihood
from symbayes.questions.working.scene import Working


def conjugate(likelihood: Likelihood) -> Distribution:
    theta, kernel, work = likelihood.theta, likelihood.kernel(), likelihood.scene.work
    if any(holds(s, theta) for s in atoms(kernel.value, Statistic)):
        raise NoClosedForm(
            f"The data do not reduce to statistics free of {theta}, so no family is conjugate."
        )
    weights = linear_parts(log_of(kernel.value, kernel.facts), theta)
    factors = [_freed(f, weight, kernel.facts, work) for f, weight in weights.items() if f != 1]
    support, bounds = _support(likelihood, kernel)
    facts = kernel.scene.facts.without(theta).given(*bounds, *(c for _, needs in factors for c in needs))
    prior = Mul(*(factor for factor, _ in factors))
    found = recognise(prior, theta, support, facts)
    form = Equation((quantity("p", theta), prior), "∝")
    work.say("Multiplying by this leaves the form of a prior unchanged if")
    work.write(Display((form,), (Within(theta, support),), boxed=found is None))
    if found is None:
        return Distribution((theta,), (Piece(prior, (support,)),), facts, normalised=False)
    named, words = describe(found, theta, conditions=False)
    work.say("This is the {} family{}:", noun(found), say(", {}", words) if words.template else "")
    work.write(Display((named,), boxed=True))
    return found


def _freed(function: Expr, weight: Expr, facts: Facts, work: Working) -> tuple[Expr, list[Condition]]:
    """e^(weight × function) with a new letter for the weight, which keeps any sign that the data give it."""
    letter, falls = work.fresh("alpha", "beta", "gamma", "delta"), facts.nonnegative(-weight)
    if isinstance(function, sympy.log):
        return function.args[0] ** (-letter - 1 if falls else letter - 1), [positive(letter)]
    is_signed = falls or facts.nonnegative(weight)
    return sympy.exp((-letter if falls else letter) * function), [positive(letter)] if is_signed else []


def _support(likelihood: Likelihood, kernel: Kernel) -> tuple[Support, list[Condition]]:
    """An end that the data move is a parameter too, somewhere in the parameter's own range."""
    theta, work = likelihood.theta, likelihood.scene.work
    own, moved = kernel._replace(conditions=()).along(theta).support, kernel.along(theta).support
    ends = [
        fixed if end == fixed else work.fresh("c", "d") for end, fixed in zip(moved[:2], own[:2], strict=True)
    ]
    bounds = [c for end in ends if end not in own[:2] for c in own.conditions(end)]
    return Support(ends[0], ends[1], own.discrete), bounds
