"""Keep the derivations inside .tex, .md, .qmd and .Rmd files up to date.

The text between a block's markers is written for you, and nothing else is touched:

  % symbayes: X ~ Gamma(a, rate=b)
  % symbayes: Var[X]
  % /symbayes

In Markdown each marker is an HTML comment. A block may also say reset, label NAME, for NAME = VALUES,
and show working, brief, result, table [KIND] or plot [KIND].
"""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import Any

from symbayes.cli.outcome import SUCCESS, WRONG, complain, described, print_json, status_of
from symbayes.cli.startup import load
from symbayes.errors import Error


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="+", type=Path, metavar="PATH", help="a document, or a folder to search")
    add("--check", action="store_true", help="change nothing, and exit with 1 if a block is stale")
    add("--json", action="store_true", help="print a JSON list with one record for each document")


def run(options: argparse.Namespace) -> int:
    """A document that fails is left as it was, and the others are still built."""
    notes = load("symbayes.notes.build")
    records: list[dict[str, Any]] = []
    status = SUCCESS
    for path in dict.fromkeys(notes.documents(options.paths)):
        try:
            blocks, stale = notes.build(path, check=options.check)
        except Error as error:
            line = getattr(error, "line", None)
            error.add_note(f"{path}:{line}" if line else str(path))
            records.append({"path": str(path), "line": line, **described(error)})
            status = max(status, status_of(error) if options.json else complain(error))
            continue
        records += [{"path": str(path), "blocks": blocks, "stale": stale}] * bool(blocks)
        status = max(status, WRONG if stale and options.check else SUCCESS)
        for line in () if options.json else stale:
            print(f"{path}:{line}: {'stale' if options.check else 'updated'}")
    if options.json:
        print_json(records)
    elif not any("error" in record for record in records):
        print(_summary(records, options.check))
    return status


def _summary(records: list[dict[str, Any]], check: bool) -> str:
    blocks, stale = sum(r["blocks"] for r in records), sum(len(r["stale"]) for r in records)
    counted = f"{blocks} block{'s' * (blocks != 1)} in {len(records)} file{'s' * (len(records) != 1)}"
    if not stale:
        return f"{counted}, up to date." if blocks else "No blocks were found."
    return (
        f"{counted}, {stale} stale. Run symbayes build to update."
        if check
        else f"{counted}, {stale} updated."
    )
