"""Assumptions such as `a > 0` and `n in 1..oo`, as facts."""

from __future__ import annotations

from collections.abc import Set
from dataclasses import replace

from symbayes.algebra.contents import symbols_of
from symbayes.algebra.facts import Facts
from symbayes.notation.declarations import inside, mentions
from symbayes.notation.reader import Reader
from symbayes.notation.regions import regions
from symbayes.notation.statements import Statement


def assume(statement: Statement, reader: Reader, facts: Facts) -> Facts:
    """The facts with one more assumption. What is said of a whole sample holds of each element."""
    node = statement.body
    reader, _ = inside(statement, reader)
    plates = [reader.scope.vectors[name] for name in mentions(node, reader) if name in reader.scope.vectors]
    found = regions(replace(reader, across=plates[0].index) if plates else reader, [node])
    if len(found) > 1:
        raise node.error("An assumption is one range. Ask once for each alternative.")
    for x, start in found[0].counted.items():
        if x.is_Symbol and (start.is_Symbol or facts.is_integer(start)):
            facts = facts.whole(x, *symbols_of(start))
        elif (x - start).is_number and not (x - start).is_Integer:
            raise node.contradiction(f"This does not hold: {node.children[0].typed} is {x}.")
    for condition in found[0].conditions:
        if not condition.expr.is_number:
            facts = facts.given(condition)
        elif Facts().decide(condition) is False:
            raise node.contradiction("This does not hold for the values that were given.")
    return facts


def assume_of_given(
    statement: Statement, reader: Reader, facts: Facts, ranges: Facts, unknown: Set[str]
) -> Facts:
    """`y > 0` may be assumed of a given variable's value; of any other it would change the distribution."""
    more = assume(statement, reader, Facts())
    if all((facts & ranges).decide(condition) for condition in more.conditions):
        return facts
    for name, place in mentions(statement.body, reader).items():
        if name in unknown:
            mend = (
                "define a name for it and observe that"
                if statement.body.text == "="
                else "put this after the bar of the question, or use Truncated"
            )
            raise place.error(f"{name} is random, so this cannot be assumed: {mend}.")
    return facts & more
