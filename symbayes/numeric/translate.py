"""The one walk over SymPy expressions: to a number, or to a node where variables are left free."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import sympy
from sympy import Basic, Expr, Symbol

from symbayes.algebra.build import Held
from symbayes.algebra.conditions import Condition, Support
from symbayes.algebra.contents import holds
from symbayes.algebra.roots import Root, WholeRoot
from symbayes.algebra.statistics import Greatest, Least, Mean, Prod, Ranked, Statistic, index_of, vector_of
from symbayes.numeric import nodes
from symbayes.numeric.arithmetic import LOG_ZERO, Number
from symbayes.numeric.integrand import Integrand, eliminate, inside, value_of
from symbayes.numeric.nodes import Node, Value, Variable, add, choose, combine, compared, multiply, subtract
from symbayes.numeric.program import Program
from symbayes.numeric.quadrature import Effort
from symbayes.numeric.solving import derivative, zero_of_increasing
from symbayes.numeric.tally import Tally
from symbayes.numeric.verdict import Impossible, Unreliable

LONGEST_UNROLLED = 2000
"""A finite sum with more terms than this is treated as a series."""

_CONSTANTS = {"Pi": "pi", "Exp1": "e", "EulerGamma": "euler", "Catalan": "catalan", "GoldenRatio": "phi"}
_CONSTANTS |= {"Infinity": "inf", "NegativeInfinity": "ninf", "NaN": "nan", "ComplexInfinity": "nan"}
_RELATIONS = {">": ">", ">=": ">=", "<": ">", "<=": ">=", "==": "=", "!=": "!="}


class Translator:
    """`values` holds numbers or nodes by name, and lists of them for samples and vectors.

    `known` holds the values of larger expressions. `cancellation` records the greatest factor by which a
    sum of function values fell short of its terms.
    """

    def __init__(self, effort: Effort, values: dict[str, Any], known: Mapping[Basic, Value] | None = None):
        self.effort, self.arithmetic, self.values, self.known = effort, effort.arithmetic, values, known or {}
        self.cancellation: list[Number] = [1]
        self.call = partial(nodes.call, self.arithmetic)

    def given(self, values: Mapping[str, Any]) -> Translator:
        inner = Translator(self.effort, {**self.values, **values}, self.known)
        inner.cancellation = self.cancellation
        return inner

    def assign(self, name: str, value: Value) -> None:
        """Give a symbol, or one element of a vector, a value."""
        vector, _, index = name.removesuffix("]").partition("[")
        if index.isdigit() and vector in self.values:
            self.values[vector] = list(self.values[vector])
            self.values[vector][int(index) - 1] = value
        else:
            self.values[name] = value

    def define(self, symbol: Symbol, expr: Expr) -> None:
        """With a letter for its index, the symbol stands for every element of its vector."""
        index = index_of(symbol)
        if not index or index.isdigit():
            return self.assign(symbol.name, self(expr))
        length = min(len(self.values[vector_of(s)]) for s in expr.free_symbols if index_of(s) == index)
        self.effort.spend(20 * length)
        return self.assign(vector_of(symbol), [self.given({index: k + 1})(expr) for k in range(length)])

    def __call__(self, expr: Basic) -> Value:
        if isinstance(expr, Symbol):
            return self._symbol(expr.name)
        if expr.is_Rational:
            return self.arithmetic.ratio(expr.p, expr.q)
        if expr.is_Mul:
            return multiply(*map(self, expr.args))
        if expr.is_Add and expr not in self.known:
            return self._sum(expr)
        if expr.is_Pow:
            if isinstance(expr.base, sympy.gamma | sympy.factorial) and expr.exp is sympy.S.NegativeOne:
                # 1/Γ is 0 at the poles of Γ, which is how a formula says that a count is impossible.
                return self.call(
                    "rgamma", add(self(expr.base.args[0]), int(expr.base.func is sympy.factorial))
                )
            return nodes.power(self.arithmetic, self(expr.base), self(expr.exp))
        if expr.is_Relational:
            left, right = map(self, expr.args)
            if left == right:
                return expr.rel_op in ("==", "<=", ">=")
            lead = subtract(right, left) if "<" in expr.rel_op else subtract(left, right)
            return compared(lead, _RELATIONS[expr.rel_op])
        return self.known[expr] if expr in self.known else self._other(expr)

    def condition(self, condition: Condition, indices: Iterable[str] = ()) -> Value:
        """That the condition holds, for every value of these indices."""
        views: list[Translator] = [self]
        for index in indices:
            symbols = {s for s in condition.expr.free_symbols if index_of(s) == index}
            size = sympy.Integer(min(len(self.values[vector_of(s)]) for s in symbols))
            views = [each for view in views for _, each in view.rows(Symbol(index), size, symbols)]
        return nodes.connect("and", [compared(view(condition.expr), condition.relation) for view in views])

    def within(self, x: Value, support: Support, closed: tuple[bool, bool] = (False, False)) -> Value:
        """That x lies in the support. `closed` says which ends of an interval belong to it."""
        lower, upper = self(support.lower), self(support.upper)
        if support.discrete and lower == upper:
            return compared(subtract(x, lower), "=")
        above, below = (">=" if support.discrete or end else ">" for end in closed)
        lowers = lower.args if nodes.is_a(lower, "Max") else [lower]
        uppers = upper.args if nodes.is_a(upper, "Min") else [upper]
        conditions = [compared(subtract(x, end), above) for end in lowers if end != -math.inf]
        conditions += [compared(subtract(end, x), below) for end in uppers if end != math.inf]
        if support.discrete and not (isinstance(x, Variable) and x.whole):
            conditions.append(compared(subtract(x, self.call("floor", x)), "="))
        return nodes.connect("and", conditions)

    def log(self, expr: Basic) -> Value:
        """log |expr|, factor by factor, so that nothing overflows."""
        if expr.is_Mul:
            return add(*map(self.log, expr.args))
        if expr.is_Pow:
            log, exponent = self.log(expr.base), self(expr.exp)
            if log == LOG_ZERO and isinstance(exponent, Node):
                return choose(compared(exponent, "="), 0, multiply(log, self.call("sign", exponent)))
            if isinstance(log, Node) and isinstance(exponent, Node) and all(x.whole for x in log.variables):
                # A discrete base may yet be 0, and n log 0 - x log 0 would then swamp every other term.
                return choose(compared(exponent, "="), 0, multiply(exponent, log))
            return multiply(exponent, log)
        if expr.is_Rational and expr.p:
            return self.arithmetic.math.log(abs(expr.p)) - self.arithmetic.math.log(expr.q)
        match type(expr).__name__:
            case "exp":
                return self(expr.args[0])
            case "Abs":
                return self.log(expr.args[0])
            case "gamma":
                return self._log_gammas((1, self(expr.args[0])))
            case "factorial":
                return self._log_gammas((1, add(self(expr.args[0]), 1)))
            case "beta":
                a, b = self(expr.args[0]), self(expr.args[-1])
                return self._log_gammas((1, a), (1, b), (-1, add(a, b)))
            case "binomial":
                n, k = map(self, expr.args)
                if isinstance(n, Node) or n > -1:
                    return self._log_gammas((1, add(n, 1)), (-1, add(k, 1)), (-1, add(subtract(n, k), 1)))
            case "Prod" if expr not in self.known:
                return combine((times, each.log(expr.summand)) for times, each in self._rows(expr))
        return add(*(self.call("ln", factor) for factor in nodes.factors_of(self(expr))))

    def _log_gammas(self, *terms: tuple[int, Value]) -> Value:
        return combine((sign, self.call("loggamma", argument)) for sign, argument in terms)

    def _symbol(self, name: str) -> Value:
        if name in self.values:
            return self.values[name]
        vector, _, index = name.removesuffix("]").partition("[")
        position = int(index) if index.isdigit() else self.values.get(index)
        if index and position is not None:
            return self._element(vector, position)
        raise Unreliable(f"{name} has no value")

    def _element(self, vector: str, position: Value) -> Value:
        if isinstance(position, Node):
            raise Unreliable(f"the index of {vector} is not a number")
        if (name := f"{vector}[{int(position)}]") in self.values:
            return self.values[name]
        if not 1 <= position <= len(self.values.get(vector, ())):
            raise Unreliable(f"{name} has no value")
        return self.values[vector][int(position) - 1]

    def _sum(self, expr: Expr) -> Value:
        terms = [self(term) for term in expr.args]
        total = add(*terms)
        if holds(expr, sympy.erf) and not any(isinstance(term, Node) for term in terms):
            whole, tails = zip(*map(self._with_its_tail_apart, expr.args, terms), strict=True)
            terms = [add(*whole), *tails]
            total = add(*terms)
        if not self.arithmetic.is_float and not isinstance(total, Node) and not _is_rational(expr):
            largest = max((abs(term) for term in terms if not isinstance(term, Node)), default=0)
            if 0 < largest < math.inf:
                total *= abs(total) > 1e4 * self.arithmetic.eps * largest
                self.cancellation[0] = max(self.cancellation[0], largest / abs(total) if total else math.inf)
        return total

    def _with_its_tail_apart(self, term: Expr, value: Number) -> tuple[Number, Number]:
        """Far out, c erf(u) is ±c less c erfc|u|. The first parts may then cancel without loss."""
        factors = sympy.Mul.make_args(term)
        erfs = [factor for factor in factors if isinstance(factor, sympy.erf)]
        if len(erfs) != 1 or not abs(u := self(erfs[0].args[0])) > 3:
            return (value, 0) if term.is_Rational else (0, value)
        whole = multiply(self.call("sign", u), *(self(factor) for factor in factors if factor is not erfs[0]))
        return whole, -whole * self.call("erfc", abs(u))

    def _other(self, expr: Basic) -> Value:
        name, args = type(expr).__name__, expr.args
        if name == "hyper":
            return self.call(name, len(args[0]), self(args[2]), *map(self, (*args[0], *args[1])))
        if name in ("Max", "Min") and len(args) == 1:
            return self(args[0])
        if name in ("log", "erfinv") and not self.arithmetic.is_float and not _is_rational(args[0]):
            return self._near_one(name, args[0])
        if name in self.arithmetic.functions:
            return self.call(name, *map(self, args * 2 if name == "beta" and len(args) == 1 else args))
        if name in _CONSTANTS:
            return +getattr(self.arithmetic.context, _CONSTANTS[name])
        match expr:
            case Held() | sympy.UnevaluatedExpr():
                return self(args[0])
            case sympy.Float():
                return self(sympy.Rational(expr))
            case sympy.logic.boolalg.BooleanAtom():
                return bool(expr)
            case sympy.And() | sympy.Or():
                return nodes.connect(name.lower(), map(self, args))
            case sympy.Not():
                return nodes.negate(self(args[0]))
            case sympy.Piecewise():
                return self._branches(args)
            case sympy.KroneckerDelta():
                return choose(compared(subtract(*map(self, args[:2])), "="), 1, 0)
            case sympy.Indexed():
                return self._element(str(expr.base), self(expr.indices[0]))
            case Statistic():
                return self._statistic(expr)
            case sympy.Integral() | sympy.Sum() | sympy.Product():
                return self._across(expr, expr.limits)
            case sympy.Derivative():
                return self._derivative(expr)
            case Root():
                return self._root(expr)
        raise Unreliable(f"{name} cannot be evaluated")

    def _near_one(self, name: str, u: Basic) -> Value:
        """A log or an inverse error function loses the digits that |u| - 1 does, unless u is a count."""
        argument = self(u)
        is_a_count = all(isinstance(factor, sympy.binomial) for factor in sympy.Mul.make_args(u))
        if not is_a_count and not isinstance(argument, Node) and abs(gap := abs(argument) - 1) < 1:
            self.cancellation[0] = max(self.cancellation[0], 1 / abs(gap) if gap else math.inf)
        return self.call(name, argument)

    def _branches(self, pairs: Sequence[Basic]) -> Value:
        open_branches, value = [], math.nan
        for pair in pairs:
            condition = self(pair.args[1])
            if isinstance(condition, Node):
                open_branches.append((condition, self(pair.args[0])))
            elif condition:
                value = self(pair.args[0])
                break
        for condition, branch in reversed(open_branches):
            value = choose(condition, branch, value)
        return value

    def count(self, size: Expr) -> int:
        length = self(size)
        if isinstance(length, Node):
            raise Unreliable("the size of the sample is random")
        return int(self.arithmetic.nearest_whole(length))

    def rows(self, index: Symbol, size: Expr, symbols: set[Symbol]) -> Iterator[tuple[int, Translator]]:
        """Each distinct row of the columns that these symbols name: how often it occurs, and a view of it."""
        suffix, length = f"[{index.name}]", self.count(size)
        columns = [self.values.get(vector_of(s), ()) for s in symbols if s.name.endswith(suffix)]
        if index not in symbols and not columns:
            return iter([(length, self.given({index.name: 1}))] if length else [])
        if index in symbols or any(len(column) != length for column in columns):
            columns = [range(length)]
        first = columns[0]
        if all(isinstance(column, Tally) and column.ends == first.ends for column in columns):
            self.effort.budget.spend(len(first.ends))
            rows = list(zip(first.counts, first.ends, strict=True))
        else:
            self.effort.budget.spend(length)
            positions = dict(zip(zip(*columns, strict=True), range(1, length + 1), strict=True))
            rows = [(times, positions[row]) for row, times in Counter(zip(*columns, strict=True)).items()]
        self.effort.budget.spend(20 * len(rows))
        return ((times, self.given({index.name: self.arithmetic.number(at)})) for times, at in rows)

    def _rows(self, statistic: Statistic) -> Iterator[tuple[int, Translator]]:
        return self.rows(statistic.index, statistic.size, statistic.summand.free_symbols)

    def _statistic(self, statistic: Statistic) -> Value:
        terms = [(times, each(statistic.summand)) for times, each in self._rows(statistic)]
        if isinstance(statistic, Ranked):
            rank, size = self(statistic.rank), self.count(statistic.size)
            if not isinstance(rank, Node) and (rank % 1 or not 1 <= rank <= size):
                raise Impossible(f"{statistic.rank} is not the rank of any of {size} values")
            return self.call("rank", *(value for times, value in terms for _ in range(times)), rank)
        if isinstance(statistic, Greatest | Least):
            values = [value for _, value in terms] or [math.nan]
            name = "Max" if isinstance(statistic, Greatest) else "Min"
            return self.call(name, *values) if len(values) > 1 else values[0]
        if isinstance(statistic, Prod):
            return multiply(*(nodes.power(self.arithmetic, value, times) for times, value in terms))
        if isinstance(statistic, Mean):
            return nodes.divide(self.arithmetic, combine(terms), self(statistic.size))
        return combine(terms)

    def _across(self, expr: Expr, limits: Sequence[Sequence[Basic]]) -> Value:
        """An integral, sum or product. The last of the limits is the outermost."""
        if not limits:
            return self(expr.function)
        if len(limits[-1]) != 3:
            raise Unreliable("an indefinite integral has no value")
        name, lower, upper = limits[-1][0].name, self(limits[-1][1]), self(limits[-1][2])
        whole, span = not isinstance(expr, sympy.Integral), subtract(upper, lower)
        if whole and not isinstance(span, Node) and span < LONGEST_UNROLLED:
            steps = range(int(self.arithmetic.nearest_whole(span) + 1))
            self.effort.spend(10 * len(steps))
            terms = [self.given({name: add(lower, k)})._across(expr, limits[:-1]) for k in steps]
            return multiply(*terms) if isinstance(expr, sympy.Product) else add(*terms)
        x = Variable(name, whole)
        inner = self.given({name: x})
        if isinstance(expr, sympy.Product):
            body = Integrand(multiplier=self.call("log", inner._across(expr, limits[:-1])))
            return self.call("exp", self._definite(body, x, lower, upper))
        if len(limits) > 1:
            return self._definite(Integrand(multiplier=inner._across(expr, limits[:-1])), x, lower, upper)
        return self._definite(inner._signed(expr.function), x, lower, upper)

    def _signed(self, expr: Expr) -> Integrand:
        """The size goes into the log, where the peak is looked for, and the sign into the multiplier."""
        logs, multipliers = [], []
        for factor in sympy.Mul.make_args(expr):
            oscillates = not isinstance(factor, sympy.exp) and factor.has(sympy.sin, sympy.cos, sympy.besselj)
            logs.append(0 if oscillates else self.log(factor))
            multipliers.append(self(factor) if oscillates else self._sign(factor))
        return Integrand(log=add(*logs), multiplier=multiply(*multipliers))

    def _sign(self, factor: Expr) -> Value:
        if isinstance(factor, sympy.exp | sympy.factorial):
            return 1
        if factor.is_Pow:
            return nodes.power(self.arithmetic, self._sign(factor.base), self(factor.exp))
        value = self(factor)
        if isinstance(factor, sympy.gamma | sympy.binomial | sympy.beta):
            positive = [compared(self(a), ">=") for a in factor.args]
            return choose(nodes.connect("and", positive), 1, self.call("sign", value))
        return choose(compared(value, ">="), 1, self.call("sign", value))

    def _definite(self, body: Integrand, x: Variable, lower: Value, upper: Value) -> Value:
        def forwards(a: Value, b: Value) -> Value:
            ends = [subtract(x, a)] if a != -math.inf else []
            ends += [subtract(b, x)] if b != math.inf else []
            guard = nodes.connect("and", [compared(end, ">=") for end in ends])
            if not x.whole and not isinstance(a, Node) and not isinstance(b, Node) and not a < b:
                return 0
            return value_of(self.effort, eliminate(self.effort, body * Integrand(guard), [x]))

        if x.whole or upper == math.inf or lower == -math.inf:
            return forwards(lower, upper)
        return subtract(forwards(lower, upper), forwards(upper, lower))

    def _derivative(self, expr: sympy.Derivative) -> Value:
        stand_ins = {symbol.name: Variable(symbol.name) for symbol in expr.variables}
        value = self.given(stand_ins)(expr.expr)
        for symbol in expr.variables:
            value = derivative(self.arithmetic, value, stand_ins[symbol.name])
        return nodes.substitute(value, {x: self._symbol(name) for name, x in stand_ins.items()})

    def _root(self, expr: Root) -> Value:
        function, symbol, lower, upper = expr.args
        x = Variable(symbol.name, isinstance(expr, WholeRoot))
        program = Program(self.arithmetic, x)
        excess = self.given({symbol.name: x})(function)
        # A step that reaches the level exactly must not miss it by rounding.
        slack = 100 * self.arithmetic.eps * abs(nodes.terms_of(excess)[0]) * x.whole
        bind = program.binder(f" return lambda x: {program.text(add(excess, slack))}")

        def root(lower: Number, upper: Number, *arguments: Value) -> Number:
            start = self.arithmetic.number(inside(lower, upper))
            return zero_of_increasing(self.arithmetic, bind(*arguments), start, lower, upper, whole=x.whole)

        return nodes.apply("root", root, self(lower), self(upper), *program.arguments)


def _is_rational(expr: Basic) -> bool:
    """Whether a value is a rational function of the inputs, so that a cancellation in it is exact."""
    if expr.is_Pow:
        return expr.exp.is_Integer and _is_rational(expr.base)
    if expr.is_Add or expr.is_Mul or isinstance(expr, Statistic | Held | sympy.floor | sympy.ceiling):
        return all(map(_is_rational, expr.args))
    return expr.is_Symbol or expr.is_Rational
