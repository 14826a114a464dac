"""Plain text: one document a file, with no annotation."""

from collections.abc import Iterator

from .record import Record
from .source import Source


def read(source: Source) -> Iterator[Record]:
    yield Record(source.stem, source.text())
