"""A family states its density, its support and its constraints. Everything else is derived."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from importlib import import_module
from itertools import chain, count
from typing import Any

from sympy import Basic, Expr, S, Symbol

from symbayes.algebra.build import call
from symbayes.algebra.conditions import Condition, Support
from symbayes.algebra.contents import atoms, symbols_of
from symbayes.algebra.facts import Facts
from symbayes.distributions.constraints import Constraints
from symbayes.distributions.distribution import Argument, Distribution, Piece
from symbayes.distributions.families import CATALOGUE
from symbayes.distributions.formula import Formula
from symbayes.distributions.inputs import Reader
from symbayes.distributions.spelling import Spelling, parameters_of, spread_keyword
from symbayes.errors import InputError

Definition = Callable[..., Any]

_LISTED = {key: name for name, entry in CATALOGUE.items() for key in (name.lower(), *entry.aliases)}
_declared: dict[str, Family] = {}


class Family:
    """Call it with its arguments for a `Distribution`. `reading` is the course setting that it obeys."""

    def __init__(self, name: str, spelling: Spelling, reading: str | None = None) -> None:
        self.name = name
        self.spellings = [spelling]
        self.reading = reading
        self.__doc__ = spelling.density.__doc__

    def __repr__(self) -> str:
        return f"<family {self.spellings[0].usage(self.name)}>"

    def __call__(self, *arguments: object, **keywords: object) -> Distribution:
        return self.build(arguments, keywords)

    def also_written(self, says: str) -> Callable[[Definition], Definition]:
        """Declare other parameters, by a function from them to the first spelling's."""
        first = self.spellings[0]

        def declare(translate: Definition) -> Definition:
            def translated(arguments: Iterable[Expr]) -> list[Formula]:
                values = translate(*map(Formula.of, arguments))
                return [Formula.of(values[keyword]) for keyword in first.keywords]

            self.spellings.append(
                Spelling(
                    parameters_of(translate),
                    lambda x, *own: first.density(x, *translated(own)),
                    lambda *own: first.support(*(value.expr for value in translated(own))),
                    lambda *own: first.requires(*(value.expr for value in translated(own))),
                    says,
                    first.counts,
                )
            )
            return translate

        return declare

    def also_defined(self, counts: str, support: Definition, says: str) -> Callable[[Definition], Definition]:
        """Declare another spelling of a waiting time, by its own mass function."""

        def declare(density: Definition) -> Definition:
            self.spellings.append(Spelling(parameters_of(density), density, support, _nothing, says, counts))
            return density

        return declare

    def build(
        self,
        arguments: Sequence[object],
        keywords: Mapping[str, object],
        *,
        variable: Symbol | None = None,
        readings: Mapping[str, str] | None = None,
        known: Facts | None = None,
    ) -> Distribution:
        """The distribution that a call stands for, under a course's `readings`.

        Giving the `variable` saves a renaming. What is `known` of the symbols guides the constraints.
        """
        reader = Reader()
        spelling, given = self._choose(arguments, dict(keywords), readings or {})
        values = [
            (reader.vector if p.domain.vector else reader.expression)(value, f"{self.name}'s {p.keyword}")
            for p, value in zip(spelling.parameters, given, strict=True)
        ]
        # A written square such as 3^2 has now said which spelling is meant.
        values = [call(v.func, *v.args) if v.is_Pow and v.is_number else v for v in values]
        roles = [symbol for value in values for symbol in symbols_of(value)]
        if variable in roles:
            raise InputError(f"{variable} cannot be an argument of its own distribution. Rename one of them")
        constraints = Constraints((known or Facts()) & reader.facts, roles=roles)
        built = self.spelled(spelling, values, variable, constraints)
        return replace(built, facts=reader.facts & built.facts, symbols=reader.symbols)

    def spelled(
        self, spelling: Spelling, values: Sequence[Basic], x: Symbol | None, constraints: Constraints
    ) -> Distribution:
        """The distribution with these plain, exact values."""
        for parameter, value in zip(spelling.parameters, values, strict=True):
            parameter.domain.impose(value, f"{self.name}'s {parameter.keyword}", constraints)
        arguments = tuple(map(Argument, spelling.keywords, values))
        for position, condition in enumerate(spelling.requires(*values)):
            if not constraints.require(condition):
                rule = list(spelling.requires(*map(Symbol, spelling.keywords)))[position].relational()
                typed = ", ".join(f"{keyword} = {value}" for keyword, value in arguments)
                raise InputError(f"{self.name} needs {rule}, but here {typed}")
        support = spelling.support(*values)
        x = x or fresh("k" if support.discrete else "x", values)
        density = Formula.of(spelling.density(*map(Formula.of, (x, *values)))).expr
        pieces = (Piece(density, (support,)),)
        return Distribution((x,), pieces, constraints.facts, self.name, arguments, counts=spelling.counts)

    def spelling_of(self, distribution: Distribution) -> Spelling:
        keywords = tuple(argument.keyword for argument in distribution.arguments)
        alike = (s for s in self.spellings if s.keywords[: len(keywords)] == keywords)
        return next(s for s in alike if s.counts == distribution.counts)

    def _choose(
        self, arguments: Sequence[object], keywords: dict[str, object], readings: Mapping[str, str]
    ) -> tuple[Spelling, list[object]]:
        reading = readings.get(self.name.lower(), readings.get(self.reading or ""))
        counts = self.spellings[0].counts and str(keywords.pop("counts", "") or "")
        fitting = [
            (spelling, values)
            for spelling in self.spellings
            if (not counts or spelling.counts == counts)
            and (values := spelling.bind(arguments, keywords)) is not None
        ]
        if not fitting:
            typed = [*map(str, arguments), *(f"{word}={value}" for word, value in keywords.items())]
            typed += [f"counts={counts}"] if counts else []
            usages = " or ".join(spelling.usage(self.name) for spelling in self.spellings)
            raise InputError(f"{self.name}({', '.join(typed)}) does not fit that family. Write {usages}")
        if len(fitting) > 1 and self.reading == "normal" and reading is None:
            plain = [Reader().expression(value, f"An argument of {self.name}") for value in fitting[0][1]]
            reading = spread_keyword(self.name, plain)
        wanted = "var" if reading == "variance" else reading
        return next((f for f in fitting if wanted and wanted in (*f[0].keywords, f[0].counts)), fitting[0])


def _nothing(*arguments: Expr) -> tuple[Condition, ...]:
    return ()


def family(
    name: str,
    *,
    support: Support | Callable[..., Support],
    requires: Callable[..., Iterable[Condition]] = _nothing,
    says: str | None = None,
    aliases: Iterable[str] = (),
    reading: str | None = None,
    counts: str | None = None,
) -> Callable[[Definition], Family]:
    """Declare a family by its density, a function of the variable and of parameters annotated with domains.

    A `support` that moves, and what the family `requires` beyond the domains, are functions of the
    parameters; a requirement with >= marks a boundary where it degenerates. `says` is as in `Spelling`.
    """

    def declare(density: Definition) -> Family:
        parameters = parameters_of(density)
        if len(parameters) != density.__code__.co_argcount - 1:
            raise InputError(f"Annotate each parameter of {name} with its domain, as in `rate: Positive`")
        words = " and ".join(f"{p.keyword} {{{p.keyword}}}" for p in parameters) if says is None else says
        where = support if callable(support) else lambda *_: support
        return register(
            Family(name, Spelling(parameters, density, where, requires, words, counts), reading), aliases
        )

    return declare


def register(declared: Family, aliases: Iterable[str] = ()) -> Family:
    """Make a family known by name. Ours are found through the catalogue, and cannot be replaced."""
    if not str(declared.spellings[0].density.__module__).startswith(f"{__package__}.families."):
        words = [_key(word) for word in (declared.name, *aliases)]
        if taken := [word for word in words if word in _LISTED]:
            raise InputError(f"There is already a family called {taken[0]}. Choose another name")
        _declared.update(dict.fromkeys(words, declared))
    return declared


def find(name: str) -> Family | None:
    """The family with this name or alias, in any letter case."""
    listed = _LISTED.get(_key(name))
    return _declared.get(_key(name)) if listed is None else _ours(listed)


@cache
def _ours(name: str) -> Family:
    return getattr(import_module(f"{__package__}.families.{CATALOGUE[name].module}"), name)


def names() -> tuple[str, ...]:
    """The long name of every family, users' own last."""
    return (*CATALOGUE, *dict.fromkeys(declared.name for declared in _declared.values()))


def fresh(letter: str, beside: Iterable[Basic]) -> Symbol:
    """A variable that is not among the symbols of these expressions: `letter`, if that is free."""
    taken = {symbol.name.partition("[")[0] for value in beside for symbol in atoms(value, Symbol)}
    choices = chain((letter,), "xyzuw", (f"{letter}{i}" for i in count(1)))
    return Symbol(next(name for name in choices if name not in taken))


def between(lower: Expr | int, upper: Expr | int) -> Support:
    return Support(S(lower), S(upper))


def integers(lower: Expr | int, upper: Expr | int) -> Support:
    return Support(S(lower), S(upper), discrete=True)


def _key(name: str) -> str:
    return name.lower().replace("-", "").replace("_", "")
