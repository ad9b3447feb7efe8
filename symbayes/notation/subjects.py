"""Whether a question is about something that the statements declared."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass

from sympy import Basic

from symbayes.algebra.quantities import AT_A_POINT, Quantity
from symbayes.notation.calls import OF_A_PARAMETER, OF_EVENTS
from symbayes.notation.scope import names_in
from symbayes.notation.sorts import Sorts, is_compound
from symbayes.notation.syntax import Node, suggestion
from symbayes.notation.vocabulary import GREEK

_OF_CONSTANTS_TOO = ("E", "Var", "SD", "P")


@dataclass(frozen=True)
class Declared:
    """The names of the variables, of the events, and of all that the statements mention, and of samples."""

    random: Set[str]
    events: Set[str]
    stated: Set[str]
    vectors: Set[str]

    def is_parameter(self, given: Basic) -> bool:
        """A parameter is given whether or not it stands after the bar."""
        names = names_in(given)
        is_event = given.is_Relational or is_compound(given)
        return not is_event and names <= self.stated and names.isdisjoint({*self.random, *self.events})

    def sorts(self, node: Node, places: Mapping[str, Node]) -> Sorts:
        return Sorts(self.random, self.events, self.vectors, node, places)

    def check(self, asked: Quantity, node: Node, places: Mapping[str, Node]) -> None:
        """`places` are where the names stand in the question."""
        if asked.kind in (*OF_A_PARAMETER, "value"):
            self._check_parameter(asked, node, places)
            self.sorts(node, places).check(asked)
            return
        subjects = asked.operands[:1] if asked.kind in AT_A_POINT else asked.operands
        declared = {*self.random, *(self.events if asked.kind in OF_EVENTS else ())}
        for part in (*subjects, *(given for given in asked.given if not self.is_parameter(given))):
            names = names_in(part)
            new = names - self.stated - declared
            # A new small letter beside a variable is a constant; a new capital was surely meant to be random.
            suspects = {name for name in new if name[0].isupper() and name.lower() not in GREEK}
            if declared.isdisjoint(names):
                suspects = new or names
                if not names and asked.kind not in _OF_CONSTANTS_TOO:
                    raise node.error(f"{asked.kind} needs a random variable, and this is a number.")
            if suspects:
                raise places.get(min(suspects), node).error(self._lacking(min(suspects), declared))
        if asked.kind in AT_A_POINT:
            point = names_in(asked.operands[1]) & self.random
            if point and (asked.operands[1] != asked.operands[0] or point & names_in(*asked.given)):
                raise node.error(
                    f"The last argument of {asked.kind} is the point, so it cannot name a variable. "
                    f"Add a new letter, as in {asked.kind}(theta | y, x)."
                )
        self.sorts(node, places).check(asked)

    def _check_parameter(self, asked: Quantity, node: Node, places: Mapping[str, Node]) -> None:
        if not all(x.is_Symbol or (x.is_Pow and x.base.is_Symbol and x.exp == 2) for x in asked.operands):
            raise node.error(f"{asked.kind} takes the name of a parameter that has no value.")
        if new := names_in(*asked.operands) - self.stated:
            name = min(new)
            raise places.get(name, node).error(
                f"No statement has {name}.{suggestion(name, sorted(self.stated))}"
            )

    def _lacking(self, name: str, declared: Iterable[str]) -> str:
        near = suggestion(name, sorted(declared))
        if self.events and not self.random:
            return f"No statement mentions the event {name}.{near}"
        mend = f" Give it one with {name} ~ ..."
        if name not in self.stated and name[0].isupper() and self.random:
            mend += f" If it is a constant, state {name} in R."
        return f"{name} has no distribution.{near or mend}"
