"""Text in and out of files and file names."""

from __future__ import annotations

import gzip
import re
import zlib
from pathlib import Path

from ..errors import InputError

_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "cp1252", "cp1251"]
# A signed number, or a lone sign, is harmless.
_LIKE_A_FORMULA = re.compile(r"'*(?:[=@]|[+-](?![\d.,]*$))")


def read_text(path: Path) -> str:
    """A text file, or a gzipped one, with `\\n` for line ends."""
    from charset_normalizer import from_bytes

    try:
        data = path.read_bytes()
        if path.suffix.lower() == ".gz":
            data = gzip.decompress(data)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path.name} is damaged or incomplete: {error}.") from error
    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=1)
    # Bytes are not valid UTF-8 by chance, however odd the text looks.
    match = min(matches, key=lambda m: "utf_8" not in m.could_be_from_charset, default=None)
    if match is None or "\0" in str(match):
        raise InputError(f"{path.name} is not a text file. Save it as CSV or text, in UTF-8.")
    return str(match).replace("\r\n", "\n").replace("\r", "\n")


def guarded(cell: str) -> str:
    """Text for a CSV, with an apostrophe before what a spreadsheet would run as a formula."""
    return f"'{cell}" if _LIKE_A_FORMULA.match(cell) else cell


def unguarded(cell: str) -> str:
    """The text that `guarded` was given."""
    return cell[1:] if cell[:1] == "'" and _LIKE_A_FORMULA.match(cell) else cell


def file_names(labels: list[str]) -> list[str]:
    """A safe file name, without extension, for each label. They differ by more than case."""
    names: list[str] = []
    taken: set[str] = set()
    for label in labels:
        stem = re.sub(r"[^\w\- .]", "_", label)[:60].strip(" .") or "_"
        if re.match(r"(con|prn|aux|nul|com\d|lpt\d)($|\.)", stem, re.IGNORECASE):
            stem = f"_{stem}"  # reserved on Windows
        name, copy = stem, 1
        while name.casefold() in taken:
            copy += 1
            name = f"{stem}_{copy}"
        taken.add(name.casefold())
        names.append(name)
    return names
