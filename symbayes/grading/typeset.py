"""Formulas as MathML and working as HTML. Whatever a student typed ends up as escaped text."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from html import escape, unescape
from xml.etree.ElementTree import Element

from latex2mathml import exceptions
from latex2mathml.converter import convert_to_element

from symbayes.checker.chains import Chain, Side
from symbayes.checker.document import Formula
from symbayes.checker.report import Finding
from symbayes.grading.comparing import Judgement
from symbayes.grading.key import Question
from symbayes.grading.marks import Shown
from symbayes.grading.submissions import Submission
from symbayes.notation.vocabulary import words

LONGEST_SHOWN = 2000
_TAGS = re.compile(
    r"math|m(?:[inos]|row|frac|sqrt|root|su[bp]|subsup|under|over|underover|text|space|style|table|tr|td)"
)
_ATTRIBUTES = words("stretchy fence form linethickness mathvariant width minsize maxsize")
_UNCONVERTIBLE: tuple[type[Exception], ...] = (
    *(error for error in vars(exceptions).values() if isinstance(error, type)),
    *(StopIteration, LookupError, ValueError, RecursionError),
)
_SIGNS = {"<=": "≤", ">=": "≥", "!=": "≠", "in": "∈", "=!": "=", "->": "→", "~": "∼"}
_COMMANDS = re.compile(
    r"(?s).*\\begin\{document\}|\\(?:begin|end)\{\w+\*?\}|\\[A-Za-z]+\*?|[{}\u200b]|\*\*|(?m:^#+)"
)


@lru_cache(maxsize=256)
def mathml(latex: str) -> str:
    """What cannot be converted is shown as typed."""
    try:
        return _serialised(convert_to_element(latex)) if 0 < len(latex) <= LONGEST_SHOWN else _code(latex)
    except _UNCONVERTIBLE:
        return _code(latex)


def _serialised(node: Element) -> str:
    """Only presentation elements and plain attributes pass, so there can be no link, style or markup."""
    tag, text = node.tag if _TAGS.fullmatch(node.tag) else "mrow", unescape(node.text or "")
    tag, text = ("mo", "∼") if text == "~" else (tag, re.sub("[¯―]", "‾", text))
    kept = {
        k: v
        for k, v in node.attrib.items()
        if k in _ATTRIBUTES and re.fullmatch(r"[a-z-]+|\d[.\d]{0,4}\w{0,2}", v)
    }
    kept |= {"displaystyle": "true"} if tag == "math" else {}
    kept |= {"mathvariant": "normal"} if re.fullmatch("[Α-Ω]", text) else {}
    attributes = "".join(f' {name}="{value}"' for name, value in kept.items())
    return f"<{tag}{attributes}>{escape(text)}{''.join(map(_serialised, node))}</{tag}>"


def _code(text: str) -> str:
    return f"<code>{escape(text[:LONGEST_SHOWN])}</code>"


def _side(side: Side, formula: Formula) -> str:
    return mathml(side.text) if formula.latex else _code(side.text)


def _sign(side: Side) -> str:
    return f" {escape(_SIGNS.get(side.sign, side.sign))} " if side.sign else ""


def key(question: Question) -> Shown:
    asked, answer = question.written("latex")
    is_named = question.law and question.law.name
    return Shown(*question.written("text"), mathml(answer if is_named else f"{asked} = {answer}"))


def answer(final: Judgement) -> str:
    chain = final.offer.chain
    head, side = chain.sides[0], final.side
    return (_side(head, chain.formula) + _sign(side) if final.k else "") + _side(side, chain.formula)


def working(
    found: Sequence[Formula],
    chains: Sequence[Chain],
    steps: Sequence[tuple[Chain, Finding]],
    finals: Mapping[Question, Judgement | None],
    submission: Submission,
) -> str:
    """The whole text, with each wrong step and each final answer marked."""
    verdicts = {(id(chain.formula), step.line, step.right): step for chain, step in steps}
    answers = {id(final.offer.chain.sides[final.k]): final.verdict for final in finals.values() if final}
    by_formula: dict[int, list[Chain]] = {}
    for chain in chains:
        by_formula.setdefault(id(chain.formula), []).append(chain)

    def sides(chain: Chain) -> Iterator[str]:
        for side in chain.sides[chain.resumed :]:
            step = verdicts.get((id(chain.formula), side.line, side.text))
            classes = [f"step-{step.verdict}"] if step else []
            classes += [f"answer {answers[id(side)]}"] if id(side) in answers else []
            title = escape(f"line {side.line}{f': {step.reason}' if step else ''}")
            yield "<br>" * (side.starts_row and chain.formula.display)
            yield f'{_sign(side)}<span class="{" ".join(classes)}" title="{title}">'
            yield f"{_side(side, chain.formula)}</span>"
            if step and step.verdict == "wrong":
                yield f' <b class="note">✗ line {step.line}: {escape(step.mistake or step.reason)}</b> '

    parts = []
    for k, formula in enumerate(found):
        if len(submission.files) > 1 and (not k or formula.file != found[k - 1].file):
            parts.append(f"<h4>{escape(submission.relative(formula.file))}</h4>")
        own = ["".join(sides(chain)) for chain in by_formula.get(id(formula), ())]
        parts += [
            _prose(formula.before),
            f'<div class="display">{"<br>".join(own)}</div>' if formula.display else ", ".join(own),
        ]
        following = found[k + 1] if k + 1 < len(found) else None
        if following is None or following.before is not formula.after:
            parts += [_prose(formula.after), "<br>"]
    return "".join(parts)


def _prose(text: str) -> str:
    shown = escape(_COMMANDS.sub("", text)[-LONGEST_SHOWN:])
    return re.sub(r"\s+", " ", re.sub(r"\n\s*\n", "<p>", shown))
