"""The number that a question stands for, where there is no closed form."""

from __future__ import annotations

from collections.abc import Iterator
from random import Random

from sympy import Basic

from symbayes.algebra.quantities import Quantity
from symbayes.crosscheck.definitions import Definitions
from symbayes.crosscheck.setting import Setting
from symbayes.models.hypotheses import without_bayes_factors
from symbayes.models.model import Model
from symbayes.numeric.arithmetic import Number, floats, precise
from symbayes.numeric.points import Names
from symbayes.numeric.quadrature import Budget, Effort, OutOfWork
from symbayes.numeric.verdict import Point, Unreliable
from symbayes.numeric.walk import Style


def value(model: Model, question: Basic, digits: int = 15) -> Number | tuple[Number, Number]:
    """The value, or the two ends of an interval, where every parameter and everything given is a number.

    Up to 15 digits it is a float. Floats compute it where they lose no more than its last three digits, or
    its last six if more precision would take too long. Beyond 15 digits it is an mpf. Raises `Unreliable`,
    with the reason, where there is no such number.
    """
    question = without_bayes_factors(question, model)
    setting = Setting(model, question, Names(), ())
    frame = setting.frame(3)
    unknown = {name for name, v in setting.shown(frame.values).items() if frame.variables_in({name: v})}
    unknown &= setting.used
    summarised = setting.outline.stems(setting.space.summaries)
    seeks = isinstance(question, Quantity) and question.kind in ("mle", "value")
    sought = {x.name for x in question.operands} if seeks else set()
    if missing := sorted(unknown.union(setting.space.sizes) - summarised - sought):
        raise Unreliable(f"there is no value for {', '.join(missing)}")
    rng = Random(0)
    draws = [frame.draw(rng, style) for style in (Style.EASY, Style.WIDE)[: 1 + bool(unknown & summarised)]]
    if None in draws:
        raise Unreliable("no data were found that have the summaries given")
    found = [_settled(setting, question, frame.point(values or {}), digits) for values in draws]
    if any(abs(a - b) > 1e-9 * abs(a) for a, b in zip(found[0], found[-1], strict=True)):
        raise Unreliable("the summaries given do not determine the answer")
    return found[0][0] if len(found[0]) == 1 else tuple(found[0])


def _efforts(digits: int) -> Iterator[Effort]:
    budget = Budget(2e6)
    if digits <= 15:
        yield Effort(floats(), 1e-10, thorough=True, budget=budget)
    for working in (digits + 10, 4 * digits + 60):
        yield Effort(precise(working), precise(working).number(10) ** -digits, budget=budget)


def _settled(setting: Setting, question: Basic, point: Point, digits: int) -> list[Number]:
    rough = None
    for effort in _efforts(digits):
        try:
            found = Definitions(setting.outline, setting.data, effort).evaluate(question, point)
        except OutOfWork:
            if rough is None:
                raise
            return rough
        except OverflowError:
            continue
        if not all(r.value == r.value and effort.trusts(r.doubt) for r in found):
            continue
        values = [r.value * (not abs(r.value) < r.size * effort.tolerance**1.3) for r in found]
        values = [float(v) if digits <= 15 and (not v or 1e-300 < abs(v) < 1e300) else v for v in values]
        loss = max(r.size / abs(r.value) if r.value else 1 for r in found) * max(1, effort.largest_log)
        if not effort.arithmetic.is_float or loss < 1e3:
            return values
        rough = values if loss < 1e6 else None
    raise Unreliable("the integral or sum does not converge numerically")
