"""A whole class, through the command and through Python."""

import csv
import json
import re
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from html.parser import HTMLParser
from pathlib import Path

import pytest

import symbayes as sb
from symbayes.cli.main import main
from symbayes.grading.marks import Likeness
from symbayes.grading.output import cell
from symbayes.grading.typeset import mathml

CLASS = Path(__file__).parents[2] / "derivations" / "class"
VARIANCE = ["X ~ Gamma(a, rate=b)", "Var[X]"]


def rows(file):
    with file.open(encoding="utf-8-sig", newline="") as sheet:
        return list(csv.DictReader(sheet))


def contents(folder):
    return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def markup(html):
    """Every tag and attribute in a page."""
    found = set()

    class Collector(HTMLParser):
        def handle_starttag(self, tag, attributes):
            found.update((tag, *(name for name, _ in attributes)))

    Collector().feed(html)
    return found


@pytest.fixture(scope="module")
def marks(tmp_path_factory):
    out = tmp_path_factory.mktemp("marks")
    assert main(["grade", str(CLASS / "problem.txt"), str(CLASS / "submissions"), "--out", str(out)]) == 0
    return out


@pytest.fixture(scope="module")
def grade():
    """With an executor of our own, one child process serves every test."""
    with ThreadPoolExecutor(1) as executor:
        yield partial(sb.grade, executor=executor)


def test_the_example_class_gets_its_expected_verdicts(marks):
    expected = rows(CLASS / "expected.csv")
    assert [{name: row[name] for name in expected[0]} for row in rows(marks / "grades.csv")] == expected


def test_equivalent_wrong_answers_are_read_once(marks):
    page = (marks / "report.html").read_text(encoding="utf-8")
    grouped = page[page.index("<h2>Wrong answers") : page.index("<h2>For a person")]
    groups = [re.findall(r">student-(\d+)", row) for row in grouped.split("<tr>")[1:]]
    assert groups == [["02", "06"], ["09"], ["02", "06"], ["04", "12"]]


def test_a_rounded_number_is_like_the_exact_one():
    assert Likeness((0.55,), 0.01).is_like(Likeness((6 / 11,)))
    assert not Likeness((0.56,), 0.01).is_like(Likeness((6 / 11,)))


def test_feedback_is_about_one_student(marks):
    files = list((marks / "feedback").iterdir())
    assert len(files) == 12
    for file in files:
        assert set(re.findall(r"student-\d+", file.read_text(encoding="utf-8"))) == {file.name[:10]}
    assert "First wrong step: line 8" in (marks / "feedback" / "student-02.md.txt").read_text(
        encoding="utf-8"
    )


def test_another_executor_gives_the_same_bytes(marks, grade, tmp_path):
    grade(CLASS / "problem.txt", CLASS / "submissions", tmp_path)
    assert contents(tmp_path) == contents(marks)


def test_marks_are_overwritten_only_when_asked(tmp_path):
    sb.grade(VARIANCE, {"first": "a/b^2"}, tmp_path)
    before = contents(tmp_path)
    with pytest.raises(sb.InputError, match="--overwrite"):
        sb.grade(VARIANCE, {"second": "a/b"}, tmp_path)
    assert contents(tmp_path) == before
    sb.grade(VARIANCE, {"second": "a/b"}, tmp_path, overwrite=True)
    assert set(map(str, contents(tmp_path))) == {
        "grades.csv",
        "report.html",
        str(Path("feedback/second.txt")),
    }


def test_one_answer_as_a_string():
    (mark,) = sb.grade("X ~ Gamma(a, rate=b)  # the model\nVar[X]", "a*b^2")
    assert (mark.verdict, mark.mistake) == ("wrong", "the rate b is used as a scale")
    assert sb.grade(VARIANCE, r"\frac{a}{b^2}").verdict == "correct"
    assert sb.grade(VARIANCE, "").verdict == "unchecked"


def test_a_string_is_never_the_name_of_a_file(tmp_path):
    (file := tmp_path / "solution.md").write_text("$Var(X) = a/b^2$")
    assert [sb.grade(VARIANCE, given).verdict for given in (file, str(file))] == ["correct", "unchecked"]


@pytest.mark.parametrize("text", ["=1+1", "+1", "-a/b", "@SUM(A1)", " =1", "\t=1", "x;=1", 'x;"=1', "2/3"])
def test_no_cell_is_a_formula_or_a_date(text):
    assert not any(re.match(r'[\s"]*[-=+@]|\d+/\d+$', part) for part in cell(text).split(";"))


def test_what_a_student_types_stays_text(grade, tmp_path):
    typed = (
        r"<script>alert(1)</script> $\href{https://example.org}{x} = \text{<img src=x>} = \style{top:0}{y}$ "
        r'$x = \text{&#x3C;iframe&#x3E;}$ $Var(X) = \hspace{1" onclick="x}<svg>$'
    )
    grade(VARIANCE, {"=1+1<i>": typed, "../up": "a/b"}, tmp_path / "marks")
    page = (tmp_path / "marks" / "report.html").read_text(encoding="utf-8")
    assert markup(page).isdisjoint({"script", "img", "iframe", "svg", "i", "src", "onclick"})
    assert re.findall(r'href="([^#])', page) == [] and "&lt;img" in page
    assert rows(tmp_path / "marks" / "grades.csv")[0]["file"] == "'=1+1<i>"
    assert len(list((tmp_path / "marks" / "feedback").iterdir())) == 2


def test_mathematics_is_typeset_or_else_shown_as_typed():
    assert "mfrac" in markup(mathml(r"\frac{a}{b}"))
    assert mathml(r"\left( a < b") == r"<code>\left( a &lt; b</code>"


def test_bad_files_cost_only_their_own_marks(grade, tmp_path):
    files = {
        "1-right.md": b"$Var(X) = a/b^2$",
        "2-scan.pdf": b"%PDF-1.7",
        "3-latin.txt": "Var(X) = a/b²".encode("latin-1"),
        "4-broken.ipynb": b"{",
        "5-empty.tex": b"",
        "6-endless.md": b"".join(b"$(x+%d)^2 = x^2 + %d$\n\n" % (k, k) for k in range(50_000)),
        "7-right.txt": b"\xef\xbb\xbfVar(X) = a/b^2\r\n",
        ".DS_Store": b"\0",
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    marks = grade(VARIANCE, tmp_path, seconds=1.5).marks
    assert [mark.verdict for mark in marks] == ["correct", *["unchecked"] * 5, "correct"]
    assert marks[2].reason.startswith("3-latin.txt is not in UTF-8")
    assert marks[5].reason == "it took over 1.5 seconds"


def test_files_of_one_student_that_disagree_are_left_to_a_person(tmp_path):
    (folder := tmp_path / "student").mkdir()
    (folder / "final.md").write_text("$Var(X) = a/b^2$")
    (folder / "old.md").write_text("$Var(X) = a/b$")
    assert sb.grade(VARIANCE, tmp_path).verdict == "unchecked"


def test_data_come_from_a_column(tmp_path, capsys):
    (problem := tmp_path / "problem.txt").write_text(
        "y[i] ~ Poisson(m), i = 1..n\nm ~ Gamma(2, rate=1)\np(m | y)"
    )
    (column := tmp_path / "counts.csv").write_text("day;calls\n1;3\n2;1\n3;5\n")
    (one := tmp_path / "one.md").write_text(r"$p(m \mid y) \propto m^9 e^{-3m} m e^{-m}$, a Gamma$(11, 4)$.")
    assert main(["grade", str(problem), str(one), "--data", f"y={column}:calls", "--json"]) == 0
    assert [mark["outcome"] for mark in json.loads(capsys.readouterr().out)["marks"]] == ["right"]


def test_json_and_a_problem_among_the_submissions(tmp_path, capsys):
    (problem := tmp_path / "problem.txt").write_text("\n".join(VARIANCE))
    (tmp_path / "one.md").write_text("First,\n\n$$Var(X) = a/b$$")
    assert main(["grade", str(problem), str(tmp_path), "--json"]) == 0
    (mark,) = json.loads(capsys.readouterr().out)["marks"]
    assert (mark["file"], mark["verdict"], mark["line"]) == ("one.md", "wrong", 3)


@pytest.mark.parametrize(
    ("problem", "message"),
    [
        ("X ~ Poisson(m)\nVar[X] = m", "derived, not typed"),
        ("X ~ Poisson(m)", "no question"),
        ("# A comment.\nX ~ Poison(m)\nE[X]", "problem.txt:2: There is no family"),
    ],
)
def test_an_unusable_problem_is_refused(problem, message, tmp_path, capsys):
    (file := tmp_path / "problem.txt").write_text(problem)
    assert main(["grade", str(file), str(CLASS / "submissions")]) == 2
    assert message in capsys.readouterr().err
