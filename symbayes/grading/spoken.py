"""The chains of a submission, with those that it gives in words or with no relation sign."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from symbayes.checker.chains import Chain, Side, chains
from symbayes.checker.document import Formula
from symbayes.checker.macros import Text
from symbayes.distributions import family as families
from symbayes.grading import prose

_FAMILY = re.compile(r"(inverse.gamma|negative binomial|\w+)(?: distribution| density)?,? with\b[a-z :-]*$")
_BELOW = r"\s*(?:<=?|≤|\\leq?\b)\s*"
_BETWEEN = re.compile(rf"\\?Pr?\(\s*(-?[\d.]+){_BELOW}\\?\w+{_BELOW}(-?[\d.]+)\s*(?:(?:\||\\mid).*)?\)")


def all_chains(formulas: Sequence[Formula]) -> list[Chain]:
    by_formula: dict[int, list[Chain]] = {}
    for chain in chains(formulas):
        by_formula.setdefault(id(chain.formula), []).append(chain)
    found: list[Chain] = []
    for formula in formulas:
        own = by_formula.get(id(formula)) or _alone(formula)
        spoken = _from_two(found[-1], own[0]) if found and len(own) == 1 else None
        found += [*own, *filter(None, (spoken, *map(_interval_of, own)))]
    return found


def _alone(formula: Formula) -> list[Chain]:
    """A formula with no relation, as a chain of one side."""
    text = formula.text
    if not text.lines:
        return []
    headed = replace(formula, text=Text.joined([Text("_ = ", text.lines[:1] * 4), text]))
    return [Chain(formula, [c.sides[1]._replace(sign="")]) for c in chains([headed])[:1] if len(c.sides) == 2]


def _from_two(first: Chain, second: Chain) -> Chain | None:
    """`a gamma with shape $s$ and rate $r$` is Gamma(s, rate = r), and `from 1 to 2` is (1, 2)."""
    said, between = prose.plain(first.formula.before), prose.plain(second.formula.before)
    one, other = first.sides[-1], second.sides[-1]
    if (start := re.search(r"\b(?:from|between)$", said)) and between in ("to", "and"):
        return _said(first.formula, said[: start.start()], one, f"({one.text}, {other.text})")
    family = _FAMILY.search(said)
    known = family and families.find(re.sub(r"\W", "", family[1]))
    if not (family and known and re.fullmatch(r"(?:and|,|-)[a-z ,:]{0,40}", between)):
        return None
    if "mean" in said[family.start() :] and known.name != "Normal":
        return None
    spread = prose.spread_named(between)
    if "shape" in between:
        one, other, spread = other, one, prose.spread_named(said[family.start() :])
    name = rf"\text{{{known.name}}}" if first.formula.latex else known.name
    typed = f"{name}({one.text}, {f'{spread}=' if spread else ''}{other.text})"
    return _said(first.formula, said[: family.start()], one, typed)


def _interval_of(chain: Chain) -> Chain | None:
    """`P(1 < θ < 2 | y) = 0.95` gives the interval (1, 2)."""
    ends = _BETWEEN.fullmatch(chain.sides[0].text)
    is_level = ends and re.fullmatch(r"0?\.[89]\d?|[89]\d ?\\?%", chain.sides[-1].text)
    return _said(chain.formula, "", chain.sides[0], f"({ends[1]}, {ends[2]})") if ends and is_level else None


def _said(formula: Formula, words: str, place: Side, typed: str) -> Chain:
    introduced = replace(formula, before=words or "is", sentence=words, after="")
    return Chain(introduced, [place._replace(text=typed, sign="")])
