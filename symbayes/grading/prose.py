"""Mathematics typed without delimiters, and what the words round a formula say of it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Set

from symbayes.checker.document import Formula
from symbayes.notation.names import folded
from symbayes.notation.vocabulary import FUNCTIONS, GREEK, words

_BRACKETS = r"(?:[^()\[\]\n]|[(\[](?:[^()\[\]\n]|[(\[][^()\[\]\n]*[)\]])*[)\]])*"
_TOKEN = re.compile(rf"(?:[^\s(\[]|[(\[]{_BRACKETS}[)\]]|[(\[])+")
_SHORT_WORDS = words("is so we of to by be it as at in if or an on my no do me us up ie eg ok sd")
_LABEL = (
    r"(?:(?:(?i:q|question |problem )?[1-9]\.? ?)?(?:\(?(?P<letter>[a-h])\)|(?P<dotted>[a-h])\.(?= ))"
    r"|(?P<number>[1-9])[.)](?=[\s*])"
    r"|(?i:part|question|q) ?\(?(?P<either>[a-hA-H1-9])\b[.):]*)"
)
_PART = re.compile(
    rf"(?:^[ \t#*_]*|\\(?:item\[|\w+\*?\{{)|(?<=[.,;] )(?=\()){_LABEL}|\\item\b(?!\[)", re.MULTILINE
)
_MARKUP = re.compile(r"\\(?:begin|end)\{\w+\*?\}|\\[A-Za-z]+\*?|[*_#>|{}\[\]\\\u200b]")
_ABOUT = "about|approximately|approx|roughly|around|only|just|simply|exactly"
_HEDGES = rf"(?:\s*(?:{_ABOUT}|therefore|thus|then|again|given by|equal to|an?|the|[:,=≈])(?![a-z]))*"
_GOES_ON = re.compile(
    rf"\W*(?:(?:and )?(?:which|this|that) (?:is|equals|becomes|\w+s to)|or|i\.e\.)(?: (?:{_ABOUT}))?\W*"
)
_ARITHMETIC = re.compile(
    r"\s*(?:over|divided|times|multiplied|squared|cubed|plus|minus|out of|to the)\b| *[/+×^]| *\* ?[\w(]"
)
_LINK = re.compile(
    rf"(?:\b(?:is|are|be|equals?|becomes|follows|gives?|get|obtain|find|of|to)\b|[:=]){_HEDGES}\s*$"
)
_PLAIN_WORDS = words(
    "so thus hence therefore then and finally which this that it we i get obtain find have gives give is be "
    "equals as such also simplifies simplifying reduces to yields leaving leaves at arrive a an the must "
    + _ABOUT.replace("|", " ")
)
_ARTICLES = words("the a its my our final posterior credible so thus with has")
_TASK = re.compile(
    r"\b(?:show|prove|verify|whether|want to|asked|friend|claims?|hint|people|intuit\w+)"
    r"\b|\b(?:not|would be|instead of|than)\W*$"
)
_ASIDE = re.compile(
    r"\b(?:check|sanity|special case|no data|for example|e\.g|for instance|in particular|if instead"
    r"|had (?:we|the)|(?:for|with) (?:a |very )?(?:large|small|big)|(?:under|if|had) .* would"
    r"|in the limit|after the first|as \$? ?n \$? ?(?:grows|gets|increases))\b"
)
_SUPPOSING = re.compile(
    r"(?i)\b(?:as|if|when|for|with|suppose|take|taking|set|setting)\b[\s$]*\\?(\w+)\s*(?:=|\\to|\\rightarrow|->|→)"
)
_STRUCK = re.compile(r"(?:(?<!\S)~~(?!\s)|\\(?:sout|st)\{|<s>|<del>)[^~{}<]*$")
_DOUBTED = re.compile(r"\s*\?|[^.]{0,40}(?:n't|not) (?:think|right|correct|seem)")
_CLAUSE_END = re.compile(
    r"[ \t*]*(?:$|[.,;:!)|}\n(\\]"
    r"|(?:and|or|for|where|with|when|if|since|as|because|while|which|density|distribution"
    r"|(?!times|less|is|was|plus|minus|seems|means|gives)[a-z]+s|per|cm|kg)\b)"
)
_PARAMETERISATION = re.compile(
    r"(?i)\b(?:param\w+|form|convention|version|argument|notation|(?:shape|mean)(?: ?[-/,] ?| and )\w+)\b"
)
_CORRECTION = re.compile(
    r"\b(?:final|actually|correct(?:ed|ion)|oops|redo|wait|sorry|should (?:be|have been))\b"
)
# The words for each kind of question. Where two fit, the earlier is meant.
_KINDS = {
    "mle": r"mle|maximum.likelihood(?: estimat\w+)?",
    "mode": r"mode|map(?: estimat\w+)?",
    "SD": r"standard deviation|sd",
    "Var": r"variance|var",
    "E": r"mean|expectation|expected (?:value|number)",
    "Cov": "covariance",
    "Corr": "correlation",
    "fisher": "(?:fisher )?information",
    "interval": "interval|ci|cri|hdi|hpd",
    "mgf": "mgf|moment.generating function",
    "cdf": "cdf|distribution function",
    "value": r"(?:normali\w+ )?constant",
    "jeffreys": "jeffreys'? prior",
    "P": "probability|chance",
    "quantile": "quantile(?: function)?|percentile|inverse cdf",
    **{kind: kind for kind in ("median", "entropy", "skewness", "kurtosis", "odds", "likelihood")},
    "predictive": "predictive(?: distribution| density)?",
    "p": "posterior(?: distribution| density)?|distribution|density",
}
# Words after the name of a quantity that do not make it another.
_QUALIFIERS = re.compile(
    r"(?:\s*(?:(?:of|for) (?:the posterior(?: distribution)?|\$ ?[a-z]? ?\$|\w+(?= ))"
    r"|given (?:the )?(?:data|\$? ?[a-z] ?\$?(?= ))|works out to|runs|goes))*"
)


def loose_formulas(text: str, start: int, stop: int) -> Iterator[slice]:
    """In prose, each run of tokens that are not words, if it has a number, a bracket or a sign."""
    for line in re.compile(r"[^\n]{1,2000}").finditer(text, start, stop):
        opening = re.match(rf"[ \t#*_>]*(?:- |{_LABEL})?", line[0])
        is_line_start = not line.start() or text[line.start() - 1] == "\n"
        at = line.start() + (opening.end() if opening and is_line_start else 0)
        is_table_row = bool(re.match(r"\s*\| ", text[text.rfind("\n", 0, line.start()) + 1 : line.end()]))
        run: list[re.Match[str]] = []
        for token in (*_TOKEN.finditer(text, at, line.end()), None):
            is_word = token is None or _is_word(token[0], text[token.end() : token.end() + 3], bool(run))
            is_word |= bool(token and token[0] == "|" and is_table_row)
            run += [token] if token and not is_word else []
            if run and (is_word or re.search(r"[.,;:?]\**$", run[-1][0])):
                typed = text[run[0].start() : run[-1].end()]
                before = text[at : run[0].start()]
                # In "posterior mean = 0.6" the sign belongs to the words, and not to the formula above.
                lead = len(typed) - len(typed.lstrip("*=≈ " if before.strip() else "*"))
                tail = len(typed.rstrip("*.,;:?"))
                is_value = bool(re.search(r"(?:^|\bis|:|\([a-h]\))\s*$", before)) and (
                    not token or run[-1] is token
                )
                if lead < tail and re.search(r"\w" if is_value else r"[\d=∝≈~(\[/^≤≥]|\w ?[<>] ?\w", typed):
                    yield slice(run[0].start() + lead, run[0].start() + tail)
                run = []


def _is_word(token: str, following: str, within: bool) -> bool:
    plain = token.strip("*_.,;:!?")
    if re.search(r"[\\$@&#`]|^\([A-Za-z]+[\s,]+[A-Za-z]{2}|^\((?:[a-z]{3,}|[a-h])\)$|^\{|</?[a-z]+>", token):
        return True
    if token.count("}") > token.count("{"):
        return True
    if plain in ("a", "A", "I"):
        return not within and bool(re.match(r" \w", following))
    is_letters = bool(re.fullmatch(r"[^\W\d_]+(?:['’.-][^\W\d_]+)*", plain)) and len(plain) > 1
    if not is_letters or plain in GREEK or re.fullmatch(r".bar|[^Ww]hat", plain):
        return False
    is_operand = plain in FUNCTIONS and within and plain not in ("mean", "variance")
    return not is_operand and (plain.lower() in _SHORT_WORDS or len(re.findall("[A-Za-z]", plain)) > 2)


def parts(prose: str, part: int | None) -> Iterator[int]:
    """The parts that start in this prose, after the one given. (b), 2. and Part B all give 1."""
    for label in _PART.finditer(prose):
        typed = (label["letter"] or label["dotted"] or label["number"] or label["either"] or "").lower()
        following = 0 if part is None else part + 1
        part = following if not typed else int(typed) - 1 if typed.isdigit() else ord(typed) - ord("a")
        yield part


def plain(prose: str) -> str:
    return " ".join(_MARKUP.sub(" ", _PART.sub(" ", prose)).lower().split())


def _lead(formula: Formula) -> str:
    """Its sentence, up to a formula."""
    boundary = rf"\n[ \t]*\n(?=[\s\S]*\w)|(?<![\s.][a-z])(?<!approx)[.?!](?:\s|$)|\s\([a-h]\)|{_PART.pattern}"
    return re.split(boundary, formula.sentence.partition(" … ")[0] + " ", flags=re.MULTILINE)[-1]


def lead_in(formula: Formula) -> str:
    """The words that introduce a formula: those since the formula before, if they name something."""
    lead, near = plain(_lead(formula)), plain(formula.before)
    return near if len(near) < len(lead) and topic(near)[0] and not near.startswith("given") else lead


def is_remark(formula: Formula, parameters: Set[str]) -> bool:
    """Whether the formula is a task, is disowned, or is about a special case of the `parameters`."""
    lead = _lead(formula)
    clause = re.split(r"\b(?:so|therefore|hence|thus|gives|then|we get|we have|final)\b", plain(lead))[-1]
    is_special = _ASIDE.search(plain(lead)) or any(
        folded(name) in parameters for name in _SUPPOSING.findall(lead)
    )
    is_disowned = _STRUCK.search(formula.before[-200:]) or _DOUBTED.match(formula.after)
    return bool(is_special or is_disowned or _TASK.search(clause))


def is_gloss(formula: Formula) -> bool:
    """Whether it only explains a letter, as after `where`."""
    return bool(re.search(r"\b(?:where|let|with|since|define)\W*$", plain(formula.before[-40:])))


def is_of_the_prior(formula: Formula) -> bool:
    """As the mean is in `the prior was Gamma(3, 2), with mean 1.5`."""
    return re.findall(r"\b(prior|posterior|predictive|data)\b", plain(_lead(formula)))[-1:] == ["prior"]


def levels(formula: Formula) -> set[float]:
    """The 0.9 of `90%`, `the 90th percentile` and `the 0.9 quantile`, in the words before it."""
    said = plain(_lead(formula))
    shares = (float(percent) / 100 for percent in re.findall(r"(\d+(?:\.\d+)?) ?(?:%|th\b)", said))
    return {round(level, 9) for level in (*shares, *map(float, re.findall(r"(0?\.\d+).quantile", said)))}


def is_roughly(formula: Formula) -> bool:
    return bool(re.search(r"\b(?:about|approx\w*|roughly|around|nearly|almost)\W*$", formula.before[-30:]))


def is_a_chance(formula: Formula) -> bool:
    """As in `a 27% chance`."""
    return bool(re.match(r"\W*(?:chance|probability)\b", formula.after))


def is_cut_short(formula: Formula) -> bool:
    """As in `$E[X] = a$ divided by $b$`, or a fraction that is drawn over three lines."""
    return bool(_ARITHMETIC.match(formula.after)) or "---" in formula.text.characters


def ends_clause(formula: Formula) -> bool:
    return formula.display or bool(_CLAUSE_END.match(formula.after))


def goes_on(said: str) -> bool:
    """Whether these words equate the next formula with the last."""
    return bool(_GOES_ON.fullmatch(said))


def is_correction(formula: Formula) -> bool:
    return bool(_CORRECTION.search(f"{plain(formula.before[-300:])} {lead_in(formula)}"))


def introduces(said: str) -> bool:
    """Whether a value may follow these words."""
    return bool(_LINK.search(said) or re.search(rf"\b(?:{'|'.join(_KINDS.values())})$", said))


def is_connective(said: str) -> bool:
    return set(re.findall(r"[a-z]+", said)) <= _PLAIN_WORDS


def topic(said: str) -> tuple[str | None, bool]:
    """The kind of question that a clause is about, or `answer`; and whether it says no more than that."""
    clause = re.split(r"[,;.] |\band\b|\bwhile\b", said.rstrip(",. "))[-1]
    if re.search(rf"\b(?:{'|'.join(_KINDS.values())}),? and\b[^,;.]*\b(?:are|equal)\b[^,;.]*$", said):
        return "other", False  # In "the mean and variance are 2 and 3", no value follows its own name.
    for kind, name in {"answer": "answer|result", **_KINDS}.items():
        if found := re.search(rf"(?:\b(\w+) )?\b(?:{name})\b", clause):
            rest = _LINK.sub("", _QUALIFIERS.sub("", clause[found.end() :], count=1))
            is_plain = found[1] is None or found[1] in _ARTICLES or found[1][0].isdigit()
            is_other = found[1] in ("prior", "sample", "conditional", "asymptotic")
            return "other" if is_other else kind, is_plain and not rest.strip()
    return None, False


def spread_stated(sentence: str) -> str | None:
    """The same, where the words are about a parameterisation, and not about some other rate or variance."""
    return spread_named(sentence) if _PARAMETERISATION.search(sentence) else None


def spread_named(sentence: str) -> str | None:
    """The keyword of a family's last argument, if the sentence names just one."""
    keywords = {"rate": "rate", "scale": "scale", "var": "variance", "precision": "precision"}
    keywords["sd"] = "standard deviation|sd"
    found = [keyword for keyword, word in keywords.items() if re.search(rf"(?i)\b(?:{word})\b", sentence)]
    return found[0] if len(found) == 1 else None
