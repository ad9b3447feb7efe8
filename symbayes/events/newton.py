"""Positive weights that satisfy some equations, by Newton's method in floats."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import fsum
from typing import NamedTuple

from symbayes.numeric.verdict import Unreliable

Weights = dict[int, float]
Linear = Mapping[int, float]

MOST_STEPS = 60
MOST_WORK = 3_000_000


class Equation(NamedTuple):
    """a·w = constant; or, with all four forms, (a·w)(b·w) = (c·w)(d·w)."""

    a: Linear
    b: Linear | None = None
    c: Linear | None = None
    d: Linear | None = None
    constant: float = 0.0

    def at(self, weights: Weights) -> tuple[float, float, Linear]:
        """The residual, the size of its terms, and its gradient."""
        terms = [coefficient * weights[atom] for atom, coefficient in self.a.items()]
        if self.b is None or self.c is None or self.d is None:
            return fsum(terms) - self.constant, fsum(map(abs, terms)) + abs(self.constant), self.a
        a, b, c, d = (
            fsum(k * weights[atom] for atom, k in f.items()) for f in (self.a, self.b, self.c, self.d)
        )
        gradient: Weights = defaultdict(float)
        for form, other in ((self.a, b), (self.b, a), (self.c, -d), (self.d, -c)):
            for atom, coefficient in form.items():
                gradient[atom] += other * coefficient
        return a * b - c * d, a * b + c * d, gradient


def solved(equations: Sequence[Equation], weights: Weights) -> Weights | None:
    """Each step is the least one, relative to the weights, that solves the linearised equations.

    No weight falls below a thousandth of itself in one step, so those that must be zero tend to it.
    """
    for _ in range(MOST_STEPS):
        rows = [equation.at(weights) for equation in equations]
        if all(abs(residual) <= 1e-13 * size + 1e-40 for residual, size, _ in rows):
            return weights
        step = _least_step([(gradient, -residual) for residual, _, gradient in rows], weights)
        weights = {atom: min(max(w + step.get(atom, 0.0), w / 1000), 1.0) for atom, w in weights.items()}
    return None


def _least_step(rows: Sequence[tuple[Linear, float]], weights: Weights) -> Weights:
    """Gram-Schmidt on the sparse rows, in the weights' inner product. Dependent rows drop out."""
    basis: list[tuple[Weights, float, float]] = []
    touching: dict[int, list[int]] = defaultdict(list)
    step: Weights = defaultdict(float)
    work = 0
    for gradient, target in sorted(rows, key=lambda row: len(row[0])):
        row = defaultdict(float, gradient)
        before = sum(weights[atom] * k * k for atom, k in row.items())
        for index in sorted({index for atom in gradient for index in touching[atom]}):
            other, length, reached = basis[index]
            share = sum(weights[atom] * k * row[atom] for atom, k in other.items()) / length
            for atom, k in other.items():
                row[atom] -= share * k
            target -= share * reached
            work += len(other)
        if work > MOST_WORK:
            raise Unreliable("there are too many unknowns to solve the facts numerically")
        length = sum(weights[atom] * k * k for atom, k in row.items())
        if length > 1e-24 * before:
            for atom, k in row.items():
                touching[atom].append(len(basis))
                step[atom] += weights[atom] * k * target / length
            basis.append((row, length, target))
    return step
