"""Mark one submission: its final answers, and the working that leads to each."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from symbayes.checker.check import judged
from symbayes.checker.document import Formula, formulas
from symbayes.checker.sides import names
from symbayes.errors import InputError
from symbayes.grading import typeset
from symbayes.grading.answers import Finder, all_chains
from symbayes.grading.comparing import Judgement, diagnosis, judge, likeness
from symbayes.grading.key import Key, Question
from symbayes.grading.letters import Letters
from symbayes.grading.marks import Mark, Marked
from symbayes.grading.prose import is_connective, loose_formulas, plain
from symbayes.grading.submissions import Submission, unmarked
from symbayes.grading.working import Working


def mark(key: Key, submission: Submission) -> Marked:
    try:
        found = _formulas(submission)
    except InputError as error:
        questions = [question.written("text")[0] for question in key.questions]
        return unmarked(submission, questions, str(error).replace(f"{submission.root}/", ""))
    chains = all_chains(found)
    letters = Letters(key, chains)
    offers = Finder(found, chains, letters).offers
    judgements = {q: [judge(offer, q, letters) for offer in offers[q]] for q in key.questions}
    finals = {q: _final(judgements[q]) for q in key.questions}
    steps = list(judged(found, key.statements, key.settings))
    working = Working(found, steps, judgements, finals, letters)
    marks = tuple(_mark(submission, question, final, working) for question, final in finals.items())
    answers = (typeset.answer(final) if final else "" for final in finals.values())
    return Marked(marks, tuple(answers), typeset.working(found, chains, steps, finals, submission))


def _formulas(submission: Submission) -> list[Formula]:
    """A file that another inputs is read there, and not again by itself."""
    if submission.text is not None:
        text = submission.text
        is_bare_latex = "\\" in text and not submission.format and not re.search(r"\$|\\[(\[]|\\begin", text)
        return formulas(f"$${text}$$" if is_bare_latex else text, submission.format or "txt", loose_formulas)
    if not submission.files:
        raise InputError("there is no .tex, .md, .qmd, .Rmd, .ipynb or .txt file")
    read = {file: formulas(Path(file), submission.format, loose_formulas) for file in submission.files}
    included = {formula.file for file, own in read.items() for formula in own if formula.file != file}
    return [formula for file, own in read.items() if file not in included for formula in own]


def _final(judgements: Sequence[Judgement]) -> Judgement | None:
    """The last answer counts, unless the submission leaves a doubt about which it stands by."""
    finished = [found for found in judgements if not found.unfinished]
    sure = [k for k, found in enumerate(finished) if found.offer.sure]
    if not sure:
        return next(reversed(finished or judgements), None)
    at = max(sure, key=lambda k: (finished[k].offer.is_final, k))
    final = finished[at]
    for k, other in enumerate(finished):
        if other is final or final.verdict == "unchecked":
            continue
        mine, its = final.offer.chain.formula, other.offer.chain.formula
        is_rival = other.verdict != final.verdict and (other.verdict != "unchecked" or bool(other.failed))
        is_hedged = abs(k - at) == 1 and "or" in plain((its if k > at else mine).before).split()[:2]
        is_later = k > at and (other.verdict == "correct" or other.offer.is_final or other.offer.sure)
        is_narrower = k < at and other.verdict == "correct" and not _concludes(other, final)
        if is_rival and (
            is_hedged or is_later or (not final.offer.is_final and (is_narrower or mine.file != its.file))
        ):
            line = other.offer.chain.sides[other.k].line
            return replace(final, verdict="unchecked", reason=f"there is a different answer at line {line}")
    return final


def _concludes(earlier: Judgement, later: Judgement) -> bool:
    """Whether the later follows on, and is not about something else, such as a special case."""
    said = plain(later.offer.chain.formula.before)
    names_the_kernel = (earlier.read_as or "").startswith("∝") and not (later.read_as or "").startswith("∝")
    return names_the_kernel or (is_connective(said) and names(earlier.meaning) <= names(later.meaning))


def _mark(submission: Submission, question: Question, final: Judgement | None, working: Working) -> Mark:
    name, asked = submission.name, question.written("text")[0]
    if final is None:
        return Mark(name, name, asked, "unchecked", "unchecked", "no answer was found")
    chain = final.offer.chain
    side, head = chain.sides[final.k], chain.sides[0].text if final.k else ""
    slip, is_carried = working.slip(question)
    outcome = {
        "correct": "right-with-slip" if slip else "right",
        "wrong": "carried" if is_carried else "wrong",
    }
    found = Mark(
        name,
        submission.relative(chain.formula.file),
        asked,
        final.verdict,
        outcome.get(final.verdict, "unchecked"),
        final.reason,
        side.line,
        chain.formula.cell,
        f"{head} {side.sign if head else ''} {side.text}".strip(),
        final.read_as,
    )
    if final.verdict == "wrong":
        mistake, example = diagnosis(final, working.letters.key)
        found = replace(
            found,
            mistake=mistake,
            counterexample=example,
            likeness=likeness(final, question, working.letters),
        )
    if not slip or final.verdict == "unchecked":
        return found
    place = replace(slip, file=submission.relative(slip.file) if len(submission.files) > 1 else None).place
    return replace(
        found,
        slip_line=slip.line,
        slip=f"{place}: {slip.left} {slip.relation} {slip.right} ({slip.counterexample or slip.reason})",
        mistake=(slip.mistake if is_carried else None) or found.mistake or slip.mistake,
    )
