"""Name a joint kernel on a simplex."""

from __future__ import annotations

from dataclasses import replace

from sympy import Expr, S, Symbol, Tuple

from symbayes.algebra.contents import holds
from symbayes.algebra.facts import Facts
from symbayes.algebra.rational import cancel, expand
from symbayes.algebra.statistics import Prod, vector_of
from symbayes.distributions.constraints import Constraints
from symbayes.distributions.distribution import Argument, Distribution
from symbayes.distributions.families.dirichlet import Dirichlet
from symbayes.distributions.formula import Formula
from symbayes.distributions.signature import irreducible
from symbayes.distributions.vectors import Vector


def recognise_dirichlet(kernel: Expr, like: Distribution, facts: Facts) -> Distribution | None:
    """The Dirichlet distribution proportional to a product of powers of the shares.

    `like` is any distribution of the same vector, such as its prior. With a symbolic length the kernel is
    made of `Prod`s over the components, and the argument is the k-th one, as in a[k] + y[k].
    """
    shares = (*like.variables, *(value for _, value in like.tied))
    powers = list(Formula.of(kernel).powers.items())
    if like.simplex:
        over = (like.simplex.index, like.simplex.size)
        if not all(isinstance(b, Prod) and b.args[1:] == over for b, e in powers if holds(b, *shares)):
            return None
        if any(holds(e, *shares) for _, e in powers):
            return None
        powers = [
            p for b, e in powers if holds(b, *shares) for p in (Formula.of(b.summand) ** e).powers.items()
        ]
    shapes = dict.fromkeys(shares, S.One)
    names = dict(like.tied)
    held = (*like.variables, *names)
    for base, exponent in irreducible(powers, *held):
        base = names.get(base, base)
        share = next((s for s in shares if s == base or not holds(cancel(s / base), *like.variables)), None)
        if share is None or holds(exponent, *held):
            return None
        shapes[share] += exponent
    components = tuple(map(expand, shapes.values()))
    constraints = Constraints(facts, stated=False)
    if not all(map(constraints.positive, components)):
        return None
    size, index = (like.simplex.size, like.simplex.index) if like.simplex else (S(len(shares)), None)
    built = Dirichlet.spellings[0].density(Symbol(vector_of(like.variable)), Vector(components, size, index))
    argument = Argument("a", components[0] if like.simplex else Tuple(*components))
    return replace(built, facts=facts & constraints.facts, name=Dirichlet.name, arguments=(argument,))
