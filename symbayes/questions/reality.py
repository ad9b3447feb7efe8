"""A root or a logarithm of a random quantity must be real wherever that quantity can be."""

from __future__ import annotations

from collections.abc import Iterator

import sympy
from sympy import Basic, Expr, S

from symbayes.algebra.build import all_of
from symbayes.algebra.conditions import Condition, nonnegative
from symbayes.algebra.contents import symbols_of
from symbayes.algebra.quantities import Quantity
from symbayes.algebra.rational import polynomial
from symbayes.algebra.solve import cases_of
from symbayes.errors import Undefined
from symbayes.numeric.equivalence import compare
from symbayes.questions.working.scene import Scene


def require_real(question: Quantity, scene: Scene) -> None:
    """Refuse √X or log X where X can be negative. Where that is up to the parameters, it becomes a need.

    Given data may narrow a support, so then the integral's own conditions decide.
    """
    arguments = [u for operand in question.operands for u in _under_a_root(scene.written_out(operand))]
    if not arguments or any(isinstance(given, Expr) for given in question.given):
        return
    event = scene.written_out(all_of(*question.given))
    for u in arguments:
        about = scene.about(u, event)
        if not about.random(u) or about.with_supports(about.factors).nonnegative(u):
            continue
        needs = _at_the_ends(u, about) if event is S.true else []
        if False in map(scene.facts.decide, needs) or _is_seen_negative(u, event, about):
            raise Undefined(
                f"{question} does not exist: {u} can be negative, and then its root or logarithm is not "
                f"real. Use abs({u}), or condition on {u} > 0."
            )
        scene.need(*needs)


def _at_the_ends(u: Expr, about: Scene) -> list[Condition]:
    """What it takes for a linear function of one variable not to be negative."""
    line = polynomial(u, about.variables[0]) if len(about.variables) == 1 else None
    if line is None or len(line) != 2:
        return []
    ends = zip((-1, 1), about.factors[0].distribution.support[:2], strict=True)
    return [nonnegative(side * line[1] if end.is_infinite else line[0] + line[1] * end) for side, end in ends]


def _is_seen_negative(u: Expr, event: Basic, about: Scene) -> bool:
    """At some point, where each variable has one stretch for its support and no parameter has a say."""
    supports = [s for f in about.factors for piece in f.distribution.pieces for s in piece.supports]
    everything = sympy.Tuple(u, event, *(end for support in supports for end in support[:2]))
    if symbols_of(everything) - set(about.variables) or len(supports) > len(about.variables):
        return False
    inside = about.with_supports(about.factors)
    return any(compare(u, S.Zero, inside.given(*case), ">=").counterexample for case in cases_of(event))


def _under_a_root(expr: Basic) -> Iterator[Expr]:
    if isinstance(expr, sympy.log) or (expr.is_Pow and expr.exp.is_Rational and not expr.exp.is_Integer):
        yield expr.args[0]
    if not isinstance(expr, sympy.Piecewise | Quantity):
        for arg in expr.args:
            yield from _under_a_root(arg)
