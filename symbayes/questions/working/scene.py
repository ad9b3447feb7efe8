"""The part of a model that a question is about, and the working that gathers while it is answered."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from copy import copy
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any, TypeVar

import sympy
from sympy import Basic, Expr, S, Symbol

from symbayes.algebra.build import substitute
from symbayes.algebra.conditions import Condition, Support
from symbayes.algebra.contents import holds, symbols_of
from symbayes.algebra.facts import Facts
from symbayes.algebra.quantities import Quantity, quantity
from symbayes.algebra.statistics import index_of, vector_of
from symbayes.algebra.tidy import extreme
from symbayes.algebra.typed import typed
from symbayes.display.step import Chain, Line, Step, say
from symbayes.display.tree import Shown
from symbayes.distributions.distribution import Distribution
from symbayes.errors import NoClosedForm, Undefined
from symbayes.models.model import Factor, Model
from symbayes.remembered import remembered

T = TypeVar("T")
_RUBBED_OUT = ("steps", "needs", "known", "taken", "letters", "may_jump", "by_rules")


@dataclass
class Working:
    """What has been written and assumed so far, in one attempt at one question.

    taken: the names that are in use.
    fallback, stuck, patient: whether SymPy's integrator may be tried; whether an integral defeated the rules;
        and whether a second attempt with that integrator is worth the wait.
    needs, soft: the answer's conditions, and those of them that go without saying, such as 0 < q < 1.
    observed, hidden: the values of given variables, and the variables whose data are not to be used.
    names, constants: abbreviations, such as a_n for a + y, and unknown constants that were found.
    letters: x for a value of X.
    attained: equations such as X + Y = s, where s stands for whatever value the left side takes.
    known: results that need not be derived again.
    afterword: steps to follow the boxed answer.
    facts: what the answer takes for granted. The printer also knows `shown_facts` and `shown_letters`.
    may_jump: whether the answer need not be continuous, as after a sum over a discrete variable.
    """

    model: Model
    taken: set[str]
    fallback: bool = False
    abbreviate: bool = True
    steps: list[Step] = field(default_factory=list)
    needs: list[Condition] = field(default_factory=list)
    observed: dict[Expr, Expr] = field(default_factory=dict)
    hidden: set[str] = field(default_factory=set)
    soft: set[Condition] = field(default_factory=set)
    names: dict[Symbol, Expr] = field(default_factory=dict)
    constants: dict[Symbol, Expr] = field(default_factory=dict)
    letters: dict[Symbol, Symbol] = field(default_factory=dict)
    attained: set[Basic] = field(default_factory=set)
    known: dict[Any, Any] = field(default_factory=dict)
    afterword: tuple[Step, ...] = ()
    facts: Facts = field(default_factory=Facts)
    shown_facts: Facts = field(default_factory=Facts)
    shown_letters: list[Symbol] = field(default_factory=list)
    stuck: bool = False
    patient: bool = True
    may_jump: bool = False
    by_rules: bool = True

    def is_of_parameters(self, expr: Expr) -> bool:
        """Whether it holds no random variable, not even behind an abbreviation."""
        random = {vector_of(x) for factor in self.model.factors for x in factor.distribution.variables}
        return random.isdisjoint(map(vector_of, symbols_of(substitute(expr, self.names))))

    def write(self, *steps: Step) -> None:
        self.steps += steps

    def say(self, template: str, *formulas: Shown) -> None:
        self.steps.append(say(template, *formulas))

    def chain(self, left: Shown, *lines: Line) -> None:
        """Start a chain, or go on with the last one if it has the same left side."""
        last = self.steps[-1] if self.steps else None
        if isinstance(last, Chain) and last.left == left:
            self.steps[-1] = Chain(left, last.lines + lines)
        else:
            self.steps.append(Chain(left, lines))

    def conclude(self, left: Shown, value: Expr, *, boxed: bool = False) -> None:
        """End on left = value. A value in cases is a statement of its own, after the cases that led to it."""
        last = self.steps[-1] if self.steps else None
        if isinstance(last, Chain) and last.left == left and last.lines[-1].right == value:
            self.steps[-1] = Chain(left, (*last.lines[:-1], replace(last.lines[-1], boxed=boxed)))
        elif isinstance(last, Chain) and last.left == left and not holds(value, sympy.Piecewise):
            self.chain(left, Line(value, boxed=boxed))
        else:
            self.write(
                say("Altogether," if holds(value, sympy.Piecewise) else "So"),
                Chain(left, (Line(value, boxed=boxed),)),
            )

    def fresh(self, *wanted: str) -> Symbol:
        """The first of these names that the problem does not use."""
        numbered = (f"{wanted[0]}{i}" for i in count(1))
        name = next(n for names in (wanted, numbered) for n in names if n not in self.taken)
        self.taken.add(name)
        return Symbol(name)

    def letter(self, variable: Symbol) -> Symbol:
        """The letter for a value of the variable: x for X."""
        if variable not in self.letters:
            stem, index = vector_of(variable), index_of(variable)
            suffix = f"[{index}]" if index else ""
            capital = stem[0].isupper() and stem[0].isascii() and not stem[1:].isalpha()
            wanted = (stem.lower() + suffix, *(other + suffix for other in "uvwz"))
            self.letters[variable] = self.fresh(*wanted) if capital else variable
        return self.letters[variable]

    def first(self, *ways: Callable[[], T | None]) -> T:
        """The result of the first way that finds a closed form. What the others wrote is rubbed out."""
        failure = NoClosedForm("No rule leads to a closed form.")
        for way in ways[:-1]:
            before = {name: copy(getattr(self, name)) for name in _RUBBED_OUT}
            try:
                if (found := way()) is not None:
                    return found
            except NoClosedForm as reason:
                failure = reason
            vars(self).update(before)
        if (found := ways[-1]()) is None:
            raise failure
        return found


@dataclass(frozen=True)
class Scene:
    """Random variables with parents first, as they stand once everything that is `given` is known.

    `event` is a condition that is still to be applied.
    """

    work: Working
    factors: tuple[Factor, ...]
    stated: Facts
    given: tuple[Basic, ...] = ()
    event: Basic = S.true
    definitions: Mapping[Symbol, Expr] = field(default_factory=dict)

    @property
    def facts(self) -> Facts:
        return self.stated.given(*self.work.needs)

    @remembered
    def variables(self) -> tuple[Symbol, ...]:
        return tuple(x for factor in self.factors for x in factor.distribution.variables)

    def label(self, kind: str, *operands: Basic, also: Iterable[Basic] = ()) -> Quantity:
        return quantity(kind, *operands, given=(*also, *self.given))

    def written_out(self, expr: Basic) -> Basic:
        return substitute(expr, self.definitions)

    def random(self, *exprs: Basic) -> list[Symbol]:
        symbols: set[Symbol] = set()
        for expr in exprs:
            symbols |= symbols_of(self.written_out(expr))
        return [x for x in self.variables if x in symbols]

    def parents(self, factor: Factor) -> list[Symbol]:
        letters = factor.distribution.letters
        return [x for x in self.variables if x in letters]

    def about(self, *exprs: Basic) -> Scene:
        """With only the variables that these expressions depend on, and their ancestors."""
        wanted, kept = set(self.random(*exprs, self.event)), []
        for factor in reversed(self.factors):
            if wanted.intersection(factor.distribution.variables):
                kept.append(factor)
                wanted.update(factor.distribution.letters)
        return self if len(kept) == len(self.factors) else replace(self, factors=tuple(reversed(kept)))

    def with_supports(self, factors: Iterable[Factor]) -> Facts:
        """The facts, with each of these factors' variables inside its support."""
        facts = self.facts
        for factor in factors:
            for x, support in hulls(factor.distribution, facts):
                facts = facts.within(x, support)
        return facts

    def holding(self, *fixed: Symbol) -> Scene:
        """With these variables and their ancestors taken as known."""
        held = replace(self, event=S.true).about(*fixed).factors
        rest = tuple(factor for factor in self.factors if factor not in held)
        return replace(self, factors=rest, stated=self.with_supports(held), given=(*fixed, *self.given))

    def without_event(self) -> Scene:
        stated = sympy.And.make_args(self.event)
        return replace(
            self, event=S.true, given=tuple(g for g in self.given if g not in stated and g != self.event)
        )

    def impossible(self) -> Undefined:
        return Undefined(f"The condition {typed(self.event)} has probability zero.")

    def need(self, *conditions: Condition) -> None:
        """Conditions of the answer. A way that needs what cannot hold is no way."""
        for condition in conditions:
            if (known := self.facts.decide(condition)) is False:
                raise NoClosedForm(f"The rule that fits needs {condition.relational()}, which fails here.")
            self.work.needs += [condition] if known is None else []


def hulls(distribution: Distribution, facts: Facts) -> Iterator[tuple[Symbol, Support]]:
    """For each variable, one support that covers all the pieces."""
    for i, x in enumerate(distribution.variables):
        supports = list(dict.fromkeys(piece.supports[i] for piece in distribution.pieces))
        if len(supports) == 1:
            yield x, supports[0]
        elif supports:
            lower = extreme(sympy.Min, [s.lower for s in supports], facts)
            upper = extreme(sympy.Max, [s.upper for s in supports], facts)
            whole = all(s.discrete and facts.is_integer(s.lower) for s in supports)
            if supports[0].discrete and not whole:
                # Of a table of fractions, only the signs of x and 1 - x are kept, as an open interval.
                lower = S.Zero if facts.positive(lower) else S.NegativeInfinity
                upper = S.One if facts.positive(1 - upper) else S.Infinity
            yield x, Support(lower, upper, whole)
