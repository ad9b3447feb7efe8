"""Why two sides that differ may still be no mistake."""

from __future__ import annotations

import re
from collections.abc import Iterator, Set
from dataclasses import replace
from itertools import islice
from typing import Any

import sympy
from sympy import S, Symbol

from symbayes.algebra.conditions import nonnegative, positive
from symbayes.algebra.facts import Facts
from symbayes.algebra.quantities import Quantity
from symbayes.algebra.statistics import Statistic, index_of, vector_of
from symbayes.checker import intent
from symbayes.checker.chains import EITHER_SIGN
from symbayes.checker.definitions import CONSTANT
from symbayes.checker.diagnose import Edit, shown
from symbayes.checker.families import AGREED
from symbayes.checker.models import is_about_events, open_integrals
from symbayes.checker.sides import decimals, function_name, is_density, names
from symbayes.checker.step import Step
from symbayes.checker.trial import Result, Trial
from symbayes.checker.views import Trust, View
from symbayes.checker.worlds import MOMENTS, Dependence, is_of_chance
from symbayes.distributions import family as families
from symbayes.notation.vocabulary import GREEK

_APPROXIMATED = re.compile(r"(?i)(?<!\\)approx|central limit|CLT|simulat|estimat")
_FAMILY_AS_FACTOR = re.compile(r"(?<!\\)\b(?:Beta|Gamma)\b.*[)\]].*[^\s)\]]|[)\]].*(?<!\\)\b(?:Beta|Gamma)\b")


def comparable(step: Step, view: View, trial: Trial) -> tuple[Trust, str]:
    """What a mismatch would show, judged by what stands on each side; and if nothing, why."""
    if view.solves:
        return Trust.FULL, ""
    sizes = view.letters - names(sympy.Tuple(view.left, view.right))
    is_free = step.side.sign == "∝" or view.left.has(sympy.Derivative)
    left, right = ((names(side) | sizes) - {CONSTANT.name * is_free} for side in (view.left, view.right))
    points = names(sympy.Tuple(*step.left.operands)) if is_density(step.left) else set(trial.varied)
    if right - left:
        return Trust.NONE, f"nothing ties {_listed(right - left)} to the left side"
    if CONSTANT.name in left or open_integrals(view):
        return Trust.NONE, "a range or a constant is left open"
    if points and {name.lower() for name in points}.isdisjoint(name.lower() for name in right):
        return Trust.NONE, f"the right side does not hold {_listed(points)}"
    if _may_redefine(step, view):
        return Trust.NONE, "it may be a new definition"
    if trial.is_closed and not view.basis and step.figure(step.before) and step.figure(step.side):
        return Trust.NONE, "it equates two plain numbers, perhaps in different units"
    if not (trust := _of_quantities(step, view, trial)):
        return trust, "it needs a distribution or a function that is not stated close by"
    lost = left - right if names(view.right) else left
    if trial.is_closed or trial.varied or not lost or not trial.depends_on(lost):
        return trust, ""
    if not names(view.right):
        return Trust.NONE, "it is a condition, or uses values that are not stated close by"
    if view.derived:
        is_bare = isinstance(step.left, Quantity) or intent.is_name(step.left)
        lost = (lost & names(step.left) if is_bare else lost) - points
    elif not _may_have_values(step, view, lost):
        return Trust.WEAK, ""
    return (Trust.NONE, f"it may use a value of {_listed(lost)}") if lost else (trust, "")


def _listed(letters: Set[str]) -> str:
    return ", ".join(shown(Symbol(name)) for name in sorted(letters)[:4])


def _may_redefine(step: Step, view: View) -> bool:
    name = function_name(step.left)
    is_call = name is not None and "'" not in name and bool(names(step.left)) and view.trust is Trust.FULL
    is_restated = step.left in step.context.models.events and (
        isinstance(step.right, Quantity) or not names(step.right)
    )
    if intent.is_name(view.left) and not view.derived:
        return True
    return bool(view.basis) and (is_restated or (not view.derived and (intent.is_name(step.left) or is_call)))


def _of_quantities(step: Step, view: View, trial: Trial) -> Trust:
    """Different unknowns can be compared only as the moments, or events, of an unspecified distribution."""
    left, right = view.quantities
    if not all(map(names, left | right)) or (trial.dependence is None and any(map(is_of_chance, left))):
        return Trust.NONE
    if left == right:
        return Trust.FULL
    is_abstract = left and right and all(q.kind in MOMENTS or is_about_events(q) for q in left | right)
    laws = filter(None, map(step.context.models.law, names(view.left)))
    is_abstract = is_abstract and not any(
        index_of(s) for q in left if is_about_events(q) for s in q.free_symbols
    )
    if not is_abstract or view.basis or any(step.context.is_fresh(law.chain) for law in laws):
        return Trust.NONE
    return Trust.FULL if step.k > 1 and not any(map(is_about_events, left)) else Trust.WEAK


def _may_have_values(step: Step, view: View, lost: Set[str]) -> bool:
    """Letters that vanish may have been replaced: by new numbers, or by what they were said to be."""
    left, right = (
        {*map(abs, side.atoms(sympy.Rational)), *decimals(side)} for side in (view.left, view.right)
    )
    elements = {vector_of(s) for s in view.left.free_symbols if index_of(s)}
    is_decorated = any(name in elements or (len(name) > 1 and name not in GREEK) for name in lost)
    return (
        is_decorated
        or bool(right - left - {1, 2, S.Half})
        or any(step.context.lookup(Symbol(n)) for n in lost)
    )


def excuses(step: Step, view: View, trial: Trial, edit: Edit | None) -> Iterator[str]:
    """For a trial that has failed, the cheapest first."""
    yield from _in_the_text(step, view, edit)
    if view.derived:
        yield from _of_the_model(step, view, edit)
    for words, changes in _other_trials(step, view, trial, edit):
        if replace(trial, seen=[], **changes).run(patience=2) in (Result.HOLDS, Result.NEARLY):
            yield words


def _in_the_text(step: Step, view: View, edit: Edit | None) -> Iterator[str]:
    context = step.context
    if intent.is_denied(step.chain):
        yield "the text presents it as a mistake"
    if EITHER_SIGN in view.letters:
        yield "the signs may be meant the other way round"
    if (
        any(map(is_density, step.head.atoms(Quantity)))
        and not step.meanings
        and _FAMILY_AS_FACTOR.search(step.typed)
    ):
        yield "a family's name may stand for its density"
    found = map(families.find, re.findall(r"([A-Za-z]+)\W*\([^()]*[;|]", step.typed))
    named = {family.name for family in found if family and family.name != "F" and not view.derived}
    if named - AGREED or ("discrete" in context.topics and (named or view.derived)):
        yield "authors define this family in different ways"
    for constraint in context.constraints_on(names(step.left) | names(step.right)):
        if constraint not in view.basis and not view.solves:
            yield f"it may rest on the equation at line {constraint.sides[0].line}"
    is_factor = edit is not None and edit.name.startswith("the factor")
    if edit and is_factor and "unit" in context.topics and edit.parts[0].has(Statistic, sympy.Sum, Quantity):
        yield f"it holds only if {shown(edit.parts[0])} = 1"


def _of_the_model(step: Step, view: View, edit: Edit | None) -> Iterator[str]:
    models, formula, letters = step.context.models, step.chain.formula, names(step.left)
    for name in sorted(letters):
        if (law := models.law(name, models.posteriors)) and law.chain in step.context.faulty:
            yield f"it may follow from the posterior at line {law.chain.sides[0].line}"
    if step.meanings and any(law.chain in view.basis for law in models.posteriors.values()):
        yield "it may be given other data"
    if not step.meanings and not any(q.given for q in step.left.atoms(Quantity)):
        is_parameter = any(name[0].islower() and models.law(name) for name in letters)
        is_updated = is_parameter and "posterior" in step.context.topics and not (edit and names(step.right))
        if is_updated or any(models.law(name, models.posteriors) for name in letters):
            yield "it may be about the posterior"
    if (step.meanings or not names(step.right)) and _APPROXIMATED.search(
        formula.before[-400:] + formula.sentence
    ):
        yield "it may be an approximation"


def _other_trials(
    step: Step, view: View, trial: Trial, edit: Edit | None
) -> Iterator[tuple[str, dict[str, Any]]]:
    """Narrower senses in which the step may have been meant."""
    topics = step.context.topics
    if trial.is_closed:
        for scale in (100, S.One / 100) if "%" in step.typed else ():
            yield "it mixes percentages and proportions", {"left": view.left * scale}
        return
    both = sympy.Tuple(view.left, view.right)
    symbols = sorted((s for s in both.free_symbols if vector_of(s) in names(both)), key=str)
    data = [s for s in symbols if index_of(s) or s.name.lower() in ("x", "y", "z")]
    if "binary" in topics and data:
        binary = Facts(tuple(nonnegative(end) for s in data for end in (s, 1 - s)), frozenset(data))
        yield "it holds only for values of 0 and 1", {"facts": binary}
    for s in (s for s in symbols if s.name[0].isupper() and edit and "does not belong" in edit.name):
        yield (
            f"it holds only if {shown(s)} is 0 or 1",
            {"facts": Facts((nonnegative(s), nonnegative(1 - s)), frozenset({s}))},
        )
    if not view.derived:
        yield "it holds only for whole numbers", {"facts": view.facts.whole(*symbols)}
        yield "it holds only between 0 and 1", {"facts": Facts(tuple(positive(1 - s) for s in symbols))}
    for dependence in (Dependence.CENTRED, Dependence.DISJOINT, Dependence.BINARY):
        if trial.dependence and dependence.name.lower() in topics:
            yield f"it holds only if they are {dependence.value}", {"dependence": dependence}
    # Constants are dropped from a likelihood without a word, but not miswritten.
    is_kernel = step.is_of_a_kernel or bool(view.letters & intent.CONSTANTS and step.functions)
    is_likelihood = any("'" not in name for name in step.functions) and not step.head.has(sympy.Derivative)
    is_dropped = not edit or bool(view.basis) or "does not belong" in edit.name
    if not trial.varied and (is_kernel or (is_likelihood and is_dropped)):
        for varied in islice(step.variables(view), 2):
            for shifted in (False, True) if is_kernel else (step.is_logarithmic,):
                yield "it holds only up to a constant", {"varied": varied, "shifted": shifted}
