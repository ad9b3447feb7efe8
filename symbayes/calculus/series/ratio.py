"""A summand seen through the ratio of neighbouring terms."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

import sympy
from sympy import Expr, S

from symbayes.algebra.build import difference, negative, one_minus, product, successor, sum_of
from symbayes.algebra.conditions import Condition, positive
from symbayes.algebra.contents import holds
from symbayes.algebra.gammas import neighbour_ratio
from symbayes.algebra.rational import is_zero
from symbayes.algebra.terms import Term
from symbayes.calculus.kernel import Kernel
from symbayes.calculus.special import is_endless


@dataclass(frozen=True)
class Ratio:
    """The summand is P(k) t(k), where t(k + 1)/t(k) = z Π(k + a)/Π(k + b) over the uppers a and lowers b.

    A parameter is `falling` if it comes from a gamma function of n - k. `gammas` is False where linear
    factors gave some of the parameters, so that t cannot be followed beyond the support.
    """

    polynomial: Expr
    term: Term
    z: Expr
    uppers: tuple[Expr, ...]
    lowers: tuple[Expr, ...]
    falling: frozenset[Expr]
    gammas: bool

    def at(self, kernel: Kernel, k: Expr) -> Term:
        """t(k). Gamma functions cancel first, so that a zero of one factor hides no pole of another."""
        return Term.of(kernel.at(self.term.in_gammas().expr, k), kernel.facts)

    @property
    def starts(self) -> list[Expr]:
        """The indices before which t vanishes, as 1/k! does before 0."""
        return [one_minus(b) for b in self.lowers if b not in self.falling]

    @property
    def stops(self) -> list[Expr]:
        """The indices after which t vanishes, as a binomial coefficient does after its top."""
        return [negative(a) for a in self.uppers if a in self.falling]

    def starts_at(self, k: Expr) -> bool:
        return any(is_zero(difference(start, k)) for start in self.starts)

    def stops_at(self, k: Expr) -> bool:
        return not is_endless(k) and any(is_zero(difference(stop, k)) for stop in self.stops)

    def runs_out(self, kernel: Kernel) -> bool:
        """Whether the sum takes every term from its first onwards."""
        return is_endless(kernel.upper) or self.stops_at(kernel.upper)

    def series(self, first: Expr) -> tuple[list[Expr], list[Expr]]:
        """The parameters of the pFq that the terms from `first` onwards make, over the first of them."""
        uppers, lowers = [a + first for a in self.uppers], [b + first for b in self.lowers]
        if S.One in lowers:
            lowers.remove(S.One)
            return uppers, lowers
        return [*uppers, S.One], lowers

    def convergence(self, kernel: Kernel, degree: int = 0) -> tuple[Condition, ...]:
        """The ratio test, and at |z| = 1 Raabe's, for t times a polynomial of some degree."""
        ends = filter(kernel.facts.is_integer, self.stops)
        if not is_endless(kernel.upper) or any(map(kernel.facts.nonnegative, ends)):
            return ()
        excess = len(self.lowers) - len(self.uppers)
        if excess:
            return (positive(S(excess)),)
        if self.z in (1, -1):
            return (positive(sum_of(*self.lowers) - sum_of(*self.uppers) - degree - 1),)
        return within_one(self.z)


def within_one(z: Expr) -> tuple[Condition, ...]:
    """That |z| < 1."""
    return positive(one_minus(z)), positive(successor(z))


def step_of(kernel: Kernel) -> Expr | None:
    """z, where the factors with constant bases are a multiple of z^k."""
    z = Term()
    for base, exponent in kernel.term.powers.items():
        if base not in kernel.powers:
            line = kernel.line(exponent)
            if line is None:
                return None
            z *= Term(S.One, {base: line.slope}, kernel.facts)
    return z.expr


@lru_cache(maxsize=8)
def ratio_of(kernel: Kernel) -> Ratio | None:
    """None unless the summand is hypergeometric."""
    z = step_of(kernel)
    polynomial, others = kernel.factored
    if z is None or not kernel.is_plain:
        return None
    term = kernel.term.without(*(base for base in kernel.powers if base not in others))
    uppers, lowers, falling, gammas = list[Expr](), list[Expr](), set[Expr](), True
    for base, exponent in term.in_gammas().powers.items():
        if not holds(base, kernel.variable):
            continue
        is_gamma = base.func is sympy.gamma
        line = kernel.line(base.args[0] if is_gamma else base)
        own = line and neighbour_ratio(base, line.intercept, line.slope, exponent)
        if line is None or not own or not (is_gamma or kernel.inside.decide(Condition(base, "!="))):
            return None
        z, gammas = product(z, own.constant), gammas and is_gamma
        uppers += own.above
        lowers += own.below
        falling.update((*own.above, *own.below) if is_gamma and line.slope.p < 0 else ())
    for a in tuple(uppers):
        if a in lowers:
            uppers.remove(a)
            lowers.remove(a)
    return Ratio(polynomial, term, z, tuple(uppers), tuple(lowers), frozenset(falling), gammas)
