"""A program as a Python function: for floats, for arrays, or for blocks that share one error bound."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial, reduce
from typing import Any

import numpy as np

from symbayes.export.bounds import UNIT, Size, Value
from symbayes.export.operations import FINITE, namespace
from symbayes.export.program import GUARD, Program
from symbayes.export.roots import bisected

TOLERANCE = 8000
"""The error that is accepted, in units of rounding: 8.9e-13. Below the least normal double it is absolute."""
_ABSOLUTE = re.compile(r"\babs\(t(\d+)\)")
_NAME = re.compile(r"\b[tmea]\d+\b")
Mask = Any
"""An array of truth values, or one for all."""
ForFloats = Callable[..., float | None]
"""A function of floats that returns None unless it is certain of the value."""


def decline(*_: object, **__: object) -> None:
    """The function for floats that is never certain."""


def parameters(program: Program) -> str:
    inputs = (f"v{i}" for i in range(len(program.inputs)))
    return ", ".join((*inputs, *(f"c{i}" for i in range(len(program.constants)))))


def body(program: Program, ending: Sequence[str], errors: dict[str, str] | None = None) -> list[str]:
    """The statements that the ending needs, and the ending. A value that is used once is not named."""
    errors = errors or {name: bound.code(program.each) for name, bound in program.errors.items()}
    definitions = {}
    for name, code in ({name: line.code for name, line in program.lines.items()} | errors).items():
        definitions[name] = _ABSOLUTE.sub(r"a\1", code)
        if name in program.lines:
            definitions[f"a{name[1:]}"] = f"abs({name})"
    ending = [_ABSOLUTE.sub(r"a\1", line) for line in ending]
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
    numbers = {name: kind(high) + low if finer > 1 else high for name, (high, low) in program.numbers.items()}
    allowed = {"allowed": TOLERANCE * finer, "slack": TOLERANCE * finer * 2.0**-1022}
    for name, (cases, whole) in program.roots.items():
        names[name] = partial(bisected, partial(_sides, [for_masks(*case) for case in cases]), whole)
    scope = namespace(kind) | numbers | allowed | {"every": every, "some": some} | names
    exec("\n    ".join((f"def function({signature}):", *lines)), scope)
    return scope["function"]


def for_masks(program: Program, tests: Sequence[str]) -> Any:
    """A generator of the mask of each test."""
    return define(
        program, np.float64, parameters(program), body(program, [f"yield {test}" for test in tests])
    )


def _sides(cases: Sequence[Any], *inputs: Any) -> tuple[Mask, Mask]:
    """Where a function by cases is certainly negative, and where certainly positive."""
    below = above = np.zeros(np.shape(inputs[0]), bool)
    candidates = ~below
    for case in cases:
        applies, fails, negative, positive = case(*inputs)
        below, above = below | (candidates & applies & negative), above | (candidates & applies & positive)
        candidates = candidates & fails
    return below, above


def attempted(lines: Iterable[str]) -> list[str]:
    """Python floats raise where arrays give nan or inf."""
    return ["try:", *(f"    {line}" for line in lines), "except (ArithmeticError, ValueError):", "    pass"]


def _is_certain(program: Program, result: Value) -> str:
    each, guard = program.each, program.guard + FINITE * result.size
    room = f"(allowed - ({result.relative.code(each)})){each(Size('high', result.name))} + slack"
    return program.joined([f"{result.absolute.code(each)} <= {room}", f"{guard.code(each)} < {GUARD}"])


def for_floats(
    program: Program, result: Value, successor: Callable[[], ForFloats] = lambda: decline, skip: str = ""
) -> ForFloats:
    """Returns the value if certain. Else, or if `skip` holds, it asks a successor, made when needed."""

    def otherwise(*values: float) -> float | None:
        scope["otherwise"] = run = successor()
        return run(*values)

    declined = f"return otherwise({parameters(program)})"
    ending = [f"if {_is_certain(program, result)}: return {result.name}"]
    lines = [*[f"if {skip}: {declined}"] * bool(skip), *attempted(body(program, ending)), declined]
    function = define(program, float, parameters(program), lines, otherwise=otherwise)
    scope: dict[str, Any] = function.__globals__
    return function


def for_arrays(program: Program, result: Value, kind: type) -> Any:
    """Returns the values, and a mask of those that are certain."""
    ending = [f"return {result.name}, {_is_certain(program, result)}"]
    return define(program, kind, parameters(program), body(program, ending))


def with_errors(program: Program, result: Value) -> Any:
    """For long doubles. Returns the values and their errors, which are inf where a guard fails."""
    guarded = f"{program.guard.code(program.each)} < {GUARD}"
    ending = [f"return {result.name}, where({guarded}, {result.error.code(program.each)}, inf)"]
    return define(
        program, np.longdouble, parameters(program), body(program, ending), where=np.where, inf=np.inf
    )


def for_blocks(program: Program, result: Value) -> Any:
    """The same, from one bound for all the elements, which takes the extremes of a few values."""
    measured: dict[str, str] = {}

    def measure(code: str) -> str:
        return measured.setdefault(code, f"m{len(measured)}")

    def span(name: str) -> str:
        return measure(f"ends({name}, {measure(f'places({program.arrays[name]})')})")

    def extreme(size: Size) -> str:
        if size.kind in ("named", "damped") or size.name not in program.arrays:
            return "" if size.kind == "damped" else program.each(size)
        if size.kind == "low":
            return "/" + measure(f"least({size.name}, *{span(size.name)})")
        line = program.lines.get(size.name)
        if line and line.at_most:
            return f"*({line.at_most.code(extreme)})"
        return "*" + measure(f"greatest(*{span(size.name)})")

    guard, relative, absolute = (b.code(extreme) for b in (program.guard, result.relative, result.absolute))
    errors = {name: bound.code(extreme) for name, bound in program.errors.items()}
    large = f"at_least({result.name}, *{span(result.name)}, ({absolute} - slack) / room)"
    ending = [
        f"room = allowed - ({relative})",
        f"return {result.name}, bool({guard} < {GUARD} and room > 0) and {large}",
    ]
    lines = body(program, ending, {name: code for code, name in measured.items()} | errors)
    lines = [*attempted(lines), "return nan, False"]
    helpers = {f.__name__.removeprefix("_"): f for f in (_places, _ends, _greatest, _least, _at_least)}
    return define(program, np.float64, parameters(program), lines, **helpers)


def every(*masks: Mask) -> Mask:
    """The masks joined by "and". NumPy is slow to join an array with a single truth value."""
    found: Mask = True
    for mask in masks:
        if type(mask) is not np.ndarray:
            if not mask:
                return False
        elif not mask.item(mask.argmin()):
            found = mask if found is True else found & mask
    return found


def some(*masks: Mask) -> Mask:
    return reduce(np.logical_or, masks)


def _places(values: np.ndarray) -> tuple[Any, Any]:
    """Where the least and the greatest are, or a nan."""
    return values.argmin(), values.argmax()


def _ends(values: np.ndarray, places: tuple[int, int]) -> tuple[Any, Any]:
    return values.item(places[0]), values.item(places[1])


def _greatest(first: Any, second: Any) -> Any:
    return abs(first) if abs(first) >= abs(second) else abs(second) + 0 * first


def _least(values: np.ndarray, first: Any, second: Any) -> Any:
    one_sign = (first > 0 and second > 0) or (first < 0 and second < 0)
    return min(abs(first), abs(second)) if one_sign else (sizes := abs(values)).item(sizes.argmin())


def _at_least(values: np.ndarray, first: Any, second: Any, size: float) -> Mask:
    """Which values are finite and of this size or more."""
    everywhere = size <= 0 or min(first, second) >= size or max(first, second) <= -size
    return abs(first) + abs(second) < math.inf and (bool(everywhere) or abs(values) >= size)
