"""A function of the variables after the bar: E[X | X + Y] is E[X | X + Y = s], with X + Y put back for s."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from itertools import product

import sympy
from sympy import Basic, Expr, S, Symbol

from symbayes.algebra.build import NOT_FINITE, call, difference, signed, substitute
from symbayes.algebra.conditions import nonnegative, positive
from symbayes.algebra.contents import holds, symbols_of
from symbayes.algebra.facts import Facts
from symbayes.algebra.parts import fewest
from symbayes.algebra.quantities import Quantity, quantity
from symbayes.algebra.statistics import Statistic, vector_of
from symbayes.algebra.typed import typed
from symbayes.calculus.special import is_endless
from symbayes.display.step import listed
from symbayes.display.tree import Equation
from symbayes.distributions.distribution import Distribution
from symbayes.errors import InputError
from symbayes.questions.staging import opening, variables_in
from symbayes.questions.working.scene import Working, hulls

MOST_VARIABLES = 4


def unvalued(question: Quantity, work: Working) -> list[Expr]:
    """What is given, and is neither an event, nor a declared variable, nor observed."""
    model = work.model
    formulas = (g for g in question.given if isinstance(g, Expr) and g not in model.observed)
    return [g for g in formulas if (g in model.definitions or g.args) and variables_in([g], opening(work))]


def at_each_value(
    question: Quantity, work: Working, derive: Callable[[Quantity, Working], Basic | Distribution]
) -> Basic | Distribution:
    """The answer in letters that abbreviate the functions."""
    subjects = {vector_of(x) for x in question.operands if x.is_Symbol and question.kind == "p"}
    functions = unvalued(question, work)
    for g in (g for g in functions if not subjects.isdisjoint(map(vector_of, symbols_of(g)))):
        raise InputError(f"Give {typed(g)} a name, such as S, and put that after the bar.")
    model, earlier = work.model, {g: s for s, g in work.names.items()}
    letters = {g: earlier.get(g) or work.fresh("s", "t", "w") for g in functions}
    facts = model.facts
    for g, s in letters.items():
        facts &= _range_of(g, s, work)
    given = [call(sympy.Eq, g, letters[g]) if g in letters else g for g in question.given]
    work.attained.update(set(given) - set(question.given))
    work.model = replace(model, facts=facts)
    try:
        found = derive(quantity(question.kind, *question.operands, given=given), work)
    finally:
        work.model = model
    work.names |= {s: g for g, s in letters.items()}
    work.say("This holds at each value {}.", listed([Equation((s, g)) for g, s in letters.items()]))
    return found


def _range_of(g: Expr, s: Symbol, work: Working) -> Facts:
    """That s is whole if g is, and bounded as g is by zero or by its values at the ends of the supports."""
    scene = opening(work)
    inside, formula = scene.with_supports(scene.factors), scene.written_out(g)
    ranges = {x: r for law, _ in scene.about(g).factors for x, r in hulls(law, inside) if holds(formula, x)}
    ends = [S.Zero]
    if len(ranges) <= MOST_VARIABLES and not holds(formula, Statistic):
        corners = product(*([end for end in r[:2] if not is_endless(end)] for r in ranges.values()))
        ends += (substitute(formula, dict(zip(ranges, corner, strict=True))) for corner in corners)
    bounds = [
        bound(signed(side, difference(s, end)))
        for end in ends
        if not (scene.random(end) or holds(end, *NOT_FINITE))
        for side in (1, -1)
        for bound in (positive, nonnegative)
        if inside.decide(bound(signed(side, difference(formula, end))))
    ]
    whole = Facts(integers=frozenset([s] if inside.is_integer(formula) else []))
    return whole.given(*fewest(bounds, work.model.facts & whole))
