"""A function of one unknown, seen as a constant times the kernel of a named distribution.

That gives a posterior, and an integral too: a kernel integrates to the reciprocal of its density's constant.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from sympy import Add, Expr, S, Symbol

from symbayes.algebra.build import apart, exponential, product, reciprocal
from symbayes.algebra.conditions import REALS, Condition, Support, positive
from symbayes.algebra.facts import Facts
from symbayes.algebra.statistics import index_of
from symbayes.algebra.terms import Term
from symbayes.display.tree import Equation
from symbayes.distributions.distribution import Distribution
from symbayes.distributions.recognise import recognise
from symbayes.distributions.shares import recognise_dirichlet
from symbayes.questions.bayes.kernels import Factored, factored, is_long
from symbayes.questions.bayes.squares import Square
from symbayes.questions.working.naming import Names, abbreviated, has_long_arguments, with_values
from symbayes.questions.working.scene import Working

_SEALED = Symbol("?sum")


class Integral(NamedTuple):
    """The function is constant × kernel, and the kernel integrates to `total`."""

    constant: Expr
    kernel: Expr
    total: Expr


@dataclass(frozen=True)
class Identified:
    """A recognised distribution, in `full` and `short`, which is in the names that the `definitions` give.

    `needs` are the family's constraints that the facts leave open, and `learned` is what holds of the names.
    There is no `integral` where none was asked for, or the density does not give it away.
    """

    full: Distribution
    short: Distribution
    needs: tuple[Condition, ...]
    learned: Facts
    definitions: Sequence[Equation] = ()
    square: Square | None = None
    integral: Integral | None = None


@dataclass(frozen=True)
class Identifier:
    """Names kernels in x, in the spelling of its prior. The `others` are unknown as well.

    Long parameters are always abbreviated. With `wants_names`, any sum is.
    """

    prior: Distribution
    x: Symbol
    others: Sequence[Symbol]
    work: Working
    facts: Facts
    wants_names: bool = False
    wants_integral: bool = True

    def identified(self, value: Expr, support: Support) -> Identified | None:
        parts = factored(value, self.x, self.facts.within(self.x, support))
        if support == REALS and (square := Square.of(parts, self.x, self.facts)):
            return self._normal(parts, square)
        if (recognised := self._recognised(parts, support)) is None:
            return None
        found = self._with_names(recognised)
        if support.discrete or not self.wants_integral:
            return found
        short = found.short
        own = factored(short.formula, self.x, (self.facts & short.facts).within(self.x, short.support))
        integral = Integral(parts.rest, own.kernel, reciprocal(own.rest))
        return replace(found, integral=integral) if parts.is_like(own) else found

    def shares(self, value: Expr) -> Identified | None:
        """A vector of shares is recognised whole."""
        variables = self.prior.variables
        constant, kernel = apart(value, variables)
        if (recognised := recognise_dirichlet(kernel, self.prior, self.facts)) is None:
            return None
        found = self._with_names(recognised)
        scale, own = apart(found.short.formula, variables)
        # The kernel may hide a constant, as (2θ)^y does.
        hidden = S.One if recognised.simplex else Term.of(kernel, self.facts).split(*variables)[0].expr
        return replace(found, integral=Integral(product(constant, hidden), own, reciprocal(scale)))

    @property
    def _may_name(self) -> bool:
        """A name would hide the index of a member of a plate."""
        return self.work.abbreviate and not index_of(self.x).isidentifier()

    def named_square(self, square: Square) -> tuple[Square, Facts]:
        names = Names(self.work)
        if self._may_name:
            square = square.named(self.prior, self.others, names, self.facts)
        return square, names.facts

    def _normal(self, parts: Factored, square: Square) -> Identified:
        square, learned = self.named_square(square)
        needs = () if self.facts.positive(square.weight) else (positive(square.weight),)
        facts = (self.facts & learned).given(*needs)
        normal = square.normal(self.prior, facts)
        found = Identified(normal, normal, needs, learned, square=square)
        if not self.wants_integral:
            return found
        constant = product(parts.constant, exponential(square.remainder(parts.offset, facts)))
        total = reciprocal(apart(normal.formula, [self.x])[0])
        return replace(found, integral=Integral(constant, square.kernel, total))

    def _recognised(self, parts: Factored, support: Support) -> Distribution | None:
        """A long rate is sealed meanwhile, so that it comes back as it was written."""
        like = self.prior.parts[0] if self.prior.parts else self.prior if self.prior.name else None
        weights = list(parts.weights.items())
        if len(weights) != 1 or not is_long(weights[0][1]) or self.facts.nonnegative(weights[0][1]):
            return recognise(parts.kernel, self.x, support, self.facts, like)
        ((function, weight),) = weights
        content, rate = Add.primitive(-weight)
        sealed = parts._replace(weights={function: -content * _SEALED})
        found = recognise(sealed.kernel, self.x, support, self.facts.given(positive(_SEALED)), like)
        return found and with_values(found, {_SEALED: rate})

    def _with_names(self, found: Distribution) -> Identified:
        needs = tuple(c for c in found.facts.conditions if not self.facts.decide(c))
        names = Names(self.work)
        if not (self._may_name and (self.wants_names or has_long_arguments(found, self.others))):
            return Identified(found, found, needs, names.facts)
        short, definitions = abbreviated(found, self.prior, self.others, names, self.facts.given(*needs))
        return Identified(found, short, needs, names.facts, definitions)
