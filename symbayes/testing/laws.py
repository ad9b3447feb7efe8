"""The laws that tie a distribution's functions to its density.

The stated distribution gives only the constraints and the support, so the functions are judged by each other.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import pairwise
from random import Random
from typing import Any

import numpy as np
from scipy.integrate import quad
from sympy import Symbol, Tuple

from symbayes.api import variables
from symbayes.distributions.distribution import Distribution
from symbayes.distributions.family import fresh
from symbayes.errors import InputError, NoClosedForm, Undefined
from symbayes.models.model import Model
from symbayes.notation.derive import derive
from symbayes.questions.derivation import Derivation
from symbayes.testing.calls import Call, Raised, real
from symbayes.testing.draws import Draws, Inputs, Placed, Reach
from symbayes.testing.oracle import is_univariate, roughly, with_stated
from symbayes.testing.strategies import Statement, model_in

AT_A_POINT = ("pdf", "logpdf", "cdf", "sf", "quantile")
FUNCTIONS = (*AT_A_POINT, "mean", "variance")
TOLERANCE = 1e-6
MOST_TERMS = 3000
_REACHES = (Reach(everyday=3), Reach(everyday=2, centre=6))
"""The second is for moments that exist only at larger parameters."""
_FAR = 1e30


def assert_laws(
    *model: Statement,
    of: str | None = None,
    examples: int = 8,
    seed: int = 0,
    **functions: Callable[..., Any],
) -> None:
    """Raise an `AssertionError` unless the functions are those of one distribution.

    They are `pdf` (or `pmf`), `logpdf` (or `logpmf`), `cdf`, `sf`, `quantile`, `mean` and `variance`,
    each taking the point first and the parameters by name. With none given, the derived ones are tested.
    `of` names the variable, such as "h | y"; otherwise the last statement gives the distribution.
    """
    __tracebackhide__ = True
    functions = {name.replace("pmf", "pdf"): function for name, function in functions.items()}
    if unknown := sorted(functions.keys() - set(FUNCTIONS)):
        raise InputError(f"There is no law for {unknown[0]}. Give any of {', '.join(FUNCTIONS)}.")
    if functions and not functions.keys() & {"pdf", "logpdf"}:
        raise InputError("The laws rest on the density, so give pdf or logpdf too.")
    items = [derive(*map(str, model), f"p({of})", check=False)] if of else model
    problem = model_in(items)
    law, rounds = _setting(problem, items[0])
    x, rng = law.variable, Random(seed)
    derived = {} if functions else dict(_derived(law, x))
    functions = functions or {name: found.numeric() for name, found in derived.items()}
    judged: set[str] = set()
    cases = ((draws, case) for draws in rounds for case in draws.sweep(max(examples, 8), seed))
    for tried, (draws, case) in enumerate(cases):
        if tried >= examples and judged >= {"total", *functions}:
            break
        drawn = {name: value for name, value in case.inputs.items() if name != x.name}
        others = (draws.draw(rng, drawn, draws.size_of(drawn)) for _ in range(5))
        alike = [other.inputs for other in others if other and other.inputs.items() >= drawn.items()]
        given = with_stated(problem, drawn)
        calls = {
            name: Call.of(function, given, x.name if name in AT_A_POINT else None)
            for name, function in functions.items()
            if name not in derived or _exists(derived[name], x, given)
        }
        member = _Member(law, given, calls, sorted({inputs[x.name] for inputs in (case.inputs, *alike)}))
        for name, broken in member.laws():
            if broken:
                raise AssertionError(broken)
            judged.add(name)
    if unjudged := sorted({"total", *(() if derived else functions)} - judged):
        raise AssertionError(
            f"The {unjudged[0]} could not be confirmed: its integral or sum never converged."
        )


def _setting(model: Model, found: Statement) -> tuple[Distribution, Iterator[Draws]]:
    """The distribution, in a fresh letter and with all that is known; and the draws."""
    law, facts, question = model.factors[-1].distribution if model.factors else None, model.facts, Tuple()
    if isinstance(found, Derivation):
        law, facts, question = found.answer, found.facts, found.question
    if not isinstance(law, Distribution):
        raise InputError('State a distribution, or just a support, as in "p(x) ∝ 1, x > 0".')
    if not is_univariate(law):
        raise InputError('The laws are for one variable. Choose it, as in of="theta[1]".')
    law = law.at(x := fresh("x", (*law.letters, *model.order)))
    used = [x, *(piece.density for piece in law.pieces), *sorted(law.letters, key=str)]
    inside, placed = facts.within(x, law.support), Placed(x.name, law)
    rounds = (Draws(model, question, used, inside, reach, placed) for reach in _REACHES)
    return replace(law, facts=facts & law.facts), rounds


def _derived(law: Distribution, x: Symbol) -> Iterator[tuple[str, Derivation]]:
    for name in FUNCTIONS:
        with suppress(Undefined, NoClosedForm):
            yield name, getattr(variables, name)(law, *[x] * (name in AT_A_POINT), check=False)


def _exists(found: Derivation, x: Symbol, given: Inputs) -> bool:
    return all(need.expr.has(x) or roughly(need.relational(), given) is True for need in found.needs)


class _Member:
    """The functions at one choice of the parameters, and some points `xs` of the support."""

    def __init__(
        self, law: Distribution, given: Inputs, calls: Mapping[str, Call], xs: Sequence[Any]
    ) -> None:
        self.x, self.given, self.calls, self.xs = law.variable.name, given, calls, xs
        self.discrete = law.support.discrete
        self.spans = [[roughly(end, given) for end in piece.supports[0][:2]] for piece in law.pieces]
        self.density = cache(self._density)

    def laws(self) -> Iterator[tuple[str, str | None]]:
        """Each function that a law was put to, and how it was broken, if it was."""
        own = "pdf" if "pdf" in self.calls else "logpdf"
        for x in self.xs:
            if not self._value(own, x) >= (0 if own == "pdf" else -math.inf):
                yield own, f"The density must be a number, 0 or more, but {self._did(own, x)}."
            yield own, None
            if "logpdf" in self.calls and (density := self.density(x)) > 1e-300:
                yield self._law("logpdf", "be the log of the pdf", math.log(density), x)
        if (total := self._expectation(lambda x: 1, math.inf)) is not None:
            at = ", ".join(f"{name}={value}" for name, value in self.given.items())
            broken = (
                f"The density must {'sum' if self.discrete else 'integrate'} to 1, but gives {total:.10g}"
            )
            yield "total", None if abs(total - 1) < TOLERANCE else f"{broken}{f' for {at}' * bool(at)}."
        for x in self.xs if self.calls.keys() & {"cdf", "sf", "quantile"} else ():
            if (below := self._expectation(lambda x: 1, x)) is not None:
                yield from self._cumulative(x, below)
        mean = self._expectation(lambda x: x, math.inf) if self.calls.keys() & {"mean", "variance"} else None
        if mean is not None and "mean" in self.calls:
            yield self._law("mean", "be that of the density", mean, scale=max(map(abs, self.xs)))
        if mean is not None and "variance" in self.calls:
            variance = self._expectation(lambda x: (x - mean) ** 2, math.inf)
            if variance is not None:
                yield self._law("variance", "be that of the density", variance)

    def _cumulative(self, x: float, below: float) -> Iterator[tuple[str, str | None]]:
        total = "sum" if self.discrete else "integral"
        if "cdf" in self.calls:
            yield self._law("cdf", f"be the {total} of the density", below, x)
        if "sf" in self.calls:
            yield self._law("sf", f"be 1 less the {total} of the density", 1 - below, x)
        level = below - self.discrete * self.density(x) / 2
        if "quantile" in self.calls and 1e-3 < level < 1 - 1e-3 and self.density(x) > 1e-4:
            yield self._law(
                "quantile", "invert the cdf", x, level, 0 if self.discrete else 1 / self.density(x)
            )

    def _law(
        self, name: str, must: str, wanted: float, x: Any = None, scale: float = 1
    ) -> tuple[str, str | None]:
        if abs(self._value(name, x) - wanted) <= TOLERANCE * (abs(wanted) + scale):
            return name, None
        return name, f"The {name} must {must}, which gives {wanted:.10g}, but {self._did(name, x)}."

    def _did(self, name: str, x: Any) -> str:
        inputs = {**self.given, self.x: x}
        result = self.calls[name](inputs)
        did = f"raises {result.error!r}" if isinstance(result, Raised) else f"returns {result}"
        return f"{self.calls[name].written(inputs)} {did}"

    def _value(self, name: str, x: Any) -> float:
        call, inputs = self.calls[name], {**self.given, self.x: x}
        value = call(inputs, real)
        if isinstance(value, Raised) and any(isinstance(v, list) for v in inputs.values()):
            value = replace(call, column=np.array)(inputs, real)
        return math.nan if isinstance(value, Raised) else value

    def _density(self, x: float) -> float:
        """Far out in a tail sound code may overflow, so what is not a number counts as nothing."""
        value = self._value("pdf", x) if "pdf" in self.calls else math.exp(min(self._value("logpdf", x), 700))
        return value if math.isfinite(value) else 0.0

    def _expectation(self, g: Callable[[float], float], upper: float) -> float | None:
        """Of g(X) over X ≤ upper; or None where it does not clearly converge."""
        if self.discrete:
            points, settled = self._lattice()
            terms = [g(k) * self.density(k) for k in points if k <= upper]
            return math.fsum(terms) if settled or upper < math.inf else None
        cuts = sorted(
            {cut for cut in (*self.xs, *(end for span in self.spans for end in span)) if cut <= upper}
        )
        total = 0.0
        for a, b in pairwise(cuts):
            value, _, _, *trouble = quad(lambda x: g(x) * self.density(x), a, b, epsabs=1e-9, full_output=1)
            tails = (math.copysign(_FAR, end) for end in (a, b) if math.isinf(end))
            if trouble or any(abs(x * g(x) * self.density(x)) > 1e-9 for x in tails):
                return None
            total += value
        return total

    def _lattice(self) -> tuple[list[Any], bool]:
        """The points that hold the mass, outwards from the last of `xs`; and whether they are all of them."""
        points: set[Any] = set()
        for lower, upper in self.spans:
            if lower == upper:
                points.add(int(lower) if lower % 1 == 0 else lower)
                continue
            start = int(min(max(self.xs[-1], lower), upper))
            for side in (1, -1):
                for k in range(start, start + side * MOST_TERMS, side):
                    weights = (
                        self.density(k - side * j) * (1 + k * k) for j in range(min(abs(k - start), 8))
                    )
                    is_endless = math.isinf(upper if side > 0 else lower)
                    if not lower <= k <= upper or (
                        is_endless and abs(k - start) > 30 and max(weights) < 1e-13
                    ):
                        break
                    points.add(k)
                else:
                    return sorted(points), False
        return sorted(points), True
