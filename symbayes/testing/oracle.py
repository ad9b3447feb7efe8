"""The derived answers to a problem: their formulas, the inputs that they take, and their values."""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, reduce

from sympy import Basic, Expr, Symbol, Tuple
from sympy.core.relational import Relational

from symbayes.algebra.facts import Facts
from symbayes.algebra.quantities import Quantity, quantity
from symbayes.distributions.distribution import Distribution
from symbayes.distributions.family import find
from symbayes.distributions.recognise import recognise
from symbayes.distributions.regions import everywhere
from symbayes.errors import Error, InputError, NoClosedForm
from symbayes.export.function import NumericFunction
from symbayes.export.verify import decades
from symbayes.models.model import Model
from symbayes.notation.derive import derive_all
from symbayes.numeric.arithmetic import Number
from symbayes.numeric.evaluate import approximate, evaluate
from symbayes.numeric.points import Names
from symbayes.numeric.tally import mapped
from symbayes.numeric.verdict import Unreliable
from symbayes.questions.answer import answer
from symbayes.questions.derivation import Derivation
from symbayes.remembered import remembered
from symbayes.testing.draws import Draws, Inputs, Placed, Reach, drawn_whole

Formulas = Mapping[str, Expr]
"""The numbers that an answer consists of, each under its label."""


@dataclass(frozen=True)
class Oracle:
    """Several derivations answer several questions about one model."""

    derivations: Sequence[Derivation]

    @staticmethod
    def of(problem: Sequence[str | Derivation]) -> Oracle:
        derivations = [item for item in problem if isinstance(item, Derivation)]
        if 0 < len(derivations) < len(problem):
            raise InputError("Give either derivations, or statements and a question, but not both.")
        derivations = derivations or derive_all(*problem)  # type: ignore[arg-type]
        for found in derivations:
            if not isinstance(found.answer, Expr | Tuple | Distribution):
                raise InputError(
                    f"{found.question} has no formula to compare with. For a claim, use assert_holds."
                )
            if isinstance(found.question, Quantity) and found.question.kind in (
                "likelihood",
                "loglikelihood",
            ):
                raise InputError(f"{found.question} drops constants. Ask for p(y) or log(p(y)).")
        oracle = Oracle(derivations)
        if indices := Names().read(Tuple(*oracle.formulas.values())).indices:
            raise InputError(
                f"The answer is one for each {min(indices)}. Ask about one element, such as y[1]."
            )
        return oracle

    @property
    def model(self) -> Model:
        return self.derivations[0].model

    @property
    def question(self) -> str:
        return ", ".join(str(found.question) for found in self.derivations)

    @property
    def distribution(self) -> Distribution | None:
        """The answer, where that is one distribution."""
        first, *others = (found.answer for found in self.derivations)
        return first if isinstance(first, Distribution) and not others else None

    @remembered
    def formulas(self) -> Formulas:
        """A named distribution stands for its parameters, and any other for its density."""
        parts: dict[str, Expr] = {}
        for found in self.derivations:
            if isinstance(found.answer, Distribution):
                parts |= parameters_of(found.answer) or density_of(found.answer)
            else:
                parts |= _flat([(str(found.question), found.answer)])
        return parts

    @remembered
    def spellings(self) -> list[Formulas]:
        """The parameters in each way of writing the family, the answer's own first."""
        found, spelled = self.distribution, [self.formulas]
        if not (found and found.name and (family := find(found.name))):
            return spelled
        for spelling in family.spellings:
            if spelling is not family.spelling_of(found) and not spelling.counts:
                like = family(**{keyword: Symbol(keyword) for keyword in spelling.keywords})
                same = recognise(found.formula, found.variable, found.support, self.facts, like)
                if same and same.name == found.name:
                    spelled.append(parameters_of(same))
        return spelled

    @remembered
    def facts(self) -> Facts:
        return reduce(Facts.__and__, (found.facts for found in self.derivations))

    def draws(self, *, extremes: bool = False, whole: Iterable[str] = ()) -> Draws:
        used: list[Basic] = [*self.formulas.values(), *constants_of(self.model).values()]
        if found := self.distribution:
            used += [*density_of(found).values(), *found.variables]
        counts = (drawn_whole(used) - self._stated).union(map(Symbol, whole))
        if (placed := self._placed) and placed.distribution.support.discrete:
            on_integers = all(self.facts.is_integer(p.supports[0].lower) for p in placed.distribution.pieces)
            counts |= {Symbol(placed.name)} if on_integers else set()
        questions = Tuple(*(found.question for found in self.derivations))
        reach = Reach(extreme=10.0 ** decades(Tuple(*used)) if extremes else None)
        return Draws(self.model, questions, used, self.facts.whole(*counts), reach, placed)

    @property
    def point(self) -> str | None:
        """The name of the x in pdf(X, x), cdf(X, x) and the like."""
        return self._placed.name if self._placed else None

    @remembered
    def _placed(self) -> Placed | None:
        if found := self.distribution:
            return Placed(found.variable.name, found) if is_univariate(found) else None
        asked = sorted(self.derivations[0].question.atoms(Quantity), key=str)
        for variable, x, given in (found for q in asked for found in _at_a_point(q)):
            if x.is_Symbol and x not in self._stated and variable.free_symbols & self._stated:
                try:
                    law = answer(self.model, quantity("p", variable, given=given), check=False).answer
                except (NoClosedForm, InputError):
                    return None
                if isinstance(law, Distribution) and is_univariate(law):
                    return Placed(x.name, law, outside=True)
        return None

    @property
    def _stated(self) -> set[Symbol]:
        return {s for law, _ in self.model.factors for s in (*law.variables, *law.letters)}.union(
            self.model.definitions
        )

    def limit(self, formula: Expr, inputs: Inputs) -> float:
        """The value by the exported function, which is quick at extremes and takes limits at boundaries."""
        try:
            function, names = self._exported(formula)
            with warnings.catch_warnings(action="ignore"):
                return float(function(**{name: inputs[name] for name in names}))
        except Error:
            return float(precisely(formula, inputs))

    @remembered
    def _exported(self) -> Callable[[Expr], tuple[NumericFunction, set[str]]]:
        return cache(lambda f: (NumericFunction(f, self.facts), Names().read(f).stems()))

    def is_rare(self, inputs: Inputs) -> bool:
        """Whether a truncation or a given event lies far out in a tail, which is no everyday case."""
        return any(roughly(chance, inputs) < 1e-4 for chance in self._chances)

    @remembered
    def _chances(self) -> list[Expr]:
        cut = (law.variable for law, _ in self.model.factors if law.name == "Truncated")
        questions = [quantity("normalizer", x) for x in cut]
        for asked in Tuple(*(found.question for found in self.derivations)).atoms(Quantity):
            given = [part for part in asked.given if part.is_Symbol]
            questions += [quantity("P", part, given=given) for part in asked.given if part not in given]
        chances = []
        for question in questions:
            with suppress(Error):
                chances.append(answer(self.model, question, check=False).answer)
        return [chance for chance in chances if isinstance(chance, Expr) and chance.free_symbols]

    def inputs(self, drawn: Inputs) -> Inputs:
        return with_stated(self.model, drawn)


def constants_of(model: Model) -> dict[str, Expr]:
    """The names to which the statements give a value."""
    stated = {**model.values, **model.observed}
    return {x.name: value for x, value in stated.items() if x.is_Symbol and isinstance(value, Expr)}


def with_stated(model: Model, drawn: Inputs) -> Inputs:
    """What was drawn, with the values and the data that the statements give."""
    stated = {
        name: int(value) if value.is_Integer else approximate(value, drawn)
        for name, value in constants_of(model).items()
        if name not in drawn and Names().read(value).stems() <= drawn.keys()
    }
    data = {name: [v if isinstance(v, int) else float(v) for v in c] for name, c in model.data.items()}
    return {**drawn, **data, **stated}


def _at_a_point(asked: Quantity) -> Iterator[tuple[Basic, Basic, Sequence[Basic]]]:
    """X, x and what is given, for pdf(X, x | y), P(X < x | y) or E[X | X > x, y]."""
    given = [part for part in asked.given if part.is_Symbol]
    if asked.kind in ("pdf", "logpdf", "cdf", "sf"):
        yield asked.operands[0], asked.operands[1], asked.given
    for event in sorted(asked.atoms(Relational), key=str):
        yield from ((event.lhs, event.rhs, given), (event.rhs, event.lhs, given))


def is_univariate(distribution: Distribution) -> bool:
    return len(distribution.variables) == 1 and not distribution.simplex and not distribution.tied


def _flat(labelled: Iterable[tuple[str, Basic]]) -> dict[str, Expr]:
    flat: dict[str, Expr] = {}
    for label, value in labelled:
        several = isinstance(value, Tuple)
        flat |= {f"{label}[{k}]": part for k, part in enumerate(value, 1)} if several else {label: value}
    return flat


def parameters_of(distribution: Distribution) -> dict[str, Expr]:
    """Those of a family. A truncation's ends or a mixture's weights do not say what the distribution is."""
    if distribution.simplex:
        raise InputError("List the components of the vector, as in Dirichlet([a1, a2, a3]).")
    return _flat(() if distribution.parts else distribution.arguments)


def density_of(distribution: Distribution) -> dict[str, Expr]:
    density = everywhere(distribution.pieces, distribution.variables)
    return {"density": density if distribution.normalised else density / distribution.unevaluated_total()}


def precisely(expr: Expr, inputs: Inputs, digits: int = 17) -> Number:
    """The value where 0.1 means 1/10, or nan where none can be trusted."""
    decimals = {name: mapped(lambda v: Fraction(str(v)), value) for name, value in inputs.items()}
    try:
        return evaluate(expr, decimals, digits)
    except Unreliable:
        return math.nan


def roughly(expr: Expr, inputs: Inputs) -> float:
    try:
        return approximate(expr, inputs)
    except Unreliable:
        return math.nan
