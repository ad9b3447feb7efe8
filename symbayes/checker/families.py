"""A family as a document names it, under each convention that the text leaves open."""

from __future__ import annotations

import re
from typing import NamedTuple

from symbayes.distributions import family as families
from symbayes.notation.laws import call_of
from symbayes.notation.names import squared
from symbayes.notation.syntax import Node
from symbayes.notation.vocabulary import words
from symbayes.settings import Settings

_SPREADS = {"var": "variance", "sd": "(?:standard deviation|sd)", "precision": "precision"}
_RATES = {"rate": "(?:rate|inverse scale)", "scale": "(?<!inverse)scale"}
# Authors agree on these families, up to the conventions that are tried.
AGREED = words(
    "Bernoulli Binomial Poisson Geometric NegativeBinomial Uniform Beta Gamma Exponential ChiSquared "
    "Normal LogNormal InverseGamma"
)


_BY_MEAN = words("Beta Gamma NegativeBinomial")
_PROBABILITIES = words("p q theta pi")


class _Typed(NamedTuple):
    """A text that holds a family with these arguments, and the sentence in which it stands."""

    text: str
    arguments: list[Node]
    sentence: str

    def with_last(self, before: str = "", after: str = "") -> str:
        """The text, with something on either side of the last argument."""
        text, last = self.text, self.arguments[-1]
        start = (
            max(text.rfind(mark, 0, last.start) for mark in ("," if len(self.arguments) > 1 else "([")) + 1
        )
        end = text.rindex(")" if ")" in text else text[-1]) if after else len(text)
        return f"{text[:start]} {before} {text[start:end]} {after} {text[end:]}".rstrip()

    def calls(self, word: str, place: int = -1) -> bool:
        """Whether the sentence says that this argument is the rate, say."""
        sentence, typed = (
            re.sub(r"[\s\\${}()*]|parameter", "", t) for t in (self.sentence, self.arguments[place].typed)
        )
        name, word = re.escape(typed), word.replace(" ", "")
        return bool(re.search(rf"{word}(?:is|=)?{name}(?![\^/])|{name}isthe{word}", sentence))


def conventions(text: str, node: Node, sentence: str, course: Settings) -> tuple[list[str], bool]:
    """A family as typed, with a keyword for each usual reading; and whether those are all that are usual."""
    parts = call_of(node)
    family = parts and families.find(parts[1])
    if not parts or not family:
        return [], False
    is_discrete = r"\{" in text or (
        family.name == "Uniform" and re.search(r"(?i)discrete unif|\\\{", sentence)
    )
    is_agreed = family.name in AGREED and not is_discrete
    if parts[3] or not parts[2]:
        return [text], is_agreed
    typed, count = _Typed(text, parts[2], sentence), len(parts[2])
    if family.name in ("Exponential", "NegativeBinomial") and typed.calls("mean"):
        return [typed.with_last("mean=")], is_agreed
    if family.name == "Gamma" and typed.calls("mean"):
        # The mean may be that of the exponential waiting times whose sum this is.
        return [typed.with_last("mean="), typed.with_last("scale=")], is_agreed
    is_agreed &= not _is_rearranged(family.name, typed)
    if family.reading == "geometric":
        return _of_a_waiting_time(typed, course), is_agreed
    if family.name == "InverseGamma" and count == 2:
        return [text, typed.with_last("1/(", ")")], is_agreed
    if family.reading == "gamma" or (family.reading == "normal" and count > 1):
        return [
            typed.with_last(f"{keyword}=") for keyword in _keywords(family.reading, typed, course)
        ], is_agreed
    return [text], is_agreed or (count < 3 and typed.calls("scale"))


def _is_rearranged(family: str, typed: _Typed) -> bool:
    """As Beta(μ, κ) and Binomial(p, n) are."""
    letters = [argument.text for argument in typed.arguments]
    if family in _BY_MEAN and ("mu" in letters or typed.calls("mean", 0)):
        return True
    return family.endswith("Binomial") and letters[0] in _PROBABILITIES


def _of_a_waiting_time(typed: _Typed, course: Settings) -> list[str]:
    trials = re.search(r"(?:number of|counts?(?: the)?) (?:\w+ )?trials", typed.sentence)
    said = course.geometric or ("failures" if "failures" in typed.sentence else "trials" if trials else None)
    found = [
        typed.with_last(after=f", counts={kind}") for kind in ([said] if said else ["failures", "trials"])
    ]
    if len(typed.arguments) == 2 and "success" not in typed.sentence and not course.geometric:
        # Some books give the negative binomial the probability of the outcome that is counted.
        found.append(typed.with_last("1 - (", ")"))
    return found


def _keywords(reading: str, typed: _Typed, course: Settings) -> list[str]:
    """For the last argument: what its form shows, the sentence says or the course has set, or else each."""
    keywords = _SPREADS if reading == "normal" else _RATES
    if reading == "normal" and squared(typed.arguments[-1]):
        return ["var"]
    said = [keyword for keyword, word in keywords.items() if typed.calls(word)]
    setting = getattr(course, reading)
    return said or (["var" if setting == "variance" else setting] if setting else [*keywords])
