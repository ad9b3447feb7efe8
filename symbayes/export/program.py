"""An expression as a straight-line program that bounds its own rounding error."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence, Set
from dataclasses import replace
from functools import reduce
from typing import Literal, NamedTuple

import sympy
from sympy import Add, Basic, Expr, Mul, S, Symbol

from symbayes.algebra.roots import Root, WholeRoot
from symbayes.export.bounds import NONE, TINY, UNIT, Bound, Error, Size, Value
from symbayes.export.cases import split
from symbayes.export.exact import constant
from symbayes.export.forms import inputs_of, name_of, other_tail, said_whole
from symbayes.export.logspace import in_log_space
from symbayes.export.operations import FINITE, OPERATIONS
from symbayes.export.roots import MARGIN

GUARD = 1e13
"""The limit of a guard, in units of rounding: about 1/1000."""
MODERATE = 64
"""A program for floats is given only arguments that are zero or within 2 to ± this power."""
MODERATE_WHOLE = 48
"""Its whole arguments are under 2 to this power, so that a few of them add up exactly."""
Use = Literal["floats", "arrays", "blocks", "short"]
"""Python floats; arrays with a bound for each element; and arrays that share one, long or short."""
_MONOTONE = ("log", "log1p", "exp", "expm1", "sqrt", "atan", "erf", "stirling")
_NEGATED = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}


class NoFloatForm(Exception):
    """Some operation has no floating-point version that we trust."""


class Line(NamedTuple):
    """The code of a value, and two cheap ways to its extremes over a block.

    `monotone` says that it only rises or only falls with each operand, so that with one array among them it
    is extreme where that array is. `at_most` bounds its size by those of its operands.
    """

    code: str
    monotone: bool = False
    at_most: Bound | None = None


Tests = tuple["Program", list[str]]
"""A program, and code for some conditions on its values."""


class Known(NamedTuple):
    """What a program takes for granted: the parts that are at least zero, and the inputs that are whole."""

    nonnegative: Set[Expr] = frozenset()
    whole: Set[Symbol] = frozenset()


class Program:
    """Lines of Python in the `inputs`, named v0, v1, ..., and the `constants`, named c0, c1, ....

    A part with no varying symbol is not compiled. It is one of the constants, which the caller computes in
    ball arithmetic, or, with no symbol at all, one of the `numbers`. Only for short arrays is such a part
    computed in floats.
    """

    def __init__(self, inputs: Sequence[Symbol], varying: Set[Symbol], known: Known, use: Use) -> None:
        self.inputs, self.varying, self.known, self.use = inputs, varying, known, use
        self.constants: list[Expr] = []
        self.numbers: dict[str, tuple[float, float]] = {}
        self.lines: dict[str, Line] = {}
        self.errors: dict[str, Bound] = {}
        self.roots: dict[str, tuple[list[Tests], bool]] = {}
        self.guard = NONE
        self.long = True
        self.arrays = {f"v{i}": f"v{i}" for i, symbol in enumerate(inputs) if symbol in varying}
        """The values that vary, each with the earliest value of which it is a monotone function."""
        self._unsigned = {f"v{i}" for i, symbol in enumerate(inputs) if symbol in known.nonnegative}
        span = MODERATE if use == "floats" else math.inf
        self._values: dict[Basic, Value] = {
            symbol: Value(f"v{i}", sign=int(symbol in known.nonnegative), span=span)
            for i, symbol in enumerate(inputs)
        }

    def value(self, expr: Expr) -> Value:
        if expr not in self._values:
            value = self._lowered(expr)
            if expr in self.known.nonnegative and value.number is None:
                value = replace(value, sign=1)
                self._unsigned.add(value.name)
            self._values[expr] = value
        return self._values[expr]

    def test(self, condition: Basic, holds: bool) -> str:
        """Code that is true where the condition is certain to hold, or else where it is certain to fail."""
        if condition in (S.true, S.false):
            return str(bool(condition) == holds)
        if isinstance(condition, sympy.Not):
            return self.test(condition.args[0], not holds)
        if not condition.is_Relational:
            parts = [self.test(part, holds) for part in condition.args]
            return self.joined(parts, every=isinstance(condition, sympy.And) == holds)
        relation = condition.rel_op if holds else _NEGATED[condition.rel_op]
        if self.use == "floats" and (symbol := said_whole(condition)) is not None:
            return f"({'' if holds else 'not '}{self.value(symbol).name}.is_integer())"
        left, right = (self.value(in_log_space(side, self.varying)) for side in condition.args)
        if left.error or right.error:
            gap = self._sum([(1, left), (-1, right)])
            lead = {">": "", "<": "-", "!": "abs", "=": "0 * "}[relation[0]]
            code = f"{lead}({gap.name}) > {(gap.error * (2 * UNIT)).code(self.each)}"
        else:
            code = (
                f"abs({left.name} - {right.name}) > 0"
                if relation == "!="
                else f"{left.name} {relation} {right.name}"
            )
        return self.joined([code, f"{self.guard.code(self.each)} < {GUARD}"]) if self.guard else code

    def joined(self, tests: Sequence[str], *, every: bool = True) -> str:
        if self.use == "floats":
            return f"({(' and ' if every else ' or ').join(tests) or True})"
        return f"{'every' if every else 'some'}({', '.join(tests)})"

    def each(self, size: Size) -> str:
        """A size as a factor, for each element by itself."""
        plain = size.name if size.kind == "named" or size.name in self._unsigned else f"abs({size.name})"
        return {"low": f"/{plain}", "damped": f"/(1 + {plain})"}.get(size.kind, f"*{plain}")

    def _lowered(self, expr: Expr) -> Value:
        if not expr.free_symbols:
            return self._number(expr)
        if self.varying.isdisjoint(inputs_of(expr)) and self.use != "short":
            self.constants.append(expr)
            return self._with(f"c{len(self.constants) - 1}", Error(1.1, sign=self._sign(expr)))
        if expr.is_Add:
            return self._added(expr)
        if expr.is_Mul:
            return self._multiplied(expr)
        if expr.is_Pow and expr.exp.is_Rational and expr.exp.q <= 2:
            return self._raised(*expr.args)
        if isinstance(expr, Root) and self.use == "arrays":
            return self._root(expr)
        name = name_of(expr)
        return self.value(expr.args[0]) if name == "whole" else self._called(name, expr.args)

    def _root(self, root: Root) -> Value:
        """A call of the bisection, which tests signs by a program for each case."""
        function, x, *ends = root.args
        self.long, whole = False, isinstance(root, WholeRoot)
        name = f"root{len(self.roots)}"
        self.roots[name] = [self._signs(x, *case) for case in split(function)], whole
        arguments = (*(self.value(end).name for end in ends), *(f"v{i}" for i in range(len(self.inputs))))
        return self._line(Line(f"{name}({', '.join(arguments)})"), Error(0 if whole else MARGIN + 1))

    def _signs(self, x: Symbol, condition: Basic, height: Expr) -> Tests:
        """That the case applies, and that it does not; that the height is under zero, and over it."""
        inputs = [x, *(s if s != x else sympy.Dummy() for s in self.inputs)]
        signs = Program(inputs, set(inputs), Known(), "arrays")
        tests = [signs.test(condition, True), signs.test(condition, False)]
        for side in (sympy.Lt, sympy.Gt):
            forms = dict.fromkeys((height, other_tail(height, x)))
            either = [signs.test(side(form, S.Zero, evaluate=False), True) for form in forms]
            tests.append(signs.joined(either, every=False))
        if signs.constants:
            raise NoFloatForm
        return signs, tests

    def _number(self, expr: Expr) -> Value:
        high, low = (float(expr), 0.0) if expr in (S.Infinity, S.NegativeInfinity) else constant(expr)
        exact = low == 0 and (name_of(expr) == "sign" or (expr.is_Rational and sympy.Rational(high) == expr))
        name = f"({high!r})" if exact else f"n{len(self.numbers)}"
        if not exact:
            self.numbers[name] = high, low
        known = high if 1e-100 < abs(high) < 1e100 or high == 0 else None
        span = abs(math.frexp(high)[1]) + 1
        return Value(name, Bound.of(0 if exact else 1.01), NONE, 1 if high >= 0 else -1, span, known)

    def _sign(self, expr: Expr) -> int:
        """The sign of a constant, where its shape shows it."""
        if expr.is_Number:
            return -1 if expr.is_negative else 1
        if expr.is_Add or expr.is_Mul:
            signs = list(map(self._sign, expr.args))
            return math.prod(signs) if expr.is_Mul else signs[0] * (len(set(signs)) == 1)
        if expr.is_Pow:
            return self._sign(expr.base) if expr.exp.is_odd else 1
        return int(expr in self.known.nonnegative or expr is S.Pi or name_of(expr) in ("exp", "Abs"))

    def _apart(self, parts: Sequence[Expr]) -> tuple[list[Expr], list[Expr]]:
        """Those that vary, and those that do not."""
        moving = [part for part in parts if not self.varying.isdisjoint(inputs_of(part))]
        moving = moving or [part for part in parts if part.free_symbols]
        return moving, [part for part in parts if part not in moving]

    def _added(self, expr: Expr) -> Value:
        content, primitive = expr.primitive()
        if content != 1 and all(abs(term.as_coeff_Mul()[0]) == content for term in expr.args):
            return self._product(self.value(primitive), self.value(content))
        moving, fixed = self._apart(expr.args)
        terms = [*moving, Add(*fixed)] if fixed else moving
        counts = [term for term in expr.args if self._is_count(term)]
        if 1 < len(counts) < len(expr.args):
            terms = [Add(*counts), *(term for term in expr.args if term not in counts)]
        signs = [-1 if term.as_coeff_Mul()[0].is_negative else 1 for term in terms]
        total = self._sum([(sign, self.value(sign * term)) for sign, term in zip(signs, terms, strict=True)])
        if not len(counts) == len(expr.args) <= 8:
            return total
        if self.use != "floats":
            sizes = (self.value(symbol).size for symbol in sympy.ordered(expr.free_symbols))
            self.guard += sum(sizes, NONE) * (GUARD / 2**MODERATE_WHOLE)
        return Value(total.name, sign=total.sign, span=53)

    def _is_count(self, term: Expr) -> bool:
        """Whether a term is a whole number so small that eight such add up exactly."""
        times, rest = term.as_coeff_Mul()
        largest = 2**MODERATE_WHOLE if rest == 1 else 2 if rest in self.known.whole else 0
        return self.use in ("floats", "short") and times.is_Integer and abs(times) <= largest

    def _multiplied(self, expr: Expr) -> Value:
        moving, fixed = self._apart(expr.args)
        below = [1 / f for f in moving if f.is_Pow and f.exp < 0]
        above = [f for f in moving if not (f.is_Pow and f.exp < 0)] + ([Mul(*fixed)] if fixed else [])
        if len(above) == 2 and above[1] == -1 and above[0].is_Add:
            above = [-above[0]]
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

    def _sum(self, terms: list[tuple[int, Value]]) -> Value:
        """Signed terms, added in pairs, so that each passes through few roundings."""
        for side in (1, -1):
            # Terms of one sign need only one term in the bound.
            alike = [(s, v) for s, v in terms if s * v.sign == side and v.relative.is_constant and v.error]
            if 2 < len(alike) < len(terms):
                part = self._sum([(side * s, v) for s, v in alike])
                terms = [(side, part), *(term for term in terms if term not in alike)]
        terms.sort(key=lambda term: -term[0])
        values, depth = [value for _, value in terms], math.ceil(math.log2(len(terms)))
        signs = {sign * value.sign for sign, value in terms}
        agreed = signs.pop() if len(signs) == 1 else 0
        sizes = sum((value.size for value in values), NONE)
        if agreed and (
            self.use in ("blocks", "short") or all(value.relative.is_constant for value in values)
        ):
            relative = sum((v.relative.varying for v in values), NONE) + max(
                v.relative.constant for v in values
            )
            error = Error(relative + depth, sum((value.absolute for value in values), NONE), sign=agreed)
        else:
            error = Error(1, sum((value.error for value in values), sizes * (depth - 1)), sign=agreed)
        # An exact term may cancel with no harm done, so then the sum itself is measured.
        is_bounded = agreed or (self.use == "blocks" and all(value.error for value in values))
        line = Line(_paired(terms), True, sizes if is_bounded else None)
        return self._line(line, error, max(value.span for value in values) + (depth if agreed else 53))

    def _product(self, u: Value, v: Value) -> Value:
        if v.number in (1, -1) and not v.error:
            negated = Error(u.relative, u.absolute, sign=-u.sign)
            return u if v.number == 1 else self._line(Line(f"-{u.name}", True, u.size), negated, u.span)
        second_order = u.absolute.rounding * v.absolute.rounding * UNIT
        absolute = u.absolute * v.size + v.absolute * u.size + second_order + _underflow(u, v)
        error = Error(u.relative + v.relative + 1, absolute, sign=1 if u == v else u.sign * v.sign)
        steady = u == v or not {u.name, v.name} <= self.arrays.keys()
        return self._line(
            Line(f"{u.name} * {v.name}", True, u.size * v.size if steady else None), error, u.span + v.span
        )

    def _quotient(self, u: Value, v: Value) -> Value:
        guard = v.proportion + (FINITE * v.size if v.span > 1000 else NONE)
        absolute = u.absolute * v.inverse + _underflow(u, v)
        error = Error(u.relative + v.proportion + 1, absolute, guard, u.sign * v.sign)
        return self._line(
            Line(f"{u.name} / {v.name}", bool(v.sign) or v.name not in self.arrays), error, u.span + v.span
        )

    def _called(self, name: str | None, arguments: Sequence[Expr]) -> Value:
        operation = OPERATIONS.get(name or "")
        if operation is None or operation.error is None:
            raise NoFloatForm
        self.long &= operation.long
        values = [self._shortened(self.value(a), 1) for a in arguments]
        names = [v.name for v in values]
        if self.use == "short" and self.arrays.keys().isdisjoint(names):
            code = f"of_floats.{name}({', '.join(names)})"
        elif self.use == "floats" and operation.inline:
            code = operation.inline.format(*names)
        else:
            code = f"{name}({', '.join(names)})"
        result = self._line(Line(code, name in _MONOTONE), Error())

        def aside(template: str, monotone: bool = False) -> Value:
            return self._line(Line(template.format(*names, w=result.name), monotone), Error(sign=1))

        span = operation.span(max(value.span for value in values))
        return self._with(result.name, operation.error(result, aside, *values), span)

    def _line(self, line: Line, error: Error, span: float = math.inf) -> Value:
        name = next((n for n, known in self.lines.items() if known.code == line.code), f"t{len(self.lines)}")
        self.lines[name] = line
        if operands := [n for n in re.findall(r"\b[tv]\d+", line.code) if n in self.arrays]:
            self.arrays[name] = self.arrays[operands[0]] if line.monotone and len(operands) == 1 else name
        return self._with(name, error, span)

    def _with(self, name: str, error: Error, span: float = math.inf) -> Value:
        self.guard += error.guard.varying
        if error.sign > 0:
            self._unsigned.add(name)
        return self._shortened(
            Value(name, Bound.of(error.relative), Bound.of(error.absolute), error.sign, span), 8
        )

    def _shortened(self, value: Value, most: int) -> Value:
        """The value with any long bound given a name, so that it is computed once."""

        def named(bound: Bound, most: int) -> Bound:
            if len(bound.terms) <= most:
                return bound
            self.errors[name := f"e{len(self.errors)}"] = bound
            return Bound.of(Size("named", name))

        if value.absolute.rounding and len(value.error.terms) > most:
            return replace(value, relative=NONE, absolute=named(value.error, most))
        return replace(
            value, relative=named(value.relative, most + 1), absolute=named(value.absolute, 2 * most)
        )


def _underflow(u: Value, v: Value) -> Bound:
    return TINY if u.span + v.span > 1000 else NONE


def _paired(terms: Sequence[tuple[int, Value]]) -> str:
    """The terms, of which the negative ones come last, as a balanced sum."""
    if terms[0][0] < 0:
        return f"-({_paired([(1, value) for _, value in terms])})"
    if len(terms) == 1:
        return terms[0][1].name
    left, right = terms[: len(terms) // 2], terms[len(terms) // 2 :]
    sign = right[0][0]
    return (
        f"({_paired(left)} {'+' if sign > 0 else '-'} {_paired([(sign * s, value) for s, value in right])})"
    )
