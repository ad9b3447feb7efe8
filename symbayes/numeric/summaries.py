"""Make up data that have given summaries, such as a total of 113."""

from __future__ import annotations

import math
from collections.abc import Sequence

import mpmath

from symbayes.numeric.arithmetic import floats
from symbayes.numeric.nodes import Node, Value, Variable, is_a, substitute, variables_of
from symbayes.numeric.program import function_of
from symbayes.numeric.solving import derivative, scan, solve
from symbayes.numeric.walk import Assignment


def matching(equations: Sequence[Node], limits: Sequence[Node], start: Assignment) -> Assignment | None:
    """Values near `start` at which the equations are zero and the limits, which are conditions, hold."""
    data = variables_of(*equations)
    values = {x: start[x] for x in data}
    for equation in equations:
        level = _fair_share(equation, variables_of(equation), limits, {})
        if level is not None and equation.variables.isdisjoint(x for x in data if values[x] != start[x]):
            values |= _spread(equation, level, limits, start)
    real = [x for x in data if not x.whole]
    values = _newton([e for e in equations if not e.variables.isdisjoint(real)], real, limits, values)
    missed = any(abs(substitute(e, values)) > 1e-13 * _scale(e) for e in equations)
    return None if missed or not _within(limits, values) else values


def _scale(equation: Node) -> float:
    return 1 + abs(equation.data[0]) if is_a(equation, "+") else 1


def _within(limits: Sequence[Value], values: Assignment) -> bool:
    return all(substitute(limit, values) is not False for limit in limits)


def _fair_share(
    equation: Node, left: Sequence[Variable], limits: Sequence[Node], done: Assignment
) -> float | None:
    """The value that would solve the equation if all those left took it."""
    x = Variable("share")
    level = substitute(equation, {**done, **dict.fromkeys(left, x)})
    if not isinstance(level, Node):
        return None
    roots = solve(floats(), level, x)
    if roots is None:
        roots = scan(floats(), function_of(floats(), level, x), -math.inf, math.inf)
    real = [root for root in roots if abs(root) < math.inf]
    allowed = [root for root in real if _within(limits, dict.fromkeys(left, root))]
    return next(iter(allowed + real), None)


def _spread(equation: Node, level: float, limits: Sequence[Node], start: Assignment) -> Assignment:
    """Values about the fair share. Each whole one is rounded, and those after it make up the difference."""
    data = variables_of(equation)
    values: Assignment = {}
    is_total = all(isinstance(term, Variable) for term in equation.args)
    for k, x in enumerate(data):
        if not x.whole:
            lead = start[x] - level
            values[x] = level + 0.2 * min(1, abs(level) or 1) * lead / (1 + abs(lead))
            continue
        share = _fair_share(equation, data[k:], limits, values)
        nearest = float(round(level if share is None else share))
        unequal = is_total and k == len(data) - 2 and _within(limits, {x: nearest + 2, data[-1]: nearest - 2})
        values[x] = nearest + unequal
    return values


def _newton(
    equations: Sequence[Node], free: Sequence[Variable], limits: Sequence[Node], values: Assignment
) -> Assignment:
    """Gauss-Newton steps of least size, measured against each variable's room within the limits."""
    slopes = [[derivative(floats(), equation, x) for x in free] for equation in equations]
    fp = mpmath.fp
    for _ in range(100 if free else 0):
        residuals = [substitute(equation, values) for equation in equations]
        if all(abs(r) <= 1e-15 * _scale(e) for r, e in zip(residuals, equations, strict=True)):
            break
        gaps = [(c.variables, abs(substitute(c.args[0], values))) for c in limits if c.name in (">", ">=")]
        room = fp.diag([min((gap for held, gap in gaps if x in held), default=1) for x in free])
        jacobian = fp.matrix([[substitute(slope, values) for slope in row] for row in slopes]) * room
        normal = jacobian * jacobian.T
        try:
            step = room * jacobian.T * fp.lu_solve(normal, fp.matrix(residuals))
        except ZeroDivisionError:
            break
        for halvings in range(40):
            moved = values | {x: values[x] - step[k] / 2**halvings for k, x in enumerate(free)}
            if _within(limits, moved):
                values = moved
                break
    return values
