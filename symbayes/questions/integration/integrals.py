"""Integrals and sums over stretches of one variable, written down as a lecturer would."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import dropwhile
from typing import Literal, NamedTuple

from sympy import Expr, S, Symbol

from symbayes.algebra.build import substitute, sum_of
from symbayes.algebra.contents import holds
from symbayes.algebra.facts import Facts
from symbayes.algebra.parts import Part, Slice, overlaps
from symbayes.algebra.solve import Case
from symbayes.algebra.tidy import tidy
from symbayes.calculus.integrate import Divergent, Worked
from symbayes.display.step import Chain, Display, Line, Prose, say
from symbayes.display.tree import Across, Equation, Filled, Plus, Shown, Times, dotted, times
from symbayes.questions.integration.convergence import Integrator
from symbayes.questions.integration.phrases import lead_in, where, withdrawn
from symbayes.questions.working.scene import Scene, Working

MOST_TERMS_SHOWN = 12
MOST_INTEGRALS_SHOWN = 6


class Heading(NamedTuple):
    """What an integral is equal to, and why. The lines `before` stand between the two."""

    left: Shown
    reason: Prose = say("definition")
    relation: Literal["=", "∝"] = "="
    before: tuple[Line, ...] = ()

    def leading_to(self, shown: Shown) -> tuple[Line, ...]:
        return (*self.before, Line(shown, self.reason, self.relation))


class Integral(NamedTuple):
    """A stretch, whose value may be known as a `function` times a `density` that has a `label`, p(x).

    It is `whole` where the function is constant and the stretch is the density's whole support.
    """

    stretch: Slice
    function: Expr | None = None
    density: Expr = S.One
    label: Expr | None = None
    whole: bool = False

    @property
    def at_a_point(self) -> bool:
        return self.stretch.support.discrete and self.stretch.support.lower == self.stretch.support.upper

    def shown(self, x: Symbol, *, labelled: bool = False) -> Shown:
        value, support, _ = self.stretch
        if self.at_a_point:
            factors = [value] if self.function is None else [self.function, self.density]
            return dotted(*(Filled(f, ((x, support.lower),)) if holds(f, x) else f for f in factors))
        if self.function is None:
            return Across(value, x, support)
        if labelled:
            return Across(times(self.function, self.label), x, support)
        return Across(dotted(self.function, self.density), x, support)


def over(
    stretches: list[Slice], x: Symbol, scene: Scene, facts: Facts, heading: Heading | None
) -> list[Part]:
    """The integral or sum on each stretch, and their total under the heading."""
    letter = scene.work.letter(x)
    integrals = [Integral(s._replace(value=substitute(s.value, {x: letter}))) for s in stretches]
    return written(integrals, Integrator(letter, scene, facts), heading)


def written(integrals: Sequence[Integral], integrator: Integrator, heading: Heading | None) -> list[Part]:
    """`over`, for integrals that are already in the letter of their variable."""
    work, x = integrator.scene.work, integrator.x
    integrals = [integral for integral in integrals if not integrator.is_null(integral.stretch.conditions)]
    stretches = [integral.stretch for integral in integrals]
    work.may_jump |= any(
        s.support.discrete or any(c.relation == "=" for c in s.conditions) for s in stretches
    )
    if len(integrals) == 1 and not integrals[0].stretch.conditions:
        work.shown_facts &= integrator.facts.without(x).within(x, integrals[0].stretch.support)
    page = _Page(work, x, integrator.facts, withdrawn(work))
    for integral in integrals:
        page.work_out(integral, integrator)
    if page.divergent:
        raise page.divergence(heading)
    parts = [Part(worked.value, integral.stretch.conditions) for integral, worked in page.done]
    if heading is None:
        page.write_apart(range(len(parts)), (), page.opening)
    elif any(part.conditions for part in parts):
        page.write_by_cases(heading)
    else:
        return [Part(page.write_total(heading, range(len(parts))))]
    return parts


@dataclass
class _Page:
    """Integrals that have been worked, and are yet to be written. `opening` is the caller's lead-in."""

    work: Working
    x: Symbol
    facts: Facts
    opening: list[Prose]
    done: list[tuple[Integral, Worked]] = field(default_factory=list)
    divergent: list[tuple[Integral, Divergent]] = field(default_factory=list)
    seen: set[int] = field(default_factory=set)

    def work_out(self, integral: Integral, integrator: Integrator) -> None:
        if integral.whole:
            total = Line(integral.function, say("the total probability is 1"))
            self.done.append((integral, Worked(integral.function, lines=(total,))))
            return
        try:
            if worked := integrator.worked(integral.stretch):
                self.done.append((integral, worked))
        except Divergent as reason:
            self.divergent.append((integral, reason))

    def divergence(self, heading: Heading | None) -> Divergent:
        """Stretches that diverge with opposite signs leave no value at all."""
        (integral, reason), *others = self.divergent
        if heading and not others and not self.done:
            lead_in(self.work, where(integral.stretch.conditions, self.facts, self.work), *self.opening)
            self.work.chain(heading.left, *heading.leading_to(integral.shown(self.x)))
        if opposite := next((other for _, other in others if other.sign != reason.sign), None):
            return Divergent(f"{reason} {opposite}")
        return reason

    def _clauses(self) -> list[Prose]:
        """Take from the opening what applies to every part: "With X held fixed," but not "The mean is"."""
        clauses = [phrase for phrase in self.opening if phrase.template.endswith(",")]
        self.opening = [phrase for phrase in self.opening if phrase not in clauses]
        return clauses

    def write_by_cases(self, heading: Heading) -> None:
        """The total for each range of the letters on which the stretches depend."""
        cases = [integral.stretch.conditions for integral, _ in self.done]
        if len(cases) > MOST_TERMS_SHOWN or (len(cases) > 1 and not self._unseen(range(len(cases)))):
            self.write_apart(range(len(cases)), (), [])
            return
        found = overlaps(cases, self.facts.given(*self.work.needs), continuous=not self.work.may_jump)
        if len(found) > 1:
            lead_in(self.work, *self._clauses(), say("The range of {} differs from case to case.", self.x))
        for case, members in found:
            self.write_total(heading, members, case)

    def write_total(self, heading: Heading, members: Sequence[int], case: Case = ()) -> Expr:
        phrases = [where(case, self.facts, self.work), *self._clauses()]
        opening, self.opening = self.opening, []
        if len(members) == 1 and members[0] not in self.seen:
            return self._write_alone(heading, members[0], [*phrases, *opening])
        if self._unseen(members):
            self.write_apart(members, case, phrases)
            phrases = [say("So")]
        shown = [self.done[i][0].shown(self.x) for i in members]
        values = [self.done[i][1].value for i in members]
        total = tidy(sum_of(*values), self.facts.given(*self.work.needs, *case))
        lines = list(heading.before)
        if not members:
            lines.append(Line(total, say("no value qualifies")))
        elif len(members) > MOST_TERMS_SHOWN:
            lines.append(Line(total, say("add the {} terms", S(len(members))), heading.relation))
        else:
            lines = [*heading.leading_to(Plus(tuple(shown)))]
            if any(isinstance(term, Across) for term in shown):
                lines.append(Line(Plus(tuple(values)), say("as found above")))
            lines.append(Line(total, say("add")))
        lead_in(self.work, *phrases, *opening)
        self.work.write(Chain(heading.left, tuple(lines)))
        return total

    def _write_alone(self, heading: Heading, i: int, phrases: list[Prose | None]) -> Expr:
        """One chain, from the heading to the value. What repeats the last such chain is skipped."""
        integral, worked = self.done[i]
        self.seen.add(i)
        closed = tuple(dropwhile(_is_open, worked.lines))
        reasons = [line.reason for line in worked.lines[: len(worked.lines) - len(closed) + 1]]
        moves = [reason and reason.template.partition(",")[0] for reason in reasons]
        pattern = integral.density, integral.stretch.support, worked.preamble, moves
        repeats = integral.function is not None and self.work.known.get("pattern") == pattern
        self.work.known["pattern"] = pattern
        if repeats and len(reasons) > 1 and not heading.before:
            lead_in(self.work, say("In the same way,"), *phrases)
            self.work.write(Chain(heading.left, closed))
            return worked.value
        labelled = _shows_the_density(worked.lines[0], self.x) and _is_displayed(integral.label, self.work)
        shown = integral.shown(self.x, labelled=labelled)
        self.work.write(*worked.preamble)
        lead_in(self.work, say("Then") if worked.preamble or heading.before else None, *phrases)
        self.work.write(Chain(heading.left, (*heading.leading_to(shown), *worked.lines)))
        return worked.value

    def write_apart(self, members: Sequence[int], case: Case, phrases: Sequence[Prose | None]) -> None:
        """Each integral that has not been seen, as a chain of its own."""
        unseen = self._unseen(members)
        self.seen.update(unseen)
        if len(unseen) > MOST_INTEGRALS_SHOWN:
            phrases, unseen = [*phrases, say("The first of {} like parts is", S(len(unseen)))], unseen[:1]
        elif len(members) > 1:
            phrases = [*phrases, say("Part by part,")]
        self.work.write(*(step for i in unseen for step in self.done[i][1].preamble))
        for integral, worked in (self.done[i] for i in unseen):
            limits = None if case else where(integral.stretch.conditions, self.facts, self.work)
            lead_in(self.work, *phrases, limits)
            self.work.write(Chain(integral.shown(self.x), worked.lines))
            phrases = []

    def _unseen(self, members: Sequence[int]) -> list[int]:
        return [i for i in members if i not in self.seen and not self.done[i][0].at_a_point]


def _is_displayed(label: Expr | None, work: Working) -> bool:
    displays = (step.statements[0] for step in work.steps if isinstance(step, Display))
    return any(isinstance(statement, Equation) and statement.sides[0] == label for statement in displays)


def _integrals_in(shown: Shown) -> list[Across]:
    if isinstance(shown, Times | Plus):
        inside = shown.factors if isinstance(shown, Times) else shown.terms
        return [integral for part in inside for integral in _integrals_in(part)]
    return [shown] if isinstance(shown, Across) else []


def _is_open(line: Line) -> bool:
    return bool(_integrals_in(line.right))


def _shows_the_density(line: Line, x: Symbol) -> bool:
    """Whether the line writes the integrand out, so that the one above it can say p(x)."""
    found = _integrals_in(line.right)
    return len(found) == 1 and found[0].variable == x and not found[0].support.discrete
