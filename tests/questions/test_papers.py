"""Exam questions with their textbook answers, from the files in `papers`.

A line is `statement && ... && question => answer`. The answer is one of

    formula if region; formula if region | needs condition, condition
    ~ Family(arguments)          density formula if region          at b = a: formula
    True    False    oo    -oo    undefined: words    refused: words    no closed form: number

The cross-check must confirm each answer too, unless the line ends with `| beyond the check`.
"""

import re
from pathlib import Path

import pytest
import sympy

import symbayes as sb
from symbayes.algebra.conditions import Condition
from symbayes.algebra.facts import Facts
from symbayes.distributions.regions import everywhere
from symbayes.numeric.equivalence import compare

LINES = [
    line
    for path in sorted((Path(__file__).parent / "papers").glob("*.txt"))
    for line in path.read_text(encoding="utf-8").splitlines()
    if line and not line.startswith("#")
]
FUNCTIONS = {"B": sympy.beta, "Phi": lambda z: (1 + sympy.erf(z / sympy.sqrt(2))) / 2}
BEYOND = " | beyond the check"
ERRORS = {"undefined": sb.Undefined, "refused": sb.InputError, "no closed form": sb.NoClosedForm}


def formula(text):
    letters = {name: sympy.Symbol(name) for name in re.findall(r"\b[A-Za-z]\b(?!\()|\bnu\b", text)}
    return sympy.sympify(text, FUNCTIONS | letters)


def conditions(text):
    if text.startswith("Ne("):
        return [Condition.of(formula(text))]
    chains = (re.split(r" ([<>]=?) ", chain) for chain in text.split(", ") if chain)
    return [Condition.of(formula("".join(c[i : i + 3]))) for c in chains for i in range(0, len(c) - 2, 2)]


def assert_equal(found, text, facts):
    for case in text.split("; "):
        value, _, region = case.partition(" if ")
        verdict = compare(found, formula(value), facts.given(*conditions(region)))
        assert verdict.status is sb.Status.CONFIRMED, (found, case, verdict.reason)


def assert_fails(items, kind, words):
    with pytest.raises(ERRORS[kind]) as caught:
        sb.derive(*items)
    if kind == "no closed form":
        assert caught.value.value == pytest.approx(float(words), rel=1e-5)
    else:
        assert words in str(caught.value)


def assert_family(found, text, facts):
    name, arguments = re.fullmatch(r"(\w+)\((.*)\)", text).groups()
    assert found.name == name, found
    for (keyword, value), expected in zip(found.arguments, arguments.split(", "), strict=True):
        # The expected spread is an sd, and that of an exponential or a gamma is a rate.
        is_inverted = keyword == "scale" and name in ("Exponential", "Gamma")
        power = -1 if is_inverted else {"var": sympy.S.Half, "precision": -sympy.S.Half}.get(keyword, 1)
        assert_equal(value**power, expected, facts)


def assert_at(derived, place, text):
    values = dict([map(formula, place.split(" = "))])
    known = (c.substituted(values) for c in derived.facts.conditions)
    facts = Facts(tuple(c for c in known if not c.expr.is_number), derived.facts.integers)
    assert_equal(derived.answer.subs(values), text, facts)


@pytest.mark.parametrize("line", LINES, ids=lambda line: line.partition(" => ")[0])
def test_the_answer_is_the_textbook_one(line):
    problem, _, answer = line.removesuffix(BEYOND).partition(" => ")
    checked = not line.endswith(BEYOND)
    items, (answer, _, needs) = problem.split(" && "), answer.partition(" | needs ")
    kind, _, words = answer.partition(": ")
    if kind in ERRORS:
        assert_fails(items, kind, words)
        return
    derived = sb.derive(*items, check=checked)
    assert derived.latex()
    if answer in ("oo", "-oo", "True", "False"):
        assert str(derived.result) == answer
    elif answer.startswith("~ "):
        assert_family(derived.answer, answer[2:], derived.facts)
    elif answer.startswith("density "):
        assert_equal(everywhere(derived.answer.pieces, derived.answer.variables), answer[8:], derived.facts)
    elif kind.startswith("at "):
        assert_at(derived, kind[3:], words)
    else:
        assert_equal(derived.answer, answer, derived.facts)
    for need in conditions(needs):
        assert derived.facts.given(*derived.needs).decide(need), derived.conditions
    if needs or "mgf" not in problem:
        stated = derived.model.facts.given(*conditions(needs))
        assert all(stated.decide(need) for need in derived.needs), derived.conditions
    assert derived.verified or not checked or answer in ("oo", "-oo"), derived.verdict.reason
