"""What a table or a plot is about: a derivation, its neighbouring questions, and values for its letters."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias

import sympy
from sympy import Basic, Expr, S, Symbol

from symbayes.algebra.build import cases, substitute
from symbayes.algebra.conditions import REALS, Support
from symbayes.algebra.facts import Facts
from symbayes.algebra.parts import Part, slices
from symbayes.algebra.quantities import Quantity, quantity
from symbayes.algebra.statistics import Statistic, index_of, vector_of
from symbayes.display.step import Voice
from symbayes.display.tree import Named, Rounded, Shown, equation
from symbayes.distributions.describe import describe
from symbayes.distributions.distribution import Distribution
from symbayes.errors import InputError, Undefined
from symbayes.models.model import Model, Plate
from symbayes.notation.names import folded
from symbayes.questions.answer import answer
from symbayes.questions.derivation import Derivation
from symbayes.questions.working.naming import with_values
from symbayes.views.curves import Curve
from symbayes.views.values import Values, read

Case: TypeAlias = dict[Basic, Basic]
OF_THE_LIKELIHOOD = ("likelihood", "loglikelihood", "mle", "score")
_AMBIGUOUS = ("Normal", "LogNormal", "HalfNormal", "Gamma", "Exponential", "InverseGamma")
_EARLY_SIZES = (0, 1, 2, 5, 10, 20, 50, 100, 1000, 10_000, 100_000)


class Stage(NamedTuple):
    """A point in a sequence of updates: what has been seen, and the subject with only that given."""

    seen: tuple[Shown, ...]
    subject: Subject
    case: Case


@dataclass(frozen=True)
class Subject:
    derivation: Derivation
    values: Mapping[Symbol, Values]

    @staticmethod
    def of(derivation: Derivation, given: Mapping[str, object], extra: Iterable[str] = ()) -> Subject:
        """The names are the problem's own in any spelling, or among the `extra`."""
        if isinstance(derivation.answer, bool | None):
            raise InputError("A claim has no table or plot. Ask a question, such as p(X).")
        model, found = derivation.model, derivation.answer
        own = [*model.order, *model.values, *derivation.question.free_symbols, *derivation.voice.variables]
        own += found.variables if isinstance(found, Distribution) else found.free_symbols
        small = [x.name.lower() for law, _ in model.factors for x in law.variables]
        small += [x.name.lower() for x in model.definitions]
        known = {folded(s.name): s for s in (*map(Symbol, (*extra, *small)), *own)}
        values = {}
        for name, listed in given.items():
            if (symbol := known.get(folded(name))) is None:
                names = ", ".join(sorted(s.name for s in set(own) if s.name == vector_of(s)))
                raise InputError(f"The problem has no letter {name}. It has {names}.")
            values[symbol] = read(name, listed)
        return Subject(derivation, values)

    @property
    def model(self) -> Model:
        return self.derivation.model

    @property
    def kind(self) -> str | None:
        question = self.derivation.question
        return question.kind if isinstance(question, Quantity) else None

    @property
    def given(self) -> tuple[Basic, ...]:
        return self.derivation.question.given if self.kind else ()

    @property
    def voice(self) -> Voice:
        """Values that are short decimals print as decimals."""
        voice = self.derivation.voice
        numbers = (v for values in self.values.values() for v in values if v.q > 1 and 10**8 % v.q == 0)
        return replace(voice, spellings={**{v: repr(float(v)) for v in numbers}, **voice.spellings})

    @property
    def variable(self) -> Expr:
        """What the question is about: X in E[X], P(X > 1) or p(X | y), and θ in mle(θ)."""
        operand = self.derivation.question.operands[0] if self.kind else S.One
        if isinstance(operand, Expr) and operand.free_symbols:
            return operand
        random = {*self.model.definitions, *(x for law, _ in self.model.factors for x in law.variables)}
        if len(named := operand.free_symbols & random) != 1:
            raise InputError("This needs a question about one variable, such as p(X) or P(X > 1).")
        return named.pop()

    def ask(
        self, kind: str, *operands: Basic, given: Iterable[Basic] | None = None, fallback: bool = True
    ) -> Derivation:
        question = quantity(kind, *operands, given=self.given if given is None else given)
        if question == self.derivation.question:
            return self.derivation
        return answer(self.model, question, fallback=fallback)

    def law(self) -> Distribution:
        """The distribution of the variable, even if that has been observed. A value of X is written x."""
        x, law = self.variable, self.derivation.answer
        if not isinstance(law, Distribution):
            unseen = {key: value for key, value in self.model.observed.items() if key != x}
            law = answer(replace(self.model, observed=unseen), quantity("p", x, given=self.given)).answer
        if not isinstance(law, Distribution) or len(law.variables) > 1 or law.simplex:
            raise InputError("This needs the distribution of one variable. Ask for one, as in p(X).")
        name = re.sub(r"\[(.*)\]", r"_\1", law.variable.name)
        is_parameter = any(x in other.letters for other, _ in self.model.factors)
        small = Symbol(name if is_parameter or name[1:].isalpha() else name.lower())
        return law if small in law.letters else replace(law, tied=()).at(small)

    def points(self, x: Symbol) -> Values | None:
        """The values given for the variable, under either of its letters."""
        return self.values.get(x) or self.values.get(self.variable)

    def likelihoods(self, settings: Iterable[Case]) -> tuple[list[Curve], bool]:
        """The probability of the data against θ in each case, and whether a constant factor is missing."""
        theta, model = self.variable, self.model
        kernel = self.ask("likelihood", theta, given=())
        prior = [law for law, _ in model.factors if theta in law.variables]
        seen = {*model.data, *(vector_of(s) for part in model.observed for s in part.free_symbols)}
        children = [law.variable for law, _ in model.factors if theta in law.letters]
        y, *others = [child for child in children if vector_of(child) in seen] or children
        whole = None
        if not others and (y in model.observed or vector_of(y) in model.data):
            whole = self.ask("p", Symbol(vector_of(y)), given=[theta] if prior else []).answer
        if is_kernel := not isinstance(whole, Expr) or whole.has(Statistic):
            whole = kernel.answer
        elif kernel.answer.is_Piecewise and not whole.is_Piecewise:
            whole = cases((whole, kernel.answer.args[0].cond), (S.Zero, S.true))
        curves = []
        for case in settings:
            if letters := (expr := substitute(whole, case)).free_symbols - {theta}:
                raise needing(letters)
            domain: tuple[Support, ...] = (span(theta, given_values(kernel.facts, case)),)
            domain = tuple(s for _, (s,) in with_values(prior[0], case).pieces) if prior else domain
            curves.append(Curve(expr, theta, domain))
        return curves, is_kernel

    def cases(self, *but: Basic) -> list[Case]:
        """The values of the letters go in step: the firsts together, then the seconds."""
        varied = {s: values for s, values in self.values.items() if s not in but}
        if fixed := [s for s in varied if s in self.model.values or s in self.model.observed]:
            raise InputError(f"{fixed[0]} has a value already. Leave that statement out, to give it others.")
        count = max(map(len, varied.values()), default=1)
        if uneven := [s for s, values in varied.items() if len(values) not in (1, count)]:
            raise InputError(f"Values go in step, so {uneven[0]} needs one value or {count}.")
        found: list[Case] = [{s: v[k % len(v)] for s, v in varied.items()} for k in range(count)]
        for case in found:
            _allow(case, self.derivation.facts)
        return found

    def axis(self, expr: Basic) -> Symbol:
        """The letter that has no value; or else the one with a range, or with the most values."""
        letters = sorted(expr.free_symbols, key=str)
        free = [s for s in letters if s not in self.values]
        if not letters:
            raise InputError("The result is a plain number. Leave a letter in the problem, to vary it.")
        if len(free) > 1:
            raise needing(free, "all but one of ")
        return free[0] if free else max(letters, key=lambda s: (self.values[s].is_range, len(self.values[s])))

    def stages(self) -> list[Stage]:
        """A sample, value by value; or else each case; or else what is given, piece by piece."""
        model, given = self.model, self.given
        plates = [p for law, p in model.factors if p and vector_of(law.variable) in model.data]
        if not given:
            raise InputError("Updating needs something given, as in p(theta | y) or P(D | T1 and T2).")
        if len(set(plates)) == 1:
            return self._by_size(plates[0])
        if len(found := self.cases(self.variable if model.factors else S.One)) > 1:
            return [Stage(self.differing(case), self, case) for case in found]
        pieces = [piece for part in given for piece in (part.args if isinstance(part, sympy.And) else [part])]
        rank = {symbol: place for place, symbol in enumerate(model.order)}
        pieces.sort(key=lambda piece: min(rank.get(s, 0) for s in piece.free_symbols))
        shown = [equation(p, model.observed[p]) if p in model.observed else p for p in pieces]
        return self._proper((tuple(shown[:k]), model, pieces[:k], found[0]) for k in range(len(pieces) + 1))

    def differing(self, case: Case) -> tuple[Shown, ...]:
        """What tells this case from the others."""
        return tuple(equation(s, value) for s, value in case.items() if len(self.values[s]) > 1)

    def _by_size(self, plate: Plate) -> list[Stage]:
        model, size = self.model, int(plate.size)
        n = next((s for s in (*self.values, *model.values) if model.values.get(s) == size), Symbol("n"))
        usual = range(size + 1) if size < 12 else [*(k for k in _EARLY_SIZES if k < size), size]
        case, *others = self.cases(n, self.variable)
        if others:
            raise InputError(f"In a sequence of updates only {n} takes several values.")
        stages = []
        for k in map(S, self.values.get(n, usual)):
            if not (k.is_Integer and 0 <= k <= size):
                raise InputError(f"There are {size} observations, so {n} cannot be {k}.")
            factors = [
                f._replace(plate=plate._replace(size=k)) if f.plate == plate else f for f in model.factors
            ]
            data = {name: y[: int(k)] if len(y) == size else y for name, y in model.data.items()}
            early = replace(model, factors=tuple(factors), data=data) if k else model
            stages.append(((equation(n, k),), early, self.given if k else (), case))
        return self._proper(stages)

    def _proper(self, steps: Iterable[tuple[tuple[Shown, ...], Model, Iterable[Basic], Case]]) -> list[Stage]:
        """The stages at which the answer exists. With an improper prior, the first few have none."""
        stages = []
        for seen, model, given, case in steps:
            question = quantity(self.kind or "p", *self.derivation.question.operands, given=given)
            with suppress(Undefined):
                stages.append(Stage(seen, replace(self, derivation=answer(model, question)), case))
        if not stages:
            raise Undefined("The posterior is improper at each of these stages.")
        return stages


def in_numbers(law: Distribution, case: Case) -> Distribution:
    _allow(case, law.facts)
    law = with_values(law, {s: value for s, value in case.items() if s not in law.variables})
    if law.letters:
        raise needing(law.letters)
    return law


def named(law: Distribution) -> Named | None:
    """The family and its arguments, with the keyword wherever books differ: Gamma(3, rate = 2)."""
    if law.name in (None, "Table", "Mixture"):
        return None
    shown = describe(law, conditions=False)[0]
    if law.parts or law.name not in _AMBIGUOUS:
        return shown
    *first, (keyword, last) = law.arguments
    arguments = (*(short(value) for _, value in first), equation(Symbol(keyword), short(last)))
    return Named(shown.family, arguments)


def short(value: Expr) -> Shown:
    """Rounded, if it is a number that is neither a simple fraction nor a short decimal."""
    is_plain = value.is_Rational and (value.q < 100 or 10**6 % value.q == 0)
    return Rounded(value) if value.is_number and not is_plain else value


def needing(letters: Collection[Symbol], which: str = "") -> InputError:
    if samples := sorted(vector_of(letter) for letter in letters if index_of(letter)):
        return InputError(f"This needs numbers. State the data, as in {samples[0]} = [3, 1, 4].")
    names = sorted(letter.name for letter in letters)
    return InputError(
        f"This needs numbers. Give values to {which}{', '.join(names)}, as in {names[0]} = 1, 2."
    )


def span(x: Symbol, facts: Facts) -> Support:
    """From the least value that the facts allow x to the greatest."""
    bounds = tuple(c for c in facts.conditions if c.expr.free_symbols == {x})
    line = REALS._replace(discrete=x in facts.integers)
    found = slices(Part(S.One, bounds), x, line, facts.without(x), split=False)
    return line._replace(lower=found[0].support.lower, upper=found[-1].support.upper) if found else line


def given_values(facts: Facts, case: Case) -> Facts:
    """What the facts say of the other letters, once these have their values."""
    left = (condition.substituted(case) for condition in facts.closed().conditions)
    return Facts(tuple(c for c in left if c.expr.free_symbols), facts.integers.difference(case))


def _allow(case: Case, facts: Facts) -> None:
    for s in facts.integers.intersection(case):
        if not case[s].is_Integer:
            raise InputError(f"{s} is a whole number, so it cannot be {case[s]}.")
    for condition in facts.closed().conditions:
        letters = sorted(condition.expr.free_symbols, key=str)
        if set(letters) <= case.keys() and Facts().decide(condition.substituted(case)) is False:
            values = ", ".join(f"{s} = {substitute(s, case)}" for s in letters)
            raise InputError(f"{values} is not allowed: the problem needs {condition.relational()}.")
