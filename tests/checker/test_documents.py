"""Finding the mathematics: formats, lines, macros, other files, and input that is meant to hurt."""

import json

import pytest

import symbayes as sb
from symbayes.cli.main import main

NOTES = "# Café\n\nDéjà vu:\n$$\n\\begin{aligned}\n2 + 2 &= 4 \\\\\n&= 5 - 2\n\\end{aligned}\n$$\n"


def found(source, format=None):
    return [(finding.line, finding.verdict) for finding in sb.check(source, format)]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("suffix", ["md", "tex", "qmd", "Rmd", "txt"])
def test_line_ends_and_marks_change_nothing(tmp_path, suffix, encoding, ending):
    path = tmp_path / f"notes.{suffix}"
    path.write_bytes(NOTES.replace("\n", ending).encode(encoding))
    assert found(path) == [(6, "correct"), (7, "wrong")]


@pytest.mark.parametrize(
    ("format", "text"),
    [
        ("md", "```r\n$1 + 1 = 3$\n```"),
        ("md", "Type `$1 + 1 = 3$` there."),
        ("md", "<!-- $1 + 1 = 3$ -->"),
        ("md", "It costs $5 + 1 tax, or $7."),
        ("tex", "% $1 + 1 = 3$"),
        ("tex", "\\begin{verbatim}\n$1 + 1 = 3$\n\\end{verbatim}"),
        ("tex", r"\verb|$1 + 1 = 3$| \iffalse $1 + 1 = 3$ \fi"),
        ("tex", r"\end{document} $1 + 1 = 3$"),
    ],
)
def test_code_and_comments_are_skipped(format, text):
    assert found(text, format) == []


def test_a_side_that_cannot_be_read_costs_only_its_own_steps():
    text = "$$\\begin{aligned} 1 + 1 &= `r x` \\\\\n &= (2 \\\\\n &= 4/2 \\\\\n &= 3 \\end{aligned}$$"
    assert found(text, "Rmd") == [(1, "unchecked"), (2, "unchecked"), (3, "unchecked"), (4, "wrong")]


def test_macros_are_expanded_and_keep_the_lines_of_their_arguments():
    text = "\\newcommand{\\half}[1]{\\frac{#1}{2}}\n\\def\\eq#1{\\[ #1 \\]}\n\\eq{\\half{6} = 3\n= \\half{8}}"
    assert found(text, "tex") == [(3, "correct"), (4, "wrong")]


def test_inputs_are_followed_within_the_folder_only(tmp_path):
    (tmp_path / "outside.tex").write_text("$1 + 2 = 4$")
    folder = tmp_path / "notes"
    folder.mkdir()
    (folder / "part.tex").write_text("\n$\\two + 1 = 4$ \\input{main}")
    (folder / "main.tex").write_text(r"\def\two{2} \input{part} \input{../outside} \input{missing}")
    (finding,) = sb.check(folder / "main.tex")
    assert (finding.file, finding.line, finding.verdict) == (str(folder / "part.tex"), 2, "wrong")


def test_a_notebook_gives_the_cell_and_the_line():
    cells = [
        {"cell_type": "code", "source": "'$1 + 1 = 3$'", "metadata": {}, "outputs": []},
        {"cell_type": "markdown", "source": ["So\n", "$$2 \\times 3 = 5$$"], "metadata": {}},
    ]
    notebook = json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": cells})
    (finding,) = sb.check(notebook, "ipynb")
    assert (finding.cell, finding.line, finding.verdict) == (2, 2, "wrong")
    with pytest.raises(sb.InputError, match="not a Jupyter notebook"):
        sb.check("[1, 2]", "ipynb")


@pytest.mark.parametrize(
    "text", ["$1 + 1 = 3$ <!-- symbayes: ignore -->", "<!-- symbayes: ignore -->\n$$\n1 + 1 = 3\n$$"]
)
def test_a_comment_excuses_a_step(text):
    assert [finding.verdict for finding in sb.check(text)] == ["unchecked"]


@pytest.mark.parametrize(
    "side",
    [
        "9^{9^{9^9}}",
        r"\loop",
        r"\twice",
        "(" * 10_000 + "1" + ")" * 10_000,
        "{" * 10_000,
        "((10^{10})!)!",
        r"\text{__import__('os').abort()}",
    ],
    ids=range(7),
)
def test_a_hostile_side_costs_one_step(side):
    text = f"\\def\\loop{{\\loop}} \\def\\twice{{\\twice\\twice}}\n\\[ 1 + 1 = {side} \\]\n\\[ 2 + 2 = 4 \\]"
    assert found(text, "tex") == [(2, "unchecked"), (3, "correct")]


def test_the_command_reports_each_file_and_sets_its_status(tmp_path, capsys):
    good, bad = tmp_path / "good.md", tmp_path / "bad.md"
    good.write_text("$1 + 1 = 2$")
    bad.write_text(NOTES, "utf-8")
    assert main(["check", str(good)]) == 0
    assert capsys.readouterr().out == "1 step: 1 confirmed, 0 wrong, 0 unchecked.\n"
    assert main(["check", "--all", str(good), str(bad)]) == 1
    printed = capsys.readouterr().out
    assert f"{bad}:7: wrong" in printed
    assert f"{good}:1: correct" in printed
    assert main(["check", "--json", str(bad), str(tmp_path / "absent.md")]) == 2
    record = json.loads(capsys.readouterr().out)
    assert record["summary"] == {"correct": 1, "wrong": 1, "unchecked": 0}
    assert "cannot be read" in record["errors"][0]["message"]


def test_a_file_that_another_inputs_is_reported_once(tmp_path, capsys):
    (tmp_path / "main.tex").write_text(r"\newcommand{\half}{\frac12} $1 + 1 = 2$ \input{part}")
    (tmp_path / "part.tex").write_text(r"$\half + \half = 2$ and $2 + 2 = 5$")
    assert main(["check", str(tmp_path / "part.tex"), str(tmp_path / "main.tex")]) == 1
    assert capsys.readouterr().out.endswith("3 steps: 1 confirmed, 2 wrong, 0 unchecked.\n")


@pytest.mark.parametrize("encoding", ["cp1252", "mac-roman"])
def test_accents_in_an_older_encoding_cost_only_a_formula_that_holds_one(tmp_path, encoding):
    path = tmp_path / "devoir.tex"
    path.write_text("Théorème: $1 + 1 = 2$, déjà $2 + 2 = 5$, et $4 ± 1 = 3$.", encoding)
    assert [finding.verdict for finding in sb.check(path)] == ["correct", "wrong", "unchecked"]


def test_utf_16_is_refused_by_name(tmp_path):
    path = tmp_path / "notes.md"
    path.write_text("$1 + 1 = 2$", "utf-16")
    with pytest.raises(sb.InputError, match="not in UTF-8"):
        sb.check(path)
