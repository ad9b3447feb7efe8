"""Expressions in the variables of integration, with everything else already a number.

The constructors fold constants and gather like terms, so the log density of a sample comes out as a few terms
with numerical coefficients. Building one costs a hundredth of what SymPy would.
"""

from __future__ import annotations

import math
import sys
from collections.abc import Callable, Iterable, Mapping
from itertools import count
from typing import Any

from symbayes.numeric.arithmetic import Arithmetic, Number

Value = Any
"""A `Node`, a number, or a truth value."""

_serial = count()


class Node:
    """`name` applied to `args`.

    `data` is the function to apply, or for a sum ("+") its constant followed by the coefficient of each
    argument.
    """

    __slots__ = ("_hash", "args", "data", "name", "variables")

    def __init__(self, name: str, args: tuple[Value, ...], data: Any = None) -> None:
        self.name, self.args, self.data = name, args, data
        variables: frozenset[Variable] = frozenset()
        for a in args:
            if isinstance(a, Node):
                variables = variables | a.variables if variables else a.variables
        self.variables: frozenset[Variable] = variables
        self._hash = hash((name, args, data))

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return self is other or (
            type(other) is Node
            and self._hash == other._hash
            and (self.name, self.args, self.data) == (other.name, other.args, other.data)
        )

    def __repr__(self) -> str:
        return f"{self.name}{self.data if self.name == '+' else ''}{self.args or ''}"


class Variable(Node):
    """A `whole` one is summed over the integers, any other integrated over the line. `data` orders them."""

    __slots__ = ("whole",)
    __hash__, __eq__ = object.__hash__, object.__eq__

    def __init__(self, name: str, whole: bool = False) -> None:
        super().__init__(f"<{name}>", (), next(_serial))
        self.whole = whole
        self.variables = frozenset((self,))


def variables_of(*values: Value) -> list[Variable]:
    """In the order in which they were made."""
    found = {x for value in values if isinstance(value, Node) for x in value.variables}
    return sorted(found, key=lambda x: x.data)


def holds(value: Value, x: Variable) -> bool:
    return isinstance(value, Node) and x in value.variables


def partition(values: Iterable[Value], x: Variable) -> tuple[list[Value], list[Value]]:
    """Those without x, and those with it."""
    both: tuple[list[Value], list[Value]] = [], []
    for value in values:
        both[holds(value, x)].append(value)
    return both


def is_a(value: Value, *names: str) -> bool:
    return type(value) is Node and value.name in names


def walk(value: Value) -> list[Node]:
    """Every node, each before its arguments."""
    found, waiting = [], [value]
    while waiting:
        if isinstance(node := waiting.pop(), Node):
            found.append(node)
            waiting += node.args[::-1]
    return found


def terms_of(value: Value) -> tuple[Number, Iterable[tuple[Number, Node]]]:
    """The constant, and the other terms as (coefficient, node)."""
    if not isinstance(value, Node):
        return value, ()
    if value.name == "+":
        return value.data[0], zip(value.data[1:], value.args, strict=True)
    return 0, ((1, value),)


def factors_of(value: Value) -> tuple[Value, ...]:
    if type(value) is not Node:
        return (value,)
    if value.name == "+" and len(value.args) == 1 and not value.data[0]:
        return value.data[1], *factors_of(value.args[0])
    return value.args if value.name == "*" else (value,)


def conjuncts(condition: Value) -> tuple[Value, ...]:
    return tuple(dict.fromkeys(condition.args)) if is_a(condition, "and") else (condition,)


def _plus(a: Number, b: Number) -> Number:
    """a + b, or zero where nothing but rounding is left of it."""
    total = a + b
    eps = total.context.eps if hasattr(total, "context") else sys.float_info.epsilon
    return total * 0 if abs(total) < 4 * eps * abs(a) else total


def combine(terms: Iterable[tuple[Number, Value]]) -> Value:
    """The sum of coefficient × value."""
    constant: Number = 0
    gathered: dict[Node, Number] = {}
    for weight, value in terms:
        if not weight:
            continue
        shift, rest = terms_of(value)
        if shift:
            constant = _plus(constant, weight * shift) if constant else weight * shift
        for c, node in rest:
            gathered[node] = _plus(gathered[node], weight * c) if node in gathered else weight * c
    if not all(gathered.values()):
        gathered = {node: c for node, c in gathered.items() if c}
    if not gathered:
        return constant
    if len(gathered) == 1 and not constant and 1 in gathered.values():
        return next(iter(gathered))
    return Node("+", tuple(gathered), (constant, *gathered.values()))


def add(*values: Value) -> Value:
    if len(values) == 1:
        return values[0]
    return combine([(1, value) for value in values])


def subtract(a: Value, b: Value) -> Value:
    return combine(((1, a), (-1, b)))


def multiply(*values: Value) -> Value:
    constant: Number = 1
    factors: list[Node] = []
    for value in values:
        if not isinstance(value, Node):
            constant *= value
        elif value.name == "+" and len(value.args) == 1 and not value.data[0]:
            constant *= value.data[1]
            factors += factors_of(value.args[0])
        else:
            factors += factors_of(value)
    if not factors:
        return constant
    product = factors[0] if len(factors) == 1 else Node("*", tuple(factors))
    return product if constant == 1 else combine(((constant, product),))


def apply(name: str, function: Callable[..., Value], *args: Value) -> Value:
    for a in args:
        if isinstance(a, Node):
            return Node(name, args, function)
    return function(*args)


def call(arithmetic: Arithmetic, name: str, *args: Value) -> Value:
    return apply(name, arithmetic.functions[name], *args)


def power(arithmetic: Arithmetic, base: Value, exponent: Value) -> Value:
    if not isinstance(exponent, Node) and exponent in (0, 1):
        return base if exponent else 1
    return call(arithmetic, "power", base, exponent)


def divide(arithmetic: Arithmetic, a: Value, b: Value) -> Value:
    return multiply(a, power(arithmetic, b, -1))


RELATIONS: dict[str, Callable[[Number], bool]] = {
    ">": lambda u: u > 0,
    ">=": lambda u: u >= 0,
    "=": lambda u: u == 0,
    "!=": lambda u: u != 0,
}


def compared(difference: Value, relation: str) -> Value:
    """That `difference` stands in `relation` to zero."""
    return apply(relation, RELATIONS[relation], difference)


def connect(name: str, conditions: Iterable[Value]) -> Value:
    """The conditions joined by "and" or "or"."""
    decisive = name == "or"
    kept: list[Node] = []
    for condition in conditions:
        if isinstance(condition, Node):
            kept += condition.args if condition.name == name else [condition]
        elif bool(condition) is decisive:
            return decisive
    if len(kept) < 2:
        return kept[0] if kept else not decisive
    return Node(name, tuple(kept))


def negate(condition: Value) -> Value:
    if not isinstance(condition, Node):
        return not condition
    if condition.name in ("and", "or"):
        return connect("or" if condition.name == "and" else "and", map(negate, condition.args))
    opposite = {">": ">=", ">=": ">", "=": "!=", "!=": "="}[condition.name]
    return compared(multiply(-1, condition.args[0]), opposite)


def of_every_argument(condition: Value) -> Value:
    """min(a, b) > c as a > c and b > c, and likewise a maximum that is bounded above."""
    for c, term in terms_of(condition.args[0])[1] if is_a(condition, ">", ">=") else ():
        if term.name == ("Max" if c < 0 else "Min"):
            return connect("and", [substitute(condition, {term: a}) for a in term.args])
    return condition


def choose(condition: Value, then: Value, otherwise: Value = math.nan) -> Value:
    if isinstance(condition, Node) and then != otherwise:
        return Node("if", (condition, then, otherwise))
    return then if condition else otherwise


def substitute(value: Value, values: Mapping[Any, Value]) -> Value:
    """Replace variables, or larger nodes, and fold what has become constant."""
    if not isinstance(value, Node):
        return value
    if (found := values.get(value)) is not None:
        return found
    args = [substitute(a, values) for a in value.args]
    if all(new is old for new, old in zip(args, value.args, strict=True)):
        return value
    match value.name:
        case "+":
            return combine(zip(value.data, (1, *args), strict=True))
        case "*":
            return multiply(*args)
        case "and" | "or":
            return connect(value.name, args)
        case "if":
            return choose(*args)
    return apply(value.name, value.data, *args)
