"""Mark one submission: its final answers, and the working that leads to each."""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import Path

from symbayes.checker.check import judged
from symbayes.checker.document import Formula, formulas
from symbayes.checker.respelling import EITHER_SIGN_AS_READ
from symbayes.errors import InputError
from symbayes.files import read_file
from symbayes.grading import choosing, typeset
from symbayes.grading.answers import Finder
from symbayes.grading.comparing import Judgement
from symbayes.grading.habits import mended, unquoted
from symbayes.grading.key import Key, Question
from symbayes.grading.letters import Letters
from symbayes.grading.marks import Mark, Marked
from symbayes.grading.mistakes import diagnosis, likeness
from symbayes.grading.prose import loose_formulas
from symbayes.grading.spoken import all_chains
from symbayes.grading.submissions import Submission, unmarked
from symbayes.grading.working import Working

_MARKDOWN = ("md", "markdown", "qmd", "rmd", "txt", "text")


def mark(key: Key, submission: Submission) -> Marked:
    try:
        found = mended(_formulas(submission))
    except InputError as error:
        questions = [question.written("text")[0] for question in key.questions]
        return unmarked(submission, questions, str(error).replace(f"{submission.root}/", ""))
    chains = all_chains(found)
    letters = Letters(key, chains)
    judgements = choosing.judged_offers(Finder(found, chains, letters))
    finals = {q: choosing.final(judgements[q]) for q in key.questions}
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
        return _in_text(f"$${text}$$" if is_bare_latex else text, submission.format or "txt")
    if not submission.files:
        raise InputError("there is no .tex, .md, .qmd, .Rmd, .ipynb or .txt file")
    read = {file: _in_file(Path(file), submission.format) for file in submission.files}
    included = {formula.file for file, own in read.items() for formula in own if formula.file != file}
    return [formula for file, own in read.items() if file not in included for formula in own]


def _in_file(path: Path, format: str | None) -> list[Formula]:
    if (format := format or path.suffix[1:]).lower() not in _MARKDOWN:
        return formulas(path, format, loose_formulas)
    return [replace(formula, file=str(path)) for formula in _in_text(read_file(path), format)]


def _in_text(text: str, format: str) -> list[Formula]:
    return formulas(unquoted(text) if format.lower() in _MARKDOWN else text, format, loose_formulas)


def _mark(submission: Submission, question: Question, final: Judgement | None, working: Working) -> Mark:
    name, asked = submission.name, question.written("text")[0]
    if final is None:
        return Mark(name, name, asked, "unchecked", "unchecked", "no answer was found")
    chain = final.offer.chain
    side, head = final.side, chain.sides[0].text if final.k else ""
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
        f"{head} {side.sign if head else ''} {side.text}".strip().replace(f"{EITHER_SIGN_AS_READ} ", r"\pm"),
        final.read_as,
    )
    if final.verdict == "wrong":
        mistake, example = diagnosis(final, question, working.letters.key)
        found = replace(
            found,
            mistake=mistake,
            counterexample=example,
            likeness=likeness(final, question, working.letters.key),
        )
    if not slip or final.verdict == "unchecked":
        return found
    step = f"{slip.left} {slip.relation} {slip.right}"
    place = replace(slip, file=submission.relative(slip.file) if len(submission.files) > 1 else None).place
    return replace(
        found,
        slip_line=slip.line,
        slip=f"{place}: {step.strip()} ({slip.counterexample or slip.reason})",
        mistake=(slip.mistake if is_carried else None) or found.mistake or slip.mistake,
    )
