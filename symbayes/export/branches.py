"""The cases of a Piecewise expression, and the forms in which each can be computed in floating point."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import islice
from typing import Any, Literal, NamedTuple

import numpy as np
import sympy
from sympy import Basic, Expr, Function, S, Symbol

from symbayes.algebra.roots import Root
from symbayes.algebra.statistics import Statistic
from symbayes.export import emit
from symbayes.export.bounds import UNIT, Value
from symbayes.export.exact import constant
from symbayes.export.forms import name_of, replaced
from symbayes.export.large import CENTRE, centred, gathered
from symbayes.export.logspace import in_log_space
from symbayes.export.program import NoFloatForm, Program, Use

MOST_BRANCHES = 200
Form = Literal["plain", "gathered", "centred", "series"]
"""Plain log space, Stirling's form, and the centred form without and with a series."""
CENTRED: tuple[Form, ...] = ("centred", "series")
LARGE = 300
"""From about here on, a log-gamma is too large for the plain form."""
_CENTRINGS: tuple[tuple[Form, float], ...] = (
    ("centred", 2.0**46 + 1),
    ("series", 2.0**46 + 1),
    ("series", 2.0**38 + 1),
)
"""The forms tried for a float, and the factors that round it to 7 or 15 bits."""


def split(expr: Expr) -> list[tuple[Basic, Expr]]:
    """(condition, value) pairs with no Piecewise in the values. The first whose condition holds applies."""

    def cases(e: Expr, given: tuple[Basic, ...]) -> Iterator[tuple[Basic, Expr]]:
        while (choice := _outermost(e)) is not None:
            condition = choice.args[0].cond
            yield from cases(replaced(e, {condition: S.true}), (*given, condition))
            e = replaced(e, {condition: S.false})
        yield sympy.And(*given, evaluate=False) if len(given) > 1 else given[0] if given else S.true, e

    found = list(islice(cases(expr, ()), MOST_BRANCHES + 1))
    return (
        [case for case in found if case[0] is not S.false]
        if len(found) <= MOST_BRANCHES
        else [(S.true, expr)]
    )


def _outermost(expr: Basic) -> sympy.Piecewise | None:
    if isinstance(expr, Statistic | Root | sympy.Integral | sympy.Sum):
        return None
    return expr if isinstance(expr, sympy.Piecewise) else next(filter(None, map(_outermost, expr.args)), None)


def conjuncts(conditions: Iterable[Basic]) -> Iterator[Basic]:
    for condition in conditions:
        yield from conjuncts(condition.args) if isinstance(condition, sympy.And) else (condition,)


def nonnegative(conditions: Iterable[Basic]) -> frozenset[Symbol]:
    """The symbols that are stated to be at least zero, or at least such a symbol."""
    pairs = [(c.lts, c.gts) for c in conjuncts(conditions) if c.is_Relational and c.rel_op[0] in "<>"]
    found: set[Symbol] = set()
    for _ in pairs:
        found |= {high for low, high in pairs if low in found or (low.is_Rational and low >= 0)}
    return frozenset(symbol for symbol in found if symbol.is_Symbol)


class Kernel(NamedTuple):
    """A compiled form. After the inputs, and the centre if it has one, it takes the values of `constants`."""

    run: Callable[..., Any]
    constants: Sequence[Expr]


class Branch:
    """One case, whose programs are compiled when they are first needed."""

    def __init__(
        self, condition: Basic, expr: Expr, inputs: tuple[Symbol, ...], domain: Sequence[Basic]
    ) -> None:
        self.condition, self.expr, self.inputs = condition, expr, inputs
        self._nonnegative = nonnegative((*domain, condition))
        self.rewritten = cache(self._rewritten)
        self.kernel = cache(self._kernel)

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

    def _compiled(self, form: Form, varying: frozenset[Symbol], use: Use) -> tuple[Program, Value] | None:
        if (expr := self.rewritten(form, varying)) is None:
            return None
        inputs = (*self.inputs, CENTRE) if form in CENTRED else self.inputs
        program = Program(inputs, varying, self._nonnegative, use)
        try:
            return program, program.value(expr)
        except NoFloatForm:
            return None

    def _kernel(self, form: Form, varying: frozenset[Symbol], kind: type | None) -> Kernel | None:
        """The form for floats, for arrays of a kind, or for blocks (None)."""
        use: Use = "floats" if kind is float else "arrays" if kind else "blocks"
        if (compiled := self._compiled(form, varying, use)) is None:
            return None
        program = compiled[0]
        if kind is np.longdouble and not (program.long and np.finfo(kind).eps < 2 * UNIT):
            return None
        if kind is None:
            return Kernel(emit.for_blocks(*compiled), program.constants)
        run = emit.for_floats(*compiled) if kind is float else emit.for_arrays(*compiled, kind)
        return Kernel(run, program.constants)

    def for_floats(self) -> Callable[..., float | None]:
        """The value for Python floats, or None where no form is certain of it."""
        everything, point = frozenset(self.inputs), frozenset(self.inputs[:1])
        if not self.expr.free_symbols:
            number = float(self.expr) if self.expr.is_Number else constant(self.expr)[0]
            return lambda *_: number if number == number else None

        @cache
        def uncentred() -> list[Callable[..., float | None]]:
            kernels = (self.kernel(form, everything, float) for form in ("gathered", "plain"))
            return [kernel.run for kernel in kernels if kernel and len(self.inputs) > 1]

        @lru_cache(maxsize=1024)
        def about(form: Form, centre: float, *others: float) -> tuple[Any, list[float]]:
            """The centred form, and its last arguments."""
            if (kernel := self.kernel(form, point, float)) is None:
                return None, []
            values = dict(zip(map(str, (*self.inputs, CENTRE)), (centre, *others, centre), strict=True))
            return kernel.run, [*others, centre, *(constant(c, values)[0] for c in kernel.constants)]

        def otherwise(*values: float) -> float | None:
            for run in uncentred():
                if (found := run(*values)) is not None:
                    return found
            x, *others = values
            for form, splitter in _CENTRINGS:
                # The centre is x rounded, so that it serves many calls and the value depends on x alone.
                run, rest = about(form, x * splitter - (x * splitter - x), *others)
                if run and (found := run(x, *rest)) is not None:
                    return found
            return None

        if (plain := self._compiled("plain", everything, "floats")) is None:
            return otherwise
        calls = [c for c in in_log_space(self.expr, everything).atoms(Function) if name_of(c) == "loggamma"]
        shapes = [f"v{i}" for i, symbol in enumerate(self.inputs) if any(c.has(symbol) for c in calls)]
        hopeless = f"{' + '.join(shapes)} > {LARGE}" if shapes and len(self.inputs) > 1 else "False"
        return emit.for_floats(*plain, otherwise, hopeless)
