"""Problem files, and columns of CSV files."""

from __future__ import annotations

import argparse
import csv
import io
import re
import sys
import unicodedata
from pathlib import Path

from symbayes.errors import InputError
from symbayes.files import decoded, items_in, read_file

_NUMBER = r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]{1,3})?"
_MISSING = ("", "na", "nan", "n/a", "#n/a", "null", "none", ".", "-", "?")


def read_text(path: str) -> str:
    """A file, or for `-` the standard input."""
    return decoded(sys.stdin.buffer.read(), "The input") if path == "-" else read_file(Path(path))


def read_items(path: str) -> list[tuple[str, str]]:
    """Each item of a problem file, with its place."""
    return [(item, f"{path}:{number}") for number, item in items_in(read_text(path)).items()]


def add_data_option(parser: argparse.ArgumentParser) -> None:
    about = "take y from a column of a CSV file"
    parser.add_argument("--data", action="append", default=[], metavar="y=FILE:COLUMN", help=about)


def read_columns(requests: list[str]) -> dict[str, list[int | float]]:
    if len(data := dict(map(read_column, requests))) < len(requests):
        raise InputError("--data gives one name twice.")
    return data


def read_column(request: str) -> tuple[str, list[int | float]]:
    """`y=file.csv:column`. The column is a heading or a position; by default y, or the only one."""
    name, equals, location = (part.strip() for part in request.partition("="))
    if not (name and equals and location):
        raise InputError(f"--data {request}: write it as --data y=file.csv:column.")
    path, colon, heading = location.rpartition(":")
    if not colon or Path(location).is_file() or heading.startswith(("\\", "/")):
        path, heading = location, ""
    text = read_text(path)
    return name, _numbers(_cells(text, path, heading, name), path, name, semicolons=";" in text)


def _cells(text: str, path: str, heading: str, name: str) -> list[tuple[int, str]]:
    """The cells under the heading, each with its line. The separator is the one that shows the heading."""
    wanted = _plain(heading or name)
    separators = [s for s in "\t;,|" if s in text] or [","]
    for separator in separators:
        rows = _rows(text, separator, path)
        for start, (_, row) in enumerate(rows[:100]):
            found = [place for place, cell in enumerate(row) if _plain(cell) == wanted]
            found = [place for place in found if row[place].strip() == (heading or name)] or found
            if len(found) > 1:
                raise InputError(
                    f"{path} has {len(found)} columns headed {heading or name}. Give its position, from 1."
                )
            if found and not heading.isdigit():
                return _under(rows[start + 1 :], found[0], len(row), path)
    rows = _rows(text, separators[0], path)
    width = max((len(row) for _, row in rows), default=0)
    if (heading.isdigit() and 1 <= int(heading) <= width) or (not heading and width == 1):
        place = int(heading or 1) - 1
        first = _plain("".join(rows[0][1][place : place + 1]))
        is_headed = first not in _MISSING and not re.search(r"^\W*[0-9]", first)
        return _under(rows[is_headed:], place, width, path)
    headings = ", ".join(next((row for _, row in rows if len(row) == width), ["none"]))[:200]
    raise InputError(
        f"{path} has no column {heading or name}. Write {name}={path}:COLUMN. Its columns are: {headings}"
    )


def _rows(text: str, separator: str, path: str) -> list[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    try:
        return [
            (reader.line_num, row) for row in reader if "".join(row).strip() and not row[0].startswith("#")
        ]
    except csv.Error as error:
        raise InputError(f"{path}:{reader.line_num}: this cannot be read as CSV: {error}.") from None


def _under(rows: list[tuple[int, list[str]]], place: int, width: int, path: str) -> list[tuple[int, str]]:
    for line, row in rows:
        if len(row) > width and "".join(row[width:]).strip():
            raise InputError(
                f"{path}:{line}: this row has more cells than the headings. Write decimals with a point."
            )
        if _plain(row[0]).rstrip(":") in ("total", "totals", "sum", "mean", "average"):
            raise InputError(f"{path}:{line}: this row is a summary, not an observation. Remove it.")
    return [(line, row[place].strip() if place < len(row) else "") for line, row in rows]


def _plain(cell: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", cell).casefold().split())


def _numbers(cells: list[tuple[int, str]], path: str, name: str, *, semicolons: bool) -> list[int | float]:
    """The decimal mark is a comma if some cell shows it, as 3,25 does; 1,250 alone might mean either.

    So might 1.250 in a file with semicolons, unless some cell shows that the mark is a point.
    """
    texts = [cell.replace("−", "-") for _, cell in cells]
    is_grouped = re.compile(r"[-+]?[1-9][0-9]{0,2}([.,])[0-9]{3}(\1[0-9]{3})*((?!\1)[.,][0-9]*)?").fullmatch
    shown = {mark for text in texts for mark in ".," if mark in text and not is_grouped(text)}
    if "," in shown:
        texts = [text.translate({ord(","): ".", ord("."): ","}) for text in texts]
    elif semicolons and not shown:
        texts = [text.replace(".", ",") for text in texts]
    is_number = re.compile(_NUMBER).fullmatch
    values: list[int | float] = []
    for (line, cell), text in zip(cells, texts, strict=True):
        if is_number(text) and len(text) < 100:
            values.append(int(text) if text.lstrip("+-").isdigit() else float(text))
        elif text.lower() in ("true", "false"):
            values.append(int(text.lower() == "true"))
        else:
            problem = (
                "is missing. Remove the row, or fill it in"
                if text.lower() in _MISSING
                else f"is {cell!r}. Write a plain number whose meaning is sure, such as 1250 or 1.25"
            )
            raise InputError(f"{path}:{line}: {name}[{len(values) + 1}] {problem}.")
    return values
