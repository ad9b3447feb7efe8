"""An answer with its conditions, its working and its verdict."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import sympy
from sympy import Basic, Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symbayes.algebra.conditions import Condition
from symbayes.algebra.facts import Facts
from symbayes.algebra.publish import publish
from symbayes.algebra.quantities import Quantity
from symbayes.algebra.statistics import vector_of
from symbayes.crosscheck.check import check
from symbayes.display.render import formula, render
from symbayes.display.step import Chain, Display, Line, Step, Voice, say
from symbayes.display.style import Style
from symbayes.display.tree import Equation
from symbayes.distributions.describe import describe
from symbayes.distributions.distribution import Distribution
from symbayes.distributions.regions import everywhere
from symbayes.errors import InputError
from symbayes.models.model import Model
from symbayes.numeric.verdict import Comparison, Status, Verdict
from symbayes.questions.boundaries import open_where_singular

if TYPE_CHECKING:
    from symbayes.export.function import NumericFunction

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

    @cached_property
    def result(self) -> Any:
        """A SymPy expression in the user's own symbols, a `Distribution`, or for a claim True, False or None."""
        if isinstance(self.answer, Distribution):
            return replace(self.answer, symbols=tuple(self.symbols.values()))
        if not isinstance(self.answer, Basic):
            return self.answer
        return publish(open_where_singular(self.answer), self.symbols)

    @property
    def conditions(self) -> tuple[Boolean, ...]:
        """What the result needs, beyond what was stated."""
        return tuple(publish(need.relational(), self.symbols) for need in self.needs)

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

    def _exported(self) -> tuple[Basic, Facts, list[str]]:
        expr, first = self.answer, []
        if isinstance(expr, Distribution):
            first = list(expr.variables)
            scale = S.One if expr.normalised else 1 / expr.unevaluated_total()
            expr = everywhere([p._replace(density=scale * p.density) for p in expr.pieces], expr.variables)
        elif not isinstance(expr, Expr | sympy.Tuple):
            raise InputError("This result is not a formula, so it has no numeric function.")
        elif isinstance(self.question, Quantity) and len(self.question.operands) == 2:
            first = sorted(self.question.operands[1].free_symbols, key=str)
        others = sorted(expr.free_symbols, key=str)
        names = dict.fromkeys(
            s.name if "[" not in s.name else vector_of(s) for s in (*first, *self.model.order, *others)
        )
        return expr, self.facts, list(names)

    def __str__(self) -> str:
        return self.text()

    def __repr__(self) -> str:
        return f"<Derivation: {self.text(result_only=True).strip()}>"

    def _repr_markdown_(self) -> str:
        return self.markdown()


def together(
    derivations: Sequence[Derivation],
    format: str,
    *,
    result_only: bool = False,
    brief: bool = False,
    style: Style | None = None,
) -> str:
    """Several answers about one model, with what they share said once."""
    first = derivations[0]
    voice = replace(
        first.voice,
        variables=tuple(dict.fromkeys(x for d in derivations for x in d.voice.variables)),
        order=tuple(dict.fromkeys(x for d in derivations for x in d.voice.order)),
    )
    for other in derivations[1:]:
        voice = replace(voice, facts=voice.facts & other.voice.facts)
    steps = [step for d in derivations for step in (_result_alone(d) if result_only else d.steps)]
    body = render(steps, voice, format, brief=brief, style=style or first.style)
    if result_only and all(d.verified for d in derivations):
        return body
    notes = dict.fromkeys(_verdict_in_words(d, named=len(derivations) > 1) for d in derivations)
    wrap = {"text": "{}", "latex": "% {}", "markdown": "<!-- {} -->"}[format]
    return body.rstrip("\n") + ("\n" if format == "latex" else "\n\n") + "\n".join(map(wrap.format, notes))


def _result_alone(derivation: Derivation) -> list[Step]:
    answer, question, needs = derivation.answer, derivation.question, derivation.needs
    if isinstance(answer, Basic):
        rounded = [
            line
            for step in derivation.steps
            if isinstance(step, Chain) and any(l.boxed for l in step.lines)
            for line in step.lines[-1:]
            if line.relation == "≈"
        ]
        relation = "∝" if getattr(question, "kind", "") in ("likelihood", "jeffreys") else "="
        if answer.has(sympy.Float):
            return [Display((Equation((question, rounded[0].right if rounded else answer), "≈"),), needs)]
        if rounded:
            return [Chain(question, (Line(answer), replace(rounded[0], reason=None, boxed=False)))]
        return [Display((Equation((question, answer), relation),), needs)]
    if isinstance(answer, Distribution) and answer.name not in (None, "Table"):
        named, words = describe(answer, question.operands[0], question.given, conditions=False)
        return [
            Display((named,), needs, end="," if words.template else "."),
            *([say(words.template + ".", *words.formulas)] if words.template else []),
        ]
    return [
        replace(step, boxed=False) for step in derivation.steps if isinstance(step, Display) and step.boxed
    ] or list(derivation.steps[-2:])


def _verdict_in_words(derivation: Derivation, *, named: bool) -> str:
    verdict = derivation.verdict
    subject = (
        formula(derivation.question, derivation.voice, "text").replace("--", "- -") + ": " if named else ""
    )
    if verdict.status is Status.CONFIRMED:
        points = len(verdict.points)
        return f"{subject}{'confirmed' if named else 'Confirmed'} by mpmath at {points} point{'s' * (points != 1)}."
    if verdict.status is Status.REFUTED:
        return f"{subject}{'refuted' if named else 'Refuted'} by mpmath."
    return f"{subject}{'not' if named else 'Not'} confirmed numerically: {' '.join(verdict.reason.split())}."
