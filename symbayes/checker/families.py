"""A family as a document names it, under each convention that the text leaves open."""

from __future__ import annotations

import re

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


def conventions(text: str, node: Node, sentence: str, course: Settings) -> tuple[list[str], bool]:
    """A family as typed, with a keyword for each usual reading; and whether those are all that are usual."""
    parts = call_of(node)
    family = parts and families.find(parts[1])
    if not parts or not family:
        return [], False
    arguments, last = parts[2], parts[2][-1:]
    is_agreed = family.name in AGREED and not re.search(
        r"(?i)discrete unif|\\\{", sentence * (family.name == "Uniform") + text
    )
    if parts[3] or not last:
        return [text], is_agreed
    if family.reading == "geometric":
        trials = re.search(r"(?:number of|counts?(?: the)?) (?:\w+ )?trials", sentence)
        said = "failures" if "failures" in sentence else "trials" if trials else None
        close = text.rindex(")" if ")" in text else text[-1])
        kinds = [course.geometric or said] if course.geometric or said else ["failures", "trials"]
        found = [f"{text[:close]}, counts={kind} {text[close:]}" for kind in kinds]
        if len(arguments) == 2 and "success" not in sentence and not course.geometric:
            # Some books give the negative binomial the probability of the outcome that is counted.
            cut = text.rindex(",", 0, last[0].start) + 1
            found.append(f"{text[:cut]} 1 - ({text[cut:close]}) {text[close:]}")
        return found, is_agreed
    if family.name == "InverseGamma" and len(arguments) == 2:
        cut, close = text.rindex(",", 0, last[0].start) + 1, len(text.rstrip()) - 1
        return [text, f"{text[:cut]} 1/({text[cut:close]}) {text[close:]}"], is_agreed
    plain, typed = (re.sub(r"[\s\\${}()*]|parameter", "", part) for part in (sentence, last[0].typed))

    def is_called(word: str) -> bool:
        name = re.escape(typed)
        return bool(re.search(rf"{word}(?:is|=)?{name}(?![\^/])|{name}isthe{word}".replace(" ", ""), plain))

    keywords = {"normal": _SPREADS, "gamma": _RATES}.get(family.reading or "")
    if not keywords or (family.reading == "normal" and len(arguments) < 2):
        return [text], is_agreed or (len(arguments) < 3 and is_called("scale"))
    said_of_it = [keyword for keyword, word in keywords.items() if is_called(word)]
    stated = {"variance": "var"}.get(setting := getattr(course, family.reading or "") or "", setting)
    chosen = (
        ["var"]
        if keywords is _SPREADS and squared(last[0])
        else said_of_it or [stated] * bool(stated) or [*keywords]
    )
    cut = max(text.rfind(mark, 0, last[0].start) for mark in ("," if len(arguments) > 1 else "([")) + 1
    return [f"{text[:cut]} {keyword}= {text[cut:]}" for keyword in chosen], is_agreed
