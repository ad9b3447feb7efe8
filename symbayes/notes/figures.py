"""Whether a figure is whole, by the structure of its format, so that no plotting library is needed."""

from __future__ import annotations

import re
import zlib
from pathlib import Path
from xml.parsers import expat


def is_whole(path: Path) -> bool:
    """False if it is missing, was cut short, or holds the marks of a merge."""
    return path.is_file() and {".pdf": _is_pdf, ".png": _is_png, ".svg": _is_svg}[path.suffix](
        path.read_bytes()
    )


def _is_pdf(content: bytes) -> bool:
    """Its last lines say where its table of objects starts, which moves if a byte is lost or added."""
    end = re.search(rb"startxref\s+(\d+)\s+%%EOF\s*$", content[-100:])
    return content.startswith(b"%PDF-") and end is not None and content.startswith(b"xref", int(end[1]))


def _is_png(content: bytes) -> bool:
    """After the signature, each chunk is a length, a name with the data, and their checksum."""
    at, chunk = 8, b""
    while at < len(content):
        end = at + 8 + int.from_bytes(content[at : at + 4])
        chunk = content[at + 4 : end]
        if zlib.crc32(chunk).to_bytes(4) != content[end : end + 4]:
            return False
        at = end + 4
    return content.startswith(b"\x89PNG\r\n\x1a\n") and chunk == b"IEND"


def _is_svg(content: bytes) -> bool:
    try:
        expat.ParserCreate().Parse(content, True)
    except expat.ExpatError:
        return False
    return b"<svg" in content
