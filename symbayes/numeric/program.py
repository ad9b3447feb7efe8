"""Turn nodes into Python functions of one variable.

Whatever does not hold the variable is hoisted into a parameter. The source therefore has no numbers and
none of the user's text, and serves every integrand of the same shape.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from symbayes.numeric.arithmetic import Arithmetic, Number
from symbayes.numeric.nodes import (
    RELATIONS,
    Node,
    Value,
    Variable,
    add,
    factors_of,
    holds,
    multiply,
    partition,
    terms_of,
)

SLACK = 1e-11
"""Comparisons of whole variables allow this much for rounding in their coefficients."""


class Program:
    """Source text in `x`, and the `arguments` that its parameters a0, a1, ... stand for.

    Where `split`, x is also known as `anchor + offset`, the anchor being the nearer end of an interval. That
    keeps 1 - x exact however close x comes to 1.
    """

    def __init__(self, arithmetic: Arithmetic, x: Variable) -> None:
        self.arithmetic, self.x = arithmetic, x
        self.arguments: list[Value] = []

    def parameter(self, value: Value) -> str:
        self.arguments.append(value)
        return f"a{len(self.arguments) - 1}"

    def text(self, value: Value, split: bool = False) -> str:
        if not holds(value, self.x):
            if isinstance(value, Node) and (value.name in RELATIONS or value.name in ("and", "or")):
                return self._text(value, split)
            return self.parameter(value)
        return "x" if value is self.x else self._text(value, split)

    def _text(self, node: Node, split: bool) -> str:
        name, args = node.name, node.args
        if name in ("+", "*"):
            return self._sum(node, split)
        if name == "power" and args[1] in (2, 3, 4):
            return f"((u := {self.text(args[0], split)}){'*u' * (int(args[1]) - 1)})"
        texts = [self.text(a, split) for a in args]
        if name in ("and", "or"):
            return f"({f' {name} '.join(texts)})"
        if name == "if":
            return f"({texts[1]} if {texts[0]} else {texts[2]})"
        if name in RELATIONS:
            slack = SLACK if name in ("=", "!=") or all(x.whole for x in node.variables) else 0
            forms = {">": "({} > {})", ">=": "({} >= -{})", "=": "(abs({}) <= {})", "!=": "(abs({}) > {})"}
            return forms[name].format(texts[0], slack)
        function = name if self.arithmetic.functions.get(name) is node.data else self.parameter(node.data)
        return f"{function}({', '.join(texts)})"

    def _sum(self, node: Node, split: bool) -> str:
        constant, terms = terms_of(node)
        groups: dict[tuple[Node, ...], list[Value]] = {(): [constant]}
        for c, term in terms:
            steady, moving = partition(factors_of(term), self.x)
            groups.setdefault(tuple(moving), []).append(multiply(c, *steady) if steady else c)
        if split and list(groups) == [(), (self.x,)] and groups[()] != [0]:
            shift, slope = (self.parameter(add(*parts)) for parts in groups.values())
            return f"({shift} + {slope}*anchor + {slope}*offset)"
        texts = [
            "*".join([self.parameter(add(*parts)), *[self.text(f, split) for f in moving]])
            for moving, parts in groups.items()
            if parts != [0]
        ]
        return f"({' + '.join(texts)})" if len(texts) < 50 else f"sum(({', '.join(texts)}))"

    def binder(self, body: str) -> Callable[..., Any]:
        """The function of the parameters that has this body."""
        parameters = ", ".join(f"a{k}" for k in range(len(self.arguments)))
        return _define(self.arithmetic, f"def bind({parameters}):\n{body}")


@lru_cache(maxsize=256)
def _define(arithmetic: Arithmetic, source: str) -> Callable[..., Any]:
    scope = dict(arithmetic.functions)
    exec(source, scope)
    return scope["bind"]


def function_of(arithmetic: Arithmetic, value: Value, x: Variable) -> Callable[[Number], Value]:
    """A node in x alone, as a function."""
    program = Program(arithmetic, x)
    text = program.text(value)
    return program.binder(f" return lambda x: {text}")(*program.arguments)
