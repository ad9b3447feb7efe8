"""Textbook answers, as data.

A line of a file in inference/ is a problem with its items set apart by ` ;; `. It ends with a claim, with a
question that the cross-check must confirm, or with `!Error word` for a refusal.
"""

from pathlib import Path

import pytest

import symbayes as sb
from symbayes.notation.asking import Claim
from symbayes.notation.problem import read_problem
from symbayes.questions.answer import answer
from symbayes.questions.claims import claim

PROBLEMS = [
    pytest.param(line.split(" ;; "), id=f"{path.stem}:{number}")
    for path in sorted((Path(__file__).parent / "inference").glob("*.txt"))
    for number, line in enumerate(path.read_text("utf-8").splitlines(), 1)
    if line and not line.startswith("#")
]


@pytest.mark.parametrize("items", PROBLEMS)
def test_problem(items, monkeypatch):
    if items[-1].startswith("!"):
        error, word = items[-1][1:].split()
        with pytest.raises(getattr(sb, error)) as refusal:
            sb.derive(*items[:-1])
        assert word in str(refusal.value)
        return
    model, questions = read_problem(items, None, sb.Settings())
    assert questions
    for question in questions:
        derived = answer(model, question.lhs if isinstance(question, Claim) else question)
        assert derived.verified and derived.by_rules, derived.verdict.reason
        assert derived.latex().count(r"\boxed") == 1
        if isinstance(question, Claim):
            # The claim is judged against the answer in hand, which is not derived a second time.
            monkeypatch.setattr("symbayes.questions.claims.answer", lambda *_, found=derived, **__: found)
            assert claim(model, *question).result is True
            assert question.relation != "~" or derived.result.name == question.rhs.name
