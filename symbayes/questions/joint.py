"""Products of the model's densities, as functions of the unknowns, with the data put in."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import NamedTuple

import sympy
from sympy import Add, Basic, Expr, Mul, S, Symbol

from symbayes.algebra.build import substitute
from symbayes.algebra.conditions import Condition, Support, nonnegative, positive
from symbayes.algebra.facts import Facts
from symbayes.algebra.quantities import quantity
from symbayes.algebra.rational import linear_parts
from symbayes.algebra.ring import raised
from symbayes.algebra.solve import Case
from symbayes.algebra.statistics import Mean, Prod, Statistic, Total, index_of, vector_of
from symbayes.algebra.terms import Term
from symbayes.algebra.tidy import tidy
from symbayes.display.step import Line, say
from symbayes.display.tree import Equation, Shown
from symbayes.errors import NoClosedForm, Undefined
from symbayes.models.data import known_values
from symbayes.models.model import Factor, Plate
from symbayes.models.samples import collapse, for_all
from symbayes.questions.scene import Scene, Working, hulls
from symbayes.questions.statements import listed, whole


class Sheet(NamedTuple):
    """One summand of a joint density: its value where the conditions hold and each unknown is in its support."""

    value: Expr
    conditions: Case = ()
    supports: Mapping[Symbol, Support] = {}


def multiplied(joints: Iterable[list[Sheet]]) -> list[Sheet]:
    return [
        Sheet(
            Mul(*(sheet.value for sheet in choice)),
            tuple(c for sheet in choice for c in sheet.conditions),
            {x: support for sheet in choice for x, support in sheet.supports.items()},
        )
        for choice in product(*joints)
    ]


def sheets(factor: Factor, unknowns: Sequence[Symbol]) -> list[Sheet]:
    """One member of the factor. An end that moves with another unknown becomes a condition."""
    found = []
    distribution = factor.distribution
    for density, supports in distribution.pieces:
        conditions: list[Condition] = []
        own = {}
        for x, support in zip(distribution.variables, supports, strict=True):
            if x in unknowns:
                own[x] = loosened(support, unknowns, keep=distribution.variables if distribution.tied else ())
            if x not in unknowns or own[x] != support:
                several = len({piece.supports for piece in distribution.pieces}) > 1
                bounds = support.conditions(x, closed=x not in unknowns and not several)
                conditions += [
                    c
                    for c in bounds
                    if several or ((c.expr - x).has(*unknowns) and (c.expr + x).has(*unknowns))
                ]
        found.append(Sheet(density, tuple(conditions), own))
    return found


def loosened(support: Support, unknowns: Sequence[Symbol], keep: Sequence[Symbol] = ()) -> Support:
    moving = [u for u in unknowns if u not in keep]
    lower, upper = (
        side * S.Infinity if end.has(*moving) else end for side, end in zip((-1, 1), support[:2], strict=True)
    )
    return Support(lower, upper, support.discrete)


def kernel_of(value: Expr, unknowns: Sequence[Symbol], facts: Facts) -> Expr:
    """The factors that depend on the unknowns, with exponents added and collected."""
    kernel = Term.of(value, facts).split(*unknowns)[1]
    if S.Exp1 not in kernel.powers:
        return kernel.expr
    parts = linear_parts(kernel.powers[S.Exp1], *unknowns)
    exponent = Add(*(_coefficient(c, facts) * f for f, c in parts.items() if f != 1))
    return Mul(kernel.without(S.Exp1).expr, raised(S.Exp1, exponent))


def _coefficient(c: Expr, facts: Facts) -> Expr:
    """A sum of precisions is left a sum."""
    return Add(*(tidy(term, facts) for term in Add.make_args(sympy.expand_mul(c, deep=False))))


def as_written(value: Expr, unknowns: Sequence[Symbol]) -> Expr:
    """The factors that depend on the unknowns, untouched."""
    return Mul(*(factor for factor in Mul.make_args(value) if factor.has(*unknowns)))


def likelihood(
    member: list[Sheet],
    plate: Plate | None,
    left: Shown,
    unknowns: Sequence[Symbol],
    scene: Scene,
    facts: Facts,
    *,
    exact: bool,
) -> list[Sheet]:
    """The joint density of an observed factor, collapsed and with the data in. Unless `exact`, its kernel."""
    work, relation = scene.work, "=" if exact else "∝"
    if len({sheet.conditions for sheet in member}) == 1:
        member = [Sheet(Add(*(sheet.value for sheet in member)), member[0].conditions)]
    elif plate:
        raise NoClosedForm("The likelihood of a sample from a density in pieces does not collapse.")
    else:
        return [with_data(sheet, work) for sheet in member]
    ((density, conditions, _),) = member
    dropped = say("collect factors") if exact else say("drop factors free of {}", listed(unknowns))
    if plate is None:
        value = density if exact else kernel_of(density, unknowns, facts)
        lines = [
            Line(density, say("the model")),
            Line(value if exact else as_written(density, unknowns), dropped, relation),
        ]
    else:
        conditions = tuple(c for condition in conditions for c in for_all(condition, plate, unknowns, facts))
        value = collapse(density, plate, unknowns, facts)
        value = value if exact else kernel_of(value, unknowns, facts)
        lines = [
            Line(Prod(density, *plate), say("independence given {}", listed(unknowns))),
            Line(value, dropped, relation),
        ]
        if means := _as_means(value, scene):
            value = substitute(value, means)
            lines.append(Line(value, say("{}", Equation(next(iter(means.items()))))))
    sheet = with_data(Sheet(value, conditions), work)
    if sheet.value != value:
        lines.append(
            Line(
                sheet.value if exact else kernel_of(sheet.value, unknowns, facts),
                say("put in the data"),
                relation,
            )
        )
    if sheet.conditions:
        work.say("The likelihood is zero unless {}, and there", listed(sheet.conditions))
    else:
        work.say("The likelihood is")
    work.chain(left, *lines)
    return [sheet]


def _as_means(value: Expr, scene: Scene) -> dict[Expr, Expr]:
    """n ȳ for Σy, unless the user spoke of the sum, or other statistics stand beside it."""
    statistics = value.atoms(Statistic) - value.atoms(Prod)
    if len(statistics) != 1 or any(isinstance(s, Total) for s in scene.work.model.observed):
        return {}
    (statistic,) = statistics
    plain = isinstance(statistic, Total) and statistic.summand.is_Symbol and index_of(statistic.summand)
    if not plain or vector_of(statistic.summand) in scene.work.model.data:
        return {}
    return {statistic: statistic.size * Mean(*statistic.args)}


def data_for(exprs: Iterable[Basic], work: Working) -> dict[Basic, Basic]:
    """What the observations of the given variables fix in these expressions."""
    everything = sympy.Tuple(*exprs)
    values: dict[Basic, Basic] = dict(known_values(everything, work.model))
    values |= {x: v for x, v in work.observed.items() if everything.has(x)}
    return {
        old: new
        for old, new in values.items()
        if not any(vector_of(s) in work.hidden for s in old.free_symbols)
    }


def with_data(sheet: Sheet, work: Working) -> Sheet:
    values = data_for((sheet.value, *(c.expr for c in sheet.conditions)), work)
    conditions = tuple(c.substituted(values) for c in sheet.conditions)
    return Sheet(substitute(sheet.value, values), conditions, sheet.supports)


def given_facts(factors: Iterable[Factor], unknowns: Sequence[Symbol], scene: Scene) -> Facts:
    """What is known of given variables from their supports. Data outside them are impossible."""
    facts, work = scene.stated, scene.work
    for factor in factors:
        for x, support in hulls(factor.distribution, facts):
            if x not in unknowns:
                if support.discrete and scene.facts.is_integer(support.lower):
                    facts = facts.whole(x)
                facts = facts.given(*loosened(support, unknowns).conditions(x))
    for stated, value in {**work.model.observed, **work.observed}.items():
        gaps = (
            [stated, stated.size - stated]
            if isinstance(stated, Total)
            else [stated, 1 - stated]
            if isinstance(stated, Mean)
            else [stated]
        )
        for gap in gaps:
            condition = next((c for c in (positive(gap), nonnegative(gap)) if facts.decide(c)), None)
            moved = condition and condition.substituted({stated: value})
            if moved and moved.expr.free_symbols:
                facts = facts.given(moved)
            elif moved and facts.closed().decide(nonnegative(moved.expr)) is False:
                raise Undefined(f"The data are impossible: {stated} cannot be {value} in this model.")
        if value.is_Symbol and facts.is_integer(stated):
            facts = facts.whole(value)
    return facts


def label(factor: Factor, scene: Scene) -> Expr:
    """p(y | θ)."""
    subjects = dict.fromkeys(
        Symbol(vector_of(x)) if factor.plate or factor.distribution.tied else x
        for x in factor.distribution.variables
    )
    return quantity("p", *subjects, given=dict.fromkeys(whole(x) for x in scene.parents(factor)))
