"""The problem, with the answer to each question derived."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from sympy import Basic, Expr, Symbol, Tuple

from symbayes.algebra.facts import Facts
from symbayes.algebra.quantities import Quantity, point_of
from symbayes.algebra.statistics import vector_of
from symbayes.checker.sides import decimals, exactly
from symbayes.display.render import formula
from symbayes.distributions.describe import describe
from symbayes.distributions.distribution import Distribution
from symbayes.distributions.regions import everywhere
from symbayes.errors import InputError
from symbayes.models.model import Model
from symbayes.notation.asking import Claim
from symbayes.notation.derive import read_asked, respond
from symbayes.notation.items import is_assertion, parse_items
from symbayes.notation.names import folded
from symbayes.questions.comparing import as_a_function
from symbayes.questions.derivation import Derivation
from symbayes.settings import Settings


@dataclass(frozen=True, eq=False)
class Question:
    """`value` is the answer as an expression in the `variables`, where the `facts` hold."""

    derivation: Derivation
    value: Basic
    variables: tuple[Symbol, ...]
    facts: Facts

    @staticmethod
    def of(derivation: Derivation) -> Question:
        found, facts = derivation.answer, derivation.facts
        if not isinstance(derivation.question, Quantity) or getattr(found, "simplex", None):
            return Question(derivation, getattr(found, "formula", found), (), facts)
        value, variables, where = as_a_function(derivation.question, found, facts)
        for law, plate in derivation.model.factors:
            where = where.within(law.variable, law.support) if plate and law.pieces else where
        return Question(derivation, value, tuple(variables), facts & where)

    @property
    def asked(self) -> Expr:
        return self.derivation.question

    @property
    def kind(self) -> str:
        return self.asked.kind if isinstance(self.asked, Quantity) else ""

    @property
    def given(self) -> tuple[Basic, ...]:
        return self.asked.given if self.kind else ()

    @property
    def point(self) -> Symbol | None:
        """The letter in which the answer is a function, if a student may choose another."""
        at = point_of(self.asked) if point_of(self.asked) is not None else next(iter(self.variables), None)
        return at if at is not None and at.is_Symbol else None

    @property
    def law(self) -> Distribution | None:
        return found if isinstance(found := self.derivation.answer, Distribution) else None

    def written(self, format: str) -> tuple[str, str]:
        """The question, and its answer."""
        answer: object = self.derivation.answer
        if law := self.law:
            named = law.name and describe(law, self.asked.operands[0], self.given, conditions=False)[0]
            answer = named or (law.formula if law.simplex else everywhere(law.pieces, law.variables))
        return self.shown(self.asked, format), self.shown(answer, format)

    def shown(self, expr: object, format: str = "text") -> str:
        """A student's decimals are printed as they were typed."""
        voice = self.derivation.voice
        if isinstance(expr, Basic):
            voice = replace(
                voice, spellings={**voice.spellings, **{exactly(d): d.name for d in decimals(expr)}}
            )
            expr = exactly(expr)
        return formula(expr, voice, format)


@dataclass(frozen=True)
class Key:
    statements: tuple[str, ...]
    settings: Settings
    model: Model
    questions: tuple[Question, ...]

    @staticmethod
    def of(items: tuple[str, ...], settings: Settings) -> Key:
        model, asked = read_asked(items, None, settings)
        if any(isinstance(question, Claim) for question in asked):
            raise InputError("The key is derived, not typed. Give the question alone, such as Var[X].")
        trees = parse_items(items).trees
        statements = tuple(
            item for item, node in zip(items, trees, strict=True) if is_assertion(node) or "partition" in item
        )
        questions = (Question.of(respond(model, question, settings)) for question in dict.fromkeys(asked))
        return Key(statements, settings, model, tuple(questions))

    @cached_property
    def random(self) -> set[str]:
        variables = (x for factor in self.model.factors for x in factor.distribution.variables)
        return {vector_of(x) for x in (*variables, *self.model.definitions)}

    @cached_property
    def counts(self) -> set[str]:
        return {vector_of(law.variable) for law, _ in self.model.factors if law.name and law.support.discrete}

    @cached_property
    def samples(self) -> Mapping[str, Expr]:
        """The size of each sample and covariate."""
        return {
            vector_of(s): plate.size
            for distribution, plate in self.model.factors
            for s in (*distribution.variables, *distribution.letters)
            if plate and vector_of(s) != s.name
        }

    @cached_property
    def parameters(self) -> set[str]:
        """The letters that have neither a value nor a distribution, as `folded` spells them."""
        letters = {vector_of(s) for law, _ in self.model.factors for s in law.letters}
        estimated = {str(q.asked.operands[0]) for q in self.questions if q.kind in ("mle", "value")}
        return set(map(folded, letters - self.random - estimated))

    @cached_property
    def letters(self) -> set[str]:
        """Every name that the problem uses."""
        asked = Tuple(*(question.asked for question in self.questions))
        symbols = (*self.model.order, *self.model.values, *asked.free_symbols)
        return {*map(vector_of, symbols), *self.random}
