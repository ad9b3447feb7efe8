"""Check the steps in homework and lecture notes.

Each step is confirmed, wrong, or unchecked with the reason. Files need no special markup:

  symbayes check notes.qmd solutions.tex
  symbayes check --all homework.ipynb

To excuse a step, put `% symbayes: ignore` or `<!-- symbayes: ignore -->` on its line or above its formula.
"""

from __future__ import annotations

import argparse
from pathlib import Path

from symbayes.cli.outcome import SUCCESS, WRONG, complain, described, print_json, status_of
from symbayes.cli.startup import load
from symbayes.errors import Error


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="a .tex, .md, .qmd, .Rmd, .ipynb or text file; - for stdin")
    add("--all", action="store_true", help="list every step, not only the wrong ones")
    add("--json", action="store_true", help="print the counts and every step as JSON")
    add("--format", help="tex, md, qmd, Rmd, ipynb or txt, whatever the files' names")
    add("--given", action="append", default=[], metavar="STATEMENT", help="a statement that holds throughout")


def run(options: argparse.Namespace) -> int:
    """A file that cannot be read is reported, and the others are still checked."""
    check = load("symbayes.checker.check").check
    from symbayes.checker.report import Report
    from symbayes.cli.files import read_text

    reports, errors = {}, []
    for name in dict.fromkeys(options.files):
        try:
            source = read_text(name) if name == "-" else Path(name)
            reports[name] = check(
                source, options.format or ("txt" if name == "-" else None), given=options.given
            )
        except Error as error:
            errors.append(error)
    report = Report.of_files(reports)
    if options.json:
        print_json(report.json() | {"errors": [*map(described, errors)]})
    else:
        if len(errors) < len(set(options.files)):
            print(report.text(everything=options.all), flush=True)
        for failure in errors:
            complain(failure)
    return max([WRONG if report.wrong else SUCCESS, *map(status_of, errors)])
