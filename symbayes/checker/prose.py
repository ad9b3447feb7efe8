"""The cues in the English round a formula. They mostly excuse a step, so a cue too many does little harm."""

from __future__ import annotations

import re

from symbayes.checker.document import Formula, in_this_section

_TOPICS = {
    "independent": r"\bindependen|\bi\.?i\.?d|random sample|uncorrelated",
    "binary": r"binary|bernoulli|\bbern\b|indicator"
    r"|0\s*,\s*1\s*\\?(?:right\\?)?(?:\}|rbrace)|zeros? (?:and|or) ones?",
    "discrete": r"discrete uniform",
    "equal": r"_\{?[12]\}?\s*=\s*\\[lc]?dots\s*=",
    "unit": r"(?:sums?|adds?|integrates?)(?: up)? to|normali[sz]|weights",
    "posterior": r"posterior|updat",
}
_DEPENDENT = re.compile(r"\b(?:not|n't|no longer) (?:\w+ )?independent|\b(?:correlated|dependent\b(?! var))")
MOST_RECALLED = 60
_DENIED = re.compile(
    r"(?i)\b(?:mistake\w*|wrong\w*|incorrect\w*|false(?![- ](?:pos|neg|disc|alarm))|fallac\w+|erroneous\w*"
    r"|tempt\w+|naive\w*|absurd|contradict\w*|nonsense|disprove|find the error|is it true"
    r"|not (?:true|correct|valid|the case|hold|follow|generally|in general|necessarily|always)"
    r"|(?:\w+n't|cannot|never|not) (?:hold|say|write|conclude|have|true))\b"
)
_SUPPOSED = re.compile(
    r"(?i)\b(?:solv\w+|sett?(?:ing|s)?|equat(?:e|es|ing)|wants?|wish|needs?|requir\w+|such that|so that"
    r"|satisf\w+|condition|suppos\w+|assum\w+|if|iff|when|whenever|where|unless|whether|hypothesis"
    r"|constraints?|must|choose|match\w*|given that|say|roots? of|obeys?)\b[^.]{0,60}$"
)
_A_CASE = re.compile(r"(?i)\b(?:if|when|case|under)\b[^.]{0,25}$")
_CUT_SHORT = re.compile(r"(?:\b(?:than|least|most|times|plus|minus|over|divided by|root of)|[+/×\d]) ?$")
_INTRODUCES = re.compile(r"(?i)\b(?:let|suppose|suppose that|assume|assume that|if|consider|variables?)\W*$")
_DESCRIBES = re.compile(r"\s*(?:be|is|has|have|denote|follow|represent|with|and|[.,:])")
_APPROXIMATED = re.compile(r"(?i)(?<!\\)approx|central limit|CLT|simulat|estimat")
_ASYMPTOTIC = re.compile(
    r"(?i)(?<!\\)approx|st[ie]rling|taylor|asymptot|in the limit|large \W*n\b|n\W* (?:is )?large|first.order"
    r"|negl[ie]|(?:\\to|\\rightarrow|→)\s*(?:\\infty|∞)\s*\$"
)
_MLE = re.compile(r"(?i)\bMLE|maximum.likelihood")


class Topics:
    """What a section has spoken of so far: `"independent" in topics`. Its text is searched only if asked."""

    def __init__(self) -> None:
        self._said: list[Formula] = []
        self._searched = dict.fromkeys(_TOPICS, 0)
        self._found: set[str] = set()

    def read(self, formula: Formula) -> None:
        self._said.append(formula)

    def forget(self, topic: str) -> None:
        self._found.discard(topic)
        self._searched[topic] = len(self._said)

    def __contains__(self, topic: str) -> bool:
        unread, self._searched[topic] = self._said[self._searched[topic] :], len(self._said)
        if topic not in self._found and any(re.search(_TOPICS[topic], _said(f, f.before)) for f in unread):
            self._found.add(topic)
        return topic in self._found

    def grants_independence(self) -> bool:
        """Whether its last word on the matter is for it. This confirms steps, so it must be no stray cue."""
        for formula in reversed(self._said[-MOST_RECALLED:]) if "independent" in self else ():
            text = _said(formula, in_this_section(formula.before[-2000:]))
            if _DEPENDENT.search(text):
                return False
            if re.search(_TOPICS["independent"], text):
                return True
        return "independent" in self and len(self._said) > MOST_RECALLED


def _said(formula: Formula, before: str) -> str:
    return f"{before[-2000:]} {formula.sentence} {formula.text.characters[:2000]}".lower()


def is_denied(formula: Formula) -> bool:
    """Whether the text presents it as a mistake."""
    return bool(_DENIED.search(formula.sentence)) or formula.after.lstrip().startswith("?")


def is_supposed(formula: Formula) -> bool:
    return bool(_SUPPOSED.search(formula.before[-200:].rstrip(" \n:.")))


def is_a_case(formula: Formula) -> bool:
    """As "if $θ = 0$" is, after which another may come."""
    return bool(_A_CASE.search(formula.before[-60:]))


def is_cut_short(formula: Formula) -> bool:
    """Whether its first side begins in the words before it, as in "three times $4 = 12$"."""
    return bool(_CUT_SHORT.search(formula.before[-20:]))


def is_spliced(formula: Formula) -> bool:
    """Whether only an operator stands between it and the formula before or after."""
    return any(re.fullmatch(r"[ )\]]*[-−+×/][ (\[]*", gap) for gap in (formula.before, formula.after))


def is_introduced(formula: Formula) -> bool:
    """As the X of "let X be" is."""
    return bool(_INTRODUCES.search(formula.before[-40:]) and _DESCRIBES.match(formula.after))


def is_approximate(formula: Formula) -> bool:
    return bool(_APPROXIMATED.search(formula.before[-400:] + formula.sentence))


def is_asymptotic(formula: Formula) -> bool:
    return bool(_ASYMPTOTIC.search(formula.before[-200:] + formula.sentence))


def is_of_an_mle(formula: Formula) -> bool:
    return bool(_MLE.search(formula.sentence))
