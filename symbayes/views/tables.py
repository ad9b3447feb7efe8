"""Every kind of table, as steps for the printer."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

import numpy as np
import sympy
from sympy import Basic, Expr, Rational, S, Symbol

from symbayes.algebra.build import substitute
from symbayes.algebra.facts import Facts
from symbayes.algebra.quantities import quantity
from symbayes.algebra.tidy import tidy
from symbayes.display.render import render
from symbayes.display.step import Prose, Step, Table, Voice, listed, say
from symbayes.display.style import Style
from symbayes.display.tree import Rounded, Shown, Within
from symbayes.distributions.describe import describe
from symbayes.distributions.distribution import Distribution
from symbayes.distributions.family import fresh
from symbayes.errors import InputError, NoClosedForm, Undefined
from symbayes.events.answer import solve
from symbayes.export.function import NumericFunction
from symbayes.questions.derivation import Derivation
from symbayes.questions.working.naming import with_values
from symbayes.views import TABLES
from symbayes.views.curves import Curve, Window, stretch, window_of
from symbayes.views.subject import OF_THE_LIKELIHOOD, Case, Subject, given_values, in_numbers, named, span

MOST_WHOLE_NUMBERS = 72
_FACTS = {
    "E": "Mean",
    "Var": "Variance",
    "mode": "Mode",
    "skewness": "Skewness",
    "kurtosis": "Excess kurtosis",
    "mgf": "Generating function",
}


@dataclass(frozen=True, repr=False)
class Sheet:
    """A table, with any sentence that it needs. The LaTeX uses booktabs."""

    steps: tuple[Step, ...]
    voice: Voice
    style: Style

    def written(self, format: str) -> str:
        return render(self.steps, self.voice, format, style=self.style)

    def text(self) -> str:
        return self.written("text")

    def latex(self) -> str:
        return self.written("latex")

    def markdown(self) -> str:
        return self.written("markdown")

    __repr__, _repr_markdown_ = text, markdown


@np.errstate(all="ignore")
def table(derivation: Derivation, kind: str | None, values: Mapping[str, object]) -> Sheet:
    subject = Subject.of(derivation, values)
    kind = kind or _fitting(subject)
    if kind not in TABLES:
        raise InputError(f"There is no table {kind!r}. The kinds are {', '.join(TABLES)}.")
    makers: dict[str, Callable[[Subject], Sequence[Step]]] = {
        "values": _values,
        "likelihood": _likelihood,
        "updates": _updates,
        "facts": _facts,
    }
    steps = makers[kind](subject) if kind in makers else _of_bayes_rule(subject, kind)
    return Sheet(tuple(steps), subject.voice, derivation.style)


def _fitting(subject: Subject) -> str:
    found = subject.derivation.answer
    if subject.kind in OF_THE_LIKELIHOOD:
        return "likelihood"
    if not subject.model.factors:
        return "values" if subject.values else "bayes"
    if not isinstance(found, Distribution):
        return "values"
    if subject.given and found.name == "Table":
        return "bayes"
    if subject.given and not found.support.discrete and not subject.points(found.variable):
        return "updates"
    return "values" if subject.values or (found.support.discrete and not found.letters) else "facts"


def _of_bayes_rule(subject: Subject, kind: str) -> list[Step]:
    if subject.values:
        raise InputError(f"The {kind} table takes no values. Give them as statements.")
    if not subject.model.factors and subject.kind:
        question = quantity("P", *subject.derivation.question.operands, given=subject.given)
        found = solve(subject.model, question).tables.get(kind)
    else:
        steps = subject.ask("p", subject.variable).steps if kind == "bayes" and subject.given else ()
        # The sentence before the table says whether the likelihood has its constant.
        if shown := next((pair for pair in pairwise(steps) if isinstance(pair[1], Table)), None):
            return list(shown)
        found = None
    if found is None:
        needs = {
            "bayes": "or p(theta | y) with a prior that is a table of values",
            "rates": "with numbers, and one event after the bar",
            "frequencies": "with one event after the bar, and whole counts out of a million",
        }
        raise InputError(f"The {kind} table needs a question for Bayes' rule: P(D | T), {needs[kind]}.")
    return [found]


def _values(subject: Subject) -> list[Step]:
    """A result against one letter; for a distribution, or a number about one, the density or the masses."""
    derivation = subject.derivation
    found = derivation.answer
    if isinstance(found, Expr) and (found.free_symbols or not subject.model.factors):
        x = subject.axis(found)
        cases = subject.cases(x)
        domain = span(x, given_values(derivation.facts, cases[0]))
        at = subject.values.get(x) or _steps(
            stretch(float(domain.lower), float(domain.upper)), domain.discrete
        )
        function = derivation.numeric()
        columns = [[function.evaluate(digits=30, **_by_name({**case, x: v})) for v in at] for case in cases]
        return _grid(x, at, derivation.question, columns, subject, cases)
    law = subject.law()
    x, cases = law.variable, subject.cases(law.variable, subject.variable)
    curves = [Curve.of(in_numbers(law, case)) for case in cases]
    at = subject.points(x) or _usual(curves)
    heading = quantity("p", x, given=subject.given)
    if curves[0].discrete and x != subject.variable:
        heading = quantity("P", sympy.Eq(subject.variable, x, evaluate=False), given=subject.given)
    return _grid(x, at, heading, [_heights(curve, at) for curve in curves], subject, cases)


def _likelihood(subject: Subject) -> list[Step]:
    theta = subject.variable
    cases = subject.cases(theta)
    curves, is_kernel = subject.likelihoods(cases)
    domain = curves[0].supports[0]
    at = subject.values.get(theta) or _usual(curves)
    if outside := [v for v in at if not domain.lower <= v <= domain.upper]:
        raise InputError(
            f"{theta} lies between {domain.lower} and {domain.upper}, so it cannot be {outside[0]}."
        )
    columns = [_heights(curve, at) for curve in curves]
    heading: Shown = quantity("likelihood", theta)
    if subject.kind == "loglikelihood":
        heading, columns = subject.derivation.question, [list(map(sympy.log, column)) for column in columns]
    return _grid(
        theta, at, say("{}, up to a constant", heading) if is_kernel else heading, columns, subject, cases
    )


def _heights(curve: Curve, at: Sequence[Rational]) -> list[Expr]:
    function, scale = NumericFunction(curve.expr, Facts(), [curve.x]), sympy.exp(-curve.log_scale)
    return [
        S.Zero
        if curve.discrete and not (curve.is_table or v.is_Integer)
        else function.evaluate(digits=30, **{curve.x.name: v}) * scale
        for v in at
    ]


def _usual(curves: Sequence[Curve]) -> list[Rational]:
    if curves[0].is_table:
        return sorted({support.lower for curve in curves for support in curve.supports})
    return _steps(window_of(curves), curves[0].discrete)


def _steps(window: Window, whole: bool) -> list[Rational]:
    """Round numbers across the window: ten to twenty, or every whole number if there are not too many."""
    low, high = window
    unit = Rational(10) ** math.floor(math.log10((high - low) / 10 or 1))
    step = next(unit * k for k in (1, 2, 5) if k == 5 or (high - low) / float(unit * k) < 18)
    step = S.One if whole and high - low <= MOST_WHOLE_NUMBERS else step
    return [step * k for k in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)]


def _grid(
    x: Symbol,
    at: Sequence[Rational],
    heading: Shown,
    columns: list[list[Expr]],
    subject: Subject,
    cases: list[Case],
) -> list[Step]:
    """One column for each case."""
    places = max((len(f"{float(v):.12f}".rstrip("0").partition(".")[2]) for v in at), default=0)
    points = [v if not places or any(10**12 % v.q for v in at) else Rounded(v, places) for v in at]
    rows = list(zip(points, *map(_cells, columns), strict=True))
    if len(cases) > 1:
        header = (x, *(_commas(subject.differing(case)) for case in cases))
        return [say("The values of {}:", heading), Table(header, tuple(rows))]
    return [Table((x, heading), tuple(rows))]


def _cells(column: Sequence[Expr]) -> list[Shown]:
    """Fractions, where all are simple ones to 25 digits; otherwise rounded."""
    simple = [_as_fraction(value) for value in column]
    if None not in simple:
        return simple
    return [Rounded(value) if value.is_finite and value else sympy.nsimplify(value) for value in column]


def _as_fraction(value: Expr) -> Rational | None:
    if not value.is_finite or abs(value) > 10**6:
        return None
    near = Rational(*Fraction(float(value)).limit_denominator(100).as_integer_ratio())
    return near if abs(near - value) <= abs(value) * 1e-25 else None


def _updates(subject: Subject) -> list[Step]:
    rows: list[tuple[Shown, ...]] = []
    for seen, stage, case in subject.stages():
        label = _commas(seen) if seen else "Nothing"
        if not subject.model.factors:
            value = tidy(substitute(stage.derivation.answer, case), Facts())
            rows.append((label, value, Rounded(value) if value.is_number else ""))
            continue
        law, x = with_values(stage.law(), case), stage.variable
        rows.append((label, named(law) or "", *(_summary(stage, kind, x, case) for kind in ("E", "SD"))))
    if not subject.model.factors:
        return [
            Table(
                (
                    "Given",
                    say(
                        "Odds of {}" if subject.kind == "odds" else "Probability of {}",
                        *subject.derivation.question.operands,
                    ),
                    "Rounded",
                ),
                tuple(rows),
            )
        ]
    return [Table(("Given", say("Distribution of {}", subject.variable), "Mean", "SD"), tuple(rows))]


def _summary(subject: Subject, kind: str, x: Expr, case: Case) -> Shown:
    try:
        derived = subject.ask(kind, x)
    except (Undefined, NoClosedForm):
        return "none"
    if any(Facts().decide(need.substituted(case)) is False for need in derived.needs):
        return "none"
    value = substitute(derived.answer, case)
    return Rounded(value) if value.is_number and value.is_finite else value


def _facts(subject: Subject) -> list[Step]:
    """Those of the usual summaries that our own rules derive, and that are confirmed."""
    if subject.values:
        raise InputError("The facts table takes no values. Give them as statements.")
    law, X = subject.law(), subject.variable
    rows: list[tuple[Shown, Shown]] = []
    if len(law.pieces) == 1:
        rows.append(
            (
                "Mass" if law.support.discrete else "Density",
                say("{}" if law.normalised else "proportional to {}", law.formula),
            )
        )
        rows.append(("Support", Within(law.variable, law.support)))
    t = fresh("t", [*subject.model.order, *law.letters])
    for kind, name in _FACTS.items():
        try:
            derived = subject.ask(kind, X, *[t] * (kind == "mgf"), fallback=False)
        except Undefined:
            rows.append((name, "does not exist"))
        except NoClosedForm:
            continue
        else:
            needs = [need.relational(t if kind == "mgf" else None) for need in derived.needs]
            value = "infinite" if derived.answer.has(S.Infinity) else derived.answer
            if derived.answer.is_Piecewise and derived.answer.has(S.Infinity):
                value = "does not exist"
            if derived.verified or isinstance(value, str):
                rows.append((name, say("{}, for {}", value, listed(needs)) if needs else value))
    if law.name in (None, "Table"):
        return [Table(("", X), tuple(rows))]
    statement, words = describe(law, X, subject.given)
    return [
        say("For {}{}:", statement, say(" {}", words) if words.template else ""),
        Table(("Quantity", "Formula"), tuple(rows)),
    ]


def _commas(items: Sequence[Shown]) -> Prose:
    return Prose(", ".join(["{}"] * len(items)), tuple(items))


def _by_name(case: Mapping[Basic, Basic]) -> dict[str, Basic]:
    return {symbol.name: value for symbol, value in case.items()}
