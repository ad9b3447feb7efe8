"""Why a function disagrees: each usual mistake is a hypothesis, tried on the points already seen."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations, islice, product

import sympy
from sympy import Add, Expr, Rational, Symbol, Tuple, log, pi, sqrt

from symbayes.algebra.build import substitute
from symbayes.algebra.roots import Root
from symbayes.checker.diagnose import MOST_EDITS, edits, shown
from symbayes.distributions.constraints import Constraints
from symbayes.distributions.distribution import Distribution
from symbayes.distributions.family import find
from symbayes.errors import Error
from symbayes.numeric.points import Names
from symbayes.questions.answer import answer
from symbayes.testing.draws import Case
from symbayes.testing.oracle import Formulas, Oracle, constants_of, density_of, precisely, roughly
from symbayes.testing.report import Fault
from symbayes.testing.trials import Judge, Outcome, Trial

Diagnosis = tuple[Fault, str]
MOST_READINGS = 12


def diagnose(judge: Judge, trials: Sequence[Trial], example: Trial) -> Diagnosis:
    """`example` is the most telling of the failures."""
    if is_on_a_boundary(judge.oracle, example.case):
        hint = 'If it is not meant for that, say so, as in "0 < p < 1".'
        return Fault.BOUNDARY, f"It is wrong only where a parameter is at the end of its range. {hint}"
    if not example.case.inside:
        hint = f'If it is not meant for other points, say so, as in "{judge.oracle.point} > 0".'
        return Fault.OUTSIDE, f"It is right wherever {judge.oracle.point} lies inside the support. {hint}"
    if judge.strict or example.outcome is Outcome.EXCUSED:
        overflows = judge.overflows(example.case, example.reply)
        cause = ", but a value on the way overflows or underflows" * overflows
        return Fault.PRECISION, f"It is right at {'everyday' if judge.strict else 'some'} values{cause}."
    judged = [t for t in trials if t.case.inside and t.outcome in (Outcome.AGREES, Outcome.DIFFERS)]
    wrong = [trial for trial in judged if trial.outcome is Outcome.DIFFERS]
    share = "every one" if len(wrong) == len(judged) else len(wrong)
    extent = f"at {share} of the {len(judged)} points tried"
    evidence = _Evidence(judge, [*wrong[:8], *[trial for trial in judged if trial not in wrong][:8]])
    if found := next(evidence.explanations(), None):
        return found
    if example.reply.error:
        return Fault.EXCEPTION, f"It fails {extent}, all of which satisfy the statements."
    return Fault.FORMULA, " ".join((f"It differs {extent}.", *evidence.remarks()))


def is_on_a_boundary(oracle: Oracle, case: Case) -> bool:
    gaps = (c.expr for c in oracle.facts.soft if Names().read(c.expr).stems() <= case.inputs.keys())
    return any(precisely(gap, case.inputs) == 0 for gap in gaps)


def written(formula: Expr) -> str:
    """On one line."""
    if not isinstance(formula, sympy.Piecewise):
        return " ".join(shown(formula).split())
    cases = (
        f"{written(v)} {'otherwise' if c == sympy.true else f'if {written(c)}'}" for v, c in formula.args
    )
    return "; ".join(cases)


class _Evidence:
    """`trials` lie inside the support, failures first. `usable` are those that gave finite numbers.

    None is usable unless one of those is a failure.
    """

    def __init__(self, judge: Judge, trials: Sequence[Trial]) -> None:
        self.judge, self.oracle, self.trials = judge, judge.oracle, trials
        finite = [t for t in trials if not t.reply.error and all(map(math.isfinite, t.reply.numbers))]
        self.usable = finite if any(trial.outcome is Outcome.DIFFERS for trial in finite) else []
        self.formulas: Formulas = (self.usable or trials)[0].reply.formulas
        self.labels = list(self.formulas)

    def explanations(self) -> Iterator[Diagnosis]:
        if self.usable:
            yield from ((Fault.PARAMETERISATION, text) for text, fs in self._readings() if self._fits(fs))
        yield from ((Fault.SWAPPED, text) for text in self._swaps())
        if len(self.labels) == 1 and len(self.usable) > 2:
            yield from ((Fault.CONSTANT, text) for text in self._constants())

    def remarks(self) -> Iterator[str]:
        """What the function does compute, where that is one edit away; and what it lacks."""
        terms = [term for formula in self.formulas.values() for term in Add.make_args(formula)]
        for place, (label, formula) in enumerate(self.formulas.items()):
            if self._fits([formula], place):
                yield f"Its {label} is right."
            elif shift := self._fitting_shift(formula, place):
                yield f"It computes the {label} with {written(shift[1])} for {written(shift[0])}."
            elif found := next((f for f in _variants(formula, terms) if self._fits([f], place)), None):
                yield f"It computes {written(found)}{f' for the {label}' * (len(self.labels) > 1)}."
        needed = Names().read(Tuple(*self.formulas.values())).stems()
        taken = {*self.judge.call.names.values(), *self.oracle.draws().setting.space.sizes}
        if (
            "density" not in self.formulas
            and not constants_of(self.oracle.model)
            and (lacking := sorted(needed - taken))
        ):
            yield f"It does not take {' or '.join(lacking)}, on which the result depends."

    def _fitting_shift(self, formula: Expr, place: int) -> tuple[Symbol, Expr] | None:
        """A count, and the neighbour with which the function computes the formula instead."""
        counts = [Symbol(name) for name, v in self.trials[0].case.inputs.items() if isinstance(v, int)]
        shifts = ((x, x + step) for x in counts for step in (1, -1))
        return next(((x, y) for x, y in shifts if self._fits([substitute(formula, {x: y})], place)), None)

    def _fits(self, formulas: Iterable[Expr], start: int = 0) -> bool:
        """Whether the function's numbers, from this place on, are the values of these formulas."""
        if len(self.usable) < min(3, len(self.trials)):
            return False
        return all(
            _close(trial.reply.numbers[place], roughly(formula, trial.case.inputs))
            for place, formula in enumerate(formulas, start)
            for trial in self.usable
        )

    def _readings(self) -> Iterator[tuple[str, Iterable[Expr]]]:
        if "density" not in self.formulas:
            for spelling in self.oracle.spellings:
                yield f"It returns the {' and the '.join(spelling)}.", spelling.values()
        model = self.oracle.model
        choices = ([("", factor.distribution), *_rereadings(factor.distribution)] for factor in model.factors)
        for choice in islice(product(*choices), 1, MOST_READINGS):
            factors = tuple(
                f._replace(distribution=d) for f, (_, d) in zip(model.factors, choice, strict=True)
            )
            reread = replace(model, factors=factors)
            with suppress(Error):
                other = Oracle(
                    [answer(reread, found.question, check=False) for found in self.oracle.derivations]
                )
                law = other.distribution if "density" in self.formulas else None
                for formulas in [density_of(law)] if law else other.spellings:
                    if len(formulas) == len(self.labels):
                        statements = " and ".join(text for text, _ in choice if text)
                        yield f"It is right for {statements}.", formulas.values()

    def _swaps(self) -> Iterator[str]:
        for i, j in combinations(range(len(self.labels)), 2):
            formulas = list(self.formulas.values())
            formulas[i], formulas[j] = formulas[j], formulas[i]
            if self._fits(formulas):
                yield f"It returns {self.labels[i]} and {self.labels[j]} the other way round."
        call = self.judge.call
        for (u, first), (v, second) in combinations(call.names.items(), 2):
            swapped = replace(call, names={**call.names, u: second, v: first})
            outcomes = (replace(self.judge, call=swapped).trial(t.case).outcome for t in self.trials)
            if next(outcomes) is Outcome.AGREES and Outcome.DIFFERS not in outcomes:
                yield f"It is right with the arguments {u} and {v} swapped."

    def _constants(self) -> Iterator[str]:
        """A factor or a term that is one number, or that is at least free of the point."""
        pairs = [(trial.reply.numbers[0], float(trial.expected[0])) for trial in self.usable]
        ratio = next((got / want for got, want in pairs if want), 0)
        if ratio and all(_close(got, ratio * want) for got, want in pairs):
            yield f"It is the right value times {_named(ratio)}."
        gap = operator.sub(*min(pairs, key=lambda pair: abs(pair[1])))
        if gap and all(abs(got - want - gap) <= 1e-6 * abs(gap) + 1e-12 * abs(want) for got, want in pairs):
            yield f"It is the right value {'plus' if gap > 0 else 'minus'} {_named(abs(gap))}."
        is_density = self.oracle.question.startswith(("pdf(", "logpdf(")) or "density" in self.formulas
        if (x := self.oracle.point) and is_density and self._has_the_shape(x):
            yield f"It has the right shape in {x}, but its normalizing constant is wrong or missing."

    def _has_the_shape(self, x: str) -> bool:
        """Whether the error is the same at points beside each failure."""
        is_log, same = self.oracle.question.startswith("log"), []
        for trial in self.usable:
            got, want = trial.reply.numbers[0], float(trial.expected[0])
            for next_got, next_want in self._beside(trial, x) if trial.outcome is Outcome.DIFFERS else ():
                if is_log:
                    same.append(_close(next_got - got, next_want - want))
                elif next_want and want and next_got:
                    same.append(_close(next_got / next_want, got / want))
        return len(same) > 2 and all(same)

    def _beside(self, trial: Trial, x: str) -> Iterator[tuple[float, float]]:
        """The function's value and the right one, with the point moved a little."""
        inputs = trial.case.inputs
        inputs = {**inputs, x: inputs[x] + 1 if isinstance(inputs[x], int) else inputs[x] * 0.97}
        (formula,) = self.formulas.values()
        want = float(precisely(formula, inputs))
        yield from ((got, want) for got in self.judge.reply(inputs).numbers if math.isfinite(got + want))


def _close(a: float, b: float) -> bool:
    return math.isclose(a, b, rel_tol=1e-6, abs_tol=1e-300)


def _named(number: float) -> str:
    usual = (Rational(1), sqrt(2), pi, sqrt(pi), sqrt(2 * pi), log(2), log(2 * pi), log(pi), sympy.EulerGamma)
    named = (Rational(halves, 2) * c**k for c in usual for k in (1, -1) for halves in (2, -2, 4, -4, 1, -1))
    return next((written(c) for c in named if _close(float(c), number)), f"{number:.10g}")


def _rereadings(law: Distribution) -> Iterator[tuple[str, Distribution]]:
    """The same arguments under the family's other spellings, or with a scale or a chance turned round."""
    family = find(law.name) if law.name and not law.parts and not law.tied and not law.simplex else None
    if family is None or any(isinstance(value, Tuple) for _, value in law.arguments):
        return
    own, values = family.spelling_of(law), [value for _, value in law.arguments]
    options = [(s, values) for s in family.spellings if s is not own and len(s.keywords) == len(values)]
    for place, (keyword, value) in enumerate(law.arguments):
        if keyword == "p" or (keyword == "scale" and len(family.spellings) == 1):
            options.append(
                (own, [*values[:place], 1 - value if keyword == "p" else 1 / value, *values[place + 1 :]])
            )
    for spelling, arguments in options:
        with suppress(Error):
            other = family.spelled(spelling, arguments, law.variable, Constraints())
            yield f"{law.variable} ~ {other!r}", other


def _variants(formula: Expr, terms: Sequence[Expr]) -> Iterator[Expr]:
    """The formula on its support, transformed, with another of the answer's terms, or with one slip."""
    if isinstance(formula, sympy.Piecewise):
        formula = next((value for value, _ in formula.args if not value.is_number), formula)
    yield from (1 - formula, formula**2, sqrt(formula), log(formula), sympy.exp(formula))
    yield from (formula - own + other for own in Add.make_args(formula) for other in terms)
    if not formula.has(Root, sympy.Integral, sympy.Sum):
        letters = [Symbol(name) for name in Names().read(formula).scalars]
        yield from (edit.mended for edit in islice(edits(formula, letters), MOST_EDITS))
