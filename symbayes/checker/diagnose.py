"""Name the single edit that turns a wrong expression into a right one."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import combinations, islice
from typing import NamedTuple

import sympy
from sympy import Add, Basic, Expr, Mul, Rational, S, Symbol

from symbayes.algebra.build import call, exponential, negative, power, product, quotient, substitute
from symbayes.algebra.contents import holds
from symbayes.algebra.facts import Facts
from symbayes.algebra.quantities import Quantity, quantity
from symbayes.algebra.statistics import Statistic, index_of
from symbayes.checker.chance import is_about_events
from symbayes.checker.parts import atoms, decimals, exactly, function_name, is_decimal, names, ordered
from symbayes.checker.sides import FAILURES
from symbayes.checker.trial import Result, Trial
from symbayes.display.render import formula
from symbayes.display.step import Voice
from symbayes.numeric.quadrature import Budget

MOST_EDITS = 500
_CONFUSIONS = {
    "a rate is used as a scale, or the reverse: {} should be {}": S.NegativeOne,
    "{} is used as a variance where it is a standard deviation": S(2),
    "{} is used as a standard deviation where it is a variance": S.Half,
}


class Edit(NamedTuple):
    """`name` is the kind of mistake, with `{}` for the `parts` that it is about.

    An edit that takes a part out, or exchanges letters, `may_be_a_fact` that the author knows of them.
    """

    name: str
    parts: tuple[Basic, ...]
    mended: Expr
    may_be_a_fact: bool = False

    @property
    def deleted(self) -> Basic | None:
        return self.parts[0] if self.name.endswith("does not belong") else None

    def __str__(self) -> str:
        return self.name.format(*map(shown, self.parts))


def mistake(wrong: Expr, right: Expr, facts: Facts | None = None, varied: Sequence[str] = ()) -> Edit | None:
    """The edit that makes `wrong` equal to `right`, or proportional to it in the names `varied`."""
    trial = Trial(right, wrong, facts or Facts(), varied)
    return mending(trial) if trial.run() is Result.FAILS else None


def mending(trial: Trial, *, of_left: bool = False) -> Edit | None:
    """For a trial that has failed, an edit of its right side, or else if asked of its left."""
    symbols = dict.fromkeys((*ordered(trial.right), *ordered(trial.left)))
    indices = {t.index for side in (trial.left, trial.right) for t in atoms(side, Statistic)}
    indices |= {Symbol(index_of(s)) for s in trial.symbols}
    letters = [s for s in symbols if s in trial.symbols - indices]
    most = min(MOST_EDITS // (5 if trial.is_numerical else 1), 40 * MOST_EDITS // trial.size)
    trial = replace(trial, budget=Budget())
    with suppress(*FAILURES):
        for edit in islice(edits(trial.left if of_left else trial.right, letters), most):
            sides = (edit.mended, trial.right) if of_left else (trial.left, edit.mended)
            if trial.is_mended_by(*sides):
                return edit
    return None


def shown(expr: Basic) -> str:
    """In the printer's plain text, with decimals as they were typed."""
    spellings = {Rational(*Fraction(d.name).as_integer_ratio()): d.name for d in decimals(expr)}
    while unknown := [q for q in atoms(expr, Quantity) if function_name(q)]:
        expr = substitute(expr, {q: quantity(q.kind[:-2], *q.operands, given=q.given) for q in unknown})
    return formula(exactly(expr), Voice(order=tuple(ordered(expr)), spellings=spellings), "text")


def edits(expr: Expr, letters: Sequence[Symbol]) -> Iterator[Edit]:
    """The commonest slips come first."""
    own = [s for s in letters if holds(expr, s)]
    for change in (_signs_and_steps, _factors):
        yield from _within(expr, lambda part: part, change, letters)
    for s in own:
        for name, meant in () if is_decimal(s) else _CONFUSIONS.items():
            new = power(s, meant)
            yield Edit(name, (s, new), substitute(expr, {s: new}))
        yield Edit("{} and {} are confused", (s, 1 - s), substitute(expr, {s: 1 - s}), True)
    for s, t in combinations(own[:6], 2):
        yield Edit("{} and {} are swapped", (s, t), substitute(expr, {s: t, t: s}), True)
    for s, t in combinations(atoms(expr, Quantity)[:4], 2):
        yield Edit("{} and {} are swapped", (s, t), substitute(expr, {s: t, t: s}))
    yield from _within(expr, lambda part: part, _letters, letters)


_Change = Callable[[Basic, Basic | None, Sequence[Symbol]], Iterator[Edit]]


def _within(
    part: Basic,
    whole: Callable[[Basic], Expr],
    change: _Change,
    letters: Sequence[Symbol],
    parent: Basic | None = None,
) -> Iterator[Edit]:
    """The changes to this part and to each below it, every one put back into the whole."""
    yield from (edit._replace(mended=whole(edit.mended)) for edit in change(part, parent, letters))
    has_body = isinstance(part, Statistic | sympy.Derivative | sympy.Subs | sympy.Limit)
    for k, argument in enumerate(part.args[:1] if has_body else part.args):

        def put(new: Basic, k: int = k) -> Expr:
            return whole(call(part.func, *part.args[:k], new, *part.args[k + 1 :]))

        is_variable = (
            isinstance(parent, sympy.Integral | sympy.Sum | sympy.Product)
            and isinstance(part, sympy.Tuple)
            and not k
        )
        if not is_variable and not (isinstance(part, Quantity) and not k):
            yield from _within(argument, put, change, letters, part)


def _is_number_valued(part: Basic, parent: Basic | None) -> bool:
    return (
        isinstance(part, Expr)
        and not isinstance(parent, sympy.And | sympy.Or | sympy.Not)
        and part not in (S.Infinity, S.NegativeInfinity)
    )


def _signs_and_steps(part: Basic, parent: Basic | None, _: Sequence[Symbol]) -> Iterator[Edit]:
    if not _is_number_valued(part, parent):
        return
    if parent is None:
        yield Edit("the sign is wrong", (), negative(part))
        yield Edit("the fraction is upside down", (), power(part, S.NegativeOne))
        yield Edit("this is the complement: it should be taken from 1", (), 1 - part)
    if part.is_Add:
        for k, term in enumerate(part.args):
            plain = negative(term) if term.could_extract_minus_sign() else term
            yield Edit(
                "the sign of {} is wrong", (plain,), Add(*part.args[:k], negative(term), *part.args[k + 1 :])
            )
    if is_about_events(part):
        yield Edit("{} should be {}", (part, 1 - part), 1 - part)
    base, exponent = part.as_base_exp()
    is_factor = parent is None or parent.is_Mul or parent.is_Add
    if part.is_Pow or (is_factor and not part.is_Number and not part.is_Mul and base is not S.Exp1):
        for step in (1, -1):
            if exponent + step:
                yield Edit("the exponent of {} is off by one", (base,), power(base, exponent + step))
        yield Edit("the exponent of {} has the wrong sign", (base,), power(base, -exponent))
    elif base is S.Exp1 and part is not S.Exp1:
        yield Edit("the exponent {} has the wrong sign", (exponent,), exponential(negative(exponent)))
    is_argument = parent is not None and (parent.is_Function or isinstance(parent, sympy.Tuple))
    if (
        part.is_Add
        or is_argument
        or (part.is_Symbol and not is_decimal(part))
        or (part.is_Integer and abs(part) > 1)
    ):
        for step in (1, -1):
            yield Edit("{} is off by one: it should be {}", (part, part + step), part + step)


def _factors(part: Basic, parent: Basic | None, letters: Sequence[Symbol]) -> Iterator[Edit]:
    if not _is_number_valued(part, parent):
        return
    if part.is_Mul or part.is_Add:
        for k, argument in enumerate(part.args):
            rest = (product if part.is_Mul else Add)(*part.args[:k], *part.args[k + 1 :])
            yield Edit(
                f"the {'factor' if part.is_Mul else 'term'} {{}} does not belong", (argument,), rest, True
            )
    is_inner = parent is not None and (
        parent.is_Add or isinstance(parent, sympy.exp) or (parent.is_Pow and part is parent.exp)
    )
    if parent is None or (is_inner and names(part)):
        factors = (
            (S(2), *(s for s in letters if not is_decimal(s)))
            if decimals(part) != [part]
            else (S(10), S(100))
        )
        for factor in factors:
            yield Edit("{} should be multiplied by {}", (part, factor), product(part, factor))
            yield Edit("{} should be divided by {}", (part, factor), quotient(part, factor))
    if parent is not None and parent.is_Mul and names(part):
        for size in (s for s in letters if s.name in ("n", "N", "m")):
            yield Edit("{} should be raised to the power {}", (part, size), power(part, size))
    if part.is_Add and len(part.args) == 2 and parent is not None and not holds(part, Quantity):
        yield Edit("{} should be {}", (part, product(*part.args)), product(*part.args))
    if parent is None and (squared := _with_squared_constants(part)) != part:
        yield Edit("a constant comes out of a variance squared", (), squared)
    if part.is_Pow and part.exp != -1:
        for other in (power(part.base, part.exp / 2), power(part.base, part.exp * 2)):
            yield Edit("{} should be {}", (part, other), other)


def _with_squared_constants(expr: Expr) -> Expr:
    """a² Var X + b² Var Y for a Var X + b Var Y."""

    def squared(term: Expr) -> Expr:
        variances = [f for f in Mul.make_args(term) if isinstance(f, Quantity) and f.kind == "Var"]
        return quotient(power(term, S(2)), variances[0]) if len(variances) == 1 else term

    return Add(*map(squared, Add.make_args(expr)))


def _letters(part: Basic, parent: Basic | None, letters: Sequence[Symbol]) -> Iterator[Edit]:
    if part in letters or (part.is_Integer and parent is not None and parent.is_Add):
        yield from (Edit("{} should be {}", (part, other), other, True) for other in letters if other != part)
    if (part.is_Add or part.is_Mul) and parent is not None:
        for s, t in combinations([s for s in letters if holds(part, s)][:5], 2):
            yield Edit("{} and {} are swapped in {}", (s, t, part), substitute(part, {s: t, t: s}), True)
    if part.is_Add:
        for letter in (s for s in letters if not is_decimal(s)):
            yield from (Edit("{} should be {}", (part, part + s), part + s, True) for s in (letter, -letter))
