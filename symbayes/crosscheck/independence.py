"""Whether variables are independent: their joint cdf is then the product of their own, everywhere."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import islice, product
from random import Random
from typing import NamedTuple

from symbayes.algebra.quantities import Quantity
from symbayes.crosscheck.definitions import Definitions
from symbayes.crosscheck.locations import quantile
from symbayes.crosscheck.outline import is_event
from symbayes.crosscheck.setting import Setting
from symbayes.crosscheck.trial import efforts
from symbayes.numeric import nodes
from symbayes.numeric.arithmetic import Number
from symbayes.numeric.equivalence import relative_error
from symbayes.numeric.quadrature import Budget
from symbayes.numeric.verdict import Comparison, Point, Unreliable
from symbayes.numeric.walk import Style

LEVELS = (0.15, 0.45, 0.8)
"""Each variable is cut at about these quantiles."""


class Independence(NamedTuple):
    setting: Setting
    question: Quantity
    claimed: bool

    def comparisons(self) -> Iterator[Comparison]:
        """Independence must hold at every corner tried. Dependence needs one at which the product fails."""
        setting, question, claimed = self
        rng = Random(0)
        ladder = islice(efforts(Budget()), 4 if claimed else 1)
        rungs = [Definitions(setting.outline, setting.data, effort) for effort in ladder]
        for size, style in ((2, Style.EASY), (3, Style.MIXED)):
            frame = setting.frame(size)
            if (values := frame.draw(rng, style)) is None:
                raise Unreliable("no point was found at which the assumptions hold")
            point = frame.point(values)
            for corner in _corners(rungs[0], question, point):
                for definitions in rungs:
                    joint, separate = _both_ways(definitions, question, point, corner)
                    if (error := relative_error(joint, separate)) <= (1e-9 if claimed else 1e-4):
                        break
                else:
                    yield Comparison(setting.shown(point), float(joint), float(separate), error, not claimed)
                    return
                if claimed:
                    yield Comparison(setting.shown(point), float(joint), float(separate), error, True)
            if not frame.variables_in(setting.shown(frame.values)):
                break
        if not claimed:
            raise Unreliable("no sign of dependence was found at the points tried")


def _corners(definitions: Definitions, question: Quantity, point: Point) -> list[tuple[Number, ...]]:
    law = definitions.laws.law(question.operands, question.given, definitions.at(point))
    cuts = [
        [0] if is_event(x) else [quantile(law, law.translate(x), level, slack=0.3).value for level in LEVELS]
        for x in question.operands
    ]
    return list(dict.fromkeys(product(*cuts)))


def _both_ways(
    definitions: Definitions, question: Quantity, point: Point, corner: tuple[Number, ...]
) -> tuple[Number, Number]:
    law = definitions.laws.law(question.operands, question.given, definitions.at(point))
    events = [
        law.translate(x) if is_event(x) else nodes.compared(nodes.subtract(cut, law.translate(x)), ">=")
        for x, cut in zip(question.operands, map(law.arithmetic.number, corner), strict=True)
    ]
    joint, *own = found = [law.probability(event) for event in (nodes.connect("and", events), *events)]
    if not all(r.value == r.value and law.effort.trusts(r.doubt) for r in found):
        raise Unreliable("the integral or sum in the definition does not converge numerically")
    return joint.value, math.prod(r.value for r in own)
