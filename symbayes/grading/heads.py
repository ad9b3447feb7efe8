"""Whether the left side of a chain names a question, however it is spelt."""

from __future__ import annotations

import re
from typing import NamedTuple

import sympy
from sympy import Basic, Eq, Symbol

from symbayes.algebra.build import substitute
from symbayes.algebra.quantities import Quantity, point_of, quantity
from symbayes.algebra.statistics import vector_of
from symbayes.checker.sides import exactly, function_name, names
from symbayes.grading.key import Key, Question
from symbayes.grading.letters import Letters, renamed

_BY_LETTER = {
    **dict.fromkeys(("p", "f", "pi", "xi", "g", "h", "m"), "p"),
    "F": "cdf", "S": "sf", "M": "mgf", "I": "fisher", "J": "fisher", "H": "entropy",
    "L": "likelihood", "ell": "loglikelihood", "l": "loglikelihood",
}
_ESTIMATE = re.compile(r"(?i)(.+?)(?=_?hat|_m)_?(?:hat)?(?:_(n|mle?|map))?")
_OF_A_PARAMETER = ("mle", "fisher", "likelihood", "loglikelihood", "jeffreys")


class Naming(NamedTuple):
    """It is `sure` unless a bar or a letter had to be supplied. `letters` are what the head calls the point."""

    sure: bool
    letters: dict[str, Basic]


class _Shape(NamedTuple):
    kind: str
    subjects: tuple[Basic, ...]
    point: Basic | None
    given: frozenset[Basic]


def naming(head: Basic, question: Question, letters: Letters) -> Naming | None:
    key, asked = letters.key, question.asked
    head = exactly(letters.translated(_estimate(head), None))
    if head == asked or (question.kind == "value" and head == asked.operands[0]):
        return Naming(True, {})
    if not isinstance(head, Quantity) or not question.kind:
        return None
    wanted = _shape(asked, key, frozenset())
    found = _shape(head, key, wanted.given)
    new: dict[str, Basic] = {}
    sure = True
    if not found.subjects:
        # In F(x) or f(y), only the letter hints at the variable.
        hinted = {n for name in names(found.point) for n in (name, name.swapcase())} & key.random
        if hinted and hinted.isdisjoint(names(sympy.Tuple(*asked.operands[:1]))):
            return None
        sure, found = bool(hinted) or len(key.random) == 1, found._replace(subjects=wanted.subjects)
    elif len(strange := letters.unknown(sympy.Tuple(*found.subjects, *found.given))) == 1:
        if len(missing := {*names(asked) - names(head)}) == 1:
            new, sure = {strange[0]: Symbol(missing.pop())}, False
            found = _shape(renamed(head, new), key, wanted.given)
    if (found.kind, found.subjects) != (wanted.kind.replace("jeffreys", "p"), wanted.subjects):
        return None
    target = wanted.point if wanted.point is not None else next(iter(question.variables), None)
    if found.point is not None and found.point != target:
        subject = question.asked.operands[0]
        if target is None and found.point in (subject, key.model.observed.get(subject)):
            pass
        elif target is not None and target.is_Symbol and found.point.is_Symbol:
            new |= {found.point.name: target}
        else:
            return None
    if found.given != wanted.given and wanted.kind not in _OF_A_PARAMETER:
        lacks_data = not found.given and all(g.is_Symbol for g in wanted.given) and not key.model.events
        return Naming(False, new) if lacks_data else None
    return Naming(sure, new)


def _estimate(head: Basic) -> Basic:
    """θ̂ and σ̂² are the MLEs of θ and σ²."""
    letter = head.base if head.is_Pow else head
    if not letter.is_Symbol or not (found := _ESTIMATE.fullmatch(letter.name)):
        return head
    parameter = substitute(head, {letter: Symbol(found[1])})
    is_map = (found[2] or "").lower() == "map"
    return quantity("mode", parameter, given=[Symbol("data")]) if is_map else quantity("mle", parameter)


def _shape(asked: Quantity, key: Key, data: frozenset[Basic]) -> _Shape:
    kind, subjects, point = asked.kind, asked.operands, point_of(asked)
    if name := function_name(asked):
        kind = _BY_LETTER.get(name.partition("_")[0], name)
        is_variable = all(names(s) & key.random for s in subjects) and kind == "p"
        if not is_variable and kind in ("p", "cdf", "sf", "mgf") and len(subjects) == 1:
            is_parameter = kind == "p" and any(q.kind == "jeffreys" for q in key.questions)
            subjects, point = (subjects, None) if is_parameter else ((), subjects[0])
        if is_variable and "|" in name:
            asked = quantity(kind, *subjects, given=[Symbol("data")])
    elif point is not None:
        kind, subjects = "p" if kind == "pdf" else kind, subjects[:1]
    elif kind == "E" and isinstance(subjects[0], sympy.exp):
        point, variable = subjects[0].exp.as_independent(*map(Symbol, key.random), as_Add=False)
        kind, subjects = "mgf", (variable,)
    elif kind == "P" and isinstance(subjects[0], Eq):
        kind, subjects, point = "p", (subjects[0].lhs,), subjects[0].rhs
    elif kind == "P" and subjects[0].is_Symbol and subjects[0].name in key.random:
        kind = "p"
    if kind == "p" and key.model.events and not key.random:
        kind, subjects, point = "P", asked.operands, None
    subjects = tuple(_plainly(subject, key) for subject in subjects)
    return _Shape(
        kind, subjects, point, frozenset(g for part in asked.given for g in _given(part, key, data))
    )


def _plainly(expr: Basic, key: Key) -> Basic:
    """With defined variables written out, and each inequality closed: X < 5 is X ≤ 4 for a count."""
    counts = {vector_of(d.variable) for d, _ in key.model.factors if d.support.discrete and d.name}
    expr = substitute(expr, key.model.definitions)
    closed = {}
    for bound in expr.atoms(sympy.Lt, sympy.Le, sympy.Gt, sympy.Ge):
        is_step = bound.rel_op in "<>" and not counts.isdisjoint(names(bound))
        closed[bound] = sympy.Ge(bound.gts - bound.lts - int(is_step), 0, evaluate=False)
    return substitute(expr, closed)


def _given(part: Basic, key: Key, data: frozenset[Basic]) -> frozenset[Basic]:
    """`y`, `Y = 65`, `y_1, ..., y_n`, `ȳ` and `data` all give y. A parameter is given anyway."""
    if not key.random:
        return frozenset([part])
    if isinstance(part, Eq) and (part.rhs.is_Symbol or key.model.observed.get(part.lhs) == part.rhs):
        part = part.lhs
    if part.is_Relational or (part.is_Boolean and not part.is_Symbol):
        return frozenset([_plainly(part, key)])
    if names(part).isdisjoint(key.letters):
        return data or frozenset([part])
    return frozenset(Symbol(name) for name in names(part) & key.random)
