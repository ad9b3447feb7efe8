"""`symbayes build` as a user meets it."""

import json
import os
import re

import pytest

from symbayes.cli.main import main
from symbayes.notes.figures import is_whole

GAMMA = "X ~ Gamma(a, rate=b)"


def block(*lines, suffix=".tex"):
    comment = "% {}\n" if suffix == ".tex" else "<!-- {} -->\n"
    return "".join(map(comment.format, [*(f"symbayes: {line}" for line in lines), "/symbayes"]))


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        status = main(["build", *map(str, arguments)])
        return status, "".join(capsys.readouterr())

    return run


@pytest.fixture
def results(run, tmp_path):
    """The generated text of each block, in a document of blocks that show their results."""

    def results(*blocks):
        path = tmp_path / "notes.tex"
        path.write_text("".join(block(*lines) for lines in blocks), encoding="utf-8")
        status, said = run(path)
        assert status == 0, said
        texts = re.split("% /symbayes\n", path.read_text(encoding="utf-8"))[:-1]
        return [re.sub(r"(?m)^% symbayes.*\n", "", text).strip() for text in texts]

    return results


@pytest.mark.parametrize("suffix", [".tex", ".md", ".qmd", ".Rmd"])
@pytest.mark.parametrize("newline", [b"\n", b"\r\n", b"\r"])
def test_only_the_block_changes_and_only_once(run, tmp_path, suffix, newline):
    before, after = b"\xef\xbb\xbfcaf\xe9 \t\r\nmixed\x0c\n", b"\xe2\x80\xa8 no final line end"
    markers = block(GAMMA, "Var[X]", suffix=suffix).encode().replace(b"\n", newline)
    path = tmp_path / f"notes{suffix}"
    path.write_bytes(before + markers + after)
    path.chmod(0o640)
    assert run("--check", path) == (
        1,
        f"{path}:3: stale\n1 block in 1 file, 1 stale. Run symbayes build to update.\n",
    )
    assert path.read_bytes() == before + markers + after
    assert run(path)[0] == 0
    built, written = path.read_bytes(), path.stat()
    *opening, closing = markers.splitlines(keepends=True)
    assert built.startswith(before + b"".join(opening)) and built.endswith(closing + after)
    assert rb"\boxed{\frac{a}{b^2}}" in built
    assert set(re.findall(rb"\r\n|\r|\n", built[len(before) :])) == {newline}
    assert written.st_mode & 0o777 == 0o640
    assert run(path) == run("--check", path) == (0, "1 block in 1 file, up to date.\n")
    assert (path.stat().st_mtime_ns, os.listdir(tmp_path)) == (written.st_mtime_ns, [path.name])


def test_an_edit_of_the_model_reaches_every_later_block(run, tmp_path):
    path = tmp_path / "notes.tex"
    path.write_text(block(GAMMA) + block("E[X]", "show result") + block("Var[X]", "show result"))
    run(path)
    path.write_text(path.read_text().replace("rate=b", "scale=s"))
    assert json.loads(run("--check", "--json", path)[1])[0]["stale"] == [3, 7]
    run(path)
    assert r"\operatorname{Var}[X] = as^2" in path.read_text()


BINOMIAL = ["theta ~ Beta(1, 1)", "y ~ Binomial(10, theta)", "y = 7"]
COUNTS = ["lam ~ Gamma(1, rate=1)", "y[i] ~ Poisson(lam), i = 1..n", "y = [1, 2, 3]"]
TEST = ["P(D) = 1/2", "P(T | D) = 1", "P(not T | not D) = 1/2"]


@pytest.mark.parametrize(
    ("earlier", "later", "expected"),
    [
        ([GAMMA], ["X ~ Poisson(m)", "E[X]"], "= m"),
        ([GAMMA], ["p(x) = 2*x, 0 < x < 1", "E[X]"], r"\frac{2}{3}"),
        ([GAMMA, "a = 2, b = 4"], ["a = 8", "E[X]"], "= 2"),
        ([GAMMA, "Y = 2*X"], ["Y = 3*X", "E[Y]"], r"\frac{3a}{b}"),
        ([GAMMA, "Y ~ Poisson(m)"], ["Y = 3*X", "E[Y]"], r"\frac{3a}{b}"),
        ([GAMMA, "Y = 2*X"], ["Y ~ Poisson(m)", "E[Y]"], "= m"),
        (["X ~ Poisson(lam)", "lam = 2"], [r"\lambda = 3", "E[X]"], "= 3"),
        (["X ~ Poisson(lam)", "lam = 2"], ["lam ~ Gamma(5, rate=1)", "E[X]"], "= 5"),
        (["X ~ Normal(0, sd=sigma)", "sigma^2 = 4"], ["sigma = 3", "Var[X]"], "= 9"),
        (["P(A) = 2*P(B)", "P(A) = 0.5"], ["P(B)"], "0.25"),
        (["partition(A, B, C)", "P(A) = 0.2"], ["partition(A, B)", "P(B)"], "0.8"),
        (["p(x) = c*x, 0 < x < 1"], ["value(c)"], "= 2"),
        ([r"y_i \sim \text{Poisson}(ab), i = 1..n", "a = 2", "b = 3", "n = 2"], ["E[sum(y)]"], "= 12"),
        (["X ~ InverseGamma(a, scale=1)", "a < 1"], ["a > 3", "E[X]"], r"\frac{1}{a-1}"),
        (BINOMIAL, ["y = 3", "p(theta | y)"], "(4, 8)"),
        (BINOMIAL, ["theta ~ Beta(2, 2)", "p(theta | y)"], "(9, 5)"),
        (BINOMIAL, ["y ~ Binomial(20, theta)", "p(theta | y)"], "(8, 14)"),
        (BINOMIAL, ["mle(theta)"], "0.7"),
        (COUNTS, ["y = [5]", "p(lam | y)"], "(6, 2)"),
        (COUNTS, ["n = 4", "ybar = 2", "p(lam | y)"], "(9, 5)"),
        ([*COUNTS[:2], "n = 4", "ybar = 2"], ["sum(y) = 20", "p(lam | y)"], "(21, 5)"),
        (COUNTS, ["y[i] ~ Exponential(lam), i = 1..n", "p(lam | y)"], "(4, 7)"),
        (["y[i] ~ Poisson(lam)", "i = 1..n"], ["i = 1..4", "E[sum(y)]"], r"4\lambda"),
        (TEST, ["odds(D) = 1:3", "P(D | T)"], "0.4"),
        (TEST, ["P(T | not D) = 1/4", "P(D | T)"], "0.8"),
        (["P(A) = 0.1", "P(B) = 0.5"], ["independent(A, B)", "P(A and B)"], "0.05"),
        # What a question does not need cannot get in its way.
        ([*TEST, "Z ~ Bernoulli(a)"], ["X ~ InverseGamma(a, scale=1)", "E[X]"], "a > 1"),
        ([*BINOMIAL, *TEST], ["P(T)"], "0.75"),
        (["X ~ Binomial(n, p)", "n = 10", "p = 0.5"], ["P(X <= np - 5)"], "0.0009765625"),
        ([GAMMA, "a = 2"], ["reset", GAMMA, "E[X]"], r"\frac{a}{b}"),
    ],
)
def test_statements_stand_until_they_are_replaced(results, earlier, later, expected):
    nothing, answer = results(earlier, [*later, "show result"])
    assert nothing == ""
    assert expected in answer.replace("\\,", "")


@pytest.mark.parametrize(
    ("text", "line", "status", "message"),
    [
        (f"% symbayes: {GAMMA}\nMy own words.\n" + block("E[X]"), 1, 2, "not closed"),
        (f"text\n% symbayes: {GAMMA}", 2, 2, "not closed"),
        ("text\n% /symbayes\n", 2, 2, "none is open"),
        (f"% symbayes: {GAMMA}\n% symbayes E[X]\n% /symbayes\n", 2, 2, "a marker reads"),
        (block(GAMMA, "E[X]") + block("E[X"), 4, 2, "^"),
        (block("X ~ Gama(a, b)") + block("E[X]"), 1, 2, "Gamma"),
        (block(GAMMA) + block("reset", "E[X]"), 4, 2, "X"),
        (block(GAMMA, "reset"), 2, 2, "reset comes before"),
        (block(GAMMA, "E[X]", "show tabel"), 3, 2, "After show"),
        (block(GAMMA, "E[X]", "show plot pie"), 3, 2, "density"),
        (block(GAMMA, "E[X]", "label }\\input{x"), 3, 2, "A label holds"),
        (block(GAMMA, "show result"), 1, 2, "no question"),
        (block(GAMMA, "E[X]", "for a = 1"), 1, 2, "show table"),
        (block(GAMMA, "p(X)", "show plot"), 3, 2, "Give values to a, b"),
        (block("X ~ Cauchy(0, 1)", "P(X > 0)", "E[X]"), 3, 1, "E[X]"),
        (block(GAMMA, "check Var[X] = a/b"), 2, 1, "is wrong"),
    ],
)
def test_an_error_gives_its_line_and_changes_nothing(run, tmp_path, text, line, status, message):
    (tmp_path / "bad.tex").write_text(text)
    found, said = run("bad.tex")
    assert (found, said.split(": ")[1]) == (status, f"bad.tex:{line}")
    assert message in said
    assert (os.listdir(tmp_path), (tmp_path / "bad.tex").read_text()) == (["bad.tex"], text)


def test_a_folder_is_searched_and_one_bad_document_stops_no_other(run, tmp_path):
    for name in ("a/deep/one.md", ".hidden/two.md", "three.txt", "a/bad.md"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(block(GAMMA, "E[" if "bad" in name else "E[X]", suffix=".md"))
    status, said = run(".", "--json")
    records = [(record["path"], record.get("line")) for record in json.loads(said)]
    assert (status, records) == (2, [("a/bad.md", 2), ("a/deep/one.md", None)])
    assert run("three.txt")[0] == run("absent.md")[0] == 2


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", "````md\n```\n" + block("nonsense(", suffix=".md") + "```\n````\n"),
        ("a.md", "Write `<!-- symbayes: E[X] -->`.\n<!-- symbayes: ignore -->\n"),
        ("a.tex", "\\begin{verbatim}\n" + block("nonsense(") + "\\end{verbatim}\n% symbayes: ignore\n"),
    ],
)
def test_quoted_markers_are_only_text(run, tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert run(name) == (0, "No blocks were found.\n")


def test_labels_and_the_house_style(run, results, tmp_path):
    (tmp_path / "symbayes.toml").write_text('expectation = "mathbb"\nbrackets = "round"\n')
    (text,) = results([GAMMA, "E[X]", "label eq:mean"])
    assert text.count(r"\label{eq:mean}") == 1 and r"\mathbb{E}(X)" in text
    (tmp_path / "a.qmd").write_text(block(GAMMA, "Var[X]", "label eq:variance", suffix=".md"))
    run("a.qmd")
    assert re.search(r"\\boxed[^$]*\$\$ \{#eq-variance\}\n", (tmp_path / "a.qmd").read_text())


def test_for_overrides_a_value_in_its_own_block_only(results):
    table, mean = results(["X ~ Poisson(lam)", "lam = 7", "E[X]", "show table", "for lam = 1, 2"], ["E[X]"])
    assert "$2$ & $2$" in table and r"\boxed{7}" in mean


@pytest.mark.parametrize("suffix", [".tex", ".md", ".qmd"])
def test_figures_follow_the_model(run, tmp_path, suffix):
    pytest.importorskip("matplotlib")
    path = tmp_path / "course" / f"week 1{suffix}"
    path.parent.mkdir()
    path.write_text(block("X ~ Gamma(2, rate=1)", "p(X)", "show plot", suffix=suffix))
    run(path)
    (first,) = tmp_path.glob("course/figures/*/*")
    picture = first.read_bytes()
    assert first.relative_to(path.parent).as_posix() in path.read_text()
    for spoilt in (b"", picture[:-20], picture[:200] + b"\n<<<<<<< HEAD\n" + picture[200:]):
        first.write_bytes(spoilt)
        assert not is_whole(first)
    assert (run("--check", path)[0], run(path)[0], first.read_bytes()) == (1, 0, picture)
    assert is_whole(first) and not is_whole(first.with_stem("absent"))
    (own := first.with_name("mine.png")).touch()
    path.write_text(path.read_text().replace("Gamma(2", "Gamma(3"))
    run(path)
    assert own.exists() and not first.exists() and len(os.listdir(first.parent)) == 2


def test_no_figure_is_written_outside_the_documents_folder(run, tmp_path):
    for name in ("course", "elsewhere"):
        (tmp_path / name).mkdir()
    (tmp_path / "course/figures").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "course/a.tex").write_text(block("X ~ Poisson(2)", "p(X)", "show plot"))
    status, said = run("course")
    assert (status, os.listdir(tmp_path / "elsewhere")) == (2, [])
    assert "leads out of" in said


def test_a_failed_write_leaves_the_document_whole(run, tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    (tmp_path / "a.tex").write_text(text := block(GAMMA, "E[X]"))
    assert run("a.tex") == (2, "symbayes: a.tex: No space left on device.\n")
    assert (os.listdir(tmp_path), (tmp_path / "a.tex").read_text()) == (["a.tex"], text)


def test_a_mean_is_not_derived_again_for_the_variance(results):
    (text,) = results(["X ~ Uniform(a, b)", "E[X]", "Var[X]"])
    assert text.count(r"\operatorname{E}[X] &=") == 1
