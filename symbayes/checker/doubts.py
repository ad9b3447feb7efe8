"""Why two sides that differ may still be no mistake."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

import sympy
from sympy import Add, Basic, Expr, S, Symbol

from symbayes.algebra.build import call, substitute
from symbayes.algebra.conditions import nonnegative, positive
from symbayes.algebra.contents import holds
from symbayes.algebra.facts import Facts
from symbayes.algebra.quantities import Quantity
from symbayes.algebra.statistics import Statistic, Total, index_of, vector_of
from symbayes.checker import intent, prose
from symbayes.checker.chance import Dependence
from symbayes.checker.diagnose import Edit, shown
from symbayes.checker.families import AGREED
from symbayes.checker.parts import atoms, decimals, exactly, is_density, is_of_a_point, names
from symbayes.checker.respelling import EITHER_SIGN
from symbayes.checker.step import Step
from symbayes.checker.trial import Result, Trial
from symbayes.checker.views import View
from symbayes.distributions import family as families
from symbayes.notation.scope import at_index, loose_elements

_FAMILY_AS_FACTOR = re.compile(r"(?<!\\)\b(?:Beta|Gamma)\b.*[)\]].*[^\s)\]]|[)\]].*(?<!\\)\b(?:Beta|Gamma)\b")
_SHARE = re.compile(r"(p|q|w|pi|theta)(?:\d|_\w+)")
_SHARES = re.compile(r"(?:p|q|w|pi)(?:hat)?")

_Sense = tuple[str, dict[str, Any]]
"""A narrower sense in which a step may have been meant: its words, and what it changes in the trial."""


def excuses(step: Step, view: View, trial: Trial, edit: Edit | None) -> Iterator[str]:
    """For a trial that has failed, the cheapest first."""
    yield from _in_the_text(step, view, trial, edit)
    if view.derived:
        yield from _of_the_model(step, view, edit)
    senses = (
        (_in_other_units,) if trial.is_closed else (_for_some_values, _under_a_relation, _up_to_a_constant)
    )
    for words, changes in (sense for find in senses for sense in find(step, view, trial, edit)):
        if replace(trial, seen=[], **changes).run(patience=2) in (Result.HOLDS, Result.NEARLY):
            yield words


def _in_the_text(step: Step, view: View, trial: Trial, edit: Edit | None) -> Iterator[str]:
    context, formula = step.context, step.chain.formula
    if prose.is_denied(formula):
        yield "the text presents it as a mistake"
    if EITHER_SIGN in view.letters:
        yield "the signs may be meant the other way round"
    is_limit = holds(step.head, sympy.Limit) and not holds(step.left, sympy.Limit)
    if names(step.left) and not edit and (is_limit or prose.is_asymptotic(formula)):
        yield "it may be a limit or an approximation"
    if any(limit.args[1].name in names(view.left) for limit in atoms(view.right, sympy.Limit)):
        yield "it may be a limit in which other letters move too"
    first = trial.seen[0]
    if trial.is_closed and view.basis and math.isclose(first.left, first.right, rel_tol=1e-3):
        yield "it holds only if digits were lost on the way"
    if trial.is_closed and decimals(view.right) and _have_like_arguments(view.left, view.right):
        yield "its arguments may be rounded"
    is_of_a_density = any(map(is_density, atoms(step.head, Quantity))) and not step.meanings
    if is_of_a_density and _FAMILY_AS_FACTOR.search(step.typed):
        yield "a family's name may stand for its density"
    found = map(families.find, re.findall(r"([A-Za-z]+)\W*\([^()]*[;|]", step.typed))
    named = {family.name for family in found if family and family.name != "F" and not view.derived}
    if named - AGREED or ((named or view.derived) and "discrete" in context.topics):
        yield "authors define this family in different ways"
    letters = view.letters if view.derived else names(step.left) | names(step.right)
    for equation in () if view.solves else context.equations_among(letters):
        if equation not in view.basis:
            yield f"it may rest on the equation at line {equation.sides[0].line}"
    if not step.meanings and step.may_hold_a_call:
        yield "a letter before a bracket may be a function"
    if all(isinstance(side, sympy.Abs) and _is_a_capital(side.args[0]) for side in (step.left, step.right)):
        yield "the bars may count a set"
    if holds(view.left, Statistic) and "equal" in context.topics:
        yield "it may use that the values are all equal"
    if step.may_run_on:
        yield "its end may belong to the inequality after it"
    factor = edit.deleted if edit and edit.name.startswith("the factor") else None
    if factor is not None and holds(factor, Statistic, sympy.Sum, Quantity) and "unit" in context.topics:
        yield f"it holds only if {shown(factor)} = 1"


def _is_a_capital(expr: Basic) -> bool:
    return expr.is_Symbol and expr.name[0].isupper()


def _have_like_arguments(left: Expr, right: Expr) -> bool:
    """Gamma(466.444, 4.444) and Gamma(466.44, 4.44) are one distribution, however far apart as functions."""
    if left.func is not right.func or not isinstance(left, sympy.Function) or len(left.args) < 2:
        return False
    pairs = ((exactly(a), exactly(b)) for a, b in zip(left.args, right.args, strict=False))
    return all(a.is_Rational and b.is_Rational and math.isclose(a, b, rel_tol=0.005) for a, b in pairs)


def _of_the_model(step: Step, view: View, edit: Edit | None) -> Iterator[str]:
    context, letters = step.context, names(step.left)
    models = context.models
    posteriors = [law for name in sorted(letters) if (law := models.law(name, models.posteriors))]
    for law in posteriors:
        if law.chain in context.faulty:
            yield f"it may follow from the posterior at line {law.chain.sides[0].line}"
    if step.meanings and any(law.chain in view.basis for law in models.posteriors.values()):
        yield "it may be given other data"
    if not step.meanings and not any(q.given for q in atoms(step.left, Quantity)):
        is_parameter = any(name[0].islower() and models.law(name) for name in letters)
        if posteriors or (
            is_parameter and "posterior" in context.topics and not (edit and names(step.right))
        ):
            yield "it may be about the posterior"
    if (step.meanings or not names(view.right)) and prose.is_approximate(step.chain.formula):
        yield "it may be an approximation"
    # Nobody gives one quantity two values, so its letter has passed to another variable.
    is_formula = is_of_a_point(step.left) and bool(names(step.right))
    for earlier in () if is_formula else context.answers_to(step.left):
        if names(earlier.value) == names(step.right):
            models.distrust(view.basis)
            yield f"it may be about another variable than line {earlier.chain.sides[0].line} is"


def _in_other_units(step: Step, view: View, trial: Trial, edit: Edit | None) -> Iterator[_Sense]:
    is_percentage = "%" in step.typed or re.match(r"\s*(?:\\?%|per ?cent)", step.chain.formula.after)
    for scale in (100, S.One / 100) if is_percentage else ():
        yield "it mixes percentages and proportions", {"left": view.left * scale}
    if "{,}" in step.side.text and step.figure(step.side):
        yield "its comma may be a decimal point", {"left": view.left * 1000}


def _for_some_values(step: Step, view: View, trial: Trial, edit: Edit | None) -> Iterator[_Sense]:
    letters = names(view.left, view.right)
    symbols = sorted((s for s in trial.symbols if vector_of(s) in letters), key=lambda s: s.name)
    data = [s for s in symbols if index_of(s) or s.name.lower() in ("x", "y", "z")]
    if (data or trial.dependence) and "binary" in step.context.topics:
        dependence = trial.dependence and Dependence.BINARY
        yield "it holds only for values of 0 and 1", {"facts": _binary(*data), "dependence": dependence}
    for s in (s for s in symbols if s.name[0].isupper() and edit and edit.deleted is not None):
        yield f"it holds only if {shown(s)} is 0 or 1", {"facts": _binary(s)}
    if not view.derived:
        yield "it holds only for whole numbers", {"facts": view.facts.whole(*symbols)}
        yield "it holds only between 0 and 1", {"facts": Facts(tuple(positive(1 - s) for s in symbols))}
    for cases in atoms(view.left, sympy.Piecewise)[:2]:
        for formula in (value for value, _ in cases.args[:4] if names(value)):
            yield "it holds only on a part of the range", {"left": substitute(view.left, {cases: formula})}


def _binary(*symbols: Symbol) -> Facts:
    return Facts(tuple(nonnegative(end) for s in symbols for end in (s, 1 - s)), frozenset(symbols))


def _under_a_relation(step: Step, view: View, trial: Trial, edit: Edit | None) -> Iterator[_Sense]:
    """Those that go without saying."""
    sides = {"left": view.left, "right": view.right}
    shares: dict[str, list[Symbol]] = {}
    for s in view.atoms(Symbol):
        if share := _SHARE.fullmatch(s.name):
            shares.setdefault(share[1], []).append(s)
    for last, *others in (group for group in shares.values() if len(group) > 1):
        summed = {key: substitute(side, {last: 1 - Add(*others)}) for key, side in sides.items()}
        yield f"it holds only if {shown(Add(last, *others))} = 1", summed
    if names(view.left) - names(view.right) == {"sigma"} and not view.derived and step.k > 1:
        yield "it holds only if σ = 1", {"left": substitute(view.left, {Symbol("sigma"): S.One})}
    for total in atoms(view.left, Total):
        if total.summand.is_Symbol and _SHARES.fullmatch(vector_of(total.summand)):
            summed = {key: substitute(side, {total: S.One}) for key, side in sides.items()}
            yield f"it holds only if {shown(total)} = 1", summed
    loose = sorted({index_of(s) for side in sides.values() for s in loose_elements(side)})
    if len(loose) == 2:
        merged = {key: at_index(side, Symbol(loose[1]), loose[0]) for key, side in sides.items()}
        yield f"it holds only if {loose[0]} = {loose[1]}", merged
    if isinstance(view.left, sympy.Derivative) and view.basis:
        slope = sympy.Derivative(call(sympy.log, view.left.expr), *view.left.variables, evaluate=False)
        yield "it holds only for the logarithm", {"left": slope}


def _up_to_a_constant(step: Step, view: View, trial: Trial, edit: Edit | None) -> Iterator[_Sense]:
    """Constants are dropped from a likelihood without a word, but not miswritten."""
    is_kernel = step.chain.is_proportion or bool(view.letters & intent.CONSTANTS and step.functions)
    is_likelihood = any("'" not in name for name in step.functions) and not holds(step.head, sympy.Derivative)
    is_dropped = not edit or bool(view.basis) or edit.deleted is not None
    if not trial.varied and (is_kernel or (is_likelihood and is_dropped)):
        for varied in islice(step.variables(view), 2):
            for shifted in (False, True) if is_kernel else (step.is_logarithmic,):
                yield "it holds only up to a constant", {"varied": varied, "shifted": shifted}
