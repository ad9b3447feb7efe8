"""The examples in the README, the manual and the docstrings run, and print what they show."""

import doctest
import importlib
import re
import shlex
from pathlib import Path

import pytest

import symbayes as sb
from symbayes.cli.main import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SOURCES = [path for path in sorted((ROOT / "symbayes").rglob("*.py")) if ">>> " in path.read_text("utf-8")]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


def commands(page):
    examples = (example for block in blocks(page, "console") for example in re.split(r"(?m)^\$ ", block))
    parted = (example.replace("\\\n", " ").partition("\n") for example in examples)
    return [(command, shown) for command, _, shown in parted if command.startswith("symbayes ")]


@pytest.fixture(autouse=True)
def _in_the_clone(monkeypatch):
    monkeypatch.chdir(ROOT)
    monkeypatch.setattr("symbayes.distributions.family._declared", {})


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "pycon")], ids=lambda page: page.name
)
def test_python_examples(page):
    examples = doctest.DocTestParser().get_doctest(
        "\n".join(blocks(page, "pycon")), {"sb": sb}, page.name, None, 0
    )
    assert doctest.DocTestRunner(optionflags=FLAGS).run(examples).failed == 0


@pytest.mark.parametrize(("command", "shown"), [example for page in PAGES for example in commands(page)])
def test_command_line_examples(command, shown, capsys):
    main(shlex.split(command)[1:])
    printed = "".join(capsys.readouterr())
    assert doctest.OutputChecker().check_output(shown, printed, FLAGS), printed


@pytest.mark.parametrize("path", SOURCES, ids=lambda path: path.stem)
def test_docstring_examples(path):
    module = importlib.import_module(".".join(path.relative_to(ROOT).with_suffix("").parts))
    assert doctest.testmod(module, optionflags=FLAGS).failed == 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!\w+://|#)([^)#\s]+\.\w+|[^)#\s]+/)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
