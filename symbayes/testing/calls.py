"""A user's function: the names that it takes, and the numbers in what it returns."""

from __future__ import annotations

import dataclasses
import inspect
import math
import re
import warnings
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import scipy.special

from symbayes.distributions.spelling import SYNONYMS
from symbayes.errors import InputError
from symbayes.export.arguments import identifier
from symbayes.notation.names import folded
from symbayes.notation.vocabulary import GREEK_LETTERS
from symbayes.testing.draws import Inputs

_SYNONYMS = SYNONYMS | {"beta": ("b", "rate", "scale"), "sigma2": ("var",), "stdev": ("sd",)}
_OUT_OF_RANGE = (OverflowError, FloatingPointError, scipy.special.SpecialFunctionError)


class Raised(NamedTuple):
    """What a function did in place of returning."""

    error: Exception


@dataclasses.dataclass(frozen=True)
class Call:
    """`names` gives the problem's name for each argument, and `column` makes each sequence of data.

    The arguments that are `whole` were annotated as `int`.
    """

    function: Callable[..., Any]
    names: Mapping[str, str]
    positional: Collection[str]
    whole: Collection[str]
    column: Callable[[list[Any]], Any] = list

    @staticmethod
    def of(function: Callable[..., Any], offered: Collection[str], first: str | None = None) -> Call:
        """With `first`, the first argument takes that name's value, whatever it is called."""
        try:
            parameters = list(inspect.signature(function).parameters.values())
        except (TypeError, ValueError):
            raise InputError(
                f"Give a function with named arguments, such as a lambda; not {function!r}."
            ) from None
        spelled = {identifier(name): name for name in offered}
        loosely = {_loose(name): name for name in offered}
        names: dict[str, str] = {}
        for place, p in enumerate(parameters):
            if p.kind is p.VAR_KEYWORD:
                names |= spelled
            elif name := first if first and not place else spelled.get(p.name):
                names[p.name] = name
            elif p.default is p.empty and _loose(p.name) in loosely:
                names[p.name] = loosely[_loose(p.name)]
            elif p.default is p.empty and p.kind is not p.VAR_POSITIONAL:
                raise InputError(
                    f"The function takes {p.name}, but the problem's names are: "
                    f"{', '.join(spelled) or 'none'}. Rename it, or wrap the function in a lambda."
                )
        taken = [p for p in parameters if p.name in names]
        positional = [p.name for p in taken if p.kind in (p.POSITIONAL_ONLY, p.VAR_POSITIONAL)]
        return Call(
            function, names, positional, [names[p.name] for p in taken if p.annotation in (int, "int")]
        )

    def __call__(self, inputs: Inputs, then: Callable[[Any], Any] = lambda result: result) -> Any:
        """The result, or what was `Raised`. Warnings are no concern here."""
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            try:
                return then(self._result(inputs))
            except Exception as error:  # Whatever the code under test raises is a finding.
                return Raised(error)

    def overflows(self, inputs: Inputs) -> bool:
        """Whether some value on the way leaves the range of floats."""
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore", over="raise", under="raise"):
            try:
                with scipy.special.errstate(overflow="raise"):
                    self._result(inputs)
            except Exception as error:
                return isinstance(error, _OUT_OF_RANGE)
        return False

    def written(self, inputs: Inputs) -> str:
        words = (
            repr(inputs[n]) if k in self.positional else f"{k}={inputs[n]!r}" for k, n in self.names.items()
        )
        label = getattr(self.function, "__name__", "f").replace("<lambda>", "f")
        return f"{label}({', '.join(words)})"

    def _result(self, inputs: Inputs) -> Any:
        values = {keyword: inputs[name] for keyword, name in self.names.items()}
        values |= {keyword: self.column(list(v)) for keyword, v in values.items() if isinstance(v, list)}
        positional = [values.pop(keyword) for keyword in self.names if keyword in self.positional]
        return self.function(*positional, **values)


def _loose(name: str) -> str:
    """What λ, lam and lambda share, and X and x."""
    return folded(name.translate(str.maketrans(GREEK_LETTERS))).lower()


def fields_of(result: Any) -> dict[str, list[Any]]:
    """The numbers in a number, sequence, dict or object. Those with no name are under ""."""
    if hasattr(result, "_asdict"):
        result = result._asdict()
    elif dataclasses.is_dataclass(result):
        result = {field.name: getattr(result, field.name) for field in dataclasses.fields(result)}
    elif not isinstance(result, Mapping) and not any(True for _ in _numbers(result)):
        names = (*getattr(result, "__dict__", ()), *getattr(result, "__slots__", ()))
        result = {name: getattr(result, name) for name in names}
    named = result if isinstance(result, Mapping) else {"": result}
    return {str(name): numbers for name, value in named.items() if (numbers := list(_numbers(value)))}


def _numbers(value: Any) -> Iterator[Any]:
    if isinstance(value, list | tuple):
        yield from (number for part in value for number in _numbers(part))
    elif hasattr(value, "__array__"):
        yield from np.asarray(value).ravel()
    elif hasattr(value, "__float__") or isinstance(value, complex):
        yield value


def real(number: Any) -> float:
    """A complex number is nan."""
    number = complex(number)
    return math.nan if number.imag else number.real


def matched(names: Collection[str], keywords: Sequence[str]) -> dict[str, str]:
    """The field that each keyword is recognised in: `var` in `post_variance`, and `mean` in `mu_n`."""
    found: dict[str, str] = {}
    for name in names:
        words = re.split(r"[\W_]+", name.lower())
        meanings = [*words, *(meaning for word in words for meaning in _SYNONYMS.get(word, ()))]
        if keyword := next((m for m in meanings if m in keywords and m not in found), None):
            found[keyword] = name
    return found
