"""Integrals and sums in closed form, with their conditions and their working."""

from __future__ import annotations

from dataclasses import dataclass, replace

import sympy
from sympy import Add, Basic, Expr, S, Symbol

from symbayes.algebra import rational
from symbayes.algebra.build import NOT_FINITE, all_of, apart, cases, substitute, sum_of
from symbayes.algebra.conditions import Condition, Support, nonnegative, positive
from symbayes.algebra.contents import atoms, holds, symbols_of
from symbayes.algebra.facts import Facts
from symbayes.algebra.signs import ANY, ZERO
from symbayes.algebra.solve import KINKS
from symbayes.algebra.terms import Term
from symbayes.algebra.tidy import tidy
from symbayes.calculus.existence import Divergent, convergence, divergence, poles_of
from symbayes.calculus.fallback import ask_sympy
from symbayes.calculus.kernel import Kernel, Part, ordered
from symbayes.calculus.move import Depends
from symbayes.calculus.needs import simplest, widened
from symbayes.calculus.search import Search
from symbayes.calculus.special import is_endless
from symbayes.calculus.working import Solved, lines_of
from symbayes.display.step import Chain, Line, Step, say
from symbayes.display.tree import Across
from symbayes.errors import NoClosedForm

__all__ = ["Divergent", "Unsolved", "Worked", "integrate"]

DEEPEST_CASE = 5
# A longer sum is no shorter over one denominator, and takes long to put there.
MOST_COMBINED = 16

_Branch = tuple[Expr, tuple[Condition | Basic, ...]]


@dataclass(frozen=True)
class Worked:
    """A value, which holds where the `needs` do.

    `lines` continue a chain whose last side was the integral, and end with the value. The `preamble` goes
    before that chain. `by_rules` is False if SymPy's integrator gave the value.
    """

    value: Expr
    needs: tuple[Condition, ...] = ()
    lines: tuple[Line, ...] = ()
    preamble: tuple[Step, ...] = ()
    by_rules: bool = True


class Unsolved(NoClosedForm):
    """No closed form was found. `reduced` equals the integral or sum, as far as the rules took it."""

    def __init__(self, reduced: Expr) -> None:
        noun = "sum" if holds(reduced, sympy.Sum) else "integral"
        super().__init__(f"No closed form was found. The {noun} was reduced as far as {reduced}.")
        self.reduced = reduced


def integrate(body: Expr, x: Symbol, support: Support, facts: Facts, *, fallback: bool = True) -> Worked:
    """The integral of body over the support, or its sum where the support is discrete.

    Raises `Divergent` where it converges absolutely for no value of the parameters, and `Unsolved` where no
    closed form is found. With `fallback`, SymPy's integrator has a time-limited try when the rules fail.

    >>> x, a, b = sympy.symbols("x a b")
    >>> worked = integrate(x ** (a - 1) * sympy.exp(-b * x), x, Support(S.Zero, S.Infinity), Facts())
    >>> worked.value, [need.relational() for need in worked.needs]
    (gamma(a)/b**a, [a > 0, b > 0])
    """
    facts = ordered(facts, support)
    if scales := _positive_scales(body, x, support, facts):
        worked = integrate(body, x, support, facts.given(*scales), fallback=fallback)
        return replace(worked, needs=(*scales, *worked.needs))
    problem = _Problem(body, x, support, facts)
    try:
        worked = problem.worked()
    except Unsolved:
        # SymPy integrates across a pole without a word, and finds only the first few kinks of |sin x|.
        kernel = problem.part().kernel
        is_safe = fallback and not kernel.applying(*KINKS) and poles_of(kernel) is not None
        found = ask_sympy(body, x, support, facts) if is_safe else None
        if found is None:
            raise
        needs = simplest((*found[1], *(convergence(kernel) or ()), *_real_at_the_ends(body, kernel)), facts)
        if needs is None:
            raise
        value = tidy(found[0], facts.given(*needs))
        worked = Worked(value, needs, (Line(value, say("by SymPy's general algorithm")),), by_rules=False)
    roots = (p for p in atoms(worked.value, sympy.Pow) if p.exp.is_Rational and not p.exp.is_Integer)
    if holds(worked.value, S.ImaginaryUnit) or any(p.base is S.NegativeOne for p in roots):
        # A body that is real gives such a value only over a range that is in fact empty.
        if not _may_be_negative(body, problem.part().kernel):
            raise Unsolved(Across(body, x, support).expr)
        raise Divergent("It takes a root or a logarithm of a negative number, so it has no real value.")
    return worked


def _positive_scales(body: Expr, x: Symbol, support: Support, facts: Facts) -> tuple[Condition, ...]:
    """(x/a)^p is real for every p only if a > 0, where x is."""
    needs = []
    for base, exponent in (p.args for p in atoms(body, sympy.Pow) if p.base.is_Mul and holds(p.base, x)):
        scale, rest = apart(base, [x])
        is_open = not facts.is_integer(exponent) and facts.signs(scale) | ZERO == ANY
        if is_open and facts.within(x, support).positive(rest):
            needs.append(positive(scale))
    return simplest(sorted(needs, key=str), facts) or ()


def _may_be_negative(body: Expr, kernel: Kernel) -> list[Expr]:
    """What stands under a root or a logarithm, and is not shown to be at least zero."""
    inner = [p.base for p in atoms(body, sympy.Pow) if p.exp.is_Rational and not p.exp.is_Integer]
    inner += [f.args[0] for f in atoms(body, sympy.log)]
    inner += [1 - f.args[0] ** 2 for f in atoms(body, sympy.asin, sympy.acos)]
    return sorted((e for e in inner if not kernel.inside.nonnegative(e)), key=sympy.default_sort_key)


def _real_at_the_ends(body: Expr, kernel: Kernel) -> list[Condition]:
    """That nothing under a root or a logarithm is negative at an end of the range."""
    doubtful = _may_be_negative(body, kernel)
    values = (kernel.at(e, end) for e in doubtful for end in kernel.support[:2] if not is_endless(end))
    return [nonnegative(value) for value in values if not holds(value, *NOT_FINITE)]


@dataclass(frozen=True)
class _Problem:
    body: Expr
    x: Symbol
    support: Support
    facts: Facts
    depth: int = 0

    def worked(self) -> Worked:
        part = self.part()
        search = Search(part)
        if part.constant.coefficient is S.Zero:
            return Worked(S.Zero, lines=(Line(S.Zero, say("the terms cancel")),))
        try:
            solved, doubt = search.solve(part, whole=part), None
        except Depends as fork:
            solved, doubt = None, fork.condition
        if doubt and self.depth < DEEPEST_CASE:
            return self._by_cases(doubt)
        needs = None if solved is None else simplest(solved.needs, self.facts)
        if solved is None or needs is None:
            raise divergence(part) or Unsolved(search.simplest_form().shown().expr)
        poles = solved.poles
        if needs and any(len(move.parts) > 1 for move in solved.moves()):
            needs, removable = widened(needs, convergence(part.kernel) or (), self.facts)
            poles += removable
        facts = self.facts.given(*needs)
        value = _tidy_value(solved, facts)
        preamble, lines = lines_of(solved, value)
        poles = simplest(poles, facts) or ()
        return self._with_special_cases(Worked(value, needs, lines, preamble), poles)

    def part(self) -> Part:
        mentions: tuple[Basic, ...] = (self.body, self.x, *self.support[:2], *self.facts.integers)
        mentions += tuple(condition.expr for condition in self.facts.conditions)
        names = frozenset(s.name.partition("[")[0] for expr in mentions for s in symbols_of(expr))
        kernel = Kernel(Term(), self.x, self.support, self.facts, names)
        # The laws of exponents fail for 0^(n-x), which only marks where x = n.
        marks = {
            p: cases((S.One, Condition(p.exp, "=").relational()), (S.Zero, S.true))
            for p in atoms(self.body, sympy.Pow)
            if p.base is S.Zero and holds(p.exp, self.x) and kernel.inside.nonnegative(p.exp)
        }
        return kernel.part(substitute(self.body, marks) if marks else self.body)

    def _case(self, condition: Condition, worked: Worked) -> tuple[Step, ...]:
        chain = Chain(Across(self.body, self.x, self.support), worked.lines)
        return (*worked.preamble, say("If {},", condition.relational()), chain)

    def _by_cases(self, condition: Condition) -> Worked:
        (condition,) = simplest((condition,), self.facts) or (condition,)
        found: dict[Condition, Worked] = {}
        reasons = []
        for case in (condition, condition.negated()):
            try:
                found[case] = replace(self, facts=self.facts.given(case), depth=self.depth + 1).worked()
            except Divergent as reason:
                reasons.append(reason)
        if not found:
            raise Divergent(str(reasons[0]), reasons[0].sign if reasons[0].sign == reasons[1].sign else 0)
        if len(found) == 1:
            ((case, worked),) = found.items()
            return replace(worked, needs=simplest((case, *worked.needs), self.facts) or (case, *worked.needs))
        first, second = found.values()
        shared = tuple(need for need in first.needs if need in second.needs)
        inside, outside = (
            _branches(w.value, *(n for n in w.needs if n not in shared)) for w in (first, second)
        )
        # Where a case has no value, neither the next case nor a zero must take its place.
        for own in (inside, outside):
            own.extend([(S.NaN, ())] if own[-1][1] else [])
        branches = [(value, (condition, *where)) for value, where in inside]
        value = (
            first.value
            if (first.value, first.needs) == (second.value, second.needs)
            else _joined(branches + outside)
        )
        steps = [step for case, worked in found.items() for step in self._case(case, worked)]
        line = Line(value, say("the cases together"))
        return Worked(value, shared, (line,), tuple(steps))

    def _with_special_cases(self, worked: Worked, poles: tuple[Condition, ...]) -> Worked:
        """Work out each case in which the general formula is 0/0, or else make it a need that it is not."""
        branches: list[_Branch] = []
        steps: list[Step] = []
        needs = list(worked.needs)
        for pole in poles:
            case = Condition(pole.expr, "=")
            special = self._where_zero(pole.expr, worked.needs)
            if special is None:
                needs.append(pole)
            else:
                problem, there = special
                branches += _branches(there.value, case)
                steps += problem._case(case, there)
        if not branches:
            return replace(worked, needs=tuple(needs))
        value = _joined([*branches, (worked.value, ())])
        lines = (*worked.lines, Line(value, say("with the special case")))
        return Worked(value, tuple(needs), lines, (*steps, *worked.preamble))

    def _where_zero(self, expr: Expr, needs: tuple[Condition, ...]) -> tuple[_Problem, Worked] | None:
        for symbol in sorted(symbols_of(expr), key=lambda s: s.name, reverse=True):
            parts = rational.linear_parts(expr, symbol)
            if self.depth >= DEEPEST_CASE or parts.keys() - {S.One} != {symbol}:
                continue
            if not self.facts.decide(Condition(parts[symbol], "!=")):
                continue
            values = {symbol: rational.cancel(-parts.get(S.One, S.Zero) / parts[symbol])}
            known = (Condition(substitute(e, values), r) for e, r in (*self.facts.conditions, *needs))
            facts = Facts(tuple(c for c in known if not c.expr.is_number), self.facts.integers)
            lower, upper = (substitute(end, values) for end in self.support[:2])
            support = Support(lower, upper, self.support.discrete)
            problem = _Problem(substitute(self.body, values), self.x, support, facts, self.depth + 1)
            try:
                worked = problem.worked()
            except (Divergent, Unsolved):
                return None
            return None if worked.needs else (problem, worked)
        return None


def _tidy_value(solved: Solved, facts: Facts) -> Expr:
    count = sum(len(Add.make_args(move.value)) for move in solved.moves() if move.value != 0)
    if count > MOST_COMBINED:
        return sum_of(*(tidy(term, facts) for term in solved.terms()))
    return tidy(solved.value, facts)


def _branches(value: Expr, *conditions: Condition) -> list[_Branch]:
    """The value's own cases, each with these conditions too."""
    pairs = [pair.args for pair in value.args] if isinstance(value, sympy.Piecewise) else [(value, S.true)]
    return [
        (v, (*conditions, *(() if where is S.true else sympy.And.make_args(where)))) for v, where in pairs
    ]


def _joined(branches: list[_Branch]) -> Expr:
    def test(where: tuple[Condition | Basic, ...]) -> Basic:
        return all_of(*[c.relational() if isinstance(c, Condition) else c for c in where])

    return cases(*((value, test(where)) for value, where in branches))
