"""Answers that are about the shape of the likelihood rather than a number: sufficiency and conjugacy."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from random import Random

from symbayes.algebra.quantities import Quantity, quantity
from symbayes.algebra.statistics import vector_of
from symbayes.crosscheck.claims import Claim, Density
from symbayes.crosscheck.definitions import Definitions
from symbayes.crosscheck.likelihood import data_of
from symbayes.crosscheck.setting import Setting
from symbayes.numeric import nodes
from symbayes.numeric.arithmetic import NOTHING, Number, floats, precise
from symbayes.numeric.equivalence import relative_error
from symbayes.numeric.nodes import Node, Variable, substitute
from symbayes.numeric.points import Frame
from symbayes.numeric.quadrature import Effort
from symbayes.numeric.summaries import matching
from symbayes.numeric.verdict import Comparison, Unreliable
from symbayes.numeric.walk import Assignment, Style

KINDS = ("sufficient", "conjugate")


class Structure:
    def __init__(self, setting: Setting, question: Quantity, claim: Claim) -> None:
        self.setting, self.question, self.claim, self.rng = setting, question, claim, Random(0)
        self.definitions = Definitions(setting.outline, setting.data, Effort(floats(), 1e-11))
        self.frame: Frame = setting.frame(4)
        self.parameters = self._variables({vector_of(x) for x in question.operands})

    def comparisons(self) -> Iterator[Comparison]:
        for style in (Style.EASY, Style.MIXED, Style.MIXED):
            if (values := self.frame.draw(self.rng, style)) is None:
                raise Unreliable("no point was found at which the assumptions hold")
            test, state = (
                self._conjugate if isinstance(self.claim, Density) else self._sufficient,
                self.rng.getstate(),
            )
            if not (found := test(values)).agrees:
                self.definitions = Definitions(
                    self.setting.outline, self.setting.data, Effort(precise(30), 1e-12)
                )
                self.rng.setstate(state)
                found = test(values)
            yield found

    def _variables(self, stems: set[str]) -> list[Variable]:
        return self.frame.variables_in(
            {n: v for n, v in self.frame.values.items() if n.partition("[")[0] in stems}
        )

    def _moved(self, values: Assignment, moving: Sequence[Variable], style: Style) -> Assignment:
        if (found := self.frame.moved(self.rng, values, moving, style=style)) is None:
            raise Unreliable("too few points were found at which the assumptions hold")
        return found

    def _log_likelihood(self, values: Assignment) -> Number:
        question = quantity("loglikelihood", *self.question.operands)
        return max(self.definitions.evaluate(question, self.frame.point(values))[0].value, NOTHING)

    def _comparison(self, values: Assignment, expected: Number, claimed: Number, error: float) -> Comparison:
        if expected != expected or claimed != claimed:
            raise Unreliable("the likelihood has no value at a point that was tried")
        point = self.setting.shown(self.frame.point(values))
        return Comparison(point, float(expected), float(claimed), error, error <= 1e-9)

    def _sufficient(self, values: Assignment) -> Comparison:
        """Two samples with the same statistics have proportional likelihoods."""
        assert not isinstance(self.claim, Density)
        data = self._variables(set(data_of(self.setting.outline, self.question.operands[0])[1]))
        others = {x: v for x, v in values.items() if x not in data}
        statistics = [substitute(self.frame.translate(expr), others) for expr in self.claim.exprs]
        equations = [nodes.subtract(s, substitute(s, values)) for s in statistics if isinstance(s, Node)]
        conditions = nodes.conjuncts(substitute(nodes.connect("and", self.frame.conditions), others))
        limits = [c for c in conditions if isinstance(c, Node)]
        starts = (self._moved(values, data, Style.MIXED) if data else values for _ in range(8))
        twin = next((s | m for s in starts if (m := matching(equations, limits, s)) is not None), None)
        if twin is None or not data:
            raise Unreliable("no second sample was found with the same statistics")
        gaps = []
        for source, style in ((values, Style.EASY), (values, Style.NEAR), (twin, Style.NEAR)):
            theta = {
                x: v for x, v in self._moved(source, self.parameters, style).items() if x in self.parameters
            }
            gaps.append(self._log_likelihood(values | theta) - self._log_likelihood(twin | theta))
        worst = max(gaps, key=lambda gap: abs(gap - gaps[0]))
        return self._comparison(values, gaps[0], worst, float(min(1, abs(worst - gaps[0]))))

    def _conjugate(self, values: Assignment) -> Comparison:
        """The log likelihood is a constant plus a combination of differences of the family's log kernels."""
        assert isinstance(self.claim, Density)
        answer, model = self.claim.answer, {n for s in self.setting.statements for n in s.names.stems()}
        hyperparameters = self._variables(self.claim.names.stems() - model)
        members = [values, *(self._moved(values, hyperparameters, Style.EASY) for _ in hyperparameters)]
        draws = [self._moved(values, self.parameters, Style.MIXED) for _ in range(len(members) + 5)]
        thetas = [{x: draw[x] for x in self.parameters} for draw in draws]

        def log_kernel(member: Assignment) -> Number:
            translate = self.definitions.at(self.frame.point(member))
            named = {
                x.name: translate(y)
                for x, y in zip(answer.variables, self.question.operands, strict=False)
                if y.name in translate.values
            }
            return translate.given(named).log(answer.formula)

        kernels = [[log_kernel(member | theta) for theta in thetas] for member in members]
        basis = [[a - b for a, b in zip(kernel, kernels[0], strict=True)] for kernel in kernels[1:]]
        target = [self._log_likelihood(values | theta) for theta in thetas]
        miss = _residual(target, [[1 + 0 * t for t in target], *basis])
        worst = max(range(len(miss)), key=lambda k: abs(miss[k]))
        fitted = target[worst] - miss[worst]
        return self._comparison(
            values | thetas[worst], target[worst], fitted, relative_error(target[worst], fitted)
        )


def _residual(vector: list[Number], basis: list[list[Number]]) -> list[Number]:
    """What is left of the vector after projecting out the basis, by Gram-Schmidt."""
    if not basis:
        return vector
    first, *rest = basis
    norm = sum(a * a for a in first)

    def without(other: list[Number]) -> list[Number]:
        share = sum(a * b for a, b in zip(first, other, strict=True)) / norm if norm > 1e-20 else 0
        return [b - share * a for a, b in zip(first, other, strict=True)]

    return _residual(without(vector), list(map(without, rest)))
