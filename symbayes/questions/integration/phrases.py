"""The words that lead into a chain: "For 0 < s < 1, the mean is"."""

from __future__ import annotations

import sympy
from sympy import Expr, S, Symbol

from symbayes.algebra.build import all_of, call, negative, quotient
from symbayes.algebra.conditions import Condition, Support
from symbayes.algebra.contents import holds, symbols_of
from symbayes.algebra.facts import Facts
from symbayes.algebra.parts import fewest
from symbayes.algebra.rational import polynomial
from symbayes.algebra.solve import Case
from symbayes.display.step import Chain, Display, Prose, listed, say
from symbayes.display.tree import Shown, Within
from symbayes.questions.working.scene import Working

_CONNECTIVES = ("So", "Then", "Therefore", "Next,")


def withdrawn(work: Working) -> list[Prose]:
    """Take back the unfinished sentence at the end of the working, so that other steps can go before it."""
    phrases: list[Prose] = []
    while work.steps and isinstance(last := work.steps[-1], Prose) and not last.template.endswith("."):
        phrases.insert(0, last)
        work.steps.pop()
    return phrases


def lead_in(work: Working, *phrases: Prose | None) -> None:
    """Start a sentence with the phrases, run together. With none, a connective will do."""
    given = [phrase for phrase in phrases if phrase]
    kept = [phrase for phrase in given if phrase.template not in _CONNECTIVES] or given[-1:]
    last = work.steps[-1] if work.steps else None
    if kept:
        first, *later = (phrase.template for phrase in kept)
        words = [first, *(template[0].lower() + template[1:] for template in later)]
        work.say(" ".join(words), *(formula for phrase in kept for formula in phrase.formulas))
    elif last is not None and not (isinstance(last, Display) and last.end != "."):
        work.say("Next," if isinstance(last, Chain) else "Then")


def where(conditions: Case, facts: Facts, work: Working) -> Prose | None:
    """The phrase "For 0 < s < 1," or "For y = 0, 1, ..., n,"; nothing if the facts imply the conditions."""
    left = fewest(conditions, facts)
    if not left:
        return None
    symbols = sorted(set().union(*(symbols_of(c.expr) for c in left)), key=lambda s: _rank(s, work))
    ranges = (_as_a_range(left, x, facts) for x in symbols)
    return say("For {},", next((found for found in ranges if found is not None), listed(left)))


def _rank(x: Symbol, work: Working) -> tuple[bool, int, str]:
    """A range is that of a variable if it can be, and otherwise of the letter that was mentioned last."""
    order = work.model.order
    varies = x in work.letters.values() or any(x in f.distribution.variables for f in work.model.factors)
    return not varies, -(order.index(x) if x in order else len(order)), x.name


def _as_a_range(conditions: Case, x: Symbol, facts: Facts) -> Shown | None:
    """The conditions as at most one bound on each side of x."""
    bounds: dict[Expr, tuple[Expr, bool]] = {}
    for condition in conditions:
        if (bound := _bound(condition, x)) is None or bound[0] in bounds:
            return None
        bounds[bound[0]] = bound[1], condition.relation == ">"
    lower, above = bounds.get(S.One, (S.NegativeInfinity, False))
    upper, below = bounds.get(S.NegativeOne, (S.Infinity, False))
    listable = len(bounds) == 2 or (S.One in bounds and not any(holds(c.expr, x) for c in facts.conditions))
    if listable and all(map(facts.is_integer, (x, *(end for end, _ in bounds.values())))):
        return Within(x, Support(lower + int(above), upper - int(below), discrete=True))
    to_the_top = call(sympy.Lt if below else sympy.Le, x, upper)
    if len(bounds) == 2:
        return all_of(call(sympy.Lt if above else sympy.Le, lower, x), to_the_top)
    return call(sympy.Gt if above else sympy.Ge, x, lower) if S.One in bounds else to_the_top


def _bound(condition: Condition, x: Symbol) -> tuple[Expr, Expr] | None:
    """1 and e for x > e, and -1 and e for x < e."""
    line = polynomial(condition.expr, x)
    if ">" not in condition.relation or line is None or len(line) != 2 or not line[1].is_Rational:
        return None
    return S.One if line[1].p > 0 else S.NegativeOne, negative(quotient(*line))
