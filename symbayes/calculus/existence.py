"""Whether an integral or sum converges absolutely, by comparison with powers at its ends and poles."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import sympy
from sympy import Expr, S
from sympy.functions.elementary.trigonometric import TrigonometricFunction

from symbayes.algebra.build import looks_negative
from symbayes.algebra.conditions import Condition, nonnegative, positive
from symbayes.algebra.contents import holds
from symbayes.algebra.rational import is_zero
from symbayes.algebra.solve import solutions
from symbayes.algebra.terms import summands
from symbayes.calculus.growth import Approach, Growth
from symbayes.calculus.kernel import Kernel, Part
from symbayes.calculus.shapes import wave_zeros
from symbayes.calculus.special import is_endless, written_out
from symbayes.errors import Undefined


class Divergent(Undefined):
    """The integral or sum is +∞ (`sign` is 1), is -∞ (-1), or has no value at all (0)."""

    def __init__(self, message: str, sign: int = 0) -> None:
        super().__init__(message)
        self.sign = sign


class _Place(NamedTuple):
    """One side of a point where convergence is in doubt.

    It converges there if `enough` holds, and cannot unless `required` holds. `sign` is the body's, or 0.
    """

    approach: Approach
    growth: Growth
    enough: Condition
    required: Condition
    sign: int


def convergence(kernel: Kernel) -> tuple[Condition, ...] | None:
    """Conditions under which the kernel is shown to converge absolutely. They may be false."""
    poles = poles_of(kernel)
    places = list(_places(kernel, poles or []))
    if poles is None or None in places or (poles and kernel.support.discrete):
        return None
    return tuple(place.enough for place in places if place)


def _end_at_log_zero(kernel: Kernel) -> Expr | None:
    """An end of a sum at which a logarithm is infinite, and its weight is not zero."""
    logs = [f for f, order in kernel.powers.items() if type(f) is sympy.log and kernel.facts.positive(order)]
    weight = kernel.term.without(*logs).expr
    for end in kernel.support[:2]:
        if any(kernel.vanishes(f.args[0], end) for f in logs) and kernel.facts.sign(kernel.at(weight, end)):
            return end
    return None


def divergence(part: Part) -> Divergent | None:
    """Why the part diverges, if it is shown to for all values of the parameters but those it names."""
    constant, kernel = part
    facts, poles = kernel.facts, poles_of(kernel)
    if kernel.support.discrete and (end := _end_at_log_zero(kernel)) is not None:
        return Divergent(f"The sum has no value: its term at {kernel.variable} = {end} holds log 0.")
    if kernel.support.discrete and poles:
        return Divergent(f"The sum has no value: its term at {kernel.variable} = {poles[0]} divides by zero.")
    found = list(_places(kernel, poles or []))
    doubtful = [place for place in found if place and not facts.decide(place.enough)]
    places = [place for place in doubtful if not place.growth.bound_only]
    if failing := [place for place in places if facts.decide(place.required) is False]:
        why = _in_words(failing, kernel)
        if not any(facts.decide(Condition(place.growth.coefficient, "!=")) for place in failing):
            why += f" (an exception may be where {failing[0].growth.coefficient} is 0)"
    elif len(places) > 1 and not facts.given(*(place.enough for place in places)).consistent():
        demands = (f"{place.enough.relational()} {_where(place.approach)}" for place in places)
        why = f"to converge it needs {' and '.join(demands)}, which cannot both hold"
        if not facts.decide(Condition(places[0].required.expr, "!=")) and places[0].required.relation == ">=":
            why += f" (an exception may be where {places[0].required.expr} is 0)"
    else:
        return None
    signs = {place.sign for place in doubtful}
    if poles is None or None in found:
        signs.add(kernel.inside.sign(kernel.term.expr) or 0)
    sign = signs.pop() * (facts.sign(constant.expr) or 0) if len(signs) == 1 else 0
    verdict = {
        1: "is infinite",
        -1: "is minus infinity",
        0: "does not converge absolutely, so it has no value",
    }
    return Divergent(f"The {'sum' if kernel.support.discrete else 'integral'} {verdict[sign]}: {why}.", sign)


def poles_of(kernel: Kernel) -> list[Expr] | None:
    """The points inside the support where a factor may be infinite. None if they cannot all be found."""
    x, facts, poles = kernel.variable, kernel.facts, []
    for base, exponent in kernel.powers.items():
        if isinstance(base, TrigonometricFunction) and base.func not in (sympy.sin, sympy.cos):
            above, below = written_out(base).as_numer_denom()
            base, exponent = above if looks_negative(exponent) else below, -abs(exponent)
        if not all(map(kernel.is_smooth, base.args)):
            return None
        if kernel.inside.nonnegative(exponent) or kernel.inside.decide(Condition(base, "!=")):
            continue
        if kernel.support.discrete and base not in kernel.polynomials:
            continue
        if (zeros := wave_zeros(kernel, base)) is not None:
            poles += zeros
            continue
        roots = solutions(base, x, kernel.inside)
        if roots is None:
            return None
        for root, where in roots:
            if not all(map(facts.decide, (*where, *kernel.support.conditions(root, closed=True)))):
                return None
            if not kernel.support.discrete or holds(kernel.at(kernel.term.expr, root), S.ComplexInfinity):
                poles.append(root)
    return [p for p in poles if not kernel.support.discrete or facts.is_integer(p - kernel.lower)]


def _places(kernel: Kernel, poles: list[Expr]) -> Iterator[_Place | None]:
    sides = [(kernel.lower, 1), (kernel.upper, -1), *((pole, side) for pole in poles for side in (-1, 1))]
    for end, side in sides:
        if is_endless(end) or not kernel.support.discrete:
            approach = Approach(kernel.variable, end, side, kernel.facts)
            if growth := approach.leading(kernel.term.expr):
                yield _compared(approach, growth)
                continue
            # Where no one term is known to lead, it is enough that each of them converges.
            for term in summands(kernel.term.expr, kernel.variable):
                growth = approach.leading(term)
                yield (
                    _compared(approach, replace(growth, bound_only=True, oscillates=True)) if growth else None
                )


def _compared(approach: Approach, growth: Growth) -> _Place | None:
    """∫ f dt converges out to ∞ if t log t × f dies away. At a finite end, dx is dt/t²."""
    facts = approach.facts
    orders = approach.orders(
        growth * Growth(S.One, power=S(1 if is_endless(approach.end) else -1), logs=S.One)
    )
    if orders is None:
        return None
    first, second = (*orders, S.Zero, S.Zero)[:2]
    # Where the first order is zero, the second decides.
    hopeless_at_zero = len(orders) < 2 or facts.positive(second)
    required = positive(-first) if hopeless_at_zero else nonnegative(-first)
    sign = 0 if growth.oscillates else facts.sign(growth.coefficient) or 0
    return _Place(approach, growth, positive(-first), required, sign)


def _where(approach: Approach) -> str:
    end = {S.Infinity: "∞", S.NegativeInfinity: "-∞"}.get(approach.end, approach.end)
    return f"as {approach.x} → {end}" if is_endless(approach.end) else f"near {approach.x} = {end}"


def _in_words(places: list[_Place], kernel: Kernel) -> str:
    behaviours: dict[str, list[str]] = defaultdict(list)
    for place in places:
        behaviours[_behaviour(place, kernel)].append(_where(place.approach))
    clauses = (f"{how} {' and '.join(dict.fromkeys(where))}" for how, where in behaviours.items())
    return f"the {'term' if kernel.support.discrete else 'integrand'} {', and '.join(clauses)}"


def _behaviour(place: _Place, kernel: Kernel) -> str:
    x, end, growth = kernel.variable, place.approach.end, place.growth
    if not is_zero(growth.fast):
        return "grows without bound"
    if growth.power == 0:
        return "does not die away"
    distance, power = (x, growth.power) if is_endless(end) else (x - end, -growth.power)
    size = f"{x}" if distance == x and kernel.inside.nonnegative(x) else f"|{distance}|"
    inverse = looks_negative(power)
    bare = str(-power if inverse else power)
    raised = size if bare == "1" else f"{size}^{bare}" if bare.isalnum() else f"{size}^({bare})"
    return f"behaves like {'1/' * inverse}{raised}{'' if growth.logs == 0 else ', up to a logarithm,'}"
