"""One real-valued expression with its domain: the value for floats, and the exact value behind it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cache
from typing import NamedTuple

import numpy as np
from flint import arb
from sympy import And, Basic, Eq, Expr, Function, Or, Symbol
from sympy.core.relational import Relational

from symbayes.algebra.statistics import Statistic
from symbayes.errors import InputError
from symbayes.export import emit, exact
from symbayes.export.balls import Data, Imprecise, Point, precision, truth
from symbayes.export.branches import Branch, Kernel, known_from
from symbayes.export.cases import split
from symbayes.export.domain import Requirement
from symbayes.export.emit import ForFloats
from symbayes.export.exact import Values
from symbayes.export.forms import INCOMPLETE, inputs_of, name_of, said_whole
from symbayes.export.operations import Singular
from symbayes.export.program import MODERATE, MODERATE_WHOLE, Known, NoFloatForm, Program, Tests, Use
from symbayes.remembered import remembered

REALS = frozenset((float, int, bool, np.float64, np.float32, np.int64, np.int32))


class Plan(NamedTuple):
    """What is the same for all calls in which the `varying` inputs, at these `places`, are arrays.

    `regions` generates the masks of `Formula._tests`.
    A plan is `tabulable` if it has one array, on whose values no requirement bears.
    """

    places: tuple[int, ...]
    varying: frozenset[Symbol]
    regions: Kernel | None
    tabulable: bool


class Formula:
    """`expr` is in normal form, and `inputs` are its symbols with the point first."""

    def __init__(self, expr: Expr, inputs: tuple[Symbol, ...], domain: Sequence[Requirement]) -> None:
        self.inputs, self.domain = inputs, domain
        self.names = [symbol.name for symbol in inputs]
        conditions = [requirement.condition for requirement in domain]
        self.branches = [Branch(condition, value, inputs, conditions) for condition, value in split(expr)]
        conditions += [branch.condition for branch in self.branches]
        comparisons = {c for condition in conditions for c in condition.atoms(Relational)}
        self._whole = {x.name for x in map(said_whole, comparisons) if x is not None}
        self._landmarks = {
            (side.name, float(mark)): Fraction(mark.p, mark.q)
            for c in comparisons
            for side, mark in (c.args, c.args[::-1])
            if side.is_Symbol and mark.is_Rational
        }
        self.plan = cache(self._plan)

    def _tests(self, varying: frozenset[Symbol], use: Use) -> Tests:
        """Code for "the arguments are valid", and then for each branch "it applies" and "it does not"."""
        needs = [requirement.condition for requirement in self.domain]
        # Only what holds a statistic is left to balls, whose results are never exact.
        statistics = [t for c in (*needs, *(b.condition for b in self.branches)) for t in c.atoms(Statistic)]
        varying |= frozenset(self.inputs).difference(*map(inputs_of, statistics))
        program = Program(self.inputs, varying, Known(whole=known_from(needs).whole), use)
        # A nan fails every comparison, and passes through every formula. Any other must be looked for.
        compared = {side for c in (*needs, self.branches[0].condition) for side in c.args}
        unseen = [
            s for s in self.inputs if s not in compared and not all(b.expr.has(s) for b in self.branches)
        ]
        needs += [Eq(symbol, symbol, evaluate=False) for symbol in unseen if use != "floats"]
        valid = program.joined([program.test(c, True) for c in needs])
        return program, [
            valid,
            *(program.test(b.condition, holds) for b in self.branches for holds in (True, False)),
        ]

    def _plan(self, places: tuple[int, ...]) -> Plan:
        varying = frozenset(self.inputs[i] for i in places)
        try:
            program, tests = self._tests(varying, "arrays")
            regions = Kernel.of(emit.for_masks(program, tests), program)
        except NoFloatForm:
            regions = None
        is_free = all(varying.isdisjoint(inputs_of(r.condition)) for r in self.domain)
        return Plan(places, varying, regions, len(places) == 1 and is_free)

    @remembered
    def is_quick(self) -> bool:
        """Whether floats serve every branch."""
        return self.for_floats is not emit.decline and all(b.has_float_form for b in self.branches)

    @remembered
    def for_floats(self) -> ForFloats:
        """The function of Python's or NumPy's numbers, by position. It hands any others to `several`."""
        parts = (
            *(r.condition for r in self.domain),
            *(e for b in self.branches for e in (b.condition, b.expr)),
        )
        if any(part.has(Statistic) for part in parts):
            return emit.decline
        try:
            program, (valid, *tests) = self._tests(frozenset(self.inputs), "floats")
        except NoFloatForm:
            return emit.decline
        lines, arguments = [], emit.parameters(program)
        for i, name in enumerate(self.names):
            low, high, v = (
                2.0**-MODERATE,
                2.0 ** (MODERATE_WHOLE if name in self._whole else MODERATE),
                f"v{i}",
            )
            lines += [
                f"if type({v}) is not float:",
                f"    if type({v}) not in reals: return several({arguments})",
                f"    {v} = float({v})",
                f"if not ({low} < {v} < {high} or {v} == 0.0 or {-high} < {v} < {-low}): return None",
            ]
        ending = [f"if not {valid}: return None"]
        for i, (holds, fails) in enumerate(zip(tests[::2], tests[1::2], strict=True)):
            ending += [f"if {holds}: return branch{i}({arguments})", f"if not ({fails}): return None"]
        branches = {f"branch{i}": branch.for_floats() for i, branch in enumerate(self.branches)}
        lines = emit.attempted(lines + emit.body(program, ending))
        return emit.define(program, float, arguments, lines, reals=REALS, several=emit.decline, **branches)

    def rounded(self, values: Values, data: Data) -> float:
        """The exact value as a double. The double nearest to 0.3, in x ≤ 0.3, is taken to mean it."""
        if any(v != v for v in values.values()):
            return math.nan
        values = {name: self._landmarks.get((name, float(v)), v) for name, v in values.items()}
        try:
            return float(self.exact(values, data))
        except Singular:
            data.failures.append(values)
            return math.nan

    def exact(self, values: Values, data: Data, bits: int = exact.DOUBLE) -> arb:
        """The value or its limit. Raises `Singular` where there is neither."""
        infinite = any(v in (math.inf, -math.inf) for v in values.values())
        near = exact.moved(values, {}, exact.stride(values, bits)) if infinite else values
        self.require(near, data, values)
        branch = self._branch(near, data)
        if branch.expr.is_Number and not branch.expr.is_Rational:
            return arb(float(branch.expr))
        try:
            if not infinite:
                return exact.value(branch.expr, values, data, bits)
        except Imprecise:
            # The search for a limit doubles as a last, far more precise attempt, which these cannot afford.
            if any(name_of(call) in INCOMPLETE for call in branch.expr.atoms(Function)):
                raise
        except Singular:
            pass

        def is_allowed(point: Values) -> bool:
            bounds = [r.condition for r in self.domain if not r.whole]
            return all(_holds(c, point, data) for c in bounds) and self._branch(point, data) is branch

        return exact.nearby(branch.expr, values, self._whole, is_allowed, data, bits)

    def require(self, values: Values, data: Data, shown: Values) -> None:
        """Raise `InputError` if a requirement fails, or else `Singular` if one has no value."""
        undecided = False
        for condition, words, _ in self.domain:
            try:
                if _holds(condition, values, data):
                    continue
            except Singular:
                undecided = True
                continue
            names = {symbol.name for symbol in inputs_of(condition)}
            culprits = listed({name: v for name, v in shown.items() if name in names})
            if condition.has(Statistic):
                culprits = "the data do not satisfy that" + f" with {culprits}" * bool(culprits)
            raise InputError(f"This result needs {words}, but {culprits or 'that does not hold'}.")
        if undecided:
            raise Singular

    def _branch(self, values: Values, data: Data) -> Branch:
        return next(branch for branch in self.branches if _holds(branch.condition, values, data))


def _holds(condition: Basic, values: Values, data: Data) -> bool:
    """Where a side has no value, as log(1 - p) at p = 1, its limit decides."""
    with suppress(Singular):
        for bits in (128, 512, 2048, 8192):
            with precision(bits):
                if (found := truth(condition, Point(values, data))) is not None:
                    return found
    if isinstance(condition, And | Or):
        return (all if isinstance(condition, And) else any)(_holds(c, values, data) for c in condition.args)
    if not condition.is_Relational:
        raise Singular
    gap = exact.nearby(condition.lhs - condition.rhs, values, set(), lambda _: True, data, exact.DOUBLE)
    return bool(condition.func(float(gap), 0))


def listed(values: Values) -> str:
    return ", ".join(f"{name} = {str(v).removesuffix('.0')}" for name, v in values.items())
