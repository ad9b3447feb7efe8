"""What a mismatch between two sides would show.

It shows nothing where the step brings in or loses a letter, and so may use a fact that we have not read. It
shows a mistake where the whole step is understood and leans on nothing doubtful. In between, a mistake needs
positive evidence: that a single edit, of the kind that people slip into, mends it.
"""

from __future__ import annotations

from collections.abc import Set

import sympy
from sympy import S, Symbol, Tuple

from symbayes.algebra.contents import holds, symbols_of
from symbayes.algebra.quantities import Quantity
from symbayes.algebra.statistics import index_of, vector_of
from symbayes.checker import intent
from symbayes.checker.chance import MOMENTS, chance_in, is_about_events, is_of_chance
from symbayes.checker.definitions import CONSTANT
from symbayes.checker.diagnose import Edit, shown
from symbayes.checker.parts import atoms, decimals, function_name, is_density, names, ordered
from symbayes.checker.prose import is_supposed
from symbayes.checker.step import Step
from symbayes.checker.trial import Trial
from symbayes.checker.views import Trust, View
from symbayes.notation.vocabulary import GREEK


def weight(step: Step, view: View, trial: Trial) -> tuple[Trust, str]:
    """Of a trial that has failed; and if it has none, why."""
    if view.solves:
        return Trust.FULL, ""
    left, right = _letters(step, view)
    if why := _incomparable(step, view, trial, left, right):
        return Trust.NONE, why
    lost = left - right if names(view.right) else left
    is_lost = not trial.is_closed and not trial.varied and bool(lost) and trial.depends_on(lost)
    # Under ∝ letters go with the constant, but numbers do not come.
    if trial.varied and lost and _has_new_numbers(view):
        return Trust.NONE, f"it may use a value of {_listed(lost)}"
    if is_lost and not names(view.right):
        return Trust.NONE, "it is a condition, or uses values that are not stated close by"
    if is_lost and (valued := _may_have_values(step, view, lost)):
        return Trust.NONE, f"it may use a value of {_listed(valued)}"
    is_sure = _is_understood(step, view, trial) and (view.derived or not is_lost)
    return Trust.FULL if is_sure else Trust.WEAK, ""


def is_a_result(step: Step, view: View, trial: Trial) -> bool:
    """Whether the step is offered as worked out, whatever its form: a root, an estimate, values put in."""
    if view.derived:
        return intent.is_name(step.left) and names(view.left) == names(view.right)
    are_just_given = len(view.basis) > 1 and _are_at_hand(step, view, 0)
    is_evaluated = trial.is_closed and are_just_given and not is_supposed(step.chain.formula)
    return view.solves or (is_evaluated and not step.chain.solving and bool(step.figure(step.side)))


def _are_at_hand(step: Step, view: View, between: int) -> bool:
    """Whether at most so many other chains stand among or after those on which the view rests."""
    context = step.context
    places = (context.place[chain] for chain in view.basis)
    return all(k < context.given or context.at - k <= len(view.basis) + between for k in places)


def is_a_slip(edit: Edit | None, view: View) -> bool:
    """An edit of an unknown function may be a fact about it, as may the loss or exchange of a variable."""
    left, right = view.quantities
    if edit is None or any(map(function_name, edit.parts)):
        return False
    if left == right or not edit.may_be_a_fact:
        return True
    return not holds(Tuple(*edit.parts), Quantity) and names(*edit.parts).isdisjoint(
        chance_in(view.left, view.right)
    )


def _is_understood(step: Step, view: View, trial: Trial) -> bool:
    context = step.context
    is_varied_by_guess = bool(trial.varied) and step.language.values[0] is None
    if view.atoms(Quantity) or is_varied_by_guess or step.chain in context.faulty or not step.is_legible:
        return False
    if not view.basis:
        return True
    if view.derived:
        # The limits that an author puts on an integral of cases may be those of one case only.
        has_cases = any(holds(integral, sympy.Piecewise) for integral in atoms(view.left, sympy.Integral))
        asked = {*atoms(step.left, Quantity), *atoms(step.right, Quantity)}
        is_asked = asked <= {step.left} or all(map(is_about_events, asked))
        return is_asked and not has_cases and _are_at_hand(step, view, 12)
    if trial.is_closed:
        # Letters are reused, so their values must be at hand, or show on the right.
        values = (d.value for s in ordered(step.left) for d in context.lookup(s) if d.chain in view.basis)
        return _are_at_hand(step, view, 2) or any(v != 1 and holds(step.right, v) for v in values)
    return not _restates(step, view) and _are_at_hand(step, view, 2)


def _restates(step: Step, view: View) -> bool:
    """Whether the view rests on an earlier equation for this very left side."""
    return any(d.subject == step.left and d.chain in view.basis for d in step.context.lookup(step.left))


def _letters(step: Step, view: View) -> tuple[Set[str], Set[str]]:
    """Of each side. The size of a sample belongs to both, and an open factor to neither where it is free."""
    sizes = view.letters - names(view.left, view.right)
    ignored = {CONSTANT.name} if step.side.sign == "∝" or holds(view.left, sympy.Derivative) else set()
    return (names(view.left) | sizes) - ignored, (names(view.right) | sizes) - ignored


def _points(step: Step, trial: Trial) -> Set[str]:
    return names(*step.left.operands) if is_density(step.left) else set(trial.varied)


def _incomparable(step: Step, view: View, trial: Trial, left: Set[str], right: Set[str]) -> str | None:
    points = _points(step, trial)
    if new := right - left - (view.conditioned if trial.dependence else set()):
        return f"nothing ties {_listed(new)} to the left side"
    if CONSTANT.name in left or view.open_integrals:
        return "a range or a constant is left open"
    if points and {name.lower() for name in points}.isdisjoint(name.lower() for name in right):
        return f"the right side does not hold {_listed(points)}"
    if _may_redefine(step, view):
        return "it may be a new definition"
    if trial.is_closed and not view.basis and step.figure(step.before) and step.figure(step.side):
        return "it equates two plain numbers, perhaps in different units"
    if not _quantities_compare(step, view, trial):
        return "it needs a distribution or a function that is not stated close by"
    return None


def _may_redefine(step: Step, view: View) -> bool:
    if not view.derived and intent.is_name(view.left):
        return True
    if not view.basis:
        return False
    if not view.derived and not names(step.right) and _restates(step, view):
        return True
    is_restated = step.head in step.context.models.events
    name = function_name(step.left)
    is_logarithm = name in ("ell", "l") and view.trust is Trust.WEAK
    is_call = name is not None and "'" not in name and bool(names(step.left)) and not is_logarithm
    return is_restated or (not view.derived and (intent.is_name(step.left) or is_call))


def _quantities_compare(step: Step, view: View, trial: Trial) -> bool:
    """Different unknowns can be compared only as the moments, or events, of an unspecified distribution."""
    left, right = view.quantities
    if not all(map(names, left | right)) or (trial.dependence is None and any(map(is_of_chance, left))):
        return False
    if left == right:
        return True
    if not left or not right or view.derived or not {*atoms(step.left, Quantity)} <= left:
        return False
    is_abstract = all(q.kind in MOMENTS or is_about_events(q) for q in left | right)
    is_indexed = any(index_of(s) for q in left if is_about_events(q) for s in symbols_of(q))
    laws = filter(None, map(step.context.models.law, names(view.left)))
    return is_abstract and not is_indexed and not any(step.context.is_fresh(law.chain) for law in laws)


def _may_have_values(step: Step, view: View, lost: Set[str]) -> Set[str]:
    """Letters that vanish may have been replaced: by new numbers, or by what they were said to be."""
    has_new_numbers = _has_new_numbers(view)
    if view.derived:
        # What we derived may hold parameters that the author's own left side does not.
        is_bare = isinstance(step.left, Quantity) or intent.is_name(step.left)
        own = lost & names(step.left) if is_bare and not has_new_numbers else lost
        return own - (names(*step.left.operands) if is_density(step.left) else set())
    elements = {vector_of(s) for s in symbols_of(view.left) if index_of(s)}
    is_decorated = any(name in elements or (len(name) > 1 and name not in GREEK) for name in lost)
    is_defined = any(step.context.lookup(Symbol(name)) for name in lost)
    return lost if is_decorated or has_new_numbers or is_defined else set()


def _has_new_numbers(view: View) -> bool:
    left, right = (
        {*map(abs, atoms(side, sympy.Rational)), *decimals(side)} for side in (view.left, view.right)
    )
    return bool(right - left - {1, 2, S.Half})


def _listed(letters: Set[str]) -> str:
    return ", ".join(shown(Symbol(name)) for name in sorted(letters)[:4])
