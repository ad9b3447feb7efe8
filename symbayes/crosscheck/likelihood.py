"""The likelihood of a parameter, and what is defined through it."""

from __future__ import annotations

from collections.abc import Sequence, Set

from sympy import Symbol

from symbayes.algebra.contents import symbols_of
from symbayes.algebra.statistics import vector_of
from symbayes.crosscheck.law import Law, Reading, combined, exponential, reading
from symbayes.crosscheck.locations import maximum
from symbayes.crosscheck.outline import Outline, Statement
from symbayes.crosscheck.sites import Part, Site, merged, regions, release, sites
from symbayes.numeric import nodes
from symbayes.numeric.arithmetic import LOG_ZERO, Number
from symbayes.numeric.nodes import Value, Variable, substitute
from symbayes.numeric.points import Names
from symbayes.numeric.solving import derivative
from symbayes.numeric.translate import Translator
from symbayes.numeric.verdict import Unreliable

KINDS = ("likelihood", "loglikelihood", "score", "sufficient", "mle", "fisher", "jeffreys", "conjugate")


def data_of(outline: Outline, parameter: Symbol) -> tuple[list[Statement], Set[str]]:
    """The statements in the likelihood, and the stems of its data.

    The data are those of the parameter's descendants that are observed, or if none is, the last of them.
    """
    below = outline.descent({vector_of(parameter)})
    stems = {name for statement in below for name in statement.own}
    data = (stems & outline.observed) or stems.difference(*(statement.uses for statement in below))
    return [s for s in outline.ancestry(data) if s.own <= stems], data


class Likelihood:
    """The density of the data as a function of one parameter, the other symbols keeping their values.

    Variables between the parameter and the data are integrated out, unless they are among those `held`.
    """

    def __init__(self, outline: Outline, translate: Translator, parameter: Symbol, held: Set[str]) -> None:
        self.outline, self.parameter, self.arithmetic = outline, parameter, translate.arithmetic
        self.statements, self.data = data_of(outline, parameter)
        self.fixed = self.data | held
        self.value = translate(parameter)
        self.x = Variable(parameter.name, parameter in outline.model.facts.integers)
        self.translate = translate.given({})
        self.translate.assign(parameter.name, self.x)

    def log(self) -> tuple[Value, Sequence[Value]]:
        """As a node in `x`, with its edges."""
        translate = self.translate.given({})
        found: list[Site] = []
        for statement in self.statements:
            release(statement, translate, self.fixed, set())
            found += sites(statement, translate, has_parents=True)
        return Law(translate, found, {}).log_marginal(found, (), [self.x])

    def at_value(self, node: Value) -> Value:
        return substitute(node, {self.x: self.value})

    def answer(self, kind: str, hint: Number) -> Reading:
        if kind == "fisher":
            return self.information()
        if kind == "jeffreys":
            return combined(lambda information: information**0.5, self.information())
        log, edges = self.log()
        if kind == "mle":
            return maximum(self.arithmetic, nodes.choose(self._allowed(), log, LOG_ZERO), edges, self.x, hint)
        value = self.at_value(derivative(self.arithmetic, log, self.x) if kind == "score" else log)
        if kind == "likelihood":
            return reading(exponential(self.arithmetic, value))
        return Reading(value, max(abs(value), 1e-3))

    def _allowed(self) -> Value:
        """That the parameter meets the constraints, and lies in the support of its prior if it has one."""
        facts, translate = self.outline.model.facts, self.translate
        mine = (c for c in facts.conditions if self.parameter in symbols_of(c.expr))
        allowed = [translate.condition(c, Names().read(c.expr).indices) for c in mine]
        for statement in self.outline.statements:
            if self.parameter in statement.distribution.variables:
                allowed.append(nodes.connect("or", regions(statement.distribution, translate)))
        return nodes.connect("and", allowed)

    def information(self) -> Reading:
        """E[score²]. The scores of observations that are independent given the parameter are uncorrelated."""
        if any(statement.uses & other.own for statement in self.statements for other in self.statements):
            raise Unreliable(
                "the information is checked only where the data depend directly on the parameter"
            )
        parts = []
        for statement in self.statements:
            for times, row in statement.rows(self.translate, without=statement.own):
                single = statement._replace(plate=None)
                row = row.given({})
                release(single, row, set(), set())
                (site,) = sites(single, row, has_parents=True)
                log = (site.parts[0] if len(site.parts) == 1 else merged(row, site.parts)).integrand.log
                score = self.at_value(derivative(self.arithmetic, log, self.x))
                here = [Part(f.substitute({self.x: self.value}), points) for f, points in site.parts]
                found = Law(row, [Site(here, site.own, False)], {}).expectation(
                    nodes.power(self.arithmetic, score, 2)
                )
                parts.append(reading(times * found.value, found.doubt))
        return reading(sum(part.value for part in parts), max((part.doubt for part in parts), default=0))
