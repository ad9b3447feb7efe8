"""Small sample spaces, listed outcome by outcome."""

from __future__ import annotations

from collections import defaultdict

from sympy import Add, Basic, Expr, S, Symbol, Tuple

from symbayes.algebra.build import substitute
from symbayes.algebra.conditions import Support
from symbayes.algebra.tidy import tidy
from symbayes.display.step import Line, Table, say
from symbayes.display.tree import Plus, times
from symbayes.distributions.distribution import Distribution, Piece
from symbayes.errors import NoClosedForm
from symbayes.questions.scene import Scene
from symbayes.questions.statements import listed

MOST_OUTCOMES = 2000
MOST_OUTCOMES_SHOWN = 12

Outcome = tuple[dict[Symbol, Expr], Expr]


def outcomes(scene: Scene) -> list[Outcome]:
    """Every assignment of the variables, with its probability."""
    found: list[Outcome] = [({}, S.One)]
    for distribution, _ in scene.factors:
        grown = []
        for values, probability in found:
            for density, supports in distribution.pieces:
                for point in _points(values, list(zip(distribution.variables, supports, strict=True))):
                    grown.append((point, probability * substitute(density, point)))
            if len(grown) > MOST_OUTCOMES:
                raise NoClosedForm("There are too many outcomes to list.")
        found = [(point, probability) for point, probability in grown if probability != 0]
    return found


def _points(values: dict[Symbol, Expr], supports: list[tuple[Symbol, Support]]) -> list[dict[Symbol, Expr]]:
    if not supports:
        return [values]
    (x, support), *rest = supports
    lower, upper = (substitute(end, values) for end in support[:2])
    if not (
        support.discrete and lower.is_number and (upper - lower).is_Integer and upper - lower < MOST_OUTCOMES
    ):
        raise NoClosedForm("The outcomes cannot be listed.")
    return [point for k in range(upper - lower + 1) for point in _points({**values, x: lower + k}, rest)]


def _happens(event: Basic, values: dict[Symbol, Expr]) -> bool:
    verdict = substitute(event, values)
    if verdict is not S.true and verdict is not S.false:
        raise NoClosedForm("The outcomes in the event depend on the parameters.")
    return verdict is S.true


def counted(event: Basic, scene: Scene) -> Expr:
    """P(event), as the sum over the outcomes in it."""
    written, everything = scene.written_out(event), outcomes(scene)
    inside = [(values, probability) for values, probability in everything if _happens(written, values)]
    result = tidy(Add(*(probability for _, probability in inside)), scene.facts)
    work, variables = scene.work, Tuple(*scene.variables)
    few = 0 < len(inside) <= MOST_OUTCOMES_SHOWN
    which = say(", namely {}", listed([Tuple(*values.values()) for values, _ in inside])) if few else ""
    work.say(
        "The event holds for {} of the {} values of {}{}, so",
        S(len(inside)),
        S(len(everything)),
        variables,
        which,
    )
    masses = [probability for _, probability in inside]
    if len(set(masses)) == 1 and len(masses) > 1:
        work.chain(
            scene.label("P", event), Line(times(S(len(masses)), masses[0]), say("equally likely outcomes"))
        )
    elif 1 < len(masses) <= MOST_OUTCOMES_SHOWN:
        work.chain(scene.label("P", event), Line(Plus(tuple(masses)), say("add their probabilities")))
    work.chain(scene.label("P", event), Line(result, say("add")))
    return result


def tabulated(target: Expr, letter: Symbol, scene: Scene) -> Distribution:
    """The distribution of a function of the variables, value by value."""
    written, event = scene.written_out(target), scene.written_out(scene.event)
    masses: dict[Expr, list[Expr]] = defaultdict(list)
    for values, probability in outcomes(scene):
        if _happens(event, values):
            masses[substitute(written, values)].append(probability)
    if not masses or not all(value.is_number for value in masses):
        raise NoClosedForm("The values cannot be listed.")
    total = Add(*(p for group in masses.values() for p in group)) if event is not S.true else S.One
    table = {value: tidy(Add(*masses[value]) / total, scene.facts) for value in sorted(masses)}
    scene.work.summed = True
    scene.work.say("Adding the probabilities of the outcomes that give each value:")
    scene.work.write(Table((letter, scene.label("pdf", target, letter)), tuple(table.items())))
    return Distribution((letter,), tuple(Piece(mass, (Support(v, v, True),)) for v, mass in table.items()))
