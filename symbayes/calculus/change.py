"""Carry out a change of variable, once a rule has chosen it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

import sympy
from sympy import Add, Expr, S, Symbol, exp, log

from symbayes.algebra.build import NOT_FINITE, call, product, substitute, sum_of, unevaluated
from symbayes.algebra.conditions import Condition, Support, nonnegative, positive
from symbayes.algebra.contents import atoms, holds
from symbayes.algebra.logs import expand_logs
from symbayes.algebra.terms import Term, multiplied
from symbayes.algebra.tidy import tidy
from symbayes.calculus.derivative import derivative
from symbayes.calculus.growth import Approach
from symbayes.calculus.kernel import Kernel
from symbayes.calculus.move import Move
from symbayes.calculus.special import at_their_ends, is_endless
from symbayes.display.step import Line, say
from symbayes.display.tree import Differential, Shown, equation, times


@dataclass(frozen=True)
class Change:
    """u = `forward`(x), which rises (`direction` 1) or falls (-1), and x = `inverse`(u).

    `ends` are the values of u at the lower and upper end of x. `direct` gives subexpressions whose images
    are known without the inverse, and `exponent` the whole new exponent. u stays below the `ceiling`.
    """

    u: Symbol
    forward: Shown
    inverse: Expr
    direction: int
    ends: tuple[Expr, Expr]
    direct: Mapping[Expr, Expr] = field(default_factory=dict)
    exponent: Expr | None = None
    ceiling: Expr = S.Infinity

    def applied(
        self, kernel: Kernel, *, before: tuple[Line, ...] = (), needs: tuple[Condition, ...] = ()
    ) -> Move:
        x, u = kernel.variable, self.u
        start, end = (tidy(end, kernel.facts) for end in self.ends)
        new = kernel.moved(u, Support(*(start, end)[:: self.direction]))
        if not is_endless(self.ceiling):
            new = new.given(positive(self.ceiling - u), nonnegative(self.ceiling - new.upper))
        values = {**self.direct, x: self.inverse}
        body = rewritten(kernel, new, values, self.exponent)
        slope = Term.of(derivative(self.inverse, u), new.inside)
        size = slope if self.direction == 1 else slope * Term(S.NegativeOne)
        words = say(
            f"Put {{}}, which {'increases' if self.direction == 1 else 'decreases'} from {{}} to {{}}, "
            "so that {} and {}.",
            equation(u, self.forward),
            start,
            end,
            equation(x, self.inverse),
            equation(Differential(x), times(slope.expr, Differential(u))),
        )
        reason = say("change of variable")
        if size.split(u)[1].powers:
            before = (*before, Line(new.shown(times(body, size)), reason))
            reason = say("collect powers of {}", u)
        whole = body * size
        if S.Exp1 in size.powers:
            constant, merged = new.part(whole)
            whole = constant * rewritten(merged, new, {})
        return Move(
            reason,
            parts=(new.part(whole),),
            needs=needs,
            before=before,
            preamble=(words,),
            plural=reason.template.removesuffix(" of {}"),
            detail=bool(reason.formulas),
        )


def rewritten(kernel: Kernel, new: Kernel, values: Mapping[Expr, Expr], exponent: Expr | None = None) -> Term:
    """The kernel's body with the values put in, as a product in the new kernel's variable."""
    facts = new.inside
    factors = [Term.of(_put(base, values, new), facts) ** e for base, e in kernel.powers.items()]
    if exponent is None:
        exponent = _put(sum_of(*(product(c, key) for key, c in kernel.exponent.items())), values, new)
    terms = []
    for key, coefficient in new.parts_of(exponent).items():
        if key.func is log:
            factors.append(Term.of(key.args[0], facts) ** coefficient)
        else:
            terms += [product(c, key) for c in (Add.make_args(coefficient) if key == 1 else (coefficient,))]
    return multiplied((*factors, Term.of(unevaluated(exp, sum_of(*terms)), facts)))


def _put(expr: Expr, values: Mapping[Expr, Expr], new: Kernel) -> Expr:
    expr = substitute(expr, values)
    return _collected(expand_logs(expr, new.inside) if holds(expr, log) else expr, new)


def _collected(expr: Expr, kernel: Kernel) -> Expr:
    """With each function's argument multiplied out, so that exp(k (log u)/k) is u and sin √(u²) is sin u."""
    if not expr.args or not holds(expr, kernel.variable):
        return expr
    arguments = [_collected(argument, kernel) for argument in expr.args]
    if expr.is_Function and expr.func is not log and arguments[-1].args:
        arguments[-1] = sum_of(*(product(c, key) for key, c in kernel.parts_of(arguments[-1]).items()))
    return expr if tuple(arguments) == expr.args else call(expr.func, *arguments)


def value_near(approach: Approach, expr: Expr) -> tuple[Expr, tuple[Condition, ...]] | None:
    """The value at a point, or else the limit there, and any condition that it needs."""
    if not is_endless(approach.end):
        value = at_their_ends(substitute(expr, {approach.x: approach.end}))
        if not holds(value, *NOT_FINITE) and not any(p.base == 0 for p in atoms(value, sympy.Pow)):
            return value, ()
    return approach.limit(expr)


def end_value(kernel: Kernel, expr: Expr, side: int) -> tuple[Expr, tuple[Condition, ...]] | None:
    """The same at the lower end (side 1) or the upper (-1)."""
    end = kernel.lower if side == 1 else kernel.upper
    return value_near(Approach(kernel.variable, end, side, kernel.facts), expr)
