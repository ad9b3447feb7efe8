"""What is missing from facts that leave a question open, and which of some conflicting facts are to blame."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from sympy import Add, Basic, Rational, S

from symbayes.algebra.quantities import Quantity, quantity
from symbayes.errors import NoClosedForm
from symbayes.events.joint import Conflict, Joint
from symbayes.events.logic import SURE, Event, all_of, formula_of, named, natural
from symbayes.events.problem import Blend, Chance, Independence, Problem
from symbayes.events.settle import CERTAINTY, settle

MOST_MISSING = 6
MOST_CANDIDATES = 60
MOST_SUSPECTS = 40


def missing(problem: Problem, blend: Blend, joint: Joint) -> list[Chance]:
    """A few probabilities that would settle the question, of which none can be spared; or none at all."""
    offered = dict.fromkeys(_candidates(problem, blend, joint))
    candidates = [chance for chance in offered if chance != blend.chance and not _is_fixed(joint, chance)]

    def supposed(chances: Sequence[Chance]) -> Joint:
        """Values with no simple relation between them stand for any values."""
        other = joint
        for i, chance in enumerate(chances):
            if not _is_fixed(other, chance):
                other = other.supposing(chance, Rational(37 + i * i, 101 + 2 * i**3))
        return other

    candidates = candidates[:MOST_CANDIDATES]
    try:
        if joint.fixed(blend) is not None or supposed(candidates).fixed(blend) is None:
            return []
        for chance in reversed(candidates):
            fewer = [other for other in candidates if other != chance]
            candidates = fewer if supposed(fewer).fixed(blend) is not None else candidates
    except Conflict:  # A pending independence ties the candidates together.
        return []
    return candidates if len(candidates) <= MOST_MISSING else []


def _is_fixed(joint: Joint, chance: Chance) -> bool:
    return joint.fixed(chance.blend) is not None


def _candidates(problem: Problem, blend: Blend, joint: Joint) -> Iterator[Chance]:
    """The other cases of each conditional fact, then single events, then the parts of the question."""
    axes = {event.name: axis for axis in joint.space.atoms.axes for event in axis}
    stated = [fact.chance for fact in problem.facts if fact.chance and fact.names <= axes.keys()]
    for event, first in dict.fromkeys((event, axes[given.name][0]) for event, given in stated if given.name):
        yield from (Chance(event, case) for case in axes[first.name])
    for independence in problem.independences:
        core = [event for event in independence.events if event.names <= axes.keys()]
        yield from (Chance(event, cell) for event in core for cell in independence.cells)
    yield from (Chance(named(name)) for name in sorted(axes, key=natural))
    parts = [blend.given, *(event for event, _ in blend.terms)]
    for event in (event for event in parts if event.names <= axes.keys() and len(event.names) > 1):
        causes = {given.name for _, given in stated if given.name} - event.names
        yield from (Chance(_every(event), case) for name in sorted(causes) for case in axes[name])
    names = frozenset().union(*(event.names for event in parts))
    if names <= axes.keys() and len(names) > 1:
        *others, last = map(named, sorted(names, key=natural))
        yield from (Chance(all_of((*others, last))), Chance(last, all_of(others)))


def _every(event: Event) -> Event:
    return all_of(map(named, event.names))


def unstated_independence(problem: Problem, blend: Blend) -> Quantity | None:
    """The independence that the question seems to rely on, if stating it would settle the question."""
    causes = sorted({name for fact in problem.facts for name in fact.blend.given.names}, key=natural)
    names = frozenset().union(*(event.names for event in blend.events)).difference(causes)
    cells = (
        next((p for p in problem.partitions if set(causes) <= {e.name for e in p}), None)
        if causes
        else (SURE,)
    )
    if len(causes) == 1 and cells is None:
        cells = (named(causes[0]), ~named(causes[0]))
    if cells is None or len(names) < 2:
        return None
    events = tuple(map(named, sorted(names, key=natural)))
    given = [formula_of(cell) for cell in cells if cell.kind == "is"]
    guess = Independence(events, cells, quantity("independent", *map(formula_of, events), given=given))
    try:
        settled = Joint(replace(problem, independences=(*problem.independences, guess)), [blend]).fixed(blend)
    except (Conflict, NoClosedForm):
        return None
    return None if settled is None else guess.source


def unstated_partition(problem: Problem) -> list[str]:
    """The causes, if their probabilities add up to 1 and nothing says that they exclude each other."""
    causes = sorted({name for fact in problem.facts for name in fact.blend.given.names}, key=natural)
    values = {fact.chance: fact.value for fact in problem.facts}
    chances = [values.get(Chance(named(name)), S.NaN) for name in causes]
    is_whole = len(causes) > 1 and Add(*chances) == 1
    return causes if is_whole and not problem.partitions else []


def culprits(problem: Problem) -> list[Basic]:
    """Statements that conflict, of which none can be left out. Empty where there are too many to sift."""
    if len(problem.facts) > MOST_SUSPECTS:
        return []
    suspects = list(dict.fromkeys(s.source for s in problem.statements if s.source is not S.true))
    for suspect in reversed(suspects):
        others = [other for other in suspects if other != suspect]
        facts = tuple(fact for fact in problem.facts if fact.source in (*others, S.true))
        kept = tuple(independence for independence in problem.independences if independence.source in others)
        try:
            settle(replace(problem, facts=facts, independences=kept), CERTAINTY)
        except Conflict:
            suspects = others
        except NoClosedForm:
            continue
    return suspects
