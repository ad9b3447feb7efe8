"""Seeded inputs with precise expected values, for tests in other languages."""

from __future__ import annotations

import csv
import io
import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import mpmath

from symbayes.errors import InputError
from symbayes.numeric.evaluate import evaluate
from symbayes.numeric.verdict import Unreliable
from symbayes.questions.derivation import Derivation
from symbayes.testing.diagnosis import written
from symbayes.testing.draws import Inputs
from symbayes.testing.oracle import Oracle

MOST_DIGITS = 1000


@dataclass(frozen=True)
class Vectors:
    """Each row is the inputs, and the expected values as decimal text under their labels."""

    question: str
    formulas: Mapping[str, str]
    rows: Sequence[tuple[Inputs, Mapping[str, str]]]

    def json(self) -> str:
        cases = [{"inputs": inputs, "expected": expected} for inputs, expected in self.rows]
        return json.dumps({"question": self.question, "formulas": self.formulas, "cases": cases}, indent=1)

    def csv(self) -> str:
        """The entries of a list share one cell, with semicolons between them."""
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        labels = [f"expected {label}" for label in self.formulas] if len(self.formulas) > 1 else ["expected"]
        writer.writerow([*self.rows[0][0], *labels])
        writer.writerows([*map(_cell, inputs.values()), *expected.values()] for inputs, expected in self.rows)
        return text.getvalue()


def vectors(
    *problem: str | Derivation, count: int = 50, seed: int = 0, digits: int = 30, extremes: bool = False
) -> Vectors:
    """Up to `count` cases. The expected values are those at the doubles nearest to the inputs."""
    if count < 1 or not 1 <= digits <= MOST_DIGITS:
        raise InputError(f"count must be 1 or more, and digits from 1 to {MOST_DIGITS}.")
    oracle = Oracle.of(problem)
    spare = oracle.point if oracle.distribution and "density" not in oracle.formulas else None
    rows: list[tuple[Inputs, Mapping[str, str]]] = []
    for case in oracle.draws(extremes=extremes).sweep(3 * count, seed):
        try:
            values = {label: evaluate(f, case.inputs, digits + 2) for label, f in oracle.formulas.items()}
        except Unreliable:
            continue
        if all(abs(v) == math.inf or not v or 1e-300 < abs(v) < 1e300 for v in values.values()):
            inputs = {name: v for name, v in oracle.inputs(case.inputs).items() if name != spare}
            rows.append((inputs, {label: mpmath.nstr(v, digits).lstrip("+") for label, v in values.items()}))
        if len(rows) == count:
            break
    if not rows:
        raise Unreliable(f"No point was found at which {oracle.question} has a value.")
    return Vectors(oracle.question, {label: written(f) for label, f in oracle.formulas.items()}, rows)


def _cell(value: Any) -> str:
    return ";".join(map(str, value)) if isinstance(value, list) else str(value)
