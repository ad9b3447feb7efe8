"""Bring a document and its figures up to date, or say what is stale."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from symbayes.errors import InputError
from symbayes.notes.blocks import DIALECTS, filled, find_blocks, laid_out
from symbayes.notes.figures import is_whole
from symbayes.notes.script import Script
from symbayes.settings import find_settings

_OUR_FIGURE = r"[a-z]+-[0-9a-f]{10}\.(pdf|svg|png)"


class Built(NamedTuple):
    """`stale` holds the first line of each block whose text or figure was out of date."""

    blocks: int
    stale: list[int]


def documents(paths: Iterable[Path]) -> Iterator[Path]:
    """Each file named, and the documents in each folder. The search skips hidden names, and links."""
    for path in paths:
        if not path.is_dir():
            yield path
            continue
        for folder, folders, files in os.walk(path):
            folders[:] = sorted(name for name in folders if name[0] != "." and name != "node_modules")
            found = (Path(folder, name) for name in sorted(files) if name[0] != ".")
            yield from (
                f for f in found if f.suffix.lower() in DIALECTS and f.is_file() and not f.is_symlink()
            )


def build(path: Path, *, check: bool = False) -> Built:
    """Nothing is written until every block and figure is ready. An error may have a `line`."""
    try:
        return _build(path, check)
    except OSError as error:
        where = f": {error.filename}" if error.filename not in (None, str(path)) else ""
        raise InputError(f"{error.strerror}{where}.") from None


def _build(path: Path, check: bool) -> Built:
    original = path.read_bytes()
    dialect = DIALECTS.get(path.suffix.lower())
    if dialect is None:
        raise InputError("Only .tex, .md, .qmd and .Rmd files can be built.")
    if b"\0s\0y\0m\0b\0" in original:
        raise InputError("This file is in UTF-16. Save it as UTF-8.")
    text = original.decode(errors="surrogateescape")
    blocks = find_blocks(text, dialect)
    if not blocks:
        return Built(0, [])
    script = Script(path, find_settings(path.parent))
    bodies = [laid_out(script.body(block), block, dialect) for block in blocks]
    missing = [name for name in script.figures if not is_whole(path.parent / name)]
    stale = [
        block.lines[0].number
        for block, body in zip(blocks, bodies, strict=True)
        if text[block.start : block.end] != body or any(name in body for name in missing)
    ]
    if check or not stale:
        return Built(len(blocks), stale)
    folder = path.parent / script.folder
    inside = folder.resolve().is_relative_to(path.parent.resolve())
    if missing and not inside:
        raise InputError(f"{folder} leads out of the document's folder, so no figure is written there.")
    pictures = {path.parent / name: script.figures[name]() for name in missing}
    if path.read_bytes() != original:
        raise InputError("The file changed while it was being built. Build it again.")
    if not os.access(path, os.W_OK):
        raise InputError("The file is read-only.")
    for target, picture in pictures.items():
        folder.mkdir(parents=True, exist_ok=True)
        _replace(target, picture)
    if (written := filled(text, blocks, bodies)) != text:
        _replace(path.resolve(), written.encode(errors="surrogateescape"))
    for old in folder.iterdir() if inside and folder.is_dir() else ():
        if re.fullmatch(_OUR_FIGURE, old.name) and old.name not in written:
            old.unlink()
    return Built(len(blocks), stale)


def _replace(path: Path, content: bytes) -> None:
    """A reader sees the old file or the new one, never a part."""
    draft = path.with_name(f".symbayes-{os.urandom(6).hex()}")
    try:
        with draft.open("xb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
