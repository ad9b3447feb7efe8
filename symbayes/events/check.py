"""An independent check: solve the statements numerically for a joint distribution, and ask that the question.

The solver starts from a random distribution, so an answer that the facts do not really settle is found out.
Of the exact method it uses only the list of atoms, and for many repeated tests their folding.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import combinations, islice
from random import Random

from sympy import Basic, Expr, Interval, Rational, S

from symbayes.algebra.build import substitute
from symbayes.algebra.facts import Facts
from symbayes.algebra.quantities import Quantity
from symbayes.events.atoms import Space
from symbayes.events.logic import IMPOSSIBLE, SURE, Event, all_of, natural
from symbayes.events.newton import Equation, Weights, solved
from symbayes.events.problem import Blend, Chance, Problem
from symbayes.numeric.evaluate import evaluate
from symbayes.numeric.points import points
from symbayes.numeric.verdict import Comparison, Point, Status, Unreliable, Verdict

MOST_UNFOLDED = 5
AGREES, DIFFERS = 1e-7, 1e-3
STARTS = 4


def check(problem: Problem, question: Expr, answer: Expr | Interval, known: Facts) -> Verdict:
    """`known` holds wherever the answer is claimed. Bounds must be approached, and not passed."""
    letters = [fact.value for fact in problem.facts] + [c for f in problem.facts for _, c in f.blend.terms]
    lettered = [e for e in (*letters, answer, _bare(question)) if e.free_symbols]
    comparisons: list[Comparison] = []
    try:
        for point in islice(points(known, *lettered), STARTS) if lettered else [{}]:
            comparisons += _Trial(problem, question, point).compare(answer)
            if len({str(c.point) for c in comparisons}) >= 2:
                break
    except Unreliable as error:
        return Verdict(Status.UNCHECKED, str(error))
    if any(c.error > DIFFERS for c in comparisons):
        return Verdict(
            Status.REFUTED, "a joint distribution with these facts gives another value", tuple(comparisons)
        )
    if not comparisons or not all(c.agrees for c in comparisons):
        return Verdict(Status.UNCHECKED, "the facts could not be solved accurately for a joint distribution")
    return Verdict(
        Status.CONFIRMED, "on a joint distribution solved numerically from the facts", tuple(comparisons)
    )


def _bare(question: Expr) -> Expr:
    return substitute(question, dict.fromkeys(question.atoms(Quantity), S.Pi))


class _Trial:
    """The statements as equations in the atoms' weights, with the letters at one point."""

    def __init__(self, problem: Problem, question: Expr, point: Point) -> None:
        self.question, self.point = question, point
        self.asked = {q: Chance.of(q) for q in question.atoms(Quantity)}
        events = [event & given for event, given in self.asked.values()]
        events += [given for _, given in self.asked.values()]
        many = any(len(i.events) >= MOST_UNFOLDED for i in problem.independences)
        self.space = Space(problem, events, fold=many)
        conditions = dict.fromkeys(
            [*(f.blend.given for f in problem.facts), *(g for _, g in self.asked.values())]
        )
        self.conditions = [self.form(g) for g in conditions if g.names.isdisjoint(self.space.folded)]
        stated = [self.number(fact.value) for fact in problem.facts]
        self.negligible = min([Fraction(1), *(min(p, 1 - p) for p in stated if 0 < p < 1)]) ** 3 / 10**8
        self.equations = [self.equation(fact.blend, self.number(fact.value)) for fact in problem.facts]
        for independence in problem.independences:
            core = [event for event in independence.events if event.names.isdisjoint(self.space.folded)]
            for cell in independence.cells:
                for first, *rest in (s for size in range(2, len(core) + 1) for s in combinations(core, size)):
                    sides = (all_of((first, *rest, cell)), cell, first & cell, all_of((*rest, cell)))
                    a, b, c, d = (_floats(self.form(side)) for side in sides)
                    self.equations.append(Equation(a, b, c, d))

    def number(self, expr: Basic) -> Fraction:
        if expr.is_Rational:
            return Fraction(expr.p, expr.q)
        value = float(evaluate(expr, self.point))
        if value != value or abs(value) == float("inf"):
            raise Unreliable(f"{expr} has no value at a point of the check")
        return Fraction(value)

    def form(self, event: Event) -> dict[int, Fraction]:
        return {
            atom: self.number(c) for atom, c in self.space.coefficients(event, self._by_branching).items()
        }

    def equation(self, blend: Blend, value: Fraction) -> Equation:
        """What cancels to rounding error is zero. A conditional fact is scaled, as its terms may be tiny."""
        parts: dict[int, list[Fraction]] = defaultdict(list)
        terms = [(event, self.number(coefficient)) for event, coefficient in blend.terms]
        for event, coefficient in (*terms, (SURE, -value)) if blend.given != SURE else terms:
            for atom, share in self.form(event & blend.given).items():
                parts[atom].append(coefficient * share)
        sums = {atom: sum(p, Fraction(0)) for atom, p in parts.items()}
        zero = {atom: total for atom, total in sums.items() if abs(total) * 10**14 > abs(parts[atom][0])}
        size = max((abs(total) for total in zero.values()), default=1) if blend.given != SURE else 1
        zero = {atom: coefficient / size for atom, coefficient in zero.items()}
        return Equation(_floats(zero), constant=float(value) if blend.given == SURE else 0.0)

    def compare(self, answer: Expr | Interval) -> Iterator[Comparison]:
        weights = self._solution([])
        if weights is None or (value := self._value(weights)) is None:
            return
        if not isinstance(answer, Interval):
            yield _compared(self.point, value, self._end(answer))
            return
        low, high = self._end(answer.start), self._end(answer.end)
        yield _compared(self.point, value, min(max(value, low), high))
        blend = Blend.of(self.question)
        for end, inwards in ((low, high - low), (high, low - high)) if blend else ():
            assert blend is not None
            for target in (end - inwards / 100, end + inwards / 1000, end):
                found = self._solution([self.equation(blend, Fraction(target))], starts=1 + (target == end))
                if found and (reached := self._value(found)) is not None and abs(reached - target) < 1e-9:
                    yield _compared(self.point, reached, min(max(reached, low), high))
                    break
            else:
                yield Comparison(self.point, value, end, DIFFERS, False)

    def _end(self, expr: Expr) -> float:
        return float(expr if expr.is_Rational or expr is S.Infinity else evaluate(expr, self.point))

    def _solution(self, more: Sequence[Equation], starts: int = STARTS) -> Weights | None:
        """Not one in which a condition has all but vanished, so that the facts given it say nothing."""
        atoms = list(self.form(SURE))
        equations = [*self.equations, *more, Equation(dict.fromkeys(atoms, 1.0), constant=1.0)]
        for seed in range(starts):
            random = Random(seed)
            weights = solved(equations, {atom: random.uniform(0.2, 1.8) / len(atoms) for atom in atoms})
            if weights and all(_total(form, weights) > self.negligible for form in self.conditions):
                return weights
        return None

    def _value(self, weights: Weights) -> float | None:
        values: dict[Basic, Basic] = {}
        for asked, (event, given) in self.asked.items():
            top = _total(self.form(event & given), weights)
            bottom = _total(self.form(given if asked.kind == "P" else ~event & given), weights)
            if not bottom:
                return None if asked.kind == "P" else float("inf")
            values[asked] = Rational(*(top / bottom).as_integer_ratio())
        return self._end(substitute(self.question, values))

    def _by_branching(self, event: Event, chances: Mapping[str, Expr]) -> Expr:
        """Decide one test after another, keeping the probability of each formula that is left."""
        left = {event: Fraction(1)}
        for name in sorted(event.names, key=natural):
            chance, before, left = self.number(chances[name]), left, defaultdict(Fraction)
            for formula, weight in before.items():
                for so, share in ((True, chance), (False, 1 - chance)):
                    if (rest := formula.given({name: so})) != IMPOSSIBLE:
                        left[rest] += weight * share
        return Rational(*left.get(SURE, Fraction(0)).as_integer_ratio())


def _floats(form: Mapping[int, Fraction]) -> dict[int, float]:
    return {atom: float(coefficient) for atom, coefficient in form.items()}


def _total(form: Mapping[int, Fraction], weights: Weights) -> Fraction:
    return sum((coefficient * Fraction(weights[atom]) for atom, coefficient in form.items()), Fraction(0))


def _compared(point: Point, expected: float, claimed: float) -> Comparison:
    """Floats may not tell a small probability from none, so a tiny difference refutes nothing."""
    if claimed == float("inf"):
        error = 1 / (1 + expected)
    else:
        gap = abs(expected - claimed)
        error = gap / abs(claimed) if claimed else gap
        error = min(error, DIFFERS) if gap < 1e-9 else error
    return Comparison(point, expected, claimed, error, error < AGREES)
