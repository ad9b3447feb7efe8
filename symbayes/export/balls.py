"""A normal form evaluated in ball arithmetic, at whatever precision its value needs."""

from __future__ import annotations

import math
import operator
import os
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from fractions import Fraction
from functools import lru_cache, reduce
from typing import Any

import sympy
from flint import arb, ctx
from sympy import Basic, Expr, Mul, S

from symbayes.algebra import statistics
from symbayes.algebra.roots import Root, WholeRoot
from symbayes.algebra.statistics import Statistic, index_of, vector_of
from symbayes.errors import InputError
from symbayes.export import roots
from symbayes.export.forms import name_of, offsets, rebuilt, symbols_of
from symbayes.export.operations import OPERATIONS, Singular, ball_power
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


@contextmanager
def precision(bits: int) -> Iterator[None]:
    with _LOCK:
        before, ctx.prec = ctx.prec, bits
        try:
            yield
        finally:
            ctx.prec = before


class Data:
    """The data vectors of one call, the statistics found so far, and the points at which no value was."""

    def __init__(self, vectors: Mapping[str, Sequence[Scalar]]) -> None:
        self.vectors = vectors
        self.failures: list[Mapping[str, Scalar]] = []
        self.statistics: dict[tuple[Any, ...], arb] = {}

    def estimate(self, statistic: Statistic, at: Point) -> arb | None:
        """A quick ball for a statistic, perhaps far wider than the precision."""
        return None


class Point(dict[str, arb]):
    """Balls by name."""

    def __init__(self, values: Mapping[str, Scalar | arb], data: Data) -> None:
        super().__init__({name: ball(value) for name, value in values.items()})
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
    raise Singular


def by_tails(expr: Basic, at: Point) -> Basic:
    """The same value, with each call that is close to a limit written as the limit and the small rest.

    The limits then cancel exactly: erf(900) - erf(800) becomes erfc(800) - erfc(900).
    """
    if isinstance(expr, Statistic | Root | sympy.Integral | sympy.Sum):
        return expr
    if isinstance(expr, sympy.Piecewise):
        return by_tails(_chosen(expr, at), at)
    new = rebuilt(expr, lambda a: by_tails(a, at))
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
def compiled(expr: Expr) -> Run:
    """A function from a point to the ball of the value, at the precision in force when it is called."""
    if expr.is_Symbol:
        return operator.itemgetter(expr.name)
    if expr.is_Rational:
        p, q = arb(expr.p), arb(expr.q)
        return (lambda at: p) if expr.q == 1 else lambda at: p / q
    if expr in _CONSTANTS:
        return lambda at: _CONSTANTS[expr]()
    if expr.is_Add or expr.is_Mul:
        return _combined(expr)
    if expr.is_Pow:
        return _raised(*expr.args)
    if isinstance(expr, Statistic):
        return _statistic(expr)
    if isinstance(expr, Root):
        return _root(expr)
    if isinstance(expr, sympy.Piecewise):
        return lambda at: compiled(_chosen(expr, at))(at)
    if isinstance(expr, sympy.Integral | sympy.Sum):
        return lambda at: _by_mpmath(expr, at)
    if (name := name_of(expr)) not in OPERATIONS:
        raise InputError(f"There is no numeric form of {type(expr).__name__}.")
    function, parts = OPERATIONS[name].ball, [compiled(a) for a in expr.args]
    if name in ("floor", "ceiling"):
        return lambda at: function(_snapped(parts[0](at)))
    if len(parts) == 1:
        return lambda at: function(parts[0](at))
    return lambda at: function(*[part(at) for part in parts])


def _snapped(value: arb) -> arb:
    whole = (value.mid() + 0.5).floor()
    return whole if _tie(value - whole).is_zero() else value


def _combined(expr: Expr) -> Run:
    """A sum, or a product. Dividing last keeps 3·(1/3) exact."""
    below = [f for f in expr.args if expr.is_Mul and f.is_Pow and f.exp == -1 and name_of(f.base) != "gamma"]
    parts = [compiled(a) for a in expr.args if a not in below] or [compiled(S.One)]
    combine = operator.add if expr.is_Add else operator.mul
    run = (
        reduce(_pairing(combine), parts)
        if len(parts) < 50
        else lambda at: reduce(combine, [p(at) for p in parts])
    )
    return _pairing(_quotient)(run, compiled(Mul(*(f.base for f in below)))) if below else run


def _pairing(combine: Callable[[arb, arb], arb]) -> Callable[[Run, Run], Run]:
    return lambda left, right: lambda at: combine(left(at), right(at))


def _quotient(top: arb, bottom: arb) -> arb:
    if bottom.is_zero():
        raise Singular
    return top / bottom


def _raised(base: Expr, exponent: Expr) -> Run:
    if name_of(base) == "gamma" and exponent.is_Integer and exponent < 0:
        argument, count = compiled(base.args[0]), -exponent.p
        return lambda at: ball_power(argument(at).rgamma(), count)
    return _pairing(ball_power)(compiled(base), compiled(exponent))


def _chosen(cases: sympy.Piecewise, at: Point) -> Expr:
    for value, condition in cases.args:
        if (holds := truth(condition, at)) is not False:
            return value if holds else S.NaN
    return S.NaN


def _statistic(statistic: Statistic) -> Run:
    """Equal rows of the data are evaluated once."""
    summand, size = compiled(statistic.summand), compiled(statistic.size)
    given = symbols_of(statistic)
    parameters = sorted(s.name for s in given)
    bound = sorted(symbols_of(statistic.summand) - given, key=str)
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


def _by_mpmath(expr: Expr, at: Point) -> arb:
    """An integral or a sum with no closed form. Its radius is mpmath's estimate, and not a proof."""
    if ctx.prec > 1200:
        raise Singular
    digits = int(0.3 * ctx.prec) - 16
    point: dict[str, Any] = {name: fraction(value) for name, value in at.items()}
    try:
        value = evaluate(expr, point | dict(at.data.vectors), digits)
    except Unreliable as error:
        raise Singular from error
    return arb(str(value)) * arb(1, arb(10) ** -digits)
