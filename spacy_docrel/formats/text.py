"""Plain text: one document a file, with no annotation."""

from collections.abc import Iterator
from pathlib import Path

from ..files import format_suffix, open_text
from .record import Record
from .report import Report


def read(path: Path, encoding: str, report: Report) -> Iterator[Record]:
    suffix_at = path.name.lower().rfind(format_suffix(path))
    with open_text(path, encoding) as file:
        yield Record(path.name[:suffix_at], file.read())
