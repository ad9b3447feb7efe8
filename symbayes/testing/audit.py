"""A function compared with a derived result: a seeded sweep, and then a shrunk counterexample."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from random import Random
from typing import Any

import hypothesis
import numpy as np
from hypothesis import Phase
from hypothesis import strategies as st

from symbayes.algebra.roots import Root
from symbayes.errors import InputError
from symbayes.numeric.verdict import Unreliable
from symbayes.questions.derivation import Derivation
from symbayes.testing.calls import Call
from symbayes.testing.diagnosis import diagnose, is_on_a_boundary, written
from symbayes.testing.draws import Case, Draws
from symbayes.testing.oracle import Oracle, precisely
from symbayes.testing.report import Audit, Counterexample, Fault
from symbayes.testing.strategies import Choices
from symbayes.testing.trials import Judge, Outcome, Trial

ENOUGH = 12
"""A sweep stops at this many failures inside the support."""
MOST_SHRINKS = 80


def assert_agrees(function: Callable[..., Any], *problem: str | Derivation, **options: Any) -> None:
    """Raise an `AssertionError` with a counterexample and a diagnosis, unless `audit` passes the function.

    >>> assert_agrees(lambda a, b: a / b**2, "X ~ Gamma(a, rate=b)", "Var[X]")
    """
    __tracebackhide__ = True
    if not (report := audit(function, *problem, **options)):
        raise AssertionError(str(report)) from getattr(report.counterexample, "error", None)


def audit(
    function: Callable[..., Any],
    *problem: str | Derivation,
    extremes: bool = False,
    examples: int = 100,
    seed: int = 0,
    rtol: float = 1e-7,
    atol: float | None = None,
) -> Audit:
    """Compare a function with the answer to a problem: statements and then questions, or derivations.

    The function is called by keyword, with those of the problem's names that it has. `extremes` adds far
    tails, huge and tiny parameters and boundaries. `atol` is 1e-12 at everyday values, and 0 at extremes.
    """
    if examples < 1:
        raise InputError(f"examples must be 1 or more, not {examples}.")
    oracle = Oracle.of(problem)
    draws = oracle.draws()
    sample = oracle.inputs(next(draws.sweep(10, seed)).inputs)
    call = Call.of(function, sample)
    draws = oracle.draws(whole=call.whole) if call.whole else draws
    judge = Judge(oracle, call, rtol, 1e-12 if atol is None else atol)
    trials = _sweep(judge, draws, examples, seed)
    if _failures(trials) and any(isinstance(sample[name], list) for name in call.names.values()):
        # Code may be written for lists or for arrays, and 2*y means something else for each.
        other = replace(judge, call=replace(call, column=np.array))
        again = _sweep(other, draws, examples, seed)
        judge, trials = min((judge, trials), (other, again), key=lambda pair: _badness(pair[1]))
    everyday = trials
    if extremes and not _failures(trials):
        judge = replace(judge, atol=atol or 0.0, strict=True)
        draws = oracle.draws(extremes=True, whole=call.whole)
        trials = [*trials, *_sweep(judge, draws, 2 * examples, seed)]
    counts = Counter(trial.outcome for trial in trials)
    tally = (counts[Outcome.AGREES], counts[Outcome.REFUSED], counts[Outcome.EXCUSED])
    formulas = {label: written(formula) for label, formula in trials[0].reply.formulas.items()}
    report = Audit(oracle.question, formulas, *tally)
    if not (failures := _failures(trials)):
        if not any(trial.case.inside and trial.outcome is Outcome.AGREES for trial in everyday):
            raise Unreliable(f"No point was found at which {oracle.question} has a value to compare with.")
        return report
    worst = min(failures, key=lambda trial: _kind(judge, trial))
    shrunk = _shrunk(judge, draws, worst, seed)
    if judge.strict and not is_on_a_boundary(oracle, shrunk.case):
        _confirm(shrunk)
    fault, diagnosis = diagnose(judge, trials, shrunk)
    lost = _digits_lost(shrunk) if fault is Fault.PRECISION else None
    diagnosis += f" Here it loses {lost} of 16 digits." if lost else ""
    example = _counterexample(judge, shrunk)
    return replace(report, fault=fault, diagnosis=diagnosis, counterexample=example, digits_lost=lost)


def _sweep(judge: Judge, draws: Draws, examples: int, seed: int) -> list[Trial]:
    trials: list[Trial] = []
    for case in draws.sweep(examples, seed):
        trials.append(judge.trial(case))
        if sum(t.outcome is Outcome.DIFFERS and t.case.inside for t in trials) >= ENOUGH:
            break
    return trials


def _failures(trials: Sequence[Trial]) -> list[Trial]:
    """Excuses count too, once they outnumber the agreements inside the support."""
    counts = Counter(trial.outcome for trial in trials if trial.case.inside)
    differ = [trial for trial in trials if trial.outcome is Outcome.DIFFERS]
    excused = [trial for trial in trials if trial.outcome is Outcome.EXCUSED]
    return differ or (excused if counts[Outcome.EXCUSED] > counts[Outcome.AGREES] else [])


def _badness(trials: Sequence[Trial]) -> tuple[int, int]:
    failures = _failures(trials)
    return sum(trial.reply.error is not None for trial in failures), len(failures)


def _digits_lost(trial: Trial) -> int:
    pairs = zip(trial.reply.numbers, trial.expected, strict=False)
    errors = [float(abs(got - want) / abs(want)) if want else 1.0 for got, want in pairs if got != want]
    return max((round(16 + math.log10(max(e, 1e-16))) if e < 1 else 16 for e in errors), default=16)


def _kind(judge: Judge, trial: Trial) -> tuple[bool, bool, bool, int]:
    """What shrinking must keep. The least is the most telling: well inside, a number, and far out."""
    case = trial.case
    size = _digits_lost(trial) // 4 if judge.strict else _digits_lost(trial) > 12
    return not case.inside, is_on_a_boundary(judge.oracle, case), trial.reply.error is not None, -size


def _shrunk(judge: Judge, draws: Draws, found: Trial, seed: int) -> Trial:
    """Hypothesis replaces as many of the inputs as it can with plain ones. It cannot run within itself."""
    inputs, kind = found.case.inputs, _kind(judge, found)
    size = draws.size_of(inputs)
    tried = {repr(found.case): found}

    @st.composite
    def variations(draw: st.DrawFn, keeping: bool) -> Case | None:
        kept = {name: value for name, value in inputs.items() if keeping and draw(st.booleans())}
        return draws.draw(Choices(draw), kept, size if keeping and draw(st.booleans()) else None, plain=True)

    def fails_alike(case: Case | None) -> bool:
        if case and repr(case) not in tried and len(tried) < MOST_SHRINKS:
            tried[repr(case)] = judge.trial(case)
        trial = tried.get(repr(case))
        return trial is not None and trial.outcome is found.outcome and _kind(judge, trial) <= kind

    phases = (Phase.generate, Phase.shrink)
    settings = hypothesis.settings(database=None, deadline=None, max_examples=25, phases=phases)
    for keeping in () if hypothesis.currently_in_test_context() else (False, True):
        with suppress(hypothesis.errors.NoSuchExample):
            hypothesis.find(variations(keeping), fails_alike, settings=settings, random=Random(seed))
            break
    alike = (trial for trial in tried.values() if fails_alike(trial.case))
    return min(alike, key=lambda trial: len(repr(trial.case.inputs)))


def _confirm(trial: Trial) -> None:
    """The exported function's value is put to mpmath, except a root, which there could take minutes."""
    for formula, value in zip(trial.reply.formulas.values(), trial.expected, strict=True):
        other = math.nan if formula.has(Root) else precisely(formula, trial.case.inputs)
        if math.isfinite(other) and abs(other - value) > 1e-3 * abs(value) + 1e-300:
            raise Unreliable(
                f"Our two values of {formula} at {trial.case.inputs} differ. Please report this."
            )


def _counterexample(judge: Judge, trial: Trial) -> Counterexample:
    reply, inputs = trial.reply, judge.oracle.inputs(trial.case.inputs)
    call = judge.call.written(inputs)
    if "density" in reply.formulas and (x := judge.oracle.point) and x not in judge.call.names.values():
        call += f", whose density at {inputs[x]}"
    expected = dict(zip(reply.formulas, map(float, trial.expected), strict=True))
    return Counterexample(
        call, inputs, expected, dict(zip(reply.formulas, reply.numbers, strict=False)), reply.error
    )
