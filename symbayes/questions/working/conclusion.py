"""The end of the working: the answer boxed once, rounded if it is a number, with its conditions."""

from __future__ import annotations

from dataclasses import replace

import sympy
from sympy import Basic, Expr, Tuple

from symbayes.algebra.conditions import Condition
from symbayes.algebra.contents import holds
from symbayes.algebra.quantities import Quantity, point_of
from symbayes.algebra.tidy import size
from symbayes.display.step import Chain, Display, Line, Step, listed, say
from symbayes.display.tree import Equation, Rounded
from symbayes.distributions.describe import describe
from symbayes.distributions.distribution import Distribution
from symbayes.numeric.evaluate import evaluate
from symbayes.questions.working.boundaries import open_where_singular
from symbayes.questions.working.scene import Working
from symbayes.questions.working.statements import density_display
from symbayes.settings import MOST_DIGITS

# A longer answer is boxed in its abbreviations.
LONGEST_SPELLED_OUT = 40


def conclude(
    question: Expr,
    found: Basic | Distribution,
    result: Basic | Distribution,
    needs: tuple[Condition, ...],
    work: Working,
) -> None:
    """`found` is the answer as the working reached it, and `result` the same without abbreviations."""
    if not any(map(is_boxed, work.steps)):
        if isinstance(result, Distribution) and isinstance(found, Distribution):
            short = sum(size(value) for _, value in result.arguments) <= LONGEST_SPELLED_OUT
            _box_distribution(question, result if short and result.name else found, work)
        else:
            _box_value(question, found, result, work)
    if work.afterword:
        first, *rest = work.afterword
        assert isinstance(first, Chain)
        work.chain(first.left, *first.lines)
        work.write(*rest)
    if unsaid := [c.relational(point_of(question)) for c in needs if c not in work.soft]:
        work.say("This holds for {}.", listed(unsaid))


def is_boxed(step: Step) -> bool:
    if isinstance(step, Chain):
        return any(line.boxed for line in step.lines)
    return isinstance(step, Display) and step.boxed


def rounding(result: Basic) -> tuple[Line, ...]:
    """The line ≈ 0.2687 that follows an exact number, or the two ends of an interval."""
    ends = result.args if isinstance(result, Tuple) else (result,)
    if not all(isinstance(e, Expr) and e.is_number for e in ends) or all(map(_is_round, ends)):
        return ()
    values = [
        e if _is_round(e) or e.is_Number else sympy.Float(evaluate(e, {}, MOST_DIGITS), MOST_DIGITS)
        for e in ends
    ]
    shown = (
        Tuple(*(v if _is_round(v) else sympy.Float(v, MOST_DIGITS) for v in values))
        if len(ends) > 1
        else Rounded(values[0])
    )
    return (Line(shown, relation="≈"),)


def _is_round(number: Expr) -> bool:
    return number.is_Integer or abs(number) is sympy.oo if number.is_Number else False


def stated_value(result: Basic, *, boxed: bool) -> tuple[Line, ...]:
    """= the exact result ≈ its value. What is known only as a number has just the second line."""
    first, *rest = (*(() if holds(result, sympy.Float) else (Line(result),)), *rounding(result)) or (
        Line(result),
    )
    return replace(first, boxed=boxed), *rest


def _box_distribution(question: Quantity, shown: Distribution, work: Working) -> None:
    if shown.name in (None, "Table"):
        display = density_display(shown, work, question.given, boxed=True)
    else:
        named, _ = describe(shown, question.operands[0], question.given, conditions=False)
        display = Display((named,), boxed=True)
    for i, step in enumerate(work.steps):
        if isinstance(step, Display) and step.statements == display.statements:
            work.steps[i] = replace(step, boxed=True)
            return
    work.write(say("In full," if work.names else "So"), display)


def _box_value(question: Expr, found: Basic, result: Basic, work: Working) -> None:
    shown = result if size(result) <= LONGEST_SPELLED_OUT else found
    last = work.steps[-1] if work.steps else None
    if (
        isinstance(last, Chain)
        and last.lines
        and last.lines[-1].right == found
        and not holds(result, sympy.Float)
    ):
        *before, final = last.lines if shown == found else (*last.lines, Line(shown, say("substitute")))
        work.steps[-1] = Chain(
            last.left,
            (
                *before,
                replace(final, right=open_where_singular(shown, work.facts), boxed=True),
                *rounding(result),
            ),
        )
        return
    # A density is displayed on its support, with "and 0 elsewhere" after it.
    before_last = work.steps[-2] if len(work.steps) > 1 else None
    statement = before_last.statements[0] if isinstance(before_last, Display) else None
    if (
        isinstance(before_last, Display)
        and isinstance(statement, Equation)
        and statement.sides[0] == question
    ):
        work.steps[-2] = replace(before_last, boxed=True)
    else:
        work.write(*([say("So")] if work.steps else []), Chain(question, stated_value(shown, boxed=True)))
