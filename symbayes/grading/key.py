"""The problem, with the answer to each question derived."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction

from sympy import Basic, Expr, Float, S, Symbol, Tuple

from symbayes.algebra.facts import Facts
from symbayes.algebra.quantities import Quantity, point_of
from symbayes.algebra.statistics import Statistic, vector_of
from symbayes.checker.parts import decimals, exactly
from symbayes.display.render import formula
from symbayes.distributions.describe import describe
from symbayes.distributions.distribution import Distribution
from symbayes.distributions.regions import everywhere
from symbayes.errors import InputError
from symbayes.grading.equality import regions
from symbayes.grading.marks import Problem
from symbayes.models.model import Model
from symbayes.notation.asking import Claim
from symbayes.notation.derive import read_asked, respond
from symbayes.notation.items import is_assertion, parse_items
from symbayes.notation.names import folded
from symbayes.questions.comparing import as_a_function
from symbayes.questions.derivation import Derivation
from symbayes.remembered import remembered
from symbayes.settings import Settings

_IDLE = {"p": (S.Zero,), "pdf": (S.Zero,), "cdf": (S.Zero, S.One), "sf": (S.Zero, S.One)}


@dataclass(frozen=True, eq=False)
class Question:
    """`value` is the answer as an expression in the `variables`.

    Some facts hold `anywhere`, and others `inside` the range where it is not trivial: a density's support.
    """

    derivation: Derivation
    value: Basic
    variables: tuple[Symbol, ...]
    anywhere: Facts
    inside: Facts = field(default_factory=Facts)

    @staticmethod
    def of(derivation: Derivation) -> Question:
        found, facts = derivation.answer, derivation.facts
        if not isinstance(derivation.question, Quantity) or getattr(found, "simplex", None):
            return Question(derivation, getattr(found, "formula", found), (), facts)
        value, variables, inside = as_a_function(derivation.question, found, facts)
        for law, plate in derivation.model.factors:
            # Data that bound the variable would hide a range that is too wide.
            if plate and law.pieces and not any(end.has(*variables) for end in law.support[:2]):
                facts = facts.within(law.variable, law.support)
            elif plate and law.pieces:
                inside = inside.within(law.variable, law.support)
        return Question(derivation, value, tuple(variables), facts.whole(*inside.integers), inside)

    @remembered
    def facts(self) -> Facts:
        return self.anywhere & self.inside

    @property
    def is_reliable(self) -> bool:
        """Whether an answer may be marked wrong for differing from it."""
        return self.derivation.verified or self.value.has(Float) or bool(self.value.is_infinite)

    @property
    def idle(self) -> tuple[Expr, ...]:
        """For a function of a point, its values off the support."""
        is_function = self.point is not None and len(self.variables) < 2
        return _IDLE.get(self.kind, ()) if is_function else ()

    @remembered
    def pieces(self) -> list[Basic]:
        """For a function of a point, its other formulas."""
        found = regions(self.value, self.point, self.facts) if self.idle else ()
        return list(dict.fromkeys(value for value, _ in found if value not in self.idle))

    @property
    def is_bounded_by_data(self) -> bool:
        return any(c.expr.has(Statistic) and c.expr.has(*self.variables) for c in self.inside.conditions)

    @property
    def is_flat(self) -> bool:
        return len(self.pieces) == 1 and not self.pieces[0].has(self.point)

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


@dataclass(frozen=True, eq=False)
class Key:
    problem: Problem
    model: Model
    questions: tuple[Question, ...]

    @staticmethod
    def of(problem: Problem) -> Key:
        model, asked = read_asked(problem.items, dict(problem.data), problem.settings)
        if any(isinstance(question, Claim) for question in asked):
            raise InputError("The key is derived, not typed. Give the question alone, such as Var[X].")
        derived = (respond(model, question, problem.settings) for question in dict.fromkeys(asked))
        return Key(problem, model, tuple(map(Question.of, derived)))

    @property
    def settings(self) -> Settings:
        return self.problem.settings

    def model_under(self, settings: Settings) -> Model:
        return read_asked(self.problem.items, dict(self.problem.data), settings)[0]

    @remembered
    def statements(self) -> tuple[str, ...]:
        """For the checker, with the size and the total of each sample of data."""
        pairs = zip(self.problem.items, parse_items(self.problem.items).trees, strict=True)
        stated = [item for item, node in pairs if is_assertion(node) or "partition" in item]
        for name, column in self.model.data.items():
            stated.append(f"sum({name}) = {sum(Fraction(str(value)) for value in column)}")
        sizes = (
            s for s, value in self.model.values.items() if self.model.data and value in self.samples.values()
        )
        return (*stated, *(f"{size} = {self.model.values[size]}" for size in sizes))

    @remembered
    def parents(self) -> set[str]:
        """The letters on which some distribution depends."""
        return {vector_of(s) for law, _ in self.model.factors for s in law.letters}

    @remembered
    def random(self) -> set[str]:
        variables = (x for factor in self.model.factors for x in factor.distribution.variables)
        return {vector_of(x) for x in (*variables, *self.model.definitions)}

    @remembered
    def counts(self) -> set[str]:
        return {vector_of(law.variable) for law, _ in self.model.factors if law.name and law.support.discrete}

    @remembered
    def samples(self) -> Mapping[str, Expr]:
        """The size of each sample and covariate."""
        return {
            vector_of(s): plate.size
            for distribution, plate in self.model.factors
            for s in (*distribution.variables, *distribution.letters)
            if plate and vector_of(s) != s.name
        }

    @remembered
    def parameters(self) -> set[str]:
        """The letters that have neither a value nor a distribution, as `folded` spells them."""
        estimated = {str(q.asked.operands[0]) for q in self.questions if q.kind in ("mle", "value")}
        return set(map(folded, self.parents - self.random - estimated))

    @remembered
    def letters(self) -> set[str]:
        """Every name that the problem uses."""
        asked = Tuple(*(question.asked for question in self.questions))
        symbols = (*self.model.order, *self.model.values, *asked.free_symbols)
        return {*map(vector_of, symbols), *self.random}
