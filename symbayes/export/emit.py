"""A program as a Python function: for floats, for arrays, or for blocks that share one error bound."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from symbayes.export.bounds import UNIT, Bound, Size, Value
from symbayes.export.operations import FINITE, namespace
from symbayes.export.program import GUARD, Program

TOLERANCE = 8000
"""The error that is accepted, in units of rounding: 8.9e-13. Below the least normal double it is absolute."""
_NAME = re.compile(r"\b[tme]\d+\b")
_SPELLINGS = {"high": "*abs({})", "low": "/abs({})", "damped": "/(1 + abs({}))", "named": "*{}"}


def each(size: Size) -> str:
    """A size as a factor, for each element by itself."""
    return _SPELLINGS[size.kind].format(size.name)


def spelled(pieces: Iterable[str | Bound]) -> str:
    return "".join(piece if isinstance(piece, str) else f"({piece.code(each)})" for piece in pieces)


def parameters(program: Program) -> str:
    inputs = (f"v{i}" for i in range(len(program.inputs)))
    return ", ".join((*inputs, *(f"c{i}" for i in range(len(program.constants)))))


def body(program: Program, ending: Sequence[str], errors: dict[str, str] | None = None) -> list[str]:
    """The statements that the ending needs, and the ending. A value that is used once is not named."""
    errors = errors or {name: bound.code(each) for name, bound in program.errors.items()}
    definitions = {name: line.code for name, line in program.lines.items()} | errors
    uses = Counter(_NAME.findall(" ".join(ending)))
    for name in reversed(definitions):
        if uses[name]:
            uses.update(_NAME.findall(definitions[name]))
    inlined: dict[str, str] = {}
    statements = []
    for name in filter(uses.get, definitions):
        code = _NAME.sub(lambda m: inlined.get(m[0], m[0]), definitions[name])
        if uses[name] == 1 and len(code) < 200:
            inlined[name] = f"({code})"
        else:
            statements.append(f"{name} = {code}")
    return statements + [_NAME.sub(lambda m: inlined.get(m[0], m[0]), line) for line in ending]


def define(program: Program, kind: type, signature: str, lines: Sequence[str], **names: Any) -> Any:
    """Compile the function. Its text holds only our own names and numbers."""
    finer = 1.0 if kind is float else 2 * UNIT / float(np.finfo(kind).eps)
    numbers = {name: kind(high) + low for name, (high, low) in program.numbers.items()}
    allowed = {"allowed": TOLERANCE * finer, "slack": TOLERANCE * finer * 2.0**-1022}
    scope = namespace(kind) | numbers | allowed | names
    exec("\n    ".join((f"def function({signature}):", *lines)), scope)
    return scope["function"]


def attempted(lines: Iterable[str]) -> list[str]:
    """Python floats raise where arrays give nan or inf."""
    return [
        "try:",
        *(f"    {line}" for line in lines),
        "except (ArithmeticError, ValueError, KeyError):",
        "    pass",
    ]


def _acceptance(program: Program, result: Value) -> tuple[str, str]:
    room = f"(allowed - ({result.relative.code(each)}))*abs({result.name}) + slack"
    guard = program.guard + FINITE * result.size
    return f"{result.absolute.code(each)} <= {room}", f"{guard.code(each)} < {GUARD}"


def for_floats(program: Program, result: Value, otherwise: Callable[..., Any] | None = None) -> Any:
    """Returns the value if it is certain; else None, or what `otherwise` makes of the same arguments."""
    ending = [f"if {' and '.join(_acceptance(program, result))}: return {result.name}"]
    lines = attempted(body(program, ending))
    if otherwise:
        lines.append(f"return otherwise({parameters(program)})")
    return define(program, float, parameters(program), lines, otherwise=otherwise)


def for_arrays(program: Program, result: Value, kind: type) -> Any:
    """Returns the values, and which of them are certain."""
    small, guarded = _acceptance(program, result)
    ending = [f"return {result.name}, ({small}) & ({guarded})"]
    return define(program, kind, parameters(program), body(program, ending))


def for_blocks(program: Program, result: Value) -> Any:
    """The same, from one bound for all the elements, which takes the extremes of a few values."""
    measured: dict[str, str] = {}

    def extreme(size: Size) -> str:
        if size.kind in ("named", "damped"):
            return "" if size.kind == "damped" else each(size)
        line = program.lines.get(size.name)
        if size.kind == "high" and line and line.at_most:
            return f"*({line.at_most.code(extreme)})"
        if size.name not in program.arrays:
            return each(size)
        measure, sign = ("greatest", "*") if size.kind == "high" else ("least", "/")
        return sign + measured.setdefault(f"{measure}({size.name})", f"m{len(measured)}")

    guard, relative, absolute = (b.code(extreme) for b in (program.guard, result.relative, result.absolute))
    errors = {name: bound.code(extreme) for name, bound in program.errors.items()}
    extremes = {name: code for code, name in measured.items()}
    ending = [
        f"room = allowed - ({relative})",
        f"certain = {guard} < {GUARD} and room > 0 and at_least({result.name}, ({absolute} - slack) / room)",
        f"return {result.name}, certain",
    ]
    lines = body(program, ending, extremes | errors)
    helpers = {"greatest": _greatest, "least": _least, "at_least": _at_least}
    return define(program, np.float64, parameters(program), lines, **helpers)


# These pass a nan on. They use `argmax`, which costs far less to call than `max`.


def _greatest(values: np.ndarray) -> Any:
    return max(values[values.argmax()], -values[values.argmin()])


def _least(values: np.ndarray) -> Any:
    if (low := values[values.argmin()]) >= 0:
        return low
    sizes = abs(values)
    return sizes[sizes.argmin()]


def _at_least(values: np.ndarray, size: float) -> Any:
    """Which values are finite and of this size or more; plain True for all."""
    low, high = values[values.argmin()], values[values.argmax()]
    if not max(high, -low) < np.inf:
        return False
    return bool(size <= 0 or low >= size or high <= -size) or abs(values) >= size
