"""A normal form evaluated in ball arithmetic, at whatever precision its value needs."""

from __future__ import annotations

import math
import operator
import os
import threading
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from typing import Any

import sympy
from flint import arb, ctx
from sympy import Basic, Expr, S

from symbayes.algebra import statistics
from symbayes.algebra.facts import Facts
from symbayes.algebra.roots import Root, WholeRoot
from symbayes.algebra.statistics import Statistic, index_of, vector_of
from symbayes.errors import InputError
from symbayes.export import roots
from symbayes.export.forms import OPAQUE, inputs_of, inverse_erf, name_of, normal, offsets, rebuilt
from symbayes.export.logspace import in_log_space
from symbayes.export.operations import OPERATIONS, Singular, ball_power
from symbayes.export.series import Known, are_tame, finite_sum, hypergeometric
from symbayes.numeric.evaluate import evaluate
from symbayes.numeric.verdict import Scalar, Unreliable

TIE_BITS = 2000
"""Two values that cannot be told apart at this precision are taken to be equal."""
_CONSTANTS = {
    S.Pi: arb.pi,
    S.Exp1: arb.const_e,
    S.EulerGamma: arb.const_euler,
    S.Catalan: arb.const_catalan,
    S.Infinity: arb.pos_inf,
    S.NegativeInfinity: arb.neg_inf,
    S.NaN: arb.nan,
    S.ComplexInfinity: arb.nan,
}
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
_FOLDS = {
    statistics.Total: (operator.add, operator.mul, 0),
    statistics.Mean: (operator.add, operator.mul, 0),
    statistics.Prod: (operator.mul, ball_power, 1),
    statistics.Greatest: (arb.max, lambda value, _: value, -math.inf),
    statistics.Least: (arb.min, lambda value, _: value, math.inf),
}

# FLINT's precision belongs to the whole process.
_LOCK = threading.RLock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_LOCK.acquire, after_in_parent=_LOCK.release, after_in_child=_LOCK.release)


class Imprecise(Singular):
    """The expression has a value, but more digits cancel than the highest precision holds."""


class precision:
    """A context in which this thread has FLINT to itself, at so many bits."""

    def __init__(self, bits: int) -> None:
        self._bits = bits

    def __enter__(self) -> None:
        _LOCK.acquire()
        self._before, ctx.prec = ctx.prec, self._bits

    def __exit__(self, *_: object) -> None:
        ctx.prec = self._before
        _LOCK.release()


class Data:
    """Of one call: its data vectors, the statistics and series found, and the points that had no value."""

    def __init__(self, vectors: Mapping[str, Sequence[Scalar]]) -> None:
        self.vectors = vectors
        self.failures: list[Mapping[str, Scalar]] = []
        self.statistics: dict[tuple[Any, ...], arb] = {}
        self.series: Known = {}

    def estimate(self, statistic: Statistic, at: Point) -> arb | None:
        """A quick ball for a statistic, perhaps far wider than the precision."""
        return None


class Point(dict[str, arb]):
    """Balls by name."""

    def __init__(self, values: Mapping[str, Scalar | arb], data: Data) -> None:
        for name, value in values.items():
            self[name] = arb(value) if type(value) is float else ball(value)
        self.data = data

    def with_value(self, name: str, value: arb) -> Point:
        return Point({**self, name: value}, self.data)


Run = Callable[[Point], arb]


def ball(value: Scalar | arb) -> arb:
    return arb(value.numerator) / value.denominator if type(value) is Fraction else arb(value)


def fraction(value: arb) -> Fraction:
    """The midpoint."""
    mantissa, exponent = value.mid().man_exp()
    return int(mantissa) * Fraction(2) ** int(exponent)


def sharp(
    expr: Expr, point: Callable[[], Point], is_enough: Callable[[arb], bool], bits: int, attempts: int = 4
) -> arb:
    """The value, at four times the precision each time until it is good enough. Raises `Singular`."""
    for attempt in range(attempts):
        with precision(bits * 4**attempt):
            at = point()
            value = compiled(expr)(at)
            if attempt and not is_enough(value):
                value = compiled(by_tails(expr, at))(at)
            if is_enough(value):
                return value
    raise Imprecise if value.is_finite() else Singular


def by_tails(expr: Basic, at: Point) -> Basic:
    """The same value, with each call that is close to a limit written as the limit and the small rest.

    The limits then cancel exactly: erf(900) - erf(800) becomes erfc(800) - erfc(900).
    """
    if isinstance(expr, sympy.Piecewise):
        return by_tails(_chosen(expr, at), at)
    if isinstance(expr, OPAQUE):
        return expr
    if expr.is_Symbol and at[expr.name] in (0, 1):
        return S.Zero if at[expr.name].is_zero() else S.One
    new = rebuilt(expr, lambda a: by_tails(a, at))
    if new is not expr and name_of(new) in ("erfinv", "erfcinv"):
        return inverse_erf(sympy.expand_mul(new.args[0] if name_of(new) == "erfinv" else 1 - new.args[0]))
    for constant, rest in offsets(new):
        if abs(compiled(rest)(at)) < 2.0**-60:
            return constant + rest
    return sympy.expand(new, power_base=False, power_exp=False) if new.is_Add and new is not expr else new


def sign(expr: Expr, at: Point) -> int | None:
    """The sign, or None if this precision does not show it."""
    value = compiled(expr)(at)
    if value.contains(0) and not value.is_zero() and ctx.prec > 128:
        value = compiled(by_tails(expr, at))(at)
    return 1 if value > 0 else -1 if value < 0 else 0 if _tie(value).is_zero() else None


def _tie(value: arb) -> arb:
    """Zero for what the highest precisions cannot tell from zero."""
    return arb(0) if ctx.prec > TIE_BITS and value.contains(0) and value.rad() < arb((1, -1500)) else value


def truth(condition: Basic, at: Point) -> bool | None:
    """Whether a condition holds, or None if this precision does not show it."""
    if condition in (S.true, S.false):
        return bool(condition)
    if condition.is_Relational:
        left, right = (compiled(side)(at) for side in condition.args)
        compare = _COMPARISONS[condition.rel_op]
        if left.is_nan() or right.is_nan():
            return None
        if (left.is_exact() and right.is_exact()) or not left.overlaps(right):
            return compare(left, right)
        found = sign(condition.lhs - condition.rhs, at)
        return None if found is None else compare(found, 0)
    parts = {truth(part, at) for part in condition.args}
    if isinstance(condition, sympy.Not):
        return None if None in parts else False in parts
    decisive = isinstance(condition, sympy.Or)
    return decisive if decisive in parts else None if None in parts else not decisive


@lru_cache(maxsize=4096)
def compiled(expr: Basic) -> Callable[[Point], Any]:
    """A function from a point to the ball of the value, at the precision in force when it is called.

    A `Tuple` gives a tuple of balls.
    """
    if expr.is_Symbol:
        return operator.itemgetter(expr.name)
    if expr.is_Rational:
        p, q = arb(expr.p), arb(expr.q)
        return (lambda at: p) if expr.q == 1 else lambda at: p / q
    if expr in _CONSTANTS:
        return lambda at: _CONSTANTS[expr]()
    if isinstance(expr, Statistic):
        return _statistic(expr)
    if isinstance(expr, Root):
        return _root(expr)
    if isinstance(expr, sympy.Piecewise):
        return lambda at: compiled(_chosen(expr, at))(at)
    if (
        isinstance(expr, sympy.Sum)
        and len(expr.limits) == 1
        and not expr.limits[0].has(S.Infinity, -S.Infinity)
    ):
        return _finite_sum(expr)
    if isinstance(expr, sympy.Integral | sympy.Sum):
        return lambda at: _by_mpmath(expr, at)
    return _Code().function(expr)


class _Code:
    """Python that computes each distinct part once. Its text holds only our own names."""

    def __init__(self) -> None:
        self._scope: dict[str, Any] = {"quotient": _quotient, "prod": math.prod}
        self._lines: list[str] = []
        self._names: dict[Basic, str] = {}

    def function(self, expr: Basic) -> Callable[[Point], Any]:
        result = self._spelled(expr)
        exec("\n    ".join(("def function(at):", *self._lines, f"return {result}")), self._scope)
        return self._scope["function"]

    def _kept(self, value: object) -> str:
        self._scope[name := f"k{len(self._scope)}"] = value
        return name

    def _name(self, expr: Expr) -> str:
        if expr.is_Rational and expr.q.bit_count() == 1:
            return self._kept(arb((expr.p, 1 - expr.q.bit_length())))
        if expr not in self._names:
            if expr.is_Symbol:
                code = f"at[{self._kept(expr.name)}]"
            elif not (inputs_of(expr) or expr.has(Statistic)):
                code = f"{self._kept(_number(expr))}(at)"
            else:
                code = (
                    f"{self._kept(compiled(expr))}(at)" if isinstance(expr, OPAQUE) else self._spelled(expr)
                )
            self._names[expr] = f"b{len(self._names)}"
            self._lines.append(f"{self._names[expr]} = {code}")
        return self._names[expr]

    def _spelled(self, expr: Basic) -> str:
        if isinstance(expr, sympy.Tuple):
            return self._listed(expr.args)
        if expr.is_Add:
            return self._joined(expr.args, "+", "sum")
        if expr.is_Mul:
            # Dividing last keeps 3·(1/3) exact.
            below = [f for f in expr.args if f.is_Pow and f.exp == -1 and name_of(f.base) != "gamma"]
            top = self._joined([f for f in expr.args if f not in below] or [S.One], "*", "prod")
            return f"quotient({top}, {self._joined([f.base for f in below], '*', 'prod')})" if below else top
        if expr.is_Pow:
            return self._raised(*expr.args)
        name, arguments = name_of(expr), self._listed(expr.args)
        if name == "hyper":
            return f"{self._kept(_hyper)}(at.data, *{arguments})"
        if name not in OPERATIONS:
            raise InputError(f"There is no numeric form of {type(expr).__name__}.")
        if name == "pow":
            return self._kept(_power) + arguments
        if name in ("floor", "ceiling"):
            arguments = f"({self._kept(_snapped)}{arguments})"
        return self._kept(OPERATIONS[name].ball) + arguments

    def _listed(self, parts: Sequence[Expr]) -> str:
        return f"({''.join(f'{self._name(part)}, ' for part in parts)})"

    def _joined(self, parts: Sequence[Expr], sign: str, function: str) -> str:
        """Python cannot compile a very long chain of operators."""
        return sign.join(map(self._name, parts)) if len(parts) < 50 else f"{function}({self._listed(parts)})"

    def _raised(self, base: Expr, exponent: Expr) -> str:
        if name_of(base) == "gamma" and exponent.is_Integer and exponent < 0:
            return f"{self._name(base.args[0])}.rgamma() ** {-exponent.p}"
        if exponent == 2:
            return self._joined([base, base], "*", "prod")
        return self._kept(ball_power) + self._listed([base, exponent])


@lru_cache(maxsize=4096)
def _number(expr: Expr) -> Run:
    """An expression with no symbols is computed once for each of the latest precisions."""
    at_precision = lru_cache(maxsize=4)(lambda bits: compiled(expr)(Point({}, Data({}))))
    return lambda at: at_precision(ctx.prec)


def _snapped(value: arb) -> arb:
    whole = (value.mid() + 0.5).floor()
    return whole if _tie(value - whole).is_zero() else value


def _hyper(data: Data, count: arb, *rest: arb) -> arb:
    return hypergeometric(rest[: int(float(count))], rest[int(float(count)) : -1], rest[-1], data.series)


def _power(base: arb, exponent: arb) -> arb:
    return ball_power(base, _snapped(exponent) if base < 0 else exponent)


def _quotient(top: arb, bottom: arb) -> arb:
    if bottom.is_zero():
        raise Singular
    return top / bottom


def _chosen(cases: sympy.Piecewise, at: Point) -> Expr:
    for value, condition in cases.args:
        if (holds := truth(condition, at)) is not False:
            return value if holds else S.NaN
    return S.NaN


def _statistic(statistic: Statistic) -> Run:
    """Equal rows of the data are evaluated once."""
    summand, size = compiled(statistic.summand), compiled(statistic.size)
    given = inputs_of(statistic)
    parameters = sorted(s.name for s in given)
    bound = sorted(inputs_of(statistic.summand) - given, key=str)
    join, repeat, empty = _FOLDS[type(statistic)]

    def fold(at: Point) -> arb:
        count = int(float(size(at)))
        columns = [at.data.vectors[vector_of(s)] if index_of(s) else range(1, count + 1) for s in bound]
        rows = Counter(zip(*columns, strict=True)) if columns else {(): count}
        inside, names, total = Point(at, at.data), [s.name for s in bound], None
        for row, times in rows.items():
            inside.update(zip(names, map(ball, row), strict=True))
            value = summand(inside) if times == 1 else repeat(summand(inside), times)
            total = value if total is None else join(total, value)
        total = arb(empty) if total is None else total
        return _quotient(total, arb(count)) if isinstance(statistic, statistics.Mean) else total

    def remembered(at: Point) -> arb:
        key = (statistic, ctx.prec, *(at[name].mid().man_exp() for name in parameters))
        if key not in at.data.statistics:
            quick = at.data.estimate(statistic, at) if ctx.prec < 150 else None
            at.data.statistics[key] = fold(at) if quick is None else quick
        return at.data.statistics[key]

    return remembered


def _root(root: Root) -> Run:
    function, x, *ends = root.args

    def run(at: Point) -> arb:
        def height(where: arb) -> arb:
            there = at.with_value(x.name, where)
            value = compiled(function)(there)
            return compiled(by_tails(function, there))(there) if value.contains(0) else value

        lower, upper = (compiled(end)(at) for end in ends)
        whole = isinstance(root, WholeRoot)
        if not (found := (roots.least_whole if whole else roots.crossing)(height, lower, upper)).is_nan():
            return found
        # The function may be flat near an end at which it is zero, as a cdf less 1 is.
        for end in map(roots.reachable, (upper, lower)):
            if abs(_tie(height(end))) < arb((1, -(2**64))):
                return end
        return (
            roots.least_whole(lambda k: _tie(height(k)), lower, upper)
            if whole and ctx.prec > TIE_BITS
            else found
        )

    return run


def _finite_sum(total: sympy.Sum) -> Run:
    summand, index, lower, upper = normal(sympy.Tuple(total.function, *total.limits[0]), Facts())
    term, in_logs = compiled(summand), compiled(in_log_space(summand, summand.free_symbols))

    def run(at: Point) -> arb:
        def enclosure(indices: arb) -> arb:
            with suppress(Singular):
                return in_logs(at.with_value(index.name, indices))
            return arb.nan()

        start, last = (_snapped(compiled(end)(at)) for end in (lower, upper))
        if not (are_tame(start, last) and start.is_integer() and last.is_integer()):
            return arb.nan()
        ends = int(start.unique_fmpz()), int(last.unique_fmpz()) + 1
        return finite_sum(lambda j: term(at.with_value(index.name, j)), enclosure, *ends)

    return run


def _by_mpmath(expr: Expr, at: Point) -> arb:
    """An integral or an endless sum with no closed form. Its radius is mpmath's estimate, and not a proof."""
    if ctx.prec > 1200 or not are_tame(*at.values()):
        raise Singular
    digits = int(0.3 * ctx.prec) - 16
    point: dict[str, Any] = {name: fraction(value) for name, value in at.items()}
    try:
        value = evaluate(expr, point | dict(at.data.vectors), digits)
    except Unreliable as error:
        raise Singular from error
    return arb(str(value)) * arb(1, arb(10) ** -digits)
