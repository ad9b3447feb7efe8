"""One integral of a derivation, and what its convergence means for the whole."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass

from sympy import Expr, S, Symbol, beta, betainc_regularized, gamma, uppergamma

from symbayes.algebra.build import call, quotient, substitute
from symbayes.algebra.conditions import Condition
from symbayes.algebra.contents import atoms, holds
from symbayes.algebra.facts import Facts
from symbayes.algebra.parts import FLAT_IN_PLACES, Part, Slice, fewest, slices
from symbayes.algebra.tidy import tidy
from symbayes.calculus.integrate import Divergent, Unsolved, Worked, integrate
from symbayes.calculus.special import incomplete_beta, upper_gamma
from symbayes.display.step import Line, say
from symbayes.display.tree import Across
from symbayes.errors import NoClosedForm
from symbayes.questions.working.boundaries import vanishing_factors
from symbayes.questions.working.scene import Scene, hulls


@dataclass(frozen=True)
class Integrator:
    """Integrates over x. What an integral needs of the parameters becomes a condition of the answer.

    The scene's other variables are still to be integrated over, and those that are `kept` are the
    arguments of a density. Neither kind can be restricted by a condition.
    """

    x: Symbol
    scene: Scene
    facts: Facts
    kept: Collection[Symbol] = ()

    def worked(self, stretch: Slice) -> Worked | None:
        """None where the stretch diverges, and a new condition of the answer rules it out."""
        work, (value, support, conditions) = self.scene.work, stretch
        facts = self.facts.given(*work.needs, *conditions)
        try:
            if support.discrete and support.lower == support.upper:
                return self._at_a_point(stretch, facts)
            worked = integrate(value, self.x, support, facts, fallback=work.fallback and work.patient)
        except Unsolved:
            # One wait for SymPy's integrator is all that the time limit allows.
            work.stuck, work.patient = True, work.patient and not work.fallback
            # It gets nowhere with the variable inside a gamma function.
            work.patient &= support.discrete or not any(holds(f, self.x) for f in atoms(value, gamma))
            if not (work.fallback and support.discrete and not any(end.is_infinite for end in support[:2])):
                raise
            for end in support[:2]:
                if holds(substitute(value, {self.x: end}), S.ComplexInfinity):
                    raise NoClosedForm(f"The term at {self.x} = {end} has no value.") from None
            # The variable may yet be given a value, which must not reach into the sum.
            index = work.fresh("k", "j", "m")
            total = Across(substitute(value, {self.x: index}), index, support).expr
            return Worked(total, lines=(Line(total),), preamble=(say("The sum below has no shorter form."),))
        except Divergent as reason:
            self._rule_out(fewest(conditions, self.facts.given(*work.needs)), reason)
            return None
        work.by_rules &= worked.by_rules
        work.known["tidied"] = worked.value
        for need in worked.needs:
            if not self._varying(need):
                self.scene.need(need)
            elif not self._fails_on_a_null_set(need, facts):
                self._require_throughout(need, stretch, facts)
        return worked

    def is_null(self, conditions: tuple[Condition, ...]) -> bool:
        """Whether the conditions pin down a continuous variable, as w >= 0 and w <= 0 do."""
        closed = [c for c in conditions if c.relation in ("=", ">=") and self._is_continuous(c)]
        there = self.facts.given(*conditions)
        return any(c.relation == "=" or there.nonnegative(-c.expr) for c in closed)

    def _is_continuous(self, condition: Condition) -> bool:
        """Whether its side takes each value with probability zero."""
        factors = (self._varying(Condition(u, "=")) for u in vanishing_factors(condition.expr))
        smooth = [
            any(not self.facts.is_integer(x) and not self._is_counted(x) for x in xs) for xs in factors if xs
        ]
        return bool(smooth) and all(smooth) and not holds(condition.expr, *FLAT_IN_PLACES)

    def _at_a_point(self, stretch: Slice, facts: Facts) -> Worked:
        point = stretch.support.lower
        value = substitute(stretch.value, {self.x: point})
        value = value if value.is_Rational else tidy(_elementary(value, facts), facts)
        if holds(value, S.NaN, S.ComplexInfinity):
            raise Divergent(f"There is no value at {self.x} = {point}, which has positive probability.")
        return Worked(value, lines=(Line(value, say("work it out")),))

    def _varying(self, condition: Condition) -> list[Symbol]:
        return [x for x in dict.fromkeys((*self.scene.variables, *self.kept)) if holds(condition.expr, x)]

    def _rule_out(self, conditions: tuple[Condition, ...], reason: Divergent) -> None:
        """The integral diverges under these conditions."""
        of_parameters = [c for c in conditions if not self._varying(c)]
        if not of_parameters:
            raise reason
        if len(conditions) > 1:
            raise NoClosedForm(f"{reason} This happens for some values of the parameters only.")
        self.scene.need(conditions[0].negated())

    def _fails_on_a_null_set(self, need: Condition, facts: Facts) -> bool:
        """As y² > 0 does, for a continuous y."""
        on_a_boundary = need.relation == "!=" or (need.relation == ">" and facts.nonnegative(need.expr))
        return on_a_boundary and self._is_continuous(need)

    def _is_counted(self, x: Symbol) -> bool:
        laws = (factor.distribution for factor in self.scene.factors)
        return any(x in law.variables and law.support.discrete for law in laws)

    def _require_throughout(self, need: Condition, stretch: Slice, facts: Facts) -> None:
        """An inner integral that diverges for some values of an outer variable must never meet them."""
        outer, broken = self._varying(need), need.negated()
        laws = [f.distribution for f in self.scene.factors if f.distribution.variable == outer[0]]
        if len(outer) == 1 and laws and len(laws[0].pieces) == 1 and outer[0] not in self.kept:
            try:
                integrate(stretch.value, self.x, stretch.support, facts.given(broken), fallback=False)
            except Divergent as reason:
                _, support = next(hulls(laws[0], self.scene.facts))
                failing = Part(S.One, (*stretch.conditions, broken))
                for _, _, conditions in slices(failing, outer[0], support, self.scene.facts, split=False):
                    self._rule_out(fewest(conditions, self.scene.facts), reason)
                return
        raise NoClosedForm(f"An inner integral converges only where {need.relational()}.")


def _elementary(value: Expr, facts: Facts) -> Expr:
    """The cdf of a count is an incomplete gamma or beta function, which at a small count is a short sum."""
    short = {f: upper_gamma(*f.args) for f in atoms(value, uppergamma)}
    for f in atoms(value, betainc_regularized):
        a, b, start, z = f.args
        if start == 0 and all(shape.is_Integer and shape.p > 0 for shape in (a, b)):
            short[f] = quotient(incomplete_beta(a, b, z, facts), call(beta, a, b))
    return substitute(value, short)
