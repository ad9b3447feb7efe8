"""A document's E[X], P(X > 2) and p(θ | y), put as questions to the model that it has stated."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

import sympy
from sympy import Basic, Expr, S, Symbol
from sympy.core.relational import Relational

from symbayes.algebra.build import power, substitute
from symbayes.algebra.conditions import Support
from symbayes.algebra.contents import holds, symbols_of
from symbayes.algebra.facts import Facts
from symbayes.algebra.quantities import Quantity, quantity
from symbayes.algebra.statistics import index_of, vector_of
from symbayes.checker.chance import is_about_events
from symbayes.checker.laws import Law, law_of
from symbayes.checker.limit import abandoned_after
from symbayes.checker.parts import (
    atoms,
    exactly,
    function_name,
    is_density,
    is_open,
    names,
    ordered,
    renamed,
    size,
)
from symbayes.checker.sides import FAILURES
from symbayes.checker.views import Trust, View
from symbayes.distributions.distribution import Distribution
from symbayes.distributions.regions import everywhere
from symbayes.models.model import Model
from symbayes.notation.calls import OF_A_PARAMETER
from symbayes.notation.events import opposites
from symbayes.notation.names import square_name
from symbayes.notation.problem import read_problem
from symbayes.notation.vocabulary import BY_LETTER, words
from symbayes.questions.answer import answer
from symbayes.settings import Settings

MOST_CALLS = 480_000
"""For one derivation, under a second. One that could only confirm a step gets a sixth."""

_BY_LETTER = BY_LETTER | {"h": "entropy", "I": "fisher"}
# Authors agree on what these mean.
_REFUTABLE = words("E Var SD Cov P pdf cdf mgf p mle mode")


class Problem(NamedTuple):
    """Statements, each under one convention. A class of students states the same few, so answers are kept."""

    statements: tuple[str, ...]
    course: Settings


@lru_cache(maxsize=256)
def model_of(problem: Problem) -> Model | None:
    with suppress(*FAILURES), abandoned_after(MOST_CALLS):
        model = read_problem(problem.statements, settings=problem.course)[0]
        # A variable that is defined by others whose laws we lack would pass for a constant.
        return None if model.values else model
    return None


@lru_cache(maxsize=1024)
def _derived(problem: Problem, question: Basic, calls: int) -> tuple[Basic | Distribution, Facts] | None:
    if model := model_of(problem):
        with suppress(*FAILURES), abandoned_after(calls):
            derived = answer(model, exactly(question), check=False, fallback=False)
            return derived.answer, derived.facts.given(*derived.needs)
    return None


@lru_cache(maxsize=256)
def is_confirmed(problem: Problem, question: Basic) -> bool:
    """Whether the cross-check bears out our answer."""
    with suppress(*FAILURES):
        model = model_of(problem)
        return bool(model and answer(model, exactly(question), fallback=False).verified)
    return False


@lru_cache(maxsize=256)
def probability(asked: Quantity, known: tuple[tuple[Quantity, Expr], ...]) -> Expr | None:
    """Of some events, from other probabilities of them."""
    facts = tuple(sympy.Eq(p, exactly(value), evaluate=False) for p, value in known)
    events = tuple(dict.fromkeys(s for p in (*dict(known), asked) for s in ordered(p)))
    with suppress(*FAILURES), abandoned_after(MOST_CALLS):
        model = Model(events=(*facts, *opposites(events)), order=events)
        found = answer(model, asked, check=False, fallback=False).answer
        return found if isinstance(found, Expr) else None
    return None


def with_symbols(facts: Facts, change: Callable[[Basic], Basic]) -> Facts:
    conditions = (c._replace(expr=exactly(change(c.expr))) for c in facts.conditions)
    integers = frozenset(s for s in map(change, facts.integers) if s.is_Symbol)
    return Facts(tuple(c for c in conditions if not holds(c.expr, Quantity)), integers)


@dataclass
class _Wording:
    """A question is put in the model's letters, and its answer is put back into the document's.

    `swapped` names are exchanged both ways. `values` are those after a bar, and σ² for the variable so named.
    """

    swapped: dict[str, Symbol] = field(default_factory=dict)
    values: dict[Basic, Basic] = field(default_factory=dict)
    squares: dict[Basic, Basic] = field(default_factory=dict)

    def restored(self, expr: Basic) -> Basic:
        return renamed(substitute(substitute(expr, self.values), self.squares), self.swapped)


class Asker:
    """Resolves the quantities of one view of a step, and gathers what the answers assume."""

    def __init__(self, problem: Problem, laws: Iterable[Law], view: View, is_posterior: bool) -> None:
        self.problem, self.is_posterior = problem, is_posterior
        self.present = symbols_of(view.left) | symbols_of(view.right)
        self.laws = {law.name: law for law in laws}
        self.parameters = {name for law in self.laws.values() for name in law.parents}
        self.facts, self.trust = Facts(), view.trust
        self.questions: list[Basic] = []

    def resolved(self, expr: Basic) -> Basic:
        """With answers for its quantities, and the support for the range of an integral that has none."""
        if not holds(expr, Quantity, sympy.Integral):
            return expr
        expr = substitute(expr, {part: new for part in expr.args if (new := self.resolved(part)) != part})
        if is_open(expr) and (support := self._support(expr.variables[0])):
            across = sympy.Sum if support.discrete else sympy.Integral
            return across(expr.function, (*expr.variables, support.lower, support.upper))
        value = self._value(expr) if isinstance(expr, Quantity) else None
        return expr if value is None else value

    def _support(self, x: Symbol) -> Support | None:
        law = law_of(x.name, self.laws)
        model = law and model_of(self.problem)
        found = (d for d, _ in model.factors if vector_of(d.variable) == law.name) if law and model else ()
        return next((distribution.support for distribution in found if distribution.pieces), None)

    def _value(self, asked: Quantity) -> Basic | None:
        kind = "p" if is_density(asked) else _BY_LETTER.get(function_name(asked) or "", asked.kind)
        is_intricate = kind not in _REFUTABLE and not all(x.is_Symbol or x.is_Pow for x in asked.operands)
        if kind.endswith("()") or is_about_events(asked) or is_intricate or (kind == "KL" and asked.given):
            return None
        worded, wording = self._in_the_models_letters(asked)
        given = [] if self.is_posterior else self._conditions(worded, wording)
        operands, point = _subjects_and_point(kind, worded.operands)
        if given is None or not self._can_be_asked(kind, operands, given):
            return None
        question = quantity(
            kind if point is None else "p", *operands, given=() if kind in OF_A_PARAMETER else given
        )
        if not (found := _derived(self.problem, question, MOST_CALLS if self.trust else MOST_CALLS // 6)):
            return None
        value, facts = found
        if isinstance(value, Distribution):
            if not value.pieces or not value.normalised or (kind == "P" and not value.support.discrete):
                return None
            value, facts = self._density(value, operands if point is None else (point,), facts, wording)
        elif kind in ("cdf", "P"):
            facts = self._within_the_support(operands, facts)
        is_lost = holds(value, S.Infinity, S.NaN, Quantity) if isinstance(value, Expr) else True
        if is_lost and not (isinstance(value, Expr) and holds(value, sympy.Integral, sympy.Sum)):
            return None
        self.questions.append(question)
        self.facts &= with_symbols(facts, wording.restored)
        is_density_alone = not given and (kind == "p" or (point is not None and bool(names(point))))
        trust = self._of_a_density(operands[0], kind) if is_density_alone else Trust.FULL
        self.trust = min(self.trust, trust if kind in _REFUTABLE else Trust.NONE)
        return wording.restored(value)

    def _of_a_density(self, subject: Basic, kind: str) -> Trust:
        """A formula for p(x) may state it afresh, and any density does so after another such formula."""
        is_written = any(self.laws[name].is_written for name in names(subject) & self.laws.keys())
        return Trust.NONE if is_written else Trust.WEAK if kind == "p" else Trust.FULL

    def _in_the_models_letters(self, asked: Quantity) -> tuple[Quantity, _Wording]:
        """Authors write x for X, and σ for the root of the variable σ²."""
        own, wording = set(map(vector_of, ordered(asked))), _Wording()
        for name in sorted(own - self.laws.keys()):
            law = law_of(name, self.laws)
            if law and law.name == name.swapcase() and (law.name not in own or name.isupper()):
                wording.swapped |= {name: Symbol(law.name), law.name: Symbol(name)}
        for name in self.laws:
            if name[:1].isalpha() and "2" in name and name not in own:
                wording.squares[Symbol(name)] = Symbol(name.replace("2", "", 1)) ** 2
        roots = {
            Symbol(name): power(Symbol(square_name(name)), S.Half)
            for name in own.union(map(vector_of, self.present))
            if square_name(name) in self.laws
        }
        return substitute(renamed(asked, wording.swapped), roots), wording

    def _conditions(self, asked: Quantity, wording: _Wording) -> list[Basic] | None:
        """The variables and events after the bar, their values noted. None if one is not of this model."""
        found = []
        for part in asked.given:
            variable, value = part.args if isinstance(part, sympy.Eq) else (part, part)
            is_random = not names(variable).isdisjoint(self.laws)
            if (
                variable.is_Symbol
                and variable != value
                and not (is_random and holds(asked.operands[0], variable))
            ):
                if not self._is_a_whole_sample(variable):
                    wording.values[variable] = value
                elif value.is_Symbol:
                    wording.swapped[variable.name] = value
                part = variable
            if is_random:
                found.append(part)
            elif not names(variable) <= self.parameters:
                return None
        return found

    def _is_a_whole_sample(self, symbol: Symbol) -> bool:
        return not index_of(symbol) and symbol.name in self.laws and self.laws[symbol.name].is_sample

    def _can_be_asked(self, kind: str, operands: tuple[Basic, ...], given: list[Basic]) -> bool:
        if kind != "p" and any(map(self._is_a_whole_sample, ordered(operands[0]))):
            return False
        if kind == "p" and len(operands) > 1 and (given or not all(x.is_Symbol for x in operands)):
            return False
        if kind == "p" and size(operands[0]) > 3:
            return False
        subjects = operands if kind == "p" else operands[:1]
        return kind in OF_A_PARAMETER or not any(names(x).isdisjoint(self.laws) for x in subjects)

    def _density(
        self, law: Distribution, point: tuple[Basic, ...], facts: Facts, wording: _Wording
    ) -> tuple[Basic, Facts]:
        """A density that is written at a free letter is meant inside its support."""
        places: Mapping[Basic, Basic] = dict(zip(law.variables, point, strict=True))
        is_free = all(x.is_Symbol and names(x) and renamed(x, wording.swapped) in self.present for x in point)
        if len(law.pieces) > 1 or not is_free:
            return substitute(everywhere(law.pieces, law.variables), places), facts
        for x, support in zip(law.variables, law.pieces[0].supports, strict=True):
            facts = facts.within(x, law.support if x == law.variable else support)
        return substitute(law.formula, places), with_symbols(facts, lambda expr: substitute(expr, places))

    def _within_the_support(self, operands: tuple[Basic, ...], facts: Facts) -> Facts:
        """So is the x of P(X ≤ x)."""
        support = self._support(ordered(operands[0])[0])
        ends = (*operands[1:], *(end for part in atoms(operands[0], Relational) for end in part.args))
        points = {s for s in ends if s.is_Symbol and s.name not in self.laws and names(s) - self.parameters}
        return facts.within(points.pop(), support) if support and len(points) == 1 else facts


def _subjects_and_point(kind: str, operands: tuple[Basic, ...]) -> tuple[tuple[Basic, ...], Basic | None]:
    """P(X = k) and f_X(x) ask for the density of X at a point."""
    first = operands[0]
    if kind == "P" and isinstance(first, sympy.Eq) and first.lhs.is_Symbol:
        return (first.lhs,), first.rhs
    return ((first,), operands[-1]) if kind == "pdf" else (operands, None)
