"""A function of one unknown, seen as a constant times the kernel of a named distribution.

That gives a posterior, and an integral too: a kernel integrates to the reciprocal of its density's constant.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from sympy import Add, Expr, S, Symbol

from symbayes.algebra.build import exponential, product
from symbayes.algebra.conditions import REALS, Condition, Support, positive
from symbayes.algebra.facts import Facts
from symbayes.algebra.statistics import index_of
from symbayes.algebra.terms import Term
from symbayes.display.tree import Equation
from symbayes.distributions.distribution import Distribution
from symbayes.distributions.recognise import recognise
from symbayes.distributions.shares import recognise_dirichlet
from symbayes.models.samples import apart
from symbayes.questions.kernels import Factored, factored, is_long
from symbayes.questions.naming import Names, abbreviated, has_long_arguments, with_values
from symbayes.questions.scene import Working
from symbayes.questions.squares import Square

_SEALED = Symbol("?sum")


@dataclass(frozen=True)
class Identified:
    """constant × kernel, where the kernel is that of `short`, and `full` is the same without new names.

    `total` is the kernel's integral, or None where the density does not give it away. `needs` are the
    family's constraints that the facts leave open.
    """

    full: Distribution
    short: Distribution
    constant: Expr
    kernel: Expr
    total: Expr | None
    needs: tuple[Condition, ...] = ()
    definitions: Sequence[Equation] = ()
    square: Square | None = None
    learned: Facts = field(default_factory=Facts)


@dataclass(frozen=True)
class Identifier:
    """Names kernels in the variable of `prior`, in its spelling. The `others` are unknown as well."""

    prior: Distribution
    x: Symbol
    others: Sequence[Symbol]
    work: Working
    facts: Facts

    def identified(self, value: Expr, support: Support, *, wants_names: bool) -> Identified | None:
        """Long parameters are always given names. Any sum is, where the caller `wants_names`."""
        parts = factored(value, self.x, self.facts.within(self.x, support))
        if support == REALS and (square := Square.of(parts, self.x, self.facts)):
            return self._normal(parts, square)
        found = self._recognised(parts, support)
        if found is None:
            return None
        named = self._with_names(found, parts.rest, parts.kernel, wants_names)
        if support.discrete:
            return named
        facts = (self.facts & named.short.facts).within(self.x, named.short.support)
        own = factored(named.short.formula, self.x, facts)
        if not parts.is_like(own):
            return named
        return replace(named, kernel=own.kernel, total=1 / own.rest)

    def shares(self, value: Expr, *, wants_names: bool) -> Identified | None:
        """A vector of shares is recognised whole."""
        variables = self.prior.variables
        constant, kernel = apart(value, variables)
        found = recognise_dirichlet(kernel, self.prior, self.facts)
        if found is None:
            return None
        named = self._with_names(found, constant, kernel, wants_names)
        scale, own = apart(named.short.formula, variables)
        # The kernel may hide a constant, as (2θ)^y does.
        hidden = S.One if found.simplex else Term.of(kernel, self.facts).split(*variables)[0].expr
        return replace(named, constant=product(constant, hidden), kernel=own, total=1 / scale)

    @property
    def _may_name(self) -> bool:
        """A name would hide the index of a member of a plate."""
        return self.work.abbreviate and not index_of(self.x).isidentifier()

    def named_square(self, square: Square) -> tuple[Square, Facts]:
        names = Names(self.work)
        return square.named(
            self.prior, self.others, names, self.facts
        ) if self._may_name else square, names.facts

    def _normal(self, parts: Factored, square: Square) -> Identified:
        square, learned = self.named_square(square)
        needs = tuple(c for c in [positive(square.weight)] if not self.facts.decide(c))
        facts = (self.facts & learned).given(*needs)
        normal = square.normal(self.prior, facts)
        constant = product(parts.constant, exponential(square.remainder(parts.offset, facts)))
        total = 1 / apart(normal.formula, [self.x])[0]
        return Identified(normal, normal, constant, square.kernel, total, needs, (), square, learned)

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

    def _with_names(self, found: Distribution, constant: Expr, kernel: Expr, wanted: bool) -> Identified:
        needs = tuple(
            c for c in found.facts.conditions if c not in self.facts.conditions and not self.facts.decide(c)
        )
        names, short = Names(self.work), found
        definitions: list[Equation] = []
        if self._may_name and (wanted or has_long_arguments(found, self.others)):
            short, definitions = abbreviated(found, self.prior, self.others, names, self.facts.given(*needs))
        return Identified(found, short, constant, kernel, None, needs, definitions, None, names.facts)
