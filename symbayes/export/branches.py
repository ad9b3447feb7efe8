"""One case of an expression, and the forms in which it can be computed in floating point."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache, partial
from typing import Any, Literal, NamedTuple

import numpy as np
import sympy
from sympy import Basic, Expr, S, Symbol, Tuple

from symbayes.algebra.roots import Root
from symbayes.export import emit
from symbayes.export.balls import Data
from symbayes.export.bounds import UNIT, Value
from symbayes.export.cases import conjuncts
from symbayes.export.emit import ForFloats
from symbayes.export.exact import constant, constants, rounded_at_once
from symbayes.export.forms import OPAQUE, inputs_of, name_of, op, said_whole
from symbayes.export.large import CENTRE, centred, gathered
from symbayes.export.logspace import LOGARITHMS, in_log_space
from symbayes.export.program import Known, NoFloatForm, Program, Use
from symbayes.remembered import remembered

Form = Literal["plain", "gathered", "centred", "series"]
"""Plain log space, Stirling's form, and the centred form without and with a series."""
CENTRED: tuple[Form, ...] = ("centred", "series")
LARGE = 300.0
"""From about here on, a log-gamma is too large for the plain form."""
_SPLITTER = 2.0**46 + 1


def known_from(conditions: Iterable[Basic]) -> Known:
    """The symbols that are stated to be whole; and those at least zero, or at least such a symbol."""
    comparisons = [c for c in conjuncts(conditions) if c.is_Relational]
    pairs = [(c.lts, c.gts) for c in comparisons if c.rel_op[0] in "<>"]
    found: set[Symbol] = set()
    for _ in pairs:
        found |= {high for low, high in pairs if low in found or (low.is_Rational and low >= 0)}
    return Known({symbol for symbol in found if symbol.is_Symbol}, set(map(said_whole, comparisons)) - {None})


def _calls(expr: Basic, *names: str) -> Iterator[Expr]:
    """The calls of these operations that are made whenever `expr` is computed."""
    if name_of(expr) in names:
        yield expr
    for part in () if isinstance(expr, OPAQUE) else expr.args:
        yield from _calls(part, *names)


class Kernel(NamedTuple):
    """A compiled form. After the inputs, and the centre if it has one, it takes the values of `constants`."""

    run: Callable[..., Any]
    constants: Tuple

    @staticmethod
    def of(run: Callable[..., Any], program: Program) -> Kernel:
        return Kernel(run, Tuple(*program.constants))


class Branch:
    """One case, whose programs are compiled when they are first needed."""

    def __init__(
        self, condition: Basic, expr: Expr, inputs: tuple[Symbol, ...], domain: Sequence[Basic]
    ) -> None:
        self.condition, self.expr, self.inputs = condition, expr, inputs
        self.symbols = inputs_of(expr)
        self.number = float(expr) if expr.is_Number and expr is not S.NaN else None
        self._is_direct = not expr.has(Root, sympy.Integral, sympy.Sum)
        self.for_short = cache(self._short)
        self._known = known_from((*domain, condition))
        self.rewritten = cache(self._rewritten)
        self.kernel = cache(self._kernel)
        self._compiled = cache(self._program)
        arguments = [call.args[0] for call in _calls(expr, "gamma", "loggamma")]
        self._shapes = [i for i, s in enumerate(inputs) if any(z.has(s) for z in arguments)]
        self._offset = float(max((z.as_coeff_Add()[0] for z in arguments), default=0))

    def is_large(self, columns: Sequence[Any]) -> bool:
        """Whether the log-gammas seem too large for the plain form, by the first of each input."""
        total = self._offset
        for place in self._shapes:
            total += columns[place] if type(columns[place]) is float else columns[place].item(0)
        return total > LARGE

    def _rewritten(self, form: Form, varying: frozenset[Symbol]) -> Expr | None:
        """None where the form has nothing to offer beyond those before it."""
        if form == "plain":
            return in_log_space(self.expr, varying)
        if form == "gathered":
            plain = in_log_space(self.expr, set(self.inputs))
            return None if (expr := gathered(plain)) == plain else expr
        if len(varying) > 1:
            return None
        expr = centred(self.rewritten("plain", varying), *varying, series=form == "series")
        return None if expr == self.rewritten("plain" if form == "centred" else "centred", varying) else expr

    def _program(self, form: Form, varying: frozenset[Symbol], use: Use) -> tuple[Program, Value] | None:
        if (expr := self.rewritten(form, frozenset(self.inputs) if use == "short" else varying)) is None:
            return None
        # Where one of these is negative the result is nan, so no value that is accepted rests on a falsehood.
        under_logs = {call.args[0] for call in _calls(expr, "log", "loggamma", "stirling")}
        known = self._known._replace(nonnegative=self._known.nonnegative | under_logs)
        program = Program((*self.inputs, CENTRE) if form in CENTRED else self.inputs, varying, known, use)
        try:
            result = program.value(expr)
        except NoFloatForm:
            return None
        # In log space the varying inputs may have cancelled, which leaves no array to bound.
        return (program, result) if use == "floats" or result.name in program.arrays else None

    def _kernel(self, form: Form, varying: frozenset[Symbol], kind: type | None) -> Kernel | None:
        """The form for floats, for arrays of a kind, or for blocks (None)."""
        use: Use = "floats" if kind is float else "arrays" if kind else "blocks"
        if (compiled := self._compiled(form, varying, use)) is None:
            return None
        program = compiled[0]
        if kind is np.longdouble and not (program.long and np.finfo(kind).eps < 2 * UNIT):
            return None
        if kind is None:
            return Kernel.of(emit.for_blocks(*compiled), program)
        return Kernel.of(
            emit.for_floats(*compiled) if kind is float else emit.for_arrays(*compiled, kind), program
        )

    def _short(self, form: Form, varying: frozenset[Symbol]) -> Callable[..., Any] | None:
        """The form for a block, with no constants to be given."""
        compiled = self._compiled(form, varying, "short")
        return compiled and emit.for_blocks(*compiled)

    @property
    def has_float_form(self) -> bool:
        return not self.symbols or self._compiled("plain", frozenset(self.inputs), "floats") is not None

    def for_floats(self) -> ForFloats:
        """The plain form, and after it the forms for large arguments, and balls."""
        if not self.expr.free_symbols:
            number = constant(self.expr)[0] if self.number is None else self.number
            return (lambda *_: number) if number == number else emit.decline
        if not self.has_float_form:
            return self._by_balls
        if len(self.inputs) == 1:
            return self._chain("plain", lambda: self._centred)
        shapes = " + ".join(f"v{i}" for i in self._shapes)
        last = partial(self._chain, "plain", lambda: self._by_balls)
        return self._chain("plain", partial(self._chain, "gathered", last), shapes and f"{shapes} > {LARGE}")

    def _chain(self, form: Form, successor: Callable[[], ForFloats], skip: str = "") -> ForFloats:
        compiled = self._compiled(form, frozenset(self.inputs), "floats")
        return emit.for_floats(*compiled, successor, skip) if compiled else successor()

    def _centred(self, x: float) -> float | None:
        # The centre is x rounded to 7 bits, so that it serves many calls and the value depends on x alone.
        centre = x * _SPLITTER - (x * _SPLITTER - x)
        for form in CENTRED:
            kernel = self.kernel(form, frozenset(self.inputs), float)
            if kernel and (found := kernel.run(x, centre, *_about(kernel.constants, centre))) is not None:
                return found
        return self._by_balls(x)

    def _by_balls(self, *values: float) -> float | None:
        at = {symbol.name: value for symbol, value in zip(self.inputs, values, strict=True)}
        return self.by_balls(at, Data({}))

    def by_balls(self, values: Mapping[str, float], data: Data) -> float | None:
        """The value, if a cheap attempt settles it."""
        if not (self._is_direct and math.isfinite(sum(values.values()))):
            return None
        found = rounded_at_once(self.expr, values, data)
        return (
            rounded_at_once(self._closed, values, data)
            if found is None and self._closed is not None
            else found
        )

    @remembered
    def _closed(self) -> Expr | None:
        """The plain form where log 0 is -∞. That gives the limit, barring 0·∞, ∞ - ∞ and a step function."""
        plain = in_log_space(self.expr, frozenset(self.inputs))
        steps = Tuple(*_calls(plain, "floor", "ceiling", "sign"))
        if plain.has(*OPAQUE) or any(_calls(steps, *LOGARITHMS)) or not any(_calls(plain, *LOGARITHMS)):
            return None
        return plain.replace(
            lambda e: name_of(e) in LOGARITHMS, lambda e: op(f"{name_of(e)}_closed", *e.args)
        )


@lru_cache(maxsize=4096)
def _about(exprs: Tuple, centre: float) -> list[float]:
    return [high for high, _ in constants(exprs, {CENTRE.name: centre}, Data({}))]
