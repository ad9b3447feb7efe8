"""From a call's arguments to the values of an expression's symbols."""

from __future__ import annotations

import difflib
import inspect
import keyword
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from types import FunctionType
from typing import Any

import numpy as np
from sympy import Basic, Expr, Symbol

from symbayes.algebra.facts import Facts
from symbayes.algebra.statistics import Statistic, index_of, vector_of
from symbayes.errors import InputError
from symbayes.export.forms import inputs_of


class CallError(InputError, TypeError):
    """An argument is missing, unknown, given twice or not numeric."""


class Signature:
    """The arguments of a function, by the problem's names.

    inputs: the symbols that need a value, such as `a`, `p[2]` or `n`.
    vectors: the size of each data vector that a statistic runs over.
    indices: the letters of elements such as `y[j]`, for which the result has an entry each.
    names: the arguments, in order. A size that the data give is not among them.
    ignored: the other names, which may be given as keywords.
    """

    def __init__(self, expr: Basic, names: Sequence[str | Symbol]) -> None:
        self.vectors: dict[str, Expr] = {
            vector_of(symbol): statistic.size
            for statistic in sorted(expr.atoms(Statistic), key=str)
            for symbol in statistic.summand.free_symbols
            if index_of(symbol) == statistic.index.name
        }
        symbols = sorted(inputs_of(expr), key=str)
        used = sorted({*map(vector_of, symbols), *self.vectors})
        order = list(dict.fromkeys((*(str(name).partition("[")[0] for name in names), *used)))
        self.indices = sorted({index_of(s) for s in symbols if index_of(s) and not index_of(s).isdigit()})
        self.sizes = {size.name for size in self.vectors.values() if size.is_Symbol}
        self.inputs = tuple(sorted(symbols, key=lambda symbol: order.index(vector_of(symbol))))
        self.names = [name for name in order if name in used and name not in self.sizes]
        self.ignored = [name for name in order if name not in self.names]
        self.keywords: dict[str, str] = {}
        for name in order:
            spelling = identifier(name)
            while spelling != name and spelling in (*order, *self.keywords.values()):
                spelling += "_"
            self.keywords[name] = spelling
        self._meanings = {spelling: name for name, spelling in self.keywords.items()} | {n: n for n in order}
        self.is_plain = not self.vectors and not any(map(index_of, self.inputs))
        """Whether the arguments are just the inputs."""

    def python(self) -> inspect.Signature:
        make = inspect.Parameter
        needed = [make(self.keywords[name], make.POSITIONAL_OR_KEYWORD) for name in self.names]
        spare = [make(self.keywords[name], make.KEYWORD_ONLY, default=None) for name in self.ignored]
        return inspect.Signature(needed + spare)

    def named(self, function: Any, **replaced: Any) -> Any:
        """A copy of a function of the inputs, whose arguments have our keywords, with some globals replaced.

        Python itself then binds them, though no name of the user's was ever compiled.
        """
        code = function.__code__
        own = [self.keywords[name] for name in self.names]
        others = (f"#{name}" for name in code.co_varnames[len(own) :])
        return FunctionType(code.replace(co_varnames=(*own, *others)), function.__globals__ | replaced)

    def __str__(self) -> str:
        return f"({', '.join(self.keywords[name] for name in self.names)})"

    def bind(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> dict[str, Any]:
        if len(args) > len(self.names):
            raise CallError(f"The function takes {self}, but was given {len(args)} values.")
        given = dict(zip(self.names, args, strict=False))
        meanings = self._meanings
        for spelling, value in kwargs.items():
            if spelling not in meanings:
                close = difflib.get_close_matches(spelling, self.keywords.values(), 1)
                hint = f" Did you mean {close[0]}?" if close else ""
                raise CallError(f"The function takes {self}, and has no argument {spelling}.{hint}")
            if meanings[spelling] in given:
                raise CallError(f"{spelling} was given twice; the function takes {self}.")
            given[meanings[spelling]] = value
        if missing := [self.keywords[name] for name in self.names if given.get(name) is None]:
            raise CallError(f"The function takes {self}; give a value for {', '.join(missing)}.")
        return given

    def tied(self, facts: Facts) -> list[Symbol]:
        """The symbols that are no inputs, but share a fact with an argument: the n of y ≤ n, say."""
        used = {*self.names, *self.sizes}
        groups = (c.expr.free_symbols for c in facts.conditions)
        shared = (group for group in groups if not used.isdisjoint(map(vector_of, group)))
        return sorted(set().union(*shared).difference(self.inputs), key=str)

    def unused(self, given: Mapping[str, Any], symbols: Iterable[Symbol]) -> dict[Symbol, np.ndarray]:
        """The values that were given for some of these symbols."""
        found = {}
        for symbol in symbols:
            name, index = vector_of(symbol), index_of(symbol)
            if given.get(name) is not None and name not in self.vectors and (index.isdigit() or not index):
                array = as_reals(name, given[name])
                if not index or (array.ndim and len(array) >= int(index)):
                    found[symbol] = _component(symbol, array)
        return found

    def resolve(self, given: Mapping[str, Any], convert: Any) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """An array for each input and for each data vector, made by `convert(name, value)`."""
        arrays = {name: convert(name, given[name]) for name in self.names}
        if self.is_plain:
            return arrays, {}
        for name, size in self.vectors.items():
            if arrays[name].ndim != 1:
                raise InputError(f"{name} holds the data, so it must be a list such as [3, 1, 4].")
            count = len(arrays[name])
            if size.is_Symbol and size.name not in arrays:
                stated = given.get(size.name)
                arrays[size.name] = convert(size.name, count if stated is None else stated)
            if np.any(_size(size, arrays) != count):
                wanted = size if size.is_number else f"{size} = {_size(size, arrays).flat[0]:g}"
                raise InputError(f"{name} has {count} values, but must have {wanted}.")
        inputs = {symbol.name: _component(symbol, arrays[vector_of(symbol)]) for symbol in self.inputs}
        return inputs, {name: arrays[name] for name in self.vectors}


def _size(size: Expr, arrays: Mapping[str, np.ndarray]) -> np.ndarray:
    if size.is_Symbol:
        return arrays[size.name].astype(float)
    return np.array(float(size.xreplace({s: float(arrays[vector_of(s)].flat[0]) for s in size.free_symbols})))


def _component(symbol: Symbol, array: np.ndarray) -> np.ndarray:
    """`p[2]` is the second row of p. `y[j]` is all of y, and gives a result for each j."""
    if not index_of(symbol).isdigit():
        return array
    place = int(index_of(symbol))
    if not array.ndim or len(array) < place:
        raise InputError(
            f"The result uses {symbol}, so {vector_of(symbol)} must be a list of {place} or more."
        )
    return array[place - 1, ...]


def identifier(name: str) -> str:
    spelling = re.sub(r"\W|^(?=\d)", "_", unicodedata.normalize("NFKC", name))
    return spelling + "_" if keyword.iskeyword(spelling) else spelling if spelling.isidentifier() else "_"


def as_reals(name: str, value: Any) -> np.ndarray:
    """An array of real numbers. It is not copied if it is one already."""
    try:
        array = np.asarray(value)
        if array.dtype.kind in "biufO":
            return array.astype(float) if array.dtype.kind == "O" else array
    except (TypeError, ValueError, OverflowError):
        pass
    raise CallError(f"{name} must be a real number or an array of them, not {value!r:.60}.")


def as_exact(name: str, value: Any) -> np.ndarray:
    """An array of fractions. A float stands for its shortest decimal, and text such as "1/3" is a number."""

    def exact(number: Any) -> Fraction | float:
        return number if number in (np.inf, -np.inf) else Fraction(str(number))

    try:
        return np.array(np.frompyfunc(exact, 1, 1)(np.array(value, dtype=object)), dtype=object)
    except (ValueError, ZeroDivisionError):
        raise CallError(f'{name} must be a number such as 2, 0.1 or "1/3", not {value!r:.60}.') from None
