"""An expression as a straight-line program that bounds its own rounding error."""

from __future__ import annotations

import re
from collections.abc import Sequence, Set
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

import sympy
from sympy import Add, Basic, Expr, Mul, S, Symbol

from symbayes.export.bounds import NONE, TINY, UNIT, Bound, Error, Size, Value
from symbayes.export.exact import constant
from symbayes.export.forms import name_of, symbols_of
from symbayes.export.operations import FINITE, OPERATIONS

GUARD = 1e13
_NEGATED = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}


class NoFloatForm(Exception):
    """Some operation has no floating-point version that we trust."""


class Line(NamedTuple):
    """The code of a value, and a bound on its size from those of its operands, where that is as good."""

    code: str
    at_most: Bound | None = None


class Program:
    """Lines of Python in the `inputs`, named v0, v1, ..., and the `constants`, named c0, c1, ....

    A part with no varying symbol is not compiled. It is one of the constants, which the caller computes in
    ball arithmetic, or, with no symbol at all, one of the `numbers`.
    """

    def __init__(self, inputs: Sequence[Symbol], varying: Set[Symbol], nonnegative: Set[Symbol]) -> None:
        self.inputs, self.varying = inputs, varying
        self.constants: list[Expr] = []
        self.numbers: dict[str, tuple[float, float]] = {}
        self.lines: dict[str, Line] = {}
        self.errors: dict[str, Bound] = {}
        self.guard = NONE
        self.long = True
        self.arrays = {f"v{i}" for i, symbol in enumerate(inputs) if symbol in varying}
        self._values: dict[Basic, Value] = {
            symbol: Value(f"v{i}", sign=int(symbol in nonnegative)) for i, symbol in enumerate(inputs)
        }

    def value(self, expr: Expr) -> Value:
        if expr not in self._values:
            self._values[expr] = self._lowered(expr)
        return self._values[expr]

    def test(self, condition: Basic, holds: bool) -> list[str | Bound]:
        """Code that is true where the condition is certain to hold, or else to fail. Bounds are still to be spelled."""
        if condition in (S.true, S.false):
            return [str(bool(condition) == holds)]
        if isinstance(condition, sympy.Not):
            return self.test(condition.args[0], not holds)
        if not condition.is_Relational:
            joint = " & " if isinstance(condition, sympy.And) == holds else " | "
            parts = [piece for part in condition.args for piece in (joint, *self.test(part, holds))]
            return ["(", *parts[1:], ")"]
        relation = condition.rel_op if holds else _NEGATED[condition.rel_op]
        left, right = map(self.value, condition.args)
        if not (left.error or right.error or self.guard):
            strict = f"(({left.name} < {right.name}) | ({left.name} > {right.name}))"
            return [strict if relation == "!=" else f"({left.name} {relation} {right.name})"]
        gap = self._sum(left, right, -1)
        lead = {">": "", "<": "-", "!": "abs", "=": "0 * "}[relation[0]]
        return [f"(({lead}({gap.name}) > ", gap.error * (2 * UNIT), ") & (", self.guard, f" < {GUARD}))"]

    def _lowered(self, expr: Expr) -> Value:
        symbols = symbols_of(expr)
        if not symbols and not expr.free_symbols:
            return self._number(expr)
        if self.varying.isdisjoint(symbols):
            self.constants.append(expr)
            return Value(f"c{len(self.constants) - 1}", Bound.of(1.01))
        if expr.is_Add:
            return self._added(expr)
        if expr.is_Mul:
            return self._multiplied(expr)
        if expr.is_Pow and expr.exp.is_Rational and expr.exp.q <= 2:
            return self._raised(*expr.args)
        name = name_of(expr)
        return self.value(expr.args[0]) if name == "whole" else self._called(name, expr.args)

    def _number(self, expr: Expr) -> Value:
        high, low = constant(expr)
        exact = low == 0 and (name_of(expr) == "sign" or (expr.is_Rational and sympy.Rational(high) == expr))
        name = f"({high!r})" if exact else f"n{len(self.numbers)}"
        if not exact:
            self.numbers[name] = high, low
        known = high if 1e-100 < abs(high) < 1e100 or high == 0 else None
        return Value(name, Bound.of(0 if exact else 1.01), sign=1 if high >= 0 else -1, number=known)

    def _apart(self, parts: Sequence[Expr]) -> tuple[list[Expr], list[Expr]]:
        """Those that vary, and those that do not."""
        moving = [part for part in parts if not self.varying.isdisjoint(symbols_of(part))]
        return moving, [part for part in parts if part not in moving]

    def _added(self, expr: Expr) -> Value:
        content, primitive = expr.primitive()
        if content != 1 and all(abs(term.as_coeff_Mul()[0]) == content for term in expr.args):
            return self._product(self.value(primitive), self.value(content))
        moving, fixed = self._apart(expr.args)
        terms = [*moving, Add(*fixed)] if fixed else moving
        terms.sort(key=lambda term: term.as_coeff_Mul()[0].is_negative)
        total = self.value(terms[0])
        for term in terms[1:]:
            sign = -1 if term.as_coeff_Mul()[0].is_negative else 1
            total = self._sum(total, self.value(sign * term), sign)
        return total

    def _multiplied(self, expr: Expr) -> Value:
        moving, fixed = self._apart(expr.args)
        below = [1 / f for f in moving if f.is_Pow and f.exp < 0]
        above = [f for f in moving if not (f.is_Pow and f.exp < 0)] + ([Mul(*fixed)] if fixed else [])
        top = reduce(self._product, map(self.value, above or [S.One]))
        return self._quotient(top, reduce(self._product, map(self.value, below))) if below else top

    def _raised(self, base: Expr, exponent: sympy.Rational) -> Value:
        if exponent < 0:
            return self._quotient(self.value(S.One), self._raised(base, -exponent))
        if exponent.q == 2:
            root = self._called("sqrt", [base])
            return root if exponent < 1 else self._product(self._raised(base, exponent - S.Half), root)
        if exponent == 1:
            return self.value(base)
        half = self._raised(base, exponent // 2)
        square = self._product(half, half)
        return self._product(square, self.value(base)) if exponent % 2 else square

    def _sum(self, u: Value, v: Value, sign: int) -> Value:
        code = f"{u.name} {'+' if sign > 0 else '-'} {v.name}"
        agreed = u.sign if u.sign == sign * v.sign else 0
        if agreed and u.relative.is_constant and v.relative.is_constant:
            error = Error(
                max(u.relative.constant, v.relative.constant) + 1, u.absolute + v.absolute, sign=agreed
            )
        else:
            error = Error(1, u.error + v.error, sign=agreed)
        return self._line(Line(code, u.size + v.size), error)

    def _product(self, u: Value, v: Value) -> Value:
        if v.number in (1, -1) and not v.error:
            negated = Error(u.relative, u.absolute, sign=-u.sign)
            return u if v.number == 1 else self._line(Line(f"-{u.name}", u.size), negated)
        second_order = u.absolute.rounding * v.absolute.rounding * UNIT
        absolute = u.absolute * v.size + v.absolute * u.size + second_order + TINY
        error = Error(u.relative + v.relative + 1, absolute, sign=1 if u == v else u.sign * v.sign)
        steady = u == v or not {u.name, v.name} <= self.arrays
        return self._line(Line(f"{u.name} * {v.name}", u.size * v.size if steady else None), error)

    def _quotient(self, u: Value, v: Value) -> Value:
        relative, guard = u.relative + v.proportion + 1, v.proportion + FINITE * v.size
        error = Error(relative, u.absolute * v.inverse + TINY, guard, u.sign * v.sign)
        return self._line(Line(f"{u.name} / {v.name}"), error)

    def _called(self, name: str | None, arguments: Sequence[Expr]) -> Value:
        operation = OPERATIONS.get(name or "")
        if operation is None or operation.error is None:
            raise NoFloatForm
        self.long &= operation.long
        values = [self._shortened(self.value(a)) for a in arguments]
        names = [v.name for v in values]
        result = self._line(Line(f"{name}({', '.join(names)})"), Error())

        def aside(template: str) -> Value:
            return self._line(Line(template.format(*names, w=result.name)), Error())

        return self._with(result.name, operation.error(result, aside, *values))

    def _line(self, line: Line, error: Error) -> Value:
        name = next((n for n, known in self.lines.items() if known.code == line.code), f"t{len(self.lines)}")
        self.lines[name] = line
        if self.arrays.intersection(re.findall(r"\b[tv]\d+", line.code)):
            self.arrays.add(name)
        return self._with(name, error)

    def _with(self, name: str, error: Error) -> Value:
        self.guard += error.guard.varying
        value = Value(name, Bound.of(error.relative), Bound.of(error.absolute), error.sign)
        return self._shortened(value, 12)

    def _shortened(self, value: Value, most: int = 2) -> Value:
        """The value with any long bound given a name, so that it is computed once."""

        def named(bound: Bound) -> Bound:
            if len(bound.terms) <= most:
                return bound
            self.errors[name := f"e{len(self.errors)}"] = bound
            return Bound.of(Size("named", name))

        return replace(value, relative=named(value.relative), absolute=named(value.absolute))
