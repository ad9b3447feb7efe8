"""An answer with its conditions, its working and its verdict."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from importlib import import_module
from typing import TYPE_CHECKING, Any

import sympy
from sympy import Basic, Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symbayes.algebra.build import call, substitute
from symbayes.algebra.conditions import Condition
from symbayes.algebra.contents import atoms, symbols_of
from symbayes.algebra.facts import Facts
from symbayes.algebra.publish import publish
from symbayes.algebra.quantities import point_of
from symbayes.algebra.statistics import vector_of
from symbayes.crosscheck.check import check
from symbayes.display.render import formula
from symbayes.display.step import Step, Voice
from symbayes.display.style import Style
from symbayes.distributions.distribution import Distribution
from symbayes.distributions.regions import everywhere
from symbayes.errors import InputError
from symbayes.models.model import Model
from symbayes.numeric.verdict import Comparison, Status, Verdict
from symbayes.questions.printing import together
from symbayes.questions.working.boundaries import open_where_singular
from symbayes.remembered import remembered

if TYPE_CHECKING:
    from symbayes.export.function import NumericFunction

__all__ = ["NOT_ASKED", "Derivation", "together"]

NOT_ASKED = Verdict(Status.UNCHECKED, "the check was switched off")


@dataclass(frozen=True, repr=False, eq=False)
class Derivation:
    """`answer` is the result in the package's own symbols, and `facts` are all that it assumes.

    `by_rules` is False where SymPy's general integrator supplied a step.
    """

    model: Model
    question: Expr
    answer: Any
    needs: tuple[Condition, ...]
    facts: Facts
    steps: tuple[Step, ...]
    voice: Voice
    verdict: Verdict
    by_rules: bool = True
    style: Style = field(default_factory=Style)
    symbols: Mapping[str, Symbol] = field(default_factory=dict)

    @remembered
    def result(self) -> Any:
        """SymPy in the user's own symbols, a `Distribution`, or for a claim True, False or None."""
        if isinstance(self.answer, Distribution):
            return replace(self.answer, symbols=tuple(self.symbols.values()))
        if not isinstance(self.answer, Basic):
            return self.answer
        return publish(open_where_singular(self.answer, self.facts), self.symbols)

    @property
    def conditions(self) -> tuple[Boolean, ...]:
        """What the result needs, beyond what was stated."""
        return tuple(publish(need.relational(point_of(self.question)), self.symbols) for need in self.needs)

    @property
    def verified(self) -> bool:
        return self.verdict.status is Status.CONFIRMED

    @property
    def counterexample(self) -> Comparison | None:
        """For a false claim, a point with the values of both sides."""
        return self.verdict.counterexample

    def verify(self) -> Verdict:
        """The cross-check's status, points and errors. It is run now if it was switched off."""
        if self.verdict is NOT_ASKED:
            return check(self.model, self.question, self.answer, self.needs)
        return self.verdict

    def text(self, **options: Any) -> str:
        return together([self], "text", **options)

    def latex(self, **options: Any) -> str:
        """Options: `result_only`, `brief` for fewer steps, and a `style`."""
        return together([self], "latex", **options)

    def markdown(self, **options: Any) -> str:
        return together([self], "markdown", **options)

    def json(self) -> dict[str, Any]:
        result = self.result
        described: dict[str, Any] = {"result": result if isinstance(result, bool | None) else str(result)}
        if isinstance(result, Distribution):
            parameters = {keyword: str(value) for keyword, value in result.parameters.items()}
            described |= {"family": result.name, "parameters": parameters, "density": str(result.density)}
        elif isinstance(result, Expr) and result.is_number and result.is_finite:
            described["value"] = float(self.evaluate())
        example = self.counterexample
        return {
            "question": formula(self.question, self.voice, "text"),
            **described,
            "conditions": [str(condition) for condition in self.conditions],
            "check": {
                "status": self.verdict.status.value,
                "reason": self.verdict.reason,
                "points": len(self.verdict.points),
            },
            "counterexample": example
            and {
                "at": {k: str(v) for k, v in example.point.items()},
                "left": example.expected,
                "right": example.claimed,
            },
            "latex": self.latex(),
            "text": self.text(),
        }

    def numeric(self) -> NumericFunction:
        """The result as a vectorised function of the problem's names; for a distribution, its density."""
        from symbayes.export.function import NumericFunction

        return NumericFunction(*self._exported())

    def evaluate(self, digits: int = 15, **values: Any) -> Any:
        """The result at these values, to any number of digits."""
        return self.numeric().evaluate(digits=digits, **values)

    def source(self, language: str, name: str = "f") -> str:
        """A standalone function in "python" or "r"."""
        from symbayes.export.source import source

        return source(*self._exported(), language, name)

    def table(self, kind: str | None = None, /, **values: Any) -> Any:
        """The table that fits, or one of `views.TABLES`, with `.text()`, `.latex()` and `.markdown()`.

        `values` give letters one value or several: `lam=[1.5, 4]`, `theta="0.1..0.9"`.
        """
        return import_module("symbayes.views.tables").table(self, kind, values)

    def plot(self, kind: str | None = None, /, *, file: Any = None, ax: Any = None, **values: Any) -> Any:
        """The matplotlib figure that fits, or one of `views.PLOTS`, perhaps saved or drawn on your axes."""
        return import_module("symbayes.views.plots").plot([self], kind, values, file, ax)

    def _exported(self) -> tuple[Basic, Facts, list[str]]:
        expr, facts, first = self.answer, self.facts, []
        if isinstance(expr, Distribution):
            first = list(expr.variables)
            if self.question.kind == "conjugate":  # It brings letters of its own.
                facts &= expr.facts
            scale = S.One if expr.normalised else 1 / expr.unevaluated_total()
            expr = everywhere([p._replace(density=scale * p.density) for p in expr.pieces], expr.variables)
            # At an end of the support, the function takes the density's limit.
            ends = (
                atoms(expr, sympy.StrictGreaterThan, sympy.StrictLessThan)
                if isinstance(expr, sympy.Piecewise)
                else ()
            )
            expr = substitute(expr, {end: call(end.weak.func, *end.args) for end in ends})
        elif not isinstance(expr, Expr | sympy.Tuple):
            raise InputError("This result is not a formula, so it has no numeric function.")
        elif (point := point_of(self.question)) is not None:
            first = sorted(symbols_of(point), key=lambda s: s.name)
        others = sorted(symbols_of(expr), key=lambda s: s.name)
        names = dict.fromkeys(vector_of(s) for s in (*first, *self.model.order, *others))
        return expr, facts, list(names)

    def __str__(self) -> str:
        return self.text()

    def __repr__(self) -> str:
        return f"<Derivation of {self.question}: {self.result}>"

    def _repr_markdown_(self) -> str:
        return self.markdown()
