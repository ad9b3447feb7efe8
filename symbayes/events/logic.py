"""Events as formulas in named events, with complements taken down to the names."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Literal, NamedTuple

import sympy
from sympy import Basic, S, Symbol

from symbayes.errors import InputError


class Event(NamedTuple):
    """A `name` that "is" or is "not" so, or "all" or "any" of some `parts`."""

    kind: Literal["is", "not", "all", "any"]
    name: str = ""
    parts: frozenset[Event] = frozenset()

    def __invert__(self) -> Event:
        return Event(_OPPOSITE[self.kind], self.name, frozenset(~part for part in self.parts))

    def __and__(self, other: Event) -> Event:
        return all_of((self, other))

    @property
    def names(self) -> frozenset[str]:
        return _names(self)

    @property
    def conjuncts(self) -> frozenset[Event]:
        return self.parts if self.kind == "all" else frozenset([self])

    def given(self, truth: Mapping[str, bool]) -> Event:
        """What is left of the event once some names are known to be true or false."""
        if not self.name:
            return _joined(self.kind, [part.given(truth) for part in self.parts])
        if self.name not in truth:
            return self
        return SURE if truth[self.name] == (self.kind == "is") else IMPOSSIBLE


_OPPOSITE: dict[str, Literal["is", "not", "all", "any"]] = {
    "is": "not",
    "not": "is",
    "all": "any",
    "any": "all",
}
SURE = Event("all")
IMPOSSIBLE = Event("any")


def named(name: str) -> Event:
    return Event("is", name)


def all_of(parts: Iterable[Event]) -> Event:
    return _joined("all", parts)


def any_of(parts: Iterable[Event]) -> Event:
    return _joined("any", parts)


def _joined(kind: Literal["is", "not", "all", "any"], parts: Iterable[Event]) -> Event:
    flat = frozenset(inner for part in parts for inner in (part.parts if part.kind == kind else (part,)))
    absorbing = Event(_OPPOSITE[kind])
    if absorbing in flat or any(part.kind == "not" and named(part.name) in flat for part in flat):
        return absorbing
    return next(iter(flat)) if len(flat) == 1 else Event(kind, parts=flat)


@lru_cache(maxsize=4096)
def _names(event: Event) -> frozenset[str]:
    return frozenset([event.name]) if event.name else frozenset().union(*(p.names for p in event.parts))


def natural(name: str) -> tuple[tuple[str, int], ...]:
    """A key that puts T2 before T10."""
    return tuple((text, int(number or -1)) for text, number in re.findall(r"(\D*)(\d*)", name))


def ordered(events: Iterable[Event]) -> list[Event]:
    return sorted(events, key=_rank)


def _rank(event: Event) -> tuple[object, ...]:
    return len(event.parts), natural(event.name), event.name, event.kind, sorted(map(_rank, event.parts))


def are_apart(events: Iterable[Event]) -> bool:
    """Whether no name is in two of the events."""
    names = [name for event in events for name in event.names]
    return len(names) == len(set(names))


def event_of(formula: Basic) -> Event:
    if formula.is_Symbol:
        return named(formula.name)
    if formula is S.true or formula is S.false:
        return SURE if formula else IMPOSSIBLE
    if isinstance(formula, sympy.Not):
        return ~event_of(formula.args[0])
    if isinstance(formula, sympy.And | sympy.Or):
        return _joined("all" if isinstance(formula, sympy.And) else "any", map(event_of, formula.args))
    raise InputError(f'{formula} is not an event here. Join names with "and", "or" and "not"')


@lru_cache(maxsize=4096)
def formula_of(event: Event) -> Basic:
    if event.name:
        return Symbol(event.name) if event.kind == "is" else sympy.Not(Symbol(event.name), evaluate=False)
    return (sympy.And if event.kind == "all" else sympy.Or)(*map(formula_of, event.parts))
