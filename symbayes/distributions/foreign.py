"""A `sympy.stats` variable as a distribution. Only its density and support are taken."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import sympy
from sympy import Expr, Mul, S, Symbol

from symbayes.algebra.build import call, substitute
from symbayes.algebra.conditions import Condition, Support, positive
from symbayes.algebra.contents import holds, symbols_of
from symbayes.algebra.parts import Part, opened, slices
from symbayes.algebra.publish import adopt
from symbayes.distributions.distribution import Distribution, Piece
from symbayes.distributions.family import fresh
from symbayes.distributions.table import Table
from symbayes.errors import InputError


def from_sympy(variable: object) -> Distribution:
    """The distribution of a univariate random variable of `sympy.stats`.

    Its parameters keep their assumptions, and nothing else is assumed but that each piece has a support.

    >>> from sympy import stats
    >>> from_sympy(stats.Exponential("X", 2))
    Distribution(p(x) = 2*exp(-2*x), 0 < x < oo)
    """
    from sympy.stats.crv import SingleContinuousPSpace
    from sympy.stats.drv import SingleDiscretePSpace
    from sympy.stats.frv import SingleFinitePSpace
    from sympy.stats.rv import RandomSymbol

    space = variable.pspace if isinstance(variable, RandomSymbol) else None
    if not isinstance(space, SingleContinuousPSpace | SingleDiscretePSpace | SingleFinitePSpace):
        raise InputError(
            f'from_sympy takes one variable, such as sympy.stats.Gamma("X", k, theta), not {variable!r}. '
            "For a function of one, use transform(g, from_sympy(X))."
        )
    law = space.distribution
    if holds(law, RandomSymbol):
        raise InputError(
            f"{variable} has a random parameter. State a hierarchy in the notation, with derive."
        )
    if isinstance(space, SingleFinitePSpace):
        return _finite(law)
    continuous = isinstance(space, SingleContinuousPSpace)
    x = Symbol(fresh("x" if continuous else "k", [Symbol(s.name) for s in symbols_of(law)]).name)
    return _in_pieces(Distribution.from_density(law.pdf(x), x, law.set))


def _finite(law: Any) -> Distribution:
    if not law.is_symbolic:
        masses = dict(law.dict)
        if any(holds(mass, sympy.Float) for mass in masses.values()):
            rounded = {value: adopt(mass.evalf())[0] for value, mass in masses.items()}
            masses = {value: mass / sum(rounded.values()) for value, mass in rounded.items()}
        return Table(masses)
    k = Symbol(fresh("k", [Symbol(s.name) for s in symbols_of(law)]).name, integer=True)
    mass = law.pmf(k)
    inside = mass.args[0].expr if isinstance(mass, sympy.Piecewise) else mass
    return Distribution.from_density(inside, k, Support(law.low, law.high, discrete=True))


def _in_pieces(whole: Distribution) -> Distribution:
    """SymPy's support is often too wide. The true one shows in a `Piecewise`, or where powers are real."""
    x, facts, pieces = whole.variable, whole.facts, []
    for part in _unit_by_unit(whole):
        for density, case in opened(part, [x], facts.within(x, whole.support), (sympy.Piecewise,)):
            strict = (
                positive(c.expr) if c.relation == ">=" and not whole.support.discrete else c for c in case
            )
            bounded = Part(density, (*strict, *_real_where(density, x)))
            for _, support, occupied in slices(bounded, x, whole.support, facts, split=False):
                pieces.append(Piece(density, (support,)))
                facts = facts.given(*occupied)
    return replace(whole, pieces=tuple(pieces), facts=facts)


def _unit_by_unit(whole: Distribution) -> list[Part]:
    """A density in ⌊x⌋, such as that of a sum of uniforms, has one formula between each two whole numbers."""
    x, (lower, upper, discrete) = whole.variable, whole.support
    step = call(sympy.floor, x)
    if discrete or not (holds(whole.formula, step) and lower.is_Integer and upper.is_Integer):
        return [Part(whole.formula)]
    units = map(S, range(lower, upper))
    return [Part(substitute(whole.formula, {step: k}).doit(), Support(k, k + 1).conditions(x)) for k in units]


def _real_where(density: Expr, x: Symbol) -> list[Condition]:
    powers = (f for f in Mul.make_args(density) if f.is_Pow and holds(f.base, x) and not f.exp.is_Integer)
    return [positive(power.base) for power in powers if not holds(power.exp, x)]
