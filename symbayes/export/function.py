"""A derived result as a function of floats and arrays."""

from __future__ import annotations

import math
import warnings
from collections.abc import Mapping, Sequence
from functools import cache, partial
from typing import Any

import numpy as np
import sympy
from sympy import Basic, Expr, S, Symbol

from symbayes.algebra.facts import Facts
from symbayes.algebra.publish import publish
from symbayes.algebra.statistics import vector_of
from symbayes.errors import InputError, Refuted, Undefined
from symbayes.export import verify
from symbayes.export.arguments import Signature, as_exact, as_reals
from symbayes.export.arrays import over_arrays, shape_of
from symbayes.export.balls import Data
from symbayes.export.domain import domain_of
from symbayes.export.emit import decline
from symbayes.export.forms import normal
from symbayes.export.formula import Formula, listed
from symbayes.export.operations import Singular
from symbayes.export.short import FEW, over_short_arrays
from symbayes.export.summaries import Sample
from symbayes.numeric.verdict import Verdict

MOST_DIGITS = 2000
Arrays = Mapping[str, np.ndarray]


class NumericFunction:
    """A result as a function that is right to a relative error of 1e-12.

    Arguments broadcast as in NumPy, except data vectors. They must satisfy `facts.closed()`. Where the
    formula has no value, as at an end of the support, the result is its limit. A `Tuple` gives a tuple.

    `names` orders the arguments, with the point first; those that `expr` does not use are ignored.
    """

    def __init__(self, expr: Basic, facts: Facts, names: Sequence[str | Symbol] = ()) -> None:
        self.__setstate__((expr, facts, tuple(names)))
        if wrong := verify.ordinary(expr, facts, self._at).counterexample:
            raise Refuted(
                f"The numeric function gives {wrong.claimed} where mpmath gives {wrong.expected}, "
                f"at {listed(wrong.point)}, so it is withheld."
            )

    def __getstate__(self) -> tuple[Basic, Facts, tuple[str | Symbol, ...]]:
        return self._definition

    def __setstate__(self, definition: tuple[Basic, Facts, tuple[str | Symbol, ...]]) -> None:
        expr, facts, names = self._definition = definition
        self._signature = signature = Signature(expr, names)
        self.__signature__ = signature.python()
        self._single = not isinstance(expr, sympy.Tuple)
        domain = domain_of(facts, signature.inputs, signature.vectors)
        parts = [expr] if self._single else expr.args
        self._formulas = [Formula(normal(part, facts), signature.inputs, domain.of_inputs) for part in parts]
        self._data_checks = [Formula(S.Zero, *pair) for pair in domain.of_data.items()]
        self._tied = signature.tied(facts)
        self._spare = {
            signature.keywords[n] for n in set(signature.ignored) - set(map(vector_of, self._tied))
        }
        self._tie_check = cache(self._check_of_ties)
        quick = self._formulas[0].for_floats if self._single and signature.is_plain else decline
        self._quick = (
            quick
            if quick is decline
            else signature.named(quick, several=partial(over_short_arrays, self._formulas[0]))
        )

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        """A float for numbers, and an array for arrays or lists."""
        try:
            found = self._quick(*args, **kwargs)
        except TypeError:
            found = self._without_spare(args, kwargs)
        if found is not None:
            return found
        given = self._signature.bind(args, kwargs)
        inputs, vectors = self._signature.resolve(given, as_reals)
        results, failures = self._general(inputs, vectors, self._signature.unused(given, self._tied))
        if failures:
            warnings.warn(f"No real value was found at {listed(failures[0])}.", RuntimeWarning, stacklevel=2)
        return results[0] if self._single else tuple(results)

    def _without_spare(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> float | None:
        try:
            return self._quick(*args, **{k: v for k, v in kwargs.items() if k not in self._spare})
        except TypeError:
            return None

    def _general(
        self, inputs: Arrays, vectors: Arrays, unused: Mapping[Symbol, np.ndarray]
    ) -> tuple[list[Any], list[Mapping[str, Any]]]:
        """The value of each part, and the points at which none was found."""
        arrays = list(inputs.values())
        try:
            shape = shape_of(arrays)
            if unused:
                shape_of((*arrays, *unused.values()))
        except ValueError:
            shapes = ", ".join(f"{n} has shape {a.shape}" for n, a in {**inputs, **unused}.items() if a.ndim)
            raise InputError(f"The arguments cannot be broadcast together: {shapes}.") from None
        if vectors:
            self._check(vectors)
            if any(np.isnan(vector).any() for vector in vectors.values()):
                return [np.full(shape, np.nan) if shape else math.nan for _ in self._formulas], []
        data = Sample(vectors) if vectors else Data({})
        if unused:
            over_arrays(self._tie_check(tuple(unused)), [*arrays, *unused.values()], data)
        if (found := self._quick(*[a if a.ndim else float(a) for a in arrays])) is not None:
            return [found], []
        if shape:
            return [over_arrays(f, arrays, data, shape) for f in self._formulas], data.failures
        values = {name: float(array) for name, array in inputs.items()}
        return [formula.rounded(values, data) for formula in self._formulas], data.failures

    def _check_of_ties(self, unused: tuple[Symbol, ...]) -> Formula:
        """A value that the result does not use may still show that the data are impossible."""
        inputs = (*self._signature.inputs, *unused)
        return Formula(
            S.Zero, inputs, domain_of(self._definition[1], inputs, self._signature.vectors).of_inputs
        )

    def _check(self, vectors: Arrays) -> None:
        for check in self._data_checks:
            over_arrays(
                check, [vectors[vector_of(symbol)].astype(float) for symbol in check.inputs], Data({})
            )

    def evaluate(self, /, *args: Any, digits: int = 15, **kwargs: Any) -> Any:
        """The value to this many digits, as a SymPy Float. Here 0.1 means 1/10, and "1/3" is a number."""
        if not (isinstance(digits, int) and 1 <= digits <= MOST_DIGITS):
            raise InputError(f"digits must be a whole number from 1 to {MOST_DIGITS}, not {digits!r}.")
        inputs, vectors = self._signature.resolve(self._signature.bind(args, kwargs), as_exact)
        if several := [name for name, array in inputs.items() if array.ndim]:
            raise InputError(f"Give one number for {several[0]}; numeric() takes arrays.")
        self._check(vectors)
        values = {name: array.item() for name, array in inputs.items()}
        data = Data({name: vector.tolist() for name, vector in vectors.items()})
        try:
            balls = [formula.exact(values, data, int(3.33 * digits) + 70) for formula in self._formulas]
        except Singular:
            raise Undefined(f"No real value was found at {listed(values)}.") from None
        results = tuple(_float(ball, digits) for ball in balls)
        return results[0] if self._single else results

    def verify(self) -> Verdict:
        """Compare with mpmath at ordinary and extreme points. The verdict's `error` is the worst found."""
        return verify.thorough(*self._definition[:2], self._at)

    def _at(self, point: Mapping[str, Any]) -> list[list[float]]:
        """For each part, its value at a point of the check: as a number, and within an array."""
        signature = self._signature
        inputs = {s.name: np.array(verify.lookup(point, s)) for s in signature.inputs}
        vectors = {name: np.array(point[name]) for name in signature.vectors}
        alone = self._general(inputs, vectors, {})[0]
        if not inputs:
            return [[value] for value in alone]
        first = next((name for name in inputs if name not in signature.sizes), signature.inputs[0].name)
        together = self._general({**inputs, first: np.full(FEW + 1, inputs[first])}, vectors, {})[0]
        return [[value, float(array[0])] for value, array in zip(alone, together, strict=True)]

    def __repr__(self) -> str:
        return f"<function {self._signature} -> {publish(self._definition[0])}>"


def _float(ball: Any, digits: int) -> Expr:
    if not ball.is_finite():
        return sympy.Float(float(ball))
    mantissa, exponent = map(int, ball.mid().man_exp())
    return sympy.Float((int(mantissa < 0), abs(mantissa), exponent, abs(mantissa).bit_length()), digits)
