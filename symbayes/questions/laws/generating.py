"""The distribution of a sum of independent terms, read off the product of their generating functions."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import sympy
from sympy import Expr, S, Symbol

from symbayes.algebra.build import (
    call,
    difference,
    exponential,
    negative,
    power,
    product,
    quotient,
    square,
    square_root,
)
from symbayes.algebra.conditions import REALS, UNIT_INTERVAL, Support
from symbayes.algebra.contents import holds
from symbayes.algebra.facts import Facts
from symbayes.algebra.parts import Part
from symbayes.algebra.rational import polynomial
from symbayes.algebra.statistics import Prod
from symbayes.algebra.terms import Term
from symbayes.algebra.tidy import tidy
from symbayes.calculus.integrate import Divergent
from symbayes.display.step import Line, say
from symbayes.display.tree import Applied, Shown, dotted
from symbayes.distributions.distribution import Distribution, Piece
from symbayes.models.model import Plate
from symbayes.models.samples import collapse, running
from symbayes.questions.integration.eliminate import average, gathered
from symbayes.questions.laws.assembly import named
from symbayes.questions.working.scene import Scene


def sum_by_generating_function(
    terms: Sequence[Expr], target: Symbol, scene: Scene, plate: Plate | None = None
) -> Distribution | None:
    """The target is the sum of the independent terms, or of one term over a plate.

    Counts use E[z^X], and anything else E[e^(tX)].
    """
    work, inside = scene.work, scene.with_supports(scene.factors)
    counts = all(inside.is_integer(term) and inside.nonnegative(term) for term in terms)
    if not counts and all(map(inside.is_integer, terms)):
        return None  # Only densities are read back from E[e^(tX)].
    t = work.fresh("z", "w") if counts else work.fresh("t", "r")
    near = replace(scene, stated=scene.stated.within(t, UNIT_INTERVAL)) if counts else scene
    work.say(
        "The {} generating function of a sum of independent terms is the product of theirs.",
        "probability" if counts else "moment",
    )
    factors = [power(t, term) if counts else exponential(product(t, term)) for term in terms]
    values = [_mean(factor, near) for factor in factors]
    if None in values:
        return None
    facts = near.facts
    work.needs = [need for need in work.needs if not holds(need.expr, t)]
    whole = tidy(collapse(values[0], plate, [t], facts) if plate else product(*values), facts)
    y = work.letter(target)
    piece = (_mass if counts else _density)(Term.of(whole, facts), t, y)
    if piece is None:
        return None
    left = scene.label("E", power(t, target) if counts else exponential(product(t, target)))
    work.say("Therefore")
    work.chain(left, Line(_shown(values, plate), say("independence")), Line(whole, say("simplify")))
    work.say("A generating function determines its distribution.")
    return named(Distribution((y,), (piece,), scene.facts), target, scene)


def _mean(factor: Expr, scene: Scene) -> Expr | None:
    scene = scene.about(factor)
    try:
        value = gathered(average([Part(factor)], scene, "E", factor), scene)
    except Divergent:
        return None
    return None if holds(value, sympy.Piecewise) else value


def _shown(values: Sequence[Expr], plate: Plate | None) -> Shown:
    if plate is None:
        return dotted(*values)
    return (
        Prod(values[0], *plate) if running(values[0], plate) else Applied(sympy.Pow, (values[0], plate.size))
    )


def _mass(function: Term, z: Symbol, k: Symbol) -> Piece | None:
    """The coefficient of z^k in c z^s e^(λz) or c z^s (a + bz)^n, by the exponential or binomial series."""
    facts, (constant, kernel) = function.facts, function.split(z)
    start, rest = kernel.powers.get(z, S.Zero), kernel.without(z).powers
    if len(rest) != 1:
        return None
    ((base, exponent),) = rest.items()
    line, j = polynomial(exponent if base is S.Exp1 else base, z), k - start
    if line is None or len(line) != 2 or (base is not S.Exp1 and holds(exponent, z)):
        return None
    a, b = line
    if base is S.Exp1:
        coefficient, last = sympy.exp(a) * b**j / call(sympy.factorial, j), S.Infinity
    elif facts.is_integer(exponent) and facts.nonnegative(exponent):
        coefficient, last = call(sympy.binomial, exponent, j) * a ** (exponent - j) * b**j, start + exponent
    elif facts.positive(-exponent):
        coefficient, last = (
            call(sympy.binomial, j - exponent - 1, j) * a**exponent * (-b / a) ** j,
            S.Infinity,
        )
    else:
        return None
    return _piece(constant.expr * coefficient, k, Support(start, last, discrete=True), facts.without(z))


def _density(function: Term, t: Symbol, y: Symbol) -> Piece | None:
    """The Gaussian integral gives e^(mt + vt²/2), and the gamma integral gives e^(mt) (a - bt)^(-s)."""
    facts, (_, kernel) = function.facts.without(t), function.split(t)
    growth, rest = polynomial(kernel.powers.get(S.Exp1, S.Zero), t), kernel.without(S.Exp1).powers
    if growth is None or len(growth) > 3 or len(rest) > 1:
        return None
    _, shift, spread = (*growth, S.Zero, S.Zero)[:3]
    if not rest:
        if not facts.positive(spread):
            return None
        width = product(S(4), spread)
        bell = exponential(negative(quotient(square(difference(y, shift)), width)))
        return _piece(quotient(bell, square_root(product(S.Pi, width))), y, REALS, facts)
    ((base, exponent),) = rest.items()
    line = polynomial(base, t)
    if spread != 0 or line is None or len(line) != 2 or not facts.positive(-exponent):
        return None
    side = facts.sign(-line[0] / line[1])
    if not side:
        return None
    shape, rate, u = -exponent, -side * line[0] / line[1], side * (y - shift)
    density = product(power(rate, shape), power(u, shape - 1), exponential(-rate * u))
    density = quotient(density, call(sympy.gamma, shape))
    return _piece(density, y, Support(shift, S.Infinity) if side == 1 else Support(-S.Infinity, shift), facts)


def _piece(density: Expr, y: Symbol, support: Support, facts: Facts) -> Piece:
    return Piece(tidy(density, facts.within(y, support)), (support,))
