"""The distributions and probabilities that a document has stated, and the views of a step that they give."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice, product
from typing import Any, NamedTuple

from sympy import Basic, Expr, Symbol

from symbayes.algebra.quantities import Quantity
from symbayes.algebra.statistics import vector_of
from symbayes.checker.asking import Asker, Problem, is_confirmed, probability, with_symbols
from symbayes.checker.chains import Chain
from symbayes.checker.chance import is_about_events
from symbayes.checker.laws import Law, spellings_of
from symbayes.checker.parts import function_name, names, ordered, renamed
from symbayes.checker.sides import FAILURES
from symbayes.checker.views import Trust, View
from symbayes.notation.names import square_name
from symbayes.settings import Settings

MOST_EVENTS = 6
MOST_LAWS = 6
MOST_CONVENTIONS = 9
POINT = Symbol("x′")
"""Where two densities are compared, if the text names no point."""

_Test = Callable[[Chain], bool]


class _Choice(NamedTuple):
    """The laws that a step may have in mind."""

    laws: list[Law]
    trust: Trust
    is_posterior: bool = False


class Models:
    """`laws` are by variable, `posteriors` those stated given data, and `events` known probabilities."""

    def __init__(self, course: Settings, is_fresh: _Test, is_remembered: _Test) -> None:
        self.course, self.is_fresh, self.is_remembered = course, is_fresh, is_remembered
        self.laws: dict[str, Law] = {}
        self.posteriors: dict[str, Law] = {}
        self.events: dict[Quantity, tuple[Expr, Chain]] = {}

    def law(self, name: str, laws: Mapping[str, Law] | None = None) -> Law | None:
        laws = self.laws if laws is None else laws
        found = [
            laws[key] for key in spellings_of(name) if key in laws and self.is_remembered(laws[key].chain)
        ]
        return next((law for law in found if self.is_fresh(law.chain)), found[0] if found else None)

    # Taking note

    def add(self, law: Law) -> None:
        """A second law for a parameter may be its posterior, written without the bar."""
        earlier = self.laws.pop(law.name, None)
        data = [other for other in self.laws.values() if law.name in other.parents]
        if earlier and self.is_fresh(earlier.chain) and any(self.is_fresh(other.chain) for other in data):
            for other in data:
                other.sure = False
        self.posteriors.pop(law.name, None)
        self.laws = latest(self.laws, 30) | {law.name: law}

    def add_probability(self, asked: Quantity, value: Expr, chain: Chain) -> None:
        self.events.pop(asked, None)
        self.events = latest(self.events, 15) | {asked: (value, chain)}

    def settle(self, readings: Sequence[str]) -> None:
        """A stated density shows which convention the document uses."""
        for law in self.laws.values():
            if len(readings) == 1 and readings[0] in law.spellings:
                law.spellings, law.sure = [readings[0]], True

    def distrust(self, chains: Sequence[Chain]) -> None:
        """A density that fits no convention shows that the family's name means something else here."""
        for law in self.laws.values():
            law.sure &= law.chain not in chains

    # Deriving

    def views(self, view: View, *, independent: bool) -> Iterator[View]:
        """With what can be derived in the place of each E[...], P(...) and density, under each convention."""
        yield from self._about_events(view)
        for laws, trust, is_posterior in self._choices(view, independent):
            is_sure = all(law.sure and self.is_fresh(law.chain) for law in laws)
            start = view.resting_on(trust if is_sure else Trust.NONE, *(law.chain for law in laws))
            for spellings in islice(
                product(*(law.spellings for law in laws)), MOST_CONVENTIONS if start.trust else 3
            ):
                with suppress(*FAILURES):
                    if found := _derived(
                        start, Asker(Problem(spellings, self.course), laws, start, is_posterior)
                    ):
                        yield found

    def is_confirmed(self, view: View) -> bool:
        """Whether the cross-check bears out every answer in this view."""
        return all(is_confirmed(Problem(view.readings, self.course), q) for q in view.questions)

    def _choices(self, view: View, independent: bool) -> Iterator[_Choice]:
        """The variables with their parents; by themselves, their parameters fixed; or as last updated."""
        asked = view.atoms(Quantity)
        mentioned = [*asked, *(integral.variables[0] for integral in view.open_integrals)]
        direct, subjects = self._laws_of(mentioned), self._laws_of(q.operands[0] for q in asked)
        if any(q.kind == "mle" or function_name(q) in ("L", "ell", "I") for q in asked):
            parameters = {vector_of(s) for part in mentioned for s in ordered(part)}
            direct = subjects = [law for law in self.laws.values() if law.parents & parameters][-1:]
        if whole := self._with_parents(direct):
            is_joint = independent or all(self._are_related(a, b) for a in subjects for b in subjects)
            yield _Choice(whole, Trust.FULL if is_joint else Trust.NONE)
            if subjects and subjects != whole:
                yield _Choice(subjects, Trust.NONE)
        if updated := self._laws_of(mentioned, self.posteriors):
            yield _Choice(updated[:1], Trust.FULL if all(q.given for q in asked) else Trust.NONE, True)

    def _laws_of(self, parts: Iterable[Basic], laws: Mapping[str, Law] | None = None) -> list[Law]:
        found = (self.law(vector_of(s), laws) for part in parts for s in ordered(part))
        return list(dict.fromkeys(filter(None, found)))

    def _with_parents(self, laws: Sequence[Law]) -> list[Law]:
        found = list(laws)
        for law in found:
            for name in sorted(law.parents):
                parent = self.laws.get(name) or self.laws.get(square_name(name))
                if parent and parent not in found and parent.chain.section >= law.chain.section - 1:
                    found.append(parent)
        return found[:MOST_LAWS]

    def _are_related(self, one: Law, other: Law) -> bool:
        return one in self._with_parents([other]) or other in self._with_parents([one])

    def _about_events(self, view: View) -> Iterator[View]:
        fresh = {p: fact for p, fact in self.events.items() if self.is_fresh(fact[1])}
        values: dict[Basic, Basic] = {}
        basis: list[Chain] = []
        for q in filter(is_about_events, view.atoms(Quantity)):
            if q in self.events:
                values[q], chain = self.events[q]
                basis.append(chain)
            elif _events(q) <= _events(*fresh) and len(names(q, *fresh)) <= MOST_EVENTS:
                known = tuple((p, value) for p, (value, _) in fresh.items())
                if (value := probability(q, known)) is not None:
                    values[q] = value
                    basis += [chain for _, chain in fresh.values()]
        if values:
            trust = Trust.FULL if all(map(self.is_fresh, basis)) else Trust.NONE
            yield replace(view.using(values, trust, *basis), derived=True)


def latest(table: Mapping[Any, Any], count: int) -> dict[Any, Any]:
    return dict(list(table.items())[-count:])


def _events(*asked: Basic) -> set[str]:
    """D- is the opposite of D+."""
    return {name.replace("-", "+") for name in names(*asked)}


def _derived(view: View, asker: Asker) -> View | None:
    left, right = asker.resolved(view.left), asker.resolved(view.right)
    if (left, right) == (view.left, view.right):
        return None
    small = {
        n: Symbol(n.lower()) for n in names(left) - names(right) if n.lower() in names(right) - names(left)
    }
    return replace(
        view.resting_on(asker.trust),
        left=renamed(left, small),
        right=right,
        facts=view.facts & with_symbols(asker.facts, lambda expr: renamed(expr, small)),
        derived=True,
        readings=asker.problem.statements,
        questions=tuple(asker.questions),
    )
