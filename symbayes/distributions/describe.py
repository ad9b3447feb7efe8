"""A named distribution in words. They always say rate or scale, variance or sd, failures or trials."""

from __future__ import annotations

import re
from collections.abc import Iterable
from string import Formatter

from sympy import Basic, Expr, Ge, Pow, S, Symbol

from symbayes.algebra.build import call, one_minus, square
from symbayes.algebra.conditions import UNIT_INTERVAL, Condition, nonnegative, positive
from symbayes.display.step import Prose, listed, say
from symbayes.display.tree import Applied, Named, Shown, Within
from symbayes.distributions.distribution import Distribution
from symbayes.distributions.family import find

MOST_PARTS_EXPLAINED = 3

_WORD = re.compile(r".[^A-Z]*")
_PREFIX = re.compile(r"\b(chi|log|half|beta(?= binomial)) ")
_EPONYMS = re.compile(
    r"Bernoulli|Poisson|Cauchy|Laplace|Gumbel|Weibull|Rayleigh|Pareto|Lomax|Gaussian|Dirichlet|Student|F"
)


def describe(
    distribution: Distribution, subject: Shown = None, given: Iterable[Shown] = (), *, conditions: bool = True
) -> tuple[Named, Prose]:
    """`X ~ Gamma(a, b)` and "with shape a > 0 and rate b > 0", of a distribution that has a name.

    The words follow the statement after a space and have no full stop; they are empty where there is nothing
    to add. A derived distribution is described without `conditions`.
    """
    pending = _statements(distribution) if conditions else {}
    named, words = _described(distribution, pending)
    if pending:
        rest = listed(list(pending.values()))
        words = _joined(words, ", where " if words.template else "with ", rest)
    return Named(named.family, named.arguments, subject, tuple(given)), words


def noun(distribution: Distribution) -> str:
    """The family's name inside a sentence: "inverse gamma", "Student t"."""
    words = _WORD.findall(distribution.name or "")
    spaced = " ".join(word if _EPONYMS.fullmatch(word) else word.lower() for word in words)
    return _PREFIX.sub(r"\1-", spaced)


def _described(distribution: Distribution, pending: dict[Basic, Shown]) -> tuple[Named, Prose]:
    """The conditions that the words take in are removed from those `pending`."""
    name, values = distribution.name or "", dict(distribution.arguments)
    parts = [_described(part, pending) for part in distribution.parts]
    if name == "Truncated":
        inner, words = parts[0]
        first, comma, rest = words.template.partition(", the ")
        template = f"{first} before truncation{comma}{rest}" if first else ""
        return Named(name, (inner, *values.values())), Prose(template, words.formulas)
    if name == "Mixture":
        weights = listed([pending.pop(w, w) for w in values["weights"]])
        # Among many parts, the first of each spelling shows how to read the rest.
        spellings = [(named.family, words.template) for named, words in parts]
        firsts = sorted(map(spellings.index, set(spellings)))
        explained = parts if len(parts) <= MOST_PARTS_EXPLAINED else [parts[i] for i in firsts]
        said = [_joined(say("; {} ", named), words) for named, words in explained if words.template]
        return Named(name, tuple(named for named, _ in parts)), _joined("with weights ", weights, *said)
    if name == "Table":
        masses = listed(values["probabilities"])
        return Named("Discrete", tuple(values["values"])), _joined("with probabilities ", masses)
    family = find(name)
    if family is None:
        return Named("p", distribution.variables), say("")
    shown: list[Shown] = list(values.values())
    says = family.spelling_of(distribution).says
    if name == "StudentT" and shown[1:] == [0, 1]:
        shown, says = shown[:1], "{nu} degrees of freedom"
    if family.reading == "normal" and "sd" in values:
        shown[-1] = _squared(values["sd"])
    template = "".join(text + ("{}" if key else "") for text, key, *_ in Formatter().parse(says))
    keys = [key for _, key, *_ in Formatter().parse(says) if key]
    words = say(f"with {template}" if says else "", *(pending.pop(values[k], values[k]) for k in keys))
    if family.reading == "normal" and "sd" in values:
        words = _joined(words, f", the {'second ' if len(shown) > 1 else ''}argument being the variance")
    return Named(name, tuple(shown)), words


def _squared(sd: Expr) -> Shown:
    """3² for 3, so that the sd can still be read off; but v for √v."""
    return Applied(Pow, (sd, S(2))) if sd.is_Rational and sd != 1 else square(sd)


def _statements(distribution: Distribution) -> dict[Basic, Shown]:
    """The constraints as people write them, each under the letter that it bounds where there is one."""
    facts = distribution.facts
    statements: dict[Basic, Shown] = {}
    paired: set[Condition] = set()
    for condition in facts.conditions:
        letter = condition.expr
        if condition in paired:
            continue
        if condition.relation == ">" and S.One in letter.args and letter.is_Add and facts.is_integer(letter):
            statements[condition.relational()] = nonnegative(letter - 1).relational()
        elif not isinstance(letter, Symbol) or condition.relation != ">":
            statements[condition.relational()] = condition.relational()
        elif positive(one_minus(letter)) in facts.conditions:
            paired.add(positive(one_minus(letter)))
            statements.pop(positive(one_minus(letter)).relational(), None)
            statements[letter] = Within(letter, UNIT_INTERVAL)
        else:
            statements[letter] = (
                call(Ge, letter, S.One) if letter in facts.integers else condition.relational()
            )
    return statements


def _joined(*parts: Prose | str) -> Prose:
    proses = [say(part) if isinstance(part, str) else part for part in parts]
    return Prose("".join(p.template for p in proses), tuple(f for p in proses for f in p.formulas))
