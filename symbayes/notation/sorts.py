"""Whether each part of a question can stand where it does: an event is no number, and nor is a sample."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import dataclass

from sympy import Basic, Symbol, Tuple
from sympy.functions.elementary.piecewise import ExprCondPair

from symbayes.algebra.build import NOT_FINITE
from symbayes.algebra.contents import atoms, outermost, symbols_of
from symbayes.algebra.quantities import Quantity, point_of
from symbayes.algebra.statistics import Statistic, index_of, vector_of
from symbayes.notation.calls import OF_A_PARAMETER
from symbayes.notation.scope import loose_elements, names_in
from symbayes.notation.syntax import Node

_NO_NUMBERS = (*OF_A_PARAMETER, "p", "interval", "hdi", "independent", "partition")


def refuse_events(events: Set[str], places: Mapping[str, Node]) -> None:
    """Where a random variable is spoken of."""
    if name := min(events & places.keys(), default=None):
        raise places[name].error(
            f"The event {name} cannot be mixed with random variables. Make it one, as in "
            f"{name} ~ Bernoulli(0.1) and X ~ Normal(2*{name}, 1), and ask about {name} = 1."
        )


def refuse_double_use(exprs: Iterable[Basic], places: Mapping[str, Node]) -> None:
    """n cannot be the size of a sample and also the n of n[i]."""
    symbols = {symbol for expr in exprs for symbol in symbols_of(expr)}
    plain = {index_of(s) or s.name for s in symbols}
    if name := min(plain & {vector_of(s) for s in symbols if index_of(s)} & places.keys(), default=None):
        raise places[name].error(f"{name} stands both with an index and without one. Rename one of them.")


def is_compound(event: Basic) -> bool:
    return bool(event.is_Boolean and not event.is_Symbol)


@dataclass(frozen=True)
class Sorts:
    """The names of each sort, and the `places` where they stand in the `node` that is being read."""

    random: Set[str]
    events: Set[str]
    vectors: Set[str]
    node: Node
    places: Mapping[str, Node]

    def check(self, asked: Quantity) -> None:
        parts = (*asked.operands, *asked.given)
        self._check_events(asked)
        for part in (part for part in parts if not part.is_Symbol):
            self.check_formula(part)
        for inner in (q for part in parts for q in outermost(Quantity, part)):
            self._check_inner(inner)
        if asked.kind in ("p", "independent") and len(set(asked.operands)) < len(asked.operands):
            raise self.node.error(f"{asked.kind} takes each variable once.")
        if asked.kind in ("pdf", "logpdf", "mgf") and asked.operands[1] in NOT_FINITE:
            raise self.node.error(f"The point of {asked.kind} is a letter or a finite number.")
        if self.vectors:
            self._check_indices(asked)

    def check_formula(self, formula: Basic) -> None:
        for name in sorted(_numbers(formula)):
            if name in self.vectors:
                raise self._error(name, f"has several values. Write {name}[1], or a statistic: sum({name}).")
            if name in self.events:
                raise self._error(name, f"is an event, and no number. Its probability is P({name}).")

    def _error(self, name: str, problem: str) -> Exception:
        return self.places.get(name, self.node).error(f"{name} {problem}")

    def _check_events(self, asked: Quantity) -> None:
        if self.random.isdisjoint(self.places):
            return
        refuse_events(self.events, self.places)
        events = [*filter(is_compound, (*asked.operands, *asked.given))]
        events += (case.cond for case in atoms(asked, ExprCondPair))
        events += asked.operands if asked.kind in ("P", "odds", "BF") else ()
        if name := min(names_in(*(name for event in events for name in _bare(event))), default=None):
            raise self._error(name, f"is no event. Compare it, as in {name} = 1 or {name} > 0.")

    def _check_inner(self, inner: Quantity) -> None:
        point = point_of(inner)
        if inner.kind in _NO_NUMBERS or (point is not None and names_in(point) & self.random):
            raise self.node.error(
                f"This {inner.kind} cannot stand inside another question. Derive it, and use its formula."
            )

    def _check_indices(self, asked: Quantity) -> None:
        """y[i] is any one member. Beside y[j], or after the bar alone, it is not clear which."""
        subjects, given = (loose_elements(Tuple(*parts)) for parts in (asked.operands, asked.given))
        members = {x for x in atoms(asked, Symbol) if index_of(x).isdigit()} | subjects | given
        for x in sorted((x for x in subjects | given if vector_of(x) in self.random), key=str):
            name = vector_of(x)
            if any(index_of(other) != index_of(x) for other in members if vector_of(other) == name):
                raise self._error(name, f"has two members here. Number them, as in {name}[1] and {name}[2].")
            if x in subjects and name in names_in(*atoms(Tuple(*asked.operands), Statistic)):
                raise self._error(name, f"has a member beside its statistic. Number it, as in {name}[1].")
            if x in asked.given and index_of(x) not in map(index_of, subjects):
                raise self._error(name, f"is the whole sample, and {name}[1] one member. Write one of those.")


def _bare(event: Basic) -> list[Basic]:
    """The names that stand as events by themselves."""
    if event.is_Symbol:
        return [event]
    return [] if event.is_Relational else [name for part in event.args for name in _bare(part)]


def _numbers(expr: Basic) -> Iterator[str]:
    """The names that take part in arithmetic or in a comparison, outside any inner question."""
    if expr.is_Symbol:
        yield expr.name
    elif not isinstance(expr, Quantity | Statistic):
        is_logical = expr.is_Boolean and not expr.is_Relational
        for part in expr.args:
            yield from () if is_logical and part.is_Symbol else _numbers(part)
