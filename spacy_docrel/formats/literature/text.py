"""Plain text: one document a file, with no annotation."""

from collections.abc import Iterator

from ..files.source import Source
from ..record import Record


def read(source: Source) -> Iterator[Record]:
    yield Record(source.stem, source.text())
