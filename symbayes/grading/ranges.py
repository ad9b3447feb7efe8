"""The range that is stated beside a formula: `f(x) = 2x for 0 < x < 1`, or `For x > 0, F(x) = ...`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise

from sympy import Basic, Expr, Piecewise, S

from symbayes.algebra.build import cases, substitute
from symbayes.algebra.conditions import Condition, positive
from symbayes.algebra.parts import undecided
from symbayes.checker.chains import Chain
from symbayes.checker.parts import exactly
from symbayes.checker.sides import FAILURES, Language
from symbayes.grading.key import Question
from symbayes.grading.prose import plain

_ORDER = {"<", "<=", ">", ">=", "in"}
_TRAILS = re.compile(
    r"[,(]? ?(?:valid |defined )?(?:(?:for|if|when|where|with|on|over)(?: all| any| the \w+)?)?"
)
_LEADS = re.compile(r"\b(?:for|if|when|on)(?: all| any)?$")


def ranges(chains: Sequence[Chain]) -> dict[Chain, list[Chain]]:
    """For each chain, those that restrict it: the one that opens its sentence, or else those after it."""
    found: dict[Chain, list[Chain]] = {}
    last: Chain | None = None
    opening: Chain | None = None
    for chain in chains:
        said, is_beside = plain(chain.formula.before), last is not None and chain.formula is last.formula
        if not _is_range(chain):
            if opening and (chain.formula is opening.formula or "." not in said):
                found[chain] = [opening]
            last, opening = None if chain in found else chain, None
        elif last and (
            is_beside or (_TRAILS.fullmatch(said) and not chain.formula.before.lstrip()[:1].isupper())
        ):
            found.setdefault(last, []).append(chain)
        else:
            last, opening = None, chain if _LEADS.search(said) else None
    return found


def _is_range(chain: Chain) -> bool:
    signs, last = {side.sign for side in chain.sides[1:]}, chain.sides[-1].text
    if not signs:
        return bool(
            re.search(r"\b(?:on|over)\b", chain.formula.before) and re.match(r"(?:\\left)?[(\[].*,", last)
        )
    return signs <= _ORDER or (signs == {"="} and bool(re.match(r"[^(\[{]{1,8},", last)))


def conditions(chain: Chain, language: Language, x: Expr) -> Iterator[Basic]:
    """Of a range. An interval that stands alone is one of x. Sets with names, such as ℝ, are passed over."""
    reader = language.reader()
    with suppress(*FAILURES):
        if len(chain.sides) == 1:
            yield reader.membership(x, language.tree(chain.text))
        for left, right in pairwise(chain.sides):
            among = language.tree(right.text)
            if right.sign in _ORDER - {"in"}:
                yield reader.comparison(right.sign, language.tree(left.text), among)
            elif among.kind in ("group", "range", "list"):
                values = among._replace(kind="group", text="{}") if among.kind == "list" else among
                yield reader.membership(language.first(left.text), values)


def are_apart(one: Sequence[Basic], other: Sequence[Basic], question: Question) -> bool:
    """Whether two ranges share no more than an end."""
    bounds = (Condition.of(exactly(c)) for c in (*one, *other) if c.is_Relational)
    return (
        undecided((positive(c.expr) for c in bounds if c.relation in (">", ">=")), question.anywhere) is None
    )


def ends_of(question: Question) -> int:
    """How many finite ends the key's range has."""
    return len({c.expr.coeff(question.point) for c in question.inside.conditions} - {0})


def completed(expr: Expr, elsewhere: Expr) -> Expr:
    """With a value for wherever its cases give none."""
    partial = (part for part in expr.atoms(Piecewise) if part.args[-1].cond is not S.true)
    return substitute(expr, {p: cases(*(arm.args for arm in p.args), (elsewhere, S.true)) for p in partial})


def off_its_range(question: Question) -> Expr:
    """What goes without saying: that a density is 0 there, and a distribution function its 0 or 1."""
    if 1 not in question.idle or not question.value.is_Piecewise:
        return S.Zero
    return cases(*((S.One if arm.expr == 1 else S.Zero, arm.cond) for arm in question.value.args))
