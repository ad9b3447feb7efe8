"""Small sample spaces, listed outcome by outcome."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from operator import add, mul

import sympy
from sympy import Add, Basic, Expr, Mul, S, Symbol, Tuple

from symbayes.algebra.build import call, substitute, sum_of
from symbayes.algebra.conditions import Support
from symbayes.algebra.contents import holds, symbols_of
from symbayes.algebra.rational import expand
from symbayes.algebra.tidy import tidy
from symbayes.display.step import Line, Table, listed, say
from symbayes.display.tree import Plus, times
from symbayes.distributions.distribution import Argument, Distribution, Piece
from symbayes.questions.integration.phrases import withdrawn
from symbayes.questions.laws.independence import independent_groups
from symbayes.questions.working.scene import Scene

MOST_OUTCOMES = 2000
MOST_PAIRS = 100_000
MOST_OUTCOMES_SHOWN = 12
MOST_ROWS_SHOWN = 30
_OPERATIONS: dict[type, Callable[[Expr, Expr], Expr]] = {Add: add, Mul: mul, sympy.Max: max, sympy.Min: min}

Outcome = tuple[dict[Symbol, Expr], Expr]
Tally = dict[Expr, Expr]
"""Each value with its probability."""


def outcomes(scene: Scene) -> list[Outcome] | None:
    """Every assignment of the variables with its probability, if there are few."""
    if not all(s.discrete for f in scene.factors for piece in f.distribution.pieces for s in piece.supports):
        return None
    found: list[Outcome] = [({}, S.One)]
    for distribution, _ in scene.factors:
        grown: list[Outcome] = []
        for values, probability in found:
            for density, supports in distribution.pieces:
                points = _points(values, list(zip(distribution.variables, supports, strict=True)))
                if points is None or len(grown) + len(points) > MOST_OUTCOMES:
                    return None
                grown += [(point, probability * substitute(density, point)) for point in points]
        found = [(point, probability) for point, probability in grown if probability != 0]
    return found


def _points(
    start: dict[Symbol, Expr], ranges: list[tuple[Symbol, Support]]
) -> list[dict[Symbol, Expr]] | None:
    """The assignments that extend the one to `start` from."""
    points = [start]
    for x, support in ranges:
        grown: list[dict[Symbol, Expr]] = []
        for point in points:
            lower, upper = (substitute(end, point) for end in support[:2])
            if (
                not (lower.is_number and (upper - lower).is_Integer)
                or len(grown) + upper - lower > MOST_OUTCOMES
            ):
                return None
            grown += [{**point, x: lower + k} for k in range(upper - lower + 1)]
        points = grown
    return points


def _where(event: Basic, everything: list[Outcome]) -> list[Outcome] | None:
    """The outcomes in the event, unless that depends on the parameters."""
    inside = []
    for values, probability in everything:
        verdict = substitute(event, values)
        if verdict is S.true:
            inside.append((values, probability))
        elif verdict is not S.false:
            return None
    return inside


def counted(event: Basic, scene: Scene) -> Expr | None:
    """P(event), as the sum over the outcomes in it."""
    everything = outcomes(scene)
    inside = None if everything is None else _where(scene.written_out(event), everything)
    if everything is None or inside is None:
        return None
    masses = [probability for _, probability in inside]
    result = tidy(sum_of(*masses), scene.facts)
    few = 0 < len(inside) <= MOST_OUTCOMES_SHOWN
    which = say(", namely {}", listed([Tuple(*values.values()) for values, _ in inside])) if few else ""
    withdrawn(scene.work)
    counts = S(len(inside)), S(len(everything))
    scene.work.say(
        "The event {} holds for {} of the {} values of {}{}, so",
        event,
        *counts,
        Tuple(*scene.variables),
        which,
    )
    lines = [Line(result, say("add"))]
    if len(masses) > 1 and len(set(masses)) == 1:
        lines = [Line(times(S(len(masses)), masses[0]), say("equally likely outcomes")), Line(result)]
    elif few:
        lines.insert(0, Line(Plus(tuple(masses)), say("their probabilities")))
    scene.work.chain(scene.label("P", event), *lines)
    return result


def tally(expr: Expr, scene: Scene) -> Tally | None:
    """The values of an expression. Independent terms are taken in one at a time, as ten dice must be."""
    if scene.event is S.true and isinstance(expr, Add | Mul | sympy.Max | sympy.Min):
        groups = independent_groups(expr.args, scene)
        if len(groups) > 1:
            return combined(expr.func, (tally(call(expr.func, *group), scene) for group in groups))
    everything = outcomes(scene.about(expr))
    inside = None if everything is None else _where(scene.written_out(scene.event), everything)
    if inside is None:
        return None
    if not inside:
        raise scene.impossible()
    total = S.One if scene.event is S.true else sum_of(*(probability for _, probability in inside))
    found = _gathered((substitute(expr, values), probability / total) for values, probability in inside)
    return found if not any(symbols_of(v) or holds(v, S.NaN, S.ComplexInfinity) for v in found) else None


def combined(operation: type, tallies: Iterable[Tally | None]) -> Tally | None:
    """The values of the sum, product, maximum or minimum of independent variables."""
    found, pairs = None, 0
    for other in tallies:
        if other is None or (pairs := pairs + len(found or ()) * len(other)) > MOST_PAIRS:
            return None
        found = other if found is None else _paired(operation, found, other)
    return found


def _paired(operation: type, first: Tally, second: Tally) -> Tally:
    apply = _OPERATIONS[operation]
    found = _gathered((apply(u, v), p * q) for u, p in first.items() for v, q in second.items())
    return {value: mass if mass.is_Rational else expand(mass) for value, mass in found.items()}


def _gathered(masses: Iterable[tuple[Expr, Expr]]) -> Tally:
    found: Tally = defaultdict(lambda: S.Zero)
    for value, mass in masses:
        found[value] += mass
    return found


def tabulated(target: Symbol, scene: Scene) -> Distribution | None:
    """The distribution of a function of the variables, value by value."""
    found = tally(scene.written_out(target), scene)
    if found is None:
        return None
    scene.work.say("Add up the probabilities of the outcomes that give each value of {}.", target)
    return as_a_table(found, target, scene)


def as_a_table(found: Tally, target: Symbol, scene: Scene) -> Distribution:
    work, letter = scene.work, scene.work.letter(target)
    rows: Sequence[tuple[Expr, Expr]] = [(value, tidy(found[value], scene.facts)) for value in sorted(found)]
    work.may_jump = True
    if len(rows) <= MOST_ROWS_SHOWN:
        work.write(Table((letter, scene.label("P", call(sympy.Eq, target, letter))), tuple(rows)))
    else:
        work.say("That gives a table of {} values, from {} to {}.", S(len(rows)), rows[0][0], rows[-1][0])
    values, masses = zip(*rows, strict=True)
    table = Distribution((letter,), tuple(Piece(mass, (Support(v, v, discrete=True),)) for v, mass in rows))
    arguments = (Argument("values", Tuple(*values)), Argument("probabilities", Tuple(*masses)))
    return replace(table, facts=scene.facts, name="Table", arguments=arguments)
