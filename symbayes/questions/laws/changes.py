"""Change of variable: solve g = y for one continuous variable, and multiply by the Jacobian."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import sympy
from sympy import Expr, S, Symbol

from symbayes.algebra.build import call, difference, product, substitute, sum_of
from symbayes.algebra.conditions import REALS, Condition
from symbayes.algebra.contents import holds, symbols_of
from symbayes.algebra.parts import Part, opened, overlaps, plain, undecided
from symbayes.algebra.solve import Case, isolate, isolate_all, root_of
from symbayes.algebra.tidy import tidy
from symbayes.calculus.derivative import derivative
from symbayes.display.step import Chain, Line, listed, say
from symbayes.display.tree import Across, Equation, Filled, Plus, Shown, dotted, times
from symbayes.distributions.distribution import Distribution, Piece
from symbayes.errors import Undefined
from symbayes.models.model import Factor
from symbayes.questions.integration.eliminate import average
from symbayes.questions.integration.integrals import Heading
from symbayes.questions.integration.phrases import lead_in, where
from symbayes.questions.laws.finite import tally
from symbayes.questions.laws.independence import is_counted
from symbayes.questions.working.boundaries import vanishing_factors
from symbayes.questions.working.scene import Scene


class NoDensity(Undefined):
    def __init__(self, target: Expr, reason: str) -> None:
        super().__init__(
            f"{target} has no density, since {reason} with positive probability. Ask for its cdf."
        )


class Root(NamedTuple):
    """A value of x at which g = y, where the conditions hold. `slope` is |dx/dy| there."""

    value: Expr
    slope: Expr
    conditions: Case


@dataclass(frozen=True)
class Change:
    """y takes the place of x, the last variable of `distribution`. `rest` is the scene without x."""

    x: Symbol
    y: Symbol
    roots: tuple[Root, ...]
    distribution: Distribution
    rest: Scene

    def terms(self, weights: Sequence[Part]) -> Iterator[tuple[Root, Expr, Part]]:
        """For each root and piece, the density before the change, and the weighted part after it."""
        facts, variables = self.rest.with_supports(self.rest.factors), self.distribution.variables
        for root in self.roots:
            for density, supports in self.distribution.pieces:
                inside = tuple(c for v, s in zip(variables, supports, strict=True) for c in s.conditions(v))
                for weight, case in weights:
                    value, moved = Part(product(weight, density), inside + case).substituted(
                        {self.x: root.value}
                    )
                    if (
                        left := undecided((plain(c, facts) for c in (*root.conditions, *moved)), facts)
                    ) is not None:
                        yield root, density, Part(product(value, root.slope), left)

    def parts(self, weights: Sequence[Part]) -> list[Part]:
        return [part for _, _, part in self.terms(weights)]


def smooth_pieces(target: Expr, scene: Scene) -> list[Expr]:
    """The formulas that a function of the variables takes between its kinks."""
    shift = sympy.Dummy()  # keeps a piece that is zero from being dropped
    pieces = opened(
        Part(sum_of(scene.written_out(target), shift)), scene.variables, scene.with_supports(scene.factors)
    )
    return [difference(value, shift) for value, _ in pieces]


def flat_pieces(target: Expr, scene: Scene) -> list[Expr]:
    """Those that depend on no continuous variable, and so put a mass at some points."""
    return [p for p in smooth_pieces(target, scene) if all(is_counted(x, scene) for x in scene.random(p))]


def change_of(target: Expr, y: Symbol, scene: Scene) -> Change | None:
    """Solve for the last variable that is no parent, and on which the target depends everywhere."""
    pieces, function = smooth_pieces(target, scene), scene.written_out(target)
    parents = {x for factor in scene.factors for x in scene.parents(factor)}
    for i, (distribution, _) in reversed(list(enumerate(scene.factors))):
        x = distribution.variables[-1]
        if x in parents or is_counted(x, scene) or not all(holds(piece, x) for piece in pieces):
            continue
        solved = isolate(Condition(difference(function, y), "="), x, scene.with_supports(scene.factors))
        if solved:
            rest = replace(
                scene, factors=(*scene.factors[:i], *_remains(distribution), *scene.factors[i + 1 :])
            )
            return Change(x, y, tuple(_roots(solved, x, y, target, rest)), distribution, rest)
    return None


def _remains(distribution: Distribution) -> list[Factor]:
    """The other variables of a joint density. That density and its region are in the parts already."""
    *others, _ = distribution.variables
    lines = tuple(REALS._replace(discrete=s.discrete) for s in distribution.pieces[0].supports[:-1])
    return [Factor(Distribution(tuple(others), (Piece(S.One, lines),), normalised=False))] if others else []


def _roots(solved: list[Case], x: Symbol, y: Symbol, target: Expr, rest: Scene) -> Iterator[Root]:
    for case in solved:
        root = root_of(case, x)
        equations = [c for c in (root[1] if root else case) if c.relation == "="]
        if root is None:
            _exclude([c for c in equations if not holds(c.expr, y)], target, rest)
        elif not any(_has_probability_zero(c, y, rest) for c in equations):
            facts = rest.with_supports(rest.factors).given(*root[1])
            for value, case in opened(Part(*root), [y], rest.facts):
                value = tidy(value, facts.given(*case))
                yield Root(value, tidy(call(sympy.Abs, derivative(value, y)), facts.given(*case)), case)


def _has_probability_zero(equation: Condition, y: Symbol, rest: Scene) -> bool:
    return holds(equation.expr, y) or not all(is_counted(v, rest) for v in rest.random(equation.expr))


def _exclude(equations: list[Condition], target: Expr, rest: Scene) -> None:
    """Under these equations the target is the same for every x, as aX is for a = 0."""
    counted = [
        [
            u
            for u in vanishing_factors(c.expr)
            if symbols_of(u) and all(is_counted(v, rest) for v in rest.random(u))
        ]
        for c in equations
    ]
    for gap in counted[0] if counted and all(counted) else ():
        if not rest.random(gap):
            rest.need(Condition(gap, "!="))
        elif (values := tally(gap, replace(rest, event=S.true))) is None or S.Zero in values:
            raise NoDensity(target, f"{gap} is 0")


def changed(change: Change, target: Symbol, weights: Sequence[Part]) -> list[Part]:
    """The density of the target, times the weights, with every other variable integrated out."""
    rest, terms = change.rest, list(change.terms(weights))
    _introduce(change, target, list(dict.fromkeys(root for root, _, _ in terms)))
    if not rest.factors:
        return _with_one_variable(change, terms)
    heading = Heading(None, say("substitute"), before=_formula(change))
    parts = [part for _, _, part in terms]
    return average(parts, rest, "p", change.y, [change.y], heading if heading.before else None)


def _introduce(change: Change, target: Symbol, roots: list[Root]) -> None:
    work = change.rest.work
    letters = {v: work.letter(v) for v in (*change.rest.variables, change.x)}
    values = dict.fromkeys(substitute(root.value, letters) for root in roots)
    slopes = dict.fromkeys(substitute(root.slope, letters) for root in roots)
    solutions = say(" or ".join(["{}"] * len(values)), *(Equation((letters[change.x], v)) for v in values))
    words = "Now {} where {}, and the Jacobian of this change of variable is {}."
    work.say(words, Equation((target, change.y)), solutions, listed(list(slopes)))


def _formula(change: Change) -> tuple[Line, ...]:
    """The convolution, or its like, for two independent variables."""
    rest, (root, *others) = change.rest, change.roots
    if (
        others
        or len(rest.variables) > 1
        or len(change.distribution.variables) > 1
        or rest.event is not S.true
    ):
        return ()
    (v,), letter = rest.variables, rest.work.letter(rest.variables[0])
    if v in change.distribution.letters or is_counted(v, rest):
        return ()
    value, slope = (substitute(e, {v: letter}) for e in root[:2])
    body = times(rest.label("pdf", v, letter), rest.label("pdf", change.x, value), slope)
    return (Line(Across(body, letter, REALS), say("convolution" if slope == 1 else "independence")),)


def _with_one_variable(change: Change, terms: list[tuple[Root, Expr, Part]]) -> list[Part]:
    """For each range of y, add the terms of the roots that lie in the support."""
    rest, y, work = change.rest, change.y, change.rest.work
    ranges = [
        (term, solved)
        for term in terms
        for solved in isolate_all(term[2].conditions, y, rest.facts) or [term[2].conditions]
    ]
    found = []
    for case, members in overlaps([solved for _, solved in ranges], rest.facts, continuous=True):
        chosen = [ranges[i][0] for i in members]
        total = tidy(sum_of(*(part.value for _, _, part in chosen)), rest.facts.given(*case))
        named: list[Shown] = [
            dotted(rest.label("pdf", change.x, root.value), root.slope) for root, _, _ in chosen
        ]
        filled = [dotted(Filled(f, ((change.x, root.value),)), root.slope) for root, f, _ in chosen]
        lines = (
            Line(Plus(tuple(named)), say("change of variable")),
            Line(Plus(tuple(filled)), say("substitute"), detail=True),
        )
        lead_in(work, where(case, rest.facts, work))
        work.write(Chain(rest.label("p", y), (*lines, Line(total, say("simplify")))))
        found.append(Part(total, case))
    return found
