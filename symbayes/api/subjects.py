"""A distribution, or a derivation of one, as a variable in a model."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TypeAlias

from sympy import Basic, Expr, Symbol
from sympy.logic.boolalg import Boolean

from symbayes.algebra.build import substitute
from symbayes.algebra.contents import symbols_of
from symbayes.algebra.publish import adopt
from symbayes.algebra.quantities import quantity
from symbayes.algebra.statistics import index_of, vector_of
from symbayes.display.style import Style
from symbayes.distributions.distribution import Distribution
from symbayes.distributions.family import fresh
from symbayes.distributions.inputs import Reader
from symbayes.errors import InputError
from symbayes.models.model import Factor, Model
from symbayes.questions.answer import answer
from symbayes.questions.derivation import Derivation
from symbayes.settings import find_settings

Random: TypeAlias = Distribution | Derivation
_IN_SYMPY = "Write it for SymPy: sympy.exp(x), (x > 1) & (x < 2), sympy.Eq(x, 2)."


@dataclass(frozen=True)
class Subject:
    """`variable` is what questions are about, and `known_as` is the user's letter for it."""

    model: Model
    variable: Expr
    known_as: Symbol
    given: tuple[Basic, ...] = ()
    symbols: tuple[Symbol, ...] = ()

    @staticmethod
    def of(thing: Random) -> Subject:
        distribution = distribution_in(thing)
        letter, own = distribution.variable, distribution.symbols
        if isinstance(thing, Derivation) and thing.question.kind == "p":
            return Subject(thing.model, thing.question.operands[0], letter, thing.question.given, own)
        if distribution.name and letter.name in ("x", "k"):
            distribution = distribution.at(fresh("X", distribution.letters))
        return Subject(model_of(Factor(distribution)), distribution.variable, letter, symbols=own)

    def whole(self, kind: str) -> Expr:
        """What a summary of the distribution is about. Of a vector, only the entropy is one number."""
        laws = (law for law, _ in self.model.factors if self.variable in law.variables)
        if not any(len(law.variables) > 1 or law.tied or law.simplex for law in laws) or kind == "normalizer":
            return self.variable
        if kind == "entropy" and index_of(self.variable):
            return Symbol(vector_of(self.variable))
        raise InputError('This has several variables. Ask about one in the notation, as in "E[theta[1]]".')

    def reading(self, value: object, what: str, *, is_event: bool = False) -> tuple[Subject, Basic]:
        """A user's expression in plain symbols, and this subject with its assumptions."""
        reader = Reader(symbols=self.symbols)
        if is_event != (isinstance(value, Boolean) and not value.is_Symbol):
            wanted = "a comparison, such as x > 2" if is_event else "a number or a formula, and no event"
            raise InputError(f"{what} must be {wanted}. It is {value}.")
        if isinstance(value, Boolean) and is_event:
            plain = adopt(value)[0]
            for symbol in sorted(symbols_of(value), key=str):
                reader.expression(symbol, what)
        else:
            plain = reader.expression(value, what)
        random = [x for factor in self.model.factors for x in factor.distribution.variables]
        facts = self.model.facts & reader.facts.without(self.known_as, *random)
        return replace(self, model=replace(self.model, facts=facts), symbols=reader.symbols), plain

    def function(self, g: object, what: str, *, is_event: bool = False) -> tuple[Subject, Basic]:
        """An expression in the user's letter, or a Python function, applied to the variable."""
        try:
            applied = g(self.known_as) if callable(g) and not isinstance(g, Basic) else g
        except TypeError as error:
            raise InputError(f"{what} cannot be applied to a symbol: {error}. {_IN_SYMPY}") from None
        if isinstance(applied, bool):
            raise InputError(f"{what} came out as {applied}, whatever the variable is. {_IN_SYMPY}")
        subject, plain = self.reading(applied, what, is_event=is_event)
        plain = substitute(plain, {} if index_of(self.known_as) else {self.known_as: self.variable})
        random = {x for factor in self.model.factors for x in factor.distribution.variables}
        tied = {x for factor in self.model.factors for x, _ in factor.distribution.tied}
        if not symbols_of(plain) & {*random, *tied, *self.model.definitions}:
            raise InputError(f"{what} does not hold the distribution's variable, which is {self.known_as}.")
        return subject, plain

    def ask(self, kind: str, *operands: Basic, check: bool, also: tuple[Basic, ...] = ()) -> Derivation:
        question = quantity(kind, *operands, given=(*self.given, *also))
        return handed_back(answer(self.model, question, check=check), self.symbols)


def distribution_in(thing: Random) -> Distribution:
    found = thing.result if isinstance(thing, Derivation) else thing
    if not isinstance(found, Distribution):
        raise InputError(f'Give a distribution, such as Gamma("a", rate="b"), or a posterior; not {found!r}.')
    return found


def model_of(*factors: Factor) -> Model:
    """Factors with no random parents."""
    facts = factors[0].distribution.facts
    for factor in factors[1:]:
        facts &= factor.distribution.facts
    return Model(factors, facts, order=mentioned(factors))


def mentioned(factors: tuple[Factor, ...]) -> tuple[Symbol, ...]:
    """The symbols in the order in which the statements would name them."""
    found: list[Symbol] = []
    for distribution, plate in factors:
        held = [*(value for _, value in distribution.arguments), *sorted(distribution.letters, key=str)]
        found += distribution.variables
        found += [s for expr in (*held, *(plate or ())) for s in sorted(symbols_of(expr), key=str)]
    return tuple(dict.fromkeys(found))


def handed_back(derivation: Derivation, symbols: tuple[Symbol, ...]) -> Derivation:
    """In the user's own symbols, and the course's style."""
    style = Style(**find_settings().house_style())
    return replace(derivation, symbols={symbol.name: symbol for symbol in symbols}, style=style)
