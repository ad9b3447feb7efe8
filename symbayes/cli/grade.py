"""Mark a class: final answers, working, and a report.

The problem file holds statements and then questions, as for derive. The key is derived from it.
The submissions are files that check can read, or a folder for each student:

  symbayes grade problem.txt submissions/ --out marks/

This writes grades.csv, report.html and a feedback file for each student. An answer that is missing or
cannot be decided is unchecked, and is never marked wrong.
"""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from symbayes.cli.files import add_data_option, read_columns
from symbayes.cli.outcome import SUCCESS, print_json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("problem", type=Path, help="a file of statements and questions, one to a line")
    add("submissions", type=Path, help="a folder of submissions, or one file")
    add(
        "--out",
        type=Path,
        metavar="FOLDER",
        help="where to write the marks; without it they are only printed",
    )
    add_data_option(parser)
    add("--overwrite", "--force", action="store_true", help="replace the marks that are in that folder")
    add(
        "--workers",
        type=int,
        metavar="N",
        help="how many submissions to mark at once; by default one to a core",
    )
    add(
        "--seconds",
        type=float,
        default=30,
        metavar="S",
        help="the processor's time for one submission; by default 30",
    )
    add("--json", action="store_true", help="print every mark as JSON")


def run(options: argparse.Namespace) -> int:
    """Wrong answers are what marking expects to find, so they do not make it fail."""
    from symbayes.grading.grade import grade

    grades = grade(
        options.problem,
        options.submissions,
        options.out,
        data=read_columns(options.data),
        seconds=options.seconds,
        workers=options.workers,
        overwrite=options.overwrite,
        progress=sys.stderr.isatty(),
    )
    if options.json:
        print_json(grades.json())
    elif options.out:
        print(f"{grades}\nThe report is {options.out / 'report.html'}")
    else:
        print(*(mark.summary() for mark in grades), "", grades, sep="\n")
    return SUCCESS
