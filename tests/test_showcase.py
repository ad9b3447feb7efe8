"""The course in derivations/ is current, and each of its formats works."""

import shutil
import subprocess
from pathlib import Path

import pytest

from symbayes.cli.main import main

COURSE = Path(__file__).parents[1] / "derivations"


def output(*command):
    run = subprocess.run(command, cwd=COURSE, capture_output=True, text=True, errors="replace", timeout=120)
    assert run.returncode == 0, run.stdout[-1500:] + run.stderr
    return run.stdout


def test_every_block_is_current(capsys):
    assert main(["build", "--check", str(COURSE)]) == 0, capsys.readouterr()


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_the_handout_compiles_with_no_overfull_line(tmp_path):
    options = ("-interaction=nonstopmode", "-halt-on-error", "-draftmode", f"-output-directory={tmp_path}")
    assert "Overfull" not in output("pdflatex", *options, "handout.tex")


@pytest.mark.skipif(not shutil.which("pandoc"), reason="pandoc is not installed")
def test_pandoc_reads_every_formula():
    pages = sorted(page.name for page in COURSE.glob("[0-9]*.md"))
    html = output("pandoc", "--mathml", "--fail-if-warnings", *pages)
    assert html.count("<math") > 300 and "$" not in html


def test_the_notebook_runs_and_shows_working_and_figures():
    nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
    notebook = nbformat.read(COURSE / "notebook.ipynb", as_version=4)
    nbclient.NotebookClient(notebook, timeout=120).execute()
    shown = [kind for cell in notebook.cells for out in cell.get("outputs", ()) for kind in out.data]
    assert (shown.count("text/markdown"), shown.count("image/png")) == (2, 2)
