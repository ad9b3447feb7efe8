"""Whether the left side of a chain names a question, however it is spelt."""

from __future__ import annotations

from typing import NamedTuple

import sympy
from sympy import Basic, Eq, Expr, S, Symbol
from sympy.core.relational import Relational
from sympy.logic.boolalg import BooleanFunction

from symbayes.algebra.build import substitute
from symbayes.algebra.quantities import Quantity, point_of, quantity
from symbayes.checker.parts import exactly, function_name, names, renamed
from symbayes.grading.key import Key, Question
from symbayes.grading.letters import Letters, estimate
from symbayes.notation.names import folded

_BY_LETTER = {
    **dict.fromkeys(("p", "f", "pi", "xi", "g", "h", "m"), "p"),
    "F": "cdf",
    "S": "sf",
    "Q": "quantile",
    "M": "mgf",
    "I": "fisher",
    "J": "fisher",
    "H": "entropy",
    "L": "likelihood",
    "ell": "loglikelihood",
    "l": "loglikelihood",
}
_USUAL_LETTERS = {("mu", 1): "E", ("sigma", 1): "SD", ("sigma", 2): "Var"}
_TAKEN = ("p", "f", "pi", "F", "M", "L", "ell", "l")
_OF_A_PARAMETER = ("mle", "fisher", "likelihood", "loglikelihood", "jeffreys")


class Naming(NamedTuple):
    """It is `sure` unless a bar or a letter had to be supplied. `letters` rename the point."""

    sure: bool
    letters: dict[str, Basic]


class _Shape(NamedTuple):
    kind: str
    subjects: tuple[Basic, ...]
    point: Basic | None
    given: frozenset[Basic]


def naming(head: Basic, question: Question, letters: Letters) -> Naming | None:
    key, asked = letters.key, question.asked
    # In P(X ≤ x), x must not become X.
    tails = {r.rhs.name: r.rhs for r in head.atoms(Relational) if r.rhs.is_Symbol and letters.unknown(r.rhs)}
    head = exactly(
        letters.translated(
            estimate(letters.with_variables(head)), None, {n: s for n, s in tails.items() if n.islower()}
        )
    )
    if head == asked or (question.kind == "value" and head == asked.operands[0]):
        return Naming(True, {})
    if _is_its_usual_letter(head, question, letters):
        return Naming(False, {})
    if isinstance(head, sympy.log) and function_name(head.args[0]) == "L":
        head = quantity("ell()", *head.args[0].operands)
    if question.kind == "jeffreys" and point_of(head) is not None and head.operands[0] == Symbol("J"):
        head = quantity("p()", point_of(head))
    if not isinstance(head, Quantity) or not question.kind:
        return None
    wanted = _shape(asked, key, frozenset())
    found = _shape(head, key, wanted.given)
    new: dict[str, Basic] = {}
    sure = True
    strange, missing = (
        letters.unknown(sympy.Tuple(*found.subjects, *found.given)),
        [*names(asked) - names(head)],
    )
    if not found.subjects:
        # In F(x) or f(y), only the letter hints at the variable.
        below = (function_name(head) or "").partition("_")[2]
        said = [folded(below)] if below else names(found.point)
        hinted = {own for own in key.random for name in said if folded(own) in (name, name.swapcase())}
        if hinted and hinted.isdisjoint(names(sympy.Tuple(*asked.operands[:1]))):
            return None
        sure, found = bool(hinted) or len(key.random) == 1, found._replace(subjects=wanted.subjects)
    elif len(strange) == len(missing) == 1:
        # ỹ and y_{n+1} are new observations, and no parameter.
        sure = strange[0][0].lower() in map(str.lower, key.samples) and len(strange[0]) > 1
        if sure and missing[0] in key.parents:
            return None
        new, sure = (
            {strange[0]: Symbol(missing[0])},
            sure and bool(question.given) and strange[0] in names(found.subjects[0]),
        )
        found = _shape(renamed(head, new), key, wanted.given)
    if (found.kind, found.subjects) != (wanted.kind.replace("jeffreys", "p"), wanted.subjects):
        return None
    target = wanted.point if wanted.point is not None else next(iter(question.variables), None)
    if found.point is not None and found.point != target:
        subject = question.asked.operands[0]
        if target is None and found.point in (subject, key.model.observed.get(subject)):
            pass
        elif target is not None and target == question.point and _is_free(found.point, key):
            new |= {found.point.name: target}
        else:
            return None
    elif found.point is None and target is not None and target != wanted.subjects[0] and wanted.kind == "p":
        if not (target == question.point and wanted.subjects[0].is_Symbol) and question.kind != "p":
            return None
        new |= {str(asked.operands[0]): target} if question.kind != "p" else {}
    if found.given != wanted.given and wanted.kind not in _OF_A_PARAMETER:
        lacks_data = not found.given and all(g.is_Symbol for g in wanted.given) and not key.model.events
        return Naming(False, new) if lacks_data else None
    return Naming(sure, new)


def may_name(
    head: Basic, question: Question, letters: Letters, *, is_interval: bool
) -> dict[str, Basic] | None:
    """For a head that names no question, such as PPV or G(y): None if it names something else that is known.

    Otherwise the letter of its point, if it has one, with the question's own.
    """
    name = function_name(head)
    if name is not None:
        known = name.partition("_")[0] in _TAKEN or "'" in name
        at = head.operands[0] if len(head.operands) == 1 else S.One
        is_renamed = question.point is not None and _is_free(at, letters.key)
        return None if known else {at.name: question.point} if is_renamed else {}
    own = letters.translated(head, None)
    if isinstance(head, Quantity):
        return {} if letters.unknown(own) and head.kind == question.kind else None
    is_subject = (question.kind == "mle" or is_interval) and own == question.asked.operands[0]
    return {} if is_subject or not own.is_Symbol or letters.unknown(own) else None


def _is_its_usual_letter(head: Basic, question: Question, letters: Letters) -> bool:
    """μ, σ and σ² are the mean, sd and variance of the one variable, unless the problem has those letters."""
    letter, exponent = head.as_base_exp() if isinstance(head, Expr) else (S.One, S.One)
    if not (letter.is_Symbol and letters.unknown(letter) and question.kind and len(letters.key.random) == 1):
        return False
    kind = _USUAL_LETTERS.get((letter.name.partition("_")[0], exponent))
    return kind == question.kind and question.asked.operands[0].is_Symbol


def _is_free(point: Basic, key: Key) -> bool:
    return point.is_Symbol and folded(point.name) not in key.parameters


def _shape(asked: Quantity, key: Key, data: frozenset[Basic]) -> _Shape:
    kind, subjects, point = asked.kind, asked.operands, point_of(asked)
    if name := function_name(asked):
        kind = _BY_LETTER.get(name.partition("_")[0], name)
        is_variable = all(names(s) & key.random for s in subjects) and kind == "p"
        if not is_variable and kind in ("p", "cdf", "sf", "mgf", "quantile") and len(subjects) == 1:
            is_parameter = kind == "p" and any(q.kind == "jeffreys" for q in key.questions)
            subjects, point = (subjects, None) if is_parameter else ((), subjects[0])
        if is_variable and "|" in name:
            asked = quantity(kind, *subjects, given=[Symbol("data")])
    elif kind == "median":
        kind, point = "quantile", S.Half
    elif point is not None:
        kind, subjects = "p" if kind == "pdf" else kind, subjects[:1]
    elif kind == "E" and isinstance(subjects[0], sympy.exp):
        point, variable = subjects[0].exp.as_independent(*map(Symbol, key.random), as_Add=False)
        kind, subjects = "mgf", (variable,)
    elif kind == "P" and isinstance(subjects[0], Eq):
        kind, subjects, point = "p", (subjects[0].lhs,), subjects[0].rhs
    elif kind == "P" and (tail := _tail(subjects[0], key)):
        kind, subjects, point = tail
    elif kind == "P" and subjects[0].is_Symbol and subjects[0].name in key.random:
        kind = "p"
    if kind == "p" and key.model.events and not key.random:
        kind, subjects, point = "P", asked.operands, None
    subjects = tuple(_plainly(subject, key) for subject in subjects)
    subjects = tuple(sympy.ordered(subjects)) if kind in ("Cov", "Corr") else subjects
    return _Shape(
        kind, subjects, point, frozenset(g for part in asked.given for g in _given(part, key, data))
    )


def _tail(event: Basic, key: Key) -> tuple[str, tuple[Basic], Basic] | None:
    """P(X ≤ x) is the cdf at x. For a count, P(X < 5) is the cdf at 4."""
    if not event.is_Relational or event.rel_op == "!=":
        return None
    event = event if names(event.lhs) & key.random else event.reversed
    if not event.lhs.is_Symbol or names(event.rhs) & (key.random - {event.lhs.name}):
        return None
    step = int(event.rel_op in ("<", ">=") and event.lhs.name in key.counts)
    return "cdf" if "<" in event.rel_op else "sf", (event.lhs,), event.rhs - step


def _plainly(expr: Basic, key: Key) -> Basic:
    """With defined variables written out, and each inequality closed: X < 5 is X ≤ 4 for a count."""
    expr = substitute(expr, key.model.definitions)
    expr = sympy.expand_mul(expr, deep=False) if expr.is_Mul else expr
    if isinstance(expr, BooleanFunction) and not expr.has(Relational) and len(expr.free_symbols) < 5:
        return sympy.simplify_logic(expr, "dnf")
    closed = {}
    for bound in expr.atoms(sympy.Lt, sympy.Le, sympy.Gt, sympy.Ge):
        is_step = bound.rel_op in "<>" and not key.counts.isdisjoint(names(bound))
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
