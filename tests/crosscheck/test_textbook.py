"""Right answers from the textbooks are confirmed, and each mutation of one is refuted."""

import re
from pathlib import Path

import pytest

from symbayes.crosscheck.check import check
from symbayes.notation.problem import read_problem
from symbayes.numeric.verdict import Status


def claims():
    for line in Path(__file__).with_name("textbook.txt").read_text("utf-8").splitlines():
        if line and not line.startswith("#"):
            right, *wrong = line.split(" != ")
            *statements, claim = right.split(" && ")
            question, answer = re.fullmatch(r"(.* [=~]) (.*)", claim).groups()
            for given in (answer, *wrong):
                status = Status.CONFIRMED if given is answer else Status.REFUTED
                yield pytest.param(
                    statements, f"{question} {given}", status, id=f"{statements[0]}: {question} {given}"
                )


@pytest.mark.parametrize(("statements", "claim", "status"), list(claims()))
def test_verdict(statements, claim, status):
    model, (read,) = read_problem([*statements, f"check {claim}"])
    verdict = check(model, read.lhs, read.rhs)
    assert verdict.status is status, verdict
    assert (verdict.counterexample is None) == (status is Status.CONFIRMED)
