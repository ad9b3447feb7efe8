"""Every way in which a step might be right: its readings, its views of the context, and trials of each."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice, product
from typing import Any, NamedTuple

import sympy
from sympy import Expr, S, Symbol

from symbayes.algebra.build import substitute
from symbayes.algebra.contents import holds, symbols_of
from symbayes.algebra.quantities import Quantity, quantity
from symbayes.algebra.statistics import index_of
from symbayes.checker import intent
from symbayes.checker.chance import Dependence, chance_in, is_about_events, is_of_chance
from symbayes.checker.definitions import rewritten
from symbayes.checker.parts import atoms, names
from symbayes.checker.prose import is_of_an_mle
from symbayes.checker.samples import NUMERICAL
from symbayes.checker.sides import FAILURES
from symbayes.checker.step import Step
from symbayes.checker.trial import Trial
from symbayes.checker.views import Trust, View
from symbayes.numeric.quadrature import Budget

MOST_PAIRS = 24


class Attempt(NamedTuple):
    """`manner` says how the step holds, if it does. If not `enough`, it excuses without confirming."""

    trial: Trial
    manner: str = ""
    enough: bool = True


def readings(step: Step) -> Iterator[tuple[Expr, Expr, str]]:
    """The meanings of the two sides, the likeliest first, each with its proviso if it has one."""
    left, right = step.left, step.right
    yield left, right, ""
    if step.meanings:
        yield from ((*pair, "") for pair in step.meanings[1:])
        return
    if isinstance(left, Quantity) and isinstance(event := left.operands[0], sympy.Eq):
        small = Symbol(str(event.lhs).lower())
        if event.rhs.is_Symbol and small != event.rhs and holds(right, small):
            yield left, substitute(right, {small: event.rhs}), f"if {small} stands for {event.rhs}"
    pairs = product(*(step.language.meanings(side.text) for side in (step.before, step.side)))
    yield from ((a, b, "") for a, b in islice(pairs, MOST_PAIRS) if (a, b) != (left, right))
    if "log" in step.typed:
        for base in (2, 10):
            logs = {log: log / sympy.log(base) for log in atoms(sympy.Tuple(left, right), sympy.log)}
            yield substitute(left, logs), substitute(right, logs), ""


def views(step: Step, plain: View) -> Iterator[View]:
    """As it stands; as the solution of the equation above; with what we derive; with what was defined."""
    context, asked = step.context, plain
    yield plain
    if intent.is_name(plain.left) and step.k == 1 and step.side.sign == "=":
        with suppress(*FAILURES):
            yield from context.solutions(plain.left, plain.right)
        (name,) = symbols_of(plain.left)
        if name.name.endswith("hat"):
            parameter = substitute(plain.left, {name: Symbol(name.name.removesuffix("hat"))})
            trust = Trust.FULL if is_of_an_mle(step.chain.formula) else Trust.NONE
            asked = replace(plain, left=quantity("mle", parameter), trust=trust)
    derived = []
    for view in context.models.views(asked, independent="independent" in context.topics):
        derived.append(view)
        yield view
    for view in derived[:3]:
        yield from rewritten(view, context.lookup, context.trust)
    # What a model settles is not taken on the document's word, unless it follows from an earlier slip.
    is_asked = isinstance(plain.left, Quantity) and not is_about_events(plain.left)
    is_settled = is_asked and any(view.trust for view in derived)
    for rank, view in enumerate(rewritten(plain, context.lookup, context.trust)):
        if not is_settled or not context.faulty.isdisjoint(view.basis):
            yield view.resting_on(Trust.NONE) if is_settled else view
            derivable = context.models.views(view.resting_on(Trust.NONE), independent=True)
            yield from islice(derivable, 2 if rank < 3 else 0)


def _might_hold(view: View) -> bool:
    """A letter or an unknown function on one side only will not cancel, but for rare exceptions."""
    left, right = ({q.kind for q in asked if not is_of_chance(q)} for asked in view.quantities)
    return left == right and (holds(view.right, Quantity) or view.new_letters <= {*intent.CONSTANTS, "n"})


def is_worth_trying(step: Step, view: View) -> bool:
    """A view that cannot refute is tried only if it might confirm. Our own answers have no spare letters."""
    if view.solves or (view.derived and view.trust):
        return True
    is_ours = view.derived and isinstance(step.left, Quantity) and step.side.sign != "∝"
    is_plain = (
        is_ours and not holds(view.left, *NUMERICAL, sympy.Piecewise) and not holds(view.right, Quantity)
    )
    return _might_hold(view) and not (is_plain and names(view.left) - names(view.right) - {"n"})


def attempts(step: Step, view: View, budget: Budget) -> Iterator[Attempt]:
    def trial(**options: Any) -> Trial:
        sides = {"left": view.left, "right": view.right, "facts": view.facts}
        return Trial(**(sides | options), rounding=step.rounding(view), budget=budget)

    is_proportion, is_headed = step.side.sign == "∝", holds(step.head, Quantity)
    absorbs = view.letters & intent.CONSTANTS - names(view.left) or view.letters & {"const", "constant"}
    variables = (
        list(islice(dict.fromkeys(step.variables(view)), 6))
        if step.chain.is_proportion or (absorbs and is_headed)
        else []
    )
    if not (is_proportion and variables):
        yield Attempt(trial())
    for rank, varied in enumerate(variables):
        manner, is_meant = f"as a function of {', '.join(varied)}", is_headed or not rank
        if not is_proportion and not absorbs:
            yield Attempt(trial(varied=varied), "up to a constant factor", enough=False)
            break
        yield Attempt(trial(varied=varied), manner, is_meant)
        if absorbs or holds(view.left, sympy.log) or step.is_logarithmic:
            yield Attempt(trial(varied=varied, shifted=True), f"{manner}, up to an added constant", is_meant)
    if (integrals := view.open_integrals) and not holds(view.left, Quantity):
        (x,) = integrals[0].variables
        primitives = {integral: sympy.Integral(integral.function, (x, S.Half, x)) for integral in integrals}
        left, right = (substitute(side, primitives) for side in (view.left, view.right))
        yield Attempt(
            trial(left=left, right=right, varied=(x.name,), shifted=True), "up to an added constant"
        )
    asked = view.quantities[0] if names(view.left) else view.quantities[1]
    if any(map(is_of_chance, asked)) and not (view.basis and view.new_letters):
        varied = variables[0] if is_proportion and variables else ()
        yield Attempt(trial(varied=varied, dependence=Dependence.ANY), "for every distribution tried")
        is_said = "independent" in step.context.topics
        for dependence in _assumptions(view, is_said):
            yield Attempt(
                trial(varied=varied, dependence=dependence),
                f"if they are {dependence.value}",
                is_said and step.context.topics.grants_independence(),
            )


def _assumptions(view: View, is_independent: bool) -> tuple[Dependence, ...]:
    """Whoever writes a covariance into the answer has not assumed independence."""
    random = chance_in(view.left, view.right)
    is_several = len(random) > 1 or any(map(index_of, symbols_of(view.left)))
    has_covariance = any(q.kind == "Cov" for q in view.quantities[1]) and not is_independent
    if view.new_letters or has_covariance or not is_several:
        return ()
    return (Dependence.INDEPENDENT,) if any(random.values()) else (Dependence.INDEPENDENT, Dependence.ALIKE)
