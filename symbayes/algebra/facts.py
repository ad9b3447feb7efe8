"""What is known of the symbols."""

from __future__ import annotations

from dataclasses import dataclass

from sympy import Add, Expr, KroneckerDelta, Mul, Piecewise, Symbol, ceiling, floor

from symbayes.algebra.build import product, quotient
from symbayes.algebra.conditions import Condition, Support
from symbayes.algebra.contents import holds
from symbayes.algebra.knowledge import Knowledge, feasible, knowledge
from symbayes.algebra.signs import ALLOWED, NEGATIVE, POSITIVE, ZERO
from symbayes.algebra.statistics import Greatest, Least, Mean, Total, index_of, vector_of
from symbayes.remembered import remembered


@dataclass(frozen=True)
class Facts:
    """Conditions that hold, and the symbols that are whole numbers. Every symbol is real.

    A condition on an element, such as y[i] >= 0, holds for every index. An answer of False or None from a
    method here means "not shown", never the opposite.

    Derivations assume the interior. `soft` marks the strict conditions whose boundary a number may still
    touch, because the family only degenerates there: p > 0 for a Bernoulli p, n > 0 for a binomial n.
    """

    conditions: tuple[Condition, ...] = ()
    integers: frozenset[Symbol] = frozenset()
    soft: frozenset[Condition] = frozenset()

    def __hash__(self) -> int:
        return self._hash

    @remembered
    def _hash(self) -> int:
        return hash((self.conditions, self.integers))

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        """What is remembered stays behind: another process hashes differently."""
        return Facts, (self.conditions, self.integers, self.soft)

    @remembered
    def _knowledge(self) -> Knowledge:
        return knowledge(self.conditions, self.integers)

    def __and__(self, other: Facts) -> Facts:
        if other is self or not (other.conditions or other.integers):
            return self
        hard = (set(self.conditions) - self.soft) | (set(other.conditions) - other.soft)
        conditions = self.given(*other.conditions).conditions
        return Facts(conditions, self.integers | other.integers, (self.soft | other.soft) - hard)

    def closed(self) -> Facts:
        """What numbers must satisfy: the soft conditions with their boundaries."""
        relaxed = (Condition(c.expr, ">=") if c in self.soft else c for c in self.conditions)
        return Facts(tuple(relaxed), self.integers)

    def given(self, *conditions: Condition) -> Facts:
        if not conditions:
            return self
        known = tuple(dict.fromkeys((*self.conditions, *conditions)))
        return self if known == self.conditions else Facts(known, self.integers, self.soft)

    def without(self, *symbols: Symbol) -> Facts:
        """With nothing known of these symbols."""
        kept = tuple(c for c in self.conditions if not holds(c.expr, *symbols))
        return Facts(kept, self.integers.difference(symbols), self.soft.intersection(kept))

    def whole(self, *symbols: Symbol) -> Facts:
        return Facts(self.conditions, self.integers.union(symbols), self.soft)

    def within(self, x: Symbol, support: Support) -> Facts:
        """These facts, with x inside the support."""
        facts = self.given(*support.conditions(x))
        return facts.whole(x) if support.discrete and self.is_integer(support.lower) else facts

    def signs(self, expr: Expr) -> int:
        """The signs that `expr` might have, as a union of POSITIVE, ZERO and NEGATIVE."""
        return self._knowledge.signs(expr)

    def sign(self, expr: Expr) -> int | None:
        return {POSITIVE: 1, ZERO: 0, NEGATIVE: -1}.get(self.signs(expr))

    def positive(self, expr: Expr) -> bool:
        return self.signs(expr) == POSITIVE

    def nonnegative(self, expr: Expr) -> bool:
        return not (self._knowledge.quick.signs(expr) & NEGATIVE and self.signs(expr) & NEGATIVE)

    def decide(self, condition: Condition) -> bool | None:
        """Whether the condition always holds, never does, or is open."""
        allowed = ALLOWED[condition.relation]
        if not self._knowledge.quick.signs(condition.expr) & ~allowed:
            return True
        signs = self.signs(condition.expr)
        return True if not signs & ~allowed else False if not signs & allowed else None

    def consistent(self) -> bool:
        """False where the conditions are shown to contradict each other."""
        return feasible(self.conditions, self.integers)

    def is_integer(self, expr: Expr) -> bool:
        if expr.is_Integer or expr in self.integers or isinstance(expr, floor | ceiling | KroneckerDelta):
            return True
        if expr.is_Symbol:
            return bool(index_of(expr)) and any(
                vector_of(expr) == vector_of(whole) for whole in self.integers
            )
        if isinstance(expr, Piecewise):
            return all(self.is_integer(pair.expr) for pair in expr.args)
        if isinstance(expr, Total | Greatest | Least):
            return self.is_integer(expr.summand)
        if expr.is_Pow:
            return expr.exp.is_Integer and expr.exp.p > 0 and self.is_integer(expr.base)
        if expr.is_Mul:
            for mean in expr.args:
                if isinstance(mean, Mean) and mean.size in expr.args:
                    return self.is_integer(
                        product(quotient(expr, product(mean, mean.size)), Total(*mean.args))
                    )
        whole_of_whole = isinstance(expr, Add | Mul) or expr.func.__name__ in ("Max", "Min", "Abs")
        return whole_of_whole and all(map(self.is_integer, expr.args))
